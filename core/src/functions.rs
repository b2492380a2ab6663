//! The built-in functions of expressions that work on text, bytes and lists, or that round.

use alloc::borrow::Cow;
use alloc::string::ToString;
use alloc::vec::Vec;

use crate::ErrorKind::{Arithmetic, Limit};
use crate::charset;
use crate::layout::Note;
pub use crate::layout::usual::{usually, usually_bytes};
use crate::ops::{self, Fault};

type Text = Result<Cow<'static, str>, Fault>;

/// A loop can double a text in each pass, so its bytes are bounded.
const LONGEST_TEXT: usize = 1 << 20;

/// `a / b`, rounded down.
#[inline]
pub fn floor_div(a: i128, b: i128) -> Result<i128, Fault> {
    Ok(ops::div(a, b)? - i128::from(a % b != 0 && (a < 0) != (b < 0)))
}

/// What [`floor_div`] leaves, which has the sign of `b`.
#[inline]
pub fn floor_mod(a: i128, b: i128) -> Result<i128, Fault> {
    ops::rem(a, b).map(|rest| if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest })
}

/// A float without its fraction.
#[inline]
pub fn trunc(value: f64) -> Result<i128, Fault> {
    if value.abs() < i128::MAX as f64 { Ok(value as i128) } else { Err(ops::OVERFLOW) }
}

/// An integer in decimal.
#[inline]
pub fn to_text(value: i128) -> Text {
    Ok(value.to_string().into())
}

/// The integer that `text` spells in a base from 2 to 36. Space around it is ignored.
#[inline]
pub fn parse_int(text: &str, base: i128) -> Result<i128, Fault> {
    let base = u32::try_from(base).ok().filter(|base| (2..=36).contains(base));
    let value = base.and_then(|base| i128::from_str_radix(text.trim(), base).ok());
    value.ok_or(Fault::Said(Arithmetic, "`parse_int` is given text that is no number in its base"))
}

/// Whether [`parse_int`] would succeed.
#[inline]
pub fn is_int(text: &str, base: i128) -> Result<bool, Fault> {
    Ok(parse_int(text, base).is_ok())
}

/// One text after another.
#[inline]
pub fn concat(a: &str, b: &str) -> Text {
    if a.len() + b.len() > LONGEST_TEXT {
        return Err(Fault::Said(Limit, "`concat` makes at most 1 MiB of text"));
    }
    Ok([a, b].concat().into())
}

/// How many characters a text has.
#[inline]
pub fn char_count(text: &str) -> Result<i128, Fault> {
    Ok(text.chars().count() as i128)
}

/// The characters from last to first.
#[inline]
pub fn reverse(text: &str) -> Text {
    Ok(text.chars().rev().collect())
}

/// The characters from `start` up to `end`, as far as there are any.
#[inline]
pub fn substring(text: &str, start: i128, end: i128) -> Text {
    Ok(text.chars().take(ops::length(end)?).skip(ops::length(start)?).collect())
}

/// -1, 0 or 1, as `a` sorts before, with or after `b`.
#[inline]
pub fn compare(a: &[u8], b: &[u8]) -> Result<i128, Fault> {
    Ok(a.cmp(b) as i128)
}

/// Bytes as text in the named encoding.
#[inline]
pub fn decode(bytes: &[u8], encoding: &str) -> Text {
    let text = charset::decode(bytes, encoding).map_err(|why| Fault::Said(Arithmetic, why))?;
    Ok(text.into_owned().into())
}

/// Integers from 0 to 255 as bytes.
#[inline]
pub fn to_bytes(items: &[i128]) -> Result<Cow<'static, [u8]>, Fault> {
    items.iter().map(|&item| ops::fit(item)).collect::<Result<Vec<u8>, _>>().map(Cow::Owned)
}

/// Whether all the bytes are ASCII.
#[inline]
pub fn is_ascii(bytes: &[u8]) -> Result<bool, Fault> {
    Ok(bytes.is_ascii())
}

/// Whether the bytes are UTF-8.
#[inline]
pub fn is_utf8(bytes: &[u8]) -> Result<bool, Fault> {
    Ok(str::from_utf8(bytes).is_ok())
}

/// The first `count` bytes, or as many as there are.
#[inline]
pub fn first_bytes(bytes: &[u8], count: i128) -> Result<Cow<'static, [u8]>, Fault> {
    Ok(bytes[..ops::length(count)?.min(bytes.len())].to_vec().into())
}

/// The largest of some powers of two, given as the bits of one number, of which `offset` is a multiple; or 1.
#[inline]
pub fn alignment(offset: u64, choices: u64) -> i128 {
    1 << (choices & (offset ^ offset.wrapping_sub(1)) | 1).ilog2()
}

/// What [`alignment`] gave in the file that was read.
#[inline]
pub fn alignment_before(saved: Option<Note<'_>>, choices: u64) -> i128 {
    alignment(saved.and_then(Note::number).unwrap_or(1) as u64, choices)
}

/// The bytes from last to first.
#[inline]
pub fn reverse_bytes(bytes: &[u8]) -> Result<Cow<'static, [u8]>, Fault> {
    Ok(bytes.iter().rev().copied().collect())
}

/// The CRC-32 of a value, rather than of a part of the file.
#[inline]
pub fn crc32_of(bytes: &[u8]) -> Result<i128, Fault> {
    Ok(crate::checksum::crc32(bytes).into())
}

/// Two upper-case digits for each byte.
pub fn to_hex(bytes: &[u8]) -> Text {
    if bytes.len() > LONGEST_TEXT / 2 {
        return Err(Fault::Said(Limit, "`to_hex` makes at most 1 MiB of text"));
    }
    Ok(bytes.iter().map(|byte| alloc::format!("{byte:02X}")).collect())
}

/// What lies between the first `start` and the next `end`; nothing if either is missing.
pub fn between(bytes: &[u8], start: &[u8], end: &[u8]) -> Result<Cow<'static, [u8]>, Fault> {
    let inner = find(bytes, start).map(|at| &bytes[at + start.len()..]);
    Ok(inner.and_then(|inner| Some(inner[..find(inner, end)?].to_vec())).unwrap_or_default().into())
}

/// The bytes with `new` for each `old`.
pub fn replace(mut bytes: &[u8], old: &[u8], new: &[u8]) -> Result<Cow<'static, [u8]>, Fault> {
    let (mut made, most) = (Vec::new(), bytes.len().max(LONGEST_TEXT));
    while let Some(at) = find(bytes, old).filter(|_| !old.is_empty()) {
        made.extend([&bytes[..at], new].into_iter().flatten());
        bytes = &bytes[at + old.len()..];
        if made.len() + bytes.len() > most {
            return Err(Fault::Said(Limit, "`replace` lengthens bytes to at most 1 MiB"));
        }
    }
    made.extend(bytes);
    Ok(made.into())
}

fn find(bytes: &[u8], part: &[u8]) -> Option<usize> {
    (0..=bytes.len()).find(|&at| bytes[at..].starts_with(part))
}

/// The first item that no other comes `before`.
pub fn extreme<T>(items: &[T], before: impl Fn(&T, &T) -> bool) -> Result<&T, Fault> {
    let best = items.iter().reduce(|best, item| if before(item, best) { item } else { best });
    best.ok_or(Fault::Index(0, 0))
}

/// `bit_length(n)`: how many bits a number has, up to its highest 1. A negative one has none.
pub fn bit_length(number: i128) -> Result<i128, Fault> {
    Ok(number.checked_ilog2().map_or(0, |log| log + 1).into())
}

/// The width of a `uint(width)`.
#[inline]
pub fn bit_width(bits: i128) -> Result<i128, Fault> {
    if (0..=64).contains(&bits) {
        Ok(bits)
    } else {
        Err(Fault::Said(crate::ErrorKind::Arithmetic, "a bit field has from 0 to 64 bits"))
    }
}
