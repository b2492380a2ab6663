//! Zstandard (RFC 8878).

use alloc::string::ToString;
use alloc::vec::Vec;

use ruzstd::decoding::errors::FrameDecoderError;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use ruzstd::io::{Error, Read};

use super::room::Room;
use super::{Codec, CodecError, Decoded};

/// How many bytes are decoded between two drains.
const STEP: usize = 1 << 20;
/// The magic numbers of the frames that hold no content, less their lowest four bits.
const SKIPPABLE: u32 = 0x184d_2a50;
/// Where a frame has its descriptor, and the bits of that byte.
const DESCRIPTOR: usize = 4;
const RESERVED: u8 = 1 << 3;
const STATES_SIZE: u8 = 0b111 << 5;

/// One Zstandard frame that needs no dictionary, after any skippable frames. Its size and its checksum are
/// verified if it has them.
///
/// A window of more than 128 MiB is refused, as the reference decoder does by default. A file may be a series of
/// frames, which a spec reads with a loop.
#[derive(Debug, Clone, Copy, Default)]
pub struct Zstd;

impl Codec for Zstd {
    fn decode(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        let room = Room::new(size, limit)?;
        let start = after_skippable(input).ok_or(CodecError::Truncated)?;
        let (mut source, mut frame) = (Source { rest: start, ran_out: false }, FrameDecoder::new());
        frame.init(&mut source).map_err(|error| source.blame(&error))?;
        // The decoder checks neither the reserved bit nor the size.
        let descriptor = start.get(DESCRIPTOR).copied().unwrap_or_default();
        if descriptor & RESERVED != 0 {
            return Err(CodecError::Invalid("the stream's header sets a reserved flag".into()));
        }
        let stated = (descriptor & STATES_SIZE != 0).then(|| frame.content_size());
        if stated.is_some_and(|stated| stated > room.most() as u64) {
            return Err(room.exceeded());
        }
        let bytes = decode_blocks(&mut frame, &mut source, room)?;
        if stated.is_some_and(|stated| stated != bytes.len() as u64) {
            return Err(CodecError::Invalid("the size in the stream's header does not match".into()));
        }
        if frame.get_checksum_from_data().is_some_and(|sum| Some(sum) != frame.get_calculated_checksum()) {
            return Err(CodecError::Invalid("the stream's checksum does not match".into()));
        }
        room.accept(bytes, input.len() - source.rest.len())
    }

    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
        let packed = compress_to_vec(plain, CompressionLevel::Fastest);
        // When a block does not shrink, the encoder drops it with its Huffman table, which a later block may
        // still refer to. That takes data that hardly shrinks, so storing it costs little.
        let is_sound = self.decode(&packed, None, plain.len()).is_ok_and(|back| back.bytes == plain);
        Ok(if is_sound { packed } else { compress_to_vec(plain, CompressionLevel::Uncompressed) })
    }
}

fn after_skippable(mut input: &[u8]) -> Option<&[u8]> {
    loop {
        let (magic, rest) = input.split_first_chunk()?;
        if u32::from_le_bytes(*magic) & !0xf != SKIPPABLE {
            return Some(input);
        }
        let (length, rest) = rest.split_first_chunk()?;
        input = rest.get(usize::try_from(u32::from_le_bytes(*length)).ok()?..)?;
    }
}

/// The decoder panics if its own buffer cannot grow, so it is drained as it goes.
fn decode_blocks(frame: &mut FrameDecoder, source: &mut Source, room: Room) -> Result<Vec<u8>, CodecError> {
    // The decoder holds a whole window back, so `least` counts what it has made.
    let (mut bytes, mut least) = (Vec::new(), 0);
    loop {
        let step = (room.most() - least).saturating_add(1).min(STEP);
        let strategy = BlockDecodingStrategy::UptoBytes(step);
        let finished = frame.decode_blocks(&mut *source, strategy).map_err(|error| source.blame(&error))?;
        let part = frame.collect().unwrap_or_default();
        least = (least + step).max(bytes.len() + part.len());
        if !finished && least > room.most() {
            return Err(room.exceeded());
        }
        bytes.try_reserve(part.len()).map_err(|_| CodecError::TooLarge)?;
        bytes.extend_from_slice(&part);
        if finished {
            return Ok(bytes);
        }
    }
}

/// Input that remembers running out, which the decoder reports in many different errors.
struct Source<'a> {
    rest: &'a [u8],
    ran_out: bool,
}

impl Source<'_> {
    fn blame(&self, error: &FrameDecoderError) -> CodecError {
        if self.ran_out { CodecError::Truncated } else { CodecError::Invalid(error.to_string()) }
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Error> {
        self.ran_out |= buffer.len() > self.rest.len();
        self.rest.read(buffer)
    }
}
