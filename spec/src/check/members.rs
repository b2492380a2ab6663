//! The fields that expressions take from the values of other records.

use super::body::{Body, Construct, Statement};
use super::shapes::Shapes;
use crate::ir::{Action, Expr, Operation, Record, Spec, Type};
use crate::types::in_cell;

/// What an expression takes from a record's value has to be in it.
pub fn keep(bodies: &mut [Body]) {
    let mut reached = Vec::new();
    for Body { record, statements, loops, settled, .. } in bodies.iter_mut() {
        let mut exprs: Vec<_> = settled.values_mut().map(|(_, value)| value).collect();
        let mut actions = vec![&mut record.before, &mut record.after];
        actions.extend(loops.values_mut().flat_map(|facts| [&mut facts.each_before, &mut facts.each_after]));
        for Statement { kind, before, after, .. } in statements {
            exprs.extend(kind.exprs_mut());
            actions.extend([before, after]);
        }
        for expr in exprs.into_iter().chain(actions.into_iter().flatten().filter_map(Action::value_mut)) {
            expr.visit_mut(&mut |part| {
                if let Expr::Member { shape, name, .. } = part {
                    reached.push((shape.0, name.clone()));
                }
            });
        }
    }
    for (record, name) in reached {
        for id in
            bodies[record].members.get(&name).map(|member| member.statements.clone()).unwrap_or_default()
        {
            if let Construct::Field(field) = &mut bodies[record][id].kind {
                field.keep = true;
            }
        }
    }
}

/// Gives each [`Expr::Member`] the name and the type of its slot, and each [`Operation::Case`] its union.
pub fn name(records: &mut [Record], bodies: &[Body], shapes: &Shapes, spec: &Spec) {
    for (record, body) in records.iter_mut().zip(bodies) {
        record.visit_exprs(&mut |expr| {
            expr.visit_mut(&mut |part| match part {
                Expr::Member { shape, name, ty, .. } => {
                    let (holder, slots) = (&bodies[shape.0], &shapes.slots[shape.0]);
                    let field = holder.members[name].statements[0];
                    let id = [field]
                        .into_iter()
                        .chain(holder.ancestors(field))
                        .find(|id| slots.shape[id.0] == *shape);
                    let slot = &shapes[*shape].slots[slots.filled[&id.expect("a member is stored")]];
                    (*name, *ty) = (slot.name.clone(), in_cell(&slot.ty, spec));
                }
                Expr::Apply(Operation::Case(union, ..), base) => {
                    if let Type::Union(own) = body.type_of(&base[0]) {
                        *union = own;
                    }
                }
                _ => {}
            });
        });
    }
}
