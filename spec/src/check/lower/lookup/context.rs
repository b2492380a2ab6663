//! Names that a record lacks, and the arguments that its users give.

use std::collections::HashMap;

use super::Purpose;
use crate::ast;
use crate::check::body::{AccessPath, Step};
use crate::check::logic::{Formula, Term};
use crate::check::lower::Lowerer;
use crate::check::lower::instances::ContextInput;
use crate::check::lower::value::{Found, Value};
use crate::check::report::{Lowering, Reported};
use crate::check::scope::{DefId, ReachingDefs};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Expr, Prim, Range, RecordId, Type};
use crate::source::Span;
use crate::types::{Kind, describe, wider_cell};

/// A formula of more parts than this is not carried into other records.
const MOST_PARTS: usize = 500;

impl<'m> Lowerer<'m> {
    pub fn context(&mut self, path: &AccessPath, span: Span, purpose: Purpose) -> Lowering<Option<Found>> {
        if self.instances.stack.is_empty() {
            return Ok(None);
        }
        let known = self.instances.current().links.needs.iter().position(|need| need.path == *path);
        let Some(place) = known.map_or_else(|| self.need(path, span), |place| Ok(Some(place)))? else {
            return Ok(None);
        };
        let guard = self.facts.guard(&self.body).and(&self.facts.asserted(&self.body));
        let links = &mut self.instances.current().links;
        if purpose == Purpose::Read {
            links.needed_when[place].1.push(guard);
        }
        let (need, term) = (links.needs[place].clone(), links.needed_when[place].0);
        let value = Value { expr: Expr::Cell(need.cell), ty: need.ty };
        self.facts.means(&value.expr, term);
        Ok(Some(Found { firsts: need.firsts, ..Found::plain(value, need.path.steps.len()) }))
    }

    /// Finds out from the record around this one what it would give.
    fn need(&mut self, path: &AccessPath, span: Span) -> Lowering<Option<usize>> {
        if self.instances.stack.len() < 2 {
            return Ok(None);
        }
        self.instances.current().links.is_tied = true;
        let own = self.switch(Vec::pop);
        self.instances.current().links.is_tied = true;
        let found = self.lookup(path, span, Purpose::Probe);
        let found = found.map(|found| found.map(|found| (self.body.type_of(&found.expr), found)));
        self.switch(|stack| stack.extend(own));
        let Some((cell_type, Found { ty, taken, firsts, .. })) = found? else { return Ok(None) };
        if firsts.iter().any(|first| first.as_int().is_none()) {
            let message = format!(
                "the passes that give `{}` have no fixed first number, so another record cannot pick one",
                path.root
            );
            let hint = "give the value to this record as an argument";
            return Err(self.report.hinted(Code::Mismatch, span, message, hint));
        }
        let path = AccessPath::new(&path.root, &path.steps[..taken]);
        if let Some(place) = self.instances.current().links.needs.iter().position(|need| need.path == path) {
            return Ok(Some(place));
        }
        let term = self.facts.logic.term(if cell_type == Type::Bool {
            Range { min: 0, max: 1 }
        } else {
            Range::ALL
        });
        // Integer cells are widened once every argument is known.
        let cell_type = if cell_type == Type::Int(Prim::I128) { Type::Int(Prim::U8) } else { cell_type };
        let cell = self.body.cell(path.to_string(), cell_type.clone());
        self.instances.current().links.needs.push(ContextInput { path, cell, cell_type, ty, firsts, span });
        self.instances.current().links.needed_when.push((term, Vec::new()));
        self.facts.context.push(term);
        Ok(Some(self.instances.current().links.needs.len() - 1))
    }

    /// The arguments for a record that is used here: those written, then its context.
    pub fn record_arguments(
        &mut self,
        id: RecordId,
        written: &'m [ast::Expr],
        span: Span,
    ) -> Lowering<Vec<Expr>> {
        let source = self.instances[id].source;
        self.report.count_arguments(source.name, span, "argument", source.parameters.len(), written.len())?;
        let (mut arguments, mut terms) = (Vec::new(), HashMap::new());
        for (place, written) in written.iter().enumerate() {
            let parameter = self.body_of(id).defs.get(place).and_then(|def| def.value.clone());
            let argument = parameter.ok_or(Reported).and_then(|(_, ty)| self.converted(written, &ty));
            if let (Ok(argument), Some(own)) = (&argument, self.parameter_term(id, place)) {
                terms.insert(own, self.facts.term(&self.body, argument));
            }
            arguments.push(argument);
        }
        let is_finished = self.instances[id].links.finished;
        let needs = if is_finished {
            self.instances[id].links.needs.clone()
        } else {
            self.instances.consult(id).needs.clone()
        };
        for (place, need) in needs.iter().enumerate().filter(|_| is_finished) {
            if let Ok(Some(found)) = self.lookup(&need.path, span, Purpose::Probe) {
                terms.insert(
                    self.instances[id].links.needed_when[place].0,
                    self.facts.term(&self.body, &found.expr),
                );
            }
        }
        for (place, need) in needs.iter().enumerate() {
            let when = if is_finished { self.when_needed(id, place, &terms) } else { Formula::Const(false) };
            arguments.push(self.assuming(when, |this| this.argument(need, source.name, span)));
        }
        // The field is kept despite a mistake, which may only be that it has not been lowered before.
        Ok(arguments.into_iter().map(|argument| self.report.or_placeholder(argument, Expr::int(0))).collect())
    }

    /// The term that a record's conditions have for one of its parameters.
    fn parameter_term(&mut self, id: RecordId, place: usize) -> Option<Term> {
        let (cell, ty) = self.body_of(id).def(DefId(place)).value.clone()?;
        let value = Value { expr: Expr::Cell(cell), ty };
        let found = Found { reach: ReachingDefs::only(DefId(place)), ..Found::plain(value, 0) };
        Some(self.inside(id, |this| this.facts.term_of(&this.body, this.spec, &found, false)))
    }

    fn when_needed(&self, id: RecordId, place: usize, terms: &HashMap<Term, Term>) -> Formula {
        let when = Formula::any(self.instances[id].links.needed_when[place].1.iter().cloned());
        when.renamed(terms, &mut { MOST_PARTS }).unwrap_or(Formula::TRUE)
    }

    fn argument(&mut self, need: &ContextInput, record: &str, span: Span) -> Lowering<Expr> {
        let Some(found) = self.lookup(&need.path, span, Purpose::Read)? else {
            let message = format!("`{record}` needs `{}`, which has not been read here", need.path);
            let hint = format!("read it first, or give it a value with `let {} = ...`", need.path.root);
            return Err(self.report.add(
                Diagnostic::new(Code::MissingContext, span, message)
                    .related(need.span, "it is used here")
                    .hint(hint),
            ));
        };
        let left = &need.path.steps[found.taken..];
        let firsts = found.firsts.iter().cloned().chain(left.iter().map(|_| Expr::int(0)));
        let is_alike = left.iter().all(|step| *step == Step::Each) && firsts.eq(need.firsts.iter().cloned());
        let given = self.body.type_of(&found.expr);
        if is_alike && holds(&need.cell_type, &given) {
            let is_narrow = matches!(need.cell_type, Type::Int(prim) if prim != Prim::U128);
            return Ok(if is_narrow { self.body.narrowed(found.expr) } else { found.expr });
        }
        let message = format!(
            "`{record}` takes `{}` as {}, but here it is {} of another type",
            need.path,
            describe(&need.ty),
            describe(&found.ty)
        );
        Err(self
            .report
            .add(Diagnostic::new(Code::Mismatch, span, message).related(need.span, "it is used here")))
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
