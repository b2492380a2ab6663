//! What a cell holds, in terms of what Kaitai has read.

use std::rc::Rc;

use sniff_spec::ir::{Encoding, EnumId, Type};
use sniff_spec::source::Span;

use super::code::{Code, Part};
use super::model::{ClassId, Model};

/// Something that Kaitai cannot say.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub span: Span,
    /// Completes "Kaitai cannot".
    pub what: String,
}

pub type Said<T> = Result<T, Gap>;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Zero, false or empty: nothing has been assigned.
    Zero,
    /// A number, a `bool` or bytes.
    Plain(Code),
    Enum(Code, EnumId),
    /// Text, and its length in code units where that is known. Kaitai counts otherwise.
    Text(Code, Option<Code>),
    Object(Code, ClassId),
    /// The element of a list of objects, before an index picks one.
    Item(ClassId),
    List(Rc<List>),
    /// The distances between the offsets in a list.
    Spans(Rc<Value>),
    /// The first if the condition holds, else the second.
    Either(Rc<(Code, Value, Value)>),
    Unknown(Gap),
}

#[derive(Clone, Debug, PartialEq)]
pub struct List {
    pub code: Code,
    /// The class of one pass.
    pub item: ClassId,
    /// What an index picks, in terms of that class.
    pub element: Value,
}

impl Value {
    pub fn list(code: Code, item: ClassId, element: Self) -> Self {
        Self::List(Rc::new(List { code, item, element }))
    }

    pub fn either(test: Code, a: Self, b: Self) -> Self {
        match (a, b) {
            (a, b) if a == b || test.is(true) => a,
            (_, b) if test.is(false) => b,
            (unknown @ Self::Unknown(_), _) | (_, unknown @ Self::Unknown(_)) => unknown,
            (a, b) => Self::Either(Rc::new((test, a, b))),
        }
    }

    /// How many choices lie one inside another.
    pub fn depth(&self) -> usize {
        if let Self::Either(either) = self { 1 + either.1.depth().max(either.2.depth()) } else { 0 }
    }

    /// As an operand of this type: an enum gives its number.
    pub fn operand(&self, ty: &Type) -> Said<Code> {
        match self {
            Self::Enum(code, _) => Ok(code.clone().then(".to_i")),
            Self::Either(either) => Ok(either.0.clone().choose(either.1.operand(ty)?, either.2.operand(ty)?)),
            _ => Ok(self.shown()?.unwrap_or_else(|| zero(ty))),
        }
    }

    /// As an instance shows it; none if there is nothing to show.
    pub fn shown(&self) -> Said<Option<Code>> {
        Ok(match self {
            Self::Plain(code) | Self::Enum(code, _) | Self::Text(code, _) | Self::Object(code, _) => {
                Some(code.clone())
            }
            Self::List(list) => Some(list.code.clone()),
            Self::Either(either) => match (either.1.shown()?, either.2.shown()?) {
                (Some(a), Some(b)) => Some(either.0.clone().choose(a, b)),
                (a, b) => a.or(b),
            },
            Self::Zero | Self::Item(_) | Self::Spans(_) => None,
            Self::Unknown(gap) => return Err(gap.clone()),
        })
    }
}

fn zero(ty: &Type) -> Code {
    match ty {
        Type::Bool => false.into(),
        Type::Float(_) => "0.0".into(),
        Type::Bytes(_) | Type::Text(Encoding::Char) => "[].as<bytes>".into(),
        Type::Text(_) => "\"\"".into(),
        _ => 0.into(),
    }
}

/// The way from outside into one object of a class.
pub struct Access<'a> {
    pub model: &'a Model,
    pub class: ClassId,
    pub object: Code,
}

impl Access<'_> {
    /// Code of the class, as it is written outside.
    pub fn code(&self, code: &Code) -> Code {
        let parts = code.parts.iter().flat_map(|part| match part {
            Part::Attr(id) if self.model[*id].class == self.class => {
                self.object.clone().then(Part::Member(*id)).parts
            }
            Part::Io(class) if *class == self.class => self.object.clone().then("._io").parts,
            _ => vec![part.clone()],
        });
        Code { parts: parts.collect(), binding: code.binding }
    }

    pub fn value(&self, value: &Value) -> Value {
        match value {
            Value::Plain(code) => Value::Plain(self.code(code)),
            Value::Enum(code, id) => Value::Enum(self.code(code), *id),
            Value::Text(code, units) => {
                Value::Text(self.code(code), units.as_ref().map(|units| self.code(units)))
            }
            Value::Object(code, class) => Value::Object(self.code(code), *class),
            Value::Item(class) if *class == self.class => Value::Object(self.object.clone(), *class),
            Value::List(list) => Value::list(self.code(&list.code), list.item, self.value(&list.element)),
            Value::Spans(list) => Value::Spans(Rc::new(self.value(list))),
            Value::Either(either) => {
                Value::either(self.code(&either.0), self.value(&either.1), self.value(&either.2))
            }
            Value::Zero | Value::Item(_) | Value::Unknown(_) => value.clone(),
        }
    }
}
