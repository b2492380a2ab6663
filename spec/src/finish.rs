//! The last passes, which fill in all that follows from the IR alone.
//!
//! A statement is numbered before those in it, so a forward scan sees a block's header first and a backward
//! scan sees its contents first.

mod cells;
mod entries;
mod facts;
mod followers;
mod guesses;
mod items;
mod lets;
mod marks;
mod nesting;
mod notes;
mod recursion;
mod shapes;
mod sizes;
mod tails;
mod views;
mod widths;

#[cfg(feature = "text")]
pub use guesses::{assigned_by, fills};

use crate::diagnostic::Diagnostic;
use crate::graph::Components;
use crate::ir::{Action, Expr, Field, RecordId, Spec, Statement, StatementKind, Wire};

/// Finds the types of cells and all sizes, and the mistakes that show in those. The spec may have others.
pub fn examine(spec: &mut Spec) -> Vec<Diagnostic> {
    widths::widen_cells(spec);
    let holds = nesting::held_records(spec);
    nesting::find_places(spec, &holds);
    let diagnostics = sizes::measure(spec, &holds);
    [
        recursion::examine(spec, &holds),
        entries::examine(spec, &holds),
        diagnostics,
        marks::examine(spec, &holds),
        views::examine(spec, &holds),
        facts::examine(spec),
    ]
    .concat()
}

/// Completes a spec that has been examined and has no mistake. For `follows`, see [`File`](crate::ast::File::follows).
pub fn complete(spec: &mut Spec, follows: bool) {
    for record in &mut spec.records {
        widths::strip_needless_fits(record);
        cells::find_reads(record);
        guesses::steer_branches(record);
    }
    tails::mark(spec);
    notes::number(spec);
    if follows {
        views::mark_skipped(spec);
        followers::tie(spec);
        for record in &mut spec.records {
            cells::find_reads(record);
            guesses::steer_branches(record);
        }
    }

    spec.records.iter_mut().for_each(lets::find_reader_only);
    spec.rereads = spec.records.iter().any(views::can_fail) || spec.compares_output();
    shapes::complete(spec);
}

/// Works out again what reading needs, after statements have moved.
#[cfg(feature = "text")]
pub fn refresh(spec: &mut Spec) {
    spec.records.iter_mut().for_each(cells::find_reads);
    shapes::complete(spec);
}

/// Updates each node after those that it leads to, and the nodes of a cycle until `update` changes none.
fn settle(edges: &[Vec<usize>], mut update: impl FnMut(usize) -> bool) {
    let components = Components::of(edges);
    for group in &components.groups {
        let is_cycle = components.is_cyclic(group[0], edges);
        while group.iter().rev().fold(false, |changed, &node| update(node) | changed) && is_cycle {}
    }
}

/// For each node, whether one of `roots` leads to it.
pub fn reached(edges: &[Vec<usize>], mut roots: Vec<usize>) -> Vec<bool> {
    let mut seen = vec![false; edges.len()];
    while let Some(node) = roots.pop() {
        if !std::mem::replace(&mut seen[node], true) {
            roots.extend(&edges[node]);
        }
    }
    seen
}

/// The record in a field or in its arrays, with its arguments.
pub fn record_in(statement: &Statement) -> Option<(RecordId, &[Expr])> {
    let StatementKind::Field(Field { wire, .. }) = &statement.kind else { return None };
    match wire.leaf() {
        Wire::Record(id, arguments) => Some((*id, arguments)),
        _ => None,
    }
}

/// Whether `test` holds for any part of an expression of the statement or of its actions.
pub fn evaluates(statement: &mut Statement, mut test: impl FnMut(&Expr) -> bool) -> bool {
    statement.kind.exprs_mut().into_iter().any(|expr| expr.any(&mut test))
        || statement.actions_mut().filter_map(Action::value_mut).any(|expr| expr.any(&mut test))
}

/// The numbers of the statements directly inside one.
pub fn children(statement: &Statement) -> impl Iterator<Item = usize> {
    let mut children = Vec::new();
    for block in statement.kind.blocks() {
        children.extend(block.iter().map(|id| id.0));
    }
    children.into_iter()
}
