//! Reading a file piece by piece.
//!
//! With the `lazy` option, a spec also gets a module `lazy` of types for reading alone. In them an `at` block is
//! an [`At`], and a loop or an array that runs to the end of its region is an [`Items`]. [`Open`] reads the rest.

mod at;
mod items;

pub use at::At;
pub use items::{Items, Iter};

use crate::reader::Window;
use crate::{Error, Limits, Reader, Result};

/// A record of a `lazy` module that needs no context.
pub trait Open<'a>: Sized {
    /// Whether reading it needs to know where the input ends.
    #[doc(hidden)]
    const NEEDS_END: bool;

    #[doc(hidden)]
    fn read(reader: &mut Reader<'a, '_>) -> Result<Self>;

    /// Reads it from the first bytes of a file. If they are too few, the error says how many more are needed.
    ///
    /// Whatever in it runs to the end of the file takes `bytes` for all of the file.
    fn open_bytes(bytes: &'a [u8]) -> Result<Self> {
        Self::open_bytes_with(bytes, Limits::default())
    }

    /// As [`open_bytes`](Self::open_bytes), with limits, which then also hold for each of its parts.
    fn open_bytes_with(bytes: &'a [u8], limits: Limits) -> Result<Self> {
        Window { offset: 0, is_whole: false, limits }.read(bytes, Some(bytes), Self::read)
    }

    /// Reads it from a source that stands at the start of a file, and takes about as much of that as it needs.
    #[cfg(feature = "std")]
    fn open(source: impl std::io::Read) -> Result<Self> {
        Self::open_with(source, Limits::default())
    }

    /// As [`open`](Self::open), with limits, which then also hold for each of its parts.
    #[cfg(feature = "std")]
    fn open_with(source: impl std::io::Read, limits: Limits) -> Result<Self> {
        let window = Window { offset: 0, is_whole: false, limits };
        let first = if Self::NEEDS_END { u64::MAX } else { FIRST_FETCH };
        fetch(source, first, Some(limits), |bytes| window.read(bytes, None, Self::read))
    }
}

/// What an [`At`] or an [`Items`] holds, with all that it needs of the fields before it. sniff generates these.
pub trait Part: Default {
    /// The content of the block, or one item. It may borrow from bytes that live for `'a`.
    type Value<'a>;

    /// As for [`Open`].
    #[doc(hidden)]
    const NEEDS_END: bool;

    #[doc(hidden)]
    fn read<'a>(&self, reader: &mut Reader<'a, '_>) -> Result<Self::Value<'a>>;

    /// Puts the part's place in its record in front of an error's path.
    #[doc(hidden)]
    fn locate(&self, error: Error) -> Error;
}

/// How much to fetch of something whose size shows only as it is read.
#[cfg(feature = "std")]
const FIRST_FETCH: u64 = 4096;

/// Decodes the next `wanted` bytes. Within the limits of `growth`, it tries again with more until they are enough. The amount
/// at least doubles, so that all the tries cost no more than twice the last.
#[cfg(feature = "std")]
fn fetch<T>(
    mut source: impl std::io::Read,
    mut wanted: u64,
    growth: Option<Limits>,
    decode: impl Fn(&[u8]) -> Result<T>,
) -> Result<T> {
    use std::io::Read;

    let mut bytes = alloc::vec::Vec::new();
    loop {
        let room = growth.map_or(u64::MAX, |limits| (limits.input - bytes.len()) as u64);
        wanted = wanted.min(room.saturating_add(1));
        let has_ended = (source.by_ref().take(wanted).read_to_end(&mut bytes)? as u64) < wanted;
        if let Some(limits) = growth.filter(|limits| bytes.len() > limits.input) {
            return Err(crate::stream::too_long(limits.input));
        }
        let result = decode(&bytes);
        match result.as_ref().map_err(Error::kind) {
            Err(crate::ErrorKind::Incomplete { needed }) if growth.is_some() && !has_ended => {
                wanted = needed.max(bytes.len() as u64);
            }
            _ => return result,
        }
    }
}
