//! What it means that a value reads back equal.

use sniff_engine::Value;
use sniff_spec::ir::{Expr, Operation, Query, Role, ShapeId, Spec, StatementKind, Type};

/// Equality as the manual promises it. JSON with no label may fit several arms.
pub fn agrees(spec: &Spec, ty: &Type, given: &Value, back: &Value) -> bool {
    match (ty, given, back) {
        _ if given == back => true,
        (_, Value::Candidates(arms), _) => arms.iter().any(|arm| agrees(spec, ty, arm, back)),
        (Type::Struct(shape), Value::Struct(given), Value::Struct(back)) => {
            slots_agree(spec, *shape, given, back)
        }
        (Type::Union(union), Value::Variant(arm, given), Value::Variant(other, back)) if arm == other => {
            slots_agree(spec, spec[*union].variants[*arm as usize].shape, given, back)
        }
        (Type::List(item) | Type::Array(item, _), _, _) if given.is_list() && back.is_list() => {
            given.count() == back.count()
                && given
                    .elements()
                    .zip(back.elements())
                    .all(|(given, back)| agrees(spec, item, &given, &back))
        }
        _ => false,
    }
}

fn slots_agree(spec: &Spec, shape: ShapeId, given: &[Value], back: &[Value]) -> bool {
    spec[shape].slots.iter().zip(given.iter().zip(back)).all(|(slot, (given, back))| {
        let mut roles =
            spec[spec[shape].record].statements.iter().filter_map(|statement| match &statement.kind {
                StatementKind::Field(field) if field.name == slot.name || statement.span == slot.span => {
                    Some(&field.role)
                }
                _ => None,
            });
        // The writer ignores a view, and changes what follows other fields.
        !slot.is_compared()
            || (slot.shown && given.is_absent())
            || agrees(spec, &slot.ty, given, back)
            || roles
                .any(|role| (back.is_absent() && role.is_default()) || (given.is_absent() && takes_key(role)))
    })
}

fn takes_key(role: &Role) -> bool {
    let mut is_new_key = |expr: &Expr| matches!(expr, Expr::Apply(Operation::Table(_, Query::NewKey), _));
    matches!(role, Role::Default(_, value) if value.any(&mut is_new_key))
}
