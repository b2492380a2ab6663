//! Bytes that share their buffer, so that reading a field copies nothing.

use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

/// All or part of a shared buffer. It takes two words, to keep a [`Value`](super::Value) at three.
#[derive(Clone)]
pub struct Blob {
    buffer: Rc<Vec<u8>>,
    start: u32,
    /// [`WHOLE`] stands for a buffer of any size.
    length: u32,
}

const WHOLE: u32 = u32::MAX;

impl Blob {
    /// Its bytes, to change. They are copied if they are shared.
    pub(super) fn to_mut(&mut self) -> &mut Vec<u8> {
        if self.length != WHOLE {
            *self = self.to_vec().into();
        }
        Rc::make_mut(&mut self.buffer)
    }

    /// The same bytes as `part`, which are shared if they lie in the first 4 GiB of this buffer.
    #[inline]
    pub(super) fn share(&self, part: &[u8]) -> Self {
        let start = part.as_ptr().addr().wrapping_sub(self.buffer.as_ptr().addr());
        match start.checked_add(part.len()) {
            Some(end) if end <= self.buffer.len() && end < WHOLE as usize => {
                Self { buffer: self.buffer.clone(), start: start as u32, length: part.len() as u32 }
            }
            _ => part.into(),
        }
    }
}

impl From<Blob> for Vec<u8> {
    /// It copies only what is still shared.
    fn from(blob: Blob) -> Self {
        if blob.length == WHOLE { Rc::unwrap_or_clone(blob.buffer) } else { blob.to_vec() }
    }
}

impl Deref for Blob {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self.length {
            WHOLE => &self.buffer,
            length => &self.buffer[self.start as usize..][..length as usize],
        }
    }
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self { buffer: Rc::new(bytes), start: 0, length: WHOLE }
    }
}

impl From<&[u8]> for Blob {
    fn from(bytes: &[u8]) -> Self {
        bytes.to_vec().into()
    }
}

impl Default for Blob {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "b\"{}\"", self.escape_ascii())
    }
}
