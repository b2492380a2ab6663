//! Finding a piece again in the larger thing that also reads its bytes, such as a string pool or a list.
//!
//! Nothing in a spec ties the two together, so this goes by the bytes: of the places that have the piece, it takes
//! the one whose surroundings are most like those that it had.

use alloc::vec::Vec;
use core::ops::Range;

use super::before::{SURROUNDING, lies_in};
use super::piece::firm_parts;
use super::{Host, Piece, Space, Unread, sort};

/// How many places may be tried beyond a few for each byte of a host, so that the work stays in proportion.
const MOST_TRIES: usize = 1 << 28;

/// What became of a piece that lay in a host.
pub(super) struct Followed {
    pub(super) piece: usize,
    pub(super) host: Host,
    pub(super) outcome: Outcome,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    /// Its bytes are at this index of the host.
    Found(usize),
    /// The host no longer has them.
    Gone,
    /// Too much has moved to tell.
    GivenUp,
}

/// Whether a piece has moved inside a host whose size is the same.
pub(super) fn finds_a_move(space: &Space<'_>) -> bool {
    let all = if space.before.has_surroundings() { (0..space.pieces.len()).collect() } else { Vec::new() };
    let start_of =
        |host: Host| host.and_then(|piece| space.pieces[piece].was.as_ref()).map_or(0, |was| was.start);
    follow(space, &all, true).into_iter().any(|Followed { piece, host, outcome }| {
        let moved = |index| start_of(host).saturating_add(index) != start_of(Some(piece));
        space.pieces[piece].is_free() && matches!(outcome, Outcome::Found(index) if moved(index))
    })
}

/// Looks for those of `members` that lay in another of them or, `with_main`, in what was read in order.
pub(super) fn follow(space: &Space<'_>, members: &[usize], with_main: bool) -> Vec<Followed> {
    let row = |&piece: &usize| space.pieces[piece].was.as_ref().map(|was| [was.start, !was.end, piece]);
    let mut order: Vec<_> = members.iter().filter_map(row).collect();
    sort(&mut order);
    let mut search = Search::new(space, None, 0..space.before.main.filter(|_| with_main).unwrap_or(0));
    let mut followed = Vec::new();
    for [start, end, piece] in order {
        let was = start..!end;
        if lies_in(&was, &search.was) {
            followed.push(Followed {
                piece,
                host: search.host,
                outcome: search.find(&space.pieces[piece], was),
            });
        } else if was.end > search.was.end {
            search = Search { tries: search.tries, ..Search::new(space, Some(piece), was) };
        }
    }
    followed
}

/// Looks for pieces with no other place to go anywhere in what was written in order.
pub(super) fn find_anywhere(space: &Space<'_>, pieces: &[usize]) -> Vec<Followed> {
    let (mut search, mut expected) = (Search::new(space, None, 0..0), space.main.len());
    let each = pieces.iter().map(|&index| {
        let piece = &space.pieces[index];
        let outcome = search.scan(&Target { piece, sides: [&[]; 2], is_edited: false }, expected, None);
        if let Outcome::Found(index) = outcome {
            expected = index + piece.bytes.len();
        }
        Followed { piece: index, host: None, outcome }
    });
    each.collect()
}

/// One host, whose pieces are looked for in their old order.
struct Search<'s> {
    space: &'s Space<'s>,
    host: Host,
    bytes: &'s [u8],
    unread: &'s [Unread],
    was: Range<usize>,
    /// How far the last piece had moved in it.
    shift: isize,
    tries: usize,
}

struct Target<'t> {
    piece: &'t Piece,
    /// What was before and after it.
    sides: [&'t [u8]; 2],
    /// Whether it differs from what it was. Equal bytes then mean nothing without their surroundings.
    is_edited: bool,
}

/// A place that has the piece's bytes.
#[derive(Clone, Copy)]
struct Match {
    index: usize,
    /// The weight of the surrounding bytes that differ.
    misses: usize,
    /// Whether one side is mostly as it was.
    is_likely: bool,
}

impl<'s> Search<'s> {
    fn new(space: &'s Space<'s>, host: Host, was: Range<usize>) -> Self {
        let (bytes, unread) =
            (host.map_or(space.main, |piece| space.bytes(&space.pieces[piece])), space.hollows_of(host).1);
        let tries = space.main.len().saturating_mul(16).saturating_add(MOST_TRIES);
        Self { space, host, bytes, unread, was, shift: 0, tries }
    }

    fn find(&mut self, piece: &Piece, was: Range<usize>) -> Outcome {
        let [left, start] = self.space.before.around(was.start, &self.was);
        let [_, right] = self.space.before.around(was.end, &self.was);
        let is_edited =
            piece.bytes.len() != was.len() || self.space.bytes(piece).iter().zip(start).any(|(a, b)| a != b);
        let (target, index) = (Target { piece, sides: [left, right], is_edited }, was.start - self.was.start);
        let growth = self.bytes.len().wrapping_sub(self.was.len()) as isize;
        let near = [self.shift, 0, growth].map(|shift| index.wrapping_add_signed(shift));
        let best =
            near.into_iter().filter_map(|index| self.at(&target, index, true)).min_by_key(|m| m.misses);
        let outcome = self.scan(&target, index.saturating_add_signed(self.shift), best);
        if let Outcome::Found(found) = outcome {
            self.shift = found.wrapping_sub(index) as isize;
        }
        outcome
    }

    /// Tries the places ever further from `expected`, until none could be much better than the `best`.
    fn scan(&mut self, target: &Target<'_>, expected: usize, mut best: Option<Match>) -> Outcome {
        let Some(last) = self.bytes.len().checked_sub(target.piece.bytes.len()) else { return Outcome::Gone };
        let expected = expected.min(last);
        let reach_after = |best: Option<Match>, distance: usize| match best {
            Some(Match { misses: 0, .. }) => 0,
            Some(Match { is_likely: true, .. }) => distance.saturating_mul(2).saturating_add(256),
            _ => usize::MAX,
        };
        let (mut reach, mut distance) = (reach_after(best, 0), 0);
        while distance < reach && distance <= expected.max(last - expected) {
            if self.tries == 0 {
                return Outcome::GivenUp;
            }
            for index in [expected + distance, expected.wrapping_sub(distance)] {
                let found = self.at(target, index, false);
                if found.is_some_and(|found| best.is_none_or(|best| found.misses < best.misses)) {
                    (best, reach) = (found, reach_after(found, distance));
                }
            }
            (distance, self.tries) = (distance + 1, self.tries.saturating_sub(1));
        }
        best.map_or(Outcome::Gone, |best| Outcome::Found(best.index))
    }

    /// The match at this index, if it is one. With `over_zeros`, an `unread` of nothing but zeros fits anything.
    fn at(&mut self, target: &Target<'_>, index: usize, over_zeros: bool) -> Option<Match> {
        let Target { piece, sides: [left, right], is_edited } = *target;
        let (bytes, unread) = (self.space.bytes(piece), &piece.rare().unread);
        if self.host.is_none() && !target.piece.is_inside_at(index) {
            return None;
        }
        let (before, rest) = self.bytes.split_at_checked(index)?;
        let (here, after) = rest.split_at_checked(bytes.len())?;
        let mut equal = 0;
        let agrees = firm_parts(bytes.len(), unread).all(|part| {
            let same =
                here[part.clone()].iter().zip(&bytes[part.clone()]).take_while(|(a, b)| a == b).count();
            equal += same;
            same == part.len()
        });
        if !agrees {
            self.tries = self.tries.saturating_sub(equal);
            let blank = self.unread.get(self.unread.partition_point(|part| part.range.end <= index));
            let covers = |part: &&Unread| part.range.start <= index && index + bytes.len() <= part.range.end;
            blank.filter(|part| over_zeros && part.was.is_none() && is_edited).filter(covers)?;
        }
        let sides = [compare(left.iter().rev(), before.iter().rev()), compare(right.iter(), after.iter())];
        let is_likely = sides.iter().any(|&(misses, total)| 2 * misses < total);
        self.tries = self.tries.saturating_sub(equal / 16 + SURROUNDING);
        (is_likely || !is_edited).then_some(Match { index, misses: sides[0].0 + sides[1].0, is_likely })
    }
}

/// The weight of the `old` bytes that differ, and of all. The nearest weigh the most.
fn compare<'b>(old: impl Iterator<Item = &'b u8>, mut new: impl Iterator<Item = &'b u8>) -> (usize, usize) {
    old.zip((1..=SURROUNDING).rev()).fold((0, 0), |(misses, total), (byte, weight)| {
        (misses + if new.next() == Some(byte) { 0 } else { weight }, total + weight)
    })
}
