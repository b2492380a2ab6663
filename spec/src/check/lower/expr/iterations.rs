//! `passes(name)`

use crate::ast;
use crate::check::body::DefKind;
use crate::check::lower::Lowerer;
use crate::check::lower::names::Collected;
use crate::check::lower::value::Value;
use crate::check::outline;
use crate::check::report::Lowering;
use crate::check::scope::DefId;
use crate::diagnostic::Code;
use crate::ir::{Action, Expr, Prim, Type};
use crate::types::{Kind, list_of, wider};

impl<'m> Lowerer<'m> {
    /// What a field, or a `let` of an integer, has been in each pass so far of the latest loop that has it.
    pub fn values_of_passes(&mut self, written: &'m ast::Expr) -> Lowering<Value> {
        let name = written.to_string();
        self.note_path(written, &[]);
        let fields_in = |body: &'m [ast::Statement]| {
            let mut fields = Vec::new();
            outline::walk(body, &mut |statement| match &statement.kind {
                ast::StatementKind::Field(field)
                    if field.name.as_ref().is_some_and(|own| own.text == name) =>
                {
                    fields.push(field)
                }
                _ => {}
            });
            fields
        };
        let has_let = |body: &'m [ast::Statement]| {
            let mut found = false;
            outline::walk(body, &mut |statement| {
                found |= matches!(&statement.kind, ast::StatementKind::Let(own, _) if own.text == name);
            });
            found
        };
        let found = self
            .names
            .loop_bodies
            .iter()
            .rev()
            .map(|&(id, body)| (id, fields_in(body), has_let(body)))
            .find(|(_, fields, has_let)| *has_let || !fields.is_empty());
        let Some((of, fields, has_let)) = found else {
            let message = format!("no loop so far has a field `{name}`");
            return Err(self.report.error(Code::UnknownName, written.span, message));
        };
        if let Some(known) = self.names.collected.iter().find(|known| known.of == of && known.name == name) {
            return Ok(Value { expr: Expr::Cell(known.cell), ty: list_of(known.item.clone()) });
        }
        let mut item = has_let.then_some(Type::Int(Prim::I128));
        for field in fields {
            let ty = self.resolve(&field.ty).and_then(|resolved| self.value_type(&resolved))?;
            let joined = item.as_ref().map_or(Some(ty.clone()), |item| wider(item, &ty));
            let message = || format!("the fields `{name}` of this loop differ in type");
            item = Some(joined.ok_or_else(|| self.report.error(Code::Mismatch, written.span, message()))?);
        }
        let item = item.unwrap_or(Type::Bool);
        let cell = self.body.cell(format!("each {name}"), list_of(item.clone()));
        self.body[of].before.push(Action::Clear(cell));
        self.names.collected.push(Collected { of, name, cell, item: item.clone() });
        let place = self.names.collected.len() - 1;
        (0..self.body.defs.len()).for_each(|def| self.collect_into(place, DefId(def)));
        Ok(Value { expr: Expr::Cell(cell), ty: list_of(item) })
    }

    /// Adds a field that has just been read to the lists that `passes` has asked for.
    pub fn collect(&mut self, def: DefId) {
        (0..self.names.collected.len()).for_each(|place| self.collect_into(place, def));
    }

    fn collect_into(&mut self, place: usize, def: DefId) {
        let (list, def) = (&self.names.collected[place], self.body.def(def));
        let (kind @ (DefKind::Field(id) | DefKind::Let(id)), Some((value, ty))) =
            (def.kind, def.value.clone())
        else {
            return;
        };
        if def.name != list.name || !self.body.holds(list.of, id) {
            return;
        }
        match kind {
            DefKind::Field(_) if self.body.field(id).is_some() => self.body.field_mut(id).keep = true,
            DefKind::Field(_) => return,
            _ if Kind::of(&ty) == Kind::Int => {}
            _ => {
                let message = "`passes` lists a `let` only if it is an integer";
                self.report.error(Code::Mismatch, self.body[id].span, message);
                return;
            }
        }
        self.body[id].after.push(Action::Push(list.cell, Expr::Cell(value)));
    }
}
