//! Integer types for cells that hold whatever is assigned to them.

use crate::ir::{
    Action, BinaryOp, CellId, Expr, LoopKind, Prim, Range, Record, RecordId, Role, Spec, Statement,
    StatementKind, Type, Wire,
};
use crate::types::{in_cell, list_of};

/// Integers that go into a cell.
struct Flow {
    to: (RecordId, CellId),
    /// The record whose cells `values` reads.
    from: RecordId,
    values: Values,
}

enum Values {
    Of(Expr),
    Counter { start: Expr, count: Expr },
}

/// Types only grow, and there are few, so each flow is looked at a few times for each cell that it reads.
pub fn widen_cells(spec: &mut Spec) {
    let mut flows = Vec::new();
    for id in 0..spec.records.len() {
        add_flows(spec, RecordId(id), &mut flows);
    }
    let mut readers: Vec<_> =
        spec.records.iter().map(|record| vec![Vec::new(); record.cells.len()]).collect();
    for (index, flow) in flows.iter().enumerate() {
        let cells = match &flow.values {
            Values::Of(expr) => expr.cells(),
            Values::Counter { start, count } => [start.cells(), count.cells()].concat(),
        };
        cells.into_iter().for_each(|cell| readers[flow.from.0][cell.0].push(index));
    }
    let mut waiting: std::collections::VecDeque<_> = (0..flows.len()).collect();
    while let Some(index) = waiting.pop_front() {
        let (record, cell) = flows[index].to;
        if let Some(wider) = widened(spec, &flows[index]) {
            spec[record][cell].ty = wider;
            waiting.extend(&readers[record.0][cell.0]);
        }
    }
}

fn add_flows(spec: &mut Spec, id: RecordId, flows: &mut Vec<Flow>) {
    let mut flow = |to, from, values| flows.push(Flow { to, from, values });
    spec[id].visit_actions(&mut |action| {
        if let Action::Assign(cell, value) | Action::Push(cell, value) = action {
            flow((id, *cell), id, Values::Of(value.clone()));
        }
    });
    for statement in &spec[id].statements {
        match (&statement.kind, statement.held()) {
            (StatementKind::Let { cell, value, .. }, _) => flow((id, *cell), id, Values::Of(value.clone())),
            (StatementKind::Loop(repeat), _) => {
                if let LoopKind::Count { count, counter, start } = &repeat.kind {
                    let values = Values::Counter { start: start.clone(), count: count.value.clone() };
                    flow((id, *counter), id, values);
                }
            }
            (StatementKind::Field(field), Some((inner, arguments))) => {
                for (input, argument) in spec[inner].inputs.iter().zip(arguments).filter(|(i, _)| !i.declared)
                {
                    flow((inner, input.cell), id, Values::Of(argument.clone()));
                }
                for import in &field.imports {
                    let exported = Expr::Cell(spec[inner].exports[import.export]);
                    flow((id, import.cell), inner, Values::Of(exported));
                }
            }
            _ => {}
        }
    }
}

/// The type that the flow's cell needs, if it is not the one it has.
fn widened(spec: &Spec, flow: &Flow) -> Option<Type> {
    let (ty, from) = (&spec[flow.to.0][flow.to.1].ty, &spec[flow.from]);
    let held = innermost(ty, spec)?;
    let range = match &flow.values {
        Values::Counter { start, count } => counter_range(from, start, count),
        Values::Of(expr) => match (from.type_of(expr), innermost(&from.type_of(expr), spec)?) {
            (_, Prim::U128) => {
                return (!held.signed && held != Prim::U128).then(|| with_integer(ty, Prim::U128));
            }
            (Type::Int(_), _) => from.range_of(expr),
            (_, element) => element.range(),
        },
    };
    let needs_more = held != Prim::U128 && !held.range().covers(range);
    needs_more.then(|| with_integer(ty, Prim::holding(held.range().hull(range))))
}

fn counter_range(record: &Record, start: &Expr, count: &Expr) -> Range {
    let first = record.range_of(start);
    let end = match count {
        Expr::Binary(BinaryOp::Sub, end, subtracted) if **subtracted == *start => record.range_of(end).max,
        _ => first.max.saturating_add(record.range_of(count).max),
    };
    Range { min: first.min, max: first.max.max(end.saturating_sub(1)) }
}

/// The integer that a type is, or is a list of.
fn innermost(ty: &Type, spec: &Spec) -> Option<Prim> {
    match in_cell(ty, spec) {
        Type::Int(prim) => Some(prim),
        other => innermost(&other.element()?, spec),
    }
}

fn with_integer(ty: &Type, prim: Prim) -> Type {
    ty.element().map_or(Type::Int(prim), |element| list_of(with_integer(&element, prim)))
}

pub fn strip_needless_fits(record: &mut Record) {
    // Ranges need the cells alone.
    let statements = std::mem::take(&mut record.statements);
    let cells = record.clone();
    record.statements = statements;
    let implied: Vec<_> =
        record.statements.iter_mut().map(|statement| implied_value(statement).cloned()).collect();
    record.visit_exprs(&mut |whole| {
        whole.visit_mut(&mut |expr| {
            if let Expr::Fit(value, prim) = expr
                && cells.type_of(value) != Type::Int(Prim::U128)
                && prim.range().covers(cells.range_of(value))
            {
                *expr = std::mem::replace(value, Expr::Position);
            }
        });
    });
    for (statement, fitted) in record.statements.iter_mut().zip(implied) {
        implied_value(statement).into_iter().zip(fitted).for_each(|(value, fitted)| *value = fitted);
    }
}

/// The expression of an `implied` field that is not stored, whose `Fit` gives the writer its type.
fn implied_value(statement: &mut Statement) -> Option<&mut Expr> {
    let StatementKind::Field(field) = &mut statement.kind else { return None };
    match &mut field.wire {
        Wire::Computed(value) if !matches!(field.role, Role::Stored(_)) => Some(value),
        _ => None,
    }
}
