//! `switch-on`: a `match` with an arm for each type that the cases have.

use super::need::Stream;
use super::record::Record;
use crate::ast::{BinaryOp, Block, ExprKind, Pattern, StatementKind};
use crate::ksy::Result;
use crate::ksy::model::{MemberId, Size};
use crate::ksy::term::{Form, Kind, Layout, Reading, Term, Ty};
use crate::ksy::typing::any_of;

/// A switch whose subject is simple and whose keys are constants that differ.
struct Choice<'r> {
    id: MemberId,
    reading: &'r Reading,
    subject: Term,
    cases: Vec<(Option<Term>, &'r Form)>,
}

impl Choice<'_> {
    /// Whether one of the cases for which `test` holds is picked.
    fn picks(&self, test: impl Fn(&Form) -> bool) -> Term {
        let keys = self.cases.iter().filter(|(_, form)| test(form)).filter_map(|(key, _)| key.clone());
        let tests: Vec<_> =
            keys.map(|key| self.subject.clone().binary(BinaryOp::Eq, key, Ty::Bool)).collect();
        any_of(&tests, self.subject.span)
    }
}

impl Record<'_, '_> {
    /// Reads one item, and then runs `after` if a case was picked.
    pub fn cases(
        &mut self,
        id: MemberId,
        reading: &Reading,
        stream: &Term,
        after: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some(subject) = &reading.subject else {
            self.single(id, reading, &reading.cases[0].1, self.program.name(id), stream)?;
            return after(self);
        };
        let choice = self.choice_of(id, reading, subject)?;
        let is_absent = reading.is_partial() && !reading.repeats();
        let picks_any = if is_absent { choice.picks(|_| true) } else { subject.truth(true) };
        self.when(&picks_any, |this| {
            // One region around all the cases lets its size be derived.
            let is_alike = |form: &Form| matches!(form.layout, Layout::User(_) | Layout::Bytes);
            if !matches!(reading.extent.size, Size::Unsized) && reading.forms().all(is_alike) {
                let classes: Vec<_> = reading.forms().filter_map(Form::class).collect();
                this.region(reading, &reading.extent, &classes, |this, region| {
                    this.arms(&choice, &|this, form, name| this.content(id, reading, form, name, region))
                })?;
            } else {
                this.arms(&choice, &|this, form, name| this.single(id, reading, form, name, stream))?;
            }
            after(this)
        })
    }

    fn choice_of<'r>(&mut self, id: MemberId, reading: &'r Reading, subject: &Term) -> Result<Choice<'r>> {
        self.keep_fields_of(subject);
        let mut subject = self.simplify(subject)?;
        let mut cases = Vec::new();
        for (key, form) in &reading.cases {
            let key = key.as_ref().map(|key| self.simplify(key)).transpose()?;
            if cases.iter().all(|(known, _)| *known != key) {
                cases.push((key, form));
            }
        }
        let is_pattern = |key: &Term| matches!(key.kind, Kind::Int(_) | Kind::Text(_) | Kind::Bytes(_));
        if matches!(subject.ty, Ty::Float(_)) || !cases.iter().flat_map(|(key, _)| key).all(is_pattern) {
            let mut place = Term::int(-1, subject.span);
            for (number, key) in cases
                .iter_mut()
                .filter_map(|(key, _)| key.as_mut())
                .enumerate()
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
            {
                let test = subject.clone().binary(BinaryOp::Eq, key.clone(), Ty::Bool);
                *key = Term::int(number as i128, key.span);
                place = test.choose(key.clone(), place);
            }
            subject = place;
        }
        let value = self.lowered(&subject)?;
        let value = if matches!(value.kind, ExprKind::Name(_)) { value } else { self.pin("subject", value) };
        subject.kind = Kind::Local(value.to_string());
        Ok(Choice { id, reading, subject, cases })
    }

    fn arms(&mut self, choice: &Choice, read: &dyn Fn(&mut Self, &Form, &str) -> Result<()>) -> Result<()> {
        let (at, id) = (self.at(), choice.id);
        let has_holes = choice.reading.is_partial() && choice.reading.repeats();
        let types = self.program.variants(id);
        if let ([ty], false) = (&types[..], *self.program[id].ty.leaf() == Ty::Switch(id)) {
            if has_holes {
                let picks_any = self.lowered(&choice.picks(|_| true))?;
                self.here.out.push(at.assert(picks_any));
            }
            return self.alternatives(choice, ty, self.program.name(id), read);
        }
        let mut arms = Vec::new();
        for ty in &types {
            let keys: Vec<_> = choice
                .cases
                .iter()
                .filter(|(_, form)| form.ty.is_like(ty))
                .map(|(key, _)| key.as_ref())
                .collect();
            if keys.is_empty() {
                continue;
            }
            let name = self.case_name(id, ty);
            let (mut body, ()) = self.block(|this| this.alternatives(choice, ty, &name, read))?;
            body.push(at.define(&format!("_has_{name}"), at.truth(true)));
            let mut patterns = Vec::new();
            for key in keys.into_iter().collect::<Option<Vec<_>>>().unwrap_or_default() {
                patterns.push(Pattern { first: self.lowered(key)?, last: None });
            }
            arms.push(at.arm(patterns, &self.names.label(ty), body));
        }
        if has_holes {
            arms.push(at.arm(Vec::new(), "none", Block::new()));
        }
        arms.sort_by_key(|arm| arm.patterns.is_empty());
        let subject = self.lowered(&choice.subject)?;
        self.push(StatementKind::Match { subject, name: Some(at.name(self.program.name(id))), arms });
        self.document(id);
        Ok(())
    }

    /// The cases that give one type, as branches that read one field.
    fn alternatives(
        &mut self,
        choice: &Choice,
        ty: &Ty,
        name: &str,
        read: &dyn Fn(&mut Self, &Form, &str) -> Result<()>,
    ) -> Result<()> {
        let mut forms: Vec<&Form> = Vec::new();
        // The last form is read without a test, so it must be that of the case `_`.
        for (_, form) in choice.cases.iter().rev().filter(|(_, form)| form.ty.is_like(ty)) {
            if !forms.contains(form) {
                forms.push(form);
            }
        }
        let mut chain = None;
        for form in forms {
            let (block, ()) = self.block(|this| read(this, form, name))?;
            chain = Some(match chain {
                Some(rest) => {
                    self.at().branch(self.lowered(&choice.picks(|other| other == form))?, block, rest)
                }
                None => block,
            });
        }
        self.here.out.extend(chain.unwrap_or_default());
        Ok(())
    }

    /// An item that takes all of its region.
    pub fn content(
        &mut self,
        id: MemberId,
        reading: &Reading,
        form: &Form,
        name: &str,
        region: &Stream,
    ) -> Result<()> {
        let at = self.at();
        let ty = match form.layout {
            Layout::User(class) => self.object(class, form, &reading.parent, region)?,
            _ => at.array(at.ty("byte"), crate::ast::Length::ToEnd, None),
        };
        self.field(id, ty, name);
        Ok(())
    }
}
