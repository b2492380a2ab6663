//! One cell for a name that has several definitions: each assigns it, so it holds the latest.

use crate::check::body::{AccessPath, DefKind, Step};
use crate::check::lower::Lowerer;
use crate::check::lower::fold::truth;
use crate::check::lower::names::Merge;
use crate::check::lower::value::{Found, Value};
use crate::check::report::{Lowering, Reported};
use crate::check::scope::{DefId, Key, ReachingDefs};
use crate::diagnostic::Code;
use crate::ir::{Action, CellId, Expr, Function, Prim, StatementId, Type};
use crate::source::Span;
use crate::types::{Kind, describe, in_cell, list_of, wider_cell};

/// A value, with the definition after which it is there.
type Part = (DefKind, Found);

impl Lowerer<'_> {
    /// The value of whichever definition is the latest. With a `pass`, that is at the end of one of that loop.
    pub fn among(
        &mut self,
        key: &Key,
        reach: &ReachingDefs,
        open: &[StatementId],
        path: &AccessPath,
        pass: Option<StatementId>,
        span: Span,
    ) -> Lowering<Found> {
        if reach.defs.iter().any(|&def| self.body.def(def).kind == DefKind::Broken) {
            return Err(Reported);
        }
        let picked = self.picked_loops(reach, open, path.steps.first());
        let mut parts = Vec::new();
        for &id in &picked {
            parts.push((DefKind::List(id), self.of_loop(id, path, span)?));
        }
        let defs = if picked.is_empty() { self.comparable(reach) } else { Vec::new() };
        for def in defs {
            parts.push((self.body.def(def).kind, self.property(def, path, span)?));
        }
        let own = reach
            .defs
            .iter()
            .filter(|&&def| matches!(self.body.def(def).kind, DefKind::Field(_) | DefKind::Let(_)))
            .count();
        let is_carried = picked.is_empty()
            && !reach.carried.is_empty()
            && !key.is_group
            && self.names.declares.get(&key.name).is_some_and(|how| how.values > own);
        let mut found = match &parts[..] {
            [(_, only)] if !is_carried && (pass.is_none() || reach.certain) => only.clone(),
            _ => self.merged(key, &parts, path, pass, is_carried, span)?,
        };
        if found.loops.is_empty() {
            found.reach = reach.clone();
        }
        Ok(found)
    }

    /// The definitions, less those of another type that the conditions here rule out.
    fn comparable(&self, reach: &ReachingDefs) -> Vec<DefId> {
        let kind = |def: &DefId| {
            self.body
                .def(*def)
                .value
                .as_ref()
                .map(|(_, ty)| (Kind::of(ty), Some(ty).filter(|ty| Kind::of(ty) == Kind::Other)))
        };
        if reach.defs.iter().all(|def| kind(def) == kind(&reach.defs[0])) {
            return reach.defs.clone();
        }
        let is_possible = |def: &DefId| {
            !self.facts.logic.never(&self.facts.guard(&self.body).and(&self.body.branch_of_def(*def).guard))
        };
        let possible: Vec<_> = reach.defs.iter().copied().filter(is_possible).collect();
        if possible.is_empty() { reach.defs.clone() } else { possible }
    }

    fn merged(
        &mut self,
        key: &Key,
        parts: &[Part],
        path: &AccessPath,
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
                    path.root,
                    describe(&part.ty),
                    describe(&found.ty)
                )
            };
            found.ty = ty.ok_or_else(|| {
                self.report.hinted(Code::Mismatch, span, message(), "give the fields different names")
            })?;
            found.loops = [&part.loops[..], &found.loops].concat();
            found.reach.defs = [&part.reach.defs[..], &found.reach.defs].concat();
            found.reach.certain &= part.reach.certain;
        }
        let ty = found.firsts.iter().fold(in_cell(&found.ty, self.spec), |ty, _| list_of(ty));
        let merge = self.merge_for(key, &path.steps[..found.taken], ty, pass, is_carried);
        parts.iter().for_each(|(kind, part)| self.feed(merge.cell, *kind, part));
        if is_carried {
            for def in (0..self.body.defs.len()).map(DefId) {
                if self.body.def(def).key() == *key {
                    self.feed_def(&merge, def);
                }
            }
        }
        Ok(Found { expr: Expr::Cell(merge.cell), ..found })
    }

    fn common(&self, a: &Type, b: &Type) -> Option<Type> {
        match (Kind::of(a), Kind::of(b)) {
            _ if a == b => Some(a.clone()),
            (Kind::Int, Kind::Bool) => Some(in_cell(a, self.spec)),
            (Kind::Bool, Kind::Int) => Some(in_cell(b, self.spec)),
            (Kind::Other, _) => wider_cell(a, b),
            _ => wider_cell(&in_cell(a, self.spec), &in_cell(b, self.spec)),
        }
    }

    fn merge_for(
        &mut self,
        key: &Key,
        steps: &[Step],
        ty: Type,
        pass: Option<StatementId>,
        is_carried: bool,
    ) -> Merge {
        let merges = self.names.merges.by_name.entry(key.clone()).or_default();
        let is_int = |ty: &Type| matches!(ty, Type::Int(prim) if *prim != Prim::U128);
        let holds = |cell: &Type| *cell == ty || (is_int(cell) && is_int(&ty));
        let known = merges.iter().position(|merge| {
            (&merge.steps[..], merge.pass) == (steps, pass) && holds(&self.body.record[merge.cell].ty)
        });
        let place = known.unwrap_or_else(|| {
            let ty = if is_int(&ty) { Type::Int(Prim::U8) } else { ty.clone() };
            let cell = self.body.cell(AccessPath::new(&key.name, steps).to_string(), ty);
            pass.into_iter().for_each(|id| self.body.facts(id).each_before.push(Action::Clear(cell)));
            merges.push(Merge { cell, steps: steps.to_vec(), pass, is_carried });
            merges.len() - 1
        });
        merges[place].is_carried |= is_carried;
        merges[place].clone()
    }

    /// Makes a new definition assign the cells that the next pass of a loop reads.
    pub fn feed_carried(&mut self, def: DefId) {
        for merge in self.names.merges.by_name.get(&self.body.def(def).key()).cloned().unwrap_or_default() {
            if merge.is_carried {
                self.feed_def(&merge, def);
            }
        }
    }

    fn feed_def(&mut self, merge: &Merge, def: DefId) {
        let kind @ (DefKind::Field(id) | DefKind::Let(id)) = self.body.def(def).kind else { return };
        // The field that is being lowered has its definition, but no name yet.
        if kind == DefKind::Field(id) && self.body.field(id).is_none() {
            return;
        }
        let (path, span) = (AccessPath::new(&self.body.def(def).name, &merge.steps), self.body[id].span);
        let Ok(part) = self.property(def, &path, span) else { return };
        let wanted = self.body.record[merge.cell].ty.clone();
        let given = self.body.type_of(&part.expr);
        let is_number = |ty: &Type| matches!(ty, Type::Int(_) | Type::Bool);
        if part.taken == merge.steps.len()
            && ((is_number(&wanted) && is_number(&given)) || wider_cell(&wanted, &given).is_some())
        {
            self.facts.mention(&mut self.body, def);
            self.feed(merge.cell, kind, &part);
        } else {
            let message = format!(
                "this `{}` is {}, but the next pass reads it as {}",
                path.root,
                describe(&given),
                describe(&wanted)
            );
            let hint = format!("give it a first value before the loop, with `let {} = ...`", path.root);
            self.report.hinted(Code::Mismatch, span, message, hint);
        }
    }

    fn feed(&mut self, cell: CellId, kind: DefKind, part: &Found) {
        let def = self.body.only_def(part);
        // The copy behind a `let` passes the writer's late value on.
        let copy = def
            .and_then(|def| self.facts.lets.get(&def)?.linear.as_ref())
            .filter(|linear| linear.is_identity());
        let value = copy.map_or(&part.expr, |linear| &linear.target.expr).clone();
        let (wanted, given) = (self.body.record[cell].ty.clone(), self.body.type_of(&value));
        let value = match (&wanted, &given) {
            (Type::Int(_), Type::Bool) => Expr::Call(Function::ToInt, Box::new(value)),
            (Type::Bool, Type::Int(_)) => truth(value),
            (Type::Int(prim), _) if *prim != Prim::U128 => self.body.narrowed(value),
            (Type::Int(_), Type::Int(prim)) if prim.signed => Expr::Fit(Box::new(value), Prim::U128),
            _ => value,
        };
        if !self.names.merges.fed.insert((cell, value.clone())) {
            return;
        }
        if !matches!(wanted, Type::Int(_)) {
            self.body.record[cell].ty = wider_cell(&wanted, &given).unwrap_or(wanted);
        }
        def.into_iter().for_each(|def| self.body.defs[def.0].read_whole = true);
        self.body.actions_after(kind).push(Action::Assign(cell, value));
    }
}
