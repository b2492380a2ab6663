//! The operations of expressions that can fail, and other pure helpers of both engines.

use alloc::vec::Vec;
use core::fmt::{self, Display};

use crate::ErrorKind;
use crate::codec::CodecError;
use crate::encoding::is_all;

/// A failure that has no place yet. The reader's or the writer's `calc` gives it one.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// A fixed message.
    Said(ErrorKind, &'static str),
    /// An index, and the length that it misses.
    Index(i128, usize),
    /// A value that does not fit the named type.
    Narrow(i128, &'static str),
    /// A length or an offset below zero.
    Negative(i128),
    /// A float that the named type cannot hold, and the nearest that it can.
    Inexact(&'static str, f32),
    /// The depth limit.
    TooDeep(usize),
}

impl Fault {
    pub(crate) fn kind(self) -> ErrorKind {
        match self {
            Self::Said(kind, _) => kind,
            Self::TooDeep(_) => ErrorKind::Limit,
            Self::Inexact(..) => ErrorKind::OutOfRange,
            Self::Index(..) | Self::Narrow(..) | Self::Negative(_) => ErrorKind::Arithmetic,
        }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Said(_, message) => f.write_str(message),
            Self::Index(index, len) => write!(f, "wanted an index below {len}, found {index}"),
            Self::Narrow(value, ty) => write!(f, "{value} does not fit `{ty}`"),
            Self::Inexact(ty, nearest) => {
                write!(f, "`{ty}` cannot hold the number exactly; the nearest is {nearest}")
            }
            Self::Negative(value) => {
                write!(f, "wanted a length or an offset, found {value}, which is negative")
            }
            Self::TooDeep(depth) => {
                write!(
                    f,
                    "records nest over {depth} deep; raise the limit with `Limits::depth` or `--max-depth`"
                )
            }
        }
    }
}

/// A result that needs more than 128 bits, or a `u128` that is too large to compute with.
pub const OVERFLOW: Fault = Fault::Said(ErrorKind::Arithmetic, "an expression overflows");
/// An expression needs an optional field that is not a number.
pub const ABSENT: Fault = Fault::Said(ErrorKind::Arithmetic, "an expression needs a field that is absent");
const BY_ZERO: Fault = Fault::Said(ErrorKind::Arithmetic, "an expression divides by zero");

macro_rules! checked {
    ($($name:ident $symbol:literal $method:ident $by_zero:literal,)*) => {$(
        #[doc = concat!("`a ", $symbol, " b`")]
        #[inline]
        pub fn $name(a: i128, b: i128) -> Result<i128, Fault> {
            a.$method(b).ok_or(if $by_zero && b == 0 { BY_ZERO } else { OVERFLOW })
        }
    )*};
}

checked! {
    add "+" checked_add false,
    sub "-" checked_sub false,
    mul "*" checked_mul false,
    div "/" checked_div true,
    rem "%" checked_rem true,
}

/// `a << b`, which may lose no bit.
#[inline]
pub fn shl(a: i128, b: i128) -> Result<i128, Fault> {
    if (0..128).contains(&b) && (a << b) >> b == a { Ok(a << b) } else { Err(OVERFLOW) }
}

/// `a >> b`
#[inline]
pub fn shr(a: i128, b: i128) -> Result<i128, Fault> {
    if (0..128).contains(&b) { Ok(a >> b) } else { Err(OVERFLOW) }
}

/// `value` as a narrower integer.
#[inline]
pub fn fit<T: TryFrom<i128>>(value: i128) -> Result<T, Fault> {
    T::try_from(value).map_err(|_| Fault::Narrow(value, core::any::type_name::<T>()))
}

/// A `u128` as an operand.
#[inline]
pub fn signed(value: u128) -> Result<i128, Fault> {
    i128::try_from(value).map_err(|_| OVERFLOW)
}

/// `list[index]`
#[inline]
pub fn index<T>(list: &[T], index: i128) -> Result<&T, Fault> {
    usize::try_from(index).ok().and_then(|i| list.get(i)).ok_or(Fault::Index(index, list.len()))
}

/// An array of the first `N` items. Should there be too few, `filler` makes the rest.
#[inline]
pub fn array<T, const N: usize>(items: impl IntoIterator<Item = T>, filler: impl Fn() -> T) -> [T; N] {
    let mut items = items.into_iter();
    core::array::from_fn(|_| items.next().unwrap_or_else(&filler))
}

/// An array of what `element` gives for each index, up to its first failure.
#[inline]
pub fn try_array<T, const N: usize>(
    mut element: impl FnMut(usize) -> crate::Result<T>,
) -> crate::Result<[T; N]> {
    let mut elements = [const { None }; N];
    for (index, place) in elements.iter_mut().enumerate() {
        *place = Some(element(index)?);
    }
    Ok(elements.map(|element| element.expect("the loop has filled every place")))
}

/// A count, a size or an offset. One too large for memory is too large for any input, so it saturates.
#[inline]
pub fn length(value: i128) -> Result<usize, Fault> {
    if value < 0 { Err(Fault::Negative(value)) } else { Ok(usize::try_from(value).unwrap_or(usize::MAX)) }
}

/// For each offset, the distance to the next higher one, or -1 for the highest. Of equal offsets, all but the
/// last get 0.
pub fn spans(offsets: impl IntoIterator<Item = i128>) -> Vec<i128> {
    let mut sorted: Vec<(i128, usize)> = offsets.into_iter().zip(0..).collect();
    sorted.sort_unstable();
    let mut spans = alloc::vec![-1; sorted.len()];
    for pair in sorted.windows(2) {
        spans[pair[0].1] = pair[1].0.saturating_sub(pair[0].0);
    }
    spans
}

/// An `f32` as an `f64`. Unlike a cast, it keeps every bit of a NaN.
#[inline]
pub fn widen(value: f32) -> f64 {
    let bits = u64::from(value.to_bits());
    if value.is_nan() {
        f64::from_bits((bits >> 31) << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29)
    } else {
        value.into()
    }
}

/// The inverse of [`widen`], where there is one.
#[inline]
pub fn narrow(value: f64) -> Result<f32, Fault> {
    let bits = value.to_bits();
    let nan = f32::from_bits(((bits >> 63) << 31 | 0xFF << 23 | (bits >> 29) & 0x7F_FFFF) as u32);
    let short = if value.is_nan() { nan } else { value as f32 };
    let inexact = Fault::Said(ErrorKind::OutOfRange, "the number is not exactly an `f32`");
    if widen(short).to_bits() == bits { Ok(short) } else { Err(inexact) }
}

/// `x * scale + rest`
#[inline]
pub(crate) fn scale(x: i128, scale: i128, rest: i128) -> Result<i128, Fault> {
    add(if scale == 1 { x } else { mul(x, scale)? }, rest)
}

/// The `x` for which `x * scale + rest` is `amount`.
#[inline]
pub fn unscale(amount: i128, scale: i128, rest: i128) -> Option<i128> {
    let scaled = amount.checked_sub(rest)?;
    if scale == 1 { Some(scaled) } else { (scaled.checked_rem(scale)? == 0).then(|| scaled / scale) }
}

/// Runs `checksum` on `bytes`, which start at offset `start`, with the `(offset, width)` of `hole` as zeros.
pub(crate) fn sum_around<T>(
    bytes: &[u8],
    start: u64,
    hole: Option<(u64, u64)>,
    checksum: impl Fn(&[u8]) -> T,
) -> T {
    let Some((at, width)) = hole else { return checksum(bytes) };
    let local = |offset: u64| offset.saturating_sub(start).min(bytes.len() as u64) as usize;
    let hole = local(at)..local(at.saturating_add(width));
    // The writer's guess at a checksum is mostly 0.
    if is_all(&bytes[hole.clone()], 0) {
        return checksum(bytes);
    }
    let mut copy = bytes.to_vec();
    copy[hole].fill(0);
    checksum(&copy)
}

/// Runs `checksum` on pieces, end to end.
#[inline]
pub fn sum_pieces<T>(pieces: &[&[u8]], checksum: impl Fn(&[u8]) -> T) -> T {
    checksum(&pieces.concat())
}

/// The last offset where one of the `needles` occurs.
pub(crate) fn find_last(bytes: &[u8], needles: &[impl AsRef<[u8]>]) -> Option<usize> {
    (0..bytes.len())
        .rfind(|&offset| needles.iter().any(|needle| bytes[offset..].starts_with(needle.as_ref())))
}

/// How many bytes lie between `position` and the next multiple of `to`.
#[inline]
pub(crate) fn padding(position: u64, to: i128) -> Result<usize, Fault> {
    if to <= 0 {
        return Err(Fault::Said(ErrorKind::Arithmetic, "an alignment must be positive"));
    }
    match u64::try_from(to) {
        Ok(to) if to.is_power_of_two() => length((position.wrapping_neg() & (to - 1)).into()),
        _ => length((-i128::from(position)).rem_euclid(to)),
    }
}

/// The kind and the words of a failure of a codec.
pub(crate) fn codec_failure(error: &CodecError) -> (ErrorKind, &dyn Display) {
    match error {
        CodecError::TooLarge => (ErrorKind::Limit, &crate::budget::OVER_BUDGET),
        CodecError::Truncated => (ErrorKind::Codec, &"the packed bytes end before their stream does"),
        CodecError::Invalid(message) => (ErrorKind::Codec, message),
    }
}
