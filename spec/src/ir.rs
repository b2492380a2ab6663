//! The checked IR: the one meaning of a spec, which back ends only spell out.
//!
//! It has three layers.
//!
//! - **Shapes** ([`Shape`], [`Union`], [`Type`]) say what a value holds.
//! - **Statements** ([`Statement`], [`Wire`]) say what is on the wire. The reader and the writer walk
//!   the same tree in the same order; each statement says what either does.
//! - **Cells** ([`Cell`], [`Action`]) are a record's variables, which expressions read. Names,
//!   context, positions and the iterations of earlier loops have all become cells.
//!
//! The writer mirrors the reader and checks all that the reader would. What it cannot know yet, such as
//! the size of a region still to come, is a *late* value: the runtime patches it in afterwards or, if a
//! guess at it was used and was wrong, runs the writer again until every guess holds.

#![allow(clippy::large_enum_variant, reason = "the IR is built once, and boxes would clutter every match")]

mod decide;
mod expr;
mod field;
mod flow;
mod foresight;
mod int;
mod nesting;
mod number;
mod range;
mod region;
mod shape;
mod statement;
mod walk;
mod wire;

pub use decide::{ArmCheck, Compare, Count, IfAbsent};
pub use expr::{Checksum, Constant, Expr, Function, Lookahead, Operation, Query};
pub use field::{Early, Field, Import, Role, Source};
pub use flow::{Arm, ArmTag, If, List, Loop, LoopKind, Match, Part, Patterns, Pieces, Progress, Steer, Tag};
pub use foresight::{Foresight, Test};
pub use int::{Align, ByteOrder, Digits, IntEncoding, IntWire, Relative, Spelling, Varint};
pub use number::{Number, NumberForm, Piece, Word};
pub use range::Range;
pub use region::{At, Bits, Codec, CodecKind, Extent, Inside, Mark, Position, Shared, Within};
pub use shape::{
    Follows, Form, ItemNotes, Note, Origin, Prim, Shape, SiteKind, Sites, Slot, Type, Union, Variant,
};
pub use statement::{Action, Block, Condition, Path, Statement, StatementKind};
pub use wire::{Amount, Duty, Encoding, Fill, Half, Length, Size, Solve, Wire};

pub use crate::operators::{BinaryOp, Endian, UnaryOp};
use crate::source::Span;

/// Lets a table be indexed by the ids of its lists.
macro_rules! indexes {
    ($($owner:ident.$list:ident[$id:ident] -> $item:ident),*) => {$(
        impl std::ops::Index<$id> for $owner {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }

        impl std::ops::IndexMut<$id> for $owner {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0]
            }
        }
    )*};
}
pub(crate) use indexes;

macro_rules! ids {
    ($($id:ident: $owner:ident.$list:ident -> $item:ident,)*) => {$(
        #[doc = concat!("An index into [`", stringify!($owner), "::", stringify!($list), "`].")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub usize);

        indexes!($owner.$list[$id] -> $item);
    )*};
}

ids! {
    RecordId: Spec.records -> Record,
    ShapeId: Spec.shapes -> Shape,
    UnionId: Spec.unions -> Union,
    EnumId: Spec.enums -> Enum,
    NumberId: Spec.numbers -> Number,
    ExternId: Spec.externs -> Extern,
    TableId: Spec.tables -> Table,
    StatementId: Record.statements -> Statement,
    CellId: Record.cells -> Cell,
}

/// A whole spec, checked.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    /// What `format` says, or the file's stem.
    pub name: String,
    /// The stem and the `//!` comments of each file, indexed by [`Span::file`].
    pub files: Vec<(String, String)>,
    /// Whether `format` says `plain`. Derived fields then have slots too, and in JSON a `match` is just what its
    /// arm holds, or `null`, and a 128-bit integer is a number if it fits 64 bits.
    pub keeps_derived: bool,
    /// Whether an `if reading()` can fail. The writer skips it, so what is written is then read once as a check.
    pub rereads: bool,
    /// The type of a whole file, if the spec has one.
    pub root: Option<RecordId>,
    /// Every record, in the order of first use. Sort by span for the order of the text.
    pub records: Vec<Record>,
    /// What each record, loop iteration and arm stores.
    pub shapes: Vec<Shape>,
    /// The enum of each `match`.
    pub unions: Vec<Union>,
    /// The `enum` declarations.
    pub enums: Vec<Enum>,
    /// The `number` declarations.
    pub numbers: Vec<Number>,
    /// The `extern` declarations: types, codecs and functions.
    pub externs: Vec<Extern>,
    /// The `table` declarations.
    pub tables: Vec<Table>,
    /// The `type` declarations. Only documents need them: wires have no aliases left.
    pub aliases: Vec<Alias>,
    /// The `const` declarations. Expressions have their values in place of their names.
    pub constants: Vec<NamedConstant>,
}

/// A record. A generic one appears once for each list of type arguments that it is used with.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// The declared name. The root's is [`Spec::name`].
    pub name: String,
    /// Its comments.
    pub doc: String,
    /// Its name in the text.
    pub span: Span,
    /// Its type parameters.
    pub generics: Vec<Generic>,
    /// Its value parameters, then its context. A use gives one argument for each.
    pub inputs: Vec<Input>,
    /// What it stores, always in [`Form::Struct`].
    pub shape: ShapeId,
    /// Its variables. Each starts as zero, false or empty.
    pub cells: Vec<Cell>,
    /// All its statements, numbered in the order of the text.
    pub statements: Vec<Statement>,
    /// The outermost ones.
    pub body: Block,
    /// What happens before the first statement.
    pub before: Vec<Action>,
    /// What happens after the last.
    pub after: Vec<Action>,
    /// Cells, each an integer or a list of them, that it finally hands to the field that holds it:
    /// see [`Import`].
    pub exports: Vec<CellId>,
    /// The bytes that it takes where it stands.
    pub size: Size,
    /// Whether it can hold itself, and so counts against the depth limit.
    pub recursive: bool,
    /// Whether it, or a record in it, has an `at` outside any decoded region. Its layout then keeps the
    /// gaps of a file that is read as this record.
    pub places: bool,
    /// Whether it holds both a mark and an offset from one. The outermost such record is read twice, first for its marks.
    pub scouts: bool,
}

/// A type parameter, with its argument.
#[derive(Clone, Debug)]
pub struct Generic {
    /// The parameter.
    pub name: String,
    /// The argument as written, and its type. A generic record that is used nowhere has none, and reads
    /// the parameter as [`Wire::Param`].
    pub argument: Option<(String, Type)>,
}

/// A value that a record gets from outside.
#[derive(Clone, Debug)]
pub struct Input {
    /// The name that `--set` takes: `version`, or a path such as `header.count`.
    pub name: String,
    /// The cell that holds it. An argument always fits the cell's type.
    pub cell: CellId,
    /// The enum whose members name its values, if any.
    pub names: Option<EnumId>,
    /// Whether it is a declared parameter rather than context.
    pub declared: bool,
}

/// A variable.
#[derive(Clone, Debug)]
pub struct Cell {
    /// The name in the spec, or a description such as `startof(body)`. Not unique.
    pub name: String,
    /// Its type: never an enum (it holds the number), boxed or a parameter with an argument. Whatever is
    /// assigned to it converts without loss.
    pub ty: Type,
    /// Whether, in the writer, it holds the runtime's `Late` handles in place of its integers.
    /// [`Expr::Cell`] and [`Expr::Index`] then take the handle's value, except as a [`Solve::target`], an
    /// export or the whole value of an [`Action`] on another late cell, where the handle is passed on. A whole
    /// list gives the values of all its handles. Only an integer or a list of integers is late.
    pub late: bool,
    /// Whether only one place assigns it and it is read only after that, inside the same `if` branch,
    /// arm or iteration, so that it can be a plain `let`. Other cells live as long as the record.
    pub single: bool,
    /// Whether any expression or export reads it. If not, assigning it can be left out.
    pub read: bool,
    /// The `let` that assigns it, if it is single.
    pub definition: Option<StatementId>,
}

impl Record {
    /// Adds a cell, of whose uses nothing is known yet.
    pub(crate) fn add_cell(&mut self, name: String, ty: Type) -> CellId {
        self.cells.push(Cell { name, ty, late: false, single: false, read: false, definition: None });
        CellId(self.cells.len() - 1)
    }
}

/// An open enum.
#[derive(Clone, Debug)]
pub struct Enum {
    /// Its name.
    pub name: String,
    /// Its comments.
    pub doc: String,
    /// Its name in the text.
    pub span: Span,
    /// Its integer.
    pub base: IntWire,
    /// The listed values. No two have one number.
    pub members: Vec<Member>,
    /// Whether it is `flags`: each member is some bits of an unsigned base, and a value is any set of bits.
    pub is_flags: bool,
}

/// A listed value of an [`Enum`].
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Its number.
    pub value: i128,
    /// Its comments.
    pub doc: String,
}

/// Something that the user supplies in Rust.
#[derive(Clone, Debug)]
pub struct Extern {
    /// Its name.
    pub name: String,
    /// Its comments.
    pub doc: String,
    /// Its name in the text.
    pub span: Span,
    /// Whether a type takes the input's lifetime.
    pub borrows: bool,
}

/// A table of back-references.
#[derive(Clone, Debug)]
pub struct Table {
    /// Its name, by which the runtime knows it.
    pub name: String,
    /// Its comments.
    pub doc: String,
    /// The key of its first entry.
    pub first: i128,
    /// The key that brings a new entry; none if the file gives the keys.
    pub new: Option<i128>,
}

/// A `const` declaration.
#[derive(Clone, Debug)]
pub struct NamedConstant {
    /// Its name.
    pub name: String,
    /// Its comments.
    pub doc: String,
    /// Its value as written.
    pub text: String,
    /// Its value.
    pub value: Constant,
    /// The enum of which it is a member, if any.
    pub names: Option<EnumId>,
}

/// A `type` declaration.
#[derive(Clone, Debug)]
pub struct Alias {
    /// Its name, with any parameters.
    pub name: String,
    /// Its comments.
    pub doc: String,
    /// Its name in the text.
    pub span: Span,
    /// What it stands for, as written.
    pub text: String,
}

impl Enum {
    /// The name and the bits of each member of `flags`.
    pub fn masks(&self) -> Vec<(&str, u64)> {
        self.members.iter().map(|member| (member.name.as_str(), member.value as u64)).collect()
    }
}

impl Record {
    /// The name with its type arguments: `Timed<u8>`, or `Timed<T>` if it has none.
    pub fn full_name(&self) -> String {
        if self.generics.is_empty() {
            return self.name.clone();
        }
        let texts = self.generics.iter().map(|g| g.argument.as_ref().map_or(&*g.name, |(text, _)| text));
        format!("{}<{}>", self.name, texts.collect::<Vec<_>>().join(", "))
    }

    /// The byte literal that an `else` arm starts with. Where it is missing, the fault is the unknown tag.
    pub fn guard(&self, arm: &Arm) -> Option<&[u8]> {
        let first = arm.body.first().filter(|_| arm.patterns == Patterns::Else)?;
        match &self[*first].kind {
            StatementKind::Field(Field {
                wire: Wire::Run { encoding: Encoding::Bytes, length, fill: None },
                role: Role::Computed(Expr::Const(Constant::Bytes(bytes))),
                ..
            }) if length.constant() == Some(bytes.len() as u64) => Some(bytes),
            _ => None,
        }
    }
}

impl Spec {
    /// Whether a shape's layout keeps the gaps of a file that is read as it.
    pub fn keeps_gaps(&self, id: ShapeId) -> bool {
        self[id].origin == Origin::Record && self[self[id].record].places
    }

    /// The type of what a loop iteration or an arm holds; none if it holds nothing.
    pub fn held(&self, id: ShapeId) -> Option<Type> {
        match self[id].form {
            Form::Unit => None,
            Form::Value => Some(self[id].slots[0].ty.clone()),
            Form::Struct => Some(Type::Struct(id)),
        }
    }
}
