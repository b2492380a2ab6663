//! `PartialEq`, where deriving it would not do: floats compare by their bits, so that whatever is written reads
//! back equal, and what is only shown does not count.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{Form, ShapeId, Slot, UnionId};

use crate::rust::types::Within;
use crate::rust::{Declared, Emitter};

impl Emitter<'_> {
    pub(super) fn derives_compare(&self, declared: Declared) -> bool {
        let mut slots = declared.shapes(self.spec).into_iter().flat_map(|id| &self.spec[id].slots);
        !slots.any(|slot| slot.shown || slot.follows.is_some() || self.is_floats(&slot.declared))
            && self.compared_instances(declared).is_none()
    }

    pub(super) fn compare_impls(&self, declared: Declared) -> TokenStream {
        let implementation = |header: TokenStream, declared, within| {
            let body = self.comparison(declared, within);
            quote!(#header { fn eq(&self, other: &Self) -> bool { #body } })
        };
        if self.derives_compare(declared) {
            return TokenStream::new();
        }
        let Some(instances) = self.compared_instances(declared) else {
            let within = Within::Declaration(declared.record(self.spec));
            return implementation(self.header(declared, &quote!($PartialEq)), declared, within);
        };
        let mut seen = HashSet::new();
        let each = instances.into_iter().filter_map(|instance| {
            let within = Within::Instance(instance.record(self.spec));
            let ty = self.ty(&instance.ty(), within);
            seen.insert(ty.to_string())
                .then(|| implementation(quote!(impl<'a> $PartialEq for #ty), instance, within))
        });
        each.collect()
    }

    /// The instances of a generic type, if each needs its own comparison.
    ///
    /// Generic code cannot tell that an argument is a float. So where the spec has such an argument, its generic
    /// types, which may hold one another, compare instance by instance. One in a template must stay generic.
    fn compared_instances(&self, declared: Declared) -> Option<Vec<Declared>> {
        let spec = self.spec;
        let mut arguments = spec.records.iter().flat_map(|record| &record.generics).flat_map(|g| &g.argument);
        if self.parameters_of(declared).is_empty() || !arguments.any(|(_, ty)| self.is_floats(ty)) {
            return None;
        }
        let instances: Vec<_> = match declared {
            Declared::Struct(first) => {
                let shapes = (0..spec.shapes.len()).map(ShapeId);
                shapes.filter(|&id| spec[id].declared_by == first).map(Declared::Struct).collect()
            }
            Declared::Union(first) => {
                let unions = (0..spec.unions.len()).map(UnionId);
                unions.filter(|&id| spec[id].declared_by == first).map(Declared::Union).collect()
            }
        };
        let is_closed =
            |each: &Declared| self.parameters_in(&each.ty(), Within::Instance(each.record(spec))).is_empty();
        instances.iter().all(is_closed).then_some(instances)
    }

    fn comparison(&self, declared: Declared, within: Within) -> TokenStream {
        let same = |slot: &Slot, a: TokenStream, b: TokenStream| match self
            .is_floats_as(within.slot_type(slot), &|slot| within.slot_type(slot))
        {
            true => quote!($SameBits::same_bits(&#a, &#b)),
            false => quote!(#a == #b),
        };
        match declared {
            Declared::Struct(id) => {
                let slots = self.spec[id]
                    .slots
                    .iter()
                    .enumerate()
                    .filter(|(_, slot)| !slot.shown && slot.follows.is_none());
                let slots = slots.map(|(index, slot)| {
                    let [a, b] = [quote!(self), quote!(other)].map(|side| self.slot(id, index, &side).code);
                    same(slot, a, b)
                });
                let slots: Vec<_> = slots.collect();
                if slots.is_empty() { quote!(true) } else { quote!(#(#slots)&&*) }
            }
            Declared::Union(id) => {
                let arms = self.spec[id].variants.iter().enumerate().map(|(index, variant)| {
                    let [a, b] = [quote!(a), quote!(b)].map(|name| self.variant_of(id, index, name));
                    let equal = match self.spec[variant.shape].form {
                        Form::Unit => quote!(true),
                        Form::Value => same(&self.spec[variant.shape].slots[0], quote!(*a), quote!(*b)),
                        Form::Struct => quote!(a == b),
                    };
                    quote!((#a, #b) => #equal,)
                });
                quote!(match (self, other) { #(#arms)* _ => false })
            }
        }
    }
}
