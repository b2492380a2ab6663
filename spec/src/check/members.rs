//! The fields that expressions take from the values of other records.

use super::draft::Draft;
use super::types::in_cell;
use crate::ir::{Expr, Operation, Spec, Type};

/// What an expression takes from a record's value has to be in it.
pub fn keep(drafts: &mut [Draft]) {
    let mut reached = Vec::new();
    for draft in drafts.iter_mut() {
        draft.record.visit_exprs(&mut |expr| {
            expr.visit_mut(&mut |part| {
                if let Expr::Member { shape, name, .. } = part {
                    reached.push((shape.0, name.clone()));
                }
            });
        });
    }
    for (record, name) in reached {
        let Draft { members, sites, .. } = &mut drafts[record];
        members
            .get(&name)
            .into_iter()
            .flat_map(|member| &member.statements)
            .for_each(|id| sites[id.0].keep = true);
    }
}

/// Gives each [`Expr::Member`] the name and the type of its slot.
pub fn name(spec: &Spec, drafts: &mut [Draft]) {
    for record in 0..drafts.len() {
        let mut own = drafts[record].record.clone();
        own.visit_exprs(&mut |expr| {
            expr.visit_mut(&mut |part| {
                let Expr::Member { shape, name, ty, .. } = part else { return };
                let draft = &drafts[shape.0];
                let field = draft.members[name].statements[0];
                let holder = [field]
                    .into_iter()
                    .chain(draft.ancestors(field))
                    .find(|&id| draft.site(id).shape == *shape);
                let slot = &spec[*shape].slots
                    [holder.and_then(|id| draft.site(id).slot).expect("a member is stored")];
                (*name, *ty) = (slot.name.clone(), in_cell(&slot.ty, spec));
            });
            expr.visit_mut(&mut |part| {
                if let Expr::Apply(Operation::Case(union, ..), base) = part
                    && let Type::Union(own) = drafts[record].record.type_of(&base[0])
                {
                    *union = own;
                }
            });
        });
        drafts[record].record = own;
    }
}
