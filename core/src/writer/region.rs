//! Writing `within` and `align`.

use super::{Ticket, Writer};
use crate::layout::Note;
use crate::place::Align;
use crate::{ErrorKind, Result, ops};

/// A region that is being written.
#[must_use]
pub struct Region {
    pub(super) start: usize,
    pub(super) first_look: usize,
    pub(super) outer_seal: Option<(u64, Ticket)>,
    pub(super) outer_bounds: Bounds,
}

/// The offsets of the current `within`.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) start: u64,
    /// The largest number if its content decides.
    end: u64,
}

impl Bounds {
    pub(super) const NONE: Self = Self { start: u64::MAX, end: u64::MAX };

    pub(super) fn end(self) -> Option<u64> {
        (self.end != u64::MAX).then_some(self.end)
    }
}

pub(super) const SWALLOWS: &str =
    "it runs to the end of its region, so it would swallow what is written after it";

#[doc(hidden)]
impl Writer<'_> {
    /// Says that what was just written is read to the end of the region, so that nothing may follow.
    #[inline]
    pub fn seal(&mut self) -> Result<()> {
        let ticket = self.ticket()?;
        self.seal = self.seal.or(Some((self.position(), ticket)));
        Ok(())
    }

    /// Starts a `within`, whose `size` may be settled already.
    #[inline]
    pub fn enter(&mut self, size: Option<i128>) -> Region {
        let start = self.position();
        let end = size.and_then(|size| start.checked_add(size.try_into().ok()?)).unwrap_or(u64::MAX);
        Region {
            start: self.out.len(),
            first_look: self.guesses.get_mut().looks.count(),
            outer_seal: self.seal.take(),
            outer_bounds: core::mem::replace(&mut self.bounds, Bounds { start, end }),
        }
    }

    /// The size of the rest of the region, if that is settled.
    #[inline]
    pub fn room_left(&self) -> Option<i128> {
        self.bounds.end().map(|end| end.saturating_sub(self.position()).into())
    }

    /// Ends a `within`, and returns its size.
    #[inline]
    pub fn leave(&mut self, region: Region) -> usize {
        let end = self.position();
        if let Some((_, ticket)) =
            core::mem::replace(&mut self.seal, region.outer_seal).filter(|seal| seal.0 != end)
        {
            self.complain(ticket, ErrorKind::Inconsistent, SWALLOWS);
        }
        self.bounds = region.outer_bounds;
        self.guesses.get_mut().looks.bound(region.first_look, Some(end));
        self.out.len() - region.start
    }

    /// `align`. Other padding than `fill` keeps its distance from the end, as far as it fits.
    #[inline]
    pub fn align(&mut self, to: i128, fill: u8, saved: Option<Note<'_>>) -> Result<()> {
        let position = self.position();
        let padding = self.calc(ops::padding(position, to))?;
        if let Some(piece) = self.current_piece.filter(|_| to > 1).map(|piece| &mut self.pieces[piece]) {
            let index = position.wrapping_sub(super::placed::start_for(piece.wanted) as u64) as usize;
            piece.rare_mut().aligns.push(Align { index, to, padding });
        }
        let kept = saved.map_or(&[][..], |note| &note.bytes()[note.bytes().len().saturating_sub(padding)..]);
        if self.make_up(padding - kept.len())? {
            self.out.repeat(fill, padding - kept.len());
        }
        self.put(kept);
        Ok(())
    }
}
