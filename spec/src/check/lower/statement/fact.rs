//! One fact in several places.

use crate::ast::{self, BinaryOp, ExprKind};
use crate::check::body::{Construct, Field, Given};
use crate::check::lower::Lowerer;
use crate::check::report::Lowering;
use crate::diagnostic::Code;
use crate::functions::Builtin;
use crate::ir::{Expr, Function, Operation, Prim, Query, StatementId, Type, Wire};
use crate::types::Kind;

impl<'m> Lowerer<'m> {
    /// `same(table.fact == e) name`: a field of no bytes with a bit for each copy that differs, absent if none does.
    pub fn same(
        &mut self,
        id: StatementId,
        written: &'m ast::Field,
        copies: &'m [ast::Expr],
    ) -> Lowering<Construct> {
        self.body.field_lines += 1;
        let bits = self.all(copies, Self::copy)?.into_iter().zip(0..).map(|(differs, bit)| {
            let differs = Expr::Call(Function::ToInt, Box::new(differs));
            Expr::Binary(BinaryOp::Shl, Box::new(differs), Box::new(Expr::int(bit)))
        });
        let marks = bits
            .reduce(|a, b| Expr::Binary(BinaryOp::BitOr, Box::new(a), Box::new(b)))
            .unwrap_or(Expr::int(0));
        let name = written.name.as_ref().map(|name| name.text.clone()).unwrap_or_default();
        let field =
            self.plain_field(id, name, written.ty.to_string(), Wire::Computed(marks), Type::Int(Prim::U8));
        Ok(Construct::Field(Field { given: Given::Default(Expr::int(0)), keep: true, ..field }))
    }

    fn copy(&mut self, written: &'m ast::Expr) -> Lowering<Expr> {
        let ExprKind::Binary(BinaryOp::Eq, fact, copy) = &written.kind else {
            let message = format!("`{written}` states no fact");
            let hint = "write `facts.name == name`";
            return Err(self.report.hinted(Code::Arguments, written.span, message, hint));
        };
        let ((table, fact), value) = (self.fact(fact)?, self.value(copy)?);
        // A number is its digits, so that it can be compared with text.
        let value = match Kind::of(&value.ty) {
            Kind::Raw | Kind::Unicode => value.expr,
            Kind::Int => Expr::Apply(Operation::Builtin(Builtin::ToText), vec![self.number(value, copy)?]),
            _ => return Err(self.report.mismatch(copy, &value.ty, "an integer, text or bytes")),
        };
        Ok(Expr::Apply(Operation::Table(table, Query::Differs { fact, text: copy.to_string() }), vec![value]))
    }
}
