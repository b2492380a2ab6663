//! The types of a record's slots, as far as they can be told before it is known which fields are derived.

use std::collections::HashMap;

use crate::check::draft::{Draft, Home, Member};
use crate::check::types::{list_of, wider};
use crate::ir::{Arm, Block, Patterns, Role, StatementId, StatementKind, Type, UnionId};

pub struct Slots<'d> {
    draft: &'d Draft,
    lists: HashMap<StatementId, Vec<StatementId>>,
}

impl<'d> Slots<'d> {
    pub fn of(draft: &'d Draft) -> Self {
        Self { draft, lists: draft.lists() }
    }

    /// Whether a loop shares its list with no other.
    fn is_apart(&self, id: StatementId) -> bool {
        self.lists.get(&id).is_some_and(|loops| loops.len() == 1)
    }

    /// A `match` in a record's own shape, or a loop there that holds nothing else.
    pub fn match_member(&self, outer: StatementId) -> Option<Member> {
        let draft = self.draft;
        let (mut id, mut ty) = (outer, Type::Union(UnionId(0)));
        if let StatementKind::Loop(repeat) = &draft.record[outer].kind {
            let &[only] = &fillers(draft, &repeat.body)[..] else { return None };
            (id, ty) = (
                Some(only).filter(|_| always_fills(draft, &repeat.body) && self.is_apart(outer))?,
                list_of(ty),
            );
        }
        let StatementKind::Match(choice) = &draft.record[id].kind else { return None };
        // An arm that keeps a derived tag is a record, and which tags are derived is not known yet.
        let is_tagged = |arm: &Arm| !matches!(&arm.patterns, Patterns::Ints(one) if one.len() == 1 && one[0].min == one[0].max);
        let may_derive = draft
            .uses
            .iter()
            .filter(|known| known.statement == Some(id))
            .flat_map(|known| &known.linear.target.sources);
        let may_derive = may_derive
            .filter_map(|(def, _)| draft.def(*def).kind.statements())
            .any(|(field, _)| !draft.site(field).keep);
        let arms = choice.arms.iter().zip(&draft.site(id).choice.as_ref()?.arms).map(|(arm, (label, _))| {
            let fields = typed(draft, &fillers(draft, &arm.body)).unwrap_or_default();
            let own = fields.first().and_then(|&(first, _)| {
                Some((draft.field(first)?.name.clone(), draft.branch_of(first).home))
            });
            let (name, home) = own.unwrap_or((String::new(), Home::Record));
            let ty = self
                .slot_type(&fields, home)
                .filter(|_| always_fills(draft, &arm.body) && !(may_derive && is_tagged(arm)));
            (label.as_ref().map_or(name, |label| label.text.clone()), ty)
        });
        let is_own = draft.home(outer) == Home::Record && !draft.site(id).is_ref;
        is_own.then(|| Member { ty: Some(ty), statements: vec![id], arms: arms.collect() })
    }

    /// The type of the one slot of `home` that these fields fill, if there is one.
    pub fn slot_type(&self, fields: &[(StatementId, &Type)], home: Home) -> Option<Type> {
        let draft = self.draft;
        let &(first, ty) = fields.first()?;
        match draft.branch_of(first).home {
            own if own == home => fields.windows(2).try_fold(ty.clone(), |ty, pair| {
                let ((a, _), (b, other)) = (pair[0], pair[1]);
                let fork = draft.ancestors(b).find(|&outer| draft.holds(outer, a))?;
                let StatementKind::If(branch) = &draft.record[fork].kind else { return None };
                let are_alternatives =
                    branch.otherwise.first().is_some_and(|&otherwise| a < otherwise && otherwise <= b);
                wider(&ty, other).filter(|_| are_alternatives && draft.branch_of(b).home == home)
            }),
            own @ Home::Item(id) => {
                let body = *draft.record[id].kind.blocks().first()?;
                let is_alone = fillers(draft, body).iter().eq(fields.iter().map(|(id, _)| id))
                    && always_fills(draft, body);
                let is_list = is_alone && self.is_apart(id) && draft.home(id) == home;
                self.slot_type(fields, own).filter(|_| is_list).map(list_of)
            }
            _ => None,
        }
    }
}

/// The fields, loops and matches that can fill slots of the shape that a block stands in.
fn fillers(draft: &Draft, block: &Block) -> Vec<StatementId> {
    let each = block.iter().flat_map(|&id| match &draft.record[id].kind {
        StatementKind::Field(_) | StatementKind::Loop(_) | StatementKind::Match(_) => vec![id],
        other => other.blocks().into_iter().flat_map(|inner| fillers(draft, inner)).collect(),
    });
    each.collect()
}

fn always_fills(draft: &Draft, block: &Block) -> bool {
    block.iter().any(|&id| match &draft.record[id].kind {
        StatementKind::Field(_) | StatementKind::Match(_) => true,
        StatementKind::Loop(_) => false,
        other => {
            !other.blocks().is_empty() && other.blocks().into_iter().all(|inner| always_fills(draft, inner))
        }
    })
}

/// The statements with their types, if all are stored fields of one name.
fn typed<'d>(draft: &'d Draft, fields: &[StatementId]) -> Option<Vec<(StatementId, &'d Type)>> {
    let name = &draft.field(*fields.first()?)?.name;
    let typed = fields.iter().map(|&id| {
        draft.field(id).filter(|field| field.name == *name && matches!(field.role, Role::Stored(_)))?;
        Some((id, &draft.def(draft.site(id).def?).value.as_ref()?.1))
    });
    typed.collect()
}
