//! Collecting entries while a file is read.

use std::ops::{Index, Range};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sniff_spec::ir::Spec;

use super::pages::Page;
use super::{Entry, Outline, PAGE, Sort, id, sort};
use crate::read::Replay;
use crate::{Kind, Node, Site, Trace};

/// Takes the nodes of a trace as they end.
#[derive(Default)]
pub(crate) struct Outliner<'s> {
    pub entries: Vec<Entry>,
    pages: Vec<Page>,
    /// Those of the sorts, from the second on.
    pub(super) kinds: Vec<(Site, Kind<'s>)>,
    known: FxHashMap<sort::Key, u32>,
    unfinished: u32,
}

/// The entries of a file or of a page, and a root after them.
pub(super) struct Part {
    pub entries: Vec<Entry>,
    /// The children of all entries, and where those of each start.
    children: Vec<u32>,
    starts: Vec<u32>,
}

impl<'s> Outliner<'s> {
    pub fn add(&mut self, node: Node<'s>, depth: usize) {
        let sort = *self.known.entry(sort::key(node.site, node.kind)).or_insert_with(|| {
            self.kinds.push((node.site, node.kind));
            self.kinds.len() as u32
        });
        let [start, end] = [node.range.start, node.range.end].map(|at| u32::try_from(at).unwrap_or(u32::MAX));
        let space = node.space.map_or(0, |space| space as u32 + 1);
        self.unfinished += u32::from(!node.complete);
        let range = start..end.max(start);
        self.entries.push(Entry { value: node.value, range, space, sort, parent: depth as u32, position: 0 });
    }

    /// Drops the entries from `first` on.
    pub fn truncate(&mut self, first: usize) {
        self.entries.truncate(first);
        while self.pages.pop_if(|page| page.held as usize >= first).is_some() {}
    }

    /// Puts one entry in place of those from `first` on, which are the items of a page. `spaces` are the one that they
    /// stand in, and how many there were before them.
    pub fn drop_page(&mut self, first: usize, depth: usize, spaces: [u32; 2], replay: Rc<Replay>) {
        let page = Page::new(first as u32, &self.entries[first..], &self.pages, spaces, replay);
        self.truncate(first);
        self.entries.push(Entry {
            sort: PAGE,
            space: self.pages.len() as u32,
            parent: depth as u32,
            ..Entry::default()
        });
        self.pages.push(page);
    }

    pub fn finish(self, spec: &Spec, trace: Trace<'s>, size: usize) -> Outline {
        let Self { entries, pages, kinds, known, unfinished } = self;
        let held = Part::new(entries, &pages, 0..u32::try_from(size).unwrap_or(u32::MAX));
        let sorts = kinds.into_iter().map(|(site, kind)| Sort::new(spec, site, kind));
        Outline {
            unfinished: id(held.root() - unfinished, 0),
            held,
            pages,
            loaded: Default::default(),
            known,
            sorts: [Sort::root()].into_iter().chain(sorts).collect(),
            spaces: trace.spaces,
            result: trace.result,
            failed_in: trace.failed_in.map_or(0, |space| space as u32 + 1),
            cut_short: trace.cut_short,
        }
    }
}

impl Part {
    /// Links entries that have only their depths, under a root with this range.
    pub fn new(mut entries: Vec<Entry>, pages: &[Page], range: Range<u32>) -> Self {
        let root = entries.len() as u32;
        let (mut starts, mut around) = (vec![0; entries.len() + 2], vec![root]);
        for (index, entry) in entries.iter_mut().enumerate().rev() {
            around.truncate(entry.parent as usize + 1);
            entry.parent = around[around.len() - 1];
            around.push(index as u32);
            starts[entry.parent as usize] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut children = vec![0; entries.len()];
        for (index, entry) in entries.iter().enumerate().rev() {
            starts[entry.parent as usize] -= 1;
            children[starts[entry.parent as usize] as usize] = index as u32;
        }
        for siblings in starts.windows(2).map(|ends| &children[ends[0] as usize..ends[1] as usize]) {
            let mut position = 0;
            for &child in siblings {
                entries[child as usize].position = position as u32;
                position += entries[child as usize].width(pages);
            }
        }
        entries.push(Entry { range, parent: root, ..Entry::default() });
        Self { entries, children, starts }
    }

    pub fn root(&self) -> u32 {
        self.entries.len() as u32 - 1
    }

    pub fn children(&self, of: u32) -> &[u32] {
        &self.children[self.starts[of as usize] as usize..self.starts[of as usize + 1] as usize]
    }
}

impl Index<u32> for Part {
    type Output = Entry;

    fn index(&self, index: u32) -> &Entry {
        &self.entries[index as usize]
    }
}
