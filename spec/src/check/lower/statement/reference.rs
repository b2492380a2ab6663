//! `table`, `once`, `scope` and `ref`.

use crate::ast;
use crate::check::body::{Branching, Choice, Construct, Home, UseKind};
use crate::check::lower::Lowerer;
use crate::check::report::Lowering;
use crate::check::scope::Changes;
use crate::diagnostic::Code;
use crate::ir::{
    Arm, ArmTag, Condition, Expr, Function, Patterns, Range, Shared, StatementId, StatementKind, TableId,
};
use crate::sort::sorted_set;

impl<'m> Lowerer<'m> {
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
        let (body, key, by) = (self.block_elsewhere(id, body), key?, by?);
        Ok(Construct::Ready(StatementKind::Shared(Shared { table, key, by, body, note: None })))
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
        let label = |arm: &Arm| (Some(ast::Name { text: arm.text.clone(), span }), String::new());
        let labels = arms.iter().map(label).collect();
        let subject = Expr::Call(Function::ToInt, Box::new(Expr::Claim(table?, Box::new(key?))));
        Ok(Construct::Match(Choice { is_ref: true, ..Choice::implicit(subject, text, arms, labels) }))
    }
}
