//! DEFLATE (RFC 1951), bare and in its zlib wrapper (RFC 1950).

use alloc::boxed::Box;
use alloc::vec;
#[cfg(any(feature = "deflate", feature = "zlib"))]
use alloc::vec::Vec;

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress, inflate_flags};

#[cfg(any(feature = "deflate", feature = "zlib"))]
use super::Codec;
use super::room::Room;
use super::{CodecError, Decoded};

/// zlib's own default.
pub(super) const LEVEL: u8 = 6;
const FIRST_BUFFER: usize = 4096;
/// How far back a stream may refer.
const WINDOW: usize = 1 << 15;

/// A bare DEFLATE stream, as in a ZIP entry. Other bytes may follow it in its region, and an edit keeps them.
#[cfg(feature = "deflate")]
#[derive(Debug, Clone, Copy, Default)]
pub struct Deflate;

#[cfg(feature = "deflate")]
impl Codec for Deflate {
    fn decode(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        inflate(input, Room::new(size, limit)?, 0)
    }

    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
        Ok(miniz_oxide::deflate::compress_to_vec(plain, LEVEL))
    }

    fn decode_region(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        Ok(Decoded { used: input.len(), ..self.decode(input, size, limit)? })
    }

    fn pass_over(&self, next: &mut dyn FnMut() -> Option<u8>, limit: usize) -> bool {
        take_stream(next, limit, 0);
        true
    }

    fn carry_over(&self, fresh: &[u8], old: &[u8]) -> Option<Vec<u8>> {
        after_stream(old, 0).filter(|tail| !tail.is_empty()).map(|tail| [fresh, tail].concat())
    }
}

/// A zlib stream that needs no dictionary. Its Adler-32 checksum is verified. Other bytes may follow it in its
/// region, and an edit keeps them.
#[cfg(feature = "zlib")]
#[derive(Debug, Clone, Copy, Default)]
pub struct Zlib;

#[cfg(feature = "zlib")]
impl Codec for Zlib {
    fn decode(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        inflate(input, Room::new(size, limit)?, inflate_flags::TINFL_FLAG_PARSE_ZLIB_HEADER)
    }

    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
        Ok(miniz_oxide::deflate::compress_to_vec_zlib(plain, LEVEL))
    }

    fn decode_region(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        Ok(Decoded { used: input.len(), ..self.decode(input, size, limit)? })
    }

    fn pass_over(&self, next: &mut dyn FnMut() -> Option<u8>, limit: usize) -> bool {
        take_stream(next, limit, inflate_flags::TINFL_FLAG_PARSE_ZLIB_HEADER);
        true
    }

    fn carry_over(&self, fresh: &[u8], old: &[u8]) -> Option<Vec<u8>> {
        after_stream(old, inflate_flags::TINFL_FLAG_PARSE_ZLIB_HEADER)
            .filter(|tail| !tail.is_empty())
            .map(|tail| [fresh, tail].concat())
    }
}

/// What follows the stream at the start of `input`, if that is sound. Its content is not kept.
pub(super) fn after_stream(mut input: &[u8], flags: u32) -> Option<&[u8]> {
    let (mut state, mut window, mut at) = (Box::<DecompressorOxide>::default(), vec![0; WINDOW], 0);
    loop {
        let (status, taken, written) = decompress(&mut state, input, &mut window, at, flags);
        (input, at) = (input.get(taken..)?, (at + written) % WINDOW);
        if status != TINFLStatus::HasMoreOutput {
            return (status == TINFLStatus::Done).then_some(input);
        }
    }
}

/// Takes the bytes of one stream, if it is sound and within the limit.
pub(super) fn take_stream(next: &mut dyn FnMut() -> Option<u8>, limit: usize, flags: u32) -> Option<()> {
    let (mut state, mut window, mut size) = (Box::<DecompressorOxide>::default(), vec![0; WINDOW], 0);
    let (flags, mut byte) = (flags | inflate_flags::TINFL_FLAG_HAS_MORE_INPUT, None);
    while size <= limit {
        let (status, taken, written) =
            decompress(&mut state, byte.as_slice(), &mut window, size % WINDOW, flags);
        size += written;
        byte = match status {
            TINFLStatus::NeedsMoreInput => Some(next()?),
            TINFLStatus::HasMoreOutput => byte.filter(|_| taken == 0),
            _ => return (status == TINFLStatus::Done).then_some(()),
        };
    }
    None
}

/// Inflates into a buffer that grows with the output, so a false size allocates nothing.
pub(super) fn inflate(input: &[u8], room: Room, flags: u32) -> Result<Decoded, CodecError> {
    let flags = flags | inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
    // The spare byte lets a stream that fills its room reach its end marker.
    let capacity = room.most().saturating_add(1);
    let mut state = Box::<DecompressorOxide>::default();
    let mut bytes = vec![0; FIRST_BUFFER.min(capacity)];
    let (mut used, mut filled) = (0, 0);
    loop {
        let rest = input.get(used..).unwrap_or_default();
        let (status, taken, written) = decompress(&mut state, rest, &mut bytes, filled, flags);
        used += taken;
        filled += written;
        match status {
            TINFLStatus::Done => {
                bytes.truncate(filled);
                bytes.shrink_to_fit();
                return room.accept(bytes, used);
            }
            TINFLStatus::HasMoreOutput if bytes.len() == capacity => return Err(room.exceeded()),
            TINFLStatus::HasMoreOutput => {
                let grown = bytes.len().saturating_mul(2).min(capacity);
                bytes.try_reserve_exact(grown - bytes.len()).map_err(|_| CodecError::TooLarge)?;
                bytes.resize(grown, 0);
            }
            TINFLStatus::NeedsMoreInput | TINFLStatus::FailedCannotMakeProgress => {
                return Err(CodecError::Truncated);
            }
            TINFLStatus::Adler32Mismatch => {
                return Err(CodecError::Invalid("the stream's Adler-32 checksum does not match".into()));
            }
            _ => return Err(CodecError::Invalid("the stream is damaged, or in another encoding".into())),
        }
    }
}
