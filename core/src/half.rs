//! Floats of 16 bits, which values hold as the `f32` that equals them.

use crate::ops::Fault;

/// A kind of such float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    /// IEEE 754's binary16: 5 bits of exponent and 10 of fraction.
    F16,
    /// The upper half of an `f32`.
    Bf16,
}

/// The least `f16` above 0 is one over this.
const TINY: f32 = (1 << 24) as f32;
/// What the bias of an `f32`'s exponent has more than that of an `f16`, in its place.
const BIAS: u32 = 112 << 23;

impl Half {
    /// The float with these bits. A NaN keeps all of them.
    #[inline]
    pub fn widen(self, bits: u16) -> f32 {
        let (sign, size) = (u32::from(bits & 0x8000) << 16, u32::from(bits & 0x7FFF));
        f32::from_bits(
            sign | match (self, size) {
                (Self::Bf16, _) => size << 16,
                (Self::F16, ..0x400) => (size as f32 / TINY).to_bits(),
                (Self::F16, ..0x7C00) => (size << 13) + BIAS,
                (Self::F16, _) => size << 13 | 0xFF << 23,
            },
        )
    }

    /// The inverse of [`widen`](Self::widen), where there is one.
    #[inline]
    pub fn narrow(self, value: f32) -> Result<u16, Fault> {
        let (sign, size) = (value.to_bits() >> 16 & 0x8000, value.abs().to_bits());
        let nearest = match self {
            Self::Bf16 if value.is_finite() => ((size + 0x8000) >> 16).min(0x7F7F),
            Self::Bf16 => size >> 16,
            Self::F16 if value.abs() < 1024.0 / TINY => (value.abs() * TINY + 0.5) as u32,
            Self::F16 if value.is_finite() => ((size - BIAS + 0x1000) >> 13).min(0x7BFF),
            Self::F16 => size >> 13 & 0x7FFF,
        };
        let (bits, name) = ((sign | nearest) as u16, if self == Self::F16 { "f16" } else { "bf16" });
        let back = self.widen(bits);
        if back.to_bits() == value.to_bits() { Ok(bits) } else { Err(Fault::Inexact(name, back)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_comes_back() {
        for half in [Half::F16, Half::Bf16] {
            assert!((0..=u16::MAX).all(|bits| half.narrow(half.widen(bits)).ok() == Some(bits)));
        }
    }

    #[test]
    fn the_edges_of_f16_are_those_of_the_standard() {
        let edges = [0x0001, 0x0400, 0x3C00, 0x7BFF, 0xFC00].map(|bits| Half::F16.widen(bits));
        assert_eq!(edges, [1.0 / 16_777_216.0, 1.0 / 16_384.0, 1.0, 65_504.0, f32::NEG_INFINITY]);
    }
}
