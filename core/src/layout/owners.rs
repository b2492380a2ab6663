//! Which item of an edited list is which of the list that was read.
//!
//! An item is the one that had its value. One with a new value was edited in place if it stands where one is missing,
//! among the same neighbours. Where that leaves a choice, and the choice decides who gets hidden bytes, none is made.

use alloc::vec;
use alloc::vec::Vec;

/// Indexes in the old list, and in the new one.
type Both = (Vec<usize>, Vec<usize>);

struct Pairing {
    /// The old index of each new item.
    owners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

/// The old index of each new item, from their fingerprints; or the index of one for which that cannot be told.
///
/// `hidden` gives a hash of the bytes that an old item hides, or 0.
pub(super) fn pair(
    old: &[u64],
    new: &[u64],
    hidden: &dyn Fn(usize) -> u32,
) -> Result<Vec<Option<usize>>, usize> {
    let mut pairing = Pairing { owners: vec![None; new.len()], is_taken: vec![false; old.len()] };
    let (even, uneven): (Vec<_>, Vec<_>) =
        by_value(old, new).into_iter().partition(|(a, b)| a.len() == b.len());
    even.iter().for_each(|both| pairing.in_order(both));

    let stretches = pairing.stretches();
    stretches.iter().filter(|(old, new)| old.len() == new.len()).for_each(|both| pairing.in_order(both));
    let rest = pairing.left_of(&((0..old.len()).collect(), (0..new.len()).collect()));
    if old.len() == new.len() && rest.0 == rest.1 {
        pairing.in_order(&rest);
    }

    let hide_the_same = |old: &[usize]| old.iter().all(|&index| hidden(index) == hidden(old[0]));
    for (is_by_value, both) in
        uneven.iter().map(|both| (true, both)).chain(stretches.iter().map(|both| (false, both)))
    {
        let both = pairing.left_of(both);
        let (Some(&first), Some(&unsure)) = (both.0.first(), both.1.first()) else { continue };
        // Bytes that several items hide alike are no one's own.
        let is_harmless = hide_the_same(&both.0) && (both.0.len() > 1 || hidden(first) == 0);
        if !(is_harmless || is_by_value && both.0.len() <= both.1.len()) {
            return Err(unsure);
        }
        pairing.in_order(&both);
    }
    Ok(pairing.owners)
}

/// The items that have each value which both lists have.
fn by_value(old: &[u64], new: &[u64]) -> Vec<Both> {
    let mut rows: Vec<_> = old.iter().chain(new).copied().zip(0_usize..).collect();
    rows.sort_unstable();
    let groups = rows.chunk_by(|a, b| a.0 == b.0).filter_map(|group| {
        let (olds, news) = group.split_at(group.partition_point(|&(_, index)| index < old.len()));
        let indexes = |rows: &[(u64, usize)], first| rows.iter().map(|&(_, index)| index - first).collect();
        (!olds.is_empty() && !news.is_empty()).then(|| (indexes(olds, 0), indexes(news, old.len())))
    });
    groups.collect()
}

impl Pairing {
    fn in_order(&mut self, (old, new): &Both) {
        for (&old, &new) in old.iter().zip(new) {
            (self.owners[new], self.is_taken[old]) = (Some(old), true);
        }
    }

    /// Those of these items that have no partner yet.
    fn left_of(&self, (old, new): &Both) -> Both {
        let old = old.iter().copied().filter(|&index| !self.is_taken[index]);
        (old.collect(), new.iter().copied().filter(|&index| self.owners[index].is_none()).collect())
    }

    /// The items with no partner, between each two pairs that have kept their order.
    fn stretches(&self) -> Vec<Both> {
        // The longest run of pairs whose old indexes rise: the end of the best run of each length, and links back.
        let (mut ends, mut links) = (Vec::<(usize, usize)>::new(), vec![None; self.owners.len()]);
        for (new, old) in self.owners.iter().enumerate().filter_map(|(new, old)| Some((new, (*old)?))) {
            let length = ends.partition_point(|&(end, _)| end < old);
            links[new] = length.checked_sub(1).map(|shorter| ends[shorter]);
            match ends.get_mut(length) {
                Some(end) => *end = (old, new),
                None => ends.push((old, new)),
            }
        }
        let (mut stretches, mut end, mut pair) =
            (Vec::new(), (self.is_taken.len(), self.owners.len()), ends.pop());
        loop {
            let start = pair.map_or((0, 0), |(old, new)| (old + 1, new + 1));
            if start.0 < end.0 && start.1 < end.1 {
                stretches.push(self.left_of(&((start.0..end.0).collect(), (start.1..end.1).collect())));
            }
            let Some(previous) = pair else { return stretches };
            (end, pair) = (previous, links[previous.1]);
        }
    }
}

#[cfg(test)]
mod tests {
    /// Each letter is an item, and each old one hides bytes of its own. The result has old indexes, and `-` for none.
    fn pair(old: &str, new: &str) -> Result<alloc::string::String, usize> {
        let [old, new] = [old, new].map(|list| list.bytes().map(u64::from).collect::<alloc::vec::Vec<_>>());
        let owners = super::pair(&old, &new, &|index| index as u32 + 1)?;
        Ok(owners.iter().map(|owner| owner.map_or('-', |index| char::from(b'0' + index as u8))).collect())
    }

    #[test]
    fn items_are_known_by_value_and_by_neighbours() {
        for (old, new, owners) in [
            ("abc", "bc", "12"),
            ("abc", "cab", "201"),
            ("abc", "axbc", "0-12"),
            ("abc", "axc", "012"),
            ("abc", "bx", "12"),
            ("abc", "bcx", "12-"),
            ("abc", "cxa", "210"),
            ("abc", "acc", "012"),
            ("aba", "ba", "12"),
            ("ab", "abab", "01--"),
            ("aa", "ax", "01"),
            ("ab", "xy", "01"),
            ("ab", "", ""),
        ] {
            assert_eq!(pair(old, new).as_deref(), Ok(owners), "{old} to {new}");
        }
    }

    #[test]
    fn no_guess_hands_out_hidden_bytes() {
        for (old, new, unsure) in [("aa", "a", 0), ("aba", "a", 0), ("ab", "x", 0), ("ab", "axy", 1)] {
            assert_eq!(pair(old, new), Err(unsure), "{old} to {new}");
        }
    }

    #[test]
    fn a_guess_is_made_where_nothing_is_hidden() {
        assert_eq!(
            super::pair(&[1, 1, 2], &[1, 9, 8, 7], &|_| 0),
            Ok([Some(0), Some(1), Some(2), None].into())
        );
    }
}
