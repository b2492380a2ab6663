//! Where every field of a file lies, however many there are.
//!
//! A [`Trace`](crate::Trace) has a path and a list of children in each node, and so must leave items out. An outline has
//! its entries in one list, and works out a path when it is asked for. One entry there stands in for each page of items
//! that the reader has dropped, whose entries are made again when they are wanted.

mod outliner;
mod pages;
mod paths;
mod sort;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sniff_spec::ir::Spec;

pub(crate) use self::outliner::Outliner;
use self::outliner::Part;
use self::pages::Page;
pub use self::sort::{Class, Sort};
use crate::trace::Tracer;
use crate::{Failure, Space, Value};

/// Names an entry of an [`Outline`]. An entry comes after all that is in it, so the root is the last.
///
/// The upper half is an index into the held entries. If that stands in for a page, the lower is an index into the page's.
pub type Id = u64;

/// The sort of an entry that stands in for a page. Its `space` is the number of the page.
const PAGE: u32 = u32::MAX;

/// The fields of a file, as far as reading got. Offsets beyond 4 GiB are cut to that.
pub struct Outline {
    held: Part,
    pages: Vec<Page>,
    /// The pages that were wanted last, the latest last.
    loaded: RefCell<Vec<(u32, Rc<Part>)>>,
    /// The entries from here on were being read when reading failed.
    unfinished: Id,
    known: FxHashMap<sort::Key, u32>,
    /// What entries are. The first is the root's.
    pub sorts: Vec<Sort>,
    /// The decoded regions. An entry's `space` counts them from 1.
    pub spaces: Vec<Space>,
    /// The value, or why the outline ends where it does.
    pub result: Result<Value, Failure>,
    /// The space in which reading failed.
    pub failed_in: u32,
    /// Whether it ends early, since it would take more memory than the budget allows.
    pub cut_short: bool,
}

/// One thing that was read.
#[derive(Clone, Default)]
pub struct Entry {
    /// As in a [`Node`](crate::Node).
    pub value: Value,
    /// Its bytes.
    pub range: Range<u32>,
    /// The decoded region that those are in, or 0 for the file.
    pub space: u32,
    /// Its index in [`Outline::sorts`].
    pub sort: u32,
    /// The index of what it is in. While reading goes on, this is its depth.
    parent: u32,
    /// Its place there, which for an item is its index.
    pub position: u32,
}

fn id(held: u32, inner: u32) -> Id {
    Id::from(held) << 32 | Id::from(inner)
}

fn split(id: Id) -> (u32, u32) {
    ((id >> 32) as u32, id as u32)
}

impl Outline {
    /// That of so many bytes, of which nothing is read.
    pub fn empty(size: usize) -> Self {
        let trace = Tracer::default().finish(Ok(Value::Absent), Default::default());
        Self { cut_short: false, ..Outliner::default().finish(&Spec::default(), trace, size) }
    }

    /// The entry of the whole file.
    pub fn root(&self) -> Id {
        id(self.held.root(), 0)
    }

    /// Lets `look` see the list that has an entry, the index there, and whether that is a page's.
    #[inline]
    fn locate<T>(&self, id: Id, look: impl FnOnce(&Part, u32, bool) -> T) -> T {
        let (held, inner) = split(id);
        match &self.held[held] {
            Entry { sort: PAGE, space, .. } => look(&self.load(*space), inner, true),
            _ => look(&self.held, held, false),
        }
    }

    /// An entry.
    pub fn entry(&self, id: Id) -> Entry {
        self.locate(id, |part, index, _| part[index].clone())
    }

    /// What it is.
    pub fn sort(&self, id: Id) -> &Sort {
        &self.sorts[self.locate(id, |part, index, _| part[index].sort) as usize]
    }

    /// What it is in. The root is in itself.
    pub fn parent(&self, of: Id) -> Id {
        let (held, _) = split(of);
        self.locate(of, |part, index, is_page| match part[index].parent {
            inner if is_page && inner != part.root() => id(held, inner),
            _ => id(self.held[held].parent, 0),
        })
    }

    /// The entry at a position in another. A list that is a [`Value::Numbers`] has no entries for its items.
    pub fn child(&self, of: Id, position: usize) -> Option<Id> {
        self.locate(of, |part, index, is_page| {
            if is_page {
                return part.children(index).get(position).map(|&inner| id(split(of).0, inner));
            }
            let child = self.held_child(index, position)?;
            let Entry { sort: PAGE, space, position: first, .. } = part[child] else {
                return Some(id(child, 0));
            };
            let page = self.load(space);
            Some(id(child, page.children(page.root())[position - first as usize]))
        })
    }

    /// The held entry at a position in another, or that of the page which has it.
    fn held_child(&self, of: u32, position: usize) -> Option<u32> {
        let children = self.held.children(of);
        children.get(children.partition_point(|&child| self.end_of(child) <= position)).copied()
    }

    /// The position after a held entry, or after the items of its page.
    fn end_of(&self, held: u32) -> usize {
        let entry = &self.held[held];
        entry.position as usize + entry.width(&self.pages)
    }

    /// All the entries that are directly in one.
    pub fn children(&self, of: Id) -> impl Iterator<Item = Id> {
        (0..).map_while(move |position| self.child(of, position))
    }

    /// How many those are.
    pub fn child_count(&self, of: Id) -> usize {
        self.locate(of, |part, index, is_page| match part.children(index) {
            [.., last] if !is_page => self.end_of(*last),
            children => children.len(),
        })
    }

    /// An entry, then each that it is in, without the root.
    pub fn outwards(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| Some(self.parent(id))).take_while(|&id| id != self.root())
    }

    /// Whether it was read to its end.
    pub fn is_complete(&self, id: Id) -> bool {
        id < self.unfinished
    }

    /// The innermost entry that was being read when reading failed.
    pub fn stopped_at(&self) -> Option<Id> {
        (self.unfinished < self.root()).then_some(self.unfinished)
    }

    /// Whether the writer works it out, or something that it is in.
    pub fn is_derived(&self, id: Id) -> bool {
        self.outwards(id).any(|id| self.sort(id).is_derived)
    }

    /// How many items a list has, or else how many entries are in it.
    pub fn count(&self, id: Id) -> usize {
        match self.entry(id).value {
            numbers @ Value::Numbers(..) => numbers.count(),
            _ => self.child_count(id),
        }
    }
}
