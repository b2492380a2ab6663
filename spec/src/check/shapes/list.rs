//! The list that a loop fills, alone or with those that continue it.

use super::{Builder, Filled, Open, Shapes};
use crate::check::body::Construct;
use crate::ir::{Form, List, Origin, Part, ShapeId, Slot, StatementId, Type};
use crate::types::{list_of, mentions_parameter, wider};

impl Builder<'_> {
    pub(super) fn list(&mut self, shape: &mut Open, id: StatementId) -> Filled {
        // The first loop of a list sees to all of them.
        let Some(loops) = self.lists.remove(&id) else { return Filled::default() };
        let bodies: Vec<_> = loops.iter().map(|&id| self.body[id].kind.blocks()[0]).collect();
        if !loops.iter().any(|&id| self.derived.stores(id)) {
            bodies.iter().for_each(|body| drop(self.block(shape, body)));
            return Filled::default();
        }
        let open = self.new_shape();
        let item = open.id;
        let filled = self.fill(open, &bodies);
        let only = self.only_value(item).cloned();
        let given = loops.iter().find_map(|&id| self.body[id].name.clone());
        let counted = || loops.iter().find_map(|id| self.body.loops[id].counted_name.clone());
        let name = given
            .or_else(|| only.as_ref().map(|only| only.name.clone()))
            .or_else(counted)
            .unwrap_or_else(|| self.ask_for_name(id));
        let is_flat = item.0 + 1 == self.made.shapes.len();
        let item =
            if is_flat && only.is_none() { self.shared_item(shape, &name, item, &loops) } else { item };
        let (ty, declared) = only.as_ref().map_or((Type::Struct(item), Type::Struct(item)), |only| {
            (only.ty.clone(), only.declared.clone())
        });
        let mut slot = self.slot(id, &name, list_of(ty), list_of(declared));
        let docs = loops.iter().map(|&id| &self.body[id].doc).chain(only.as_ref().map(|only| &only.doc));
        slot.doc = docs.into_iter().find(|doc| !doc.is_empty()).cloned().unwrap_or_default();
        let slot = self.add(shape, id, slot, is_flat);
        self.made[item].origin = Origin::Item(shape.id, slot);
        self.made[item].form = if only.is_some() { Form::Value } else { Form::Struct };
        for (&own, filled) in loops.iter().zip(filled) {
            let part = match (only.is_some(), own == id) {
                (true, _) if filled.is_empty() => Part::Beside,
                (false, false) => Part::Update,
                _ => Part::Make,
            };
            self.slots.filled.insert(own, slot);
            self.slots.lists.insert(own, List { slot, item, part });
        }
        Filled::one(slot)
    }

    /// The item of a list of this name in another branch, widened, if it has the same fields; otherwise `own`,
    /// which is the latest shape.
    fn shared_item(&mut self, shape: &Open, name: &str, own: ShapeId, loops: &[StatementId]) -> ShapeId {
        let merged = |known: &Slot, slot: &Slot| {
            let is_generic = mentions_parameter(&known.declared) || mentions_parameter(&slot.declared);
            let is_alike =
                (&known.name, known.optional, known.shown) == (&slot.name, slot.optional, slot.shown);
            let ty = wider(&known.ty, &slot.ty)
                .filter(|_| is_alike && (!is_generic || known.declared == slot.declared))?;
            Some(Slot {
                declared: if is_generic { known.declared.clone() } else { ty.clone() },
                ty,
                ..known.clone()
            })
        };
        let shared = shape.free.iter().filter(|&&place| shape.given[place].0 == name).find_map(|&place| {
            let list = &self.made[shape.id].slots[place];
            let Type::Struct(other) = list.declared.element().filter(|_| list.shown == shape.in_view)? else {
                return None;
            };
            let (known, slots) = (&self.made[other], &self.made[own].slots);
            let is_alike = known.origin == Origin::Item(shape.id, place) && known.slots.len() == slots.len();
            let slots: Option<Vec<_>> =
                known.slots.iter().zip(slots).map(|(known, slot)| merged(known, slot)).collect();
            Some((other, slots.filter(|_| is_alike)?))
        });
        let Some((other, slots)) = shared else { return own };
        self.made[other].slots = slots;
        self.made.shapes.pop();
        let statements = loops[0].0..loops.last().map_or(0, |&last| self.body[last].end);
        self.slots.shape[statements]
            .iter_mut()
            .filter(|shape| **shape == own)
            .for_each(|shape| *shape = other);
        other
    }

    fn ask_for_name(&mut self, id: StatementId) -> String {
        let statement = &self.body[id];
        let header = if let Construct::Loop(repeat) = &statement.kind { &*repeat.text } else { "loop" };
        let message = "this loop makes a list of records, which needs a name";
        self.report.no_name(statement.span, message, header, "items");
        String::new()
    }
}

/// Where another branch has made a list of values wider, its items follow.
pub(super) fn widen_items(spec: &mut Shapes) {
    for id in (0..spec.shapes.len()).map(ShapeId) {
        let (Origin::Item(holder, slot), Form::Value) = (&spec[id].origin, spec[id].form) else { continue };
        let list = &spec[*holder].slots[*slot];
        if let Some((ty, declared)) = list.ty.element().zip(list.declared.element()) {
            (spec[id].slots[0].ty, spec[id].slots[0].declared) = (ty, declared);
        }
    }
}
