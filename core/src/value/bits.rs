//! Comparing floats by their bits, so that a value with a NaN equals itself.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::Ref;

/// A float, or a collection of floats.
pub trait SameBits {
    /// Whether both are the same on the wire.
    fn same_bits(&self, other: &Self) -> bool;
}

impl SameBits for f32 {
    fn same_bits(&self, other: &Self) -> bool {
        self.to_bits() == other.to_bits()
    }
}

impl SameBits for f64 {
    fn same_bits(&self, other: &Self) -> bool {
        self.to_bits() == other.to_bits()
    }
}

impl<T: SameBits> SameBits for [T] {
    fn same_bits(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a.same_bits(b))
    }
}

impl<T: SameBits, const N: usize> SameBits for [T; N] {
    fn same_bits(&self, other: &Self) -> bool {
        self[..].same_bits(other)
    }
}

impl<T: SameBits> SameBits for Vec<T> {
    fn same_bits(&self, other: &Self) -> bool {
        self[..].same_bits(other)
    }
}

impl<T: SameBits> SameBits for Option<T> {
    fn same_bits(&self, other: &Self) -> bool {
        self.as_slice().same_bits(other.as_slice())
    }
}

impl<T: SameBits> SameBits for Box<T> {
    fn same_bits(&self, other: &Self) -> bool {
        T::same_bits(self, other)
    }
}

impl<T: SameBits> SameBits for Ref<T> {
    fn same_bits(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::New(a), Self::New(b)) => a.same_bits(b),
            _ => matches!((self, other), (Self::Seen, Self::Seen)),
        }
    }
}
