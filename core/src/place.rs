//! Laying out the regions that `at` places.
//!
//! If nothing has changed size and regions that shared bytes still agree, all stay where they were. Otherwise:
//!
//! - one whose bytes were also read as part of something larger goes where those bytes are now;
//! - one that lay in an `unread`, or belongs in a `pool`, is laid out in there, as in a small file of its own;
//! - the others are put one after another, in their old order around the gaps, and new ones last. A file that is
//!   found from its end is written the other way round: a new region goes before the one that it is met in.

mod areas;
mod before;
mod board;
mod follow;
mod hollows;
mod paint;
mod piece;
mod store;
#[cfg(test)]
mod tests;
mod units;

use alloc::string::String;
use alloc::vec::Vec;

pub use before::gaps_of;
pub(crate) use before::{Before, Extent, gaps_in};
pub(crate) use piece::{Align, Anchor, Piece, Unread, constrain_last};
pub(crate) use store::{Image, Store};

use crate::ErrorKind;

/// The file or a decoded region, before it is laid out.
pub(crate) struct Space<'s> {
    /// What was written in order.
    pub(crate) main: &'s [u8],
    /// The parts of that which give way to pieces.
    pub(crate) unread: &'s [Unread],
    /// Whether it reads to the end, so that nothing can follow it.
    pub(crate) is_closed: bool,
    pub(crate) pieces: &'s [Piece],
    /// Those that have unread parts, in order.
    pub(crate) hosts_of_hollows: &'s [usize],
    /// The two parts of their store.
    pub(crate) image: Image,
    pub(crate) others: &'s [u8],
    pub(crate) before: Before<'s>,
    /// Whether pieces may go on sharing bytes.
    pub(crate) share: bool,
    /// Whether the bytes hold wrong guesses, so that their disagreeing means nothing yet.
    pub(crate) provisional: bool,
    /// How many bytes the image may have beyond those given.
    pub(crate) most_zeros: usize,
}

/// A layout, which is only a best effort if it has a fault.
#[derive(Default)]
pub(crate) struct Plan {
    /// None if the space's own has become that.
    pub(crate) image: Option<Vec<u8>>,
    pub(crate) offsets: Vec<usize>,
    /// Whether all is where it was.
    pub(crate) is_unmoved: bool,
    /// Whether a pool is not where it was written for, so that another pass must follow.
    pub(crate) is_stale: bool,
    /// Each `unread[..]` that must be written again at another size, by its number.
    pub(crate) resized: Vec<(usize, usize)>,
    pub(crate) moved: Vec<MovedGap>,
    pub(crate) fault: Option<Fault>,
}

pub(crate) struct Fault {
    pub(crate) piece: usize,
    pub(crate) kind: ErrorKind,
    pub(crate) message: String,
}

/// Bytes that the spec does not explain, and that an edit has pushed. Something may still point at their old place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MovedGap {
    /// Their old offset, in the file or in their decoded region.
    pub from: usize,
    /// Their new one.
    pub to: usize,
    /// How many there are.
    pub size: usize,
}

/// Bytes that nothing read, and their offset.
pub(crate) type Gap<'g> = (usize, &'g [u8]);

/// What was written in order, or a piece.
type Host = Option<usize>;

impl<'s> Space<'s> {
    pub(crate) fn lay_out(&mut self) -> Plan {
        if let Some((offsets, gaps)) = self.unmoved() {
            let plan = self.paint(Plan { offsets, is_unmoved: true, ..Plan::default() }, &gaps);
            if self.provisional || plan.fault.is_none() && !follow::finds_a_move(self) {
                return plan;
            }
        }
        if self.share {
            let plan = self.arrange(true);
            if plan.fault.is_none() || plan.is_stale || !plan.resized.is_empty() || self.is_closed {
                return plan;
            }
        }
        self.arrange(false)
    }

    fn arrange(&mut self, share: bool) -> Plan {
        let (plan, gaps) = areas::arrange(self, share);
        self.paint(plan, &gaps)
    }

    #[inline]
    fn bytes(&self, piece: &Piece) -> &[u8] {
        &(if piece.bytes.is_in_image { &self.image.bytes } else { self.others })[piece.bytes.range()]
    }

    /// The unread parts of a host, and the bytes that they lie in. Those of a piece in the image are all empty.
    #[inline]
    pub(crate) fn hollows_of(&self, host: Host) -> (&'s [u8], &'s [Unread]) {
        match host.map(|piece| &self.pieces[piece]) {
            None => (self.main, self.unread),
            Some(piece) if piece.bytes.is_in_image => (&[], &piece.rare().unread),
            Some(piece) => (&self.others[piece.bytes.range()], &piece.rare().unread),
        }
    }

    /// All that may have unread parts.
    fn hosts(&self) -> impl Iterator<Item = Host> + use<'s> {
        [None].into_iter().chain(self.hosts_of_hollows.iter().copied().map(Some))
    }

    /// Where the pieces and all unexplained bytes were, if all are still there, and as large as they were.
    fn unmoved(&self) -> Option<(Vec<usize>, Vec<Gap<'s>>)> {
        self.before.main.filter(|&size| size == self.main.len())?;
        let (mut offsets, mut starts) = (Vec::with_capacity(self.pieces.len()), Vec::new());
        let mut ranges = Vec::<[usize; 3]>::new();
        ranges.extend(piece::firm_parts(self.main.len(), self.unread).map(|part| [part.start, part.end, 0]));
        for piece in self.pieces {
            let was = piece.was.clone().filter(|was| was.len() == piece.bytes.len())?;
            let bound_to = match piece.anchor {
                Anchor::Fixed => piece.wanted,
                Anchor::Tied { owner, distance } => distance.checked_add(offsets[owner] as i128)?,
                Anchor::Free { .. } => was.start as i128,
            };
            if was.start as i128 != bound_to {
                return None;
            }
            offsets.push(was.start);
            for part in piece::firm_parts(was.len(), &piece.rare().unread) {
                match ranges.last_mut() {
                    Some([_, end, _]) if *end == was.start + part.start => *end = was.start + part.end,
                    _ => ranges.push([was.start + part.start, was.start + part.end, 0]),
                }
            }
            // A copied item has its original's place, which `until next` regions share only if their lists differ.
            // That shows when each was written for that place, and its list gave it room there.
            if piece.until_next && !was.is_empty() {
                starts.push([was.start, usize::from(piece.wanted == bound_to && !piece.has_no_room), 0]);
            }
        }
        sort(&mut starts);
        if starts.windows(2).any(|pair| pair[0][0] == pair[1][0] && pair[0][1] == 0) {
            return None;
        }
        let mut gaps = self.before.gaps.clone();
        for host in self.hosts() {
            let ((bytes, unread), start) = (self.hollows_of(host), host.map_or(0, |piece| offsets[piece]));
            for part in unread {
                let here = start + part.range.start..start + part.range.end;
                if part.was.as_ref().is_some_and(|was| *was != here) {
                    return None;
                }
                let own = part.own_parts(bytes, &self.before);
                gaps.extend(own.into_iter().map(|(index, bytes)| (here.start.saturating_add(index), bytes)));
            }
        }
        ranges.extend(gaps.iter().map(|&(start, bytes)| [start, start.saturating_add(bytes.len()), 0]));
        sort(&mut ranges);
        // A hole is where a piece has been removed.
        ranges
            .iter()
            .try_fold(0, |covered, &[start, end, _]| (start <= covered).then_some(end.max(covered)))?;
        Some((offsets, gaps))
    }
}

/// Nearly all that is sorted here goes through this, so that it is compiled once. Rows mostly come in long runs, which the
/// stable sort finds.
pub(crate) fn sort(rows: &mut [[usize; 3]]) {
    rows.sort();
}

fn clamp(offset: i128) -> usize {
    offset.clamp(0, usize::MAX as i128) as usize
}
