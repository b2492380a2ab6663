//! Computed fields that depend on one another.

use super::draft::{Covered, Draft};
use super::graph::Components;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Role, StatementId};

pub fn among_computed_fields(draft: &Draft) -> Vec<Diagnostic> {
    let role = |id: usize| draft.field(StatementId(id)).map(|field| &field.role);
    let is_deferred = |id: &usize| matches!(role(*id), Some(Role::Deferred { .. }));
    let mut edges = vec![Vec::new(); draft.sites.len()];
    for (reader, read) in &draft.dependencies {
        edges[reader.0].push(read.0);
    }
    for sum in &draft.sums {
        let Some(own) = sum.field else { continue };
        let covered = sum.statements.start..sum.statements.end.min(draft.sites.len());
        let is_computed = |id: &usize| {
            matches!(role(*id), Some(Role::Deferred { .. } | Role::Computed(_) | Role::Default(..)))
        };
        let space = draft.sites.get(covered.start).map(|first| first.space);
        edges[own.0].extend(
            covered.filter(|id| *id != own.0 && Some(draft.sites[*id].space) == space).filter(is_computed),
        );
    }
    let components = Components::of(&edges);
    // Without a field that waits for later ones, a cycle is just a loop that carries a value.
    let cycles = components.groups.iter().filter(|group| components.is_cyclic(group[0], &edges));
    let diagnostics = cycles.filter_map(|group| {
        let first = StatementId(group.iter().copied().filter(is_deferred).min()?);
        let name = draft.field(first).map(|field| format!("`{}`", field.name)).filter(|name| name != "``");
        let message = format!("the value of {} depends on itself", name.as_deref().unwrap_or("this field"));
        let diagnostic = Diagnostic::new(Code::Cycle, draft.record[first].span, message)
            .hint("only a checksum can cover its own field");
        let others = group.iter().map(|&id| StatementId(id)).filter(|&id| id != first);
        Some(
            others
                .fold(diagnostic, |diagnostic, id| diagnostic.related(draft.record[id].span, "through this")),
        )
    });
    diagnostics.chain(draft.sums.iter().filter_map(|sum| among_passes(draft, sum))).collect()
}

/// A checksum in a loop that covers the whole loop, so that each pass's value depends on the others'.
fn among_passes(draft: &Draft, sum: &Covered) -> Option<Diagnostic> {
    let own = sum.field.filter(|own| sum.statements.contains(&own.0))?;
    let is_deferred = matches!(draft.field(own)?.role, Role::Deferred { .. });
    let outlasted = draft.branch_of(own).loops.get(draft.branch(draft.site(own).settled_in).loops.len()..)?;
    let is_covered =
        |id: &StatementId| sum.statements.contains(&id.0) && draft.site(*id).space == draft.site(own).space;
    (is_deferred && outlasted.iter().any(is_covered)).then(|| {
        Diagnostic::new(
            Code::Cycle,
            draft.record[own].span,
            "this checksum covers those of the loop's other passes",
        )
        .hint("to cover one pass, name its fields, as in `crc32(first..=last)`, or make the pass a record")
    })
}
