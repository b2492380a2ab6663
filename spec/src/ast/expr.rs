//! Expressions as written.

use super::{BinaryOp, Name, UnaryOp};
use crate::source::Span;

/// An expression. Parentheses leave no node.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// Its form.
    pub kind: ExprKind,
    /// Its place.
    pub span: Span,
}

impl Expr {
    /// The most levels that a front end may give an expression, since every pass recurses through them.
    pub const MOST_LEVELS: usize = 200;

    /// How many levels it has.
    pub fn levels(&self) -> usize {
        1 + match &self.kind {
            ExprKind::Member(inner, _) | ExprKind::Unary(_, inner) => inner.levels(),
            ExprKind::Index(left, right)
            | ExprKind::Run(left, right)
            | ExprKind::RunBefore(left, right)
            | ExprKind::Binary(_, left, right) => left.levels().max(right.levels()),
            ExprKind::If(test, then, otherwise) => test.levels().max(then.levels()).max(otherwise.levels()),
            ExprKind::Call(_, arguments) => arguments.iter().map(Self::levels).max().unwrap_or(0),
            _ => 0,
        }
    }
}

/// The form of an [`Expr`].
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// `12`, `0xFF`, `0b10`, `0o17`, `1_000`, or a character such as `'C'` or `b'C'`.
    Int(u128),
    /// `1.5`
    Float(f64),
    /// `true` or `false`
    Bool(bool),
    /// `"IHDR"`
    Text(String),
    /// `b"GBX"`
    Bytes(Vec<u8>),
    /// A field, a `let`, a parameter, a counter, `self`, or a type in `peek(u32)` or `[u32]`.
    Name(String),
    /// `Mode::Race`
    EnumMember(Name, Name),
    /// `a.b`
    Member(Box<Expr>, Name),
    /// `a[i]`
    Index(Box<Expr>, Box<Expr>),
    /// `len(a)`, `peek(u32)`, `crc32(a..=b)`
    Call(Name, Vec<Expr>),
    /// `a..=b`, which only an argument can be. An end that is left out, as in `..=b` and `a..`, is `self`.
    Run(Box<Expr>, Box<Expr>),
    /// `a..b` or `..b`, which leave out `b`.
    RunBefore(Box<Expr>, Box<Expr>),
    /// `-a`, `!a`, `not a`
    Unary(UnaryOp, Box<Expr>),
    /// `a + b`
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `if c { a } else { b }`
    If(Box<Expr>, Box<Expr>, Box<Expr>),
}
