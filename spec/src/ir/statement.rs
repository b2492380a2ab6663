//! Statements, with what the reader and the writer do for each.
//!
//! A slot is an index into the *current shape*: the record's, or that of the nearest loop with a list or
//! arm around the statement.

use super::{
    At, Bits, CellId, Expr, Field, If, Loop, Mark, Match, Note, Shared, Size, StatementId, TableId, Within,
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
    /// For each pair of brackets, the loop whose iteration, from 0, goes there.
    pub loops: Vec<StatementId>,
}

impl Path {
    /// This path, and then a name.
    #[must_use]
    pub fn field(&self, name: &str) -> Self {
        let dot = if self.pattern.is_empty() { "" } else { "." };
        Self { pattern: format!("{}{dot}{name}", self.pattern), loops: self.loops.clone() }
    }

    /// This path, and then the current iteration of a loop.
    #[must_use]
    pub fn iteration(&self, of: StatementId) -> Self {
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
    /// Evaluates the value of this [`Role::Deferred`](super::Role::Deferred) field, once for each time that the field has run since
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
    /// `if reading()`. It takes no bytes where it stands. The writer skips it, and ignores the slots that it fills.
    ReadOnly(Block),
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
        note: Option<Note>,
    },
    /// `unread[n]` or `unread[..]`: bytes that mean nothing here. A placed region may overwrite them.
    Unread {
        /// How many; none for the rest of the region.
        count: Option<Expr>,
        /// Whether it is a `pool`. That is all of the region around it, and holds each `at` that is `in` it.
        is_pool: bool,
        /// As written.
        text: String,
        /// Keeps them.
        note: Option<Note>,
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
        /// Whether it is an `endian` statement, whose cell says whether the order is big.
        sets_order: bool,
    },
    /// `let table[key] = value`, which [`Operation::Recall`](super::Operation::Recall) gives back.
    Remember {
        /// The table.
        table: TableId,
        /// An integer, evaluated first.
        key: Expr,
        /// An integer.
        value: Expr,
        /// As written, after `let`.
        text: String,
    },
    /// `mark`. Only its first run counts.
    Mark(Mark),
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
            Self::Bits(Bits { body, .. })
            | Self::Scope(_, body)
            | Self::ReadOnly(body)
            | Self::Shared(Shared { body, .. }) => {
                vec![body]
            }
            Self::Field(_)
            | Self::Align { .. }
            | Self::Unread { .. }
            | Self::Let { .. }
            | Self::Remember { .. }
            | Self::Mark(_)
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
