//! Looks at bytes that are still to come, which are answered when their space is complete.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::foresight::{Conditions, Run, peek_at};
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
    Holds(Run),
    /// Whether stuffed bytes of this size end where they should.
    Stop(Box<(Stuffing, usize)>),
}

/// A question that is answered when the space is complete.
struct Lookahead {
    question: Question,
    position: u64,
    /// The end of its region; the largest number if that is the end of the space.
    end: u64,
    ticket: Ticket,
}

impl Looks {
    #[inline]
    pub(super) fn count(&self) -> usize {
        self.all.len()
    }

    #[inline]
    pub(super) fn add(&mut self, question: Question, position: u64, ticket: Ticket) {
        self.unbounded.push(self.all.len());
        self.all.push(Lookahead { question, position, end: u64::MAX, ticket });
    }

    /// Gives those since `first` the end of their region.
    #[inline]
    pub(super) fn bound(&mut self, first: usize, end: Option<u64>) {
        while let Some(look) = self.unbounded.pop_if(|look| *look >= first) {
            self.all[look].end = end.unwrap_or(u64::MAX);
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
        self.guesses.borrow_mut().looks.add(ask(slot), self.position() + skip as u64, ticket);
        Ok(self.guesses.borrow().slots[slot].value)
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
        let ahead =
            space.get(look.position as usize..look.end.min(space.len() as u64) as usize).unwrap_or_default();
        let guesses = self.guesses.get_mut();
        let answered = match &look.question {
            &Question::Peek(slot) => peek_at(ahead, guesses.format(slot)).map(|value| self.set(slot, value)),
            &Question::Remaining(slot) => return self.set(slot, ahead.len() as i128),
            &Question::Holds(run) => {
                guesses.looks.conditions.answer(run, ahead).map(|is_right| guesses.wrong |= !is_right)
            }
            Question::Stop(stuffed) if stuffed.0.stops_after(ahead, stuffed.1) => return,
            Question::Stop(_) => {
                let message =
                    "what follows these stuffed bytes does not end them, so it would be read with them";
                return self.complain(look.ticket, ErrorKind::Inconsistent, message);
            }
        };
        if let Err(format) = answered {
            let message = format_args!("reading would peek at a `{format}` here, but the region ends first");
            self.complain(look.ticket, ErrorKind::Inconsistent, message);
        }
    }
}
