//! A type with its aliases and parameters put in.

use std::collections::HashMap;
use std::rc::Rc;

use crate::ast;
use crate::check::builtin::Builtin;
use crate::check::declare::RecordText;
use crate::ir::{ByteOrder, Encoding, Endian, EnumId, ExternId, Half, Spelling};
use crate::source::Span;

pub type Bindings<'m> = HashMap<&'m str, Resolved<'m>>;

#[derive(Clone)]
pub struct Resolved<'m> {
    pub kind: TypeKind<'m>,
    pub span: Span,
    /// As written, but for type parameters.
    pub text: String,
    /// Whether a type parameter stands for it.
    pub is_argument: bool,
    /// That parameter's place, if it is the current record's.
    pub parameter: Option<usize>,
}

#[derive(Clone)]
pub enum TypeKind<'m> {
    Int(Int),
    /// `uint(width)`, or `int(width)` if it is signed.
    Sized(bool, &'m ast::Expr),
    Bool(Int),
    Float(u8, Option<ByteOrder>),
    Half(Half, Option<ByteOrder>),
    /// A code unit of text: `Char`, `Utf8`, `Utf16` or `Latin1`.
    Unit(Builtin, Option<ByteOrder>),
    /// With the integer of `Mode<u8>`.
    Enum(EnumId, Option<Int>),
    Record(RecordText<'m>, Vec<Resolved<'m>>, &'m [ast::Expr]),
    Extern(ExternId, &'m [ast::Expr]),
    Array(Rc<Resolved<'m>>, Length<'m>, Option<&'m ast::Fill>),
    /// A type parameter with no argument.
    Open(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    pub bits: u8,
    pub signed: bool,
    pub spelling: Option<Spelling>,
    /// None if neither its name nor its file says.
    pub endian: Option<ByteOrder>,
}

#[derive(Clone, Copy)]
pub enum Length<'m> {
    Written(&'m ast::Length),
    Prefix(Int, Span),
    /// That of a `char` alone.
    One,
    /// That of a `cstring`.
    UntilZero,
}

impl<'m> Resolved<'m> {
    pub fn parts(&self) -> usize {
        1 + match &self.kind {
            TypeKind::Record(_, generics, _) => generics.iter().map(Self::parts).sum(),
            TypeKind::Array(element, ..) => element.parts(),
            _ => 0,
        }
    }

    pub fn new(kind: TypeKind<'m>, span: Span, text: String) -> Self {
        Self { kind, span, text, is_argument: false, parameter: None }
    }

    pub fn parameter(place: usize, name: &ast::Name, argument: Option<&Self>) -> Self {
        let open = || Self::new(TypeKind::Open(place), name.span, name.text.clone());
        Self {
            is_argument: true,
            parameter: Some(place),
            ..argument.map_or_else(open, Self::without_parameters)
        }
    }

    /// The same type, as another record sees it.
    fn without_parameters(&self) -> Self {
        let kind = match &self.kind {
            TypeKind::Record(source, generics, arguments) => {
                TypeKind::Record(*source, generics.iter().map(Self::without_parameters).collect(), arguments)
            }
            TypeKind::Array(element, length, fill) => {
                TypeKind::Array(Rc::new(element.without_parameters()), *length, *fill)
            }
            other => other.clone(),
        };
        Self { kind, parameter: None, ..self.clone() }
    }

    /// The unit of an array of it that is bytes or text.
    pub fn unit(&self) -> Option<Encoding> {
        match self.kind {
            _ if self.is_argument => None,
            TypeKind::Int(Int { bits: 8, signed: false, spelling: None, .. }) => Some(Encoding::Bytes),
            TypeKind::Unit(Builtin::Char, _) => Some(Encoding::Char),
            TypeKind::Unit(Builtin::Utf8, _) => Some(Encoding::Utf8),
            TypeKind::Unit(Builtin::Utf16, endian) => {
                Some(Encoding::Utf16(endian.unwrap_or(ByteOrder::Declared(Endian::Little))))
            }
            TypeKind::Unit(..) => Some(Encoding::Latin1),
            _ => None,
        }
    }

    pub fn dimensions(&self) -> usize {
        match &self.kind {
            TypeKind::Record(_, generics, _) => generics.iter().map(Self::dimensions).max().unwrap_or(0),
            TypeKind::Array(element, ..) => 1 + element.dimensions(),
            _ => 0,
        }
    }

    pub fn mentions_parameter(&self) -> bool {
        match &self.kind {
            _ if self.parameter.is_some() => true,
            TypeKind::Record(_, generics, _) => generics.iter().any(Self::mentions_parameter),
            TypeKind::Array(element, ..) => element.mentions_parameter(),
            _ => false,
        }
    }
}
