//! Writing a field: where its value comes from, by its role.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{
    Count, Early, Expr, Field, Follows, IntWire, Note, Prim, Role, Source, StatementId, StatementKind, Type,
    Wire,
};

use super::Writing;
use super::amount::scaling;
use crate::rust::body::Body;
use crate::rust::convert::holds_bytes;
use crate::rust::expr::bytes_of;
use crate::rust::spell;
use crate::rust::value::Value;

impl Body<'_, Writing> {
    pub(super) fn field(&mut self, id: StatementId, field: &Field) {
        self.begin_field(field);
        let int = field.derived_int();
        let value = match &field.role {
            Role::Stored(slot) => match self.stored(*slot).0.follows {
                Some(follows) => return self.follower(field, *slot, int, follows == Follows::Offset),
                None => self.slot(*slot),
            },
            Role::Computed(expr) => self.computed(field, expr),
            Role::Default(slot, expr) => {
                let usual = self.bind_once("usual", self.wide(expr));
                let value = self.given_or(*slot, &usual, int);
                self.bind_once(&field.name, value)
            }
            Role::Early(early) => self.early(field, early),
            Role::Deferred { slot, captures, seed, .. } => {
                return self.deferred(id, field, *slot, captures, *seed);
            }
            Role::Discarded => return,
            Role::Patched => {
                let (room, writer, format) = (&self.waiting[&id], &self.io, self.format(int));
                return self.emit(quote!(#room = #writer.leave_room(#format);));
            }
            Role::Late(seed) => {
                let late = self.guess(field, int, &self.note(*seed));
                let late = self.bind_once(&field.name, late);
                return self.share(field.cell, &late);
            }
            Role::LateArray { like, seed } => return self.late_array(field, int, *like, *seed),
        };
        self.wire(&field.wire, &value, &field.imports);
        self.share(field.cell, &value);
    }

    /// An integer, or an array of them, that a later attempt may change.
    fn follower(&mut self, field: &Field, slot: usize, int: IntWire, is_offset: bool) {
        let (given, writer, format) = (self.slot(slot), self.io.clone(), self.format(int));
        let write = |this: &mut Self, given: Value| {
            let given = this.widened(given);
            let late = this.bind(&field.name, quote!(#writer.follow(#format, #given, #is_offset)));
            this.int(int, Value::wide(quote!(#writer.value(#late))));
            late
        };
        let (Wire::Array { length, .. }, ty) = (&field.wire, Type::Int(int.prim())) else {
            let late = write(self, given);
            return self.share(field.cell, &Value::place(late, Type::Int(int.prim())).late_if(true));
        };
        self.write_length(length, &given.length(None));
        let (list, index, elements) = (self.local(&field.name), self.local("index"), given.receiver());
        let (each, late) = self.braced(|this| {
            this.go_to_element(&index);
            write(this, given.element(quote!(element)))
        });
        self.emit(quote! {
            let mut #list = $Vec::new();
            for (#index, element) in #elements.iter().enumerate() { #each #list.push(#late); }
        });
        self.close(length, &Wire::Int(int));
        self.share(field.cell, &Value::place(list, Type::List(Box::new(ty))).late_if(true));
    }

    /// What the value shows of a derived integer, as an `Option<i128>`.
    fn shown(&self, field: &Field) -> Option<TokenStream> {
        let some = |shown| {
            let shown = self.widened(shown);
            Value::wide(quote!($Some(#shown)))
        };
        field.shown.map(|slot| self.slot_or(slot, &quote!($None), some).code)
    }

    fn computed(&mut self, field: &Field, expr: &Expr) -> Value {
        let value = match (self.usual_or_own(expr), &field.wire) {
            (value, Wire::Half(..)) => self.convert(value, &Type::Float(32)),
            (value, Wire::Float(bits, _)) => self.convert(value, &Type::Float(*bits)),
            (value, _) => value,
        };
        match expr {
            Expr::Const(_) => value,
            _ if value.is_scalar() => self.bind_once(&field.name, value),
            // It may borrow the very cell that the field sets.
            _ => self.bind_once(&field.name, self.convert(value.clone(), &value.ty)),
        }
    }

    /// The value of a field's `= e`, which with `usually` may be the file's own.
    fn usual_or_own(&self, expr: &Expr) -> Value {
        let value = self.expr(expr);
        let Some((_, witnesses, note)) = expr.as_usually() else { return value };
        let (witnesses, saved) = (self.witnesses(witnesses), self.note(note));
        if value.is_scalar() {
            let value = self.widened(value);
            return Value::wide(quote!($functions::usually(#value, #witnesses, #saved)));
        }
        let value = bytes_of(&value).borrowed();
        Value::temp(quote!($functions::usually_bytes(#value, #witnesses, #saved)), Type::Bytes(None))
    }

    /// The slot of a `default`, or else the `i128` that is usual.
    fn given_or(&self, slot: usize, usual: &Value, int: IntWire) -> Value {
        if int.prim() != Prim::U128 {
            return self.slot_or(slot, &usual.code, |given| self.widened(given));
        }
        let usual = self.calc(quote!($ops::fit::<u128>(#usual)), Type::Int(Prim::U128));
        self.slot_or(slot, &usual.code, |given| self.emitter.number(given))
    }

    pub(super) fn early(&mut self, field: &Field, early: &Early) -> Value {
        self.go_to(&early.blame);
        let value = match (early.source, &self.stored(early.slot).0.ty) {
            (Source::Length { encoding, scale, offset }, _) => {
                let int = field.derived_int();
                let (format, scaling) = (self.format(int), scaling(scale, spell::int(offset)));
                let shown = self
                    .shown(field)
                    .map(|shown| Value::wide(quote!((#shown).unwrap_or(0))).cast(int.prim()).code);
                self.slot_or(early.slot, &shown.unwrap_or(quote!(0)), |list| {
                    let length = list.length(encoding);
                    Value::wide(self.try_call(quote!(derive(#format, #length, #scaling)))).cast(int.prim())
                })
            }
            (Source::Tag, Type::Union(id)) => {
                let absent = match self.emitter.tag_type(*id) {
                    Type::Bool => quote!(false),
                    Type::Int(_) | Type::Enum(_) => quote!(0),
                    ty if holds_bytes(&ty) => quote!(&[][..]),
                    _ => quote!(""),
                };
                self.slot_or(early.slot, &absent, |union| {
                    self.emitter.number(self.emitter.tag_of(*id, &union))
                })
            }
            (Source::Tag, _) => unreachable!("only a union has a tag"),
        };
        self.bind_once(&field.name, value)
    }

    /// Leaves a guess at a late field, and gives its handle.
    fn guess(&self, field: &Field, int: IntWire, seed: &TokenStream) -> Value {
        let Wire::Computed(expr) = &field.wire else {
            let Some(shown) = self.shown(field) else { return self.reserved(int, seed) };
            let (format, spelling) = (self.format(int), self.note(int.note()));
            let late = self.try_call(quote!(reserve_shown(#format, #shown, #seed, #spelling)));
            return Value::temp(late, Type::Int(int.prim())).late_if(true);
        };
        let (format, value) = (self.format(int), self.wide(expr));
        let late = self.try_call(quote!(imply(#format, implied)));
        Value::temp(quote!({ let implied: i128 = #value; #late }), Type::Int(int.prim())).late_if(true)
    }

    /// Leaves a guess at an integer, and gives its handle.
    fn reserved(&self, int: IntWire, seed: &TokenStream) -> Value {
        let (format, spelling) = (self.format(int), self.note(int.note()));
        Value::temp(self.try_call(quote!(reserve(#format, #seed, #spelling))), Type::Int(int.prim()))
            .late_if(true)
    }

    fn late_array(&mut self, field: &Field, int: IntWire, like: Option<usize>, seed: Option<Note>) {
        let (length, source) = field.late_items(like);
        let count = self.count(source);
        if !matches!(source, Count::Evaluate(_)) {
            self.write_length(length, &quote!(#count));
        }
        let (list, index) = (self.local(&field.name), self.local("index"));
        let (_, late) = self.braced(|this| {
            this.go_to_element(&index);
            this.reserved(int, &this.note(seed))
        });
        self.emit(quote! {
            let mut #list = $Vec::with_capacity(#count);
            for #index in 0..#count {
                #list.push(#late);
            }
        });
        self.close(length, &Wire::Int(int));
        self.share(
            field.cell,
            &Value::place(list, Type::List(Box::new(Type::Int(int.prim())))).late_if(true),
        );
    }

    /// Declares what deferred fields and patched sizes leave for later.
    pub(super) fn declare_waiting(&mut self) {
        for (index, statement) in self.record.statements.iter().enumerate() {
            let StatementKind::Field(field) = &statement.kind else { continue };
            let (suffix, value) = match &field.role {
                Role::Patched => ("room", quote!($Room::default())),
                Role::Deferred { captures, .. } => {
                    let count = spell::size(captures.len());
                    ("pending", quote!($Pending::<($Option<$Late>, [i128; #count])>::default()))
                }
                _ => continue,
            };
            let name = self.local(&format!("{}_{suffix}", field.name));
            self.emit(quote!(let mut #name = #value;));
            self.waiting.insert(StatementId(index), name);
        }
    }

    fn deferred(
        &mut self,
        id: StatementId,
        field: &Field,
        slot: Option<usize>,
        captures: &[Expr],
        seed: Option<Note>,
    ) {
        let int = field.derived_int();
        let captures = captures.iter().map(|capture| self.wide(capture));
        let captured = self.bind("kept", quote!([#(#captures),*]));
        let seed = seed.map(|seed| self.bind("seed", self.note(seed)));
        let reserved = match field.wire.few_bytes().map(spell::size) {
            Some(count) => Value::wide(self.try_call(quote!(reserve_bytes(#count)))).late_if(true),
            None => self.guess(field, int, &seed.map_or(quote!($None), |seed| quote!(#seed))),
        };
        let (late, open) = match slot {
            None => {
                let late = self.bind_once(&field.name, reserved);
                (late.clone(), quote!($Some(#late)))
            }
            Some(slot) => {
                let (slot, stored) = self.stored(slot);
                let (writing, known) = self.braced(|this| {
                    let given = Value::behind(quote!(element), slot.ty.clone());
                    this.wire(&field.wire, &given, &[]);
                    this.to_late(given)
                });
                let (option, place) = (stored.borrowed(), stored.code);
                let code = quote!(match #option { $Some(element) => { #writing #known } $None => #reserved });
                let late = self.bind_once(&field.name, Value { code, ..reserved });
                (late.clone(), quote!(#place.is_none().then_some(#late)))
            }
        };
        let pending = &self.waiting[&id];
        self.emit(quote!(#pending.push((#open, #captured));));
        self.share(field.cell, &late);
    }

    pub(super) fn settle(&mut self, id: StatementId) {
        let field = self.field_at(id);
        let Role::Deferred { value, blame, .. } = &field.role else { return };
        let (each, late) = self.braced(|this| {
            this.go_to(blame);
            let (late, text) = (this.local("late"), field.value_text.as_deref().unwrap_or_default());
            let call = match field.wire.few_bytes().map(spell::size) {
                Some(count) => {
                    let bytes = bytes_of(&this.bind_once("computed", this.expr(value))).viewed();
                    quote!(settle_bytes(#late, #count, #bytes, #text))
                }
                None => {
                    let value = this.bind_once("computed", this.widened(this.usual_or_own(value)));
                    quote!(settle(#late, #value, #text))
                }
            };
            let settle = this.try_call(call);
            this.emit(quote!(if let $Some(#late) = #late { #settle; }));
            late
        });
        let pending = &self.waiting[&id];
        self.emit(quote!(for (#late, captured) in #pending.drain() { #each }));
    }
}
