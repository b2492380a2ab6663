//! Completing a space, the file or a decoded region: its pieces are laid out, and its looks answered.

use alloc::vec::Vec;

use super::look::Question;
use super::region::SWALLOWS;
use super::{Region, Writer};
use crate::codec::Codec;
use crate::codec::extent::Extent;
use crate::layout::Note;
use crate::place::{Before, Store};
use crate::transform::{Kind, Transform};
use crate::{ErrorKind, Result, ops};

/// After this many attempts every one packs its own bytes, in case the guesses cannot settle on a stand-in's size.
const DRAFT_PASSES: usize = 6;

/// A region whose plain bytes are being written.
#[must_use]
pub struct Packing {
    region: Region,
    first_unread: usize,
    outer_shift: u64,
    outer_first_piece: usize,
    outer_piece: Option<usize>,
    outer_store: Store,
    had_spare_bits: bool,
}

#[doc(hidden)]
impl Writer<'_> {
    /// Starts a `through`. Its `within`, if it has one, goes around it.
    pub fn begin_packed(&mut self) -> Packing {
        Packing {
            region: self.enter(None),
            first_unread: self.unread.len(),
            outer_shift: core::mem::replace(&mut self.shift, (self.out.len() as u64).wrapping_neg()),
            outer_first_piece: core::mem::replace(&mut self.first_piece, self.pieces.len()),
            outer_piece: self.current_piece.take(),
            outer_store: core::mem::take(&mut self.store),
            had_spare_bits: self.set_spare_bits_aside(),
        }
    }

    /// Ends it, with the packed bytes from before if they still decode to the same. Returns the plain size.
    pub fn end_packed(
        &mut self,
        packing: Packing,
        codec: &dyn Codec,
        extent: Extent,
        saved: Option<Note<'_>>,
        gaps: Option<Note<'_>>,
    ) -> Result<usize> {
        let start = packing.region.start;
        self.finish_space(start, packing.region.first_look, packing.first_unread, gaps);
        self.bounds = packing.region.outer_bounds;
        (self.seal, self.shift, self.store) =
            (packing.region.outer_seal, packing.outer_shift, packing.outer_store);
        (self.first_piece, self.current_piece) = (packing.outer_first_piece, packing.outer_piece);
        self.take_spare_bits_back(packing.had_spare_bits);

        let size = self.out.len() - start;
        let is_as_read = |note: &Note<'_>| {
            codec.identity().and_then(|codec| note.plain(codec)) == Some(self.out.since(start))
        };
        if let Some(note) = saved.filter(is_as_read) {
            self.packed_count += 1;
            self.out.vec().truncate(start);
            self.put(note.bytes());
            return Ok(size);
        }
        let (plain, position) = (self.out.vec().split_off(start), self.position());
        match codec.as_transform() {
            Some(&Transform(Kind::Piece { started, most, step })) => self.piece(started, most, step),
            Some(&Transform(Kind::Joined { started })) => self.join(started, plain, saved)?,
            transform => {
                self.pack(&plain, codec, extent, saved)?;
                let packed = self.out.since(start);
                if let Some(open) =
                    transform.filter(|own| extent != Extent::Region && own.is_open_ended(packed))
                {
                    let question = Question::Stop((open.clone(), packed.len(), size).into());
                    self.guesses.borrow_mut().looks.add(question, position, self.ticket()?);
                }
            }
        }
        Ok(size)
    }

    fn pack(
        &mut self,
        plain: &[u8],
        codec: &dyn Codec,
        extent: Extent,
        saved: Option<Note<'_>>,
    ) -> Result<()> {
        let number = self.packed_count;
        self.packed_count += 1;
        self.packed.resize_with(self.packed.len().max(number + 1), Vec::new);
        let still_good = |packed: &[u8]| {
            let decoded = extent.decode(codec, packed, Some(plain.len()), plain.len());
            decoded.is_ok_and(|decoded| decoded.used == packed.len() && decoded.bytes == plain)
        };
        // Packing is slow, and an attempt with a wrong guess is thrown away, so there any stream will do.
        let is_draft = self.guesses.get_mut().wrong && self.strict.is_none() && self.attempt < DRAFT_PASSES;
        let (original, was_packed) = (saved.map(|note| note.bytes()), !self.packed[number].is_empty());
        if let Some(original) = original.filter(|old| if is_draft { !was_packed } else { still_good(old) }) {
            self.put(original);
            return Ok(());
        }
        if !(was_packed && (is_draft || still_good(&self.packed[number]))) {
            self.packed[number] = codec.encode(plain).map_err(|error| {
                let (kind, message) = ops::codec_failure(&error);
                self.error(kind, message)
            })?;
        }
        let fresh = &self.packed[number];
        // With nothing fresh, the codec would give just what the old bytes hide, and that would be read as content.
        let kept = original.filter(|_| !fresh.is_empty()).and_then(|old| codec.carry_over(fresh, old));
        // A note may be of a region, while a stream here has no place for a tail.
        let kept =
            kept.filter(|kept| extent == Extent::Region || is_draft || kept == fresh || still_good(kept));
        self.out.put(kept.as_ref().unwrap_or(fresh));
        Ok(())
    }

    /// Turns `out[start..]` and the pieces of the current space into its final bytes.
    #[inline]
    pub(super) fn finish_space(
        &mut self,
        start: usize,
        first_look: usize,
        first_unread: usize,
        gaps: Option<Note<'_>>,
    ) {
        self.guesses.get_mut().detach_from(start);
        let is_filled = self.unread[first_unread..].iter().any(|unread| unread.own.is_some());
        if gaps.is_some_and(Before::has_ranges) || self.pieces.len() > self.first_piece || is_filled {
            self.place_pieces(start, first_unread, gaps);
        }
        self.unread.truncate(first_unread);
        let end = self.position();
        if let Some((_, ticket)) = self.seal.take().filter(|seal| seal.0 != end) {
            self.complain(ticket, ErrorKind::Inconsistent, SWALLOWS);
        }
        self.answer_looks(first_look, start);
    }
}
