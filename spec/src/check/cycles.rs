//! Computed fields that depend on one another.

use super::body::{Body, Covered, Field, Given};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::Components;
use crate::ir::StatementId;

pub fn among_computed_fields(body: &Body) -> Vec<Diagnostic> {
    let is_deferred = |id: &usize| body.settled.contains_key(&StatementId(*id));
    let mut edges = vec![Vec::new(); body.statements.len()];
    for (reader, read) in &body.dependencies {
        edges[reader.0].push(read.0);
    }
    for sum in &body.sums {
        let Some(own) = sum.field else { continue };
        let covered = sum.statements.start..sum.statements.end.min(body.statements.len());
        let is_given = |field: &Field| !matches!(field.given, Given::Nothing | Given::Discarded);
        let is_computed = |id: &usize| body.field(StatementId(*id)).is_some_and(is_given);
        let space = body.statements.get(covered.start).map(|first| first.space);
        edges[own.0].extend(
            covered
                .filter(|id| *id != own.0 && Some(body.statements[*id].space) == space)
                .filter(is_computed),
        );
    }
    let components = Components::of(&edges);
    // Without a field that waits for later ones, a cycle is just a loop that carries a value.
    let cycles = components.groups.iter().filter(|group| components.is_cyclic(group[0], &edges));
    let diagnostics = cycles.filter_map(|group| {
        let first = StatementId(group.iter().copied().filter(is_deferred).min()?);
        let name = body.field(first).map(|field| format!("`{}`", field.name)).filter(|name| name != "``");
        let message = format!("the value of {} depends on itself", name.as_deref().unwrap_or("this field"));
        let diagnostic = Diagnostic::new(Code::Cycle, body[first].span, message)
            .hint("only a checksum can cover its own field");
        let others = group.iter().map(|&id| StatementId(id)).filter(|&id| id != first);
        Some(others.fold(diagnostic, |diagnostic, id| diagnostic.related(body[id].span, "through this")))
    });
    diagnostics.chain(body.sums.iter().filter_map(|sum| among_passes(body, sum))).collect()
}

/// A checksum in a loop that covers the whole loop, so that each pass's value depends on the others'.
fn among_passes(body: &Body, sum: &Covered) -> Option<Diagnostic> {
    let own = sum.field.filter(|own| sum.statements.contains(&own.0))?;
    let outlasted = body.branch_of(own).loops.get(body.branch(body.settled.get(&own)?.0).loops.len()..)?;
    let is_covered = |id: &StatementId| sum.statements.contains(&id.0) && body[*id].space == body[own].space;
    outlasted.iter().any(is_covered).then(|| {
        let message = "this checksum covers those of the loop's other passes";
        Diagnostic::new(Code::Cycle, body[own].span, message).hint(
            "to cover one pass, name its fields, as in `crc32(first..=last)`, or make the pass a record",
        )
    })
}
