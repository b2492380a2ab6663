//! Names, with the members and indexes after them.

use crate::ast::{self, ExprKind};
use crate::check::body::{AccessPath, Step};
use crate::check::lower::Lowerer;
use crate::check::lower::lookup::Purpose;
use crate::check::lower::names::named_in;
use crate::check::lower::value::{Found, Value};
use crate::check::mentions;
use crate::check::report::Lowering;
use crate::diagnostic::Code;
use crate::ir::{Expr, Operation};
use crate::source::Span;

impl<'m> Lowerer<'m> {
    /// The value of a path, or what `last` takes from it.
    pub fn access(&mut self, written: &'m ast::Expr, last: Option<Step>) -> Lowering<Value> {
        let (mut steps, mut indexes, mut base) = (Vec::from_iter(last), Vec::new(), written);
        while let ExprKind::Member(inner, _) | ExprKind::Index(inner, _) = &base.kind {
            match &base.kind {
                ExprKind::Member(_, name) => steps.push(Step::Member(name.text.clone())),
                ExprKind::Index(_, index) => {
                    steps.push(Step::Each);
                    indexes.push(self.int(index));
                }
                _ => {}
            }
            base = inner;
        }
        steps.reverse();
        self.note_path(written, &steps);
        let path = AccessPath { root: base.to_string(), steps };
        let found = match &base.kind {
            ExprKind::Name(name) if self.is_constant(name) => {
                Found::plain(self.constant(name, base.span)?, 0)
            }
            ExprKind::Name(name) => self
                .lookup(&path, written.span, Purpose::Read)?
                .ok_or_else(|| self.unknown_name(name, base.span))?,
            _ => Found::plain(self.value(base)?, 0),
        };
        self.indexed(found, &path, indexes.into_iter().rev().collect::<Lowering<_>>()?, written.span)
    }

    pub fn has(&mut self, written: &'m ast::Expr) -> Lowering<Value> {
        let ExprKind::Member(base, name) = &written.kind else {
            let message =
                format!("`has` takes a field of a record or an arm of its `match`, not `{written}`");
            let hint = "write `has(header.size)`";
            return Err(self.report.hinted(Code::Mismatch, written.span, message, hint));
        };
        self.note_path(written, &[]);
        let (subject, base) = (AccessPath::new(&base.to_string(), &[]), self.access(base, None)?);
        let part = self.member(base, &name.text, &subject, written.span)?;
        Ok(Value::bool(Expr::Apply(Operation::Has, vec![part.expr])))
    }

    /// Whether a name means a `const` here.
    pub fn is_constant(&self, name: &str) -> bool {
        self.declared.constants.contains_key(name) && !self.names.knows(name)
    }

    pub fn constant(&mut self, name: &str, span: Span) -> Lowering<Value> {
        let (value, ty) =
            self.declared.constants[name].clone().ok_or_else(|| self.report.circular(name, span))??;
        Ok(Value { expr: Expr::Const(value), ty })
    }

    /// Tells the index of a path.
    pub fn note_path(&mut self, written: &ast::Expr, steps: &[Step]) {
        let names = mentions::names_in(written);
        let Some(path) = names.first().map(|root| AccessPath::new(&root.text, steps)) else { return };
        let named = named_in(&self.body, |key| self.names.scope.get(key), &path, self.body.open_loops());
        self.body.reads.push((names, named.map(|(_, reach)| reach).unwrap_or_default()));
    }
}
