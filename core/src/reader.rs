//! The cursor that all reading goes through.

mod bits;
mod bookmark;
mod edge;
mod feed;
mod fixed;
mod list;
mod marks;
mod number;
mod pieces;
mod reference;
mod region;
mod space;
mod text;
mod trial;
mod window;

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::fmt::Display;

pub use bookmark::Bookmark;
pub(crate) use edge::Edge;
pub(crate) use feed::Feed;
pub use reference::Lookup;
pub use region::Outer;
pub use space::Unpacked;
pub use trial::Trial;
pub(crate) use window::Window;

use crate::budget::{Budget, STEP_COST};
use crate::derive::FieldStart;
use crate::error::{Number, Quoted};
use crate::limits::Nesting;
use crate::ops::{self, Fault};
use crate::pending::Exports;
use crate::place::Extent;
use crate::table::Tables;
use crate::{Error, ErrorKind, Limits, Result};

/// Reads bytes in order. Values may borrow from the input for `'a`; `'b` is the life of the bytes under the
/// cursor, which may be a decoded region.
pub struct Reader<'a, 'b> {
    /// What is left of the current region.
    rest: &'b [u8],
    /// The offset in `space` where the current region ends.
    end: usize,
    /// The file or the decoded region, from whose start offsets count.
    space: &'b [u8],
    /// The offset of `space` in the file, if it is only a part that is read lazily.
    base: u64,
    /// `space` again, if values may borrow from it.
    lender: Option<&'a [u8]>,
    /// Whether the current region ends only because the input does.
    open: bool,
    /// Where the packed bytes are, if `space` is decoded.
    packed_at: Option<u64>,
    /// How many of the state's extents belong to outer spaces.
    outer_extents: usize,
    /// Whether the space around this one has set spare bits aside.
    had_spare_bits: bool,
    bits: bits::Cursor,
    /// Where more of the file comes from, if it is a stream. `space` is then empty.
    feed: Option<&'b dyn Feed>,
    state: &'b mut State,
}

/// What one reading keeps across regions.
struct State {
    limits: Limits,
    budget: Budget,
    /// Memory for lists that are allocated before their items are seen. Running out only slows reading.
    credit: usize,
    /// How many bytes of a stream have added to the budget.
    received: usize,
    /// How many bytes have come out of packed regions.
    decoded: usize,
    /// The order that a user's type is under.
    is_big: bool,
    nesting: Nesting,
    /// Each region that `at` has read, and each `unread` that has left a note.
    extents: Vec<Extent>,
    /// The total size of those regions.
    placed: u64,
    /// How many `if reading()` blocks are open. They are never written, so they keep no spare bytes.
    views: usize,
    tables: Tables,
    exports: Exports<i128>,
    written_arms: trial::WrittenArms,
    spare_bits: bits::Spare,
    /// The same for each place that an open `at` has left, if it had any.
    outer_spare_bits: Vec<bits::Spare>,
    /// The regions of the file that views have read.
    viewed: Vec<core::ops::Range<usize>>,
    /// What few specs need. Apart, it costs the others one word.
    rare: Option<alloc::boxed::Box<Rare>>,
}

#[derive(Default)]
struct Rare {
    pieces: Vec<pieces::Piece>,
    marks: marks::Marking,
}

impl<'a, 'b> Reader<'a, 'b> {
    /// The offset of the next byte in the file, or in the decoded region.
    #[inline(always)]
    pub fn position(&self) -> u64 {
        self.base.wrapping_add(self.offset() as u64)
    }

    /// How many bytes the current region has left. In a stream, outside any region, this waits for its end.
    #[inline(always)]
    pub fn remaining(&self) -> usize {
        match self.open_feed() {
            None => self.rest.len(),
            Some(feed) => feed.whole().len().saturating_sub(self.offset()),
        }
    }

    /// The next `N` bytes.
    #[inline(always)]
    pub fn array<const N: usize>(&mut self) -> Result<&'b [u8; N]> {
        let Some((head, rest)) = self.rest.split_first_chunk() else {
            return self.pull_array().map_err(|edge| edge.short(N));
        };
        self.rest = rest;
        Ok(head)
    }

    /// The next `count` bytes, to look at.
    #[inline(always)]
    pub fn take(&mut self, count: usize) -> Result<&'b [u8]> {
        let Some((head, rest)) = self.rest.split_at_checked(count) else {
            return self.pull(count).map_err(|edge| edge.short(count));
        };
        self.rest = rest;
        Ok(head)
    }

    /// The next `count` bytes, to keep: borrowed from the input where that is possible.
    #[inline(always)]
    pub fn bytes(&mut self, count: usize) -> Result<Cow<'a, [u8]>> {
        // This is the same on each iteration of a loop, which is left with one test.
        let lent = self.lender.unwrap_or_default().get(..self.end).unwrap_or_default();
        let start = lent.len().checked_sub(self.rest.len());
        let Some((bytes, rest)) = self.rest.split_at_checked(count) else {
            return self
                .pull(count)
                .map(|bytes| Cow::Owned(bytes.to_vec()))
                .map_err(|edge| edge.short(count));
        };
        self.rest = rest;
        Ok(match start {
            Some(start) => Cow::Borrowed(&lent[start..][..count]),
            None => Cow::Owned(bytes.to_vec()),
        })
    }

    /// Whether the byte order is big where this type or function is used. On its own, a value is little-endian.
    #[inline]
    pub fn is_big_endian(&self) -> bool {
        self.state.is_big
    }

    /// Sets that order for a type that `is_told` it, and returns the one before, which is set again after the type.
    #[doc(hidden)]
    #[inline(always)]
    pub fn tell_order(&mut self, is_told: bool, is_big: bool) -> bool {
        is_told && core::mem::replace(&mut self.state.is_big, is_big)
    }

    /// An error at the current position.
    #[inline(always)]
    pub fn error(&self, kind: ErrorKind, message: impl Display) -> Error {
        self.edge().error(kind, message)
    }

    #[inline(always)]
    fn offset(&self) -> usize {
        self.end - self.rest.len()
    }
}

#[doc(hidden)]
impl<'a, 'b> Reader<'a, 'b> {
    /// Lets `read` read `input`.
    #[inline]
    pub fn run<T>(
        input: &'a [u8],
        limits: Limits,
        read: impl FnOnce(&mut Reader<'a, '_>) -> Result<T>,
    ) -> Result<T> {
        read(&mut Reader::over(input, Some(input), None, &mut State::new(limits, input.len())))
    }

    /// As `run`, for values that outlive `input`.
    pub fn run_copying<T>(
        input: &[u8],
        limits: Limits,
        read: impl FnOnce(&mut Reader<'a, '_>) -> Result<T>,
    ) -> Result<T> {
        read(&mut Reader::over(input, None, None, &mut State::new(limits, input.len())))
    }

    #[inline]
    fn over(space: &'b [u8], lender: Option<&'a [u8]>, packed_at: Option<u64>, state: &'b mut State) -> Self {
        let (end, open, outer_extents) = (space.len(), packed_at.is_none(), state.extents.len());
        Self {
            rest: space,
            end,
            space,
            base: 0,
            lender,
            open,
            packed_at,
            outer_extents,
            had_spare_bits: false,
            bits: bits::Cursor::default(),
            feed: None,
            state,
        }
    }

    /// What is left of the region, without taking it.
    #[inline(always)]
    pub fn rest(&self) -> &'b [u8] {
        self.rest
    }

    /// The whole file or decoded region.
    pub fn space(&self) -> &'b [u8] {
        self.feed.map_or(self.space, Feed::whole)
    }

    /// An error at an earlier position, such as the start of a field.
    #[inline(always)]
    pub fn error_at(&self, at: u64, kind: ErrorKind, message: impl Display) -> Error {
        self.edge().error_at(at, kind, message)
    }

    /// The current place, for an error in converting the field that starts here.
    #[inline(always)]
    pub fn field_start(&self) -> FieldStart {
        FieldStart { offset: self.position(), packed_at: self.packed_at }
    }

    /// The error for wanting more bytes than are left.
    #[inline(always)]
    pub fn short(&self, wanted: usize) -> Error {
        self.edge().short(wanted)
    }

    /// Gives a failed operation its place.
    #[inline(always)]
    pub fn calc<T>(&self, result: Result<T, Fault>) -> Result<T> {
        match result {
            Ok(value) => Ok(value),
            Err(fault) => Err(self.error(fault.kind(), fault)),
        }
    }

    /// A count or a size.
    #[inline(always)]
    pub fn length(&self, value: impl Into<i128>) -> Result<usize> {
        self.calc(ops::length(value.into()))
    }

    /// `assert`
    #[inline(always)]
    pub fn assert(&self, holds: bool, text: &str) -> Result<()> {
        if holds {
            Ok(())
        } else {
            Err(self.error(ErrorKind::Assert, format_args!("`{text}` does not hold")))
        }
    }

    /// Checks an integer literal or computed field that starts at `at`.
    #[inline(always)]
    pub fn verify(&self, at: u64, wanted: i128, found: i128) -> Result<()> {
        if wanted == found { Ok(()) } else { Err(self.mismatch(at, Number(wanted), Number(found))) }
    }

    /// As `verify`, for bytes or text.
    #[inline(always)]
    pub fn verify_bytes(&self, at: u64, wanted: &[u8], found: &[u8]) -> Result<()> {
        if wanted == found { Ok(()) } else { Err(self.mismatch(at, Quoted(wanted), Quoted(found))) }
    }

    /// The error for a field at `at` that holds the wrong value.
    #[inline(always)]
    pub fn mismatch(&self, at: u64, wanted: impl Display, found: impl Display) -> Error {
        self.edge().mismatch(at, wanted, found)
    }

    /// The error for a subject that no arm matches. Show it as a `Number` or as `Quoted`.
    #[inline(always)]
    pub fn no_arm(&self, text: &str, found: impl Display) -> Error {
        self.edge().no_arm(text, found)
    }

    /// Refuses the subject of an `else` arm if the next bytes are not the literal that the arm starts with.
    #[inline]
    pub fn guard(&self, text: &str, found: impl Display, literal: &[u8]) -> Result<()> {
        let Some(next) = self.rest.get(..literal.len()).filter(|next| *next != literal) else {
            return Ok(());
        };
        let (literal, next) = (Quoted(literal), Quoted(next));
        let message =
            format_args!("`{text}` is {found}, which no arm lists; `else` wants {literal}, found {next}");
        Err(self.error(ErrorKind::NoArm, message))
    }

    /// Takes from the budget.
    #[inline]
    pub fn charge(&mut self, bytes: usize) -> Result<()> {
        let spent = self.state.budget.spend(bytes);
        self.calc(spent)
    }

    /// Pays for a boxed `T`, which may be far larger than the bytes that it was read from.
    #[inline]
    pub fn charge_for<T>(&mut self) -> Result<()> {
        self.charge(size_of::<T>())
    }

    /// Starts a record that can hold itself.
    #[inline]
    pub fn descend(&mut self) -> Result<()> {
        let entered = self.state.nesting.enter(&self.state.limits);
        self.calc(entered)?;
        self.charge(STEP_COST)
    }

    /// Ends it.
    #[inline]
    pub fn ascend(&mut self) {
        self.state.nesting.leave();
    }

    /// The exports of the record that is ending, or has just ended.
    #[inline]
    pub fn exports(&mut self) -> &mut Exports<i128> {
        &mut self.state.exports
    }

    /// A checksum from `start` to here, with the `(offset, width)` of `hole` as zeros.
    pub fn checksum<T>(&self, start: u64, hole: Option<(u64, u64)>, checksum: impl Fn(&[u8]) -> T) -> T {
        let range = start.wrapping_sub(self.base) as usize..self.offset();
        self.with_space(|space| ops::sum_around(space.get(range).unwrap_or_default(), start, hole, checksum))
    }
}

impl State {
    fn rare(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    #[inline]
    fn new(limits: Limits, input: usize) -> Self {
        Self {
            limits,
            budget: Budget::new(limits, input),
            credit: input.saturating_mul(16).saturating_add(1 << 16),
            received: 0,
            decoded: 0,
            is_big: false,
            nesting: Nesting::new(),
            extents: Vec::new(),
            placed: 0,
            views: 0,
            tables: Tables::default(),
            exports: Exports::default(),
            written_arms: None,
            spare_bits: None,
            outer_spare_bits: Vec::new(),
            viewed: Vec::new(),
            rare: None,
        }
    }
}
