//! The built-in codecs that take arguments. None compresses, so none needs a feature.

mod blocks;
mod stuffed;

use alloc::vec::Vec;

pub(crate) use stuffed::Stuffing;

use crate::charset;
use crate::codec::{Codec, CodecError, Decoded};
use crate::int::{IntFormat, Order};

/// A codec with its arguments.
#[derive(Clone)]
pub struct Transform(pub(crate) Kind);

#[derive(Clone)]
pub(crate) enum Kind {
    Xor(Vec<u8>),
    Given(Vec<u8>),
    RotateLeft(u32),
    Charset(&'static str),
    Terminated { end: End, consume: bool, required: bool },
    Padded { size: usize, pad: Option<u8>, end: End },
    Blocks(IntFormat),
    Stuffed(Stuffing),
    // The reader and the writer see to these two themselves.
    Piece { started: bool, most: usize, step: usize },
    Joined { started: bool },
}

/// A terminator, which counts only at a multiple of its own length.
#[derive(Clone)]
pub(crate) struct End {
    bytes: Vec<u8>,
    include: bool,
}

/// Each byte XOR the next of a key that repeats.
#[inline]
pub fn xor(key: &[u8]) -> Transform {
    Transform(Kind::Xor(key.to_vec()))
}

/// These bytes, for none on the wire.
#[inline]
pub fn given(bytes: &[u8]) -> Transform {
    Transform(Kind::Given(bytes.to_vec()))
}

/// The bits of each byte, rotated.
#[inline]
pub fn rotate_left(bits: i128) -> Transform {
    Transform(Kind::RotateLeft(bits.rem_euclid(8) as u32))
}

/// Text in the named encoding, as UTF-8.
#[inline]
pub fn charset(encoding: &'static str) -> Transform {
    Transform(Kind::Charset(encoding))
}

/// The bytes before a terminator. It may be `include`d in them, be left for the next field if it is not
/// `consume`d, and be missing at the end if it is not `required`.
#[inline]
pub fn terminated(terminator: &[u8], include: bool, consume: bool, required: bool) -> Transform {
    Transform(Kind::Terminated { end: End { bytes: terminator.to_vec(), include }, consume, required })
}

/// The bytes before a terminator or, if there is none, before the trailing `pad` bytes. Either may be empty.
/// Encoding fills them out to `size`.
#[inline]
pub fn padded(size: i128, pad: &[u8], terminator: &[u8], include: bool) -> Transform {
    let (size, end) = (usize::try_from(size).unwrap_or(0), End { bytes: terminator.to_vec(), include });
    Transform(Kind::Padded { size, pad: pad.first().copied(), end })
}

/// Blocks that each follow their size, which is an unsigned integer of so many bits.
#[inline]
pub fn blocks(bits: i128, big: bool) -> Transform {
    Transform(Kind::Blocks(IntFormat::unsigned(bits as u8, if big { Order::Big } else { Order::Little })))
}

/// Bytes in which the first of each pair of `forms` is spelled as the second.
pub fn stuffed(forms: &[&[u8]]) -> Transform {
    Transform(Kind::Stuffed(Stuffing::new(forms)))
}

/// A piece of content, which may have `started`. A fresh one has a multiple of `step` bytes, up to `most`.
#[inline]
pub fn piece(started: bool, most: i128, step: i128) -> Transform {
    let [most, step] = [most, step].map(|size| usize::try_from(size).unwrap_or(usize::MAX));
    Transform(Kind::Piece { started, most, step: step.max(1) })
}

/// The content of the pieces, of which there are none unless it has `started`.
#[inline]
pub fn joined(started: bool) -> Transform {
    Transform(Kind::Joined { started })
}

impl Transform {
    /// Whether encoding gives these bytes again, so that they need not be kept.
    pub(crate) fn is_usual(&self, packed: &[u8], plain: &[u8]) -> bool {
        matches!(self.0, Kind::Blocks(_) | Kind::Stuffed(_))
            && self.encode(plain).is_ok_and(|own| own == packed)
    }

    /// Whether it is up to what follows these packed bytes that reading stops after them.
    pub(crate) fn is_open_ended(&self, packed: &[u8]) -> bool {
        match &self.0 {
            Kind::Stuffed(_) => true,
            Kind::Terminated { end, .. } => end.find(packed).is_none(),
            _ => false,
        }
    }

    /// Whether reading `input` takes `packed` bytes, and makes `plain` bytes of them.
    pub(crate) fn stops_after(&self, input: &[u8], packed: usize, plain: usize) -> bool {
        match &self.0 {
            Kind::Stuffed(stuffing) => stuffing.stops_after(input, packed),
            _ => self
                .decode(input, None, plain)
                .is_ok_and(|back| (back.used, back.bytes.len()) == (packed, plain)),
        }
    }
}

impl End {
    #[inline]
    fn find(&self, bytes: &[u8]) -> Option<usize> {
        let width = self.bytes.len();
        bytes.chunks_exact(width.max(1)).position(|unit| unit == self.bytes).map(|index| index * width)
    }

    /// The size of the content, given the offset of the terminator.
    #[inline]
    fn content(&self, offset: usize) -> usize {
        offset + if self.include { self.bytes.len() } else { 0 }
    }
}

/// Padding is made up from a number, so it is bounded.
const MOST_PADDING: usize = 1 << 24;

impl Codec for Transform {
    #[inline]
    fn decode(&self, input: &[u8], _: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        let all = input.len();
        let (bytes, used) = match &self.0 {
            Kind::Xor(key) => (
                input.iter().zip(key.iter().cycle().chain([0].iter().cycle())).map(|(a, b)| a ^ b).collect(),
                all,
            ),
            Kind::Given(bytes) => (bytes.clone(), 0),
            Kind::RotateLeft(bits) => (input.iter().map(|byte| byte.rotate_left(*bits)).collect(), all),
            Kind::Charset(encoding) => {
                (charset::decode(input, encoding).map_err(invalid)?.into_owned().into(), all)
            }
            Kind::Terminated { end, consume, required } => match end.find(input) {
                Some(at) => {
                    (input[..end.content(at)].to_vec(), at + if *consume { end.bytes.len() } else { 0 })
                }
                None if *required => return Err(CodecError::Truncated),
                None => (input.to_vec(), all),
            },
            Kind::Padded { pad, end, .. } => {
                let unpadded = || all - input.iter().rev().take_while(|&&byte| Some(byte) == *pad).count();
                (input[..end.find(input).map_or_else(unpadded, |at| end.content(at))].to_vec(), all)
            }
            Kind::Blocks(size) => return blocks::decode(*size, input, limit),
            Kind::Stuffed(stuffing) => stuffing.decode(input, true),
            Kind::Piece { .. } | Kind::Joined { .. } => (input.to_vec(), all),
        };
        if bytes.len() > limit { Err(CodecError::TooLarge) } else { Ok(Decoded { bytes, used }) }
    }

    #[inline]
    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
        let mut packed = plain.to_vec();
        // What stands after the packed bytes for reading to find.
        let mut next: &[u8] = &[];
        match &self.0 {
            Kind::Xor(_) => return self.decode(plain, None, usize::MAX).map(|decoded| decoded.bytes),
            Kind::Blocks(size) => return Ok(blocks::encode(*size, plain)),
            Kind::Stuffed(stuffing) => return stuffing.encode(plain),
            Kind::Piece { .. } | Kind::Joined { .. } => {}
            Kind::Given(bytes) if bytes == plain => return Ok(Vec::new()),
            Kind::Given(_) => return Err(invalid("it differs from the bytes that are given")),
            Kind::RotateLeft(bits) => return Ok(plain.iter().map(|byte| byte.rotate_right(*bits)).collect()),
            Kind::Charset(encoding) => {
                let text = str::from_utf8(plain)
                    .map_err(|_| invalid("only UTF-8 can be put in another encoding"))?;
                return charset::encode(text, encoding).map_err(invalid);
            }
            Kind::Terminated { end, consume, .. } => match (end.include, consume) {
                (true, true) => {}
                (false, true) => packed.extend(&end.bytes),
                (false, false) => next = &end.bytes,
                (true, false) if plain.ends_with(&end.bytes) => {
                    packed.truncate(plain.len() - end.bytes.len());
                    next = &end.bytes;
                }
                (true, false) => {}
            },
            Kind::Padded { size, pad, end } => {
                if *size > plain.len() + MOST_PADDING {
                    return Err(invalid("it would need over 16 MiB of padding"));
                }
                if !end.include && plain.len() + end.bytes.len() <= *size {
                    packed.extend(&end.bytes);
                }
                packed.resize(packed.len().max(*size), pad.unwrap_or(0));
            }
        }
        let back = self.decode(&[&packed, next].concat(), None, usize::MAX);
        match back {
            Ok(back) if back.bytes == plain => Ok(packed),
            _ => Err(invalid("reading would not stop where it ends: see to its terminator and its padding")),
        }
    }

    /// Some writers escape only what they must, so in a region of its own nothing ends stuffed bytes.
    fn decode_region(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        let Kind::Stuffed(stuffing) = &self.0 else { return self.decode(input, size, limit) };
        let (bytes, used) = stuffing.decode(input, false);
        if bytes.len() > limit { Err(CodecError::TooLarge) } else { Ok(Decoded { bytes, used }) }
    }

    fn pass_over(&self, next: &mut dyn FnMut() -> Option<u8>, _: usize) -> bool {
        match &self.0 {
            Kind::Blocks(size) => blocks::pass_over(*size, next),
            Kind::Stuffed(stuffing) => stuffing.pass_over(next),
            _ => return false,
        };
        true
    }

    fn as_transform(&self) -> Option<&Transform> {
        Some(self)
    }

    /// What followed the terminator keeps its distance from the end, as far as it fits.
    fn carry_over(&self, fresh: &[u8], old: &[u8]) -> Option<Vec<u8>> {
        let Kind::Padded { pad, end, .. } = &self.0 else { return None };
        let after = |bytes| end.find(bytes).map(|at| at + end.bytes.len());
        let leftovers =
            Some(&old[after(old)?..]).filter(|rest| rest.iter().any(|&byte| byte != pad.unwrap_or(0)))?;
        let room =
            if fresh.is_empty() { leftovers.len() } else { leftovers.len().min(fresh.len() - after(fresh)?) };
        Some([&fresh[..fresh.len().saturating_sub(room)], &leftovers[leftovers.len() - room..]].concat())
    }
}

#[inline]
fn invalid(why: &str) -> CodecError {
    CodecError::Invalid(why.into())
}
