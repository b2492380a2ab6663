//! What the writer does about a count, a size or a key once it knows the true one.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use sniff_spec::ir::{Amount, Count, Duty, IntWire, Length, Solve};

use super::Writing;
use crate::rust::body::Body;
use crate::rust::spell;
use crate::rust::value::Value;

/// A duty whose expressions have been evaluated, where the reader would.
pub(super) enum Prepared<'a> {
    Nothing,
    Check {
        wanted: Value,
        text: &'a str,
    },
    /// With the arguments of the runtime's `patch` that come before and after the size.
    Patch {
        room: TokenStream,
        scaling: TokenStream,
    },
    Solve {
        late: Value,
        scaling: TokenStream,
        text: &'a str,
    },
}

pub(super) fn scaling(scale: i128, rest: impl quote::ToTokens) -> TokenStream {
    let scale = spell::int(scale);
    quote!(#scale, #rest)
}

impl Body<'_, Writing> {
    pub(super) fn prepare_amount<'a>(&mut self, amount: &'a Amount) -> Prepared<'a> {
        match &amount.duty {
            Duty::Met => Prepared::Nothing,
            Duty::Check => Prepared::Check {
                wanted: self.bind_once("wanted", self.wide(&amount.value)),
                text: &amount.text,
            },
            Duty::Patch { field, scale, offset } => {
                let (room, format) =
                    (&self.waiting[field], self.field_at(*field).wire.int().map(|int| self.format(int)));
                Prepared::Patch {
                    room: quote!(#room, #format),
                    scaling: scaling(*scale, spell::int(*offset)),
                }
            }
            Duty::Solve(solve) => {
                let (late, scaling) = self.solving(solve);
                Prepared::Solve { late, scaling, text: &amount.text }
            }
        }
    }

    /// The handle of what is solved, and the arguments that say how it is scaled.
    pub(super) fn solving(&mut self, solve: &Solve) -> (Value, TokenStream) {
        let late = self.bind_once("late", self.handle(&solve.target));
        (late, scaling(solve.scale, self.bind_once("base", self.wide(&solve.rest))))
    }

    /// Does the duty, given the true amount as a `usize`.
    pub(super) fn finish_amount(&mut self, duty: &Prepared<'_>, amount: &TokenStream) {
        match duty {
            Prepared::Nothing => {}
            Prepared::Check { wanted, text } => {
                self.emit_try_call(quote!(check_length(#wanted, #amount, #text)))
            }
            Prepared::Patch { room, scaling } => self.emit_try_call(quote!(patch(#room, #amount, #scaling))),
            Prepared::Solve { late, scaling, text } => {
                self.emit_try_call(quote!(solve(#late, #amount as i128, #scaling, #text)))
            }
        }
    }

    /// How many iterations or late items there are, as a `usize`.
    pub(super) fn count(&mut self, source: Count<'_>) -> Ident {
        let count = match source {
            Count::OfList(slot) => self.slot_or(slot, &quote!(0), |list| Value::wide(list.length(None))).code,
            Count::Evaluate(count) => {
                let count = self.wide(count);
                self.try_call(quote!(iterations(#count)))
            }
            Count::Noted { note, fewest } => {
                let (note, fewest) = (self.note(note), spell::size(fewest));
                self.try_call(quote!(noted_iterations(#note, #fewest)))
            }
        };
        self.bind("count", count)
    }

    /// Writes or checks what says how many elements follow.
    pub(super) fn write_length(&mut self, length: &Length, count: &TokenStream) {
        match length {
            Length::Exact(amount) => {
                let duty = self.prepare_amount(amount);
                self.finish_amount(&duty, count);
            }
            Length::Prefix(prefix) => self.prefix(*prefix, count),
            Length::ToEnd | Length::Until(_) => {}
        }
    }

    fn prefix(&mut self, wire: IntWire, count: &TokenStream) {
        let format = self.format(wire);
        if wire.note().is_some() {
            return self.int(wire, Value::wide(self.try_call(quote!(derive(#format, #count, 1, 0)))));
        }
        self.emit_try_call(quote!(prefix(#format, #count)));
    }
}
