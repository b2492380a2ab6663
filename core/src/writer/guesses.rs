//! The table of an attempt's late values.

use smallvec::SmallVec;

use super::look::Looks;
use crate::int::IntFormat;

/// So many late values cost no allocation.
type Few<T> = SmallVec<[T; 8]>;

/// Each attempt reserves them in much the same order, and starts from the last one's.
#[derive(Default)]
pub(super) struct Guesses {
    pub(super) slots: Few<Slot>,
    sorts: Few<(IntFormat, Purpose)>,
    /// What the last attempt came to, the next last. A right guess can lead to more values, which must not shift the
    /// others, so those of each sort are apart.
    earlier: Few<Few<i128>>,
    /// Whether this attempt acted on one that turned out wrong.
    pub(super) wrong: bool,
    pub(super) looks: Looks,
    /// The slots that can still be patched, and where, in order.
    in_place: Few<(usize, Spot)>,
}

/// A large file has millions, so it is kept small.
pub(super) struct Slot {
    pub(super) value: i128,
    sort: u32,
    pub(super) state: State,
    /// Whether anything rests on the guess.
    pub(super) used: bool,
    /// Whether anything has tried to set it.
    pub(super) is_wanted: bool,
    /// Whether it is an offset whose 0 would say that nothing is there.
    pub(super) shuns_zero: bool,
}

/// Where in the output a value lies: in the integer of so many bytes at an index, from this bit up.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub(super) index: usize,
    pub(super) width: u8,
    pub(super) is_big: bool,
    pub(super) shift: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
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
    Claimed(u32),
}

impl Guesses {
    /// Adds a slot that holds the last attempt's value, the `seed` or 0, and may be patched at a `spot`.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        format: IntFormat,
        purpose: Purpose,
        seed: Option<i128>,
        spot: Option<Spot>,
    ) -> usize {
        let (sorts, mut sort) = (&self.sorts[..], 0);
        while sorts.get(sort).is_some_and(|own| own.1 != purpose || own.0 != format) {
            sort += 1;
        }
        if sort == sorts.len() {
            self.add_sort(format, purpose);
        }
        let earlier = if self.earlier.is_empty() { None } else { self.take_earlier(sort) };
        let number =
            self.push(sort as u32, earlier.or(seed).filter(|&value| format.fits(value)).unwrap_or(0));
        if let Some(spot) = spot {
            self.in_place.push((number, spot));
        }
        number
    }

    #[cold]
    fn add_sort(&mut self, format: IntFormat, purpose: Purpose) {
        self.sorts.push((format, purpose));
    }

    fn take_earlier(&mut self, sort: usize) -> Option<i128> {
        self.earlier.get_mut(sort)?.pop()
    }

    #[inline]
    fn push(&mut self, sort: u32, value: i128) -> usize {
        let state = State::Open;
        self.slots.push(Slot { value, sort, state, used: false, is_wanted: false, shuns_zero: false });
        self.slots.len() - 1
    }

    #[inline]
    pub(super) fn format(&self, slot: usize) -> IntFormat {
        self.sorts[self.slots[slot].sort as usize].0
    }

    /// Whether it has looks for which the file keeps no answer, so that a first attempt has no good guess.
    pub(super) fn has_unseeded_looks(&self) -> bool {
        self.sorts.iter().any(|&(_, purpose)| purpose == Purpose::Check)
    }

    /// Gives a slot another value than its guess, and says where in the `written` bytes that can be patched in.
    pub(super) fn correct(&mut self, slot: usize, value: i128, written: usize) -> Option<Spot> {
        // They are in order, so no more can follow it than there are later slots. That is seldom more than a few.
        let latest = &self.in_place[self.in_place.len().saturating_sub(self.slots.len() - slot)..];
        let spot = latest.binary_search_by_key(&slot, |&(slot, _)| slot).ok().map(|place| latest[place].1);
        let spot = spot.filter(|spot| spot.index < written);
        self.slots[slot].value = value;
        self.wrong |= self.slots[slot].used || spot.is_none();
        spot
    }

    /// Says that something rests on the bytes from the index `first` on, but for those in `hole`.
    #[inline]
    pub(super) fn use_from(&mut self, first: usize, hole: core::ops::Range<usize>) {
        for &(slot, spot) in self.in_place.iter().rev().take_while(|(_, spot)| spot.index >= first) {
            self.slots[slot].used |= !hole.contains(&spot.index);
        }
    }

    pub(super) fn restart(&mut self) {
        self.earlier = self.sorts.iter().map(|_| Few::new()).collect();
        self.slots.drain(..).rev().for_each(|slot| self.earlier[slot.sort as usize].push(slot.value));
        self.wrong = false;
        self.looks.conditions.restart();
        self.in_place.clear();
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
        let gone = self.in_place.iter().rev().take_while(|(_, spot)| spot.index >= start).count();
        self.in_place.truncate(self.in_place.len() - gone);
    }
}
