//! The bytes of one item: numbers, text, and the regions that `size`, `terminator` and `process` make.

use super::Fact;
use super::names::number;
use super::need::Stream;
use super::record::Record;
use crate::ast::{self, BinaryOp, Call, Endian, Expr, ExprKind, FieldValue, Fill, Length, StatementKind};
use crate::ksy::Result;
use crate::ksy::model::{ClassId, Extent, MemberId, Order, Size};
use crate::ksy::term::{Edge, Form, Kind, Layout, Reading, Term, Ty};

/// sniff's code unit for an encoding, and its bytes.
fn unit_of(encoding: &str) -> (Option<&'static str>, usize) {
    match encoding {
        "UTF-8" => (Some("utf8"), 1),
        "ASCII" | "ISO-8859-1" => (Some("latin1"), 1),
        "UTF-16LE" => (Some("utf16le"), 2),
        "UTF-16BE" => (Some("utf16be"), 2),
        "UTF-32LE" | "UTF-32BE" => (None, 4),
        _ => (None, 1),
    }
}

impl Record<'_, '_> {
    pub fn field(&mut self, id: MemberId, ty: ast::Type, name: &str) {
        let is_looked_at = [Fact::Kept(id), Fact::Checked(id)].iter().any(|fact| self.known.knows(fact));
        let is_plain =
            self.program.reading(id).is_some_and(|reading| !reading.repeats() && reading.subject.is_none());
        let is_number = matches!(self.program[id].ty.leaf(), Ty::Int(_) | Ty::Bytes | Ty::Switch(_));
        let keep = is_looked_at || (is_number && !is_plain);
        self.push(StatementKind::Field(ast::Field { keep, ..self.at().field(ty, name) }));
        self.document(id);
    }

    /// An item in one form.
    pub fn single(
        &mut self,
        id: MemberId,
        reading: &Reading,
        form: &Form,
        name: &str,
        stream: &Term,
    ) -> Result<()> {
        let at = self.at();
        let named = |this: &Self, wire: &str| match form.ty {
            Ty::Enum(enumeration) => this.names.enum_on(enumeration, wire, at),
            Ty::Bool => at.ty("bool"),
            _ => at.ty(wire),
        };
        match &form.layout {
            &Layout::Number(letter, bytes, order) => {
                let read = |this: &mut Self, endian| {
                    this.field(id, named(this, &number(letter, bytes, endian)), name);
                    Ok(())
                };
                let Order::Fixed(endian) = order else {
                    let is_little = self.value(&Term::new(Kind::Little, Ty::Bool, at.0))?;
                    let [little, big] =
                        [Endian::Little, Endian::Big].map(|endian| self.block(|this| read(this, endian)));
                    self.here.out.extend(at.branch(is_little, little?.0, big?.0));
                    return Ok(());
                };
                read(self, endian)
            }
            &Layout::Bits { width, lsb } => {
                let read = |this: &mut Self| {
                    this.field(id, named(this, &format!("uint{width}")), name);
                    this.count_bits(width);
                    Ok(())
                };
                if self.is_in_bits(id) { read(self) } else { self.own_run(lsb, read) }
            }
            Layout::Contents(bytes) => {
                self.field(
                    id,
                    at.array(at.ty("byte"), Length::Expr(at.int(bytes.len() as i128)), None),
                    name,
                );
                match self.here.out.last_mut().map(|last| &mut last.kind) {
                    Some(StatementKind::Field(field)) if !field.keep => {
                        field.value = Some(FieldValue::Computed(at.bytes(bytes)))
                    }
                    _ => {
                        self.here.out.push(at.assert(at.binary(at.var(name), BinaryOp::Eq, at.bytes(bytes))))
                    }
                }
                Ok(())
            }
            Layout::Bytes => self.run_of_bytes(id, reading, &reading.extent, (Some("byte"), 1), "", name),
            Layout::Text { encoding, zero_terminated } => {
                let (mut extent, unit) = (reading.extent.clone(), unit_of(encoding));
                extent.terminator = extent.terminator.or(zero_terminated.then(|| vec![0; unit.1]));
                self.run_of_bytes(id, reading, &extent, unit, encoding, name)
            }
            Layout::User(class) if reading.extent.is_given() => {
                self.region(reading, &reading.extent, &[*class], |this, region| {
                    this.content(id, reading, form, name, region)
                })
            }
            Layout::User(_) => {
                let stream = self.here.copy.clone().unwrap_or(Stream::Shared(stream.clone()));
                self.content(id, reading, form, name, &stream)
            }
        }
    }

    /// Bytes or text.
    fn run_of_bytes(
        &mut self,
        id: MemberId,
        reading: &Reading,
        extent: &Extent<Term>,
        unit: (Option<&str>, usize),
        encoding: &str,
        name: &str,
    ) -> Result<()> {
        let at = self.at();
        if let (Some(unit_name), None) = (unit.0, &reading.process)
            && let Some((length, fill)) = self.plain_extent(extent, unit.1)?
        {
            self.field(id, at.array(at.ty(unit_name), length, fill), name);
            return Ok(());
        }
        self.region(reading, extent, &[], |this, _| {
            let (body, ()) = this.block(|this| {
                this.field(id, at.array(at.ty(unit.0.unwrap_or("utf8")), Length::ToEnd, None), name);
                Ok(())
            })?;
            if unit.0.is_some() {
                this.here.out.extend(body);
            } else {
                let codec = Call {
                    name: at.name("charset"),
                    arguments: vec![at.expr(ExprKind::Text(encoding.into()))],
                };
                this.push(StatementKind::Within { size: Some(Length::ToEnd), codec: Some(codec), body });
            }
            Ok(())
        })
    }

    /// The extent as an array's, if an array of units of this many bytes can say it.
    fn plain_extent(&mut self, extent: &Extent<Term>, unit: usize) -> Result<Option<(Length, Option<Fill>)>> {
        let at = self.at();
        let end = match extent.terminator.as_deref() {
            _ if extent.include && extent.terminator.is_some() => return Ok(None),
            Some(&[byte]) if unit == 1 => Some(byte),
            Some([0, 0]) if unit == 2 => Some(0),
            Some(_) => return Ok(None),
            None => None,
        };
        let fill = match (end, extent.pad) {
            (Some(end), pad) if pad.is_none_or(|pad| pad == end) => Some(Fill::Until(at.int(end.into()))),
            (None, pad) => pad.map(|pad| Fill::Pad(at.int(pad.into()))),
            _ if matches!(extent.size, Size::Unsized) => None,
            _ => return Ok(None),
        };
        Ok(match (&extent.size, end) {
            (Size::Unsized, Some(end)) if extent.consume && extent.eos_error => {
                Some((Length::Until(at.int(end.into())), None))
            }
            (Size::Bytes(size), _) if unit == 1 => Some((Length::Expr(self.value(size)?), fill)),
            (Size::ToEnd, _) if unit == 1 => Some((Length::ToEnd, fill)),
            _ => None,
        })
    }

    /// Puts what `fill` makes, which is bytes or an object of one of `classes`, in a stream of its own.
    pub fn region(
        &mut self,
        reading: &Reading,
        extent: &Extent<Term>,
        classes: &[ClassId],
        fill: impl FnOnce(&mut Self, &Stream) -> Result<()>,
    ) -> Result<()> {
        let at = self.at();
        // One such case among others is not worth the derived size of them all.
        let leaves_room = |&class: &ClassId| self.is_read_into(class) && !self.program.uses_up(class);
        let is_read_into = !reading.decodes() && !classes.is_empty() && classes.iter().all(leaves_room);
        let size = match &extent.size {
            Size::Bytes(size) => Some(self.value(size)?),
            // The writer cannot tell the end from an object that leaves its bytes to instances.
            Size::ToEnd if is_read_into && reading.io.is_none() && !self.is_whole(&self.own_stream()) => {
                Some(at.binary(self.value(&self.own_stream().edge(Edge::End))?, BinaryOp::Sub, at.position()))
            }
            Size::ToEnd | Size::Unsized => None,
        };
        // Kaitai takes the bytes first, and only then looks at the arguments.
        let after = size.clone().map_or(at.end(), |size| at.binary(at.position(), BinaryOp::Add, size));
        let (after, outer_cursor) = (self.pin("after", after), self.here.cursor.clone());
        self.here.cursor.get_or_insert(after.clone());
        let codecs = self.codecs(reading, extent, size.as_ref())?;
        let decoded = !codecs.is_empty();
        let body = self.block(|this| {
            let region = Stream::Region {
                start: this.pin("start", at.position()),
                end: this.pin("end", at.end()),
                decoded,
            };
            fill(this, &region)
        });
        self.here.cursor = outer_cursor;
        let mut body = body?.0;
        let fixed = match &extent.size {
            Size::ToEnd if size.is_some() => Some(None),
            Size::Bytes(size) if is_read_into => {
                // What is read at an offset does not count towards a derived size.
                self.keep_fields_of(size);
                Some(None)
            }
            Size::Bytes(size) if !decoded => size.constant().map(Some),
            _ => None,
        };
        let fills_it = |&class: &ClassId| {
            let bits = self.program.plain_bits(class).filter(|_| !self.survey.shares_bytes);
            self.program.uses_up(class)
                || (decoded && self.known.knows(&Fact::Places(class)))
                || (bits.is_some() && bits == fixed.flatten().and_then(|size| size.checked_mul(8)))
        };
        if !classes.iter().all(fills_it) {
            let left = || Length::Expr(at.binary(after, BinaryOp::Sub, at.position()));
            body.push(at.unread(if fixed.is_some() { left() } else { Length::ToEnd }));
        }
        let mut codecs = codecs.into_iter();
        let outermost = codecs.next();
        for codec in codecs.rev() {
            body = vec![at.statement(StatementKind::Within {
                size: Some(Length::ToEnd),
                codec: Some(codec),
                body,
            })];
        }
        let size = size.map(Length::Expr).or(matches!(extent.size, Size::ToEnd).then_some(Length::ToEnd));
        self.here.out.extend(self.end_byte());
        self.push(StatementKind::Within { size, codec: outermost, body });
        self.here.out.extend(self.end_byte());
        Ok(())
    }

    /// What the bytes go through, outermost first.
    fn codecs(&mut self, reading: &Reading, extent: &Extent<Term>, size: Option<&Expr>) -> Result<Vec<Call>> {
        let at = self.at();
        let call = |name, arguments| Call { name: at.name(name), arguments };
        let (terminator, include) =
            (at.bytes(extent.terminator.as_deref().unwrap_or_default()), at.truth(extent.include));
        let mut codecs = Vec::new();
        if matches!(extent.size, Size::Unsized) {
            codecs.push(call(
                "terminated",
                vec![terminator, include, at.truth(extent.consume), at.truth(extent.eos_error)],
            ));
        } else if extent.terminator.is_some() || extent.pad.is_some() {
            let size = size.cloned().unwrap_or(at.int(0));
            codecs.push(call("padded", vec![size, at.bytes(extent.pad.as_slice()), terminator, include]));
        }
        if let Some((name, arguments)) = &reading.process {
            let arguments = arguments.iter().map(|argument| match (*name, &argument.ty) {
                ("xor", Ty::Int(_)) => {
                    let byte = at.binary(self.value(argument)?, BinaryOp::BitAnd, at.int(0xFF));
                    Ok(at.call("to_bytes", [at.call("list", [byte])]))
                }
                _ => self.value(argument),
            });
            codecs.push(call(name, arguments.collect::<Result<_>>()?));
        }
        Ok(codecs)
    }
}
