//! The body of a record's writer.

mod amount;
mod field;
mod flow;
mod foresight;
mod region;
mod room;
mod run;
mod sums;
mod wire;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use sniff_spec::ir::{RecordId, ShapeId, SiteKind, Slot, StatementId, StatementKind};

pub(super) use room::generous_size;
pub(super) use sums::sums_change_no_size;

use super::body::{Body, Side};
use super::shape::{Opened, Stored};
use super::value::Value;
use super::{Emitter, spell};

/// What a writer keeps track of.
#[derive(Default)]
pub(super) struct Writing {
    /// The shapes that are being written, the current one last.
    frames: Vec<(ShapeId, Vec<Stored>)>,
    /// The text of the innermost condition, and whether it holds here.
    reason: (String, bool),
    /// That of the innermost nest of `if`s that has one.
    listed: Option<std::rc::Rc<flow::Listed>>,
}

impl Emitter<'_> {
    /// The body of a function that writes `holder`, a reference to a record, to `writer`.
    pub(super) fn write_body(
        &self,
        id: RecordId,
        holder: &TokenStream,
        inputs: Vec<Value>,
        reserved: &[Ident],
    ) -> TokenStream {
        let mut body = Body::<Writing>::new(self, id);
        body.reserve(reserved);
        body.begin(inputs);
        body.declare_waiting();
        let shape = body.record.shape;
        body.opened(shape, self.open(shape, holder), Body::statements);
        body.emit(quote!($Ok(())));
        body.finish()
    }
}

impl Side for Writing {
    const WRITES: bool = true;

    fn run(body: &mut Body<'_, Self>, statements: &[StatementId]) -> Option<usize> {
        body.run(statements)
    }

    fn one(body: &mut Body<'_, Self>, id: StatementId) {
        body.write(id);
    }

    fn settle(body: &mut Body<'_, Self>, field: StatementId) {
        body.settle(field);
    }
}

impl<'e> Body<'e, Writing> {
    fn write(&mut self, id: StatementId) {
        match &self.record[id].kind {
            StatementKind::Field(field) => self.field(id, field),
            StatementKind::ReadOnly(_) => {}
            StatementKind::If(branch) if branch.is_trial() => self.if_readable(branch),
            StatementKind::If(branch) => self.branch(id, branch),
            StatementKind::Loop(repeat) => self.repeat(id, repeat),
            StatementKind::Match(choice) => self.choose(choice, None),
            StatementKind::Within(within) => self.region(id, within),
            StatementKind::At(at) => self.placed(id, at),
            StatementKind::Bits(bits) => self.bits(bits),
            StatementKind::Align { to, fill, note, .. } => self.align(to, *fill, *note),
            StatementKind::Let { reader_only: true, .. } => {}
            StatementKind::Let { cell, value, .. } => self.define(*cell, value),
            StatementKind::Unread { is_pool: true, note, .. } => {
                let saved = self.note(*note);
                self.emit_try_call(quote!(pool(#saved)));
            }
            StatementKind::Unread { count, note, .. } => self.unread(count.as_ref(), *note),
            StatementKind::Remember { table, key, value, .. } => self.remember(*table, key, value),
            StatementKind::Mark(mark) => self.place_mark(mark),
            StatementKind::Assert(condition) => self.assert(condition),
            StatementKind::Scope(tables, block) => self.scope(tables, block),
            StatementKind::Shared(shared) => self.shared(id, shared),
        }
    }

    /// Runs `inner` with this value as that of the current shape.
    fn opened(&mut self, shape: ShapeId, opened: Opened, inner: impl FnOnce(&mut Self)) {
        let (outer_notes, sites, place) = (self.notes.len(), self.sites_of(shape), self.place.clone());
        if let Some(layout) = opened.layout {
            // A derive cannot see whether the types in it place regions.
            let places = self.emitter.bound.is_some() || self.spec.keeps_gaps(shape);
            let (notes, sites) = (self.local("notes"), spell::sites(sites, places));
            let saved = self.try_call(quote!(saved_notes(&#layout, #sites)));
            self.emit(quote!(let mut #notes = #saved;));
            self.notes.push((shape, notes));
        }
        self.offer_references(shape, &opened.slots);
        let slots = self.lent(shape, opened.slots);
        self.side.frames.push((shape, slots));
        inner(self);
        self.side.frames.pop();
        let hides = sites.kinds.iter().any(|kind| matches!(kind, SiteKind::Hidden(_)));
        if let Some((_, notes)) = self.notes.split_off(outer_notes).pop().filter(|_| hides) {
            let inner = std::mem::replace(&mut self.place, place);
            self.emit_try_call(quote!(end_notes(#notes)));
            self.place = inner;
        }
    }

    fn stored(&self, index: usize) -> (&'e Slot, Stored) {
        let (shape, slots) = self.side.frames.last().expect("a record's own frame is the first");
        (&self.spec[*shape].slots[index], slots[index].clone())
    }

    /// The value of a slot that must be there.
    fn slot(&mut self, index: usize) -> Value {
        let (slot, stored) = self.stored(index);
        if !slot.optional {
            return stored.value(slot);
        }
        let (name, option) = (self.local(&slot.name), stored.borrowed());
        let (text, holds) = &self.side.reason;
        let refusal = self.refuse(quote!(missing(#text, #holds)));
        self.emit(quote!(let $Some(#name) = #option else { #refusal; };));
        Stored { code: quote!(#name), is_ref: true }.value(slot)
    }

    /// What `present` makes of a slot's value, or `absent`.
    fn slot_or(&self, index: usize, absent: &TokenStream, present: impl FnOnce(Value) -> Value) -> Value {
        let (slot, stored) = self.stored(index);
        if !slot.optional {
            return present(stored.value(slot));
        }
        let (option, value) =
            (stored.borrowed(), present(Stored { code: quote!(element), is_ref: true }.value(slot)));
        let code = quote!(match #option { $Some(element) => #value, $None => #absent });
        Value { code, precedence: super::value::Precedence::Loose, literal: None, ..value }
    }
}
