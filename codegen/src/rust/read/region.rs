//! Reading a block that has bytes of its own: `within`, `through`, `at`, `bits` and `ref`.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use sniff_spec::ir::{At, Bits, Block, Codec, Inside, Position, Shared, StatementId, Within};

use super::Reading;
use crate::rust::body::Body;
use crate::rust::spell;

impl Body<'_, Reading> {
    pub(super) fn region(&mut self, id: StatementId, within: &Within) {
        let reader = self.io.clone();
        let size = (within.size.as_ref()).map(|size| self.given(size).unwrap_or(quote!(#reader.remaining())));
        if let Some(codec) = &within.codec {
            return self.packed(id, codec, size, &within.body);
        }
        let outer = self.bind("outer", self.try_call(quote!(enter(#size))));
        self.inner_block(id, &within.body);
        self.emit_try_call(quote!(leave(#outer)));
    }

    fn packed(&mut self, id: StatementId, codec: &Codec, size: Option<TokenStream>, body: &Block) {
        let decoded_size = spell::option(codec.size.as_ref().map(|size| self.count(&size.value)));
        let (kind, size, spot) = (self.codec(&codec.kind), spell::option(size), self.note(codec.note));
        let extent = spell::extent(codec.extent);
        let unpacked = self
            .bind("unpacked", self.try_call(quote!(unpack(&#kind, #extent, #size, #decoded_size, #spot))));
        let outer = self.switch_to("decoded", quote!(unpacked(&#unpacked)));
        self.inner_block(id, body);
        let gaps = self.optional_note(codec.gaps);
        self.emit_try_call(quote!(finish_unpacked(#gaps)));
        self.io = outer;
        let (notes, site) = self.note_site(codec.note);
        self.emit(quote!(#notes.keep_plain(#site, #unpacked);));
    }

    /// Goes on with the reader that a call gives, and returns the one before.
    fn switch_to(&mut self, name: &str, call: TokenStream) -> Ident {
        let reader = self.io.clone();
        self.io = self.bind(name, quote!(&mut #reader.#call));
        reader
    }

    pub(super) fn placed(&mut self, id: StatementId, at: &At) {
        let offset = match &at.position {
            Position::Offset(amount) => self.bind_once("offset", self.wide(&amount.value)).code,
            Position::Last(needles) => {
                let needles = needles.iter().map(|needle| Literal::byte_string(needle));
                let offset = self.bind("offset", self.try_call(quote!(find_last(&[#(#needles),*]))));
                quote!(#offset)
            }
        };
        let length = spell::option(at.length.as_ref().map(|length| self.wide(length).code));
        let (bounds, _) = self.constraints(at);
        let outer = self.bind("outer", self.try_call(quote!(enter_at(#offset, #length))));
        self.inner_block(id, &at.body);
        if let Some((bounds, Inside { text, .. })) = bounds.zip(at.inside.as_ref()) {
            self.emit_try_call(quote!(check_inside(&#outer, #bounds, #text)));
        }
        let spot = self.note(at.note);
        self.emit_try_call(quote!(leave_at(#outer, #spot)));
    }

    pub(super) fn bits(&mut self, bits: &Bits) {
        if bits.is_shared {
            return self.shared_bits(bits);
        }
        let (lsb, container) = (bits.lsb, spell::option(bits.container.map(|int| self.format(int))));
        self.emit_try_call(quote!(begin_bits(#lsb, #container)));
        self.block(&bits.body);
        let spot = self.optional_note(bits.note);
        self.emit_call(quote!(end_bits(#spot)));
    }

    pub(super) fn shared(&mut self, id: StatementId, shared: &Shared) {
        let table = self.bind("table", spell::numbering(&self.spec[shared.table]));
        let key = self.bind_once("key", self.wide(&shared.key.value));
        let by = self.sharers(shared);
        let lookup = self.bind("lookup", self.try_call(quote!(look_up(#table, #key))));
        let outer = self.switch_to("entry", quote!(entry(&#lookup)));
        self.inner_block(id, &shared.body);
        let entry = std::mem::replace(&mut self.io, outer);
        let (left, spot) = (self.bind("left", quote!(#entry.entry_end())), self.note(shared.note));
        self.emit_try_call(quote!(end_entry(#table, #key, &#by, #left, #spot)));
    }
}
