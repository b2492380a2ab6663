//! Loops.

use crate::ast;
use crate::check::body::{Construct, DefKind, Home, LoopFacts, Repeat, UseKind};
use crate::check::logic::{Formula, Term};
use crate::check::lower::Lowerer;
use crate::check::lower::expr::LIST_WEIGHT;
use crate::check::lower::fold::fold;
use crate::check::outline;
use crate::check::report::Lowering;
use crate::check::scope::{Changes, DefId, Key, ReachingDefs};
use crate::diagnostic::Code;
use crate::ir::{
    Action, Amount, BinaryOp, Block, Duty, Expr, LoopKind, Prim, Progress, Range, StatementId, StatementKind,
    Type,
};

impl<'m> Lowerer<'m> {
    pub fn repeat(
        &mut self,
        id: StatementId,
        written: &'m ast::LoopKind,
        name: Option<&ast::Name>,
        body: &'m [ast::Statement],
    ) -> Lowering<Construct> {
        let facts = LoopFacts {
            extent: None,
            counter: None,
            entered: self.facts.logic.unknown(),
            last_outer_term: Term(0),
            first: Expr::int(0),
            continues: id,
            counted_name: None,
            fields: Changes::new(),
            pass: None,
            pieces: None,
            each_before: Vec::new(),
            each_after: Vec::new(),
        };
        self.body.loops.insert(id, facts);
        self.names.loop_bodies.push((id, body));
        self.body[id].name = name.map(|name| name.text.clone());
        let counted = match written {
            ast::LoopKind::Range { counter, start, end } => Some(self.range(id, counter, start, end)),
            ast::LoopKind::Each(noun) => Some(self.each(id, noun)),
            _ => None,
        };
        let progress = match (&counted, self.body.loops[&id].extent) {
            (Some(Ok(LoopKind::Count { count, .. })), Some(extent))
                if self.is_known_count(&count.value, extent) =>
            {
                Progress::Free
            }
            _ if outline::is_free(written) => Progress::Free,
            (Some(_), _) => Progress::Anywhere,
            (None, _) => Progress::InPlace,
        };
        let weight = self.body.weight;
        self.names.scope.open();
        let (kind, body) = self.iteration(id, written, counted, body);
        self.leave_loop(id);
        self.body.weight = weight + LIST_WEIGHT;
        // A count can be derived, can name the list and can continue another. A condition does none of that.
        self.body[id].is_unknown |=
            kind.is_err() && matches!(written, ast::LoopKind::Range { .. } | ast::LoopKind::Each(_));
        let (kind, progress) =
            self.report.or_placeholder(kind.map(|kind| (kind, progress)), (LoopKind::ToEnd, Progress::Free));
        Ok(Construct::Loop(Repeat { kind, text: self.declared.quote_loop(written), body, progress }))
    }

    fn iteration(
        &mut self,
        id: StatementId,
        written: &'m ast::LoopKind,
        mut kind: Option<Lowering<LoopKind>>,
        body: &'m [ast::Statement],
    ) -> (Lowering<LoopKind>, Block) {
        let counter = match written {
            ast::LoopKind::Range { counter, .. } => Some(counter),
            ast::LoopKind::Each(noun) if !self.open_records().any(|(_, names)| names.has(&noun.text)) => {
                Some(noun)
            }
            _ => None,
        };
        for (name, how) in outline::declared_in(body) {
            if how.values == 0 {
                continue;
            }
            let (scope, key) = (&mut self.names.scope, Key::value(&name));
            let mut reach = scope.get(&key).cloned().unwrap_or_default();
            reach.carried.push(id);
            scope.set(key, reach);
        }
        match written {
            ast::LoopKind::While(test) => {
                let condition = self.written_condition(test);
                if let Ok(condition) = &condition {
                    self.body.facts(id).entered = self.facts.formula(&self.body, &condition.test);
                }
                kind = Some(condition.map(LoopKind::While));
            }
            ast::LoopKind::Until(_) => self.body.facts(id).entered = Formula::TRUE,
            ast::LoopKind::ToEnd if self.body.in_bits.is_some() => {
                let span = self.body[id].span;
                kind = Some(Err(self.report.error(
                    Code::Misplaced,
                    span,
                    "bit fields cannot run to the end of the region",
                )));
            }
            _ => {}
        }
        self.body.facts(id).last_outer_term = self.facts.logic.term(Range::ALL);
        let entered = self.body.facts(id).entered.clone();
        let branch = self.body.new_branch(&entered, None);
        self.body.branches[branch.0].home = Home::Item(id);
        self.body.branches[branch.0].loops.push(id);
        let outer = std::mem::replace(&mut self.body.branch, branch);
        match (counter, self.body.facts(id).counter) {
            (Some(name), Some(cell)) => {
                _ = self.define(&name.text, DefKind::Counter(id), Some((cell, Type::Int(Prim::I128))))
            }
            (Some(name), None) => _ = self.define(&name.text, DefKind::Broken, None),
            (None, _) => {}
        }
        let body = self.block(body);
        if let ast::LoopKind::Until(test) = written {
            kind = Some(self.written_condition(test).map(LoopKind::Until));
        }
        self.body.facts(id).pass = self.pass_def(&body);
        self.body.branch = outer;
        (kind.unwrap_or(Ok(LoopKind::ToEnd)), body)
    }

    /// The bytes of one pass. Those of a pass that is just an `at` are where that leads.
    fn pass_def(&mut self, body: &Block) -> Option<DefId> {
        let block = match &self.body[*body.first()?].kind {
            Construct::Ready(StatementKind::At(placed)) if body.len() == 1 => &placed.body,
            _ => body,
        };
        let kind = DefKind::Run(*block.first()?, *block.last()?);
        Some(self.body.unnamed_def("pass", kind, None))
    }

    fn range(
        &mut self,
        id: StatementId,
        counter: &ast::Name,
        start: &'m ast::Expr,
        end: &'m ast::Expr,
    ) -> Lowering<LoopKind> {
        let (first, last) = (self.int(start), self.int(end));
        let (first, last) = (first?, last?);
        let text = match (first.as_int(), &start.kind) {
            (Some(0), _) => self.declared.quote(end),
            _ => {
                let kind =
                    ast::ExprKind::Binary(BinaryOp::Sub, Box::new(end.clone()), Box::new(start.clone()));
                ast::Expr { kind, span: end.span }.to_string()
            }
        };
        self.body.facts(id).counted_name = outline::list_counted_by(end);
        self.counted(id, &counter.text, [first, last], text, end.span)
    }

    pub fn counted(
        &mut self,
        id: StatementId,
        counter: &str,
        [first, last]: [Expr; 2],
        text: String,
        span: crate::source::Span,
    ) -> Lowering<LoopKind> {
        let extent = self.facts.extent(&self.body, &first, &last);
        let start = if first.as_int().is_some() {
            first
        } else {
            let cell = self.body.cell(format!("first {counter}"), Type::Int(Prim::U8));
            self.body[id].before.push(Action::Assign(cell, first));
            Expr::Cell(cell)
        };
        let value = fold(BinaryOp::Sub, last, start.clone());
        if let Some(negative) = value.as_int().filter(|&count| count < 0) {
            let message = format!("a loop cannot make {negative} passes");
            return Err(self.report.error(Code::OutOfRange, span, message));
        }
        self.facts.note_use(&mut self.body, &value, UseKind::Count);
        let (entered, counter) =
            (self.facts.is_not_empty(extent), self.body.cell(counter, Type::Int(Prim::U8)));
        let facts = self.body.facts(id);
        (facts.extent, facts.counter, facts.entered, facts.first) =
            (Some(extent), Some(counter), entered, start.clone());
        Ok(LoopKind::Count { count: Amount { value, text, duty: Duty::Check }, counter, start })
    }

    /// Works out what names mean after a loop, and at the end of each of its passes.
    fn leave_loop(&mut self, id: StatementId) {
        let is_entered =
            self.facts.logic.implies(&self.facts.guard(&self.body), &self.body.loops[&id].entered);
        let (mut changes, mut fields) = (self.names.scope.rewind(), Changes::new());
        for (name, reach) in &mut changes {
            let before = self.names.scope.get(name).cloned().unwrap_or_default();
            let counter = reach.defs.iter().position(|&def| self.body.def(def).kind == DefKind::Counter(id));
            if let Some(counter) = counter {
                reach.defs = [&reach.defs[..counter], &before.defs, &reach.defs[counter + 1..]].concat();
                (reach.carried, reach.certain) = (before.carried, before.certain);
            }
            let defs: Vec<_> = reach
                .defs
                .iter()
                .copied()
                .filter(|&def| self.body.branch_of_def(def).loops.contains(&id))
                .collect();
            let certain = reach.certain
                && counter.is_none()
                && !reach.carried.contains(&id)
                && defs.len() == reach.defs.len();
            reach.carried.retain(|&open| open != id);
            if !defs.is_empty() {
                fields.insert(name.clone(), ReachingDefs { defs, carried: Vec::new(), certain });
            }
        }
        self.names.scope.join(if is_entered { vec![changes] } else { vec![changes, Changes::new()] });
        self.facts.extents.extend(self.body.loops[&id].extent);
        self.body.facts(id).fields = fields;
    }

    pub fn define_list(&mut self, id: StatementId) {
        if let Some(name) = self.body[id].name.as_ref().or(self.body.loops[&id].counted_name.as_ref()) {
            self.define(&name.clone(), DefKind::List(id), None);
        }
    }
}
