//! Loops.

use super::lookup::group_key;
use super::operator::fold;
use super::value_type::LIST_WEIGHT;
use super::{Lowerer, Lowering, names};
use crate::ast;
use crate::check::draft::{DefId, DefKind, Home, LoopFacts, UseKind};
use crate::check::logic::Formula;
use crate::check::scope::{Changes, Reach};
use crate::diagnostic::Code;
use crate::ir::{
    Action, Amount, BinaryOp, Block, Duty, Expr, Loop, LoopKind, Path, Prim, Progress, Size, StatementId,
    StatementKind, Type,
};

impl<'m> Lowerer<'m> {
    pub fn repeat(
        &mut self,
        id: StatementId,
        written: &'m ast::LoopKind,
        name: Option<&ast::Name>,
        body: &'m [ast::Statement],
    ) -> Lowering<StatementKind> {
        let facts = LoopFacts {
            extent: None,
            counter: None,
            entered: self.logic.unknown(),
            first: Expr::int(0),
            continues: id,
            counted_name: None,
            fields: Changes::new(),
            pass: None,
            each_before: Vec::new(),
            each_after: Vec::new(),
        };
        self.draft().loops.insert(id, facts);
        self.here_mut().loop_bodies.push((id, body));
        self.draft().sites[id.0].name = name.map(|name| name.text.clone());
        let counted = match written {
            ast::LoopKind::Range { counter, start, end } => Some(self.range(id, counter, start, end)),
            ast::LoopKind::Each(noun) => Some(self.each(id, noun)),
            _ => None,
        };
        let progress = match (&counted, self.here().draft.loops[&id].extent) {
            (Some(Ok(LoopKind::Count { count, .. })), Some(extent))
                if self.is_known_count(&count.value, extent) =>
            {
                Progress::Free
            }
            (Some(_), _) => Progress::Anywhere,
            (None, _) if super::operation::is_free(written) => Progress::Free,
            (None, _) => Progress::InPlace,
        };
        let weight = self.here().weight;
        self.here_mut().scope.open();
        let (kind, body) = self.passes(id, written, counted, body);
        self.leave_loop(id);
        self.here_mut().weight = weight + LIST_WEIGHT;
        Ok(StatementKind::Loop(Loop {
            items: None,
            kind: kind?,
            text: self.quote_loop(written),
            body,
            list: None,
            passes: None,
            progress,
            pass_size: Size::default(),
            pass_path: Path::default(),
            each_before: Vec::new(),
            each_after: Vec::new(),
        }))
    }

    fn passes(
        &mut self,
        id: StatementId,
        written: &'m ast::LoopKind,
        mut kind: Option<Lowering<LoopKind>>,
        body: &'m [ast::Statement],
    ) -> (Lowering<LoopKind>, Block) {
        let counter = match written {
            ast::LoopKind::Range { counter, .. } => Some(counter),
            ast::LoopKind::Each(noun) if !self.is_taken(&noun.text) => Some(noun),
            _ => None,
        };
        for (name, how) in names::declared_in(body) {
            if how.values == 0 {
                continue;
            }
            let scope = &mut self.here_mut().scope;
            let mut reach = scope.get(&name).cloned().unwrap_or_default();
            reach.carried.push(id);
            scope.set(&name, reach);
        }
        match written {
            ast::LoopKind::While(test) => {
                let condition = self.written_condition(test);
                if let Ok(condition) = &condition {
                    self.draft().facts(id).entered = self.formula(&condition.test);
                }
                kind = Some(condition.map(LoopKind::While));
            }
            ast::LoopKind::Until(_) => self.draft().facts(id).entered = Formula::TRUE,
            ast::LoopKind::ToEnd if self.here().in_bits.is_some() => {
                let span = self.here().draft.record[id].span;
                kind = Some(Err(self.error(
                    Code::Misplaced,
                    span,
                    "bit fields cannot run to the end of the region",
                )));
            }
            _ => {}
        }
        let entered = self.draft().facts(id).entered.clone();
        let branch = self.new_branch(&entered, None);
        let work = self.here_mut();
        work.draft.branches[branch.0].home = Home::Item(id);
        work.draft.branches[branch.0].loops.push(id);
        let outer = std::mem::replace(&mut work.branch, branch);
        match (counter, self.draft().facts(id).counter) {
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
        self.draft().facts(id).pass = self.pass_def(&body);
        self.here_mut().branch = outer;
        (kind.unwrap_or(Ok(LoopKind::ToEnd)), body)
    }

    /// Whether a name means anything in this record or in one around it.
    fn is_taken(&self, name: &str) -> bool {
        let has = |work: &super::Work| work.scope.get(name).is_some() || work.declares.contains_key(name);
        self.stack.iter().any(|&id| has(self.work_on(id)))
    }

    /// The bytes of one pass. Those of a pass that is just an `at` are where that leads.
    fn pass_def(&mut self, body: &Block) -> Option<DefId> {
        let block = match &self.here().draft.record[*body.first()?].kind {
            StatementKind::At(placed) if body.len() == 1 => &placed.body,
            _ => body,
        };
        let kind = DefKind::Run(*block.first()?, *block.last()?);
        Some(self.unnamed_def("pass", kind, None))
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
            (Some(0), _) => self.quote(end),
            _ => {
                let kind =
                    ast::ExprKind::Binary(BinaryOp::Sub, Box::new(end.clone()), Box::new(start.clone()));
                ast::Expr { kind, span: end.span }.to_string()
            }
        };
        self.draft().facts(id).counted_name = names::list_counted_by(end);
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
        let extent = self.extent(&first, &last);
        let start = if first.as_int().is_some() {
            first
        } else {
            let cell = self.draft().cell(format!("first {counter}"), Type::Int(Prim::U8));
            self.draft().record[id].before.push(Action::Assign(cell, first));
            Expr::Cell(cell)
        };
        let value = fold(BinaryOp::Sub, last, start.clone());
        if let Some(negative) = value.as_int().filter(|&count| count < 0) {
            return Err(self.error(Code::OutOfRange, span, format!("a loop cannot make {negative} passes")));
        }
        self.note_use(&value, UseKind::Count);
        let (entered, counter) = (self.is_not_empty(extent), self.draft().cell(counter, Type::Int(Prim::U8)));
        let facts = self.draft().facts(id);
        (facts.extent, facts.counter, facts.entered, facts.first) =
            (Some(extent), Some(counter), entered, start.clone());
        Ok(LoopKind::Count { count: Amount { value, text, duty: Duty::Check }, counter, start })
    }

    /// Works out what names mean after a loop, and at the end of each of its passes.
    fn leave_loop(&mut self, id: StatementId) {
        let is_entered = self.logic.implies(&self.here().guard(), &self.here().draft.loops[&id].entered);
        let work = self.here_mut();
        let (mut changes, mut fields) = (work.scope.rewind(), Changes::new());
        for (name, reach) in &mut changes {
            let (draft, before) = (&work.draft, work.scope.get(name).cloned().unwrap_or_default());
            let counter = reach.defs.iter().position(|&def| draft.def(def).kind == DefKind::Counter(id));
            if let Some(counter) = counter {
                reach.defs = [&reach.defs[..counter], &before.defs, &reach.defs[counter + 1..]].concat();
                (reach.carried, reach.certain) = (before.carried, before.certain);
            }
            let defs: Vec<_> = reach
                .defs
                .iter()
                .copied()
                .filter(|&def| draft.branch_of_def(def).loops.contains(&id))
                .collect();
            let certain = reach.certain
                && counter.is_none()
                && !reach.carried.contains(&id)
                && defs.len() == reach.defs.len();
            reach.carried.retain(|&open| open != id);
            if !defs.is_empty() {
                fields.insert(name.clone(), Reach { defs, carried: Vec::new(), certain });
            }
        }
        work.scope.join(if is_entered { vec![changes] } else { vec![changes, Changes::new()] });
        work.extents.extend(work.draft.loops[&id].extent);
        work.draft.facts(id).fields = fields;
    }

    pub fn define_list(&mut self, id: StatementId) {
        let draft = &self.here().draft;
        if let Some(name) = draft.site(id).name.as_ref().or(draft.loops[&id].counted_name.as_ref()) {
            self.define(&group_key(name), DefKind::List(id), None);
        }
    }
}
