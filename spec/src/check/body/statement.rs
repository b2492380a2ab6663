//! Statements whose names and types are resolved.

use super::BranchId;
use crate::ast;
use crate::check::logic::{Formula, Term};
use crate::check::scope::DefId;
use crate::ir::{
    Action, Arm, Block, CellId, Condition, Expr, ExternId, Import, LoopKind, Operation, Prim, Progress,
    StatementId, StatementKind, TableId, Type, UnionId, Wire,
};
use crate::source::Span;

/// The enum of a `match` that an expression reaches for, until `members` has asked `shapes` which it is.
pub const ANY_UNION: UnionId = UnionId(usize::MAX);

/// The type of a field whose own is not known.
pub const UNKNOWN_TYPE: Type = Type::Extern(UNKNOWN);
pub const UNKNOWN: ExternId = ExternId(usize::MAX);

pub struct Statement {
    pub kind: Construct,
    pub span: Span,
    pub doc: String,
    pub before: Vec<Action>,
    pub after: Vec<Action>,
    pub parent: Option<StatementId>,
    pub branch: BranchId,
    /// The number of the first statement that is neither it nor in it.
    pub end: usize,
    /// The nearest `at`, decoded region or shared entry around it.
    pub space: Option<StatementId>,
    /// What follows `as`.
    pub name: Option<String>,
    /// Whether a mistake leaves it open what this statement stores or derives.
    pub is_unknown: bool,
}

/// What a statement is. Only those that fill slots or choose among them differ from the IR's.
#[allow(clippy::large_enum_variant, reason = "most statements are the largest")]
pub enum Construct {
    Field(Field),
    If(Branching),
    Loop(Repeat),
    Match(Choice),
    /// Any other, as the IR has it.
    Ready(StatementKind),
    /// One that is still being lowered, or has a mistake; then with the statements in it.
    Unknown(Block),
}

/// As [`ir::Field`](crate::ir::Field).
pub struct Field {
    pub name: String,
    pub text: String,
    pub value_text: Option<String>,
    pub initial: Option<crate::ir::Constant>,
    pub wire: Wire,
    pub given: Given,
    pub cell: CellId,
    pub imports: Vec<Import>,
    pub uses: Vec<TableId>,
    pub def: DefId,
    /// Its type as [`Slot::declared`](crate::ir::Slot::declared) gives it.
    pub declared: Type,
    /// Whether it must stay stored.
    pub keep: bool,
    /// Whether it is derived even if no use of it need run.
    pub derive: bool,
}

/// What the text says of a field's value.
#[derive(PartialEq)]
pub enum Given {
    /// Nothing: it is stored or derived.
    Nothing,
    /// It is a `_` under `if reading()`.
    Discarded,
    Computed(Expr),
    Default(Expr),
    /// It names later fields, so it is in [`Body::settled`](super::Body::settled).
    Deferred {
        is_default: bool,
        captures: Vec<Expr>,
    },
}

pub struct Branching {
    pub condition: Condition,
    pub then: Block,
    pub otherwise: Block,
    pub holds: Formula,
    /// The fields that the condition reads.
    pub tested: Vec<(Term, Expr)>,
}

pub struct Repeat {
    pub kind: LoopKind,
    pub text: String,
    pub body: Block,
    pub progress: Progress,
}

/// The label that an arm is given, with its comments.
pub type Label = (Option<ast::Name>, String);

pub struct Choice {
    pub subject: Expr,
    /// The type that the subject is written in.
    pub ty: Type,
    pub text: String,
    pub arms: Vec<Arm>,
    pub labels: Vec<Label>,
    /// That one of its arms is taken.
    pub has_arm: Formula,
    /// Whether it stands for a keyed `ref`.
    pub is_ref: bool,
    /// As [`Match::falls_back`](crate::ir::Match::falls_back).
    pub falls_back: bool,
}

impl Construct {
    /// The blocks directly inside it.
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::If(branch) => vec![&branch.then, &branch.otherwise],
            Self::Loop(repeat) => vec![&repeat.body],
            Self::Match(choice) => choice.arms.iter().map(|arm| &arm.body).collect(),
            Self::Ready(kind) => kind.blocks(),
            Self::Unknown(block) => vec![block],
            Self::Field(_) => Vec::new(),
        }
    }

    /// Its expressions, but for those of the statements in it.
    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Field(Field { wire, given, .. }) => {
                let (lengths, arguments) = wire.parts_mut();
                let counts = lengths.into_iter().filter_map(|length| Some(&mut length.amount_mut()?.value));
                let given = match given {
                    Given::Computed(value) | Given::Default(value) => std::slice::from_mut(value),
                    Given::Deferred { captures, .. } => captures,
                    Given::Nothing | Given::Discarded => &mut [],
                };
                counts.chain(arguments).chain(given).collect()
            }
            Self::If(branch) => vec![&mut branch.condition.test],
            Self::Loop(repeat) => match &mut repeat.kind {
                LoopKind::Count { count, start, .. } => vec![&mut count.value, start],
                LoopKind::Until(condition) | LoopKind::While(condition) => vec![&mut condition.test],
                LoopKind::ToEnd => Vec::new(),
            },
            Self::Match(choice) => vec![&mut choice.subject],
            Self::Ready(kind) => kind.exprs_mut(),
            Self::Unknown(_) => Vec::new(),
        }
    }
}

impl Choice {
    /// One whose subject is not written, and which always has an arm.
    pub fn implicit(subject: Expr, text: String, arms: Vec<Arm>, labels: Vec<Label>) -> Self {
        let (ty, has_arm) = (Type::Int(Prim::U8), Formula::TRUE);
        Self { subject, ty, text, arms, labels, has_arm, is_ref: false, falls_back: false }
    }
}

impl Branching {
    /// Whether it is `if readable()`.
    pub fn is_trial(&self) -> bool {
        matches!(self.condition.test, Expr::Apply(Operation::Readable, _))
    }
}
