//! Starting and ending a space: the file or a decoded region, within which offsets count.

use alloc::vec::Vec;
use core::ops::Range;

use super::Reader;
use crate::codec::extent::Extent;
use crate::codec::{Codec, CodecError};
use crate::layout::{GAPS_SITE, NoteSink, Notes};
use crate::place::{Before, gaps_in};
use crate::transform::{Kind, Transform};
use crate::{ErrorKind, Layout, Result, ops};

/// How many decoded bytes the layouts of one file may keep. Regions beyond that are decoded again when they are written.
const MOST_PLAIN: usize = 32 << 20;

/// The decoded bytes of a region.
pub struct Unpacked {
    bytes: Vec<u8>,
    packed_at: u64,
    /// The identity of their codec, if the layout may keep them.
    codec: Option<&'static str>,
}

impl Unpacked {
    pub(crate) fn into_plain(self) -> Option<(&'static str, Vec<u8>)> {
        self.codec.map(|codec| (codec, self.bytes))
    }
}

#[doc(hidden)]
impl<'a> Reader<'a, '_> {
    /// Decodes a region of `size` bytes, or as many as the stream has, into `decoded_size` bytes, if that is
    /// given. The packed bytes are kept.
    pub fn unpack(
        &mut self,
        codec: &dyn Codec,
        extent: Extent,
        size: Option<usize>,
        decoded_size: Option<usize>,
        sink: NoteSink<'_>,
    ) -> Result<Unpacked> {
        let transform = codec.as_transform();
        match transform {
            Some(&Transform(Kind::Piece { started, .. })) => {
                self.piece(size.unwrap_or_default(), started)?;
                return Ok(Unpacked { bytes: Vec::new(), packed_at: self.position(), codec: None });
            }
            Some(&Transform(Kind::Joined { started })) => {
                let (bytes, packed_at) = self.join(started, sink);
                return Ok(Unpacked { bytes, packed_at, codec: None });
            }
            _ => {}
        }
        match size {
            Some(size) => self.expect(size),
            None => self.widen_to_stream(codec, decoded_size),
        }
        let input =
            size.map_or(Ok(self.rest), |size| self.rest.get(..size).ok_or_else(|| self.short(size)))?;
        let decoded = extent.decode(codec, input, decoded_size, self.state.budget.left()).map_err(
            |error| match error {
                CodecError::Truncated if size.is_none() => self.short(input.len() + 1),
                _ => {
                    let (kind, message) = ops::codec_failure(&error);
                    self.error(kind, message)
                }
            },
        )?;
        let counts = [("packed", size, decoded.used), ("decoded", decoded_size, decoded.bytes.len())];
        for (what, wanted, found) in counts {
            if let Some(wanted) = wanted.filter(|&wanted| wanted != found) {
                let message = format_args!("wanted a stream of {wanted} {what} bytes, found one of {found}");
                return Err(self.error(ErrorKind::Codec, message));
            }
        }
        self.charge(decoded.bytes.len())?;
        self.state.credit = self.state.credit.saturating_add(decoded.bytes.len());
        let packed_at = self.packed_at.unwrap_or(self.position());
        let packed = self.take(decoded.used)?;
        if transform.is_some_and(|transform| transform.is_usual(packed, &decoded.bytes)) {
            return Ok(Unpacked { bytes: decoded.bytes, packed_at, codec: None });
        }
        let hidden = sink.is_in_item().then(|| codec.carry_over(&[], packed)).flatten();
        sink.hiding(&hidden.unwrap_or_default()).keep(&[], packed);
        self.state.decoded = self.state.decoded.saturating_add(decoded.bytes.len());
        let codec = codec.identity().filter(|_| self.state.decoded <= MOST_PLAIN);
        Ok(Unpacked { bytes: decoded.bytes, packed_at, codec })
    }

    /// Makes `rest` reach the end of the packed bytes that come next.
    fn widen_to_stream(&mut self, codec: &dyn Codec, decoded_size: Option<usize>) {
        let (Some(feed), start, limit) = (self.open_feed(), self.offset(), self.state.budget.left()) else {
            return;
        };
        let mut end = start;
        let mut next_byte = || {
            end += 1;
            feed.fetch(end);
            self.with_space(|space| space.get(end - 1).copied())
        };
        if codec.pass_over(&mut next_byte, limit) {
            return self.widen(end - start);
        }
        // Any other codec is tried with each length, until the budget stops that.
        let is_cut = |input| matches!(codec.decode(input, decoded_size, limit), Err(CodecError::Truncated));
        let mut length = self.rest.len();
        while self.rest.len() == length && is_cut(self.rest) {
            length += 1;
            self.widen(length);
        }
    }

    /// A reader of decoded bytes. End it with `finish_unpacked`.
    pub fn unpacked<'c>(&'c mut self, unpacked: &'c Unpacked) -> Reader<'a, 'c> {
        let had_spare_bits = self.set_spare_bits_aside();
        Reader { had_spare_bits, ..Reader::over(&unpacked.bytes, None, Some(unpacked.packed_at), self.state) }
    }

    /// Ends a decoded region. What nothing has read is kept as gaps, or is an error if there is no sink for them.
    pub fn finish_unpacked(&mut self, gaps: Option<NoteSink<'_>>) -> Result<()> {
        match gaps {
            Some(_) if self.state.views > 0 => {}
            Some(sink) => self.keep_gaps(self.space.len(), sink),
            None => self.used_up()?,
        }
        self.state.extents.truncate(self.outer_extents);
        self.take_spare_bits_back(self.had_spare_bits);
        Ok(())
    }

    /// Whether `at` has read a region of this file.
    #[inline]
    pub(crate) fn has_placed(&self) -> bool {
        self.state.extents[self.outer_extents..].iter().any(|extent| extent.is_placed)
    }

    /// Ends the file, likewise.
    #[inline]
    pub fn finish(&mut self, gaps: Option<&mut Layout>) -> Result<()> {
        let Some(layout) = gaps else { return self.used_up() };
        self.keep_file_gaps(self.space.len(), layout);
        Ok(())
    }

    /// Ends the file after the last byte that was read, and returns that offset.
    pub fn finish_prefix(&mut self, gaps: Option<&mut Layout>) -> usize {
        let end = self
            .state
            .extents
            .iter()
            .filter(|extent| extent.is_placed)
            .map(|extent| extent.end)
            .fold(self.offset(), usize::max);
        if let Some(layout) = gaps {
            self.keep_file_gaps(end, layout);
        }
        end
    }

    /// The ranges of the file or the decoded region that nothing has read so far.
    pub fn gaps(&self) -> Vec<Range<usize>> {
        gaps_in(self.space.len(), self.offset(), &self.state.extents[self.outer_extents..])
    }

    fn keep_file_gaps(&mut self, end: usize, layout: &mut Layout) {
        let mut notes = Notes::default();
        self.keep_gaps(end, notes.next(GAPS_SITE));
        if !self.state.viewed.is_empty() {
            notes.next(GAPS_SITE).seed(self.viewed_in_gaps() as i128);
        }
        notes.add_to(layout);
    }

    /// How many bytes, but for zeros, only views have read.
    fn viewed_in_gaps(&self) -> usize {
        let placed = self
            .state
            .extents
            .iter()
            .filter(|extent| extent.is_placed)
            .map(|extent| extent.start..extent.end);
        let read = placed.chain(core::iter::once(0..self.offset())).map(|range| (range, [0, 1]));
        let ranges = read.chain(self.state.viewed.iter().map(|range| (range.clone(), [1, 0])));
        let mut edges: Vec<_> =
            ranges.flat_map(|(range, [a, b])| [(range.start, a, b), (range.end, -a, -b)]).collect();
        edges.sort_unstable();
        let (mut count, mut from, mut views, mut others) = (0, 0, 0_isize, 0_isize);
        for (at, view, other) in edges {
            if views > 0 && others == 0 {
                count += self.space[from..at].iter().filter(|&&byte| byte != 0).count();
            }
            (from, views, others) = (at, views + view, others + other);
        }
        count
    }

    fn keep_gaps(&mut self, end: usize, mut sink: NoteSink<'_>) {
        let extents = &self.state.extents[self.outer_extents..];
        let (numbers, bytes, gaps) =
            self.with_space(|space| Before::note(&space[..end], self.offset(), extents));
        if sink.is_in_item() {
            sink = sink.hiding(&bytes[..gaps]);
        }
        sink.keep_owned(numbers, bytes);
    }
}
