//! Writing bytes and text: first encoded, then filled out or terminated.

use alloc::vec::Vec;
use core::ops::Deref;

use smallvec::SmallVec;

use super::{Late, Writer};
use crate::encoding::{Encoding, Fill};
use crate::layout::Note;
use crate::{ErrorKind, Result, ops};

/// The code units of bytes or text.
#[allow(clippy::large_enum_variant, reason = "a box would allocate")]
pub enum Units<'t> {
    /// Those of the value itself.
    Lent(&'t [u8]),
    /// Encoded. A usual text costs no allocation.
    Made(SmallVec<[u8; 256]>),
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

/// Code units, and the fill after them.
#[derive(Clone, Copy)]
pub struct Filled<'t> {
    raw: &'t [u8],
    encoding: Encoding,
    filler: u16,
    /// How many bytes of fill there are.
    spare: usize,
    /// What the fill ends with.
    leftovers: &'t [u8],
}

impl Filled<'_> {
    /// How many bytes it has.
    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "nothing asks")]
    pub fn len(&self) -> usize {
        self.raw.len() + self.spare + self.leftovers.len()
    }

    /// Those bytes.
    pub fn to_vec(self) -> Vec<u8> {
        let mut fill = alloc::vec![0; self.spare];
        self.encoding.set_all(&mut fill, self.filler);
        [self.raw, &fill, self.leftovers].concat()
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
    pub fn fill<'t>(
        &mut self,
        raw: &'t [u8],
        encoding: Encoding,
        fill: Fill,
        width: Option<i128>,
        saved: Option<Note<'t>>,
    ) -> Result<Filled<'t>> {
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
        // What followed the terminator stays where it was, at the end of the array.
        let left = if let Fill::Until(_) = fill { kept.len().min(spare).saturating_sub(unit) } else { 0 };
        Ok(Filled { raw, encoding, filler, spare: spare - left, leftovers: &kept[kept.len() - left..] })
    }

    /// Fills out further, to the next length that `late * scale + rest` can be, if nothing has set `late`.
    pub fn fill_to_step<'t>(
        &mut self,
        filled: Filled<'t>,
        late: Late,
        scale: i128,
        rest: i128,
    ) -> Result<Filled<'t>> {
        let Some(slot) = self.open_slot(late) else { return Ok(filled) };
        let (unit, is_signed) = (filled.encoding.unit(), self.guesses.get_mut().format(slot).signed);
        let short = rest.saturating_sub((filled.len() / unit) as i128);
        let is_below_zero = short > 0 && scale > 0 && !is_signed;
        let missing = if is_below_zero { short } else { short.rem_euclid(scale.saturating_abs()) };
        let more = self.calc(ops::length(missing))?.saturating_mul(unit);
        Ok(Filled { spare: filled.spare + if self.make_up(more)? { more } else { 0 }, ..filled })
    }

    /// Writes what `fill` has given.
    #[inline]
    pub fn put_filled(&mut self, Filled { raw, encoding, filler, spare, leftovers }: Filled<'_>) {
        self.put(raw);
        let fill = self.out.repeat(filler as u8, spare);
        if encoding.unit() > 1 {
            encoding.set_all(fill, filler);
        }
        if !leftovers.is_empty() {
            self.put(leftovers);
        }
    }
}
