//! Checked expressions.

use super::{
    BinaryOp, CellId, Encoding, ExternId, IntWire, Note, Prim, Record, ShapeId, Spec, TableId, Type, UnaryOp,
    UnionId,
};
use crate::functions::{Builtin, Sort};

/// An expression whose operands have the right types. Integers are computed as `i128`, and nothing wraps.
///
/// While the writer is guessing, an operation that fails gives zero or an empty value, so that the next attempt decides.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A constant. Operators on constants alone have been folded.
    Const(Constant),
    /// A variable. A `u128` stands bare only as an argument, as the value of an action or in a comparison
    /// with another `u128` or a constant that is not negative; elsewhere it is inside [`Expr::Fit`].
    Cell(CellId),
    /// The integer that a [`Role::Deferred`](super::Role::Deferred) field captured, by its place.
    Captured(usize),
    /// A stored field of a record. Absent, it is zero or false if `ty` is a number or a `bool`, and an
    /// error otherwise. An enum gives its number.
    Member {
        /// The record's value.
        base: Box<Expr>,
        /// Its shape.
        shape: ShapeId,
        /// The name of the slot.
        name: String,
        /// The type of the result.
        ty: Type,
    },
    /// An element of a list, an array, bytes or `char` text; an enum gives its number. An index out of range
    /// is an error.
    Index(Box<Expr>, Box<Expr>),
    /// `-` of an integer or a float, `!` of a `bool`, `~` of an integer.
    Unary(UnaryOp, Box<Expr>),
    /// Both sides are integers, both floats or both `bool`; for `==` and `!=` also both Unicode text, or both
    /// bytes or `char` text. `&&` and `||` take `bool` and stop early.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `if c { a } else { b }` of integers, floats or `bool`. Only one side is evaluated.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// An integer, which must fit this type.
    Fit(Box<Expr>, Prim),
    /// A function of one value.
    Call(Function, Box<Expr>),
    /// Any other operation, with its operands.
    Apply(Operation, Vec<Expr>),
    /// A look at bytes that are still to come: a late value in the writer, first guessed from the note.
    Lookahead(Lookahead, Option<Note>),
    /// The current offset in the file or the decoded region.
    Position,
    /// A checksum of the bytes from an offset up to the current one.
    Checksum {
        /// Which.
        kind: Checksum,
        /// The first offset.
        start: Box<Expr>,
        /// The offset and the width of a field that counts as zeros, as far as it lies among those bytes.
        hole: Option<(Box<Expr>, u64)>,
    },
    /// Adds a key to a table; true if it was not there. Evaluate it once.
    Claim(TableId, Box<Expr>),
    /// True the first time in a table's scope. Evaluate it once.
    First(TableId),
}

/// A function of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// The elements of a list, or the code units of bytes or text in its encoding.
    Len,
    /// A `bool` as 0 or 1.
    ToInt,
    /// An integer as the nearest `f64`.
    ToFloat,
    /// For each offset in a list, the distance to the next: see the runtime's `spans`.
    Spans,
}

/// What an [`Expr::Apply`] does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// A function whose arguments have fixed types.
    Builtin(Builtin),
    /// `readable()`, which is only ever the whole condition of an `if`: see [`If::is_trial`](super::If::is_trial).
    Readable,
    /// `space()`: all the bytes of the file or the decoded region. Only the reader evaluates it.
    Space,
    /// `list(a, b)`: the operands, as items of this type.
    List(Type),
    /// `least(list)` or `greatest(list)` of numbers, text or bytes. An empty list is an error.
    Extreme {
        /// Which.
        greatest: bool,
    },
    /// `a.label`: what this variant holds, which is one value of this type. Another variant is an error.
    Case(UnionId, usize, Type),
    /// A checksum of its operands, which are bytes or text, end to end.
    Checksum(Checksum),
    /// `has(a.b)`: whether its operand, an [`Expr::Member`] or a `Case`, finds anything.
    Has,
    /// `rank(list, x)`: how many integers of an ascending list are below `x`.
    Rank,
    /// `usually(e, witnesses...)`, which is `e`. It is only ever the whole of a field's `= e`, and then the reader takes
    /// any value. The note keeps that, and the writer repeats it for as long as all the operands are as they were.
    Usually(Option<Note>),
    /// `table[key]`: the integer that a `let` last gave that key, or 0.
    Recall(TableId),
    /// Its first operand, which grows by this much when the second, a late cell or its element, does by one. In the
    /// writer it is late, and solving it changes the [follower](super::Slot::follows) that the second comes from.
    Tied(i32),
    /// Something about a table.
    Table(TableId, Query),
}

/// What an [`Operation::Table`] asks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// `next_key(table)`: one more than its highest key so far.
    NextKey,
    /// `new_key(table)`: in the writer a key that no other entry has, and in the reader one that no field holds.
    NewKey,
    /// States that a fact is the operand, which is bytes or text; true if earlier copies all differ. Evaluate it once.
    Differs {
        /// The fact.
        fact: String,
        /// The operand as written.
        text: String,
    },
    /// `stated(table.fact)`, as bytes.
    Stated(String),
    /// `stated_number(table.fact)`
    StatedNumber(String),
}

/// What an [`Expr::Lookahead`] looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lookahead {
    /// `peek(u32, skip)`: an integer of whole bytes, at most 64 bits, after so many bytes.
    Peek(IntWire, u16),
    /// `as_before(4, 4096)`: the largest of these powers of two, given as bits, at a multiple of which the region ends,
    /// or 1. The writer has only its note, so this is only ever an `align` right before an `unread[..]`.
    Alignment(u64),
    /// `remaining()`: the bytes left in the region.
    Remaining,
}

/// A function of bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Checksum {
    /// One that the runtime has under this name, with the number of bits that it gives.
    Builtin(&'static str, u8),
    /// The user's `fn(&[u8]) -> impl Into<u64>`.
    Extern(ExternId),
    /// One that the runtime has under this name, with the number of bytes that it gives.
    Digest(&'static str, usize),
    /// The bytes themselves: one piece of an [`Operation::Checksum`].
    Piece,
}

impl Checksum {
    /// What it gives.
    pub fn ty(&self) -> Type {
        match self {
            Self::Builtin(..) | Self::Extern(_) => Type::Int(Prim::U64),
            Self::Digest(_, length) => Type::Bytes(Some(*length)),
            Self::Piece => Type::Bytes(None),
        }
    }

    /// What a spec calls it.
    pub fn name<'s>(&self, spec: &'s Spec) -> &'s str {
        match self {
            Self::Builtin(name, _) | Self::Digest(name, _) => name,
            Self::Extern(id) => &spec[*id].name,
            Self::Piece => "a piece of a checksum",
        }
    }
}

/// A value known when the spec is checked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An integer.
    Int(i128),
    /// True or false.
    Bool(bool),
    /// An `f64`, by its bits.
    Float(u64),
    /// Unicode text.
    Text(String),
    /// Bytes or `char` text.
    Bytes(Vec<u8>),
}

impl Expr {
    /// An integer constant.
    pub fn int(value: i128) -> Self {
        Self::Const(Constant::Int(value))
    }

    /// Its value, if it is an integer constant.
    pub fn as_int(&self) -> Option<i128> {
        match self {
            Self::Const(Constant::Int(value)) => Some(*value),
            _ => None,
        }
    }

    /// If it is [`Operation::Usually`]: its value, its witnesses and its note.
    pub fn as_usually(&self) -> Option<(&Expr, &[Expr], Option<Note>)> {
        let Self::Apply(Operation::Usually(note), operands) = self else { return None };
        operands.split_first().map(|(value, witnesses)| (value, witnesses, *note))
    }

    /// Its operands, in the order in which they are evaluated.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Member { base: a, .. } | Self::Unary(_, a) | Self::Fit(a, _) => vec![a],
            Self::Call(_, a) | Self::Claim(_, a) | Self::Checksum { start: a, hole: None, .. } => vec![a],
            Self::Index(a, b) | Self::Binary(_, a, b) => vec![a, b],
            Self::Checksum { start: a, hole: Some((b, _)), .. } => vec![a, b],
            Self::If(a, b, c) => vec![a, b, c],
            Self::Apply(_, operands) => operands.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// As [`operands`](Self::operands).
    pub fn operands_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Member { base: a, .. } | Self::Unary(_, a) | Self::Fit(a, _) => vec![a],
            Self::Call(_, a) | Self::Claim(_, a) | Self::Checksum { start: a, hole: None, .. } => vec![a],
            Self::Index(a, b) | Self::Binary(_, a, b) => vec![a, b],
            Self::Checksum { start: a, hole: Some((b, _)), .. } => vec![a, b],
            Self::If(a, b, c) => vec![a, b, c],
            Self::Apply(_, operands) => operands.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it looks at a table or changes one.
    pub fn uses_table(&self) -> bool {
        matches!(
            self,
            Self::Claim(..) | Self::First(_) | Self::Apply(Operation::Table(..) | Operation::Recall(_), _)
        )
    }

    /// Whether `test` holds for it or for any part of it.
    pub fn any(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        test(self) || self.operands().into_iter().any(|operand| operand.any(test))
    }
}

impl Record {
    /// The type of an expression. Any computed integer is `i128` here; [`Record::range_of`] knows better.
    pub fn type_of(&self, expr: &Expr) -> Type {
        let int = Type::Int(Prim::I128);
        match expr {
            Expr::Const(Constant::Bool(_)) | Expr::Claim(..) | Expr::First(_) => Type::Bool,
            Expr::Const(Constant::Float(_)) | Expr::Call(Function::ToFloat, _) => Type::Float(64),
            Expr::Const(Constant::Text(_)) => Type::Text(Encoding::Utf8),
            Expr::Const(Constant::Bytes(_)) => Type::Bytes(None),
            Expr::Cell(cell) => self[*cell].ty.clone(),
            Expr::Member { ty, .. } => ty.clone(),
            Expr::Index(list, _) => match self.type_of(list).element() {
                None | Some(Type::Enum(_)) => int,
                Some(element) => element,
            },
            Expr::Binary(op, ..) if op.compares() => Type::Bool,
            Expr::Unary(_, a) | Expr::Binary(_, a, _) | Expr::If(_, a, _) => match self.type_of(a) {
                Type::Bool => Type::Bool,
                Type::Float(_) => Type::Float(64),
                _ => int,
            },
            Expr::Apply(Operation::Builtin(signature), _) => signature.result.ty(),
            Expr::Apply(Operation::Readable | Operation::Has, _) => Type::Bool,
            Expr::Apply(Operation::Usually(_), operands) => self.type_of(&operands[0]),
            Expr::Apply(Operation::Rank, _) => Type::Int(Prim::U64),
            Expr::Apply(Operation::Tied(_), operands) => self.type_of(&operands[0]),
            Expr::Apply(Operation::Table(_, query), _) => match query {
                Query::Differs { .. } => Type::Bool,
                Query::Stated(_) => Type::Bytes(None),
                Query::NextKey | Query::NewKey | Query::StatedNumber(_) => int,
            },
            Expr::Apply(Operation::Recall(_), _) => int,
            Expr::Apply(Operation::Space, _) => Type::Bytes(None),
            Expr::Apply(Operation::List(item), _) => Type::List(Box::new(item.clone())),
            Expr::Apply(Operation::Case(.., ty), _) => ty.clone(),
            Expr::Apply(Operation::Extreme { .. }, list) => match self.type_of(&list[0]).element() {
                None | Some(Type::Enum(_)) => int,
                Some(element) => element,
            },
            Expr::Fit(_, prim) => Type::Int(*prim),
            Expr::Call(Function::Spans, _) => Type::List(Box::new(int)),
            Expr::Lookahead(Lookahead::Peek(wire, _), _) => Type::Int(wire.prim()),
            Expr::Call(Function::Len, _) | Expr::Lookahead(..) | Expr::Position => Type::Int(Prim::U64),
            Expr::Checksum { kind, .. } | Expr::Apply(Operation::Checksum(kind), _) => kind.ty(),
            Expr::Const(Constant::Int(_)) | Expr::Captured(_) | Expr::Call(Function::ToInt, _) => int,
        }
    }
}

impl Sort {
    /// The type of such a value.
    pub fn ty(self) -> Type {
        match self {
            Self::Int => Type::Int(Prim::I128),
            Self::Float => Type::Float(64),
            Self::Bool => Type::Bool,
            Self::Text | Self::Encoding => Type::Text(Encoding::Utf8),
            Self::Bytes | Self::Rest => Type::Bytes(None),
            Self::Ints => Type::List(Box::new(Self::Int.ty())),
        }
    }
}
