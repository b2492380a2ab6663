//! Blocks, and what all statements have in common.

use super::region::BitsKind;
use super::{Lowerer, Lowering, Reported};
use crate::ast::{self, StatementKind as Written};
use crate::check::draft::{Branch, BranchId, Def, DefId, DefKind, Home, Site};
use crate::check::logic::Formula;
use crate::check::scope::{Changes, Reach};
use crate::diagnostic::Code;
use crate::ir::{
    Block, CellId, Condition, Constant, Expr, Path, ShapeId, Size, Statement, StatementId, StatementKind,
    Type,
};

impl<'m> Lowerer<'m> {
    pub fn block(&mut self, written: &'m [ast::Statement]) -> Block {
        let (first, mut block) = (self.here().draft.sites.len(), Block::new());
        for statement in written {
            if let Err(Reported) = self.allowed_in_bits(statement) {
                self.define_broken(statement);
                continue;
            }
            let first_def = self.here().draft.defs.len();
            block.extend(self.size_prefix(statement));
            let id = self.open(statement);
            let kind = self.statement(id, statement);
            self.close(id, kind);
            self.name_after(id, statement);
            block.push(id);
            self.settle_ready(first, id, first_def);
        }
        block
    }

    fn statement(&mut self, id: StatementId, written: &'m ast::Statement) -> Lowering<StatementKind> {
        if let Some(lowered) = self.text_statement(id, written) {
            return lowered;
        }
        match &written.kind {
            Written::Field(field) => self.field(id, field),
            Written::Magic(bytes) => Ok(self.magic(bytes, written.span)),
            Written::If { condition, then, otherwise } => {
                self.branch(id, condition, then, otherwise.as_ref())
            }
            Written::Loop { kind, name, body } => self.repeat(id, kind, name.as_ref(), body),
            Written::Match { subject, name, arms } => self.choice(id, subject, name.as_ref(), arms, false),
            Written::Within { size, codec, body } => self.within(id, size.as_ref(), codec.as_ref(), body),
            Written::At { position, body } => self.at(id, position, body),
            Written::Bits { lsb, container, body } => self.bits(id, *lsb, container.as_ref(), body),
            Written::Align { to, fill } => self.align(to, fill.as_ref()),
            Written::Assert(test) => self.assertion(test),
            Written::Try { .. }
            | Written::Let(..)
            | Written::Once(..)
            | Written::Scope(..)
            | Written::Ref { .. } => {
                unreachable!("only text has these")
            }
        }
    }

    /// Defines what a finished statement is called.
    fn name_after(&mut self, id: StatementId, written: &'m ast::Statement) {
        match &written.kind {
            Written::Field(field) => self.define_field(id, field.name.as_ref().map(|name| &*name.text)),
            Written::Loop { .. } => self.define_list(id),
            Written::Match { name: Some(name), .. }
            | Written::Try { name: Some(name), .. }
            | Written::Ref { name: Some(name), .. } => {
                self.define(&super::lookup::group_key(&name.text), DefKind::Run(id, id), None);
            }
            _ => {}
        }
    }

    fn allowed_in_bits(&mut self, written: &ast::Statement) -> Lowering<()> {
        let hint = match (self.here().in_bits, &written.kind) {
            (None, _) | (_, Written::Field(_) | Written::Let(..) | Written::Assert(_)) => return Ok(()),
            (Some(BitsKind::Stream), Written::If { .. } | Written::Loop { .. } | Written::Match { .. }) => {
                return Ok(());
            }
            (_, Written::If { .. } | Written::Loop { .. } | Written::Match { .. }) => {
                "the fields of an integer are fixed; `bits` with no integer is a stream, which can vary"
            }
            _ => "move it out of the `bits` block",
        };
        Err(self.hinted(Code::Misplaced, written.span, "this statement cannot stand among bit fields", hint))
    }

    /// Keeps the names of a statement that is left out from being reported again.
    fn define_broken(&mut self, written: &'m ast::Statement) {
        for name in super::names::declared_in(std::slice::from_ref(written)).into_keys() {
            self.define(&name, DefKind::Broken, None);
        }
    }

    /// Numbers a statement. Until it is closed, it is one that does nothing.
    pub fn open(&mut self, written: &ast::Statement) -> StatementId {
        let work = self.here_mut();
        let id = StatementId(work.draft.sites.len());
        let nothing = Condition { test: Expr::Const(Constant::Bool(true)), text: String::new() };
        work.draft.record.statements.push(Statement {
            kind: StatementKind::Assert(nothing),
            span: written.span,
            doc: written.doc.clone(),
            path: Path::default(),
            size: Size::default(),
            before: Vec::new(),
            after: Vec::new(),
        });
        work.draft.sites.push(Site {
            parent: work.open.last().copied(),
            branch: work.branch,
            end: usize::MAX,
            space: work.space,
            name: None,
            def: None,
            declared: Type::Bool,
            keep: false,
            setters: Vec::new(),
            settled_in: work.branch,
            condition: Formula::TRUE,
            tested: Vec::new(),
            choice: None,
            is_ref: false,
            slot: None,
            shape: ShapeId(0),
            base: Path::default(),
        });
        work.open.push(id);
        id
    }

    pub fn close(&mut self, id: StatementId, kind: Lowering<StatementKind>) {
        let work = self.here_mut();
        work.open.pop();
        work.draft.sites[id.0].end = work.draft.sites.len();
        match kind {
            Ok(kind) => work.draft.record[id].kind = kind,
            Err(Reported) => work.draft.broken = true,
        }
    }

    /// Makes `name` mean something new from here on.
    pub fn define(&mut self, name: &str, kind: DefKind, value: Option<(CellId, Type)>) -> DefId {
        let def = self.unnamed_def(name, kind, value);
        self.here_mut().scope.set(name, Reach::only(def));
        self.feed_carried(def);
        def
    }

    /// A definition that no name leads to.
    pub fn unnamed_def(&mut self, name: &str, kind: DefKind, value: Option<(CellId, Type)>) -> DefId {
        let work = self.here_mut();
        let (name, branch) = (name.to_owned(), work.branch);
        work.draft.defs.push(Def {
            name,
            kind,
            branch,
            value,
            extent: None,
            mentions: Vec::new(),
            read_whole: false,
        });
        DefId(work.draft.defs.len() - 1)
    }

    /// Starts a branch of the current one, which runs if `condition` holds.
    pub fn new_branch(&mut self, condition: &Formula, home: Option<fn(BranchId) -> Home>) -> BranchId {
        let work = self.here_mut();
        let (outer, id) = (work.draft.branch(work.branch), BranchId(work.draft.branches.len()));
        let (guard, home) = (outer.guard.and(condition), home.map_or(outer.home, |home| home(id)));
        work.draft.branches.push(Branch {
            parent: Some(work.branch),
            guard,
            loops: outer.loops.clone(),
            home,
        });
        id
    }

    /// Lowers a block that may not run, and takes back the names that it defines.
    pub fn block_in(&mut self, branch: BranchId, written: &'m [ast::Statement]) -> (Block, Changes) {
        let work = self.here_mut();
        let outer = std::mem::replace(&mut work.branch, branch);
        work.scope.open();
        let block = self.block(written);
        let work = self.here_mut();
        work.branch = outer;
        (block, work.scope.rewind())
    }
}
