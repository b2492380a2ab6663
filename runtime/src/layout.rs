//! What a file has that means nothing, but that writing it back needs.

mod fingerprint;
mod kept;
mod owners;
mod saved;
pub(crate) mod usual;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

pub use fingerprint::Fingerprint;
pub use kept::{NoteSink, Notes};
pub use saved::{Owners, SavedNotes, Site, Sites};

/// The parts of a file that have no meaning of their own: gaps, odd padding, the places of regions, overlong
/// numbers and packed bytes.
///
/// The writer tries it first and keeps what still fits, so it can never make a file invalid. The default lays
/// a value out afresh. All layouts compare equal.
#[derive(Clone, Default)]
pub struct Layout(Option<Box<Sorted>>);

/// Boxed, so that the usual empty layout takes one word.
#[derive(Clone, Default)]
struct Sorted {
    notes: Vec<Note>,
    /// That of the [`Sites`] that left the notes. Dumps of the first release have none, which is 0.
    signature: u32,
}

/// The site of the gaps of a whole file. Statements number theirs from 1.
pub const GAPS_SITE: u32 = 0;

/// What one run of one statement left in a [`Layout`]. It may come from edited JSON, so nothing in it is trusted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Note {
    /// If it belongs to an item that has no layout of its own: the number of that list, from 1.
    pub list: u32,
    /// The index that the item had.
    pub item: u32,
    /// The statement's number in its struct.
    pub site: u32,
    /// Which run of the statement in that struct or item, from 0.
    pub nth: u32,
    /// Numbers, each within `i64` or `u64`.
    pub numbers: Vec<i128>,
    /// Bytes.
    pub bytes: Vec<u8>,
}

impl Note {
    pub(crate) fn number(&self) -> Option<i128> {
        self.numbers.first().copied()
    }

    pub(crate) fn size(&self, index: usize) -> Option<usize> {
        usize::try_from(*self.numbers.get(index)?).ok()
    }
}

impl Layout {
    /// Whether it keeps nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Its notes, in order of owner, site and run.
    #[doc(hidden)]
    #[inline]
    pub fn notes(&self) -> &[Note] {
        self.0.as_ref().map_or(&[], |sorted| &sorted.notes)
    }

    /// The note of a whole file.
    #[doc(hidden)]
    pub fn file_note(&self) -> Option<&Note> {
        self.notes().first().filter(|note| (note.list, note.site) == (0, GAPS_SITE))
    }

    pub(crate) fn signature(&self) -> u32 {
        self.0.as_ref().map_or(0, |sorted| sorted.signature)
    }

    #[inline]
    pub(crate) fn add(&mut self, mut notes: Vec<Note>, signature: u32) {
        if notes.is_empty() {
            return;
        }
        let all = self.0.get_or_insert_default();
        if all.notes.is_empty() {
            all.notes = notes;
        } else {
            all.notes.append(&mut notes);
        }
        all.notes.sort_by_key(|note| (note.list, note.item, note.site, note.nth));
        all.signature = all.signature.max(signature);
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Layout")
    }
}

impl PartialEq for Layout {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Layout {}

impl core::hash::Hash for Layout {
    fn hash<H: core::hash::Hasher>(&self, _: &mut H) {}
}

/// How often each site has run. Most structs have few, which then cost no allocation.
#[derive(Clone, Default)]
pub struct Runs {
    few: [u32; 8],
    more: Vec<u32>,
}

impl Runs {
    #[inline]
    fn of(&mut self, site: u32) -> &mut u32 {
        match (site as usize).checked_sub(self.few.len()) {
            None => &mut self.few[site as usize],
            Some(index) => {
                self.more.resize(self.more.len().max(index + 1), 0);
                &mut self.more[index]
            }
        }
    }

    #[inline]
    fn next(&mut self, site: u32) -> u32 {
        let count = self.of(site);
        core::mem::replace(count, count.wrapping_add(1))
    }
}
