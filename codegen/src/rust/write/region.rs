//! Writing a block that has bytes of its own: `within`, `through`, `at`, `bits` and `ref`.

use proc_macro2::Literal;
use quote::quote;
use sniff_spec::ir::{Amount, At, Bits, Duty, Length, Position, Shared, StatementId, Within};

use super::Writing;
use super::amount::Prepared;
use crate::rust::body::Body;
use crate::rust::spell;

impl Body<'_, Writing> {
    pub(super) fn region(&mut self, id: StatementId, within: &Within) {
        let (writer, codec) = (self.io.clone(), within.codec.as_ref());
        let duty = match &within.size {
            Some(Length::Exact(amount)) => self.prepare_amount(amount),
            _ => Prepared::Nothing,
        };
        let decoded = codec
            .and_then(|codec| codec.size.as_ref())
            .map_or(Prepared::Nothing, |size| self.prepare_amount(size));
        let kind = codec.map(|codec| self.codec(&codec.kind));
        let settled = match &duty {
            Prepared::Check { wanted, .. } => quote!($Some(#wanted)),
            Prepared::Solve { late, scaling, .. } => self.try_call(quote!(solved(#late, #scaling))),
            _ if within.size == Some(Length::ToEnd) => quote!(#writer.room_left()),
            Prepared::Nothing | Prepared::Patch { .. } => quote!($None),
        };
        let region = within.size.as_ref().map(|_| self.bind("region", quote!(#writer.enter(#settled))));
        let packing = codec.map(|_| self.bind("packing", quote!(#writer.begin_packed())));
        self.inner_block(id, &within.body);
        let decoded_size = codec.map(|codec| {
            let (hint, gaps) = (self.note(codec.note), self.note(codec.gaps));
            let extent = spell::extent(codec.extent);
            self.bind(
                "plain_size",
                self.try_call(quote!(end_packed(#packing, &#kind, #extent, #hint, #gaps))),
            )
        });
        let size = region.map(|region| self.bind("size", quote!(#writer.leave(#region))));
        self.finish_amount(&duty, &quote!(#size));
        self.finish_amount(&decoded, &quote!(#decoded_size));
        if within.size == Some(Length::ToEnd) {
            self.emit_try_call(quote!(seal()));
        }
    }

    pub(super) fn placed(&mut self, id: StatementId, at: &At) {
        let (method, target) = match &at.position {
            Position::Offset(Amount { duty: Duty::Solve(solve), .. }) => {
                let (late, scaling) = self.solving(solve);
                (quote!(enter_at_late), quote!(#late, #scaling))
            }
            Position::Offset(amount) => {
                (quote!(enter_at), self.bind_once("offset", self.wide(&amount.value)).code)
            }
            Position::Last(needles) => {
                let needles = needles.iter().map(|needle| Literal::byte_string(needle));
                (quote!(enter_at_last), quote!(&[#(#needles),*]))
            }
        };
        let length =
            spell::option(at.length.as_ref().map(|length| self.bind_once("length", self.wide(length)).code));
        let (bounds, multiple) = self.constraints(at);
        let hint = self.note(at.note);
        let placed = self.bind("placed", self.try_call(quote!(#method(#target, #hint))));
        if bounds.is_some() || multiple.is_some() {
            let (bounds, multiple) = (
                spell::option(bounds.map(|name| quote!(#name))),
                multiple.map_or(quote!(1), |name| quote!(#name)),
            );
            self.emit_call(quote!(constrain(&#placed, #bounds, #multiple)));
        }
        if at.is_apart {
            self.emit_call(quote!(keep_apart(&#placed)));
        }
        self.inner_block(id, &at.body);
        self.emit_try_call(quote!(leave_at(#placed, #length)));
    }

    pub(super) fn bits(&mut self, bits: &Bits) {
        if bits.is_shared {
            return self.shared_bits(bits);
        }
        let (lsb, container) = (bits.lsb, spell::option(bits.container.map(|int| self.format(int))));
        self.emit_call(quote!(begin_bits(#lsb, #container)));
        self.block(&bits.body);
        let hint = self.note(bits.note);
        self.emit_call(quote!(end_bits(#hint)));
    }

    pub(super) fn shared(&mut self, id: StatementId, shared: &Shared) {
        let (writer, duty, by) = (self.io.clone(), self.prepare_amount(&shared.key), self.sharers(shared));
        let start = self.bind("entry", quote!(#writer.begin_entry()));
        self.inner_block(id, &shared.body);
        let (table, hint) = (spell::numbering(&self.spec[shared.table]), self.note(shared.note));
        let field = spell::option(match &duty {
            Prepared::Solve { late, scaling, .. } => Some(quote!((#late, #scaling))),
            _ => None,
        });
        let key = self.bind("key", quote!(#writer.end_entry(#start, #table, &#by, #field, #hint)));
        self.finish_amount(&duty, &quote!(#key));
    }
}
