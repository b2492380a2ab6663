//! The gzip wrapper around DEFLATE (RFC 1952). The crates that parse it need `std`.

use alloc::vec::Vec;

use super::flate::{Wrapper, after_stream, deflate, inflate, take_stream};
use super::room::{Room, take};
use super::{Codec, CodecError, Decoded};
use crate::checksum::crc32;

/// The magic number, then DEFLATE as the method.
const SIGNATURE: [u8; 3] = [0x1f, 0x8b, 8];
/// No flags, no time, no hints and an unknown system, so equal input gives equal output.
const PLAIN_FIELDS: [u8; 7] = [0, 0, 0, 0, 0, 0, 0xff];
const TRAILER: usize = 8;

const HAS_HEADER_CRC: u8 = 1 << 1;
const HAS_EXTRA: u8 = 1 << 2;
const HAS_NAME: u8 = 1 << 3;
const HAS_COMMENT: u8 = 1 << 4;
const RESERVED: u8 = 0xe0;

/// The extra fields that index the packed bytes, and so are wrong for any others: BGZF's and dictzip's.
const INDEXES: [[u8; 2]; 2] = [*b"BC", *b"RA"];

/// A gzip member or, in a region, a series of them and any bytes after it. Checksums and lengths are verified.
///
/// An edit gives one member, with the header of the first and the bytes that followed the last.
#[derive(Debug, Clone, Copy, Default)]
pub struct Gzip;

impl Codec for Gzip {
    fn decode(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        member(input, Room::new(size, limit)?)
    }

    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
        let body = deflate(plain, Wrapper::None)?;
        Ok([&SIGNATURE[..], &PLAIN_FIELDS, &body, &trailer(plain)].concat())
    }

    fn decode_region(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        Room::new(size, limit)?.series(input, member, |rest| !starts_member(rest))
    }

    fn pass_over(&self, next: &mut dyn FnMut() -> Option<u8>, limit: usize) -> bool {
        take_member(next, limit);
        true
    }

    fn carry_over(&self, fresh: &[u8], old: &[u8]) -> Option<Vec<u8>> {
        let mut tail = old;
        while starts_member(tail) {
            tail = after_stream(after_header(tail).ok()?, Wrapper::None)?.get(TRAILER..)?;
        }
        Some([&renewed_header(old)?, after_header(fresh).unwrap_or_default(), tail].concat())
    }
}

/// As gunzip has it, anything with the magic number is a member, and a fault in it is an error.
fn starts_member(input: &[u8]) -> bool {
    input.starts_with(&SIGNATURE[..2])
}

fn member(input: &[u8], room: Room) -> Result<Decoded, CodecError> {
    let body = after_header(input)?;
    let Decoded { bytes, used } = inflate(body, room, Wrapper::None)?;
    let (found, rest) = body.get(used..).and_then(<[u8]>::split_first_chunk).ok_or(CodecError::Truncated)?;
    if *found != trailer(&bytes) {
        return Err(CodecError::Invalid("the stream's CRC-32 or length does not match".into()));
    }
    Ok(Decoded { bytes, used: input.len() - rest.len() })
}

fn take_member(next: &mut dyn FnMut() -> Option<u8>, limit: usize) -> Option<()> {
    SIGNATURE.iter().try_for_each(|&wanted| (next()? == wanted).then_some(()))?;
    let flags = next()?;
    take(next, PLAIN_FIELDS.len() - 1)?;
    if flags & HAS_EXTRA != 0 {
        let size = take(next, 2)?;
        take(next, size)?;
    }
    for _ in 0..(flags & (HAS_NAME | HAS_COMMENT)).count_ones() {
        while next()? != 0 {}
    }
    take(next, if flags & HAS_HEADER_CRC != 0 { 2 } else { 0 })?;
    take_stream(next, limit, Wrapper::None)?;
    take(next, TRAILER).map(drop)
}

/// The header of a member, less what holds only for its packed bytes.
fn renewed_header(member: &[u8]) -> Option<Vec<u8>> {
    after_header(member).ok()?;
    let (flags, rest) = after_fields(member)?;
    let (fixed, mut texts) =
        member[..member.len() - rest.len()].split_at(SIGNATURE.len() + PLAIN_FIELDS.len());
    let mut header = fixed.to_vec();
    if flags & HAS_EXTRA != 0 {
        let (extra, rest) = sized(texts)?;
        let extra = without_indexes(extra);
        header.extend((extra.len() as u16).to_le_bytes().into_iter().chain(extra));
        texts = rest;
    }
    header.extend(texts);
    if flags & HAS_HEADER_CRC != 0 {
        header.extend((crc32(&header) as u16).to_le_bytes());
    }
    Some(header)
}

fn without_indexes(mut extra: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    while let Some((name, (_, rest))) =
        extra.split_first_chunk().and_then(|(id, rest)| Some((id, sized(rest)?)))
    {
        if !INDEXES.contains(name) {
            kept.extend(&extra[..extra.len() - rest.len()]);
        }
        extra = rest;
    }
    kept.extend(extra);
    kept
}

/// The bytes after a 16-bit length, and the rest.
fn sized(input: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = input.split_first_chunk()?;
    rest.split_at_checked(u16::from_le_bytes(*length).into())
}

fn after_header(input: &[u8]) -> Result<&[u8], CodecError> {
    if input.iter().zip(SIGNATURE).any(|(&found, wanted)| found != wanted) {
        return Err(CodecError::Invalid("the stream does not start with 1f 8b 08".into()));
    }
    if input.get(SIGNATURE.len()).is_some_and(|flags| flags & RESERVED != 0) {
        return Err(CodecError::Invalid("the stream's header sets reserved flags".into()));
    }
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
        rest = sized(rest)?.1;
    }
    for text in [HAS_NAME, HAS_COMMENT] {
        if flags & text != 0 {
            rest = rest.splitn(2, |&byte| byte == 0).nth(1)?;
        }
    }
    Some((flags, rest))
}

/// The CRC-32, then the length modulo 2^32.
fn trailer(plain: &[u8]) -> [u8; TRAILER] {
    (crc32(plain) | (plain.len() as u64) << 32).to_le_bytes()
}
