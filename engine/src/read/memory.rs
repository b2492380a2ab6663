//! The budget for the values of one reading.

use sniff_runtime::__private::Budget;
use sniff_runtime::__private::ops::Fault;
use sniff_runtime::Limits;

/// Of what is freed, one part in so many stays spent. That bounds the work of making values that take no input.
const KEPT_SHARE: usize = 64;

/// A byte of the file that has been passed earns so many more shares. Values are larger than those of generated code,
/// and some cannot be dropped.
const MORE_SHARES: usize = 3;

/// It is apart from the reader's own budget, from which the interpreter so takes no more than generated code.
pub(super) struct Memory {
    budget: Budget,
    pub held: usize,
    pub freed: usize,
    /// How far the reader had come when it last ran out.
    passed: usize,
}

impl Memory {
    pub fn new(limits: Limits, input: usize) -> Self {
        Self { budget: Budget::new(limits, input), held: 0, freed: 0, passed: 0 }
    }

    #[inline]
    pub fn take(&mut self, bytes: usize) -> Result<(), Fault> {
        self.held += bytes;
        self.budget.spend(bytes)
    }

    /// Tries again what `take` has refused, with the reader at this offset of the file.
    #[cold]
    pub fn insist(&mut self, bytes: usize, offset: usize) -> Result<(), Fault> {
        self.budget.earn(offset.saturating_sub(self.passed).saturating_mul(MORE_SHARES));
        self.passed = self.passed.max(offset);
        self.budget.spend(bytes)
    }

    pub fn release(&mut self, bytes: usize) {
        let bytes = bytes.min(self.held);
        (self.held, self.freed) = (self.held - bytes, self.freed.wrapping_add(bytes));
        self.budget.refund(bytes - bytes / KEPT_SHARE);
    }
}
