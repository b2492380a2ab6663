//! The arguments that a field gives its record.

use std::collections::HashMap;

use crate::ast;
use crate::check::body::Step;
use crate::check::logic::{Formula, Term};
use crate::check::lower::Lowerer;
use crate::check::lower::instances::ContextInput;
use crate::check::lower::lookup::Purpose;
use crate::check::lower::value::{Found, Value};
use crate::check::report::{Lowering, Reported};
use crate::check::scope::{DefId, ReachingDefs};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Expr, Prim, RecordId, Type};
use crate::source::Span;
use crate::types::{Kind, describe, wider_cell};

/// A formula of more parts than this is not carried into other records.
const MOST_PARTS: usize = 500;

impl<'m> Lowerer<'m> {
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
