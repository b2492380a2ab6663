//! The runtime's descriptions of layouts, which may depend on a record's cells.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{ByteOrder, Encoding, IntWire};

use super::{Body, Side};
use crate::rust::spell;

impl<S: Side> Body<'_, S> {
    /// A `bool`.
    pub(crate) fn is_big(&self, order: ByteOrder) -> TokenStream {
        spell::is_big(order, |cell| self.cell(cell).code)
    }

    /// The runtime's method for a number in this order, and the start of its arguments.
    pub(crate) fn ordered(&self, order: ByteOrder) -> (TokenStream, TokenStream) {
        let big = self.is_big(order);
        order.fixed().map_or((quote!(ordered), quote!(#big,)), |endian| (spell::order(endian), quote!()))
    }

    pub(crate) fn format(&self, wire: IntWire) -> TokenStream {
        spell::format(wire, |cell| self.cell(cell).code)
    }

    pub(crate) fn encoding(&self, encoding: Encoding) -> TokenStream {
        let Encoding::Utf16(ByteOrder::Cell(cell)) = encoding else { return spell::encoding(encoding) };
        let big = self.cell(cell);
        quote!(if #big { $Encoding::Utf16Be } else { $Encoding::Utf16Le })
    }
}
