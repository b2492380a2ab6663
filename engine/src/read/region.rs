//! Reading blocks that have bytes of their own: `within`, `through`, `at`, `bits`, `align` and `ref`.

use sniff_runtime::{Reader, Result};
use sniff_spec::functions::Transform;
use sniff_spec::ir::{
    At, Bits, Block, Codec, CodecKind, Expr, Length, Note, Position, Shared, StatementId, Within,
};

use super::Reading;
use crate::eval::Engine;
use crate::frame::{extent, numbering};
use crate::{Kind, Value};

impl<'s> Reading<'s> {
    fn size(&mut self, r: &mut Reader, size: &Expr) -> Result<usize> {
        let size = self.number(r, size)?;
        r.length(size)
    }

    #[inline(never)]
    pub(super) fn within(&mut self, r: &mut Reader, id: StatementId, within: &'s Within) -> Result<()> {
        let size = match &within.size {
            Some(Length::Exact(amount)) => Some(self.size(r, &amount.value)?),
            other => other.as_ref().map(|_| r.remaining()),
        };
        if let Some(codec) = &within.codec {
            return self.through(r, id, size, codec, &within.body);
        }
        let outer = r.enter(size.unwrap_or(r.remaining()))?;
        self.block(r, &within.body)?;
        r.leave(outer)
    }

    #[inline(never)]
    fn through(
        &mut self,
        r: &mut Reader,
        id: StatementId,
        size: Option<usize>,
        codec: &'s Codec,
        body: &'s Block,
    ) -> Result<()> {
        self.open(r, id, Kind::Decoded(codec));
        let start = r.position();
        let decoded_size = codec.size.as_ref().map(|amount| self.size(r, &amount.value)).transpose()?;
        let made = self.transform(r, &codec.kind)?;
        let unpacked = r.unpack(
            self.frames.codec(&codec.kind, made.as_ref(), start)?,
            extent(codec.extent),
            size,
            decoded_size,
            self.sink(codec.note),
        )?;
        self.frames.ties +=
            usize::from(matches!(codec.kind, CodecKind::Transform(Transform::Piece | Transform::Joined, _)));
        self.frames.looks += usize::from(size.is_none());
        let packed = start..r.position();
        let inner = &mut r.unpacked(&unpacked);
        if let Some(coverage) = &mut self.coverage {
            coverage.decoded(packed.end - packed.start, inner.space().len());
        }
        let outer = self.tracer.as_mut().map(|tracer| tracer.enter_space(packed, inner.space()));
        self.in_other_bytes(|this| this.block(inner, body))?;
        if let Some(tracer) = self.tracer.as_mut().filter(|_| codec.gaps.is_some()) {
            tracer.gaps(inner, crate::Site { record: self.frames.top.id, statement: id });
        }
        inner.finish_unpacked(codec.gaps.map(|note| self.sink(note)))?;
        if let (Some(tracer), Some(outer)) = (&mut self.tracer, outer) {
            tracer.leave_space(outer);
        }
        self.close(r, &Value::Absent);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn at(&mut self, r: &mut Reader, at: &'s At) -> Result<()> {
        let offset = match &at.position {
            Position::Offset(amount) => self.number(r, &amount.value)?,
            Position::Last(needles) => r.find_last(&needles.iter().map(Vec::as_slice).collect::<Vec<_>>())?,
        };
        let length = at.length.as_ref().map(|length| self.number(r, length)).transpose()?;
        let (inside, _) = self.constraints(r, at)?;
        self.frames.looks += 1;
        let outer = r.enter_at(offset, length)?;
        self.block(r, &at.body)?;
        if let Some((bounds, inside)) = inside.zip(at.inside.as_ref()) {
            r.check_inside(&outer, bounds, &inside.text)?;
        }
        r.leave_at(outer, self.sink(at.note))
    }

    #[inline(never)]
    pub(super) fn bits(&mut self, r: &mut Reader, bits: &'s Bits) -> Result<()> {
        if bits.is_shared {
            r.resume_bits(bits.lsb);
            self.block(r, &bits.body)?;
            r.suspend_bits(!bits.body.is_empty(), bits.note.map(|note| self.sink(note)));
            return Ok(());
        }
        let start = r.position();
        r.begin_bits(bits.lsb, bits.container.map(|int| self.frames.format(int)))?;
        let container = bits.container.map(|_| start..r.position());
        self.pinned(container, |this| this.block(r, &bits.body))?;
        r.end_bits(bits.note.map(|note| self.sink(note)));
        Ok(())
    }

    #[inline(never)]
    pub(super) fn align(
        &mut self,
        r: &mut Reader,
        id: StatementId,
        to: &Expr,
        fill: u8,
        note: Option<Note>,
    ) -> Result<()> {
        self.open(r, id, Kind::Padding);
        let to = self.number(r, to)?;
        self.frames.looks += 1;
        r.align(to, fill, self.sink(note))?;
        self.close(r, &Value::Absent);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn unread(
        &mut self,
        r: &mut Reader,
        id: StatementId,
        count: Option<&Expr>,
        note: Option<Note>,
    ) -> Result<()> {
        let count = count.map(|count| self.number(r, count)).transpose()?;
        let is_shown = count.map_or(r.remaining() > 0, |count| count > 0);
        if is_shown {
            self.open(r, id, Kind::Padding);
        }
        r.unread(count, self.sink(note))?;
        if is_shown {
            self.close(r, &Value::Absent);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn view(&mut self, r: &mut Reader, id: StatementId, block: &'s Block) -> Result<()> {
        self.took(id, 0);
        self.took(id, 1);
        let mark = r.enter_view();
        self.block(r, block)?;
        r.leave_view(mark);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn shared(&mut self, r: &mut Reader, shared: &'s Shared) -> Result<()> {
        let table = numbering(&self.frames.spec[shared.table]);
        let (key, by) = (self.number(r, &shared.key.value)?, self.numbers(r, &shared.by)?);
        self.frames.ties += 1;
        let lookup = r.look_up(table, key)?;
        let nowhere = (!lookup.is_new()).then(|| r.position()..r.position());
        let entry = &mut r.entry(&lookup);
        // What an earlier entry holds has been counted once already.
        let coverage = self.coverage.take_if(|_| nowhere.is_some());
        let result = self.pinned(nowhere, |this| this.in_other_bytes(|this| this.block(entry, &shared.body)));
        self.coverage = self.coverage.take().or(coverage);
        let left = result.map(|()| entry.entry_end())?;
        r.end_entry(table, key, &by, left, self.sink(shared.note))
    }

    /// Runs `read` on a decoded region or on an entry of a table.
    fn in_other_bytes(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.decoded.take();
        let result = read(self);
        self.decoded = outer;
        result
    }

    /// Runs `read` with every field of the trace at `range`, if there is one.
    fn pinned(
        &mut self,
        range: Option<std::ops::Range<u64>>,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some(tracer) = self.tracer.as_mut().filter(|tracer| tracer.pinned.is_none()) else {
            return read(self);
        };
        tracer.pinned = range;
        read(self)?;
        self.tracer.iter_mut().for_each(|tracer| tracer.pinned = None);
        Ok(())
    }
}
