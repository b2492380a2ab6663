//! Growing lists within the budget, and making sure that loops get somewhere.

use alloc::vec::Vec;
use core::mem::ManuallyDrop;

use super::Reader;
use crate::budget::{Budget, NO_MEMORY, STEP_COST};
use crate::ops::Fault;
use crate::{ErrorKind, Result};

#[doc(hidden)]
impl<'a> Reader<'a, '_> {
    /// Runs a loop on a copy of the reader. As a local variable, that can stay in registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn in_registers<T>(&mut self, read: impl FnOnce(&mut Reader<'a, '_>) -> Result<T>) -> Result<T> {
        let mut copy = Reader { state: self.state, ..*self };
        let value = read(&mut copy)?;
        let (end, left) = (copy.end, copy.rest.len());
        self.catch_up(end, left);
        Ok(value)
    }

    /// An empty list with room for as many of `count` items as the region could hold, if each takes at
    /// least `item_size` bytes. For a list that runs to the end, `count` is `usize::MAX`.
    #[inline]
    pub fn list<T>(&mut self, count: usize, item_size: usize) -> Vec<T> {
        let (left, each) = (self.rest.len(), size_of::<T>().max(1));
        let memory = left.saturating_mul(8).saturating_add(1024).min(self.state.credit);
        let room = count.min(left / item_size.max(1)).min(memory / each);
        self.state.credit -= room * each;
        let mut list = Vec::new();
        // Without the room, `push` finds out how much is really needed.
        let _ = list.try_reserve_exact(room);
        list
    }

    /// Adds an item.
    #[inline(always)]
    pub fn push<T>(&mut self, list: &mut Vec<T>, item: T) -> Result<()> {
        self.make_room(list)?;
        Self::fill_room(list, item);
        Ok(())
    }

    /// Makes room for one item. Done before the item is read, it lets that go from registers straight to its place.
    /// A failure leaves the list empty.
    #[inline(always)]
    pub fn make_room<T>(&mut self, list: &mut Vec<T>) -> Result<()> {
        // Only a loop shows the compiler that there is room afterwards.
        while list.len() == list.capacity() {
            let grown = double(core::mem::take(list), &mut self.state.budget);
            *list = self.calc(grown)?;
        }
        Ok(())
    }

    /// Adds the item that `make_room` made room for.
    ///
    /// A plain `push` may unwind and drop the item, which must then be built on the stack and copied from there.
    #[inline(always)]
    pub fn fill_room<T>(list: &mut Vec<T>, item: T) {
        let item = ManuallyDrop::new(item);
        assert!(list.len() != list.capacity(), "room was made");
        list.push(ManuallyDrop::into_inner(item));
    }

    /// Pays for an iteration that need not take a byte.
    #[inline]
    pub fn free_iteration(&mut self) -> Result<()> {
        self.charge(STEP_COST)
    }

    /// A number that grows whenever something is read here or, if `anywhere`, through `at`.
    #[inline]
    pub fn progress(&self, anywhere: bool) -> u64 {
        let bytes = self.position().wrapping_add(if anywhere { self.state.placed } else { 0 });
        bytes.wrapping_mul(8).wrapping_sub(self.bits.count.into())
    }

    /// Checks that an iteration has read something since `progress` gave `before`.
    #[inline]
    pub fn progressed(&self, before: u64, anywhere: bool) -> Result<()> {
        if self.progress(anywhere) == before {
            return Err(self
                .error(ErrorKind::NoProgress, "wanted a pass that reads bytes, found one that reads none"));
        }
        Ok(())
    }
}

/// It takes the list and gives it back: one whose address is never taken can stay in registers.
#[cold]
#[inline(never)]
fn double<T>(mut list: Vec<T>, budget: &mut Budget) -> Result<Vec<T>, Fault> {
    let more = list.len().max(1);
    budget.spend(more.saturating_mul(size_of::<T>()))?;
    list.try_reserve_exact(more).map_err(|_| NO_MEMORY)?;
    Ok(list)
}
