//! Writing integers, and working out counts and sizes.

use super::Writer;
use crate::int::{IntFormat, Order, Spelling};
use crate::layout::Note;
use crate::{ErrorKind, Result, ops};

/// Room that was left for a size.
#[derive(Clone, Copy, Default)]
pub struct Room(usize);

#[doc(hidden)]
impl Writer<'_> {
    /// Any integer, which must fit, in its usual spelling.
    #[inline(always)]
    pub fn int(&mut self, format: IntFormat, value: i128) -> Result<()> {
        self.spelled(format, value, None)
    }

    /// An integer that can be spelled in several ways: as it was, as far as it still fits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn spelled(&mut self, format: IntFormat, value: i128, saved: Option<Note<'_>>) -> Result<()> {
        match format.order {
            Order::Little | Order::Big => {
                self.check_fit(format, value).map(|()| self.put(&format.encode(value)[..format.width()]))
            }
            Order::Bits => self.check_fit(format, value).map(|()| self.put_bits(format.bits, value as u128)),
            _ => self.spell(format, value, saved),
        }
    }

    #[inline]
    fn spell(&mut self, format: IntFormat, value: i128, saved: Option<Note<'_>>) -> Result<()> {
        match format.order {
            Order::Varint(varint) => {
                self.check_fit(format, value)?;
                varint
                    .bytes(value, saved.and_then(|note| note.size(0)).unwrap_or(0))
                    .for_each(|byte| self.put(&[byte]));
                Ok(())
            }
            _ => {
                let mut bytes = Spelling::new();
                if !format.spell(value, saved.map_or(&[], |note| note.bytes()), &mut bytes) {
                    self.misfit(format, value)?;
                    // While it is only a guess that does not fit, what follows should lie about where it will.
                    format.spell(0, &[], &mut bytes);
                }
                self.put(&bytes);
                Ok(())
            }
        }
    }

    /// Checks that a value fits its field.
    #[inline(always)]
    pub fn check_fit(&self, format: IntFormat, value: i128) -> Result<()> {
        if format.fits(value) { Ok(()) } else { self.misfit(format, value) }
    }

    #[cold]
    fn misfit(&self, format: IntFormat, value: i128) -> Result<()> {
        self.doubt(ErrorKind::OutOfRange, format_args!("{value} does not fit `{format}`"))
    }

    /// A count before what it counts.
    #[inline(always)]
    pub fn prefix(&mut self, format: IntFormat, length: usize) -> Result<()> {
        self.int(format, self.derive(format, length, 1, 0)?)
    }

    /// The value of a field for which `field * scale + rest` is `length`. For a prefix, that is `length` itself.
    #[inline(always)]
    pub fn derive(&self, format: IntFormat, length: usize, scale: i128, rest: i128) -> Result<i128> {
        Ok(self.field_for(format, length as i128, scale, rest)?.unwrap_or(0))
    }

    #[inline(always)]
    pub(super) fn field_for(
        &self,
        format: IntFormat,
        amount: i128,
        scale: i128,
        rest: i128,
    ) -> Result<Option<i128>> {
        match ops::unscale(amount, scale, rest) {
            Some(value) if format.fits(value) => Ok(Some(value)),
            value => self.cannot_say(format, amount, value, scale).map(|()| None),
        }
    }

    #[cold]
    fn cannot_say(&self, format: IntFormat, amount: i128, value: Option<i128>, scale: i128) -> Result<()> {
        let kind = ErrorKind::OutOfRange;
        match value {
            Some(value) => {
                self.doubt(kind, format_args!("a length of {amount} needs {value} in a `{format}` field"))
            }
            None => self.doubt(
                kind,
                format_args!("its length is {amount}, but its field counts in steps of {scale}"),
            ),
        }
    }

    /// Leaves room for a size of whole bytes.
    #[inline(always)]
    pub fn leave_room(&mut self, format: IntFormat) -> Room {
        let room = Room(self.out.len());
        self.put(&[0; 16][..format.width()]);
        room
    }

    /// Fills that room with the value for which `field * scale + rest` is `size`.
    #[inline(always)]
    pub fn patch(
        &mut self,
        room: Room,
        format: IntFormat,
        size: usize,
        scale: i128,
        rest: i128,
    ) -> Result<()> {
        let value = self.derive(format, size, scale, rest)?;
        self.overwrite(room.0, format, value);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn overwrite(&mut self, index: usize, format: IntFormat, value: i128) {
        self.out.overwrite(index, &format.encode(value)[..format.width()]);
    }
}
