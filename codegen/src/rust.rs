//! The Rust back end: types, readers and writers.
//!
//! Tokens name what they take from the runtime, the prelude included, with a dollar sign: `$Vec<u8>`. Last of
//! all, [`paths`] spells those names in a way that no name of the user's can capture.

#![cfg_attr(not(feature = "module"), allow(dead_code, reason = "some helpers serve only whole modules"))]

pub mod bind;
mod body;
mod conform;
mod convert;
mod expr;
mod fingerprint;
mod fixed_size;
mod forms;
mod function;
mod handle;
#[cfg(feature = "module")]
mod module;
mod names;
pub mod operation;
pub mod paths;
mod read;
mod shape;
mod spell;
mod types;
mod value;
mod write;

use sniff_spec::ir::{Form, RecordId, ShapeId, Spec, Type, UnionId};

#[cfg(feature = "module")]
pub use module::*;
pub use names::Names;

/// What every part of the back end knows of a spec.
pub(crate) struct Emitter<'s> {
    spec: &'s Spec,
    names: Names,
    parameters: types::Parameters,
    /// The user's own types, if it works for a derive.
    bound: Option<&'s bind::Binding>,
    /// What is read on demand, if `spec` is a lazy form.
    parts: Option<handle::Parts<'s>>,
    /// What the user asks of a whole module.
    #[cfg(feature = "module")]
    fit: Option<&'s module::fit::Fitted>,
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

impl Emitter<'_> {
    /// Whether another module has a record's types, so that only its functions are generated.
    fn is_in_another_module(&self, #[allow(unused_variables)] id: RecordId) -> bool {
        #[cfg(feature = "module")]
        if let Some(fit) = self.fit {
            return fit.is_elsewhere(self.spec, id);
        }
        false
    }

    /// The slots whose type is the user's, and not that of the wire.
    fn conversions(&self) -> Option<&bind::Conversions> {
        #[cfg(feature = "module")]
        if let Some(fit) = self.fit {
            return Some(&fit.mapped.conversions);
        }
        self.bound.map(|bound| &bound.converted)
    }
}
