//! Copying everything to its place, and checking that each piece can be found and read there.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ops::Range;

use super::follow::{Outcome, follow};
use super::piece::firm_parts;
use super::{Fault, Gap, Host, Piece, Plan, Space, sort};
use crate::budget::{OVER_BUDGET, can_allocate};
use crate::error::Quoted;
use crate::{ErrorKind, ops};

impl<'s> Space<'s> {
    /// Gives a plan its image, and its first fault.
    pub(super) fn paint(&mut self, mut plan: Plan, gaps: &[Gap<'_>]) -> Plan {
        let start = |host: Host| host.map_or(0, |piece| plan.offsets[piece]);
        let (mut end, mut given, mut stays, mut has_empties) = (0, 0, !self.image.is_painted, false);
        let mut cover =
            |offset: usize, size: usize| (end, given) = (offset.saturating_add(size).max(end), given + size);
        gaps.iter().for_each(|&(offset, bytes)| cover(offset, bytes.len()));
        cover(0, self.main.len());
        // What is not in the image yet: of that, the later wins.
        let mut parts = gaps.to_vec();
        for (index, (piece, &offset)) in self.pieces.iter().zip(&plan.offsets).enumerate() {
            cover(offset, piece.bytes.len());
            has_empties |= piece.until_next && piece.bytes.is_empty();
            if piece.bytes.is_in_image {
                stays &= piece.bytes.start == offset;
            } else {
                parts.extend(self.firm_bytes(Some(index), offset));
            }
        }
        parts.extend(self.firm_bytes(None, 0));
        let zeros = end.saturating_sub(given);
        // The image may be copied to the output.
        let room =
            if zeros > self.most_zeros { Err(OVER_BUDGET) } else { can_allocate(zeros.saturating_mul(2)) };
        if let Err(cause) = room {
            let piece = (0..self.pieces.len()).max_by_key(|&piece| plan.offsets[piece]).unwrap_or(0);
            let fault = Some(Fault { piece, kind: ErrorKind::Limit, message: format!("{cause}") });
            return Plan { image: Some(self.main.to_vec()), fault, resized: Vec::new(), ..plan };
        }
        let put = |image: &mut [u8], (offset, bytes): Gap<'_>| {
            image[offset..][..bytes.len()].copy_from_slice(bytes)
        };
        let image = if stays && parts.iter().all(|&(offset, bytes)| self.image.agrees(offset, bytes)) {
            self.image.bytes.resize(end, 0);
            self.image.is_painted = true;
            parts.into_iter().for_each(|part| put(&mut self.image.bytes, part));
            None
        } else {
            let mut image = vec![0; end];
            gaps.iter().for_each(|&gap| put(&mut image, gap));
            for host in (0..self.pieces.len()).map(Some).chain([None]) {
                match host.map(|piece| &self.pieces[piece]).filter(|piece| piece.bytes.is_in_image) {
                    Some(piece) => put(&mut image, (start(host), self.bytes(piece))),
                    None => self.firm_bytes(host, start(host)).for_each(|part| put(&mut image, part)),
                }
            }
            Some(image)
        };
        if has_empties {
            move_stranded_empties(self.pieces, &mut plan.offsets, end);
        }
        let fault = plan.fault.take().or_else(|| {
            plan.offsets.iter().enumerate().find_map(|(piece, &offset)| {
                let (kind, message) = self.fault_of(piece, offset, image.as_deref())?;
                Some(Fault { piece, kind, message })
            })
        });
        Plan { image, fault, ..plan }
    }

    /// The bytes of a host that is not in the image, around its unread parts, if it lies at `offset`.
    fn firm_bytes(&self, host: Host, offset: usize) -> impl Iterator<Item = Gap<'s>> + use<'s> {
        let (bytes, unread) = self.hollows_of(host);
        firm_parts(bytes.len(), unread).map(move |part| (offset.saturating_add(part.start), &bytes[part]))
    }

    #[inline]
    fn fault_of(&self, index: usize, offset: usize, image: Option<&[u8]>) -> Option<(ErrorKind, String)> {
        let piece = &self.pieces[index];
        let (is_in_place, image) =
            (image.is_none() && piece.bytes.is_in_image, image.unwrap_or(&self.image.bytes));
        if let (Some(format), None) = (piece.field(), piece.field_value(offset)) {
            let message = format!("it would lie at offset {offset}, which its `{format}` field cannot say");
            return Some((ErrorKind::OutOfRange, message));
        }
        if !piece.is_inside_at(offset) {
            return Some((
                ErrorKind::Inconsistent,
                format!("it would lie at offset {offset}, outside what it must be in"),
            ));
        }
        if piece.rare().multiple > 1
            && piece.was.as_ref().is_none_or(|was| was.start != offset)
            && offset as i128 % piece.rare().multiple != 0
        {
            return Some((
                ErrorKind::Inconsistent,
                format!("it would lie at offset {offset}, which is no multiple of {}", piece.rare().multiple),
            ));
        }
        // Only a piece that was written for this offset has its final bytes and size.
        let differs =
            |part: Range<usize>| image[offset..].get(part.clone()) != Some(&self.bytes(piece)[part]);
        if !is_in_place
            && piece.size_at(offset) == piece.bytes.len()
            && firm_parts(piece.bytes.len(), &piece.rare().unread).any(differs)
        {
            let advice = match follow(self, &[index], true).pop().map(|followed| followed.outcome) {
                Some(Outcome::Found(found)) if found != offset => {
                    format!("; its bytes are now at offset {found}")
                }
                Some(Outcome::Gone) => "; make the same change in the field that they are a part of".into(),
                _ => String::new(),
            };
            let message = format!("it must lie at offset {offset}, where other bytes are{advice}");
            return Some((ErrorKind::Inconsistent, message));
        }
        let needles = piece
            .rare()
            .found_by
            .as_ref()
            .filter(|needles| ops::find_last(image, needles) != Some(offset))?;
        let needle = needles.first()?;
        Some((
            ErrorKind::Inconsistent,
            format!("it is found by the last {}, which is elsewhere", Quoted(needle)),
        ))
    }
}

/// An empty `until next` region must share its offset with a later one, or lie at the end.
fn move_stranded_empties(pieces: &[Piece], offsets: &mut [usize], end: usize) {
    let mut full = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        if piece.until_next && !piece.bytes.is_empty() {
            full.push([offsets[index], index, 0]);
        }
    }
    sort(&mut full);
    for (index, piece) in pieces.iter().enumerate() {
        if piece.until_next && piece.bytes.is_empty() && piece.is_free() {
            let later = full.get(full.partition_point(|&other| other < [offsets[index], index, 0]));
            if later.is_none_or(|later| later[0] != offsets[index]) {
                offsets[index] = end;
            }
        }
    }
}
