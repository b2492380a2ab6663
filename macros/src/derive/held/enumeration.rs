//! An enum that is held to an `enum` of a spec.

use heck::ToUpperCamelCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use sniff_spec::ir::{Enum, IntEncoding, Spelling};
use syn::Result;

use super::FROM_THE_SPEC;
use super::fields::{Given, Owner, Wanted};
use crate::derive::expand::Expansion;
use crate::derive::item::Item;
use crate::derive::lower::Lowering;
use crate::derive::own;
use crate::derive::places::{Places, mistake};
use crate::derive::tags::{Tag, Tags};

pub fn implement(
    item: &Item,
    listed: &Enum,
    description: &TokenStream,
    places: &Places,
    expansion: &mut Expansion,
) -> Result<TokenStream> {
    let (name, base) = (&item.input.ident, format_ident!("{}", listed.base.prim().to_string()));
    let Some((_, members)) = item.variants().split_last().filter(|(last, _)| last.group.fields.len() == 1)
    else {
        let problem = format!(
            "the spec's `{}` is an open enum, which keeps a number that it does not list",
            listed.name
        );
        return Err(mistake(name, problem, format!("end the enum with `Unlisted({base}),`")));
    };
    let rust: Vec<_> =
        listed.members.iter().map(|member| format_ident!("_{}", member.name.to_upper_camel_case())).collect();
    let rust: Vec<_> =
        rust.into_iter().map(|name| syn::parse_str(&name.to_string()[1..]).unwrap_or(name)).collect();
    let wanted = listed.members.iter().zip(&rust).map(|(member, rust)| Wanted {
        name: &member.name,
        rust,
        line: format!("{rust},"),
    });
    let given =
        members.iter().map(|variant| Given::named(&variant.name.text, &variant.ident, &variant.attrs));
    let owner = Owner { what: "variant", block: &listed.name, name, unstored: &[] };
    let found = owner.pair(&wanted.collect::<Vec<_>>(), &given.collect::<Vec<_>>())?;
    if let Some(field) = members.iter().flat_map(|variant| &variant.group.fields).next() {
        return Err(mistake(
            &field.ty.tokens,
            "a member of the spec's enum holds nothing",
            "remove the field",
        ));
    }
    item.variants().last().map(|last| last.attrs.flag("else"));
    item.all_used(Some(FROM_THE_SPEC))?;

    let mut patterns = vec![Vec::new(); item.variants().len()];
    for (member, place) in listed.members.iter().zip(found) {
        patterns[place] = Tags::exactly(member.value, members[place].name.span);
    }
    let mut lowering = Lowering::new(item, places)?;
    let sign = if listed.base.signed { "i" } else { "u" };
    let wire = match listed.base.encoding {
        IntEncoding::Bytes(order) if listed.base.bits == 24 || listed.base.bits.is_power_of_two() => {
            lowering.orders.state(order.fixed());
            format_ident!("{sign}{}", listed.base.bits)
        }
        IntEncoding::Spelled(Spelling::Varint(varint), _) => format_ident!("{}", varint.name()),
        _ => base.clone(),
    };
    let tags =
        Tags { tag: Tag::Prefix(syn::parse_quote!(#wire)), patterns, constants: Vec::new(), tries: false };
    let file = lowering.file(Some(&tags))?;
    let tokens = own::finish(item, lowering, file, Some(&tags), description, expansion)?;
    expansion.beside = TokenStream::new();
    let conversions = expansion.wrap(&quote! {
        impl $From<#base> for #name {
            #[inline]
            fn from(number: #base) -> Self {
                <Self as $derive::FromNumber>::from_number(number as i128).expect("the last variant takes any number")
            }
        }

        impl $From<#name> for #base {
            #[inline]
            fn from(value: #name) -> Self {
                $derive::ToNumber::to_number(&value) as Self
            }
        }
    });
    Ok(quote!(#tokens #conversions))
}
