//! What the entries of one statement have in common.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use sniff_spec::ir::{Path, RecordId, Role, Spec, StatementId, StatementKind, Wire};

use crate::{Kind, Site};

/// A [`Kind`] without its details.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// The whole file.
    Root,
    /// A field or a literal.
    Field,
    /// An element of an array.
    Element,
    /// A loop.
    Loop,
    /// An iteration of a loop.
    Pass,
    /// A match.
    Match,
    /// An alternative that did not read.
    Missed,
    /// A `through`.
    Decoded,
    /// Bytes with no meaning.
    Padding,
    /// Bytes that nothing reads. Their site says nothing.
    Gap,
}

/// What some entries are. It does not borrow from the spec.
pub struct Sort {
    /// Their kind.
    pub class: Class,
    /// Their statement.
    pub site: Site,
    /// What to call one that is no item.
    pub name: String,
    /// A field's type as written, or the label of the arm that a match took.
    pub text: String,
    /// That of a field or an element.
    pub wire: Option<Wire>,
    /// Whether it is a field that the value does not hold.
    pub is_derived: bool,
    /// Whether it is a field that the value holds only if it differs from what the writer would work out.
    pub has_default: bool,
    /// Their path from their record, if they are a part of the value.
    pub path: Option<Path>,
}

/// What tells sorts apart. It is the same in any copy of the spec.
pub(super) type Key = (Site, Class, usize);

#[inline]
pub(super) fn key(site: Site, kind: Kind<'_>) -> Key {
    fn depth(wire: &Wire) -> usize {
        if let Wire::Array { element, .. } = wire { 1 + depth(element) } else { 0 }
    }
    let (class, detail) = match kind {
        Kind::Field(_) => (Class::Field, 0),
        Kind::Element(_, wire) => (Class::Element, depth(wire)),
        Kind::Loop(_) => (Class::Loop, 0),
        Kind::Iteration(_) => (Class::Pass, 0),
        Kind::Match(_, variant) => (Class::Match, variant.shape.0),
        Kind::Missed(name) => (Class::Missed, FxBuildHasher.hash_one(name) as usize),
        Kind::Decoded(_) => (Class::Decoded, 0),
        Kind::Padding => (Class::Padding, 0),
        Kind::Gap => (Class::Gap, 0),
    };
    (site, class, detail)
}

impl Sort {
    pub(super) fn root() -> Self {
        let site = Site { record: RecordId(0), statement: StatementId(0) };
        let (name, text) = Default::default();
        Self {
            class: Class::Root,
            site,
            name,
            text,
            wire: None,
            is_derived: false,
            has_default: false,
            path: None,
        }
    }

    pub(super) fn new(spec: &Spec, site: Site, kind: Kind<'_>) -> Self {
        let statement = &spec[site.record][site.statement];
        let own = Some(statement.path.clone());
        let last_name = statement.path.pattern.rsplit('.').next().unwrap_or_default().to_owned();
        let sort = Self { class: key(site, kind).1, site, ..Self::root() };
        match kind {
            Kind::Field(field) => {
                let is_derived = field.role.slot().is_none();
                let name = match &*field.name {
                    name if !is_derived && last_name.starts_with(&format!("{name}_")) => &last_name,
                    "" if matches!(field.role, Role::Computed(_)) => "literal",
                    "" => "size",
                    name => name,
                };
                let (name, text, wire) = (name.to_owned(), field.text.clone(), Some(field.wire.clone()));
                Self {
                    name,
                    text,
                    wire,
                    is_derived,
                    has_default: field.role.is_default(),
                    path: own.filter(|_| !is_derived),
                    ..sort
                }
            }
            Kind::Element(_, wire) => Self { wire: Some(wire.clone()), ..sort },
            Kind::Loop(repeat) if repeat.list.is_none() => Self { name: repeat.text.clone(), ..sort },
            Kind::Loop(_) => Self { name: last_name, path: own, ..sort },
            Kind::Iteration(_) => match &statement.kind {
                StatementKind::Loop(repeat) => {
                    Self { path: repeat.list.map(|_| repeat.iteration_path.clone()), ..sort }
                }
                _ => sort,
            },
            Kind::Match(choice, variant) => {
                let (shape, slot) = spec[choice.union].home;
                Self {
                    name: spec[shape].slots[slot].name.clone(),
                    text: variant.label.clone(),
                    path: own,
                    ..sort
                }
            }
            Kind::Missed(name) => Self { name: format!("not {name}"), ..sort },
            Kind::Decoded(codec) => Self { name: format!("through {}", codec.text), ..sort },
            Kind::Padding => Self { name: "padding".into(), ..sort },
            Kind::Gap => Self { name: "gap".into(), ..sort },
        }
    }

    /// Whether what is in its entries are items.
    pub fn is_list(&self) -> bool {
        self.class == Class::Loop || matches!(self.wire, Some(Wire::Array { .. }))
    }

    /// Whether its entries are items.
    pub fn is_item(&self) -> bool {
        matches!(self.class, Class::Pass | Class::Element)
    }
}
