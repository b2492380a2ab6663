//! Unsigned integers as ASCII digits.

use core::fmt;
use core::iter::repeat_n;

use super::{Miss, Spelling};

/// How such an integer is spelled. Spaces and NULs around the digits, and their case, are layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digits {
    radix: u8,
    /// Its bytes, with the ending; 0 if it runs up to the ending.
    width: u8,
    align: Align,
    upper: bool,
    ending: ([u8; 4], u8),
}

/// How a fresh number fills its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// With zeros before it.
    Zeros,
    /// With spaces after it.
    Left,
    /// With spaces before it.
    Right,
}

/// A number with no width is looked for no further than this.
const LONGEST: usize = 255;

/// A number's bytes, less an ending that must be there.
struct Parts<'b> {
    before: &'b [u8],
    digits: &'b [u8],
    after: &'b [u8],
}

#[inline]
fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | 0)
}

/// `strip_suffix` calls `memcmp`, which for so few bytes takes longer than all the rest.
#[inline]
fn without<'b>(field: &'b [u8], ending: &[u8]) -> Option<&'b [u8]> {
    let (text, last) = field.split_at_checked(field.len().checked_sub(ending.len())?)?;
    last.iter().eq(ending).then_some(text)
}

impl Digits {
    /// A fresh number has capital letters if `upper`, and ends with the at most four bytes of `ending`.
    pub const fn new(radix: u8, width: u8, align: Align, upper: bool, ending: &[u8]) -> Self {
        let mut held = [0; 4];
        held.split_at_mut(ending.len()).0.copy_from_slice(ending);
        Self { radix, width, align, upper, ending: (held, ending.len() as u8) }
    }

    #[inline]
    fn ending(&self) -> &[u8] {
        &self.ending.0[..usize::from(self.ending.1)]
    }

    /// The ending, unless a width makes it mere padding.
    #[inline]
    fn required(&self) -> &[u8] {
        if self.width > 0 && self.ending().iter().all(is_blank) { &[] } else { self.ending() }
    }

    #[inline]
    fn split<'b>(&self, field: &'b [u8]) -> Option<Parts<'b>> {
        let text = without(field, self.required())?;
        let (before, rest) = text.split_at(text.iter().take_while(|byte| is_blank(byte)).count());
        let (digits, after) = rest.split_at(rest.iter().take_while(|byte| !is_blank(byte)).count());
        after.iter().all(is_blank).then_some(Parts { before, digits, after })
    }

    /// The number at the start of `bytes`, and its width. A blank field of a fixed width is 0.
    #[inline]
    pub(crate) fn read(self, bytes: &[u8]) -> Result<(i128, usize), Miss> {
        let width = match (usize::from(self.width), self.ending()) {
            (0, ending) => {
                match bytes.windows(ending.len()).take(LONGEST).position(|found| found == ending) {
                    Some(start) => start + ending.len(),
                    None if bytes.len() < LONGEST + ending.len() => return Err(Miss::Short(bytes.len() + 1)),
                    None => return Err(Miss::Invalid(LONGEST)),
                }
            }
            (width, _) => width,
        };
        let parts = self.split(bytes.get(..width).ok_or(Miss::Short(width))?);
        let append = |value: u64, &digit: &u8| {
            value
                .checked_mul(self.radix.into())?
                .checked_add(char::from(digit).to_digit(self.radix.into())?.into())
        };
        let digits = parts.map(|parts| parts.digits).filter(|digits| self.width > 0 || !digits.is_empty());
        let value = digits.and_then(|digits| digits.iter().try_fold(0, append));
        value.map(|value| (value.into(), width)).ok_or(Miss::Invalid(width))
    }

    /// Appends `value` in the manner of the number `old`, or else afresh. False if it does not fit.
    #[inline]
    pub(crate) fn write(self, value: i128, old: &[u8], out: &mut Spelling) -> bool {
        let Ok(value) = u64::try_from(value) else { return false };
        let is_sound = !old.is_empty() && self.read(old).is_ok_and(|(_, width)| width == old.len());
        let old = is_sound.then(|| self.split(old)).flatten().filter(|old| !old.digits.is_empty());
        let letter = old.as_ref().and_then(|old| old.digits.iter().find(|digit| digit.is_ascii_alphabetic()));
        let (upper, mut room) = (letter.map_or(self.upper, u8::is_ascii_uppercase), [0; _]);
        let text = match self.radix {
            8 => digits_of::<8>(value, upper, &mut room),
            16 => digits_of::<16>(value, upper, &mut room),
            _ => digits_of::<10>(value, upper, &mut room),
        };
        old.and_then(|old| self.like(text, &old, out)).or_else(|| self.fresh(text, out)).is_some()
    }

    #[inline]
    fn fresh(self, text: &[u8], out: &mut Spelling) -> Option<()> {
        let spare = match usize::from(self.width) {
            0 => 0,
            width => width.checked_sub(text.len() + self.ending().len())?,
        };
        let (mut field, end) =
            ([if self.align == Align::Zeros { b'0' } else { b' ' }; LONGEST], spare + text.len());
        let start = if self.align == Align::Left { 0 } else { spare };
        field[start..][..text.len()].copy_from_slice(text);
        field[end..][..self.ending().len()].copy_from_slice(self.ending());
        out.extend_from_slice(&field[..end + self.ending().len()]);
        Some(())
    }

    /// Whether the bytes of a number are those that `fresh` makes.
    #[inline]
    pub(crate) fn is_fresh(self, field: &[u8]) -> bool {
        let Some(mut text) = without(field, self.ending()) else { return false };
        while let (1.., Align::Zeros, [b'0', rest @ ..])
        | (1.., Align::Left, [rest @ .., b' '])
        | (1.., Align::Right, [b' ', rest @ ..]) = (self.width, self.align, text)
            && !rest.is_empty()
        {
            text = rest;
        }
        let is_usual = |digit: &u8| {
            digit.is_ascii_digit() || !is_blank(digit) && digit.is_ascii_uppercase() == self.upper
        };
        !matches!(text, [] | [b'0', _, ..]) && text.iter().all(is_usual)
    }

    /// The blanks on the side that `old` was padded on give way, or grow.
    fn like(self, text: &[u8], old: &Parts<'_>, out: &mut Spelling) -> Option<()> {
        // A number that fills its field, but for a terminator, does not show how it would be padded.
        let is_full =
            self.width > 0 && old.before.is_empty() && old.after.len() <= self.ending().len().max(1);
        let has_zeros = matches!(old.digits, [b'0', _, ..]) || (is_full && self.align == Align::Zeros);
        let zeros = if has_zeros { old.digits.len().saturating_sub(text.len()) } else { 0 };
        let blanks = (old.before.len() + old.digits.len() + old.after.len()).checked_sub(zeros + text.len());
        let (before, after) = if self.width == 0 {
            (old.before.len(), old.after.len())
        } else if !old.before.is_empty() || (is_full && self.align == Align::Right) {
            (blanks?.checked_sub(old.after.len())?, old.after.len())
        } else {
            // A terminator stays, though it may be shorter than a fresh one.
            let least = (self.ending().len() - self.required().len()).min(old.after.len().max(1));
            (0, blanks.filter(|&blanks| blanks >= least)?)
        };
        if before + zeros + text.len() + after >= LONGEST && self.width == 0 {
            return None;
        }
        stretch(old.before, before, out);
        out.extend(repeat_n(b'0', zeros));
        out.extend_from_slice(text);
        stretch(old.after, after, out);
        out.extend_from_slice(self.required());
        Some(())
    }
}

#[inline]
fn digits_of<const RADIX: u64>(mut value: u64, upper: bool, room: &mut [u8; 22]) -> &[u8] {
    let (digits, mut start) = (if upper { b"0123456789ABCDEF" } else { b"0123456789abcdef" }, room.len());
    while value != 0 || start == room.len() {
        start -= 1;
        (room[start], value) = (digits[(value % RADIX) as usize], value / RADIX);
    }
    &room[start..]
}

/// Appends `length` blanks that end as `old` does.
fn stretch(old: &[u8], length: usize, out: &mut Spelling) {
    out.extend(repeat_n(*old.first().unwrap_or(&b' '), length.saturating_sub(old.len())));
    out.extend_from_slice(&old[old.len().saturating_sub(length)..]);
}

impl fmt::Display for Digits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.radix {
            8 => "octal(",
            16 => "hex(",
            _ => "decimal(",
        })?;
        match (self.width, self.ending().escape_ascii()) {
            (width, _) if self.ending.1 == 0 => write!(f, "{width})"),
            (0, ending) => write!(f, "b\"{ending}\")"),
            (width, ending) => write!(f, "{width}, b\"{ending}\")"),
        }
    }
}
