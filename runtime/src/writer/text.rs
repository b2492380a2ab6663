//! Writing bytes and text: first encoded, then filled out or terminated.

use core::ops::Deref;

use smallvec::SmallVec;

use super::{Late, Writer};
use crate::encoding::{Encoding, Fill};
use crate::layout::Note;
use crate::{ErrorKind, Result, ops};

/// Bytes that were made for one field. Those of a usual one cost no allocation.
type Made = SmallVec<[u8; 256]>;

/// The code units of bytes or text.
#[allow(clippy::large_enum_variant, reason = "a box would allocate")]
pub enum Units<'t> {
    /// Those of the value itself.
    Lent(&'t [u8]),
    /// Encoded or filled out.
    Made(Made),
}

impl Deref for Units<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Lent(bytes) => bytes,
            Self::Made(bytes) => bytes,
        }
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// The bytes of `text`.
    #[inline(always)]
    pub fn encode<'t>(&self, text: &'t str, encoding: Encoding) -> Result<Units<'t>> {
        match encoding {
            Encoding::Utf16Le | Encoding::Utf16Be => {
                Ok(Units::Made(text.encode_utf16().flat_map(|unit| encoding.bytes_of(unit)).collect()))
            }
            Encoding::Latin1 if !text.is_ascii() => {
                let unfit = |c: char| self.error(ErrorKind::OutOfRange, format_args!("Latin-1 has no {c:?}"));
                text.chars()
                    .map(|c| u8::try_from(c).map_err(|_| unfit(c)))
                    .collect::<Result<_>>()
                    .map(Units::Made)
            }
            _ => Ok(Units::Lent(text.as_bytes())),
        }
    }

    /// Writes bytes and their terminator.
    #[inline]
    pub fn terminated(&mut self, raw: &[u8], terminator: u16, encoding: Encoding) -> Result<()> {
        if let Some(offset) = encoding.find(raw, terminator) {
            return Err(self.holds_terminator(terminator.into(), offset / encoding.unit()));
        }
        self.put(raw);
        self.put(&encoding.bytes_of(terminator)[..encoding.unit()]);
        Ok(())
    }

    /// The error for a terminator among the elements that it ends.
    #[cold]
    pub fn holds_terminator(&self, terminator: i128, index: usize) -> crate::Error {
        self.error(
            ErrorKind::Inconsistent,
            format_args!("it holds {terminator} at index {index}, where reading would stop"),
        )
    }

    /// `raw` filled out to `width` code units or, with no width, as it was before. A value that is too long stays
    /// so: the caller checks the length, as for any other.
    #[inline]
    pub fn fill(
        &mut self,
        raw: &[u8],
        encoding: Encoding,
        fill: Fill,
        width: Option<i128>,
        saved: Option<Note<'_>>,
    ) -> Result<Made> {
        let (Fill::Pad(filler) | Fill::Until(filler)) = fill;
        let (unit, value_len) = (encoding.unit(), encoding.value_len(raw, fill));
        if value_len != raw.len() {
            return Err(self.holds_terminator(filler.into(), value_len / unit));
        }
        let kept = saved.map_or(&[][..], |note| &note.bytes()[..note.bytes().len() / unit * unit]);
        let mut spare = match width {
            Some(width) => self.calc(ops::length(width))?.saturating_mul(unit).saturating_sub(raw.len()),
            None => kept.len(),
        };
        if !self.make_up(spare)? {
            spare = 0;
        }
        let mut bytes = filled(raw, spare, encoding, filler);
        if let Fill::Until(_) = fill {
            // What followed the terminator stays where it was, at the end of the array.
            let (leftovers, end) = (kept.len().min(spare).saturating_sub(unit), bytes.len());
            bytes[end - leftovers..].copy_from_slice(&kept[kept.len() - leftovers..]);
        }
        Ok(bytes)
    }

    /// Fills `bytes` out further, to the next length that `late * scale + rest` can be, if nothing has set `late`.
    pub fn fill_to_step(
        &mut self,
        bytes: Made,
        encoding: Encoding,
        fill: Fill,
        late: Late,
        scale: i128,
        rest: i128,
    ) -> Result<Made> {
        let Some(slot) = self.open_slot(late) else { return Ok(bytes) };
        let (Fill::Pad(filler) | Fill::Until(filler)) = fill;
        let (unit, is_signed) = (encoding.unit(), self.guesses.get_mut().slots[slot].format.signed);
        let length = (bytes.len() / unit) as i128;
        let short = rest.saturating_sub(length);
        let is_below_zero = short > 0 && scale > 0 && !is_signed;
        let missing = if is_below_zero { short } else { short.rem_euclid(scale.saturating_abs()) };
        let spare = self.calc(ops::length(missing))?.saturating_mul(unit);
        Ok(if self.make_up(spare)? { filled(&bytes, spare, encoding, filler) } else { bytes })
    }
}

#[inline]
fn filled(raw: &[u8], spare: usize, encoding: Encoding, filler: u16) -> Made {
    let mut bytes = Made::from_elem(0, raw.len() + spare);
    let (value, fill) = bytes.split_at_mut(raw.len());
    value.copy_from_slice(raw);
    encoding.set_all(fill, filler);
    bytes
}
