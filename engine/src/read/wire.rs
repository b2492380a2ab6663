//! Reading the bytes of a field.

use std::borrow::Cow;

use sniff_runtime::__private::{IntFormat, Order, ops};
use sniff_runtime::{Reader, Result};
use sniff_spec::ir::{
    ByteOrder, Encoding, Field, Fill, IntEncoding, IntWire, Length, Progress, Role, StatementId, Wire,
};

use super::pager::Sequence;
use super::{ALLOCATION, Reading, notes_of};
use crate::eval::Engine;
use crate::fingerprint;
use crate::numbers::NumberFormat;
use crate::{Blob, Value, frame};

/// The field that a wire belongs to.
#[derive(Clone, Copy)]
pub(super) struct Holder<'s> {
    pub id: StatementId,
    pub field: &'s Field,
    /// How many arrays the wire is in.
    pub depth: usize,
}

impl<'s> Reading<'s> {
    #[inline]
    pub(super) fn wire(&mut self, r: &mut Reader, wire: &'s Wire, holder: Holder<'s>) -> Result<Value> {
        match wire {
            Wire::Int(int) | Wire::Enum(_, int) => match self.integer(r, *int)? {
                bits @ ..0 if !int.signed => Ok(Value::unsigned(bits as u128)),
                value => Ok(Value::int(value)),
            },
            Wire::Bool(int) => {
                let (at, value) = (r.position(), self.integer(r, *int)?);
                r.boolean(at, value).map(Value::Bool)
            }
            Wire::Half(half, order) => {
                Ok(Value::float(ops::widen(frame::half(*half).widen(r.ordered(self.frames.is_big(*order))?))))
            }
            Wire::Float(bits, order) => float(r, *bits, self.frames.is_big(*order)),
            Wire::Run { encoding, length, fill } => self.run(r, *encoding, length, *fill, holder),
            Wire::Array { .. } => self.array(r, wire, holder),
            Wire::Record(id, arguments) => {
                self.pass_arguments(r, *id, arguments)?;
                let value = self.record(r, *id, arguments.len())?;
                self.frames.import(&holder.field.imports, holder.depth > 0);
                Ok(value)
            }
            Wire::Computed(expr) => {
                let value = self.eval(r, expr)?;
                self.charge(r, size_of_val(value.items()) + value.as_bytes().len())?;
                Ok(value)
            }
            Wire::Extern(id, ..) => Err(self.frames.refuse_extern(&self.frames.spec[*id].name, r.position())),
            Wire::Param(place, _) => Err(self.frames.refuse_parameter(*place, r.position())),
        }
    }

    #[inline]
    fn integer(&mut self, r: &mut Reader, wire: IntWire) -> Result<i128> {
        // With constant formats, the usual widths decode without a loop or a call.
        macro_rules! widths {
            ($order:expr) => {
                match (wire.bits, wire.signed) {
                    (8, false) => r.int(IntFormat::unsigned(8, $order)),
                    (16, false) => r.int(IntFormat::unsigned(16, $order)),
                    (32, false) => r.int(IntFormat::unsigned(32, $order)),
                    (64, false) => r.int(IntFormat::unsigned(64, $order)),
                    (32, true) => r.int(IntFormat::signed(32, $order)),
                    (64, true) => r.int(IntFormat::signed(64, $order)),
                    _ => r.int(self.frames.format(wire)),
                }
            };
        }
        match wire.encoding {
            IntEncoding::Bytes(ByteOrder::LITTLE) => widths!(Order::Little),
            IntEncoding::Bytes(ByteOrder::BIG) => widths!(Order::Big),
            IntEncoding::Spelled(_, note) => r.spelled(self.frames.format(wire), self.sink(note)),
            IntEncoding::Bytes(_) | IntEncoding::Bits | IntEncoding::SizedBits(_) => {
                r.int(self.frames.format(wire))
            }
            IntEncoding::From(offset) => {
                self.frames.ties += 1;
                r.offset_from(self.frames.format(wire), offset.mark)
            }
        }
    }

    /// The count of a length that says it in advance.
    #[inline]
    fn count(&mut self, r: &mut Reader, length: &Length) -> Result<Option<usize>> {
        let count = match length {
            Length::Exact(amount) => self.number(r, &amount.value)?,
            Length::Prefix(prefix) => self.integer(r, *prefix)?,
            _ => return Ok(None),
        };
        r.length(count).map(Some)
    }

    #[inline(never)]
    fn run(
        &mut self,
        r: &mut Reader,
        encoding: Encoding,
        length: &Length,
        fill: Option<Fill>,
        holder: Holder<'s>,
    ) -> Result<Value> {
        let (at, units) = (r.position(), self.frames.encoding(encoding));
        let mut raw = match (self.count(r, length)?, length) {
            (Some(count), _) => r.units(count, units)?,
            (_, Length::Until(terminator)) => r.terminated(*terminator as u16, units)?,
            _ => r.all_units(units)?,
        };
        if let Some(fill) = fill {
            let sink = fill.note.map(|note| self.sink(note));
            raw = r.unfill(raw, units, frame::fill(fill), length.constant().is_some(), sink);
        }
        let is_shared = encoding.is_raw() && matches!(raw, Cow::Borrowed(_));
        self.charge(r, ALLOCATION + if is_shared { 0 } else { raw.len() })?;
        if encoding == Encoding::Bytes && matches!(holder.field.role, Role::Stored(_)) {
            let site = self.site(holder.id);
            self.coverage.iter_mut().for_each(|coverage| coverage.opaque(site, raw.len()));
        }
        Ok(if encoding.is_raw() {
            Value::Bytes(self.blob(raw))
        } else {
            Value::Text((*r.text(at, raw, units)?).into())
        })
    }

    #[inline]
    fn blob(&self, bytes: Cow<[u8]>) -> Blob {
        match bytes {
            Cow::Borrowed(bytes) => self.input.share(bytes),
            Cow::Owned(bytes) => bytes.into(),
        }
    }

    /// A whole array as its bytes. If they are too few, reading it number by number finds the place of the error.
    #[inline]
    fn numbers_at_once(
        &mut self,
        r: &mut Reader,
        element: &Wire,
        count: Option<usize>,
    ) -> Result<Option<Value>> {
        let Some(format) = NumberFormat::of(element, &self.frames).filter(|_| self.compact) else {
            return Ok(None);
        };
        let size = count.unwrap_or(r.remaining().div_ceil(format.width())).saturating_mul(format.width());
        if size > r.remaining() || self.tracer.as_ref().is_some_and(|tracer| tracer.wants_elements()) {
            return Ok(None);
        }
        self.tracer.iter_mut().for_each(|tracer| tracer.leave_out(size / format.width()));
        let bytes = r.bytes(size)?;
        self.charge(r, if let Cow::Owned(_) = bytes { 2 * ALLOCATION + size } else { 0 })?;
        Ok(Some(Value::Numbers(format, self.blob(bytes))))
    }

    #[inline(never)]
    fn array(&mut self, r: &mut Reader, array: &'s Wire, holder: Holder<'s>) -> Result<Value> {
        let Wire::Array { element, length, items: list, .. } = array else { return Ok(Value::Absent) };
        let (count, holder) = (self.count(r, length)?, Holder { depth: holder.depth + 1, ..holder });
        let terminator = if let Length::Until(value) = length { Some(Value::int(*value)) } else { None };
        if terminator.is_none()
            && let Some(numbers) = self.numbers_at_once(r, element, count)?
        {
            return Ok(numbers);
        }
        let least = element.size(self.frames.spec).least_usize();
        let (mut pager, mut index) =
            (self.pager(r, Sequence::Array(holder.id, holder.depth), count, least)?, 0);
        while count.map_or(terminator.is_some() || r.remaining() > 0, |count| index < count) {
            self.before_item(r, &mut pager, index)?;
            let item = self.element(r, array, holder, index).map_err(|error| error.inside("[]", &[index]))?;
            if terminator.as_ref() == Some(&item) {
                self.tracer.iter_mut().for_each(|tracer| tracer.discard());
                break;
            }
            self.close(r, &item);
            self.add_item(r, &mut pager, item)?;
            index += 1;
        }
        let items = self.end_items(r, pager, index)?;
        if let Some(list) = *list
            && let Some(notes) = notes_of(&mut self.notes, list)
        {
            notes.end_list(list.site, index, &mut |index, print| {
                fingerprint::element(element, &items.item(index), print)
            });
        }
        Ok(items)
    }

    /// Reads an element of an array. Its node of the trace stays open.
    #[inline]
    pub(super) fn element(
        &mut self,
        r: &mut Reader,
        array: &'s Wire,
        holder: Holder<'s>,
        index: usize,
    ) -> Result<Value> {
        let Wire::Array { element, progress, items, .. } = array else { return Ok(Value::Absent) };
        let site = self.site(holder.id);
        if let Some(tracer) = &mut self.tracer {
            tracer.open_element(r, site, index, element);
        }
        self.in_item(*items, index, |this| this.paced(r, *progress, |this, r| this.wire(r, element, holder)))
    }

    /// Runs an iteration or reads an element, which must make this progress.
    #[inline]
    pub(super) fn paced<T>(
        &mut self,
        r: &mut Reader,
        progress: Progress,
        step: impl FnOnce(&mut Self, &mut Reader) -> Result<T>,
    ) -> Result<T> {
        let anywhere = progress == Progress::Anywhere;
        let before = (anywhere || progress == Progress::InPlace).then(|| r.progress(anywhere));
        if progress == Progress::Free {
            r.free_iteration()?;
        }
        let result = step(self, r)?;
        before.map_or(Ok(()), |before| r.progressed(before, anywhere))?;
        Ok(result)
    }
}

#[inline]
fn float(r: &mut Reader, bits: u8, big: bool) -> Result<Value> {
    Ok(Value::float(if bits == 32 { ops::widen(r.ordered(big)?) } else { r.ordered(big)? }))
}
