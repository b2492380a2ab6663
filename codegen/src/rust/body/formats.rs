//! The runtime's descriptions of layouts, which may depend on a record's cells.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use sniff_spec::ir::{ByteOrder, Encoding, IntEncoding, IntWire, Spelling};

use super::{Body, Side};
use crate::rust::spell;

impl<S: Side> Body<'_, S> {
    /// A `bool`.
    pub(crate) fn is_big(&self, order: ByteOrder) -> TokenStream {
        match order {
            ByteOrder::Cell(cell) => self.cell(cell).code,
            ByteOrder::BIG => quote!(true),
            ByteOrder::LITTLE => quote!(false),
        }
    }

    /// The runtime's method for a number in this order, and the start of its arguments.
    pub(crate) fn ordered(&self, order: ByteOrder) -> (TokenStream, TokenStream) {
        let big = self.is_big(order);
        order.fixed().map_or((quote!(ordered), quote!(#big,)), |endian| (spell::order(endian), quote!()))
    }

    pub(crate) fn format(&self, wire: IntWire) -> TokenStream {
        let order = match wire.encoding {
            IntEncoding::Bytes(ByteOrder::LITTLE) => quote!(Little),
            IntEncoding::Bytes(ByteOrder::BIG) => quote!(Big),
            IntEncoding::Bytes(ByteOrder::Cell(cell)) => {
                let big = self.cell(cell);
                quote!(of(#big))
            }
            IntEncoding::From(offset) => return self.format(offset.absolute()),
            IntEncoding::Bits => quote!(Bits),
            IntEncoding::Spelled(Spelling::Digits(digits), _) => {
                let [radix, width] = [digits.radix, digits.width].map(|number| spell::size(number.into()));
                let (align, upper) = (format_ident!("{}", format!("{:?}", digits.align)), digits.upper);
                let ending = Literal::byte_string(digits.ending());
                quote!(Digits($Digits::new(#radix, #width, $Align::#align, #upper, #ending)))
            }
            IntEncoding::Spelled(Spelling::Varint(varint), _) => {
                let name = format_ident!("{varint:?}");
                quote!(Varint($Varint::#name))
            }
        };
        let (bits, kind) =
            (spell::size(wire.bits.into()), if wire.signed { quote!(signed) } else { quote!(unsigned) });
        quote!($IntFormat::#kind(#bits, $Order::#order))
    }

    pub(crate) fn encoding(&self, encoding: Encoding) -> TokenStream {
        let Encoding::Utf16(ByteOrder::Cell(cell)) = encoding else { return spell::encoding(encoding) };
        let big = self.cell(cell);
        quote!(if #big { $Encoding::Utf16Be } else { $Encoding::Utf16Le })
    }
}
