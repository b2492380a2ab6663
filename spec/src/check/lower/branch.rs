//! `if` and `assert`.

use super::{Lowerer, Lowering};
use crate::ast;
use crate::check::logic::Formula;
use crate::diagnostic::Code;
use crate::ir::{Block, If, StatementId, StatementKind};
use crate::source::Span;

const MOST_ASSERTIONS: usize = 32;

impl<'m> Lowerer<'m> {
    pub fn branch(
        &mut self,
        id: StatementId,
        written: &'m ast::Expr,
        then: &'m [ast::Statement],
        otherwise: Option<&'m (Span, ast::Block)>,
    ) -> Lowering<StatementKind> {
        let condition = self.written_condition(written);
        let holds = match &condition {
            Ok(condition) => {
                self.draft().sites[id.0].tested = self.fields_in(&condition.test);
                self.formula(&condition.test)
            }
            Err(_) => self.logic.unknown(),
        };
        let text = self.quote(written);
        self.warn_if_never(&holds, written.span, || {
            format!("`{text}` never holds here, so this branch is never taken")
        });
        if let Some((span, _)) = otherwise {
            self.warn_if_never(&holds.not(), *span, || {
                format!("`{text}` always holds here, so `else` is never taken")
            });
        }
        let blocks = self.either(id, &holds, then, otherwise.map_or(&[], |(_, block)| block));
        Ok(StatementKind::If(If::new(condition?, blocks)))
    }

    /// Lowers both blocks of a branch.
    pub fn either(
        &mut self,
        id: StatementId,
        holds: &Formula,
        then: &'m [ast::Statement],
        otherwise: &'m [ast::Statement],
    ) -> (Block, Block) {
        self.draft().sites[id.0].condition = holds.clone();
        let branches = (self.new_branch(holds, None), self.new_branch(&holds.not(), None));
        let (then, defined) = self.block_in(branches.0, then);
        let (otherwise, defined_otherwise) = self.block_in(branches.1, otherwise);
        self.here_mut().scope.join(vec![defined, defined_otherwise]);
        (then, otherwise)
    }

    pub fn assertion(&mut self, written: &'m ast::Expr) -> Lowering<StatementKind> {
        let condition = self.written_condition(written)?;
        let holds = self.formula(&condition.test);
        let work = self.here_mut();
        work.asserted.push((work.branch, holds));
        Ok(StatementKind::Assert(condition))
    }

    /// What the latest assertions on the way here have shown. Warnings go by it, but shapes do not.
    pub fn asserted(&self) -> Formula {
        let work = self.here();
        let latest = work.asserted.iter().rev().take(MOST_ASSERTIONS);
        Formula::all(
            latest
                .filter(|(branch, _)| work.draft.encloses(*branch, work.branch))
                .map(|(_, holds)| holds.clone()),
        )
    }

    /// Warns of the outermost branch that cannot be taken.
    pub fn warn_if_never(&mut self, condition: &Formula, span: Span, message: impl FnOnce() -> String) {
        let guard = self.here().guard().and(&self.asserted());
        if self.logic.never(&guard.and(condition)) && !self.logic.never(&guard) {
            self.error(Code::NeverTaken, span, message());
        }
    }
}
