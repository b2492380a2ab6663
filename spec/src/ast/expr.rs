//! Expressions as written.

use super::Name;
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
            ExprKind::Index(left, right) | ExprKind::Run(left, right) | ExprKind::Binary(_, left, right) => {
                left.levels().max(right.levels())
            }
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
    /// `a..=b`, which only an argument can be.
    Run(Box<Expr>, Box<Expr>),
    /// `-a`, `!a`, `not a`
    Unary(UnaryOp, Box<Expr>),
    /// `a + b`
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `if c { a } else { b }`
    If(Box<Expr>, Box<Expr>, Box<Expr>),
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `-`
    Negate,
    /// `!` or `not`. An integer operand is a condition, so `!flags` is `flags == 0`.
    Not,
    /// `~`: every bit flipped.
    Complement,
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// `*`
    Mul,
    /// `/`
    Div,
    /// `%`
    Rem,
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `<<`
    Shl,
    /// `>>`
    Shr,
    /// `&`
    BitAnd,
    /// `^`
    BitXor,
    /// `|`
    BitOr,
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// `<`
    Lt,
    /// `<=`
    Le,
    /// `>`
    Gt,
    /// `>=`
    Ge,
    /// `&&` or `and`
    And,
    /// `||` or `or`
    Or,
}

impl BinaryOp {
    /// The operator as Rust writes it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Mul => "*",
            Self::Div => "/",
            Self::Rem => "%",
            Self::Add => "+",
            Self::Sub => "-",
            Self::Shl => "<<",
            Self::Shr => ">>",
            Self::BitAnd => "&",
            Self::BitXor => "^",
            Self::BitOr => "|",
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
            Self::And => "&&",
            Self::Or => "||",
        }
    }

    /// How tightly it binds, as in Rust: a higher number binds first.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Mul | Self::Div | Self::Rem => 9,
            Self::Add | Self::Sub => 8,
            Self::Shl | Self::Shr => 7,
            Self::BitAnd => 6,
            Self::BitXor => 5,
            Self::BitOr => 4,
            Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge => 3,
            Self::And => 2,
            Self::Or => 1,
        }
    }

    /// Whether it is one of the six comparisons.
    pub fn compares(self) -> bool {
        self.precedence() == Self::Eq.precedence()
    }
}
