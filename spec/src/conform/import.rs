//! Finding an imported integer, such as `head.version`, in the value that exports it.

use super::IsOpaque;
use crate::ir::{
    Action, Block, Expr, Field, Function, Import, Record, Role, Spec, StatementKind, Type, Wire,
};

/// The member of a field's value that `import` copies; none if the value does not store it.
pub(super) fn member(spec: &Spec, is_opaque: IsOpaque<'_>, field: &Field, import: &Import) -> Option<Expr> {
    inside(spec, Expr::Cell(field.cell), &field.wire, import.export).filter(|found| {
        !found.any(&mut |part| matches!(part, Expr::Member { shape, name, .. } if is_opaque(*shape, spec.member(*shape, name).0)))
    })
}

fn inside(spec: &Spec, base: Expr, wire: &Wire, export: usize) -> Option<Expr> {
    let Wire::Record(id, _) = wire else { return None };
    let record = &spec[*id];
    let exported = *record.exports.get(export)?;
    let flag = record.after.iter().find_map(|action| match action {
        Action::Assign(cell, Expr::Call(Function::ToInt, flag)) if *cell == exported => Some(&**flag),
        _ => None,
    });
    let cell = if let Some(Expr::Cell(flag)) = flag { *flag } else { exported };
    let imported = |field: &Field| field.imports.iter().find(|import| import.cell == cell).copied();
    let mut fields = Vec::new();
    own_fields(record, &record.body, &mut fields);
    fields.retain(|field| field.cell == cell || imported(field).is_some());
    let [field @ Field { role: Role::Stored(slot), .. }] = fields[..] else { return None };
    let (slot, ty) = (&spec[record.shape].slots[*slot], record[field.cell].ty.clone());
    let is_number = matches!(ty, Type::Int(_) | Type::Bool);
    let member = Expr::Member { base: Box::new(base), shape: record.shape, name: slot.name.clone(), ty };
    match imported(field) {
        Some(import) if !slot.optional => inside(spec, member, &field.wire, import.export),
        None if is_number && cell != exported => Some(Expr::Call(Function::ToInt, Box::new(member))),
        None if is_number => Some(member),
        _ => None,
    }
}

/// The fields whose slots are the record's own.
fn own_fields<'s>(record: &'s Record, block: &'s Block, fields: &mut Vec<&'s Field>) {
    for &id in block {
        match &record[id].kind {
            StatementKind::Field(field) => fields.push(field),
            StatementKind::Loop(_) | StatementKind::Match(_) | StatementKind::ReadOnly(_) => {}
            other => other.blocks().into_iter().for_each(|block| own_fields(record, block, fields)),
        }
    }
}
