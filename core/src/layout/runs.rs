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
            let (others, count) = count_in(core::mem::take(&mut self.others), site as usize);
            self.others = others;
            return count.wrapping_add((Self::bit(site) != 0).into());
        }
        self.first |= Self::bit(site);
        0
    }
}

/// Adds one to a count, and gives what it was. It takes the list, since what has no address can stay in registers.
fn count_in(mut counts: Vec<u32>, index: usize) -> (Vec<u32>, u32) {
    counts.resize(counts.len().max(index + 1), 0);
    let count = counts[index];
    counts[index] = count.wrapping_add(1);
    (counts, count)
}
