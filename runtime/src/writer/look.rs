//! Looks at bytes that are still to come, which are answered when their space is complete.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::foresight::{Conditions, peek_at};
use super::guesses::Purpose;
use super::{Ticket, Writer};
use crate::int::{IntFormat, Order};
use crate::layout::Note;
use crate::transform::Stuffing;
use crate::{ErrorKind, Result};

/// The looks of an attempt that have no answer yet.
#[derive(Default)]
pub(super) struct Looks {
    all: Vec<Lookahead>,
    /// Those whose region has not ended.
    unbounded: Vec<usize>,
    pub(super) conditions: Conditions,
}

/// What is asked about bytes still to come.
pub(super) enum Question {
    /// With the slot of the answer.
    Peek(usize),
    Remaining(usize),
    /// With that slot, and the place of the condition.
    Holds(usize, usize),
    /// Whether stuffed bytes of this size end where they should.
    Stop(Box<Stuffing>, usize),
}

/// A question that is answered when the space is complete.
struct Lookahead {
    question: Question,
    position: u64,
    /// The end of its region, unless that is the end of the space.
    end: Option<u64>,
    ticket: Ticket,
}

impl Looks {
    #[inline]
    pub(super) fn count(&self) -> usize {
        self.all.len()
    }

    /// Gives those since `first` the end of their region.
    #[inline]
    pub(super) fn bound(&mut self, first: usize, end: Option<u64>) {
        while let Some(look) = self.unbounded.pop_if(|look| *look >= first) {
            self.all[look].end = end;
        }
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// A guess at what `peek` will find here. One that is only checked has no place for a `seed`.
    #[inline]
    pub fn peek(&self, format: IntFormat, seed: Option<Option<Note<'_>>>) -> Result<i128> {
        self.peek_past(0, format, seed)
    }

    /// The same for what comes after `skip` bytes.
    #[inline]
    pub fn peek_past(&self, skip: usize, format: IntFormat, seed: Option<Option<Note<'_>>>) -> Result<i128> {
        self.look(format, Question::Peek, skip, seed)
    }

    /// A guess at `remaining()`.
    #[inline]
    pub fn remaining(&self, seed: Option<Option<Note<'_>>>) -> Result<i128> {
        self.look(IntFormat::unsigned(64, Order::Little), Question::Remaining, 0, seed)
    }

    #[inline]
    fn look(
        &self,
        format: IntFormat,
        ask: fn(usize) -> Question,
        skip: usize,
        seed: Option<Option<Note<'_>>>,
    ) -> Result<i128> {
        let (ticket, purpose) =
            (self.ticket()?, if seed.is_none() { Purpose::Check } else { Purpose::Output });
        let slot = self.add_slot(format, seed.flatten().and_then(Note::number), None, purpose);
        self.look_later(ask(slot), self.position() + skip as u64, ticket);
        Ok(self.guesses.borrow().slots[slot].value)
    }

    #[inline]
    pub(super) fn look_later(&self, question: Question, position: u64, ticket: Ticket) {
        let looks = &mut self.guesses.borrow_mut().looks;
        looks.unbounded.push(looks.all.len());
        looks.all.push(Lookahead { question, position, end: None, ticket });
    }

    /// Answers those since `first`, of the space that starts at this index of the output.
    #[inline]
    pub(super) fn answer_looks(&mut self, first: usize, start: usize) {
        let looks = &mut self.guesses.get_mut().looks;
        if first < looks.count() {
            looks.bound(first, None);
            let mut all = core::mem::take(&mut looks.all);
            all.drain(first..).for_each(|look| self.answer(&look, start));
            self.guesses.get_mut().looks.all = all;
        }
    }

    fn answer(&mut self, look: &Lookahead, start: usize) {
        let space = self.out.since(start);
        let end = look.end.map_or(space.len(), |end| space.len().min(end as usize));
        let ahead = space.get(look.position as usize..end).unwrap_or_default();
        let guesses = self.guesses.get_mut();
        let (slot, answer) = match look.question {
            Question::Peek(slot) => (slot, peek_at(ahead, guesses.format(slot))),
            Question::Remaining(slot) => (slot, Ok(ahead.len() as i128)),
            Question::Holds(slot, condition) => {
                (slot, guesses.looks.conditions.hold(condition, ahead).map(i128::from))
            }
            Question::Stop(ref stuffing, size) if stuffing.stops_after(ahead, size) => return,
            Question::Stop(..) => {
                let message =
                    "what follows these stuffed bytes does not end them, so it would be read with them";
                return self.complain(look.ticket, ErrorKind::Inconsistent, message);
            }
        };
        match answer {
            Ok(value) => self.set(slot, value),
            Err(format) => {
                let message =
                    format_args!("reading would peek at a `{format}` here, but the region ends first");
                self.complain(look.ticket, ErrorKind::Inconsistent, message);
            }
        }
    }
}
