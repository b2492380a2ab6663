//! Writing `piece` and `through joined`.
//!
//! The pieces come before the block that makes their content, so each attempt cuts them from what the last one made.

use alloc::vec::Vec;

use super::Writer;
use crate::layout::Note;
use crate::{ErrorKind, Result};

/// The content that is written in pieces.
#[derive(Default)]
pub(super) struct Joins {
    /// By the order in which they start. These outlast an attempt.
    contents: Vec<Content>,
    /// Those that have started and are not yet joined, the innermost last.
    open: Vec<Cursor>,
    started: usize,
}

#[derive(Default, PartialEq)]
struct Content {
    bytes: Vec<u8>,
    /// The sizes of the pieces that were read, if they still add up to it.
    sizes: Option<Vec<usize>>,
}

#[derive(Clone, Copy, Default)]
struct Cursor {
    content: usize,
    pieces: usize,
    taken: usize,
}

impl Joins {
    /// Starts an attempt. Returns whether the last one had any.
    pub(super) fn restart(&mut self) -> bool {
        self.open.clear();
        core::mem::take(&mut self.started) > 0
    }

    /// Where the next piece is cut.
    fn next(&self, started: bool) -> Cursor {
        let fresh = Cursor { content: self.started, ..Cursor::default() };
        self.open.last().copied().filter(|_| started).unwrap_or(fresh)
    }

    /// The same, no longer open.
    fn take(&mut self, started: bool) -> Cursor {
        let cursor = self.next(started);
        if self.open.pop_if(|_| started).is_none() {
            self.started += 1;
            self.contents.resize_with(self.contents.len().max(self.started), Content::default);
        }
        cursor
    }

    fn left(&self, cursor: Cursor) -> usize {
        self.contents.get(cursor.content).map_or(0, |content| content.bytes.len() - cursor.taken)
    }
}

/// A loop that has pieces and no list, and so makes as many iterations as their content needs.
pub struct PieceLoop {
    /// The iterations that it was read with, if the pieces keep their sizes.
    planned: Option<usize>,
    made: usize,
    /// What the pieces after it can take.
    reserve: usize,
    /// What was left before the current iteration.
    left: usize,
    /// Whether the next iteration is made, if that is decided.
    goes_on: Option<bool>,
}

impl PieceLoop {
    /// How many iterations have notes.
    pub fn noted(&self) -> usize {
        self.planned.unwrap_or(0)
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// Writes the next piece: as large as it was, or as its region is, or else the most that it can be.
    pub(super) fn piece(&mut self, started: bool, most: usize, step: usize) {
        self.start_guessing();
        let (room, joins) = (self.room_left(), &mut self.rare.get_or_insert_default().joins);
        let cursor = joins.take(started);
        let (content, left) = (&joins.contents[cursor.content], joins.left(cursor));
        let noted = content.sizes.as_ref().and_then(|sizes| sizes.get(cursor.pieces).copied());
        let wanted = room.and_then(|room| room.try_into().ok()).or(noted);
        let size = wanted.unwrap_or(left.min(most) / step * step).min(left);
        self.out.put(&content.bytes[cursor.taken..][..size]);
        joins.open.push(Cursor { pieces: cursor.pieces + 1, taken: cursor.taken + size, ..cursor });
    }

    /// Ends the pieces, whose content has turned out to be `bytes`.
    pub(super) fn join(&mut self, started: bool, bytes: Vec<u8>, saved: Option<Note<'_>>) -> Result<()> {
        self.start_guessing();
        let sizes = saved.and_then(|note| note.numbers().map(|size| size.try_into().ok()).collect());
        let total = |sizes: &Vec<usize>| sizes.iter().try_fold(0, |sum, &size| size.checked_add(sum));
        let sizes = sizes.filter(|sizes| total(sizes) == Some(bytes.len()));
        let joins = &mut self.rare().joins;
        let (cursor, size, content) = (joins.take(started), bytes.len(), Content { bytes, sizes });
        if joins.contents[cursor.content] != content {
            joins.contents[cursor.content] = content;
            self.guesses.get_mut().wrong = true;
        } else if cursor.taken != size {
            let message = format_args!("its pieces hold only {} of its {size} bytes", cursor.taken);
            self.doubt(ErrorKind::Inconsistent, message)?;
        }
        Ok(())
    }

    fn left(&self, started: bool) -> usize {
        self.rare.as_ref().map_or(0, |rare| rare.joins.left(rare.joins.next(started)))
    }

    /// Starts a loop of pieces that makes at least the `fewest` iterations.
    pub fn begin_pieces(
        &mut self,
        started: bool,
        reserve: usize,
        saved: Option<Note<'_>>,
        fewest: usize,
    ) -> Result<PieceLoop> {
        self.start_guessing();
        let joins = &self.rare().joins;
        let content = joins.contents.get(joins.next(started).content);
        let is_kept = content.is_some_and(|content| content.sizes.is_some());
        let planned = is_kept.then(|| self.noted_iterations(saved, fewest)).transpose()?;
        Ok(PieceLoop { planned, made: 0, reserve, left: usize::MAX, goes_on: (fewest > 0).then_some(true) })
    }

    /// The index of its next iteration, if it makes one.
    pub fn next_pass_of(&self, pieces: &mut PieceLoop, started: bool) -> Option<usize> {
        let left = self.left(started);
        let goes_on = pieces.goes_on.take().unwrap_or(pieces.wants_more(left));
        (pieces.left, pieces.made) = (left, pieces.made + 1);
        goes_on.then_some(pieces.made - 1)
    }

    /// Whether this iteration of a `loop until` is the last. If the condition `waits` for a short piece, an empty one follows.
    pub fn is_last_piece(&self, pieces: &mut PieceLoop, started: bool, waits: bool) -> bool {
        let left = self.left(started);
        let goes_on = pieces.wants_more(left) || waits && pieces.planned.is_none() && left < pieces.left;
        pieces.goes_on = Some(goes_on);
        !goes_on
    }
}

impl PieceLoop {
    fn wants_more(&self, left: usize) -> bool {
        self.planned.map_or(self.reserve < left && left < self.left, |planned| self.made < planned)
    }
}
