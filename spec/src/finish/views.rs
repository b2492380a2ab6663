//! The writer skips `if reading()`, so nothing that it does may rest on such a block.

use std::collections::HashSet;

use super::lets;
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::{reached, reversed};
use crate::ir::{
    Action, CellId, Condition, Expr, Field, If, Progress, Record, Spec, Statement, StatementKind, Wire,
};

/// For each record, the cells that have other values in the writer than in the reader.
type Unknown = Vec<HashSet<CellId>>;

pub fn examine(spec: &mut Spec, holds: &[Vec<usize>]) -> Vec<Diagnostic> {
    let inside: Vec<_> = spec.records.iter().map(inside_views).collect();
    if !inside.iter().flatten().any(|&is_inside| is_inside) {
        return Vec::new();
    }
    let mut unknown: Unknown = vec![HashSet::new(); inside.len()];
    while (0..inside.len()).fold(false, |grew, id| spread(spec, id, &inside[id], &mut unknown) | grew) {}
    let users = (0..holds.len()).filter(|&id| spec.records[id].statements.iter_mut().any(touches_table));
    let uses_tables = reached(&reversed(holds), users.collect());
    free_loops(spec, holds);
    let mut diagnostics = Vec::new();
    for (id, record) in spec.records.iter().enumerate() {
        for (statement, &is_inside) in record.statements.iter().zip(&inside[id]) {
            let mut statement = statement.clone();
            let refuse = |span, message: &str| Diagnostic::new(Code::Unwritable, span, message);
            if !is_inside {
                if let Some(reads) = in_place(record, &statement) {
                    let message =
                        "the writer skips `if reading()`, so this cannot take bytes where it stands";
                    let hint = "put it under `at position()` to look ahead";
                    diagnostics.push(refuse(reads.span, message).hint(hint));
                }
                if let Some(name) = first_unknown(spec, record, &mut statement, &unknown[id]) {
                    let message =
                        format!("`{name}` comes from under `if reading()`, so the writer does not know it");
                    diagnostics.push(refuse(statement.span, &message));
                }
            } else if touches_table(&mut statement)
                || statement.held().is_some_and(|(inner, _)| uses_tables[inner.0])
            {
                let message = "the writer skips `if reading()`, so this cannot use a table";
                diagnostics.push(refuse(statement.span, message));
            }
        }
    }
    diagnostics
}

/// Lets a pass be empty if a view in it may read, which only the reader would take for progress.
fn free_loops(spec: &mut Spec, holds: &[Vec<usize>]) {
    let viewers = (0..holds.len()).filter(|&id| can_fail(&spec.records[id]));
    let has_view = reached(&reversed(holds), viewers.collect());
    for (record, _) in spec.records.iter_mut().zip(&has_view).filter(|(_, has_view)| **has_view) {
        let mut may_view = vec![false; record.statements.len()];
        for (place, statement) in record.statements.iter_mut().enumerate().rev() {
            may_view[place] = matches!(statement.kind, StatementKind::ReadOnly(_))
                || statement.held().is_some_and(|(inner, _)| has_view[inner.0])
                || statement.children().any(|child| may_view[child]);
            let free = |progress: &mut Progress| {
                if may_view[place] && *progress == Progress::Anywhere {
                    *progress = Progress::Free;
                }
            };
            match &mut statement.kind {
                StatementKind::Loop(repeat) => free(&mut repeat.progress),
                StatementKind::Field(field) => {
                    let mut wire = &mut field.wire;
                    while let Wire::Array { element, progress, .. } = wire {
                        free(progress);
                        wire = element;
                    }
                }
                _ => {}
            }
        }
    }
}

/// Whether reading can fail under an `if reading()` of this record.
pub fn can_fail(record: &Record) -> bool {
    let inside = record.statements.iter().zip(inside_views(record)).filter(|(_, is_inside)| *is_inside);
    inside.into_iter().any(|(statement, _)| match &statement.kind {
        StatementKind::If(If { condition: Condition { test: value, .. }, .. })
        | StatementKind::Field(Field { wire: Wire::Computed(value), .. })
        | StatementKind::Let { value, .. } => lets::can_fail(record, value),
        StatementKind::ReadOnly(_) => false,
        _ => true,
    })
}

/// Sets [`Slot::watched`](crate::ir::Slot::watched).
pub fn mark_skipped(spec: &mut Spec) {
    let mut skipped = Vec::new();
    for record in &spec.records {
        let is_read = |statement: &Statement| matches!(&statement.kind, StatementKind::Field(field) if !matches!(field.wire, Wire::Computed(_)));
        let all = record.statements.iter().zip(spec.current_shapes(record)).zip(inside_views(record));
        for ((statement, shape), _) in all.filter(|(_, is_inside)| *is_inside) {
            let inner = statement.kind.blocks().into_iter().flat_map(|block| record.nested_in(block));
            let reads = inner.map(|id| &record[id]).chain([statement]).any(is_read);
            skipped.extend(slot_of(statement).filter(|_| reads).map(|slot| (shape, slot)));
        }
    }
    skipped.into_iter().for_each(|(shape, slot)| spec[shape].slots[slot].watched = true);
}

/// The slot that a statement fills.
pub fn slot_of(statement: &Statement) -> Option<usize> {
    match &statement.kind {
        StatementKind::Field(field) => field.role.slot().or(field.shown),
        StatementKind::Loop(repeat) => repeat.list.map(|list| list.slot),
        StatementKind::Match(choice) => Some(choice.slot),
        _ => None,
    }
}

pub fn inside_views(record: &Record) -> Vec<bool> {
    record.inside(|kind| matches!(kind, StatementKind::ReadOnly(_)))
}

fn touches_table(statement: &mut Statement) -> bool {
    matches!(statement.kind, StatementKind::Shared(_) | StatementKind::Remember { .. })
        || statement.evaluates(&mut Expr::uses_table)
}

/// The first statement of a view that can move the cursor.
fn in_place<'r>(record: &'r Record, view: &Statement) -> Option<&'r Statement> {
    let StatementKind::ReadOnly(block) = &view.kind else { return None };
    block.iter().map(|&id| &record[id]).find(|inner| inner.size.fixed() != Some(0))
}

/// The name of a part of an expression that the writer does not know.
fn unknown_part(spec: &Spec, record: &Record, whole: &Expr, unknown: &HashSet<CellId>) -> Option<String> {
    let mut found = None;
    whole.any(&mut |part| {
        found = match part {
            Expr::Cell(cell) if unknown.contains(cell) => Some(record[*cell].name.clone()),
            Expr::Member { shape, name, .. } => {
                spec[*shape].slots.iter().find(|slot| slot.shown && slot.name == *name).map(|_| name.clone())
            }
            _ => None,
        };
        found.is_some()
    });
    found
}

/// Such a value may be named and handed to a record, where it is zero or empty, but nothing more.
fn first_unknown(
    spec: &Spec,
    record: &Record,
    statement: &mut Statement,
    unknown: &HashSet<CellId>,
) -> Option<String> {
    let arguments = statement.held().map_or(Vec::new(), |(_, arguments)| arguments.to_vec());
    let is_let = matches!(statement.kind, StatementKind::Let { .. });
    let mut layouts: Vec<_> = statement.kind.layout_cells().into_iter().map(Expr::Cell).collect();
    let mut used = statement.kind.exprs_mut();
    used.extend(&mut layouts);
    for argument in &arguments {
        used.iter().rposition(|expr| **expr == *argument).map(|place| used.remove(place));
    }
    used.into_iter().filter(|_| !is_let).find_map(|expr| unknown_part(spec, record, expr, unknown))
}

/// Finds more unknown cells, by what one record does. Returns whether there were any.
fn spread(spec: &Spec, id: usize, inside: &[bool], unknown: &mut Unknown) -> bool {
    let (record, mut found) = (&spec.records[id], Vec::new());
    let is_unknown = |expr: &Expr| unknown_part(spec, record, expr, &unknown[id]).is_some();
    let assigned = |action: &Action, is_inside: bool| match action {
        Action::Assign(cell, value) | Action::Push(cell, value) if is_inside || is_unknown(value) => {
            Some((id, *cell))
        }
        _ => None,
    };
    found.extend(record.before.iter().chain(&record.after).filter_map(|action| assigned(action, false)));
    for (statement, &is_inside) in record.statements.iter().zip(inside) {
        found.extend(statement.actions().filter_map(|action| assigned(action, is_inside)));
        match (&statement.kind, statement.held()) {
            (StatementKind::Let { cell, value, .. }, _) if is_inside || is_unknown(value) => {
                found.push((id, *cell))
            }
            (StatementKind::Field(field), held) => {
                found.extend(is_inside.then_some((id, field.cell)));
                let Some((inner, arguments)) = held else { continue };
                let imports = field.imports.iter().filter(|import| {
                    is_inside || unknown[inner.0].contains(&spec[inner].exports[import.export])
                });
                found.extend(imports.map(|import| (id, import.cell)));
                let given = spec[inner]
                    .inputs
                    .iter()
                    .zip(arguments)
                    .filter(|(_, argument)| !is_inside && is_unknown(argument));
                found.extend(given.map(|(input, _)| (inner.0, input.cell)));
            }
            _ => {}
        }
    }
    found.into_iter().fold(false, |grew, (record, cell)| unknown[record].insert(cell) | grew)
}
