//! An enum as the number of its tag, for expressions, bit fields and context.

mod patterns;

use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

pub use patterns::{Tag, Tags};

use super::expand::Expansion;
use super::item::{Item, Variant};
use super::number;
use super::types::is_scalar;

/// The types that stand for the tags which are constants, and the compiler's checks of those.
pub fn constants(item: &Item, tags: &Tags) -> TokenStream {
    let all: Vec<_> =
        (0..item.variants().len()).filter_map(|variant| tags.ranges(variant)).flatten().collect();
    let (all, range) = (all.iter().map(|[first, last]| quote!(#first..=#last)), tags.range());
    let all = quote!(&[#(#all),*]);
    let items = tags.constants.iter().map(|constant| {
        let (alias, value) = (constant.alias(), &constant.tokens);
        let fits = range.map(|range| {
            let [min, max] = [range.min, range.max].map(Literal::i128_suffixed);
            let test = quote!(::core::matches!(#alias::I128, #min..=#max));
            quote_spanned!(value.span()=> const _: () = ::core::assert!(#test, "this tag does not fit the enum's\nhelp: use a wider type");)
        });
        let test = quote!($derive::is_once_among(#alias::I128, #all));
        let once = quote_spanned!(value.span()=> const _: () = ::core::assert!(#test, "another variant has this tag too\nhelp: give each its own"););
        quote!(type #alias = $derive::Tag<{ (#value) as i128 }>; #fits #once)
    });
    items.collect()
}

/// Whichever of `ToNumber`, `FromNumber` and `FromArguments` the enum can have.
pub fn conversions(item: &Item, tags: &Tags, expansion: &Expansion) -> TokenStream {
    let variants = || item.variants().iter().enumerate();
    let arms: Option<Vec<_>> = variants().map(|(index, variant)| to_number(variant, index, tags)).collect();
    let Some(arms) = arms.filter(|_| !matches!(tags.tag, Tag::None)) else { return TokenStream::new() };
    let to_number = quote!(match self { #(#arms,)* });
    let arms: Option<Vec<_>> = variants().map(|(index, variant)| from_number(variant, index, tags)).collect();
    let from_number = arms.map(|arms| quote!($Some(match number { #(#arms,)* _ => return $None })));
    number::implement(item, expansion, &to_number, from_number, None)
}

fn to_number(variant: &Variant, index: usize, tags: &Tags) -> Option<TokenStream> {
    let name = &variant.ident;
    if !tags.is_held_by(index) {
        let number = tags.number(index)?;
        return Some(quote!(Self::#name { .. } => #number));
    }
    let member = &variant.group.fields.first().filter(|tag| is_scalar(&tag.ty))?.member;
    Some(quote!(Self::#name { #member: tag, .. } => *tag as i128))
}

fn from_number(variant: &Variant, index: usize, tags: &Tags) -> Option<TokenStream> {
    let (name, group) = (&variant.ident, &variant.group);
    if group.fields.len() != usize::from(tags.is_held_by(index))
        || !group.skipped.is_empty()
        || group.layout.is_some()
    {
        return None;
    }
    let ranges: Vec<_> = tags.ranges(index)?.iter().map(|[first, last]| quote!(#first..=#last)).collect();
    let pattern = if ranges.is_empty() { quote!(_) } else { quote!(#(#ranges)|*) };
    let tag = group.fields.iter().map(|tag| {
        let member = &tag.member;
        quote!(#member: ::core::convert::TryFrom::try_from(number).ok()?)
    });
    Some(quote!(#pattern => Self::#name { #(#tag)* }))
}
