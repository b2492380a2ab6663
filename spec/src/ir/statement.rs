//! Statements, with what the reader and the writer do for each.
//!
//! A slot is an index into the *current shape*: the record's, or that of the nearest loop with a list or
//! arm around the statement.

use super::{
    Amount, CellId, Constant, Encoding, Expr, ExternId, IntWire, Length, Note, Range, ShapeId, Size, Solve,
    StatementId, TableId, UnionId, Wire,
};
use crate::source::Span;

/// Statements in order.
pub type Block = Vec<StatementId>;

/// One statement.
#[derive(Clone, Debug)]
pub struct Statement {
    /// What it does.
    pub kind: StatementKind,
    /// Its line, or its header.
    pub span: Span,
    /// Its comments.
    pub doc: String,
    /// The path of any error that it or its actions raise. The statements in it have their own.
    pub path: Path,
    /// The bytes that it takes where it stands.
    pub size: Size,
    /// What happens before it.
    pub before: Vec<Action>,
    /// What happens after it.
    pub after: Vec<Action>,
}

/// A path from the start of a record, such as `frames[2].riff`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    /// The path with empty brackets, as the runtime's `Error::inside` takes it: `frames[].riff`.
    pub pattern: String,
    /// For each pair of brackets, the loop whose pass, from 0, goes there.
    pub loops: Vec<StatementId>,
}

impl Path {
    /// This path, and then a name.
    #[must_use]
    pub fn field(&self, name: &str) -> Self {
        let dot = if self.pattern.is_empty() { "" } else { "." };
        Self { pattern: format!("{}{dot}{name}", self.pattern), loops: self.loops.clone() }
    }

    /// This path, and then the current pass of a loop.
    #[must_use]
    pub fn pass(&self, of: StatementId) -> Self {
        Self { pattern: format!("{}[]", self.pattern), loops: [&self.loops[..], &[of]].concat() }
    }
}

/// Bookkeeping that both the reader and the writer do. It touches no bytes.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Sets a cell.
    Assign(CellId, Expr),
    /// Appends to a cell that is a list.
    Push(CellId, Expr),
    /// Makes a cell zero or empty again.
    Clear(CellId),
    /// Evaluates the value of this [`Role::Deferred`] field, once for each time that the field has run since
    /// it was last settled. An error has the path of the field's `blame`.
    Settle(StatementId),
}

/// What a [`Statement`] does.
#[derive(Clone, Debug)]
pub enum StatementKind {
    /// A field or a literal.
    Field(Field),
    /// `if`. A `once`, and a keyed `ref` that stores nothing, are one too.
    If(If),
    /// Any loop.
    Loop(Loop),
    /// `match`. A keyed `ref` is one too, on whether its key is new.
    Match(Match),
    /// `within`, `through` or both.
    Within(Within),
    /// `at`
    At(At),
    /// `bits`
    Bits(Bits),
    /// `align`
    Align {
        /// The multiple, which must be positive.
        to: Expr,
        /// As written.
        text: String,
        /// The usual padding.
        fill: u8,
        /// Keeps any other.
        note: Note,
    },
    /// `unread[n]` or `unread[..]`: bytes that mean nothing here. A placed region may overwrite them.
    Unread {
        /// How many; none for the rest of the region.
        count: Option<Expr>,
        /// As written.
        text: String,
        /// Keeps them.
        note: Note,
    },
    /// `let`
    Let {
        /// The cell that it sets.
        cell: CellId,
        /// The value.
        value: Expr,
        /// As written.
        text: String,
        /// Whether the writer can skip it: it cannot fail, and only amounts that the writer solves use it.
        reader_only: bool,
    },
    /// `assert`
    Assert(Condition),
    /// `scope`: the block has fresh tables.
    Scope(Vec<TableId>, Block),
    /// `ref` into a table with a `new` key.
    Shared(Shared),
}

impl StatementKind {
    /// The blocks directly inside it.
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::If(branch) => vec![&branch.then, &branch.otherwise],
            Self::Match(choice) => choice.arms.iter().map(|arm| &arm.body).collect(),
            Self::Loop(Loop { body, .. }) | Self::Within(Within { body, .. }) | Self::At(At { body, .. }) => {
                vec![body]
            }
            Self::Bits(Bits { body, .. }) | Self::Scope(_, body) | Self::Shared(Shared { body, .. }) => {
                vec![body]
            }
            Self::Field(_)
            | Self::Align { .. }
            | Self::Unread { .. }
            | Self::Let { .. }
            | Self::Assert(_) => Vec::new(),
        }
    }
}

/// A `bool` expression, with its text for messages and documents.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The expression.
    pub test: Expr,
    /// As written.
    pub text: String,
}

/// A field or a literal.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name in the spec, or `unknown_N`; empty for a literal with no name. The slot's may have a suffix.
    pub name: String,
    /// Its type as written, with the brackets on the type: `byte[size]`.
    pub text: String,
    /// Its `= e` or `default e` as written.
    pub value_text: Option<String>,
    /// Its layout.
    pub wire: Wire,
    /// Where its value goes, and where the writer gets it.
    pub role: Role,
    /// In a `plain` format, the slot where the reader also puts a value that is not stored.
    pub shown: Option<usize>,
    /// The cell that gets its value.
    pub cell: CellId,
    /// What it takes from the record in it.
    pub imports: Vec<Import>,
    /// The tables whose keys may be in its bytes, each with a note of the entries before it.
    pub uses: Vec<(TableId, Note)>,
    /// The statements that derive it, for documents. Empty if a record around this one does.
    pub derived_by: Vec<StatementId>,
}

impl Field {
    /// Whether it is a field `_` under `if reading()`, which only expressions see.
    #[inline]
    pub fn is_hidden(&self) -> bool {
        matches!(self.role, Role::Late(None)) && self.name == "_"
    }
}

/// Copies an export into a cell, right after a record is read or written.
///
/// If the field is an array of records, the cell is a list that is cleared first and gets one integer from each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Import {
    /// The index in [`Record::exports`](super::Record::exports).
    pub export: usize,
    /// A late cell.
    pub cell: CellId,
}

/// Where a field's value goes, and where the writer gets it.
#[derive(Clone, Debug)]
pub enum Role {
    /// In this slot.
    Stored(usize),
    /// `= e`, or a literal: the reader verifies it, and the writer evaluates it. It is a number, a `bool`,
    /// bytes or text.
    Computed(Expr),
    /// `default e` on an integer: the optional slot is absent when the file holds that value.
    Default(usize, Expr),
    /// `= e` or `default e` on an integer, where `e` names later fields. The writer reserves a late value,
    /// unless the slot gives one. [`Action::Settle`] finishes the work.
    Deferred {
        /// The slot of a `default`. It is settled in the same pass or arm.
        slot: Option<usize>,
        /// Integers to evaluate here and keep, for [`Expr::Captured`].
        captures: Vec<Expr>,
        /// The value.
        value: Expr,
        /// Keeps the writer's first guess.
        seed: Option<Note>,
        /// The path of an error at the time of settling.
        blame: Path,
    },
    /// Derived from the value before it is written.
    Early(Early),
    /// A size of whole bytes that nothing else reads: the writer leaves room, and its `within` patches it.
    /// The writer does not assign its cell.
    Patched,
    /// An integer for which the writer reserves a late value, first guessed from the note.
    Late(Option<Note>),
    /// An array of such integers.
    LateArray {
        /// The slot of a list that has as many items. Without one, the length is exact, and the writer
        /// evaluates it.
        like: Option<usize>,
        /// Keeps a first guess for each.
        seed: Option<Note>,
    },
}

/// How the writer works a field out from a slot of the current shape. An absent slot gives zero or empty.
#[derive(Clone, Debug)]
pub struct Early {
    /// The slot.
    pub slot: usize,
    /// What is taken from it.
    pub source: Source,
    /// The path of the error if the field cannot hold the result.
    pub blame: Path,
}

/// What an [`Early`] field takes from its slot.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// Its length, which is `field * scale + offset`.
    Length {
        /// The encoding whose code units are counted; none for a list.
        encoding: Option<Encoding>,
        /// Never zero.
        scale: i128,
        /// See `scale`.
        offset: i128,
    },
    /// The tag of its variant, which is the field's value. Every variant has or holds one.
    Tag,
}

/// A branch.
#[derive(Clone, Debug)]
pub struct If {
    /// What is tested.
    pub condition: Condition,
    /// Taken when it holds.
    pub then: Block,
    /// Taken otherwise.
    pub otherwise: Block,
    /// Slots that only `then` fills. In the other branch the writer refuses one that is present, with the
    /// statement's path and the slot's name.
    pub then_only: Vec<usize>,
    /// Slots that only `otherwise` fills.
    pub otherwise_only: Vec<usize>,
    /// Set if the condition may rest on a guess: the writer then asks the runtime's `steer`.
    pub steer: Option<Steer>,
    /// Late offsets that the writer sets to 0, each if the condition comes out as its flag says.
    pub nulls: Vec<(bool, Expr)>,
}

impl If {
    /// Whether it is `if reading()`. The writer skips that, and ignores the slots that it fills.
    pub fn is_view(&self) -> bool {
        matches!(self.condition.test, Expr::Apply(super::Operation::Reading, _))
    }
}

/// Which branch a value asks for: `then` if a slot of `then_only` is present, else the other if one of
/// `otherwise_only` is, else `bare`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steer {
    /// The branch for a value with none of those slots; none if the value cannot tell.
    pub bare: Option<bool>,
}

/// A loop. With a list, the writer makes one pass for each item and checks the ending against that.
#[derive(Clone, Debug)]
pub struct Loop {
    /// How it ends.
    pub kind: LoopKind,
    /// Its header as written, without `as`.
    pub text: String,
    /// One pass.
    pub body: Block,
    /// The list that it fills; none if it stores nothing.
    pub list: Option<List>,
    /// Keeps the number of passes of a loop that has neither a list nor a count. With no note the writer makes
    /// the fewest.
    pub passes: Option<Note>,
    /// What a pass must do.
    pub progress: Progress,
    /// The least bytes that a pass takes.
    pub pass_size: Size,
    /// The path of a pass's own errors: its actions, its progress and `until`.
    pub pass_path: Path,
    /// What happens at the start of each pass.
    pub each_before: Vec<Action>,
    /// What happens at the end of each pass, before `until` is tested.
    pub each_after: Vec<Action>,
}

/// How a loop ends.
#[derive(Clone, Debug)]
pub enum LoopKind {
    /// After so many passes.
    Count {
        /// How many. The writer of a loop with no list evaluates it.
        count: Amount,
        /// Set to `start` plus the pass before each pass.
        counter: CellId,
        /// Evaluated once, before the count.
        start: Expr,
    },
    /// At the end of the region, which the writer then seals.
    ToEnd,
    /// When this holds after a pass.
    Until(Condition),
    /// When this fails before a pass.
    While(Condition),
}

/// The list of a [`Loop`].
#[derive(Clone, Copy, Debug)]
pub struct List {
    /// Its slot.
    pub slot: usize,
    /// The shape of an item, which is the current shape in the loop.
    pub item: ShapeId,
    /// What the reader does with an item. Loops that share a list stand in one `if` branch, arm or pass.
    pub part: Part,
}

/// What the reader of a loop does with the items of its list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// It makes them. Slots that a later loop fills start as their defaults.
    Make,
    /// It fills more slots, and adds notes, in those that an earlier loop made.
    Update,
    /// Nothing: they are plain values that another loop makes.
    Beside,
}

/// What a loop pass or an array element must do, so that work stays in proportion to the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Nothing needs checking: it always takes a byte or a bit.
    Sure,
    /// It may take nothing, as its count is a constant or that of an earlier list. It costs budget.
    Free,
    /// It must take something, where it stands or through `at`.
    Anywhere,
    /// It must take something where it stands.
    InPlace,
}

/// A choice among arms. The writer takes the arm of the stored variant.
#[derive(Clone, Debug)]
pub struct Match {
    /// An integer, text or bytes. If no arm matches, reading fails.
    pub subject: Expr,
    /// As written.
    pub text: String,
    /// The slot that it fills.
    pub slot: usize,
    /// The slot's type. Its variants are in the order of the arms.
    pub union: UnionId,
    /// The arms. No two match one value, and an `else` is last.
    pub arms: Vec<Arm>,
    /// The derived field that this match sets, if it sets one.
    pub tag: Option<Tag>,
}

/// The derived field that a [`Match`] sets.
#[derive(Clone, Debug)]
pub struct Tag {
    /// The field's value, which the reader stores in an arm that holds its tag.
    pub value: Expr,
    /// Unless the field is early, the writer first solves this with the variant's tag. Its scale is 1 and its
    /// rest is 0.
    pub solve: Option<Solve>,
}

/// One arm.
#[derive(Clone, Debug)]
pub struct Arm {
    /// What it matches.
    pub patterns: Patterns,
    /// As written.
    pub text: String,
    /// Its header.
    pub span: Span,
    /// Its statements, whose current shape is the variant's.
    pub body: Block,
    /// What the writer checks.
    pub tag: ArmTag,
}

/// Whether the writer checks that the subject picks an arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArmTag {
    /// No need: the subject was worked out from this arm's one tag.
    Met,
    /// It evaluates the subject, and refuses one that picks another arm or none.
    Check,
}

/// What an [`Arm`] matches.
#[derive(Clone, Debug, PartialEq)]
pub enum Patterns {
    /// These integers. They need not fit the subject's type.
    Ints(Vec<Range>),
    /// These constants: all text or all bytes, like the subject.
    Values(Vec<Constant>),
    /// Whatever no other arm does.
    Else,
}

/// A region, which its block must use up.
#[derive(Clone, Debug)]
pub struct Within {
    /// Its bytes on the wire: exact or to the end. With none, the codec's stream says.
    pub size: Option<Length>,
    /// What decodes it. Offsets in the block then count from the start of the decoded bytes.
    pub codec: Option<Codec>,
    /// What it holds.
    pub body: Block,
}

/// The `through` of a region.
#[derive(Clone, Debug)]
pub struct Codec {
    /// Which.
    pub kind: CodecKind,
    /// As written.
    pub text: String,
    /// The decoded size, where it is given. Evaluated after the region's size.
    pub size: Option<Amount>,
    /// Keeps the packed bytes.
    pub note: Note,
    /// Keeps the gaps of the decoded bytes, if they have placed regions.
    pub gaps: Option<Note>,
}

/// A codec.
#[derive(Clone, Debug, PartialEq)]
pub enum CodecKind {
    /// One that the runtime has under this name, behind the feature of that name.
    Builtin(&'static str),
    /// One of the [`TRANSFORMS`](crate::functions::TRANSFORMS), with its arguments.
    Transform(&'static crate::functions::Signature, Vec<Expr>),
    /// The user's: a unit struct, or a tuple struct made from these arguments.
    Extern(ExternId, Vec<Expr>),
}

/// A block that lies elsewhere.
#[derive(Clone, Debug)]
pub struct At {
    /// Where. With [`Duty::Check`](super::Duty::Check), the writer puts it where the expression says.
    pub position: Position,
    /// For `until next`: the size of the region, which is negative for one that runs to the end. Evaluated
    /// after the position.
    pub length: Option<Expr>,
    /// What is there.
    pub body: Block,
    /// Keeps where it was.
    pub note: Note,
}

/// Where an [`At`] block lies.
#[derive(Clone, Debug)]
pub enum Position {
    /// At this offset.
    Offset(Amount),
    /// Where these bytes last occur.
    Last(Vec<u8>),
}

/// Bit fields.
#[derive(Clone, Debug)]
pub struct Bits {
    /// Whether the first field takes the lowest bits.
    pub lsb: bool,
    /// The integer that they fill: whole bytes, at most 64 bits. With none they are a stream, in which
    /// branches, loops and matches may stand too.
    pub container: Option<IntWire>,
    /// The fields.
    pub body: Block,
    /// Keeps the padding of a stream that may end inside a byte.
    pub note: Option<Note>,
}

/// A `ref` into a table with a `new` key.
///
/// An entry is the bytes of the block that brought it, and a later use reads its block from those bytes. The
/// writer writes the block, and takes it back if the table has those bytes.
#[derive(Clone, Debug)]
pub struct Shared {
    /// The table.
    pub table: TableId,
    /// The key, which the writer always solves.
    pub key: Amount,
    /// Integers that must agree for two uses to share an entry.
    pub by: Vec<Expr>,
    /// The entry. It has no table statement, `at`, `align`, position or look in it.
    pub body: Block,
    /// Keeps a key other than the one that the writer would choose.
    pub note: Note,
}
