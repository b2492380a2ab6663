//! A struct as a number: a wrapper of one integer, such as a set of flags, or a group of bit fields.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_codegen::rust::bind::Kind;
use sniff_spec::ast::ExprKind;

use super::expand::Expansion;
use super::item::{Body, Field, Group, Item};

/// The traits by which expressions, context and bit fields take a struct for a number, if it is one.
pub fn conversions(item: &Item, expansion: &Expansion) -> Option<TokenStream> {
    let Body::Struct(Group { fields, skipped, layout: None }) = &item.body else { return None };
    let is_bare = item.attrs.has_only(&["crate", "endian"]) && item.input.generics.params.is_empty();
    let first = fields.first().filter(|_| is_bare && skipped.is_empty())?;
    if first.attrs.key("bits").is_some() {
        return bit_fields(item, fields, expansion);
    }
    let is_integer =
        matches!(&first.ty.kind, Kind::Scalar(name, _) if name.starts_with(['u', 'i']) && name != "u128");
    (fields.len() == 1 && is_integer && first.attrs.has_only(&["as", "endian", "rename"])).then(|| {
        let member = &first.member;
        let from_number = quote!($Some(Self { #member: ::core::convert::TryFrom::try_from(number).ok()? }));
        implement(item, expansion, &quote!(self.#member as i128), Some(from_number), None)
    })
}

fn bit_fields(item: &Item, fields: &[Field], expansion: &Expansion) -> Option<TokenStream> {
    let widths = fields.iter().enumerate().map(|(index, field)| {
        let keys = if index == 0 {
            &["bits", "rename", "bits_of", "lsb", "endian"][..]
        } else {
            &["bits", "rename"]
        };
        let ExprKind::Int(width) = field.attrs.expr("bits")?.kind else { return None };
        let is_one = matches!(field.ty.kind, Kind::Scalar(..) | Kind::Other);
        u8::try_from(width).ok().map(u32::from).filter(|_| is_one && field.attrs.has_only(keys))
    });
    let widths: Vec<_> = widths.collect::<Option<_>>()?;
    let (all, is_lsb) =
        (Some(widths.iter().sum::<u32>()).filter(|&all| all <= 64)?, fields[0].attrs.key("lsb").is_some());
    let (mut parts, mut members, mut before) = (Vec::new(), Vec::new(), 0);
    for (Field { member, ty, .. }, width) in fields.iter().zip(widths) {
        let shift = if is_lsb { before } else { all - before - width };
        let is_signed = matches!(&ty.kind, Kind::Scalar(name, _) if name.starts_with('i'));
        let (place, tokens) =
            (quote!($derive::BitField { shift: #shift, width: #width, is_signed: #is_signed }), &ty.tokens);
        parts.push(quote!(#place.holding($derive::ToNumber::to_number(&self.#member))));
        members.push(match &ty.kind {
            Kind::Scalar(name, _) if name == "bool" => quote!(#member: #place.of(number) != 0),
            Kind::Scalar(..) => quote!(#member: #place.of(number) as #tokens),
            _ => quote!(#member: <#tokens as $derive::FromNumber>::from_number(#place.of(number))?),
        });
        before += width;
    }
    let from_number = quote!($Some(Self { #(#members),* }));
    Some(implement(item, expansion, &quote!(#(#parts)|*), Some(from_number), Some(all)))
}

/// Implements `ToNumber`, and with `from_number` also `FromNumber` and `FromArguments`, from their bodies.
pub fn implement(
    item: &Item,
    expansion: &Expansion,
    to_number: &TokenStream,
    from_number: Option<TokenStream>,
    bits: Option<u32>,
) -> TokenStream {
    let [to, from, context] =
        [quote!($derive::ToNumber), quote!($derive::FromNumber), quote!($FromArguments<(i128,)>)]
            .map(|name| expansion.header(&name, &[]));
    let (name, bits) = (item.name(), bits.map(|bits| quote!(const BITS: $Option<u32> = $Some(#bits);)));
    let from_number = from_number.map(|body| {
        quote! {
            #from {
                #bits

                #[inline]
                fn from_number(number: i128) -> $Option<Self> {
                    #body
                }
            }

            #context {
                #[inline]
                fn from_arguments((number,): (i128,)) -> $Result<Self, $ops::Fault> {
                    <Self as $derive::FromNumber>::from_number(number).ok_or($ops::Fault::Narrow(number, #name))
                }
            }
        }
    });
    quote!(#to { #[inline] fn to_number(&self) -> i128 { #to_number } } #from_number)
}
