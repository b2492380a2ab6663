//! What a derived type tells the derived types that hold it.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{ByteOrder, Field, Form, Record, RecordId, Role, Statement, StatementKind, Wire};

use super::Foreign;
use crate::rust::fixed_size::{self, FixedSize};
use crate::rust::write::generous_size;
use crate::rust::{Emitter, function, spell};

impl Emitter<'_> {
    /// The hidden items of its `SniffBlock`.
    pub(super) fn facts(&self, id: RecordId, block: &str) -> TokenStream {
        let record = &self.spec[id];
        let size = |bytes: u64| spell::size(bytes.min(u32::MAX.into()) as usize);
        let (least, room) = (size(record.size.min), size(generous_size(record, &record.body)));
        let is_plain = self.is_plain(record);
        let may_place = record.places || self.bound.is_some_and(|bound| !bound.foreign.is_empty());
        // A spec knows the sizes of the records in it.
        let parts = self.parts(record).filter(|_| block.is_empty() || is_plain).map(|(_, part)| &part.ty);
        let (least, room) = if is_plain && !block.is_empty() {
            (self.own_size(record), self.own_size(record))
        } else {
            (least, room)
        };
        let varying = self.varying_size(record);
        let encode = is_plain.then(|| self.encode_plain(record));
        quote! {
            const FACTS: $derive::Facts = $derive::Facts::new(#least, #room, #is_plain, #may_place, #block)
                #(.and(<#parts as $Argument>::FACTS))*;

            #encode
            #varying
        }
    }

    /// A list of a plain type is fast only if reading an item is inlined.
    pub(super) fn inline_bound(&self, record: &Record) -> Option<TokenStream> {
        let always =
            quote!(#[cfg_attr(debug_assertions, inline)] #[cfg_attr(not(debug_assertions), inline(always))]);
        if self.is_plain(record) {
            function::inline(record).map(|_| always)
        } else {
            function::inline(record)
        }
    }

    fn stored<'r>(&self, record: &'r Record) -> impl Iterator<Item = (usize, &'r Statement, &'r Field)> {
        record.body.iter().filter_map(|&id| match &record[id].kind {
            StatementKind::Field(field @ Field { role: Role::Stored(slot), .. }) => {
                Some((*slot, &record[id], field))
            }
            _ => None,
        })
    }

    /// The slots that always hold one value of a user's type, in place and with no context.
    fn parts(&self, record: &Record) -> impl Iterator<Item = (usize, &Foreign)> {
        self.stored(record).filter_map(|(slot, _, field)| {
            let (Wire::Extern(id, arguments, order), bound) = (&field.wire, self.bound?) else { return None };
            let foreign = bound.foreign.get(id).filter(|foreign| foreign.functions.is_none())?;
            let is_direct = !bound.boxed.contains(id) && !self.is_converted(record.shape, slot);
            (arguments.is_empty() && foreign.references.is_empty() && is_direct && order.fixed().is_some())
                .then_some((slot, foreign))
        })
    }

    /// The bytes of a plain record, less those of its parts.
    fn own_size(&self, record: &Record) -> proc_macro2::Literal {
        let sizes = self.stored(record).map(|(.., field)| field.wire.size(self.spec).min);
        spell::size(sizes.sum::<u64>() as usize)
    }

    /// Whether any bytes of its size make a value, if that is so for its parts.
    fn is_plain(&self, record: &Record) -> bool {
        let shape = &self.spec[record.shape];
        let leaves = self.stored(record).filter(|&(slot, _, field)| {
            fixed_size::leaf(&field.wire, &shape.slots[slot].ty).is_some()
                && !self.is_converted(record.shape, slot)
        });
        let is_bare = record.body.iter().all(|&id| fixed_size::bare_field(&record[id]).is_some());
        let has_effects = !(record.exports.is_empty() && record.before.is_empty() && record.after.is_empty());
        is_bare && !has_effects && leaves.count() + self.parts(record).count() == record.body.len()
    }

    fn encode_plain(&self, record: &Record) -> TokenStream {
        let shape = &self.spec[record.shape];
        let calls = self.stored(record).map(|(slot, _, field)| {
            let value = self.slot(record.shape, slot, &quote!(value)).value(&shape.slots[slot]);
            if let Some((_, foreign)) = self.parts(record).find(|(part, _)| *part == slot) {
                let (ty, big, value) =
                    (&foreign.ty, foreign.order_in(&field.wire) == ByteOrder::BIG, value.borrowed());
                return quote!(<#ty as $Argument>::encode_to::<#big>(#value, room););
            }
            let Some(FixedSize::Leaf { endian, .. }) = fixed_size::leaf(&field.wire, &value.ty) else {
                unreachable!("a plain record has only leaves and parts")
            };
            let (order, value) = (spell::order(endian), self.number(value).copied());
            quote!(room.#order(#value);)
        });
        let inline = self.inline_bound(record).unwrap_or(quote!(#[inline]));
        quote! {
            #inline
            fn encode_to(value: &Self, room: &mut $derive::Filling<'_>) {
                #(#calls)*
            }
        }
    }

    fn varying_size(&self, record: &Record) -> Option<TokenStream> {
        let shape = &self.spec[record.shape];
        let runs = self.stored(record).filter(|&(slot, statement, field)| {
            matches!(field.wire, Wire::Run { .. })
                && !statement.size.exact
                && !self.is_lent(record.shape, slot)
        });
        let runs = runs.filter(|&(slot, ..)| shape.form == Form::Struct && !shape.slots[slot].optional);
        let lengths: Vec<_> =
            runs.map(|(slot, ..)| self.slot(record.shape, slot, &quote!(value)).code).collect();
        (!lengths.is_empty()).then(|| {
            quote! {
                #[inline]
                fn varying_size(value: &Self) -> usize {
                    #(#lengths.len())+*
                }
            }
        })
    }
}
