//! The declarations of structs and enums.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{Constant, EnumId, Form, Origin, ShapeId, Type, UnionId};

use super::docs::{self, Presence};
use super::fit::Item;
use crate::rust::convert::holds_bytes;
use crate::rust::types::{Within, angled};
use crate::rust::value::{Value, is_scalar};
use crate::rust::{Declared, Emitter, spell};

/// The traits of an `enum`. Every type has the first four.
const TRAITS: [&str; 7] = ["Debug", "Clone", "PartialEq", "Default", "Copy", "Eq", "Hash"];

impl Emitter<'_> {
    pub(super) fn declare(&self, declared: Declared, presence: &Presence) -> TokenStream {
        let (name, generics) = (self.names.declared(declared), self.declared_generics(declared, &quote!()));
        let compare = self.derives_compare(declared).then(|| quote!(, PartialEq));
        let default = self.derives_default(declared).then(|| quote!(, Default));
        let derives =
            self.derives(Item::Type(declared), &quote!(Debug, Clone #compare #default), &TRAITS[..4]);
        match declared {
            Declared::Struct(id) => {
                let (doc, fields) = (self.struct_doc(id), self.fields(id, presence));
                quote!(#doc #derives pub struct #name #generics { #fields })
            }
            Declared::Union(id) => {
                let (shape, slot) = self.spec[id].home;
                let ours = format!("What {} holds.", docs::code(&self.spec[shape].slots[slot].name));
                let (doc, variants, tag) = (docs::own(&ours), self.variants(id), self.tag_method(id));
                quote! {
                    #doc #derives
                    pub enum #name #generics { #variants }

                    impl #generics #name #generics { #tag }
                }
            }
        }
    }

    /// The lifetime and the type parameters of a declaration, each with this bound.
    pub(super) fn declared_generics(&self, declared: Declared, bound: &TokenStream) -> TokenStream {
        let record = declared.record(self.spec);
        let parameters = self.parameters_of(declared).into_iter().map(|index| {
            let name = self.names.parameter(record, index);
            quote!(#name #bound)
        });
        angled(self.borrows(declared).then(|| quote!('a)).into_iter().chain(parameters))
    }

    fn struct_doc(&self, id: ShapeId) -> TokenStream {
        let spec = self.spec;
        let (owner, record) = (spec[id].record, &spec[spec[id].record]);
        match spec[id].origin {
            Origin::Record if spec.root == Some(owner) => {
                let file = spec.files.first().map_or("", |(_, doc)| doc);
                let text = if record.doc.is_empty() || record.doc == file {
                    file.into()
                } else {
                    format!("{file}\n\n{}", record.doc)
                };
                docs::comment_or(&text, &format!("A whole {} file.", docs::code(&record.name)))
            }
            Origin::Record => {
                docs::comment_or(&record.doc, &format!("The record {}.", docs::code(&record.name)))
            }
            Origin::Item(shape, slot) => {
                docs::own(&format!("One item of {}.", docs::code(&spec[shape].slots[slot].name)))
            }
            Origin::Arm(union, arm) => {
                let variant = &spec[union].variants[arm];
                docs::comment_or(&variant.doc, &format!("What the arm {} holds.", docs::code(&variant.label)))
            }
        }
    }

    fn fields(&self, id: ShapeId, presence: &Presence) -> TokenStream {
        let shape = &self.spec[id];
        let fields = shape.slots.iter().enumerate().map(|(index, slot)| {
            let (doc, name) = (presence.of(self.spec, id, index), self.names.slot(id, index));
            let ty = self.slot_type(slot, Within::Declaration(shape.record));
            let attributes = self.attributes(Item::Field(id, index));
            quote!(#doc #attributes pub #name: #ty,)
        });
        let layout = shape.layout.then(|| {
            let doc = docs::own(
                "What writing the same bytes again needs. `==` ignores it, and its default lays out afresh.",
            );
            quote!(#doc pub _layout: $Layout,)
        });
        quote!(#(#fields)* #layout)
    }

    fn variants(&self, id: UnionId) -> TokenStream {
        let within = Within::Declaration(Declared::Union(id).record(self.spec));
        let variants = self.spec[id].variants.iter().enumerate().map(|(index, variant)| {
            let shape = &self.spec[variant.shape];
            let text = match shape.form {
                Form::Value if variant.doc.is_empty() => &shape.slots[0].doc,
                _ => &variant.doc,
            };
            let ours = match &variant.tag {
                Some(Constant::Bytes(tag)) => {
                    format!("The tag {}.", docs::code(&tag.escape_ascii().to_string()))
                }
                Some(tag) => format!(
                    "The tag {}.",
                    docs::code(&Value::constant(tag).code.to_string().replace("- ", "-"))
                ),
                None => format!("The arm {}.", docs::code(&variant.label)),
            };
            let (doc, name) = (docs::comment_or(text, &ours), self.names.variant(id, index));
            let held = (shape.form != Form::Unit).then(|| self.held_type(variant.shape, within)).into_iter();
            let attributes = self.attributes(Item::Variant(id, index));
            quote!(#doc #attributes #name #((#held))*,)
        });
        variants.collect()
    }

    fn always_has_tag(&self, id: UnionId) -> bool {
        self.spec[id].variants.iter().all(|variant| variant.holds_tag || variant.tag.is_some())
    }

    /// What `tag()` returns.
    pub(super) fn tag_result(&self, id: UnionId) -> TokenStream {
        let ty = match self.tag_type(id) {
            ty if is_scalar(&ty) => self.wire_type(&ty),
            ty if holds_bytes(&ty) => quote!(&[u8]),
            _ => quote!(&str),
        };
        if self.always_has_tag(id) { ty } else { quote!($Option<#ty>) }
    }

    fn tag_method(&self, id: UnionId) -> TokenStream {
        let (own, result) = (Value::behind(quote!(self), Type::Union(id)), self.tag_result(id));
        let (doc, body) = if self.always_has_tag(id) {
            ("The tag that picks this arm.", self.tag_match(id, &own, |tag| tag))
        } else {
            (
                "The tag that picks this arm, if only one does.",
                self.tag_match(id, &own, |tag| quote!($Some(#tag))),
            )
        };
        let doc = docs::own(doc);
        quote!(#doc pub fn tag(&self) -> #result { #body })
    }

    pub(super) fn declare_enum(&self, id: EnumId) -> TokenStream {
        let (listed, name) = (&self.spec[id], self.names.enumeration(id));
        let members = listed.members.iter().enumerate().map(|(index, member)| {
            let (doc, name) = (
                docs::comment_or(&member.doc, &format!("The number {}.", member.value)),
                self.names.member(id, index),
            );
            let attributes = self.attributes(Item::Member(id, index));
            quote!(#doc #attributes #name,)
        });
        let doc = docs::comment_or(&listed.doc, &format!("The enum {}.", docs::code(&listed.name)));
        let other_doc = docs::own(
            "A number that the spec does not list. With one that it does, this equals that member.",
        );
        let (other, base) = (self.names.member(id, listed.members.len()), spell::prim(listed.base.prim()));
        let derives = self.derives(Item::Enum(id), &quote!(Debug, Clone, Copy), &TRAITS);
        quote! {
            #doc
            #derives
            pub enum #name {
                #(#members)*
                #other_doc
                #other(#base),
            }
        }
    }
}
