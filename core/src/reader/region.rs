//! Reading `within`, `at` and `align`.

use super::Reader;
use crate::budget::STEP_COST;
use crate::encoding::is_all;
use crate::error::Quoted;
use crate::layout::NoteSink;
use crate::place::Extent;
use crate::{ErrorKind, Result, ops};

/// Where reading goes on after a region.
#[must_use]
pub struct Outer<'b> {
    rest: &'b [u8],
    end: usize,
    open: bool,
    /// Where the inner region starts.
    start: usize,
    /// Whether it must be used up.
    sized: bool,
    /// Whether an `at` has set spare bits aside.
    had_spare_bits: bool,
}

#[doc(hidden)]
impl<'b> Reader<'_, 'b> {
    /// Starts a region of `size` bytes. For `within ..`, that is `remaining()`.
    #[inline(always)]
    pub fn enter(&mut self, size: usize) -> Result<Outer<'b>> {
        let start = self.offset();
        let inner = self.take(size)?;
        let outer = Outer {
            rest: self.rest,
            end: self.end,
            open: self.open,
            start,
            sized: true,
            had_spare_bits: false,
        };
        (self.rest, self.end, self.open) = (inner, start + size, false);
        Ok(outer)
    }

    /// Ends it.
    #[inline(always)]
    pub fn leave(&mut self, outer: Outer<'b>) -> Result<()> {
        if outer.sized {
            self.used_up()?;
        }
        (self.rest, self.end, self.open) = (outer.rest, outer.end, outer.open);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn used_up(&self) -> Result<()> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.edge().trailing(self.rest)) }
    }

    /// Starts an `at` block. A `length` makes it a region, which runs to the end if that is negative.
    #[inline]
    pub fn enter_at(&mut self, offset: i128, length: Option<i128>) -> Result<Outer<'b>> {
        let (start, open) = (self.length(offset)?, self.packed_at.is_none());
        let size = self.feed.map_or(self.space.len(), |feed| feed.fetch(start).min(start));
        let Some(rest) = (start <= size).then(|| self.space.get(start..).unwrap_or_default()) else {
            let kind = if open {
                ErrorKind::Incomplete { needed: (start - size) as u64 }
            } else {
                ErrorKind::Overrun
            };
            return Err(
                self.error(kind, format_args!("wanted offset {offset}, but there are only {size} bytes"))
            );
        };
        let (sized, had_spare_bits) = (length.is_some(), self.set_spare_bits_aside());
        let outer = Outer { rest: self.rest, end: self.end, open: self.open, start, sized, had_spare_bits };
        (self.rest, self.end, self.open) = (rest, size, open);
        if let Some(length) = length.and_then(|length| ops::length(length).ok()) {
            let _ = self.enter(length)?;
        }
        Ok(outer)
    }

    /// Checks that an `at` block has stayed inside the field or the pool `text`, which has these offsets.
    pub fn check_inside(&self, outer: &Outer<'b>, [start, end]: [i128; 2], text: &str) -> Result<()> {
        let first = self.base.wrapping_add(outer.start as u64);
        if start <= first.into() && i128::from(self.position()) <= end {
            return Ok(());
        }
        let message = format_args!("it must lie in `{text}`, which is from offset {start} to {end}");
        Err(self.error_at(first, ErrorKind::Overrun, message))
    }

    /// The offset for `at last`.
    pub fn find_last(&mut self, needles: &[&[u8]]) -> Result<i128> {
        let Some(offset) = ops::find_last(self.space(), needles) else {
            let needle = needles.first().copied().unwrap_or_default();
            return Err(self.mismatch(self.position(), format_args!("{} somewhere", Quoted(needle)), "none"));
        };
        self.charge(self.space().len() - offset)?;
        Ok(offset as i128)
    }

    /// Ends an `at` block, and keeps where it was.
    #[inline]
    pub fn leave_at(&mut self, outer: Outer<'b>, sink: NoteSink<'_>) -> Result<()> {
        let (start, end, had_spare_bits) = (outer.start, self.offset(), outer.had_spare_bits);
        self.leave(outer)?;
        self.take_spare_bits_back(had_spare_bits);
        self.charge(end - start + 4 * STEP_COST)?;
        self.state.extents.push(Extent { start, end, is_placed: true });
        self.state.placed += (end - start) as u64;
        sink.keep(&[start as i128, (end - start) as i128], &[]);
        Ok(())
    }

    /// Starts an `if reading()`. Give what it returns to `leave_view`.
    #[inline]
    pub fn enter_view(&mut self) -> usize {
        self.state.views += 1;
        self.state.extents.len()
    }

    /// Ends it. The writer skips the block, so the bytes that it has read still count as gaps.
    #[inline]
    pub fn leave_view(&mut self, mark: usize) {
        self.state.views -= 1;
        let placed =
            self.state.extents[mark..].iter().filter(|extent| extent.is_placed && self.packed_at.is_none());
        self.state.viewed.extend(placed.map(|extent| extent.start..extent.end));
        self.state.extents.truncate(mark);
    }

    /// `unread[count]`, or `unread[..]`
    #[inline]
    pub fn unread(&mut self, count: Option<i128>, sink: NoteSink<'_>) -> Result<()> {
        let size = count.map_or_else(|| Ok(self.remaining()), |count| self.length(count))?;
        let (start, bytes) = (self.offset(), self.take(size)?);
        if self.state.views == 0 && size > 0 && (count.is_none() || !is_all(bytes, 0)) {
            self.charge(size)?;
            self.state.extents.push(Extent { start, end: start + size, is_placed: false });
            sink.hiding(bytes).keep(&[start as i128], bytes);
        }
        Ok(())
    }

    /// `align`
    #[inline]
    pub fn align(&mut self, to: i128, fill: u8, sink: NoteSink<'_>) -> Result<()> {
        let padding = self.take(self.calc(ops::padding(self.position(), to))?)?;
        if !is_all(padding, fill) {
            sink.hiding(padding).keep(&[], padding);
        }
        Ok(())
    }
}
