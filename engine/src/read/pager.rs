//! Keeping the items of a long list only as the place to read them again.
//!
//! Items are read and checked once, a page at a time. A finished page is dropped, unless reading it again would take
//! more than its cells and its bytes, or take long.

use std::hash::BuildHasher;
use std::mem::take;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;
use sniff_runtime::{Reader, Result};
use sniff_spec::ir::StatementId;

use super::replay::{Origin, Replay, Start};
use super::{ALLOCATION, Reading};
use crate::Value;
use crate::list::{Content, Paged};
use crate::outline::Entry;

/// The most work that a page may take to be dropped, counted in bytes of input, of values and of budget.
const MOST_EFFORT: usize = 8 << 20;

/// How many items get their room at once, if the list says that it has so many.
const FIRST_ROOM: usize = 1024;

/// When lists are cut into pages. Sizes are those of values and of an outline's entries, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    /// So much of a file is held in any case.
    pub from: usize,
    /// The least size of a page.
    pub page: usize,
}

impl Paging {
    /// Each item is a page from the start, which tests all that long lists do on short ones.
    pub const EACH_ITEM: Self = Self { from: 0, page: 0 };
    /// Everything is held.
    pub const NONE: Self = Self { from: usize::MAX, page: usize::MAX };
}

impl Default for Paging {
    fn default() -> Self {
        Self { from: 4 << 20, page: 128 << 10 }
    }
}

/// What reads the items of a list.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sequence {
    /// A loop, and where its counter starts.
    Loop(StatementId, i128),
    /// A field, and how many arrays its elements are in.
    Array(StatementId, usize),
}

/// A list that is being read.
pub(super) struct Pager {
    /// Those of the open page.
    pub items: Vec<Value>,
    /// The list as the loops before this one left it.
    pub earlier: Value,
    sequence: Sequence,
    /// The weight of the reading when the page was opened.
    weight: usize,
    long: Option<Box<Long>>,
}

/// What only a list of more than one page needs.
#[derive(Default)]
struct Long {
    done: Vec<Content>,
    /// The index of the first item of the open page.
    first: usize,
    start: Option<(Start, Tally)>,
    origin: Option<Rc<Origin>>,
    /// What the copies of earlier items have cost.
    copies: usize,
}

/// The counters of a reading.
struct Tally {
    held: usize,
    entries: usize,
    spaces: usize,
    effort: usize,
    ties: usize,
    looks: usize,
}

impl Pager {
    /// One that only collects.
    pub fn new(sequence: Sequence, earlier: Value) -> Self {
        Self { items: Vec::new(), earlier, sequence, weight: 0, long: None }
    }
}

impl Reading<'_> {
    /// Starts a list of `count` items, if that is known, which take at least `least` bytes each.
    #[inline]
    pub(super) fn pager(
        &mut self,
        r: &Reader,
        sequence: Sequence,
        count: Option<usize>,
        least: usize,
    ) -> Result<Pager> {
        self.charge(r, 2 * ALLOCATION)?;
        let room = count.unwrap_or(0).min(FIRST_ROOM).min(r.remaining() / least.max(1));
        Ok(Pager {
            items: Vec::with_capacity(room),
            weight: self.weight(),
            ..Pager::new(sequence, Value::Absent)
        })
    }

    #[inline]
    pub(super) fn add_item(&mut self, r: &Reader, pager: &mut Pager, item: Value) -> Result<()> {
        pager.items.push(item);
        self.charge(r, size_of::<Value>())
    }

    /// An item as the loops before left it, to add to.
    pub(super) fn earlier_item(&mut self, r: &Reader, pager: &mut Pager, index: usize) -> Result<Value> {
        // Until a page has been opened, nothing else needs the earlier list.
        if let (None, Value::List(items)) = (&pager.long, &mut pager.earlier)
            && let Some(items) = Rc::get_mut(items)
        {
            self.memory.release(size_of::<Value>());
            return Ok(take(&mut items[index]));
        }
        let item = pager.earlier.item(index);
        let dropped = if let Value::Paged(paged) = &pager.earlier { paged.weight_of(index) } else { None };
        let copy = ALLOCATION + size_of_val(item.slots());
        if let Some(long) = pager.long.as_mut().filter(|_| dropped.is_none()) {
            long.copies += copy + size_of::<Value>();
        }
        self.charge(r, dropped.unwrap_or(copy)).map(|()| item)
    }

    /// What is held, in bytes.
    #[inline]
    fn weight(&self) -> usize {
        self.memory.held + self.entries() * size_of::<Entry>()
    }

    #[inline]
    fn entries(&self) -> usize {
        self.tracer
            .as_ref()
            .and_then(|tracer| tracer.outliner.as_ref())
            .map_or(0, |outliner| outliner.entries.len())
    }

    /// Opens another page before the item at `index`, if this one is full.
    #[inline]
    pub(super) fn before_item(&mut self, r: &Reader, pager: &mut Pager, index: usize) -> Result<()> {
        let weight = self.weight().saturating_sub(pager.weight);
        if weight < self.paging.page { Ok(()) } else { self.turn_page(r, pager, index, weight) }
    }

    #[inline(never)]
    fn turn_page(&mut self, r: &Reader, pager: &mut Pager, index: usize, weight: usize) -> Result<()> {
        // The bytes choose where a page ends, so that two versions of a file soon have the same pages again.
        let count = index - pager.long.as_ref().map_or(0, |long| long.first);
        let hash = FxBuildHasher.hash_one(&r.rest()[..r.rest().len().min(32)]) as usize;
        let is_end =
            hash & (count.next_power_of_two() / 2).saturating_sub(1) == 0 || weight / 4 >= self.paging.page;
        if !is_end || self.weight() + self.memory.freed < self.paging.from {
            return Ok(());
        }
        self.close_page(r, pager, index)?;
        let start = self.start(r, pager.sequence).map(|start| (start, self.tally(r)));
        let long = pager.long.get_or_insert_default();
        (long.first, long.start, pager.weight) = (index, start, self.weight());
        Ok(())
    }

    fn tally(&self, r: &Reader) -> Tally {
        let work = (self.weight() + self.memory.freed).wrapping_add(r.position() as usize);
        Tally {
            held: self.memory.held,
            entries: self.entries(),
            spaces: self.tracer.as_ref().map_or(0, |tracer| tracer.spaces.len()),
            effort: work.wrapping_sub(r.budget_left()),
            ties: self.frames.ties,
            looks: self.frames.looks,
        }
    }

    /// Drops or holds the items before `end`.
    fn close_page(&mut self, r: &Reader, pager: &mut Pager, end: usize) -> Result<()> {
        let (long, now) = (pager.long.get_or_insert_default(), self.tally(r));
        let weight = self.weight().saturating_sub(pager.weight);
        let is_worth_it = |(start, then): &(Start, Tally)| {
            now.ties == then.ties
                && now.effort.wrapping_sub(then.effort) <= MOST_EFFORT
                && start.weight <= (weight / 4).max(1 << 10)
                && end > long.first
        };
        let Some((start, then)) = long.start.take().filter(is_worth_it) else {
            pager.items.shrink_to_fit();
            long.done.push(Content::Held(Value::list(take(&mut pager.items))));
            return Ok(());
        };
        let origin = match &long.origin {
            Some(origin) => origin.clone(),
            None => long.origin.insert(self.origin(r, pager.sequence, &pager.earlier)?).clone(),
        };
        let (values, kept) = (now.held.saturating_sub(then.held), size_of::<Replay>() + start.weight);
        let own_end = (now.looks == then.looks).then_some(r.position() as usize);
        let replay = Rc::new(Replay::new(origin, start, long.first..end, own_end, values));
        self.tracer.iter_mut().for_each(|tracer| tracer.drop_page(then.entries, then.spaces, &replay));
        if !pager.items.is_empty() {
            long.done.push(Content::Dropped(replay));
        }
        pager.items.clear();
        self.memory.release(values);
        // That of an outline's page is paid for by the entries that it saves.
        self.charge(r, kept.min(values))
    }

    /// The list, after `count` items.
    #[inline]
    pub(super) fn end_items(&mut self, r: &Reader, mut pager: Pager, count: usize) -> Result<Value> {
        if pager.long.is_none() { Ok(Value::list(pager.items)) } else { self.end_pages(r, &mut pager, count) }
    }

    #[inline(never)]
    fn end_pages(&mut self, r: &Reader, pager: &mut Pager, count: usize) -> Result<Value> {
        self.close_page(r, pager, count)?;
        let long = pager.long.take().unwrap_or_default();
        if long.origin.is_none() {
            self.memory.release(long.copies);
        }
        Ok(if long.done.is_empty() {
            Value::list(Vec::new())
        } else {
            Value::Paged(Rc::new(Paged::of(long.done)))
        })
    }
}
