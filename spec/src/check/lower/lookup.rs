//! What a name means at the current point.

use super::meaning::Version;
use super::{Lowerer, Lowering, Reported, Value};
use crate::check::draft::{DefId, DefKind, Route, Step};
use crate::check::logic::{Formula, Term};
use crate::check::scope::Reach;
use crate::check::types::{Kind, values_of};
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::ir::{Expr, Range, StatementId, Type};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Read,
    /// To learn its type only.
    Probe,
    /// For the record around this one, at this one's end.
    Export,
}

/// The value at the start of a route.
#[derive(Clone)]
pub struct Found {
    /// It has a level of lists for each of `firsts`.
    pub expr: Expr,
    /// The type inside those lists.
    pub ty: Type,
    /// How many steps it stands for.
    pub taken: usize,
    /// For each [`Step::Each`] among them, the index of the first element.
    pub firsts: Vec<Expr>,
    /// The loops whose passes the first of those picks.
    pub loops: Vec<StatementId>,
    /// The definitions that it comes from.
    pub reach: Reach,
    /// The steps from those to the value.
    pub steps: Vec<Step>,
    /// Whether it is all of a field, or what an export says.
    pub is_field: bool,
    /// Whether one of its definitions has surely been read.
    pub is_sure: bool,
}

impl Found {
    pub fn plain(Value { expr, ty }: Value, taken: usize) -> Self {
        let (firsts, loops, steps) = (Vec::new(), Vec::new(), Vec::new());
        Self {
            expr,
            ty,
            taken,
            firsts,
            loops,
            reach: Reach::default(),
            steps,
            is_field: false,
            is_sure: true,
        }
    }
}

/// The names of lists and matches are kept apart from those of fields, which they may share.
pub fn group_key(name: &str) -> String {
    format!("[{name}")
}

/// Whether a key of the scope is a name that a spec can spell.
pub fn is_plain(key: &str) -> bool {
    !key.starts_with(['[', '#'])
}

impl<'m> Lowerer<'m> {
    /// None if the name means nothing here.
    pub fn lookup(&mut self, route: &Route, span: Span, purpose: Purpose) -> Lowering<Option<Found>> {
        let is_own = self.here().declares.get(&route.root).is_some_and(|how| how.is_field);
        let found = match self.local(route, span, purpose)? {
            None if purpose != Purpose::Export && !is_own => self.context(route, span, purpose)?,
            found => found,
        };
        let Some(mut found) = found else { return Ok(None) };
        while let (true, Some(step @ (Step::Member(_) | Step::Len))) =
            (found.firsts.is_empty(), route.steps.get(found.taken))
        {
            let extent = self
                .only_def(&found)
                .and_then(|def| self.here().draft.def(def).extent)
                .filter(|_| found.steps.is_empty());
            let subject = Route::new(&route.root, &route.steps[..found.taken]);
            let value = self.step(Value { expr: found.expr, ty: found.ty }, step, None, &subject, span)?;
            match extent.filter(|_| *step == Step::Len) {
                Some((_, length)) => self.means(&value.expr, length),
                None => self.forget(&value.expr),
            }
            found = Found::plain(value, found.taken + 1);
        }
        Ok(Some(found))
    }

    /// The definition of a value that has just one, and is all of it.
    pub fn only_def(&self, found: &Found) -> Option<DefId> {
        let is_own = |def: DefId| {
            self.here().draft.def(def).value.as_ref().is_some_and(|(cell, _)| found.expr == Expr::Cell(*cell))
        };
        found.reach.defs.first().copied().filter(|&def| is_own(def))
    }

    fn local(&mut self, route: &Route, span: Span, purpose: Purpose) -> Lowering<Option<Found>> {
        let (work, open) = (self.here(), self.here().loops().to_vec());
        let named = self.named_in(|key| work.scope.get(key), route, &open);
        let (key, reach) = match named {
            Some(named) => named,
            None if route.root == "self" && !self.stack.is_empty() => {
                (route.root.clone(), Reach::only(self.whole()))
            }
            None => return Ok(None),
        };
        let mut found = self.among(&key, &reach, &open, route, None, span)?;
        if found.loops.is_empty() {
            found.is_sure = self.is_read(&found.reach, &Formula::TRUE);
            if !found.is_sure && purpose == Purpose::Read && !self.is_read(&found.reach, &self.asserted()) {
                self.warn_unread(&route.root, &found, span);
            }
        }
        if purpose != Purpose::Probe && found.steps.is_empty() {
            self.note_read(&found, route.steps.get(found.taken));
        }
        let term = self.term_of(&found, !open.starts_with(self.loops_of(&found.reach)));
        let known = self
            .only_def(&found)
            .and_then(|def| self.here().lets.get(&def))
            .filter(|_| found.is_sure)
            .cloned();
        self.means(&found.expr, known.as_ref().map_or(term, |known| known.term));
        found.expr = known.and_then(|known| known.constant).unwrap_or(found.expr);
        Ok(Some(found))
    }

    /// Picks between the field and the list or match of a name.
    pub fn named_in<'r>(
        &self,
        get: impl Fn(&str) -> Option<&'r Reach>,
        route: &Route,
        open: &[StatementId],
    ) -> Option<(String, Reach)> {
        let named = |key: String| {
            get(&key)
                .filter(|reach| !reach.defs.is_empty() || !reach.carried.is_empty())
                .map(|reach| (key, reach.clone()))
        };
        let (field, group) = (named(route.root.clone()), named(group_key(&route.root)));
        let latest = |named: &Option<(String, Reach)>| {
            named.as_ref()?.1.defs.last().map(|&def| (def, self.here().draft.def(def)))
        };
        let Some(((field_id, field_def), (group_id, group_def))) = latest(&field).zip(latest(&group)) else {
            return if group.is_some() && (field.is_none() || !route.steps.is_empty()) {
                group
            } else {
                field
            };
        };
        let draft = &self.here().draft;
        let is_named = group_def.kind.statements().is_some_and(|(id, _)| draft.site(id).name.is_some());
        let is_scalar = field_def
            .value
            .as_ref()
            .is_some_and(|(_, ty)| matches!(Kind::of(ty), Kind::Int | Kind::Bool | Kind::Float));
        let is_count = is_scalar && open.starts_with(&draft.branch(field_def.branch).loops);
        let is_group = match route.steps.first() {
            None | Some(Step::Member(_)) => false,
            Some(Step::Each | Step::Len) => {
                matches!(group_def.kind, DefKind::List(_)) && (is_count || (is_named && group_id > field_id))
            }
            Some(_) => is_named && group_id > field_id,
        };
        if is_group { group } else { field }
    }

    /// The loops around the latest definition.
    pub fn loops_of(&self, reach: &Reach) -> &[StatementId] {
        reach.defs.last().map_or(&[], |&def| &self.here().draft.branch_of_def(def).loops)
    }

    pub fn term_of(&mut self, found: &Found, is_past: bool) -> Term {
        let draft = &self.here().draft;
        let wire = |def| draft.def(def).kind.statements().and_then(|(id, _)| draft.field(id)?.wire.int());
        let domain = match found.reach.defs[..] {
            _ if found.ty == Type::Bool => values_of(&found.ty, &self.spec),
            [def] if found.steps.is_empty() && found.reach.carried.is_empty() => match draft.def(def).kind {
                DefKind::Parameter => values_of(&found.ty, &self.spec),
                _ => wire(def).map_or(Range::ALL, |int| int.range()),
            },
            _ => Range::ALL,
        };
        // A name that only earlier passes define has no definitions yet to tell it from others.
        let steps = if found.reach.defs.is_empty() {
            vec![Step::Member(format!("{:?}", found.expr))]
        } else {
            found.steps.clone()
        };
        self.version(
            Version { defs: found.reach.defs.clone(), carried: found.reach.carried.clone(), steps, is_past },
            domain,
        )
    }

    /// Whether the conditions that hold here, with `given`, show that one of the definitions was read.
    pub fn is_read(&self, reach: &Reach, given: &Formula) -> bool {
        let work = self.here();
        let read = || Formula::any(reach.defs.iter().map(|&def| work.draft.branch_of_def(def).guard.clone()));
        reach.certain || self.logic.implies(&work.guard().and(given), &read())
    }

    pub fn warn_unread(&mut self, name: &str, found: &Found, span: Span) {
        let counts_as = match Kind::of(&found.ty) {
            Kind::Int | Kind::Float => "0",
            Kind::Bool => "false",
            _ => "empty",
        };
        let message =
            format!("on some paths no `{name}` has been read here, and it then counts as {counts_as}");
        let hint = format!(
            "repeat the condition under which it is read, or give it a value first with `let {name} = ...`"
        );
        self.hinted(Code::MaybeUnread, span, message, hint);
    }

    fn note_read(&mut self, found: &Found, next: Option<&Step>) {
        for &def in &found.reach.defs {
            self.mention(def);
            let work = self.here_mut();
            work.draft.defs[def.0].read_whole |= next.is_none();
            if let (Some(reader), DefKind::Field(read) | DefKind::Let(read)) =
                (work.computing, work.draft.def(def).kind)
            {
                work.draft.dependencies.push((reader, read));
            }
        }
    }

    pub fn unknown_name(&mut self, name: &str, span: Span) -> Reported {
        let declared =
            self.stack.iter().rev().find_map(|&id| Some((id, self.work_on(id).declares.get(name)?.span)));
        let diagnostic = match declared {
            Some((id, later)) if Some(&id) == self.stack.last() => {
                let hint = "move it up; only the value after `=` or `default` can name a later field";
                Diagnostic::new(Code::UnknownName, span, format!("`{name}` is used before it is read"))
                    .related(later, "it is read here")
                    .hint(hint)
            }
            Some((id, later)) => {
                let (inner, outer) = (&self.here().draft.record.name, &self.work_on(id).draft.record.name);
                let message = format!("`{inner}` needs `{name}`, which `{outer}` has not read by then");
                Diagnostic::new(Code::MissingContext, span, message).related(later, "it is read here")
            }
            None if !self.gives_hints() => {
                Diagnostic::new(Code::UnknownName, span, format!("no field is called `{name}`"))
            }
            None => {
                let mut known = Vec::new();
                for &id in &self.stack {
                    for (name, _) in self.work_on(id).scope.iter() {
                        known.extend(is_plain(name).then_some(name));
                    }
                    known.extend(self.work_on(id).declares.keys().map(String::as_str));
                }
                let member = self
                    .spec
                    .enums
                    .iter()
                    .find(|known| known.members.iter().any(|member| member.name == name));
                let near = member.map(|known| format!("{}::{name}", known.name));
                let near = near.or_else(|| nearest(name, known).map(str::to_owned));
                let diagnostic =
                    Diagnostic::new(Code::UnknownName, span, format!("no field is called `{name}`"));
                Diagnostic { hint: near.map(|near| format!("did you mean `{near}`?")), ..diagnostic }
            }
        };
        self.report(diagnostic)
    }
}
