//! Writing the bytes of a field.

use sniff_runtime::__private::Units;
use sniff_runtime::__private::{IntFormat, ops};
use sniff_runtime::{ErrorKind, Result, Writer};
use sniff_spec::ir::{Encoding, Fill, Import, IntEncoding, IntWire, ItemNotes, Length, Progress, Wire};

use super::Writing;
use super::amount::Prepared;
use crate::eval::Engine;
use crate::numbers::NumberFormat;
use crate::{Value, fingerprint, frame};

impl<'s, 'v> Writing<'s, 'v> {
    #[inline]
    pub(super) fn wire(
        &mut self,
        w: &mut Writer,
        wire: &'s Wire,
        value: &'v Value,
        imports: &[Import],
        is_element: bool,
    ) -> Result<()> {
        match wire {
            Wire::Array { element, length, progress, items } => {
                self.array(w, element, length, (*progress, *items), value, imports)
            }
            Wire::Record(id, arguments) => {
                self.pass_arguments(w, *id, arguments)?;
                self.record(w, *id, arguments.len(), value)?;
                self.frames.import(imports, is_element);
                Ok(())
            }
            _ => self.leaf(w, wire, value),
        }
    }

    /// Writes a value that holds no other.
    pub(super) fn leaf(&mut self, w: &mut Writer, wire: &'s Wire, value: &Value) -> Result<()> {
        match wire {
            Wire::Int(int) | Wire::Enum(_, int) if matches!(value, Value::Huge(_)) => {
                huge(w, self.frames.format(*int), value)
            }
            Wire::Int(int) | Wire::Enum(_, int) | Wire::Bool(int) => self.integer(w, *int, value.as_int()),
            Wire::Half(half, order) => {
                let bits = w.calc(frame::half(*half).narrow(w.calc(ops::narrow(value.as_float()))?))?;
                w.ordered(self.frames.is_big(*order), bits);
                Ok(())
            }
            Wire::Float(bits, order) => float(w, *bits, self.frames.is_big(*order), value.as_float()),
            Wire::Run { encoding, length, fill } => self.run(w, *encoding, length, *fill, value),
            Wire::Computed(expr) => {
                let wanted = self.eval(w, expr)?;
                if wanted == *value {
                    return Ok(());
                }
                match self.frames.spec.copies_in(expr) {
                    copies if copies.is_empty() => w.check_computed(false),
                    copies => {
                        let copies: Vec<_> = copies.iter().map(|(own, others)| (&**own, &**others)).collect();
                        w.check_copies(wanted.as_int(), value.as_int(), &copies)
                    }
                }
            }
            Wire::Extern(id, ..) => Err(self.frames.refuse_extern(&self.frames.spec[*id].name, w.position())),
            Wire::Param(place, _) => Err(self.frames.refuse_parameter(*place, w.position())),
            Wire::Array { .. } | Wire::Record(..) => unreachable!("only a stored field holds other values"),
        }
    }

    #[inline]
    pub(super) fn integer(&mut self, w: &mut Writer, wire: IntWire, value: i128) -> Result<()> {
        match wire.encoding {
            IntEncoding::From(offset) => w.offset_from(self.frames.format(wire), offset.mark, value),
            IntEncoding::Spelled(_, note) => w.spelled(self.frames.format(wire), value, self.saved(note)),
            _ => w.int(self.frames.format(wire), value),
        }
    }

    fn run(
        &mut self,
        w: &mut Writer,
        encoding: Encoding,
        length: &'s Length,
        fill: Option<Fill>,
        value: &Value,
    ) -> Result<()> {
        let units = self.frames.encoding(encoding);
        let raw = match value {
            Value::Text(text) => w.encode(text, units)?,
            _ => Units::Lent(value.as_bytes()),
        };
        let (mut duty, mut filled) = (None, None);
        if let Some(fill) = fill {
            let width;
            (duty, width) = self.width(w, length)?;
            let own = w.fill(&raw, units, frame::fill(fill), width, self.saved(fill.note))?;
            filled = Some(match duty {
                Some(Prepared::Solve { late, scale, rest, .. }) => w.fill_to_step(own, late, scale, rest)?,
                _ => own,
            });
        }
        let count = filled.map_or(raw.len(), |filled| filled.len()) / units.unit();
        match duty {
            Some(duty) => duty.finish_amount(w, count)?,
            None => self.write_length(w, length, count)?,
        }
        match (length, filled) {
            (&Length::Until(terminator), _) => {
                let filled = filled.map(|filled| filled.to_vec());
                return w.terminated(filled.as_deref().unwrap_or(&raw), terminator as u16, units);
            }
            (_, Some(filled)) => w.put_filled(filled),
            (_, None) => w.put(&raw),
        }
        self.close(w, length, None)
    }

    /// The duty of an exact length, and the width that it has a value filled out to.
    fn width(&mut self, w: &mut Writer, length: &'s Length) -> Result<(Option<Prepared<'s>>, Option<i128>)> {
        let Length::Exact(amount) = length else { return Ok((None, None)) };
        let duty = self.prepare_amount(w, amount)?;
        let width = match duty {
            Prepared::Check { wanted, .. } => Some(wanted),
            Prepared::Solve { late, scale, rest, .. } => w.solved(late, scale, rest)?,
            _ => Some(self.number(w, &amount.value)?),
        };
        Ok((Some(duty), width))
    }

    #[inline(never)]
    fn array(
        &mut self,
        w: &mut Writer,
        element: &'s Wire,
        length: &'s Length,
        (progress, list): (Progress, Option<ItemNotes>),
        value: &'v Value,
        imports: &[Import],
    ) -> Result<()> {
        self.write_length(w, length, value.length(None))?;
        if let Length::Until(end) = *length
            && let Some(index) = value.elements().position(|item| item == Value::int(end))
        {
            return Err(w.holds_terminator(end, index));
        }
        // A guess may lead to another field of the same slot.
        if let Value::Numbers(format, bytes) = value
            && NumberFormat::of(element, &self.frames) == Some(*format)
        {
            w.put(bytes);
            return self.close(w, length, element.int());
        }
        let feed =
            &mut |index: usize, print: &mut _| fingerprint::element(element, &value.item(index), print);
        let owners = self.owners(w, list, value.count(), feed)?;
        self.each_item(value, |this, index, item| {
            this.in_item(&owners, index, |this| {
                this.paced(w, progress, |this, w| this.wire(w, element, item, imports, true))
            })
            .map_err(|error| error.inside("[]", &[index]))
        })?;
        match length {
            Length::Until(_) => {
                self.in_item(&owners, value.count(), |this| this.close(w, length, element.int()))
            }
            _ => self.close(w, length, None),
        }
    }

    /// Runs an iteration or writes an element, which must make this progress.
    #[inline]
    pub(super) fn paced(
        &mut self,
        w: &mut Writer,
        progress: Progress,
        step: impl FnOnce(&mut Self, &mut Writer) -> Result<()>,
    ) -> Result<()> {
        let anywhere = progress == Progress::Anywhere;
        let before = (anywhere || progress == Progress::InPlace).then(|| w.progress(anywhere));
        step(self, w)?;
        before.map_or(Ok(()), |before| w.progressed(before, anywhere))
    }
}

/// The runtime takes a `u128` above `i128::MAX` only as the `i128` with the same bits.
fn huge(w: &mut Writer, format: IntFormat, value: &Value) -> Result<()> {
    if (format.bits, format.signed) != (128, false) {
        let value = value.as_int() as u128;
        return Err(w.error(ErrorKind::OutOfRange, format_args!("{value} does not fit `{format}`")));
    }
    w.int(IntFormat { signed: true, ..format }, value.as_int())
}

fn float(w: &mut Writer, bits: u8, big: bool, value: f64) -> Result<()> {
    if bits == 32 {
        w.ordered(big, w.calc(ops::narrow(value))?)
    } else {
        w.ordered(big, value)
    }
    Ok(())
}
