//! Names that a record lacks, and the arguments that its users give.

use std::collections::HashMap;

use crate::ast;
use crate::check::draft::{Route, Step};
use crate::check::logic::{Formula, Term};
use crate::check::lower::lookup::{Found, Purpose};
use crate::check::lower::{Lowerer, Lowering, Reported, Value};
use crate::check::types::{Kind, describe, wider_cell};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{CellId, Expr, Input, Prim, Range, RecordId, Type};
use crate::source::Span;

/// A formula of more parts than this is not carried into other records.
const MOST_PARTS: usize = 500;

/// Something that a record takes from those around it.
#[derive(Clone, PartialEq)]
pub struct Need {
    route: Route,
    cell: CellId,
    cell_type: Type,
    /// As [`Found`] has them.
    ty: Type,
    firsts: Vec<Expr>,
    /// Where it is first used.
    span: Span,
}

impl Need {
    pub fn input(&self) -> Input {
        let names = if let (Type::Enum(id), []) = (&self.ty, &self.firsts[..]) { Some(*id) } else { None };
        Input { name: self.route.to_string(), cell: self.cell, names, declared: false }
    }
}

impl<'m> Lowerer<'m> {
    pub fn context(&mut self, route: &Route, span: Span, purpose: Purpose) -> Lowering<Option<Found>> {
        let known = self.here().links.needs.iter().position(|need| need.route == *route);
        let Some(place) = known.map_or_else(|| self.need(route, span), |place| Ok(Some(place)))? else {
            return Ok(None);
        };
        let guard = self.here().guard().and(&self.asserted());
        let work = self.here_mut();
        if purpose == Purpose::Read {
            work.links.needed_when[place].1.push(guard);
        }
        let (need, term) = (work.links.needs[place].clone(), work.links.needed_when[place].0);
        let value = Value { expr: Expr::Cell(need.cell), ty: need.ty };
        self.means(&value.expr, term);
        Ok(Some(Found { firsts: need.firsts, ..Found::plain(value, need.route.steps.len()) }))
    }

    /// Finds out from the record around this one what it would give.
    fn need(&mut self, route: &Route, span: Span) -> Lowering<Option<usize>> {
        let [.., _, own] = self.stack[..] else { return Ok(None) };
        self.stack.pop();
        let found = self.lookup(route, span, Purpose::Probe);
        let found =
            found.map(|found| found.map(|found| (self.here().draft.record.type_of(&found.expr), found)));
        self.stack.push(own);
        let Some((cell_type, Found { ty, taken, firsts, .. })) = found? else { return Ok(None) };
        if firsts.iter().any(|first| first.as_int().is_none()) {
            let message = format!(
                "the passes that give `{}` have no fixed first number, so another record cannot pick one",
                route.root
            );
            return Err(self.hinted(
                Code::Mismatch,
                span,
                message,
                "give the value to this record as an argument",
            ));
        }
        let route = Route::new(&route.root, &route.steps[..taken]);
        if let Some(place) = self.here().links.needs.iter().position(|need| need.route == route) {
            return Ok(Some(place));
        }
        let term =
            self.logic.term(if cell_type == Type::Bool { Range { min: 0, max: 1 } } else { Range::ALL });
        // Integer cells are widened once every argument is known.
        let cell_type = if cell_type == Type::Int(Prim::I128) { Type::Int(Prim::U8) } else { cell_type };
        let work = self.here_mut();
        let cell = work.draft.cell(route.to_string(), cell_type.clone());
        work.links.needs.push(Need { route, cell, cell_type, ty, firsts, span });
        work.links.needed_when.push((term, Vec::new()));
        Ok(Some(work.links.needs.len() - 1))
    }

    /// The arguments for a record that is used here: those written, then its context.
    pub fn record_arguments(
        &mut self,
        id: RecordId,
        written: &'m [ast::Expr],
        span: Span,
    ) -> Lowering<Vec<Expr>> {
        let source = self.instances[id.0].source;
        self.count_arguments(source.name, span, "argument", source.parameters.len(), written.len())?;
        let (mut arguments, mut terms) = (Vec::new(), HashMap::new());
        for (place, written) in written.iter().enumerate() {
            let parameter = self.work_on(id).draft.defs.get(place).and_then(|def| def.value.clone());
            let argument = parameter.ok_or(Reported).and_then(|(_, ty)| self.converted(written, &ty));
            if let (Ok(argument), Some(own)) = (&argument, self.parameter_term(id, place)) {
                terms.insert(own, self.term(argument));
            }
            arguments.push(argument);
        }
        let is_finished = self.work_on(id).finished;
        let needs =
            if is_finished { self.work_on(id).links.needs.clone() } else { self.consult(id).needs.clone() };
        for (place, need) in needs.iter().enumerate().filter(|_| is_finished) {
            if let Ok(Some(found)) = self.lookup(&need.route, span, Purpose::Probe) {
                terms.insert(self.work_on(id).links.needed_when[place].0, self.term(&found.expr));
            }
        }
        for (place, need) in needs.iter().enumerate() {
            let when = if is_finished { self.when_needed(id, place, &terms) } else { Formula::Const(false) };
            arguments.push(self.assuming(when, |this| this.argument(need, source.name, span)));
        }
        // The field is kept despite a mistake, which may only be that it has not been lowered before.
        Ok(arguments.into_iter().map(|argument| self.or_placeholder(argument, Expr::int(0))).collect())
    }

    /// The term that a record's conditions have for one of its parameters.
    fn parameter_term(&mut self, id: RecordId, place: usize) -> Option<Term> {
        let def = crate::check::draft::DefId(place);
        let (cell, ty) = self.work_on(id).draft.def(def).value.clone()?;
        let found = Found {
            reach: crate::check::scope::Reach::only(def),
            ..Found::plain(Value { expr: Expr::Cell(cell), ty }, 0)
        };
        self.stack.push(id);
        let term = self.term_of(&found, false);
        self.stack.pop();
        Some(term)
    }

    fn when_needed(&self, id: RecordId, place: usize, terms: &HashMap<Term, Term>) -> Formula {
        let when = Formula::any(self.work_on(id).links.needed_when[place].1.iter().cloned());
        when.renamed(terms, &mut { MOST_PARTS }).unwrap_or(Formula::TRUE)
    }

    fn argument(&mut self, need: &Need, record: &str, span: Span) -> Lowering<Expr> {
        let Some(found) = self.lookup(&need.route, span, Purpose::Read)? else {
            let message = format!("`{record}` needs `{}`, which has not been read here", need.route);
            let hint = format!("read it first, or give it a value with `let {} = ...`", need.route.root);
            return Err(self.report(
                Diagnostic::new(Code::MissingContext, span, message)
                    .related(need.span, "it is used here")
                    .hint(hint),
            ));
        };
        let left = &need.route.steps[found.taken..];
        let firsts = found.firsts.iter().cloned().chain(left.iter().map(|_| Expr::int(0)));
        let is_alike = left.iter().all(|step| *step == Step::Each) && firsts.eq(need.firsts.iter().cloned());
        let given = self.here().draft.record.type_of(&found.expr);
        if is_alike && holds(&need.cell_type, &given) {
            let is_narrow = matches!(need.cell_type, Type::Int(prim) if prim != Prim::U128);
            return Ok(if is_narrow { self.narrowed(found.expr) } else { found.expr });
        }
        let message = format!(
            "`{record}` takes `{}` as {}, but here it is {} of another type",
            need.route,
            describe(&need.ty),
            describe(&found.ty)
        );
        Err(self.report(Diagnostic::new(Code::Mismatch, span, message).related(need.span, "it is used here")))
    }
}

/// Whether a cell of context can take a value, once its integers are widened.
fn holds(cell: &Type, value: &Type) -> bool {
    match (cell, value) {
        (Type::Int(Prim::U128), _) => cell == value,
        (Type::List(cell), Type::List(value)) if Kind::of(cell) == Kind::Int => holds(cell, value),
        (Type::Int(_), Type::Int(_)) | (Type::Text(_), Type::Text(_)) => Kind::of(cell) == Kind::of(value),
        _ => wider_cell(cell, value).as_ref() == Some(cell),
    }
}
