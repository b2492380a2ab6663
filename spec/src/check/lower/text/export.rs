//! Integers that a record hands to the one around it, such as `header.count`.

use crate::check::draft::{DefId, DefKind, Route, Step, UseKind};
use crate::check::lower::lookup::{Found, Purpose};
use crate::check::lower::operator::truth;
use crate::check::lower::{Lowerer, Lowering, Value};
use crate::check::types::{Kind, list_of};
use crate::ir::{Action, Expr, Function, Import, Prim, RecordId, Type, Wire};
use crate::source::Span;

#[derive(Clone, PartialEq)]
pub struct Exported {
    /// Its place among the record's exports.
    index: usize,
    /// An integer, an enum or `bool`.
    ty: Type,
    /// For a list with one for each pass of a loop, the index of the first.
    first: Option<i128>,
}

impl Lowerer<'_> {
    /// What `steps` lead to in the record, or the records, of a field; none unless it is exported.
    pub fn import(&mut self, def: DefId, steps: &[Step], span: Span) -> Lowering<Option<Found>> {
        let draft = &self.here().draft;
        let DefKind::Field(id) = draft.def(def).kind else { return Ok(None) };
        let (record, inner) = match (draft.field(id).map(|field| &field.wire), steps) {
            (Some(Wire::Record(record, _)), _) => (*record, steps),
            (Some(Wire::Array { element, .. }), [Step::Each, inner @ ..]) => match **element {
                Wire::Record(record, _) => (record, inner),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let is_array = inner.len() < steps.len();
        let route = match inner {
            [Step::Member(name), rest @ ..] => Route::new(name, rest),
            [Step::Start | Step::End] => Route::new("self", inner),
            [Step::Sum(sum)] if sum.from.is_none() => Route::new("self", inner),
            _ => return Ok(None),
        };
        let Some(exported) = self.export(record, &route, span)? else { return Ok(None) };
        if is_array && exported.first.is_some() {
            return Ok(None);
        }
        let firsts: Vec<_> = exported.first.or(is_array.then_some(0)).map(Expr::int).into_iter().collect();
        let (key, work) = ((def, steps.to_vec()), self.here_mut());
        let cell = *work.aspects.of_defs.entry(key.clone()).or_insert_with(|| {
            let ty = firsts.iter().fold(Type::Int(Prim::U8), |ty, _| list_of(ty));
            let cell = work.draft.cell(Route::new(&work.draft.def(def).name, steps).to_string(), ty);
            work.draft.record[cell].late = true;
            work.draft.field_mut(id).imports.push(Import { export: exported.index, cell });
            cell
        });
        work.draft.imported.insert(key, (record, exported.index));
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

    pub fn export(&mut self, id: RecordId, route: &Route, span: Span) -> Lowering<Option<Exported>> {
        if !self.work_on(id).finished {
            if !self.work_on(id).links.promised.contains(route) {
                self.work_on_mut(id).links.promised.push(route.clone());
            }
            let guess = Exported {
                index: 0,
                ty: Type::Int(Prim::I128),
                first: route.steps.contains(&Step::Each).then_some(0),
            };
            return Ok(self.consult(id).exports.get(route).cloned().unwrap_or(Some(guess)));
        }
        if let Some(known) = self.work_on(id).links.exports.get(route) {
            return Ok(known.clone());
        }
        // What cannot be exported is reached as a stored field, and mistakes are reported then.
        let (reported, was_broken) = (self.diagnostics.len(), self.work_on(id).draft.broken);
        self.stack.push(id);
        let exported = self.new_export(route, span).ok().flatten();
        self.stack.pop();
        self.diagnostics.truncate(reported);
        let work = self.work_on_mut(id);
        work.draft.broken = was_broken;
        work.links.exports.insert(route.clone(), exported.clone());
        Ok(exported)
    }

    fn new_export(&mut self, route: &Route, span: Span) -> Lowering<Option<Exported>> {
        let Some(found) = self.lookup(route, span, Purpose::Export)? else { return Ok(None) };
        let is_number =
            matches!(Kind::of(&found.ty), Kind::Int | Kind::Bool) && found.ty != Type::Int(Prim::U128);
        let (index, ty) = (self.here().draft.record.exports.len(), found.ty.clone());
        let (expr, first) = match &found.firsts[..] {
            _ if found.taken < route.steps.len() || !is_number => return Ok(None),
            [] => {
                let expr = self.indexed(found, route, Vec::new(), span)?.expr;
                self.note_use(&expr, UseKind::Export(index));
                (if ty == Type::Bool { Expr::Call(Function::ToInt, Box::new(expr)) } else { expr }, None)
            }
            [first] if ty != Type::Bool && first.as_int().is_some() => (found.expr.clone(), first.as_int()),
            _ => return Ok(None),
        };
        // The copy behind a `let` passes the writer's late value on.
        let expr = self
            .linear(&expr, false)
            .filter(|linear| linear.is_identity())
            .map_or(expr, |linear| linear.target.expr);
        let draft = self.draft();
        let cell = match expr {
            Expr::Cell(cell) => cell,
            _ => {
                let cell = draft.cell(route.to_string(), Type::Int(Prim::U8));
                draft.record.after.push(Action::Assign(cell, expr));
                cell
            }
        };
        draft.record.exports.push(cell);
        Ok(Some(Exported { index, ty, first }))
    }
}
