//! Reading integers.

use super::Reader;
use crate::error::Number;
use crate::int::{IntFormat, LONGEST_LEB128, Order};
use crate::layout::NoteSink;
use crate::{ErrorKind, Result};

#[doc(hidden)]
impl Reader<'_, '_> {
    /// An integer of whole bytes, or a bit field.
    #[inline(always)]
    pub fn int(&mut self, format: IntFormat) -> Result<i128> {
        Ok(match format.order {
            Order::Bits => format.extend(self.take_bits(format.bits)?),
            _ => format.decode(self.take(format.width())?),
        })
    }

    /// A LEB128 integer. The width of an overlong one is kept.
    pub fn leb128(&mut self, format: IntFormat, sink: NoteSink<'_>) -> Result<i128> {
        let Some(last) = self.rest.iter().take(LONGEST_LEB128).position(|&byte| byte < 0x80) else {
            return Err(match self.rest.len() {
                ..LONGEST_LEB128 => self.short(self.rest.len() + 1),
                _ => self.error(
                    ErrorKind::Invalid,
                    format_args!("a `{format}` has at most {LONGEST_LEB128} bytes"),
                ),
            });
        };
        let width = last + 1;
        let raw = self.rest[..width].iter().rfold(0, |raw, byte| raw << 7 | u128::from(byte & 0x7F));
        let value = IntFormat { bits: 7 * width as u8, ..format }.extend(raw);
        if !format.fits(value) {
            return Err(self.mismatch(self.position(), "a number of 64 bits", value));
        }
        if width != format.leb128_width(value) {
            sink.keep(&[width as i128], &[]);
        }
        self.take(width)?;
        Ok(value)
    }

    /// `peek`
    #[inline(always)]
    pub fn peek(&self, format: IntFormat) -> Result<i128> {
        let rest = match self.open_feed() {
            Some(feed) => super::feed::ahead(feed, self.offset(), format.width()),
            None => self.rest,
        };
        let bytes = rest.get(..format.width()).ok_or_else(|| self.short(format.width()))?;
        Ok(format.decode(bytes))
    }

    /// The `bool` that was read from `at` as `value`.
    #[inline(always)]
    pub fn boolean(&self, at: u64, value: impl Into<i128>) -> Result<bool> {
        match value.into() {
            value @ (0 | 1) => Ok(value == 1),
            other => Err(self.mismatch(at, "0 or 1", Number(other))),
        }
    }
}
