//! One cell for a name that has several definitions: each assigns it, so it holds the latest.

use std::collections::{HashMap, HashSet};

use super::lookup::Found;
use super::operator::truth;
use super::{Lowerer, Lowering, Reported, Value};
use crate::check::draft::{DefId, DefKind, Route, Step};
use crate::check::scope::Reach;
use crate::check::types::{Kind, describe, in_cell, wider_cell};
use crate::diagnostic::Code;
use crate::ir::{Action, CellId, Expr, Function, Prim, StatementId, Type};
use crate::source::Span;

#[derive(Default)]
pub struct Merges {
    by_name: HashMap<String, Vec<Merge>>,
    /// Each merged cell, with a value that is assigned to it.
    fed: HashSet<(CellId, Expr)>,
}

#[derive(Clone)]
struct Merge {
    cell: CellId,
    steps: Vec<Step>,
    /// The loop at the start of whose passes it is cleared.
    pass: Option<StatementId>,
    /// Whether a later pass reads it, so that definitions still to come assign it too.
    is_carried: bool,
}

/// A value, with the definition after which it is there.
type Part = (DefKind, Found);

impl Lowerer<'_> {
    /// The value of whichever definition is the latest. With a `pass`, that is at the end of one of that loop.
    pub fn among(
        &mut self,
        key: &str,
        reach: &Reach,
        open: &[StatementId],
        route: &Route,
        pass: Option<StatementId>,
        span: Span,
    ) -> Lowering<Found> {
        if reach.defs.iter().any(|&def| self.here().draft.def(def).kind == DefKind::Broken) {
            return Err(Reported);
        }
        let picked = self.picked_loops(reach, open, route.steps.first());
        let mut parts = Vec::new();
        for &id in &picked {
            parts.push((DefKind::List(id), self.of_loop(id, route, span)?));
        }
        let defs = if picked.is_empty() { self.comparable(reach) } else { Vec::new() };
        for def in defs {
            parts.push((self.here().draft.def(def).kind, self.aspect(def, route, span)?));
        }
        let work = self.here();
        let own = reach
            .defs
            .iter()
            .filter(|&&def| matches!(work.draft.def(def).kind, DefKind::Field(_) | DefKind::Let(_)))
            .count();
        let is_carried = picked.is_empty()
            && !reach.carried.is_empty()
            && work.declares.get(key).is_some_and(|how| how.values > own);
        let mut found = match &parts[..] {
            [(_, only)] if !is_carried && (pass.is_none() || reach.certain) => only.clone(),
            _ => self.merged(key, &parts, route, pass, is_carried, span)?,
        };
        if found.loops.is_empty() {
            found.reach = reach.clone();
        }
        Ok(found)
    }

    /// The definitions, less those of another type that the conditions here rule out.
    fn comparable(&self, reach: &Reach) -> Vec<DefId> {
        let work = self.here();
        let kind = |def: &DefId| {
            work.draft
                .def(*def)
                .value
                .as_ref()
                .map(|(_, ty)| (Kind::of(ty), Some(ty).filter(|ty| Kind::of(ty) == Kind::Other)))
        };
        if reach.defs.iter().all(|def| kind(def) == kind(&reach.defs[0])) {
            return reach.defs.clone();
        }
        let is_possible =
            |def: &DefId| !self.logic.never(&work.guard().and(&work.draft.branch_of_def(*def).guard));
        let possible: Vec<_> = reach.defs.iter().copied().filter(is_possible).collect();
        if possible.is_empty() { reach.defs.clone() } else { possible }
    }

    fn merged(
        &mut self,
        key: &str,
        parts: &[Part],
        route: &Route,
        pass: Option<StatementId>,
        is_carried: bool,
        span: Span,
    ) -> Lowering<Found> {
        let unread = Found::plain(Value::int(Expr::int(0)), 0);
        let mut found = parts.last().map_or(Found { is_field: true, ..unread }, |(_, last)| last.clone());
        for (_, part) in parts.iter().rev().skip(1) {
            let ty = self
                .common(&found.ty, &part.ty)
                .filter(|_| (part.taken, &part.firsts) == (found.taken, &found.firsts));
            let message = || {
                format!(
                    "`{}` can be {} or {} here, of different types",
                    route.root,
                    describe(&part.ty),
                    describe(&found.ty)
                )
            };
            found.ty = ty.ok_or_else(|| {
                self.hinted(Code::Mismatch, span, message(), "give the fields different names")
            })?;
            found.loops = [&part.loops[..], &found.loops].concat();
            found.reach.defs = [&part.reach.defs[..], &found.reach.defs].concat();
            found.reach.certain &= part.reach.certain;
        }
        let ty = found
            .firsts
            .iter()
            .fold(in_cell(&found.ty, &self.spec), |ty, _| crate::check::types::list_of(ty));
        let merge = self.merge_for(key, &route.steps[..found.taken], ty, pass, is_carried);
        parts.iter().for_each(|(kind, part)| self.feed(merge.cell, *kind, part));
        if is_carried {
            for def in (0..self.here().draft.defs.len()).map(DefId) {
                if self.here().draft.def(def).name == key {
                    self.feed_def(&merge, def);
                }
            }
        }
        Ok(Found { expr: Expr::Cell(merge.cell), ..found })
    }

    fn common(&self, a: &Type, b: &Type) -> Option<Type> {
        match (Kind::of(a), Kind::of(b)) {
            _ if a == b => Some(a.clone()),
            (Kind::Int, Kind::Bool) => Some(in_cell(a, &self.spec)),
            (Kind::Bool, Kind::Int) => Some(in_cell(b, &self.spec)),
            (Kind::Other, _) => wider_cell(a, b),
            _ => wider_cell(&in_cell(a, &self.spec), &in_cell(b, &self.spec)),
        }
    }

    fn merge_for(
        &mut self,
        key: &str,
        steps: &[Step],
        ty: Type,
        pass: Option<StatementId>,
        is_carried: bool,
    ) -> Merge {
        let work = self.here_mut();
        let merges = work.merges.by_name.entry(key.to_owned()).or_default();
        let is_int = |ty: &Type| matches!(ty, Type::Int(prim) if *prim != Prim::U128);
        let holds = |cell: &Type| *cell == ty || (is_int(cell) && is_int(&ty));
        let known = merges.iter().position(|merge| {
            (&merge.steps[..], merge.pass) == (steps, pass) && holds(&work.draft.record[merge.cell].ty)
        });
        let place = known.unwrap_or_else(|| {
            let ty = if is_int(&ty) { Type::Int(Prim::U8) } else { ty.clone() };
            let cell = work.draft.cell(Route::new(key.trim_start_matches('['), steps).to_string(), ty);
            pass.into_iter().for_each(|id| work.draft.facts(id).each_before.push(Action::Clear(cell)));
            merges.push(Merge { cell, steps: steps.to_vec(), pass, is_carried });
            merges.len() - 1
        });
        merges[place].is_carried |= is_carried;
        merges[place].clone()
    }

    /// Makes a new definition assign the cells that the next pass of a loop reads.
    pub fn feed_carried(&mut self, def: DefId) {
        let work = self.here();
        for merge in work.merges.by_name.get(&work.draft.def(def).name).cloned().unwrap_or_default() {
            if merge.is_carried {
                self.feed_def(&merge, def);
            }
        }
    }

    fn feed_def(&mut self, merge: &Merge, def: DefId) {
        let draft = &self.here().draft;
        let kind @ (DefKind::Field(id) | DefKind::Let(id)) = draft.def(def).kind else { return };
        // The field that is being lowered has its definition, but no name yet.
        if kind == DefKind::Field(id) && draft.field(id).is_none() {
            return;
        }
        let (route, span) = (Route::new(&draft.def(def).name, &merge.steps), draft.record[id].span);
        let Ok(part) = self.aspect(def, &route, span) else { return };
        let wanted = self.here().draft.record[merge.cell].ty.clone();
        let given = self.here().draft.record.type_of(&part.expr);
        let is_number = |ty: &Type| matches!(ty, Type::Int(_) | Type::Bool);
        if part.taken == merge.steps.len()
            && ((is_number(&wanted) && is_number(&given)) || wider_cell(&wanted, &given).is_some())
        {
            self.mention(def);
            self.feed(merge.cell, kind, &part);
        } else {
            let message = format!(
                "this `{}` is {}, but the next pass reads it as {}",
                route.root,
                describe(&given),
                describe(&wanted)
            );
            self.hinted(
                Code::Mismatch,
                span,
                message,
                format!("give it a first value before the loop, with `let {} = ...`", route.root),
            );
        }
    }

    fn feed(&mut self, cell: CellId, kind: DefKind, part: &Found) {
        let def = self.only_def(part);
        // The copy behind a `let` passes the writer's late value on.
        let copy = def
            .and_then(|def| self.here().lets.get(&def)?.linear.as_ref())
            .filter(|linear| linear.is_identity());
        let value = copy.map_or(&part.expr, |linear| &linear.target.expr).clone();
        let record = &self.here().draft.record;
        let (wanted, given) = (record[cell].ty.clone(), record.type_of(&value));
        let value = match (&wanted, &given) {
            (Type::Int(_), Type::Bool) => Expr::Call(Function::ToInt, Box::new(value)),
            (Type::Bool, Type::Int(_)) => truth(value),
            (Type::Int(prim), _) if *prim != Prim::U128 => self.narrowed(value),
            (Type::Int(_), Type::Int(prim)) if prim.signed => Expr::Fit(Box::new(value), Prim::U128),
            _ => value,
        };
        let work = self.here_mut();
        if !work.merges.fed.insert((cell, value.clone())) {
            return;
        }
        if !matches!(wanted, Type::Int(_)) {
            work.draft.record[cell].ty = wider_cell(&wanted, &given).unwrap_or(wanted);
        }
        def.into_iter().for_each(|def| work.draft.defs[def.0].read_whole = true);
        self.actions_after(kind).push(Action::Assign(cell, value));
    }

    /// What happens once a definition has its value.
    pub fn actions_after(&mut self, kind: DefKind) -> &mut Vec<Action> {
        let draft = self.draft();
        match kind {
            DefKind::Field(id) | DefKind::Let(id) | DefKind::List(id) | DefKind::Run(_, id) => {
                &mut draft.record[id].after
            }
            DefKind::Counter(id) => &mut draft.facts(id).each_before,
            DefKind::Parameter | DefKind::Broken => &mut draft.record.before,
            DefKind::Whole => &mut draft.record.after,
        }
    }
}
