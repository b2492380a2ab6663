//! `let` and `endian`

use crate::ast;
use crate::check::body::{Construct, DefKind, Linear};
use crate::check::lower::Lowerer;
use crate::check::lower::facts::Let;
use crate::check::lower::fold::choose;
use crate::check::lower::value::Value;
use crate::check::report::Lowering;
use crate::check::scope::DefId;
use crate::diagnostic::Code;
use crate::ir::{Action, CellId, Constant, Expr, Prim, StatementId, StatementKind, Type};
use crate::types::{Kind, in_cell};

impl<'m> Lowerer<'m> {
    pub fn binding(
        &mut self,
        id: StatementId,
        name: &ast::Name,
        written: &'m ast::Expr,
    ) -> Lowering<Construct> {
        let value = self.computing(id, |this| this.value(written));
        let Value { expr, ty } = value.inspect_err(|_| _ = self.define(&name.text, DefKind::Broken, None))?;
        let value = self.body.narrowed(expr);
        let is_int = Kind::of(&ty) == Kind::Int;
        let ty = if ty == Type::Int(Prim::U128) { Type::Int(Prim::I128) } else { ty };
        // Integer cells are widened once all that is assigned to them is known.
        let cell_type = if is_int { Type::Int(Prim::U8) } else { self.body.type_of(&value) };
        let cell = self.body.cell(&name.text, cell_type);
        let linear =
            self.facts.linear(&self.body, &value, true).map(|linear| self.kept(id, linear, &name.text));
        let known = Let {
            term: self.facts.named_term(&self.body, &value),
            constant: matches!(value, Expr::Const(_)).then(|| value.clone()),
            linear,
        };
        let def = DefId(self.body.defs.len());
        self.facts.lets.insert(def, known);
        self.define(&name.text, DefKind::Let(id), Some((cell, ty)));
        self.collect(def);
        Ok(self.binding_of(cell, value, written, false))
    }

    pub fn order(&mut self, id: StatementId, written: &'m ast::Expr) -> Lowering<Construct> {
        let value = self.computing(id, |this| this.is_big(written));
        let cell = self.body.cell("endian", Type::Bool);
        Ok(self.binding_of(cell, value?, written, true))
    }

    fn binding_of(&self, cell: CellId, value: Expr, written: &ast::Expr, sets_order: bool) -> Construct {
        let text = self.declared.quote(written);
        Construct::Ready(StatementKind::Let { cell, value, text, reader_only: false, sets_order })
    }

    fn is_big(&mut self, written: &'m ast::Expr) -> Lowering<Expr> {
        match &written.kind {
            ast::ExprKind::Name(name) if name == "big" || name == "little" => {
                Ok(Expr::Const(Constant::Bool(name == "big")))
            }
            ast::ExprKind::If(test, then, otherwise) => {
                let (test, then, otherwise) =
                    (self.condition(test), self.is_big(then), self.is_big(otherwise));
                Ok(choose(test?, then?, otherwise?))
            }
            _ => Err(self.report.error(
                Code::Mismatch,
                written.span,
                format!("a byte order is `big` or `little`, not `{written}`"),
            )),
        }
    }

    /// A linear form, over copies that are made before the statement `id`.
    fn kept(&mut self, id: StatementId, mut linear: Linear, name: &str) -> Linear {
        self.facts.unmention(&mut self.body, &linear);
        let ty = in_cell(&linear.target.ty, self.spec);
        let parts = [(&mut linear.target.expr, ty, "field"), (&mut linear.rest, Type::Int(Prim::U8), "base")];
        for (part, ty, role) in parts.into_iter().filter(|(part, ..)| part.as_int().is_none()) {
            let copy = self.body.cell(format!("{name} {role}"), ty);
            self.body[id].before.push(Action::Assign(copy, std::mem::replace(part, Expr::Cell(copy))));
        }
        linear
    }
}
