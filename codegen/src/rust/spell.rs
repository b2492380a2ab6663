//! The tokens of constants, and of the runtime's descriptions of a layout.

use proc_macro2::{Delimiter, Literal, TokenStream, TokenTree};
use quote::{format_ident, quote};
use sniff_spec::ir::{
    ByteOrder, CellId, Encoding, Endian, Extent, Fill, Half, IntEncoding, IntWire, NumberId, Prim, SiteKind,
    Sites, Spelling, Table,
};

pub(super) fn prim(prim: Prim) -> TokenStream {
    let name = format_ident!("{prim}");
    quote!(#name)
}

pub(super) fn size(size: usize) -> Literal {
    Literal::usize_unsuffixed(size)
}

pub(super) fn int(value: i128) -> TokenStream {
    suffixed(value, "")
}

/// Large numbers that are not round are mostly ids and masks, and so are spelled in hex.
pub(super) fn suffixed(value: i128, suffix: &str) -> TokenStream {
    let text = match value {
        0x1_0000.. if value % 1000 != 0 => format!("{value:#010X}{suffix}"),
        _ => format!("{}{suffix}", value.unsigned_abs()),
    };
    let literal: Literal = text.parse().expect("digits make a literal");
    if value < 0 { quote!(-#literal) } else { quote!(#literal) }
}

pub(super) fn float(bits: u64) -> TokenStream {
    let value = f64::from_bits(bits);
    if value.is_finite() && value.is_sign_positive() {
        let literal = Literal::f64_suffixed(value);
        return quote!(#literal);
    }
    let bits = int(bits.into());
    quote!(f64::from_bits(#bits))
}

/// The name of the runtime's methods for a byte order.
pub(super) fn order(endian: Endian) -> TokenStream {
    if endian == Endian::Big { quote!(be) } else { quote!(le) }
}

/// The byte order of an integer that fills one of Rust's.
pub(super) fn native(wire: IntWire) -> Option<ByteOrder> {
    match wire.encoding {
        IntEncoding::Bytes(order) if wire.bits == wire.prim().bits => Some(order),
        _ => None,
    }
}

pub(super) fn is_big(order: ByteOrder, cell: impl FnOnce(CellId) -> TokenStream) -> TokenStream {
    match order {
        ByteOrder::Cell(id) => cell(id),
        _ if order.fixed() == Some(Endian::Big) => quote!(true),
        _ => quote!(false),
    }
}

/// The `static` that describes a `number`. No name from a spec ends in `_`.
pub(super) fn forms_name(id: NumberId) -> proc_macro2::Ident {
    format_ident!("FORMS{}_", id.0)
}

/// The runtime's description of an integer, given the code of any cell.
pub(super) fn format(wire: IntWire, cell: impl FnOnce(CellId) -> TokenStream) -> TokenStream {
    let mut bits = int(wire.bits.into());
    let order = match wire.encoding {
        IntEncoding::Bytes(ByteOrder::Cell(id)) => {
            let big = cell(id);
            quote!(of(#big))
        }
        IntEncoding::Bytes(order) if order.fixed() == Some(Endian::Big) => quote!(Big),
        IntEncoding::Bytes(_) => quote!(Little),
        IntEncoding::From(offset) => return format(offset.absolute(), cell),
        IntEncoding::Bits => quote!(Bits),
        IntEncoding::SizedBits(width) => {
            bits = cell(width);
            quote!(Bits)
        }
        IntEncoding::Spelled(Spelling::Forms(number, order, _), _) => {
            let (name, big) = (forms_name(number), is_big(order, cell));
            quote!(Forms(&#name, #big))
        }
        IntEncoding::Spelled(Spelling::Digits(digits), _) => {
            let [radix, width] = [digits.radix, digits.width].map(|number| size(number.into()));
            let (align, upper) = (format_ident!("{}", format!("{:?}", digits.align)), digits.upper);
            let ending = Literal::byte_string(digits.ending());
            quote!(Digits($Digits::new(#radix, #width, $Align::#align, #upper, #ending)))
        }
        IntEncoding::Spelled(Spelling::Varint(varint), _) => {
            let name = format_ident!("{varint:?}");
            quote!(Varint($Varint::#name))
        }
    };
    let kind = if wire.signed { quote!(signed) } else { quote!(unsigned) };
    quote!($IntFormat::#kind(#bits, $Order::#order))
}

/// An order that the file chooses is left out, so this is right only for counting code units.
pub(super) fn encoding(encoding: Encoding) -> TokenStream {
    match encoding {
        Encoding::Bytes | Encoding::Char => quote!($Encoding::Raw),
        Encoding::Utf8 => quote!($Encoding::Utf8),
        Encoding::Utf16(ByteOrder::BIG) => quote!($Encoding::Utf16Be),
        Encoding::Utf16(_) => quote!($Encoding::Utf16Le),
        Encoding::Latin1 => quote!($Encoding::Latin1),
    }
}

pub(super) fn half(half: Half) -> TokenStream {
    let name = format_ident!("{half:?}");
    quote!($Half::#name)
}

pub(super) fn fill(fill: Fill) -> TokenStream {
    let unit = int(fill.unit.into());
    if fill.until { quote!($Fill::Until(#unit)) } else { quote!($Fill::Pad(#unit)) }
}

pub(super) fn extent(extent: Extent) -> TokenStream {
    match extent {
        Extent::Region => quote!($Extent::Region),
        Extent::Stream => quote!($Extent::Stream),
        Extent::LastStream => quote!($Extent::LastStream),
    }
}

pub(super) fn numbering(table: &Table) -> TokenStream {
    let (name, first, new) = (&table.name, int(table.first), int(table.new.unwrap_or(0)));
    quote!($Numbering { name: #name, first: #first, new: #new })
}

pub(super) fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!($None), |value| quote!($Some(#value)))
}

/// `if`, with an `else` only if that has statements.
pub(super) fn branch(test: &TokenStream, then: &TokenStream, otherwise: &TokenStream) -> TokenStream {
    let tokens: Vec<_> = otherwise.clone().into_iter().collect();
    let is_word = |token: &TokenTree, word: &str| matches!(token, TokenTree::Ident(name) if name == word);
    let is_block =
        |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
    let goes_on = |pair: &[TokenTree]| !is_block(&pair[0]) || is_word(&pair[1], "else");
    match &tokens[..] {
        [] => quote!(if #test { #then }),
        [first, ..] if is_word(first, "if") && tokens.windows(2).all(goes_on) => {
            quote!(if #test { #then } else #otherwise)
        }
        // The links of a chain stand side by side even with statements between them, however many there are.
        [before @ .., _, label, _, TokenTree::Group(links)] if is_word(label, "else_if") => {
            let (then, before, links) = (nested(then.clone()), nested(quote!(#(#before)*)), links.stream());
            quote!('else_if: { if #test { #then break 'else_if; } #before #links })
        }
        [.., before, _] if is_word(before, "else") => {
            let (then, otherwise) = (nested(then.clone()), nested(otherwise.clone()));
            quote!('else_if: { if #test { #then break 'else_if; } #otherwise })
        }
        _ => quote!(if #test { #then } else { #otherwise }),
    }
}

/// Statements that go inside a chain, with other labels for their own chains: rustc warns of one that shadows.
fn nested(statements: TokenStream) -> TokenStream {
    let mut is_label = false;
    let renamed = statements.into_iter().map(|token| -> TokenTree {
        let starts_label = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '\'');
        match (std::mem::replace(&mut is_label, starts_label), token) {
            (true, TokenTree::Ident(name)) if name.to_string().starts_with("else_if") => {
                format_ident!("{name}_in").into()
            }
            (_, TokenTree::Group(group)) => {
                proc_macro2::Group::new(group.delimiter(), nested(group.stream())).into()
            }
            (_, token) => token,
        }
    });
    renamed.collect()
}

/// What the writer checks a layout against.
pub(super) fn sites(sites: &Sites, places: bool) -> TokenStream {
    let kinds = sites.kinds.iter().map(|kind| match *kind {
        SiteKind::Numbers(most) => {
            let most = int(most.into());
            quote!($Site::Numbers(#most))
        }
        SiteKind::Hidden(size) => {
            let size = option(size.map(|size| int(size.into())));
            quote!($Site::Hidden(#size))
        }
        SiteKind::Other => quote!($Site::Other),
    });
    let signature = int(sites.signature.into());
    quote!($Sites { signature: #signature, kinds: &[#(#kinds),*], places: #places })
}
