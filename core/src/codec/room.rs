//! How much a stream may decode to.

use alloc::format;
use alloc::vec::Vec;

use super::{CodecError, Decoded};

/// The output that a decoder may produce: exactly the stated size if there is one, and never past the limit.
#[derive(Clone, Copy)]
pub(super) struct Room {
    size: Option<usize>,
    limit: usize,
}

impl Room {
    pub(super) fn new(size: Option<usize>, limit: usize) -> Result<Self, CodecError> {
        match size {
            Some(size) if size > limit => Err(CodecError::TooLarge),
            _ => Ok(Self { size, limit }),
        }
    }

    pub(super) fn most(self) -> usize {
        self.size.unwrap_or(self.limit)
    }

    /// The error for a stream that holds more than [`most`](Self::most).
    pub(super) fn exceeded(self) -> CodecError {
        match self.size {
            Some(size) => {
                CodecError::Invalid(format!("the stream decodes to more than the stated {size} bytes"))
            }
            None => CodecError::TooLarge,
        }
    }

    /// Decodes streams with `one` until `is_over` says so of the rest, which then counts as used.
    #[cfg(any(feature = "gzip", feature = "zstd"))]
    pub(super) fn series(
        self,
        input: &[u8],
        one: fn(&[u8], Self) -> Result<Decoded, CodecError>,
        is_over: fn(&[u8]) -> bool,
    ) -> Result<Decoded, CodecError> {
        let stream = |from: usize, made: usize| {
            let result = one(&input[from..], Self { size: None, limit: self.most().saturating_sub(made) });
            result.map_err(|error| if error == CodecError::TooLarge { self.exceeded() } else { error })
        };
        let Decoded { mut bytes, mut used } = stream(0, 0)?;
        while !is_over(&input[used..]) {
            let next = stream(used, bytes.len())?;
            bytes.try_reserve(next.bytes.len()).map_err(|_| CodecError::TooLarge)?;
            bytes.extend_from_slice(&next.bytes);
            used += next.used;
        }
        self.accept(bytes, input.len())
    }

    /// Accepts the output of a stream that has ended after `used` bytes.
    pub(super) fn accept(self, bytes: Vec<u8>, used: usize) -> Result<Decoded, CodecError> {
        let found = bytes.len();
        match self.size {
            _ if found > self.most() => Err(self.exceeded()),
            Some(size) if found < size => Err(CodecError::Invalid(format!(
                "the stream decodes to {found} bytes, not the stated {size}"
            ))),
            _ => Ok(Decoded { bytes, used }),
        }
    }
}

/// Takes so many bytes, and gives the first four as a little-endian number.
#[cfg(any(feature = "gzip", feature = "zstd"))]
pub(super) fn take(next: &mut dyn FnMut() -> Option<u8>, count: usize) -> Option<usize> {
    (0..count).try_fold(0, |number, place| {
        next().map(|byte| if place < 4 { number | usize::from(byte) << (8 * place) } else { number })
    })
}
