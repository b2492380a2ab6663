//! What follows from the records that a record holds: recursion, placed regions and what an entry may contain.

use super::{children, evaluates, reached, record_in, settle};
use crate::check::graph::Components;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Action, Block, Expr, Length, LoopKind, Record, Spec, Statement, StatementKind, Wire};
use crate::source::Span;

/// For each record, those in its fields.
pub fn held_records(spec: &Spec) -> Vec<Vec<usize>> {
    let held = |record: &Record| record.statements.iter().filter_map(record_in).map(|(id, _)| id.0).collect();
    spec.records.iter().map(held).collect()
}

pub fn examine(spec: &mut Spec, holds: &[Vec<usize>]) -> Vec<Diagnostic> {
    let components = Components::of(holds);
    for (id, record) in spec.records.iter_mut().enumerate() {
        record.recursive = components.is_cyclic(id, holds);
    }
    settle(holds, |id| {
        let placing = placing(spec, &spec.records[id]);
        let places = spec.records[id].body.iter().any(|statement| placing[statement.0]);
        std::mem::replace(&mut spec.records[id].places, places) != places
    });
    let mut diagnostics = endless_records(spec, holds);
    diagnostics.extend(misplaced_in_entries(spec, holds));
    diagnostics
}

/// For each statement, whether it is or holds an `at` whose offsets count as its own do.
pub fn placing(spec: &Spec, record: &Record) -> Vec<bool> {
    let mut placing = vec![false; record.statements.len()];
    for (id, statement) in record.statements.iter().enumerate().rev() {
        placing[id] = match &statement.kind {
            StatementKind::At(_) => true,
            StatementKind::Field(_) => record_in(statement).is_some_and(|(inner, _)| spec[inner].places),
            StatementKind::Within(region) if region.codec.is_some() => false,
            _ => children(statement).any(|child| placing[child]),
        };
    }
    placing
}

fn endless_records(spec: &Spec, holds: &[Vec<usize>]) -> Vec<Diagnostic> {
    let mut ends = vec![false; holds.len()];
    settle(holds, |id| {
        let record = &spec.records[id];
        let can_end = endless_field(record, &record.body, &ends).is_none();
        std::mem::replace(&mut ends[id], can_end) != can_end
    });
    // Following one such field from each record leads into the cycles, which alone are at fault.
    let fields: Vec<_> =
        spec.records.iter().map(|record| endless_field(record, &record.body, &ends)).collect();
    let next: Vec<_> =
        fields.iter().map(|field| Vec::from_iter(field.and_then(record_in).map(|(id, _)| id.0))).collect();
    let cycles = Components::of(&next);
    let firsts = cycles.groups.iter().filter_map(|group| group.iter().copied().min());
    let report = |id: usize| {
        let (name, field) = (&spec.records[id].name, fields[id]?);
        let message = match next[id][0] {
            inner if inner == id => format!("`{name}` always holds another `{name}`, so it never ends"),
            inner => format!(
                "`{name}` always holds itself, through `{}`, so it never ends",
                spec.records[inner].name
            ),
        };
        let hint = "put the field under an `if`, in a `match` arm or in a list that can be empty";
        Some(Diagnostic::new(Code::Infinite, field.span, message).hint(hint))
    };
    firsts.filter(|&id| cycles.is_cyclic(id, &next)).filter_map(report).collect()
}

/// If every path through the block reads a record that is not known to end, one such field.
fn endless_field<'r>(record: &'r Record, block: &Block, ends: &[bool]) -> Option<&'r Statement> {
    block.iter().map(|&id| &record[id]).find_map(|statement| match &statement.kind {
        StatementKind::Field(field) => always_holds(&field.wire).filter(|&id| !ends[id]).map(|_| statement),
        StatementKind::Loop(repeat) => {
            let always_runs = match &repeat.kind {
                LoopKind::Count { count, .. } => record.range_of(&count.value).min > 0,
                kind => matches!(kind, LoopKind::Until(_)),
            };
            always_runs.then(|| endless_field(record, &repeat.body, ends))?
        }
        kind => {
            let each = kind.blocks().into_iter().map(|block| endless_field(record, block, ends));
            each.collect::<Option<Vec<_>>>()?.first().copied()
        }
    })
}

fn always_holds(wire: &Wire) -> Option<usize> {
    match wire {
        Wire::Record(id, _) => Some(id.0),
        Wire::Array { element, length: length @ Length::Exact(_), .. } if length.constant() > Some(0) => {
            always_holds(element)
        }
        _ => None,
    }
}

/// An entry is read again from its bytes alone, so nothing in it may depend on where it stands.
fn misplaced_in_entries(spec: &mut Spec, holds: &[Vec<usize>]) -> Vec<Diagnostic> {
    let mut in_records: Vec<Option<(Span, &str)>> = vec![None; holds.len()];
    settle(holds, |id| {
        let record = &mut spec.records[id];
        let mut actions = record.before.iter_mut().chain(&mut record.after).filter_map(Action::value_mut);
        let measures_itself = actions.any(|expr| expr.any(&mut is_position));
        let mut found =
            record.statements.iter_mut().filter_map(|statement| bound_to_place(statement, &in_records));
        let found = found.next().or(measures_itself.then_some((record.span, POSITION)));
        std::mem::replace(&mut in_records[id], found).is_some() != found.is_some()
    });
    let mut diagnostics = Vec::new();
    for record in &mut spec.records {
        let inner: Vec<Vec<_>> =
            record.statements.iter().map(|statement| children(statement).collect()).collect();
        let is_entry = |&id: &usize| matches!(record.statements[id].kind, StatementKind::Shared(_));
        let in_entries =
            reached(&inner, (0..inner.len()).filter(is_entry).flat_map(|id| inner[id].clone()).collect());
        for (statement, _) in record.statements.iter_mut().zip(in_entries).filter(|(_, in_entry)| *in_entry) {
            let Some((span, what)) = bound_to_place(statement, &in_records) else { continue };
            let message = format!("an entry of a table with a `new` key cannot hold {what}");
            let diagnostic = Diagnostic::new(Code::Misplaced, statement.span, message)
                .hint("such an entry must mean the same wherever it is used; a table without `new` has no such rule");
            diagnostics.push(if span == statement.span {
                diagnostic
            } else {
                diagnostic.related(span, "it is here")
            });
        }
    }
    diagnostics
}

const POSITION: &str = "a position, a size or a checksum";

fn is_position(expr: &Expr) -> bool {
    matches!(expr, Expr::Position | Expr::Checksum { .. })
}

/// What makes a statement, or the record in it, depend on more than its own bytes.
fn bound_to_place(
    statement: &mut Statement,
    in_records: &[Option<(Span, &'static str)>],
) -> Option<(Span, &'static str)> {
    let uses_table = evaluates(statement, |expr| matches!(expr, Expr::Claim(..) | Expr::First(_)));
    let looks = evaluates(statement, |expr| matches!(expr, Expr::Look(..)));
    let measures = evaluates(statement, is_position);
    let what = match &statement.kind {
        StatementKind::At(_) => "an `at`",
        StatementKind::Align { .. } => "an `align`",
        StatementKind::Scope(..) => "a `scope`",
        StatementKind::Shared(_) => "another `ref`",
        StatementKind::Field(field) if !field.uses.is_empty() => "bytes that use a table",
        _ if uses_table => "a `once` or another `ref`",
        _ if looks => "a `peek` or a `remaining()`",
        _ if measures => POSITION,
        _ => return in_records[record_in(statement)?.0.0],
    };
    Some((statement.span, what))
}
