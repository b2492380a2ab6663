//! The buffer that all writing goes through, and the attempts that settle what it cannot know at once.
//!
//! A size, an offset or a look at later bytes is a *late* value. The writer goes on with a guess, and patches
//! the truth in when it has it. If a wrong guess was acted on, the whole value is written again with better
//! ones. A check that fails while guesses are about is only a *doubt*. If doubts remain once every guess holds,
//! one more, strict, attempt raises the first as an error, with its path.

mod bits;
mod check;
mod fixed;
mod follow;
mod foresight;
mod guesses;
mod late;
mod laying;
mod look;
mod marks;
mod number;
mod output;
mod pieces;
mod placed;
mod reference;
mod region;
mod space;
mod text;
mod trial;
mod unread;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::fmt::Display;

pub use fixed::Filling;
pub(crate) use fixed::LARGE_ITEM;
pub use foresight::Test;
pub use late::Late;
pub use number::Room;
pub use pieces::PieceLoop;
pub use placed::Placed;
pub use reference::EntryStart;
pub use region::Region;
pub use space::Packing;
pub use text::{Filled, Units};

use self::output::Output;
use crate::budget::{Budget, OVER_BUDGET, STEP_COST, can_allocate};
use crate::layout::Note;
use crate::limits::Nesting;
use crate::ops;
use crate::pending::Exports;
use crate::place::{MovedGap, Piece, Store, Unread};
use crate::table::Tables;
use crate::{Error, ErrorKind, Layout, Limits, Result};

/// Guesses settle in a few attempts, one for each link in a chain of dependent values, or never.
const MOST_ATTEMPTS: usize = 48;

/// Collects the bytes of a value.
pub struct Writer<'o> {
    /// The bytes so far. A placed or packed region grows at the end, and is split off when it is complete.
    out: Output<'o>,
    /// How many bytes `out` had before the value.
    start: usize,
    /// The order that a user's type is under.
    is_big: bool,
    /// What to add to an index into `out`, wrapping, to get an offset in the current space.
    shift: u64,
    /// Where a read to the end of the current region has been written, and its ticket.
    seal: Option<(u64, Ticket)>,
    bounds: region::Bounds,
    bits: bits::Cursor,
    guesses: RefCell<guesses::Guesses>,
    /// Whether a failed check is only a doubt.
    lenient: Cell<bool>,
    doubted: Cell<bool>,
    /// Counts the places that a complaint may later be about.
    tickets: Cell<Ticket>,
    /// The first fault that showed only after its place had passed.
    complaint: Option<Complaint>,
    /// Set in the attempt that raises doubts, with the complaint of the attempt before.
    strict: Option<Option<Complaint>>,
    attempt: usize,
    pieces: Vec<Piece>,
    /// The bytes of those in the current space.
    store: Store,
    /// The nested ones with given offsets, in this attempt and in the last.
    nested: Vec<placed::Nested>,
    earlier_nested: Vec<placed::Nested>,
    /// The parts of `out` that a placed region may overwrite, in order.
    unread: Vec<Unread>,
    fillings: unread::Fillings,
    followers: follow::Followers,
    keys: reference::NewKeys,
    spare_bits: bits::Spare,
    moved: Vec<MovedGap>,
    /// The first piece of the current space, and the one that is being written.
    first_piece: usize,
    current_piece: Option<usize>,
    /// What each packed region came to in the attempt before.
    packed: Vec<Vec<u8>>,
    packed_count: usize,
    tables: Tables,
    exports: Exports<Late>,
    /// The arm that each `try` has taken.
    arms: Vec<usize>,
    limits: Limits,
    nesting: Nesting,
    /// Bytes and steps that no part of the value stands behind.
    made_up: usize,
    /// Bytes that have left `out` for pieces.
    split_off: usize,
    /// Whether it writes only for a fingerprint.
    is_scratch: bool,
    /// What few specs need, and each attempt hands to the next.
    rare: Option<alloc::boxed::Box<Rare>>,
}

#[derive(Default)]
struct Rare {
    joins: pieces::Joins,
    marks: marks::Marking,
    /// The spare bits of each place that an open `at` has left, if it had any.
    outer_spare_bits: Vec<bits::Spare>,
}

type Ticket = usize;

#[derive(Clone)]
struct Complaint {
    ticket: Ticket,
    kind: ErrorKind,
    message: String,
}

impl Writer<'_> {
    /// The offset of the next byte in the file, or in the decoded region.
    #[inline(always)]
    pub fn position(&self) -> u64 {
        (self.out.len() as u64).wrapping_add(self.shift)
    }

    /// Appends bytes.
    #[inline(always)]
    pub fn put(&mut self, bytes: &[u8]) {
        self.out.put(bytes);
    }

    /// Whether the byte order is big where this type or function is used. On its own, a value is little-endian.
    #[inline]
    pub fn is_big_endian(&self) -> bool {
        self.is_big
    }

    /// Sets that order for a type that `is_told` it, and returns the one before, which is set again after the type.
    #[doc(hidden)]
    #[inline(always)]
    pub fn tell_order(&mut self, is_told: bool, is_big: bool) -> bool {
        is_told && core::mem::replace(&mut self.is_big, is_big)
    }

    /// An error at the current position.
    #[cold]
    pub fn error(&self, kind: ErrorKind, message: impl Display) -> Error {
        Error::new(kind, self.position(), message)
    }
}

#[doc(hidden)]
impl<'o> Writer<'o> {
    /// Calls `write` until its guesses hold, and lays the file out around the gaps that `layout` keeps.
    pub fn run(
        limits: Limits,
        layout: Option<&Layout>,
        write: &mut dyn FnMut(&mut Writer) -> Result<()>,
    ) -> Result<Vec<u8>> {
        Self::run_telling(limits, layout, write).map(|(bytes, _)| bytes)
    }

    /// As `run`, and also gives the unexplained bytes that had to move.
    pub fn run_telling(
        limits: Limits,
        layout: Option<&Layout>,
        write: &mut dyn FnMut(&mut Writer) -> Result<()>,
    ) -> Result<(Vec<u8>, Vec<MovedGap>)> {
        let mut writer = Self::new(limits, Output::default(), 0);
        writer.settle_all(layout, write)?;
        Ok((core::mem::take(writer.out.vec()), writer.moved))
    }

    /// As `run`, after what `out` has. A failure leaves that as it was.
    pub(crate) fn append(
        out: &mut Vec<u8>,
        limits: Limits,
        layout: Option<&Layout>,
        write: &mut dyn FnMut(&mut Writer) -> Result<()>,
    ) -> Result<()> {
        let start = out.len();
        let mut writer = Self::new(limits, Output::after(core::mem::take(out)), start);
        let result = writer.settle_all(layout, write);
        *out = core::mem::take(writer.out.vec());
        result.inspect_err(|_| out.truncate(start))
    }

    /// As `run`, into as much of `buffer` as the bytes need, and returns their number; none if that takes a `Vec`.
    pub(crate) fn fill_buffer(
        buffer: &'o mut [u8],
        limits: Limits,
        layout: Option<&Layout>,
        write: &mut dyn FnMut(&mut Writer) -> Result<()>,
    ) -> Option<Result<usize>> {
        let mut writer = Self::new(limits, Output::inside(buffer), 0);
        let result = writer.settle_all(layout, write);
        (!writer.out.is_spoilt()).then(|| result.map(|()| writer.out.len()))
    }

    /// What `write` gives on its own, if anything. No list in it takes fingerprints, which would double the work
    /// at each level.
    pub(crate) fn scratch(write: &mut dyn FnMut(&mut Writer) -> Result<()>) -> Vec<u8> {
        let mut writer = Self { is_scratch: true, ..Self::new(Limits::default(), Output::default(), 0) };
        writer.settle_all(None, write).map(|()| core::mem::take(writer.out.vec())).unwrap_or_default()
    }

    pub(crate) fn is_scratch(&self) -> bool {
        self.is_scratch
    }

    fn settle_all(
        &mut self,
        layout: Option<&Layout>,
        write: &mut dyn FnMut(&mut Writer) -> Result<()>,
    ) -> Result<()> {
        let gaps = layout.and_then(Layout::file_note);
        // What the file had is the best guess at how much room it takes.
        self.expect(gaps.and_then(|note| note.size(0)).unwrap_or(0).min(self.allowance()));
        loop {
            write(self)?;
            if self.out.is_spoilt() {
                return Ok(());
            }
            let has_pieces = !self.pieces.is_empty();
            self.finish_space(self.start, 0, 0, gaps);
            let settled =
                !self.guesses.get_mut().wrong && self.rare.as_ref().is_none_or(|rare| rare.marks.holds());
            if settled && !self.doubted.get() {
                return Ok(());
            }
            if self.strict.is_some() {
                let message = "its sizes and offsets depend on one another, and no choice of them fits";
                return Err(Error::new(ErrorKind::Inconsistent, 0, message));
            }
            self.next_attempt(settled);
            if has_pieces && self.start == 0 {
                // The output is the last image, whose memory serves for the next.
                core::mem::swap(self.out.vec(), &mut self.store.image.bytes);
            }
        }
    }

    #[inline]
    fn new(limits: Limits, out: Output<'o>, start: usize) -> Self {
        Self {
            out,
            start,
            is_big: false,
            shift: (start as u64).wrapping_neg(),
            seal: None,
            bounds: region::Bounds::NONE,
            bits: bits::Cursor::default(),
            guesses: RefCell::default(),
            lenient: Cell::new(false),
            doubted: Cell::new(false),
            tickets: Cell::new(0),
            complaint: None,
            strict: None,
            attempt: 0,
            pieces: Vec::new(),
            store: Store::default(),
            nested: Vec::new(),
            earlier_nested: Vec::new(),
            unread: Vec::new(),
            fillings: unread::Fillings::default(),
            followers: follow::Followers::default(),
            keys: reference::NewKeys::default(),
            spare_bits: None,
            moved: Vec::new(),
            first_piece: 0,
            current_piece: None,
            packed: Vec::new(),
            packed_count: 0,
            tables: Tables::default(),
            exports: Exports::default(),
            arms: Vec::new(),
            limits,
            nesting: Nesting::new(),
            made_up: 0,
            split_off: 0,
            is_scratch: false,
            rare: None,
        }
    }

    fn rare(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    fn next_attempt(&mut self, settled: bool) {
        self.restart_followers();
        let (mut out, start) = (core::mem::take(&mut self.out), self.start);
        out.truncate(start);
        let last = core::mem::replace(self, Self::new(self.limits, out, start));
        let Self {
            mut guesses,
            packed,
            mut fillings,
            nested,
            is_scratch,
            complaint,
            attempt,
            followers,
            keys,
            mut rare,
            pieces,
            ..
        } = last;
        (self.followers, self.keys, self.pieces) = (followers, keys.restarted(), pieces);
        let is_final = !fillings.restart(settled) && settled && !guesses.get_mut().drop_stale();
        guesses.get_mut().restart();
        if let Some(rare) = &mut rare {
            let was_blind = rare.joins.restart() || !rare.marks.holds();
            rare.marks.restart();
            // The first attempt knew no content and no marks, so the file's own values are better guesses than its.
            if was_blind && attempt == 0 {
                guesses = RefCell::default();
            }
        }
        self.strict = (is_final || attempt >= MOST_ATTEMPTS).then_some(complaint);
        (self.guesses, self.packed, self.fillings, self.rare) = (guesses, packed, fillings, rare);
        (self.earlier_nested, self.is_scratch, self.attempt) = (nested, is_scratch, attempt + 1);
    }

    /// Whether only the number of the bytes is wanted.
    #[inline]
    pub fn is_measuring(&self) -> bool {
        self.out.is_measuring()
    }

    /// Makes room for about this many more bytes.
    #[inline]
    pub fn expect(&mut self, bytes: usize) {
        self.out.expect(bytes);
    }

    /// How many iterations a loop with no list makes, or how many late values an array has, given its count.
    pub fn iterations(&mut self, count: i128) -> Result<usize> {
        let count = self.calc(ops::length(count))?;
        Ok(if self.make_up(count.saturating_mul(STEP_COST))? { count } else { 0 })
    }

    /// The same for a loop with no count: what the note says, or `fewest`.
    pub fn noted_iterations(&mut self, saved: Option<Note<'_>>, fewest: usize) -> Result<usize> {
        self.iterations(saved.and_then(Note::number).unwrap_or(0).max(fewest as i128))
    }

    /// As the reader's `progress`.
    #[inline]
    pub fn progress(&self, anywhere: bool) -> u64 {
        let bytes = self.position().wrapping_add(if anywhere { self.split_off as u64 } else { 0 });
        bytes.wrapping_mul(8).wrapping_add(self.bits.count.into())
    }

    /// Checks that an iteration has written something since `progress` gave `before`.
    #[inline]
    pub fn progressed(&self, before: u64, anywhere: bool) -> Result<()> {
        if self.progress(anywhere) != before {
            return Ok(());
        }
        self.doubt(ErrorKind::NoProgress, "the item has no bytes, so it would not be read")
    }

    /// Starts a record that can hold itself.
    #[inline]
    pub fn descend(&mut self) -> Result<()> {
        let entered = self.nesting.enter(&self.limits);
        self.calc_strictly(entered)
    }

    /// Ends it.
    #[inline]
    pub fn ascend(&mut self) {
        self.nesting.leave();
    }

    /// The exports of the record that is ending, or has just ended.
    #[inline]
    pub fn exports(&mut self) -> &mut Exports<Late> {
        &mut self.exports
    }

    /// Pays for padding or iterations, which a small value can ask for without bound. False means: leave them out.
    #[inline]
    fn make_up(&mut self, amount: usize) -> Result<bool> {
        if amount > self.allowance() {
            return self.calc(Err(OVER_BUDGET));
        }
        if amount > self.out.spare()
            && let Err(fault) = can_allocate(amount.max(self.out.len()).saturating_mul(2))
        {
            return self.calc(Err(fault));
        }
        self.made_up += amount;
        Ok(true)
    }

    #[inline]
    fn allowance(&self) -> usize {
        let real = (self.out.len() - self.start + self.split_off).saturating_sub(self.made_up);
        Budget::new(self.limits, real).left().saturating_sub(self.made_up)
    }

    /// Numbers this place. In the strict attempt, raises the complaint about it.
    #[inline]
    fn ticket(&self) -> Result<Ticket> {
        let ticket = self.tickets.replace(self.tickets.get() + 1);
        match &self.strict {
            Some(Some(complaint)) if complaint.ticket == ticket => {
                Err(self.error(complaint.kind, &complaint.message))
            }
            _ => Ok(ticket),
        }
    }

    #[cold]
    fn complain(&mut self, ticket: Ticket, kind: ErrorKind, message: impl Display) {
        self.doubted.set(true);
        self.complaint.get_or_insert_with(|| Complaint { ticket, kind, message: message.to_string() });
    }
}
