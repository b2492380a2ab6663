//! The checksums that a spec can call by name.
//!
//! Each returns its value in the low bits of a `u64`.

mod catalogue;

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
    bytes.iter().fold(0u32, |sum, &byte| sum.wrapping_add(byte.into())).into()
}

/// The exclusive or of the bytes.
#[inline]
pub fn xor8(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |sum, byte| sum ^ byte).into()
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
        _ => return catalogue::by_name(name),
    })
}
