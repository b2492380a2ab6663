//! Draws fields and writes them out.

use fastrand::Rng;
use sniff_engine::int_format;
use sniff_runtime::__private::{IntFormat, Order};
use sniff_spec::ir::{
    ByteOrder, Encoding, Field, Fill, Half, IntEncoding, IntWire, Length, Range, Role, Spelling, StatementId,
    StatementKind, Type, Wire,
};

use super::eval::{Datum, Known, Source};
use super::{Urgency, Walk, Wish};
use crate::proof::Place;

const FLAG: Range = Range { min: 0, max: 1 };

/// Bytes or text longer than this are not worth drawing unit by unit.
const LONG_RUN: usize = 300;

/// What is known of a field while it is drawn.
#[derive(Clone, Copy)]
struct Draw<'f> {
    field: &'f Field,
    place: Place,
    /// Whether expressions read it, so that small values are the telling ones.
    is_used: bool,
    /// The least length of its arrays: 1 if it is a goal.
    least: usize,
    is_element: bool,
}

impl<'s> Walk<'s> {
    pub(super) fn field(&mut self, id: StatementId, field: &'s Field) -> Option<()> {
        let record = self.frame().record;
        let is_used = record[field.cell].read || !matches!(field.role, Role::Stored(_));
        let (place, least) = (Place::Field((self.frame().id, id)), usize::from(self.is_goal(id)));
        let is_given = self.most() > 0 && self.dice("given").bool();
        let computed = match &field.role {
            Role::Computed(value) => Some(self.eval(value)),
            Role::Default(_, value) if !is_given => Some(self.eval(value)),
            _ => None,
        };
        let captured = match &field.role {
            Role::Deferred { slot, captures, .. } if slot.is_none() || !is_given => {
                Some(captures.iter().map(|capture| self.eval(capture)).collect())
            }
            _ => None,
        };
        field.imports.iter().for_each(|import| self.frame().cells[import.cell.0] = Known::default());
        let value =
            self.wire(&field.wire, Draw { field, place, is_used, least, is_element: false }, computed)?;
        let shape = &self.spec[record.shape];
        let frame = self.frame();
        frame.unsettled.extend(captured.map(|captured| (id, value.clone(), captured)));
        if let (Role::Stored(slot), false) = (&field.role, frame.is_nested) {
            frame.members.insert(&shape.slots[*slot].name, value.clone());
        }
        frame.cells[field.cell.0] = value;
        Some(())
    }

    pub(super) fn settle(&mut self, id: StatementId) {
        let StatementKind::Field(Field { role: Role::Deferred { value, .. }, .. }) =
            &self.frame().record[id].kind
        else {
            return;
        };
        let runs: Vec<_> = self.frame().unsettled.extract_if(.., |run| run.0 == id).collect();
        for (_, found, captured) in runs {
            self.frame().captured = captured;
            let expected = self.eval(value);
            self.wish(&found, expected.datum, Urgency::Exact);
        }
    }

    /// A value from outside the record.
    pub(super) fn input(&mut self, ty: &Type, place: Place) -> Known {
        match ty {
            Type::Int(prim) => self.number(prim.range(), Some(place), |this| this.small()),
            Type::Bool => self.number(FLAG, Some(place), |this| this.small()),
            _ => Known::default(),
        }
    }

    fn small(&self) -> i128 {
        let mut dice = self.dice("small");
        let most = if dice.u8(..4) == 0 { self.most() * 4 } else { self.most() };
        dice.usize(..=most) as i128
    }

    /// An integer that is pinned, wished for or else drawn.
    fn number(&mut self, range: Range, place: Option<Place>, draw: impl FnOnce(&Self) -> i128) -> Known {
        if let Some(&(_, pinned)) = self.recipe.pins.iter().find(|pin| Some(pin.0) == place) {
            self.wishes.entry(self.key).or_insert(Wish {
                value: Datum::Int(pinned),
                urgency: Urgency::Pin,
                by: 0,
            });
        }
        let value =
            self.wished().map_or_else(|| draw(self), |wished| wished.int()).clamp(range.min, range.max);
        Known { datum: Datum::Int(value), source: Some(Source { key: self.key, value, range, scale: 1 }) }
    }

    fn wished(&self) -> Option<Known> {
        self.wishes.get(&self.key).map(|wish| wish.value.clone().into())
    }

    /// Text or a float, which can be wished for as a whole.
    fn own(&self, datum: Datum) -> Known {
        Known { datum, source: Some(Source { key: self.key, value: 0, range: FLAG, scale: 0 }) }
    }

    pub(super) fn peek(&mut self, wire: IntWire, skip: usize) -> Known {
        let value = self.number(wire.range(), None, |this| this.small());
        self.space.peeked = (self.space.position() + skip, whole_bytes(self.format(wire), value.int()));
        value
    }

    /// The value that a `peek` has promised here.
    fn promised(&self, wire: IntWire) -> Option<i128> {
        let (order @ (Order::Little | Order::Big), width) =
            (self.format(wire).order, usize::from(wire.bits / 8))
        else {
            return None;
        };
        let start = self.space.position().checked_sub(self.space.peeked.0)?;
        let mut bytes = self.space.peeked.1.get(start..).filter(|bytes| !bytes.is_empty())?.to_vec();
        bytes.resize(width, 0);
        if order == Order::Little {
            bytes.reverse();
        }
        let sign = -i128::from(wire.signed && bytes[0] > 0x7F);
        Some(bytes.iter().fold(sign, |value, &byte| value << 8 | i128::from(byte)))
    }

    fn integer(&mut self, wire: IntWire, mut range: Range, draw: Draw<'_>, given: Option<Known>) -> Known {
        match wire.encoding {
            IntEncoding::SizedBits(_) => {
                let bits = self.format(wire).bits.min(64);
                range = if bits == 0 { Range::only(0) } else { Range::of_bits(bits, wire.signed) };
            }
            IntEncoding::Spelled(Spelling::Digits(digits), _) => {
                range.max = range.max.min(digits.most().into())
            }
            IntEncoding::Spelled(Spelling::Forms(id, ..), _) => {
                range =
                    self.spec[id].forms.iter().map(|form| form.range).reduce(Range::hull).unwrap_or(range);
            }
            _ => {}
        }
        // Types mostly differ in how they take large numbers, so a field that is a goal gets those too.
        let mut dice = self.dice("edge");
        if draw.least > 0 && self.recipe.most > 1 && dice.bool() {
            let value = Datum::Int([0x80, 0xFF, 0x100, -1][dice.usize(..4)]);
            self.wishes.entry(self.key).or_insert(Wish { value, urgency: Urgency::Pin, by: 0 });
        }
        let value = given.unwrap_or_else(|| {
            self.number(range, Some(draw.place), |this| match this.promised(wire) {
                Some(value) => value,
                None if draw.is_used || this.recipe.most == 0 => this.small(),
                None => telling(&mut this.dice("value"), range),
            })
        });
        self.put(wire, value.int());
        value
    }

    pub(super) fn prefix(&mut self, wire: IntWire) -> Known {
        let length =
            self.under("prefix", |this| this.number(wire.range(), None, |this| this.free_length(0) as i128));
        self.put(wire, length.int());
        length
    }

    pub(super) fn format(&self, wire: IntWire) -> IntFormat {
        int_format(wire, self.forms, |cell| self.frames.last().map_or(0, |frame| frame.cells[cell.0].int()))
    }

    fn put(&mut self, wire: IntWire, value: i128) {
        let format = self.format(wire);
        // The runtime takes no offset of over 62 bits.
        let value = if Wire::Int(wire).relative().is_some() { value & 0xFFFF } else { value };
        match format.order {
            Order::Little | Order::Big => self.space.bytes.extend(whole_bytes(format, value)),
            Order::Varint(varint) => {
                let is_overlong = self.recipe.most > 0 && self.dice("overlong").u8(..4) == 0;
                self.space.bytes.extend(varint.bytes(value, varint.width(value) + usize::from(is_overlong)));
            }
            Order::Digits(_) => {
                let is_untidy = self.recipe.most > 0 && self.dice("untidy").u8(..4) == 0;
                let start = self.space.bytes.len();
                _ = format.write(value, &[], &mut self.space.bytes)
                    || format.write(1, &[], &mut self.space.bytes);
                if let (true, [first @ b'0', b'0'..=b'9', ..]) = (is_untidy, &mut self.space.bytes[start..]) {
                    *first = b' ';
                }
            }
            Order::Forms(number, big) => {
                // A number like the least of some form leads the writer to that form.
                let (form, mut like) = (self.dice("form").usize(..number.forms.len()), Vec::new());
                if self.recipe.most > 0 {
                    number.write_in(form, number.forms[form].range.0, big, &mut like);
                }
                _ = format.write(value, &like, &mut self.space.bytes)
                    || format.write(number.forms[0].range.0, &[], &mut self.space.bytes);
            }
            Order::Bits => {
                let (lsb, stream) = &mut self.space.bits;
                let place = |n: u8| if *lsb { n } else { format.bits - 1 - n };
                stream.extend((0..format.bits).map(|n| value >> place(n) & 1 == 1));
            }
        }
    }

    fn wire(&mut self, wire: &'s Wire, draw: Draw<'_>, given: Option<Known>) -> Option<Known> {
        self.step(usize::from(draw.is_element))?;
        Some(match wire {
            Wire::Int(int) => self.integer(*int, int.range(), draw, given),
            Wire::Enum(_, int) => self.integer(*int, int.range(), Draw { is_used: true, ..draw }, given),
            Wire::Bool(int) => self.integer(*int, FLAG, draw, given),
            Wire::Half(half, order) => self.half(*half, *order, given),
            Wire::Float(bits, order) => self.float(*bits, *order, given),
            Wire::Run { encoding, length, fill } => self.run(*encoding, length, *fill, draw, given)?,
            Wire::Array { element, length, .. } => self.array(element, length, draw)?,
            Wire::Record(id, arguments) => {
                let arguments = arguments.iter().map(|argument| self.eval(argument)).collect();
                let (value, exports) = self.record(*id, arguments)?;
                for import in &draw.field.imports {
                    let (cell, export) =
                        (&mut self.frame().cells[import.cell.0], exports[import.export].clone());
                    if draw.is_element { cell.push(export) } else { *cell = export }
                }
                value
            }
            Wire::Computed(expr) => self.eval(expr),
            Wire::Extern(..) | Wire::Param(..) => return None,
        })
    }

    fn float(&mut self, bits: u8, order: ByteOrder, given: Option<Known>) -> Known {
        const TELLING: [f64; 8] = [0.0, 1.5, -2.0, 0.1, -0.0, f64::INFINITY, f64::NAN, 1e-40];
        let mut dice = self.dice("float");
        let chosen = given.or_else(|| self.wished()).map(|known| known.float());
        let drawn = if self.recipe.most == 0 { Some(0.0) } else { TELLING.get(dice.usize(..12)).copied() };
        let pattern = match (chosen.or(drawn), bits) {
            (Some(value), 32) => (value as f32).to_bits().into(),
            (Some(value), _) => value.to_bits(),
            // Any bits, half of them NaNs.
            (None, _) => (dice.u64(..) | if dice.bool() { 0x7FF << 52 } else { 0 }) >> (64 - bits),
        };
        self.put(IntWire::unsigned(bits, order), pattern.into());
        self.own(Datum::Float(if bits == 32 {
            f32::from_bits(pattern as u32).into()
        } else {
            f64::from_bits(pattern)
        }))
    }

    fn half(&mut self, half: Half, order: ByteOrder, given: Option<Known>) -> Known {
        let half = sniff_engine::half(half);
        let chosen = given.or_else(|| self.wished()).and_then(|known| half.narrow(known.float() as f32).ok());
        let bits =
            chosen.unwrap_or_else(|| if self.recipe.most == 0 { 0 } else { self.dice("half").u16(..) });
        self.put(IntWire::unsigned(16, order), bits.into());
        self.own(Datum::Float(half.widen(bits).into()))
    }

    /// How many items there are, after writing any prefix. `natural` is how many a given value has.
    fn items(&mut self, length: &Length, unit: u64, least: usize, natural: Option<usize>) -> Option<usize> {
        let count = match length {
            Length::Exact(count) => self.eval(&count.value),
            Length::Prefix(wire) => self.prefix(*wire),
            Length::ToEnd | Length::Until(_) => {
                let room = self
                    .space
                    .room()
                    .filter(|_| *length == Length::ToEnd)
                    .map(|room| room / unit.max(1) as usize);
                return Some(room.or(natural).unwrap_or_else(|| self.free_length(least)));
            }
        };
        match natural {
            Some(natural) if self.wish(&count, Datum::Int(natural as i128), Urgency::Need) => Some(natural),
            _ => self.count(&count, least),
        }
    }

    fn array(&mut self, element: &'s Wire, length: &Length, draw: Draw<'_>) -> Option<Known> {
        let size = element.size(self.spec);
        let count = self.items(length, size.min, draw.least, None)?;
        let mut list = Known::default();
        for index in 0..count {
            if *length == Length::ToEnd && self.space.room() == Some(0) {
                break;
            }
            let item = self.under(index, |this| {
                let item = this.wire(element, Draw { is_element: true, ..draw }, None)?;
                if *length == Length::Until(item.int()) {
                    this.wish(&item, Datum::Int(item.int() ^ 1), Urgency::Need);
                }
                Some(item)
            });
            list.push(item?);
        }
        if let Length::Until(terminator) = length {
            self.put(element.int()?, *terminator);
        }
        Some(list)
    }

    fn run(
        &mut self,
        encoding: Encoding,
        length: &Length,
        fill: Option<Fill>,
        draw: Draw<'_>,
        given: Option<Known>,
    ) -> Option<Known> {
        let given = given.or_else(|| self.wished()).map(|known| units_of(encoding, known.bytes()));
        let count = self.items(length, encoding.unit(), draw.least, given.as_ref().map(Vec::len))?;
        self.step(count / 64)?;
        if count > LONG_RUN && given.is_none() && !matches!(length, Length::Until(_)) {
            let bytes = vec![b'a'; count * encoding.unit() as usize];
            self.space.bytes.extend_from_slice(&bytes);
            return Some(self.own(Datum::Bytes(bytes)));
        }
        let mut dice = self.dice("text");
        let filled = if fill.is_some() { dice.usize(..=count) } else { count };
        let is_plain = self.recipe.most == 0;
        let mut units = given.unwrap_or_else(|| draw_units(&mut dice, encoding, filled, is_plain));
        if let Length::Until(terminator) = length {
            units.retain(|&unit| i128::from(unit) != *terminator);
        }
        let value = self.own(Datum::Bytes(text_of(encoding, &units)));
        let (filler, end) = (fill.map_or(0x20, |fill| fill.unit), units.len());
        let has_leftovers = fill.is_some_and(|fill| fill.until) && !is_plain && dice.bool();
        match length {
            Length::Until(terminator) => units.push(*terminator as u16),
            _ => units.resize(count, filler),
        }
        units.iter_mut().skip(end + 1).filter(|_| has_leftovers).for_each(|unit| *unit = dice.u16(..256));
        let unit =
            if let Encoding::Utf16(order) = encoding { IntWire::unsigned(16, order) } else { IntWire::BYTE };
        units.into_iter().for_each(|value| self.put(unit, value.into()));
        Some(value)
    }
}

fn whole_bytes(format: IntFormat, value: i128) -> Vec<u8> {
    let mut bytes = value.to_le_bytes()[..usize::from(format.bits / 8)].to_vec();
    if format.order == Order::Big {
        bytes.reverse();
    }
    bytes
}

/// A value that is likely to show a mistake: a small one, an extreme one, or any.
fn telling(dice: &mut Rng, range: Range) -> i128 {
    match dice.u8(..8) {
        0 | 1 => dice.i128(0..4),
        2 => range.min,
        3 => range.max,
        _ => dice.i128(range.min..=range.max),
    }
}

fn draw_units(dice: &mut Rng, encoding: Encoding, count: usize, is_plain: bool) -> Vec<u16> {
    let mut units = Vec::new();
    while units.len() < count {
        let drawn = match encoding {
            _ if is_plain => vec![if encoding == Encoding::Bytes { 0 } else { 0x61 }],
            _ if dice.u8(..3) > 0 && encoding != Encoding::Bytes => vec![dice.u16(0x61..0x64)],
            Encoding::Bytes | Encoding::Char | Encoding::Latin1 => vec![dice.u16(..256)],
            _ => units_of(encoding, ["é", "€", "😀", "\"", "\n", "\0"][dice.usize(..6)].as_bytes()),
        };
        if units.len() + drawn.len() <= count {
            units.extend(drawn);
        }
    }
    units
}

/// The code units of bytes, or of UTF-8 text.
fn units_of(encoding: Encoding, text: &[u8]) -> Vec<u16> {
    match encoding {
        Encoding::Utf16(_) | Encoding::Latin1 => String::from_utf8_lossy(text).encode_utf16().collect(),
        _ => text.iter().map(|&byte| byte.into()).collect(),
    }
}

/// The inverse of [`units_of`].
fn text_of(encoding: Encoding, units: &[u16]) -> Vec<u8> {
    match encoding {
        Encoding::Utf16(_) | Encoding::Latin1 => String::from_utf16_lossy(units).into_bytes(),
        _ => units.iter().map(|&unit| unit as u8).collect(),
    }
}
