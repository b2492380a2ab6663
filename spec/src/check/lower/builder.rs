//! A record's body while it grows, and the place in it that lowering has come to.

use std::ops::{Deref, DerefMut};

use super::fold::fold;
use super::value::Found;
use crate::ast;
use crate::check::body::{Body, Branch, BranchId, Construct, Def, DefKind, Home, LoopFacts, Statement};
use crate::check::logic::Formula;
use crate::check::scope::DefId;
use crate::ir::{self, Action, BinaryOp, CellId, Expr, Prim, StatementId, Type};
use crate::types::list_of;

#[derive(Clone, Copy, PartialEq)]
pub enum BitsKind {
    Integer,
    Stream,
}

pub struct BodyBuilder {
    pub built: Body,
    pub branch: BranchId,
    /// The statements being lowered, innermost last.
    pub open: Vec<StatementId>,
    pub space: Option<StatementId>,
    pub in_bits: Option<BitsKind>,
    /// Whether this stands under `if reading()`, where nothing matters to the writer.
    pub in_view: bool,
    /// The computed field or `let` whose value is being lowered.
    pub computing: Option<StatementId>,
    pub field_lines: usize,
    /// About how many bytes its value takes in memory.
    pub weight: usize,
}

impl BodyBuilder {
    pub fn new(record: ir::Record) -> Self {
        let (branch, open, space, in_bits, in_view, computing, field_lines, weight) = Default::default();
        let built = Body::new(record);
        Self { built, branch, open, space, in_bits, in_view, computing, field_lines, weight }
    }

    /// The loops that are open here, outermost first.
    pub fn open_loops(&self) -> &[StatementId] {
        &self.branch(self.branch).loops
    }

    /// Numbers a statement, whose own statements come next.
    pub fn open(&mut self, written: &ast::Statement) -> StatementId {
        let id = StatementId(self.statements.len());
        self.built.statements.push(Statement {
            kind: Construct::Unknown(Vec::new()),
            span: written.span,
            doc: written.doc.clone(),
            before: Vec::new(),
            after: Vec::new(),
            parent: self.open.last().copied(),
            branch: self.branch,
            end: usize::MAX,
            space: self.space,
            name: None,
            is_unknown: false,
        });
        self.open.push(id);
        id
    }

    pub fn close(&mut self, id: StatementId, kind: Construct) {
        self.open.pop();
        (self[id].kind, self[id].end) = (kind, self.statements.len());
    }

    /// A definition that no name leads to.
    pub fn unnamed_def(&mut self, name: &str, kind: DefKind, value: Option<(CellId, Type)>) -> DefId {
        let (name, branch, (mentions, uses)) = (name.to_owned(), self.branch, Default::default());
        self.defs.push(Def { name, kind, branch, value, extent: None, mentions, uses, read_whole: false });
        DefId(self.defs.len() - 1)
    }

    /// Starts a branch of the current one, which runs if `condition` holds.
    pub fn new_branch(&mut self, condition: &Formula, home: Option<fn(BranchId) -> Home>) -> BranchId {
        let (outer, id) = (self.branch(self.branch), BranchId(self.branches.len()));
        let (guard, home) = (outer.guard.and(condition), home.map_or(outer.home, |home| home(id)));
        let branch = Branch { parent: Some(self.branch), guard, loops: outer.loops.clone(), home };
        self.branches.push(branch);
        id
    }

    /// What happens once a definition has its value.
    pub fn actions_after(&mut self, kind: DefKind) -> &mut Vec<Action> {
        match kind {
            DefKind::Field(id) | DefKind::Let(id) | DefKind::List(id) | DefKind::Run(_, id) => {
                &mut self[id].after
            }
            DefKind::Counter(id) => &mut self.facts(id).each_before,
            DefKind::Parameter | DefKind::Broken => &mut self.record.before,
            DefKind::Whole => &mut self.record.after,
        }
    }

    /// A cell that counts the passes of a loop, among these actions of each.
    pub fn count_passes(
        &mut self,
        id: StatementId,
        actions: fn(&mut LoopFacts) -> &mut Vec<Action>,
    ) -> CellId {
        let cell = self.cell("passes", Type::Int(Prim::U64));
        let next = fold(BinaryOp::Add, Expr::Cell(cell), Expr::int(1));
        self[id].before.push(Action::Clear(cell));
        actions(self.facts(id)).push(Action::Assign(cell, Expr::Fit(Box::new(next), Prim::U64)));
        cell
    }

    /// The list of what `value` is at the end of each pass.
    pub fn list_of_each(&mut self, id: StatementId, value: Expr) -> Expr {
        let known = self.loops[&id].each_after.iter().find_map(|action| match action {
            Action::Push(cell, pushed) if *pushed == value => Some(*cell),
            _ => None,
        });
        Expr::Cell(known.unwrap_or_else(|| {
            let name = value.cells().first().map_or(String::new(), |&cell| self.record[cell].name.clone());
            let ty = list_of(self.type_of(&value));
            let cell = self.cell(format!("each {name}"), ty);
            self[id].before.push(Action::Clear(cell));
            self.facts(id).each_after.push(Action::Push(cell, value));
            cell
        }))
    }

    /// The definition of a value that has just one, and is all of it.
    pub fn only_def(&self, found: &Found) -> Option<DefId> {
        let is_own = |def: DefId| {
            self.def(def).value.as_ref().is_some_and(|(cell, _)| found.expr == Expr::Cell(*cell))
        };
        found.reach.defs.first().copied().filter(|&def| is_own(def))
    }
}

impl Deref for BodyBuilder {
    type Target = Body;
    fn deref(&self) -> &Body {
        &self.built
    }
}

impl DerefMut for BodyBuilder {
    fn deref_mut(&mut self) -> &mut Body {
        &mut self.built
    }
}
