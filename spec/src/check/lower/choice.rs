//! `match`

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::{Lowerer, Lowering, Reported, Value};
use crate::ast;
use crate::check::draft::{Choice, Home, UseKind};
use crate::check::logic::{Formula, IntSet};
use crate::check::types::{Kind, describe};
use crate::diagnostic::Code;
use crate::ir::{
    Arm, ArmTag, Constant, Expr, Match, Patterns, Range, StatementId, StatementKind, Type, UnionId,
};
use crate::source::Span;

/// The patterns of the arms so far.
#[derive(Default)]
struct Taken {
    /// Ranges that do not overlap, by their least value.
    ints: BTreeMap<i128, (i128, Span)>,
    values: HashMap<Constant, Span>,
    otherwise: Option<Span>,
}

impl<'m> Lowerer<'m> {
    pub fn choice(
        &mut self,
        id: StatementId,
        written: &'m ast::Expr,
        name: Option<&ast::Name>,
        written_arms: &'m [ast::Arm],
        falls_back: bool,
    ) -> Lowering<StatementKind> {
        let span = self.here().draft.record[id].span;
        if name.is_none() {
            self.hinted(
                Code::NoName,
                span,
                "this `match` needs a name",
                format!("write `match {written} as NAME`"),
            );
        }
        if written_arms.is_empty() {
            self.error(Code::Misplaced, span, "this `match` has no arms");
        }
        self.draft().sites[id.0].name = name.map(|name| name.text.clone());
        let subject = self.subject(written);
        let (mut taken, mut patterns) = (Taken::default(), Vec::new());
        for arm in written_arms {
            let lowered = subject
                .as_ref()
                .map_err(|_| Reported)
                .and_then(|subject| self.patterns(arm, subject, &mut taken));
            patterns.push(lowered);
        }
        let mut conditions = self.arm_conditions(id, subject.as_ref().ok(), &patterns);
        if let (true, Some((otherwise, listed))) = (falls_back, conditions.split_last_mut()) {
            let reads = self.logic.unknown();
            *otherwise = Formula::any([otherwise.clone(), reads.not()]);
            listed.iter_mut().for_each(|picked| *picked = picked.and(&reads));
        }
        let (mut arms, mut defined) = (Vec::new(), Vec::new());
        let (before, mut heaviest) = (self.here().weight, self.here().weight);
        for ((arm, patterns), condition) in written_arms.iter().zip(patterns).zip(&conditions) {
            let texts: Vec<_> = arm.patterns.iter().map(|pattern| self.quote_pattern(pattern)).collect();
            let text = if texts.is_empty() { "else".to_owned() } else { texts.join(", ") };
            self.warn_if_never(condition, arm.span, || format!("the arm `{text}` is never taken"));
            let branch = self.new_branch(condition, Some(Home::Arm));
            let (body, changes) = self.block_in(branch, &arm.body);
            heaviest = heaviest.max(std::mem::replace(&mut self.here_mut().weight, before));
            defined.push(changes);
            arms.push(patterns.map(|patterns| Arm {
                patterns,
                text,
                span: arm.span,
                body,
                tag: ArmTag::Check,
            }));
        }
        self.here_mut().weight = heaviest;
        self.here_mut().scope.join(defined);
        let (Value { expr: subject, ty }, arms) = (subject?, arms.into_iter().collect::<Lowering<_>>()?);
        let labels = written_arms.iter().map(|arm| (arm.label.clone(), arm.doc.clone())).collect();
        self.draft().sites[id.0].choice = Some(Choice { ty, arms: labels });
        Ok(StatementKind::Match(Match {
            subject,
            text: self.quote(written),
            slot: 0,
            union: UnionId(0),
            arms,
            tag: None,
            falls_back,
        }))
    }

    /// The subject as an integer, text or bytes, with the type that it is written in.
    fn subject(&mut self, written: &'m ast::Expr) -> Lowering<Value> {
        let value = self.value(written)?;
        let expr = match Kind::of(&value.ty) {
            Kind::Int | Kind::Bool => self.number(value.clone(), written)?,
            Kind::Raw | Kind::Unicode => value.expr.clone(),
            _ => {
                let message = format!("`{written}` is {}, which has no patterns", describe(&value.ty));
                return Err(self.hinted(
                    Code::Mismatch,
                    written.span,
                    message,
                    "match an integer, an enum, text or bytes",
                ));
            }
        };
        self.note_use(&value.expr, UseKind::Tag);
        Ok(Value { expr, ty: value.ty })
    }

    fn patterns(&mut self, arm: &'m ast::Arm, subject: &Value, taken: &mut Taken) -> Lowering<Patterns> {
        if let Some(first) = taken.otherwise {
            return Err(self.twice(
                "`else` must be the last arm, and there can be only one",
                arm.span,
                first,
            ));
        }
        if arm.patterns.is_empty() {
            taken.otherwise = Some(arm.span);
            return Ok(Patterns::Else);
        }
        if matches!(Kind::of(&subject.ty), Kind::Raw | Kind::Unicode) {
            let values =
                self.all(&arm.patterns, |this, pattern| this.text_pattern(pattern, &subject.ty, taken));
            return values.map(Patterns::Values);
        }
        let ranges =
            self.all(&arm.patterns, |this, pattern| this.int_pattern(pattern, &subject.ty, taken))?;
        Ok(Patterns::Ints(ranges.concat()))
    }

    fn text_pattern(
        &mut self,
        pattern: &'m ast::Pattern,
        ty: &Type,
        taken: &mut Taken,
    ) -> Lowering<Constant> {
        let written = &pattern.first;
        if pattern.last.is_some() {
            return Err(self.error(Code::Mismatch, written.span, "only integers have ranges"));
        }
        let Expr::Const(value) = self.converted(written, ty)? else { return Err(self.not_constant(written)) };
        match taken.values.insert(value.clone(), written.span) {
            Some(first) => Err(self.twice(&format!("{written} is matched twice"), written.span, first)),
            None => Ok(value),
        }
    }

    /// The values of a pattern that no earlier one has.
    fn int_pattern(
        &mut self,
        pattern: &'m ast::Pattern,
        ty: &Type,
        taken: &mut Taken,
    ) -> Lowering<Vec<Range>> {
        let (min, span) = (self.pattern_value(&pattern.first, ty)?, pattern.first.span);
        let max = pattern.last.as_ref().map_or(Ok(min), |last| self.pattern_value(last, ty))?;
        if max < min {
            return Err(self.error(Code::OutOfRange, span, format!("the range `{pattern}` is empty")));
        }
        let (mut earlier, mut latest) = (Vec::new(), None);
        for (&start, &(end, place)) in taken.ints.range(..=max).rev() {
            if end < min {
                break;
            }
            latest = latest.or(Some(place));
            earlier.push(Range { min: start, max: end });
        }
        let fresh = IntSet::of(Range { min, max }).intersect(&IntSet::union(earlier).complement()).0;
        if let (true, Some(latest)) = (fresh.is_empty(), latest) {
            return Err(self.twice(&format!("`{pattern}` is matched twice"), span, latest));
        }
        for range in &fresh {
            taken.ints.insert(range.min, (range.max, span));
        }
        Ok(fresh)
    }

    fn pattern_value(&mut self, written: &'m ast::Expr, ty: &Type) -> Lowering<i128> {
        let value = self.value(written)?;
        self.same_enum(&value.ty, ty, written.span)?;
        self.number(value, written)?.as_int().ok_or_else(|| self.not_constant(written))
    }

    fn arm_conditions(
        &mut self,
        id: StatementId,
        subject: Option<&Value>,
        arms: &[Lowering<Patterns>],
    ) -> Vec<Formula> {
        let Some(subject) = subject else { return arms.iter().map(|_| self.logic.unknown()).collect() };
        let (term, mut listed, mut conditions) = (self.term(&subject.expr), Vec::new(), Vec::new());
        for patterns in arms {
            let ranges = match patterns {
                Ok(Patterns::Ints(ranges)) => ranges.clone(),
                Ok(Patterns::Values(values)) => {
                    values.iter().map(|value| Range::only(self.text_number(value))).collect()
                }
                Ok(Patterns::Else) => IntSet::union(listed.clone()).complement().0,
                Ok(Patterns::Readable) | Err(Reported) => {
                    conditions.push(self.logic.unknown());
                    continue;
                }
            };
            listed.extend(&ranges);
            conditions.push(Formula::In(term, Rc::new(IntSet::union(ranges))));
        }
        self.draft().sites[id.0].condition = Formula::In(term, Rc::new(IntSet::union(listed)));
        conditions
    }
}
