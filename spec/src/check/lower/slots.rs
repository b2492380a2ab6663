//! The types of a record's slots, as far as they can be told before it is known which fields are derived.

use std::collections::HashMap;

use crate::check::body::{ANY_UNION, Body, Construct, DefKind, Given, Home, Member, Members};
use crate::check::scope::{PREFIX, Scope};
use crate::ir::{Arm, Block, Patterns, StatementId, StatementKind, Type};
use crate::types::{list_of, wider};

/// What each name means at the end of a record.
pub fn members(body: &Body, scope: &Scope, is_plain: bool) -> Members {
    let (slots, mut members) = (Slots { body, lists: body.lists() }, Members::new());
    for (key, reach) in scope.iter().filter(|(key, reach)| key.name != PREFIX && !reach.defs.is_empty()) {
        let mut defs: Vec<_> = reach.defs.iter().map(|&def| body.def(def)).collect();
        // A parameter is in no slot, so a field of its name is the member.
        defs.retain(|def| def.kind != DefKind::Parameter);
        let fields = defs.iter().map(|def| match (def.kind, &def.value) {
            (DefKind::Field(id), Some((_, ty))) => match body.field(id)?.given {
                Given::Nothing => Some((id, ty)),
                Given::Computed(_) if is_plain => Some((id, ty)),
                _ => None,
            },
            _ => None,
        });
        let fields: Vec<_> = fields.collect::<Option<_>>().unwrap_or_default();
        let statements = fields.iter().map(|(id, _)| *id).collect();
        let member = Member { ty: slots.slot_type(&fields, Home::Record), statements, arms: Vec::new() };
        if key.is_group {
            let only =
                <[_; 1]>::try_from(defs).ok().and_then(|[def]| slots.match_member(def.kind.statements()?.0));
            members.entry(key.name.clone()).or_insert(only.unwrap_or(member));
        } else {
            members.insert(key.name.clone(), member);
        }
    }
    members
}

struct Slots<'d> {
    body: &'d Body,
    lists: HashMap<StatementId, Vec<StatementId>>,
}

impl<'d> Slots<'d> {
    /// Whether a loop shares its list with no other.
    fn is_apart(&self, id: StatementId) -> bool {
        self.lists.get(&id).is_some_and(|loops| loops.len() == 1)
    }

    /// A `match` in a record's own shape, or a loop there that holds nothing else.
    fn match_member(&self, outer: StatementId) -> Option<Member> {
        let body = self.body;
        let (mut id, mut ty) = (outer, Type::Union(ANY_UNION));
        if let Construct::Loop(repeat) = &body[outer].kind {
            let &[only] = &fillers(body, &repeat.body)[..] else { return None };
            (id, ty) = (
                Some(only).filter(|_| always_fills(body, &repeat.body) && self.is_apart(outer))?,
                list_of(ty),
            );
        }
        let Construct::Match(choice) = &body[id].kind else { return None };
        // An arm that keeps a derived tag is a record, and which tags are derived is not known yet.
        let is_tagged = |arm: &Arm| !matches!(&arm.patterns, Patterns::Ints(one) if one.len() == 1 && one[0].min == one[0].max);
        let may_derive = body
            .uses
            .iter()
            .filter(|known| known.statement == Some(id))
            .flat_map(|known| &known.linear.target.sources);
        let may_derive = may_derive
            .filter_map(|(def, _)| body.def(*def).kind.statements())
            .any(|(field, _)| body.field(field).is_some_and(|field| !field.keep));
        let arms = choice.arms.iter().zip(&choice.labels).map(|(arm, (label, _))| {
            let fields = typed(body, &fillers(body, &arm.body)).unwrap_or_default();
            let own = fields
                .first()
                .and_then(|&(first, _)| Some((body.field(first)?.name.clone(), body.branch_of(first).home)));
            let (name, home) = own.unwrap_or((String::new(), Home::Record));
            let ty = self
                .slot_type(&fields, home)
                .filter(|_| always_fills(body, &arm.body) && !(may_derive && is_tagged(arm)));
            (label.as_ref().map_or(name, |label| label.text.clone()), ty)
        });
        let is_own = body.home(outer) == Home::Record && !choice.is_ref;
        is_own.then(|| Member { ty: Some(ty), statements: vec![id], arms: arms.collect() })
    }

    /// The type of the one slot of `home` that these fields fill, if there is one.
    fn slot_type(&self, fields: &[(StatementId, &Type)], home: Home) -> Option<Type> {
        let body = self.body;
        let &(first, ty) = fields.first()?;
        match body.branch_of(first).home {
            own if own == home => fields.windows(2).try_fold(ty.clone(), |ty, pair| {
                let ((a, _), (b, other)) = (pair[0], pair[1]);
                let fork = body.ancestors(b).find(|&outer| body.holds(outer, a))?;
                let Construct::If(branch) = &body[fork].kind else { return None };
                let are_alternatives =
                    branch.otherwise.first().is_some_and(|&otherwise| a < otherwise && otherwise <= b);
                wider(&ty, other).filter(|_| are_alternatives && body.branch_of(b).home == home)
            }),
            own @ Home::Item(id) => {
                let block = *body[id].kind.blocks().first()?;
                let is_alone = fillers(body, block).iter().eq(fields.iter().map(|(id, _)| id))
                    && always_fills(body, block);
                let is_list = is_alone && self.is_apart(id) && body.home(id) == home;
                self.slot_type(fields, own).filter(|_| is_list).map(list_of)
            }
            _ => None,
        }
    }
}

/// The fields, loops and matches that can fill slots of the shape that a block stands in.
fn fillers(body: &Body, block: &Block) -> Vec<StatementId> {
    let each = block.iter().flat_map(|&id| match &body[id].kind {
        Construct::Field(_) | Construct::Loop(_) | Construct::Match(_) => vec![id],
        other => other.blocks().into_iter().flat_map(|inner| fillers(body, inner)).collect(),
    });
    each.collect()
}

fn always_fills(body: &Body, block: &Block) -> bool {
    block.iter().any(|&id| match &body[id].kind {
        Construct::Field(_) | Construct::Match(_) => true,
        Construct::Loop(_) | Construct::Ready(StatementKind::ReadOnly(_)) => false,
        other => {
            !other.blocks().is_empty() && other.blocks().into_iter().all(|inner| always_fills(body, inner))
        }
    })
}

/// The statements with their types, if all are stored fields of one name.
fn typed<'d>(body: &'d Body, fields: &[StatementId]) -> Option<Vec<(StatementId, &'d Type)>> {
    let name = &body.field(*fields.first()?)?.name;
    let typed = fields.iter().map(|&id| {
        let field = body.field(id).filter(|field| field.name == *name && field.given == Given::Nothing)?;
        Some((id, &body.def(field.def).value.as_ref()?.1))
    });
    typed.collect()
}
