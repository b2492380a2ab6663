//! Laying a space out anew: first the space itself, and then each `unread` in it, with the pieces that it holds.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::board::{Board, without_zeros};
use super::follow::{self, Followed, Outcome};
use super::units::{self, Lead, Unit};
use super::{Fault, Gap, Host, Plan, Space, Unread, clamp, sort};
use crate::ErrorKind;

/// How many of the `unread`s around a piece are looked at, which keeps the work linear.
const NESTING_REACH: usize = 16;

/// One `unread`, and the pieces that lie in it.
struct Hollow<'s> {
    host: Host,
    unread: &'s Unread,
    members: Vec<usize>,
}

struct Arranging<'a, 's> {
    space: &'a Space<'s>,
    share: bool,
    board: Board<'s>,
    /// Where each piece belongs in the old order; the largest number for one that goes last.
    starts: Vec<usize>,
    plan: Plan,
    /// The pieces that have outgrown an `unread` of a fixed size.
    evicted: Vec<usize>,
}

/// A plan with no image yet, and all unexplained bytes as they lie in it.
pub(super) fn arrange<'s>(space: &Space<'s>, share: bool) -> (Plan, Vec<Gap<'s>>) {
    let mut is_evicted = vec![false; space.pieces.len()];
    loop {
        let mut starts = Vec::with_capacity(space.pieces.len());
        for (piece, &is_evicted) in space.pieces.iter().zip(&is_evicted) {
            let start = piece.was.as_ref().filter(|_| !is_evicted).map(|was| was.start);
            starts.push(start.or(piece.precedes.map(|outer| starts[outer])).unwrap_or(usize::MAX));
        }
        let (board, plan, evicted) = (Board::new(space.pieces), Plan::default(), Vec::new());
        let mut this = Arranging { space, share, board, starts, plan, evicted };
        this.all(&is_evicted);
        if this.evicted.is_empty() {
            let Board { offsets, gaps, moved, .. } = this.board;
            return (Plan { offsets, moved, ..this.plan }, gaps);
        }
        this.evicted.iter().for_each(|&piece| is_evicted[piece] = true);
    }
}

impl<'s> Arranging<'_, 's> {
    fn all(&mut self, is_evicted: &[bool]) {
        let space = self.space;
        let (mut hollows, outside) = hollows(space, is_evicted);
        let mut outside = self.without_followers(outside, true);
        if space.is_closed {
            let (mut homeless, given): (Vec<_>, Vec<_>) = outside
                .iter()
                .partition(|&&piece| space.pieces[piece].is_free() && !space.pieces[piece].bytes.is_empty());
            let is_last = |hollow: &&mut Hollow<'_>| hollow.unread.range.end == space.main.len();
            let last = hollows[..space.unread.len()].last_mut().filter(is_last);
            if let Some(last) = last.filter(|last| last.unread.stretches) {
                last.members.append(&mut homeless);
            } else if self.share {
                homeless = self.find_anywhere(&homeless);
            }
            outside = [given, homeless].concat();
            outside.sort_unstable();
        }
        let main = Unit::new(Lead::Main, space.main, 0..space.before.main.unwrap_or(0));
        let pieces = (space.pieces, &self.starts[..]);
        self.board.fill(
            &units::in_old_order(Some(main), pieces, &outside, &space.before.gaps, self.share),
            0,
            0,
        );

        // A host was larger than what it holds, so this gives each its place before its own turn.
        let size = |host: Host| {
            host.map_or(usize::MAX, |piece| space.pieces[piece].was.as_ref().map_or(0, |was| was.len()))
        };
        let mut order: Vec<_> =
            hollows.iter().enumerate().map(|(index, hollow)| [!size(hollow.host), index, 0]).collect();
        sort(&mut order);
        order.into_iter().for_each(|[_, index, _]| self.hollow(&hollows[index]));
    }

    /// Attaches the pieces whose bytes are still a part of something larger, and returns the others.
    fn without_followers(&mut self, mut members: Vec<usize>, with_main: bool) -> Vec<usize> {
        if !self.share || members.is_empty() {
            return members;
        }
        let (pieces, mut attached) = (self.space.pieces, Vec::new());
        for Followed { piece, host, outcome } in follow::follow(self.space, &members, with_main) {
            let can_move =
                pieces[piece].is_free() && !pieces[piece].until_next && pieces[piece].found_by.is_none();
            match outcome {
                _ if !can_move => {}
                Outcome::Found(index) => {
                    self.board.attach(piece, host, index as i128);
                    attached.push(piece);
                }
                Outcome::Gone if host.is_none() => self.starts[piece] = usize::MAX,
                Outcome::Gone => {}
                Outcome::GivenUp => self.fault(piece, ErrorKind::Limit, TOO_MUCH.into()),
            }
        }
        attached.sort_unstable();
        members.retain(|piece| attached.binary_search(piece).is_err());
        members
    }

    /// Attaches the pieces whose bytes are anywhere in what was written in order, and returns the others.
    fn find_anywhere(&mut self, pieces: &[usize]) -> Vec<usize> {
        let mut lost = Vec::new();
        for Followed { piece, outcome, .. } in follow::find_anywhere(self.space, pieces) {
            match outcome {
                Outcome::Found(index) => self.board.attach(piece, None, index as i128),
                Outcome::Gone => self.fault(piece, ErrorKind::Inconsistent, NOWHERE.into()),
                Outcome::GivenUp => self.fault(piece, ErrorKind::Limit, TOO_MUCH.into()),
            }
            lost.extend((!matches!(outcome, Outcome::Found(_))).then_some(piece));
        }
        lost
    }

    fn hollow(&mut self, Hollow { host, unread, members }: &Hollow<'s>) {
        let (space, size) = (self.space, unread.range.len());
        let bytes = space.host(*host).0;
        let start = host.map_or(0, |piece| self.board.offsets[piece]).saturating_add(unread.range.start);
        let origin = unread.origin(bytes).unwrap_or(start as i128);
        // In an `unread` that has grown at its front, the zeros before the old start have no old offset.
        let parts = unread.own_parts(bytes, &space.before).into_iter().map(|(index, bytes)| {
            let skipped = clamp(-origin - index as i128).min(bytes.len());
            (clamp(origin + index as i128), &bytes[skipped..])
        });
        let mut gaps: Vec<Gap<'s>> = parts.collect();
        let (members, mark) = (self.without_followers(members.clone(), false), self.board.mark());
        let mut end = start;
        for _ in ["with the zeros", "without them"] {
            self.board.go_back(&mark);
            let units = units::in_old_order(None, (space.pieces, &self.starts), &members, &gaps, self.share);
            end = self.board.fill(&units, start, start as i128 - origin);
            if unread.stretches || end - start <= size {
                if unread.stretches && end - start != size {
                    self.plan.resized.push((unread.number, end - start));
                }
                return;
            }
            gaps.iter_mut().for_each(|gap| *gap = without_zeros(*gap));
        }
        let free = members.iter().copied().filter(|&piece| space.pieces[piece].is_free());
        let has_grown = |&piece: &usize| {
            space.pieces[piece].was.as_ref().is_none_or(|was| was.len() < space.pieces[piece].bytes.len())
        };
        let mut culprits: Vec<_> = free.clone().filter(has_grown).collect();
        if culprits.is_empty() {
            culprits.extend(free);
        }
        if !unread.is_rest && !culprits.is_empty() {
            self.evicted.append(&mut culprits);
        } else if let Some(&piece) = culprits.first().or(members.first()) {
            let message = format!("the region that holds it has a fixed size, {} short", end - start - size);
            self.fault(piece, ErrorKind::Inconsistent, message);
        }
    }

    fn fault(&mut self, piece: usize, kind: ErrorKind, message: String) {
        self.plan.fault.get_or_insert(Fault { piece, kind, message });
    }
}

const NOWHERE: &str = "the other fields take up the whole file, and none of them has these bytes; \
    make the same change in the field that they are a part of";

const TOO_MUCH: &str = "too much has moved to find these bytes again in the field that they are a part of; \
    make the edit in smaller steps";

/// Every `unread`, those written in order first, and the pieces that lie in none.
fn hollows<'s>(space: &Space<'s>, is_evicted: &[bool]) -> (Vec<Hollow<'s>>, Vec<usize>) {
    let of_host =
        |host| space.host(host).1.iter().map(move |unread| Hollow { host, unread, members: Vec::new() });
    let mut hollows: Vec<_> = space.hosts().flat_map(of_host).collect();
    let old_size = |host: Host| match host {
        Some(piece) => space.pieces[piece].was.as_ref().map_or(0, |was| was.len()),
        None => usize::MAX,
    };
    // Rows of old ranges, outer ones first: the `unread`s that held something, and then the pieces.
    let (mut rows, mut by_region, first_piece) = (Vec::new(), Vec::new(), hollows.len());
    for (index, Hollow { host, unread, .. }) in hollows.iter().enumerate() {
        if let Some(was) = unread.was.as_ref().filter(|was| !space.before.lent_parts(was).is_empty()) {
            rows.push([was.start, !was.end, index]);
            by_region.extend((unread.is_rest && old_size(*host) > 0).then_some([
                unread.region as usize,
                index,
                0,
            ]));
        }
    }
    let mut homes = vec![None; space.pieces.len()];
    if !rows.is_empty() {
        sort(&mut by_region);
        for (index, piece) in space.pieces.iter().enumerate().filter(|&(index, _)| !is_evicted[index]) {
            if let Some(was) = &piece.was {
                rows.push([was.start, !was.end, first_piece + index]);
            } else if piece.is_loose() {
                let found = by_region.binary_search_by_key(&(piece.region as usize), |row| row[0]);
                homes[index] = found.ok().map(|place| by_region[place][1]);
            }
        }
    }
    sort(&mut rows);
    let mut open = Vec::<(usize, usize)>::new();
    for [start, end, index] in rows {
        while open.pop_if(|(_, end)| *end < start).is_some() {}
        let Some(piece) = index.checked_sub(first_piece) else {
            open.push((index, !end));
            continue;
        };
        let around = open.iter().rev().take(NESTING_REACH);
        let mut around =
            around.filter(|&&(hollow, last)| !end <= last && old_size(hollows[hollow].host) > !end - start);
        // A copied item has its original's offsets, and belongs in its own region.
        let own =
            around.clone().find(|&&(hollow, _)| hollows[hollow].unread.region == space.pieces[piece].region);
        homes[piece] = around.next().map(|first| {
            own.filter(|own| hollows[own.0].unread.was == hollows[first.0].unread.was).unwrap_or(first).0
        });
    }
    let mut outside = Vec::new();
    for (piece, home) in homes.into_iter().enumerate() {
        home.map_or(&mut outside, |hollow| &mut hollows[hollow].members).push(piece);
    }
    (hollows, outside)
}
