//! Laying a space out anew: first the space itself, and then each `unread` in it, with the pieces that it holds.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::board::{Board, without_zeros};
use super::follow::{self, Followed, Outcome};
use super::hollows::{Hollow, hollows};
use super::units::{self, Lead, Unit};
use super::{Fault, Gap, Host, Piece, Plan, Space, clamp, sort};
use crate::ErrorKind;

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
        // These cannot follow what was written in order, so they must be a part of it.
        let is_homeless = |piece: &Piece| {
            piece.is_free() && !piece.bytes.is_empty() && (space.is_closed || piece.rare().inside.is_some())
        };
        let (mut homeless, given): (Vec<usize>, Vec<usize>) =
            outside.iter().partition(|&&piece| is_homeless(&space.pieces[piece]));
        if !homeless.is_empty() {
            let is_open_end = |Hollow { unread, .. }: &&mut Hollow<'_>| {
                space.is_closed && unread.stretches && !unread.is_pool && unread.range.end == space.main.len()
            };
            if let Some(last) = hollows[..space.unread.len()].last_mut().filter(is_open_end) {
                last.members
                    .extend(homeless.extract_if(.., |piece| space.pieces[*piece].rare().inside.is_none()));
            }
            if self.share {
                homeless = self.find_anywhere(&homeless);
            }
            outside = [given, homeless].concat();
            outside.sort_unstable();
        }
        let gaps = without_padding(space, &outside, space.before.gaps.clone());
        let main = Unit::new(Lead::Main, space.main, 0..space.before.main.unwrap_or(0));
        let pieces = (space, &self.starts[..]);
        self.board.fill(&units::in_old_order(Some(main), pieces, &outside, &gaps, self.share), 0, 0);

        // A host was larger than what it holds, so this gives each its place before its own turn.
        let size = |host: Host| {
            host.map_or(usize::MAX, |piece| space.pieces[piece].was.as_ref().map_or(0, |was| was.len()))
        };
        let row = |(index, hollow): (usize, &Hollow<'_>)| {
            [usize::from(!hollow.unread.is_pool), !size(hollow.host), index]
        };
        let mut order: Vec<_> = hollows.iter().enumerate().map(row).collect();
        sort(&mut order);
        order.into_iter().for_each(|[.., index]| self.hollow(&hollows[index]));
        let has_moved = |hollow: &Hollow<'_>| self.start_of(hollow) as u64 != hollow.unread.region;
        self.plan.is_stale = hollows.iter().any(|hollow| hollow.unread.is_pool && has_moved(hollow));
    }

    fn start_of(&self, Hollow { host, unread, .. }: &Hollow<'_>) -> usize {
        host.map_or(0, |piece| self.board.offsets[piece]).saturating_add(unread.range.start)
    }

    /// Attaches each new or changed entry of a pool to one that ends with the same bytes, and returns the others.
    fn without_tails(&mut self, members: Vec<usize>) -> Vec<usize> {
        let (space, pieces) = (self.space, self.space.pieces);
        let is_changed = |piece: &Piece| piece.was.as_ref().is_none_or(|was| was.len() != piece.bytes.len());
        let can_share = |piece: &Piece| {
            piece.is_loose()
                && !piece.bytes.is_empty()
                && piece.rare().unread.is_empty()
                && piece.rare().aligns.is_empty()
        };
        let (mut sharers, mut left): (Vec<usize>, _) =
            members.iter().partition(|&&piece| self.share && can_share(&pieces[piece]));
        if !sharers.iter().any(|&piece| is_changed(&pieces[piece])) {
            left.append(&mut sharers);
        }
        // Backwards, a tail is a prefix, and sorts right after the longer entries that have it.
        sharers.sort_by(|&a, &b| {
            let (a, b) = (&pieces[a], &pieces[b]);
            space
                .bytes(b)
                .iter()
                .rev()
                .cmp(space.bytes(a).iter().rev())
                .then(is_changed(a).cmp(&is_changed(b)))
        });
        let mut last_host = None;
        for index in sharers {
            let piece = &pieces[index];
            let distance =
                |host: &Piece| Some(space.bytes(host).strip_suffix(space.bytes(piece))?.len() as i128);
            let fits = last_host.filter(|_| is_changed(piece)).and_then(|host: usize| {
                distance(&pieces[host]).filter(|&distance| piece.can_follow(&pieces[host], distance))
            });
            match fits {
                Some(distance) => self.board.attach(index, last_host, distance),
                None => {
                    last_host = Some(index);
                    left.push(index);
                }
            }
        }
        left.sort_unstable();
        left
    }

    /// Attaches the pieces whose bytes are still a part of something larger, and returns the others.
    fn without_followers(&mut self, mut members: Vec<usize>, with_main: bool) -> Vec<usize> {
        if !self.share || members.is_empty() {
            return members;
        }
        let (pieces, mut attached) = (self.space.pieces, Vec::new());
        for Followed { piece, host, outcome } in follow::follow(self.space, &members, with_main) {
            let can_move = pieces[piece].is_free()
                && !pieces[piece].until_next
                && pieces[piece].rare().found_by.is_none()
                && !pieces[piece].is_apart;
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

    fn hollow(&mut self, hollow @ Hollow { host, unread, members }: &Hollow<'s>) {
        let (space, size) = (self.space, unread.range.len());
        let bytes = space.hollows_of(*host).0;
        // The offsets of a pool's entries count from where it was written for.
        let start = if unread.is_pool { unread.region as usize } else { self.start_of(hollow) };
        let origin = unread.origin(bytes).unwrap_or(start as i128);
        // In an `unread` that has grown at its front, the zeros before the old start have no old offset.
        let parts = unread.own_parts(bytes, &space.before).into_iter().map(|(index, bytes)| {
            let skipped = clamp(-origin - index as i128).min(bytes.len());
            (clamp(origin + index as i128), &bytes[skipped..])
        });
        let mut gaps = without_padding(space, members, parts.collect());
        let members = self.without_followers(members.clone(), false);
        let (members, mark) =
            (if unread.is_pool { self.without_tails(members) } else { members }, self.board.mark());
        let mut end = start;
        for _ in ["with the zeros", "without them"] {
            self.board.go_back(&mark);
            let units = units::in_old_order(None, (space, &self.starts), &members, &gaps, self.share);
            end = self.board.fill(&units, start, start as i128 - origin);
            let given = members.iter().filter(|&&piece| unread.is_pool && !space.pieces[piece].is_free());
            end = given
                .map(|&piece| self.board.offsets[piece].saturating_add(space.pieces[piece].bytes.len()))
                .fold(end, usize::max);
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

/// The gaps that are more than the zeros before a piece with an `align` of its own, which gets those anew.
fn without_padding<'s>(space: &Space<'s>, members: &[usize], mut gaps: Vec<Gap<'s>>) -> Vec<Gap<'s>> {
    let aligned = members
        .iter()
        .map(|&piece| &space.pieces[piece])
        .filter(|piece| piece.is_free() && piece.rare().multiple > 1);
    let mut aligned: Vec<_> = aligned
        .filter_map(|piece| Some([piece.was.as_ref()?.start, clamp(piece.rare().multiple), 0]))
        .collect();
    sort(&mut aligned);
    gaps.retain(|&(start, bytes)| {
        let end = start.saturating_add(bytes.len());
        let next = aligned[..aligned.partition_point(|row| row[0] <= end)].last();
        !next.is_some_and(|&[start, multiple, _]| {
            start == end && bytes.len() < multiple && bytes.iter().all(|&byte| byte == 0)
        })
    });
    gaps
}

const NOWHERE: &str =
    "these bytes can only be a part of another field, which does not have them; make the same change there";

const TOO_MUCH: &str = "too much has moved to find these bytes again in the field that they are a part of; \
    make the edit in smaller steps";
