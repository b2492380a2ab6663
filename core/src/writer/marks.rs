//! Writing `mark`, and the offsets that count `from` one.

use super::Writer;
use crate::int::IntFormat;
use crate::marks::Marks;
use crate::{ErrorKind, Result};

#[derive(Default)]
pub(super) struct Marking {
    met: Marks,
    /// Those of the attempt before.
    earlier: Marks,
    /// Where each was taken to be by an offset that came before it.
    assumed: Marks,
}

impl Marking {
    /// Whether the attempt has put each where it was taken to be.
    pub(super) fn holds(&self) -> bool {
        self.assumed.hold_in(&self.met)
    }

    pub(super) fn restart(&mut self) {
        *self = Self { earlier: core::mem::take(&mut self.met), ..Self::default() };
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// `mark`
    pub fn mark(&mut self, key: u32) -> Result<()> {
        let position = self.position();
        self.rare().marks.met.add(key, position);
        Ok(())
    }

    /// The offset that lies `distance` from a mark, whose place may be a guess.
    pub fn offset_from(&mut self, format: IntFormat, key: u32, distance: i128) -> Result<()> {
        self.start_guessing();
        let marks = &mut self.rare().marks;
        let origin = marks.met.get(key).unwrap_or_else(|| {
            let position = marks.earlier.get(key).unwrap_or(0);
            marks.assumed.add(key, position);
            position
        });
        let offset = distance.saturating_add(origin.into());
        if offset.unsigned_abs() >> 62 != 0 {
            self.doubt(ErrorKind::OutOfRange, format_args!("the offset {offset} has more than 62 bits"))?;
        }
        self.int(format, offset)
    }
}
