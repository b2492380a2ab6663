//! The layouts of integers.

pub(crate) mod varint;

use core::fmt;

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

impl fmt::Display for IntFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.order, self.signed) {
            (Order::Varint(varint), _) => f.write_str(varint.name()),
            (Order::Little | Order::Big | Order::Bits, signed) => {
                write!(f, "{}{}", if signed { 'i' } else { 'u' }, self.bits)
            }
        }
    }
}
