//! The public types of the generated code as a list, for `sniff diff`.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use sniff_spec::ir::{Constant, EnumId, Form, RecordId, ShapeId, Spec, UnionId};

use super::record::input_type;
use crate::rust::types::Within;
use crate::rust::{Declared, Emitter, names, paths, spell};

/// A generated struct or enum.
#[derive(Clone, Debug)]
pub struct ApiType {
    /// Its name.
    pub name: String,
    /// Which it is.
    pub kind: ApiKind,
    /// Its lifetime and type parameters with their brackets, or nothing.
    pub generics: String,
    /// Its fields or its variants.
    pub members: Vec<ApiMember>,
    /// Its own methods, with what they return.
    pub methods: Vec<ApiMember>,
}

/// The kind of an [`ApiType`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApiKind {
    /// A struct.
    Struct,
    /// An enum.
    Enum,
}

/// A field, a variant or a method.
#[derive(Clone, Debug)]
pub struct ApiMember {
    /// Its name.
    pub name: String,
    /// Its type; empty for a variant that holds nothing.
    pub ty: String,
    /// The one number or text that a variant stands for.
    pub tag: Option<Constant>,
}

/// Every public type that a spec becomes.
pub fn api(spec: &Spec) -> Vec<ApiType> {
    let emitter = Emitter::new(spec);
    let declared = names::declared_types(spec).into_iter().map(|declared| emitter.declared_api(declared));
    let enums = (0..spec.enums.len()).map(|id| emitter.enum_api(EnumId(id)));
    let mut implemented = HashSet::new();
    let records = names::records_in_text_order(spec).into_iter();
    let with_trait = records
        .filter(|&id| emitter.can_have_trait(id) && implemented.insert(emitter.record_type(id).to_string()));
    declared.chain(enums).chain(with_trait.filter_map(|id| emitter.context_api(id))).collect()
}

/// A type as a person would write it.
fn text(tokens: TokenStream) -> String {
    paths::short(tokens, |_| false).to_string().replace(' ', "").replace(',', ", ").replace(';', "; ")
}

fn member(name: &Ident, ty: TokenStream, tag: Option<Constant>) -> ApiMember {
    ApiMember { name: name.to_string(), ty: text(ty), tag }
}

impl Emitter<'_> {
    fn declared_api(&self, declared: Declared) -> ApiType {
        let (kind, members, methods) = match declared {
            Declared::Struct(id) => (ApiKind::Struct, self.field_api(id), Vec::new()),
            Declared::Union(id) => {
                let tag = member(&names::ident("tag"), self.tag_result(id), None);
                (ApiKind::Enum, self.variant_api(id), vec![tag])
            }
        };
        let generics = text(self.declared_generics(declared, &TokenStream::new()));
        ApiType { name: self.names.declared(declared).to_string(), kind, generics, members, methods }
    }

    fn field_api(&self, id: ShapeId) -> Vec<ApiMember> {
        let (shape, within) = (&self.spec[id], Within::Declaration(self.spec[id].record));
        let slots = shape.slots.iter().enumerate();
        let fields =
            slots.map(|(at, slot)| member(self.names.slot(id, at), self.slot_type(slot, within), None));
        let layout = shape.layout.then(|| member(&names::ident("_layout"), quote::quote!(Layout), None));
        fields.chain(layout).collect()
    }

    fn variant_api(&self, id: UnionId) -> Vec<ApiMember> {
        let within = Within::Declaration(Declared::Union(id).record(self.spec));
        let variants = self.spec[id].variants.iter().enumerate().map(|(at, variant)| {
            let held =
                (self.spec[variant.shape].form != Form::Unit).then(|| self.held_type(variant.shape, within));
            member(self.names.variant(id, at), held.unwrap_or_default(), variant.tag.clone())
        });
        variants.collect()
    }

    fn enum_api(&self, id: EnumId) -> ApiType {
        let listed = &self.spec[id];
        let members = (listed.members.iter().enumerate()).map(|(at, own)| {
            member(self.names.member(id, at), TokenStream::new(), Some(Constant::Int(own.value)))
        });
        let other =
            member(self.names.member(id, listed.members.len()), spell::prim(listed.base.prim()), None);
        let (name, members) = (
            self.names.enumeration(id).to_string(),
            members.chain((!listed.is_flags).then_some(other)).collect(),
        );
        // The members of flags are constants, which come and go as variants do.
        let methods = Vec::from_iter(
            listed.is_flags.then(|| member(&names::ident("bits"), spell::prim(listed.base.prim()), None)),
        );
        ApiType { name, kind: ApiKind::Enum, generics: String::new(), members, methods }
    }

    fn context_api(&self, id: RecordId) -> Option<ApiType> {
        let (record, name) = (&self.spec[id], self.names.context(id)?.to_string());
        let members = record.inputs.iter().enumerate().map(|(at, input)| {
            member(self.names.input(id, at), self.ty(&input_type(record, input), Within::Instance(id)), None)
        });
        let generics = text(self.context_type(id)).strip_prefix(&name).unwrap_or_default().into();
        Some(ApiType {
            name,
            kind: ApiKind::Struct,
            generics,
            members: members.collect(),
            methods: Vec::new(),
        })
    }
}
