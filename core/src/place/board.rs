//! Putting units one after another, around the pieces whose offsets are given.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::units::{self, Lead, Unit};
use super::{Anchor, Gap, MovedGap, Piece, clamp};

/// How many multiples of a piece's alignment are tried for one that its field can say.
const ALIGNED_TRIES: i128 = 64;

/// The space as it fills up, one area after another.
pub(super) struct Board<'p> {
    pieces: &'p [Piece],
    /// The pieces whose place follows from that of each, with their distances.
    followers: Vec<Vec<(usize, i128)>>,
    pub(super) offsets: Vec<usize>,
    is_settled: Vec<bool>,
    /// The pieces that have a place, in the order in which they got it.
    settled: Vec<usize>,
    pub(super) gaps: Vec<Gap<'p>>,
    pub(super) moved: Vec<MovedGap>,
    cursor: usize,
    /// The ends of the pieces that cannot move and that the cursor has not passed, by their starts.
    pinned: BTreeMap<usize, usize>,
    /// How far the area has moved.
    shift: i128,
    /// The gaps before this old offset lie among pieces that have moved as one, by so much.
    carry: (usize, i128),
}

/// A state of the board to go back to.
pub(super) struct Mark([usize; 3]);

impl<'p> Board<'p> {
    pub(super) fn new(pieces: &'p [Piece]) -> Self {
        let mut board = Self {
            pieces,
            followers: vec![Vec::new(); pieces.len()],
            offsets: vec![0; pieces.len()],
            is_settled: vec![false; pieces.len()],
            settled: Vec::new(),
            gaps: Vec::new(),
            moved: Vec::new(),
            cursor: 0,
            pinned: BTreeMap::new(),
            shift: 0,
            carry: (0, 0),
        };
        for (index, piece) in pieces.iter().enumerate() {
            if let Anchor::Tied { owner, distance } = piece.anchor {
                board.attach(index, Some(owner), distance);
            }
        }
        board
    }

    /// Makes a piece lie at this distance from the start of another, or of the space.
    pub(super) fn attach(&mut self, piece: usize, host: Option<usize>, distance: i128) {
        match host {
            Some(host) if self.is_settled[host] => self.settle(piece, distance + self.offsets[host] as i128),
            Some(host) => self.followers[host].push((piece, distance)),
            None => self.settle(piece, distance),
        }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark([self.settled.len(), self.gaps.len(), self.moved.len()])
    }

    pub(super) fn go_back(&mut self, &Mark([settled, gaps, moved]): &Mark) {
        self.settled.drain(settled..).for_each(|piece| self.is_settled[piece] = false);
        self.gaps.truncate(gaps);
        self.moved.truncate(moved);
    }

    /// Places the units of an area that starts at `start`, `shift` from where it did. Returns where they end.
    pub(super) fn fill(&mut self, units: &[Unit<'_, 'p>], start: usize, shift: i128) -> usize {
        (self.cursor, self.shift, self.carry) = (start, shift, (0, 0));
        self.pinned.clear();
        let mut owners = BTreeMap::new();
        for (place, unit) in units.iter().enumerate() {
            let Lead::Piece(index) = unit.lead else { continue };
            match self.pieces[index].anchor {
                _ if self.is_settled[index] => self.pin(self.offsets[index], unit.bytes.len()),
                Anchor::Fixed => self.settle(index, self.pieces[index].wanted),
                _ if self.followers[index].is_empty() => {}
                _ => drop(owners.insert(index, place)),
            }
        }
        for turn in units::turns(units, self.pieces) {
            let mut displaced = Vec::new();
            for unit in turn {
                match unit.lead {
                    Lead::Main => self.put(unit, 0, unit.bytes.len()),
                    Lead::Gap(bytes) => displaced.extend(self.keep(unit, bytes)),
                    Lead::Piece(index) => {
                        if let Anchor::Tied { owner, .. } = self.pieces[index].anchor
                            && let Some(&place) = owners.get(&owner).filter(|_| !unit.bytes.is_empty())
                        {
                            self.find_place(&units[place], owner);
                        }
                        self.find_place(unit, index);
                        self.pass(unit, index);
                    }
                }
            }
            for (was, bytes) in displaced {
                let start = self.past_pins(self.cursor, bytes.len());
                self.put_gap((was, bytes), start);
            }
        }
        self.cursor
    }

    /// Gives a piece its place, and with it all that follow it.
    fn settle(&mut self, piece: usize, offset: i128) {
        let mut waiting = Vec::new();
        let mut next = Some((piece, offset));
        while let Some((piece, offset)) = next.or_else(|| waiting.pop()) {
            next = None;
            if core::mem::replace(&mut self.is_settled[piece], true) {
                continue;
            }
            self.settled.push(piece);
            self.offsets[piece] = clamp(offset);
            if !self.pieces[piece].is_free() {
                self.pin(clamp(offset), self.pieces[piece].bytes.len());
            }
            let followers = self.followers[piece].iter();
            waiting.extend(followers.map(|&(other, distance)| (other, offset.saturating_add(distance))));
        }
    }

    fn pin(&mut self, start: usize, size: usize) {
        if size > 0 {
            let end = self.pinned.entry(start).or_default();
            *end = start.saturating_add(size).max(*end);
        }
    }

    fn put(&mut self, unit: &Unit<'_, 'p>, start: usize, size: usize) {
        unit.guests.iter().for_each(|&(guest, offset)| self.settle(guest, start as i128 + offset as i128));
        self.cursor = self.cursor.max(start.saturating_add(size));
    }

    /// Leaves a gap where it was, or as near as it can be. One that has no room before a pin is handed back.
    fn keep(&mut self, unit: &Unit<'_, 'p>, bytes: &'p [u8]) -> Option<Gap<'p>> {
        while self
            .pinned
            .first_entry()
            .filter(|pin| *pin.get() <= self.cursor)
            .map(|pin| pin.remove())
            .is_some()
        {}
        let shift = if unit.was.start < self.carry.0 { self.carry.1 } else { self.shift };
        // Zeros give way to a pin, since nothing is lost with them.
        for (was, bytes) in [(unit.was.start, bytes), without_zeros((unit.was.start, bytes))] {
            let start = self.cursor.max(clamp(was as i128 + shift));
            let mut pins = self.pinned.range(..start.saturating_add(bytes.len()));
            if bytes.is_empty() || !pins.any(|(_, &end)| end > start) {
                self.put(unit, if bytes.is_empty() { self.cursor } else { start }, 0);
                self.put_gap((was, bytes), start);
                return None;
            }
        }
        self.put(unit, self.cursor, 0);
        Some((unit.was.start, bytes))
    }

    fn put_gap(&mut self, (was, bytes): Gap<'p>, start: usize) {
        if bytes.is_empty() {
            return;
        }
        if start as i128 != was as i128 + self.shift && bytes.iter().any(|&byte| byte != 0) {
            self.moved.push(MovedGap { from: was, to: start, size: bytes.len() });
        }
        self.gaps.push((start, bytes));
        self.cursor = start.saturating_add(bytes.len());
    }

    /// Gives a free piece that has none the first place from the cursor on that will do.
    fn find_place(&mut self, unit: &Unit<'_, 'p>, index: usize) {
        let piece = &self.pieces[index];
        let Anchor::Free { signed, scale, base, shuns_zero, .. } = piece.anchor else { return };
        if self.is_settled[index] {
            return;
        }
        let tied = self.followers[index].iter().map(|&(other, distance)| (&self.pieces[other], distance));
        let tied = tied.filter(|(other, _)| !other.is_free() && !other.bytes.is_empty());
        let before = clamp(tied.clone().map(|(_, distance)| distance.saturating_neg()).fold(0, i128::max));
        let old_end = tied.filter_map(|(other, _)| Some(other.was.as_ref()?.end)).max();
        let (step, multiple) = (scale.saturating_abs(), piece.alignment());
        let to_step = |offset: i128| base.saturating_sub(offset).rem_euclid(step);
        let mut start = self.cursor.saturating_add(before);
        if !signed && scale > 0 {
            start = start.max(clamp(base));
        }
        loop {
            let mut offset = (start as i128).saturating_add(to_step(start as i128));
            if shuns_zero && offset == base {
                offset = offset.saturating_add(step);
            }
            if unit.was.start as i128 != offset {
                let first = offset.saturating_add((-offset).rem_euclid(multiple));
                let mut aligned =
                    (0..ALIGNED_TRIES).map(|n| first.saturating_add(multiple.saturating_mul(n)));
                offset = aligned.find(|&offset| to_step(offset) == 0).unwrap_or(offset);
            }
            let size = self.size_at(unit, index, clamp(offset)).saturating_add(before);
            start = self.past_pins(clamp(offset) - before, size).saturating_add(before);
            if start == clamp(offset) {
                break;
            }
        }
        if old_end.is_some() {
            self.pin(start, self.size_at(unit, index, start));
        }
        // What follows a footer is found with it, so it stays right behind.
        let until = if piece.rare().found_by.is_some() { Some(usize::MAX) } else { old_end };
        if let Some((until, was)) = until.zip(piece.was.as_ref()) {
            self.carry = (until.max(was.end), start as i128 - was.start as i128);
        }
        self.settle(index, start as i128);
    }

    fn size_at(&self, unit: &Unit<'_, 'p>, index: usize, offset: usize) -> usize {
        if unit.guests.is_empty() { self.pieces[index].size_at(offset) } else { unit.bytes.len() }
    }

    /// The first offset from `start` on with room for `size` bytes. The pins before it are done with.
    fn past_pins(&mut self, mut start: usize, size: usize) -> usize {
        while let Some(pin) = self.pinned.first_entry().filter(|pin| *pin.key() < start.saturating_add(size))
        {
            start = start.max(pin.remove());
        }
        start
    }

    /// Moves the cursor past a piece, unless that has been given a place out of its turn.
    fn pass(&mut self, unit: &Unit<'_, 'p>, index: usize) {
        let (piece, start) = (&self.pieces[index], self.offsets[index]);
        let is_in_turn = match piece.anchor {
            Anchor::Free { .. } => true,
            _ if unit.was.start == usize::MAX || unit.bytes.is_empty() || !self.is_settled[index] => false,
            Anchor::Tied { .. } => true,
            Anchor::Fixed => {
                start <= self.cursor.max(unit.was.start).max(clamp(unit.was.start as i128 + self.shift))
            }
        };
        if is_in_turn {
            self.put(unit, start, self.size_at(unit, index, start));
        }
    }
}

/// A gap without the zeros at its ends.
pub(super) fn without_zeros((start, bytes): Gap<'_>) -> Gap<'_> {
    let end = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let first = bytes[..end].iter().position(|&byte| byte != 0).unwrap_or(0);
    (start.saturating_add(first), &bytes[first..end])
}
