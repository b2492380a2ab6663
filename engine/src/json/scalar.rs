//! Values that hold no other, from their JSON.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, Unexpected, Visitor};
use sniff_runtime::__private::json::{Exact, Hex, Json as Spelling, flags};
use sniff_runtime::__private::ops;
use sniff_runtime::Chars;
use sniff_spec::diagnostic::nearest;
use sniff_spec::ir::{Encoding, Member, Prim, Spec, Type};

use crate::Value;
use crate::failure::extern_refusal;

pub(super) fn take<'de, D: Deserializer<'de>>(spec: &Spec, ty: &Type, input: D) -> Result<Value, D::Error> {
    match ty {
        Type::Bool => bool::deserialize(input).map(Value::Bool),
        Type::Int(prim) => input.deserialize_any(Integer { prim: *prim, members: &[] }),
        Type::Enum(id) if spec[*id].is_flags => {
            let most = spec[*id].base.prim().range().max as u64;
            flags(input, &spec[*id].masks(), most).map(|bits| Value::int(bits.into()))
        }
        Type::Enum(id) => {
            input.deserialize_any(Integer { prim: spec[*id].base.prim(), members: &spec[*id].members })
        }
        Type::Float(32) => <f32 as Spelling<Exact>>::take(input).map(ops::widen).map(Value::float),
        Type::Float(_) => <f64 as Spelling<Exact>>::take(input).map(Value::float),
        Type::Bytes(length) => {
            let bytes = <Cow<[u8]> as Spelling<Hex>>::take(input)?;
            match length.filter(|&wanted| wanted != bytes.len()) {
                Some(wanted) => {
                    Err(Error::custom(format_args!("wanted {wanted} bytes, found {}", bytes.len())))
                }
                None => Ok(Value::Bytes(bytes.into_owned().into())),
            }
        }
        Type::Text(Encoding::Char) => {
            Chars::deserialize(input).map(|text| Value::Bytes(text.0.into_owned().into()))
        }
        Type::Text(_) => String::deserialize(input).map(|text| Value::Text(text.into())),
        Type::Extern(id) => Err(Error::custom(extern_refusal(&spec[*id].name))),
        _ => Err(Error::custom("no use in the spec says what type this is")),
    }
}

/// Takes a number, a member's name or, for 128 bits, a decimal string.
struct Integer<'s> {
    prim: Prim,
    members: &'s [Member],
}

impl Integer<'_> {
    fn fitted<E: Error>(&self, value: i128) -> Result<Value, E> {
        if self.prim.range().contains(value) {
            return Ok(Value::int(value));
        }
        Err(E::custom(format_args!("{value} does not fit `{}`", self.prim)))
    }
}

impl Visitor<'_> for Integer<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(member) = self.members.first() {
            write!(f, "a name such as `{}`, or ", member.name)?;
        }
        write!(f, "{}{}", self.prim, if self.prim.bits > 64 { " as a decimal string" } else { "" })
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Value, E> {
        self.fitted(value.into())
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Value, E> {
        self.fitted(value.into())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        if let Some(member) = self.members.iter().find(|member| member.name == text) {
            return Ok(Value::int(member.value));
        }
        match (text.parse(), text.parse()) {
            (Ok(value), _) if self.prim.bits > 64 => self.fitted(value),
            (_, Ok(value)) if self.prim == Prim::U128 => Ok(Value::unsigned(value)),
            _ => Err(match nearest(text, self.members.iter().map(|member| member.name.as_str())) {
                Some(near) => E::custom(format_args!("unknown name {text:?}; did you mean `{near}`?")),
                None => E::invalid_value(Unexpected::Str(text), &self),
            }),
        }
    }
}
