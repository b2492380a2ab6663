//! `if` and `assert`.

use crate::ast;
use crate::check::body::{Branching, Construct};
use crate::check::logic::Formula;
use crate::check::lower::Lowerer;
use crate::check::report::Lowering;
use crate::diagnostic::Code;
use crate::ir::{Block, Condition, StatementKind};
use crate::source::Span;

impl<'m> Lowerer<'m> {
    pub fn branch(
        &mut self,
        written: &'m ast::Expr,
        then: &'m [ast::Statement],
        otherwise: Option<&'m (Span, ast::Block)>,
    ) -> Lowering<Construct> {
        let condition = self.written_condition(written);
        let (tested, holds) = match &condition {
            Ok(Condition { test, .. }) => (self.facts.fields_in(test), self.facts.formula(&self.body, test)),
            Err(_) => (Vec::new(), self.facts.logic.unknown()),
        };
        let text = self.declared.quote(written);
        self.warn_if_never(&holds, (written.span, 1), || {
            format!("`{text}` never holds here, so this branch is never taken")
        });
        if let Some((span, _)) = otherwise {
            self.warn_if_never(&holds.not(), (*span, 1), || {
                format!("`{text}` always holds here, so `else` is never taken")
            });
        }
        let (then, otherwise) = self.either(&holds, then, otherwise.map_or(&[], |(_, block)| block));
        Ok(Construct::If(Branching { condition: condition?, then, otherwise, holds, tested }))
    }

    /// Lowers both blocks of a branch.
    pub fn either(
        &mut self,
        holds: &Formula,
        then: &'m [ast::Statement],
        otherwise: &'m [ast::Statement],
    ) -> (Block, Block) {
        let branches = (self.body.new_branch(holds, None), self.body.new_branch(&holds.not(), None));
        let (then, defined) = self.block_in(branches.0, then);
        let (otherwise, defined_otherwise) = self.block_in(branches.1, otherwise);
        self.names.scope.join(vec![defined, defined_otherwise]);
        (then, otherwise)
    }

    pub fn assertion(&mut self, written: &'m ast::Expr) -> Lowering<Construct> {
        let condition = self.written_condition(written)?;
        let holds = self.facts.formula(&self.body, &condition.test);
        self.facts.asserted.push((self.body.branch, holds));
        Ok(Construct::Ready(StatementKind::Assert(condition)))
    }

    /// Warns of the outermost branch that cannot be taken, which is one of so many ways.
    pub fn warn_if_never(
        &mut self,
        condition: &Formula,
        (span, ways): (Span, usize),
        message: impl FnOnce() -> String,
    ) {
        let guard = self.facts.guard(&self.body).and(&self.facts.asserted(&self.body));
        if self.facts.logic.never_among(&guard.and(condition), ways) && !self.facts.logic.never(&guard) {
            self.report.error(Code::NeverTaken, span, message());
        }
    }
}
