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
