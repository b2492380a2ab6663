//! Integers in as many bytes as they need, each of which says whether another follows.

use super::Miss;

/// A kind of such integer. All but the last have up to 64 bits, in groups of seven under a top bit that says "more".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Varint {
    /// The lowest group first.
    Uleb128,
    /// The same, in two's complement.
    Sleb128,
    /// The highest group first.
    Vlq,
    /// The lowest group first, of 0, 1, 2, 3 for 0, -1, 1, -2.
    Zigzag,
    /// The sum of the bytes up to the first below 255, of at most 24 bits.
    Lacing,
}

const LONGEST: usize = 10;
const LONGEST_LACING: usize = (1 << 24) / 255 + 1;

impl Varint {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Uleb128 => "uleb128",
            Self::Sleb128 => "sleb128",
            Self::Vlq => "vlq",
            Self::Zigzag => "zigzag",
            Self::Lacing => "lacing",
        }
    }

    /// The value of `width` groups, given in the order of their bytes.
    #[inline]
    fn join(self, groups: impl DoubleEndedIterator<Item = i128>, width: usize) -> i128 {
        let append = |value: i128, group| value << 7 | group;
        match self {
            Self::Uleb128 => groups.rfold(0, append),
            Self::Sleb128 => groups.rfold(0, append) << (128 - 7 * width) >> (128 - 7 * width),
            Self::Vlq => groups.fold(0, append),
            Self::Zigzag => {
                let folded = groups.rfold(0, append);
                folded >> 1 ^ -(folded & 1)
            }
            Self::Lacing => groups.sum(),
        }
    }

    /// Something whose low bits are the group of byte `index`, out of `width`.
    #[inline]
    fn group(self, value: i128, index: usize, width: usize) -> i128 {
        match self {
            Self::Uleb128 | Self::Sleb128 => value >> (7 * index),
            Self::Vlq => value >> (7 * (width - 1 - index)),
            Self::Zigzag => (value << 1 ^ value >> 127) >> (7 * index),
            Self::Lacing if index + 1 < width => 255,
            Self::Lacing => value % 255,
        }
    }

    /// The fewest bytes that hold `value`.
    #[inline]
    pub fn width(self, value: i128) -> usize {
        let sign = match self {
            Self::Lacing => return (value.clamp(0, 1 << 24) / 255 + 1) as usize,
            Self::Uleb128 | Self::Vlq => 0,
            Self::Sleb128 | Self::Zigzag => 1,
        };
        (128 - value.max(!value).leading_zeros() + sign).div_ceil(7).max(1) as usize
    }

    /// The number at the start of `bytes`, which may have more than 64 bits, and its width.
    #[inline]
    pub(crate) fn read(self, bytes: &[u8]) -> Result<(i128, usize), Miss> {
        let (longest, more, mask) =
            if self == Self::Lacing { (LONGEST_LACING, 255, 255) } else { (LONGEST, 0x80, 0x7F) };
        match bytes.iter().take(longest).position(|&byte| byte < more) {
            Some(last) => {
                Ok((self.join(bytes[..=last].iter().map(|byte| (byte & mask).into()), last + 1), last + 1))
            }
            None if bytes.len() < longest => Err(Miss::Short(bytes.len() + 1)),
            None => Err(Miss::Invalid(longest)),
        }
    }

    /// The bytes of `value`, in at least `least` bytes if it has such a spelling.
    #[inline]
    pub fn bytes(self, value: i128, least: usize) -> impl Iterator<Item = u8> {
        let is_lacing = self == Self::Lacing;
        let width = if is_lacing { self.width(value) } else { self.width(value).max(least).min(LONGEST) };
        (0..width).map(move |index| {
            let group = self.group(value, index, width) as u8;
            if is_lacing { group } else { group & 0x7F | u8::from(index + 1 < width) << 7 }
        })
    }
}
