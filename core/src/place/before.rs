//! What the reader keeps of a whole space, for the writer to lay it out again.
//!
//! The note's numbers are the size of what was read in order, and then four lists of offsets and sizes, with -1
//! between them: the gaps, the surroundings, the overlaid ranges and the nested ones. Its bytes are those of the first two.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::{Gap, sort};
use crate::layout::Note;

/// How many bytes on each side of a piece tell it from equal bytes elsewhere.
pub(super) const SURROUNDING: usize = 16;

const NEXT_LIST: i128 = -1;

/// A range that `at` or `unread` has read.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) is_placed: bool,
}

/// A space as it was read.
#[derive(Default)]
pub(crate) struct Before<'n> {
    /// The size of what was read in order.
    pub(super) main: Option<usize>,
    pub(super) gaps: Vec<Gap<'n>>,
    /// The bytes of an `unread` that something else did read.
    overlaid: Vec<Range<usize>>,
    /// The pieces that lay in an `unread` and have one of their own.
    nested: Vec<Range<usize>>,
    /// The bytes around both ends of each piece that lay in something larger.
    surroundings: Vec<Gap<'n>>,
}

/// The bytes that nothing read, with their offsets, from the note of a file or a decoded region.
pub fn gaps_of(note: Note<'_>) -> Vec<(usize, &[u8])> {
    Before::of(Some(note)).gaps
}

impl<'n> Before<'n> {
    /// The numbers and the bytes of the note of `space`, whose first `main` bytes were read in order, and how
    /// many of those bytes are gaps.
    pub(crate) fn note(space: &[u8], main: usize, extents: &[Extent]) -> (Vec<i128>, Vec<u8>, usize) {
        let placed = placed(extents);
        let [gaps, near] = gaps_and_surroundings(space.len(), main, &placed);
        let size = gaps.iter().map(|gap| gap.len()).sum();
        let (mut numbers, mut bytes) = (vec![main as i128], Vec::new());
        let lists = [gaps, near, joined(overlaid(main, &placed, extents)), nested(extents)];
        for (place, ranges) in lists.into_iter().enumerate() {
            for range in ranges {
                numbers.extend([range.start as i128, range.len() as i128]);
                bytes.extend_from_slice(if place < 2 { &space[range] } else { &[] });
            }
            numbers.push(NEXT_LIST);
        }
        while numbers.pop_if(|number| *number == NEXT_LIST).is_some() {}
        (numbers, bytes, size)
    }

    pub(crate) fn of(note: Option<Note<'n>>) -> Self {
        let Some(note) = note else { return Self::default() };
        let numbers: Vec<_> = note.numbers().skip(1).collect();
        let mut lists = numbers.split(|&number| number == NEXT_LIST);
        let mut next_list = || {
            lists.next().unwrap_or_default().chunks_exact(2).map_while(|pair| {
                let start = usize::try_from(pair[0]).ok()?;
                Some(start..start.checked_add(usize::try_from(pair[1]).ok()?)?)
            })
        };
        let mut bytes = note.bytes();
        let mut with_bytes = |range: Range<usize>| Some((range.start, bytes.split_off(..range.len())?));
        Self {
            main: note.size(0),
            gaps: next_list().map_while(&mut with_bytes).collect(),
            surroundings: next_list().map_while(&mut with_bytes).collect(),
            overlaid: next_list().collect(),
            nested: next_list().collect(),
        }
    }

    /// Whether a note has more than the size of what was read in order.
    #[inline]
    pub(crate) fn has_ranges(note: Note<'_>) -> bool {
        note.numbers().nth(1).is_some()
    }

    /// The parts of an old `unread` that belonged to something else, in order.
    pub(super) fn lent_parts(&self, unread: &Range<usize>) -> Vec<Range<usize>> {
        let overlaid = &self.overlaid[self.overlaid.partition_point(|other| other.end <= unread.start)..];
        let nested = &self.nested[self.nested.partition_point(|other| other.start < unread.start)..];
        let starts_in_it = |other: &&Range<usize>| other.start < unread.end;
        let nested = nested.iter().take_while(starts_in_it).filter(|other| lies_in(other, unread));
        let all = overlaid.iter().take_while(starts_in_it).chain(nested);
        joined(all.map(|other| [other.start.max(unread.start), other.end, 0]).collect())
    }

    pub(super) fn has_surroundings(&self) -> bool {
        !self.surroundings.is_empty()
    }

    /// The bytes that were kept before `edge` and from there on, as far as they lie in `host`.
    pub(super) fn around(&self, edge: usize, host: &Range<usize>) -> [&'n [u8]; 2] {
        let later = self.surroundings.partition_point(|&(start, _)| start <= edge);
        let kept = later.checked_sub(1).map(|index| self.surroundings[index]);
        let parts = kept.and_then(|(start, bytes)| bytes.split_at_checked(edge.checked_sub(start)?));
        let (left, right) = parts.unwrap_or_default();
        let [most_left, most_right] = [edge.saturating_sub(host.start), host.end.saturating_sub(edge)]
            .map(|most| most.min(SURROUNDING));
        [&left[left.len().saturating_sub(most_left)..], &right[..right.len().min(most_right)]]
    }
}

/// The gaps of a space of this size.
pub(crate) fn gaps_in(size: usize, main: usize, extents: &[Extent]) -> Vec<Range<usize>> {
    let [gaps, _] = gaps_and_surroundings(size, main, &placed(extents));
    gaps
}

/// The start of each placed range, its end inverted and whether it is a pool: in order, so with outer ones first.
fn placed(extents: &[Extent]) -> Vec<[usize; 3]> {
    let mut placed = Vec::with_capacity(extents.len());
    for (index, &Extent { start, end, .. }) in
        extents.iter().enumerate().filter(|(_, extent)| extent.is_placed)
    {
        // What lies in a pool is not looked for by its bytes.
        let is_pool = extents[..index]
            .last()
            .is_some_and(|last| (last.start, last.end, last.is_placed) == (start, end, false));
        placed.push([start, !end, is_pool.into()]);
    }
    sort(&mut placed);
    placed
}

/// Of the surroundings, only those that are worth keeping.
fn gaps_and_surroundings(size: usize, main: usize, placed: &[[usize; 3]]) -> [Vec<Range<usize>>; 2] {
    let (mut gaps, mut near, mut host) = (Vec::new(), Vec::new(), 0..main);
    let mut is_in_pool = false;
    for &[start, end, is_pool] in placed {
        let range = start..!end;
        if lies_in(&range, &host) {
            for edge in [range.start, range.end].into_iter().filter(|_| !is_in_pool) {
                let end = edge.saturating_add(SURROUNDING).min(host.end);
                near.push([edge.saturating_sub(SURROUNDING).max(host.start), end, 0]);
            }
        } else if range.end > host.end {
            gaps.extend((host.end < range.start).then_some([host.end, range.start, 0]));
            (host, is_in_pool) = (range, is_pool == 1);
        }
    }
    gaps.push([host.end, size, 0]);
    [gaps, near].map(joined)
}

/// Whether a piece is a part of something larger. An empty one at an edge belongs to neither side.
pub(super) fn lies_in(piece: &Range<usize>, host: &Range<usize>) -> bool {
    let is_inside = host.start <= piece.start && piece.start < host.end && piece.end <= host.end;
    is_inside && piece != host && piece.end > host.start
}

/// The unread ranges that more was read from than `unread` accounts for.
fn overlaid(main: usize, placed: &[[usize; 3]], extents: &[Extent]) -> Vec<[usize; 3]> {
    let mut ranges = Vec::new();
    if extents.iter().all(|extent| extent.is_placed) {
        return ranges;
    }
    let mut edges = vec![[0, 1, 0], [main, 1, 1]];
    // The starts are in order, and so are most ends, which leaves little to sort.
    edges.extend(placed.iter().map(|&[start, ..]| [start, 1, 0]));
    edges.extend(placed.iter().map(|&[_, end, _]| [!end, 1, 1]));
    let unread = extents.iter().filter(|extent| !extent.is_placed);
    edges.extend(unread.flat_map(|extent| [[extent.start, 0, 0], [extent.end, 0, 1]]));
    sort(&mut edges);
    let (mut open, mut last) = ([0_isize; 2], 0);
    for [offset, kind, ends] in edges {
        let [unread, read] = open;
        if 0 < unread && unread < read {
            ranges.push([last, offset, 0]);
        }
        (open[kind], last) = (open[kind] + if ends == 0 { 1 } else { -1 }, offset);
    }
    ranges
}

/// The placed ranges that lie in unread ones and have one in them, by their starts.
fn nested(extents: &[Extent]) -> Vec<Range<usize>> {
    let rows = |is_placed| {
        let of_kind = extents.iter().filter(move |extent| extent.is_placed == is_placed);
        of_kind.map(|extent| [extent.start, extent.end, 0])
    };
    let mut unread: Vec<_> = rows(false).collect();
    sort(&mut unread);
    let around = joined(unread.clone());
    let is_nested = |&[start, end, _]: &[usize; 3]| {
        let outer = around.get(around.partition_point(|outer| outer.end < end));
        let inner = unread.get(unread.partition_point(|inner| inner[0] < start));
        outer.is_some_and(|outer| outer.start <= start) && inner.is_some_and(|inner| inner[0] < end)
    };
    let mut nested: Vec<_> = rows(true).filter(is_nested).collect();
    sort(&mut nested);
    nested.into_iter().map(|[start, end, _]| start..end).collect()
}

/// The same bytes, in order and in as few ranges as will do.
fn joined(mut ranges: Vec<[usize; 3]>) -> Vec<Range<usize>> {
    sort(&mut ranges);
    let mut joined = Vec::<Range<usize>>::new();
    for [start, end, _] in ranges.into_iter().filter(|[start, end, _]| start < end) {
        match joined.last_mut() {
            Some(last) if start <= last.end => last.end = last.end.max(end),
            _ => joined.push(start..end),
        }
    }
    joined
}
