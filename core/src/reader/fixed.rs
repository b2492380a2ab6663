//! Reading what has a fixed size: a number, a run of fields, or a list of runs.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::{Reader, State};
use crate::Result;
use crate::derive::Item;
use crate::fixed::{Fixed, Part, Raw, Run};

#[doc(hidden)]
impl<'a, 'b> Reader<'a, 'b> {
    /// A little-endian number, or an array of them.
    #[inline]
    pub fn le<T: Fixed>(&mut self) -> Result<T> {
        Ok(self.raw()?.le())
    }

    /// A big-endian number, or an array of them.
    #[inline]
    pub fn be<T: Fixed>(&mut self) -> Result<T> {
        Ok(self.raw()?.be())
    }

    /// A number in the byte order that the file has chosen.
    #[inline]
    pub fn ordered<T: Fixed>(&mut self, big: bool) -> Result<T> {
        if big { self.be() } else { self.le() }
    }

    /// The bytes of a number or an array. An array that passed through a `Result` would be split up and spilled.
    #[inline]
    pub fn raw<T: Fixed>(&mut self) -> Result<Raw<'b, T>> {
        let Some((head, rest)) = self.rest.split_at_checked(T::SIZE) else {
            return self.pull(T::SIZE).map(|head| Raw(head, PhantomData)).map_err(T::cut_short);
        };
        self.rest = rest;
        Ok(Raw(head, PhantomData))
    }

    /// The bytes of these fields. If there are too few, the error is that of reading them one by one.
    #[inline]
    pub fn run_of<const N: usize>(&mut self, parts: &[Part]) -> Result<Run<'b, N>> {
        let Some((head, rest)) = self.rest.split_first_chunk() else {
            return self.pull_array().map(Run).map_err(|edge| edge.cut_run(parts));
        };
        self.rest = rest;
        Ok(Run(head))
    }

    /// A list of `count` items, each made from a run of these fields.
    #[inline]
    pub fn runs<const N: usize, T>(
        &mut self,
        count: usize,
        parts: &[Part],
        item: impl Fn(Run<'b, N>) -> T,
    ) -> Result<Vec<T>> {
        self.expect(count.saturating_mul(N));
        let Some(runs) = self.rest.as_chunks().0.get(..count) else {
            let mut edge = self.edge();
            let index = edge.skip_whole(N);
            return Err(edge.cut_run(parts).inside("[]", &[index]));
        };
        self.charge(count.saturating_mul(size_of::<T>()))?;
        self.rest = &self.rest[count * N..];
        Ok(decode_all(runs, item))
    }

    /// A list of `count` items, which are all there, of a type that any bytes of its size make.
    #[inline(always)]
    pub(crate) fn plain_items<T, I: Item<'a, T>>(&mut self, count: usize, kind: I) -> Result<Vec<T>> {
        self.charge(count.saturating_mul(size_of::<T>()))?;
        Ok(read_all(self.take(count * I::FACTS.least)?, self.state, kind))
    }
}

/// As a parameter of its own function, the input is known not to overlap the list, so plain numbers become one copy.
#[inline(never)]
fn decode_all<'b, const N: usize, T>(runs: &'b [[u8; N]], item: impl Fn(Run<'b, N>) -> T) -> Vec<T> {
    runs.iter().map(|bytes| item(Run(bytes))).collect()
}

/// Likewise. Each item is read from just its own bytes, so that the optimizer can drop the checks of reading.
#[inline(never)]
fn read_all<'a, T, I: Item<'a, T>>(input: &[u8], state: &mut State, kind: I) -> Vec<T> {
    // The loop is unrolled only if the range shows its length, and the test for bytes left over its stride.
    let items = input.chunks_exact(I::FACTS.least).zip(0..usize::MAX).map(|(bytes, _)| {
        let (mut reader, mut item) = (Reader::over(bytes, None, None, state), None);
        let whole = kind.read_to(&mut reader, &mut item).is_ok() && reader.rest.is_empty();
        item.filter(|_| whole).expect("any bytes make a plain item")
    });
    items.collect()
}
