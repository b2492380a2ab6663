//! One fact in several places, and the functions that ask a table something.

use crate::ast::{self, BinaryOp, ExprKind};
use crate::check::body::{Construct, Field, Given};
use crate::check::lower::Lowerer;
use crate::check::lower::value::Value;
use crate::check::report::Lowering;
use crate::diagnostic::Code;
use crate::functions::Builtin;
use crate::ir::{Expr, Function, Operation, Prim, Query, StatementId, TableId, Type, Wire};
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
            return Err(self.report.hinted(
                Code::Arguments,
                written.span,
                message,
                "write `facts.name == name`",
            ));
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

    fn fact(&mut self, written: &ast::Expr) -> Lowering<(TableId, String)> {
        if let ExprKind::Member(table, fact) = &written.kind {
            return Ok((self.table_in(table)?, fact.text.clone()));
        }
        let message = format!("`{written}` is no fact of a table");
        Err(self.report.hinted(
            Code::Arguments,
            written.span,
            message,
            "declare `table facts`, and write `facts.name`",
        ))
    }

    fn table_in(&mut self, written: &ast::Expr) -> Lowering<TableId> {
        self.table_named(&ast::Name { text: written.to_string(), span: written.span })
    }

    /// `next_key`, `new_key`, `stated` or `stated_number`.
    pub fn query(&mut self, function: &str, argument: &ast::Expr) -> Lowering<Value> {
        let (table, query) = match function {
            "next_key" => (self.table_in(argument)?, Query::NextKey),
            "new_key" => (self.table_in(argument)?, Query::NewKey),
            "stated" => self.fact(argument).map(|(table, fact)| (table, Query::Stated(fact)))?,
            _ => self.fact(argument).map(|(table, fact)| (table, Query::StatedNumber(fact)))?,
        };
        let expr = Expr::Apply(Operation::Table(table, query), Vec::new());
        Ok(Value { ty: self.body.record.type_of(&expr), expr })
    }
}
