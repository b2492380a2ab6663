//! An enum as the number of its tag, for expressions, bit fields and context.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::expand::Expansion;
use super::item::{Item, Variant};
use super::lower::Tags;
use super::types::is_scalar;

/// Whichever of `ToNumber`, `FromNumber` and `FromArguments` the enum can have.
pub fn conversions(item: &Item, tags: &Tags, expansion: &Expansion) -> TokenStream {
    let variants = || item.variants().iter().enumerate();
    let arms: Option<Vec<_>> = variants().map(|(index, variant)| to_number(variant, index, tags)).collect();
    let Some(arms) = arms else { return TokenStream::new() };
    let header = expansion.header(&quote!($derive::ToNumber), &[]);
    let mut tokens = quote!(#header { #[inline] fn to_number(&self) -> i128 { match self { #(#arms,)* } } });
    let arms: Option<Vec<_>> = variants().map(|(index, variant)| from_number(variant, index, tags)).collect();
    if let Some(arms) = arms {
        let [header, context] = [quote!($derive::FromNumber), quote!($FromArguments<(i128,)>)]
            .map(|name| expansion.header(&name, &[]));
        let name = item.name();
        tokens.extend(quote! {
            #header {
                #[inline]
                fn from_number(number: i128) -> $Option<Self> {
                    $Some(match number { #(#arms,)* _ => return $None })
                }
            }

            #context {
                #[inline]
                fn from_arguments((number,): (i128,)) -> $Result<Self, $ops::Fault> {
                    <Self as $derive::FromNumber>::from_number(number).ok_or($ops::Fault::Narrow(number, #name))
                }
            }
        });
    }
    tokens
}

fn to_number(variant: &Variant, index: usize, tags: &Tags) -> Option<TokenStream> {
    let name = &variant.ident;
    if !tags.is_held_by(index) {
        let number = Literal::i128_unsuffixed(tags.number(index)?);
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
    let ranges = tags.ranges(index)?.into_iter().map(|ends| ends.map(Literal::i128_unsuffixed));
    let ranges: Vec<_> = ranges.map(|[first, last]| quote!(#first..=#last)).collect();
    let pattern = if ranges.is_empty() { quote!(_) } else { quote!(#(#ranges)|*) };
    let tag = group.fields.iter().map(|tag| {
        let member = &tag.member;
        quote!(#member: ::core::convert::TryFrom::try_from(number).ok()?)
    });
    Some(quote!(#pattern => Self::#name { #(#tag)* }))
}
