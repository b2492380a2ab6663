//! Fields and literals.

use super::wire::constant_amount;
use crate::ast::{self, ExprKind};
use crate::check::body::{Construct, DefKind, Field, Given, UNKNOWN_TYPE};
use crate::check::lower::Lowerer;
use crate::check::lower::builder::BitsKind;
use crate::check::lower::expr::LIST_WEIGHT;
use crate::check::report::Lowering;
use crate::check::scope::{Key, ReachingDefs};
use crate::diagnostic::Code;
use crate::ir::{Constant, Encoding, Expr, Length, Range, StatementId, Type, Wire};
use crate::source::Span;
use crate::types::in_cell;

impl<'m> Lowerer<'m> {
    pub fn field(&mut self, id: StatementId, written: &'m ast::Field) -> Lowering<Construct> {
        self.body.field_lines += 1;
        let name = match (&written.name, &written.value) {
            (Some(name), _) => name.text.clone(),
            (None, Some(ast::FieldValue::Computed(_))) => String::new(),
            (None, _) => format!("unknown_{}", self.body.field_lines),
        };
        let uses = self.all(&written.uses, Self::table_named);
        let Ok(resolved) = self.resolve(&written.ty) else { return self.field_of_unknown_type(id, written) };
        let (resolved, wire) = match &written.origin {
            Some(mark) => self.relative(&resolved, mark, written)?,
            None => self.wire(&resolved, 0).map(|wire| (resolved, wire))?,
        };
        if self.body.in_bits == Some(BitsKind::Integer) && matches!(wire, Wire::Array { .. }) {
            let hint = "`bits` with no integer is a stream, which can hold arrays";
            let message = "an array cannot be part of an integer";
            return Err(self.report.hinted(Code::Misplaced, written.ty.span, message, hint));
        }
        let ty = self.value_type(&resolved)?;
        let declared = self.declared_type(&resolved, &ty)?;
        self.body.weight += self.weight_of(&ty).unwrap_or(LIST_WEIGHT);
        // Only an integer can wait for later fields. No value holds it, so its type does not show.
        let mut field = match wire {
            Wire::Bool(int) if self.waits(written) => {
                self.plain_field(id, name, written.ty.to_string(), Wire::Int(int), Type::Int(int.prim()))
            }
            wire => self.plain_field(id, name, written.ty.to_string(), wire, ty.clone()),
        };
        (field.declared, field.keep) = (declared, written.keep || !written.uses.is_empty());
        if let Some(mark) = &written.origin {
            (field.text, field.keep) = (format!("{} from {mark}", field.text), true);
        }
        self.give_value(id, written, &mut field, &ty)?;
        if self.body.in_view && field.name == "_" && written.value.is_none() {
            field.given = Given::Discarded;
        }
        field.uses = uses?;
        Ok(Construct::Field(field))
    }

    /// Lowers a field's `= e` or `default e`, if it has one.
    pub fn give_value(
        &mut self,
        id: StatementId,
        written: &'m ast::Field,
        field: &mut Field,
        ty: &Type,
    ) -> Lowering<()> {
        field.derive = written.derive;
        if let Some(value) = &written.value {
            field.value_text = Some(self.declared.quote(value.expr()));
            match value {
                ast::FieldValue::Initial(expr) => {
                    (field.initial, field.keep) = (Some(self.initial(expr, &field.wire, ty)?), true);
                }
                _ => field.given = self.given(id, value, &field.wire, ty)?,
            }
        }
        Ok(())
    }

    /// A stored field with its cell and its definition, which has no name yet.
    pub fn plain_field(
        &mut self,
        id: StatementId,
        name: String,
        text: String,
        wire: Wire,
        ty: Type,
    ) -> Field {
        let cell_type = in_cell(&ty, self.spec);
        let cell = self.body.cell(&name, cell_type);
        let extent = match &wire {
            Wire::Array { length: Length::Exact(amount), .. }
            | Wire::Run { length: Length::Exact(amount), fill: None, .. } => {
                Some(self.facts.extent(&self.body, &Expr::int(0), &amount.value))
            }
            Wire::Array { .. } | Wire::Run { .. } => Some((
                self.facts.term(&self.body, &Expr::int(0)),
                self.facts.logic.term(Range { min: 0, ..Range::ALL }),
            )),
            _ => None,
        };
        let def = self.body.unnamed_def(&name, DefKind::Field(id), Some((cell, ty.clone())));
        self.body.defs[def.0].extent = extent;
        self.facts.extents.extend(extent);
        let (given, declared) = (Given::Nothing, ty);
        let (value_text, initial, imports, uses, keep, derive) = Default::default();
        Field {
            name,
            text,
            value_text,
            initial,
            wire,
            given,
            cell,
            imports,
            uses,
            def,
            declared,
            keep,
            derive,
        }
    }

    /// Gives a finished field its name.
    pub fn define_field(&mut self, id: StatementId, name: Option<&str>) {
        let unknown = self.body.field(id).map(|field| field.name.clone()).filter(|name| !name.is_empty());
        let Some(name) = name.map(str::to_owned).or(unknown) else { return };
        match self.body.field(id).filter(|field| field.declared != UNKNOWN_TYPE).map(|field| field.def) {
            Some(def) => {
                self.names.scope.set(Key::value(&name), ReachingDefs::only(def));
                self.feed_carried(def);
                self.collect(def);
            }
            None => _ = self.define(&name, DefKind::Broken, None),
        }
    }

    pub fn magic(&mut self, id: StatementId, bytes: &[u8], span: Span) -> Construct {
        self.body.field_lines += 1;
        let (length, ty) = (Length::Exact(constant_amount(bytes.len())), Type::Bytes(Some(bytes.len())));
        let wire = Wire::Run { encoding: Encoding::Bytes, length, fill: None };
        let field = self.plain_field(id, String::new(), format!("byte[{}]", bytes.len()), wire, ty);
        let value_text = Some(ast::Expr { kind: ExprKind::Bytes(bytes.to_vec()), span }.to_string());
        let given = Given::Computed(Expr::Const(Constant::Bytes(bytes.to_vec())));
        Construct::Field(Field { value_text, given, ..field })
    }
}
