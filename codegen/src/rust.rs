//! The Rust back end: types, readers and writers.
//!
//! Tokens name what they take from the runtime, the prelude included, with a dollar sign: `$Vec<u8>`. Last of
//! all, [`paths`] spells those names in a way that no name of the user's can capture.

mod api;
pub mod bind;
mod body;
mod compare;
mod convert;
mod declare;
mod docs;
mod expr;
mod json;
mod lazy;
mod names;
pub mod operation;
pub mod paths;
mod plain;
#[cfg(feature = "print")]
mod print;
mod read;
mod record;
mod shape;
mod spell;
mod traits;
mod types;
mod value;
mod write;

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{EnumId, Form, RecordId, ShapeId, Spec, Type, UnionId};

pub use api::{ApiKind, ApiMember, ApiType, api};
pub use names::Names;
#[cfg(feature = "print")]
pub use print::source;

/// What to generate beside the types, their readers and their writers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// `Serialize` and `Deserialize`, for the JSON of `sniff dump`.
    pub serde: bool,
    /// The module `lazy`, for reading a file piece by piece.
    pub lazy: bool,
}

/// What every part of the back end knows of a spec.
pub(crate) struct Emitter<'s> {
    spec: &'s Spec,
    names: Names,
    parameters: types::Parameters,
    /// The user's own types, if it works for a derive.
    bound: Option<&'s bind::Binding>,
    /// What is read on demand, if `spec` is a lazy form.
    parts: Option<lazy::Parts<'s>>,
}

/// The items that a spec becomes. They stand in a module of their own, so that their imports stay there.
pub fn tokens(spec: &Spec, options: Options) -> TokenStream {
    let emitter = Emitter::new(spec);
    let module = names::ident(&emitter.names.module);
    let items = paths::short(emitter.items(options), |name| emitter.names.is_type(name));
    let lazy = options.lazy.then(|| emitter.lazy_module());
    // What a spec says decides which lints its code meets, and its user cannot edit that code.
    quote! {
        #[allow(unused_imports)]
        pub use #module::*;

        #[rustfmt::skip]
        #[allow(unused, unused_comparisons, private_interfaces, nonstandard_style, clippy::all, clippy::pedantic, rustdoc::bare_urls)]
        mod #module {
            use ::sniff_runtime::__private::*;

            #items

            #lazy
        }
    }
}

impl<'s> Emitter<'s> {
    pub(crate) fn new(spec: &'s Spec) -> Self {
        Self {
            spec,
            names: Names::new(spec),
            parameters: types::Parameters::new(spec),
            bound: None,
            parts: None,
        }
    }

    /// All the types, in the order of the text, and then all that they implement.
    fn items(&self, options: Options) -> TokenStream {
        let spec = self.spec;
        let (mut types, mut impls) = (TokenStream::new(), TokenStream::new());
        let (mut traits, mut json) = (TokenStream::new(), TokenStream::new());
        for id in (0..spec.enums.len()).map(EnumId) {
            types.extend(self.declare_enum(id));
            traits.extend(self.enum_traits(id));
            json.extend(options.serde.then(|| self.enum_json(id)));
        }
        let presence = docs::Presence::new(spec);
        for declared in names::declared_types(spec) {
            types.extend(self.declare(declared, &presence));
            traits.extend(self.traits(declared));
            json.extend(options.serde.then(|| self.json(declared)));
        }
        let mut implemented = std::collections::HashSet::new();
        for id in names::records_in_text_order(spec) {
            let with_trait = self.can_have_trait(id) && implemented.insert(self.record_type(id).to_string());
            if with_trait {
                types.extend(self.declare_context(id));
            }
            impls.extend(self.record(id, with_trait));
        }
        quote!(#types #impls #traits #json)
    }
}

/// A struct or a `match` enum that the generated module declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Declared {
    Struct(ShapeId),
    Union(UnionId),
}

impl Declared {
    /// The record whose type parameters it may use.
    fn record(self, spec: &Spec) -> RecordId {
        match self {
            Self::Struct(id) => spec[id].record,
            Self::Union(id) => spec[spec[id].home.0].record,
        }
    }

    fn ty(self) -> Type {
        match self {
            Self::Struct(id) => Type::Struct(id),
            Self::Union(id) => Type::Union(id),
        }
    }

    /// The shapes whose slots it holds itself.
    fn shapes(self, spec: &Spec) -> Vec<ShapeId> {
        match self {
            Self::Struct(id) => vec![id],
            Self::Union(id) => {
                let shapes = spec[id].variants.iter().map(|variant| variant.shape);
                shapes.filter(|&shape| spec[shape].form == Form::Value).collect()
            }
        }
    }
}
