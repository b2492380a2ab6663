//! Reading that can fail and go on: `try` and `if readable()`.

use crate::ast;
use crate::check::draft::{Choice, Home};
use crate::check::logic::Formula;
use crate::check::lower::{Lowerer, Lowering, Reported};
use crate::diagnostic::Code;
use crate::ir::{
    Arm, ArmTag, Condition, Expr, If, Match, Operation, Patterns, Prim, Range, StatementId, StatementKind,
    Type, UnionId,
};
use crate::source::Span;

impl<'m> Lowerer<'m> {
    pub fn alternatives(
        &mut self,
        id: StatementId,
        name: Option<&ast::Name>,
        written: &'m [ast::Arm],
    ) -> Lowering<StatementKind> {
        let span = self.here().draft.record[id].span;
        if written.is_empty() {
            return Err(self.error(Code::Misplaced, span, "this `try` has no arms"));
        }
        if self.module.files[0].plain {
            self.refuse_plain(span);
        }
        let picked = self.logic.term(Range { min: 0, max: written.len() as i128 - 1 });
        let (mut arms, mut defined) = (Vec::new(), Vec::new());
        let (before, mut heaviest) = (self.here().weight, self.here().weight);
        for (place, arm) in (0..).zip(written) {
            let branch = self.new_branch(&Formula::between(picked, place, place), Some(Home::Arm));
            let (body, changes) = self.block_in(branch, &arm.body);
            self.refuse_unsettled(id);
            heaviest = heaviest.max(std::mem::replace(&mut self.here_mut().weight, before));
            defined.push(changes);
            let text = arm.label.as_ref().map(|label| label.text.clone()).unwrap_or_default();
            arms.push(Arm { patterns: Patterns::Readable, text, span: arm.span, body, tag: ArmTag::Met });
        }
        self.here_mut().weight = heaviest;
        self.here_mut().scope.join(defined);
        let labels = written.iter().map(|arm| (arm.label.clone(), arm.doc.clone())).collect();
        let site = &mut self.draft().sites[id.0];
        site.name = name.map(|name| name.text.clone());
        site.choice = Some(Choice { ty: Type::Int(Prim::U8), arms: labels });
        let (subject, text) = (Expr::int(0), "try".to_owned());
        Ok(StatementKind::Match(Match {
            subject,
            text,
            slot: 0,
            union: UnionId(0),
            arms,
            tag: None,
            falls_back: false,
        }))
    }

    pub fn choice_or_else(
        &mut self,
        id: StatementId,
        subject: &'m ast::Expr,
        name: Option<&ast::Name>,
        arms: &'m [ast::Arm],
    ) -> Lowering<StatementKind> {
        let (span, choice) = (self.here().draft.record[id].span, self.choice(id, subject, name, arms, true));
        self.refuse_unsettled(id);
        if self.module.files[0].plain {
            return Err(self.refuse_plain(span));
        }
        if arms.last().is_some_and(|arm| !arm.patterns.is_empty()) {
            let message = "this `try match` has nothing to fall back on";
            return Err(self.hinted(Code::Misplaced, span, message, "add an `else` arm, or remove `try`"));
        }
        choice
    }

    fn refuse_plain(&mut self, span: Span) -> Reported {
        let message = "in a `plain` format, JSON would not say which arm of this `try` it holds";
        self.hinted(Code::Misplaced, span, message, "use `if readable():`")
    }

    pub fn if_readable(&mut self, id: StatementId, body: &'m [ast::Statement]) -> StatementKind {
        let reads = self.logic.unknown();
        let blocks = self.either(id, &reads, body, &[]);
        self.refuse_unsettled(id);
        let test = Expr::Apply(Operation::Readable, Vec::new());
        StatementKind::If(If::new(Condition { test, text: "readable()".into() }, blocks))
    }

    /// Whether a block reads must be known at its end.
    fn refuse_unsettled(&mut self, trial: StatementId) {
        if let Some(span) = self.first_waiting_after(trial) {
            let message = "this field is computed from what follows the block that is tried";
            self.hinted(
                Code::Misplaced,
                span,
                message,
                "move the field out of the block, or what it needs into it",
            );
        }
    }
}
