//! `switch-on`: a `match` with an arm for each type that the cases have.

use std::collections::{HashMap, HashSet};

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
        let is_pattern = |key: &Term| matches!(key.kind, Kind::Int(_) | Kind::Text(_) | Kind::Bytes(_));
        let (mut cases, mut patterns) = (Vec::new(), HashSet::new());
        for (key, form) in &reading.cases {
            let key = key.as_ref().map(|key| self.simplify(key)).transpose()?;
            let is_new = match key.as_ref().filter(|key| is_pattern(key)) {
                Some(key) => patterns.insert((format!("{:?}", key.kind), key.ty.clone())),
                None => cases.iter().all(|(known, _)| *known != key),
            };
            cases.extend(is_new.then_some((key, form)));
        }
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
        if let ([_], false) = (&types[..], *self.program[id].ty.leaf() == Ty::Switch(id)) {
            if has_holes {
                let picks_any = self.lowered(&choice.picks(|_| true))?;
                self.here.out.push(at.assert(picks_any));
            }
            return self.alternatives(choice, self.program.name(id), read);
        }
        let (mut arms, mut families) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        choice
            .cases
            .iter()
            .for_each(|case| families.entry(case.1.ty.family()).or_default().push(case.clone()));
        for ty in &types {
            let Some(cases) = families.remove(&ty.family()) else { continue };
            let (name, alike) =
                (self.case_name(id, ty), Choice { cases, subject: choice.subject.clone(), ..*choice });
            let (mut body, ()) = self.block(|this| this.alternatives(&alike, &name, read))?;
            body.push(at.define(&format!("_has_{name}"), at.truth(true)));
            let mut patterns = Vec::new();
            for key in alike
                .cases
                .iter()
                .map(|(key, _)| key.as_ref())
                .collect::<Option<Vec<_>>>()
                .unwrap_or_default()
            {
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

    /// Cases that all give one type, as branches that read one field.
    fn alternatives(
        &mut self,
        choice: &Choice,
        name: &str,
        read: &dyn Fn(&mut Self, &Form, &str) -> Result<()>,
    ) -> Result<()> {
        let mut forms: Vec<&Form> = Vec::new();
        // The last form is read without a test, so it must be that of the case `_`.
        for (_, form) in choice.cases.iter().rev() {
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
