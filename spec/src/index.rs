//! What an editor needs to know of a spec: its definitions, the references to them, and what becomes of each field.
//!
//! It covers all that parsed, whatever mistakes that has.

use crate::ir::{ShapeId, Size};
use crate::source::Span;

/// The names and the fields of a spec and its imports.
#[derive(Clone, Debug, Default)]
pub struct Index {
    /// The definitions. Each comes after the one that it stands in.
    pub symbols: Vec<Symbol>,
    /// The uses of names, in the order of the text.
    pub references: Vec<Reference>,
    /// The fields, in the order of the text. A generic record's are those of its first instance.
    pub fields: Vec<FieldFacts>,
    /// Each import that was found, with the number of its file.
    pub imports: Vec<(Span, u32)>,
}

/// The definition of a name.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// As it is spelled.
    pub name: String,
    /// What it names.
    pub kind: SymbolKind,
    /// The name itself.
    pub span: Span,
    /// Its statement, or the header of that.
    pub statement: Span,
    /// The same, with all that stands in it.
    pub extent: Span,
    /// The symbol that it stands in, by its place.
    pub parent: Option<usize>,
    /// Its type or its value as written, or nothing.
    pub detail: String,
    /// Its comments.
    pub doc: String,
}

/// What a [`Symbol`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A record.
    Record,
    /// An alias or an `extern` type.
    Type,
    /// An enum.
    Enum,
    /// A listed value of an enum.
    Member,
    /// An `extern fn`.
    Function,
    /// A table.
    Table,
    /// A type parameter.
    Generic,
    /// A value parameter.
    Parameter,
    /// A field.
    Field,
    /// A `let`, or a loop's counter.
    Variable,
    /// The name after a loop, a `match` or a `ref`.
    Group,
    /// The label of an arm.
    Arm,
}

impl SymbolKind {
    /// Whether it stands at the left margin, and every file can name it.
    pub fn is_declaration(self) -> bool {
        use SymbolKind::{Arm, Field, Generic, Group, Member, Parameter, Variable};
        !matches!(self, Member | Generic | Parameter | Field | Variable | Group | Arm)
    }
}

/// The use of a name.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The name.
    pub span: Span,
    /// The symbols that it can mean, by their places: a field may be read in several branches, and context comes
    /// from each user of a record.
    pub symbols: Vec<usize>,
}

/// What the checker has found out about one field.
#[derive(Clone, Debug)]
pub struct FieldFacts {
    /// Its statement.
    pub span: Span,
    /// The name of its record.
    pub record: String,
    /// Its name; empty for a literal with none.
    pub name: String,
    /// Its type as written.
    pub ty: String,
    /// The bytes that it takes.
    pub size: Size,
    /// Its width, if it is one bit field.
    pub bits: Option<u8>,
    /// Its distance from the start of its record, if that never varies.
    pub offset: Option<u64>,
    /// What must hold for it to be read, outermost first, such as `version >= 5`.
    pub conditions: Vec<String>,
    /// The slot that holds it, if any does.
    pub slot: Option<(ShapeId, usize)>,
    /// Where the writer gets it.
    pub storage: Storage,
}

/// Where the writer gets a field. Each has a phrase with names in backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    /// From the value. The phrase says why it is not derived.
    Stored(String),
    /// From other parts of the value, which the phrase names.
    Derived(String),
    /// From the expression in the phrase.
    Computed(String),
}

impl std::fmt::Display for Storage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Stored(why) => write!(f, "stored: {why}"),
            Self::Derived(source) => write!(f, "derived from {source}"),
            Self::Computed(value) => write!(f, "computed as {value}"),
        }
    }
}
