//! Integers that a record hands to the one around it, such as `header.count`.

use super::Purpose;
use crate::check::body::{AccessPath, DefKind, Step, UseKind};
use crate::check::lower::Lowerer;
use crate::check::lower::fold::truth;
use crate::check::lower::instances::Exported;
use crate::check::lower::value::{Found, Value};
use crate::check::report::Lowering;
use crate::check::scope::DefId;
use crate::ir::{Action, Expr, Function, Import, Prim, RecordId, Type, Wire};
use crate::source::Span;
use crate::types::{Kind, list_of};

impl Lowerer<'_> {
    /// What `steps` lead to in the record, or the records, of a field; none unless it is exported.
    pub fn import(&mut self, def: DefId, steps: &[Step], span: Span) -> Lowering<Option<Found>> {
        let DefKind::Field(id) = self.body.def(def).kind else { return Ok(None) };
        let (record, inner) = match (self.body.field(id).map(|field| &field.wire), steps) {
            (Some(Wire::Record(record, _)), _) => (*record, steps),
            (Some(Wire::Array { element, .. }), [Step::Each, inner @ ..]) => match **element {
                Wire::Record(record, _) => (record, inner),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let is_array = inner.len() < steps.len();
        let path = match inner {
            [Step::Member(name), rest @ ..] => AccessPath::new(name, rest),
            [Step::Start | Step::End] => AccessPath::new("self", inner),
            [Step::Sum(sum)] if sum.from.is_none() => AccessPath::new("self", inner),
            _ => return Ok(None),
        };
        let Some(exported) = self.export(record, &path, span) else { return Ok(None) };
        if is_array && exported.first.is_some() {
            return Ok(None);
        }
        let firsts: Vec<_> = exported.first.or(is_array.then_some(0)).map(Expr::int).into_iter().collect();
        let key = (def, steps.to_vec());
        let cell = *self.names.properties.entry(key.clone()).or_insert_with(|| {
            let ty = firsts.iter().fold(Type::Int(Prim::U8), |ty, _| list_of(ty));
            let name = AccessPath::new(&self.body.def(def).name, steps).to_string();
            let cell = self.body.cell(name, ty);
            self.body.record[cell].late = true;
            self.body.field_mut(id).imports.push(Import { export: exported.index, cell });
            cell
        });
        self.body.imported.insert(key, (record, exported.index));
        // A list of `bool` holds numbers, which are tested once an index has picked one.
        let expr = if exported.ty == Type::Bool && firsts.is_empty() {
            truth(Expr::Cell(cell))
        } else {
            Expr::Cell(cell)
        };
        let is_field = exported.ty != Type::Bool && exported.first.is_none();
        Ok(Some(Found {
            firsts,
            steps: steps.to_vec(),
            is_field,
            ..Found::plain(Value { expr, ty: exported.ty }, steps.len())
        }))
    }

    pub fn export(&mut self, id: RecordId, path: &AccessPath, span: Span) -> Option<Exported> {
        let links = &mut self.instances[id].links;
        links.is_tied = true;
        if !links.finished {
            if !links.promised.contains(path) {
                links.promised.push(path.clone());
            }
            let first = path.steps.contains(&Step::Each).then_some(0);
            let guess = Exported { index: 0, ty: Type::Int(Prim::I128), first };
            return self.instances.consult(id).exports.get(path).cloned().unwrap_or(Some(guess));
        }
        if let Some(known) = links.exports.get(path) {
            return known.clone();
        }
        // What cannot be exported is reached as a stored field, and mistakes are reported then.
        let exported = self.inside(id, |this| {
            let (reported, had_failed) = (this.report.list.len(), this.report.has_failed);
            let exported = this.new_export(path, span).ok().flatten();
            this.report.truncate(reported);
            this.report.has_failed = had_failed;
            exported
        });
        self.instances[id].links.exports.insert(path.clone(), exported.clone());
        exported
    }

    fn new_export(&mut self, path: &AccessPath, span: Span) -> Lowering<Option<Exported>> {
        let Some(found) = self.lookup(path, span, Purpose::Export)? else { return Ok(None) };
        let is_number =
            matches!(Kind::of(&found.ty), Kind::Int | Kind::Bool) && found.ty != Type::Int(Prim::U128);
        let (index, ty) = (self.body.record.exports.len(), found.ty.clone());
        let (expr, first) = match &found.firsts[..] {
            _ if found.taken < path.steps.len() || !is_number => return Ok(None),
            [] => {
                let expr = self.indexed(found, path, Vec::new(), span)?.expr;
                self.facts.note_use(&mut self.body, &expr, UseKind::Export(index));
                (if ty == Type::Bool { Expr::Call(Function::ToInt, Box::new(expr)) } else { expr }, None)
            }
            [first] if ty != Type::Bool && first.as_int().is_some() => (found.expr.clone(), first.as_int()),
            _ => return Ok(None),
        };
        // The copy behind a `let` passes the writer's late value on.
        let expr = self
            .facts
            .linear(&self.body, &expr, false)
            .filter(|linear| linear.is_identity())
            .map_or(expr, |linear| linear.target.expr);
        let cell = match expr {
            Expr::Cell(cell) => cell,
            _ => {
                let cell = self.body.cell(path.to_string(), Type::Int(Prim::U8));
                self.body.record.after.push(Action::Assign(cell, expr));
                cell
            }
        };
        self.body.record.exports.push(cell);
        Ok(Some(Exported { index, ty, first }))
    }
}
