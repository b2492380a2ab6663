//! What an expression asks of a table.

use crate::ast::{self, ExprKind};
use crate::check::lower::Lowerer;
use crate::check::lower::value::Value;
use crate::check::report::Lowering;
use crate::diagnostic::Code;
use crate::ir::{Expr, Operation, Query, TableId};

impl<'m> Lowerer<'m> {
    pub fn table_named(&mut self, name: &ast::Name) -> Lowering<TableId> {
        let known = self.spec.tables.iter().map(|table| &*table.name);
        let place = known.clone().position(|known| known == name.text);
        let message = || format!("there is no table `{0}`; `table {0}` declares one", name.text);
        place
            .map(TableId)
            .ok_or_else(|| self.report.unknown(Code::UnknownType, (&name.text, name.span), message(), known))
    }

    /// The parts of `table[key]`, unless a record around here has that name too.
    pub fn recalled(&self, written: &'m ast::Expr) -> Option<(TableId, &'m ast::Expr)> {
        let ExprKind::Index(table, key) = &written.kind else { return None };
        let ExprKind::Name(name) = &table.kind else { return None };
        let table = self.spec.tables.iter().position(|table| table.name == *name)?;
        self.open_records().all(|(_, names)| !names.knows(name)).then_some((TableId(table), key))
    }

    pub fn fact(&mut self, written: &ast::Expr) -> Lowering<(TableId, String)> {
        if let ExprKind::Member(table, fact) = &written.kind {
            return Ok((self.table_in(table)?, fact.text.clone()));
        }
        let message = format!("`{written}` is no fact of a table");
        let hint = "declare `table facts`, and write `facts.name`";
        Err(self.report.hinted(Code::Arguments, written.span, message, hint))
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
