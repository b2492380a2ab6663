//! Fields, and the bit fields of one integer.

use sniff_spec::ir::{
    Bits, ByteOrder, Constant, Encoding, Endian, Expr, Field, Fill, IntEncoding, IntWire, Length, RecordId,
    Role, StatementId, StatementKind, Type, Wire,
};

use super::code::{Code, Part};
use super::facts::Variable;
use super::frame::Frame;

use super::model::{AttrId, ClassId, Rank};
use super::value::{Said, Value};

/// What a field has read.
pub struct Read {
    pub attr: AttrId,
    pub value: Value,
    /// What the record in it hands on.
    pub exports: Vec<Value>,
}

impl Read {
    fn plain(attr: AttrId, value: Value) -> Self {
        Self { attr, value, exports: Vec::new() }
    }
}

impl<'a> Frame<'a, '_> {
    pub fn field(&mut self, field: &'a Field, doc: &str) -> Said<()> {
        let unnamed = if matches!(field.role, Role::Computed(_)) { "magic" } else { "len_region" };
        let name = if field.name.is_empty() { unnamed } else { &field.name };
        let guard = self.active();
        let expected = if let Role::Computed(expr) = &field.role { self.code(expr).ok() } else { None };
        let Read { attr, mut value, exports } = self.wire(&field.wire, name)?;
        let stored = field.role.slot().map(|slot| &self.builder.spec[self.state.shape].slots[slot].ty);
        if let (Wire::Computed(_), Some(&Type::Enum(id))) = (&field.wire, stored)
            && !self.builder.spec[id].is_flags
        {
            self.model()[attr].set("enum", Part::Enum(id));
            value = Value::Enum(attr.into(), id);
        }
        self.model()[attr].rank = if field.name.is_empty() { Rank::Added } else { Rank::Named };
        self.model()[attr].add_doc(doc);
        let is_verified = expected.is_some_and(|expected| self.verify(attr, field, &value, expected));
        if let (Some(text), false) = (&field.value_text, is_verified) {
            let words = match &field.initial {
                Some(_) => "Initially",
                None if field.role.is_default() => "Usually",
                None => "Should be",
            };
            self.model()[attr].add_doc(&format!("{words} `{text}`."));
        }
        if let Some(slot) = field.role.slot() {
            self.fill(slot, value.clone());
            // The field is there even where the record in it has stopped short.
            self.fillings.iter_mut().rev().take(1).for_each(|filling| filling.guard = guard.clone());
        }
        for import in &field.imports {
            let unknown = || Value::Unknown(self.gap(format!("reach into `{name}` here")));
            self.assign(import.cell, exports.get(import.export).cloned().unwrap_or_else(unknown));
        }
        self.assign(field.cell, value);
        Ok(())
    }

    /// Has Kaitai check a computed field, if it can.
    fn verify(&mut self, id: AttrId, field: &Field, value: &Value, expected: Code) -> bool {
        let attr = &mut self.builder.model[id];
        match (&field.role, value) {
            (Role::Computed(Expr::Const(Constant::Bytes(bytes))), _)
                if !bytes.is_empty() && is_plain(&field.wire, bytes.len()) =>
            {
                let is_text = bytes.iter().all(|byte| (b' '..=b'~').contains(byte));
                attr.remove("size");
                match is_text {
                    true => attr.set("contents", String::from_utf8_lossy(bytes).into_owned()),
                    false => attr.set("contents/bytes", format!("{bytes:?}")),
                };
            }
            (_, Value::Plain(code) | Value::Text(code, _)) if code.is(id) => _ = attr.set("valid", expected),
            (_, Value::Enum(code, _)) if code.is(id) => {
                attr.set("valid/expr", Code::from("_.to_i").op("==", expected));
            }
            _ => return false,
        }
        true
    }

    pub fn wire(&mut self, wire: &'a Wire, name: &str) -> Said<Read> {
        match wire {
            Wire::Int(int) | Wire::Bool(int) | Wire::Enum(_, int) => {
                let attr = self.read(name);
                let value = self.number(attr, wire, *int)?;
                if !matches!(&value, Value::Plain(code) | Value::Enum(code, _) if code.is(attr)) {
                    self.model()[attr].name += "_raw";
                }
                Ok(Read::plain(attr, value))
            }
            Wire::Half(..) => Err(self.gap("read a float of 16 bits")),
            Wire::Float(bits, order) => {
                let attr = self.read(name);
                Ok(Read::plain(attr, Value::Plain(self.ordered(attr, &format!("f{}", bits / 8), *order)?)))
            }
            Wire::Run { encoding, length, fill } => self.run(name, *encoding, length, *fill),
            Wire::Array { element, length, .. } => self.array(name, element, length),
            Wire::Record(id, arguments) => self.nested(name, *id, arguments),
            Wire::Extern(id, ..) => {
                Err(self.gap(format!("read the extern type `{}`", self.builder.spec[*id].name)))
            }
            Wire::Computed(expr) => {
                let (code, attr) = (self.code(expr)?, self.spare(super::model::Place::Instance, name));
                self.model()[attr].set("value", code);
                Ok(Read::plain(attr, Value::Plain(attr.into())))
            }
            Wire::Param(..) => Err(self.gap("take a type as a parameter")),
        }
    }

    /// The count that an expression or a prefix gives, if one does.
    pub fn count(&mut self, length: &Length, prefix_name: &str) -> Said<Option<Code>> {
        match length {
            Length::Exact(amount) => self.code(&amount.value).map(Some),
            Length::Prefix(int) => {
                let prefix = self.read(prefix_name);
                self.integer(prefix, *int).map(Some)
            }
            Length::ToEnd | Length::Until(_) => Ok(None),
        }
    }

    fn run(&mut self, name: &str, encoding: Encoding, length: &Length, fill: Option<Fill>) -> Said<Read> {
        let unit = i128::from(encoding.unit());
        if let Encoding::Utf16(ByteOrder::Cell(_)) = encoding {
            return Err(self.gap("choose the byte order of text"));
        }
        let count = self.count(length, &format!("len_{name}"))?;
        let (start, id) = (self.mark(), self.read(name));
        let terminator = match length {
            Length::Until(terminator) => Some(*terminator),
            _ => fill.filter(|fill| fill.until).map(|fill| fill.unit.into()),
        };
        let padding = fill.filter(|fill| !fill.until).map(|fill| i128::from(fill.unit));
        if unit > 1 && (padding.is_some() || terminator.is_some_and(|terminator| terminator != 0)) {
            return Err(self.gap("pad UTF-16 text, or end it at anything but 0"));
        }
        let is_strz = !encoding.is_raw() && terminator == Some(0);
        let keys = [
            ("type", encoding_name(encoding).map(|_| if is_strz { "strz" } else { "str" }.into())),
            ("size", count.clone().map(|count| count.op("*", unit))),
            ("size-eos", (*length == Length::ToEnd).then(|| true.into())),
            ("terminator", terminator.filter(|_| !is_strz).map(|byte| byte.to_string().into())),
            ("pad-right", padding.map(Code::from)),
            ("encoding", encoding_name(encoding).map(|name| name.as_str().into())),
        ];
        self.model()[id].keys.extend(keys.into_iter().filter_map(|(key, code)| Some((key, code?))));
        if encoding.is_raw() {
            return Ok(Read::plain(id, Value::Plain(id.into())));
        }
        let measured = || self.mark().op("-", start).op("/", unit).op("-", i128::from(terminator.is_some()));
        Ok(Read::plain(id, Value::Text(id.into(), fill.is_none().then(|| count.unwrap_or_else(measured)))))
    }

    fn nested(&mut self, name: &str, id: RecordId, arguments: &[Expr]) -> Said<Read> {
        let (class, tables) = (ClassId(id.0), &self.builder.facts.tables[id.0]);
        let outcome = self.builder.outcomes.get(&id).cloned();
        if outcome.is_none() {
            self.builder.distrusted.get(&id).map_or(Ok(()), |gap| Err(gap.clone()))?;
            self.builder.trusted.insert(id);
        }
        let arguments = self.arguments(id, arguments)?;
        let attr = self.read(name);
        self.model()[attr].set("type", Code::from(Part::Class(class)).call(arguments));
        for &table in tables {
            let after = Code::from(attr).then(Part::Member(self.builder.started[&(id, table)]));
            self.state.variables.insert(Variable::Started(table), Value::Plain(after));
        }
        let access = self.access(class, attr);
        let exports =
            outcome.iter().flat_map(|outcome| &outcome.exports).map(|value| access.value(value)).collect();
        if let Some((stopped, gap)) = outcome.and_then(|outcome| outcome.stop) {
            self.stop(access.code(&stopped), gap);
        }
        Ok(Read { attr, value: Value::Object(attr.into(), class), exports })
    }

    fn arguments(&mut self, id: RecordId, given: &[Expr]) -> Said<Vec<Code>> {
        let record = &self.builder.spec[id];
        let mut arguments = Vec::new();
        for (input, expr) in record.inputs.iter().zip(given) {
            let ty = &record[input.cell].ty;
            if self.parameter_type(ty).is_some() {
                let value = self.value(expr)?;
                if matches!(ty, Type::Struct(_) | Type::List(_) | Type::Array(..)) && !self.is_whole(&value) {
                    return Err(self.gap(format!("pass `{}` to `{}`", input.name, record.name)));
                }
                arguments.push(value.operand(ty)?);
            }
        }
        for &table in &self.builder.facts.tables[id.0] {
            arguments.push(self.variable(Variable::Started(table)).operand(&Type::Bool)?);
        }
        if self.builder.facts.needs_origin[id.0] {
            arguments.extend([self.state.stream.file.clone(), self.state.stream.base.clone()]);
        }
        Ok(arguments)
    }

    /// Whether Kaitai has a record or a list as one object of the type that a parameter declares.
    fn is_whole(&self, value: &Value) -> bool {
        let Value::List(list) = value else { return matches!(value, Value::Object(..)) };
        let model = &self.builder.model;
        let mut attrs =
            model[list.item].attrs.iter().filter(|&&id| model[id].live || model[list.item].inlined);
        let element = list.element.shown().ok().flatten();
        let only =
            attrs.next().filter(|&&id| element.is_some_and(|code| code.is(id)) && model[id].guard.is(true));
        only.is_some()
            && attrs.all(|&id| model[id].rank == Rank::Stored)
            && !matches!(list.element, Value::Enum(..))
    }

    /// Kaitai reads bits in the order of their bytes, so an integer that is filled from the other end is listed
    /// backwards.
    pub fn bits(&mut self, bits: &'a Bits) -> Said<()> {
        self.state.lowest_first = match bits.container {
            Some(IntWire { encoding: IntEncoding::Bytes(order), bits: 9.., .. }) => {
                self.fixed(order, "bit fields")? == Endian::Little
            }
            _ => bits.lsb,
        };
        let (class, backwards) = (self.state.class, self.state.lowest_first != bits.lsb);
        let is_number = |&id: &StatementId| matches!(&self.record[id].kind, StatementKind::Field(f) if f.wire == *f.wire.leaf());
        if backwards && !bits.body.iter().all(is_number) {
            return Err(self.gap("read an array of bit fields against the byte order"));
        }
        let first = self.model()[class].attrs.len();
        self.block(&bits.body);
        if backwards {
            self.model()[class].attrs[first..].reverse();
            let reversed = self.model()[class].attrs[first..].to_vec();
            for id in reversed {
                let is_constant = |code: &Code| code.parts.iter().all(|part| matches!(part, Part::Text(_)));
                self.model()[id].keys.retain(|(key, code)| !key.starts_with("valid") || is_constant(code));
            }
        }
        // Kaitai goes on in the same byte of its own accord.
        let ends_byte = if bits.is_shared { bits.body.is_empty() } else { bits.note.is_some() };
        if ends_byte {
            let padding = self.read("bit_padding");
            self.model()[padding].set("size", 0).add_doc("Skips to the next whole byte.");
        }
        Ok(())
    }
}

/// Whether a wire is just so many bytes.
fn is_plain(wire: &Wire, count: usize) -> bool {
    matches!(wire, Wire::Run { length, fill: None, .. } if length.constant() == u64::try_from(count).ok())
}

fn encoding_name(encoding: Encoding) -> Option<String> {
    match encoding {
        Encoding::Bytes | Encoding::Char => None,
        Encoding::Utf8 => Some("UTF-8".into()),
        Encoding::Utf16(ByteOrder::BIG) => Some("UTF-16BE".into()),
        Encoding::Utf16(_) => Some("UTF-16LE".into()),
        Encoding::Latin1 => Some("ISO-8859-1".into()),
    }
}
