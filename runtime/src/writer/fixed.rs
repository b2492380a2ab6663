//! Writing what has a fixed size: a number, or a list of runs.

use core::slice;

use super::Writer;
use crate::fixed::Fixed;

const BATCH_BYTES: usize = 4096;

/// From this size on, zeroing an item's room costs more than checking that there is some.
const LARGE_ITEM: usize = 32;

#[doc(hidden)]
impl Writer {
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

    /// The bytes that `run` gives for each item.
    #[inline]
    pub fn runs<const N: usize, T>(&mut self, items: &[T], run: impl Fn(&T) -> [u8; N]) {
        self.expect(items.len().saturating_mul(N));
        if N >= LARGE_ITEM {
            return items.iter().for_each(|item| self.put(&run(item)));
        }
        // Filling zeroed room needs no check for each item, and a batch at a time keeps that room in the cache.
        for batch in items.chunks(BATCH_BYTES.div_ceil(N)) {
            let start = self.out.len();
            self.out.resize(start + batch.len() * N, 0);
            for (room, item) in self.out[start..].as_chunks_mut().0.iter_mut().zip(batch) {
                *room = run(item);
            }
        }
    }
}
