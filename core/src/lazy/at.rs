//! An `at` block that has not been read.

use core::ops::Range;

use super::Part;
use crate::reader::Window;
use crate::{Limits, Reader, Result};

/// An `at` block that has not been read: where it lies, and how to decode it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct At<P> {
    offset: u64,
    extent: Extent,
    limits: Limits,
    part: P,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Extent {
    /// As many bytes as reading it takes.
    #[default]
    Unknown,
    Bytes(u64),
    ToEnd,
}

impl<P: Part> At<P> {
    /// `offset` and `length` are those of the reader's `enter_at`.
    #[doc(hidden)]
    pub fn new(part: P, offset: i128, length: Option<i128>, reader: &Reader<'_, '_>) -> Result<Self> {
        // A file may be larger than memory, so this is no `usize`.
        let offset = u64::try_from(offset).or_else(|_| reader.length(offset).map(|offset| offset as u64))?;
        let extent =
            length.map_or(Extent::Unknown, |size| size.try_into().map_or(Extent::ToEnd, Extent::Bytes));
        Ok(Self { offset, extent, limits: reader.window().limits, part })
    }

    /// The offset of its first byte in the file.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Its size, if another block of its `until next` follows it in the file.
    pub fn size(&self) -> Option<u64> {
        match self.extent {
            Extent::Bytes(size) => Some(size),
            Extent::Unknown | Extent::ToEnd => None,
        }
    }

    /// Its bytes in a file of this size. Without `until next`, the block may end before the range does.
    pub fn range(&self, file_size: u64) -> Range<u64> {
        self.offset..self.size().map_or(file_size.max(self.offset), |size| self.offset.saturating_add(size))
    }

    /// Decodes it from the bytes of its [`range`](Self::range). Errors give offsets in the file.
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Result<P::Value<'a>> {
        self.decode_lent(bytes, Some(bytes))
    }

    /// Seeks to it and reads it, into a value that borrows nothing.
    #[cfg(feature = "std")]
    pub fn read_from(&self, mut source: impl std::io::Read + std::io::Seek) -> Result<P::Value<'static>> {
        // No file reaches the offsets that `seek` refuses, so such a block is cut short like any past the end.
        let end = source.seek(std::io::SeekFrom::End(0))?;
        source.seek(std::io::SeekFrom::Start(self.offset.min(end)))?;
        if self.offset > end {
            let (needed, offset) = (self.offset - end, self.offset);
            let message = format_args!("wanted offset {offset}, but there are only {end} bytes");
            return Err(self.part.locate(crate::Error::new(
                crate::ErrorKind::Incomplete { needed },
                end,
                message,
            )));
        }
        let wanted = match self.extent {
            Extent::Bytes(size) => size,
            Extent::Unknown if !P::NEEDS_END => super::FIRST_FETCH,
            Extent::Unknown | Extent::ToEnd => u64::MAX,
        };
        let growth = (self.extent == Extent::Unknown).then_some(self.limits);
        super::fetch(source, wanted, growth, |bytes| self.decode_lent(bytes, None))
    }

    fn decode_lent<'a>(&self, bytes: &[u8], lender: Option<&'a [u8]>) -> Result<P::Value<'a>> {
        let window = Window { offset: self.offset, is_whole: false, limits: self.limits };
        let value = window.read(bytes, lender, |reader| {
            let size = match self.extent {
                Extent::Unknown => return self.part.read(reader),
                Extent::Bytes(size) => size.try_into().unwrap_or(usize::MAX),
                Extent::ToEnd => reader.remaining(),
            };
            let outer = reader.enter(size)?;
            let value = self.part.read(reader)?;
            reader.leave(outer).map(|()| value)
        });
        value.map_err(|error| self.part.locate(error))
    }
}
