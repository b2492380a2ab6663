//! The entries of dropped pages, and going through an outline without loading all of those.

use std::ops::Range;
use std::rc::Rc;

use super::outliner::Part;
use super::{Entry, Id, Outline, PAGE, id, sort, split};
use crate::read::Replay;

/// How many pages stay loaded.
const MOST_LOADED: usize = 64;

/// What is kept of the entries of a page.
pub(super) struct Page {
    /// The entry that stands in for it.
    pub held: u32,
    replay: Rc<Replay>,
    /// The space that its items stand in, and how many there were before them.
    spaces: [u32; 2],
    /// The bits of the sorts in it.
    sorts: u128,
    /// The bytes that its entries have, each run with its space.
    runs: Box<[(u32, Range<u32>)]>,
}

fn bit(sort: u32) -> u128 {
    1 << (sort % u128::BITS)
}

impl Page {
    pub fn new(held: u32, entries: &[Entry], inner: &[Self], spaces: [u32; 2], replay: Rc<Replay>) -> Self {
        let (mut sorts, mut runs) = (0, Vec::new());
        for entry in entries {
            if entry.sort == PAGE {
                sorts |= inner[entry.space as usize].sorts;
                runs.extend_from_slice(&inner[entry.space as usize].runs);
            } else {
                let mut run = (entry.space, entry.range.clone());
                sorts |= bit(entry.sort);
                if !run.1.is_empty() && !runs.last_mut().is_some_and(|last| merge(&mut run, last)) {
                    runs.push(run);
                }
            }
        }
        runs.sort_unstable_by_key(|(space, range)| (*space, range.start));
        runs.dedup_by(merge);
        Self { held, replay, spaces, sorts, runs: runs.into() }
    }
}

/// Adds a run to another, if they touch.
fn merge((space, run): &mut (u32, Range<u32>), (theirs, other): &mut (u32, Range<u32>)) -> bool {
    let touches = space == theirs && run.start <= other.end && other.start <= run.end;
    if touches {
        *other = other.start.min(run.start)..other.end.max(run.end);
    }
    touches
}

impl Entry {
    /// How many positions it takes.
    pub(super) fn width(&self, pages: &[Page]) -> usize {
        if self.sort == PAGE { pages[self.space as usize].replay.items().len() } else { 1 }
    }
}

impl Outline {
    pub(super) fn load(&self, number: u32) -> Rc<Part> {
        let mut loaded = self.loaded.borrow_mut();
        match loaded.iter().rposition(|(known, _)| *known == number) {
            Some(place) if place + 1 == loaded.len() => {}
            Some(place) => loaded[place..].rotate_left(1),
            None => {
                if loaded.len() == MOST_LOADED {
                    loaded.remove(0);
                }
                loaded.push((number, Rc::new(self.read_again(&self.pages[number as usize]))));
            }
        }
        loaded[loaded.len() - 1].1.clone()
    }

    fn read_again(&self, page: &Page) -> Part {
        let (outliner, [own, before]) = (page.replay.outline(), page.spaces);
        let sorts: Vec<_> =
            outliner.kinds.iter().map(|&(site, kind)| self.known[&sort::key(site, kind)]).collect();
        let mut part = Part::new(outliner.entries, &[], 0..0);
        let root = part.root();
        for entry in &mut part.entries[..root as usize] {
            entry.sort = sorts[entry.sort as usize - 1];
            entry.space = if entry.space == 0 { own } else { before + entry.space };
            entry.position += if entry.parent == root { self.held[page.held].position } else { 0 };
        }
        part
    }

    /// The entries among `ids` whose sorts are `wanted`, by their indexes.
    pub fn of_sorts(&self, wanted: &[bool], ids: Range<Id>) -> impl DoubleEndedIterator<Item = Id> {
        let bits = (0..)
            .zip(wanted)
            .filter(|(_, is_wanted)| **is_wanted)
            .fold(0, |bits, (sort, _)| bits | bit(sort));
        let of_held = move |held: u32| {
            let Entry { sort, space, .. } = self.held[held];
            let page =
                (sort == PAGE && self.pages[space as usize].sorts & bits != 0).then(|| self.load(space));
            let count = page.as_ref().map_or(u32::from(sort != PAGE), |page| page.root());
            let is_wanted =
                move |inner: &u32| wanted[page.as_ref().map_or(sort, |page| page[*inner].sort) as usize];
            (0..count).filter(is_wanted).map(move |inner| id(held, inner))
        };
        (split(ids.start).0..=split(ids.end).0).flat_map(of_held).filter(move |id| ids.contains(id))
    }

    /// The entries that are in no dropped page, without the root.
    pub fn held(&self) -> impl Iterator<Item = Id> {
        (0..self.held.root()).filter(|&held| self.held[held].sort != PAGE).map(|held| id(held, 0))
    }

    /// Each run of bytes that a dropped page has in a space, with the first entry of that page.
    pub fn dropped(&self, space: u32) -> impl Iterator<Item = (Range<u32>, Id)> {
        self.pages.iter().flat_map(move |page| {
            let runs = page.runs.iter().filter(move |(theirs, _)| *theirs == space);
            runs.map(|(_, run)| (run.clone(), id(page.held, 0)))
        })
    }

    /// All the entries of the dropped page that starts with this one.
    pub fn page(&self, first: Id) -> Range<Id> {
        first..first + Id::from(self.locate(first, |part, _, _| part.root()))
    }

    /// How many items a dropped page has that starts at a position of a list, if one of `other` there has the same.
    pub(crate) fn same_page(&self, other: &Self, lists: [Id; 2], positions: [usize; 2]) -> Option<usize> {
        let (ours, theirs) = (self.page_at(lists[0], positions[0])?, other.page_at(lists[1], positions[1])?);
        ours.is_same(theirs).then(|| ours.items().len())
    }

    fn page_at(&self, list: Id, position: usize) -> Option<&Replay> {
        let child = &self.held[self.held_child(split(list).0, position)?];
        (child.sort == PAGE && child.position as usize == position)
            .then(|| &*self.pages[child.space as usize].replay)
    }
}
