//! Where every field of a file lies, compactly enough for millions of them.
//!
//! A [`Trace`](crate::Trace) has a path and a list of children in each node, and so must leave items out. An outline has
//! all its entries in one list, and works out a path when it is asked for.

mod paths;
mod sort;

use std::ops::{Index, Range};

use rustc_hash::FxHashMap;
use sniff_spec::ir::Spec;

pub use self::sort::{Class, Sort};
use crate::trace::Tracer;
use crate::{Failure, Kind, Node, Site, Space, Trace, Value};

/// An index into an [`Outline`]. An entry comes after all that is in it, so the root is the last.
pub type Id = u32;

/// The fields of a file, as far as reading got. Offsets beyond 4 GiB are cut to that.
pub struct Outline {
    entries: Vec<Entry>,
    /// The children of all entries, and where those of each start.
    children: Vec<Id>,
    starts: Vec<u32>,
    /// The entries from here on were being read when reading failed.
    unfinished: Id,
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
#[derive(Default)]
pub struct Entry {
    /// As in a [`Node`].
    pub value: Value,
    /// Its bytes.
    pub range: Range<u32>,
    /// The decoded region that those are in, or 0 for the file.
    pub space: u32,
    /// Its index in [`Outline::sorts`].
    pub sort: u32,
    /// What it is in. While reading goes on, this is its depth.
    pub parent: Id,
    /// Its place there, which for an item is its index.
    pub position: u32,
}

/// Takes the nodes of a trace as they end.
#[derive(Default)]
pub(crate) struct Outliner<'s> {
    pub entries: Vec<Entry>,
    kinds: Vec<(Site, Kind<'s>)>,
    known: FxHashMap<(Site, Class, usize), u32>,
    unfinished: u32,
}

impl<'s> Outliner<'s> {
    pub fn add(&mut self, node: Node<'s>, depth: usize) {
        let (class, detail) = sort::key(node.kind);
        let sort = *self.known.entry((node.site, class, detail)).or_insert_with(|| {
            self.kinds.push((node.site, node.kind));
            self.kinds.len() as u32
        });
        let [start, end] = [node.range.start, node.range.end].map(|at| u32::try_from(at).unwrap_or(u32::MAX));
        let space = node.space.map_or(0, |space| space as u32 + 1);
        self.unfinished += u32::from(!node.complete);
        let range = start..end.max(start);
        self.entries.push(Entry { value: node.value, range, space, sort, parent: depth as u32, position: 0 });
    }

    pub fn finish(self, spec: &Spec, trace: Trace<'s>, size: usize) -> Outline {
        let Self { mut entries, kinds, unfinished, .. } = self;
        let root = entries.len() as Id;
        let (mut starts, mut around) = (vec![0; entries.len() + 2], vec![root]);
        for (id, entry) in entries.iter_mut().enumerate().rev() {
            around.truncate(entry.parent as usize + 1);
            entry.parent = around[around.len() - 1];
            around.push(id as Id);
        }
        for entry in &mut entries {
            entry.position = starts[entry.parent as usize + 1];
            starts[entry.parent as usize + 1] += 1;
        }
        for id in 1..starts.len() {
            starts[id] += starts[id - 1];
        }
        let mut children = vec![0; entries.len()];
        for (id, entry) in entries.iter().enumerate() {
            children[(starts[entry.parent as usize] + entry.position) as usize] = id as Id;
        }
        entries.push(Entry {
            range: 0..u32::try_from(size).unwrap_or(u32::MAX),
            parent: root,
            ..Entry::default()
        });
        let sorts = kinds.into_iter().map(|(site, kind)| Sort::new(spec, site, kind));
        Outline {
            entries,
            children,
            starts,
            unfinished: root - unfinished,
            sorts: [Sort::root()].into_iter().chain(sorts).collect(),
            spaces: trace.spaces,
            result: trace.result,
            failed_in: trace.failed_in.map_or(0, |space| space as u32 + 1),
            cut_short: trace.cut_short,
        }
    }
}

impl Index<Id> for Outline {
    type Output = Entry;

    fn index(&self, id: Id) -> &Entry {
        &self.entries[id as usize]
    }
}

impl Outline {
    /// That of so many bytes, of which nothing is read.
    pub fn empty(size: usize) -> Self {
        let trace = Tracer::default().finish(Ok(Value::Absent), Default::default());
        Self { cut_short: false, ..Outliner::default().finish(&Spec::default(), trace, size) }
    }

    /// The entry of the whole file.
    pub fn root(&self) -> Id {
        self.entries.len() as Id - 1
    }

    /// What an entry is.
    pub fn sort(&self, id: Id) -> &Sort {
        &self.sorts[self[id].sort as usize]
    }

    /// What is in it. A list that is a [`Value::Numbers`] has no entries for its items.
    pub fn children(&self, id: Id) -> &[Id] {
        &self.children[self.starts[id as usize] as usize..self.starts[id as usize + 1] as usize]
    }

    /// An entry, then each that it is in, without the root.
    pub fn outwards(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| Some(self[id].parent)).take_while(|&id| id != self.root())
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
        match &self[id].value {
            numbers @ Value::Numbers(..) => numbers.count(),
            _ => self.children(id).len(),
        }
    }
}
