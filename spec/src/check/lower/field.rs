//! Fields and literals.

use super::region::BitsKind;
use super::value_type::LIST_WEIGHT;
use super::wire::constant_amount;
use super::{Lowerer, Lowering};
use crate::ast::{self, ExprKind};
use crate::check::draft::{DefKind, NOTE};
use crate::check::types::in_cell;
use crate::diagnostic::Code;
use crate::ir::{
    Constant, Encoding, Expr, Field, Length, Range, Role, StatementId, StatementKind, Type, Wire,
};
use crate::source::Span;

impl<'m> Lowerer<'m> {
    pub fn field(&mut self, id: StatementId, written: &'m ast::Field) -> Lowering<StatementKind> {
        self.here_mut().field_lines += 1;
        let name = match (&written.name, &written.value) {
            (Some(name), _) => name.text.clone(),
            (None, Some(ast::FieldValue::Computed(_))) => String::new(),
            (None, _) => format!("unknown_{}", self.here().field_lines),
        };
        let uses = self.all(&written.uses, |this, table| Ok((this.table_named(table)?, NOTE)));
        let resolved = self.resolve(&written.ty, &self.bindings())?;
        let wire = self.wire(&resolved, 0)?;
        if self.here().in_bits == Some(BitsKind::Integer) && matches!(wire, Wire::Array { .. }) {
            let hint = "`bits` with no integer is a stream, which can hold arrays";
            return Err(self.hinted(
                Code::Misplaced,
                written.ty.span,
                "an array cannot be part of an integer",
                hint,
            ));
        }
        let ty = self.value_type(&resolved)?;
        let declared = self.declared_type(&resolved, &ty)?;
        self.here_mut().weight += self.weight_of(&ty).unwrap_or(LIST_WEIGHT);
        let mut field = self.plain_field(id, name, written.ty.to_string(), wire, ty.clone());
        let site = &mut self.draft().sites[id.0];
        (site.declared, site.keep) = (declared, written.keep || !written.uses.is_empty());
        if let Some(value) = &written.value {
            let (ast::FieldValue::Computed(expr) | ast::FieldValue::Default(expr)) = value;
            field.value_text = Some(self.quote(expr));
            field.role = self.given_role(id, value, &field.wire, &ty)?;
        }
        if self.here().in_view && field.name == "_" && written.value.is_none() {
            field.role = Role::Late(None);
        }
        field.uses = uses?;
        Ok(StatementKind::Field(field))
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
        let cell_type = in_cell(&ty, &self.spec);
        let cell = self.draft().cell(&name, cell_type);
        let extent = match &wire {
            Wire::Array { length: Length::Exact(amount), .. }
            | Wire::Run { length: Length::Exact(amount), fill: None, .. } => {
                Some(self.extent(&Expr::int(0), &amount.value))
            }
            Wire::Array { .. } | Wire::Run { .. } => {
                Some((self.term(&Expr::int(0)), self.logic.term(Range { min: 0, ..Range::ALL })))
            }
            _ => None,
        };
        self.draft().sites[id.0].declared = ty.clone();
        let def = self.unnamed_def(&name, DefKind::Field(id), Some((cell, ty)));
        let work = self.here_mut();
        (work.draft.sites[id.0].def, work.draft.defs[def.0].extent) = (Some(def), extent);
        work.extents.extend(extent);
        let (imports, uses, derived_by) = (Vec::new(), Vec::new(), Vec::new());
        Field {
            name,
            text,
            value_text: None,
            wire,
            role: Role::Stored(0),
            shown: None,
            cell,
            imports,
            uses,
            derived_by,
        }
    }

    /// Gives a finished field its name.
    pub fn define_field(&mut self, id: StatementId, name: Option<&str>) {
        let draft = &self.here().draft;
        let unknown = draft.field(id).map(|field| field.name.clone()).filter(|name| !name.is_empty());
        let Some(name) = name.map(str::to_owned).or(unknown) else { return };
        match draft.site(id).def.filter(|_| draft.field(id).is_some()) {
            Some(def) => {
                self.here_mut().scope.set(&name, crate::check::scope::Reach::only(def));
                self.feed_carried(def);
                self.collect(def);
            }
            None => _ = self.define(&name, DefKind::Broken, None),
        }
    }

    pub fn magic(&mut self, bytes: &[u8], span: Span) -> StatementKind {
        self.here_mut().field_lines += 1;
        let id = StatementId(self.here().draft.sites.len() - 1);
        let wire = Wire::Run {
            encoding: Encoding::Bytes,
            length: Length::Exact(constant_amount(bytes.len())),
            fill: None,
        };
        let field = self.plain_field(
            id,
            String::new(),
            format!("byte[{}]", bytes.len()),
            wire,
            Type::Bytes(Some(bytes.len())),
        );
        let value_text = Some(ast::Expr { kind: ExprKind::Bytes(bytes.to_vec()), span }.to_string());
        StatementKind::Field(Field {
            value_text,
            role: Role::Computed(Expr::Const(Constant::Bytes(bytes.to_vec()))),
            ..field
        })
    }
}
