//! `blocks(u8)`: runs of bytes that each follow their size, up to an empty one.

use alloc::vec::Vec;

use crate::codec::{CodecError, Decoded};
use crate::int::IntFormat;

pub(super) fn decode(size: IntFormat, input: &[u8], limit: usize) -> Result<Decoded, CodecError> {
    let (mut bytes, mut rest) = (Vec::new(), input);
    loop {
        let (head, tail) = rest.split_at_checked(size.width()).ok_or(CodecError::Truncated)?;
        let length = usize::try_from(size.decode(head)).unwrap_or(usize::MAX);
        let (block, tail) = tail.split_at_checked(length).ok_or(CodecError::Truncated)?;
        rest = tail;
        if block.is_empty() {
            return Ok(Decoded { bytes, used: input.len() - rest.len() });
        }
        if bytes.len() + length > limit {
            return Err(CodecError::TooLarge);
        }
        bytes.extend_from_slice(block);
    }
}

/// Each block but the last is as large as its size can say.
pub(super) fn encode(size: IntFormat, plain: &[u8]) -> Vec<u8> {
    let most = usize::try_from(size.extend(u128::MAX)).unwrap_or(usize::MAX);
    let mut packed = Vec::with_capacity(plain.len() + (plain.len() / most + 2) * size.width());
    for block in plain.chunks(most).chain([&[][..]]) {
        packed.extend_from_slice(&size.encode(block.len() as i128)[..size.width()]);
        packed.extend_from_slice(block);
    }
    packed
}

/// Takes the bytes of a stream up to the end of the blocks, if it has so many.
pub(super) fn pass_over(size: IntFormat, next: &mut dyn FnMut() -> Option<u8>) -> Option<()> {
    loop {
        let head: Vec<u8> = (0..size.width()).map(|_| next()).collect::<Option<_>>()?;
        match size.decode(&head) {
            0 => return Some(()),
            length => (0..length).try_for_each(|_| next().map(drop))?,
        }
    }
}
