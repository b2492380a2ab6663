//! Reading bit fields.

use super::Reader;
use crate::Result;
use crate::int::IntFormat;
use crate::layout::NoteSink;

/// Bits that are taken from the bytes but not yet by a field.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Cursor {
    held: u128,
    pub(super) count: u8,
    lsb: bool,
}

/// What a `bits shared` left of its last byte: the position after that, and the bits.
pub(super) type Spare = Option<(u64, Cursor)>;

#[doc(hidden)]
impl Reader<'_, '_> {
    /// Starts a `bits` statement, and reads its integer if it has one.
    #[inline(always)]
    pub fn begin_bits(&mut self, lsb: bool, container: Option<IntFormat>) -> Result<()> {
        self.bits = Cursor { held: 0, count: 0, lsb };
        if let Some(format) = container {
            self.bits.held = self.int(IntFormat { signed: false, ..format })? as u128;
            self.bits.count = format.bits;
        }
        Ok(())
    }

    /// Ends it, and keeps padding that is not zero.
    #[inline(always)]
    pub fn end_bits(&mut self, sink: Option<NoteSink<'_>>) {
        let padding = core::mem::take(&mut self.bits).held;
        if let Some(sink) = sink {
            sink.hiding(&[padding as u8]).seed(padding as i128);
        }
    }

    /// Starts a `bits shared`, with what the one before left if nothing has been read since.
    pub fn resume_bits(&mut self, lsb: bool) {
        let spare =
            self.state.spare_bits.take().filter(|(end, bits)| (*end, bits.lsb) == (self.position(), lsb));
        self.bits = spare.map_or(Cursor { held: 0, count: 0, lsb }, |(_, bits)| bits);
    }

    /// Ends it. Unless it `leaves_room`, the next one starts a byte.
    pub fn suspend_bits(&mut self, leaves_room: bool, sink: Option<NoteSink<'_>>) {
        self.state.spare_bits = leaves_room.then_some((self.position(), self.bits));
        self.end_bits(sink);
    }

    /// Keeps those of the place that an `at` or a `through` leaves, and says whether there are any.
    #[inline]
    pub(super) fn set_spare_bits_aside(&mut self) -> bool {
        let had_any = self.state.spare_bits.is_some();
        if had_any {
            self.state.outer_spare_bits.push(self.state.spare_bits.take());
        }
        had_any
    }

    #[inline]
    pub(super) fn take_spare_bits_back(&mut self, had_any: bool) {
        self.state.spare_bits = if had_any { self.state.outer_spare_bits.pop().flatten() } else { None };
    }

    #[inline(always)]
    pub(super) fn take_bits(&mut self, width: u8) -> Result<u128> {
        let Cursor { mut held, mut count, lsb } = self.bits;
        for &byte in self.take(usize::from(width.saturating_sub(count).div_ceil(8)))? {
            held = if lsb { held | u128::from(byte) << count } else { held << 8 | u128::from(byte) };
            count += 8;
        }
        count -= width;
        let low = |bits: u8| held & ((1 << bits) - 1);
        let (value, held) = if lsb { (low(width), held >> width) } else { (held >> count, low(count)) };
        self.bits = Cursor { held, count, lsb };
        Ok(value)
    }
}
