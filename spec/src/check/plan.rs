//! Joins a body with all that has been decided about it into a record of the IR.

mod duty;
mod role;

use super::body::{Body, Branching, Choice, Construct, Repeat, Statement};
use super::derive::Derivation;
use super::paths::{self, Paths};
use super::report::Diagnostics;
use super::shapes::{Shapes, Slots};
use crate::diagnostic::Code;
use crate::ir::{
    self, Block, Cell, Condition, Expr, If, Loop, Match, Record, RecordId, Size, StatementId, StatementKind,
};

/// All that has been decided about one record.
struct Planner<'p> {
    body: &'p Body,
    derived: &'p Derivation<'p>,
    shapes: &'p Shapes,
    slots: &'p Slots,
    paths: Paths,
}

pub fn plan(
    body: &Body,
    derived: &Derivation,
    shapes: &Shapes,
    id: RecordId,
    report: &mut Diagnostics,
) -> Record {
    let slots = &shapes.slots[id.0];
    let planner = Planner { body, derived, shapes, slots, paths: paths::paths(body, shapes, slots) };
    let mut record = body.record.clone();
    record.statements = body.ids().map(|id| planner.statement(id, &mut record.cells)).collect();
    planner.duties(&mut record);
    for id in body.ids() {
        if let Some(field) =
            body.field(id).filter(|field| field.derive && !derived.is_derived(id) && !body.broken)
        {
            let message = format!("`{}` cannot be derived", field.name);
            let hint = "it must be an integer, or an array of a given length, that its own record uses as a count, a size, an offset or a tag";
            report.hinted(Code::Unwritable, body[id].span, message, hint);
        }
        if let StatementKind::Shared(shared) = &record[id].kind
            && !derived.setting.contains_key(&id)
        {
            let message = format!("the key `{}` cannot be derived", shared.key.text);
            let hint = "the writer numbers the entries, so the key must be a field that leads to this `ref` whenever it is read";
            report.hinted(Code::Unwritable, body[id].span, message, hint);
        }
    }
    record
}

impl Planner<'_> {
    fn statement(&self, id: StatementId, cells: &mut [Cell]) -> ir::Statement {
        let Statement { kind, span, doc, before, after, .. } = &self.body[id];
        let kind = match kind {
            Construct::Field(field) => StatementKind::Field(self.field(id, field, &mut cells[field.cell.0])),
            Construct::If(Branching { condition, then, otherwise, .. }) => {
                self.branch(id, condition.clone(), then, otherwise)
            }
            Construct::Loop(repeat) => StatementKind::Loop(self.repeat(id, repeat)),
            Construct::Match(choice) => self.choice(id, choice),
            Construct::Ready(kind) => kind.clone(),
            // Such IR only serves to find more mistakes. It says that anything may be read here.
            Construct::Unknown(block) if block.is_empty() => {
                StatementKind::Unread { count: None, is_pool: false, text: String::new(), note: None }
            }
            Construct::Unknown(block) => {
                self.branch(id, Condition { test: Expr::Position, text: String::new() }, block, &Vec::new())
            }
        };
        let (path, doc, before, after) =
            (self.paths.own[id.0].clone(), doc.clone(), before.clone(), after.clone());
        ir::Statement { kind, span: *span, doc, path, size: Size::default(), before, after }
    }

    fn branch(
        &self,
        id: StatementId,
        condition: Condition,
        then: &Block,
        otherwise: &Block,
    ) -> StatementKind {
        let [then_only, otherwise_only] = self.slots.exclusive.get(&id).cloned().unwrap_or_default();
        let (then, otherwise, nulls) = (then.clone(), otherwise.clone(), Vec::new());
        StatementKind::If(If { condition, then, otherwise, then_only, otherwise_only, steer: None, nulls })
    }

    fn repeat(&self, id: StatementId, repeat: &Repeat) -> Loop {
        let is_free =
            !self.slots.lists.contains_key(&id) && !matches!(repeat.kind, ir::LoopKind::Count { .. });
        Loop {
            kind: repeat.kind.clone(),
            text: repeat.text.clone(),
            body: repeat.body.clone(),
            list: self.slots.lists.get(&id).copied(),
            items: None,
            iterations: None,
            pieces: self.body.loops[&id].pieces.clone().filter(|_| is_free),
            progress: repeat.progress,
            iteration_size: Size::default(),
            iteration_path: self.paths.iteration[id.0].clone(),
            each_before: self.body.loops[&id].each_before.clone(),
            each_after: self.body.loops[&id].each_after.clone(),
        }
    }

    fn choice(
        &self,
        id: StatementId,
        Choice { subject, text, arms, falls_back, .. }: &Choice,
    ) -> StatementKind {
        let Some(&union) = self.slots.unions.get(&id) else {
            // A keyed `ref` that stores nothing only claims its key.
            let (test, text) = (subject.operands()[0].clone(), format!("ref {text}"));
            return self.branch(id, Condition { test, text }, &arms[0].body, &Vec::new());
        };
        let (subject, text, arms) = (subject.clone(), text.clone(), arms.clone());
        let (slot, falls_back) = (self.slots.filled[&id], *falls_back);
        StatementKind::Match(Match { subject, text, slot, union, arms, tag: None, falls_back })
    }
}
