//! Numbers and arrays of a fixed size, and runs of them that share one bounds check.

use core::marker::PhantomData;
use core::slice;

use crate::Error;
pub use crate::derive::Argument;
use crate::reader::Edge;

/// A number, or an array of numbers, that any bytes of its size can stand for.
pub trait Fixed: Copy {
    /// Its bytes on the wire.
    const SIZE: usize;

    /// Those bytes, in arrays that nest as it does.
    type Bytes: Copy;

    /// The value at the start of `bytes`.
    fn decode<const BIG: bool>(bytes: &[u8]) -> Self;

    /// Its bytes.
    fn encode<const BIG: bool>(self) -> Self::Bytes;

    /// The bytes of several values, end to end.
    fn flatten(bytes: &[Self::Bytes]) -> &[u8];

    /// The error for a region that ends inside it.
    fn cut_short(edge: Edge) -> Error;
}

macro_rules! numbers {
    ($($number:ident)*) => {$(
        impl Fixed for $number {
            const SIZE: usize = size_of::<Self>();

            type Bytes = [u8; size_of::<Self>()];

            #[inline]
            fn decode<const BIG: bool>(bytes: &[u8]) -> Self {
                let bytes = bytes.as_chunks().0[0];
                if BIG { Self::from_be_bytes(bytes) } else { Self::from_le_bytes(bytes) }
            }

            #[inline]
            fn encode<const BIG: bool>(self) -> Self::Bytes {
                if BIG { self.to_be_bytes() } else { self.to_le_bytes() }
            }

            #[inline]
            fn flatten(bytes: &[Self::Bytes]) -> &[u8] {
                bytes.as_flattened()
            }

            #[cold]
            fn cut_short(edge: Edge) -> Error {
                edge.short(Self::SIZE)
            }
        }
    )*};
}

numbers!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64);

impl<T: Fixed, const N: usize> Fixed for [T; N] {
    const SIZE: usize = N * T::SIZE;

    type Bytes = [T::Bytes; N];

    #[inline]
    fn decode<const BIG: bool>(bytes: &[u8]) -> Self {
        let bytes = &bytes[..Self::SIZE];
        core::array::from_fn(|index| T::decode::<BIG>(&bytes[index * T::SIZE..]))
    }

    #[inline]
    fn encode<const BIG: bool>(self) -> Self::Bytes {
        self.map(T::encode::<BIG>)
    }

    #[inline]
    fn flatten(bytes: &[Self::Bytes]) -> &[u8] {
        T::flatten(bytes.as_flattened())
    }

    #[cold]
    fn cut_short(mut edge: Edge) -> Error {
        let index = edge.skip_whole(T::SIZE);
        T::cut_short(edge).inside("[]", &[index])
    }
}

/// The bytes of a `T`.
pub struct Raw<'b, T>(pub(crate) &'b [u8], pub(crate) PhantomData<T>);

impl<T: Fixed> Raw<'_, T> {
    /// The value, if it is little-endian.
    #[inline]
    pub fn le(self) -> T {
        T::decode::<false>(self.0)
    }

    /// The value, if it is big-endian.
    #[inline]
    pub fn be(self) -> T {
        T::decode::<true>(self.0)
    }
}

/// A field of a run, for naming the one that the input ends in: its path, then the length of each array
/// that it is, then the size of one element.
pub type Part = (&'static str, &'static [usize]);

/// The bytes of neighbouring fields that cannot be invalid.
#[derive(Clone, Copy)]
pub struct Run<'b, const N: usize>(pub(crate) &'b [u8; N]);

impl<const N: usize> Run<'_, N> {
    /// The little-endian field at this offset.
    #[inline]
    pub fn le<T: Fixed>(self, offset: usize) -> T {
        T::decode::<false>(&self.0[offset..])
    }

    /// The big-endian field at this offset.
    #[inline]
    pub fn be<T: Fixed>(self, offset: usize) -> T {
        T::decode::<true>(&self.0[offset..])
    }

    /// Its only field. Unlike a closure, this is compiled once for all the lists of a `T`.
    #[inline]
    pub fn only<T: Fixed, const BIG: bool>(self) -> T {
        T::decode::<BIG>(self.0)
    }
}

/// Gathers the bytes of neighbouring fields, so that they are appended at once.
pub struct Gather<const N: usize>([u8; N]);

impl<const N: usize> Default for Gather<N> {
    #[inline]
    fn default() -> Self {
        Self([0; N])
    }
}

impl<const N: usize> Gather<N> {
    /// Sets the little-endian field at this offset.
    #[inline]
    pub fn le<T: Fixed>(&mut self, offset: usize, value: T) -> &mut Self {
        self.set::<T>(offset, value.encode::<false>())
    }

    /// Sets the big-endian field at this offset.
    #[inline]
    pub fn be<T: Fixed>(&mut self, offset: usize, value: T) -> &mut Self {
        self.set::<T>(offset, value.encode::<true>())
    }

    /// The bytes of a run with only this field, as [`Run::only`] reads them.
    #[inline]
    pub fn only<T: Fixed, const BIG: bool>(value: &T) -> [u8; N] {
        Self::default().set::<T>(0, value.encode::<BIG>()).bytes()
    }

    /// All the bytes.
    #[inline]
    pub fn bytes(&self) -> [u8; N] {
        self.0
    }

    #[inline]
    fn set<T: Fixed>(&mut self, offset: usize, bytes: T::Bytes) -> &mut Self {
        self.0[offset..offset + T::SIZE].copy_from_slice(T::flatten(slice::from_ref(&bytes)));
        self
    }
}
