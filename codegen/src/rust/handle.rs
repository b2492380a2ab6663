//! The handles of a lazy form, which stand for what is read on demand.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use sniff_spec::ir::{ExternId, RecordId, Wire};
use sniff_spec::lazy::{Lazy, Part};

use super::body::Body;
use super::names::ident;
use super::read::Reading;
use super::{Emitter, spell};

/// What the emitter of a lazy form knows beyond its spec.
pub(super) struct Parts<'s> {
    pub(super) form: &'s Lazy,
    /// The struct of each part.
    pub(super) names: Vec<String>,
}

impl Parts<'_> {
    pub(super) fn is_changed(&self, id: RecordId) -> bool {
        self.form.changed[id.0]
    }
}

impl Emitter<'_> {
    /// The part whose handle has this type, and the name of its struct.
    pub(super) fn part(&self, handle: ExternId) -> Option<(&Part, Ident)> {
        let parts = self.parts.as_ref()?;
        let place = parts.form.parts.iter().position(|part| part.handle == handle)?;
        Some((&parts.form.parts[place], ident(&parts.names[place])))
    }

    /// The type of a handle.
    pub(super) fn handle_type(&self, handle: ExternId) -> Option<TokenStream> {
        let (part, name) = self.part(handle)?;
        Some(if part.is_list { quote!($Items<'a, #name>) } else { quote!($At<#name>) })
    }
}

impl Body<'_, Reading> {
    /// The call that makes a handle, if the wire is that of one.
    pub(super) fn new_handle(&self, wire: &Wire) -> Option<TokenStream> {
        let Wire::Extern(handle, arguments, _) = wire else { return None };
        let (part, name) = self.emitter.part(*handle)?;
        let (record, reader) = (&self.spec[part.record], &self.io);
        let fields = record.inputs.iter().zip(arguments).enumerate().map(|(index, (input, argument))| {
            let value = self.argument(self.expr(argument), &record[input.cell].ty);
            let field = self.emitter.names.input(part.record, index);
            quote!(#field: #value)
        });
        let iterations = self.place.indexes.iter().take(part.path.matches("[]").count());
        let value = quote!(#name { #(#fields,)* _passes: [#(#iterations),*] });
        let mut place = arguments[record.inputs.len()..].iter().map(|expr| self.wide(expr).code);
        let (offset, length) = (place.next(), spell::option(place.next()));
        Some(match offset {
            Some(offset) => quote!($At::new(#value, #offset, #length, #reader)),
            None => quote!($Items::new(#value, #reader)),
        })
    }
}
