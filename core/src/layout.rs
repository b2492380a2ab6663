//! What a file has that means nothing, but that writing it back needs.

mod few;
mod fingerprint;
mod kept;
pub(crate) mod note;
mod owners;
mod runs;
mod saved;
pub(crate) mod usual;

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use self::few::Few;
pub use self::fingerprint::Fingerprint;
pub use self::kept::{NoteSink, Notes};
pub use self::note::Note;
use self::note::{Key, Row};
use self::runs::Runs;
pub use self::saved::{Owners, SavedNotes, Site, Sites};

/// The parts of a file that have no meaning of their own: gaps, odd padding, the places of regions, overlong
/// numbers and packed bytes.
///
/// The writer tries it first and keeps what still fits, so it can never make a file invalid. The default lays
/// a value out afresh. All layouts compare equal.
#[derive(Clone)]
pub struct Layout(Kept);

/// The signature is that of the [`Sites`] that left the notes. Dumps of the first release have none, which is 0.
#[derive(Clone)]
enum Kept {
    /// A [`Few`], spread out so that all fits in three words.
    Few { sites: [u8; 2], pairs: u8, signature: u32, words: [u64; 2] },
    /// In order. Unless a reader has made them, they may not fit their signature.
    Rows { is_read: bool, signature: u32, rows: Box<[Row]> },
}

/// The site of the gaps of a whole file. Statements number theirs from 1.
pub const GAPS_SITE: u32 = 0;

impl Layout {
    /// Whether it keeps nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(self.0, Kept::Few { sites: [0, _], .. })
    }

    /// The note of a whole file.
    #[doc(hidden)]
    pub fn file_note(&self) -> Option<Note<'_>> {
        self.gaps_note(0)
    }

    pub(crate) fn gaps_note(&self, nth: u32) -> Option<Note<'_>> {
        let mut first = self.parts().1.iter().take(nth as usize + 1);
        first.find(|row| row.key == Key::of(GAPS_SITE, nth)).map(|row| row.content.note())
    }

    #[inline(always)]
    fn of_few(Few { sites, pairs, words }: Few, signature: u32) -> Self {
        Self(Kept::Few { sites, pairs, signature, words })
    }

    pub(crate) fn of_rows(mut rows: Vec<Row>, signature: u32, is_read: bool) -> Self {
        if rows.is_empty() {
            return Self::default();
        }
        sort(&mut rows);
        Self(Kept::Rows { is_read, signature, rows: rows.into() })
    }

    /// One of the two is empty.
    #[inline(always)]
    fn parts(&self) -> (Few, &[Row]) {
        match self.0 {
            Kept::Few { sites, pairs, words, .. } => (Few { sites, pairs, words }, &[]),
            Kept::Rows { ref rows, .. } => (Few::default(), rows),
        }
    }

    /// Its notes, in order.
    pub(crate) fn rows(&self) -> Cow<'_, [Row]> {
        let (few, []) = self.parts() else { return self.parts().1.into() };
        let mut rows: Vec<_> = few.rows().collect();
        sort(&mut rows);
        rows.into()
    }

    #[inline]
    pub(crate) fn signature(&self) -> u32 {
        let (Kept::Few { signature, .. } | Kept::Rows { signature, .. }) = self.0;
        signature
    }

    #[inline]
    fn is_read(&self) -> bool {
        !matches!(self.0, Kept::Rows { is_read: false, .. })
    }

    /// Adds the notes of other sites.
    #[inline]
    fn add(&mut self, other: Self) {
        if self.is_empty() {
            *self = other;
        } else if !other.is_empty() {
            *self = core::mem::take(self).merged(other);
        }
    }

    fn merged(self, other: Self) -> Self {
        let (signature, is_read) =
            (self.signature().max(other.signature()), self.is_read() && other.is_read());
        let count = |layout: &Self| layout.parts().0.len() + layout.parts().1.len();
        let mut rows = Vec::with_capacity(count(&self) + count(&other));
        for layout in [self, other] {
            rows.extend(layout.parts().0.rows());
            if let Kept::Rows { rows: own, .. } = layout.0 {
                rows.append(&mut own.into_vec());
            }
        }
        Self::of_rows(rows, signature, is_read)
    }
}

fn sort(rows: &mut [Row]) {
    rows.sort_by_key(|row| row.key);
}

impl Default for Layout {
    #[inline]
    fn default() -> Self {
        Self::of_few(Few::default(), 0)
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
