//! Telling the items of a list apart by their values.

use crate::{Result, Writer};

/// Records deeper than this are left out, so that no value can overflow the stack here.
const MOST_LEVELS: u8 = 32;

/// How many bytes at each end a brief fingerprint takes.
const END: usize = 32;

/// A hash of a value, which every engine feeds alike. Users' dumps hold it, so it must never change.
#[derive(Clone, Copy, Default)]
pub struct Fingerprint {
    pub(crate) hash: u64,
    levels: u8,
    /// Whether only the ends of long bytes count.
    is_brief: bool,
}

impl Fingerprint {
    /// Adds an integer, a `bool`, a length, the place of a variant or the bits of an `f64`.
    #[inline]
    pub fn number(&mut self, number: i128) {
        self.word(number as u64);
        self.word((number >> 64) as u64);
    }

    /// Adds bytes, or the UTF-8 of text.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.word(bytes.len() as u64);
        match bytes.first_chunk::<END>().zip(bytes.last_chunk::<END>()).filter(|_| self.is_brief) {
            Some((first, last)) => [first, last].into_iter().for_each(|end| self.words(end)),
            None => self.words(bytes),
        }
    }

    #[inline]
    fn words(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|word| self.word(u64::from_le_bytes(*word)));
        self.word(rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    }

    /// Adds a struct.
    #[inline]
    pub fn nested(&mut self, add: impl FnOnce(&mut Self)) {
        if self.levels < MOST_LEVELS {
            self.levels += 1;
            add(self);
            self.levels -= 1;
        }
    }

    /// Adds a user's type, of which nothing can be seen but the bytes that it writes.
    pub fn written(&mut self, write: &mut dyn FnMut(&mut Writer) -> Result<()>) {
        self.bytes(&Writer::scratch(write));
    }

    /// The value on the wire of a user's field, unless it has none.
    #[inline]
    pub fn converted<T>(convert: impl FnOnce() -> Result<T>) -> Option<T> {
        convert().ok()
    }

    #[inline]
    pub(super) fn word(&mut self, word: u64) {
        let mixed = (self.hash ^ word).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        self.hash = mixed ^ mixed >> 29;
    }

    /// That of an item. Unless its list `hides` bytes, taking one item for another loses nothing, so a brief one will do.
    pub(super) fn of(index: usize, hides: bool, feed: &mut dyn FnMut(usize, &mut Self)) -> u64 {
        let mut fingerprint = Self { is_brief: !hides, ..Self::default() };
        feed(index, &mut fingerprint);
        fingerprint.hash
    }
}
