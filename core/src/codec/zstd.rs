//! Zstandard (RFC 8878).

use alloc::string::ToString;
use alloc::vec::Vec;

use ruzstd::decoding::errors::FrameDecoderError;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use ruzstd::io::{Error, Read};

use super::room::{Room, take};
use super::{Codec, CodecError, Decoded};

/// How many bytes are decoded between two drains.
const STEP: usize = 1 << 20;
const MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// The magic numbers of the frames that hold no content, less their lowest four bits.
const SKIPPABLE: u32 = 0x184d_2a50;
/// Where a frame has its descriptor, and the bits of that byte.
const DESCRIPTOR: usize = 4;
const HAS_CHECKSUM: u8 = 1 << 2;
const RESERVED: u8 = 1 << 3;
const STATES_SIZE: u8 = 0b111 << 5;
/// How the seekable format's table of frames ends.
const SEEK_TABLE_END: [u8; 4] = 0x8f92_eab1_u32.to_le_bytes();

/// A Zstandard frame that needs no dictionary, after any skippable frames, or in a region a series of both kinds.
/// Sizes and checksums are verified where a frame has them.
///
/// A window of more than 128 MiB is refused, as the reference decoder does by default. An edit gives one frame. It
/// keeps the skippable frames, but for those that index the old ones: a seek table, and pzstd's sizes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Zstd;

impl Codec for Zstd {
    fn decode(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        frame(input, Room::new(size, limit)?)
    }

    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
        let packed = compress_to_vec(plain, CompressionLevel::Fastest);
        // When a block does not shrink, the encoder drops it with its Huffman table, which a later block may
        // still refer to. That takes data that hardly shrinks, so storing it costs little.
        let is_sound = self.decode(&packed, None, plain.len()).is_ok_and(|back| back.bytes == plain);
        Ok(if is_sound { packed } else { compress_to_vec(plain, CompressionLevel::Uncompressed) })
    }

    fn decode_region(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        let room = Room::new(size, limit)?;
        if self.skips(input) {
            return room.accept(Vec::new(), input.len());
        }
        room.series(input, frame, |rest| rest.is_empty() || Self.skips(rest))
    }

    fn pass_over(&self, next: &mut dyn FnMut() -> Option<u8>, _: usize) -> bool {
        take_frame(next);
        true
    }

    fn skips(&self, tail: &[u8]) -> bool {
        skippable(tail).last().is_some_and(|(_, rest)| rest.is_empty())
    }

    fn carry_over(&self, fresh: &[u8], mut old: &[u8]) -> Option<Vec<u8>> {
        let (mut kept, mut fresh) = (Vec::new(), Some(fresh));
        while !old.is_empty() {
            let Some((skipped, rest)) = skippable(old).next() else {
                kept.extend(fresh.take().unwrap_or_default());
                old = after_frame(old)?;
                continue;
            };
            let next_size = after_frame(rest).map(|after| ((rest.len() - after.len()) as u32).to_le_bytes());
            if !skipped.ends_with(&SEEK_TABLE_END) && next_size.is_none_or(|size| skipped[8..] != size) {
                kept.extend(skipped);
            }
            old = rest;
        }
        kept.extend(fresh.unwrap_or_default());
        Some(kept)
    }
}

fn frame(input: &[u8], room: Room) -> Result<Decoded, CodecError> {
    let start = skippable(input).last().map_or(input, |(_, rest)| rest);
    if is_skippable(start) {
        return Err(CodecError::Truncated);
    }
    if start.first_chunk().is_some_and(|found| *found != MAGIC) {
        return Err(CodecError::Invalid("a frame does not start with the magic number 28 b5 2f fd".into()));
    }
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

fn is_skippable(input: &[u8]) -> bool {
    input.first_chunk().is_some_and(|magic| u32::from_le_bytes(*magic) & !0xf == SKIPPABLE)
}

/// The whole skippable frames at the start of `input`, each with what follows it.
fn skippable(mut input: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    core::iter::from_fn(move || {
        let length = input.get(4..).filter(|_| is_skippable(input))?.first_chunk()?;
        let length = usize::try_from(u32::from_le_bytes(*length)).ok()?;
        let (skipped, rest) = input.split_at_checked(length.checked_add(8)?)?;
        input = rest;
        Some((skipped, rest))
    })
}

/// What follows the frame at the start of `input`, by the sizes of its blocks.
fn after_frame(input: &[u8]) -> Option<&[u8]> {
    let mut rest = input;
    FrameDecoder::new().init(&mut rest).ok()?;
    loop {
        let (&[low, middle, high], content) = rest.split_first_chunk()?;
        let header = u32::from_le_bytes([low, middle, high, 0]);
        let is_run = header >> 1 & 3 == 1;
        rest = content.get(if is_run { 1 } else { header as usize >> 3 }..)?;
        if header & 1 != 0 {
            return rest.get(if input.get(DESCRIPTOR)? & HAS_CHECKSUM != 0 { 4 } else { 0 }..);
        }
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

/// Takes the bytes of one frame, with the skippable ones before it.
fn take_frame(next: &mut dyn FnMut() -> Option<u8>) -> Option<()> {
    let mut magic = take(next, 4)? as u32;
    while magic & !0xf == SKIPPABLE {
        let size = take(next, 4)?;
        take(next, size)?;
        magic = take(next, 4)? as u32;
    }
    let descriptor = (magic.to_le_bytes() == MAGIC).then(&mut *next)??;
    let is_one_segment = usize::from(descriptor >> 5 & 1);
    let content_size = [is_one_segment, 2, 4, 8][usize::from(descriptor >> 6)];
    take(next, 1 - is_one_segment + [0, 1, 2, 4][usize::from(descriptor & 3)] + content_size)?;
    loop {
        let block = take(next, 3)?;
        let is_one_byte_repeated = block >> 1 & 3 == 1;
        take(next, if is_one_byte_repeated { 1 } else { block >> 3 })?;
        if block & 1 == 1 {
            return take(next, if descriptor & HAS_CHECKSUM != 0 { 4 } else { 0 }).map(drop);
        }
    }
}
