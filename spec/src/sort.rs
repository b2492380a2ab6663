//! Sorting with one instance of the standard library's sort. Each other would add about 1% to every derive's clean build.

use std::cmp::Ordering;

/// A stable sort.
pub fn sort<T: Ord>(items: &mut [T]) {
    let order = order(items.len(), &|a, b| items[a].cmp(&items[b]));
    arrange(order, &mut |a, b| items.swap(a, b));
}

/// The same by a key.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    let order = order(items.len(), &|a, b| key(&items[a]).cmp(&key(&items[b])));
    arrange(order, &mut |a, b| items.swap(a, b));
}

/// Each of the items once, in order.
pub fn sorted_set<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    sort(&mut items);
    items.dedup();
    items
}

/// For each place, the item that belongs there.
fn order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

/// Goes round each cycle of `order`, and marks a place that is done by its own number.
fn arrange(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        while order[place] != start {
            let next = std::mem::replace(&mut order[place], place);
            swap(place, next);
            place = next;
        }
        order[place] = place;
    }
}

#[test]
fn it_sorts_as_the_standard_library_does() {
    for seed in 0..200_usize {
        let mut items: Vec<_> =
            (0..seed % 23).map(|place| ((place + seed) * (place + 7) % 5, place)).collect();
        let mut expected = items.clone();
        expected.sort_by_key(|item| item.0);
        sort_by_key(&mut items, |item| item.0);
        assert_eq!(items, expected);
    }
}
