//! What it means that a value reads back equal. The fuzz targets use this file too.

use sniff_engine::Value;
use sniff_spec::ir::{Role, ShapeId, Spec, StatementKind, Type};

/// Equality as the manual promises it. A `default` field that was given its usual value may be gone.
pub struct Equality<'s> {
    pub spec: &'s Spec,
    /// Whether a field that was left out may come back with a value.
    pub is_filled_in: fn(&Role) -> bool,
}

impl Equality<'_> {
    pub fn holds(&self, ty: &Type, given: &Value, back: &Value) -> bool {
        match (ty, given, back) {
            _ if given == back => true,
            // JSON with no label may fit several arms.
            (_, Value::Candidates(arms), _) => arms.iter().any(|arm| self.holds(ty, arm, back)),
            (Type::Struct(shape), Value::Struct(given), Value::Struct(back)) => {
                self.holds_for_slots(*shape, given, back)
            }
            (Type::Union(union), Value::Variant(arm, given), Value::Variant(other, back)) if arm == other => {
                self.holds_for_slots(self.spec[*union].variants[*arm as usize].shape, given, back)
            }
            (Type::List(item) | Type::Array(item, _), _, _) if given.is_list() && back.is_list() => {
                given.count() == back.count()
                    && given
                        .elements()
                        .zip(back.elements())
                        .all(|(given, back)| self.holds(item, &given, &back))
            }
            _ => false,
        }
    }

    fn holds_for_slots(&self, shape: ShapeId, given: &[Value], back: &[Value]) -> bool {
        let shape = &self.spec[shape];
        shape.slots.iter().zip(given.iter().zip(back)).all(|(slot, (given, back))| {
            let mut roles =
                self.spec[shape.record].statements.iter().filter_map(|statement| match &statement.kind {
                    StatementKind::Field(field) if field.name == slot.name || statement.span == slot.span => {
                        Some(&field.role)
                    }
                    _ => None,
                });
            // The writer ignores a view, and changes what follows other fields.
            !slot.is_compared()
                || (slot.shown && given.is_absent())
                || self.holds(&slot.ty, given, back)
                || roles.any(|role| {
                    (back.is_absent() && role.is_default())
                        || (given.is_absent() && (self.is_filled_in)(role))
                })
        })
    }
}
