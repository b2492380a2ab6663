//! A record reduced to what it does on the wire: events, the conditions between them, and checks.

use std::collections::{BTreeMap, HashSet};

use sniff_spec::ir::{
    BinaryOp, ByteOrder, CellId, Constant, Encoding, EnumId, Half, IntWire, Lookahead, Progress, Range,
    RecordId, StatementId,
};

use super::word::Width;

/// A statement of a spec.
pub type Site = (RecordId, StatementId);

/// Where an input sets a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The integer, or the count prefix, of this statement.
    Field(Site),
    /// This input of the record.
    Input(usize),
}

/// An index into [`Program::variables`].
pub type Var = usize;

#[derive(Default)]
pub struct Program {
    pub body: Vec<Step>,
    pub variables: Vec<Variable>,
    /// The variable of each input.
    pub inputs: Vec<Var>,
    /// The path of all that it stores, with the old spec's names replaced by the new one's.
    pub paths: HashSet<String>,
    /// What a value shows beyond its events, by path: which arm or record is there, and what it exports.
    pub marks: BTreeMap<String, Mark>,
    /// Whether a term has [`Term::Here`].
    pub positional: bool,
}

#[derive(PartialEq)]
pub struct Variable {
    pub width: Width,
    /// How many loops are around its declaration. Those that it is declared in do not carry it from pass to pass.
    pub depth: usize,
}

pub struct Mark {
    pub var: Var,
    pub origin: Option<Origin>,
}

/// A block is a list of steps that only jump forwards.
pub enum Step {
    Set(Var, Term),
    /// Gives a variable a value that nothing else is known to have.
    Unknown(Var),
    /// Reading fails unless this holds.
    Require(Term, Option<Origin>),
    /// Goes on at `target` unless `test` holds.
    Branch {
        test: Term,
        text: String,
        target: usize,
    },
    Jump(usize),
    /// Records that an operation on the first variable gives the second.
    Define(Opaque, Width, Var, Var),
    Event(Box<Event>),
}

/// The statement that a step comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub site: Site,
    /// The statement around it in the record that is compared.
    pub outermost: Site,
}

/// Something that both specs must do in the same order.
pub struct Event {
    pub kind: Kind,
    pub operands: Vec<Term>,
    /// What gets the value that is read, or the number of a loop's pass.
    pub target: Option<Var>,
    /// Where the value is stored.
    pub path: Option<String>,
    /// What a reader of the spec knows it by.
    pub label: String,
    /// The enum that names the value.
    pub names: Option<EnumId>,
    pub origin: Origin,
    /// How it could be spelled out in smaller events.
    pub expansion: Option<Expansion>,
    /// A pass of a loop.
    pub body: Vec<Step>,
    /// What a pass must do.
    pub progress: Progress,
}

/// What two events must agree on, besides their operands.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Int(IntWire),
    Bool(IntWire),
    /// A `number`, by its forms, which the two specs may number and name apart.
    Number(String, ByteOrder),
    Float(u8, ByteOrder),
    Half(Half, ByteOrder),
    /// Text, or bytes with a fill: its unit, and whether the first one ends the value.
    Run(Encoding, Ending, Option<(u16, bool)>),
    /// A record, by its id in the new spec. The operands are the arguments that both specs pass.
    Call(RecordId),
    /// A record that holds itself and has no partner, so that nothing can be shown of it.
    Unpaired,
    Extern(String),
    Unread,
    Param(usize, ByteOrder),
    Loop(Ending),
    /// A loop's test. Before a pass, the rest of the pass runs only if it holds.
    Test {
        before: bool,
    },
    /// The value that a field has unless it is given.
    Default,
    Within(Option<Ending>, Option<String>),
    At {
        last: Option<Vec<Vec<u8>>>,
        until_next: bool,
        is_apart: bool,
    },
    Bits {
        lsb: bool,
        is_shared: bool,
        container: Option<IntWire>,
    },
    /// A `try` or an `if readable()` with so many arms. It gives the place of the one that reads.
    Trial(usize),
    /// Inside such an arm, a test that decides whether it reads.
    Demand,
    Scope(Vec<Table>),
    Shared(Table),
    /// The end of a region, a placed block, bit fields, a scope, an entry or an arm that is tried.
    Close,
    Align(u8),
    Claim(Table),
    First(Table),
    Query(Table, String),
    Uses(Table),
    Remember(Table),
    Recall(Table),
    Mark(u32),
}

impl Kind {
    /// The cell that its layout depends on.
    pub fn cell_mut(&mut self) -> Option<&mut CellId> {
        match self {
            Self::Int(int) | Self::Bool(int) | Self::Bits { container: Some(int), .. } => int.cell_mut(),
            Self::Float(_, order)
            | Self::Half(_, order)
            | Self::Number(_, order)
            | Self::Run(Encoding::Utf16(order), ..)
            | Self::Param(_, order) => order.cell_mut(),
            _ => None,
        }
    }
}

/// A table's name in the new spec, its first key, and the key that brings a new entry.
pub type Table = (String, i128, Option<i128>);

/// How a run, a loop or a region ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// After as many as the first operand says.
    Count,
    ToEnd,
    Terminator(i128),
    /// By a [`Kind::Test`] in each pass.
    Tested,
}

/// What is spelled out only when it does not match as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expansion {
    /// A record, as its statements.
    Record(RecordId),
    /// A short array or loop as its elements, or a literal as its bytes.
    Statement(Site),
}

/// An expression. All values are numbers: see [`Width::HANDLE`].
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Const(Constant),
    Var(Var),
    /// The reader's position.
    Here,
    Binary(BinaryOp, Box<Term>, Box<Term>),
    If(Box<Term>, Box<Term>, Box<Term>),
    Fit(Box<Term>, Range),
    Apply(Opaque, Width, Vec<Term>),
}

impl Term {
    pub fn int(value: i128) -> Self {
        Self::Const(Constant::Int(value))
    }

    pub fn binary(op: BinaryOp, a: Self, b: Self) -> Self {
        Self::Binary(op, Box::new(a), Box::new(b))
    }
}

/// An operation of which only this is known: equal operands give equal results.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Opaque {
    /// An integer operator.
    Int(BinaryOp),
    /// A constant, then a factor for each operand.
    Sum(Vec<i128>),
    Float(BinaryOp),
    FloatNegate,
    ToFloat,
    /// A stored field of a record, and whether its absence is an error.
    Member(String, bool),
    Export(String),
    Index,
    Len(Option<Encoding>),
    Spans,
    Lookahead(Lookahead),
    Checksum(String),
    /// Any other built-in function, by its name.
    Function(String),
    /// A list with more values at its end.
    Push,
    /// This part of any one of the entries that were pushed.
    AnyEntry(usize),
    /// What a fixed array starts as.
    Zeros(usize),
    /// Of pairs of a condition and a value, the value whose condition holds, or else 0.
    Choice,
    /// Whether an operation fails.
    Fails(Box<Opaque>),
}

impl Opaque {
    pub fn commutes(&self) -> bool {
        use BinaryOp::{Add, BitAnd, BitOr, BitXor, Eq, Mul};
        match self {
            Self::Int(op) => matches!(op, Add | Mul | BitAnd | BitOr | BitXor | Eq),
            Self::Fails(operation) => operation.commutes(),
            _ => false,
        }
    }

    pub fn can_fail(&self) -> bool {
        matches!(
            self,
            Self::Member(_, true)
                | Self::Index
                | Self::Spans
                | Self::Function(_)
                | Self::Lookahead(Lookahead::Peek(..))
        )
    }
}
