//! The statements, and the parts of statements, that a reader and a writer spell alike.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use sniff_spec::ir::{
    At, Block, CellId, CodecKind, Condition, Expr, Field, Loop, LoopKind, Note, Progress, Shared,
    StatementId, StatementKind, TableId, Type, Wire,
};

use super::{Body, Side};
use crate::rust::names::ident;
use crate::rust::spell;
use crate::rust::value::{Precedence, Value};

impl<'e, S: Side> Body<'e, S> {
    /// The value of a codec, whose arguments are evaluated here.
    pub(crate) fn codec(&mut self, kind: &CodecKind) -> TokenStream {
        match kind {
            CodecKind::Builtin(name) => {
                let name = ident(&heck::AsUpperCamelCase(name).to_string());
                quote!($codec::#name)
            }
            CodecKind::Transform(signature, arguments) => {
                let call = self.call_of(signature, arguments);
                self.bind("codec", quote!($transform::#call)).into_token_stream()
            }
            CodecKind::Extern(id, arguments) if arguments.is_empty() => self.emitter.extern_path(*id),
            CodecKind::Extern(id, arguments) => {
                let path = self.emitter.extern_path(*id);
                let arguments = arguments.iter().map(|argument| self.context(std::slice::from_ref(argument)));
                let codec = quote!(#path(#(#arguments),*));
                self.bind("codec", codec).into_token_stream()
            }
        }
    }

    pub(crate) fn assert(&mut self, Condition { test, text }: &Condition) {
        let holds = self.expr(test);
        self.emit_try_call(quote!(assert(#holds, #text)));
    }

    pub(crate) fn remember(&mut self, table: TableId, key: &Expr, value: &Expr) {
        let (table, key) = (&self.spec[table].name, self.bind_once("key", self.wide(key)));
        let number = self.bind_once("number", self.wide(value));
        self.emit_try_call(quote!(remember(#table, #key, #number)));
    }

    pub(crate) fn place_mark(&mut self, mark: &sniff_spec::ir::Mark) {
        let key = spell::int(mark.key().into());
        self.emit_try_call(quote!(mark(#key)));
    }

    pub(crate) fn align(&mut self, to: &Expr, fill: u8, note: Option<Note>) {
        let (to, fill, note) = (self.wide(to), spell::int(fill.into()), self.note(note));
        self.emit_try_call(quote!(align(#to, #fill, #note)));
    }

    pub(crate) fn unread(&mut self, count: Option<&Expr>, note: Option<Note>) {
        let count = spell::option(count.map(|count| self.bind_once("unread", self.wide(count)).code));
        let note = self.note(note);
        self.emit_try_call(quote!(unread(#count, #note)));
    }

    /// The offsets of what an `at` must lie in, and the multiple that it is aligned to.
    pub(crate) fn constraints(&mut self, at: &At) -> (Option<Ident>, Option<Ident>) {
        let bounds = at.inside.as_ref().map(|inside| {
            let [start, end] = inside.bounds.each_ref().map(|bound| self.wide(bound).suffixed());
            self.bind("bounds", quote!([#start, #end]))
        });
        (bounds, at.align.as_ref().map(|(multiple, _)| self.bind("multiple", self.wide(multiple).suffixed())))
    }

    pub(crate) fn scope(&mut self, tables: &[TableId], block: &Block) {
        let names = || tables.iter().map(|&table| &self.spec[table].name);
        let (entered, left): (Vec<_>, Vec<_>) = (names().collect(), names().rev().collect());
        entered.iter().for_each(|name| self.emit_call(quote!(tables().enter(#name))));
        self.block(block);
        left.iter().for_each(|name| self.emit_call(quote!(tables().leave(#name))));
    }

    /// Sets a loop's counter for the current iteration.
    pub(crate) fn count_iteration(&mut self, counter: CellId, start: &Value, iteration: &Ident) {
        let Type::Int(prim) = self.record[counter].ty else { return };
        let (name, start) = (spell::prim(prim), start.clone().cast(prim));
        let value = if start.literal == Some(0) {
            Value::new(quote!(#iteration as #name), Precedence::Loose, Type::Int(prim))
        } else {
            let start = start.suffixed().receiver();
            Value::temp(quote!(#start.wrapping_add(#iteration as #name)), Type::Int(prim))
        };
        self.assign(counter, value);
    }

    /// Runs one iteration or element, and sees that it does what it must.
    pub(crate) fn progressing(&mut self, progress: Progress, inner: impl FnOnce(&mut Self)) {
        let (io, anywhere, place) = (self.io.clone(), progress == Progress::Anywhere, self.place.clone());
        let before = match progress {
            Progress::Anywhere | Progress::InPlace => {
                Some(self.bind("before", quote!(#io.progress(#anywhere))))
            }
            Progress::Free if !S::WRITES => {
                self.emit_try_call(quote!(free_iteration()));
                None
            }
            Progress::Free | Progress::Sure => None,
        };
        inner(self);
        self.place = place;
        if let Some(before) = before {
            self.emit_try_call(quote!(progressed(#before, #anywhere)));
        }
    }

    /// The statements of one iteration of a loop, with its actions. A writer gives the `owners` of its items' notes.
    pub(crate) fn iteration(
        &mut self,
        repeat: &Loop,
        start: Option<&Value>,
        iteration: &Ident,
        owners: Option<&Ident>,
    ) {
        self.go_to(&repeat.iteration_path);
        if let (LoopKind::Count { counter, .. }, Some(start)) = (&repeat.kind, start) {
            self.count_iteration(*counter, start, iteration);
        }
        self.in_item((repeat.items, owners), iteration, |this| {
            this.progressing(repeat.progress, |this| {
                this.actions(&repeat.each_before);
                this.block(&repeat.body);
                this.go_to(&repeat.iteration_path);
                this.actions(&repeat.each_after);
            });
        });
    }

    /// Runs the block of a statement, and comes back to that statement's path.
    pub(crate) fn inner_block(&mut self, id: StatementId, block: &Block) {
        self.block(block);
        self.go_to(&self.record[id].path);
    }

    /// The variable with the integers that must agree for two uses of a table to share an entry.
    pub(crate) fn sharers(&mut self, shared: &Shared) -> Ident {
        let by = shared.by.iter().map(|expr| self.wide(expr));
        self.bind("by", quote!([#(#by),*]))
    }

    /// Whether an integer or an enum is this number.
    pub(crate) fn equals(&self, value: &Value, number: i128) -> TokenStream {
        let value = self.emitter.number(value.clone());
        if !value.range().contains(number) {
            return quote!(false);
        }
        let number = spell::int(number);
        quote!(#value == #number)
    }

    /// The call that reads a record, a user's type or a parameter, or that writes this `value` of one.
    pub(crate) fn call_block(&self, wire: &Wire, value: Option<&Value>) -> TokenStream {
        if let Some(call) = self.call_bound(wire, value) {
            return call;
        }
        let (io, verb) = (&self.io, if S::WRITES { "write" } else { "read" });
        let value = value.map(Value::borrowed).into_iter();
        let (start, method) = (quote!(#(#value,)* #io), ident(verb));
        let (ty, context) = match wire {
            Wire::Record(id, arguments) if self.emitter.has_functions(*id) => {
                let (callee, function) = (&self.spec[*id], self.emitter.names.function(verb, *id));
                let arguments = (callee.inputs.iter().zip(arguments)).map(|(input, argument)| match &callee
                    [input.cell]
                {
                    cell if S::WRITES && cell.late => self.late_argument(argument),
                    cell => self.argument(self.expr(argument), &cell.ty),
                });
                return quote!(#function(#start #(, #arguments)*));
            }
            Wire::Param(index, order) => {
                return self.call_argument(&self.ty(&Type::Param(*index)), verb, *order, &start);
            }
            Wire::Record(id, arguments) => (Type::Struct(self.spec[*id].shape), self.context(arguments)),
            Wire::Extern(id, arguments, order) => {
                let (ty, context) = (self.ty(&Type::Extern(*id)), self.context(arguments));
                return self.under_order(
                    Some(&ty),
                    *order,
                    &quote!(<#ty as $SniffBlock>::#method(#start, &#context)),
                );
            }
            _ => unreachable!("the other wires are spelled in place"),
        };
        let ty = self.ty(&ty);
        quote!(<#ty as $SniffBlock>::#method(#start, &#context))
    }

    pub(crate) fn shared_bits(&mut self, bits: &sniff_spec::ir::Bits) {
        let (lsb, leaves_room) = (bits.lsb, !bits.body.is_empty());
        self.emit_call(quote!(resume_bits(#lsb)));
        self.block(&bits.body);
        let note = self.optional_note(bits.note);
        self.emit_call(quote!(suspend_bits(#leaves_room, #note)));
    }

    /// The field of a statement that is known to be one.
    pub(crate) fn field_at(&self, id: StatementId) -> &'e Field {
        match &self.record[id].kind {
            StatementKind::Field(field) => field,
            _ => unreachable!("only a field is settled or patched"),
        }
    }
}
