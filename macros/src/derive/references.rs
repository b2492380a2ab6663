//! Context by reference: `context(names: &Names)`, given as `args(&names)`.
//!
//! The type's `Context` owns each part, since it can have no lifetime of its own. The types around it lend theirs
//! through the runtime's `Borrows`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::attrs::Attrs;
use super::expand::{context_part, context_type};
use super::item::Item;
use super::types::is_named;

/// What a parameter's type refers to, if it is a reference.
pub fn target(ty: &syn::Type) -> Option<&syn::Type> {
    if let syn::Type::Reference(reference) = ty { Some(&reference.elem) } else { None }
}

/// A parameter's type in `Context`.
pub fn owned(ty: &syn::Type) -> TokenStream {
    match target(ty) {
        Some(syn::Type::Slice(syn::TypeSlice { elem, .. })) => quote!($Vec<#elem>),
        Some(target) if is_named(target, "str") => quote!($String),
        target => target.unwrap_or(ty).to_token_stream(),
    }
}

/// The context as the attribute has it, with the lifetime `'c`.
pub fn given(attrs: &Attrs) -> TokenStream {
    let types = attrs.fields("context").iter().map(|part| &part.ty);
    context_type(
        &types.map(|ty| target(ty).map_or(quote!(#ty), |target| quote!(&'c #target))).collect::<Vec<_>>(),
    )
}

/// If the context has a reference: what makes that of [`given`] from `context`.
pub fn lent(item: &Item) -> Option<TokenStream> {
    let parts = item.attrs.fields("context");
    let values = parts.iter().enumerate().map(|(index, part)| {
        let (value, ty) = (context_part(index, parts.len()), &part.ty);
        match target(ty) {
            Some(target) => quote!(::core::convert::identity::<&#target>(&#value)),
            None => quote!($Clone::clone(&#value)),
        }
    });
    parts.iter().any(|part| target(&part.ty).is_some()).then(|| context_type(&values.collect::<Vec<_>>()))
}

/// The reference that the parameter with this name is.
pub fn parameter(item: &Item, name: &str) -> Option<TokenStream> {
    let parts = item.attrs.fields("context");
    let index = parts.iter().position(|part| part.name.text == name && target(&part.ty).is_some())?;
    Some(context_part(index, parts.len()))
}
