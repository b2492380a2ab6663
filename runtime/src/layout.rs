//! What a file has that means nothing, but that writing it back needs.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

/// The parts of a file that have no meaning of their own: gaps, odd padding, the places of regions, overlong
/// numbers and packed bytes.
///
/// The writer tries it first and keeps what still fits, so it can never make a file invalid. The default lays
/// a value out afresh. All layouts compare equal.
#[derive(Clone, Default)]
pub struct Layout(Option<Box<Sorted>>);

/// Boxed, so that the usual empty layout takes one word.
#[derive(Clone, Default)]
struct Sorted(Vec<Note>);

/// The site of the gaps of a whole file. Statements number theirs from 1.
pub const GAPS_SITE: u32 = 0;

/// What one run of one statement left in a [`Layout`]. It may come from edited JSON, so nothing in it is trusted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Note {
    /// The statement's number in its struct.
    pub site: u32,
    /// Which run of the statement, from 0.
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

    /// Its notes, in order of site and run.
    #[doc(hidden)]
    #[inline]
    pub fn notes(&self) -> &[Note] {
        self.0.as_ref().map_or(&[], |sorted| &sorted.0)
    }

    /// Adds notes.
    #[doc(hidden)]
    #[inline]
    pub fn add(&mut self, mut notes: Vec<Note>) {
        if !notes.is_empty() {
            let all = &mut self.0.get_or_insert_default().0;
            all.append(&mut notes);
            all.sort_by_key(|note| (note.site, note.nth));
        }
    }

    /// Hands the notes out for one writing of the struct.
    #[doc(hidden)]
    #[inline]
    pub fn hints(&self) -> Hints<'_> {
        Hints { notes: self.notes(), runs: Runs::default() }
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
struct Runs {
    few: [u32; 8],
    more: Vec<u32>,
}

impl Runs {
    #[inline]
    fn next(&mut self, site: u32) -> u32 {
        let count = match (site as usize).checked_sub(self.few.len()) {
            None => &mut self.few[site as usize],
            Some(index) => {
                self.more.resize(self.more.len().max(index + 1), 0);
                &mut self.more[index]
            }
        };
        core::mem::replace(count, count.wrapping_add(1))
    }
}

/// Collects the layout of one struct while it is read.
#[derive(Default)]
pub struct Notes {
    notes: Vec<Note>,
    runs: Runs,
}

/// [`Notes`] as they were before an arm of a `try`.
pub struct NotesMark(usize, Runs);

impl Notes {
    /// For `rewind`.
    #[inline]
    pub fn mark(&self) -> NotesMark {
        NotesMark(self.notes.len(), self.runs.clone())
    }

    /// Forgets what an arm has left that did not read.
    pub fn rewind(&mut self, mark: &NotesMark) {
        self.notes.truncate(mark.0);
        self.runs.clone_from(&mark.1);
    }

    /// The place for this run of a site.
    #[inline]
    pub fn next(&mut self, site: u32) -> Spot<'_> {
        Spot { site, nth: self.runs.next(site), notes: &mut self.notes }
    }

    /// Keeps `value` as the seed of this run of a site, and hands it on.
    #[inline]
    pub fn seeded(&mut self, site: u32, value: i128) -> i128 {
        self.next(site).seed(value);
        value
    }

    /// The finished layout.
    #[inline(always)]
    pub fn finish(self) -> Layout {
        let mut layout = Layout::default();
        if !self.notes.is_empty() {
            self.add_to(&mut layout);
        }
        layout
    }

    /// Adds the notes to a layout that has those of other sites.
    #[inline]
    pub fn add_to(self, layout: &mut Layout) {
        layout.add(self.notes);
    }
}

/// Where one run of a statement may leave a note.
pub struct Spot<'n> {
    site: u32,
    nth: u32,
    notes: &'n mut Vec<Note>,
}

impl Spot<'_> {
    pub(crate) fn keep(self, numbers: &[i128], bytes: &[u8]) {
        self.notes.push(Note {
            site: self.site,
            nth: self.nth,
            numbers: numbers.to_vec(),
            bytes: bytes.to_vec(),
        });
    }

    /// Keeps a first guess for a late value, or a number of passes. Zero is what the writer assumes anyway.
    #[inline]
    pub fn seed(self, value: i128) {
        if value != 0 && (i128::from(i64::MIN)..=i128::from(u64::MAX)).contains(&value) {
            self.keep(&[value], &[]);
        }
    }
}

/// The notes of one struct while it is written.
pub struct Hints<'l> {
    notes: &'l [Note],
    runs: Runs,
}

impl<'l> Hints<'l> {
    /// The note of this run of a site.
    #[inline]
    pub fn next(&mut self, site: u32) -> Option<&'l Note> {
        if self.notes.is_empty() {
            return None;
        }
        let key = (site, self.runs.next(site));
        self.notes
            .binary_search_by_key(&key, |note| (note.site, note.nth))
            .ok()
            .map(|index| &self.notes[index])
    }
}
