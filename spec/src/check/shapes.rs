//! What each record, pass and arm stores.

mod choice;
mod list;

use std::collections::{HashMap, HashSet};

use super::draft::Draft;
use super::types::{mentions_parameter, wider};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{
    Block, Form, Origin, RecordId, Role, Shape, ShapeId, Slot, Spec, StatementId, StatementKind, Type,
    UnionId,
};

struct Builder<'b> {
    spec: &'b mut Spec,
    draft: &'b mut Draft,
    record: RecordId,
    diagnostics: &'b mut Vec<Diagnostic>,
    lists: HashMap<StatementId, Vec<StatementId>>,
    /// The use by which each match sets a field.
    tags: HashMap<StatementId, usize>,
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

pub fn build(spec: &mut Spec, drafts: &mut [Draft], twins: &[RecordId], diagnostics: &mut Vec<Diagnostic>) {
    spec.shapes = twins
        .iter()
        .enumerate()
        .map(|(id, first)| empty(RecordId(id), Origin::Record, ShapeId(first.0)))
        .collect();
    let mut made = Vec::new();
    for (id, draft) in drafts.iter_mut().enumerate() {
        let start = (spec.shapes.len(), spec.unions.len());
        if !draft.broken {
            let setters = draft.uses.iter().enumerate().filter(|(_, known)| known.sets);
            let tags = setters.filter_map(|(place, known)| Some((known.statement?, place))).collect();
            let (lists, body, reported) = (draft.lists(), draft.record.body.clone(), diagnostics.len());
            Builder { spec, draft, record: RecordId(id), diagnostics, lists, tags }
                .fill(Open::new(ShapeId(id)), &[body]);
            draft.broken = diagnostics.len() > reported;
        }
        made.push((start.0..spec.shapes.len(), start.1..spec.unions.len()));
        let (own, first) = (made[id].clone(), made[twins[id].0].clone());
        own.0.zip(first.0).for_each(|(own, first)| spec.shapes[own].declared_by = ShapeId(first));
        own.1.zip(first.1).for_each(|(own, first)| spec.unions[own].declared_by = UnionId(first));
    }
    list::widen_items(spec);
}

fn empty(record: RecordId, origin: Origin, declared_by: ShapeId) -> Shape {
    Shape {
        sites: Default::default(),
        record,
        origin,
        slots: Vec::new(),
        form: Form::Struct,
        layout: false,
        borrows: false,
        declared_by,
    }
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
        let id = ShapeId(self.spec.shapes.len());
        self.spec.shapes.push(empty(self.record, Origin::Record, id));
        Open::new(id)
    }

    /// Adds the slots of some blocks to those that a shape starts with. Returns the slots of each block.
    fn fill(&mut self, mut shape: Open, blocks: &[Block]) -> Vec<Vec<usize>> {
        let first = shape.given.len();
        let (mut ever, mut always) = (Vec::new(), HashSet::new());
        for block in blocks {
            let filled = self.block(&mut shape, block);
            always.extend(filled.always);
            ever.push(filled.ever);
        }
        for (place, slot) in self.spec[shape.id].slots.iter_mut().enumerate().skip(first) {
            slot.optional |= !always.contains(&place);
        }
        ever
    }

    fn block(&mut self, shape: &mut Open, block: &Block) -> Filled {
        let mut filled = Filled::default();
        for &id in block {
            self.draft.sites[id.0].shape = shape.id;
            filled.add(match &self.draft.record[id].kind {
                StatementKind::Field(_) => self.field(shape, id),
                StatementKind::If(_) => self.branch(shape, id),
                StatementKind::Loop(_) => self.list(shape, id),
                StatementKind::Match(_) => self.choice(shape, id),
                other => other
                    .blocks()
                    .first()
                    .map(|&body| body.clone())
                    .map_or_else(Filled::default, |body| self.block(shape, &body)),
            });
        }
        filled
    }

    fn field(&mut self, shape: &mut Open, id: StatementId) -> Filled {
        let site = self.draft.site(id);
        let value = site.def.and_then(|def| self.draft.def(def).value.as_ref());
        let (Some((_, ty)), Some(field)) = (value, self.draft.field(id)) else { return Filled::default() };
        if !self.draft.is_stored(id) {
            if !self.spec.plain || field.name.is_empty() || field.is_hidden() {
                return Filled::default();
            }
            let slot = Slot { shown: true, ..self.slot(id, &field.name, ty.clone(), site.declared.clone()) };
            let place = self.add(shape, id, slot, true);
            self.draft.field_mut(id).shown = Some(place);
            return Filled { ever: vec![place], always: Vec::new() };
        }
        let optional = !matches!(field.role, Role::Stored(_));
        let slot = Slot { optional, ..self.slot(id, &field.name, ty.clone(), site.declared.clone()) };
        let place = self.add(shape, id, slot, true);
        if let Role::Stored(slot) | Role::Default(slot, _) | Role::Deferred { slot: Some(slot), .. } =
            &mut self.draft.field_mut(id).role
        {
            *slot = place;
        }
        Filled::one(place)
    }

    fn branch(&mut self, shape: &mut Open, id: StatementId) -> Filled {
        let blocks: Vec<_> = self.draft.record[id].kind.blocks().into_iter().cloned().collect();
        let free = shape.free.clone();
        let was_in_view = shape.in_view;
        shape.in_view |= matches!(&self.draft.record[id].kind, StatementKind::If(branch) if branch.is_view());
        let then = self.block(shape, &blocks[0]);
        shape.in_view = was_in_view;
        shape.free = [&free[..], &without(&then.ever, &free)].concat();
        let otherwise = self.block(shape, &blocks[1]);
        shape.free = without(&without(&free, &then.ever), &otherwise.ever);
        let otherwise_only = without(&otherwise.ever, &then.ever);
        let ever = [&then.ever[..], &otherwise_only].concat();
        let span = self.draft.record[id].span;
        if let StatementKind::If(branch) = &mut self.draft.record[id].kind {
            let shows = then.always.iter().any(|&slot| !self.spec[shape.id].slots[slot].optional);
            // The front end of a `.ksy` sees to this in ways that cannot be told here.
            if branch.is_trial() && !(shows || was_in_view || self.spec.plain) {
                let message =
                    "this block need not store anything, so the writer cannot tell whether it is there";
                let hint = "store a field in it, or write a `try` with an empty arm";
                self.diagnostics.push(Diagnostic::new(Code::Unwritable, span, message).hint(hint));
            }
            branch.then_only = without(&then.ever, &otherwise.ever);
            branch.otherwise_only = otherwise_only;
            for slots in [&mut branch.then_only, &mut branch.otherwise_only] {
                slots.retain(|&slot| !self.spec[shape.id].slots[slot].shown);
            }
        }
        let mut always = then.always;
        always.retain(|slot| otherwise.always.contains(slot));
        Filled { ever, always }
    }

    fn slot(&self, id: StatementId, name: &str, ty: Type, declared: Type) -> Slot {
        let statement = &self.draft.record[id];
        let (name, doc) = (name.to_owned(), statement.doc.clone());
        Slot { name, ty, declared, optional: false, boxed: false, shown: false, doc, span: statement.span }
    }

    /// Adds a slot for a statement, or shares one of its name with another branch.
    fn add(&mut self, shape: &mut Open, id: StatementId, mut slot: Slot, can_widen: bool) -> usize {
        slot.shown |= shape.in_view;
        let slots = &mut self.spec[shape.id].slots;
        let shared = shape.free.iter().enumerate().find_map(|(free, &place)| {
            let (known, (name, is_flexible)) = (&slots[place], &shape.given[place]);
            let is_generic = mentions_parameter(&known.declared) || mentions_parameter(&slot.declared);
            let ty = match wider(&known.ty, &slot.ty)
                .filter(|_| *name == slot.name && known.shown == slot.shown)?
            {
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
        self.draft.sites[id.0].slot = Some(place);
        place
    }

    /// The one slot of a shape, if it has just one and that is always there.
    fn only_value(&self, id: ShapeId) -> Option<&Slot> {
        match &self.spec[id].slots[..] {
            [only] if !only.optional => Some(only),
            _ => None,
        }
    }
}
