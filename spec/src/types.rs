//! How the types of values compare and combine.

use crate::ir::{Encoding, Prim, Range, Spec, Type};

/// What an expression can do with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An integer or an enum.
    Int,
    Bool,
    Float,
    /// Checked text.
    Unicode,
    /// Bytes or `char` text.
    Raw,
    Other,
}

impl Kind {
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Int(_) | Type::Enum(_) => Self::Int,
            Type::Bool => Self::Bool,
            Type::Float(_) => Self::Float,
            Type::Bytes(_) | Type::Text(Encoding::Char) => Self::Raw,
            Type::Text(_) => Self::Unicode,
            _ => Self::Other,
        }
    }
}

/// A value of this type, in a message.
pub fn describe(ty: &Type) -> &'static str {
    match ty {
        Type::Int(_) => "an integer",
        Type::Enum(_) => "an enum",
        Type::Bool => "a `bool`",
        Type::Float(_) => "a float",
        Type::Bytes(_) => "bytes",
        Type::Text(_) => "text",
        Type::Array(..) | Type::List(_) => "a list",
        Type::Struct(_) | Type::Applied(..) => "a record",
        Type::Union(_) => "a `match`",
        Type::Extern(_) => "an `extern` type",
        Type::Param(_) => "a value of a type parameter",
    }
}

pub fn list_of(element: Type) -> Type {
    Type::List(Box::new(element))
}

/// The type of a cell that holds a value of type `ty`.
pub fn in_cell(ty: &Type, spec: &Spec) -> Type {
    match ty {
        Type::Enum(id) => Type::Int(spec[*id].base.prim()),
        _ => ty.clone(),
    }
}

/// The least type of a stored field that holds all values of both.
pub fn wider(a: &Type, b: &Type) -> Option<Type> {
    Some(match (a, b) {
        _ if a == b => a.clone(),
        (Type::Int(Prim::U128), Type::Int(other)) | (Type::Int(other), Type::Int(Prim::U128)) => {
            (!other.signed).then_some(Type::Int(Prim::U128))?
        }
        (Type::Int(a), Type::Int(b)) => Type::Int(Prim::holding(a.range().hull(b.range()))),
        (Type::Float(_), Type::Float(_)) => Type::Float(64),
        (Type::Bytes(_), Type::Bytes(_)) => Type::Bytes(None),
        (Type::Text(_), Type::Text(_)) if [a, b].map(Kind::of) == [Kind::Unicode; 2] => a.clone(),
        (Type::Array(a, _) | Type::List(a), Type::Array(b, _) | Type::List(b)) => list_of(wider(a, b)?),
        _ => return None,
    })
}

/// The same for a cell, which need not tell bytes from `char` text.
pub fn wider_cell(a: &Type, b: &Type) -> Option<Type> {
    wider(a, b).or(([a, b].map(Kind::of) == [Kind::Raw; 2]).then_some(Type::Bytes(None)))
}

/// The values of an integer, an enum or a `bool`.
pub fn values_of(ty: &Type, spec: &Spec) -> Range {
    match in_cell(ty, spec) {
        Type::Int(prim) => prim.range(),
        Type::Bool => Range { min: 0, max: 1 },
        _ => Range::ALL,
    }
}

pub fn mentions_parameter(ty: &Type) -> bool {
    match ty {
        Type::Param(_) | Type::Applied(..) => true,
        Type::Array(element, _) | Type::List(element) => mentions_parameter(element),
        _ => false,
    }
}

/// Whether the writer can hold it as late values.
pub fn can_be_late(ty: &Type) -> bool {
    let is_int = |ty: &Type| matches!(ty, Type::Int(prim) if *prim != Prim::U128);
    is_int(ty) || matches!(ty, Type::List(element) if is_int(element))
}

/// Whether a type is a `match`, or a list of them. Until there are shapes, all have one number.
pub fn holds_match(ty: &Type) -> bool {
    matches!(ty, Type::Union(_)) || ty.element().is_some_and(|item| holds_match(&item))
}
