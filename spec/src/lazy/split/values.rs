//! The values that cross a cut: those that a part needs, and those that the rest must do without.

use std::collections::{BTreeSet, HashSet};

use super::cut::nothing;
use crate::ir::{Action, CellId, Expr, Field, Input, Prim, Record, Role, StatementKind, Type};

pub type Cells = BTreeSet<CellId>;

/// The cells that a record's statements and actions assign.
pub fn assigned(record: &mut Record) -> Cells {
    let mut cells: Cells = record.statements.iter().flat_map(|statement| statement.assigned()).collect();
    cells.extend(record.before.iter().chain(&record.after).filter_map(Action::cell));
    cells
}

fn read(record: &mut Record) -> Cells {
    let mut cells = Cells::from_iter(record.exports.iter().copied());
    record.visit_exprs(&mut |expr| cells.extend(expr.cells()));
    cells.extend(record.statements.iter_mut().flat_map(|statement| statement.kind.layout_cells()));
    cells
}

fn is_scalar(ty: &Type) -> bool {
    matches!(ty, Type::Int(_) | Type::Bool | Type::Float(_))
}

/// Gives the part an input for each number that it takes from outside, and returns their arguments. It fails if
/// the part needs more than numbers or, where it `repeats`, what an earlier run of it left.
pub fn capture(part: &mut Record, outer: &mut Record, repeats: bool) -> Option<Vec<Expr>> {
    let (own, mut cleared) = (assigned(part), Cells::new());
    let mut foreign = assigned(outer);
    foreign.extend(outer.inputs.iter().map(|input| input.cell));
    part.visit_actions(&mut |action| {
        cleared.extend(action.cell().filter(|_| matches!(action, Action::Clear(_))))
    });

    let (mut picked, mut sums_outside) = (Vec::new(), false);
    part.visit_exprs(&mut |whole| {
        pick_from_outside(whole, outer, &own, &mut picked);
        sums_outside |= whole.any(&mut |expr| {
            matches!(expr, Expr::Checksum { start, .. } if !start.cells().iter().all(|cell| own.contains(cell)))
        });
    });
    part.cells.clone_from(&outer.cells);
    let cells = read(part);
    let is_carried = |cell: &CellId| own.contains(cell) && !part[*cell].single && !cleared.contains(cell);
    if sums_outside || (repeats && cells.iter().any(is_carried)) {
        return None;
    }
    let plain = cells.intersection(&foreign).map(|&cell| (cell, Expr::Cell(cell)));
    let (cells, arguments): (Vec<_>, Vec<_>) = plain.chain(picked).unzip();
    let input = |cell: CellId| Input { name: part[cell].name.clone(), cell, names: None, declared: false };
    part.inputs = cells.iter().copied().map(input).collect();
    cells.iter().all(|&cell| is_scalar(&part[cell].ty)).then_some(arguments)
}

/// Replaces each number that is picked from an outer list or record, as `sizes[i]` is, by a new cell.
fn pick_from_outside(expr: &mut Expr, outer: &mut Record, own: &Cells, picked: &mut Vec<(CellId, Expr)>) {
    let is_local = expr.any(&mut |inner| match inner {
        Expr::Cell(cell) => own.contains(cell),
        _ => {
            matches!(inner, Expr::Position | Expr::Lookahead(..) | Expr::Checksum { .. } | Expr::Captured(_))
        }
    });
    let picks = expr.operands().iter().any(|operand| !is_scalar(&outer.type_of(operand)));
    let ty = match outer.type_of(expr) {
        Type::Int(Prim::I128) => Type::Int(Prim::holding(outer.range_of(expr))),
        ty => ty,
    };
    if is_local || !picks || !is_scalar(&ty) {
        return expr
            .operands_mut()
            .into_iter()
            .for_each(|operand| pick_from_outside(operand, outer, own, picked));
    }
    let name = expr.cells().first().map_or("picked", |&cell| &outer[cell].name).to_owned();
    let cell = outer.add_cell(name, ty);
    picked.push((cell, std::mem::replace(expr, Expr::Cell(cell))));
}

/// Leaves out the checks that need cells which the record no longer sets. It fails if anything else needs them.
pub fn forget(record: &mut Record, mut lost: Cells) -> Option<()> {
    let needs = |lost: &Cells, expr: &Expr| expr.cells().iter().any(|cell| lost.contains(cell));
    let mut known = 0;
    while std::mem::replace(&mut known, lost.len()) != lost.len() {
        record.visit_actions(&mut |action| {
            let is_lost = action.value_mut().is_some_and(|value| needs(&lost, value));
            lost.extend(action.cell().filter(|_| is_lost));
        });
        for statement in &mut record.statements {
            match &mut statement.kind {
                StatementKind::Let { cell, value, .. } if needs(&lost, value) => {
                    lost.insert(*cell);
                    statement.kind = nothing();
                }
                StatementKind::Assert(condition) if needs(&lost, &condition.test) => {
                    statement.kind = nothing()
                }
                StatementKind::Field(field) if checks_of(&field.role).any(|expr| needs(&lost, expr)) => {
                    trust(field)
                }
                _ => {}
            }
        }
    }
    retain_actions(record, |action| action.cell().is_none_or(|cell| !lost.contains(&cell)));
    read(record).is_disjoint(&lost).then_some(())
}

fn checks_of(role: &Role) -> impl Iterator<Item = &Expr> {
    let (value, captures) = match role {
        Role::Computed(value) | Role::Default(_, value) => (Some(value), &[][..]),
        Role::Deferred { value, captures, .. } => (Some(value), &captures[..]),
        _ => (None, &[][..]),
    };
    value.into_iter().chain(captures)
}

/// Makes a field take whatever the file says. A `default` is then always present.
fn trust(field: &mut Field) {
    field.role = match field.role {
        Role::Default(slot, _) | Role::Deferred { slot: Some(slot), .. } => Role::Stored(slot),
        _ => Role::Late(None),
    };
}

/// Trusts the deferred fields that the record does not settle, and settles only those that it has.
pub fn drop_split_settling(record: &mut Record) {
    let (mut settled, mut deferred) = (HashSet::new(), HashSet::new());
    record.visit_actions(&mut |action| {
        if let Action::Settle(field) = action {
            settled.insert(field.0);
        }
    });
    for (id, statement) in record.statements.iter_mut().enumerate() {
        if let StatementKind::Field(field @ Field { role: Role::Deferred { .. }, .. }) = &mut statement.kind {
            if settled.contains(&id) {
                deferred.insert(id);
            } else {
                trust(field);
            }
        }
    }
    retain_actions(record, |action| !matches!(action, Action::Settle(field) if !deferred.contains(&field.0)));
}

fn retain_actions(record: &mut Record, keep: impl Fn(&Action) -> bool) {
    let mut lists = vec![&mut record.before, &mut record.after];
    for statement in &mut record.statements {
        lists.extend([&mut statement.before, &mut statement.after]);
        if let StatementKind::Loop(repeat) = &mut statement.kind {
            lists.extend([&mut repeat.each_before, &mut repeat.each_after]);
        }
    }
    lists.into_iter().for_each(|actions| actions.retain(&keep));
}
