//! The places that `mark` names, from which offsets count.

use alloc::vec::Vec;

/// The first position of each mark, by the key of its name.
#[derive(Default)]
pub(crate) struct Marks(Vec<(u32, u64)>);

impl Marks {
    pub(crate) fn get(&self, key: u32) -> Option<u64> {
        self.0.iter().find(|(known, _)| *known == key).map(|(_, position)| *position)
    }

    /// Adds one, unless it is there.
    pub(crate) fn add(&mut self, key: u32, position: u64) {
        if self.get(key).is_none() {
            self.0.push((key, position));
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }

    /// Whether each is where it is among the `real` ones. One that is not there lies at 0.
    pub(crate) fn hold_in(&self, real: &Self) -> bool {
        self.0.iter().all(|&(key, position)| real.get(key).unwrap_or(0) == position)
    }
}
