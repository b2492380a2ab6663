//! Writing bit fields.

use super::Writer;
use crate::int::{IntFormat, Order};
use crate::layout::Note;

/// Bits that are written but not yet in the bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    held: u128,
    pub(super) count: u8,
    lsb: bool,
    container: Option<IntFormat>,
}

/// The last byte of a `bits shared`, if it has room: where the output ended, and the bits in it.
pub(super) type Spare = Option<(usize, Cursor)>;

#[doc(hidden)]
impl Writer<'_> {
    /// Starts a `bits` statement.
    #[inline(always)]
    pub fn begin_bits(&mut self, lsb: bool, container: Option<IntFormat>) {
        self.bits = Cursor { held: 0, count: 0, lsb, container };
    }

    /// Ends it: writes its integer, or pads its stream.
    #[inline(always)]
    pub fn end_bits(&mut self, saved: Option<Note<'_>>) {
        match self.bits {
            Cursor { container: Some(format), held, .. } => {
                self.put(&format.encode(held as i128)[..format.width()])
            }
            Cursor { count: 0, .. } => {}
            Cursor { count, .. } => {
                self.put_bits(8 - count, saved.and_then(Note::number).unwrap_or(0) as u128)
            }
        }
        self.bits = Cursor::default();
    }

    /// Starts a `bits shared`, in the last byte if the one before left room there.
    pub fn resume_bits(&mut self, lsb: bool) {
        self.begin_bits(lsb, None);
        if let Some((_, bits)) =
            self.spare_bits.take().filter(|(end, bits)| (*end, bits.lsb) == (self.out.len(), lsb))
        {
            self.out.truncate(self.out.len() - 1);
            self.bits = bits;
        }
    }

    /// Ends it. Unless it `leaves_room`, the next one starts a byte.
    pub fn suspend_bits(&mut self, leaves_room: bool, saved: Option<Note<'_>>) {
        let bits = self.bits;
        self.end_bits(saved);
        self.spare_bits = (leaves_room && bits.count > 0).then_some((self.out.len(), bits));
    }

    /// Keeps those of the place that an `at` or a `through` leaves, and says whether there are any.
    #[inline(always)]
    pub(super) fn set_spare_bits_aside(&mut self) -> bool {
        let had_any = self.spare_bits.is_some();
        if had_any {
            self.push_spare_bits();
        }
        had_any
    }

    #[cold]
    fn push_spare_bits(&mut self) {
        let spare = self.spare_bits.take();
        self.rare().outer_spare_bits.push(spare);
    }

    #[inline(always)]
    pub(super) fn take_spare_bits_back(&mut self, had_any: bool) {
        self.spare_bits = if had_any { self.rare().outer_spare_bits.pop().flatten() } else { None };
    }

    /// The integer of whole bytes that a field of this format would be written in next, and the place of its lowest bit.
    #[inline(always)]
    pub(super) fn next_integer(&self, field: IntFormat) -> Option<(IntFormat, u8)> {
        let Cursor { count, lsb, container, .. } = self.bits;
        match field.order {
            Order::Little | Order::Big => Some((field, 0)),
            Order::Bits => {
                container.map(|whole| (whole, if lsb { count } else { whole.bits - count - field.bits }))
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn put_bits(&mut self, width: u8, value: u128) {
        let Cursor { mut held, mut count, lsb, container } = self.bits;
        let value = value & ((1 << width) - 1);
        held = if lsb { held | value << count } else { held << width | value };
        count += width;
        while container.is_none() && count >= 8 {
            count -= 8;
            self.put(&[if lsb { held } else { held >> count } as u8]);
            held = if lsb { held >> 8 } else { held & ((1 << count) - 1) };
        }
        self.bits = Cursor { held, count, lsb, container };
    }
}
