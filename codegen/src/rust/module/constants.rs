//! A spec's constants.

use heck::ToShoutySnakeCase;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use sniff_spec::ir::{Constant, NamedConstant, Prim, Range, Type};

use super::docs;
use crate::rust::names::{Namer, ident, legal};
use crate::rust::value::Value;
use crate::rust::{Emitter, spell};

impl Emitter<'_> {
    /// They stand outside the generated module, where none can be taken for a variable's pattern.
    pub(super) fn constants(&self) -> TokenStream {
        let mut namer = Namer::default();
        let items = self.spec.constants.iter().map(|constant| {
            let name = ident(&namer.claim(legal(&constant.name.to_shouty_snake_case(), "UNNAMED"), "_"));
            let doc =
                docs::comment_or(&constant.doc, &format!("The constant {}.", docs::code(&constant.text)));
            let (ty, value) = self.constant(constant);
            quote!(#doc #[allow(unused, clippy::all, clippy::pedantic)] pub const #name: #ty = #value;)
        });
        items.collect()
    }

    fn constant(&self, constant: &NamedConstant) -> (TokenStream, TokenStream) {
        let value = Value::constant(&constant.value);
        match (&constant.value, constant.names) {
            (_, Some(id)) => (self.wire_type(&Type::Enum(id)), self.scalar(value, &Type::Enum(id)).code),
            (Constant::Int(number), _) => {
                let least = Prim::holding(Range::only(*number));
                (spell::prim(Prim { bits: least.bits.max(32), ..least }), value.code)
            }
            (Constant::Bool(_) | Constant::Float(_), _) => (self.wire_type(&value.ty), value.code),
            (Constant::Text(_), _) => (quote!(&str), value.code),
            (Constant::Bytes(bytes), _) => {
                let (length, bytes) = (spell::size(bytes.len()), Literal::byte_string(bytes));
                (quote!(&[u8; #length]), quote!(#bytes))
            }
        }
    }
}
