//! `match`

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use crate::ast;
use crate::check::body::{Choice, Construct, Home, UseKind};
use crate::check::logic::{Formula, IntSet};
use crate::check::lower::Lowerer;
use crate::check::lower::value::Value;
use crate::check::report::{Lowering, Reported};
use crate::diagnostic::Code;
use crate::ir::{Arm, ArmTag, Constant, Expr, Patterns, Range, StatementId, Type};
use crate::source::Span;
use crate::types::{Kind, describe};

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
    ) -> Lowering<Construct> {
        let span = self.body[id].span;
        if name.is_none() {
            self.report.no_name(span, "this `match` needs a name", &format!("match {written}"), "body");
        }
        if written_arms.is_empty() {
            self.report.error(Code::Misplaced, span, "this `match` has no arms");
        }
        self.body[id].name = name.map(|name| name.text.clone());
        let subject = self.subject(written);
        let (mut taken, mut patterns) = (Taken::default(), Vec::new());
        for arm in written_arms {
            let lowered = subject
                .as_ref()
                .map_err(|_| Reported)
                .and_then(|subject| self.patterns(arm, subject, &mut taken));
            patterns.push(lowered);
        }
        let (mut conditions, has_arm) = self.arm_conditions(subject.as_ref().ok(), &patterns);
        if let (true, Some((otherwise, listed))) = (falls_back, conditions.split_last_mut()) {
            let reads = self.facts.logic.unknown();
            *otherwise = Formula::any([otherwise.clone(), reads.not()]);
            listed.iter_mut().for_each(|picked| *picked = picked.and(&reads));
        }
        let (mut arms, mut defined) = (Vec::new(), Vec::new());
        let (before, mut heaviest) = (self.body.weight, self.body.weight);
        for ((arm, patterns), condition) in written_arms.iter().zip(patterns).zip(&conditions) {
            let texts: Vec<_> =
                arm.patterns.iter().map(|pattern| self.declared.quote_pattern(pattern)).collect();
            let text = if texts.is_empty() { "else".to_owned() } else { texts.join(", ") };
            self.warn_if_never(condition, (arm.span, written_arms.len()), || {
                format!("the arm `{text}` is never taken")
            });
            let branch = self.body.new_branch(condition, Some(Home::Arm));
            let (body, changes) = self.block_in(branch, &arm.body);
            heaviest = heaviest.max(std::mem::replace(&mut self.body.weight, before));
            defined.push(changes);
            self.body[id].is_unknown |= patterns.is_err();
            let patterns = self.report.or_placeholder(patterns, Patterns::Else);
            arms.push(Arm { patterns, text, span: arm.span, body, tag: ArmTag::Check });
        }
        self.body.weight = heaviest;
        self.names.scope.join(defined);
        let Value { expr: subject, ty } = self.report.or_placeholder(subject, Value::int(Expr::int(0)));
        let labels = written_arms.iter().map(|arm| (arm.label.clone(), arm.doc.clone())).collect();
        let text = self.declared.quote(written);
        Ok(Construct::Match(Choice { subject, ty, text, arms, labels, has_arm, is_ref: false, falls_back }))
    }

    /// The subject as an integer, text or bytes, with the type that it is written in.
    fn subject(&mut self, written: &'m ast::Expr) -> Lowering<Value> {
        let value = self.value(written)?;
        let expr = match Kind::of(&value.ty) {
            Kind::Int | Kind::Bool => self.number(value.clone(), written)?,
            Kind::Raw | Kind::Unicode => value.expr.clone(),
            _ => {
                let message = format!("`{written}` is {}, which has no patterns", describe(&value.ty));
                let hint = "match an integer, an enum, text or bytes";
                return Err(self.report.hinted(Code::Mismatch, written.span, message, hint));
            }
        };
        self.facts.note_use(&mut self.body, &value.expr, UseKind::Tag);
        Ok(Value { expr, ty: value.ty })
    }

    fn patterns(&mut self, arm: &'m ast::Arm, subject: &Value, taken: &mut Taken) -> Lowering<Patterns> {
        if let Some(first) = taken.otherwise {
            return Err(self.report.twice(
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
            return Err(self.report.error(Code::Mismatch, written.span, "only integers have ranges"));
        }
        let Expr::Const(value) = self.converted(written, ty)? else {
            return Err(self.report.not_constant(written));
        };
        match taken.values.insert(value.clone(), written.span) {
            Some(first) => {
                Err(self.report.twice(&format!("{written} is matched twice"), written.span, first))
            }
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
            return Err(self.report.error(Code::OutOfRange, span, format!("the range `{pattern}` is empty")));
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
            return Err(self.report.twice(&format!("`{pattern}` is matched twice"), span, latest));
        }
        for range in &fresh {
            taken.ints.insert(range.min, (range.max, span));
        }
        Ok(fresh)
    }

    fn pattern_value(&mut self, written: &'m ast::Expr, ty: &Type) -> Lowering<i128> {
        let value = self.value(written)?;
        self.same_enum(&value.ty, ty, written.span)?;
        self.number(value, written)?.as_int().ok_or_else(|| self.report.not_constant(written))
    }

    /// When each arm is taken, and when any is.
    fn arm_conditions(
        &mut self,
        subject: Option<&Value>,
        arms: &[Lowering<Patterns>],
    ) -> (Vec<Formula>, Formula) {
        let Some(subject) = subject else {
            return (arms.iter().map(|_| self.facts.logic.unknown()).collect(), Formula::TRUE);
        };
        let (term, mut listed, mut conditions) =
            (self.facts.term(&self.body, &subject.expr), Vec::new(), Vec::new());
        for patterns in arms {
            let ranges = match patterns {
                Ok(Patterns::Ints(ranges)) => ranges.clone(),
                Ok(Patterns::Values(values)) => {
                    values.iter().map(|value| Range::only(self.facts.text_number(value))).collect()
                }
                Ok(Patterns::Else) => IntSet::union(listed.clone()).complement().0,
                Ok(Patterns::Readable) | Err(Reported) => {
                    conditions.push(self.facts.logic.unknown());
                    continue;
                }
            };
            listed.extend(&ranges);
            conditions.push(Formula::In(term, Rc::new(IntSet::union(ranges))));
        }
        (conditions, Formula::In(term, Rc::new(IntSet::union(listed))))
    }
}
