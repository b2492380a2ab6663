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

/// A bare DEFLATE stream, as in a ZIP entry.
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
}

/// A zlib stream that needs no dictionary. Its Adler-32 checksum is verified.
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
