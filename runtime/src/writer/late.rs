//! Late values: reserved, guessed at, and set.

#[cfg(test)]
mod tests;

use alloc::boxed::Box;
use alloc::vec::Vec;

use smallvec::SmallVec;

use super::foresight::Conditions;
use super::{Ticket, Writer};
use crate::error::Number;
use crate::int::{IntFormat, Order};
use crate::layout::Note;
use crate::transform::Stuffing;
use crate::{ErrorKind, Result, ops};

/// An integer that the writer may not know yet.
#[derive(Clone, Copy, Debug)]
pub struct Late(pub(super) Handle);

#[derive(Clone, Copy, Debug)]
pub(super) enum Handle {
    Known(i128),
    Slot(usize),
    /// A known value that a later attempt can change.
    Tied(i128, super::follow::Tie),
}

impl Late {
    /// One that is known.
    #[inline]
    pub fn known(value: impl Into<i128>) -> Self {
        Self(Handle::Known(value.into()))
    }
}

impl Default for Late {
    fn default() -> Self {
        Self::known(0)
    }
}

/// So many late values cost no allocation.
type Few<T> = SmallVec<[T; 8]>;
type Sort = (IntFormat, Purpose);

/// The late values of an attempt. Each attempt reserves them in much the same order, and starts from the last one's.
#[derive(Default)]
pub(super) struct Guesses {
    pub(super) slots: Few<Slot>,
    /// What the last attempt came to, the next last. A right guess can lead to more values, which must not shift the
    /// others, so those of each format and purpose are apart.
    earlier: SmallVec<[(Sort, Few<i128>); 4]>,
    /// Whether this attempt acted on one that turned out wrong.
    pub(super) wrong: bool,
    pub(super) looks: Vec<Lookahead>,
    pub(super) conditions: Conditions,
    /// The looks whose region has not ended.
    pub(super) unbounded: Vec<usize>,
    /// The slots that can still be patched, in order.
    pub(super) in_place: Few<usize>,
}

pub(super) struct Slot {
    pub(super) value: i128,
    pub(super) format: IntFormat,
    pub(super) state: State,
    /// Its index in the output, while it can be patched there.
    index: Option<usize>,
    purpose: Purpose,
    /// Whether anything rests on the guess.
    used: bool,
    /// Whether anything has tried to set it.
    is_wanted: bool,
    /// Whether it is an offset whose 0 would say that nothing is there.
    pub(super) shuns_zero: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// A field, or a look that can change the bytes.
    Output,
    /// A look that is only checked.
    Check,
    Implied,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Open,
    Set,
    /// It is the offset of this piece, and is set when the space is laid out.
    Claimed(usize),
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
pub(super) struct Lookahead {
    pub(super) question: Question,
    pub(super) position: u64,
    /// The end of its region, unless that is the end of the space.
    pub(super) end: Option<u64>,
    pub(super) ticket: Ticket,
}

impl Guesses {
    pub(super) fn restart(&mut self) {
        self.earlier.clear();
        for slot in self.slots.drain(..).rev() {
            match self.earlier.iter_mut().find(|(kind, _)| *kind == (slot.format, slot.purpose)) {
                Some((_, values)) => values.push(slot.value),
                None => self.earlier.push(((slot.format, slot.purpose), Few::from_slice(&[slot.value]))),
            }
        }
        self.wrong = false;
        self.in_place.clear();
    }

    fn take_earlier(&mut self, sort: Sort) -> Option<i128> {
        self.earlier.iter_mut().find(|(own, _)| *own == sort)?.1.pop()
    }

    /// Clears each value that is only kept from the file, like the offset of an item that is gone. True if there was one.
    pub(super) fn drop_stale(&mut self) -> bool {
        let stale =
            self.slots.iter_mut().filter(|slot| slot.state == State::Open && slot.used && !slot.is_wanted);
        stale.map(|slot| core::mem::take(&mut slot.value)).filter(|&value| value != 0).count() > 0
    }

    /// Makes the slots from this index of the output on unpatchable, since their bytes are leaving it.
    #[inline]
    pub(super) fn detach_from(&mut self, start: usize) {
        while let Some(&slot) = self.in_place.last().filter(|&&slot| self.slots[slot].index >= Some(start)) {
            self.in_place.pop();
            self.slots[slot].index = None;
        }
    }

    /// Gives the looks since `first` the end of their region.
    #[inline]
    pub(super) fn bound_looks(&mut self, first: usize, end: Option<u64>) {
        while let Some(look) = self.unbounded.pop_if(|look| *look >= first) {
            self.looks[look].end = end;
        }
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// Writes a guess at an integer: the last attempt's value, the `seed` or 0. `spelling` is as for `spelled`.
    #[inline]
    pub fn reserve(
        &mut self,
        format: IntFormat,
        seed: Option<Note<'_>>,
        spelling: Option<Note<'_>>,
    ) -> Result<Late> {
        self.reserve_shown(format, None, seed, spelling)
    }

    /// A guess at an `implied` field, which is checked against the `value` of its expression and starts from that.
    #[inline]
    pub fn imply(&mut self, format: IntFormat, value: i128) -> Result<Late> {
        let late = Late(Handle::Slot(self.add_slot(format, Some(value), None, Purpose::Implied)));
        self.check_computed(self.value(late) == value).map(|()| late)
    }

    /// As `reserve`, where the value may show the field. That stands unless something sets it.
    #[inline]
    pub fn reserve_shown(
        &mut self,
        format: IntFormat,
        shown: Option<i128>,
        seed: Option<Note<'_>>,
        spelling: Option<Note<'_>>,
    ) -> Result<Late> {
        let index = matches!(format.order, Order::Little | Order::Big).then_some(self.out.len());
        let slot = self.add_slot(format, shown.or(seed.and_then(Note::number)), index, Purpose::Output);
        let value = self.guesses.get_mut().slots[slot].value;
        self.spelled(format, value, spelling).map(|()| Late(Handle::Slot(slot)))
    }

    pub(super) fn new_condition(&self, asks: bool) -> usize {
        self.add_slot(IntFormat::unsigned(1, Order::Bits), Some(asks.into()), None, Purpose::Check)
    }

    pub(super) fn new_slot(&self, format: IntFormat, seed: Option<Note<'_>>, index: Option<usize>) -> usize {
        self.add_slot(format, seed.and_then(Note::number), index, Purpose::Output)
    }

    /// From here on, a failed check is only a doubt.
    #[inline]
    pub(super) fn start_guessing(&self) {
        // A field that cannot say its offset keeps a wrong guess, so other doubts would hide that cause.
        let cause = self.strict.as_ref().map(|complaint| complaint.as_ref().map(|complaint| complaint.kind));
        self.lenient.set(matches!(cause, None | Some(Some(ErrorKind::OutOfRange))));
    }

    #[inline]
    fn add_slot(
        &self,
        format: IntFormat,
        seed: Option<i128>,
        index: Option<usize>,
        purpose: Purpose,
    ) -> usize {
        self.start_guessing();
        let guesses = &mut *self.guesses.borrow_mut();
        let earlier = if guesses.earlier.is_empty() { None } else { guesses.take_earlier((format, purpose)) };
        let (number, value) =
            (guesses.slots.len(), earlier.or(seed).filter(|&value| format.fits(value)).unwrap_or(0));
        guesses.slots.push(Slot {
            value,
            format,
            state: State::Open,
            index,
            purpose,
            used: false,
            is_wanted: false,
            shuns_zero: false,
        });
        if index.is_some() {
            guesses.in_place.push(number);
        }
        number
    }

    /// The value, or the guess at it.
    #[inline]
    pub fn value(&self, late: Late) -> i128 {
        match late.0 {
            Handle::Known(value) | Handle::Tied(value, _) => value,
            Handle::Slot(slot) => {
                let slot = &mut self.guesses.borrow_mut().slots[slot];
                slot.used = true;
                slot.value
            }
        }
    }

    /// Keeps the layout from choosing 0 for an offset.
    pub fn shun_zero(&mut self, late: Late) {
        if let Some(slot) = self.open_slot(late) {
            self.guesses.get_mut().slots[slot].shuns_zero = true;
        }
    }

    /// Whether nothing has set it yet.
    #[inline]
    pub fn is_open(&self, late: Late) -> bool {
        self.open_slot(late).is_some()
    }

    /// `late * scale + rest`, unless nothing has set `late` yet.
    #[inline]
    pub fn solved(&self, late: Late, scale: i128, rest: i128) -> Result<Option<i128>> {
        if self.is_open(late) {
            return Ok(None);
        }
        self.calc(ops::scale(self.value(late), scale, rest)).map(Some)
    }

    #[inline]
    pub(super) fn open_slot(&self, late: Late) -> Option<usize> {
        match late.0 {
            Handle::Slot(slot) if self.guesses.borrow().slots[slot].state == State::Open => Some(slot),
            _ => None,
        }
    }

    /// Sets `late` so that `late * scale + rest`, the expression `text`, is `amount`; if it is set, checks that.
    #[inline]
    pub fn solve(&mut self, late: Late, amount: i128, scale: i128, rest: i128, text: &str) -> Result<()> {
        if self.confirm(late, ops::unscale(amount, scale, rest)) {
            return Ok(());
        }
        let Some(slot) = self.open_slot(late) else {
            return self.check_solved(late, amount, (scale, rest), text);
        };
        self.guesses.get_mut().slots[slot].is_wanted = true;
        let format = self.guesses.get_mut().slots[slot].format;
        if let Some(value) = self.field_for(format, amount, scale, rest)? {
            self.set(slot, value);
        }
        Ok(())
    }

    /// Sets an open value if the guess at it was right, as it is for all that an edit has not touched.
    #[inline]
    fn confirm(&mut self, late: Late, value: Option<i128>) -> bool {
        let Handle::Slot(slot) = late.0 else { return false };
        let slot = &mut self.guesses.get_mut().slots[slot];
        let is_right = slot.state == State::Open && Some(slot.value) == value;
        if is_right {
            slot.state = State::Set;
        }
        is_right
    }

    fn check_solved(
        &mut self,
        late: Late,
        amount: i128,
        (scale, rest): (i128, i128),
        text: &str,
    ) -> Result<()> {
        let wanted = self.calc(ops::scale(self.value(late), scale, rest))?;
        let change = amount.saturating_sub(wanted);
        if change == 0 || matches!(late.0, Handle::Tied(_, tie) if self.ask(tie, change, scale)) {
            return Ok(());
        }
        let (wanted, amount) = (Number(wanted), Number(amount));
        self.doubt(ErrorKind::Inconsistent, format_args!("`{text}` is {wanted}, but this needs {amount}"))
    }

    /// Writes a guess at each of so many bytes, at least one, and gives the handle of the first.
    pub fn reserve_bytes(&mut self, count: usize) -> Result<Late> {
        let first = Late(Handle::Slot(self.guesses.get_mut().slots.len()));
        (0..count)
            .try_for_each(|_| self.reserve(IntFormat::unsigned(8, Order::Little), None, None).map(drop))?;
        Ok(first)
    }

    /// Sets those bytes to the value of their expression `text`.
    pub fn settle_bytes(&mut self, late: Late, count: usize, bytes: &[u8], text: &str) -> Result<()> {
        self.check_length(count as i128, bytes.len(), text)?;
        if let Some(first) = self.open_slot(late) {
            (first..first + count).zip(bytes).for_each(|(slot, &byte)| self.set(slot, byte.into()));
        }
        Ok(())
    }

    /// Sets a deferred field to the value of its expression `text`.
    #[inline]
    pub fn settle(&mut self, late: Late, value: i128, text: &str) -> Result<()> {
        if self.confirm(late, Some(value)) { Ok(()) } else { self.settle_anew(late, value, text) }
    }

    fn settle_anew(&mut self, late: Late, value: i128, text: &str) -> Result<()> {
        if let Some(slot) = self.open_slot(late) {
            self.check_fit(self.guesses.borrow().slots[slot].format, value)?;
        }
        self.solve(late, value, 1, 0, text)
    }

    #[inline]
    pub(super) fn set(&mut self, slot: usize, value: i128) {
        let guesses = self.guesses.get_mut();
        let slot = &mut guesses.slots[slot];
        slot.state = State::Set;
        if core::mem::replace(&mut slot.value, value) != value {
            guesses.wrong |= slot.used || slot.index.is_none();
            if let Slot { index: Some(index), format, .. } = *slot {
                self.overwrite(index, format, value);
            }
        }
    }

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
        let guesses = &mut *self.guesses.borrow_mut();
        guesses.unbounded.push(guesses.looks.len());
        guesses.looks.push(Lookahead { question, position, end: None, ticket });
    }

    /// A checksum from `start` to here, with the `(offset, width)` of `hole` as zeros.
    pub fn checksum<T>(&self, start: u64, hole: Option<(u64, u64)>, checksum: impl Fn(&[u8]) -> T) -> T {
        let index_of = |offset: u64| offset.wrapping_sub(self.shift) as usize;
        let (first, own) = (
            index_of(start),
            hole.map_or(0..0, |(offset, width)| index_of(offset)..index_of(offset.wrapping_add(width))),
        );
        let guesses = &mut *self.guesses.borrow_mut();
        for &slot in guesses.in_place.iter().rev() {
            let slot = &mut guesses.slots[slot];
            if slot.index < Some(first) {
                break;
            }
            slot.used |= !slot.index.is_some_and(|index| own.contains(&index));
        }
        ops::sum_around(self.out.since(first), start, hole, checksum)
    }
}
