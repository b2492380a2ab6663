//! What a name means at the current point.

mod access;
mod column;
mod context;
mod export;
mod member;
mod merge;
mod property;

use super::Lowerer;
use super::facts::Doubt;
use super::names::named_in;
use super::value::{Found, Value};
use crate::check::body::{AccessPath, DefKind, Field, Given, Step};
use crate::check::logic::{Formula, Term};
use crate::check::report::{Lowering, Reported};
use crate::check::scope::{Key, ReachingDefs};
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::ir::{self, StatementId};
use crate::source::Span;
use crate::types::Kind;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Read,
    /// To learn its type only.
    Probe,
    /// For the record around this one, at this one's end.
    Export,
}

impl<'m> Lowerer<'m> {
    /// None if the name means nothing here.
    pub fn lookup(&mut self, path: &AccessPath, span: Span, purpose: Purpose) -> Lowering<Option<Found>> {
        let is_own = self.names.declares.get(&path.root).is_some_and(|how| how.is_field);
        let found = match self.local(path, span, purpose)? {
            None if purpose != Purpose::Export && !is_own => self.context(path, span, purpose)?,
            found => found,
        };
        let Some(mut found) = found else { return Ok(None) };
        while let (true, Some(step @ (Step::Member(_) | Step::Len))) =
            (found.firsts.is_empty(), path.steps.get(found.taken))
        {
            let extent = self
                .body
                .only_def(&found)
                .and_then(|def| self.body.def(def).extent)
                .filter(|_| found.steps.is_empty());
            let subject = AccessPath::new(&path.root, &path.steps[..found.taken]);
            let value = self.step(Value { expr: found.expr, ty: found.ty }, step, None, &subject, span)?;
            match extent.filter(|_| *step == Step::Len) {
                Some((_, length)) => self.facts.means(&value.expr, length),
                None => self.facts.forget(&value.expr),
            }
            found = Found::plain(value, found.taken + 1);
        }
        Ok(Some(found))
    }

    fn local(&mut self, path: &AccessPath, span: Span, purpose: Purpose) -> Lowering<Option<Found>> {
        let open = self.body.open_loops().to_vec();
        let named = named_in(&self.body, |key| self.names.scope.get(key), path, &open);
        let (key, reach) = match named {
            Some(named) => named,
            None if path.root == "self" && !self.instances.stack.is_empty() => {
                (Key::value(&path.root), ReachingDefs::only(self.whole()))
            }
            None => return Ok(None),
        };
        let mut found = self.among(&key, &reach, &open, path, None, span)?;
        if found.loops.is_empty() {
            found.is_sure = self.facts.is_read(&self.body, &found.reach, &Formula::TRUE);
            if !found.is_sure
                && purpose == Purpose::Read
                && !self.facts.is_read(&self.body, &found.reach, &self.facts.asserted(&self.body))
            {
                self.warn_unread(&path.root, &found, None, span);
            }
        }
        if purpose != Purpose::Probe && found.steps.is_empty() {
            self.note_read(&found, path.steps.get(found.taken), span)?;
        }
        let term = self.facts.term_of(
            &self.body,
            self.spec,
            &found,
            !open.starts_with(self.body.loops_of(&found.reach)),
        );
        let known = self
            .body
            .only_def(&found)
            .and_then(|def| self.facts.lets.get(&def))
            .filter(|_| found.is_sure)
            .cloned();
        self.facts.means(&found.expr, known.as_ref().map_or(term, |known| known.term));
        found.expr = known.and_then(|known| known.constant).unwrap_or(found.expr);
        Ok(Some(found))
    }

    /// The warning waits for the end of the record, as a later statement may read the name for later iterations.
    pub fn warn_unread(
        &mut self,
        name: &str,
        found: &Found,
        picked: Option<(StatementId, Term)>,
        span: Span,
    ) {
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
        self.facts.doubts.push(Doubt {
            defs: found.reach.defs.clone(),
            name: name.to_owned(),
            given: self.facts.guard(&self.body).and(&self.facts.asserted(&self.body)),
            loops: self.body.open_loops().to_vec(),
            picked,
            warning: Diagnostic::new(Code::MaybeUnread, span, message).hint(hint),
        });
    }

    fn note_read(&mut self, found: &Found, next: Option<&Step>, span: Span) -> Lowering<()> {
        for &def in &found.reach.defs {
            if let DefKind::Field(id) = self.body.def(def).kind
                && let Some(Field { name, wire: ir::Wire::Run { .. }, given: Given::Deferred { .. }, .. }) =
                    self.body.field(id)
            {
                let message =
                    format!("the writer computes the bytes `{name}` later, so no expression can use them");
                return Err(self.report.error(Code::Unwritable, span, message));
            }
            self.facts.mention(&mut self.body, def);
            self.body.defs[def.0].read_whole |= next.is_none();
            if let (Some(reader), DefKind::Field(read) | DefKind::Let(read)) =
                (self.body.computing, self.body.def(def).kind)
            {
                self.body.dependencies.push((reader, read));
            }
        }
        Ok(())
    }

    pub fn unknown_name(&mut self, name: &str, span: Span) -> Reported {
        let declared = self.open_records().enumerate().find_map(|(depth, (body, names))| {
            Some((depth, &body.record.name, names.declares.get(name)?.span))
        });
        let unknown = Diagnostic::new(Code::UnknownName, span, format!("no field is called `{name}`"));
        let diagnostic = match declared {
            Some((0, _, later)) => {
                Diagnostic { message: format!("`{name}` is used before it is read"), ..unknown }
                    .related(later, "it is read here")
                    .hint("move it up; only the value after `=` or `default` can name a later field")
            }
            Some((_, outer, later)) => {
                let inner = &self.body.record.name;
                let message = format!("`{inner}` needs `{name}`, which `{outer}` has not read by then");
                Diagnostic::new(Code::MissingContext, span, message).related(later, "it is read here")
            }
            None if !self.report.gives_hints() => unknown,
            None if self.instances.may_be_context(name) => return Reported,
            None => {
                let known = self.open_records().flat_map(|(_, names)| {
                    names
                        .scope
                        .iter()
                        .filter_map(|(key, _)| key.of_value())
                        .chain(names.declares.keys().map(String::as_str))
                });
                let known = known.chain(self.spec.constants.iter().map(|constant| &*constant.name));
                let lists_it = |known: &&ir::Enum| known.members.iter().any(|member| member.name == name);
                let near =
                    self.spec.enums.iter().find(lists_it).map(|known| format!("{}::{name}", known.name));
                let near = near.or_else(|| nearest(name, known).map(str::to_owned));
                self.body.doubted.extend(near.clone());
                unknown.suggest(name, near.as_deref())
            }
        };
        self.report.add(diagnostic)
    }
}
