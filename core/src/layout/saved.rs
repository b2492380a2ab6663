//! Handing a layout out while writing.

use alloc::vec::Vec;
use core::ops::Range;

use super::note::Content;
use super::{Few, Fingerprint, GAPS_SITE, Layout, Note, Row, Runs, owners};
use crate::{ErrorKind, Result, Writer};

/// The statements of a struct that can leave notes.
#[derive(Clone, Copy)]
pub struct Sites<'s> {
    /// A hash of what they are, which an edit of them in the spec changes.
    pub signature: u32,
    /// Each in turn, from site 1.
    pub kinds: &'s [Site],
    /// Whether the struct can keep the gaps of a file.
    pub places: bool,
}

/// What the notes of a site hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    /// No bytes, and at most so many numbers.
    Numbers(u8),
    /// Bytes of the file that have no meaning: so many, if that is constant.
    Hidden(Option<u64>),
    /// Something else.
    Other,
}

/// The notes of one struct while it is written.
///
/// Nothing out of line takes a reference to it. It would then be built and copied in memory, and that copy waits for all
/// the output that is on its way there.
#[derive(Clone, Default)]
pub struct SavedNotes<'l> {
    few: Few,
    all: &'l [Row],
    /// Those of the struct itself, or of the current item.
    current: &'l [Row],
    /// The place in those after the last that was asked for. Sites mostly run in order.
    cursor: usize,
    /// Likewise, the place in all after the notes of the last item.
    item_cursor: usize,
    runs: Runs,
    /// The sites, if the layout does not say whose its notes are.
    unsigned: &'l [Site],
}

/// The notes around an item, and their runs.
pub struct Outside<'l>(&'l [Row], Runs);

/// For each item of a list, the index that it had when the list was read.
#[derive(Default)]
pub struct Owners {
    /// The number of the list in the layout; 0 if that has nothing on it.
    list: u32,
    /// None if the list is as it was.
    indexes: Option<Vec<Option<usize>>>,
}

const WAY_OUT: &str = "remove this record's `$layout` (in Rust, reset its layout field) to write it afresh";

impl<'l> SavedNotes<'l> {
    /// The note of this run of a site.
    #[inline(always)]
    pub fn next(&mut self, site: u32) -> Option<Note<'l>> {
        if self.current.is_empty() {
            return self.few.find(site).filter(|_| self.runs.next(site) == 0);
        }
        let (cursor, content) = seek(self.current, self.cursor, site, self.runs.next(site));
        self.cursor = cursor;
        content.map(Content::note)
    }

    #[inline(always)]
    fn of(&mut self, list: u32, item: u32) -> &'l [Row] {
        let own = rows_of(self.all, self.item_cursor, (list, item));
        self.item_cursor = own.end;
        &self.all[own]
    }

    /// Goes on from where a copy has got to.
    #[inline]
    pub fn keep_up_with(&mut self, copy: &SavedNotes<'_>) {
        self.runs.clone_from(&copy.runs);
    }

    /// Turns to the notes of an item that has no layout of its own. Give what it returns to `leave_item`.
    #[inline]
    pub fn enter_item(&mut self, owners: &Owners, index: usize) -> Option<Outside<'l>> {
        // The first release counted the runs of a site through the whole list, and said nothing of its items.
        if owners.list == 0 {
            return None;
        }
        let old = owners.indexes.as_ref().map_or(Some(index), |indexes| *indexes.get(index)?);
        let notes = old.map_or(&[][..], |old| self.of(owners.list, old as u32));
        self.cursor = 0;
        Some(Outside(core::mem::replace(&mut self.current, notes), core::mem::take(&mut self.runs)))
    }

    /// Turns back to those around it.
    #[inline]
    pub fn leave_item(&mut self, outer: Option<Outside<'l>>) {
        if let Some(Outside(notes, runs)) = outer {
            (self.current, self.runs) = (notes, runs);
        }
    }
}

/// The content of a run of a site, and the place after it.
fn seek(rows: &[Row], likely: usize, site: u32, nth: u32) -> (usize, Option<&Content>) {
    let run = |site: u32, nth: u32| u64::from(site) << 32 | u64::from(nth);
    let place = first_not(rows, likely, |row| run(row.key.site, row.key.nth) < run(site, nth));
    let found = rows.get(place).filter(|row| (row.key.site, row.key.nth) == (site, nth));
    (place + usize::from(found.is_some()), found.map(|row| &row.content))
}

/// Where the rows of an item of a list are.
fn rows_of(rows: &[Row], likely: usize, item: (u32, u32)) -> Range<usize> {
    let owner = |row: &Row| (row.key.list, row.key.item);
    let start = first_not(rows, likely, |row| owner(row) < item);
    start..start + rows[start..].iter().take_while(|row| owner(row) == item).count()
}

/// The place of the first row that is not earlier, which is most `likely` the given one.
#[inline]
fn first_not(rows: &[Row], likely: usize, is_earlier: impl Fn(&Row) -> bool) -> usize {
    let (before, after) = rows.split_at(likely.min(rows.len()));
    let is_there = before.last().is_none_or(&is_earlier) && !after.first().is_some_and(&is_earlier);
    if is_there { before.len() } else { rows.partition_point(is_earlier) }
}

impl Sites<'_> {
    fn kind(&self, site: u32) -> Option<Site> {
        match site {
            GAPS_SITE => self.places.then_some(Site::Other),
            _ => self.kinds.get(site as usize - 1).copied(),
        }
    }

    fn could_leave(&self, row: &Row) -> bool {
        let (note, size) = (row.content.note(), row.content.note().bytes().len() as u64);
        self.kind(row.key.site).is_some_and(|kind| match kind {
            Site::Numbers(most) => size == 0 && note.numbers().count() <= most.into(),
            Site::Hidden(wanted) => size > 0 && wanted.is_none_or(|wanted| wanted == size),
            Site::Other => true,
        })
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// Hands out the notes of a struct's layout, which must be one that its `sites` could have left.
    #[inline(always)]
    pub fn saved_notes<'l>(&self, layout: &'l Layout, sites: Sites<'l>) -> Result<SavedNotes<'l>> {
        let (few, all) = layout.parts();
        let mut notes = SavedNotes { few, all, current: all, ..SavedNotes::default() };
        let is_own = layout.is_read() && layout.signature() == sites.signature;
        if !is_own && !layout.is_empty() {
            notes.unsigned = self.check_sites(layout, sites)?;
        }
        if all.last().is_some_and(|row| (row.key.list, row.key.item) != (0, 0)) {
            notes.current = notes.of(0, 0);
        }
        Ok(notes)
    }

    /// Gives the sites back if the layout has no signature.
    fn check_sites<'l>(&self, layout: &Layout, sites: Sites<'l>) -> Result<&'l [Site]> {
        let signature = layout.signature();
        if ![0, sites.signature].contains(&signature)
            || !layout.rows().iter().all(|row| sites.could_leave(row))
        {
            return Err(self.error(
                ErrorKind::Inconsistent,
                format_args!(
                    "the layout was made by another spec; write the value with that one, or {WAY_OUT}"
                ),
            ));
        }
        Ok(if signature == 0 { sites.kinds } else { &[] })
    }

    /// Ends a struct.
    #[inline(always)]
    pub fn end_notes(&self, notes: SavedNotes<'_>) -> Result<()> {
        if notes.unsigned.is_empty() {
            Ok(())
        } else {
            self.check_left_over(notes.current, notes.unsigned, notes.runs)
        }
    }

    /// In a dump of the first release, hidden bytes that are left over are a sign of a shorter list.
    fn check_left_over(&self, rows: &[Row], sites: &[Site], runs: Runs) -> Result<()> {
        let is_left_over = |Row { key, content }: &Row| {
            matches!(sites.get((key.site as usize).wrapping_sub(1)), Some(Site::Hidden(_)))
                && (1..=key.nth).contains(&runs.count(key.site))
                && content.note().bytes().iter().any(|&byte| byte != 0)
        };
        if !rows.iter().any(is_left_over) {
            return Ok(());
        }
        self.doubt(
            ErrorKind::Inconsistent,
            format_args!(
                "the layout has hidden bytes of more items than there are, and does not say whose they are; \
                 make the edit in a new dump of the file, or {WAY_OUT}"
            ),
        )
    }

    /// Finds out which of the items that were read each of `count` items is. `feed` adds one to a fingerprint.
    #[inline]
    pub fn owners(
        &self,
        notes: &SavedNotes<'_>,
        site: u32,
        count: usize,
        feed: &mut dyn FnMut(usize, &mut Fingerprint),
    ) -> Result<Owners> {
        match notes.current.binary_search_by_key(&(site, 0), |row| (row.key.site, row.key.nth)) {
            Ok(index) if !self.is_scratch() => self.pair(notes.current[index].content.note(), count, feed),
            _ => Ok(Owners::default()),
        }
    }

    fn pair(
        &self,
        note: Note<'_>,
        count: usize,
        feed: &mut dyn FnMut(usize, &mut Fingerprint),
    ) -> Result<Owners> {
        let (list, size) = (note.size(0).unwrap_or(0) as u32, note.size(1).unwrap_or(0).saturating_mul(8));
        let (old, hidden) = note.bytes().split_at(size.min(note.bytes().len()));
        let old: Vec<_> = old.as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes)).collect();
        let new: Vec<_> = (0..count).map(|index| Fingerprint::of(index, !hidden.is_empty(), feed)).collect();
        if old == new {
            return Ok(Owners { list, indexes: None });
        }
        let hidden = |index| hidden.as_chunks().0.get(index).map_or(0, |bytes| u32::from_le_bytes(*bytes));
        let mut indexes = owners::pair(&old, &new, &|index: usize| hidden(index)).or_else(|index| {
            let message = format_args!(
                "it cannot be told which of the file's items is now item {index}, and they hide different bytes; \
                 change items in one edit and add or remove them in another, make equal items differ before \
                 you remove one, or {WAY_OUT}"
            );
            self.doubt(ErrorKind::Inconsistent, message).map(|()| Vec::new())
        })?;
        // A terminator is read like one more item.
        indexes.push(Some(old.len()));
        Ok(Owners { list, indexes: Some(indexes) })
    }
}
