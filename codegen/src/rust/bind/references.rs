//! Lending a derived type's fields, and the references in its own context, to the types in it.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{Expr, ExternId, ShapeId};

use super::{Foreign, Reference};
use crate::rust::Emitter;
use crate::rust::body::{Body, Side};
use crate::rust::shape::Stored;

impl Emitter<'_> {
    /// Whether a user's type or function is lent anything.
    pub(in crate::rust) fn takes_references(&self, id: ExternId) -> bool {
        self.bound
            .and_then(|bound| bound.foreign.get(&id))
            .is_some_and(|foreign| !foreign.references.is_empty())
    }

    /// Whether a slot is an argument of some field, as `&name`.
    pub(in crate::rust) fn is_referenced(&self, shape: ShapeId, slot: usize) -> bool {
        let Some(bound) = self.bound.filter(|bound| bound.fields.contains_key(&shape)) else { return false };
        let mut references = bound.foreign.values().flat_map(|foreign| &foreign.references);
        references.any(
            |(_, lent)| matches!(lent, Reference::Field(name) if *name == self.spec[shape].slots[slot].name),
        )
    }
}

impl<S: Side> Body<'_, S> {
    /// Notes the places of the slots that are lent.
    pub(in crate::rust) fn offer_references(&mut self, shape: ShapeId, slots: &[Stored]) {
        for (index, Stored { code, is_ref }) in slots.iter().enumerate() {
            if self.emitter.is_referenced(shape, index) {
                let place = if *is_ref { quote!(*#code) } else { code.clone() };
                self.lent_places.insert(self.spec[shape].slots[index].name.clone(), place);
            }
        }
    }

    /// Each argument on its own: those of the spec, with the references in their places.
    pub(super) fn each_argument(&self, foreign: &Foreign, arguments: &[Expr]) -> Vec<TokenStream> {
        let mut all: Vec<_> =
            arguments.iter().map(|argument| self.context(std::slice::from_ref(argument))).collect();
        for (place, reference) in &foreign.references {
            all.insert(
                *place,
                match reference {
                    Reference::Field(name) => {
                        let field = self.lent_places.get(name);
                        quote!(&#field)
                    }
                    Reference::Context(given) => given.clone(),
                },
            );
        }
        all
    }

    /// The context of a type that takes references, as its `Borrows` does.
    pub(super) fn given_context(&self, foreign: &Foreign, arguments: &[Expr]) -> TokenStream {
        let (ty, all) = (&foreign.ty, self.each_argument(foreign, arguments));
        quote!(::core::convert::identity::<<#ty as $derive::Borrows>::Given>((#(#all),*)))
    }
}
