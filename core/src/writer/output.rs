//! Where the writer's bytes go: a `Vec`, or a buffer of the caller's.

use alloc::vec::Vec;
use core::cell::Cell;

/// The bytes so far. With a buffer, those that do not fit are only counted, so an empty one measures a value.
///
/// What moves bytes about needs the `Vec`. With a buffer it gets zeros, and the result is then of no use.
#[derive(Default)]
pub(super) struct Output<'o> {
    /// With a buffer it has no capacity, so that one test tells the usual case from all others.
    vec: Vec<u8>,
    buffer: Option<&'o mut [u8]>,
    /// How many bytes were given to the buffer.
    given: usize,
    is_spoilt: Cell<bool>,
}

impl<'o> Output<'o> {
    #[inline]
    pub(super) fn after(vec: Vec<u8>) -> Self {
        Self { vec, ..Self::default() }
    }

    #[inline]
    pub(super) fn inside(buffer: &'o mut [u8]) -> Self {
        Self { buffer: Some(buffer), ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.vec.len().wrapping_add(self.given)
    }

    #[inline]
    pub(super) fn is_buffer(&self) -> bool {
        self.buffer.is_some()
    }

    /// Whether it only counts.
    #[inline]
    pub(super) fn is_measuring(&self) -> bool {
        self.buffer.as_ref().is_some_and(|buffer| buffer.is_empty())
    }

    pub(super) fn is_spoilt(&self) -> bool {
        self.is_spoilt.get()
    }

    /// How many more bytes it takes without allocating.
    pub(super) fn spare(&self) -> usize {
        if self.is_buffer() { usize::MAX } else { self.vec.capacity() - self.vec.len() }
    }

    #[inline]
    pub(super) fn expect(&mut self, bytes: usize) {
        if !self.is_buffer() {
            let _ = self.vec.try_reserve(bytes);
        }
    }

    #[inline(always)]
    pub(super) fn put(&mut self, bytes: &[u8]) {
        if bytes.len() <= self.vec.capacity() - self.vec.len() {
            self.vec.extend_from_slice(bytes);
        } else {
            self.put_beyond(bytes);
        }
    }

    /// As `put` for each, but the length is stored only once.
    #[inline]
    pub(super) fn put_all<const N: usize>(&mut self, runs: impl Iterator<Item = [u8; N]>) {
        if self.is_buffer() { runs.for_each(|run| self.put(&run)) } else { self.vec.extend(runs.flatten()) }
    }

    #[cold]
    #[inline(never)]
    fn put_beyond(&mut self, bytes: &[u8]) {
        if !self.is_buffer() {
            return self.vec.extend_from_slice(bytes);
        }
        let start = self.given;
        self.given = start.saturating_add(bytes.len());
        self.overwrite(start, bytes);
    }

    /// Adds so many of one byte, and gives them, unless they are only counted.
    #[inline]
    pub(super) fn repeat(&mut self, byte: u8, count: usize) -> &mut [u8] {
        let start = self.len();
        let Some(buffer) = &mut self.buffer else {
            self.vec.resize(start + count, byte);
            return &mut self.vec[start..];
        };
        self.given = start.saturating_add(count);
        let room = buffer.get_mut(start..self.given).unwrap_or_default();
        room.fill(byte);
        room
    }

    #[inline(always)]
    pub(super) fn overwrite(&mut self, index: usize, bytes: &[u8]) {
        let all = self.buffer.as_deref_mut().unwrap_or(&mut self.vec);
        if let Some(room) = all.get_mut(index..).and_then(|room| room.get_mut(..bytes.len())) {
            room.copy_from_slice(bytes);
        }
    }

    /// Flips the bits of `mask`, from this index on.
    pub(super) fn flip(&mut self, index: usize, mask: &[u8]) {
        let all = self.buffer.as_deref_mut().unwrap_or(&mut self.vec);
        all.iter_mut().skip(index).zip(mask).for_each(|(byte, mask)| *byte ^= mask);
    }

    /// The bytes from this index on.
    #[inline]
    pub(super) fn since(&self, index: usize) -> &[u8] {
        let all = self.buffer.as_ref().map_or(Some(&self.vec[..]), |buffer| buffer.get(..self.given));
        self.is_spoilt.set(self.is_spoilt.get() || all.is_none());
        all.and_then(|all| all.get(index..)).unwrap_or_default()
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.vec.truncate(len);
        self.given = self.given.min(len);
    }

    pub(super) fn vec(&mut self) -> &mut Vec<u8> {
        if self.buffer.take().is_some() {
            self.vec.resize(core::mem::take(&mut self.given), 0);
            self.is_spoilt.set(true);
        }
        &mut self.vec
    }
}
