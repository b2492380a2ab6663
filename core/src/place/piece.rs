//! What the writer hands over to be laid out.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ops::Range;

use super::store::Stored;
use super::{Before, Gap, clamp};
use crate::int::{IntFormat, Order};
use crate::ops;

/// How far back a piece looks for a [`Rare`] to share.
const NEIGHBOURS: usize = 4;

/// The bytes of one `at` block, and what limits its place.
#[derive(Default)]
pub(crate) struct Piece {
    pub(crate) bytes: Stored,
    pub(crate) anchor: Anchor,
    /// The offset that it was written for: given, or guessed.
    pub(crate) wanted: i128,
    /// Where it was read from.
    pub(crate) was: Option<Range<usize>>,
    /// Where the `within` that it is met in starts.
    pub(crate) region: u64,
    /// Whether it must be followed directly by the next such piece, or by the end.
    pub(crate) until_next: bool,
    /// Whether the offset that it was written for is that of the next in its list.
    pub(crate) has_no_room: bool,
    /// Whether it must have bytes of its own.
    pub(crate) is_apart: bool,
    /// The piece that it is met in, if that is an `at last` or is met in one.
    pub(crate) precedes: Option<usize>,
    /// How many pieces had been started when it ended.
    pub(crate) ended: usize,
    pub(crate) ticket: usize,
    pub(crate) rare: Option<Rc<Rare>>,
}

/// What most pieces lack. There may be millions, so they do not carry it, and neighbours share equal ones.
#[derive(Clone, PartialEq)]
pub(crate) struct Rare {
    /// The parts of its bytes that give way to other bytes.
    pub(crate) unread: Vec<Unread>,
    /// If it reads to the end of the space: after how many of its bytes, and the ticket of that place.
    pub(crate) reaches_end: Option<(usize, usize)>,
    /// The bytes of its `at last`.
    pub(crate) found_by: Option<Vec<Vec<u8>>>,
    /// The free piece from which its given offset may count, while no pass has shown whether it does.
    pub(crate) may_follow: Option<usize>,
    pub(crate) aligns: Vec<Align>,
    /// What its `at` wants a new offset to be a multiple of, if that is above 1.
    pub(crate) multiple: i128,
    /// The field or the pool that its `at` wants it in, as that lies in this pass.
    pub(crate) inside: Option<Range<usize>>,
    /// How many runs of `unread` there had been when it started.
    pub(crate) unread_before: usize,
}

impl Rare {
    const NONE: Self = Self {
        unread: Vec::new(),
        reaches_end: None,
        found_by: None,
        may_follow: None,
        aligns: Vec::new(),
        multiple: 0,
        inside: None,
        unread_before: 0,
    };
}

/// What decides a piece's offset.
#[derive(Clone, Copy, Default)]
pub(crate) enum Anchor {
    /// The value or the spec.
    #[default]
    Fixed,
    /// The layout, which then sets the field in `field * scale + base`.
    Free { slot: usize, bits: u8, signed: bool, scale: i128, base: i128, shuns_zero: bool },
    /// An earlier piece: the two use the same field, or this one's offset counts from there.
    Tied { owner: usize, distance: i128 },
}

/// An `align` in a piece, which makes its size depend on its offset.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Align {
    /// Where in the piece it stands.
    pub(crate) index: usize,
    pub(crate) to: i128,
    pub(crate) padding: usize,
}

/// One run of an `unread` or a `pool`.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Unread {
    /// Where it is among the bytes that hold it.
    pub(crate) range: Range<usize>,
    /// Which run of the pass it is.
    pub(crate) number: usize,
    /// Where it was read from.
    pub(crate) was: Option<Range<usize>>,
    /// Its own bytes, if what is written there is what the last layout put in it.
    pub(crate) own: Option<Vec<u8>>,
    /// Whether it is the rest of a region.
    pub(crate) is_rest: bool,
    /// Whether it is a `pool`, which is all of its region.
    pub(crate) is_pool: bool,
    /// Whether it can have any size.
    pub(crate) stretches: bool,
    /// Where its `within` starts.
    pub(crate) region: u64,
}

impl Piece {
    #[inline]
    pub(crate) fn rare(&self) -> &Rare {
        static NONE: Rare = Rare::NONE;
        self.rare.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn rare_mut(&mut self) -> &mut Rare {
        Rc::make_mut(self.rare.get_or_insert_with(|| Rc::new(Rare::NONE)))
    }

    pub(crate) fn is_free(&self) -> bool {
        matches!(self.anchor, Anchor::Free { .. })
    }

    /// The range of the field of a free piece.
    #[inline]
    pub(super) fn field(&self) -> Option<IntFormat> {
        let Anchor::Free { bits, signed, .. } = self.anchor else { return None };
        Some(IntFormat { bits, signed, order: Order::Bits })
    }

    /// What the field of a free piece must hold for `offset`, if it can.
    #[inline]
    pub(crate) fn field_value(&self, offset: usize) -> Option<i128> {
        let (Anchor::Free { scale, base, .. }, Some(format)) = (self.anchor, self.field()) else {
            return None;
        };
        ops::unscale(offset as i128, scale, base).filter(|&value| format.fits(value))
    }

    /// Its size once it is written for `offset`. Foreseeing this saves a pass for each aligned piece.
    pub(super) fn size_at(&self, offset: usize) -> usize {
        let growth = self.rare().aligns.iter().fold(0, |growth: i128, align| {
            let position = offset as i128 + align.index as i128 + growth;
            growth + ops::padding(position as u64, align.to).unwrap_or(0) as i128 - align.padding as i128
        });
        clamp(self.bytes.len() as i128 + growth)
    }

    /// The multiple at which it starts with no padding.
    pub(super) fn alignment(&self) -> i128 {
        let (mut multiple, mut index) = (self.rare().multiple.max(1), 0);
        for align in &self.rare().aligns {
            if align.index != index || align.to <= 0 {
                break;
            }
            let (mut divisor, mut rest) = (multiple, align.to);
            while rest != 0 {
                (divisor, rest) = (rest, divisor % rest);
            }
            (multiple, index) = ((multiple / divisor).saturating_mul(align.to), index + align.padding);
        }
        multiple
    }

    /// Whether it can lie at this distance from the start of another, wherever in a pool that goes.
    pub(super) fn can_follow(&self, host: &Self, distance: i128) -> bool {
        let steps = |piece: &Self| match piece.anchor {
            Anchor::Free { scale, base, shuns_zero, .. } => ((scale, base), shuns_zero),
            _ => ((1, 0), false),
        };
        let ((own, shuns_zero), (hosts, host_shuns_zero)) = (steps(self), steps(host));
        let is_aligned = host.alignment() % self.alignment() == 0 && distance % self.alignment() == 0;
        own == hosts
            && distance.checked_rem(own.0) == Some(0)
            && is_aligned
            && (!shuns_zero || host_shuns_zero || distance > 0)
    }

    /// Whether it is inside what its `at` names, if it lies at `offset`.
    pub(super) fn is_inside_at(&self, offset: usize) -> bool {
        self.rare().inside.as_ref().is_none_or(|inside| {
            inside.start <= offset && offset.saturating_add(self.bytes.len()) <= inside.end
        })
    }

    /// Whether it may lie anywhere, whatever follows it.
    pub(super) fn is_loose(&self) -> bool {
        self.is_free()
            && !self.until_next
            && self.rare().reaches_end.is_none()
            && self.rare().found_by.is_none()
            && !self.is_apart
    }
}

/// Gives the last piece what its `at` asks of its place.
pub(crate) fn constrain_last(
    pieces: &mut [Piece],
    inside: Option<Range<usize>>,
    multiple: i128,
    unread_before: usize,
) {
    let Some((piece, earlier)) = pieces.split_last_mut() else { return };
    let rare = Rare { inside, multiple, unread_before, ..piece.rare().clone() };
    let mut near = earlier.iter().rev().take(NEIGHBOURS).filter_map(|other| other.rare.as_ref());
    piece.rare = Some(near.find(|other| ***other == rare).map_or_else(|| Rc::new(rare), Rc::clone));
}

impl Unread {
    /// What the file had here, fitted to the present size.
    pub(super) fn own_bytes<'b>(&'b self, host: &'b [u8]) -> &'b [u8] {
        self.own.as_deref().or(host.get(self.range.clone())).unwrap_or_default()
    }

    /// The old offset of the first of those bytes. They keep their distance from the end.
    pub(super) fn origin(&self, host: &[u8]) -> Option<i128> {
        Some(self.was.as_ref()?.end as i128 - self.own_bytes(host).len() as i128)
    }

    /// Those of them that nothing else read, by their indexes. The rest belong to what did, and go with it.
    pub(super) fn own_parts<'b>(&'b self, host: &'b [u8], before: &Before<'_>) -> Vec<Gap<'b>> {
        // Without the note of the whole space, nothing tells a pool's spare bytes from its old entries.
        if self.is_pool && before.main.is_none() {
            return Vec::new();
        }
        let (bytes, mut parts, mut index) = (self.own_bytes(host), Vec::new(), 0);
        if let Some((was, origin)) = self.was.as_ref().zip(self.origin(host)) {
            for range in before.lent_parts(was) {
                let [start, end] = [range.start, range.end]
                    .map(|offset| clamp(offset as i128 - origin).clamp(index, bytes.len()));
                parts.push((index, &bytes[index..start]));
                index = end;
            }
        }
        parts.push((index, &bytes[index..]));
        parts.retain(|(_, bytes)| !bytes.is_empty());
        parts
    }
}

/// The ranges of `size` bytes that lie around the unread ones.
#[inline]
pub(super) fn firm_parts(size: usize, unread: &[Unread]) -> impl Iterator<Item = Range<usize>> {
    (0..unread.len() + 1).map(move |place| {
        let start = unread.get(place.wrapping_sub(1)).map_or(0, |part| part.range.end);
        start..unread.get(place).map_or(size, |part| part.range.start)
    })
}
