//! The body of a record's reader.

mod field;
mod flow;
mod region;
mod trial;
mod wire;

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use sniff_spec::ir::{Block, Field, Part, RecordId, Role, ShapeId, Slot, StatementId, StatementKind};

use super::body::{Body, Side};
use super::value::{Hold, Value};
use super::{Emitter, spell};

/// What a reader keeps track of.
#[derive(Default)]
pub(super) struct Reading {
    /// The shapes that are being filled, the current one last.
    frames: Vec<Frame>,
    /// Assignments that wait for the end of the current Rust block, until which cells may borrow their values.
    moves: TokenStream,
    /// The offset of the current field, if a derive converts its value.
    start: Option<TokenStream>,
}

struct Frame {
    shape: ShapeId,
    /// The place of each slot that is filled by assignment.
    places: HashMap<usize, TokenStream>,
    /// The value of each other slot, once it is read.
    values: HashMap<usize, TokenStream>,
    /// The variable of each list that a later loop may go on with.
    lists: HashMap<usize, Ident>,
}

/// What a shape is built from: its slots, and its layout.
type Filled = (Vec<TokenStream>, Option<TokenStream>);

impl Emitter<'_> {
    /// The body of a function that reads a record from `reader`, given the values of its inputs.
    pub(super) fn read_body(&self, id: RecordId, inputs: Vec<Value>, reserved: &[Ident]) -> TokenStream {
        let mut body = Body::<Reading>::new(self, id);
        body.reserve(reserved);
        body.begin(inputs);
        body.declare_pending();
        let record = body.record;
        let (values, layout) = body.filling(record.shape, &record.body, Body::statements);
        let value = self.build(record.shape, values, layout);
        // A derive spells `read_to`, whose last parameter is `value`.
        body.emit(if self.bound.is_some() {
            quote!(*value = $Some(#value); $Ok(()))
        } else {
            quote!($Ok(#value))
        });
        body.finish()
    }
}

impl Side for Reading {
    const WRITES: bool = false;

    fn run(body: &mut Body<'_, Self>, statements: &[StatementId]) -> Option<usize> {
        body.run(statements)
    }

    fn one(body: &mut Body<'_, Self>, id: StatementId) {
        body.read(id);
    }

    fn settle(body: &mut Body<'_, Self>, field: StatementId) {
        body.settle(field);
    }
}

impl<'e> Body<'e, Reading> {
    fn read(&mut self, id: StatementId) {
        match &self.record[id].kind {
            StatementKind::Field(field) => self.field(id, field),
            StatementKind::ReadOnly(block) => self.view(block),
            StatementKind::If(branch) if branch.is_trial() => self.if_readable(branch),
            StatementKind::If(branch) => self.branch(branch),
            StatementKind::Loop(repeat) => self.repeat(id, repeat),
            StatementKind::Match(choice) if choice.is_try() || choice.falls_back => self.alternatives(choice),
            StatementKind::Match(choice) => self.choose(choice),
            StatementKind::Within(within) => self.region(id, within),
            StatementKind::At(at) => self.placed(id, at),
            StatementKind::Bits(bits) => self.bits(bits),
            StatementKind::Align { to, fill, note, .. } => self.align(to, *fill, *note),
            StatementKind::Let { cell, value, .. } => self.define(*cell, value),
            StatementKind::Unread { count, note, .. } => self.unread(count.as_ref(), *note),
            StatementKind::Remember { table, key, value, .. } => self.remember(*table, key, value),
            StatementKind::Mark(mark) => self.place_mark(mark),
            StatementKind::Assert(condition) => self.assert(condition),
            StatementKind::Scope(tables, block) => self.scope(tables, block),
            StatementKind::Shared(shared) => self.shared(id, shared),
        }
    }

    fn frame(&mut self) -> &mut Frame {
        self.side.frames.last_mut().expect("a record's own frame is the first")
    }

    fn slot(&mut self, index: usize) -> &'e Slot {
        &self.spec[self.frame().shape].slots[index]
    }

    /// Runs `inner`, and then the moves that it leaves.
    fn moving(&mut self, inner: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.side.moves);
        inner(self);
        let moves = std::mem::replace(&mut self.side.moves, outer);
        self.emit(moves);
    }

    /// Runs `inner`, whose statements are `block`, with a new value of a shape as the current one.
    fn filling(&mut self, shape: ShapeId, block: &Block, inner: impl FnOnce(&mut Self)) -> Filled {
        let slots = &self.spec[shape].slots;
        let mut nested = vec![false; slots.len()];
        self.find_fills(block, false, &mut nested);
        let mut places = HashMap::new();
        for index in (0..slots.len()).filter(|&index| nested[index]) {
            let name = self.local(&slots[index].name);
            self.emit(if slots[index].optional {
                quote!(let mut #name = $None;)
            } else {
                quote!(let #name;)
            });
            places.insert(index, name.into_token_stream());
        }
        let (mut frame, notes) = self.framed(shape, places, inner);
        let values = slots.iter().enumerate().map(|(index, slot)| {
            let value = frame.values.remove(&index).or_else(|| frame.places.remove(&index));
            value.unwrap_or_else(|| self.emitter.default_slot(slot, self.within()))
        });
        (values.collect(), notes.map(|notes| quote!(#notes.finish())))
    }

    /// Runs `inner` with an item that an earlier loop made as the current shape.
    fn updating(&mut self, shape: ShapeId, item: &TokenStream, inner: impl FnOnce(&mut Self)) {
        let opened = self.emitter.open(shape, item);
        let places = opened.slots.into_iter().map(|slot| {
            let code = slot.code;
            if slot.is_ref { quote!(*#code) } else { code }
        });
        let (_, notes) = self.framed(shape, places.enumerate().collect(), inner);
        if let Some((notes, layout)) = notes.zip(opened.layout) {
            self.emit(quote!(#notes.add_to(&mut #layout);));
        }
    }

    fn framed(
        &mut self,
        shape: ShapeId,
        places: HashMap<usize, TokenStream>,
        inner: impl FnOnce(&mut Self),
    ) -> (Frame, Option<Ident>) {
        let outer_notes = self.notes.len();
        if self.spec[shape].layout {
            let notes = self.local("notes");
            let signature = spell::int(self.sites_of(shape).signature.into());
            self.emit(quote!(let mut #notes = $Notes::new(#signature);));
            self.notes.push((shape, notes));
        }
        self.side.frames.push(Frame { shape, places, values: HashMap::new(), lists: HashMap::new() });
        self.moving(inner);
        let frame = self.side.frames.pop().expect("it was just pushed");
        (frame, self.notes.drain(outer_notes..).next().map(|(_, notes)| notes))
    }

    /// Finds the slots that a block fills inside a Rust block of its own.
    fn find_fills(&self, block: &Block, nested: bool, found: &mut [bool]) {
        for &id in block {
            let kind = &self.record[id].kind;
            match kind {
                StatementKind::Field(field) => match field.role {
                    Role::Stored(slot) | Role::Default(slot, _) => found[slot] = nested,
                    Role::Deferred { slot: Some(slot), .. } => found[slot] = true,
                    _ => field.shown.into_iter().for_each(|slot| found[slot] = true),
                },
                StatementKind::Match(choice) => found[choice.slot] = nested,
                StatementKind::Loop(repeat) => {
                    if let Some(list) = repeat.list.filter(|list| list.part == Part::Make) {
                        found[list.slot] = nested;
                    }
                }
                _ => {
                    let nested = nested || matches!(kind, StatementKind::If(_) | StatementKind::ReadOnly(_));
                    kind.blocks().into_iter().for_each(|block| self.find_fills(block, nested, found));
                }
            }
        }
    }

    /// Puts what was just read into a slot. If it is still `needed`, the value returned names it until the end
    /// of the Rust block.
    fn store(&mut self, index: usize, value: Value, needed: bool) -> Value {
        let slot = self.slot(index);
        let is_assigned = self.frame().places.contains_key(&index);
        let is_temp = value.hold == Hold::Temp;
        let value =
            if is_temp && (needed || !is_assigned) { self.bind_once(&slot.name, value) } else { value };
        let mut code =
            if value.is_scalar() { self.convert(value.clone(), &slot.ty).code } else { value.code.clone() };
        let shape = self.frame().shape;
        let is_referenced = self.emitter.is_referenced(shape, index);
        let is_made_now = is_referenced && self.emitter.is_converted(shape, index);
        // What is lent is converted at once, while expressions may still need the value that was read.
        code = self.adopt(index, if is_made_now && needed { quote!($Clone::clone(&#code)) } else { code });
        if is_made_now {
            code = self.bind(&slot.name, code).into_token_stream();
        }
        if is_referenced {
            self.lent_places.insert(slot.name.clone(), quote!((#code)));
        }
        if slot.boxed {
            let ty = self.ty(&slot.ty);
            self.emit_try_call(quote!(charge_for::<#ty>()));
            code = quote!($Box::new(#code));
        }
        if slot.optional {
            code = quote!($Some(#code));
        }
        self.set_slot(index, code, needed && !value.is_scalar());
        value
    }

    fn is_converted(&mut self, field: &Field) -> bool {
        let shape = self.frame().shape;
        matches!(field.role, Role::Stored(slot) if self.emitter.is_converted(shape, slot))
    }

    /// The value of a derived type's field, from that of its slot.
    fn adopt(&mut self, slot: usize, code: TokenStream) -> TokenStream {
        let (shape, start) = (self.frame().shape, self.side.start.take());
        self.adopted((shape, slot), start, code)
    }

    /// Gives a slot its value as it is stored, at once or, if it is still `lent`, at the end of the Rust block.
    fn set_slot(&mut self, index: usize, code: TokenStream, lent: bool) {
        match self.frame().places.get(&index).cloned() {
            Some(place) if lent => self.side.moves.extend(quote!(#place = #code;)),
            Some(place) => self.emit(quote!(#place = #code;)),
            None => drop(self.frame().values.insert(index, code)),
        }
    }
}
