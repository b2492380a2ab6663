//! `let`

use crate::ast;
use crate::check::draft::{DefId, DefKind, Linear};
use crate::check::lower::linear::Let;
use crate::check::lower::{Lowerer, Lowering, Value};
use crate::check::types::{Kind, in_cell};
use crate::ir::{Action, Expr, Prim, StatementId, StatementKind, Type};

impl<'m> Lowerer<'m> {
    pub fn binding(
        &mut self,
        id: StatementId,
        name: &ast::Name,
        written: &'m ast::Expr,
    ) -> Lowering<StatementKind> {
        self.here_mut().computing = Some(id);
        let value = self.value(written);
        self.here_mut().computing = None;
        let Value { expr, ty } = value.inspect_err(|_| _ = self.define(&name.text, DefKind::Broken, None))?;
        let value = self.narrowed(expr);
        let is_int = Kind::of(&ty) == Kind::Int;
        let ty = if ty == Type::Int(Prim::U128) { Type::Int(Prim::I128) } else { ty };
        // Integer cells are widened once all that is assigned to them is known.
        let cell_type = if is_int { Type::Int(Prim::U8) } else { self.here().draft.record.type_of(&value) };
        let cell = self.draft().cell(&name.text, cell_type);
        let linear = self.linear(&value, true).map(|linear| self.kept(id, linear, &name.text));
        let known = Let {
            term: self.named_term(&value),
            constant: matches!(value, Expr::Const(_)).then(|| value.clone()),
            linear,
        };
        let def = DefId(self.here().draft.defs.len());
        self.here_mut().lets.insert(def, known);
        self.define(&name.text, DefKind::Let(id), Some((cell, ty)));
        Ok(StatementKind::Let { cell, value, text: self.quote(written), reader_only: false })
    }

    /// The same, over copies that are made before the statement `id`.
    fn kept(&mut self, id: StatementId, mut linear: Linear, name: &str) -> Linear {
        self.unmention(&linear);
        let ty = in_cell(&linear.target.ty, &self.spec);
        let parts = [(&mut linear.target.expr, ty, "field"), (&mut linear.rest, Type::Int(Prim::U8), "base")];
        for (part, ty, role) in parts.into_iter().filter(|(part, ..)| part.as_int().is_none()) {
            let copy = self.draft().cell(format!("{name} {role}"), ty);
            self.draft().record[id]
                .before
                .push(Action::Assign(copy, std::mem::replace(part, Expr::Cell(copy))));
        }
        linear
    }
}
