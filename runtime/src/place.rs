//! Laying out the regions that `at` places.
//!
//! If nothing has changed size and regions that shared bytes still agree, all stay where they were. Otherwise
//! they are put one after another, in their old order with the gaps between them, and new ones last. A file that
//! is found from its end is written the other way round: there, a new region goes before the one that it is met in.

mod sequence;

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ops::Range;

use crate::budget::{OVER_BUDGET, can_allocate};
use crate::error::Quoted;
use crate::int::IntFormat;
use crate::layout::Note;
use crate::{ErrorKind, ops};

/// The bytes of one `at` block, and what limits its place.
pub(crate) struct Piece {
    pub(crate) bytes: Vec<u8>,
    /// The parts of them that give way to other bytes.
    pub(crate) unread: Vec<Range<usize>>,
    pub(crate) anchor: Anchor,
    /// The offset that it was written for: given, or guessed.
    pub(crate) wanted: i128,
    /// Where it was read from.
    pub(crate) was: Option<Range<usize>>,
    /// Whether it must be followed directly by the next such piece, or by the end.
    pub(crate) until_next: bool,
    /// Whether the offset that it was written for is that of the next in its list.
    pub(crate) has_no_room: bool,
    /// If it reads to the end of the space: after how many of its bytes, and the ticket of that place.
    pub(crate) reaches_end: Option<(usize, usize)>,
    /// The bytes of its `at last`.
    pub(crate) found_by: Option<Vec<u8>>,
    /// The piece that it is met in, if that is an `at last` or is met in one.
    pub(crate) precedes: Option<usize>,
    /// How many pieces had been started when it ended.
    pub(crate) ended: usize,
    pub(crate) first_align: Option<FirstAlign>,
    pub(crate) ticket: usize,
}

/// What decides a piece's offset.
#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    /// The value or the spec.
    Fixed,
    /// The layout, which then sets the field in `field * scale + base`.
    Free { slot: usize, format: IntFormat, scale: i128, base: i128, shuns_zero: bool },
    /// An earlier piece that uses the same field.
    Tied { owner: usize, distance: i128 },
}

/// The first `align` in a piece, which makes its size depend on its offset.
#[derive(Clone, Copy)]
pub(crate) struct FirstAlign {
    pub(crate) position: u64,
    pub(crate) to: i128,
    pub(crate) padding: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Options<'o> {
    /// The parts of what was written in order that give way to pieces.
    pub(crate) unread: &'o [Range<usize>],
    /// Whether pieces may go on sharing bytes.
    pub(crate) share: bool,
    /// Whether the bytes hold wrong guesses, so that their disagreeing means nothing yet.
    pub(crate) provisional: bool,
    /// How many bytes the image may have beyond those given.
    pub(crate) most_zeros: usize,
}

/// A layout, which is only a best effort if it has a fault.
pub(crate) struct Plan {
    pub(crate) image: Vec<u8>,
    pub(crate) offsets: Vec<usize>,
    pub(crate) fault: Option<Fault>,
}

pub(crate) struct Fault {
    pub(crate) piece: usize,
    pub(crate) kind: ErrorKind,
    pub(crate) message: String,
}

/// Bytes that nothing read, and their offset.
type Gap<'g> = (usize, &'g [u8]);

impl Piece {
    pub(crate) fn new(anchor: Anchor, wanted: i128, was: Option<Range<usize>>, ticket: usize) -> Self {
        let (reaches_end, found_by, first_align) = (None, None, None);
        Self {
            bytes: Vec::new(),
            unread: Vec::new(),
            anchor,
            wanted,
            was,
            until_next: false,
            has_no_room: false,
            reaches_end,
            found_by,
            precedes: None,
            ended: 0,
            first_align,
            ticket,
        }
    }

    /// What the field of a free piece must hold for `offset`, if it can.
    pub(crate) fn field_value(&self, offset: usize) -> Option<i128> {
        let Anchor::Free { format, scale, base, .. } = self.anchor else { return None };
        ops::unscale(offset as i128, scale, base).filter(|&value| format.fits(value))
    }

    /// Its size once it is written for `offset`. Foreseeing this saves a pass for each aligned piece.
    fn size_at(&self, offset: usize) -> usize {
        let Some(FirstAlign { position, to, padding }) = self.first_align else { return self.bytes.len() };
        let moved = position.wrapping_sub(self.wanted as u64).wrapping_add(offset as u64);
        self.bytes.len().saturating_sub(padding).saturating_add(ops::padding(moved, to).unwrap_or(0))
    }
}

/// Lays out what was written in order (`main`), the pieces, and the gaps of the space's note.
pub(crate) fn lay_out(main: &[u8], pieces: &[Piece], note: Option<&Note>, options: Options<'_>) -> Plan {
    let (main_was, gaps) = note.map_or((None, Vec::new()), |note| (note.size(0), gaps_of(note)));
    if let Some(offsets) = old_offsets(main.len(), main_was, pieces, &gaps) {
        let plan = paint(main, pieces, offsets, &gaps, options);
        if plan.fault.is_none() || options.provisional {
            return plan;
        }
    }
    let attempt = |share| {
        let (offsets, gaps) = sequence::arrange(main, main_was, pieces, &gaps, share);
        paint(main, pieces, offsets, &gaps, options)
    };
    options.share.then(|| attempt(true)).filter(|plan| plan.fault.is_none()).unwrap_or_else(|| attempt(false))
}

fn gaps_of(note: &Note) -> Vec<Gap<'_>> {
    let mut bytes = &note.bytes[..];
    let gap = |index| Some((note.size(index)?, bytes.split_off(..note.size(index + 1)?)?));
    (1..note.numbers.len()).step_by(2).map_while(gap).collect()
}

// Here and below, all that is sorted is pairs of `usize`, so that every user compiles one sort and no set.
/// Where the pieces were, if all are still there, and as large as they were.
fn old_offsets(
    main: usize,
    main_was: Option<usize>,
    pieces: &[Piece],
    gaps: &[Gap<'_>],
) -> Option<Vec<usize>> {
    let (mut offsets, mut ranges, mut starts) = (Vec::<usize>::new(), Vec::new(), Vec::new());
    for piece in pieces {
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
        ranges.push((was.start, was.end));
        // A copied item has its original's place, which `until next` regions share only if their lists differ. That
        // shows when each was written for that place, and its list gave it room there.
        if piece.until_next && !was.is_empty() {
            starts.push((was.start, usize::from(piece.wanted == bound_to && !piece.has_no_room)));
        }
    }
    starts.sort_unstable();
    let distinct = starts.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].1 == 1);
    for &(start, bytes) in gaps {
        ranges.push((start, start.saturating_add(bytes.len())));
    }
    ranges.sort_unstable();
    ranges.iter().try_fold(main, |covered, &(start, end)| (start <= covered).then_some(covered.max(end)))?;
    (distinct && main_was == Some(main)).then_some(offsets)
}

/// Copies everything to its place, and checks that each piece can be found and read there.
fn paint(
    main: &[u8],
    pieces: &[Piece],
    mut offsets: Vec<usize>,
    gaps: &[Gap<'_>],
    options: Options<'_>,
) -> Plan {
    let placed = || offsets.iter().copied().zip(pieces.iter().map(|piece| &piece.bytes[..]));
    let parts = || gaps.iter().copied().chain(placed()).chain([(0, main)]);
    let end = parts().map(|(offset, bytes)| offset.saturating_add(bytes.len())).max().unwrap_or(0);
    let zeros = end.saturating_sub(parts().map(|(_, bytes)| bytes.len()).sum());
    // The image is made, and then copied to the output.
    let room =
        if zeros > options.most_zeros { Err(OVER_BUDGET) } else { can_allocate(zeros.saturating_mul(2)) };
    if let Err(cause) = room {
        let farthest = (0..pieces.len()).max_by_key(|&piece| offsets[piece]);
        let fault =
            farthest.map(|piece| Fault { piece, kind: ErrorKind::Limit, message: format!("{cause}") });
        return Plan { image: main.to_vec(), offsets, fault };
    }
    let mut image = vec![0; end];
    for (offset, bytes) in parts() {
        image[offset..][..bytes.len()].copy_from_slice(bytes);
    }
    if !options.unread.is_empty() || pieces.iter().any(|piece| !piece.unread.is_empty()) {
        let placed =
            offsets.iter().zip(pieces).map(|(&offset, piece)| (offset, &piece.bytes[..], &piece.unread[..]));
        for (offset, bytes, unread) in placed.chain([(0, main, options.unread)]) {
            for part in firm_parts(bytes.len(), unread) {
                image[offset..][part.clone()].copy_from_slice(&bytes[part]);
            }
        }
    }
    move_stranded_empties(pieces, &mut offsets, end);
    let fault = pieces.iter().zip(&offsets).enumerate().find_map(|(index, (piece, &offset))| {
        let (kind, message) = fault_of(piece, offset, &image)?;
        Some(Fault { piece: index, kind, message })
    });
    Plan { image, offsets, fault }
}

/// The ranges of `size` bytes that lie around the unread ones.
fn firm_parts(size: usize, unread: &[Range<usize>]) -> impl Iterator<Item = Range<usize>> {
    let starts = [0].into_iter().chain(unread.iter().map(|range| range.end));
    starts.zip(unread.iter().map(|range| range.start).chain([size])).map(|(start, end)| start..end)
}

/// An empty `until next` region must share its offset with a later one, or lie at the end.
fn move_stranded_empties(pieces: &[Piece], offsets: &mut [usize], end: usize) {
    let mut full = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        if piece.until_next && !piece.bytes.is_empty() {
            full.push((offsets[index], index));
        }
    }
    full.sort_unstable();
    for (index, piece) in pieces.iter().enumerate() {
        if piece.until_next && piece.bytes.is_empty() && matches!(piece.anchor, Anchor::Free { .. }) {
            let later = full.get(full.partition_point(|&other| other < (offsets[index], index)));
            if later.is_none_or(|later| later.0 != offsets[index]) {
                offsets[index] = end;
            }
        }
    }
}

fn fault_of(piece: &Piece, offset: usize, image: &[u8]) -> Option<(ErrorKind, String)> {
    if let (Anchor::Free { format, .. }, None) = (piece.anchor, piece.field_value(offset)) {
        return Some((
            ErrorKind::OutOfRange,
            format!("it would lie at offset {offset}, which its `{format}` field cannot say"),
        ));
    }
    // Only a piece that was written for this offset has its final bytes and size.
    let differs = |part: Range<usize>| image[offset..].get(part.clone()) != Some(&piece.bytes[part]);
    if piece.size_at(offset) == piece.bytes.len() && firm_parts(piece.bytes.len(), &piece.unread).any(differs)
    {
        return Some((
            ErrorKind::Inconsistent,
            format!("it must lie at offset {offset}, where other bytes are"),
        ));
    }
    let needle = piece.found_by.as_ref().filter(|needle| ops::find_last(image, needle) != Some(offset))?;
    Some((ErrorKind::Inconsistent, format!("it is found by the last {}, which is elsewhere", Quoted(needle))))
}
