//! The names of a user's types and fields. Each method gives none where the generated spelling holds.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use sniff_spec::ir::{ExternId, ShapeId, Type, UnionId};

use super::Fields;
use crate::rust::Emitter;
use crate::rust::names::ident;
use crate::rust::shape::{Opened, Stored};
use crate::rust::value::{Value, is_scalar};

impl Emitter<'_> {
    fn bound_fields(&self, id: ShapeId) -> Option<&Fields> {
        self.bound?.fields.get(&id)
    }

    /// The fields of a variant of the derived enum itself.
    fn own_variant(&self, id: UnionId, variant: usize) -> Option<&Fields> {
        let is_own = !self.spec[id].is_ref && !self.bound?.paths.contains_key(&Type::Union(id));
        self.bound_fields(self.spec[id].variants[variant].shape).filter(|_| is_own)
    }

    pub(in crate::rust) fn bound_type(&self, ty: &Type) -> Option<TokenStream> {
        let bound = self.bound?;
        let foreign = if let Type::Extern(id) = ty { bound.foreign.get(id) } else { None };
        foreign.map(|foreign| &foreign.ty).or(bound.paths.get(ty)).cloned()
    }

    /// Whether a use of a user's type is one of `ty`, from which no expression takes anything.
    pub(in crate::rust) fn is_use_of(&self, id: ExternId, ty: &Type) -> bool {
        let Some(foreign) = self.bound.and_then(|bound| bound.foreign.get(&id)) else {
            return *ty == Type::Extern(id);
        };
        foreign.taps.is_empty()
            && self.bound_type(ty).is_some_and(|own| own.to_string() == foreign.ty.to_string())
    }

    /// Whether the user's own functions read and write it.
    pub(in crate::rust) fn has_users_functions(&self, id: ExternId) -> bool {
        self.bound.and_then(|bound| bound.foreign.get(&id)).is_some_and(|foreign| foreign.functions.is_some())
    }

    /// A codec or a function is looked for where the derive stands.
    pub(in crate::rust) fn bound_extern(&self, id: ExternId) -> Option<TokenStream> {
        let name = || ident(&self.spec[id].name);
        Some(
            self.bound?
                .foreign
                .get(&id)
                .map_or_else(|| quote::ToTokens::into_token_stream(name()), |f| f.ty.clone()),
        )
    }

    pub(in crate::rust) fn bound_member(&self, id: ShapeId, slot: usize) -> Option<&TokenStream> {
        Some(&self.bound_fields(id)?.slots[slot].name)
    }

    pub(in crate::rust) fn bound_initial(&self, id: ShapeId, slot: usize) -> Option<&TokenStream> {
        self.bound_fields(id)?.slots[slot].initial.as_ref()
    }

    pub(in crate::rust) fn bound_layout(&self, id: ShapeId) -> Option<&TokenStream> {
        self.bound_fields(id)?.layout.as_ref()
    }

    pub(in crate::rust) fn build_bound(
        &self,
        id: ShapeId,
        values: &[TokenStream],
        layout: Option<&TokenStream>,
    ) -> Option<TokenStream> {
        let fields = self.bound_fields(id)?;
        let layout = layout.cloned().unwrap_or(quote!($Layout::default()));
        let slots = fields.slots.iter().map(|member| &member.name).zip(values);
        let others = fields.skipped.iter().map(|(name, value)| (name, value));
        let all = slots.chain(others).chain(fields.layout.iter().map(|name| (name, &layout)));
        let (path, all) = (&fields.path, all.map(|(name, value)| quote!(#name: #value)));
        Some(quote!(#path { #(#all),* }))
    }

    /// Whether the value of this arm's shape is the variant itself.
    pub(in crate::rust) fn is_own_variant(&self, id: UnionId, variant: usize) -> bool {
        self.own_variant(id, variant).is_some()
    }

    /// The constant of Rust that this tag stands in for, as a `ty`.
    pub(in crate::rust) fn bound_constant(&self, tag: i128, ty: &Type) -> Option<TokenStream> {
        let (Type::Int(prim), alias) = (ty, self.bound?.constants.get(&tag)?) else { return None };
        let name = ident(&prim.to_string().to_uppercase());
        Some(quote!(#alias::#name))
    }

    /// The tag of a user's enum, which has no method for it.
    pub(in crate::rust) fn bound_tag(&self, id: UnionId, value: &Value) -> Value {
        let (ty, tag) = (self.tag_type(id), self.tag_match(id, value, |tag| tag));
        let name = if is_scalar(&ty) { self.wire_type(&ty) } else { quote!(_) };
        Value::temp(quote!(::core::convert::identity::<#name>(#tag)), ty)
    }

    pub(in crate::rust) fn open_bound_variant(
        &self,
        id: UnionId,
        variant: usize,
        name: &Ident,
    ) -> Option<(TokenStream, Opened)> {
        let fields = self.own_variant(id, variant)?;
        let members = fields.slots.iter().map(|member| &member.name).chain(&fields.layout);
        // No other variable has two underscores in a row.
        let mut names: Vec<_> =
            (0..members.clone().count()).map(|index| format_ident!("{name}__{index}")).collect();
        let (path, members) = (&fields.path, members.into_iter());
        let pattern = quote!(#path { #(#members: #names,)* .. });
        let layout = fields.layout.as_ref().and_then(|_| names.pop()).map(|layout| quote!(#layout));
        let slots = names.iter().map(|name| Stored { code: quote!(#name), is_ref: true }).collect();
        Some((pattern, Opened { slots, layout }))
    }
}
