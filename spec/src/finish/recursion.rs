//! Records that hold themselves.

use crate::diagnostic::{Code, Diagnostic};
use crate::graph::{Components, settle};
use crate::ir::{Block, Length, LoopKind, Record, Spec, Statement, StatementKind, Wire};

/// Sets [`Record::recursive`], and reports the records that never end.
pub fn examine(spec: &mut Spec, holds: &[Vec<usize>]) -> Vec<Diagnostic> {
    let components = Components::of(holds);
    for (id, record) in spec.records.iter_mut().enumerate() {
        record.recursive = components.is_cyclic(id, holds);
    }
    endless_records(spec, holds)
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
    let next: Vec<_> = fields
        .iter()
        .map(|field| Vec::from_iter(field.and_then(Statement::held).map(|(id, _)| id.0)))
        .collect();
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
