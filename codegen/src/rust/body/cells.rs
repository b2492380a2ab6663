//! A record's variables, and the actions that set them.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{Action, CellId, Expr, Field, Import, Record, StatementId, StatementKind, Type, Wire};

use super::{Body, Place, Side, WIDE};
use crate::rust::spell;
use crate::rust::value::{Hold, Value, is_scalar};

impl<S: Side> Body<'_, S> {
    /// Declares the cells that last, and sets those of the inputs.
    pub(crate) fn begin(&mut self, inputs: Vec<Value>) {
        for (index, cell) in self.record.cells.iter().enumerate() {
            if self.lasting[index] && cell.read {
                let (name, late) = (self.local(&cell.name), self.is_late(CellId(index)));
                let ty = if late { late_type(&cell.ty) } else { self.ty(&cell.ty) };
                let zero = self.zero(CellId(index));
                self.emit(quote!(let mut #name: #ty = #zero;));
                self.cells[index] = Some(Value::place(name, cell.ty.clone()).late_if(late));
            }
        }
        for (input, value) in self.record.inputs.iter().zip(inputs) {
            self.share(input.cell, &value);
        }
        if self.emitter.may_hold_itself(self.record) {
            self.emit_try_call(quote!(descend()));
        }
    }

    /// Runs the record's statements, with what happens around them.
    pub(crate) fn statements(&mut self) {
        self.actions(&self.record.before);
        self.block(&self.record.body);
        self.place = Place::default();
        self.actions(&self.record.after);
        for (index, &cell) in self.record.exports.iter().enumerate() {
            let cell = self.cell(cell);
            let integer = |value| if S::WRITES { self.to_late(value) } else { self.convert(value, &WIDE) };
            let values = if cell.is_scalar() {
                let value = integer(cell);
                quote!([#value])
            } else {
                let (element, list) = (integer(cell.element(quote!(element))), cell.receiver());
                quote!(#list.iter().map(|element| #element))
            };
            let index = spell::size(index);
            self.emit_call(quote!(exports().set(#index, #values)));
        }
        if self.emitter.may_hold_itself(self.record) {
            self.emit_call(quote!(ascend()));
        }
    }

    pub(crate) fn is_late(&self, id: CellId) -> bool {
        S::WRITES && self.record[id].late
    }

    /// Whether a cell is a variable that lives as long as the function.
    pub(crate) fn is_variable(&self, id: CellId) -> bool {
        self.lasting[id.0] && self.record[id].read
    }

    fn zero(&self, id: CellId) -> TokenStream {
        let ty = &self.record[id].ty;
        if self.is_late(id) { late_zero(ty) } else { self.default_of(ty) }
    }

    pub(crate) fn cell(&self, id: CellId) -> Value {
        self.cells[id.0].clone().unwrap_or_else(|| match &self.record[id].ty {
            Type::Int(_) if !self.is_late(id) => Value::int(0),
            ty => {
                let (name, zero) =
                    (if self.is_late(id) { late_type(ty) } else { self.ty(ty) }, self.zero(id));
                Value::temp(quote!(::core::convert::identity::<#name>(#zero)), ty.clone())
                    .late_if(self.is_late(id))
            }
        })
    }

    fn fitted(&self, id: CellId, value: Value, ty: &Type) -> Value {
        if self.is_late(id) {
            Value { ty: ty.clone(), ..self.to_late(value) }
        } else if is_borrowing(&value, ty) && self.emitter.bound.is_none() {
            let value = value.receiver();
            Value::temp(quote!(#value.clone()), ty.clone())
        } else {
            self.convert(value, ty)
        }
    }

    /// Sets a cell to a value that is evaluated here.
    pub(crate) fn assign(&mut self, id: CellId, value: Value) {
        let cell = &self.record[id];
        if !cell.read {
            return;
        }
        let value = self.fitted(id, value, &cell.ty);
        if self.lasting[id.0] {
            let variable = self.cell(id);
            self.emit(quote!(#variable = #value;));
        } else {
            self.cells[id.0] = Some(self.bind_once(&cell.name, value));
        }
    }

    /// Sets a cell to a value that does not change, and costs nothing to name again. A copy is spared if it can be.
    pub(crate) fn share(&mut self, id: CellId, value: &Value) {
        let is_plain = !value.is_scalar() || (value.ty == self.record[id].ty && value.hold == Hold::Place);
        if is_plain && !self.lasting[id.0] && value.late == self.is_late(id) {
            self.cells[id.0] = Some(value.clone());
        } else {
            self.assign(id, value.clone());
        }
    }

    pub(crate) fn assign_expr(&mut self, id: CellId, expr: &Expr) {
        let value = self.passed_on(expr, self.is_late(id));
        let may_change = expr.any(&mut |part| matches!(part, Expr::Cell(cell) if self.lasting[cell.0]));
        if value.is_scalar() || may_change || self.lasting[id.0] {
            self.assign(id, value);
        } else {
            let value = self.bind_once(&self.record[id].name, value);
            self.share(id, &value);
        }
    }

    /// `let`, whose expression may fail even if nothing reads it.
    pub(crate) fn define(&mut self, id: CellId, expr: &Expr) {
        if self.record[id].read {
            self.assign_expr(id, expr);
        } else if !matches!(expr, Expr::Const(_) | Expr::Cell(_)) {
            let value = self.expr(expr);
            self.emit(quote!(let _ = #value;));
        }
    }

    fn push(&mut self, id: CellId, value: Value) {
        let (list, element) = (self.cell(id), self.record[id].ty.element().unwrap_or(WIDE));
        let (value, owned) =
            (self.fitted(id, value, &element), list.late || matches!(list.ty, Type::List(_)));
        self.emit(if owned { quote!(#list.push(#value);) } else { quote!(#list.to_mut().push(#value);) });
    }

    pub(crate) fn actions(&mut self, actions: &[Action]) {
        for action in actions {
            match action {
                Action::Settle(field) => {
                    let place = self.place.clone();
                    S::settle(self, *field);
                    self.place = place;
                }
                Action::Assign(id, _) | Action::Push(id, _) | Action::Clear(id) if !self.record[*id].read => {
                }
                Action::Assign(id, expr) => self.assign_expr(*id, expr),
                Action::Push(id, expr) => self.push(*id, self.passed_on(expr, self.is_late(*id))),
                Action::Clear(id) => {
                    let (variable, zero) = (self.cell(*id), self.zero(*id));
                    self.emit(quote!(#variable = #zero;));
                }
            }
        }
    }

    /// Runs `inner` between a statement's actions, with its path.
    pub(crate) fn statement(&mut self, id: StatementId, inner: impl FnOnce(&mut Self)) {
        let statement = &self.record[id];
        self.go_to(&statement.path);
        self.actions(&statement.before);
        inner(self);
        self.go_to(&statement.path);
        self.actions(&statement.after);
    }

    /// What comes before a field's bytes.
    pub(crate) fn begin_field(&mut self, field: &Field) {
        for &(table, note) in &field.uses {
            let (table, note) = (&self.spec[table].name, self.note(note));
            self.emit_try_call(quote!(uses(#table, #note)));
        }
        if matches!(field.wire, Wire::Array { .. }) {
            let lists = field.imports.iter().filter(|import| self.record[import.cell].read);
            for import in lists {
                let list = self.cell(import.cell);
                self.emit(quote!(#list = $Default::default();));
            }
        }
    }

    /// Takes the exports of the record that has just ended.
    pub(crate) fn import(&mut self, imports: &[Import], is_element: bool) {
        for import in imports.iter().filter(|import| self.record[import.cell].read) {
            let (io, index) = (&self.io, spell::size(import.export));
            let value = if is_element || is_scalar(&self.record[import.cell].ty) {
                Value::wide(quote!(#io.exports().one(#index)))
            } else {
                Value::temp(quote!(#io.exports().all(#index).to_vec()), Type::List(Box::new(WIDE)))
            };
            let mut value = value.late_if(S::WRITES);
            if S::WRITES && !self.is_late(import.cell) {
                value = self.bind_once("export", value);
            }
            if is_element { self.push(import.cell, value) } else { self.assign(import.cell, value) }
        }
    }
}

fn late_type(ty: &Type) -> TokenStream {
    ty.element().map(|element| late_type(&element)).map_or(quote!($Late), |element| quote!($Vec<#element>))
}

fn late_zero(ty: &Type) -> TokenStream {
    match (ty, ty.element()) {
        (Type::Array(_, length) | Type::Bytes(Some(length)), Some(element)) => {
            let (element, length) = (late_zero(&element), spell::size(*length));
            quote!((0..#length).map(|_| #element).collect())
        }
        (_, Some(_)) => quote!($Vec::new()),
        (_, None) => quote!($Late::default()),
    }
}

pub(super) fn lasting_cells(record: &Record) -> Vec<bool> {
    let mut lasting: Vec<_> = record.cells.iter().map(|cell| !cell.single).collect();
    let mut actions = vec![&record.before, &record.after];
    for statement in &record.statements {
        actions.extend([&statement.before, &statement.after]);
        match &statement.kind {
            StatementKind::Loop(repeat) => actions.extend([&repeat.each_before, &repeat.each_after]),
            StatementKind::Field(Field { wire: Wire::Array { .. }, imports, .. }) => {
                imports.iter().for_each(|import| lasting[import.cell.0] = true);
            }
            _ => {}
        }
    }
    for action in actions.into_iter().flatten() {
        if let Action::Push(cell, _) | Action::Clear(cell) = action {
            lasting[cell.0] = true;
        }
    }
    lasting
}

/// Whether a value is bytes or text of this very type, whose clone borrows from the input as it does.
fn is_borrowing(value: &Value, ty: &Type) -> bool {
    matches!(ty, Type::Bytes(None) | Type::Text(_)) && value.ty == *ty && value.hold == Hold::Place
}
