//! Moving slots into a part, and putting its handle in their place.

use std::collections::BTreeSet;

use crate::ir::{
    Form, Origin, Record, RecordId, Role, Shape, ShapeId, Slot, Spec, Statement, StatementKind, Type,
};

fn slot_of(statement: &mut Statement) -> Option<&mut usize> {
    match &mut statement.kind {
        StatementKind::Field(field) => match &mut field.role {
            Role::Stored(slot) | Role::Default(slot, _) => Some(slot),
            Role::Deferred { slot: Some(slot), .. } => Some(slot),
            _ => field.shown.as_mut(),
        },
        StatementKind::Loop(repeat) => repeat.list.as_mut().map(|list| &mut list.slot),
        StatementKind::Match(choice) => Some(&mut choice.slot),
        _ => None,
    }
}

/// The slots of a shape that the statements `in_part` fill, in order, and those that the others do.
pub fn filled(
    record: &Record,
    homes: &[ShapeId],
    home: ShapeId,
    in_part: impl Fn(usize) -> bool,
) -> (Vec<usize>, BTreeSet<usize>) {
    let (mut moved, mut others) = (BTreeSet::new(), BTreeSet::new());
    for (id, mut statement) in
        record.statements.iter().cloned().enumerate().filter(|(id, _)| homes[*id] == home)
    {
        if in_part(id) { &mut moved } else { &mut others }.extend(slot_of(&mut statement).copied());
    }
    (moved.into_iter().collect(), others)
}

fn add_shape(spec: &mut Spec, record: RecordId, mut slots: Vec<Slot>) -> ShapeId {
    let id = ShapeId(spec.shapes.len());
    slots.iter_mut().for_each(|slot| slot.boxed = false);
    let form = if matches!(&slots[..], [only] if !only.optional) { Form::Value } else { Form::Struct };
    let origin = Origin::Record;
    spec.shapes.push(Shape {
        record,
        origin,
        slots,
        form,
        layout: false,
        sites: Default::default(),
        borrows: false,
        declared_by: id,
    });
    id
}

/// The shape of one element of the list in a slot.
pub fn of_elements(spec: &mut Spec, record: RecordId, list: Slot) -> ShapeId {
    let ty = list.ty.element().expect("an array fills a list");
    add_shape(spec, record, vec![Slot { declared: ty.clone(), ty, optional: false, ..list }])
}

/// Makes the shape of an `at` block from the slots that it fills.
pub fn move_out(
    spec: &mut Spec,
    (id, part): (RecordId, &mut Record),
    home: ShapeId,
    moved: &[usize],
) -> ShapeId {
    let slot =
        |&slot: &usize| Slot { optional: !part.fills(&part.body, &[slot]), ..spec[home].slots[slot].clone() };
    let shape = add_shape(spec, id, moved.iter().map(slot).collect());
    let new_place = |slot: usize| moved.binary_search(&slot).ok();
    part.shape = home;
    renumber(&spec.current_shapes(part), part, home, |slot| new_place(slot).unwrap_or(slot));
    // The types in a lone value keep their names by staying with the slot of its handle.
    if spec[shape].form == Form::Struct {
        rehome(spec, home, |slot| new_place(slot).map_or((home, slot), |place| (shape, place)));
    }
    shape
}

/// Gives the first of the slots to a handle, and removes the others.
pub fn replace(spec: &mut Spec, id: RecordId, home: ShapeId, moved: &[usize], handle: Type) {
    let (slots, removed) = (&mut spec[home].slots, &moved[1..]);
    let slot = &mut slots[moved[0]];
    (slot.ty, slot.declared, slot.boxed) = (handle.clone(), handle, false);
    removed.iter().rev().for_each(|&slot| drop(slots.remove(slot)));
    let new_place = |slot: usize| slot - removed.partition_point(|&gone| gone < slot);
    renumber(&spec.current_shapes(&spec[id]), &mut spec[id], home, new_place);
    rehome(spec, home, |slot| (home, new_place(slot)));
    let mut ty = spec[home].slots[moved[0]].ty.clone();
    for (shape, slot) in lists_around(spec, home) {
        ty = Type::List(Box::new(ty));
        (spec[shape].slots[slot].ty, spec[shape].slots[slot].declared) = (ty.clone(), ty.clone());
    }
}

/// The slots whose types are spelled with that of a shape's lone value, innermost first.
pub fn lists_around(spec: &Spec, shape: ShapeId) -> Vec<(ShapeId, usize)> {
    let list_of = |shape: ShapeId| match spec[shape].origin {
        Origin::Item(outer, slot) if spec[shape].form == Form::Value => Some((outer, slot)),
        _ => None,
    };
    std::iter::successors(list_of(shape), |&(outer, _)| list_of(outer)).collect()
}

fn renumber(homes: &[ShapeId], record: &mut Record, home: ShapeId, new_place: impl Fn(usize) -> usize) {
    let statements = record.statements.iter_mut().zip(homes).filter(|(_, shape)| **shape == home);
    statements.filter_map(|(statement, _)| slot_of(statement)).for_each(|slot| *slot = new_place(*slot));
}

/// Tells the items and the unions in a shape's slots where those are now.
fn rehome(spec: &mut Spec, home: ShapeId, new_home: impl Fn(usize) -> (ShapeId, usize)) {
    for shape in &mut spec.shapes {
        if let Origin::Item(outer, slot) = &mut shape.origin
            && *outer == home
        {
            (*outer, *slot) = new_home(*slot);
        }
    }
    for union in spec.unions.iter_mut().filter(|union| union.home.0 == home) {
        union.home = new_home(union.home.1);
    }
}

/// A slot that is now always filled is no longer optional.
pub fn tighten(spec: &mut Spec, record: &Record) {
    let inner = record.statements.iter().flat_map(|statement| spec.inner_shapes(&statement.kind));
    for (shape, block) in inner.chain([(record.shape, &record.body)]).collect::<Vec<_>>() {
        for (index, slot) in spec[shape].slots.iter_mut().enumerate() {
            slot.optional &= !record.fills(block, &[index]);
        }
    }
}
