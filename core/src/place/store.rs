//! Where the bytes of a space's pieces wait for their places.
//!
//! Most pieces are written in the order in which they lie, and stay where they are expected. Those go straight into what
//! becomes the image, and are never copied again.

use alloc::vec::Vec;
use core::ops::Range;

/// An expected offset is not trusted, so the holes of an image are at most this much larger than all the pieces.
const REACH: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Store {
    pub(crate) image: Image,
    /// The bytes of all other pieces, end to end.
    pub(crate) others: Vec<u8>,
    /// How many bytes the pieces have in all.
    pub(crate) size: usize,
    /// The pieces that have unread parts.
    pub(crate) hosts_of_hollows: Vec<usize>,
}

/// Pieces at their expected offsets.
#[derive(Default)]
pub(crate) struct Image {
    pub(crate) bytes: Vec<u8>,
    /// What they cover, in order.
    held: Vec<Range<usize>>,
    /// Whether there are other bytes than zeros between them.
    pub(super) is_painted: bool,
}

/// The bytes of a piece in a [`Store`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Stored {
    pub(super) start: usize,
    len: usize,
    pub(super) is_in_image: bool,
}

impl Stored {
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.len == 0
    }

    #[inline]
    pub(super) fn range(self) -> Range<usize> {
        self.start..self.start + self.len
    }
}

impl Store {
    /// Makes room for an image of about this size, if the allocator has it.
    #[inline]
    pub(crate) fn expect(&mut self, size: usize) {
        let image = &mut self.image.bytes;
        let _ = image.try_reserve(size.saturating_sub(image.len()));
    }

    /// Takes the bytes of a piece, with the offset that it is `expected` at if nothing may overwrite them.
    #[inline]
    pub(crate) fn add(&mut self, bytes: &[u8], expected: Option<usize>) -> Stored {
        let (Image { bytes: image, held, .. }, len) = (&mut self.image, bytes.len());
        self.size += len;
        let is_near = |start: &usize| len > 0 && (image.len()..=REACH + 2 * self.size).contains(start);
        let Some(start) = expected.filter(is_near) else {
            self.others.extend_from_slice(bytes);
            return Stored { start: self.others.len() - len, len, is_in_image: false };
        };
        match held.last_mut() {
            Some(last) if last.end == start => last.end += len,
            _ => {
                held.push(start..start + len);
                image.resize(start, 0);
            }
        }
        image.extend_from_slice(bytes);
        Stored { start, len, is_in_image: true }
    }
}

impl Image {
    /// Whether these bytes at this offset would leave its pieces as they are.
    pub(super) fn agrees(&self, offset: usize, bytes: &[u8]) -> bool {
        let (later, end) =
            (&self.held[self.held.partition_point(|held| held.end <= offset)..], offset + bytes.len());
        later.iter().take_while(|held| held.start < end).all(|held| {
            let (start, end) = (held.start.max(offset), held.end.min(end));
            self.bytes[start..end] == bytes[start - offset..end - offset]
        })
    }
}
