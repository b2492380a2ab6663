//! Which stored integers follow the lengths and offsets that rest on them.
//!
//! Derivation needs a use on every path, in the field's own record. A `.ksy` often has its lengths elsewhere: in a
//! parent, in a list, or as the size of a stream that an instance reads. Such a field stays in the value, and the
//! writer changes it where it must. This runs once the notes are numbered, and adds none.

use std::collections::{HashMap, HashSet};

use super::views::{inside_views, slot_of};
use crate::ir::{
    Action, Amount, BinaryOp, CellId, Duty, Expr, Follows, Form, Length, Lookahead, Operation, Record, Role,
    ShapeId, Solve, Spec, Statement, StatementId, StatementKind, Type, Wire,
};

/// A cell of a record.
type Node = (usize, CellId);

/// A way in which a cell gets its value.
struct Flow {
    to: Node,
    /// The record of the expression.
    from: usize,
    value: Expr,
    /// The `let` or the argument that must be tied to its source. Any other flow hands a value on whole.
    at: Option<(StatementId, Option<usize>)>,
}

pub fn tie(spec: &mut Spec) {
    let views: Vec<_> = spec.records.iter().map(inside_views).collect();
    let (fields, flows) = (candidates(spec, &views), flows(spec, &views));
    let mut carriers: HashSet<Node> = fields.iter().map(|(node, ..)| *node).collect();
    let source = |spec: &Spec, carriers: &HashSet<Node>, record: usize, value: &Expr| {
        source_of(&spec.records[record], value, &|cell| carriers.contains(&(record, cell)))
    };
    let mut known = 0;
    while std::mem::replace(&mut known, carriers.len()) < carriers.len() {
        for flow in &flows {
            carriers.extend(source(spec, &carriers, flow.from, &flow.value).map(|_| flow.to));
        }
    }

    let mut wanted = Vec::new();
    for (record, views) in views.iter().enumerate() {
        for id in (0..views.len()).filter(|&id| !views[id]).map(StatementId) {
            let mut kind = spec.records[record][id].kind.clone();
            let Some((amount, follows)) = amount_of(&mut kind) else { continue };
            let value = match &amount.duty {
                Duty::Check => &amount.value,
                Duty::Solve(solve) => &solve.target,
                Duty::Met | Duty::Patch { .. } => continue,
            };
            let Some((origin, scale)) = source(spec, &carriers, record, value) else { continue };
            wanted.extend(origin.source().map(|cell| ((record, cell), follows)));
            if amount.duty == Duty::Check {
                let target = tied(value.clone(), origin, scale);
                amount.duty = Duty::Solve(Solve { target, scale: 1, rest: Expr::int(0) });
                spec.records[record][id].kind = kind;
            }
        }
    }

    let (mut reached, mut into) = (HashSet::new(), HashMap::<_, Vec<_>>::new());
    flows.iter().for_each(|flow| into.entry(flow.to).or_default().push(flow));
    while let Some((node, follows)) = wanted.pop() {
        let is_new = [Follows::Length, Follows::Offset].iter().all(|&way| !reached.contains(&(node, way)));
        if !reached.insert((node, follows)) {
            continue;
        }
        spec.records[node.0][node.1].late = true;
        for flow in into.get(&node).into_iter().flatten() {
            let Some((origin, scale)) = source(spec, &carriers, flow.from, &flow.value) else { continue };
            wanted.extend(origin.source().map(|cell| ((flow.from, cell), follows)));
            if let Some(at) = flow.at.filter(|_| is_new && flow.value != origin) {
                *expression(&mut spec.records[flow.from], at) = tied(flow.value.clone(), origin, scale);
            }
        }
    }
    // Where a length rests on an offset, it is the length that moves the region.
    for follows in [Follows::Offset, Follows::Length] {
        for (_, shape, slot) in fields.iter().filter(|(node, ..)| reached.contains(&(*node, follows))) {
            spec[*shape].slots[*slot].follows = Some(follows);
        }
    }
    watch_stale_regions(spec, &views);
}

/// An `at` that takes a follower from a stored value sees it as it was given, so its content must be read back.
fn watch_stale_regions(spec: &mut Spec, views: &[Vec<bool>]) {
    let mut watched = Vec::new();
    for (record, views) in spec.records.iter().zip(views) {
        let shapes = spec.current_shapes(record);
        for region in regions(record).into_iter().filter(|region| !views[region[0].0]) {
            let mut taken = region.iter().flat_map(|&id| members(&record[id]));
            if taken.any(|(shape, name)| {
                spec[shape].slots.iter().any(|slot| slot.name == name && slot.follows.is_some())
            }) {
                let slots = region.iter().filter_map(|&id| Some((shapes[id.0], slot_of(&record[id])?)));
                watched.extend(slots.filter(|&(shape, slot)| !spec[shape].slots[slot].shown));
            }
        }
    }
    watched.into_iter().for_each(|(shape, slot)| spec[shape].slots[slot].watched = true);
}

/// Each `at` of a record, followed by the statements inside it.
fn regions(record: &Record) -> Vec<Vec<StatementId>> {
    let all = record.statements.iter().enumerate();
    let placed = all.filter(|(_, statement)| matches!(statement.kind, StatementKind::At(_)));
    placed.map(|(id, _)| record.nested_in(&vec![StatementId(id)])).collect()
}

/// What a statement takes from stored values.
fn members(statement: &Statement) -> Vec<(ShapeId, String)> {
    let mut found = Vec::new();
    statement.clone().evaluates(&mut |part| {
        if let Expr::Member { shape, name, .. } = part {
            found.push((*shape, name.clone()));
        }
        false
    });
    found
}

fn tied(value: Expr, source: Expr, scale: i32) -> Expr {
    Expr::Apply(Operation::Tied(scale), vec![value, source])
}

/// The stored integers and lists of them that the writer may change, with their slots.
fn candidates(spec: &Spec, views: &[Vec<bool>]) -> Vec<(Node, ShapeId, usize)> {
    // What an expression takes from a stored value would go stale. That can be watched for in an `at` only.
    let mut taken = HashSet::new();
    for (record, views) in spec.records.iter().zip(views) {
        let placed: HashSet<_> = regions(record).into_iter().flatten().collect();
        let others = (0..views.len()).map(StatementId).filter(|id| !views[id.0] && !placed.contains(id));
        taken.extend(others.flat_map(|id| members(&record[id])));
    }
    let mut found = Vec::new();
    for (place, record) in spec.records.iter().enumerate() {
        for (statement, shape) in record.statements.iter().zip(spec.current_shapes(record)) {
            let StatementKind::Field(field) = &statement.kind else { continue };
            let wire = if let Wire::Array { element, .. } = &field.wire { &**element } else { &field.wire };
            let (Role::Stored(slot), Wire::Int(int)) = (&field.role, wire) else { continue };
            let own = &spec[shape].slots[*slot];
            let is_free = !own.shown && !taken.contains(&(shape, own.name.clone()));
            if is_free && int.bits <= 64 && spec[shape].form == Form::Struct {
                found.push(((place, field.cell), shape, *slot));
            }
        }
    }
    found
}

fn flows(spec: &mut Spec, views: &[Vec<bool>]) -> Vec<Flow> {
    let mut flows = Vec::new();
    for (from, views) in views.iter().enumerate() {
        spec.records[from].visit_actions(&mut |action| {
            if let Action::Assign(cell, value) | Action::Push(cell, value) = action
                && value.source().is_some()
            {
                flows.push(Flow { to: (from, *cell), from, value: value.clone(), at: None });
            }
        });
        let record = &spec.records[from];
        let ends = region_ends(record);
        for id in (0..views.len()).filter(|&id| !views[id]).map(StatementId) {
            if let StatementKind::Let { cell, value, .. } = &record[id].kind {
                let value = ends.iter().find(|(end, _)| *end == id).map_or(value, |(_, value)| value).clone();
                flows.push(Flow { to: (from, *cell), from, value, at: Some((id, None)) });
            }
            let (StatementKind::Field(field), Some((inner, arguments))) =
                (&record[id].kind, record[id].held())
            else {
                continue;
            };
            for (place, (input, value)) in spec[inner].inputs.iter().zip(arguments).enumerate() {
                let (to, at) = ((inner.0, input.cell), Some((id, Some(place))));
                flows.push(Flow { to, from, value: value.clone(), at });
            }
            for import in &field.imports {
                let value = Expr::Cell(spec[inner].exports[import.export]);
                flows.push(Flow { to: (from, import.cell), from: inner.0, value, at: None });
            }
        }
    }
    let is_int = |ty: &Type| matches!(ty, Type::Int(prim) if *prim != crate::ir::Prim::U128);
    flows.retain(|Flow { to: (record, cell), .. }| match &spec.records[*record][*cell].ty {
        Type::List(item) | Type::Array(item, _) => is_int(item),
        ty => is_int(ty),
    });
    flows
}

/// The `let`s of `position() + remaining()` that a region starts with, in terms of its size.
fn region_ends(record: &Record) -> Vec<(StatementId, Expr)> {
    let mut ends = Vec::new();
    for statement in &record.statements {
        let StatementKind::Within(region) = &statement.kind else { continue };
        let (Some(Length::Exact(size)), None) = (&region.size, &region.codec) else { continue };
        if size.value.any(&mut |part| matches!(part, Expr::Lookahead(..))) {
            continue;
        }
        for &id in &region.body {
            let StatementKind::Let { value, .. } = &record[id].kind else { break };
            if let Expr::Binary(BinaryOp::Add, start, rest) = value
                && matches!((&**start, &**rest), (Expr::Position, Expr::Lookahead(Lookahead::Remaining, _)))
            {
                ends.push((id, Expr::Binary(BinaryOp::Add, start.clone(), Box::new(size.value.clone()))));
            }
        }
    }
    ends
}

/// The cell or element that `value` grows with, and by how much. A record's own comes before one from outside.
fn source_of(record: &Record, value: &Expr, carries: &dyn Fn(CellId) -> bool) -> Option<(Expr, i32)> {
    let inner = |part: &Expr| source_of(record, part, carries);
    let is_input = |source: &Expr| record.inputs.iter().any(|input| Some(input.cell) == source.source());
    let nearer = |a, b| [inner(a), inner(b)].into_iter().flatten().min_by_key(|(source, _)| is_input(source));
    let scaled = |part: &Expr, by: &Expr| {
        let (by, (source, scale)) = (i32::try_from(by.as_int()?).ok().filter(|&by| by > 0)?, inner(part)?);
        Some((source, scale.checked_mul(by)?))
    };
    match value {
        _ if value.source().is_some_and(carries) => Some((value.clone(), 1)),
        Expr::Fit(a, _) | Expr::Binary(BinaryOp::Sub, a, _) => inner(a),
        Expr::Binary(BinaryOp::Add, a, b) => nearer(b, a),
        Expr::Binary(BinaryOp::Mul, a, b) => scaled(a, b).or_else(|| scaled(b, a)),
        // An index may be good on its own side only.
        Expr::If(_, a, b) => nearer(a, b).filter(|(source, _)| matches!(source, Expr::Cell(_))),
        _ => None,
    }
}

/// The amount of a statement that the writer can tell from the value, and what it is.
fn amount_of(kind: &mut StatementKind) -> Option<(&mut Amount, Follows)> {
    let follows = match kind {
        StatementKind::Field(field) if matches!(field.role, Role::Stored(_)) => Follows::Length,
        StatementKind::Loop(repeat) if repeat.list.is_some() => Follows::Length,
        StatementKind::Within(_) => Follows::Length,
        StatementKind::At(_) => Follows::Offset,
        _ => return None,
    };
    Some((kind.parts_mut().0.into_iter().next()?, follows))
}

/// The value of a `let`, or an argument of a field.
fn expression(record: &mut Record, (id, argument): (StatementId, Option<usize>)) -> &mut Expr {
    record[id].kind.parts_mut().1.swap_remove(argument.unwrap_or(0))
}
