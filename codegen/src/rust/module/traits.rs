//! The traits of generated types that cannot be derived.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{EnumId, Form, ShapeId, Type, UnionId};

use crate::rust::types::{Within, angled};
use crate::rust::{Declared, Emitter, spell};

impl Emitter<'_> {
    pub(super) fn traits(&self, declared: Declared) -> TokenStream {
        let default = (!self.derives_default(declared)).then(|| self.default_impl(declared));
        let compare = self.compare_impls(declared);
        let owned = self.owned_impl(declared);
        quote!(#default #compare #owned)
    }

    /// `impl<..> Trait for Type<..>`, where each type parameter has that trait too.
    pub(super) fn header(&self, declared: Declared, name: &TokenStream) -> TokenStream {
        let (ty, generics) = (self.names.declared(declared), self.declared_generics(declared, &quote!()));
        let bounded = self.declared_generics(declared, &quote!(: #name));
        quote!(impl #bounded #name for #ty #generics)
    }

    fn declaration(&self, declared: Declared) -> Within {
        Within::Declaration(declared.record(self.spec))
    }

    pub(super) fn derives_default(&self, declared: Declared) -> bool {
        let Declared::Struct(id) = declared else { return false };
        self.spec.initials(id).iter().all(Option::is_none)
            && self.spec[id]
                .slots
                .iter()
                .all(|slot| slot.optional || self.has_default(&slot.declared, self.declaration(declared)))
    }

    fn default_impl(&self, declared: Declared) -> TokenStream {
        let value = match declared {
            Declared::Struct(id) => self.default_shape(id, self.declaration(declared)),
            Declared::Union(id) => self.default_union(id, self.declaration(declared)),
        };
        let header = self.header(declared, &quote!($Default));
        quote!(#header { fn default() -> Self { #value } })
    }

    fn owned_impl(&self, declared: Declared) -> TokenStream {
        let (header, name) = (self.header(declared, &quote!($IntoOwned)), self.names.declared(declared));
        let parameters = self.parameters_of(declared).into_iter().map(|index| {
            let name = self.names.parameter(declared.record(self.spec), index);
            quote!(#name::Owned)
        });
        let generics = angled(self.borrows(declared).then(|| quote!('static)).into_iter().chain(parameters));
        let body = match declared {
            _ if generics.is_empty() => quote!(self),
            Declared::Struct(id) => self.owned_struct(id),
            Declared::Union(id) => self.owned_union(id),
        };
        quote! {
            #header {
                type Owned = #name #generics;

                fn into_owned(self) -> #name #generics {
                    #body
                }
            }
        }
    }

    fn owned(&self, value: TokenStream, ty: &Type, within: Within) -> TokenStream {
        let is_owned = !self.type_borrows(ty, within) && self.parameters_in(ty, within).is_empty();
        if is_owned { value } else { quote!($IntoOwned::into_owned(#value)) }
    }

    fn owned_struct(&self, id: ShapeId) -> TokenStream {
        let within = self.declaration(Declared::Struct(id));
        let values = (self.spec[id].slots.iter().enumerate()).map(|(index, slot)| {
            self.owned(self.slot(id, index, &quote!(self)).code, &slot.declared, within)
        });
        self.build(id, values.collect(), self.layout_of(id, &quote!(self)))
    }

    fn owned_union(&self, id: UnionId) -> TokenStream {
        let within = self.declaration(Declared::Union(id));
        let arms = self.spec[id].variants.iter().enumerate().map(|(index, variant)| {
            let held = match self.spec[variant.shape].form {
                Form::Unit => quote!(),
                Form::Value => self.owned(quote!(arm), &self.spec[variant.shape].slots[0].declared, within),
                Form::Struct => self.owned(quote!(arm), &Type::Struct(variant.shape), within),
            };
            let (pattern, value) =
                (self.variant_of(id, index, quote!(arm)), self.variant_of(id, index, held));
            quote!(#pattern => #value,)
        });
        quote!(match self { #(#arms)* })
    }

    /// An enum is its number: it converts to and from that, and compares by it.
    pub(super) fn enum_traits(&self, id: EnumId) -> TokenStream {
        let (listed, name) = (&self.spec[id], self.names.enumeration(id));
        let members: Vec<_> = (0..listed.members.len()).map(|index| self.names.member(id, index)).collect();
        let numbers: Vec<_> = listed.members.iter().map(|member| spell::int(member.value)).collect();
        let (other, base) = (self.names.member(id, members.len()), spell::prim(listed.base.prim()));
        let default = members.first().map_or(quote!(#other(0)), |first| quote!(#first));
        quote! {
            impl $From<#base> for #name {
                #[inline]
                fn from(number: #base) -> Self {
                    match number {
                        #(#numbers => Self::#members,)*
                        _ => Self::#other(number),
                    }
                }
            }

            impl $From<#name> for #base {
                #[inline]
                fn from(value: #name) -> Self {
                    match value {
                        #(#name::#members => #numbers,)*
                        #name::#other(number) => number,
                    }
                }
            }

            impl $Default for #name {
                fn default() -> Self {
                    Self::#default
                }
            }

            impl $PartialEq for #name {
                #[inline]
                fn eq(&self, other: &Self) -> bool {
                    #base::from(*self) == #base::from(*other)
                }
            }

            impl $Eq for #name {}

            impl $derive::ToNumber for #name {
                #[inline]
                fn to_number(&self) -> i128 {
                    #base::from(*self) as i128
                }
            }

            impl $Hash for #name {
                fn hash<H_: $Hasher>(&self, state: &mut H_) {
                    $Hash::hash(&#base::from(*self), state);
                }
            }

            impl $IntoOwned for #name {
                type Owned = Self;

                fn into_owned(self) -> Self {
                    self
                }
            }
        }
    }
}
