//! Reading a field, and doing with it what its role says.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{
    Compare, Encoding, Expr, Field, Note, Prim, Role, StatementId, StatementKind, Type, Wire,
};

use super::Reading;
use crate::rust::body::{Body, WIDE};
use crate::rust::expr::bytes_of;
use crate::rust::fixed_size::{self, FixedSize, LONGEST_RUN};
use crate::rust::spell;
use crate::rust::value::{Hold, Precedence, Value};

impl Body<'_, Reading> {
    pub(super) fn field(&mut self, id: StatementId, field: &Field) {
        self.begin_field(field);
        self.side.start = self.is_converted(field).then(|| self.field_start());
        match &field.role {
            Role::Computed(expr) => self.computed(field, expr),
            Role::Default(slot, expr) => {
                let wanted = self.bind_once("usual", self.wide(expr));
                let found = self.read_once(field);
                let given = self.unless_usual(*slot, &found, &wanted);
                self.set_slot(*slot, given, false);
            }
            Role::Deferred { captures, seed, .. } => {
                let captures = captures.iter().map(|capture| self.wide(capture));
                let captured = self.bind("kept", quote!([#(#captures),*]));
                let (at, found) = (self.mark(), self.read_once(field));
                self.seed(*seed, &found);
                let pending = &self.waiting[&id];
                self.emit(quote!(#pending.push((#at, #found, #captured));));
            }
            _ => {
                let ty = self.target(field);
                let value = self.wire(&field.wire, &ty, &field.name, &field.imports);
                self.take(field, value);
            }
        }
    }

    /// The type that a field is read as.
    fn target(&mut self, field: &Field) -> Type {
        match (&field.role, &field.wire) {
            (Role::Stored(slot), _) => self.slot(*slot).ty.clone(),
            (_, Wire::Int(int) | Wire::Enum(_, int)) => Type::Int(int.prim()),
            (_, Wire::Computed(Expr::Fit(_, prim))) => Type::Int(*prim),
            (_, Wire::Run { encoding: Encoding::Bytes, length, fill: None })
                if length.constant().is_some_and(|length| length <= LONGEST_RUN as u64) =>
            {
                Type::Bytes(length.constant().map(|length| length as usize))
            }
            _ => self.record[field.cell].ty.clone(),
        }
    }

    /// Hands on the value of a field that has no expression.
    fn take(&mut self, field: &Field, value: Value) {
        let is_read = self.record[field.cell].read;
        let value = match field.role {
            Role::Stored(slot) => self.store(slot, value, is_read),
            _ => self.named(field, value),
        };
        if let Role::Late(seed) | Role::LateArray { seed, .. } = field.role {
            self.seed(seed, &value);
        }
        self.share(field.cell, &value);
    }

    fn named(&mut self, field: &Field, value: Value) -> Value {
        let name = if field.name.trim_matches('_').is_empty() { "found" } else { &field.name };
        let value = if value.hold == Hold::Temp { self.bind_once(name, value) } else { value };
        if let Some(slot) = field.shown {
            let ty = &self.slot(slot).ty;
            let copy = self.convert(value.clone(), ty);
            self.set_slot(slot, quote!($Some(#copy)), false);
        }
        value
    }

    /// Reads a field into a variable and its cell.
    fn read_once(&mut self, field: &Field) -> Value {
        let ty = self.target(field);
        let value = self.wire(&field.wire, &ty, &field.name, &[]);
        let value = self.named(field, value);
        self.share(field.cell, &value);
        value
    }

    fn seed(&mut self, note: Option<Note>, value: &Value) {
        let Some(note) = note else { return };
        if value.is_scalar() {
            let (note, value) = (self.note(note), self.convert(value.clone(), &WIDE));
            return self.emit(quote!(#note.seed(#value);));
        }
        let (each, ()) = self.braced(|this| this.seed(Some(note), &value.element(quote!(element))));
        let list = value.receiver();
        self.emit(quote!(for element in #list.iter() { #each }));
    }

    fn computed(&mut self, field: &Field, expr: &Expr) {
        let wanted = self.expr(expr);
        let wanted = match expr {
            Expr::Const(_) => wanted,
            _ if wanted.is_scalar() => self.bind_once("wanted", wanted),
            _ if !expr.cells().contains(&field.cell) => self.bind_once("wanted", wanted),
            // It would borrow the very cell that the field sets.
            _ => self.bind_once("wanted", self.convert(wanted.clone(), &wanted.ty)),
        };
        if let Some(usually) = self.usually(expr) {
            let found = self.read_once(field);
            return self.keep_unusual(usually, wanted, found);
        }
        let (at, found) = (self.mark(), self.read_once(field));
        self.verify(&at, field.compare(), wanted, found);
    }

    /// The witnesses and the sink of a `usually`.
    fn usually(&mut self, expr: &Expr) -> Option<(TokenStream, TokenStream)> {
        let (_, witnesses, note) = expr.as_usually()?;
        let witnesses = self.bind("witnesses", self.witnesses(witnesses));
        Some((quote!(#witnesses), self.note(note?)))
    }

    fn keep_unusual(&mut self, (witnesses, sink): (TokenStream, TokenStream), usual: Value, found: Value) {
        if found.is_scalar() {
            let (found, usual) = (self.widened(found), self.widened(usual));
            return self.emit(quote!(#sink.unusual(#found, #usual, #witnesses);));
        }
        let (found, usual) = (bytes_of(&found).borrowed(), bytes_of(&usual).borrowed());
        self.emit(quote!(#sink.unusual_bytes(#found, #usual, #witnesses);));
    }

    fn verify(&mut self, at: &TokenStream, compare: Compare, wanted: Value, found: Value) {
        let (differs, shown) = match compare {
            Compare::Bytes => {
                let (wanted, found) = (bytes_of(&wanted).borrowed(), bytes_of(&found).borrowed());
                return self.emit_try_call(quote!(verify_bytes(#at, #wanted, #found)));
            }
            Compare::Bool => {
                let wanted = self.convert(wanted, &Type::Bool).operand(Precedence::Unary);
                (quote!(#wanted != #found), quote!(#wanted, #found))
            }
            Compare::Float => {
                let wanted = self.convert(wanted, &found.ty);
                let bits = wanted.receiver();
                let shown = [&wanted, &found].map(|side| self.convert(side.clone(), &Type::Float(64)));
                (quote!(#bits.to_bits() != #found.to_bits()), quote!(#(#shown),*))
            }
            Compare::Wide => {
                let differs = match wanted.ty == found.ty {
                    true => quote!(#wanted != #found),
                    false => self.differs(&found, &self.widened(wanted.clone())),
                };
                let wanted = wanted.suffixed();
                (differs, quote!($Number(#wanted), $Number(#found)))
            }
            Compare::Int => {
                let (wanted, found) = (self.widened(wanted), self.widened(found));
                return self.emit_try_call(quote!(verify(#at, #wanted, #found)));
            }
        };
        let refusal = self.refuse(quote!(mismatch(#at, #shown)));
        self.emit(quote!(if #differs { #refusal; }));
    }

    /// Whether any integer differs from an `i128`.
    fn differs(&self, found: &Value, wanted: &Value) -> TokenStream {
        if found.ty == Type::Int(Prim::U128) {
            return quote!($ops::signed(#found).ok() != $Some(#wanted));
        }
        let (found, wanted) = (self.widened(found.clone()), wanted.operand(Precedence::Unary));
        quote!(#found != #wanted)
    }

    /// The slot of a `default`: what was found, unless that is what was wanted.
    fn unless_usual(&mut self, slot: usize, found: &Value, wanted: &Value) -> TokenStream {
        let differs = self.differs(found, wanted);
        let ty = &self.slot(slot).ty;
        let given = self.convert(found.clone(), ty);
        if self
            .emitter
            .is_converted(self.side.frames.last().map_or(self.record.shape, |frame| frame.shape), slot)
        {
            let given = self.adopt(slot, given.code);
            return quote!(if #differs { $Some(#given) } else { $None });
        }
        quote!((#differs).then_some(#given))
    }

    pub(super) fn declare_pending(&mut self) {
        for (index, statement) in self.record.statements.iter().enumerate() {
            let StatementKind::Field(field) = &statement.kind else { continue };
            let Role::Deferred { captures, .. } = &field.role else { continue };
            let (name, count) = (self.local(&format!("{}_pending", field.name)), spell::size(captures.len()));
            let found = self.ty(&field
                .wire
                .few_bytes()
                .map_or(Type::Int(field.derived_int().prim()), |count| Type::Bytes(Some(count))));
            self.emit(quote!(let mut #name = $Pending::<(u64, #found, [i128; #count])>::default();));
            self.waiting.insert(StatementId(index), name);
        }
    }

    pub(super) fn settle(&mut self, id: StatementId) {
        let field = self.field_at(id);
        let Role::Deferred { slot, value, blame, .. } = &field.role else { return };
        let (each, (at, found)) = self.braced(|this| {
            this.go_to(blame);
            let (at, name) = (this.local("at"), this.local("found"));
            let (found, wanted) = (Value::place(&name, this.target(field)), this.expr(value));
            let wanted = if wanted.is_scalar() { this.widened(wanted) } else { wanted };
            match slot {
                Some(slot) => {
                    let given = this.unless_usual(*slot, &found, &wanted);
                    this.set_slot(*slot, given, false);
                }
                None if value.as_usually().is_some() => {
                    let wanted = this.bind_once("usual", wanted);
                    if let Some(usually) = this.usually(value) {
                        this.keep_unusual(usually, wanted, found);
                    }
                }
                None => this.verify(&quote!(#at), field.compare(), wanted, found),
            }
            (at, name)
        });
        let pending = &self.waiting[&id];
        self.emit(quote!(for (#at, #found, captured) in #pending.drain() { #each }));
    }

    /// Reads the fixed-size fields that `statements` start with at once, if there are several, and returns how many.
    pub(super) fn run(&mut self, statements: &[StatementId]) -> Option<usize> {
        let record = self.record;
        let first = &record[statements[0]].path;
        let prefix = fixed_size::before_last_step(&first.pattern);
        let members: Vec<(&Field, &str, FixedSize)> = (statements.iter())
            .map_while(|&id| {
                let (field, path) = (fixed_size::bare_field(&record[id])?, &record[id].path);
                let has_no_expr = matches!(
                    field.role,
                    Role::Stored(_) | Role::Early(_) | Role::Patched | Role::Late(_) | Role::Discarded
                );
                if !has_no_expr
                    || self.is_converted(field)
                    || path.loops != first.loops
                    || fixed_size::before_last_step(&path.pattern) != prefix
                {
                    return None;
                }
                let ty = self.target(field);
                Some((
                    field,
                    fixed_size::last_step(&path.pattern),
                    self.emitter.fixed_size(&field.wire, &ty)?,
                ))
            })
            .collect();
        if members.len() < 2 {
            return None;
        }
        self.go_to(first);
        self.place.pattern = prefix.into();
        let size = spell::size(members.iter().map(|(.., fixed)| fixed.size()).sum());
        let parts = members.iter().flat_map(|(_, name, fixed)| fixed.parts(name));
        let run = self.bind("run", self.try_call(quote!(run_of::<#size>(&[#(#parts),*]))));
        let mut offset = 0;
        for (field, _, fixed) in &members {
            self.take(field, self.emitter.decode(fixed, &quote!(#run), offset));
            offset += fixed.size();
        }
        Some(members.len())
    }
}
