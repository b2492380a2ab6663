//! Reading `mark`, and the offsets that count `from` one.

use super::{Reader, State};
use crate::int::IntFormat;
use crate::marks::Marks;
use crate::{ErrorKind, Result};

#[derive(Default)]
pub(super) struct Marking {
    pub(super) met: Marks,
    /// Those that a reading ahead has found, once there has been one.
    ahead: Option<Marks>,
    /// Where each was taken to be by an offset that came before it.
    assumed: Marks,
    is_scout: bool,
}

#[doc(hidden)]
impl<'a> Reader<'a, '_> {
    /// Finds the marks of the outermost record that has offsets to them, by letting `read` read it once.
    pub fn scout<T>(&mut self, read: impl FnOnce(&mut Reader<'a, '_>) -> Result<T>) {
        if self.state.rare().marks.ahead.is_some() {
            return;
        }
        let mut state = State::new(self.state.limits, self.space.len());
        state.rare().marks = Marking { ahead: Some(Marks::default()), is_scout: true, ..Marking::default() };
        let Self { rest, end, base, open, feed, .. } = *self;
        // No expression sees such an offset, so the reading that follows fails wherever this one does.
        let _ = read(&mut Reader {
            rest,
            end,
            base,
            open,
            feed,
            ..Reader::over(self.space, self.lender, self.packed_at, &mut state)
        });
        self.state.rare().marks.ahead = Some(core::mem::take(&mut state.rare().marks.met));
    }

    /// `mark`. The writer skips a view, so it counts for nothing there.
    pub fn mark(&mut self, key: u32) -> Result<()> {
        if self.state.views > 0 {
            return Ok(());
        }
        let (position, marks) = (self.position(), &mut self.state.rare().marks);
        marks.met.add(key, position);
        if marks.is_scout || marks.assumed.get(key).is_none_or(|assumed| Some(assumed) == marks.met.get(key))
        {
            return Ok(());
        }
        Err(self
            .error(ErrorKind::Invalid, "an earlier offset counts from this mark, so one spec must read both"))
    }

    /// An offset, counted from a mark. One that the file lacks lies at 0.
    pub fn offset_from(&mut self, format: IntFormat, key: u32) -> Result<i128> {
        let (at, offset, marks) = (self.position(), self.int(format)?, &mut self.state.rare().marks);
        let origin = marks.met.get(key).unwrap_or_else(|| {
            let position = marks.ahead.as_ref().and_then(|ahead| ahead.get(key)).unwrap_or(0);
            marks.assumed.add(key, position);
            position
        });
        // The bound is on the offset itself, so that a reading ahead fails too.
        if offset.abs() >> 62 != 0 {
            return Err(self.mismatch(at, "an offset of at most 62 bits", offset));
        }
        Ok(offset - i128::from(origin))
    }
}
