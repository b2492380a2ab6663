//! Reading that can fail and go on: `try` and `if readable()`.

use crate::ast;
use crate::check::body::{Branching, Choice, Construct, Home};
use crate::check::logic::Formula;
use crate::check::lower::Lowerer;
use crate::check::report::{Lowering, Reported};
use crate::diagnostic::Code;
use crate::ir::{Arm, ArmTag, Condition, Expr, Operation, Patterns, Range, StatementId};
use crate::source::Span;

impl<'m> Lowerer<'m> {
    pub fn alternatives(
        &mut self,
        id: StatementId,
        name: Option<&ast::Name>,
        written: &'m [ast::Arm],
    ) -> Lowering<Construct> {
        let span = self.body[id].span;
        if written.is_empty() {
            return Err(self.report.error(Code::Misplaced, span, "this `try` has no arms"));
        }
        if self.spec.keeps_derived {
            self.refuse_plain(span);
        }
        let picked = self.facts.logic.term(Range { min: 0, max: written.len() as i128 - 1 });
        let (mut arms, mut defined) = (Vec::new(), Vec::new());
        let (before, mut heaviest) = (self.body.weight, self.body.weight);
        for (place, arm) in (0..).zip(written) {
            let branch = self.body.new_branch(&Formula::between(picked, place, place), Some(Home::Arm));
            let (body, changes) = self.block_in(branch, &arm.body);
            self.refuse_unsettled(id);
            heaviest = heaviest.max(std::mem::replace(&mut self.body.weight, before));
            defined.push(changes);
            let text = arm.label.as_ref().map(|label| label.text.clone()).unwrap_or_default();
            arms.push(Arm { patterns: Patterns::Readable, text, span: arm.span, body, tag: ArmTag::Met });
        }
        self.body.weight = heaviest;
        self.names.scope.join(defined);
        let labels = written.iter().map(|arm| (arm.label.clone(), arm.doc.clone())).collect();
        self.body[id].name = name.map(|name| name.text.clone());
        Ok(Construct::Match(Choice::implicit(Expr::int(0), "try".into(), arms, labels)))
    }

    pub fn choice_or_else(
        &mut self,
        id: StatementId,
        subject: &'m ast::Expr,
        name: Option<&ast::Name>,
        arms: &'m [ast::Arm],
    ) -> Lowering<Construct> {
        let (span, choice) = (self.body[id].span, self.choice(id, subject, name, arms, true));
        self.refuse_unsettled(id);
        if self.spec.keeps_derived {
            return Err(self.refuse_plain(span));
        }
        if arms.last().is_some_and(|arm| !arm.patterns.is_empty()) {
            let message = "this `try match` has nothing to fall back on";
            let hint = "add an `else` arm, or remove `try`";
            return Err(self.report.hinted(Code::Misplaced, span, message, hint));
        }
        choice
    }

    fn refuse_plain(&mut self, span: Span) -> Reported {
        let message = "in a `plain` format, JSON would not say which arm of this `try` it holds";
        self.report.hinted(Code::Misplaced, span, message, "use `if readable():`")
    }

    pub fn if_readable(&mut self, id: StatementId, body: &'m [ast::Statement]) -> Construct {
        let holds = self.facts.logic.unknown();
        // There the value shows derived fields too, and the writer goes by that where the block is absent.
        self.body.granted.extend(self.spec.keeps_derived.then(|| holds.clone()));
        let (then, otherwise) = self.either(&holds, body, &[]);
        self.refuse_unsettled(id);
        let condition =
            Condition { test: Expr::Apply(Operation::Readable, Vec::new()), text: "readable()".into() };
        Construct::If(Branching { condition, then, otherwise, holds, tested: Vec::new() })
    }

    /// Whether a block reads must be known at its end.
    fn refuse_unsettled(&mut self, trial: StatementId) {
        let mut waiting = self.names.waiting.fields.iter().flatten();
        if let Some(span) = waiting.find(|waiting| waiting.field > trial).map(|waiting| waiting.value.span) {
            let message = "this field is computed from what follows the block that is tried";
            let hint = "move the field out of the block, or what it needs into it";
            self.report.hinted(Code::Misplaced, span, message, hint);
        }
    }
}
