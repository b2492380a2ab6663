//! Reading integers.

use super::Reader;
use crate::error::{Number, Quoted};
use crate::int::{IntFormat, Miss, Order, Varint};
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

    /// An integer that can be spelled in several ways. An unusual spelling is kept.
    #[inline]
    pub fn spelled(&mut self, format: IntFormat, sink: NoteSink<'_>) -> Result<i128> {
        // A stream gives no more than is asked for.
        while self.open_feed().is_some()
            && let Err(Miss::Short(wanted)) = format.read(self.rest)
        {
            self.expect(wanted);
            if self.rest.len() < wanted {
                break;
            }
        }
        if let Order::Varint(varint) = format.order {
            return self.varint(format, varint, sink);
        }
        let (value, width, is_usual) = format.read_telling(self.rest).map_err(|miss| match miss {
            Miss::Short(wanted) => self.short(wanted),
            Miss::Invalid(width) => {
                let found = Quoted(self.rest.get(..width).unwrap_or(self.rest));
                self.error(
                    ErrorKind::Invalid,
                    format_args!("wanted a number of the type `{format}`, found {found}"),
                )
            }
        })?;
        let bytes = self.take(width)?;
        if !is_usual {
            sink.keep(&[], bytes);
        }
        Ok(value)
    }

    /// Of an overlong one only the width is kept.
    fn varint(&mut self, format: IntFormat, varint: Varint, sink: NoteSink<'_>) -> Result<i128> {
        let (value, width) = varint.read(self.rest).map_err(|miss| match miss {
            Miss::Short(wanted) => self.short(wanted),
            Miss::Invalid(most) => {
                self.error(ErrorKind::Invalid, format_args!("a `{format}` has at most {most} bytes"))
            }
        })?;
        if !format.fits(value) {
            return Err(self.mismatch(
                self.position(),
                format_args!("a number of {} bits", format.bits),
                value,
            ));
        }
        if width != varint.width(value) {
            sink.keep(&[width as i128], &[]);
        }
        self.take(width)?;
        Ok(value)
    }

    /// `peek`
    #[inline(always)]
    pub fn peek(&self, format: IntFormat) -> Result<i128> {
        self.peek_past(0, format)
    }

    /// The same for what comes after `skip` bytes.
    #[inline(always)]
    pub fn peek_past(&self, skip: usize, format: IntFormat) -> Result<i128> {
        let end = skip + format.width();
        let rest = match self.open_feed() {
            Some(feed) => super::feed::ahead(feed, self.offset(), end),
            None => self.rest,
        };
        let bytes = rest.get(skip..end).ok_or_else(|| self.short(end))?;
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
