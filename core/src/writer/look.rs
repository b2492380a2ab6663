//! Looks at bytes that are still to come, which are answered when their space is complete.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::hint::black_box;
use core::ops::Range;

use super::foresight::{Conditions, Run};
use super::guesses::Purpose;
use super::{Ticket, Writer};
use crate::int::{IntFormat, Order};
use crate::layout::Note;
use crate::transform::Transform;
use crate::{ErrorKind, Result};

/// So many looks are answered together.
const BATCH: usize = 32;

/// The looks of an attempt that have no answer yet.
#[derive(Default)]
pub(super) struct Looks {
    all: Vec<Lookahead>,
    /// Those whose region has not ended.
    unbounded: Vec<Range<usize>>,
    pub(super) conditions: Conditions,
}

/// What is asked about bytes still to come.
pub(super) enum Question {
    /// With the slot of the answer.
    Peek(usize),
    Remaining(usize),
    Holds(Run),
    /// Whether a codec stops where it should, given the packed and the plain size.
    Stop(Box<(Transform, usize, usize)>),
}

/// A question that is answered when the space is complete.
struct Lookahead {
    question: Question,
    position: u64,
    /// The end of its region; the largest number if that is the end of the space.
    end: u64,
    ticket: Ticket,
}

/// An integer of whole bytes and at most 64 bits, after so many bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Peek {
    bits: u8,
    signed: bool,
    is_big: bool,
    skip: u16,
}

impl Peek {
    #[inline(always)]
    pub(super) fn new(IntFormat { bits, signed, order }: IntFormat, skip: u16) -> Self {
        Self { bits, signed, is_big: order == Order::Big, skip }
    }

    /// Its value, or its format if the bytes end too soon.
    #[inline]
    pub(super) fn at(self, ahead: &[u8]) -> Result<i128, IntFormat> {
        let format = IntFormat { bits: self.bits, signed: self.signed, order: Order::of(self.is_big) };
        format.decode_first(ahead.get(self.skip.into()..).unwrap_or_default()).ok_or(format)
    }
}

impl Looks {
    #[inline]
    pub(super) fn count(&self) -> usize {
        self.all.len()
    }

    #[inline]
    pub(super) fn add(&mut self, question: Question, position: u64, ticket: Ticket) {
        let place = self.all.len();
        match self.unbounded.last_mut() {
            Some(latest) if latest.end == place => latest.end += 1,
            _ => self.unbounded.push(place..place + 1),
        }
        self.all.push(Lookahead { question, position, end: u64::MAX, ticket });
    }

    /// Gives those since `first` the end of their region.
    #[inline]
    pub(super) fn bound(&mut self, first: usize, end: Option<u64>) {
        if first < self.all.len() {
            self.bound_some(first, end.unwrap_or(u64::MAX));
        }
    }

    fn bound_some(&mut self, first: usize, end: u64) {
        while let Some(looks) = self.unbounded.pop_if(|looks| looks.end > first) {
            self.all[looks.start.max(first)..looks.end].iter_mut().for_each(|look| look.end = end);
            self.unbounded.extend((looks.start < first).then_some(looks.start..first));
        }
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// A guess at what `peek` will find here. One that is only checked has no place for a `seed`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn peek(&self, format: IntFormat, seed: Option<Option<Note<'_>>>) -> Result<i128> {
        self.peek_past(0, format, seed)
    }

    /// The same for what comes after `skip` bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn peek_past(&self, skip: usize, format: IntFormat, seed: Option<Option<Note<'_>>>) -> Result<i128> {
        self.look(format, Question::Peek, skip, seed)
    }

    /// A guess at `remaining()`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn remaining(&self, seed: Option<Option<Note<'_>>>) -> Result<i128> {
        self.look(IntFormat::unsigned(64, Order::Little), Question::Remaining, 0, seed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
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
            for batch in all[first..].chunks(BATCH) {
                // Their bytes have left the cache. Asked for at once, they come back in the time of a few.
                let space = self.out.since(start);
                let bytes = batch.iter().filter_map(|look| space.get(look.position as usize));
                black_box(bytes.fold(0, |all, byte| all | byte));
                batch.iter().for_each(|look| self.answer(look, start));
            }
            all.truncate(first);
            self.guesses.get_mut().looks.all = all;
        }
    }

    fn answer(&mut self, look: &Lookahead, start: usize) {
        let space = self.out.since(start);
        let ahead =
            space.get(look.position as usize..look.end.min(space.len() as u64) as usize).unwrap_or_default();
        let guesses = self.guesses.get_mut();
        let answered = match &look.question {
            &Question::Peek(slot) => {
                Peek::new(guesses.format(slot), 0).at(ahead).map(|value| self.set(slot, value))
            }
            &Question::Remaining(slot) => return self.set(slot, ahead.len() as i128),
            &Question::Holds(run) => {
                guesses.looks.conditions.answer(run, ahead).map(|is_right| guesses.wrong |= !is_right)
            }
            Question::Stop(stop) if stop.0.stops_after(ahead, stop.1, stop.2) => return,
            Question::Stop(_) => {
                let message = "what follows these bytes does not end them, so reading would not stop here";
                return self.complain(look.ticket, ErrorKind::Inconsistent, message);
            }
        };
        if let Err(format) = answered {
            let message = format_args!("reading would peek at a `{format}` here, but the region ends first");
            self.complain(look.ticket, ErrorKind::Inconsistent, message);
        }
    }
}
