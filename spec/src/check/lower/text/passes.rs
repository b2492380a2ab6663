//! `passes(name)`

use crate::ast;
use crate::check::draft::{DefId, DefKind};
use crate::check::lower::{Lowerer, Lowering, Value, names};
use crate::check::types::{list_of, wider};
use crate::diagnostic::Code;
use crate::ir::{Action, CellId, Expr, StatementId, Type};

/// The list that `passes(name)` gives for a loop.
pub struct Collected {
    of: StatementId,
    name: String,
    cell: CellId,
    item: Type,
}

impl<'m> Lowerer<'m> {
    /// What a field has been in each pass so far of the latest loop that has it.
    pub fn values_of_passes(&mut self, written: &'m ast::Expr) -> Lowering<Value> {
        let name = written.to_string();
        let fields_in = |body: &'m [ast::Statement]| {
            let mut fields = Vec::new();
            names::walk(body, &mut |statement| match &statement.kind {
                ast::StatementKind::Field(field)
                    if field.name.as_ref().is_some_and(|own| own.text == name) =>
                {
                    fields.push(field)
                }
                _ => {}
            });
            fields
        };
        let found = self
            .here()
            .loop_bodies
            .iter()
            .rev()
            .map(|&(id, body)| (id, fields_in(body)))
            .find(|(_, fields)| !fields.is_empty());
        let Some((of, fields)) = found else {
            return Err(self.error(
                Code::UnknownName,
                written.span,
                format!("no loop so far has a field `{name}`"),
            ));
        };
        if let Some(known) =
            self.here().links.collected.iter().find(|known| known.of == of && known.name == name)
        {
            return Ok(Value { expr: Expr::Cell(known.cell), ty: list_of(known.item.clone()) });
        }
        let mut item: Option<Type> = None;
        for field in fields {
            let ty =
                self.resolve(&field.ty, &self.bindings()).and_then(|resolved| self.value_type(&resolved))?;
            let joined = item.as_ref().map_or(Some(ty.clone()), |item| wider(item, &ty));
            let message = || format!("the fields `{name}` of this loop differ in type");
            item = Some(joined.ok_or_else(|| self.error(Code::Mismatch, written.span, message()))?);
        }
        let item = item.unwrap_or(Type::Bool);
        let cell = self.draft().cell(format!("each {name}"), list_of(item.clone()));
        self.draft().record[of].before.push(Action::Clear(cell));
        self.here_mut().links.collected.push(Collected { of, name, cell, item: item.clone() });
        let place = self.here().links.collected.len() - 1;
        (0..self.here().draft.defs.len()).for_each(|def| self.collect_into(place, DefId(def)));
        Ok(Value { expr: Expr::Cell(cell), ty: list_of(item) })
    }

    /// Adds a field that has just been read to the lists that `passes` has asked for.
    pub fn collect(&mut self, def: DefId) {
        (0..self.here().links.collected.len()).for_each(|place| self.collect_into(place, def));
    }

    fn collect_into(&mut self, place: usize, def: DefId) {
        let work = self.here_mut();
        let (list, def) = (&work.links.collected[place], work.draft.def(def));
        let (DefKind::Field(id), Some((value, _))) = (def.kind, def.value.clone()) else { return };
        if def.name == list.name && work.draft.holds(list.of, id) && work.draft.field(id).is_some() {
            work.draft.record[id].after.push(Action::Push(list.cell, Expr::Cell(value)));
            work.draft.sites[id.0].keep = true;
        }
    }
}
