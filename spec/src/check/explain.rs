//! What becomes of each field, in words.

use super::body::{Field, Given, Use, UseKind};
use super::derive::{Derivation, Question};
use super::logic::Formula;
use super::lower::Lowered;
use super::shapes::Slots;
use crate::index::{FieldFacts, Storage};
use crate::ir::{
    Bits, Block, Condition, Expr, IntEncoding, Patterns, Record, Spec, StatementId, StatementKind, Wire,
    Within,
};

struct Explainer<'e> {
    lowered: &'e Lowered,
    derived: &'e Derivation<'e>,
    slots: &'e Slots,
    record: &'e Record,
    /// What must hold where the walk has come to.
    conditions: Vec<String>,
    found: &'e mut Vec<FieldFacts>,
}

pub fn explain(lowered: &Lowered, derived: &[Derivation], slots: &[Slots], spec: &Spec) -> Vec<FieldFacts> {
    let mut found = Vec::new();
    for (id, record) in
        spec.records.iter().enumerate().filter(|(id, _)| lowered.first_instances[*id].0 == *id)
    {
        let (derived, slots, conditions) = (&derived[id], &slots[id], Vec::new());
        Explainer { lowered, derived, slots, record, conditions, found: &mut found }
            .block(&record.body, Some(0));
    }
    found.sort_by_key(|field| field.span);
    found
}

/// The opposite of a condition, in its own words where that is simple.
fn negated(Condition { test, text }: &Condition) -> String {
    let opposites = [("==", "!="), ("!=", "=="), (">=", "<"), ("<=", ">"), (">", "<="), ("<", ">=")];
    let is_simple = matches!(test, Expr::Binary(op, ..) if op.compares()) && !text.contains(['(', '&', '|']);
    let flipped = opposites.into_iter().find_map(|(op, opposite)| {
        let (left, right) = text.split_once(&format!(" {op} ")).filter(|_| is_simple)?;
        Some(format!("{left} {opposite} {right}"))
    });
    flipped.unwrap_or_else(|| format!("!({text})"))
}

impl Explainer<'_> {
    fn block(&mut self, block: &Block, mut offset: Option<u64>) {
        for &id in block {
            self.statement(id, offset);
            offset =
                offset.zip(self.record[id].size.fixed()).and_then(|(offset, size)| offset.checked_add(size));
        }
    }

    fn under(&mut self, condition: String, block: &Block, offset: Option<u64>) {
        self.conditions.push(condition);
        self.block(block, offset);
        self.conditions.pop();
    }

    fn statement(&mut self, id: StatementId, offset: Option<u64>) {
        match &self.record[id].kind {
            StatementKind::Field(_) => self.field(id, offset),
            StatementKind::If(branch) if !branch.condition.text.is_empty() => {
                self.under(branch.condition.text.clone(), &branch.then, offset);
                self.under(negated(&branch.condition), &branch.otherwise, offset);
            }
            StatementKind::Match(choice) => {
                for arm in &choice.arms {
                    let picks = if arm.patterns == Patterns::Else { "anything else" } else { &arm.text };
                    self.under(format!("{} is {picks}", choice.text), &arm.body, offset);
                }
            }
            StatementKind::Bits(Bits { container: Some(_), body, .. }) => {
                body.iter().for_each(|&id| self.statement(id, offset))
            }
            StatementKind::Within(Within { codec: None, body, .. }) | StatementKind::Scope(_, body) => {
                self.block(body, offset)
            }
            other => other.blocks().into_iter().for_each(|block| self.block(block, None)),
        }
    }

    fn field(&mut self, id: StatementId, offset: Option<u64>) {
        let (statement, Some(field)) = (&self.record[id], self.derived.body.field(id)) else { return };
        let bits = match field.wire {
            Wire::Int(int) | Wire::Bool(int) | Wire::Enum(_, int) if int.encoding == IntEncoding::Bits => {
                Some(int.bits)
            }
            _ => None,
        };
        self.found.push(FieldFacts {
            span: statement.span,
            record: self.record.name.clone(),
            name: field.name.clone(),
            ty: field.text.clone(),
            size: statement.size,
            bits,
            offset,
            conditions: self.conditions.clone(),
            slot: self.slots.filled.get(&id).map(|&slot| (self.slots.shape[id.0], slot)),
            storage: self.storage(id, field),
        });
    }

    fn storage(&self, id: StatementId, field: &Field) -> Storage {
        let (body, value) = (self.derived.body, field.value_text.as_deref().unwrap_or_default());
        match field.given {
            Given::Nothing if self.derived.is_derived(id) => {
                let mut sources: Vec<_> =
                    self.derived.setters[id.0].iter().map(|&place| self.amount(&body.uses[place])).collect();
                sources.dedup();
                Storage::Derived(sources.join(", or "))
            }
            Given::Nothing => Storage::Stored(self.why_stored(id, field)),
            Given::Discarded => Storage::Computed("nothing: only the reader looks at it".to_owned()),
            _ if self.derived.is_stored(id) => Storage::Stored(format!("only where it is not `{value}`")),
            _ => Storage::Computed(format!("`{value}`")),
        }
    }

    /// What a use makes of a field.
    fn amount(&self, known: &Use) -> String {
        let path = known.statement.map(|id| &self.record[id].path.pattern).filter(|path| !path.is_empty());
        let subject = |other: &str| path.map_or(other.to_owned(), |path| format!("`{path}`"));
        let region =
            path.map_or("a region".to_owned(), |path| format!("the region that starts with `{path}`"));
        match known.kind {
            UseKind::Length(_) => format!("the length of {}", subject("an array")),
            UseKind::Count => format!("the number of items in {}", subject("a loop")),
            UseKind::Size => format!("the size of {region}"),
            UseKind::DecodedSize => format!("the decoded size of {region}"),
            UseKind::Offset => format!("the offset of {}", subject("a block")),
            UseKind::Tag => format!("the arm of {}", subject("a `match`")),
            UseKind::Key => "the number of an entry in a table".to_owned(),
            UseKind::Export(_) => format!("its use in the record that holds `{}`", self.record.name),
        }
    }

    fn why_stored(&self, id: StatementId, field: &Field) -> String {
        let (body, logic, def) = (self.derived.body, &self.lowered.logic, field.def);
        let is_own = |place: &usize| body.uses[*place].linear.target.steps.is_empty();
        let uses: Vec<_> = body.def(def).uses.iter().copied().filter(is_own).collect();
        let inner: Vec<_> =
            uses.iter().copied().filter(|&place| body.uses[place].statement.is_some()).collect();
        let Some(first) = inner.first().or(uses.first()).map(|&place| &body.uses[place]) else {
            return if body.def(def).mentions.is_empty() {
                "it is no count, size, offset or tag".to_owned()
            } else {
                "expressions read it, but not as a count, size, offset or tag that can be solved for it"
                    .to_owned()
            };
        };
        let question = Question { body, derived: self.derived, logic, def, is_own: true };
        let is_always = || {
            logic.implies(
                &body.branch_of(id).guard,
                &Formula::any(inner.iter().map(|&place| question.claim(place))),
            )
        };
        let obstacle = match () {
            () if field.keep => {
                "it is marked `keep`, uses a table, or is taken from its record's value by an expression"
            }
            () if inner.is_empty() => {
                return format!(
                    "the records that hold `{}` read it, but not always as a count, size, offset or tag",
                    self.record.name
                );
            }
            () if !question.is_known(first) => "that stores nothing to count",
            () if !is_always() => "only on some paths",
            () if !question.fits(first) => {
                "not for each of its values, or not in a way that the writer can set"
            }
            () => "not in every instance of this record, or too late for a field of its type",
        };
        format!("it is {}, but {obstacle}", self.amount(first))
    }
}
