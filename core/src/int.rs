//! The layouts of integers.

mod digits;
mod forms;
mod varint;

use alloc::vec::Vec;
use core::fmt;

use smallvec::SmallVec;

pub use digits::{Align, Digits};
pub use forms::{Form, Forms, Piece, Word};
pub use varint::Varint;

/// How an integer lies on the wire.
///
/// Values travel as `i128`. Reading a `u128` gives its bits; writing one takes only what an `i128` can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntFormat {
    /// How many bits the value has.
    pub bits: u8,
    /// Whether it is signed.
    pub signed: bool,
    /// How they are laid out.
    pub order: Order,
}

/// How the bits of an integer are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Whole bytes, the lowest first.
    Little,
    /// Whole bytes, the highest first.
    Big,
    /// Seven bits a byte.
    Varint(Varint),
    /// ASCII digits.
    Digits(Digits),
    /// One of several forms, and whether what inherits its byte order is big-endian.
    Forms(&'static Forms, bool),
    /// The next bits of a `bits` statement.
    Bits,
}

impl Order {
    /// Whole bytes, the highest first if `big`.
    #[inline(always)]
    pub const fn of(big: bool) -> Self {
        if big { Self::Big } else { Self::Little }
    }
}

/// The bytes of one number. The usual ones cost no allocation.
pub(crate) type Spelling = SmallVec<[u8; 32]>;

/// Why bytes do not start with a number.
pub(crate) enum Miss {
    /// It needs at least so many.
    Short(usize),
    /// So many of them rule it out.
    Invalid(usize),
}

impl IntFormat {
    /// An unsigned integer.
    pub const fn unsigned(bits: u8, order: Order) -> Self {
        Self { bits, signed: false, order }
    }

    /// A signed integer.
    pub const fn signed(bits: u8, order: Order) -> Self {
        Self { bits, signed: true, order }
    }

    /// Whether it can hold `value`.
    #[inline(always)]
    pub fn fits(self, value: i128) -> bool {
        (self.signed || value >= 0) && self.extend(value as u128) == value
    }

    /// The value whose low bits are `raw`.
    #[inline(always)]
    pub(crate) fn extend(self, raw: u128) -> i128 {
        if self.bits == 0 {
            return 0;
        }
        let spare = 128 - u32::from(self.bits);
        if self.signed { ((raw << spare) as i128) >> spare } else { ((raw << spare) >> spare) as i128 }
    }

    #[inline(always)]
    pub(crate) fn width(self) -> usize {
        usize::from(self.bits / 8)
    }

    /// The value of `width()` whole bytes.
    #[inline(always)]
    pub(crate) fn decode(self, bytes: &[u8]) -> i128 {
        let mut all = [0; 16];
        self.extend(if self.order == Order::Big {
            all[16 - bytes.len()..].copy_from_slice(bytes);
            u128::from_be_bytes(all)
        } else {
            all[..bytes.len()].copy_from_slice(bytes);
            u128::from_le_bytes(all)
        })
    }

    /// The value of at most 64 bits that `bytes` start with. Where the width is no constant, this saves `decode`'s copy.
    #[inline]
    pub(crate) fn decode_first(self, bytes: &[u8]) -> Option<i128> {
        let Some(&word) = bytes.first_chunk() else {
            return bytes.get(..self.width()).map(|own| self.decode(own));
        };
        let is_big = self.order == Order::Big;
        let raw =
            if is_big { u64::from_be_bytes(word) >> (64 - self.bits) } else { u64::from_le_bytes(word) };
        Some(self.extend(raw.into()))
    }

    /// The whole bytes of `value`, at the start of the array.
    #[inline(always)]
    pub(crate) fn encode(self, value: i128) -> [u8; 16] {
        if self.order == Order::Big {
            (value << (128 - self.bits)).to_be_bytes()
        } else {
            value.to_le_bytes()
        }
    }
}

impl IntFormat {
    /// The integer at the start of `bytes`, which is no bit field, and its width.
    #[inline]
    pub(crate) fn read(self, bytes: &[u8]) -> Result<(i128, usize), Miss> {
        match self.order {
            Order::Little | Order::Big | Order::Bits => {
                Ok((self.decode(bytes.get(..self.width()).ok_or(Miss::Short(self.width()))?), self.width()))
            }
            Order::Varint(varint) => varint.read(bytes),
            Order::Digits(digits) => digits.read(bytes),
            Order::Forms(number, big) => number.read(bytes, big).map(|(_, value, width)| (value, width)),
        }
    }

    /// Appends `value`: as the bytes `old` if they spell it, or else in their manner. False if it does not fit.
    pub fn write(self, value: i128, old: &[u8], out: &mut Vec<u8>) -> bool {
        let mut spelling = Spelling::new();
        let fits = self.spell(value, old, &mut spelling);
        out.extend_from_slice(&spelling);
        fits
    }

    /// As `write`.
    #[inline]
    pub(crate) fn spell(self, value: i128, old: &[u8], out: &mut Spelling) -> bool {
        match self.order {
            _ if !self.fits(value) => return false,
            _ if !old.is_empty() && self.read(old).is_ok_and(|found| found == (value, old.len())) => {
                out.extend_from_slice(old);
            }
            Order::Little | Order::Big | Order::Bits => {
                out.extend_from_slice(&self.encode(value)[..self.width()])
            }
            Order::Varint(varint) => out.extend(varint.bytes(value, old.len())),
            Order::Digits(digits) => return digits.write(value, old, out),
            Order::Forms(number, big) => return number.write(value, big, old, out),
        }
        true
    }

    /// As `read`, and also whether a writer that knows only the value would go on as if it had read these bytes.
    #[inline]
    pub(crate) fn read_telling(self, bytes: &[u8]) -> Result<(i128, usize, bool), Miss> {
        match self.order {
            Order::Forms(number, big) => {
                let (place, value, width) = number.read(bytes, big)?;
                // After an edit, a number keeps any form but the first, even one that is usual for its value.
                Ok((value, width, place == 0 && number.is_fresh(value, big, &bytes[..width])))
            }
            Order::Digits(digits) => {
                digits.read(bytes).map(|(value, width)| (value, width, digits.is_fresh(&bytes[..width])))
            }
            Order::Varint(varint) => {
                varint.read(bytes).map(|(value, width)| (value, width, varint.width(value) == width))
            }
            Order::Little | Order::Big | Order::Bits => {
                self.read(bytes).map(|(value, width)| (value, width, true))
            }
        }
    }
}

impl fmt::Display for IntFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.order, self.signed) {
            (Order::Digits(digits), _) => digits.fmt(f),
            (Order::Forms(number, _), _) => f.write_str(number.name),
            (Order::Varint(varint), _) => f.write_str(varint.name()),
            (Order::Little | Order::Big | Order::Bits, signed) => {
                write!(f, "{}{}", if signed { 'i' } else { 'u' }, self.bits)
            }
        }
    }
}
