//! Coming back to a place, to read the same things again.

use super::{Reader, bits};

/// Where a reader is, but for its tables, marks and pieces.
#[derive(Clone, Copy)]
pub struct Bookmark {
    offset: usize,
    end: usize,
    open: bool,
    packed_at: Option<u64>,
    views: usize,
    bits: bits::Cursor,
    spare_bits: bits::Spare,
}

impl Bookmark {
    /// Its offset in the file or the decoded region.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Whether another place has the same bits at hand, which are taken from the bytes but not yet by a field.
    pub fn has_same_bits(&self, other: &Self) -> bool {
        let spare = |place: &Self| {
            place.spare_bits.filter(|(end, _)| *end == place.offset as u64).map(|(_, bits)| bits)
        };
        self.bits == other.bits && spare(self) == spare(other)
    }
}

#[doc(hidden)]
impl Reader<'_, '_> {
    /// The present place. The input must be all there, and no stream.
    pub fn bookmark(&self) -> Bookmark {
        let Self { end, open, packed_at, bits, .. } = *self;
        let (views, spare_bits) = (self.state.views, self.state.spare_bits);
        Bookmark { offset: self.offset(), end, open, packed_at, views, bits, spare_bits }
    }

    /// Goes to a place that another reader of the same bytes was at.
    pub fn resume(&mut self, place: &Bookmark) {
        (self.rest, self.end, self.open) = (&self.space[place.offset..place.end], place.end, place.open);
        (self.packed_at, self.bits) = (place.packed_at, place.bits);
        (self.state.views, self.state.spare_bits) = (place.views, place.spare_bits);
    }

    /// What is left of the budget.
    pub fn budget_left(&self) -> usize {
        self.state.budget.left()
    }
}
