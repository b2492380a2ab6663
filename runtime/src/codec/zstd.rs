//! Zstandard (RFC 8878).

use alloc::string::ToString;
use alloc::vec::Vec;

use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use ruzstd::io::{Error, Read};

use super::room::Room;
use super::{Codec, CodecError, Decoded};

/// How many bytes are decoded between two drains.
const STEP: usize = 1 << 20;

/// One Zstandard frame that needs no dictionary. Its checksum, if it has one, is verified.
#[derive(Debug, Clone, Copy, Default)]
pub struct Zstd;

impl Codec for Zstd {
    fn decode(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        let room = Room::new(size, limit)?;
        let mut source = Source { rest: input, ran_out: false };
        let mut frame = FrameDecoder::new();
        let (mut started, mut bytes, mut least) = (frame.init(&mut source), Vec::new(), 0);
        // The decoder panics if its own buffer cannot grow, so it is drained as it goes. It holds a whole window
        // back, so `least` counts what it has made.
        loop {
            let step = (room.most() - least).saturating_add(1).min(STEP);
            let strategy = BlockDecodingStrategy::UptoBytes(step);
            let finished = match started.and_then(|()| frame.decode_blocks(&mut source, strategy)) {
                Ok(finished) => finished,
                Err(_) if source.ran_out => return Err(CodecError::Truncated),
                Err(error) => return Err(CodecError::Invalid(error.to_string())),
            };
            let part = frame.collect().unwrap_or_default();
            (started, least) = (Ok(()), (least + step).max(bytes.len() + part.len()));
            if !finished && least > room.most() {
                return Err(room.exceeded());
            }
            bytes.try_reserve(part.len()).map_err(|_| CodecError::TooLarge)?;
            bytes.extend_from_slice(&part);
            if finished {
                break;
            }
        }
        if frame.get_checksum_from_data().is_some_and(|sum| Some(sum) != frame.get_calculated_checksum()) {
            return Err(CodecError::Invalid("the stream's checksum does not match".into()));
        }
        room.accept(bytes, input.len() - source.rest.len())
    }

    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
        Ok(compress_to_vec(plain, CompressionLevel::Fastest))
    }
}

/// Input that remembers running out, which the decoder reports in many different errors.
struct Source<'a> {
    rest: &'a [u8],
    ran_out: bool,
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Error> {
        self.ran_out |= buffer.len() > self.rest.len();
        self.rest.read(buffer)
    }
}
