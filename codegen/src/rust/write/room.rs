//! Making room for a list before it is written, so that the output seldom has to move as it grows.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{Block, Field, Loop, Record, Role, ShapeId, StatementKind, Wire};

use super::Writing;
use crate::rust::body::Body;
use crate::rust::spell;
use crate::rust::value::Value;

/// No more is set aside for an item on the strength of its spec alone.
const MOST_FOR_AN_ITEM: u64 = 128;

impl Body<'_, Writing> {
    pub(super) fn expect_items(&mut self, list: &Value, repeat: &Loop, item: ShapeId) {
        self.expect(list, self.record, &repeat.body, item);
    }

    pub(super) fn expect_elements(&mut self, list: &Value, element: &Wire) {
        if let Wire::Record(id, _) = element {
            let record = &self.spec[*id];
            self.expect(list, record, &record.body, record.shape);
        }
    }

    fn expect(&mut self, list: &Value, record: &Record, block: &Block, shape: ShapeId) {
        let each = spell::size(generous_size(record, block).min(MOST_FOR_AN_ITEM) as usize);
        let (lengths, list) = (self.run_lengths(record, block, shape), list.receiver());
        let size = match lengths.is_empty() {
            true => quote!(#list.len().saturating_mul(#each)),
            false => quote!(#list.iter().map(|element| #each #(+ #lengths)*).sum()),
        };
        self.emit_call(quote!(expect(#size)));
    }

    /// The lengths of the bytes and text that every item has.
    fn run_lengths(&self, record: &Record, block: &Block, shape: ShapeId) -> Vec<TokenStream> {
        let lengths = block.iter().filter_map(|&id| match &record[id].kind {
            StatementKind::Field(Field { wire: Wire::Run { .. }, role: Role::Stored(index), .. }) => {
                let slot = &self.spec[shape].slots[*index];
                let value = self.emitter.slot(shape, *index, &quote!(element)).value(slot);
                (!slot.optional && !self.emitter.is_lent(shape, *index) && !record[id].size.exact)
                    .then(|| value.length(None))
            }
            _ => None,
        });
        lengths.collect()
    }
}

/// The bytes of a block that takes its longest branches, but has nothing in its lists.
pub(in crate::rust) fn generous_size(record: &Record, block: &Block) -> u64 {
    let sizes = block.iter().map(|&id| match &record[id].kind {
        kind @ (StatementKind::If(_) | StatementKind::Match(_)) => {
            kind.blocks().into_iter().map(|block| generous_size(record, block)).max().unwrap_or(0)
        }
        _ => record[id].size.min,
    });
    sizes.fold(0, u64::saturating_add)
}
