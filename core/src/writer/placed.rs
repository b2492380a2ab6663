//! Writing `at`: its block becomes a piece, which gets its place when the space is complete.

use super::guesses::State;
use super::late::Handle;
use super::{Late, Region, Writer};
use crate::int::{IntFormat, Order};
use crate::layout::Note;
use crate::place::{Anchor, Piece, constrain_last};
use crate::{Result, ops};

/// An `at` block that is being written.
#[must_use]
pub struct Placed {
    region: Region,
    piece: usize,
    first_unread: usize,
    outer_shift: u64,
    outer_piece: Option<usize>,
    had_spare_bits: bool,
}

/// A piece with a given offset that is met in one that can move, as `at marker - 1` is in a footer.
///
/// Any expression can give that offset, so only two attempts tell whether it counts from the outer piece.
#[derive(Clone, Copy)]
pub(super) struct Nested {
    offset: i128,
    outer_offset: i128,
    follows: Option<bool>,
}

/// Where a piece is written for.
pub(super) fn start_for(offset: i128) -> usize {
    offset.clamp(0, isize::MAX as i128 / 2) as usize
}

#[doc(hidden)]
impl Writer<'_> {
    /// Starts an `at` whose offset is given.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter_at(&mut self, offset: i128, saved: Option<Note<'_>>) -> Result<Placed> {
        self.add_given(offset, saved).map(|()| self.open_piece())
    }

    /// Starts an `at` whose offset is `late * scale + base`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter_at_late(
        &mut self,
        late: Late,
        scale: i128,
        base: i128,
        saved: Option<Note<'_>>,
    ) -> Result<Placed> {
        self.add_late(late, scale, base, saved).map(|()| self.open_piece())
    }

    fn add_given(&mut self, offset: i128, saved: Option<Note<'_>>) -> Result<()> {
        let owner = self.current_piece.and_then(|outer| match self.pieces[outer].anchor {
            Anchor::Fixed => None,
            Anchor::Free { .. } => Some(outer - self.first_piece),
            Anchor::Tied { owner, .. } => Some(owner),
        });
        let Some(owner) = owner else { return self.add_piece(offset, Anchor::Fixed, saved).map(drop) };
        let outer_offset = self.pieces[self.first_piece + owner].wanted;
        let distance = offset.saturating_sub(outer_offset);
        let follows = self.earlier_nested.get(self.nested.len()).and_then(|earlier| {
            match (earlier.outer_offset != outer_offset, earlier.offset != offset) {
                (true, _) if earlier.offset.saturating_sub(earlier.outer_offset) == distance => Some(true),
                (true, false) => Some(false),
                // Another guess has moved it, which tells nothing.
                (true, true) => None,
                (false, has_moved) => earlier.follows.filter(|&follows| follows || !has_moved),
            }
        });
        self.nested.push(Nested { offset, outer_offset, follows });
        let anchor = if follows == Some(true) { Anchor::Tied { owner, distance } } else { Anchor::Fixed };
        self.add_piece(offset, anchor, saved)?.rare_mut().may_follow = follows.is_none().then_some(owner);
        Ok(())
    }

    #[inline]
    fn add_late(&mut self, late: Late, scale: i128, base: i128, saved: Option<Note<'_>>) -> Result<()> {
        let offset = self.calc(ops::scale(self.value(late), scale, base))?;
        if let Handle::Tied(_, tie) = late.0
            && let Some((late, scale, base)) = self.free_offset(tie, offset, scale, saved)
        {
            return self.add_late(late, scale, base, saved);
        }
        let Handle::Slot(slot) = late.0 else { return self.add_given(offset, saved) };
        let guesses = self.guesses.get_mut();
        let (IntFormat { bits, signed, .. }, field) = (guesses.format(slot), &mut guesses.slots[slot]);
        let anchor = match field.state {
            State::Open => {
                field.state = u32::try_from(self.pieces.len()).map_or(State::Set, State::Claimed);
                Anchor::Free { slot, bits, signed, scale, base, shuns_zero: field.shuns_zero }
            }
            State::Claimed(owner) if owner as usize >= self.first_piece => {
                let owner = owner as usize;
                let distance = offset.saturating_sub(self.pieces[owner].wanted);
                Anchor::Tied { owner: owner - self.first_piece, distance }
            }
            _ => Anchor::Fixed,
        };
        self.add_piece(offset, anchor, saved).map(drop)
    }

    /// Starts an `at last`.
    pub fn enter_at_last(&mut self, needles: &[&[u8]], saved: Option<Note<'_>>) -> Result<Placed> {
        let slot = self.new_slot(IntFormat::unsigned(64, Order::Little), saved);
        let placed = self.enter_at_late(Late(Handle::Slot(slot)), 1, 0, saved)?;
        self.pieces[placed.piece].rare_mut().found_by =
            Some(needles.iter().map(|needle| needle.to_vec()).collect());
        Ok(placed)
    }

    /// Keeps an `at` that has just been started from sharing bytes once anything moves.
    #[inline]
    pub fn keep_apart(&mut self, placed: &Placed) {
        self.pieces[placed.piece].is_apart = true;
    }

    #[inline(always)]
    fn add_piece(&mut self, wanted: i128, anchor: Anchor, saved: Option<Note<'_>>) -> Result<&mut Piece> {
        let (ticket, place) = (self.ticket()?, self.pieces.len());
        self.calc(ops::length(wanted))?;
        let was = saved.and_then(|note| Some(note.size(0)?..note.size(0)?.checked_add(note.size(1)?)?));
        if let Some(was) = was.as_ref().filter(|_| self.current_piece.is_none()) {
            self.store.expect(was.end.min(self.allowance()));
        }
        let is_from_end = |outer: &Piece| outer.rare().found_by.is_some() || outer.precedes.is_some();
        let precedes = self.current_piece.filter(|&outer| is_from_end(&self.pieces[outer]));
        let precedes = precedes.map(|outer| outer - self.first_piece);
        // Filled in where it lies, it is not copied there through the stack.
        self.pieces.resize_with(place + 1, Piece::default);
        let piece = &mut self.pieces[place];
        (piece.anchor, piece.wanted, piece.was) = (anchor, wanted, was);
        (piece.region, piece.precedes, piece.ticket) = (self.bounds.start, precedes, ticket);
        Ok(piece)
    }

    /// Turns to the latest piece.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open_piece(&mut self) -> Placed {
        let (piece, start, had_spare_bits) =
            (self.pieces.len() - 1, self.bounds.start, self.set_spare_bits_aside());
        let shift = (start_for(self.pieces[piece].wanted) as u64).wrapping_sub(self.out.len() as u64);
        let placed = Placed {
            outer_shift: core::mem::replace(&mut self.shift, shift),
            region: self.enter(None),
            piece,
            first_unread: self.unread.len(),
            had_spare_bits,
            outer_piece: self.current_piece.replace(piece),
        };
        self.bounds.start = start;
        placed
    }

    /// Says what an `at` must lie `inside`, and of what a new offset must be a `multiple`.
    #[inline]
    pub fn constrain(&mut self, placed: &Placed, inside: Option<[i128; 2]>, multiple: i128) {
        let inside = inside.map(|[start, end]| start_for(start)..start_for(end));
        if inside.is_some() || multiple > 1 {
            constrain_last(&mut self.pieces[..=placed.piece], inside, multiple, self.fillings.count);
        }
    }

    /// Ends an `at`. `length` is what the reader takes for its size, as for the reader's `enter_at`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave_at(&mut self, placed: Placed, length: Option<i128>) -> Result<()> {
        let Placed { region, piece, first_unread, outer_shift, outer_piece, had_spare_bits } = placed;
        self.take_spare_bits_back(had_spare_bits);
        let (start, end, size) = (region.start, self.position(), self.out.len() - region.start);
        if let Some(length @ 0..) = length {
            self.check_length(length, size, "until next")?;
            self.leave(region);
        } else {
            if length.is_some() {
                self.seal = self.seal.or(Some((end, self.pieces[piece].ticket)));
            }
            if let Some((position, ticket)) = core::mem::replace(&mut self.seal, region.outer_seal) {
                self.pieces[piece].rare_mut().reaches_end = Some((size - (end - position) as usize, ticket));
            }
            self.bounds = region.outer_bounds;
            self.guesses.get_mut().looks.bound(region.first_look, None);
        }
        self.store_piece(piece, start, first_unread, length.map(|length| length == 0));
        (self.shift, self.current_piece) = (outer_shift, outer_piece);
        Ok(())
    }

    /// Moves `out[start..]` to the store. If the piece runs until the next, `has_no_room` says whether that is at its offset.
    #[inline]
    fn store_piece(&mut self, piece: usize, start: usize, first_unread: usize, has_no_room: Option<bool>) {
        self.guesses.get_mut().detach_from(start);
        self.pieces[piece].ended = self.pieces.len();
        let unread = self.take_unread(first_unread, start);
        self.store.hosts_of_hollows.extend((!unread.is_empty()).then(|| piece - self.first_piece));
        let piece = &mut self.pieces[piece];
        // Until an attempt has laid the space out, the old place is the best guess.
        let was = piece.was.as_ref().filter(|_| self.attempt == 0).map(|was| was.start);
        let is_firm = unread.iter().all(|part| part.range.is_empty());
        let expected = is_firm.then(|| was.unwrap_or(start_for(piece.wanted)));
        piece.bytes = self.store.add(&self.out.vec()[start..], expected);
        self.out.truncate(start);
        (piece.until_next, piece.has_no_room) = (has_no_room.is_some(), has_no_room == Some(true));
        if !unread.is_empty() {
            piece.rare_mut().unread = unread;
        }
        self.split_off += piece.bytes.len();
    }
}
