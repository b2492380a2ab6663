//! Values that wait for a later statement: deferred fields, and exports.

use alloc::vec::Vec;

use smallvec::SmallVec;

/// The runs of a deferred field that are not settled yet. The usual single one costs no allocation.
pub struct Pending<T> {
    first: Option<T>,
    rest: Vec<T>,
}

impl<T> Default for Pending<T> {
    fn default() -> Self {
        Self { first: None, rest: Vec::new() }
    }
}

impl<T> Pending<T> {
    /// Adds a run: the field's value or handle, its offset and its captures.
    #[inline]
    pub fn push(&mut self, run: T) {
        match self.first {
            None => self.first = Some(run),
            Some(_) => self.rest.push(run),
        }
    }

    /// Takes all the runs, in order.
    #[inline]
    pub fn drain(&mut self) -> impl Iterator<Item = T> + use<T> {
        self.first.take().into_iter().chain(core::mem::take(&mut self.rest))
    }
}

/// What the record that has just ended hands to the field that holds it. A few integers cost no allocation.
pub struct Exports<T>(SmallVec<[SmallVec<[T; 1]>; 4]>);

impl<T> Default for Exports<T> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<T: Copy + Default> Exports<T> {
    /// Sets an export: one integer, or a list.
    #[inline]
    pub fn set(&mut self, index: usize, values: impl IntoIterator<Item = T>) {
        if index >= self.0.len() {
            self.0.resize_with(index + 1, SmallVec::new);
        }
        let own = &mut self.0[index];
        own.clear();
        values.into_iter().for_each(|value| own.push(value));
    }

    /// An export that is a list.
    pub fn all(&self, index: usize) -> &[T] {
        self.0.get(index).map_or(&[], SmallVec::as_slice)
    }

    /// An export that is one integer.
    pub fn one(&self, index: usize) -> T {
        self.all(index).first().copied().unwrap_or_default()
    }
}
