//! Counting the runs of sites.

use alloc::vec::Vec;

/// How often each site has run. In most structs none runs twice, which then costs no allocation.
#[derive(Clone, Default)]
pub struct Runs {
    /// A bit for the first run of each low site.
    first: u64,
    /// All other runs, by site.
    others: Vec<u32>,
}

impl Runs {
    #[inline(always)]
    fn bit(site: u32) -> u64 {
        1_u64.checked_shl(site).unwrap_or(0)
    }

    pub(super) fn count(&self, site: u32) -> u32 {
        let others = self.others.get(site as usize).copied().unwrap_or(0);
        others.wrapping_add((self.first & Self::bit(site) != 0).into())
    }

    /// Counts a run, and says which it is.
    #[inline(always)]
    pub(super) fn next(&mut self, site: u32) -> u32 {
        if Self::bit(site) & !self.first == 0 {
            return self.next_other(site);
        }
        self.first |= Self::bit(site);
        0
    }

    fn next_other(&mut self, site: u32) -> u32 {
        let (nth, index) = (self.count(site), site as usize);
        self.others.resize(self.others.len().max(index + 1), 0);
        self.others[index] = self.others[index].wrapping_add(1);
        nth
    }
}
