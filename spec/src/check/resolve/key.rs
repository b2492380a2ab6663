//! Numbers for types, by which the instances of a generic record are told apart.

use std::collections::HashMap;

use super::{Int, Length, Resolved, TypeKind};
use crate::ast;
use crate::check::builtin::Builtin;
use crate::check::declare::DeclId;
use crate::ir::{ByteOrder, EnumId, ExternId};

/// The same for the same layout.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeKey(usize);

#[derive(Default)]
pub struct TypeKeys(HashMap<Layout, TypeKey>);

/// Its expressions are text, as the names in them get their meaning only inside the instance.
#[derive(PartialEq, Eq, Hash)]
enum Layout {
    Int(Int),
    Sized(bool, String),
    Other(Builtin, Option<ByteOrder>),
    Enum(EnumId, Option<Int>),
    Record(DeclId, Vec<TypeKey>, Vec<String>),
    Extern(ExternId, Vec<String>),
    /// With its prefix or its written length, and then whether its fill is `until`, and the unit.
    Array(TypeKey, Result<Int, Option<String>>, Option<(bool, String)>),
    Open(usize),
}

impl TypeKeys {
    pub fn keys(&mut self, types: &[Resolved]) -> Vec<TypeKey> {
        types.iter().map(|ty| self.key(ty)).collect()
    }

    fn key(&mut self, ty: &Resolved) -> TypeKey {
        let texts = |arguments: &[ast::Expr]| arguments.iter().map(ToString::to_string).collect();
        let layout = match ty.kind {
            TypeKind::Int(int) => Layout::Int(int),
            TypeKind::Sized(signed, width) => Layout::Sized(signed, width.to_string()),
            TypeKind::Bool(int) => Layout::Other(Builtin::Bool(int.bits), int.endian),
            TypeKind::Float(bits, endian) => Layout::Other(Builtin::Float(bits), endian),
            TypeKind::Half(half, endian) => Layout::Other(Builtin::Half(half), endian),
            TypeKind::Unit(unit, endian) => Layout::Other(unit, endian),
            TypeKind::Enum(id, int) => Layout::Enum(id, int),
            TypeKind::Record(text, ref generics, values) => {
                Layout::Record(text.id, self.keys(generics), texts(values))
            }
            TypeKind::Extern(id, arguments) => Layout::Extern(id, texts(arguments)),
            TypeKind::Array(ref element, length, fill) => {
                let length = match length {
                    Length::Prefix(int, _) => Ok(int),
                    Length::Written(length) => Err(Some(length.to_string())),
                    Length::One | Length::UntilZero => Err(None),
                };
                let fill = fill.map(|fill @ (ast::Fill::Pad(unit) | ast::Fill::Until(unit))| {
                    (matches!(fill, ast::Fill::Until(_)), unit.to_string())
                });
                Layout::Array(self.key(element), length, fill)
            }
            TypeKind::Open(place) => Layout::Open(place),
        };
        let next = TypeKey(self.0.len());
        *self.0.entry(layout).or_insert(next)
    }
}
