//! Fields, and where the writer gets their values.

use super::{CellId, Constant, Encoding, Expr, Note, Path, StatementId, TableId, Wire};

/// A field or a literal.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name in the spec, or `unknown_N`; empty for a literal with no name. The slot's may have a suffix.
    pub name: String,
    /// Its type as written, with the brackets on the type: `byte[size]`.
    pub text: String,
    /// Its `= e`, `default e` or `initial e` as written.
    pub value_text: Option<String>,
    /// What `initial` gives it. It then has the role `Stored`.
    pub initial: Option<Constant>,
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
    pub uses: Vec<(TableId, Option<Note>)>,
    /// Whether the file's own value is kept, as the writer's first guess at a late one.
    pub is_seeded: bool,
    /// The statements that derive it, for documents. Empty if a record around this one does.
    pub derived_by: Vec<StatementId>,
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
    /// `= e` or `default e` on an integer, or `= e` on [a few bytes](Wire::few_bytes), where `e` names later
    /// fields. The writer reserves a late value,
    /// unless the slot gives one. [`Action::Settle`](super::Action::Settle) finishes the work.
    Deferred {
        /// The slot of a `default`. It is settled in the same iteration or arm.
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
    /// A field `_` under `if reading()`, which only expressions see.
    Discarded,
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

impl Role {
    /// Whether it is a `default`.
    pub fn is_default(&self) -> bool {
        matches!(self, Self::Default(..) | Self::Deferred { slot: Some(_), .. })
    }

    /// The slot that holds the value, if one does.
    pub fn slot(&self) -> Option<usize> {
        match self {
            Self::Stored(slot) | Self::Default(slot, _) => Some(*slot),
            Self::Deferred { slot, .. } => *slot,
            _ => None,
        }
    }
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
