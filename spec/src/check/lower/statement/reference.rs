//! `table`, `once`, `scope` and `ref`.

use crate::ast;
use crate::check::body::{Branching, Choice, Construct, Home, UNNUMBERED, UseKind};
use crate::check::logic::Formula;
use crate::check::lower::Lowerer;
use crate::check::report::Lowering;
use crate::check::scope::Changes;
use crate::diagnostic::Code;
use crate::ir::{
    Arm, ArmTag, Condition, Expr, Function, Patterns, Prim, Range, Shared, StatementId, StatementKind,
    TableId, Type,
};
use crate::sort::sorted_set;

impl<'m> Lowerer<'m> {
    pub fn table_named(&mut self, name: &ast::Name) -> Lowering<TableId> {
        let known = self.spec.tables.iter().map(|table| &*table.name);
        let place = known.clone().position(|known| known == name.text);
        let message = || format!("there is no table `{0}`; `table {0}` declares one", name.text);
        place
            .map(TableId)
            .ok_or_else(|| self.report.unknown(Code::UnknownType, (&name.text, name.span), message(), known))
    }

    /// `let table[key] = value`
    pub fn remember(
        &mut self,
        name: &ast::Name,
        key: &'m ast::Expr,
        value: &'m ast::Expr,
    ) -> Lowering<Construct> {
        let text = format!("{name}[{}] = {}", self.declared.quote(key), self.declared.quote(value));
        let (table, key, value) = (self.table_named(name), self.int(key), self.int(value));
        Ok(Construct::Ready(StatementKind::Remember { table: table?, key: key?, value: value?, text }))
    }

    /// The parts of `table[key]`, unless a record around here has that name too.
    pub fn recalled(&self, written: &'m ast::Expr) -> Option<(TableId, &'m ast::Expr)> {
        let ast::ExprKind::Index(table, key) = &written.kind else { return None };
        let ast::ExprKind::Name(name) = &table.kind else { return None };
        let table = self.spec.tables.iter().position(|table| table.name == *name)?;
        self.open_records().all(|(_, names)| !names.knows(name)).then_some((TableId(table), key))
    }

    pub fn once(&mut self, name: &ast::Name, body: &'m [ast::Statement]) -> Lowering<Construct> {
        let (table, holds) = (self.table_named(name), self.facts.logic.unknown());
        let (then, otherwise) = self.either(&holds, body, &[]);
        let condition = Condition { test: Expr::First(table?), text: format!("once {}", name.text) };
        Ok(Construct::If(Branching { condition, then, otherwise, holds, tested: Vec::new() }))
    }

    pub fn scope(&mut self, names: &'m [ast::Name], body: &'m [ast::Statement]) -> Lowering<Construct> {
        let tables = self.all(names, Self::table_named);
        let body = self.block(body);
        let tables = sorted_set(tables?);
        Ok(Construct::Ready(StatementKind::Scope(tables, body)))
    }

    pub fn reference(
        &mut self,
        id: StatementId,
        table: &ast::Name,
        key: &'m ast::Expr,
        by: &'m [ast::Expr],
        name: Option<&ast::Name>,
        body: &'m [ast::Statement],
    ) -> Lowering<Construct> {
        match self.table_named(table) {
            Ok(known) if self.spec[known].new.is_some() => {
                if let Some(name) = name {
                    let hint = "its fields stand beside the others, as every use holds the value itself";
                    let message = "a `ref` into a table with a `new` key has no name";
                    self.report.hinted(Code::Misplaced, name.span, message, hint);
                }
                self.shared(id, known, key, by, body)
            }
            known => {
                if let (Some(first), Ok(_)) = (by.first(), known) {
                    let message =
                        format!("`by` needs a table with a `new` key, and `{}` has none", table.text);
                    self.report.error(Code::Misplaced, first.span, message);
                }
                self.body[id].name = name.map(|name| name.text.clone());
                self.keyed(id, known, format!("{}[{key}]", table.text), key, body)
            }
        }
    }

    fn shared(
        &mut self,
        id: StatementId,
        table: TableId,
        written: &'m ast::Expr,
        by: &'m [ast::Expr],
        body: &'m [ast::Statement],
    ) -> Lowering<Construct> {
        let key = self.amount(written, UseKind::Key);
        let by = self.all(by, |this, part| this.value(part).and_then(|value| this.number(value, part)));
        let body = self.block_elsewhere(id, body);
        Ok(Construct::Ready(StatementKind::Shared(Shared {
            table,
            key: key?,
            by: by?,
            body,
            note: UNNUMBERED,
        })))
    }

    /// A match on whether the key is new.
    fn keyed(
        &mut self,
        id: StatementId,
        table: Lowering<TableId>,
        text: String,
        key: &'m ast::Expr,
        body: &'m [ast::Statement],
    ) -> Lowering<Construct> {
        let (key, is_new) = (self.int(key), self.facts.logic.unknown());
        let branch = self.body.new_branch(&is_new, Some(Home::Arm));
        let (body, defined) = self.block_in(branch, body);
        self.names.scope.join(vec![defined, Changes::new()]);
        let span = self.body[id].span;
        let arm = |text: &str, tag, body| Arm {
            patterns: Patterns::Ints(vec![Range::only(tag)]),
            text: text.to_owned(),
            span,
            body,
            tag: ArmTag::Check,
        };
        let arms = vec![arm("new", 1, body), arm("seen", 0, Vec::new())];
        let labels = arms
            .iter()
            .map(|arm| (Some(ast::Name { text: arm.text.clone(), span }), String::new()))
            .collect();
        let subject = Expr::Call(Function::ToInt, Box::new(Expr::Claim(table?, Box::new(key?))));
        let (ty, has_arm) = (Type::Int(Prim::U8), Formula::TRUE);
        Ok(Construct::Match(Choice {
            subject,
            ty,
            text,
            arms,
            labels,
            has_arm,
            is_ref: true,
            falls_back: false,
        }))
    }
}
