//! The passes of a loop that has ended: a list gathers what each gave.

use crate::check::body::{AccessPath, DefKind, Step};
use crate::check::lower::Lowerer;
use crate::check::lower::names::named_in;
use crate::check::lower::value::{Found, Value};
use crate::check::report::Lowering;
use crate::check::scope::{Key, ReachingDefs};
use crate::diagnostic::Code;
use crate::ir::{Expr, Prim, Range, StatementId, Type};
use crate::source::Span;
use crate::types::Kind;

impl Lowerer<'_> {
    /// The loops whose passes `step` is about: none unless the latest definition is in one that has ended.
    pub fn picked_loops(
        &self,
        reach: &ReachingDefs,
        open: &[StatementId],
        step: Option<&Step>,
    ) -> Vec<StatementId> {
        let ended =
            |def: &_| self.body.branch_of_def(*def).loops.iter().copied().find(|id| !open.contains(id));
        let Some((latest, id)) = reach.defs.last().and_then(|def| Some((self.body.def(*def), ended(def)?)))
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
        if self.body.encloses(self.body[id].branch, self.body.branch) { vec![id] } else { loops }
    }

    /// `name[]...` or `len(name)`, for a field of a loop.
    pub fn of_loop(&mut self, id: StatementId, path: &AccessPath, span: Span) -> Lowering<Found> {
        match path.steps.split_first() {
            Some((Step::Each, rest)) => self.column(id, &AccessPath::new(&path.root, rest), span),
            _ => Ok(self.pass_count(id)),
        }
    }

    /// `list[]...` or `len(list)`.
    pub fn of_list(&mut self, id: StatementId, path: &AccessPath, span: Span) -> Lowering<Found> {
        let rest = &path.steps[1..];
        let sharing: Vec<_> = self
            .body
            .loops
            .keys()
            .rev()
            .copied()
            .filter(|&other| self.body.first_of_list(other) == self.body.first_of_list(id))
            .collect();
        let has = |id: &&StatementId, name: &str| {
            [Key::value(name), Key::group(name)]
                .iter()
                .any(|key| self.body.loops[id].fields.contains_key(key))
        };
        match (&path.steps[0], rest.first(), self.body.loops[&id].pass) {
            (Step::Len, ..) => return Ok(self.pass_count(id)),
            (_, Some(Step::Start | Step::End | Step::Sum(_)), Some(pass)) => {
                let inner = self.property(pass, &AccessPath::new(&path.root, rest), span)?;
                return Ok(self.gathered(id, inner));
            }
            (_, Some(Step::Member(name)), _) => {
                if let Some(&id) = sharing.iter().find(|id| has(id, name)) {
                    let found = self.column(id, &AccessPath::new(name, &rest[1..]), span)?;
                    return Ok(Found { taken: found.taken + 1, ..found });
                }
            }
            _ => {}
        }
        // A list of values: what comes before the value in a pass can only be its size or its offset.
        let (mut fields, mut values) = (Vec::new(), Vec::new());
        for &id in &sharing {
            for (key, reach) in &self.body.loops[&id].fields {
                let (Some(name), Some(&def)) = (key.of_value(), reach.defs.last()) else { continue };
                if matches!(self.body.def(def).kind, DefKind::Field(_)) {
                    fields.push((id, name));
                    values.extend(self.body.def(def).uses.is_empty().then_some((id, name)));
                }
            }
        }
        if let (&[(id, name)], _) | (_, &[(id, name)]) = (&fields[..], &values[..]) {
            return self.column(id, &AccessPath::new(name, rest), span);
        }
        let names = fields.iter().map(|&(_, name)| name);
        Err(match rest.first() {
            Some(Step::Member(name)) => {
                let message = format!("the items of `{}` have no field `{name}`", path.root);
                self.report.unknown(Code::UnknownName, (name, span), message, names)
            }
            _ => {
                let hint = format!(
                    "name one of its fields, as in `{}[i].{}`",
                    path.root,
                    names.min().unwrap_or("name")
                );
                let message = format!("an item of `{}` has no value of its own", path.root);
                self.report.hinted(Code::NotStored, span, message, hint)
            }
        })
    }

    /// What a path gives at the end of each pass.
    fn column(&mut self, id: StatementId, path: &AccessPath, span: Span) -> Lowering<Found> {
        let open = [&self.body.branch_of(id).loops[..], &[id]].concat();
        let named = named_in(&self.body, |key| self.body.loops[&id].fields.get(key), path, &open);
        let named = named.or_else(|| {
            self.body.loops[&id]
                .fields
                .get_key_value(&Key::group(&path.root))
                .map(|(key, reach)| (key.clone(), reach.clone()))
        });
        let (key, reach) = named.ok_or_else(|| {
            let message = format!("the passes of this loop leave no `{}`", path.root);
            self.report.error(Code::NotStored, span, message)
        })?;
        let mut inner = self.among(&key, &reach, &open, path, Some(id), span)?;
        if inner.firsts.is_empty() && path.steps.get(inner.taken) == Some(&Step::Len) {
            let length = self.step(
                Value { expr: inner.expr, ty: inner.ty },
                &Step::Len,
                None,
                &AccessPath::new(&path.root, &[]),
                span,
            )?;
            inner =
                Found { reach: inner.reach, steps: vec![Step::Len], ..Found::plain(length, inner.taken + 1) };
        }
        if let Some(def) = self.body.only_def(&inner) {
            self.body.defs[def.0].read_whole = true;
        }
        Ok(self.gathered(id, inner))
    }

    fn gathered(&mut self, id: StatementId, inner: Found) -> Found {
        let firsts = [vec![self.body.loops[&id].first.clone()], inner.firsts].concat();
        Found {
            expr: self.body.list_of_each(id, inner.expr),
            taken: inner.taken + 1,
            firsts,
            loops: vec![id],
            ..inner
        }
    }

    fn pass_count(&mut self, id: StatementId) -> Found {
        let known = self.names.pass_counts.get(&id).copied();
        let cell = known.unwrap_or_else(|| self.body.count_passes(id, |facts| &mut facts.each_after));
        self.names.pass_counts.insert(id, cell);
        Found {
            steps: vec![Step::Len],
            ..Found::plain(Value { expr: Expr::Cell(cell), ty: Type::Int(Prim::U64) }, 1)
        }
    }

    /// Makes `0..len(list)` the same range as the loop's own, or at least that of a list already read.
    pub fn note_pass_count(&mut self, count: &Expr) {
        let Some((&id, _)) = self.names.pass_counts.iter().find(|(_, cell)| Expr::Cell(**cell) == *count)
        else {
            return;
        };
        let (own, is_sure) =
            (self.body.loops[&id].extent, self.body.encloses(self.body[id].branch, self.body.branch));
        let zero = self.facts.term(&self.body, &Expr::int(0));
        let extent = match own {
            Some(extent) if is_sure && extent.0 == zero => extent,
            None if is_sure => (zero, self.facts.logic.term(Range { min: 0, ..Range::ALL })),
            _ => (zero, self.facts.term(&self.body, count)),
        };
        self.facts.means(count, extent.1);
        self.facts.extents.insert(extent);
        if own.is_none() && is_sure {
            let entered = self.facts.is_not_empty(extent);
            let facts = self.body.facts(id);
            (facts.extent, facts.entered) = (Some(extent), entered);
        }
    }
}
