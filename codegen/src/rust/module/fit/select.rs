//! What a path names: `.` for every type, `Type`, `Type.field` or `Type.Variant`, as the spec or Rust spells them.

use proc_macro2::Ident;
use sniff_spec::ir::{EnumId, Origin, ShapeId, Spec, UnionId};
use sniff_spec::source::Span;

use crate::rust::{Declared, Names, names};

/// Something that generated code declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::rust) enum Item {
    Type(Declared),
    Enum(EnumId),
    Field(ShapeId, usize),
    Variant(UnionId, usize),
    Member(EnumId, usize),
}

impl Item {
    /// The name of the declaration that it is part of.
    pub(super) fn span(self, spec: &Spec) -> Span {
        match self {
            Self::Type(declared) => spec[declared.record(spec)].span,
            Self::Field(id, _) => Self::Type(Declared::Struct(id)).span(spec),
            Self::Variant(id, _) => Self::Type(Declared::Union(id)).span(spec),
            Self::Enum(id) | Self::Member(id, _) => spec[id].span,
        }
    }

    /// If it is a type: itself, and the types of the loops and matches in it.
    pub(super) fn with_inner_types(self, spec: &Spec) -> Option<Vec<Item>> {
        match self {
            Self::Type(outer) => {
                let is_inside = |&inner: &Declared| {
                    std::iter::successors(Some(inner), |&declared| around(spec, declared))
                        .any(|each| each == outer)
                };
                Some(names::declared_types(spec).into_iter().filter(is_inside).map(Self::Type).collect())
            }
            Self::Enum(_) => Some(vec![self]),
            _ => None,
        }
    }
}

fn around(spec: &Spec, declared: Declared) -> Option<Declared> {
    match declared {
        Declared::Union(id) => Some(Declared::Struct(spec[id].home.0)),
        Declared::Struct(id) => match spec[id].origin {
            Origin::Record => None,
            Origin::Item(shape, _) => Some(Declared::Struct(shape)),
            Origin::Arm(union, _) => Some(Declared::Union(union)),
        },
    }
}

pub(super) fn find(spec: &Spec, names: &Names, path: &str) -> Vec<Item> {
    let path = path.trim_start_matches('.');
    let (name, part) = path.split_once('.').map_or((path, None), |(name, part)| (name, Some(part)));
    let is_type = |own: Option<&str>, rust: Ident| name.is_empty() || is_called(name, own, &rust);
    let mut found = Vec::new();
    for declared in names::declared_types(spec) {
        let record = &spec[declared.record(spec)];
        if !is_type(
            (declared == Declared::Struct(record.shape)).then_some(&*record.name),
            names.declared(declared),
        ) {
            continue;
        }
        match (declared, part) {
            (_, None) => found.push(Item::Type(declared)),
            (Declared::Struct(id), Some(part)) => {
                let is_it = |&at: &usize| is_called(part, Some(&spec[id].slots[at].name), names.slot(id, at));
                found.extend((0..spec[id].slots.len()).find(is_it).map(|at| Item::Field(id, at)));
            }
            (Declared::Union(id), Some(part)) => {
                let is_it =
                    |&at: &usize| is_called(part, Some(&spec[id].variants[at].label), names.variant(id, at));
                found.extend((0..spec[id].variants.len()).find(is_it).map(|at| Item::Variant(id, at)));
            }
        }
    }
    for id in
        (0..spec.enums.len()).map(EnumId).filter(|&id| is_type(Some(&spec[id].name), names.enumeration(id)))
    {
        found.extend(part.map_or(Some(Item::Enum(id)), |part| {
            let is_it = |&at: &usize| is_called(part, Some(&spec[id].members[at].name), names.member(id, at));
            (0..spec[id].members.len()).find(is_it).map(|at| Item::Member(id, at))
        }));
    }
    found
}

fn is_called(wanted: &str, own: Option<&str>, rust: &Ident) -> bool {
    own == Some(wanted) || rust.to_string().trim_start_matches("r#") == wanted
}
