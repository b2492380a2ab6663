//! Writing `within`, `at` and `align`.

use alloc::vec::Vec;
use core::ops::Range;

use super::late::{Handle, State};
use super::{Late, Ticket, Writer};
use crate::int::{IntFormat, Order};
use crate::layout::Note;
use crate::place::{Anchor, FirstAlign, Piece};
use crate::{ErrorKind, Result, ops};

/// A region that is being written.
#[must_use]
pub struct Region {
    pub(super) start: usize,
    pub(super) first_look: usize,
    pub(super) outer_seal: Option<(u64, Ticket)>,
}

/// An `at` block that is being written.
#[must_use]
pub struct Placed {
    region: Region,
    piece: usize,
    outer_shift: u64,
    outer_piece: Option<usize>,
}

pub(super) const SWALLOWS: &str =
    "it runs to the end of its region, so it would swallow what is written after it";

#[doc(hidden)]
impl Writer {
    /// Says that what was just written is read to the end of the region, so that nothing may follow.
    #[inline]
    pub fn seal(&mut self) -> Result<()> {
        let ticket = self.ticket()?;
        self.seal = self.seal.or(Some((self.position(), ticket)));
        Ok(())
    }

    /// Starts a `within`.
    #[inline]
    pub fn enter(&mut self) -> Region {
        Region {
            start: self.out.len(),
            first_look: self.guesses.get_mut().looks.len(),
            outer_seal: self.seal.take(),
        }
    }

    /// Ends it, and returns its size.
    #[inline]
    pub fn leave(&mut self, region: Region) -> usize {
        let end = self.position();
        if let Some((_, ticket)) =
            core::mem::replace(&mut self.seal, region.outer_seal).filter(|seal| seal.0 != end)
        {
            self.complain(ticket, ErrorKind::Inconsistent, SWALLOWS);
        }
        self.guesses.get_mut().bound_looks(region.first_look, Some(end));
        self.out.len() - region.start
    }

    /// Starts an `at` whose offset is given.
    pub fn enter_at(&mut self, offset: i128, hint: Option<&Note>) -> Result<Placed> {
        self.start_piece(offset, Anchor::Fixed, hint)
    }

    /// Starts an `at` whose offset is `late * scale + base`.
    pub fn enter_at_late(
        &mut self,
        late: Late,
        scale: i128,
        base: i128,
        hint: Option<&Note>,
    ) -> Result<Placed> {
        let offset =
            self.calc(ops::mul(self.value(late), scale).and_then(|scaled| ops::add(scaled, base)))?;
        let Handle::Slot(slot) = late.0 else { return self.enter_at(offset, hint) };
        let field = &mut self.guesses.get_mut().slots[slot];
        let anchor = match field.state {
            State::Open => {
                field.state = State::Claimed(self.pieces.len());
                Anchor::Free { slot, format: field.format, scale, base, shuns_zero: field.shuns_zero }
            }
            State::Claimed(owner) if owner >= self.first_piece => {
                let distance = offset.saturating_sub(self.pieces[owner].wanted);
                Anchor::Tied { owner: owner - self.first_piece, distance }
            }
            _ => Anchor::Fixed,
        };
        self.start_piece(offset, anchor, hint)
    }

    /// Starts an `at last`.
    pub fn enter_at_last(&mut self, needle: &[u8], hint: Option<&Note>) -> Result<Placed> {
        let slot = self.new_slot(IntFormat::unsigned(64, Order::Little), hint, None);
        let placed = self.enter_at_late(Late(Handle::Slot(slot)), 1, 0, hint)?;
        self.pieces[placed.piece].found_by = Some(needle.to_vec());
        Ok(placed)
    }

    fn start_piece(&mut self, offset: i128, anchor: Anchor, hint: Option<&Note>) -> Result<Placed> {
        let (ticket, piece) = (self.ticket()?, self.pieces.len());
        let start = self.calc(ops::length(offset))?.min(isize::MAX as usize / 2);
        let was = hint.and_then(|note| Some(note.size(0)?..note.size(0)?.checked_add(note.size(1)?)?));
        let is_from_end = |outer: &Piece| outer.found_by.is_some() || outer.precedes.is_some();
        let precedes = self.current_piece.filter(|&outer| is_from_end(&self.pieces[outer]));
        let precedes = precedes.map(|outer| outer - self.first_piece);
        self.pieces.push(Piece { precedes, ..Piece::new(anchor, offset, was, ticket) });
        let outer_shift =
            core::mem::replace(&mut self.shift, (start as u64).wrapping_sub(self.out.len() as u64));
        Ok(Placed {
            region: self.enter(),
            piece,
            outer_shift,
            outer_piece: self.current_piece.replace(piece),
        })
    }

    /// Ends an `at`. `length` is what the reader takes for its size, as for the reader's `enter_at`.
    pub fn leave_at(&mut self, placed: Placed, length: Option<i128>) -> Result<()> {
        let Placed { region, piece, outer_shift, outer_piece } = placed;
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
            self.guesses.get_mut().bound_looks(region.first_look, None);
        }
        self.guesses.get_mut().detach_from(start);
        self.pieces[piece].ended = self.pieces.len();
        self.pieces[piece].unread = self.take_unread(start);
        let piece = &mut self.pieces[piece];
        (piece.bytes, piece.until_next, piece.reaches_end) =
            (self.out.split_off(start), length.is_some(), reaches_end);
        piece.has_no_room = length == Some(0);
        self.split_off += size;
        (self.shift, self.current_piece) = (outer_shift, outer_piece);
        Ok(())
    }

    /// `unread[count]`, or `unread[..]`. The bytes from before keep their distance from the end.
    pub fn unread(&mut self, count: Option<i128>, hint: Option<&Note>) -> Result<()> {
        let (kept, start) = (hint.map_or(&[][..], |note| &note.bytes), self.out.len());
        if let Some(count @ ..0) = count {
            let excess = count.unsigned_abs();
            return self
                .doubt(ErrorKind::Inconsistent, format_args!("it is too long for its room, by {excess}"));
        }
        let size = count.map_or(Ok(kept.len()), |count| self.calc(ops::length(count)))?;
        let zeros = size.saturating_sub(kept.len());
        if self.make_up(zeros)? {
            self.out.resize(start + zeros, 0);
        }
        self.put(&kept[kept.len().saturating_sub(size)..]);
        if self.out.len() > start {
            self.unread.push(start..self.out.len());
        }
        if count.is_none() { self.seal() } else { Ok(()) }
    }

    /// Takes out the unread ranges from this index of the output on, and counts them from there.
    pub(super) fn take_unread(&mut self, start: usize) -> Vec<Range<usize>> {
        let first = self.unread.partition_point(|range| range.start < start);
        self.unread.drain(first..).map(|range| range.start - start..range.end - start).collect()
    }

    /// `align`
    pub fn align(&mut self, to: i128, fill: u8, hint: Option<&Note>) -> Result<()> {
        let (position, end) = (self.position(), self.out.len());
        let padding = self.calc(ops::padding(position, to))?;
        if let Some(piece) = self.current_piece.map(|piece| &mut self.pieces[piece]) {
            piece.first_align.get_or_insert(FirstAlign { position, to, padding });
        }
        match hint.filter(|note| note.bytes.len() == padding) {
            Some(note) => self.put(&note.bytes),
            None if self.make_up(padding)? => self.out.resize(end + padding, fill),
            None => {}
        }
        Ok(())
    }
}
