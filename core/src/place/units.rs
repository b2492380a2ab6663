//! The order in which things are placed, and which of them still share bytes.

use alloc::borrow::Cow;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;

use super::{Anchor, Gap, Piece, Space};

/// How many earlier units a piece tries to share bytes with, which keeps the work linear.
const SHARING_REACH: usize = 8;

/// Bytes that move as one: a piece, a gap or what was written in order, with the pieces that share them.
pub(super) struct Unit<'b, 'p> {
    pub(super) lead: Lead<'p>,
    pub(super) bytes: Cow<'b, [u8]>,
    pub(super) was: Range<usize>,
    /// The other pieces, each with its offset in the unit.
    pub(super) guests: Vec<(usize, usize)>,
}

#[derive(Clone, Copy)]
pub(super) enum Lead<'p> {
    Main,
    Gap(&'p [u8]),
    Piece(usize),
}

/// The order of units that go to one old offset.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// A new piece that precedes the one there. Such pieces go in the order in which they ended.
    Inner(usize, Reverse<usize>),
    Empty,
    Full,
}

impl<'b, 'p> Unit<'b, 'p> {
    pub(super) fn new(lead: Lead<'p>, bytes: &'b [u8], was: Range<usize>) -> Self {
        Self { lead, bytes: bytes.into(), was, guests: Vec::new() }
    }

    /// Makes a piece a guest, if it lay in this unit and still agrees with it.
    fn take_in(&mut self, guest: usize, was: &Range<usize>, space: &Space<'_>) -> bool {
        let (pieces, piece) = (space.pieces, &space.pieces[guest]);
        if !self.was.contains(&was.start) || !piece.is_free() || piece.until_next || piece.is_apart {
            return false;
        }
        let offset = was.start - self.was.start;
        let Some(shared) = self.bytes.get(offset..) else { return false };
        let (overlap, beyond) = space.bytes(piece).split_at(shared.len().min(piece.bytes.len()));
        let may_host = match self.lead {
            Lead::Main => true,
            Lead::Gap(_) => piece.bytes.is_empty(),
            Lead::Piece(host) if pieces[host].is_apart => false,
            Lead::Piece(host) => pieces[host].is_free() && (beyond.is_empty() || !pieces[host].until_next),
        };
        if !may_host || !shared.starts_with(overlap) {
            return false;
        }
        if !beyond.is_empty() {
            self.bytes.to_mut().extend_from_slice(beyond);
        }
        self.was.end = self.was.end.max(was.end);
        self.guests.push((guest, offset));
        true
    }
}

/// The pieces and gaps of one area in their old order, after `main`. `starts` says where each piece belongs in that.
pub(super) fn in_old_order<'b, 'p: 'b>(
    main: Option<Unit<'b, 'p>>,
    (space, starts): (&'b Space<'p>, &[usize]),
    members: &[usize],
    gaps: &[Gap<'p>],
    share: bool,
) -> Vec<Unit<'b, 'p>> {
    let pieces = space.pieces;
    let piece = |&index: &usize| {
        let was = pieces[index].was.clone().filter(|was| was.start == starts[index]);
        Unit::new(Lead::Piece(index), space.bytes(&pieces[index]), was.unwrap_or(usize::MAX..usize::MAX))
    };
    let gap = |&(start, bytes): &Gap<'p>| {
        Unit::new(Lead::Gap(bytes), bytes, start..start.saturating_add(bytes.len()))
    };
    let mut waiting: Vec<Unit<'b, 'p>> = members.iter().map(piece).chain(gaps.iter().map(gap)).collect();
    waiting.sort_by_key(|unit| match unit.lead {
        Lead::Piece(index) if unit.was.start == usize::MAX && pieces[index].precedes.is_some() => {
            (starts[index], Rank::Inner(pieces[index].ended, Reverse(index)))
        }
        _ => (unit.was.start, if unit.was.is_empty() { Rank::Empty } else { Rank::Full }),
    });

    let mut units: Vec<_> = main.into_iter().collect();
    for unit in waiting {
        let guest = match unit.lead {
            Lead::Piece(index) if share => Some(index),
            _ => None,
        };
        let mut hosts = units.iter_mut().rev().take(SHARING_REACH);
        if !guest.is_some_and(|guest| hosts.any(|host| host.take_in(guest, &unit.was, space))) {
            units.push(unit);
        }
    }
    units
}

/// Sorts out what reads up to the next region, and then what must be last, since nothing else can follow those.
pub(super) fn turns<'u, 'p>(units: &'u [Unit<'u, 'p>], pieces: &[Piece]) -> Vec<Vec<&'u Unit<'u, 'p>>> {
    let (mut turns, mut after_last) = (vec![Vec::new(); 3], false);
    for unit in units {
        let decider = match unit.lead {
            Lead::Piece(index) => match pieces[index].anchor {
                Anchor::Free { .. } => Some(&pieces[index]),
                Anchor::Tied { owner, .. } if !unit.bytes.is_empty() => Some(&pieces[owner]),
                _ => None,
            },
            _ => None,
        };
        let turn = match decider {
            Some(piece) if piece.until_next => 1,
            Some(piece) if piece.rare().reaches_end.is_some() || piece.rare().found_by.is_some() => {
                after_last = piece.rare().found_by.is_some();
                2
            }
            None if after_last => 2,
            _ => 0,
        };
        turns[turn].push(unit);
    }
    turns
}
