//! `is_last()`, which makes a field wait for the end of its loop.

use crate::ast;
use crate::check::lower::Lowerer;
use crate::check::lower::fold::fold;
use crate::check::lower::names::Waiting;
use crate::check::lower::value::Value;
use crate::check::report::Lowering;
use crate::diagnostic::Code;
use crate::ir::{BinaryOp, Expr, StatementId, Type};

pub const IS_LAST: &str = "is_last";

/// What such a field waits for, which no spec can spell.
pub const AFTER_LOOP: &str = "#last";

impl<'m> Lowerer<'m> {
    /// Whether a field is computed from what comes later.
    pub fn waits(&self, field: &'m ast::Field) -> bool {
        let (Some(ast::FieldValue::Computed(value)), mut later) = (&field.value, Vec::new()) else {
            return false;
        };
        self.later_names(value, &mut later);
        !later.is_empty()
    }

    /// The passes of the innermost loop so far, and the test that it has made no more than were `captured`.
    pub fn is_last(&mut self, written: &ast::Expr, captured: Expr) -> Lowering<(Expr, Value)> {
        let Some(&id) = self.body.open_loops().last() else {
            let message = "`is_last()` needs a loop around it";
            return Err(self.report.error(Code::Misplaced, written.span, message));
        };
        let cell = self.body.count_passes(id, |facts| &mut facts.each_before);
        Ok((Expr::Cell(cell), Value { expr: fold(BinaryOp::Eq, captured, Expr::Cell(cell)), ty: Type::Bool }))
    }

    /// Settles the fields of a loop that have waited for its end.
    pub fn settle_after_loop(&mut self, id: StatementId) {
        for place in self.names.waiting.by_name.get(AFTER_LOOP).cloned().unwrap_or_default() {
            let is_inside = |waiting: &mut Waiting| waiting.field > id;
            if let Some(waiting) = self.names.waiting.fields[place].take_if(is_inside) {
                let action = self.settle(waiting);
                self.body[id].after.push(action);
            }
        }
    }
}
