//! An entry of a table is read again from its bytes alone, so nothing in it may depend on where it stands.

use crate::diagnostic::{Code, Diagnostic};
use crate::graph::settle;
use crate::ir::{Action, Expr, Spec, Statement, StatementKind};
use crate::source::Span;

pub fn examine(spec: &mut Spec, holds: &[Vec<usize>]) -> Vec<Diagnostic> {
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
        let in_entries = record.inside(|kind| matches!(kind, StatementKind::Shared(_)));
        for (statement, _) in record.statements.iter_mut().zip(in_entries).filter(|(_, in_entry)| *in_entry) {
            let Some((span, what)) = bound_to_place(statement, &in_records) else { continue };
            let message = format!("an entry of a table with a `new` key cannot hold {what}");
            let diagnostic = Diagnostic::new(Code::Misplaced, statement.span, message)
                .hint("such an entry must mean the same wherever it is used; a table without `new` has no such rule");
            let is_here = span == statement.span;
            diagnostics.push(if is_here { diagnostic } else { diagnostic.related(span, "it is here") });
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
    let uses_table = statement.evaluates(&mut Expr::uses_table);
    let looks = statement.evaluates(&mut |expr| matches!(expr, Expr::Lookahead(..)));
    let measures = statement.evaluates(&mut is_position);
    let what = match &statement.kind {
        StatementKind::At(_) => "an `at`",
        StatementKind::Align { .. } => "an `align`",
        StatementKind::Mark(_) => "a `mark`",
        StatementKind::Remember { .. } => "a `let` into a table",
        StatementKind::Within(region) if region.codec.as_ref().is_some_and(|codec| codec.is_piece()) => {
            "a `piece`"
        }
        StatementKind::Scope(..) => "a `scope`",
        StatementKind::Shared(_) => "another `ref`",
        StatementKind::Field(field) if !field.uses.is_empty() => "bytes that use a table",
        _ if uses_table => "a `once` or another `ref`",
        _ if looks => "a `peek` or a `remaining()`",
        _ if measures => POSITION,
        _ => return in_records[statement.held()?.0.0],
    };
    Some((statement.span, what))
}
