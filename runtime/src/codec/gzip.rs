//! The gzip wrapper around DEFLATE (RFC 1952). The crates that parse it need `std`.

use alloc::vec::Vec;

use super::flate::{LEVEL, inflate};
use super::room::Room;
use super::{Codec, CodecError, Decoded};
use crate::checksum::crc32;

/// The magic number, then DEFLATE as the method.
const SIGNATURE: [u8; 3] = [0x1f, 0x8b, 8];
/// No flags, no time, no hints and an unknown system, so equal input gives equal output.
const PLAIN_FIELDS: [u8; 7] = [0, 0, 0, 0, 0, 0, 0xff];

const HAS_HEADER_CRC: u8 = 1 << 1;
const HAS_EXTRA: u8 = 1 << 2;
const HAS_NAME: u8 = 1 << 3;
const HAS_COMMENT: u8 = 1 << 4;
const RESERVED: u8 = 0xe0;

/// One gzip member. Its checksums and length are verified.
///
/// A gzip file may be a series of members, which a spec reads with a loop.
#[derive(Debug, Clone, Copy, Default)]
pub struct Gzip;

impl Codec for Gzip {
    fn decode(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        if input.iter().zip(SIGNATURE).any(|(&found, wanted)| found != wanted) {
            return Err(CodecError::Invalid("the stream does not start with 1f 8b 08".into()));
        }
        if input.get(SIGNATURE.len()).is_some_and(|flags| flags & RESERVED != 0) {
            return Err(CodecError::Invalid("the stream's header sets reserved flags".into()));
        }
        let body = after_header(input)?;
        let Decoded { bytes, used } = inflate(body, Room::new(size, limit)?, 0)?;
        let (found, rest) =
            body.get(used..).and_then(<[u8]>::split_first_chunk).ok_or(CodecError::Truncated)?;
        if *found != trailer(&bytes) {
            return Err(CodecError::Invalid("the stream's CRC-32 or length does not match".into()));
        }
        Ok(Decoded { bytes, used: input.len() - rest.len() })
    }

    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
        let body = miniz_oxide::deflate::compress_to_vec(plain, LEVEL);
        Ok([&SIGNATURE[..], &PLAIN_FIELDS, &body, &trailer(plain)].concat())
    }
}

fn after_header(input: &[u8]) -> Result<&[u8], CodecError> {
    let (flags, rest) = after_fields(input).ok_or(CodecError::Truncated)?;
    if flags & HAS_HEADER_CRC == 0 {
        return Ok(rest);
    }
    let (found, body) = rest.split_first_chunk().ok_or(CodecError::Truncated)?;
    if u16::from_le_bytes(*found) != crc32(&input[..input.len() - rest.len()]) as u16 {
        return Err(CodecError::Invalid("the checksum of the stream's header does not match".into()));
    }
    Ok(body)
}

/// The flags, and what follows the fields that the header's checksum covers.
fn after_fields(input: &[u8]) -> Option<(u8, &[u8])> {
    let flags = *input.get(SIGNATURE.len())?;
    let mut rest = input.get(SIGNATURE.len() + PLAIN_FIELDS.len()..)?;
    if flags & HAS_EXTRA != 0 {
        let (length, extra) = rest.split_first_chunk()?;
        rest = extra.get(u16::from_le_bytes(*length).into()..)?;
    }
    for text in [HAS_NAME, HAS_COMMENT] {
        if flags & text != 0 {
            rest = rest.splitn(2, |&byte| byte == 0).nth(1)?;
        }
    }
    Some((flags, rest))
}

/// The CRC-32, then the length modulo 2^32.
fn trailer(plain: &[u8]) -> [u8; 8] {
    (crc32(plain) | (plain.len() as u64) << 32).to_le_bytes()
}
