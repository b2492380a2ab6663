//! What the `.ksy` files say. Names are not resolved yet.

use std::collections::HashMap;

use super::expr::{Call, Expr, TypeName};
use crate::ast::{Endian, Name};
use crate::source::Span;

/// An index into [`Model::classes`].
pub type ClassId = usize;
/// An index into [`Model::enums`].
pub type EnumId = usize;

/// A parameter, a field or an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberId {
    pub class: ClassId,
    pub index: usize,
}

/// Every type and enum of a spec and its imports. The first class is the root.
#[derive(Default)]
pub struct Model {
    pub classes: Vec<Class>,
    pub enums: Vec<Enum>,
    /// Each class by the one that it is declared in and its name.
    pub class_ids: HashMap<(Option<ClassId>, String), ClassId>,
    pub enum_ids: HashMap<(ClassId, String), EnumId>,
}

/// What Kaitai calls a user type.
pub struct Class {
    pub name: Name,
    pub doc: String,
    /// The type in whose `types` it stands.
    pub outer: Option<ClassId>,
    /// The top-level type of its file.
    pub top: ClassId,
    pub defaults: Defaults,
    /// The `endian` of its own `meta`, if that is a switch. A case's value is the byte order.
    pub endian_switch: Option<Switch<Expr, Endian>>,
    /// Its parameters, then its `seq`, then its instances.
    pub members: Vec<Member>,
    /// The place of each among them, by its name.
    pub places: HashMap<String, usize>,
    pub to_string: Option<Expr>,
}

/// What a `meta` gives its type and the types declared in that.
#[derive(Clone, Default)]
pub struct Defaults {
    pub endian: Option<Order>,
    /// Whether `bit-endian` is `le`.
    pub lsb: bool,
    pub encoding: Option<Name>,
    pub opaque_types: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Fixed(Endian),
    /// As a switch decides while reading.
    Calculated,
}

pub struct Enum {
    pub name: Name,
    pub owner: ClassId,
    /// Each member's number, name and comments.
    pub members: Vec<(i128, Name, String)>,
}

pub struct Member {
    pub name: Name,
    pub doc: String,
    pub role: Role,
    pub source: Source,
    pub condition: Option<Expr>,
    pub enumeration: Option<TypeName>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub enum Role {
    Param,
    Seq,
    Instance,
}

/// Where a member's value comes from.
pub enum Source {
    /// A parameter, with its type if it has one.
    Argument(Option<TypeName>),
    Value(Expr),
    Read(Box<Read>),
}

/// How a field or an instance lies in its stream.
pub struct Read {
    pub ty: ReadType,
    pub extent: Extent<Expr>,
    pub encoding: Option<Name>,
    pub process: Option<Call>,
    pub repeat: Repeat<Expr>,
    pub valid: Vec<Valid>,
    pub pos: Option<Expr>,
    pub io: Option<Expr>,
    pub parent: Option<Expr>,
}

pub enum ReadType {
    Bytes,
    Contents(Vec<u8>),
    Named(Call),
    Switch(Switch<Expr, Call>),
}

/// `switch-on` and `cases`. The case `_` has no key, and is last.
#[derive(Clone, Debug)]
pub struct Switch<E, T> {
    pub subject: E,
    pub cases: Vec<(Option<E>, T)>,
}

/// Which bytes a value takes.
#[derive(Clone, Debug)]
pub struct Extent<E> {
    pub size: Size<E>,
    pub terminator: Option<Vec<u8>>,
    pub include: bool,
    pub consume: bool,
    pub eos_error: bool,
    pub pad: Option<u8>,
}

#[derive(Clone, Debug)]
pub enum Size<E> {
    Unsized,
    Bytes(E),
    ToEnd,
}

#[derive(Clone, Debug)]
pub enum Repeat<E> {
    Once,
    Count(E),
    Until(E),
    ToEnd,
}

/// One demand of `valid`.
pub enum Valid {
    Compare(crate::ast::BinaryOp, Expr),
    AnyOf(Vec<Expr>),
    InEnum(Span),
    Holds(Expr),
}

impl<E> Extent<E> {
    /// Whether it says where the value ends.
    pub fn is_given(&self) -> bool {
        !matches!(self.size, Size::Unsized) || self.terminator.is_some()
    }
}

impl std::ops::Index<MemberId> for Model {
    type Output = Member;
    fn index(&self, id: MemberId) -> &Member {
        &self.classes[id.class].members[id.index]
    }
}

impl Model {
    pub fn members(&self, class: ClassId) -> impl Iterator<Item = MemberId> + use<> {
        (0..self.classes[class].members.len()).map(move |index| MemberId { class, index })
    }

    pub fn with_role(&self, class: ClassId, role: Role) -> impl DoubleEndedIterator<Item = MemberId> + use<> {
        let members = &self.classes[class].members;
        let start = members.partition_point(|member| member.role < role);
        (start..members.partition_point(|member| member.role <= role))
            .map(move |index| MemberId { class, index })
    }

    pub fn member(&self, class: ClassId, name: &str) -> Option<MemberId> {
        Some(MemberId { class, index: *self.classes[class].places.get(name)? })
    }

    /// A class, then those that it is declared in.
    pub fn scopes(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.classes[class].outer)
    }

    /// The type that `path` means in `scope`: the nearest that has its first name, else a file's.
    pub fn class(&self, scope: ClassId, path: &[String], absolute: bool) -> Option<ClassId> {
        let inside =
            |outer: Option<ClassId>, name: &String| self.class_ids.get(&(outer, name.clone())).copied();
        let (head, rest) = path.split_first()?;
        let nearest = self.scopes(scope).filter(|_| !absolute).find_map(|scope| {
            inside(Some(scope), head).or((self.classes[scope].name.text == *head).then_some(scope))
        });
        rest.iter().try_fold(nearest.or_else(|| inside(None, head))?, |outer, name| inside(Some(outer), name))
    }

    /// The enum that `path` means in `scope`.
    pub fn enumeration(&self, scope: ClassId, path: &[String], absolute: bool) -> Option<EnumId> {
        let (name, owner) = path.split_last()?;
        let inside = |owner| self.enum_ids.get(&(owner, name.clone())).copied();
        if owner.is_empty() {
            self.scopes(scope).find_map(inside)
        } else {
            inside(self.class(scope, owner, absolute)?)
        }
    }
}

impl Read {
    /// The types that it names.
    pub fn calls(&self) -> Vec<&Call> {
        match &self.ty {
            ReadType::Bytes | ReadType::Contents(_) => Vec::new(),
            ReadType::Named(call) => vec![call],
            ReadType::Switch(switch) => switch.cases.iter().map(|(_, call)| call).collect(),
        }
    }

    /// Its `switch-on`.
    pub fn subject(&self) -> Option<&Expr> {
        if let ReadType::Switch(switch) = &self.ty { Some(&switch.subject) } else { None }
    }
}
