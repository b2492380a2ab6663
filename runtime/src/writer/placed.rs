//! Writing `at`: its block becomes a piece, which gets its place when the space is complete.

use super::guesses::State;
use super::late::Handle;
use super::region::SWALLOWS;
use super::{Late, Region, Writer};
use crate::int::{IntFormat, Order};
use crate::layout::Note;
use crate::place::{Anchor, Before, Piece, Plan, Space, Store};
use crate::{ErrorKind, Result, ops};

/// After this many attempts regions stop sharing bytes, since that can undo itself for ever.
const SHARING_PASSES: usize = 12;

/// In this many attempts a piece may be moved just to see what moves with it.
const PROBING_PASSES: usize = 4;

/// An `at` block that is being written.
#[must_use]
pub struct Placed {
    region: Region,
    piece: usize,
    first_unread: usize,
    outer_shift: u64,
    outer_piece: Option<usize>,
    spare_bits: super::bits::Spare,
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
    pub fn enter_at(&mut self, offset: i128, saved: Option<Note<'_>>) -> Result<Placed> {
        let owner = self.current_piece.and_then(|outer| match self.pieces[outer].anchor {
            Anchor::Fixed => None,
            Anchor::Free { .. } => Some(outer - self.first_piece),
            Anchor::Tied { owner, .. } => Some(owner),
        });
        let Some(owner) = owner else { return self.start_piece(offset, Anchor::Fixed, saved) };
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
        let placed = self.start_piece(offset, anchor, saved)?;
        self.pieces[placed.piece].rare_mut().may_follow = follows.is_none().then_some(owner);
        Ok(placed)
    }

    /// Starts an `at` whose offset is `late * scale + base`.
    #[inline]
    pub fn enter_at_late(
        &mut self,
        late: Late,
        scale: i128,
        base: i128,
        saved: Option<Note<'_>>,
    ) -> Result<Placed> {
        let offset = self.calc(ops::scale(self.value(late), scale, base))?;
        if let Handle::Tied(_, tie) = late.0
            && let Some((late, scale, base)) = self.free_offset(tie, offset, scale, saved)
        {
            return self.enter_at_late(late, scale, base, saved);
        }
        let Handle::Slot(slot) = late.0 else { return self.enter_at(offset, saved) };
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
        self.start_piece(offset, anchor, saved)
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

    #[inline]
    fn start_piece(&mut self, wanted: i128, anchor: Anchor, saved: Option<Note<'_>>) -> Result<Placed> {
        let (ticket, piece, region) = (self.ticket()?, self.pieces.len(), self.bounds.start);
        self.calc(ops::length(wanted))?;
        let was = saved.and_then(|note| Some(note.size(0)?..note.size(0)?.checked_add(note.size(1)?)?));
        if let Some(was) = was.as_ref().filter(|_| self.current_piece.is_none()) {
            self.store.expect(was.end.min(self.allowance()));
        }
        let is_from_end = |outer: &Piece| outer.rare().found_by.is_some() || outer.precedes.is_some();
        let precedes = self.current_piece.filter(|&outer| is_from_end(&self.pieces[outer]));
        let precedes = precedes.map(|outer| outer - self.first_piece);
        self.pieces.push(Piece { anchor, wanted, was, region, precedes, ticket, ..Piece::default() });
        let shift = (start_for(wanted) as u64).wrapping_sub(self.out.len() as u64);
        let placed = Placed {
            outer_shift: core::mem::replace(&mut self.shift, shift),
            region: self.enter(None),
            piece,
            first_unread: self.unread.len(),
            spare_bits: self.spare_bits.take(),
            outer_piece: self.current_piece.replace(piece),
        };
        self.bounds.start = region;
        Ok(placed)
    }

    /// Says what an `at` must lie `inside`, and of what a new offset must be a `multiple`.
    pub fn constrain(&mut self, placed: &Placed, inside: Option<[i128; 2]>, multiple: i128) {
        let piece = self.pieces[placed.piece].rare_mut();
        piece.inside = inside.map(|[start, end]| start_for(start)..start_for(end));
        (piece.multiple, piece.unread_before) = (multiple, self.fillings.count);
    }

    /// Ends an `at`. `length` is what the reader takes for its size, as for the reader's `enter_at`.
    #[inline]
    pub fn leave_at(&mut self, placed: Placed, length: Option<i128>) -> Result<()> {
        let Placed { region, piece, first_unread, outer_shift, outer_piece, spare_bits } = placed;
        self.spare_bits = spare_bits;
        let (start, end, size) = (region.start, self.position(), self.out.len() - region.start);
        let mut reaches_end = None;
        if let Some(length @ 0..) = length {
            self.check_length(length, size, "until next")?;
            self.leave(region);
        } else {
            if length.is_some() {
                self.seal = self.seal.or(Some((end, self.pieces[piece].ticket)));
            }
            let seal = core::mem::replace(&mut self.seal, region.outer_seal);
            reaches_end = seal.map(|(position, ticket)| (size - (end - position) as usize, ticket));
            self.bounds = region.outer_bounds;
            self.guesses.get_mut().looks.bound(region.first_look, None);
        }
        self.guesses.get_mut().detach_from(start);
        self.pieces[piece].ended = self.pieces.len();
        let (unread, piece) = (self.take_unread(first_unread, start), &mut self.pieces[piece]);
        // Until an attempt has laid the space out, the old place is the best guess.
        let was = piece.was.as_ref().filter(|_| self.attempt == 0).map(|was| was.start);
        let is_firm = unread.iter().all(|part| part.range.is_empty());
        let expected = is_firm.then(|| was.unwrap_or(start_for(piece.wanted)));
        piece.bytes = self.store.add(&self.out.vec()[start..], expected);
        self.out.truncate(start);
        (piece.until_next, piece.has_no_room) = (length.is_some(), length == Some(0));
        if !unread.is_empty() || reaches_end.is_some() {
            let rare = piece.rare_mut();
            (rare.unread, rare.reaches_end) = (unread, reaches_end);
        }
        self.split_off += size;
        (self.shift, self.current_piece) = (outer_shift, outer_piece);
        Ok(())
    }

    /// Lays out `out[start..]` with the pieces of the current space, whose `unread` runs start at `first_unread`.
    pub(super) fn place_pieces(&mut self, start: usize, first_unread: usize, saved: Option<Note<'_>>) {
        let (unread, most_zeros) = (self.take_unread(first_unread, start), self.allowance());
        let (mut all, is_closed) = (core::mem::take(&mut self.pieces), self.seal.is_some());
        let (share, provisional) = (self.attempt < SHARING_PASSES, self.guesses.get_mut().wrong);
        let (mut out, before) = (core::mem::take(self.out.vec()), Before::of(saved));
        let Store { image, others, .. } = core::mem::take(&mut self.store);
        let (main, unread, pieces, others) =
            (&out[start..], &unread[..], &all[self.first_piece..], &others[..]);
        let mut space =
            Space { main, unread, is_closed, pieces, image, others, before, share, provisional, most_zeros };
        let mut plan = space.lay_out();
        let image = plan.image.take().unwrap_or_else(|| core::mem::take(&mut space.image.bytes));
        plan.resized.sort_unstable();
        for host in (0..pieces.len()).map(Some).chain([None]) {
            let (offset, (bytes, unread)) =
                (host.map_or(0, |piece| plan.offsets[piece]), space.hollows_of(host));
            for part in unread {
                let resized = plan.resized.binary_search_by_key(&part.number, |&(number, _)| number);
                let size = resized.map_or(part.range.len(), |place| plan.resized[place].1);
                let found =
                    image.get(offset.saturating_add(part.range.start)..).and_then(|rest| rest.get(..size));
                let written = bytes.get(part.range.clone()).unwrap_or_default();
                self.check_filling(part, written, found.unwrap_or(written));
            }
        }
        drop(space);
        self.split_off -= pieces.iter().map(|piece| piece.bytes.len()).sum::<usize>();
        let end = image.len();
        if start == 0 {
            out = image;
        } else {
            out.truncate(start);
            out.extend_from_slice(&image);
        }
        *self.out.vec() = out;
        self.adopt(plan, pieces, end);
        all.truncate(self.first_piece);
        self.pieces = all;
    }

    /// Sets the offsets that a layout has chosen, and complains of its faults.
    fn adopt(&mut self, mut plan: Plan, pieces: &[Piece], end: usize) {
        if !plan.is_unmoved && self.attempt < PROBING_PASSES {
            for owner in pieces
                .iter()
                .filter(|piece| !piece.bytes.is_empty())
                .filter_map(|piece| piece.rare().may_follow)
            {
                if let (Anchor::Free { scale, .. }, offset) = (pieces[owner].anchor, &mut plan.offsets[owner])
                    && *offset as i128 == pieces[owner].wanted
                {
                    let next = offset.saturating_add(start_for(scale.saturating_abs()));
                    *offset = pieces[owner].field_value(next).map_or(*offset, |_| next);
                }
            }
        }
        for (piece, &offset) in pieces.iter().zip(&plan.offsets) {
            if let (Anchor::Free { slot, .. }, Some(value)) = (piece.anchor, piece.field_value(offset)) {
                self.set(slot, value);
            }
            if let Some((_, ticket)) =
                piece.rare().reaches_end.filter(|(size, _)| offset.saturating_add(*size) != end)
            {
                self.complain(ticket, ErrorKind::Inconsistent, SWALLOWS);
            }
        }
        self.moved.append(&mut plan.moved);
        if let Some(fault) = plan.fault {
            // The layout's own fault is the cause of any other.
            self.complaint = None;
            let ticket = pieces.get(fault.piece).map_or(usize::MAX, |piece| piece.ticket);
            self.complain(ticket, fault.kind, fault.message);
        }
    }
}
