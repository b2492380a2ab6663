//! Putting pieces one after another, in their old order and around those whose offsets are given.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;

use super::{Anchor, Gap, Piece};

/// How many earlier units a piece tries to share bytes with, which keeps the work linear.
const SHARING_REACH: usize = 8;

/// Bytes that move as one: a piece, a gap or what was written in order, with the pieces that share them.
struct Unit<'p> {
    lead: Lead<'p>,
    bytes: Cow<'p, [u8]>,
    was: Range<usize>,
    /// The other pieces, each with its offset in the unit.
    guests: Vec<(usize, usize)>,
}

#[derive(Clone, Copy)]
enum Lead<'p> {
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

/// The offset of each piece, and the gaps as they lie now.
pub(super) fn arrange<'p>(
    main: &'p [u8],
    main_was: Option<usize>,
    pieces: &'p [Piece],
    gaps: &[Gap<'p>],
    share: bool,
) -> (Vec<usize>, Vec<Gap<'p>>) {
    let main =
        Unit { lead: Lead::Main, bytes: main.into(), was: 0..main_was.unwrap_or(0), guests: Vec::new() };
    let units = units_in_old_order(main, pieces, gaps, share);
    // What reads up to the next region or to the end can have nothing else after it.
    let free = |unit: &Unit<'_>| match unit.lead {
        Lead::Piece(index) => {
            Some(&pieces[index]).filter(|piece| matches!(piece.anchor, Anchor::Free { .. }))
        }
        _ => None,
    };
    let (mut turns, mut after_last) = ([Vec::new(), Vec::new(), Vec::new()], false);
    for unit in &units {
        let turn = match free(unit) {
            Some(piece) if piece.until_next => 1,
            Some(piece) if piece.reaches_end.is_some() || piece.found_by.is_some() => {
                after_last = piece.found_by.is_some();
                2
            }
            None if after_last => 2,
            _ => 0,
        };
        turns[turn].push(unit);
    }

    let mut board = Board::new(pieces);
    for unit in turns.concat() {
        board.place(unit);
    }
    (board.offsets, board.gaps)
}

fn units_in_old_order<'p>(
    main: Unit<'p>,
    pieces: &'p [Piece],
    gaps: &[Gap<'p>],
    share: bool,
) -> Vec<Unit<'p>> {
    let unit = |lead, bytes: &'p [u8], was| Unit { lead, bytes: bytes.into(), was, guests: Vec::new() };
    let gaps = gaps
        .iter()
        .map(|&(start, bytes)| unit(Lead::Gap(bytes), bytes, start..start.saturating_add(bytes.len())));
    let nowhere = usize::MAX..usize::MAX;
    let all = pieces.iter().enumerate();
    let mut waiting: Vec<Unit<'p>> = all
        .map(|(index, piece)| {
            unit(Lead::Piece(index), &piece.bytes, piece.was.clone().unwrap_or(nowhere.clone()))
        })
        .chain(gaps)
        .collect();
    let mut starts = Vec::with_capacity(pieces.len());
    for piece in pieces {
        let start = piece.was.as_ref().map(|was| was.start).or(piece.precedes.map(|outer| starts[outer]));
        starts.push(start.unwrap_or(usize::MAX));
    }
    waiting.sort_by_key(|unit| match unit.lead {
        Lead::Piece(index) if pieces[index].was.is_none() && pieces[index].precedes.is_some() => {
            (starts[index], Rank::Inner(pieces[index].ended, Reverse(index)))
        }
        _ => (unit.was.start, if unit.was.is_empty() { Rank::Empty } else { Rank::Full }),
    });

    let mut units = vec![main];
    for unit in waiting {
        let guest = match unit.lead {
            Lead::Piece(index) if share => Some(index),
            _ => None,
        };
        let mut hosts = units.iter_mut().rev().take(SHARING_REACH);
        if !guest.is_some_and(|guest| hosts.any(|host| host.take_in(guest, &unit.was, pieces))) {
            units.push(unit);
        }
    }
    units
}

impl Unit<'_> {
    /// Makes a piece a guest, if it lay in this unit and still agrees with it.
    fn take_in(&mut self, guest: usize, was: &Range<usize>, pieces: &[Piece]) -> bool {
        let piece = &pieces[guest];
        let movable = |piece: &Piece| matches!(piece.anchor, Anchor::Free { .. });
        if !self.was.contains(&was.start) || !movable(piece) || piece.until_next {
            return false;
        }
        let offset = was.start - self.was.start;
        let Some(shared) = self.bytes.get(offset..) else { return false };
        let (overlap, beyond) = piece.bytes.split_at(shared.len().min(piece.bytes.len()));
        let may_host = match self.lead {
            Lead::Main => true,
            Lead::Gap(_) => piece.bytes.is_empty(),
            Lead::Piece(host) => movable(&pieces[host]) && (beyond.is_empty() || !pieces[host].until_next),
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

/// The space as it fills up.
struct Board<'p> {
    pieces: &'p [Piece],
    cursor: usize,
    /// The ends of the pieces that cannot move and that the cursor has not passed, by their starts.
    pinned: BTreeMap<usize, usize>,
    /// The pieces that are tied to each, with their distances.
    tied: Vec<Vec<(usize, i128)>>,
    offsets: Vec<usize>,
    gaps: Vec<Gap<'p>>,
}

fn clamp(offset: i128) -> usize {
    offset.clamp(0, usize::MAX as i128) as usize
}

impl<'p> Board<'p> {
    fn new(pieces: &'p [Piece]) -> Self {
        let (pinned, tied, offsets) =
            (BTreeMap::new(), vec![Vec::new(); pieces.len()], vec![0; pieces.len()]);
        let mut board = Self { pieces, cursor: 0, pinned, tied, offsets, gaps: Vec::new() };
        for (index, piece) in pieces.iter().enumerate() {
            match piece.anchor {
                Anchor::Fixed => board.pin(index, piece.wanted),
                Anchor::Tied { owner, distance } => board.tied[owner].push((index, distance)),
                Anchor::Free { .. } => {}
            }
        }
        board
    }

    fn pin(&mut self, piece: usize, offset: i128) {
        let (start, size) = (clamp(offset), self.pieces[piece].bytes.len());
        self.offsets[piece] = start;
        if size > 0 {
            let end = self.pinned.entry(start).or_default();
            *end = start.saturating_add(size).max(*end);
        }
    }

    fn place(&mut self, unit: &Unit<'p>) {
        let (start, size) = match unit.lead {
            Lead::Main => (0, unit.bytes.len()),
            Lead::Gap(bytes) => {
                // A gap gives way rather than push anything.
                let room = self
                    .pinned
                    .range(self.cursor..)
                    .next()
                    .map_or(usize::MAX, |(start, _)| start - self.cursor);
                let kept = &bytes[..bytes.len().min(room)];
                self.gaps.push((self.cursor, kept));
                (self.cursor, kept.len())
            }
            Lead::Piece(index) => {
                let piece = &self.pieces[index];
                if !matches!(piece.anchor, Anchor::Free { .. }) {
                    let end = self.offsets[index].saturating_add(piece.bytes.len());
                    let keeps_order = piece.was.is_some() && !piece.bytes.is_empty();
                    self.cursor = self.cursor.max(if keeps_order { end } else { 0 });
                    return;
                }
                let start = self.room_for(index, unit.bytes.len());
                self.settle(index, start);
                (start, if unit.guests.is_empty() { piece.size_at(start) } else { unit.bytes.len() })
            }
        };
        for &(guest, offset) in &unit.guests {
            self.settle(guest, start.saturating_add(offset));
        }
        self.cursor = start.saturating_add(size);
    }

    fn settle(&mut self, piece: usize, offset: usize) {
        self.offsets[piece] = offset;
        for (tied, distance) in core::mem::take(&mut self.tied[piece]) {
            self.pin(tied, distance.saturating_add(offset as i128));
        }
    }

    /// The first offset from the cursor on that the piece's field can say and where nothing is pinned.
    fn room_for(&mut self, index: usize, size: usize) -> usize {
        let piece = &self.pieces[index];
        let Anchor::Free { format, scale, base, shuns_zero, .. } = piece.anchor else { return self.cursor };
        let tied = self.tied[index].iter().filter(|_| piece.was.is_none());
        let before = tied.map(|&(_, distance)| distance.saturating_neg()).fold(0, i128::max);
        let mut start = self.cursor.saturating_add(clamp(before));
        if !format.signed && scale > 0 {
            start = start.max(clamp(base));
        }
        loop {
            let to_step = base.saturating_sub(start as i128).rem_euclid(scale.saturating_abs());
            start = start.saturating_add(clamp(to_step));
            if shuns_zero && start as i128 == base {
                start = start.saturating_add(clamp(scale.saturating_abs()));
            }
            match self.pinned.first_entry().filter(|pin| *pin.key() < start.saturating_add(size)) {
                Some(pin) => start = start.max(pin.remove()),
                None => return start,
            }
        }
    }
}
