//! Writing blocks that have bytes of their own: `within`, `through`, `at` and `ref`.

use sniff_runtime::{Result, Writer};
use sniff_spec::ir::{Amount, At, Block, Codec, Duty, Length, Position, Shared, Within};

use super::Writing;
use super::amount::Prepared;
use crate::eval::Engine;
use crate::frame::{extent, numbering};

impl<'s> Writing<'s, '_> {
    #[inline(never)]
    pub(super) fn within(&mut self, w: &mut Writer, within: &'s Within) -> Result<()> {
        let size = match &within.size {
            Some(Length::Exact(amount)) => self.prepare_amount(w, amount)?,
            _ => Prepared::Nothing,
        };
        let decoded_size = match within.codec.as_ref().and_then(|codec| codec.size.as_ref()) {
            Some(amount) => self.prepare_amount(w, amount)?,
            None => Prepared::Nothing,
        };
        let settled = match size {
            Prepared::Check { wanted, .. } => Some(wanted),
            Prepared::Solve { late, scale, rest, .. } => w.solved(late, scale, rest)?,
            Prepared::Nothing | Prepared::Patch { .. } => {
                w.room_left().filter(|_| within.size == Some(Length::ToEnd))
            }
        };
        let region = within.size.as_ref().map(|_| w.enter(settled));
        let plain = match &within.codec {
            Some(codec) => self.through(w, codec, &within.body)?,
            None => self.block(w, &within.body).map(|()| 0)?,
        };
        let written = region.map_or(0, |region| w.leave(region));
        size.finish_amount(w, written)?;
        decoded_size.finish_amount(w, plain)?;
        if matches!(within.size, Some(Length::ToEnd)) { w.seal() } else { Ok(()) }
    }

    /// Writes a packed block, and returns its plain size.
    #[inline(never)]
    fn through(&mut self, w: &mut Writer, codec: &'s Codec, body: &'s Block) -> Result<usize> {
        let made = self.transform(w, &codec.kind)?;
        let packer = self.frames.codec(&codec.kind, made.as_ref(), w.position())?;
        let packing = w.begin_packed();
        self.block(w, body)?;
        w.end_packed(packing, packer, extent(codec.extent), self.saved(codec.note), self.saved(codec.gaps))
    }

    #[inline(never)]
    pub(super) fn at(&mut self, w: &mut Writer, at: &'s At) -> Result<()> {
        let saved = self.saved(at.note);
        let rest = |this: &mut Self, w: &mut Writer| -> Result<_> {
            Ok((at.length.as_ref().map(|e| this.number(w, e)).transpose()?, this.constraints(w, at)?))
        };
        let ((length, (inside, multiple)), placed) = match &at.position {
            Position::Offset(Amount { duty: Duty::Solve(solve), .. }) => {
                let (late, base) = self.operands(w, solve)?;
                (rest(self, w)?, w.enter_at_late(late, solve.scale, base, saved)?)
            }
            Position::Offset(amount) => {
                let offset = self.number(w, &amount.value)?;
                (rest(self, w)?, w.enter_at(offset, saved)?)
            }
            Position::Last(needles) => {
                let needles: Vec<_> = needles.iter().map(Vec::as_slice).collect();
                (rest(self, w)?, w.enter_at_last(&needles, saved)?)
            }
        };
        w.constrain(&placed, inside, multiple);
        if at.is_apart {
            w.keep_apart(&placed);
        }
        self.block(w, &at.body)?;
        w.leave_at(placed, length)
    }

    #[inline(never)]
    pub(super) fn shared(&mut self, w: &mut Writer, shared: &'s Shared) -> Result<()> {
        let (duty, by) = (self.prepare_amount(w, &shared.key)?, self.numbers(w, &shared.by)?);
        let start = w.begin_entry();
        self.block(w, &shared.body)?;
        let field = match duty {
            Prepared::Solve { late, scale, rest, .. } => Some((late, scale, rest)),
            _ => None,
        };
        let key = w.end_entry(
            start,
            numbering(&self.frames.spec[shared.table]),
            &by,
            field,
            self.saved(shared.note),
        );
        match duty {
            Prepared::Solve { late, scale, rest, text } => w.solve(late, key, scale, rest, text),
            _ => duty.finish_amount(w, key as usize),
        }
    }
}
