//! The writer's duties to counts and sizes.

use sniff_runtime::__private::{IntFormat, Late, Room};
use sniff_runtime::{ErrorKind, Result, Writer};
use sniff_spec::ir::{Amount, Count, Duty, IntWire, Length, Solve, StatementId, StatementKind};

use super::Writing;
use crate::eval::Engine;

/// A duty whose expressions have been evaluated, where the reader would, and that awaits the true amount.
#[derive(Clone, Copy)]
pub(super) enum Prepared<'s> {
    Nothing,
    Check { wanted: i128, text: &'s str },
    Patch { room: Room, format: IntFormat, scale: i128, rest: i128 },
    Solve { late: Late, scale: i128, rest: i128, text: &'s str },
}

impl Prepared<'_> {
    #[inline]
    pub fn finish_amount(self, w: &mut Writer, amount: usize) -> Result<()> {
        match self {
            Self::Nothing => Ok(()),
            Self::Check { wanted, text } => w.check_length(wanted, amount, text),
            Self::Patch { room, format, scale, rest } => w.patch(room, format, amount, scale, rest),
            Self::Solve { late, scale, rest, text } => w.solve(late, amount as i128, scale, rest, text),
        }
    }
}

impl<'s> Writing<'s, '_> {
    #[inline]
    pub(super) fn prepare_amount(&mut self, w: &mut Writer, amount: &'s Amount) -> Result<Prepared<'s>> {
        let text = &amount.text;
        Ok(match &amount.duty {
            Duty::Met => Prepared::Nothing,
            Duty::Check => Prepared::Check { wanted: self.number(w, &amount.value)?, text },
            Duty::Patch { field, scale, offset } => {
                let unread =
                    || w.error(ErrorKind::Inconsistent, format_args!("`{text}` has not been written"));
                let (room, format) = self.take_room(*field).ok_or_else(unread)?;
                Prepared::Patch { room, format, scale: *scale, rest: *offset }
            }
            Duty::Solve(solve) => {
                let (late, rest) = self.operands(w, solve)?;
                Prepared::Solve { late, scale: solve.scale, rest, text }
            }
        })
    }

    /// The late value and the rest of an expression that is to be solved.
    pub(super) fn operands(&mut self, w: &mut Writer, solve: &Solve) -> Result<(Late, i128)> {
        let target = self.handle(w, &solve.target)?;
        Ok((self.late(&target), self.number(w, &solve.rest)?))
    }

    fn take_room(&mut self, field: StatementId) -> Option<(Room, IntFormat)> {
        let frame = self.frames.top;
        let StatementKind::Field(patched) = &frame.record[field].kind else { return None };
        let place = self.rooms.iter().rposition(|&(record, id, _)| (record, id) == (frame.id, field))?;
        Some((self.rooms.remove(place).2, self.frames.format(patched.wire.int()?)))
    }

    /// How many iterations or late items there are.
    pub(super) fn count(&mut self, w: &mut Writer, source: Count<'_>) -> Result<usize> {
        match source {
            Count::OfList(slot) => Ok(self.slot(slot).map_or(0, |list| list.length(None))),
            Count::Evaluate(count) => self.number(w, count).and_then(|count| w.iterations(count)),
            Count::Noted { note, fewest } => w.noted_iterations(self.saved(note), fewest),
        }
    }

    /// Does what a length needs after its elements.
    pub(super) fn close(&mut self, w: &mut Writer, length: &Length, element: Option<IntWire>) -> Result<()> {
        match (length, element) {
            (Length::ToEnd, _) => w.seal(),
            (Length::Until(terminator), Some(int)) => self.integer(w, int, *terminator),
            _ => Ok(()),
        }
    }

    /// Does what a length needs before its `count` elements: its duty, or its prefix.
    #[inline]
    pub(super) fn write_length(&mut self, w: &mut Writer, length: &'s Length, count: usize) -> Result<()> {
        match length {
            Length::Exact(amount) => self.prepare_amount(w, amount)?.finish_amount(w, count),
            Length::Prefix(prefix) => {
                let value = w.derive(self.frames.format(*prefix), count, 1, 0)?;
                self.integer(w, *prefix, value)
            }
            Length::ToEnd | Length::Until(_) => Ok(()),
        }
    }
}
