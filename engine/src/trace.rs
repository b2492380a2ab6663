//! Where each field of a file lies.

use std::fmt::Write;
use std::ops::Range;
use std::rc::Rc;

use sniff_runtime::__private::Budget;
use sniff_runtime::Reader;
use sniff_spec::ir::{Codec, Field, Loop, Match, Variant, Wire};

use super::outline::{Entry, Outliner};
use super::read::Replay;
use super::{Failure, Site, Value};

/// A file's fields as a tree, in the order of reading.
pub struct Trace<'s> {
    /// The outermost nodes.
    pub nodes: Vec<Node<'s>>,
    /// The decoded regions that nodes lie in.
    pub spaces: Vec<Space>,
    /// The value, or why the tree ends where it does.
    pub result: Result<Value, Failure>,
    /// If reading failed in a decoded region, its index in `spaces`.
    pub failed_in: Option<usize>,
    /// Whether the tree ends early, since it would take more memory than the budget allows.
    pub cut_short: bool,
    /// Why parts were left unread.
    pub misses: crate::Misses,
    /// Whether reading failed in an item that was left out.
    pub(super) failed_unseen: bool,
}

/// A decoded region.
pub struct Space {
    /// The decoded bytes.
    pub bytes: Vec<u8>,
    /// Where its packed bytes are.
    pub packed: Range<u64>,
    /// The decoded region that holds those, if the file itself does not.
    pub outer: Option<usize>,
}

/// One thing that was read.
pub struct Node<'s> {
    /// What it is.
    pub kind: Kind<'s>,
    /// Its statement.
    pub site: Site,
    /// The path that an error in it would have, such as `frames[2].riff`.
    pub path: String,
    /// The bytes that it takes where it stands. A bit field has all the bytes that hold it, and a later use
    /// of a table's entry has none.
    pub range: Range<u64>,
    /// The index in [`Trace::spaces`] of the decoded region that `range` counts in; none for the file.
    pub space: Option<usize>,
    /// The value of a field or an element; otherwise, or if reading failed in it, absent.
    pub value: Value,
    /// What is in it.
    pub children: Vec<Node<'s>>,
    /// How many iterations or elements it has, with those that were left out.
    pub items: usize,
    /// Whether it was read to its end.
    pub complete: bool,
}

/// What a [`Node`] is.
#[derive(Clone, Copy)]
pub enum Kind<'s> {
    /// A field, stored or derived, or a literal.
    Field(&'s Field),
    /// An element of an array, by its index.
    Element(usize, &'s Wire),
    /// A loop.
    Loop(&'s Loop),
    /// An iteration of a loop, by its index.
    Iteration(usize),
    /// A match, and the arm that it took.
    Match(&'s Match, &'s Variant),
    /// An arm of a `try` or the block of an `if readable()` that did not read, by its name. The value says why.
    Missed(&'s str),
    /// A `through`. Its own range is that of the packed bytes.
    Decoded(&'s Codec),
    /// An `align` or an `unread`.
    Padding,
    /// Bytes between placed regions that nothing reads. These come after the other nodes of their file or region.
    Gap,
}

impl<'s> Node<'s> {
    /// The wire of a field or an element.
    pub fn wire(&self) -> Option<&'s Wire> {
        match self.kind {
            Kind::Field(field) => Some(&field.wire),
            Kind::Element(_, wire) => Some(wire),
            _ => None,
        }
    }
}

/// Which items of long lists a trace leaves out. The default leaves out none.
#[derive(Clone, Debug, Default)]
pub struct Shorten {
    /// How many of each list's items are kept.
    pub items: Option<usize>,
    /// The items on the way to these paths are kept too.
    pub paths: Vec<String>,
}

impl Shorten {
    /// Also keeps the way to `path`.
    #[must_use]
    pub fn keeping(mut self, path: &str) -> Self {
        self.paths.push(path.to_owned());
        self
    }
}

/// Whether `path` is `outer` or a part of it.
pub fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer)
        .is_some_and(|rest| outer.is_empty() || rest.is_empty() || rest.starts_with(['.', '[']))
}

/// What is kept of a dropped page takes about as much as so many entries.
const PAGE_COST: usize = 10;

/// Builds a [`Trace`] while a file is read.
#[derive(Default)]
pub(super) struct Tracer<'s> {
    shorten: Shorten,
    /// The numbers in its paths.
    indexes: Vec<usize>,
    /// The memory left for nodes; none once a node did not fit.
    budget: Option<Budget>,
    done: Vec<Node<'s>>,
    open: Vec<Node<'s>>,
    /// How many nodes were open when the current record started. The last of them has its path.
    base: usize,
    /// How many nodes are open that are left out.
    unseen: usize,
    pub spaces: Vec<Space>,
    space: Option<usize>,
    /// Stands in for the position of the cursor.
    pub pinned: Option<Range<u64>>,
    /// Takes each node as it ends, in place of its parent. Nodes then get no paths.
    pub outliner: Option<Outliner<'s>>,
}

/// A [`Tracer`] as it was before an arm of a `try`.
pub(super) struct Mark {
    open: usize,
    siblings: usize,
    unseen: usize,
    spaces: usize,
    space: Option<usize>,
    pinned: Option<Range<u64>>,
}

impl<'s> Tracer<'s> {
    pub fn mark(&self) -> Mark {
        let siblings = self.open.last().map_or(&self.done, |parent| &parent.children).len();
        let siblings = self.outliner.as_ref().map_or(siblings, |outliner| outliner.entries.len());
        let (open, spaces, pinned) = (self.open.len(), self.spaces.len(), self.pinned.clone());
        Mark { open, siblings, unseen: self.unseen, spaces, space: self.space, pinned }
    }

    /// Drops the nodes of an arm that did not read.
    pub fn rewind(&mut self, mark: Mark) {
        self.open.truncate(mark.open);
        self.open.last_mut().map_or(&mut self.done, |parent| &mut parent.children).truncate(mark.siblings);
        self.outliner.iter_mut().for_each(|outliner| outliner.truncate(mark.siblings));
        self.spaces.truncate(mark.spaces);
        (self.unseen, self.space, self.pinned) = (mark.unseen, mark.space, mark.pinned);
    }

    pub fn new(shorten: Shorten, budget: Budget) -> Self {
        let parts = shorten.paths.iter().flat_map(|path| path.split(['[', ']']));
        let indexes = parts.filter_map(|part| part.parse().ok()).collect();
        Self { shorten, indexes, budget: Some(budget), ..Self::default() }
    }

    /// One that makes an outline.
    pub fn outlining(budget: Budget) -> Self {
        Self { outliner: Some(Outliner::default()), ..Self::new(Shorten::default(), budget) }
    }

    /// Tells an outline that the items of a page are dropped, before which it had so many entries and spaces.
    pub fn drop_page(&mut self, entries: usize, spaces: usize, replay: &Rc<Replay>) {
        if let (Some(outliner), Some(budget), 0) = (&mut self.outliner, &mut self.budget, self.unseen) {
            budget.refund((outliner.entries.len() - entries).saturating_sub(PAGE_COST) * size_of::<Entry>());
            let spaces = [self.space.map_or(0, |space| space + 1), spaces].map(|space| space as u32);
            outliner.drop_page(entries, self.open.len(), spaces, replay.clone());
        }
    }

    /// False inside an item that is left out.
    #[inline]
    pub fn is_watching(&self) -> bool {
        self.unseen == 0
    }

    /// Whether the elements of the current array may be asked for: all are kept, or a path leads into it.
    pub fn wants_elements(&self) -> bool {
        let leads_in = |array: &Node| self.shorten.paths.iter().any(|kept| is_within(kept, &array.path));
        self.is_watching()
            && self.outliner.is_none()
            && (self.shorten.items.is_none() || self.open.last().is_some_and(leads_in))
    }

    /// Counts items of the current list that get no node.
    #[inline]
    pub fn leave_out(&mut self, count: usize) {
        if let (0, Some(list)) = (self.unseen, self.open.last_mut()) {
            list.items += count;
        }
    }

    pub fn enter_record(&mut self) -> usize {
        std::mem::replace(&mut self.base, self.open.len())
    }

    pub fn leave_record(&mut self, outer_base: usize) {
        self.base = outer_base;
    }

    pub fn enter_space(&mut self, packed: Range<u64>, bytes: &[u8]) -> Option<usize> {
        let outer = self.space;
        if let (0, Some(node)) = (self.unseen, self.open.last_mut()) {
            node.range = packed.clone();
            self.space = Some(self.spaces.len());
            self.spaces.push(Space { bytes: bytes.to_vec(), packed, outer });
        }
        outer
    }

    pub fn leave_space(&mut self, outer: Option<usize>) {
        self.space = outer;
    }

    /// Starts a node whose path from the current record is `pattern` with these indexes.
    pub fn open(
        &mut self,
        r: &Reader,
        site: Site,
        kind: Kind<'s>,
        pattern: &str,
        mut indexes: impl Iterator<Item = usize>,
    ) {
        if self.skips(kind) {
            return;
        }
        if self.outliner.is_some() {
            return self.start(r, site, kind, String::new());
        }
        let mut path = self.open[..self.base].last().map(|node| node.path.clone()).unwrap_or_default();
        if !(path.is_empty() || pattern.is_empty() || pattern.starts_with('[')) {
            path.push('.');
        }
        for part in pattern.split("[]") {
            path.push_str(part);
            if let Some(index) = indexes.next() {
                let _ = write!(path, "[{index}]");
            }
        }
        self.start(r, site, kind, path);
    }

    pub fn open_element(&mut self, r: &Reader, site: Site, index: usize, wire: &'s Wire) {
        let kind = Kind::Element(index, wire);
        if !self.skips(kind) {
            let array = self.open.last().map_or("", |node| &node.path);
            let path = if self.outliner.is_some() { String::new() } else { format!("{array}[{index}]") };
            self.start(r, site, kind, path);
        }
    }

    /// Counts an item, and leaves out what needs no look at its path.
    #[inline]
    fn skips(&mut self, kind: Kind<'s>) -> bool {
        if matches!(kind, Kind::Iteration(_) | Kind::Element(..)) {
            self.leave_out(1);
        }
        let skips = self.unseen > 0
            || self.budget.is_none()
            || self.is_surplus(kind)
                && !matches!(kind, Kind::Iteration(n) | Kind::Element(n, _) if self.indexes.contains(&n));
        self.unseen += usize::from(skips);
        skips
    }

    fn is_surplus(&self, kind: Kind<'s>) -> bool {
        matches!((kind, self.shorten.items), (Kind::Iteration(n) | Kind::Element(n, _), Some(most)) if n >= most)
    }

    fn start(&mut self, r: &Reader, site: Site, kind: Kind<'s>, path: String) {
        // An iteration with no index in its path cannot be asked for.
        let is_wanted =
            || path.ends_with(']') && self.shorten.paths.iter().any(|kept| is_within(kept, &path));
        if self.is_surplus(kind) && !is_wanted() {
            self.unseen = 1;
            return;
        }
        // A list of children may have as much room again as it uses.
        let cost =
            if self.outliner.is_some() { size_of::<Entry>() } else { 2 * (size_of::<Node>() + path.len()) };
        self.budget.take_if(|budget| budget.spend(cost).is_err());
        let start = self.pinned.as_ref().map_or(r.progress(false) / 8, |range| range.start);
        let (range, space, value, children) = (start..start, self.space, Value::Absent, Vec::new());
        self.open.push(Node { kind, site, path, range, space, value, children, items: 0, complete: false });
    }

    pub fn close(&mut self, r: &Reader, value: &Value) {
        if self.unseen > 0 {
            self.unseen -= 1;
        } else if let Some(mut node) = self.open.pop() {
            node.range.end = self.pinned.as_ref().map_or(r.position(), |range| range.end);
            (node.value, node.complete) = (value.clone(), true);
            self.adopt(node);
        }
    }

    /// Adds a node for each gap of the space that has just been read.
    pub fn gaps(&mut self, r: &Reader, site: Site) {
        for gap in if self.is_watching() { r.gaps() } else { Vec::new() } {
            let outer = self.pinned.replace(gap.start as u64..gap.end as u64);
            self.open(r, site, Kind::Gap, "", std::iter::empty());
            self.close(r, &Value::Absent);
            self.pinned = outer;
        }
    }

    /// Drops the innermost element, which turned out to be a terminator.
    pub fn discard(&mut self) {
        if self.unseen > 0 {
            self.unseen -= 1;
        } else {
            self.open.pop();
        }
        if let (0, Some(list)) = (self.unseen, self.open.last_mut()) {
            list.items -= 1;
        }
    }

    fn adopt(&mut self, mut node: Node<'s>) {
        if let Some(outliner) = &mut self.outliner {
            return outliner.add(node, self.open.len());
        }
        node.children.shrink_to_fit();
        self.open.last_mut().map_or(&mut self.done, |parent| &mut parent.children).push(node);
    }

    pub fn finish(&mut self, result: Result<Value, Failure>, misses: crate::Misses) -> Trace<'s> {
        while let Some(node) = self.open.pop() {
            self.adopt(node);
        }
        Trace {
            nodes: std::mem::take(&mut self.done),
            spaces: std::mem::take(&mut self.spaces),
            result,
            misses,
            failed_in: self.space,
            cut_short: self.budget.is_none(),
            failed_unseen: self.unseen > 0,
        }
    }
}
