//! Comparing the instances that the writer of a `.ksy` skips with how its output reads back.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{Origin, RecordId, ShapeId, Type};

use crate::rust::Emitter;
use crate::rust::names::ident;
use crate::rust::shape::Opened;

impl Emitter<'_> {
    /// Whether anything is skipped. Each record then has a function that compares.
    pub(super) fn skips(&self) -> bool {
        self.parts.is_none() && self.spec.compares_output()
    }

    pub(super) fn check_skipped(&self, id: RecordId) -> Option<TokenStream> {
        let compare = self.names.function("compare", id);
        self.skips().then(|| {
            quote! {
                fn check_skipped(&self, back: &Self) -> $Result<()> {
                    #compare(self, back, false).map_err(|path| $skipped::unwritten(&path))?;
                    $skipped::check_still_viewed($SniffBlock::gaps(self), $SniffBlock::gaps(back))
                }
            }
        })
    }

    /// The function that gives the path of the first difference in what `is_skipped`, or lies in such a part.
    pub(super) fn compare_function(&self, id: RecordId) -> TokenStream {
        let (name, ty, shape) =
            (self.names.function("compare", id), self.record_type(id), self.spec[id].shape);
        let body = self.compare_slots(shape, [quote!(a), quote!(b)].map(|value| self.open(shape, &value)));
        quote! {
            fn #name<'a>(a: &#ty, b: &#ty, is_skipped: bool) -> $Result<(), $String> {
                #body
            }
        }
    }

    fn compare_slots(&self, shape: ShapeId, [a, b]: [Opened; 2]) -> TokenStream {
        let slots = self.spec[shape].slots.iter().zip(a.slots.iter().zip(&b.slots));
        let each = slots.filter(|(slot, _)| slot.is_compared()).map(|(slot, (a, b))| {
            let (a, b, step, skipped) = (a.borrowed(), b.borrowed(), format!(".{}", slot.name), slot.watched);
            let mut compared = self.compare_values(&slot.ty);
            if slot.boxed {
                compared = quote!({ let (a, b) = (&**a, &**b); #compared });
            }
            if slot.optional {
                let differs = differs(&quote!(a.is_some()));
                compared = quote!(match (a, b) { ($Some(a), $Some(b)) => #compared, _ => #differs });
            }
            quote!($skipped::under(#step, { let (a, b, is_skipped) = (#a, #b, is_skipped || #skipped); #compared })?;)
        });
        quote!(#(#each)* $Ok(()))
    }

    /// Compares the references `a` and `b`.
    fn compare_values(&self, ty: &Type) -> TokenStream {
        match ty {
            Type::Struct(shape) if self.spec[*shape].origin == Origin::Record => {
                let compare = self.names.function("compare", self.spec[*shape].record);
                quote!(#compare(a, b, is_skipped))
            }
            Type::Struct(shape) => {
                let body =
                    self.compare_slots(*shape, [quote!(a), quote!(b)].map(|value| self.open(*shape, &value)));
                quote!((|| -> $Result<(), $String> { #body })())
            }
            Type::Union(id) => {
                let arms = self.spec[*id].variants.iter().enumerate().map(|(place, variant)| {
                    let [(a, given), (b, back)] =
                        ["a", "b"].map(|name| self.open_variant(*id, place, &ident(name)));
                    let body = self.compare_slots(variant.shape, [given, back]);
                    quote!((#a, #b) => (|| -> $Result<(), $String> { #body })(),)
                });
                let differs = differs(&quote!(true));
                quote!(match (a, b) { #(#arms)* _ => #differs })
            }
            Type::List(item) | Type::Array(item, _) => {
                let (each, differs) = (self.compare_values(item), differs(&quote!(true)));
                quote!(if a.len() == b.len() {
                    let mut pairs = a.iter().zip(b.iter()).enumerate();
                    pairs.try_for_each(|(index, (a, b))| $skipped::under(::core::format_args!("[{index}]"), #each))
                } else {
                    #differs
                })
            }
            Type::Float(_) => differs(&quote!(!$SameBits::same_bits(a, b))),
            _ => differs(&quote!(a != b)),
        }
    }
}

fn differs(test: &TokenStream) -> TokenStream {
    quote!(if is_skipped && #test { $Err($String::new()) } else { $Ok(()) })
}
