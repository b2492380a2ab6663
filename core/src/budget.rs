//! The one budget for work and memory.

use alloc::vec::Vec;

use crate::ops::Fault;
use crate::{ErrorKind, Limits};

/// What a step that need not take a byte costs: a free pass, a nested record, a jump.
pub(crate) const STEP_COST: usize = 32;

/// The budget has run out.
pub(crate) const OVER_BUDGET: Fault = Fault::Said(
    ErrorKind::Limit,
    "this takes more work or memory than the budget allows; raise it with `Limits::memory` or `--max-memory`",
);

/// The budget would allow it, but the process cannot have the memory.
pub(crate) const NO_MEMORY: Fault = Fault::Said(
    ErrorKind::Limit,
    "this takes more memory than the process can get, though `Limits::memory` or `--max-memory` allows it",
);

/// What each byte of input adds to the budget.
const FOR_A_BYTE: usize = 64;

/// The budget is drawn in steps of this size.
const INSTALMENT: usize = 16 << 20;

/// What an allocator may need beyond what is asked of it: glibc maps this much to align a thread's next heap.
const HEADROOM: usize = 128 << 20;

/// What is left to spend. A large input earns more than a capped process may have, and a failed allocation
/// aborts. So all but the first few instalments are granted only once the allocator has shown that it has them.
pub struct Budget {
    drawn: usize,
    undrawn: usize,
}

impl Budget {
    /// The budget for an input of this size.
    #[inline]
    pub fn new(limits: Limits, input: usize) -> Self {
        let all = limits.memory.saturating_add(input.saturating_mul(FOR_A_BYTE));
        // A dump draws on three budgets at once, and all that they grant untried must fit a capped process.
        let drawn = all.min(2 * INSTALMENT);
        Self { drawn, undrawn: all - drawn }
    }

    /// Adds what this much more input earns.
    pub fn earn(&mut self, input: usize) {
        self.undrawn += input.saturating_mul(FOR_A_BYTE).min(usize::MAX - self.left());
    }

    pub(crate) fn left(&self) -> usize {
        self.drawn + self.undrawn
    }

    /// Takes from it.
    #[inline]
    pub fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        if bytes > self.drawn {
            self.draw(bytes)?;
        }
        self.drawn -= bytes;
        Ok(())
    }

    /// Gives back some of what was spent, for memory that has been freed.
    #[inline]
    pub fn refund(&mut self, bytes: usize) {
        self.drawn += bytes;
    }

    #[cold]
    fn draw(&mut self, bytes: usize) -> Result<(), Fault> {
        if bytes > self.left() {
            return Err(OVER_BUDGET);
        }
        let more = (bytes - self.drawn).max(INSTALMENT).min(self.undrawn);
        can_allocate(self.drawn + more)?;
        (self.drawn, self.undrawn) = (self.drawn + more, self.undrawn - more);
        Ok(())
    }
}

/// Tries the allocator, if this much could matter. The memory is never touched, but on wasm it would never be given back.
pub(crate) fn can_allocate(bytes: usize) -> Result<(), Fault> {
    if bytes >= INSTALMENT && !cfg!(target_family = "wasm") {
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact(bytes.saturating_add(HEADROOM)).map_err(|_| NO_MEMORY)?;
        core::hint::black_box(&trial);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_earns_more_and_a_refusal_spends_nothing() {
        let mut budget = Budget::new(Limits::default().memory(100), 2);
        assert!(budget.spend(200).is_ok());
        assert_eq!(budget.spend(29).unwrap_err().kind(), ErrorKind::Limit);
        assert!(budget.spend(28).is_ok());
        assert_eq!(budget.left(), 0);
    }

    #[test]
    fn instalments_add_up_to_the_whole() {
        let mut budget = Budget::new(Limits::default().memory(6 * INSTALMENT + 1), 0);
        assert!((0..4).all(|_| budget.spend(INSTALMENT + INSTALMENT / 2).is_ok()));
        assert_eq!(budget.left(), 1);
    }

    #[test]
    fn memory_that_the_process_cannot_have_is_refused() {
        let mut budget = Budget::new(Limits::default().memory(usize::MAX), usize::MAX);
        assert_eq!(budget.spend(usize::MAX / 2).unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(budget.left(), usize::MAX);
    }
}
