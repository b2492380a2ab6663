//! Collecting a layout while reading.
//!
//! An item that is a struct has a layout of its own, which goes wherever the item does. The notes of any other lie
//! in the struct around its list, marked with the item's index. One more note then has a fingerprint of each item,
//! by which the writer knows it again, and after those, if any item hides bytes, a hash of what each hides.

use alloc::vec::Vec;

use super::note::Content;
use super::{Few, Fingerprint, Key, Layout, Row, Runs};
use crate::reader::Unpacked;

/// Collects the layout of one struct while it is read.
#[derive(Default)]
pub struct Notes {
    /// The notes, for as long as they fit here. After that they are all in `rows`.
    few: Few,
    rows: Vec<Row>,
    signature: u32,
    runs: Runs,
    /// Of the bytes that the current item hides; 0 for none.
    hidden: Fingerprint,
    is_in_item: bool,
    /// The unfinished lists whose items have left notes.
    open: Vec<List>,
    lists: u32,
}

struct List {
    site: u32,
    number: u32,
    hidden: Vec<u32>,
}

/// [`Notes`] as they were before an item, or an arm of a `try`.
pub struct NotesMark {
    count: usize,
    runs: Runs,
    hidden: Fingerprint,
    is_in_item: bool,
    open: usize,
}

impl Notes {
    /// No notes yet, of sites that have this signature.
    #[inline]
    pub fn new(signature: u32) -> Self {
        Self { signature, ..Self::default() }
    }

    /// Whether it has none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    #[inline(always)]
    fn count(&self) -> usize {
        self.few.len() + self.rows.len()
    }

    #[inline(always)]
    fn push(&mut self, key: Key, content: Content) {
        if !(key.nth == 0 && !self.is_in_item && self.rows.is_empty() && self.few.push(key.site, &content)) {
            self.push_row(Row { key, content });
        }
    }

    fn push_row(&mut self, row: Row) {
        if self.rows.is_empty() {
            let few = core::mem::take(&mut self.few);
            self.rows.reserve_exact(if few.len() == 0 { 1 } else { 8 });
            self.rows.extend(few.rows());
        }
        self.rows.push(row);
    }

    /// For `rewind`.
    #[inline]
    pub fn mark(&self) -> NotesMark {
        let Self { hidden, is_in_item, .. } = *self;
        NotesMark { count: self.count(), runs: self.runs.clone(), hidden, is_in_item, open: self.open.len() }
    }

    /// Forgets what an arm has left that did not read.
    pub fn rewind(&mut self, mark: &NotesMark) {
        self.few.truncate(mark.count);
        self.rows.truncate(mark.count);
        self.runs.clone_from(&mark.runs);
        (self.hidden, self.is_in_item) = (mark.hidden, mark.is_in_item);
        self.open.truncate(mark.open);
    }

    /// The place for this run of a site.
    #[inline(always)]
    pub fn next(&mut self, site: u32) -> NoteSink<'_> {
        NoteSink { key: Key::of(site, self.runs.next(site)), notes: self }
    }

    /// Keeps `value` as the seed of this run of a site, and hands it on.
    #[inline]
    pub fn seeded(&mut self, site: u32, value: i128) -> i128 {
        self.next(site).seed(value);
        value
    }

    /// Adds what a region has decoded to, to the note that its site has just left. The writer need then not decode it.
    pub fn keep_plain(&mut self, site: u32, unpacked: Unpacked) {
        let Some(plain) = unpacked.into_plain() else { return };
        let own = self.rows.iter_mut().rfind(|row| (row.key.list, row.key.site) == (0, site));
        if let Some(Row { content: Content::Whole(whole), .. }) = own {
            whole.plain = Some(plain);
        }
    }

    /// Starts an item that has no layout of its own.
    #[inline]
    pub fn enter_item(&mut self) -> NotesMark {
        let (runs, hidden) = (core::mem::take(&mut self.runs), core::mem::take(&mut self.hidden));
        let is_in_item = core::mem::replace(&mut self.is_in_item, true);
        NotesMark { count: self.count(), runs, hidden, is_in_item, open: self.open.len() }
    }

    /// Ends it. `site` is that of its list.
    #[inline]
    pub fn leave_item(&mut self, outer: NotesMark, site: u32, index: usize) {
        (self.runs, self.is_in_item) = (outer.runs, outer.is_in_item);
        let hidden = core::mem::replace(&mut self.hidden, outer.hidden);
        if self.rows.len() > outer.count {
            self.give(outer.count, hidden, site, index);
        }
    }

    /// Gives the notes from `first` on to an item.
    fn give(&mut self, first: usize, hidden: Fingerprint, site: u32, index: usize) {
        let place = self.open.iter().rposition(|list| list.site == site).unwrap_or_else(|| {
            self.lists = self.lists.wrapping_add(1);
            self.open.push(List { site, number: self.lists, hidden: Vec::new() });
            self.open.len() - 1
        });
        let list = &mut self.open[place];
        for Row { key, .. } in self.rows[first..].iter_mut().filter(|row| row.key.list == 0) {
            (key.list, key.item) = (list.number, index as u32);
        }
        if hidden.hash != 0 {
            list.hidden.resize(list.hidden.len().max(index + 1), 0);
            list.hidden[index] = (list.hidden[index].rotate_left(7) ^ hidden.hash as u32).max(1);
            self.hidden.word(hidden.hash ^ index as u64);
        }
    }

    /// Ends a list of `count` such items, each of which `feed` can add to a fingerprint.
    #[inline]
    pub fn end_list(&mut self, site: u32, count: usize, feed: &mut dyn FnMut(usize, &mut Fingerprint)) {
        if let Some(place) = self.open.iter().rposition(|list| list.site == site) {
            self.keep_list(place, count, feed);
        }
    }

    fn keep_list(&mut self, place: usize, count: usize, feed: &mut dyn FnMut(usize, &mut Fingerprint)) {
        let List { site, number, mut hidden } = self.open.remove(place);
        hidden.resize(if hidden.is_empty() { 0 } else { count }, 0);
        let mut bytes = Vec::with_capacity(8 * count + 4 * hidden.len());
        (0..count)
            .for_each(|index| bytes.extend(Fingerprint::of(index, !hidden.is_empty(), feed).to_le_bytes()));
        hidden.iter().for_each(|hash| bytes.extend(hash.to_le_bytes()));
        let content = Content::owned([number.into(), count as i128].into(), bytes);
        self.push_row(Row { key: Key::of(site, 0), content });
    }

    /// The finished layout.
    #[inline(always)]
    pub fn finish(self) -> Layout {
        if self.rows.is_empty() {
            Layout::of_few(self.few, self.signature)
        } else {
            Layout::of_rows(self.rows, self.signature, true)
        }
    }

    /// Adds the notes to a layout that has those of other sites.
    #[inline]
    pub fn add_to(self, layout: &mut Layout) {
        layout.add(self.finish());
    }
}

/// Where one run of a statement may leave a note.
pub struct NoteSink<'n> {
    key: Key,
    notes: &'n mut Notes,
}

impl NoteSink<'_> {
    #[inline(always)]
    pub(crate) fn keep(self, numbers: &[i128], bytes: &[u8]) {
        self.notes.push(self.key, Content::new(numbers, bytes));
    }

    pub(crate) fn keep_owned(self, numbers: Vec<i128>, bytes: Vec<u8>) {
        self.notes.push(self.key, Content::owned(numbers, bytes));
    }

    /// Whether it is for an item that has no layout of its own.
    pub(crate) fn is_in_item(&self) -> bool {
        self.notes.is_in_item
    }

    /// Says that the note holds these bytes of the file, which must never go to another item. Zeros tell nothing.
    #[inline]
    pub(crate) fn hiding(self, bytes: &[u8]) -> Self {
        if self.is_in_item() && bytes.iter().any(|&byte| byte != 0) {
            self.notes.hidden.word(u64::from(self.key.site) << 32 | u64::from(self.key.nth));
            self.notes.hidden.bytes(bytes);
        }
        self
    }

    /// Keeps a first guess for a late value, or a number of passes. Zero is what the writer assumes anyway.
    #[inline(always)]
    pub fn seed(self, value: i128) {
        if value != 0 && (i128::from(i64::MIN)..=i128::from(u64::MAX)).contains(&value) {
            self.keep(&[value], &[]);
        }
    }
}
