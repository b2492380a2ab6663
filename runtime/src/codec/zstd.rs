//! Zstandard (RFC 8878).

use alloc::string::ToString;
use alloc::vec::Vec;

use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use ruzstd::io::{Error, Read};

use super::room::Room;
use super::{Codec, CodecError, Decoded};

/// One Zstandard frame that needs no dictionary. Its checksum, if it has one, is verified.
#[derive(Debug, Clone, Copy, Default)]
pub struct Zstd;

impl Codec for Zstd {
    fn decode(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        let room = Room::new(size, limit)?;
        let mut source = Source { rest: input, ran_out: false };
        let mut frame = FrameDecoder::new();
        // The decoder holds a whole window back, so it is told where to stop rather than drained as it goes.
        let until_too_large = BlockDecodingStrategy::UptoBytes(room.most().saturating_add(1));
        match frame.init(&mut source).and_then(|()| frame.decode_blocks(&mut source, until_too_large)) {
            Ok(true) => {}
            Ok(false) => return Err(room.exceeded()),
            Err(_) if source.ran_out => return Err(CodecError::Truncated),
            Err(error) => return Err(CodecError::Invalid(error.to_string())),
        }
        let bytes = frame.collect().unwrap_or_default();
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
