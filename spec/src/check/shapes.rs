//! What each record, pass and arm stores.

mod choice;
mod list;

use std::collections::{HashMap, HashSet};

use super::body::{Body, Construct, Field, Given};
use super::declare::Declarations;
use super::derive::Derivation;
use super::lower::Lowered;
use super::report::Diagnostics;
use crate::diagnostic::Code;
use crate::ir::{
    Block, Form, List, Origin, RecordId, Shape, ShapeId, Slot, Spec, StatementId, StatementKind, Type, Union,
    UnionId, indexes,
};
use crate::types::{mentions_parameter, wider};

#[derive(Default)]
pub struct Shapes {
    pub shapes: Vec<Shape>,
    pub unions: Vec<Union>,
    /// For each record.
    pub slots: Vec<Slots>,
}

/// Where the statements of one record put their values.
#[derive(Default)]
pub struct Slots {
    /// For each statement, the current shape.
    pub shape: Vec<ShapeId>,
    /// The slot that a statement fills, or that shows its value.
    pub filled: HashMap<StatementId, usize>,
    pub lists: HashMap<StatementId, List>,
    pub unions: HashMap<StatementId, UnionId>,
    /// For a branch, the slots that only its first block fills, and those of the second.
    pub exclusive: HashMap<StatementId, [Vec<usize>; 2]>,
}

indexes!(Shapes.shapes[ShapeId] -> Shape, Shapes.unions[UnionId] -> Union);

struct Builder<'b> {
    spec: &'b Spec,
    is_kaitai: bool,
    body: &'b Body,
    derived: &'b Derivation<'b>,
    record: RecordId,
    made: &'b mut Shapes,
    slots: Slots,
    report: &'b mut Diagnostics,
    lists: HashMap<StatementId, Vec<StatementId>>,
}

/// Names, each with the last number that has been put after it.
type Taken = HashMap<String, usize>;

/// A shape while its slots are gathered.
struct Open {
    id: ShapeId,
    /// For each slot, the name that the spec gives it, and whether a wider type can take the place of its own.
    given: Vec<(String, bool)>,
    names: Taken,
    /// The slots of other branches of the `if`s around, which this path has not filled.
    free: Vec<usize>,
    /// Whether the statements stand under `if reading()`.
    in_view: bool,
}

/// The slots that a block fills.
#[derive(Default)]
struct Filled {
    ever: Vec<usize>,
    always: Vec<usize>,
}

pub fn shapes(
    declared: &Declarations,
    lowered: &Lowered,
    derived: &[Derivation],
    report: &mut Diagnostics,
) -> Shapes {
    let (spec, is_kaitai) = (&declared.spec, declared.module.is_kaitai());
    let firsts = lowered.first_instances.iter().enumerate();
    let shapes = firsts.map(|(id, first)| empty(RecordId(id), ShapeId(first.0))).collect();
    let (mut made, mut ranges) = (Shapes { shapes, ..Shapes::default() }, Vec::new());
    for (id, derived @ Derivation { body, .. }) in derived.iter().enumerate() {
        let start = (made.shapes.len(), made.unions.len());
        let slots = Slots { shape: vec![ShapeId(id); body.statements.len()], ..Slots::default() };
        let (record, lists) = (RecordId(id), body.lists());
        let mut builder =
            Builder { spec, is_kaitai, body, derived, record, made: &mut made, slots, report, lists };
        builder.fill(Open::new(ShapeId(id)), &[&body.record.body]);
        let slots = builder.slots;
        made.slots.push(slots);
        ranges.push((start.0..made.shapes.len(), start.1..made.unions.len()));
        let (own, first) = (ranges[id].clone(), ranges[lowered.first_instances[id].0].clone());
        own.0.zip(first.0).for_each(|(own, first)| made.shapes[own].declared_by = ShapeId(first));
        own.1.zip(first.1).for_each(|(own, first)| made.unions[own].declared_by = UnionId(first));
    }
    list::widen_items(&mut made);
    made
}

fn empty(record: RecordId, declared_by: ShapeId) -> Shape {
    let (origin, form, (slots, sites)) = (Origin::Record, Form::Struct, Default::default());
    Shape { record, origin, slots, sites, form, layout: false, borrows: false, declared_by }
}

/// `name`, or the first of `name_2`, `name_3` and so on that is not taken.
fn unique(name: &str, taken: &mut Taken) -> String {
    let mut candidate = name.to_owned();
    while taken.contains_key(&candidate) {
        let count = taken.entry(name.to_owned()).and_modify(|count| *count += 1).or_default();
        candidate = format!("{name}_{count}");
    }
    taken.insert(candidate.clone(), 1);
    candidate
}

/// The slots that are not among `others`.
fn without(slots: &[usize], others: &[usize]) -> Vec<usize> {
    if slots.is_empty() || others.is_empty() {
        return slots.to_vec();
    }
    let others: HashSet<usize> = others.iter().copied().collect();
    slots.iter().copied().filter(|slot| !others.contains(slot)).collect()
}

impl Open {
    fn new(id: ShapeId) -> Self {
        Self { id, given: Vec::new(), names: Taken::new(), free: Vec::new(), in_view: false }
    }
}

impl Filled {
    fn add(&mut self, other: Self) {
        self.ever.extend(other.ever);
        self.always.extend(other.always);
    }

    fn one(slot: usize) -> Self {
        Self { ever: vec![slot], always: vec![slot] }
    }
}

impl Builder<'_> {
    fn new_shape(&mut self) -> Open {
        let id = ShapeId(self.made.shapes.len());
        self.made.shapes.push(empty(self.record, id));
        Open::new(id)
    }

    /// Adds the slots of some blocks to those that a shape starts with. Returns the slots of each block.
    fn fill(&mut self, mut shape: Open, blocks: &[&Block]) -> Vec<Vec<usize>> {
        let first = shape.given.len();
        let (mut ever, mut always) = (Vec::new(), HashSet::new());
        for block in blocks {
            let filled = self.block(&mut shape, block);
            always.extend(filled.always);
            ever.push(filled.ever);
        }
        for (place, slot) in self.made[shape.id].slots.iter_mut().enumerate().skip(first) {
            slot.optional |= !always.contains(&place);
        }
        ever
    }

    fn block(&mut self, shape: &mut Open, block: &Block) -> Filled {
        let mut filled = Filled::default();
        for &id in block {
            self.slots.shape[id.0] = shape.id;
            filled.add(match &self.body[id].kind {
                Construct::Field(field) => self.field(shape, id, field),
                Construct::If(branch) => self.branch(shape, id, [&branch.then, &branch.otherwise]),
                Construct::Ready(StatementKind::ReadOnly(block)) => {
                    let was_in_view = std::mem::replace(&mut shape.in_view, true);
                    let filled = self.branch(shape, id, [block, &Vec::new()]);
                    shape.in_view = was_in_view;
                    filled
                }
                Construct::Loop(_) => self.list(shape, id),
                Construct::Match(choice) => self.choice(shape, id, choice),
                other => other.blocks().first().map_or_else(Filled::default, |body| self.block(shape, body)),
            });
        }
        filled
    }

    fn field(&mut self, shape: &mut Open, id: StatementId, field: &Field) -> Filled {
        let shown = !self.derived.is_stored(id);
        let is_left_out =
            shown && (!self.spec.keeps_derived || field.name.is_empty() || field.given == Given::Discarded);
        let (false, Some((_, ty))) = (is_left_out, &self.body.def(field.def).value) else {
            return Filled::default();
        };
        let optional = shown || field.given != Given::Nothing;
        let slot = Slot { optional, shown, ..self.slot(id, &field.name, ty.clone(), field.declared.clone()) };
        Filled::one(self.add(shape, id, slot, true))
    }

    fn branch(&mut self, shape: &mut Open, id: StatementId, blocks: [&Block; 2]) -> Filled {
        let free = shape.free.clone();
        let is_trial = matches!(&self.body[id].kind, Construct::If(branch) if branch.is_trial());
        let then = self.block(shape, blocks[0]);
        shape.free = [&free[..], &without(&then.ever, &free)].concat();
        let otherwise = self.block(shape, blocks[1]);
        shape.free = without(&without(&free, &then.ever), &otherwise.ever);
        let otherwise_only = without(&otherwise.ever, &then.ever);
        let ever = [&then.ever[..], &otherwise_only].concat();
        let slots = &self.made[shape.id].slots;
        let is_unmarked = is_trial && !shape.in_view && then.always.iter().all(|&slot| slots[slot].optional);
        // In a `plain` value, a derived field can say that the block was read.
        let mark = then.always.iter().copied().find(|&slot| is_unmarked && slots[slot].shown);
        // The front end of a `.ksy` sees to the rest in ways that cannot be told here.
        if is_unmarked && mark.is_none() && !self.is_kaitai {
            let message = "this block need not store anything, so the writer cannot tell whether it is there";
            let hint = "store a field in it, or write a `try` with an empty arm";
            self.report.hinted(Code::Unwritable, self.body[id].span, message, hint);
        }
        let mut exclusive = [without(&then.ever, &otherwise.ever), otherwise_only];
        exclusive.iter_mut().for_each(|own| own.retain(|&slot| !slots[slot].shown || mark == Some(slot)));
        self.slots.exclusive.insert(id, exclusive);
        Filled { ever, always: without(&then.always, &without(&then.always, &otherwise.always)) }
    }

    fn slot(&self, id: StatementId, name: &str, ty: Type, declared: Type) -> Slot {
        let statement = &self.body[id];
        let (name, doc, span) = (name.to_owned(), statement.doc.clone(), statement.span);
        let (optional, boxed, shown, watched, follows) = Default::default();
        Slot { name, ty, declared, optional, boxed, shown, watched, follows, doc, span }
    }

    /// Adds a slot for a statement, or shares one of its name with another branch.
    fn add(&mut self, shape: &mut Open, id: StatementId, mut slot: Slot, can_widen: bool) -> usize {
        slot.shown |= shape.in_view;
        let slots = &mut self.made[shape.id].slots;
        let free = if shape.names.contains_key(&slot.name) { &shape.free[..] } else { &[] };
        let mut namesakes = free.iter().enumerate().filter(|(_, place)| shape.given[**place].0 == slot.name);
        let shared = namesakes.find_map(|(free, &place)| {
            let (known, (_, is_flexible)) = (&slots[place], &shape.given[place]);
            let is_generic = mentions_parameter(&known.declared) || mentions_parameter(&slot.declared);
            let ty = match wider(&known.ty, &slot.ty).filter(|_| known.shown == slot.shown)? {
                _ if is_generic || !(can_widen && *is_flexible) => {
                    (known.declared == slot.declared).then(|| known.ty.clone())?
                }
                ty => ty,
            };
            Some((free, is_generic, ty))
        });
        let place = if let Some((free, is_generic, ty)) = shared {
            let place = shape.free.remove(free);
            let known = &mut slots[place];
            known.declared = if is_generic { slot.declared } else { ty.clone() };
            (known.ty, known.optional) = (ty, known.optional || slot.optional);
            known.doc = if known.doc.is_empty() { slot.doc } else { std::mem::take(&mut known.doc) };
            shape.given[place].1 &= can_widen;
            place
        } else {
            let name = unique(&slot.name, &mut shape.names);
            shape.given.push((std::mem::replace(&mut slot.name, name), can_widen));
            slots.push(slot);
            slots.len() - 1
        };
        self.slots.filled.insert(id, place);
        place
    }

    /// The one slot of a shape, if it has just one and that is always there.
    fn only_value(&self, id: ShapeId) -> Option<&Slot> {
        match &self.made[id].slots[..] {
            [only] if !only.optional => Some(only),
            _ => None,
        }
    }
}
