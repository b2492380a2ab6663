//! How the writer gets each field.

use super::Planner;
use crate::check::body::{Field, Given, Pick, Use, UseKind};
use crate::check::scope::DefId;
use crate::check::{orders, paths};
use crate::ir::{
    self, Cell, Early, Expr, IntEncoding, IntWire, Prim, Progress, Role, Source, StatementId, Type, Wire,
};
use crate::types::list_of;

impl Planner<'_> {
    pub fn field(&self, id: StatementId, field: &Field, cell: &mut Cell) -> ir::Field {
        let (slot, mut wire) = (self.slots.filled.get(&id).copied(), field.wire.clone());
        let (stored, shown) = if self.derived.is_stored(id) { (slot, None) } else { (None, slot) };
        let role = match (&field.given, stored) {
            (Given::Nothing, Some(slot)) => Role::Stored(slot),
            (Given::Nothing, None) => self.derived_role(id, field),
            (Given::Discarded, _) => Role::Discarded,
            (Given::Default(value), Some(slot)) => Role::Default(slot, value.clone()),
            (Given::Computed(value) | Given::Default(value), _) => Role::Computed(value.clone()),
            (Given::Deferred { captures, .. }, slot) => {
                let (branch, value) = self.body.settled[&id].clone();
                let blame = paths::inside(&self.paths.own[id.0], &self.body.branch(branch).loops);
                Role::Deferred { slot, captures: captures.clone(), value, seed: None, blame }
            }
        };
        cell.late = matches!(role, Role::Late(_) | Role::LateArray { .. } | Role::Deferred { .. });
        if let Role::LateArray { .. } = role {
            if let Wire::Run { length, .. } = wire {
                wire = Wire::Array {
                    element: Box::new(Wire::Int(IntWire::BYTE)),
                    length,
                    progress: Progress::Sure,
                    items: None,
                };
            }
            cell.ty = list_of(Type::Int(wire.leaf().int().map_or(Prim::U8, IntWire::prim)));
        }
        ir::Field {
            is_seeded: self.is_seeded(id, field, &role),
            name: field.name.clone(),
            text: field.text.clone(),
            value_text: field.value_text.clone(),
            initial: field.initial.clone(),
            wire,
            role,
            shown,
            cell: field.cell,
            imports: field.imports.clone(),
            uses: field.uses.iter().map(|&table| (table, None)).collect(),
            derived_by: self.setters(id).iter().filter_map(|setter| setter.statement).collect(),
        }
    }

    fn setters(&self, id: StatementId) -> Vec<&Use> {
        self.derived.setters[id.0].iter().map(|&place| &self.body.uses[place]).collect()
    }

    fn derived_role(&self, id: StatementId, field: &Field) -> Role {
        let (setters, def) = (self.setters(id), field.def);
        if self.derived.may_be_unused[id.0] {
            let is_array = matches!(field.wire, Wire::Array { .. } | Wire::Run { .. });
            return if is_array { Role::LateArray { like: None, seed: None } } else { Role::Late(None) };
        }
        let slot_of = |user: StatementId| self.slots.filled.get(&user).copied();
        match (&setters[..], self.derived.slot_of_early(def, setters[0]).and_then(slot_of)) {
            ([setter], Some(slot)) => Role::Early(self.early(id, slot, setter)),
            ([setter], _) if self.body.def(def).uses.len() == 1 && self.can_be_patched(id, field, setter) => {
                Role::Patched
            }
            ([setter, others @ ..], _) if matches!(setter.linear.target.pick, Pick::Elements(_)) => {
                let like =
                    self.derived.like_list(def, setter).filter(|_| others.is_empty()).and_then(slot_of);
                Role::LateArray { like, seed: None }
            }
            _ => Role::Late(None),
        }
    }

    fn early(&self, id: StatementId, slot: usize, setter: &Use) -> Early {
        let wire = setter.statement.and_then(|user| self.body.field(user)).map(|field| &field.wire);
        let encoding = if let Some(Wire::Run { encoding, .. }) = wire {
            Some(orders::usual_text(*encoding))
        } else {
            None
        };
        let (scale, offset) = (setter.linear.scale, setter.linear.rest.as_int().unwrap_or(0));
        let source = if setter.kind == UseKind::Tag {
            Source::Tag
        } else {
            Source::Length { encoding, scale, offset }
        };
        let blame = paths::of_slot(&self.shapes[self.slots.shape[id.0]], slot, &self.paths.base[id.0]);
        Early { slot, source, blame }
    }

    /// Whether a field is a size that nothing needs before its region ends.
    fn can_be_patched(&self, id: StatementId, field: &Field, setter: &Use) -> bool {
        let (body, Some(region)) = (self.body, setter.statement) else { return false };
        let is_bytes = matches!(field.wire, Wire::Int(IntWire { encoding: IntEncoding::Bytes(_), .. }));
        let is_direct = setter.kind == UseKind::Size && setter.linear.target.expr == Expr::Cell(field.cell);
        let is_beside = (body[id].branch, body[id].space) == (body[region].branch, body[region].space);
        let is_summed = body.sums.iter().any(|sum| sum.statements.contains(&id.0));
        is_bytes && is_direct && is_beside && !is_summed && body.def(field.def).mentions.is_empty()
    }

    fn is_seeded(&self, id: StatementId, field: &Field, role: &Role) -> bool {
        let def = self.body.def(field.def);
        match role {
            // An `implied` field starts from its expression.
            _ if matches!(field.wire, Wire::Computed(_)) => false,
            Role::Deferred { .. } => !def.mentions.is_empty() || !def.uses.is_empty(),
            Role::Late(_) | Role::LateArray { .. } => {
                self.derived.may_be_unused[id.0] || self.needs_seed(field.def, &self.setters(id))
            }
            _ => false,
        }
    }

    /// Whether the file's own value is needed as the first guess: where the writer acts on it, or may not find it.
    fn needs_seed(&self, def: DefId, setters: &[&Use]) -> bool {
        let set_by = |setter: &&Use| match (setter.kind, setter.statement) {
            (UseKind::Size | UseKind::DecodedSize | UseKind::Key, Some(id)) => self.body[id].end,
            (UseKind::Offset, _) | (_, None) => usize::MAX,
            (_, Some(id)) => id.0 + 1,
        };
        let set_by = setters.iter().map(set_by).max().unwrap_or(0);
        let is_filled = |field: &Field| matches!(field.wire.leaf(), Wire::Run { fill: Some(_), .. });
        let is_evaluated = |&place: &usize| match self.body.uses[place] {
            Use { kind, statement: Some(id), .. } if !self.derived.sets[place] && id.0 < set_by => match kind
            {
                UseKind::Tag => true,
                UseKind::Count => !self.slots.filled.contains_key(&id),
                UseKind::Length(_) => self.body.field(id).is_some_and(is_filled),
                _ => false,
            },
            _ => false,
        };
        set_by == usize::MAX
            || self.body.def(def).mentions.iter().any(|&at| at <= set_by)
            || self.body.def(def).uses.iter().any(is_evaluated)
    }
}
