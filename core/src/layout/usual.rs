//! `= usually(e)`: a file's own value, which is kept for as long as `e` and its witnesses stay as they were.
//!
//! The note's bytes are a fingerprint of those, and then the field if it is bytes. A number is the note's number.

use alloc::borrow::Cow;

use super::{Fingerprint, Note, NoteSink};

fn stamp(number: i128, bytes: &[u8], witnesses: &[i128]) -> [u8; 8] {
    let mut print = Fingerprint::default();
    print.number(number);
    print.bytes(bytes);
    witnesses.iter().for_each(|&witness| print.number(witness));
    print.hash.to_le_bytes()
}

impl NoteSink<'_> {
    /// Keeps the number that was `found`, unless it is the `usual` one.
    #[inline]
    pub fn unusual(self, found: i128, usual: i128, witnesses: &[i128]) {
        if found != usual {
            self.keep(&[found], &stamp(usual, &[], witnesses));
        }
    }

    /// The same for bytes.
    #[inline]
    pub fn unusual_bytes(self, found: &[u8], usual: &[u8], witnesses: &[i128]) {
        // Some `memcmp`s are very slow to look at an empty slice that points nowhere.
        if !(found.is_empty() && usual.is_empty()) && found != usual {
            self.hiding(found).keep(&[], &[&stamp(0, usual, witnesses), found].concat());
        }
    }
}

/// The number to write: the file's own if nothing has changed, and otherwise the `usual` one.
#[inline]
pub fn usually(usual: i128, witnesses: &[i128], saved: Option<Note<'_>>) -> i128 {
    saved.filter(|note| note.bytes() == stamp(usual, &[], witnesses)).and_then(Note::number).unwrap_or(usual)
}

/// The same for bytes.
#[inline]
pub fn usually_bytes(usual: &[u8], witnesses: &[i128], saved: Option<Note<'_>>) -> Cow<'static, [u8]> {
    let own = saved.and_then(|note| note.bytes().strip_prefix(&stamp(0, usual, witnesses)));
    own.unwrap_or(usual).to_vec().into()
}
