//! Arrays of plain numbers, kept as their bytes rather than as a value each.

use sniff_runtime::__private::ops;
use sniff_spec::ir::{IntEncoding, IntWire, Wire};

use super::Value;
use super::frame::Frames;

/// The layout of a number for which any bytes are valid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NumberFormat {
    width: u8,
    big: bool,
    class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Class {
    Unsigned,
    Signed,
    Float,
    /// Only in the list of a cell.
    Bool,
}

impl NumberFormat {
    /// That of a float, or of an integer of one to eight whole bytes.
    #[inline]
    pub(super) fn of(wire: &Wire, frames: &Frames) -> Option<Self> {
        let (bits, order, class) = match (wire, wire.int()) {
            (&Wire::Float(bits, order), _) => (bits, order, Class::Float),
            (_, Some(IntWire { bits: bits @ ..=64, signed, encoding: IntEncoding::Bytes(order) })) => {
                (bits, order, if signed { Class::Signed } else { Class::Unsigned })
            }
            _ => return None,
        };
        Some(Self { width: bits / 8, big: frames.is_big(order), class })
    }

    /// The narrowest for these integers or `bool`s, if there is any.
    pub(super) fn fitting(items: impl Iterator<Item = Value>) -> Option<Self> {
        let whole = |width| [Class::Unsigned, Class::Signed].map(|class| (width, class));
        let all = [(1, Class::Bool)].into_iter().chain([1, 2, 4, 8].into_iter().flat_map(whole));
        let mut formats: Vec<_> = all.map(|(width, class)| Self { width, big: false, class }).collect();
        items.for_each(|item| formats.retain(|format| format.encode(&item).is_some()));
        formats.first().copied()
    }

    /// The bytes of an integer or a `bool` that it holds.
    #[inline]
    pub(super) fn encode(self, item: &Value) -> Option<impl Iterator<Item = u8> + use<>> {
        let bytes = (item.as_int() as u64).to_le_bytes();
        (!self.big && self.decode(&bytes[..self.width()]) == *item)
            .then(|| bytes.into_iter().take(self.width()))
    }

    /// The bytes of one.
    #[inline]
    pub fn width(self) -> usize {
        self.width.into()
    }

    /// The number in `width()` bytes.
    #[inline]
    pub(super) fn decode(self, bytes: &[u8]) -> Value {
        let append = |raw: u64, &byte: &u8| raw << 8 | u64::from(byte);
        let raw = if self.big { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
        let spare = 64 - 8 * u32::from(self.width);
        match self.class {
            Class::Unsigned => Value::int(raw.into()),
            Class::Signed => Value::int(((raw << spare) as i64 >> spare).into()),
            Class::Bool => Value::Bool(raw != 0),
            Class::Float if spare == 0 => Value::Float(raw),
            Class::Float => Value::float(ops::widen(f32::from_bits(raw as u32))),
        }
    }

    /// The numbers in `bytes`.
    pub fn decode_all(self, bytes: &[u8]) -> impl ExactSizeIterator<Item = Value> {
        bytes.chunks_exact(self.width()).map(move |number| self.decode(number))
    }
}
