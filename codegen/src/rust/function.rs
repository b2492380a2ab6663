//! What the functions of a generated type and of a derived one have in common.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{Record, RecordId, StatementKind, Wire};

use super::Emitter;

/// A record of more statements than this gains little from being inlined.
const MOST_INLINED: usize = 40;

impl Emitter<'_> {
    /// Whether a record counts against the depth limit. A spec cannot see what a user's type in it holds.
    pub(super) fn may_hold_itself(&self, record: &Record) -> bool {
        let is_users = |kind: &StatementKind| match kind {
            StatementKind::Field(field) => match field.wire.leaf() {
                Wire::Extern(id, ..) => self.handle_type(*id).is_none(),
                wire => matches!(wire, Wire::Param(..)),
            },
            _ => false,
        };
        record.recursive
            || self.bound.is_none() && record.statements.iter().any(|statement| is_users(&statement.kind))
    }

    /// Whether a record is read and written by functions of its own, to which its trait only passes calls on.
    ///
    /// Those can borrow their inputs, and can differ for instances that are one type in Rust.
    pub(super) fn has_functions(&self, id: RecordId) -> bool {
        let is_lazy = self.parts.as_ref().is_some_and(|parts| parts.is_changed(id));
        is_lazy
            || self.is_in_another_module(id)
            || !(self.spec[id].inputs.is_empty() && self.spec[id].generics.is_empty())
    }
}

pub(super) fn inline(record: &Record) -> Option<TokenStream> {
    (!record.recursive && record.statements.len() <= MOST_INLINED).then(|| quote!(#[inline]))
}
