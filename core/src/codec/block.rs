//! Block codecs, which take their whole region and decode into a buffer of the stated size.

use alloc::string::ToString;
use alloc::vec;
use alloc::vec::Vec;

use super::room::Room;
use super::{Codec, CodecError, Decoded};

/// In both encodings, one more length byte adds at most 255 bytes of output.
const MAX_RATIO: usize = 256;

/// One LZ4 block, with no frame around it.
#[cfg(feature = "lz4")]
#[derive(Debug, Clone, Copy, Default)]
pub struct Lz4;

#[cfg(feature = "lz4")]
impl Codec for Lz4 {
    fn decode(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        use lz4_flex::block::DecompressError::{ExpectedAnotherByte, LiteralOutOfBounds, OutputTooSmall};

        let room = Room::new(size, limit)?;
        decode_block(input, room, |output| {
            lz4_flex::block::decompress_into(input, output).map_err(|error| match error {
                OutputTooSmall { .. } => room.exceeded(),
                ExpectedAnotherByte | LiteralOutOfBounds => CodecError::Truncated,
                other => CodecError::Invalid(other.to_string()),
            })
        })
    }

    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
        Ok(lz4_flex::block::compress(plain))
    }
}

/// One LZO1X block.
#[cfg(feature = "lzo")]
#[derive(Debug, Clone, Copy, Default)]
pub struct Lzo;

#[cfg(feature = "lzo")]
impl Codec for Lzo {
    fn decode(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        let room = Room::new(size, limit)?;
        decode_block(input, room, |output| {
            lzokay::decompress::decompress(input, output).map_err(|error| match error {
                lzokay::Error::OutputOverrun => room.exceeded(),
                lzokay::Error::InputOverrun => CodecError::Truncated,
                other => CodecError::Invalid(alloc::format!("the stream is damaged ({other})")),
            })
        })
    }

    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
        if plain.is_empty() {
            // The end marker alone. lzokay puts a run of no literals before it, which no decoder takes.
            return Ok(vec![0x11, 0, 0]);
        }
        lzokay::compress::compress(plain).map_err(|error| CodecError::Invalid(error.to_string()))
    }
}

/// Runs `fill`, which returns how much it wrote, on a buffer no larger than `input` could fill.
fn decode_block(
    input: &[u8],
    room: Room,
    fill: impl FnOnce(&mut [u8]) -> Result<usize, CodecError>,
) -> Result<Decoded, CodecError> {
    let mut bytes = vec![0; room.most().min(input.len().saturating_mul(MAX_RATIO))];
    let filled = fill(&mut bytes)?;
    bytes.truncate(filled);
    room.accept(bytes, input.len())
}
