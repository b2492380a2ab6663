//! Statements and types as written.

use super::{Expr, Name};
use crate::source::Span;

/// Statements in order.
pub type Block = Vec<Statement>;

/// One statement.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Its form.
    pub kind: StatementKind,
    /// The field's line, or the header of the block.
    pub span: Span,
    /// Its remark and comments, without their markers.
    pub doc: String,
}

/// The form of a [`Statement`].
#[derive(Clone, Debug)]
pub enum StatementKind {
    /// `u32 cost`
    Field(Field),
    /// `b"GBX"` alone on a line.
    Magic(Vec<u8>),
    /// `if e`. An `else if` is an `If` alone in `otherwise`.
    If {
        /// What is tested.
        condition: Expr,
        /// Taken when it holds.
        then: Block,
        /// The place of `else`, and its block.
        otherwise: Option<(Span, Block)>,
    },
    /// `for`, `for each`, `loop` or `while`
    Loop {
        /// How it ends.
        kind: LoopKind,
        /// The name after `as`.
        name: Option<Name>,
        /// One pass.
        body: Block,
    },
    /// `match e as name`
    Match {
        /// What picks the arm.
        subject: Expr,
        /// The name after `as`.
        name: Option<Name>,
        /// The arms, in order.
        arms: Vec<Arm>,
    },
    /// `try as name` or `try match e as name`
    Try {
        /// What picks the arm that is tried before the `else`.
        subject: Option<Expr>,
        /// The name after `as`.
        name: Option<Name>,
        /// The arms, in order. Without a subject they have no patterns.
        arms: Vec<Arm>,
    },
    /// `within e`, `within e through zlib` or `through zlib`
    Within {
        /// An expression, a prefix type or `..`; none for `through` alone.
        size: Option<Length>,
        /// What follows `through`.
        codec: Option<Call>,
        /// What the region holds.
        body: Block,
    },
    /// `at e`
    At {
        /// Where.
        position: Position,
        /// What is found there.
        body: Block,
    },
    /// `bits`, `bits u16` or `bits lsb u32`
    Bits {
        /// Whether the first field takes the lowest bits.
        lsb: bool,
        /// The integer to fill.
        container: Option<Type>,
        /// The fields.
        body: Block,
    },
    /// `align 4 fill 0x20`
    Align {
        /// The multiple to reach.
        to: Expr,
        /// The padding byte.
        fill: Option<Expr>,
    },
    /// `let name = e`
    Let(Name, Expr),
    /// `endian big` in a block, or `endian if c { big } else { little }`. The orders are names.
    Endian(Expr),
    /// `let table[key] = e`
    Remember {
        /// The table.
        table: Name,
        /// The key.
        key: Expr,
        /// What it stands for from here on.
        value: Expr,
    },
    /// `assert e`
    Assert(Expr),
    /// `once names: ...`
    Once(Name, Block),
    /// `scope names: ...`, or `scope names, nodes: ...`
    Scope(Vec<Name>, Block),
    /// `ref names[index] by kind as name: ...`
    Ref {
        /// The table.
        table: Name,
        /// The entry's key.
        key: Expr,
        /// What must agree for two uses to share an entry.
        by: Vec<Expr>,
        /// The name after `as`.
        name: Option<Name>,
        /// A new entry.
        body: Block,
    },
}

/// `TYPE name = expr uses table`
#[derive(Clone, Debug)]
pub struct Field {
    /// Its type, with any brackets and `pad` or `until` that follow the name.
    pub ty: Type,
    /// Its name, unless it is left out.
    pub name: Option<Name>,
    /// The mark after `from`.
    pub origin: Option<Name>,
    /// What follows `=`, `default` or `initial`.
    pub value: Option<FieldValue>,
    /// The tables after `uses`.
    pub uses: Vec<Name>,
    /// Whether it stays stored, and is checked, even where it could be derived.
    pub keep: bool,
    /// `derive`: it is derived from whichever use runs, though none may.
    pub derive: bool,
}

/// The value that a spec gives a field.
#[derive(Clone, Debug)]
pub enum FieldValue {
    /// `= e`
    Computed(Expr),
    /// `default e`
    Default(Expr),
    /// `initial e`
    Initial(Expr),
}

impl FieldValue {
    /// Its expression.
    pub fn expr(&self) -> &Expr {
        let (Self::Computed(expr) | Self::Default(expr) | Self::Initial(expr)) = self;
        expr
    }
}

/// A type.
#[derive(Clone, Debug)]
pub struct Type {
    /// Its form.
    pub kind: TypeKind,
    /// Its place. The file decides the byte order.
    pub span: Span,
}

/// The form of a [`Type`].
#[derive(Clone, Debug)]
pub enum TypeKind {
    /// `u32`, `Name<u8>` or `Name(version)`
    Named {
        /// The name.
        name: Name,
        /// The type arguments.
        generics: Vec<Type>,
        /// The value arguments.
        arguments: Vec<Expr>,
    },
    /// `T[n]`. As in C, the first brackets are the outermost; those after a field's name come
    /// before those on its type.
    Array {
        /// One element.
        element: Box<Type>,
        /// How many.
        length: Length,
        /// `pad 0` or `until 0` after the brackets. It belongs to the innermost array.
        fill: Option<Fill>,
    },
}

/// What stands in an array's brackets, or after `within`.
#[derive(Clone, Debug)]
pub enum Length {
    /// An expression, or the name of an integer type for a prefix.
    Expr(Expr),
    /// `..`
    ToEnd,
    /// `until 0`
    Until(Expr),
}

/// How a value shorter than its array is filled out.
#[derive(Clone, Debug)]
pub enum Fill {
    /// `pad 0`
    Pad(Expr),
    /// `until 0`
    Until(Expr),
}

/// How a loop ends.
#[derive(Clone, Debug)]
pub enum LoopKind {
    /// `for i in a..b`. A front end writes `a..=b` as `a..b + 1`.
    Range {
        /// The counter.
        counter: Name,
        /// Its first value.
        start: Expr,
        /// The value after its last.
        end: Expr,
    },
    /// `for each frame`
    Each(Name),
    /// `loop`
    ToEnd,
    /// `loop until e`
    Until(Expr),
    /// `while e`
    While(Expr),
}

/// One arm of a `match` or a `try`.
#[derive(Clone, Debug)]
pub struct Arm {
    /// What it matches; empty for `else`.
    pub patterns: Vec<Pattern>,
    /// The name after `as`.
    pub label: Option<Name>,
    /// Its statements.
    pub body: Block,
    /// Its header.
    pub span: Span,
    /// Its comments.
    pub doc: String,
}

/// A constant, or the range `first..=last`.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// The constant, or the start of the range.
    pub first: Expr,
    /// The end of the range, which is part of it.
    pub last: Option<Expr>,
}

/// A codec with its arguments: `zlib`, `lzo(size)`.
#[derive(Clone, Debug)]
pub struct Call {
    /// The codec.
    pub name: Name,
    /// Its arguments.
    pub arguments: Vec<Expr>,
}

/// What follows `at`.
#[derive(Clone, Debug)]
pub enum Position {
    /// `at e`
    Offset(Expr),
    /// `at e in names align 8`, with at least one of the clauses.
    Constrained {
        /// The offset from the start of the space, with the start of what it is `in`.
        offset: Expr,
        /// What it is `in`, its `startof` and its `endof`.
        inside: Option<Box<[Expr; 3]>>,
        /// What follows `align`.
        align: Option<Expr>,
    },
    /// `at first_byte[i] until next`
    UntilNext(Expr),
    /// `at last b"PK\x05\x06"`: where these bytes last occur.
    Last(Vec<u8>),
}
