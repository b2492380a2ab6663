//! Writing `try` and `if readable()`. Only reading the whole output shows that no earlier arm takes the bytes.

use alloc::vec::Vec;

use super::Writer;

#[doc(hidden)]
impl Writer<'_> {
    /// Says which arm is written next. The block of an `if readable()` is arm 0, and its absence arm 1.
    #[inline]
    pub fn take_arm(&mut self, arm: usize) {
        self.arms.push(arm);
    }

    /// The arms of this attempt, for the reader's `expect_arms`, if the output must be read as a check.
    #[inline]
    pub fn arms_to_check(&mut self, always: bool) -> Option<Vec<usize>> {
        (always || self.arms.iter().any(|&arm| arm > 0)).then(|| core::mem::take(&mut self.arms))
    }
}
