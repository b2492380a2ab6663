//! Handing a layout out while writing.

use alloc::vec::Vec;

use super::{Fingerprint, GAPS_SITE, Layout, Note, Runs, owners};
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
#[derive(Clone, Default)]
pub struct SavedNotes<'l> {
    all: &'l [Note],
    /// Those of the struct itself, or of the current item.
    current: &'l [Note],
    runs: Runs,
    /// The sites, if the layout does not say whose its notes are.
    unsigned: &'l [Site],
}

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
    #[inline]
    pub fn next(&mut self, site: u32) -> Option<&'l Note> {
        if self.current.is_empty() {
            return None;
        }
        let nth = self.runs.next(site);
        self.find(site, nth)
    }

    /// Takes over the counts of a clone that has stood in for it.
    pub fn keep_up_with(&mut self, clone: &SavedNotes<'_>) {
        self.runs.clone_from(&clone.runs);
    }

    fn find(&self, site: u32, nth: u32) -> Option<&'l Note> {
        let found = self.current.binary_search_by_key(&(site, nth), |note| (note.site, note.nth));
        found.ok().map(|index| &self.current[index])
    }

    fn of(&self, list: u32, item: u32) -> &'l [Note] {
        let rest = &self.all[self.all.partition_point(|note| (note.list, note.item) < (list, item))..];
        &rest[..rest.partition_point(|note| (note.list, note.item) == (list, item))]
    }

    /// Turns to the notes of an item that has no layout of its own. Give what it returns to `leave_item`.
    #[inline]
    pub fn enter_item(&mut self, owners: &Owners, index: usize) -> Option<(&'l [Note], Runs)> {
        // The first release counted the runs of a site through the whole list, and said nothing of its items.
        if owners.list == 0 {
            return None;
        }
        let old = owners.indexes.as_ref().map_or(Some(index), |indexes| *indexes.get(index)?);
        let notes = old.map_or(&[][..], |old| self.of(owners.list, old as u32));
        Some((core::mem::replace(&mut self.current, notes), core::mem::take(&mut self.runs)))
    }

    /// Turns back to those around it.
    #[inline]
    pub fn leave_item(&mut self, outer: Option<(&'l [Note], Runs)>) {
        if let Some(outer) = outer {
            (self.current, self.runs) = outer;
        }
    }
}

impl Sites<'_> {
    fn kind(&self, site: u32) -> Option<Site> {
        match site {
            GAPS_SITE => self.places.then_some(Site::Other),
            _ => self.kinds.get(site as usize - 1).copied(),
        }
    }

    fn could_leave(&self, note: &Note) -> bool {
        self.kind(note.site).is_some_and(|kind| match kind {
            Site::Numbers(most) => note.bytes.is_empty() && note.numbers.len() <= most.into(),
            Site::Hidden(size) => {
                !note.bytes.is_empty() && size.is_none_or(|size| size == note.bytes.len() as u64)
            }
            Site::Other => true,
        })
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// Hands out the notes of a struct's layout, which must be one that its `sites` could have left.
    #[inline]
    pub fn saved_notes<'l>(&self, layout: &'l Layout, sites: Sites<'l>) -> Result<SavedNotes<'l>> {
        if layout.is_empty() { Ok(SavedNotes::default()) } else { self.checked_notes(layout, sites) }
    }

    fn checked_notes<'l>(&self, layout: &'l Layout, sites: Sites<'l>) -> Result<SavedNotes<'l>> {
        let (all, signature) = (layout.notes(), layout.signature());
        if ![0, sites.signature].contains(&signature) || !all.iter().all(|note| sites.could_leave(note)) {
            return Err(self.error(
                ErrorKind::Inconsistent,
                format_args!(
                    "the layout was made by another spec; write the value with that one, or {WAY_OUT}"
                ),
            ));
        }
        let notes = SavedNotes {
            all,
            unsigned: if signature == 0 { sites.kinds } else { &[] },
            ..SavedNotes::default()
        };
        Ok(SavedNotes { current: notes.of(0, 0), ..notes })
    }

    /// Ends a struct. In a dump of the first release, hidden bytes that are left over are a sign of a shorter list.
    #[inline]
    pub fn end_notes(&self, mut notes: SavedNotes<'_>) -> Result<()> {
        let is_left_over = |note: &Note| {
            let is_hidden =
                matches!(notes.unsigned.get((note.site as usize).wrapping_sub(1)), Some(Site::Hidden(_)));
            is_hidden
                && (1..=note.nth).contains(notes.runs.of(note.site))
                && note.bytes.iter().any(|&b| b != 0)
        };
        if notes.unsigned.is_empty() || !notes.current.iter().any(is_left_over) {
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
        let Some(note) = notes.find(site, 0).filter(|_| !self.is_scratch()) else {
            return Ok(Owners::default());
        };
        let (list, size) = (note.size(0).unwrap_or(0) as u32, note.size(1).unwrap_or(0).saturating_mul(8));
        let (old, hidden) = note.bytes.split_at(size.min(note.bytes.len()));
        let old: Vec<_> = old.as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes)).collect();
        let new: Vec<_> = (0..count).map(|index| Fingerprint::of(index, feed)).collect();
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
