//! Reading from a stream, which is asked for just the bytes that each field needs.
//!
//! The reader's `rest` is then only a window on the stream, and mostly empty. Where it is too short, and the region is
//! open, the reader has its feed make a wider one.

use core::ops::Range;

use super::{Edge, Reader, State};
use crate::ops::Fault;
use crate::{Limits, Result};

/// The bytes of a stream, from the start of the value.
pub(crate) trait Feed {
    /// Fetches up to this offset, as far as the stream goes, and returns how many bytes have come in all.
    fn fetch(&self, end: usize) -> usize;

    /// A copy of bytes that have come, which stays as more do.
    fn window(&self, range: Range<usize>) -> &[u8];

    /// Shows the bytes that have come.
    fn inspect(&self, look: &mut dyn FnMut(&[u8]));

    /// All the bytes up to the end of the stream.
    fn whole(&self) -> &[u8];

    /// Ends the read, whatever the reader makes of the missing bytes.
    fn fail(&self, fault: Fault);
}

impl<'a, 'b> Reader<'a, 'b> {
    /// Lets `read` read from `feed`.
    #[cfg_attr(not(feature = "std"), allow(dead_code))]
    pub(crate) fn run_fed<T>(
        feed: &dyn Feed,
        limits: Limits,
        read: impl FnOnce(&mut Reader<'a, '_>) -> Result<T>,
    ) -> Result<T> {
        let mut state = State::new(limits, 0);
        read(&mut Reader { feed: Some(feed), ..Reader::over(&[], None, None, &mut state) })
    }

    /// The feed, if the current region ends only where the stream does.
    #[inline(always)]
    pub(super) fn open_feed(&self) -> Option<&'b dyn Feed> {
        self.feed.filter(|_| self.open)
    }

    /// Makes `rest` so long, if the stream has the bytes. It is for when that is too short.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn widen(&mut self, count: usize) {
        if let Some(feed) = self.open_feed() {
            let start = self.offset();
            self.rest = window(feed, self.state, start, count);
            self.end = start + self.rest.len();
        }
    }

    /// Has the next `count` bytes in `rest`, if there are so many.
    #[inline]
    pub(crate) fn expect(&mut self, count: usize) {
        if self.rest.len() < count {
            self.widen(count);
        }
    }

    /// The next `count` bytes, where `rest` is too short; or else where the input ends.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn pull(&mut self, count: usize) -> Result<&'b [u8], Edge> {
        self.widen(count);
        let Some((head, rest)) = self.rest.split_at_checked(count) else { return Err(self.edge()) };
        self.rest = rest;
        Ok(head)
    }

    /// As `pull`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn pull_array<const N: usize>(&mut self) -> Result<&'b [u8; N], Edge> {
        self.pull(N)?.first_chunk().ok_or(self.edge())
    }

    /// Makes `rest` reach the first unit of this size for which `is_last` holds.
    #[inline]
    pub(super) fn widen_until(&mut self, unit: usize, is_last: &dyn Fn(&[u8]) -> bool) {
        if let Some(feed) = self.open_feed() {
            self.widen(length_until(feed, self.offset(), unit, is_last));
        }
    }

    /// Goes on to where a copy of the reader has come to.
    #[inline(always)]
    pub(super) fn catch_up(&mut self, end: usize, left: usize) {
        match self.end.checked_sub(end - left) {
            Some(left) => self.rest = &self.rest[self.rest.len() - left..],
            None => (self.rest, self.end) = (&[], end - left),
        }
    }

    /// What `look` makes of the bytes of the file or the decoded region, as far as they are known.
    #[inline]
    pub(super) fn with_space<T>(&self, look: impl FnOnce(&[u8]) -> T) -> T {
        let Some(feed) = self.feed else { return look(self.space) };
        let (mut look, mut result) = (Some(look), None);
        feed.inspect(&mut |bytes| result = look.take().map(|look| look(bytes)));
        result.expect("a feed shows its bytes once")
    }
}

/// At most `count` bytes from `start`. Those that are new earn budget, and the copy costs it.
#[cold]
#[inline(never)]
fn window<'b>(feed: &'b dyn Feed, state: &mut State, start: usize, count: usize) -> &'b [u8] {
    let wanted = start.saturating_add(count);
    let (received, before) = (feed.fetch(wanted), state.received);
    state.received = received;
    state.budget.earn(received - before);
    let range = start..wanted.min(received).max(start);
    match state.budget.spend(range.len()) {
        Ok(()) => feed.window(range),
        Err(fault) => {
            feed.fail(fault);
            &[]
        }
    }
}

#[cold]
#[inline(never)]
fn length_until(feed: &dyn Feed, start: usize, unit: usize, is_last: &dyn Fn(&[u8]) -> bool) -> usize {
    let (mut end, mut is_found) = (start, false);
    while !is_found {
        end += unit;
        is_found = feed.fetch(end) < end;
        feed.inspect(&mut |bytes| is_found |= bytes.get(end - unit..end).is_some_and(is_last));
    }
    end - start
}

/// At most `count` bytes from `start`, to look at.
#[cold]
#[inline(never)]
pub(super) fn ahead(feed: &dyn Feed, start: usize, count: usize) -> &[u8] {
    feed.window(start..feed.fetch(start + count).min(start + count).max(start))
}
