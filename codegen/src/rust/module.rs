//! All that a whole spec becomes: the declarations of its types, their traits, and their readers and writers.

mod api;
mod compare;
mod constants;
mod declare;
mod docs;
pub(super) mod fit;
mod flags;
mod json;
mod lazy;
#[cfg(feature = "print")]
mod print;
mod record;
mod skipped;
mod subject;
mod traits;

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::conform::Plan;
use sniff_spec::ir::{EnumId, Spec};
use sniff_spec::lazy::Lazy;

pub use api::{ApiKind, ApiMember, ApiType, api};
pub use fit::Fit;
#[cfg(feature = "print")]
pub use print::{fitted_source, source};

use self::fit::{Fitted, Item};
use super::{Emitter, Names, names, paths, types};

/// What to generate beside the types, their readers and their writers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// `Serialize` and `Deserialize`, for the JSON of `sniff dump`.
    pub serde: bool,
    /// The module `lazy`, for reading a file piece by piece.
    pub lazy: bool,
}

/// The items that a spec becomes. They stand in a module of their own, so that their imports stay there.
pub fn tokens(spec: &Spec, options: Options) -> TokenStream {
    let emitter = Emitter::new(spec);
    let lazy = options.lazy.then(|| emitter.lazy_module(&Lazy::of(spec), None));
    module(&emitter, options, lazy)
}

/// The same as the user asks for them, unless a request cannot be met.
pub fn fitted_tokens(usual: &Spec, options: Options, fit: &Fit) -> Result<TokenStream, String> {
    let mut spec = usual.clone();
    let fitted = Fitted::new(&mut spec, fit)?;
    let emitter = Emitter { fit: Some(&fitted), ..Emitter::new(&spec) };
    let lazy = options.lazy.then(|| {
        let mut form = Lazy::of(usual);
        let fitted = fitted.for_lazy(&mut form.spec, fit, &Names::new(usual).module, &form.changed);
        fitted.map(|fitted| emitter.lazy_module(&form, Some(&fitted)))
    });
    Ok(module(&emitter, options, lazy.transpose()?))
}

fn module(emitter: &Emitter<'_>, options: Options, lazy: Option<TokenStream>) -> TokenStream {
    let module = names::ident(&emitter.names.module);
    let items = paths::short(emitter.items(options), |name| emitter.names.is_type(name));
    let [outside, imports] = emitter.outside_items();
    let constants = emitter.constants();
    // What a spec says decides which lints its code meets, and its user cannot edit that code.
    quote! {
        #[allow(unused_imports)]
        pub use #module::*;

        #constants
        #outside

        #[rustfmt::skip]
        #[allow(unused, unused_comparisons, private_interfaces, nonstandard_style, clippy::all, clippy::pedantic, rustdoc::bare_urls)]
        mod #module {
            use ::sniff_runtime::__private::*;
            #imports

            #items

            #lazy
        }
    }
}

impl<'s> Emitter<'s> {
    fn new(spec: &'s Spec) -> Self {
        Self {
            spec,
            names: Names::new(spec),
            parameters: types::Parameters::new(spec),
            bound: None,
            parts: None,
            fit: None,
        }
    }

    /// All the types, in the order of the text, and then all that they implement.
    fn items(&self, options: Options) -> TokenStream {
        let spec = self.spec;
        let (mut types, mut impls) = (TokenStream::new(), TokenStream::new());
        let (mut traits, mut json) = (TokenStream::new(), TokenStream::new());
        for id in (0..spec.enums.len()).map(EnumId).filter(|&id| !self.is_elsewhere(Item::Enum(id))) {
            if spec[id].is_flags {
                types.extend(self.declare_flags(id, options.serde));
                continue;
            }
            types.extend(self.declare_enum(id));
            traits.extend(self.enum_traits(id));
            json.extend(options.serde.then(|| self.enum_json(id)));
        }
        let presence = docs::Presence::new(spec);
        for declared in
            names::declared_types(spec).into_iter().filter(|&each| !self.is_elsewhere(Item::Type(each)))
        {
            types.extend(self.declare(declared, &presence));
            traits.extend(self.traits(declared));
            json.extend(options.serde.then(|| self.json(declared)));
        }
        let plan = Plan::new(spec, &|shape, slot| self.is_converted(shape, slot));
        let mut implemented = std::collections::HashSet::new();
        let skips = self.skips();
        let fingerprinted = self.fingerprinted();
        for id in names::records_in_text_order(spec) {
            let with_trait = self.can_have_trait(id)
                && !self.is_in_another_module(id)
                && implemented.insert(self.record_type(id).to_string());
            if with_trait {
                types.extend(self.declare_context(id));
            }
            impls.extend(self.record(id, with_trait, plan.of(id)));
            impls.extend(skips.then(|| self.compare_function(id)));
            impls.extend(fingerprinted[id.0].then(|| self.fingerprint_function(id)));
        }
        let forms = super::forms::declare(spec, &|_| None);
        quote!(#types #forms #impls #traits #json)
    }
}
