//! The checksums that a spec can call by name.
//!
//! A digest returns bytes, and is behind the feature of its name. Any other returns its value in the low bits of a `u64`.

mod catalogue;

use alloc::vec::Vec;

pub use catalogue::*;

/// The CRC-32 of zlib, PNG and ZIP, which the catalogue calls CRC-32/ISO-HDLC.
#[inline]
pub fn crc32(bytes: &[u8]) -> u64 {
    crc32fast::hash(bytes).into()
}

/// Adler-32, as in a zlib stream.
#[inline]
pub fn adler32(bytes: &[u8]) -> u64 {
    adler2::adler32_slice(bytes).into()
}

/// The sum of the bytes, modulo 2^8.
#[inline]
pub fn sum8(bytes: &[u8]) -> u64 {
    sum32(bytes) & 0xff
}

/// The sum of the bytes, modulo 2^16.
#[inline]
pub fn sum16(bytes: &[u8]) -> u64 {
    sum32(bytes) & 0xffff
}

/// The sum of the bytes, modulo 2^32.
#[inline]
pub fn sum32(bytes: &[u8]) -> u64 {
    // So few bytes cannot overflow 16 bits, of which a vector holds more.
    let parts = bytes.chunks(256).map(|part| part.iter().fold(0_u16, |sum, &byte| sum + u16::from(byte)));
    parts.fold(0_u32, |sum, part| sum.wrapping_add(part.into())).into()
}

/// The exclusive or of the bytes.
#[inline]
pub fn xor8(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |sum, byte| sum ^ byte).into()
}

/// The Internet checksum of RFC 1071: the complement of the ones' complement sum of big-endian 16-bit words.
#[inline]
pub fn inet16(bytes: &[u8]) -> u64 {
    // As the RFC shows, the sum may be taken of wider words, and in the other byte order.
    match sum_of_words(bytes, u32::from_le_bytes) {
        0 => 0xFFFF,
        sum => ((0xFFFE - (sum - 1) % 0xFFFF) as u16).swap_bytes().into(),
    }
}

/// The sum of words, the last of which is filled out with zeros.
#[inline]
fn sum_of_words<const N: usize, W: Into<u64>>(bytes: &[u8], word: fn([u8; N]) -> W) -> u64 {
    let ((words, rest), mut last) = (bytes.as_chunks(), [0; N]);
    last[..rest.len()].copy_from_slice(rest);
    words.iter().fold(word(last).into(), |sum, &bytes| sum.wrapping_add(word(bytes).into()))
}

macro_rules! word_sums {
    ($($name:ident $word:ident $decode:ident $doc:literal,)*) => {$(
        #[doc = concat!("The sum of ", $doc, " words, modulo their size. The last is filled out with zeros.")]
        #[inline]
        pub fn $name(bytes: &[u8]) -> u64 {
            (sum_of_words(bytes, $word::$decode) as $word).into()
        }
    )*};
}

word_sums! {
    sum16be u16 from_be_bytes "big-endian 16-bit",
    sum16le u16 from_le_bytes "little-endian 16-bit",
    sum32be u32 from_be_bytes "big-endian 32-bit",
    sum32le u32 from_le_bytes "little-endian 32-bit",
}

/// MD5, as in RFC 1321.
#[cfg(feature = "md5")]
#[inline]
pub fn md5(bytes: &[u8]) -> [u8; 16] {
    <md5::Md5 as md5::Digest>::digest(bytes).into()
}

/// SHA-1, as in FIPS 180.
#[cfg(feature = "sha1")]
#[inline]
pub fn sha1(bytes: &[u8]) -> [u8; 20] {
    <sha1::Sha1 as sha1::Digest>::digest(bytes).into()
}

/// SHA-256, as in FIPS 180.
#[cfg(feature = "sha256")]
#[inline]
pub fn sha256(bytes: &[u8]) -> [u8; 32] {
    <sha2::Sha256 as sha2::Digest>::digest(bytes).into()
}

type DigestOf = fn(&[u8]) -> Vec<u8>;

/// The digest that a spec calls `name`, if its feature is on.
#[doc(hidden)]
#[inline]
pub fn digest_by_name(name: &str) -> Option<DigestOf> {
    match name {
        #[cfg(feature = "md5")]
        "md5" => Some(|bytes| md5(bytes).into()),
        #[cfg(feature = "sha1")]
        "sha1" => Some(|bytes| sha1(bytes).into()),
        #[cfg(feature = "sha256")]
        "sha256" => Some(|bytes| sha256(bytes).into()),
        _ => None,
    }
}

/// The checksum that a spec calls `name`.
#[doc(hidden)]
#[inline]
pub fn by_name(name: &str) -> Option<fn(&[u8]) -> u64> {
    Some(match name {
        "adler32" => adler32,
        "crc32" | "crc32_iso_hdlc" => crc32,
        "sum8" => sum8,
        "sum16" => sum16,
        "sum32" => sum32,
        "xor8" => xor8,
        "inet16" => inet16,
        "sum16be" => sum16be,
        "sum16le" => sum16le,
        "sum32be" => sum32be,
        "sum32le" => sum32le,
        _ => return catalogue::by_name(name),
    })
}
