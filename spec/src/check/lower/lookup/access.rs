//! Paths such as `header.sizes[i]`, and the fields that they could derive.

use crate::check::body::{AccessPath, DefKind, Extent, Linear, Pick, Step, Target};
use crate::check::logic::Formula;
use crate::check::lower::Lowerer;
use crate::check::lower::fold::{fold, truth};
use crate::check::lower::value::{Found, Value};
use crate::check::report::{Lowering, Reported};
use crate::check::scope::DefId;
use crate::diagnostic::Code;
use crate::ir::{BinaryOp, Constant, Expr, Function, Prim, StatementId, Type};
use crate::source::Span;
use crate::types::{Kind, describe};

/// A name that can mean more fields than this derives none of them, as the proof grows with their square.
const MOST_SOURCES: usize = 32;

impl Lowerer<'_> {
    /// Takes the steps that a lookup has left, with the indexes of the whole path.
    pub fn indexed(
        &mut self,
        found: Found,
        path: &AccessPath,
        indexes: Vec<Expr>,
        span: Span,
    ) -> Lowering<Value> {
        let pick = self.pick(&found, indexes.first(), &path.steps[found.taken..]);
        let mut indexes = indexes.into_iter();
        let mut value = Value { expr: found.expr.clone(), ty: found.ty.clone() };
        for (first, index) in found.firsts.iter().zip(&mut indexes) {
            value.expr =
                Expr::Index(Box::new(value.expr), Box::new(fold(BinaryOp::Sub, index, first.clone())));
        }
        self.note_pass_count(&found.expr);
        let found = self.in_pass(found, &value.expr, pick, &path.root, span);
        if found.ty == Type::Bool && self.body.type_of(&value.expr) != Type::Bool {
            value.expr = truth(value.expr);
        }
        for (place, step) in path.steps.iter().enumerate().skip(found.taken) {
            let index = if *step == Step::Each { indexes.next() } else { None };
            value =
                self.step(value, step, index, &AccessPath::new(&path.root, &path.steps[..place]), span)?;
        }
        let is_whole = found.taken == path.steps.len() || matches!(pick, Pick::Elements(_));
        let linear = if is_whole && found.is_field && Kind::of(&value.ty) != Kind::Other {
            self.target(&found, &value, pick)
        } else {
            None
        };
        match linear {
            Some(linear) => drop(self.facts.targets.insert(value.expr.clone(), linear)),
            None => drop(self.facts.targets.remove(&value.expr)),
        }
        Ok(value)
    }

    pub fn step(
        &mut self,
        value: Value,
        step: &Step,
        index: Option<Expr>,
        subject: &AccessPath,
        span: Span,
    ) -> Lowering<Value> {
        let what = describe(&value.ty);
        match (step, index, value.ty.element()) {
            (Step::Member(name), ..) => self.member(value, name, subject, span),
            (Step::Each, Some(index), Some(ty)) => {
                Ok(Value { expr: Expr::Index(Box::new(value.expr), Box::new(index)), ty })
            }
            (Step::Each, ..) => {
                let hint =
                    "only a list, bytes, `char` text or the field of a loop that has ended has an index";
                let message = format!("`{subject}` is {what}, so it has no elements");
                Err(self.report.hinted(Code::Mismatch, span, message, hint))
            }
            (Step::Len, _, element) if element.is_some() || Kind::of(&value.ty) == Kind::Unicode => {
                let expr = match value.expr {
                    Expr::Const(Constant::Bytes(bytes)) => Expr::int(bytes.len() as i128),
                    Expr::Const(Constant::Text(text)) => Expr::int(text.len() as i128),
                    list => Expr::Call(Function::Len, Box::new(list)),
                };
                Ok(Value { expr, ty: Type::Int(Prim::U64) })
            }
            (Step::Len, ..) => Err(self.report.hinted(
                Code::Mismatch,
                span,
                format!("`{subject}` is {what}, so it has no length"),
                "`sizeof` gives the bytes of a field",
            )),
            _ => {
                let hint = "a field, a record or an item of a loop has one; to measure other elements, read them with a loop";
                let message = format!("the place of `{subject}` in the file is not known here");
                Err(self.report.hinted(Code::NotStored, span, message, hint))
            }
        }
    }

    pub fn no_member(&mut self, ty: &Type, name: &str, subject: &AccessPath, span: Span) -> Reported {
        let message = format!("`{subject}` is {}, so it has no field `{name}`", describe(ty));
        self.report.error(Code::Mismatch, span, message)
    }

    /// How the first index picks. A loop that picks each pass of an earlier one continues its list.
    fn pick(&mut self, found: &Found, index: Option<&Expr>, left: &[Step]) -> Pick {
        let Some(index) = index else { return Pick::Latest };
        let Some(&own) = self
            .body
            .open_loops()
            .iter()
            .find(|id| self.body.loops[id].counter.is_some_and(|counter| *index == Expr::Cell(counter)))
        else {
            return Pick::Other;
        };
        let is_same = |extent: Option<Extent>| extent.is_some() && extent == self.body.loops[&own].extent;
        if found.loops.is_empty() {
            let is_array = if found.firsts.is_empty() {
                left == [Step::Each] && self.body.only_def(found).is_some()
            } else {
                left.is_empty() && found.steps.first() == Some(&Step::Each)
            };
            let is_whole = !found.reach.defs.is_empty()
                && found.reach.defs.iter().all(|&def| is_same(self.body.def(def).extent));
            return if is_array && is_whole { Pick::Elements(own) } else { Pick::Other };
        }
        if !found.loops.iter().all(|id| is_same(self.body.loops[id].extent)) {
            return Pick::Other;
        }
        if let Some(&earlier) =
            found.loops.last().filter(|&&earlier| self.body[earlier].branch == self.body[own].branch)
        {
            let lists = [self.body.first_of_list(earlier), self.body.first_of_list(own)];
            self.body.facts(lists[0].max(lists[1])).continues = lists[0].min(lists[1]);
        }
        if found.firsts.len() == 1 { Pick::Passes(own) } else { Pick::Other }
    }

    /// Says what a field of a pass means, and warns if that pass may not have read it.
    fn in_pass(&mut self, mut found: Found, picked: &Expr, pick: Pick, name: &str, span: Span) -> Found {
        if found.loops.is_empty() {
            return found;
        }
        let mut given = Formula::TRUE;
        if let (Pick::Passes(_), Some(&id)) = (pick, found.loops.last()) {
            // The loop ran, or the index is out of range.
            given = self.body.branch(self.body[id].branch).guard.and(&self.body.loops[&id].entered);
            let known = found
                .reach
                .defs
                .first()
                .filter(|_| found.reach.defs.len() == 1 && found.reach.certain && found.steps.is_empty());
            let term = known.and_then(|def| self.facts.lets.get(def)).map(|known| known.term);
            let term = term.unwrap_or_else(|| self.facts.term_of(&self.body, self.spec, &found, false));
            self.facts.means(picked, term);
        }
        found.is_sure = found.reach.defs.is_empty() || self.facts.is_read(&self.body, &found.reach, &given);
        let mut first = picked;
        while let Expr::Index(list, _) = first
            && matches!(**list, Expr::Index(..))
        {
            first = list;
        }
        if let (false, Expr::Index(_, index), Some(&id)) = (found.is_sure, first, found.loops.last()) {
            let counter = fold(BinaryOp::Add, (**index).clone(), found.firsts[0].clone());
            let counter = self.facts.term(&self.body, &counter);
            self.warn_unread(name, &found, Some((id, counter)), span);
        } else if !found.is_sure {
            self.warn_unread(name, &found, None, span);
        }
        found
    }

    fn target(&mut self, found: &Found, value: &Value, pick: Pick) -> Option<Linear> {
        if let [def] = found.reach.defs[..]
            && let Some(known) = self.facts.lets.get(&def).and_then(|known| known.linear.clone())
            && (self.body.only_def(found).is_some() || !found.loops.is_empty())
        {
            return self.through_let(def, known, found, value, pick);
        }
        if found.reach.defs.len() > MOST_SOURCES {
            return None;
        }
        let (mut sources, mut is_latest) = (Vec::new(), Formula::TRUE);
        for &def in found.reach.defs.iter().rev() {
            let guard = &self.body.branch_of_def(def).guard;
            match (self.body.def(def).kind, self.facts.lets.get(&def).and_then(|known| known.linear.as_ref()))
            {
                (DefKind::Field(_), _) => sources.push((def, is_latest.clone())),
                (_, Some(known))
                    if known.is_identity()
                        && known.target.steps == found.steps
                        && known.target.pick == Pick::Latest =>
                {
                    sources.extend(known.target.sources.iter().map(|(def, when)| {
                        (*def, Formula::all([is_latest.clone(), guard.clone(), when.clone()]))
                    }));
                }
                _ => {}
            }
            is_latest = is_latest.and(&guard.not());
        }
        let name = match (found.steps.last(), sources.first()?) {
            (Some(Step::Member(name)), _) => name.clone(),
            (_, (def, _)) => self.body.def(*def).name.clone(),
        };
        let is_single = found.reach.defs.len() == 1
            && found.reach.carried.is_empty()
            && sources[0].0 == found.reach.defs[0];
        let (expr, ty, steps) = (value.expr.clone(), value.ty.clone(), found.steps.clone());
        let target = Target {
            term: self.facts.term(&self.body, &expr),
            expr,
            ty,
            name,
            sources,
            steps,
            pick,
            sure: found.is_sure && is_single,
        };
        Some(Linear { target, scale: 1, rest: Expr::int(0) })
    }

    fn through_let(
        &mut self,
        def: DefId,
        mut known: Linear,
        found: &Found,
        value: &Value,
        pick: Pick,
    ) -> Option<Linear> {
        let guard = self.body.branch_of_def(def).guard.clone();
        known.target.sources.iter_mut().for_each(|(_, when)| *when = when.and(&guard));
        known.target.sure &= found.is_sure;
        let (picked, index): (StatementId, _) = match (&found.loops[..], &value.expr) {
            ([], _) => {
                let is_current = self.body.open_loops().starts_with(self.body.loops_of(&found.reach));
                return (is_current && (found.is_sure || known.is_identity())).then_some(known);
            }
            ([picked], Expr::Index(_, index)) if found.reach.certain && found.firsts.len() == 1 => {
                (*picked, index.clone())
            }
            _ => return None,
        };
        if known.target.pick != Pick::Latest || known.rest.as_int().is_none() {
            return None;
        }
        known.target.expr = Expr::Index(Box::new(self.body.list_of_each(picked, known.target.expr)), index);
        known.target.pick = pick;
        Some(known)
    }
}
