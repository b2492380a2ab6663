//! What the writer does about each amount and tag.

use super::Planner;
use crate::check::body::{DefKind, Linear, Use, UseKind};
use crate::ir::{Action, Amount, ArmTag, Duty, Expr, Record, Role, Solve, StatementId, StatementKind, Tag};
use crate::types::can_be_late;

impl Planner<'_> {
    pub fn duties(&self, record: &mut Record) {
        spread_late(record);
        for (place, known) in self.body.uses.iter().enumerate() {
            let Some(id) = known.statement else { continue };
            let duty = self.duty(record, id, place);
            for (branch, skips_if, offset) in self.derived.nulls[place].clone() {
                if let StatementKind::If(branch) = &mut record[branch].kind {
                    branch.nulls.push((skips_if, offset));
                    branch.nulls.dedup();
                }
            }
            match &mut record[id].kind {
                StatementKind::Match(choice) if self.derived.sets[place] => {
                    let value = known.linear.target.expr.clone();
                    let solve = (duty != Duty::Met).then(|| Solve {
                        target: value.clone(),
                        scale: 1,
                        rest: Expr::int(0),
                    });
                    for (arm, variant) in choice.arms.iter_mut().zip(&self.shapes[choice.union].variants) {
                        arm.tag =
                            if solve.is_none() && !variant.holds_tag { ArmTag::Met } else { ArmTag::Check };
                    }
                    choice.tag = Some(Tag { value, solve });
                }
                statement => {
                    amount_of(statement, known.kind).into_iter().for_each(|amount| amount.duty = duty.clone())
                }
            }
        }
    }

    fn duty(&self, record: &Record, id: StatementId, place: usize) -> Duty {
        let Use { kind, linear: Linear { target, scale, rest }, .. } = &self.body.uses[place];
        let role = |id: StatementId| {
            if let StatementKind::Field(field) = &record[id].kind { Some(&field.role) } else { None }
        };
        let mut fields = target.sources.iter().filter_map(|(def, _)| {
            if let DefKind::Field(id) = self.body.def(*def).kind { Some(id) } else { None }
        });
        let set = fields.clone().find(|field| self.derived.setters[field.0] == [place]);
        let is_late = target.expr.source().is_some_and(|cell| record[cell].late);
        let is_open = *kind == UseKind::Offset
            || !target.steps.is_empty()
            || fields.any(|field| self.derived.is_derived(field));
        let is_known = match role(id) {
            Some(Role::LateArray { like, .. }) => like.is_some(),
            _ => *kind != UseKind::Count || self.slots.filled.contains_key(&id),
        };
        let (scale, rest) = (*scale, rest.clone());
        match set.and_then(|field| Some((field, role(field)?))) {
            Some((_, Role::Early(_))) if target.sure => Duty::Met,
            Some((field, Role::Patched)) => Duty::Patch { field, scale, offset: rest.as_int().unwrap_or(0) },
            _ if is_late && is_open && is_known => {
                Duty::Solve(Solve { target: target.expr.clone(), scale, rest })
            }
            _ => Duty::Check,
        }
    }
}

/// A cell that is given a late value whole is late too, so that the value can still be solved through it.
fn spread_late(record: &mut Record) {
    let (mut copies, mut late) = (vec![Vec::new(); record.cells.len()], Vec::new());
    record.visit_actions(&mut |action| {
        if let Action::Assign(cell, value) | Action::Push(cell, value) = action
            && let Some(source) = value.source()
        {
            copies[source.0].push(cell.0);
        }
    });
    let cells = &mut record.cells;
    late.extend((0..cells.len()).filter(|&cell| cells[cell].late));
    while let Some(source) = late.pop() {
        for &cell in &copies[source] {
            if can_be_late(&cells[cell].ty) && !std::mem::replace(&mut cells[cell].late, true) {
                late.push(cell);
            }
        }
    }
}

fn amount_of(statement: &mut StatementKind, kind: UseKind) -> Option<&mut Amount> {
    match (statement, kind) {
        (StatementKind::Field(field), UseKind::Length(depth)) => {
            field.wire.parts_mut().0.into_iter().nth(depth)?.amount_mut()
        }
        (StatementKind::Within(region), UseKind::DecodedSize) => region.codec.as_mut()?.size.as_mut(),
        (statement, _) => statement.parts_mut().0.into_iter().next(),
    }
}
