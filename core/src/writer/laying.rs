//! Having the pieces of a complete space laid out, and learning their offsets from that.

use super::Writer;
use super::placed::start_for;
use super::region::SWALLOWS;
use crate::ErrorKind;
use crate::layout::Note;
use crate::place::{Anchor, Before, Piece, Plan, Space, Store};

/// After this many attempts regions stop sharing bytes, since that can undo itself for ever.
const SHARING_PASSES: usize = 12;

/// In this many attempts a piece may be moved just to see what moves with it.
const PROBING_PASSES: usize = 4;

impl Writer<'_> {
    /// Lays out `out[start..]` with the pieces of the current space, whose `unread` runs start at `first_unread`.
    pub(super) fn place_pieces(&mut self, start: usize, first_unread: usize, saved: Option<Note<'_>>) {
        let (unread, most_zeros) = (self.take_unread(first_unread, start), self.allowance());
        let (mut all, is_closed) = (core::mem::take(&mut self.pieces), self.seal.is_some());
        let (share, provisional) = (self.attempt < SHARING_PASSES, self.guesses.get_mut().wrong);
        let (mut out, before) = (core::mem::take(self.out.vec()), Before::of(saved));
        let Store { image, others, size, mut hosts_of_hollows } = core::mem::take(&mut self.store);
        hosts_of_hollows.sort_unstable();
        let (main, unread, pieces, others) =
            (&out[start..], &unread[..], &all[self.first_piece..], &others[..]);
        let hosts_of_hollows = &hosts_of_hollows[..];
        let mut space = Space {
            main,
            unread,
            is_closed,
            pieces,
            hosts_of_hollows,
            image,
            others,
            before,
            share,
            provisional,
            most_zeros,
        };
        let mut plan = space.lay_out();
        let image = plan.image.take().unwrap_or_else(|| core::mem::take(&mut space.image.bytes));
        plan.resized.sort_unstable();
        for host in space.hosts_of_hollows.iter().copied().map(Some).chain([None]) {
            let (offset, (bytes, unread)) =
                (host.map_or(0, |piece| plan.offsets[piece]), space.hollows_of(host));
            for part in unread {
                let resized = plan.resized.binary_search_by_key(&part.number, |&(number, _)| number);
                let size = resized.map_or(part.range.len(), |place| plan.resized[place].1);
                let found =
                    image.get(offset.saturating_add(part.range.start)..).and_then(|rest| rest.get(..size));
                let written = bytes.get(part.range.clone()).unwrap_or_default();
                self.check_filling(part, written, found.unwrap_or(written));
            }
        }
        drop(space);
        self.split_off -= size;
        let end = image.len();
        if start == 0 {
            out = image;
        } else {
            out.truncate(start);
            out.extend_from_slice(&image);
        }
        *self.out.vec() = out;
        self.adopt(plan, pieces, end);
        all.truncate(self.first_piece);
        self.pieces = all;
    }

    /// Sets the offsets that a layout has chosen, and complains of its faults.
    fn adopt(&mut self, mut plan: Plan, pieces: &[Piece], end: usize) {
        if !plan.is_unmoved && self.attempt < PROBING_PASSES {
            for owner in pieces
                .iter()
                .filter(|piece| !piece.bytes.is_empty())
                .filter_map(|piece| piece.rare().may_follow)
            {
                if let (Anchor::Free { scale, .. }, offset) = (pieces[owner].anchor, &mut plan.offsets[owner])
                    && *offset as i128 == pieces[owner].wanted
                {
                    let next = offset.saturating_add(start_for(scale.saturating_abs()));
                    *offset = pieces[owner].field_value(next).map_or(*offset, |_| next);
                }
            }
        }
        for (piece, &offset) in pieces.iter().zip(&plan.offsets) {
            if let (Anchor::Free { slot, .. }, Some(value)) = (piece.anchor, piece.field_value(offset)) {
                self.set(slot, value);
            }
            if let Some((_, ticket)) =
                piece.rare().reaches_end.filter(|(size, _)| offset.saturating_add(*size) != end)
            {
                self.complain(ticket, ErrorKind::Inconsistent, SWALLOWS);
            }
        }
        self.moved.append(&mut plan.moved);
        if let Some(fault) = plan.fault {
            // The layout's own fault is the cause of any other.
            self.complaint = None;
            let ticket = pieces.get(fault.piece).map_or(usize::MAX, |piece| piece.ticket);
            self.complain(ticket, fault.kind, fault.message);
        }
    }
}
