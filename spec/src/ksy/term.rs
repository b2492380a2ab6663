//! Expressions and members whose names are resolved and whose types are known.

use std::collections::HashMap;

use super::model::{ClassId, EnumId, Extent, MemberId, Model, Order, Repeat, Switch};
use crate::ast::{BinaryOp, Endian, UnaryOp};
use crate::ir::Range;
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Int(Range),
    Float(u8),
    Bool,
    Text,
    Bytes,
    Enum(EnumId),
    User(ClassId),
    /// One item of this switch, whose cases differ in type.
    Switch(MemberId),
    Stream,
    List(Box<Ty>),
    /// Not known until it is cast.
    Any,
}

/// Two terms are equal if they have one meaning, wherever they are written.
#[derive(Clone, Debug)]
pub struct Term {
    pub kind: Kind,
    pub ty: Ty,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// A number, or a member of an enum.
    Int(i128),
    Float(f64),
    Bool(bool),
    Text(String),
    Bytes(Vec<u8>),
    List(Vec<Term>),
    /// The object that is being read.
    This,
    /// The same object as an earlier look ahead has read it, whole.
    Draft,
    /// The `_root` that this object is handed.
    Top,
    /// How many drafts, each inside the last, this reading may take. With none it has no late instances.
    Drafts,
    /// Whether a member or a case is there.
    Has(Box<Term>),
    /// No object: the parent of the root, or a cast that cannot hold.
    Missing,
    /// A name in the record that is being made.
    Local(String),
    /// `_`
    Item,
    /// `_index`
    Counter,
    /// Whether this object is its own `_root`.
    IsRoot,
    /// Whether the calculated byte order that this object inherits is `le`.
    Little,
    Parent(Box<Term>),
    Root(Box<Term>),
    Io(Box<Term>),
    /// An offset of a stream, in the file or the decoded region.
    Edge(Box<Term>, Edge),
    Eof(Box<Term>),
    Member(Box<Term>, MemberId),
    Index(Box<Term>, Box<Term>),
    /// The operand as the term's type.
    Cast(Box<Term>),
    Unary(UnaryOp, Box<Term>),
    Binary(BinaryOp, Box<Term>, Box<Term>),
    If(Box<Term>, Box<Term>, Box<Term>),
    /// One of sniff's functions.
    Call(&'static str, Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    Start,
    /// The start, to read from. Unlike a distance, that cannot leave its decoded region.
    Origin,
    Cursor,
    End,
    /// Not an offset, but all the bytes that the offsets count in.
    Space,
}

/// The model, with each member typed.
pub struct Program {
    pub model: Model,
    /// By class, then by member.
    pub fields: Vec<Vec<Field>>,
    /// By class.
    pub endian_switches: Vec<Option<Switch<Term, Endian>>>,
}

pub struct Field {
    pub ty: Ty,
    pub condition: Option<Term>,
    pub origin: Origin,
}

pub enum Origin {
    Argument,
    Value(Term),
    Read(Box<Reading>),
}

pub struct Reading {
    /// What picks among `cases`. Without it there is just one.
    pub subject: Option<Term>,
    /// The last may have no key, and then takes whatever is left.
    pub cases: Vec<(Option<Term>, Form)>,
    pub extent: Extent<Term>,
    pub process: Option<(&'static str, Vec<Term>)>,
    pub repeat: Repeat<Term>,
    /// What must hold for each item.
    pub valid: Vec<Term>,
    pub pos: Option<Term>,
    pub io: Option<Term>,
    /// The `_parent` of the items.
    pub parent: Term,
}

/// One way for an item to lie on the wire.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    pub layout: Layout,
    pub ty: Ty,
    pub arguments: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    /// An integer or a float: `u`, `i` or `f`, and its bytes.
    Number(char, u8, Order),
    Bits {
        width: u8,
        lsb: bool,
    },
    Bytes,
    Contents(Vec<u8>),
    Text {
        encoding: &'static str,
        zero_terminated: bool,
    },
    User(ClassId),
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.ty == other.ty
    }
}

impl Ty {
    pub const INT: Self = Self::Int(Range::ALL);
    pub const SIZE: Self = Self::Int(Range { min: 0, max: u64::MAX as i128 });
    pub const BYTE: Self = Self::Int(Range { min: 0, max: 255 });

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Float(_))
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Bool | Self::Enum(_))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::User(_) | Self::Switch(_) | Self::Any)
    }

    /// Whether no one type of sniff's holds it, so that only its parts can be values.
    pub fn is_abstract(&self) -> bool {
        matches!(self.leaf(), Self::Any | Self::Stream)
    }

    /// Itself or, for lists, the innermost item.
    pub fn leaf(&self) -> &Ty {
        if let Self::List(item) = self { item.leaf() } else { self }
    }

    pub fn list(self) -> Ty {
        Self::List(Box::new(self))
    }

    /// The type that holds values of both.
    pub fn join(&self, other: &Ty) -> Ty {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Self::Int(a.hull(*b)),
            (Self::List(a), Self::List(b)) => a.join(b).list(),
            _ if self == other => self.clone(),
            _ if self.is_number() && other.is_number() => Self::Float(64),
            _ => Self::Any,
        }
    }

    /// Itself, without its width.
    pub fn family(&self) -> Ty {
        match self {
            Self::Int(_) => Self::INT,
            Self::Float(_) => Self::Float(64),
            other => other.clone(),
        }
    }

    /// Whether the two differ at most in width.
    pub fn is_like(&self, other: &Ty) -> bool {
        self.family() == other.family()
    }
}

impl Term {
    pub fn new(kind: Kind, ty: Ty, span: Span) -> Self {
        Self { kind, ty, span }
    }

    pub fn int(value: i128, span: Span) -> Self {
        Self::new(Kind::Int(value), Ty::Int(Range::only(value)), span)
    }

    /// A term that has this one as its first operand.
    pub fn wrap(self, kind: impl FnOnce(Box<Term>) -> Kind, ty: Ty) -> Self {
        let span = self.span;
        Self::new(kind(Box::new(self)), ty, span)
    }

    pub fn binary(self, op: BinaryOp, right: Term, ty: Ty) -> Self {
        self.wrap(|left| Kind::Binary(op, left, Box::new(right)), ty)
    }

    pub fn call(self, function: &'static str, rest: impl IntoIterator<Item = Term>, ty: Ty) -> Self {
        self.wrap(|first| Kind::Call(function, std::iter::once(*first).chain(rest).collect()), ty)
    }

    pub fn choose(self, then: Term, otherwise: Term) -> Self {
        let ty = then.ty.join(&otherwise.ty);
        self.wrap(|condition| Kind::If(condition, Box::new(then), Box::new(otherwise)), ty)
    }

    pub fn edge(self, edge: Edge) -> Self {
        self.wrap(|stream| Kind::Edge(stream, edge), if edge == Edge::Space { Ty::Bytes } else { Ty::SIZE })
    }

    /// Its value, if it is an integer that nothing read can change.
    pub fn constant(&self) -> Option<i128> {
        match &self.kind {
            Kind::Int(value) => Some(*value),
            Kind::Cast(operand) => operand.constant(),
            _ => None,
        }
    }

    pub fn operands(&self) -> Vec<&Term> {
        match &self.kind {
            Kind::List(items) | Kind::Call(_, items) => items.iter().collect(),
            Kind::Parent(a) | Kind::Root(a) | Kind::Io(a) | Kind::Edge(a, _) | Kind::Eof(a) => vec![a],
            Kind::Member(a, _) | Kind::Has(a) | Kind::Cast(a) | Kind::Unary(_, a) => vec![a],
            Kind::Index(a, b) | Kind::Binary(_, a, b) => vec![a, b],
            Kind::If(a, b, c) => vec![a, b, c],
            _ => Vec::new(),
        }
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Term> {
        match &mut self.kind {
            Kind::List(items) | Kind::Call(_, items) => items.iter_mut().collect(),
            Kind::Parent(a) | Kind::Root(a) | Kind::Io(a) | Kind::Edge(a, _) | Kind::Eof(a) => vec![a],
            Kind::Member(a, _) | Kind::Has(a) | Kind::Cast(a) | Kind::Unary(_, a) => vec![a],
            Kind::Index(a, b) | Kind::Binary(_, a, b) => vec![a, b],
            Kind::If(a, b, c) => vec![a, b, c],
            _ => Vec::new(),
        }
    }

    /// Whether `test` holds for it or for any part of it.
    pub fn any(&self, test: &impl Fn(&Term) -> bool) -> bool {
        test(self) || self.operands().into_iter().any(|operand| operand.any(test))
    }

    pub fn nodes(&self) -> usize {
        1 + self.operands().into_iter().map(Term::nodes).sum::<usize>()
    }
}

/// The types that the cases have, with those that differ only in width as one.
pub fn variants<'f>(forms: impl IntoIterator<Item = &'f Form>) -> Vec<Ty> {
    let (mut types, mut places) = (Vec::<Ty>::new(), HashMap::new());
    for form in forms {
        let place = *places.entry(form.ty.family()).or_insert(types.len());
        match types.get_mut(place) {
            Some(ty) => *ty = ty.join(&form.ty),
            None => types.push(form.ty.clone()),
        }
    }
    types
}

impl Reading {
    pub fn forms(&self) -> impl Iterator<Item = &Form> {
        self.cases.iter().map(|(_, form)| form)
    }

    /// Whether some subject picks no case.
    pub fn is_partial(&self) -> bool {
        self.cases.last().is_none_or(|(key, _)| key.is_some())
    }

    pub fn repeats(&self) -> bool {
        !matches!(self.repeat, Repeat::Once)
    }
}

impl std::ops::Index<MemberId> for Program {
    type Output = Field;
    fn index(&self, id: MemberId) -> &Field {
        &self.fields[id.class][id.index]
    }
}

impl Program {
    pub fn reading(&self, id: MemberId) -> Option<&Reading> {
        if let Origin::Read(reading) = &self[id].origin { Some(reading) } else { None }
    }

    pub fn name(&self, id: MemberId) -> &str {
        &self.model[id].name.text
    }

    /// The types that an item of a switch may have.
    pub fn variants(&self, switch: MemberId) -> Vec<Ty> {
        variants(self.reading(switch).into_iter().flat_map(Reading::forms))
    }
}
