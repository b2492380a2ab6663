//! Reading bytes and text: first the code units, then without their fill, then decoded.

use alloc::borrow::Cow;
use alloc::string::String;

use ascii::AsciiStr;

use super::{Edge, Reader};
use crate::Result;
use crate::encoding::{Encoding, Fill};
use crate::layout::NoteSink;

#[doc(hidden)]
impl<'a> Reader<'a, '_> {
    /// The bytes of `count` code units.
    #[inline(always)]
    pub fn units(&mut self, count: usize, encoding: Encoding) -> Result<Cow<'a, [u8]>> {
        self.bytes(count.saturating_mul(encoding.unit()))
    }

    /// The bytes of all the code units that the region has left.
    #[inline(always)]
    pub fn all_units(&mut self, encoding: Encoding) -> Result<Cow<'a, [u8]>> {
        self.units(self.remaining().div_ceil(encoding.unit()), encoding)
    }

    /// The bytes before a terminator, which is taken too.
    #[inline]
    pub fn terminated(&mut self, terminator: u16, encoding: Encoding) -> Result<Cow<'a, [u8]>> {
        let unit = encoding.unit();
        self.widen_until(unit, &|last| encoding.find(last, terminator).is_some());
        let Some(len) = encoding.find(self.rest, terminator) else {
            return Err(self.short((self.rest.len() / unit + 1) * unit));
        };
        let bytes = self.bytes(len)?;
        self.take(unit)?;
        Ok(bytes)
    }

    /// Drops the fill after a value. It is kept, unless the length is `constant` and it is all the fill unit.
    #[inline]
    pub fn unfill(
        &self,
        raw: Cow<'a, [u8]>,
        encoding: Encoding,
        fill: Fill,
        constant: bool,
        sink: Option<NoteSink<'_>>,
    ) -> Cow<'a, [u8]> {
        let len = encoding.value_len(&raw, fill);
        let (Fill::Pad(unit) | Fill::Until(unit)) = fill;
        let tail = &raw[len..];
        let implied = tail.is_empty() || constant && encoding.is_all(tail, unit);
        if let Some(sink) = sink.filter(|_| !implied) {
            sink.hiding(if matches!(fill, Fill::Pad(_)) { &[] } else { tail }).keep(&[], tail);
        }
        match raw {
            Cow::Borrowed(bytes) => Cow::Borrowed(&bytes[..len]),
            Cow::Owned(mut bytes) => {
                bytes.truncate(len);
                Cow::Owned(bytes)
            }
        }
    }

    /// Decodes the text of a field that starts at `at`.
    #[inline(always)]
    pub fn text(&self, at: u64, raw: Cow<'a, [u8]>, encoding: Encoding) -> Result<Cow<'a, str>> {
        match (encoding, raw) {
            (Encoding::Utf16Le, raw) => utf16(self.edge(), at, &raw, u16::from_le_bytes),
            (Encoding::Utf16Be, raw) => utf16(self.edge(), at, &raw, u16::from_be_bytes),
            (Encoding::Latin1, raw) if !raw.is_ascii() => Ok(raw.iter().copied().map(char::from).collect()),
            (_, Cow::Borrowed(raw)) => match utf8(raw) {
                Some(text) => Ok(Cow::Borrowed(text)),
                None => Err(self.edge().not_utf8(at, raw)),
            },
            (_, Cow::Owned(raw)) => match String::from_utf8(raw) {
                Ok(text) => Ok(Cow::Owned(text)),
                Err(error) => Err(self.edge().not_utf8(at, error.as_bytes())),
            },
        }
    }
}

/// Most text in files is short and ASCII, for which the general check goes byte by byte.
#[inline]
fn utf8(raw: &[u8]) -> Option<&str> {
    AsciiStr::from_ascii(raw).map(AsciiStr::as_str).or_else(|_| str::from_utf8(raw)).ok()
}

fn utf16<'a>(edge: Edge, at: u64, raw: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'a, str>> {
    let text: Result<_, _> = char::decode_utf16(raw.as_chunks().0.iter().copied().map(unit)).collect();
    text.map_err(|e| {
        edge.mismatch(at, "UTF-16", format_args!("the lone surrogate {:#X}", e.unpaired_surrogate()))
    })
}
