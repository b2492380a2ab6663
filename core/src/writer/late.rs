//! Late values: reserved, guessed at, and set.

#[cfg(test)]
mod tests;

use super::Writer;
use super::guesses::{Purpose, Spot, State};
use crate::error::Number;
use crate::int::{IntFormat, Order};
use crate::layout::Note;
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

#[doc(hidden)]
impl Writer<'_> {
    /// Writes a guess at an integer: the last attempt's value, the `seed` or 0. `spelling` is as for `spelled`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reserve(
        &mut self,
        format: IntFormat,
        seed: Option<Note<'_>>,
        spelling: Option<Note<'_>>,
    ) -> Result<Late> {
        self.reserve_shown(format, None, seed, spelling)
    }

    /// A guess at an `implied` field, which is checked against the `value` of its expression and starts from that.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn imply(&mut self, format: IntFormat, value: i128) -> Result<Late> {
        let late = Late(Handle::Slot(self.add_slot(format, Some(value), None, Purpose::Implied)));
        self.check_computed(self.value(late) == value).map(|()| late)
    }

    /// As `reserve`, where the value may show the field. That stands unless something sets it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn reserve_shown(
        &mut self,
        format: IntFormat,
        shown: Option<i128>,
        seed: Option<Note<'_>>,
        spelling: Option<Note<'_>>,
    ) -> Result<Late> {
        let spot = self.next_integer(format).map(|(IntFormat { bits, order, .. }, shift)| Spot {
            index: self.out.len(),
            width: bits / 8,
            is_big: order == Order::Big,
            shift,
        });
        let slot = self.add_slot(format, shown.or(seed.and_then(Note::number)), spot, Purpose::Output);
        let value = self.guesses.get_mut().slots[slot].value;
        self.spelled(format, value, spelling)?;
        Ok(Late(Handle::Slot(slot)))
    }

    pub(super) fn new_slot(&self, format: IntFormat, seed: Option<Note<'_>>) -> usize {
        self.add_slot(format, seed.and_then(Note::number), None, Purpose::Output)
    }

    /// From here on, a failed check is only a doubt.
    #[inline]
    pub(super) fn start_guessing(&self) {
        // A field that cannot say its offset keeps a wrong guess, so other doubts would hide that cause.
        let cause = self.strict.as_ref().map(|complaint| complaint.as_ref().map(|complaint| complaint.kind));
        self.lenient.set(matches!(cause, None | Some(Some(ErrorKind::OutOfRange))));
    }

    #[inline(always)]
    pub(super) fn add_slot(
        &self,
        format: IntFormat,
        seed: Option<i128>,
        spot: Option<Spot>,
        purpose: Purpose,
    ) -> usize {
        self.start_guessing();
        self.guesses.borrow_mut().add(format, purpose, seed, spot)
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
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn solve(&mut self, late: Late, amount: i128, scale: i128, rest: i128, text: &str) -> Result<()> {
        if self.confirm(late, ops::unscale(amount, scale, rest)) {
            return Ok(());
        }
        self.solve_anew(late, amount, scale, rest, text)
    }

    fn solve_anew(&mut self, late: Late, amount: i128, scale: i128, rest: i128, text: &str) -> Result<()> {
        let Some(slot) = self.open_slot(late) else {
            return self.check_solved(late, amount, (scale, rest), text);
        };
        self.guesses.get_mut().slots[slot].is_wanted = true;
        let format = self.guesses.get_mut().format(slot);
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
            self.check_fit(self.guesses.borrow().format(slot), value)?;
        }
        self.solve_anew(late, value, 1, 0, text)
    }

    #[inline]
    pub(super) fn set(&mut self, slot: usize, value: i128) {
        let guesses = self.guesses.get_mut();
        guesses.slots[slot].state = State::Set;
        if guesses.slots[slot].value != value {
            self.correct(slot, value);
        }
    }

    fn correct(&mut self, slot: usize, value: i128) {
        let guesses = self.guesses.get_mut();
        let own = IntFormat { signed: false, ..guesses.format(slot) };
        let change = own.extend((guesses.slots[slot].value ^ value) as u128);
        if let Some(Spot { index, width, is_big, shift }) = guesses.correct(slot, value, self.out.len()) {
            let whole = IntFormat::unsigned(width * 8, Order::of(is_big));
            self.out.flip(index, &whole.encode(change << shift)[..whole.width()]);
        }
    }

    /// A checksum from `start` to here, with the `(offset, width)` of `hole` as zeros.
    pub fn checksum<T>(&self, start: u64, hole: Option<(u64, u64)>, checksum: impl Fn(&[u8]) -> T) -> T {
        let index_of = |offset: u64| offset.wrapping_sub(self.shift) as usize;
        let (first, own) = (
            index_of(start),
            hole.map_or(0..0, |(offset, width)| index_of(offset)..index_of(offset.wrapping_add(width))),
        );
        self.guesses.borrow_mut().use_from(first, own);
        ops::sum_around(self.out.since(first), start, hole, checksum)
    }
}
