//! Branches, loops and matches.

use super::{
    Action, Amount, Block, CellId, Condition, Constant, Expr, Note, Path, Range, Record, ShapeId, Size,
    Solve, Statement, StatementKind, UnionId,
};
use crate::source::Span;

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
    /// Whether it is `if readable()`, which has no `else`. The reader takes back a block that fails, as for a
    /// [`try`](Match::is_try). The writer runs it if a slot of `then_only` is present.
    pub fn is_trial(&self) -> bool {
        matches!(self.condition.test, Expr::Apply(super::Operation::Readable, _))
    }
}

impl Record {
    /// The next link of a chain: the `if` that is all of a branch's `else`.
    pub fn else_if(&self, branch: &If) -> Option<(&Statement, &If)> {
        let &[only] = &branch.otherwise[..] else { return None };
        match &self[only].kind {
            StatementKind::If(next) if !next.is_trial() => Some((&self[only], next)),
            _ => None,
        }
    }
}

/// Which branch a value asks for: `then` if a slot of `then_only` is present, else the other if one of
/// `otherwise_only` is, else `bare`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steer {
    /// The branch for a value with none of those slots; none if the value cannot tell.
    pub bare: Option<bool>,
}

/// A loop. With a list, the writer makes one iteration for each item and checks the ending against that.
#[derive(Clone, Debug)]
pub struct Loop {
    /// How it ends.
    pub kind: LoopKind,
    /// Its header as written, without `as`.
    pub text: String,
    /// One iteration.
    pub body: Block,
    /// The list that it fills; none if it stores nothing.
    pub list: Option<List>,
    /// Keeps the number of iterations of a loop that has neither a list nor a count. With no note the writer makes
    /// the fewest.
    pub iterations: Option<Note>,
    /// Set if it has neither, and its iterations cut pieces. The writer then makes as many as their content needs.
    pub pieces: Option<Pieces>,
    /// Set if its iterations leave notes and their items are no structs.
    pub items: Option<super::ItemNotes>,
    /// What an iteration must do.
    pub progress: Progress,
    /// The least bytes that an iteration takes.
    pub iteration_size: Size,
    /// The path of an iteration's own errors: its actions, its progress and `until`.
    pub iteration_path: Path,
    /// What happens at the start of each iteration.
    pub each_before: Vec<Action>,
    /// What happens at the end of each iteration, before `until` is tested.
    pub each_after: Vec<Action>,
}

/// What the writer needs to know of a [`Loop`] that cuts pieces.
#[derive(Clone, Debug)]
pub struct Pieces {
    /// Whether a piece of this content has come yet.
    pub started: Expr,
    /// How many bytes it leaves to the pieces after it.
    pub reserve: usize,
    /// Whether its condition rests on no guess, so that the writer may add an empty piece to meet it.
    pub may_end_empty: bool,
}

/// How a loop ends.
#[derive(Clone, Debug)]
pub enum LoopKind {
    /// After so many iterations.
    Count {
        /// How many. The writer of a loop with no list evaluates it.
        count: Amount,
        /// Set to `start` plus the iteration before each iteration.
        counter: CellId,
        /// Evaluated once, before the count.
        start: Expr,
    },
    /// At the end of the region, which the writer then seals.
    ToEnd,
    /// When this holds after an iteration.
    Until(Condition),
    /// When this fails before an iteration.
    While(Condition),
}

/// The list of a [`Loop`].
#[derive(Clone, Copy, Debug)]
pub struct List {
    /// Its slot.
    pub slot: usize,
    /// The shape of an item, which is the current shape in the loop.
    pub item: ShapeId,
    /// What the reader does with an item. Loops that share a list stand in one `if` branch, arm or iteration.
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

/// What a loop iteration or an array element must do, so that work stays in proportion to the input.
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
    /// Whether it is a `try match`: a [trial](Self::is_try) of the arm that the subject picks, and then of the
    /// `else`, which so may hold any tag.
    pub falls_back: bool,
}

impl Match {
    /// Whether it is a `try`, whose subject means nothing. The reader takes the first arm that reads, and one that
    /// fails leaves cells, notes and tables as they were. If the writer has taken any later arm, its output is
    /// read as a check.
    pub fn is_try(&self) -> bool {
        self.arms.first().is_some_and(|arm| arm.patterns == Patterns::Readable)
    }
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
    /// Whatever its statements read. All the arms of a `try` have this.
    Readable,
}
