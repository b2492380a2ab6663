//! What the writer takes over from the file that was read: `= usually(e)` and `align as_before(4)`.

use crate::ast::{self, ExprKind, StatementKind, TypeKind};
use crate::check::lower::Lowerer;
use crate::check::report::Lowering;
use crate::diagnostic::Code;
use crate::ir::{Expr, Lookahead, Operation, Range, Type};

impl<'m> Lowerer<'m> {
    /// The arguments of a call of this built-in function, if there are any.
    pub fn arguments_of(&self, written: &'m ast::Expr, function: &str) -> Option<&'m [ast::Expr]> {
        let ExprKind::Call(name, arguments) = &written.kind else { return None };
        let is_own = name.text == function && self.declared.get(function).is_none();
        (is_own && !arguments.is_empty()).then_some(arguments)
    }

    /// The `e` of a field's `= e`.
    pub fn computed_value(&mut self, written: &'m ast::Expr, ty: &Type) -> Lowering<Expr> {
        let Some([value, witnesses @ ..]) = self.arguments_of(written, "usually") else {
            return self.converted(written, ty);
        };
        let (value, witnesses) = (self.converted(value, ty), self.all(witnesses, Self::int));
        Ok(Expr::Apply(Operation::Usually(None), [value?].into_iter().chain(witnesses?).collect()))
    }

    /// The multiple of an `align`.
    pub fn multiple(&mut self, written: &'m ast::Expr) -> Lowering<Expr> {
        let Some(choices) = self.arguments_of(written, "as_before") else { return self.int(written) };
        let choices = self.all(choices, |this, written| {
            let choice = this.constant_in(written, Range::of_bits(32, false))? as u64;
            let message = || format!("`as_before` takes powers of two, and {choice} is none");
            choice
                .is_power_of_two()
                .then_some(choice)
                .ok_or_else(|| this.report.error(Code::OutOfRange, written.span, message()))
        })?;
        Ok(Expr::Lookahead(
            Lookahead::Alignment(choices.into_iter().fold(0, |all, choice| all | choice)),
            None,
        ))
    }

    /// The reader may find another multiple than the writer has used, so nothing with a meaning may follow it.
    pub fn check_after_alignment(&mut self, statement: &'m ast::Statement, next: Option<&ast::Statement>) {
        let StatementKind::Align { to, .. } = &statement.kind else { return };
        let is_rest = |next: &ast::Statement| {
            let StatementKind::Field(ast::Field { ty, name: None, .. }) = &next.kind else { return false };
            let TypeKind::Array { element, length: ast::Length::ToEnd, .. } = &ty.kind else { return false };
            element.to_string() == "unread"
        };
        let is_unread = next.is_some_and(is_rest) && self.declared.get("unread").is_none();
        if self.arguments_of(to, "as_before").is_some() && !is_unread {
            let message = "`as_before` aligns the end of a region, so the region must end here";
            self.report.hinted(Code::Misplaced, to.span, message, "put `unread[..]` on the next line");
        }
    }
}
