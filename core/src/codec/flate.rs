//! DEFLATE (RFC 1951), bare and in its zlib wrapper (RFC 1950).

use alloc::vec;
use alloc::vec::Vec;

use zlib_rs::{DeflateConfig, Inflate, InflateFlush, ReturnCode, Status};

#[cfg(any(feature = "deflate", feature = "zlib"))]
use super::Codec;
use super::room::Room;
use super::{CodecError, Decoded};

const FIRST_BUFFER: usize = 4096;
/// A stream may refer 32 KiB back.
const WINDOW_BITS: u8 = 15;

/// What is around a DEFLATE stream.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wrapper {
    #[cfg_attr(not(any(feature = "deflate", feature = "gzip")), expect(dead_code))]
    None,
    Zlib,
}

/// A bare DEFLATE stream, as in a ZIP entry. Other bytes may follow it in its region, and an edit keeps them.
#[cfg(feature = "deflate")]
#[derive(Debug, Clone, Copy, Default)]
pub struct Deflate;

#[cfg(feature = "deflate")]
impl Codec for Deflate {
    fn decode(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        inflate(input, Room::new(size, limit)?, Wrapper::None)
    }

    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
        deflate(plain, Wrapper::None)
    }

    fn decode_region(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        Ok(Decoded { used: input.len(), ..self.decode(input, size, limit)? })
    }

    fn pass_over(&self, next: &mut dyn FnMut() -> Option<u8>, limit: usize) -> bool {
        take_stream(next, limit, Wrapper::None);
        true
    }

    fn carry_over(&self, fresh: &[u8], old: &[u8]) -> Option<Vec<u8>> {
        after_stream(old, Wrapper::None).filter(|tail| !tail.is_empty()).map(|tail| [fresh, tail].concat())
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
        inflate(input, Room::new(size, limit)?, Wrapper::Zlib)
    }

    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
        deflate(plain, Wrapper::Zlib)
    }

    fn decode_region(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        Ok(Decoded { used: input.len(), ..self.decode(input, size, limit)? })
    }

    fn pass_over(&self, next: &mut dyn FnMut() -> Option<u8>, limit: usize) -> bool {
        take_stream(next, limit, Wrapper::Zlib);
        true
    }

    fn carry_over(&self, fresh: &[u8], old: &[u8]) -> Option<Vec<u8>> {
        after_stream(old, Wrapper::Zlib).filter(|tail| !tail.is_empty()).map(|tail| [fresh, tail].concat())
    }
}

/// Packs at zlib's default level.
pub(super) fn deflate(plain: &[u8], wrapper: Wrapper) -> Result<Vec<u8>, CodecError> {
    let window_bits = if wrapper == Wrapper::Zlib { 1 } else { -1 } * i32::from(WINDOW_BITS);
    let mut packed = vec![0; zlib_rs::compress_bound(plain.len())];
    let config = DeflateConfig { window_bits, ..DeflateConfig::default() };
    let (made, ReturnCode::Ok) = zlib_rs::compress_slice(&mut packed, plain, config) else {
        return Err(CodecError::TooLarge);
    };
    let size = made.len();
    packed.truncate(size);
    packed.shrink_to_fit();
    Ok(packed)
}

struct Inflater(Inflate);

impl Inflater {
    fn new(wrapper: Wrapper) -> Self {
        Self(Inflate::new(wrapper == Wrapper::Zlib, WINDOW_BITS))
    }

    fn used(&self) -> usize {
        self.0.total_in() as usize
    }

    fn made(&self) -> usize {
        self.0.total_out() as usize
    }

    /// Goes on as far as `input` and `room` allow, and says whether the stream has ended.
    fn step(&mut self, input: &[u8], room: &mut [u8]) -> Result<bool, CodecError> {
        let before = (self.0.total_in(), self.0.total_out());
        match self.0.decompress(input, room, InflateFlush::Finish) {
            Ok(Status::StreamEnd) => Ok(true),
            Ok(_) if before == (self.0.total_in(), self.0.total_out()) => Err(CodecError::Truncated),
            Ok(_) => Ok(false),
            Err(_) => Err(CodecError::Invalid(match self.0.error_message() {
                Some("incorrect data check") => "the stream's Adler-32 checksum does not match".into(),
                _ => "the stream is damaged, or in another encoding".into(),
            })),
        }
    }
}

/// What follows the stream at the start of `input`, if that is sound. Its content is not kept.
pub(super) fn after_stream(input: &[u8], wrapper: Wrapper) -> Option<&[u8]> {
    let (mut stream, mut room) = (Inflater::new(wrapper), vec![0; 1 << WINDOW_BITS]);
    while !stream.step(&input[stream.used()..], &mut room).ok()? {}
    Some(&input[stream.used()..])
}

/// Takes the bytes of one stream, if it is sound and within the limit.
pub(super) fn take_stream(
    next: &mut dyn FnMut() -> Option<u8>,
    limit: usize,
    wrapper: Wrapper,
) -> Option<()> {
    let (mut stream, mut room, mut byte) = (Inflater::new(wrapper), vec![0; 1 << WINDOW_BITS], None);
    while stream.made() <= limit {
        let used = stream.used();
        byte = match stream.step(byte.as_slice(), &mut room) {
            Ok(false) => byte.filter(|_| stream.used() == used),
            Err(CodecError::Truncated) => Some(next()?),
            ended => return ended.ok().map(drop),
        };
    }
    None
}

/// Inflates into a buffer that grows with the output, so a false size allocates nothing.
pub(super) fn inflate(input: &[u8], room: Room, wrapper: Wrapper) -> Result<Decoded, CodecError> {
    // The spare byte lets a stream that fills its room reach its end marker.
    let capacity = room.most().saturating_add(1);
    let (mut stream, mut bytes) = (Inflater::new(wrapper), vec![0; FIRST_BUFFER.min(capacity)]);
    loop {
        let (used, made) = (stream.used(), stream.made());
        if made == capacity {
            return Err(room.exceeded());
        } else if made == bytes.len() {
            let grown = made.saturating_mul(2).min(capacity);
            bytes.try_reserve_exact(grown - made).map_err(|_| CodecError::TooLarge)?;
            bytes.resize(grown, 0);
        }
        if stream.step(&input[used..], &mut bytes[made..])? {
            bytes.truncate(stream.made());
            bytes.shrink_to_fit();
            return room.accept(bytes, stream.used());
        }
    }
}
