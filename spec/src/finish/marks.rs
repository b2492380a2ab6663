//! Offsets that count from a mark, which may come after them.

use crate::diagnostic::{Code, Diagnostic};
use crate::graph::{reached, reversed};
use crate::ir::{Action, CellId, Expr, Field, Function, Record, Spec, Statement, StatementKind};

/// Finds the records that are read ahead for their marks. That reading cannot know the offsets, so nothing may rest on one.
pub fn examine(spec: &mut Spec, holds: &[Vec<usize>]) -> Vec<Diagnostic> {
    let fields: Vec<Vec<(CellId, String)>> = spec.records.iter().map(offsets_of).collect();
    if fields.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let holders = reversed(holds);
    let holding =
        |test: &dyn Fn(usize) -> bool| reached(&holders, (0..holds.len()).filter(|&id| test(id)).collect());
    let is_mark = |statement: &Statement| matches!(statement.kind, StatementKind::Mark(_));
    let has_mark = holding(&|id| spec.records[id].statements.iter().any(is_mark));
    let has_offset = holding(&|id| !fields[id].is_empty());

    let mut diagnostics = Vec::new();
    for (id, record) in spec.records.iter_mut().enumerate() {
        record.scouts = has_mark[id] && has_offset[id];
        let is_offset = |expr: &Expr| match expr {
            Expr::Cell(cell) => fields[id].iter().any(|(own, _)| own == cell),
            Expr::Member { shape, name, .. } => {
                let of = spec.shapes.get(shape.0).map(|shape| &fields[shape.record.0]);
                of.is_some_and(|of| of.iter().any(|(_, own)| own == name))
            }
            _ => false,
        };
        let message = "no expression can read an offset that counts from a mark";
        let hint = "to read what an offset leads to, leave out `from` and write `at`";
        let refusal = |span| Diagnostic::new(Code::Unwritable, span, message).hint(hint);
        let exported = record.exports.iter().map(|&cell| Expr::Cell(cell));
        let mut handed_on =
            exported.chain(record.after.iter_mut().filter_map(Action::value_mut).map(|value| value.clone()));
        diagnostics.extend(handed_on.any(|value| is_offset(&value)).then(|| refusal(record.span)));
        for statement in &mut record.statements {
            // Each length is met just before the mention that it excuses.
            let mut is_length = false;
            let mut reads = |expr: &Expr| {
                let is_excused =
                    std::mem::replace(&mut is_length, matches!(expr, Expr::Call(Function::Len, _)));
                is_offset(expr) && !is_excused
            };
            diagnostics.extend(statement.evaluates(&mut reads).then(|| refusal(statement.span)));
        }
    }
    diagnostics
}

fn offsets_of(record: &Record) -> Vec<(CellId, String)> {
    let offset = |statement: &Statement| match &statement.kind {
        StatementKind::Field(Field { wire, cell, name, .. }) => {
            wire.relative().map(|_| (*cell, name.clone()))
        }
        _ => None,
    };
    record.statements.iter().filter_map(offset).collect()
}
