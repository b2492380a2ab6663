//! The passes of a loop that has ended: a list gathers what each gave.

use super::lookup::{Found, group_key, is_plain};
use super::operator::fold;
use super::{Lowerer, Lowering, Value};
use crate::check::draft::{DefKind, Route, Step, Use};
use crate::check::scope::Reach;
use crate::check::types::{Kind, list_of};
use crate::diagnostic::Code;
use crate::ir::{Action, BinaryOp, Expr, Prim, Range, StatementId, Type};
use crate::source::Span;

impl Lowerer<'_> {
    /// The loops whose passes `step` is about: none unless the latest definition is in one that has ended.
    pub fn picked_loops(&self, reach: &Reach, open: &[StatementId], step: Option<&Step>) -> Vec<StatementId> {
        let work = self.here();
        let ended =
            |def: &_| work.draft.branch_of_def(*def).loops.iter().copied().find(|id| !open.contains(id));
        let Some((latest, id)) = reach.defs.last().and_then(|def| Some((work.draft.def(*def), ended(def)?)))
        else {
            return Vec::new();
        };
        let has_no_length = latest
            .value
            .as_ref()
            .is_some_and(|(_, ty)| ty.element().is_none() && Kind::of(ty) != Kind::Unicode);
        if !(step == Some(&Step::Each) || (step == Some(&Step::Len) && has_no_length)) {
            return Vec::new();
        }
        let mut loops: Vec<_> = reach.defs.iter().filter_map(ended).collect();
        loops.dedup();
        if work.draft.encloses(work.draft.site(id).branch, work.branch) { vec![id] } else { loops }
    }

    /// `name[]...` or `len(name)`, for a field of a loop.
    pub fn of_loop(&mut self, id: StatementId, route: &Route, span: Span) -> Lowering<Found> {
        match route.steps.split_first() {
            Some((Step::Each, rest)) => self.column(id, &Route::new(&route.root, rest), span),
            _ => Ok(self.pass_count(id)),
        }
    }

    /// `list[]...` or `len(list)`.
    pub fn of_list(&mut self, id: StatementId, route: &Route, span: Span) -> Lowering<Found> {
        let rest = &route.steps[1..];
        let draft = &self.here().draft;
        let sharing: Vec<_> = draft
            .loops
            .keys()
            .rev()
            .copied()
            .filter(|&other| draft.first_of_list(other) == draft.first_of_list(id))
            .collect();
        let has = |id: &&StatementId, name: &str| {
            [name, &group_key(name)].iter().any(|key| draft.loops[id].fields.contains_key(*key))
        };
        match (&route.steps[0], rest.first(), draft.loops[&id].pass) {
            (Step::Len, ..) => return Ok(self.pass_count(id)),
            (_, Some(Step::Start | Step::End | Step::Sum(_)), Some(pass)) => {
                let inner = self.aspect(pass, &Route::new(&route.root, rest), span)?;
                return Ok(self.gathered(id, inner));
            }
            (_, Some(Step::Member(name)), _) => {
                if let Some(&id) = sharing.iter().find(|id| has(id, name)) {
                    let found = self.column(id, &Route::new(name, &rest[1..]), span)?;
                    return Ok(Found { taken: found.taken + 1, ..found });
                }
            }
            _ => {}
        }
        // A list of values: what comes before the value in a pass can only be its size or its offset.
        let (mut fields, mut values) = (Vec::new(), Vec::new());
        for &id in &sharing {
            for (name, reach) in &draft.loops[&id].fields {
                let Some(&def) = reach.defs.last() else { continue };
                if is_plain(name) && matches!(draft.def(def).kind, DefKind::Field(_)) {
                    let is_source =
                        |known: &Use| known.linear.target.sources.iter().any(|(source, _)| *source == def);
                    fields.push((id, name));
                    values.extend((!draft.uses.iter().any(is_source)).then_some((id, name)));
                }
            }
        }
        if let (&[(id, name)], _) | (_, &[(id, name)]) = (&fields[..], &values[..]) {
            return self.column(id, &Route::new(name, rest), span);
        }
        let names: Vec<_> = fields.iter().map(|&(_, name)| name.clone()).collect();
        Err(match rest.first() {
            Some(Step::Member(name)) => {
                let name = crate::ast::Name { text: name.clone(), span };
                self.unknown(
                    Code::UnknownName,
                    &name,
                    format!("the items of `{}` have no field `{}`", route.root, name.text),
                    &names,
                )
            }
            _ => {
                let hint = format!(
                    "name one of its fields, as in `{}[i].{}`",
                    route.root,
                    names.iter().min().map_or("name", String::as_str)
                );
                self.hinted(
                    Code::NotStored,
                    span,
                    format!("an item of `{}` has no value of its own", route.root),
                    hint,
                )
            }
        })
    }

    /// What a route gives at the end of each pass.
    fn column(&mut self, id: StatementId, route: &Route, span: Span) -> Lowering<Found> {
        let draft = &self.here().draft;
        let open = [&draft.branch_of(id).loops[..], &[id]].concat();
        let named = self.named_in(|key| draft.loops[&id].fields.get(key), route, &open);
        let named = named.or_else(|| {
            draft.loops[&id]
                .fields
                .get_key_value(&group_key(&route.root))
                .map(|(key, reach)| (key.clone(), reach.clone()))
        });
        let (key, reach) = named.ok_or_else(|| {
            self.error(Code::NotStored, span, format!("the passes of this loop leave no `{}`", route.root))
        })?;
        let mut inner = self.among(&key, &reach, &open, route, Some(id), span)?;
        if inner.firsts.is_empty() && route.steps.get(inner.taken) == Some(&Step::Len) {
            let length = self.step(
                Value { expr: inner.expr, ty: inner.ty },
                &Step::Len,
                None,
                &Route::new(&route.root, &[]),
                span,
            )?;
            inner =
                Found { reach: inner.reach, steps: vec![Step::Len], ..Found::plain(length, inner.taken + 1) };
        }
        if let Some(def) = self.only_def(&inner) {
            self.draft().defs[def.0].read_whole = true;
        }
        Ok(self.gathered(id, inner))
    }

    fn gathered(&mut self, id: StatementId, inner: Found) -> Found {
        let firsts = [vec![self.here().draft.loops[&id].first.clone()], inner.firsts].concat();
        Found {
            expr: self.list_of_each(id, inner.expr),
            taken: inner.taken + 1,
            firsts,
            loops: vec![id],
            ..inner
        }
    }

    /// The list of what `value` is at the end of each pass.
    pub fn list_of_each(&mut self, id: StatementId, value: Expr) -> Expr {
        let draft = self.draft();
        let known = draft.loops[&id].each_after.iter().find_map(|action| match action {
            Action::Push(cell, pushed) if *pushed == value => Some(*cell),
            _ => None,
        });
        Expr::Cell(known.unwrap_or_else(|| {
            let name = value.cells().first().map_or(String::new(), |&cell| draft.record[cell].name.clone());
            let cell = draft.cell(format!("each {name}"), list_of(draft.record.type_of(&value)));
            draft.record[id].before.push(Action::Clear(cell));
            draft.facts(id).each_after.push(Action::Push(cell, value));
            cell
        }))
    }

    fn pass_count(&mut self, id: StatementId) -> Found {
        let known = self.here().aspects.pass_counts.get(&id).copied();
        let cell = known.unwrap_or_else(|| {
            let draft = self.draft();
            let cell = draft.cell("passes", Type::Int(Prim::U64));
            let next = Expr::Fit(Box::new(fold(BinaryOp::Add, Expr::Cell(cell), Expr::int(1))), Prim::U64);
            draft.record[id].before.push(Action::Clear(cell));
            draft.facts(id).each_after.push(Action::Assign(cell, next));
            cell
        });
        self.here_mut().aspects.pass_counts.insert(id, cell);
        Found {
            steps: vec![Step::Len],
            ..Found::plain(Value { expr: Expr::Cell(cell), ty: Type::Int(Prim::U64) }, 1)
        }
    }

    /// Makes `0..len(list)` the same range as the loop's own, or at least that of a list already read.
    pub fn note_pass_count(&mut self, count: &Expr) {
        let work = self.here();
        let Some((&id, _)) = work.aspects.pass_counts.iter().find(|(_, cell)| Expr::Cell(**cell) == *count)
        else {
            return;
        };
        let (own, is_sure) =
            (work.draft.loops[&id].extent, work.draft.encloses(work.draft.site(id).branch, work.branch));
        let zero = self.term(&Expr::int(0));
        let extent = match own {
            Some(extent) if is_sure && extent.0 == zero => extent,
            None if is_sure => (zero, self.logic.term(Range { min: 0, ..Range::ALL })),
            _ => (zero, self.term(count)),
        };
        self.means(count, extent.1);
        self.here_mut().extents.insert(extent);
        if own.is_none() && is_sure {
            let entered = self.is_not_empty(extent);
            let facts = self.draft().facts(id);
            (facts.extent, facts.entered) = (Some(extent), entered);
        }
    }
}
