//! Reading a page of items again.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use sniff_runtime::__private::{Bookmark, Budget};
use sniff_runtime::{Limits, Reader, Result};
use sniff_spec::ir::{Action, CellId, Record, RecordId, Spec, StatementId, StatementKind, Wire};

use super::Reading;
use super::pager::{Pager, Paging, Sequence};
use super::wire::Holder;
use crate::outline::Outliner;
use crate::trace::Tracer;
use crate::{Blob, Value};

/// A page that lookups out of order have loaded so often is kept, or each of them would cost a whole page.
const MOST_JUMPS: u8 = 8;

/// What all the dropped pages of one reading share.
pub(super) struct Source {
    spec: Spec,
    /// For the pages that are kept after all.
    budget: RefCell<Budget>,
}

/// What those of one list share.
pub(super) struct Origin {
    source: Rc<Source>,
    /// The file or the decoded region.
    space: Blob,
    record: RecordId,
    sequence: Sequence,
    earlier: Value,
    /// The loops that are running in the record, for the paths of arms that do not read.
    iterations: Vec<(StatementId, usize)>,
    compact: bool,
    pinned: Option<Range<u64>>,
}

/// How things stand before the first item of a page.
pub(super) struct Start {
    place: Bookmark,
    cells: Box<[(CellId, Value)]>,
    /// What those keep alive, in bytes.
    pub weight: usize,
}

/// The cells that the items of a list need, and for each whether they change it.
pub(super) type Needs = Option<Box<[(CellId, bool)]>>;

/// All that it takes to read a page again.
pub(crate) struct Replay {
    origin: Rc<Origin>,
    start: Start,
    items: Range<usize>,
    /// Where its bytes end, if reading them saw no others, and no position.
    own_end: Option<usize>,
    /// What its values take, in bytes.
    pub weight: usize,
    jumps: Cell<u8>,
    kept: OnceCell<Rc<Vec<Value>>>,
}

/// None if the items need more than cells: all the items before them, or a field outside that they settle.
fn needs(record: &Record, sequence: Sequence) -> Needs {
    let (Sequence::Loop(list, _) | Sequence::Array(list, _)) = sequence;
    let inside = record.nested_in(&vec![list]);
    let assigned: BTreeSet<_> =
        record[list].kind.blocks().into_iter().flat_map(|body| record.assigned_in(body)).collect();
    let (mut read, mut pushed, mut cleared) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for &id in &inside {
        let mut statement = record[id].clone();
        if id == list {
            (statement.before, statement.after) = (Vec::new(), Vec::new());
        }
        read.extend(statement.kind.exprs_mut().into_iter().flat_map(|expr| expr.cells()));
        read.extend(statement.kind.layout_cells());
        for action in statement.actions_mut() {
            read.extend(action.value_mut().into_iter().flat_map(|expr| expr.cells()));
            match *action {
                Action::Push(cell, _) => pushed.extend([cell]),
                Action::Clear(cell) => cleared.extend([cell]),
                Action::Settle(field) if !inside.contains(&field) => return None,
                _ => {}
            }
        }
    }
    let cells = read.iter().map(|cell| (*cell, assigned.contains(cell)));
    let lasting = cells.filter(|&(cell, is_changed)| !(is_changed && record[cell].single));
    (&pushed - &cleared).is_disjoint(&read).then(|| lasting.collect())
}

impl Reading<'_> {
    /// The start of a page here, if the list can be read again.
    pub(super) fn start(&mut self, r: &Reader, sequence: Sequence) -> Option<Start> {
        let (Sequence::Loop(list, _) | Sequence::Array(list, _)) = sequence;
        let (site, frames) = (self.site(list), &self.frames);
        let needs = self.needs.entry(site).or_insert_with(|| needs(frames.top.record, sequence)).as_ref()?;
        let cells: Box<[_]> = needs.iter().map(|&(cell, _)| (cell, frames.cell(cell).clone())).collect();
        let changed = needs.iter().filter(|(_, is_changed)| *is_changed).map(|(cell, _)| frames.cell(*cell));
        let alive: usize = changed.map(|value| value.as_bytes().len() + size_of_val(value.items())).sum();
        Some(Start { place: r.bookmark(), weight: size_of_val(&*cells) + alive, cells })
    }

    pub(super) fn origin(&mut self, r: &Reader, sequence: Sequence, earlier: &Value) -> Result<Rc<Origin>> {
        let space = match &self.decoded {
            _ if std::ptr::eq(r.space(), &*self.input) => self.input.clone(),
            Some(decoded) => decoded.clone(),
            None => {
                self.charge(r, r.space().len())?;
                self.decoded.insert(r.space().into()).clone()
            }
        };
        let (spec, budget) = (self.frames.spec, Budget::new(self.limits, self.input.len()).into());
        Ok(Rc::new(Origin {
            source: self.source.get_or_insert_with(|| Rc::new(Source { spec: spec.clone(), budget })).clone(),
            space,
            record: self.frames.top.id,
            sequence,
            earlier: earlier.clone(),
            iterations: self.frames.running().to_vec(),
            compact: self.compact,
            pinned: self.tracer.as_ref().and_then(|tracer| tracer.pinned.clone()),
        }))
    }
}

impl Replay {
    pub(super) fn new(
        origin: Rc<Origin>,
        start: Start,
        items: Range<usize>,
        own_end: Option<usize>,
        weight: usize,
    ) -> Self {
        Self { origin, start, items, own_end, weight, jumps: Cell::new(0), kept: OnceCell::new() }
    }

    /// The indexes that its items were read at.
    pub fn items(&self) -> Range<usize> {
        self.items.clone()
    }

    /// Counts a lookup out of order.
    pub fn note_jump(&self) {
        self.jumps.set(self.jumps.get().saturating_add(1));
        if self.jumps.get() == MOST_JUMPS && self.origin.source.budget.borrow_mut().spend(self.weight).is_ok()
        {
            let _ = self.kept.set(self.values());
        }
    }

    /// Whether another page of the same spec is sure to have the same items, derived fields and all.
    pub fn is_same(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.origin, &other.origin);
        let is_alike = (ours.record, ours.sequence, self.items.len())
            == (theirs.record, theirs.sequence, other.items.len())
            && self.start.place.has_same_bits(&other.start.place)
            && self.start.cells == other.start.cells;
        std::ptr::eq(self, other)
            || is_alike && self.own_bytes().is_some_and(|bytes| Some(bytes) == other.own_bytes())
    }

    /// Its bytes, if its items follow from those and its cells alone.
    fn own_bytes(&self) -> Option<&[u8]> {
        let end = self.own_end.filter(|_| self.origin.earlier.is_absent())?;
        self.origin.space.get(self.start.place.offset()..end)
    }

    /// Its items.
    pub fn values(&self) -> Rc<Vec<Value>> {
        self.kept.get().cloned().unwrap_or_else(|| Rc::new(self.read(None).0))
    }

    /// Its entries.
    pub fn outline(&self) -> Outliner<'_> {
        let mut tracer = Tracer::outlining(Budget::new(unlimited(), 0));
        tracer.pinned.clone_from(&self.origin.pinned);
        self.read(Some(tracer)).1.and_then(|tracer| tracer.outliner).unwrap_or_default()
    }

    fn read<'s>(&'s self, tracer: Option<Tracer<'s>>) -> (Vec<Value>, Option<Tracer<'s>>) {
        let origin = &*self.origin;
        let mut reading = Reading::new(&origin.source.spec, &origin.space, unlimited(), Paging::NONE);
        (reading.compact, reading.tracer) = (origin.compact, tracer);
        reading.frames.enter(origin.record, 0);
        reading.frames.iterations.clone_from(&origin.iterations);
        self.start.cells.iter().for_each(|(cell, value)| *reading.frames.cell_mut(*cell) = value.clone());
        let mut pager = Pager::new(origin.sequence, origin.earlier.clone());
        let result = Reader::run(&origin.space, unlimited(), |r| {
            r.resume(&self.start.place);
            self.items().try_for_each(|index| reading.read_again(r, origin.sequence, index, &mut pager))
        });
        // The same bytes have read before, so only the allocator can refuse them now.
        result.unwrap_or_else(|error| panic!("items that were read cannot be read again: {error}"));
        (pager.items, reading.tracer)
    }
}

/// The first reading was within its limits.
fn unlimited() -> Limits {
    Limits::default().memory(usize::MAX / 2).depth(usize::MAX).stack(usize::MAX)
}

impl Reading<'_> {
    fn read_again(
        &mut self,
        r: &mut Reader,
        sequence: Sequence,
        index: usize,
        pager: &mut Pager,
    ) -> Result<()> {
        let (Sequence::Loop(id, _) | Sequence::Array(id, _)) = sequence;
        match (sequence, &self.frames.top.record[id].kind) {
            (Sequence::Loop(_, first), StatementKind::Loop(repeat)) => {
                self.iteration(r, id, repeat, first, index, pager).map(drop)
            }
            (Sequence::Array(_, depth), StatementKind::Field(field)) => {
                let array = (1..depth).fold(&field.wire, |wire, _| match wire {
                    Wire::Array { element, .. } => element,
                    _ => wire,
                });
                let item = self.element(r, array, Holder { id, field, depth }, index)?;
                self.close(r, &item);
                self.add_item(r, pager, item)
            }
            _ => unreachable!("a sequence is a loop or an array"),
        }
    }
}
