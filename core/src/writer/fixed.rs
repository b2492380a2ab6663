//! Writing what has a fixed size: a number, or a list of runs.

use core::{mem, slice};

use super::Writer;
use crate::fixed::Fixed;

const BATCH_BYTES: usize = 4096;

/// From this size on, zeroing an item's room costs more than checking that there is some.
pub(crate) const LARGE_ITEM: usize = 32;

/// The part of an item's room that is still to be filled.
pub struct Filling<'o>(pub(crate) &'o mut [u8]);

impl Filling<'_> {
    /// A little-endian number, or an array of them.
    #[inline]
    pub fn le<T: Fixed>(&mut self, value: T) {
        self.put::<T>(value.encode::<false>());
    }

    /// A big-endian number, or an array of them.
    #[inline]
    pub fn be<T: Fixed>(&mut self, value: T) {
        self.put::<T>(value.encode::<true>());
    }

    #[inline]
    fn put<T: Fixed>(&mut self, bytes: T::Bytes) {
        let (own, rest) = mem::take(&mut self.0).split_at_mut(T::SIZE);
        own.copy_from_slice(T::flatten(slice::from_ref(&bytes)));
        self.0 = rest;
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// A little-endian number, or an array of them.
    #[inline]
    pub fn le<T: Fixed>(&mut self, value: T) {
        self.put(T::flatten(slice::from_ref(&value.encode::<false>())));
    }

    /// A big-endian number, or an array of them.
    #[inline]
    pub fn be<T: Fixed>(&mut self, value: T) {
        self.put(T::flatten(slice::from_ref(&value.encode::<true>())));
    }

    /// A number in the byte order that the file has chosen.
    #[inline]
    pub fn ordered<T: Fixed>(&mut self, big: bool, value: T) {
        if big { self.be(value) } else { self.le(value) }
    }

    /// The bytes that `run` gives for each item.
    #[inline]
    pub fn runs<const N: usize, T>(&mut self, items: &[T], run: impl Fn(&T) -> [u8; N]) {
        self.expect(items.len().saturating_mul(N));
        if N >= LARGE_ITEM {
            return self.out.put_all(items.iter().map(run));
        }
        self.small_items(items, N, |item, room| room.copy_from_slice(&run(item)));
    }

    /// Has `fill` set the `size` bytes of each item, which must be a constant once this is inlined.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn small_items<T>(&mut self, items: &[T], size: usize, fill: impl Fn(&T, &mut [u8])) {
        // Filling zeroed room needs no check for each item, and a batch at a time keeps that room in the cache.
        for batch in items.chunks(BATCH_BYTES.div_ceil(size)) {
            for (room, item) in self.out.repeat(0, batch.len() * size).chunks_exact_mut(size).zip(batch) {
                fill(item, room);
            }
        }
    }
}
