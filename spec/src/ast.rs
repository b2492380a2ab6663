//! The syntax tree that every front end builds. Names are not resolved yet.

mod display;
mod expr;
mod print;
mod statement;

pub use expr::{Expr, ExprKind};
pub use statement::{
    Arm, Block, Call, Field, FieldValue, Fill, Length, LoopKind, Pattern, Position, Statement, StatementKind,
    Type, TypeKind,
};

pub use crate::operators::{BinaryOp, Endian, UnaryOp};
use crate::source::Span;

/// A name as the spec spells it.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// The spelling.
    pub text: String,
    /// Its place.
    pub span: Span,
}

/// A spec with all that it imports. They share one namespace.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The files, indexed by [`Span::file`]. The first is the spec itself.
    pub files: Vec<File>,
}

impl Module {
    /// Whether the spec itself is [a `.ksy`](File::is_kaitai).
    pub fn is_kaitai(&self) -> bool {
        self.files.first().is_some_and(|file| file.is_kaitai)
    }
}

/// One file.
#[derive(Clone, Debug, Default)]
pub struct File {
    /// The file's name without its extension.
    pub stem: String,
    /// The text that spans point into, if it is in sniff's own notation.
    pub text: String,
    /// What `format` says.
    pub format: Option<Name>,
    /// What `endian` says. The loader gives a file without one that of its first importer.
    pub endian: Option<Endian>,
    /// Whether it says `format NAME plain`. Only the first file counts.
    pub plain: bool,
    /// Whether it is a `.ksy`. Stored lengths and offsets then follow an edit, and one to what the writer skips is refused.
    pub is_kaitai: bool,
    /// The `//!` comments.
    pub doc: String,
    /// The statements outside any record. In an imported file they form a record named after it.
    pub root: Block,
    /// The declarations, in order.
    pub declarations: Vec<Declaration>,
}

/// A named thing at the left margin.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// Its name.
    pub name: Name,
    /// Its comments, without their markers.
    pub doc: String,
    /// What it declares.
    pub kind: DeclarationKind,
}

/// What a [`Declaration`] declares.
#[derive(Clone, Debug)]
pub enum DeclarationKind {
    /// `Name<T>(u32 version): ...`
    Record {
        /// The type parameters.
        generics: Vec<Name>,
        /// The value parameters.
        parameters: Vec<(Type, Name)>,
        /// The statements.
        body: Block,
    },
    /// `type string = utf8[u32]`, or `type List<T> = T[u32]`
    Alias {
        /// The type parameters.
        generics: Vec<Name>,
        /// What the name stands for.
        target: Type,
    },
    /// `enum Mode: u32 { Race = 0, Platform }`
    Enum {
        /// The integer on the wire.
        base: Type,
        /// The listed values.
        members: Vec<Member>,
        /// Whether it is `flags`: a set of bits.
        is_flags: bool,
    },
    /// `extern Name`, or `extern Name<'a>` if it borrows: a Rust type or a codec.
    Extern {
        /// Whether the Rust type takes the input's lifetime.
        borrows: bool,
    },
    /// `number Length:`, with the header and the statements of each `form`.
    Number(Vec<Arm>),
    /// `const HEADER = 64`
    Const(Expr),
    /// `extern fn name`: a checksum in Rust.
    ExternFn,
    /// `table names from 1 new 0`
    Table {
        /// The key of the first entry, after `from`.
        first: Option<Expr>,
        /// The key that brings a new entry, after `new`.
        new: Option<Expr>,
    },
}

/// One listed value of an enum.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name.
    pub name: Name,
    /// Its number, if it is not one more than the last.
    pub value: Option<Expr>,
    /// Its comments.
    pub doc: String,
}
