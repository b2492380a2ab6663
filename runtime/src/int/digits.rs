//! Unsigned integers as ASCII digits.

use alloc::vec::Vec;
use core::fmt;
use core::iter::repeat_n;

use super::Miss;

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

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | 0)
}

impl Digits {
    /// A fresh number has capital letters if `upper`, and ends with the at most four bytes of `ending`.
    pub const fn new(radix: u8, width: u8, align: Align, upper: bool, ending: &[u8]) -> Self {
        let mut held = [0; 4];
        held.split_at_mut(ending.len()).0.copy_from_slice(ending);
        Self { radix, width, align, upper, ending: (held, ending.len() as u8) }
    }

    fn ending(&self) -> &[u8] {
        &self.ending.0[..usize::from(self.ending.1)]
    }

    /// The ending, unless a width makes it mere padding.
    fn required(&self) -> &[u8] {
        if self.width > 0 && self.ending().iter().all(is_blank) { &[] } else { self.ending() }
    }

    #[inline]
    fn split<'b>(&self, field: &'b [u8]) -> Option<Parts<'b>> {
        let text = field.strip_suffix(self.required())?;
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
    pub(crate) fn write(self, value: i128, old: &[u8], out: &mut Vec<u8>) -> bool {
        let Ok(value) = u64::try_from(value) else { return false };
        let is_sound = self.read(old).is_ok_and(|(_, width)| width == old.len());
        let old = self.split(old).filter(|old| is_sound && !old.digits.is_empty());
        let letter = old.as_ref().and_then(|old| old.digits.iter().find(|digit| digit.is_ascii_alphabetic()));
        let text = match (self.radix, letter.map_or(self.upper, u8::is_ascii_uppercase)) {
            (8, _) => alloc::format!("{value:o}"),
            (16, false) => alloc::format!("{value:x}"),
            (16, true) => alloc::format!("{value:X}"),
            _ => alloc::format!("{value}"),
        };
        old.and_then(|old| self.like(text.as_bytes(), &old, out))
            .or_else(|| self.fresh(text.as_bytes(), out))
            .is_some()
    }

    fn fresh(self, text: &[u8], out: &mut Vec<u8>) -> Option<()> {
        let spare = match usize::from(self.width) {
            0 => 0,
            width => width.checked_sub(text.len() + self.ending().len())?,
        };
        match self.align {
            Align::Zeros => out.extend(repeat_n(&b'0', spare).chain(text)),
            Align::Left => out.extend(text.iter().chain(repeat_n(&b' ', spare))),
            Align::Right => out.extend(repeat_n(&b' ', spare).chain(text)),
        }
        out.extend(self.ending());
        Some(())
    }

    /// The blanks on the side that `old` was padded on give way, or grow.
    fn like(self, text: &[u8], old: &Parts<'_>, out: &mut Vec<u8>) -> Option<()> {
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
        out.extend(repeat_n(&b'0', zeros).chain(text));
        stretch(old.after, after, out);
        out.extend(self.required());
        Some(())
    }
}

/// Appends `length` blanks that end as `old` does.
fn stretch(old: &[u8], length: usize, out: &mut Vec<u8>) {
    out.extend(repeat_n(old.first().unwrap_or(&b' '), length.saturating_sub(old.len())));
    out.extend(&old[old.len().saturating_sub(length)..]);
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
