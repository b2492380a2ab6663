//! The JSON of values, spelled by the same runtime forms as that of generated types.

mod parse;
mod scalar;

use std::borrow::Cow;
use std::fmt;

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};
use sniff_runtime::__private::json::{Exact, Hex, Json as Spelling, LAYOUT_KEY, Short};
use sniff_runtime::__private::{FlagSet, ShortPath, ops};
use sniff_runtime::{Chars, Limits};
use sniff_spec::ir::{Encoding, Form, ShapeId, Spec, Type};

pub use parse::parse_json;

use super::Value;
use super::edit::{Step, steps};
use super::value::layout_in;

/// Why JSON text is no value of its type.
#[derive(Debug)]
pub struct JsonError {
    /// The place in the value, such as `frames[2].riff`.
    pub path: String,
    /// What is wrong there, with its line and column.
    pub cause: serde_json::Error,
}

impl JsonError {
    /// The cause without its line and column.
    pub fn reason(&self) -> String {
        let text = self.cause.to_string();
        text.rsplit_once(" at line ").map_or(&*text, |(reason, _)| reason).to_owned()
    }
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, line, column) = (ShortPath(&self.path), self.cause.line(), self.cause.column());
        write!(f, "bad JSON{path} at line {line}, column {column}: {}", self.reason())
    }
}

impl std::error::Error for JsonError {}

/// A value as in the JSON, but a string needs no quotes and an integer may be in hex.
pub fn parse_setting(spec: &Spec, ty: &Type, text: &str, limits: Limits) -> Result<Value, JsonError> {
    let parse = |json: &str| parse_json(spec, ty, &mut json.as_bytes(), limits);
    let hex = text.strip_prefix("0x").and_then(|digits| u128::from_str_radix(digits, 16).ok());
    let bare =
        hex.filter(|_| matches!(ty, Type::Int(_) | Type::Enum(_))).map_or(text.to_owned(), |n| n.to_string());
    let quoted = serde_json::Value::from(bare.as_str()).to_string();
    parse(&bare).or_else(|as_json| {
        parse(&quoted).map_err(|as_string| if as_json.cause.is_data() { as_json } else { as_string })
    })
}

/// A value with its type, which serializes and displays as the JSON of that value. `{:#}` indents it.
#[derive(Clone)]
pub struct Json<'v> {
    spec: &'v Spec,
    of: Of<'v>,
    /// Its own, since no list need hold an item.
    value: Value,
}

/// The same, borrowed.
#[derive(Clone, Copy)]
struct Part<'s, 'v> {
    spec: &'s Spec,
    of: Of<'s>,
    value: &'v Value,
}

#[derive(Clone, Copy)]
enum Of<'s> {
    Type(&'s Type),
    /// A struct, or a variant without its label.
    Slots(ShapeId),
}

impl<'v> Json<'v> {
    /// The JSON of a value of any type.
    #[doc(hidden)]
    pub fn new(spec: &'v Spec, ty: &'v Type, value: &Value) -> Self {
        Part::new(spec, ty, value).owned()
    }

    pub(super) fn of_shape(spec: &'v Spec, shape: ShapeId, value: &Value) -> Self {
        Self { spec, of: Of::Slots(shape), value: value.clone() }
    }

    /// The part at a path such as `frames[2].riff`, if there is one.
    pub fn select(self, path: &str) -> Option<Self> {
        steps(path)?.into_iter().try_fold(self, |json, step| match step {
            Step::Item(index) => json.item(index),
            Step::Member(name) => json.part().member(name).map(Part::owned),
        })
    }

    fn item(&self, index: usize) -> Option<Self> {
        let Of::Type(Type::List(element) | Type::Array(element, _)) = self.of else { return None };
        (index < self.value.count()).then(|| Self::new(self.spec, element, &self.value.item(index)))
    }

    fn part(&self) -> Part<'v, '_> {
        Part { spec: self.spec, of: self.of, value: &self.value }
    }
}

impl<'s, 'v> Part<'s, 'v> {
    fn new(spec: &'s Spec, ty: &'s Type, value: &'v Value) -> Self {
        let of = if let Type::Struct(shape) = ty { Of::Slots(*shape) } else { Of::Type(ty) };
        Self { spec, of, value: value.chosen(None) }
    }

    fn owned(self) -> Json<'s> {
        Json { spec: self.spec, of: self.of, value: self.value.clone() }
    }

    fn member(self, name: &str) -> Option<Self> {
        match self.of {
            Of::Slots(shape) => {
                let (slot, value) = self.spec[shape]
                    .slots
                    .iter()
                    .zip(self.value.slots())
                    .find(|(slot, _)| slot.name == name)?;
                (!value.is_absent()).then(|| Self::new(self.spec, &slot.ty, value))
            }
            Of::Type(_) if self.spec.keeps_derived => self.arm()?.1?.member(name),
            Of::Type(_) => self.arm().filter(|(label, _)| *label == name)?.1,
        }
    }

    /// The label of a variant, and what it holds.
    fn arm(self) -> Option<(&'s str, Option<Self>)> {
        let (Of::Type(Type::Union(union)), Value::Variant(place, slots)) = (self.of, self.value) else {
            return None;
        };
        let variant = &self.spec[*union].variants[*place as usize];
        let shape = &self.spec[variant.shape];
        let held = match shape.form {
            Form::Unit => None,
            Form::Value => Some(Self::new(self.spec, &shape.slots[0].ty, &slots[0])),
            Form::Struct => Some(Self { of: Of::Slots(variant.shape), ..self }),
        };
        Some((&variant.label, held))
    }

    fn give_slots<S: Serializer>(self, shape: ShapeId, out: S) -> Result<S::Ok, S::Error> {
        let (mut map, values) = (out.serialize_map(None)?, self.value.slots());
        for (slot, value) in self.spec[shape].slots.iter().zip(values).filter(|(_, value)| !value.is_absent())
        {
            map.serialize_entry(&slot.name, &Self::new(self.spec, &slot.ty, value))?;
        }
        if let Some(layout) = layout_in(values).filter(|layout| !layout.is_empty()) {
            map.serialize_entry(LAYOUT_KEY, layout)?;
        }
        map.end()
    }

    fn give_items<S: Serializer>(self, element: &'s Type, out: S) -> Result<S::Ok, S::Error> {
        let mut items = out.serialize_seq(Some(self.value.count()))?;
        let mut give = |item: &Value| items.serialize_element(&Part::new(self.spec, element, item));
        match self.value {
            Value::Numbers(format, bytes) => format.decode_all(bytes).try_for_each(|item| give(&item))?,
            list => list.pages().try_for_each(|page| page.iter().try_for_each(&mut give))?,
        }
        items.end()
    }
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text =
            if f.alternate() { serde_json::to_string_pretty(self) } else { serde_json::to_string(self) };
        f.write_str(&text.map_err(|_| fmt::Error)?)
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.part().serialize(out)
    }
}

impl Serialize for Part<'_, '_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (spec, ty, value) = match self.of {
            Of::Slots(shape) => return self.give_slots(shape, out),
            Of::Type(ty) => (self.spec, ty, self.value),
        };
        match ty {
            Type::Bool => out.serialize_bool(value.as_int() != 0),
            Type::Int(prim) if spec.keeps_derived && prim.bits > 64 && !matches!(value, Value::Huge(_)) => {
                Spelling::<Short>::give(&value.as_int(), out)
            }
            Type::Int(prim) => give_integer(value, prim.bits, out),
            Type::Enum(id) if spec[*id].is_flags => {
                FlagSet::new(value.as_int() as u64, &spec[*id].masks()).serialize(out)
            }
            Type::Enum(id) => match value.member_of(&spec[*id]) {
                Some(name) => out.serialize_str(name),
                None => give_integer(value, spec[*id].base.bits, out),
            },
            Type::Float(bits) => match ops::narrow(value.as_float()) {
                Ok(short) if *bits == 32 => Spelling::<Exact>::give(&short, out),
                _ => Spelling::<Exact>::give(&value.as_float(), out),
            },
            Type::Bytes(_) => Spelling::<Hex>::give(&Cow::Borrowed(value.as_bytes()), out),
            Type::Text(Encoding::Char) => Chars::from(value.as_bytes()).serialize(out),
            Type::Text(_) => out.serialize_str(if let Value::Text(text) = value { text } else { "" }),
            Type::Array(element, _) | Type::List(element) => self.give_items(element, out),
            _ => match self.arm() {
                Some((_, held)) if spec.keeps_derived => held.serialize(out),
                Some((label, Some(held))) => out.collect_map([(label, held)]),
                Some((label, None)) => out.serialize_str(label),
                None => out.serialize_unit(),
            },
        }
    }
}

fn give_integer<S: Serializer>(value: &Value, bits: u8, out: S) -> Result<S::Ok, S::Error> {
    match value.as_int() {
        huge if matches!(value, Value::Huge(_)) => out.collect_str(&(huge as u128)),
        wide if bits > 64 => out.collect_str(&wide),
        negative @ ..0 => out.serialize_i64(negative as i64),
        natural => out.serialize_u64(natural as u64),
    }
}
