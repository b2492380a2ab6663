//! `table`, `once`, `scope` and `ref`.

use crate::ast;
use crate::check::draft::{Choice, Home, NOTE, UseKind};
use crate::check::lower::{Lowerer, Lowering};
use crate::check::scope::Changes;
use crate::diagnostic::Code;
use crate::ir::{
    Arm, ArmTag, Condition, Expr, Function, If, Match, Patterns, Prim, Range, Shared, StatementId,
    StatementKind, Table, TableId, Type, UnionId,
};

impl<'m> Lowerer<'m> {
    pub fn table(
        &mut self,
        declaration: &ast::Declaration,
        first: Option<&'m ast::Expr>,
        new: Option<&'m ast::Expr>,
    ) {
        let first = first.and_then(|first| self.int_constant(first).ok()).unwrap_or(0);
        let new = new.map(|new| self.int_constant(new).unwrap_or(-1));
        self.spec.tables.push(Table {
            name: declaration.name.text.clone(),
            doc: declaration.doc.clone(),
            first,
            new,
        });
    }

    pub fn table_named(&mut self, name: &ast::Name) -> Lowering<TableId> {
        let known: Vec<_> = self.spec.tables.iter().map(|table| table.name.clone()).collect();
        let place = known.iter().position(|known| *known == name.text);
        let message = || format!("there is no table `{0}`; `table {0}` declares one", name.text);
        place.map(TableId).ok_or_else(|| self.unknown(Code::UnknownType, name, message(), &known))
    }

    pub fn once(
        &mut self,
        id: StatementId,
        name: &ast::Name,
        body: &'m [ast::Statement],
    ) -> Lowering<StatementKind> {
        let (table, is_first) = (self.table_named(name), self.logic.unknown());
        let blocks = self.either(id, &is_first, body, &[]);
        Ok(StatementKind::If(If::new(
            Condition { test: Expr::First(table?), text: format!("once {}", name.text) },
            blocks,
        )))
    }

    pub fn scope(&mut self, names: &'m [ast::Name], body: &'m [ast::Statement]) -> Lowering<StatementKind> {
        let tables = self.all(names, Self::table_named);
        let body = self.block(body);
        let mut tables = tables?;
        tables.sort_unstable();
        tables.dedup();
        Ok(StatementKind::Scope(tables, body))
    }

    pub fn reference(
        &mut self,
        id: StatementId,
        table: &ast::Name,
        key: &'m ast::Expr,
        by: &'m [ast::Expr],
        name: Option<&ast::Name>,
        body: &'m [ast::Statement],
    ) -> Lowering<StatementKind> {
        match self.table_named(table) {
            Ok(known) if self.spec[known].new.is_some() => {
                if let Some(name) = name {
                    let hint = "its fields stand beside the others, as every use holds the value itself";
                    self.hinted(
                        Code::Misplaced,
                        name.span,
                        "a `ref` into a table with a `new` key has no name",
                        hint,
                    );
                }
                self.shared(id, known, key, by, body)
            }
            known => {
                if let (Some(first), Ok(_)) = (by.first(), known) {
                    let message =
                        format!("`by` needs a table with a `new` key, and `{}` has none", table.text);
                    self.error(Code::Misplaced, first.span, message);
                }
                self.draft().sites[id.0].name = name.map(|name| name.text.clone());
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
    ) -> Lowering<StatementKind> {
        let key = self.amount(written, UseKind::Key);
        let by = self.all(by, |this, part| this.value(part).and_then(|value| this.number(value, part)));
        let body = self.block_elsewhere(id, body);
        Ok(StatementKind::Shared(Shared { table, key: key?, by: by?, body, note: NOTE }))
    }

    /// A match on whether the key is new.
    fn keyed(
        &mut self,
        id: StatementId,
        table: Lowering<TableId>,
        text: String,
        key: &'m ast::Expr,
        body: &'m [ast::Statement],
    ) -> Lowering<StatementKind> {
        let (key, is_new) = (self.int(key), self.logic.unknown());
        let branch = self.new_branch(&is_new, Some(Home::Arm));
        let (body, defined) = self.block_in(branch, body);
        self.here_mut().scope.join(vec![defined, Changes::new()]);
        let span = self.here().draft.record[id].span;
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
        let site = &mut self.draft().sites[id.0];
        (site.is_ref, site.choice) = (true, Some(Choice { ty: Type::Int(Prim::U8), arms: labels }));
        Ok(StatementKind::Match(Match {
            subject,
            text,
            slot: 0,
            union: UnionId(0),
            arms,
            tag: None,
            falls_back: false,
        }))
    }
}
