//! The notes of a struct that has hardly any.

use super::note::{Content, Key, Note, Row, View};

/// Up to two notes of small numbers, of first runs. An item with an offset has such, and an allocation for them would
/// take longer than all the rest of reading it.
#[derive(Clone, Copy, Default)]
pub(super) struct Few {
    /// 0 where there is none.
    pub(super) sites: [u8; 2],
    /// A bit for each that is a pair.
    pub(super) pairs: u8,
    pub(super) words: [u64; 2],
}

impl Few {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        usize::from(self.sites[0] != 0) + usize::from(self.sites[1] != 0)
    }

    /// Takes the note of the first run of a site, if it can.
    #[inline(always)]
    pub(super) fn push(&mut self, site: u32, content: &Content) -> bool {
        let (Ok(site @ 1..), place @ ..2, &(Content::Number(word) | Content::Pair(word))) =
            (u8::try_from(site), self.len(), content)
        else {
            return false;
        };
        (self.sites[place], self.words[place]) = (site, word);
        self.pairs = self.pairs & !(1 << place) | u8::from(matches!(content, Content::Pair(_))) << place;
        true
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.sites[len.min(2)..].fill(0);
    }

    #[inline(always)]
    fn is_pair(&self, place: usize) -> bool {
        self.pairs >> place & 1 != 0
    }

    /// The note of the first run of a site that is not 0.
    #[inline(always)]
    pub(super) fn find(&self, site: u32) -> Option<Note<'static>> {
        let is_first = u32::from(self.sites[0]) == site;
        let word = if is_first { self.words[0] } else { self.words[1] };
        let view = if self.is_pair((!is_first).into()) { View::Pair(word) } else { View::Number(word) };
        (is_first || u32::from(self.sites[1]) == site).then_some(Note(view))
    }

    #[inline]
    pub(super) fn rows(self) -> impl Iterator<Item = Row> {
        (0..self.len()).map(move |place| {
            let content =
                if self.is_pair(place) { Content::Pair } else { Content::Number }(self.words[place]);
            Row { key: Key::of(self.sites[place].into(), 0), content }
        })
    }
}
