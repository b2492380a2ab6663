//! What has no bytes or no meaning: `if reading()`, `computed<T>(e)` and `unread[n]`.

use crate::ast::{self, TypeKind};
use crate::check::draft::NOTE;
use crate::check::lower::{Lowerer, Lowering};
use crate::diagnostic::Code;
use crate::ir::{Condition, Expr, If, Operation, StatementId, StatementKind, Wire};

impl<'m> Lowerer<'m> {
    pub fn view(&mut self, id: StatementId, body: &'m [ast::Statement]) -> StatementKind {
        let test = Expr::Apply(Operation::Reading, Vec::new());
        let holds = self.formula(&test);
        let outer = std::mem::replace(&mut self.here_mut().in_view, true);
        let blocks = self.either(id, &holds, body, &[]);
        self.here_mut().in_view = outer;
        StatementKind::If(If::new(Condition { test, text: "reading()".into() }, blocks))
    }

    /// The statement of a field whose type is one of these, unless the spec declares a type of that name.
    pub fn special_field(
        &mut self,
        id: StatementId,
        field: &'m ast::Field,
    ) -> Option<Lowering<StatementKind>> {
        let (named, length) = match &field.ty.kind {
            TypeKind::Array { element, length, fill: None } => (&element.kind, Some(length)),
            other => (other, None),
        };
        let TypeKind::Named { name, generics, arguments } = named else { return None };
        if self.declared.contains_key(&*name.text) || self.bindings().contains_key(&*name.text) {
            return None;
        }
        let is_bare = field.value.is_none() && field.uses.is_empty();
        let (lowered, usage) = match (&*name.text, length, &generics[..], &arguments[..]) {
            ("unread", Some(length), [], [])
                if is_bare && field.name.is_none() && !matches!(length, ast::Length::Until(_)) =>
            {
                (Some(self.unread(length, &field.ty)), "")
            }
            ("computed", None, [ty], [value]) if is_bare && field.name.is_some() => {
                (Some(self.computed_field(id, field, ty, value)), "")
            }
            ("unread", ..) => (None, "`unread[4]` or `unread[..]`, with no name"),
            ("computed", ..) => (None, "`computed<u32>(width * height) area`"),
            _ => return None,
        };
        let message = || format!("`{}` cannot be used like this", name.text);
        Some(lowered.unwrap_or_else(|| {
            Err(self.hinted(Code::Arguments, field.ty.span, message(), format!("write {usage}")))
        }))
    }

    fn unread(&mut self, length: &'m ast::Length, ty: &ast::Type) -> Lowering<StatementKind> {
        if self.here().in_bits.is_some() {
            return Err(self.error(
                Code::Misplaced,
                ty.span,
                "`unread` counts in bytes, so it cannot stand among bit fields",
            ));
        }
        let count = if let ast::Length::Expr(count) = length { Some(self.int(count)?) } else { None };
        Ok(StatementKind::Unread { count, text: ty.to_string(), note: NOTE })
    }

    fn computed_field(
        &mut self,
        id: StatementId,
        written: &'m ast::Field,
        ty: &'m ast::Type,
        value: &'m ast::Expr,
    ) -> Lowering<StatementKind> {
        self.here_mut().field_lines += 1;
        let resolved = self.resolve(ty, &self.bindings())?;
        let ty = self.value_type(&resolved)?;
        if self.declared_type(&resolved, &ty)? != ty {
            return Err(self.error(
                Code::Mismatch,
                written.ty.span,
                "a `computed` field cannot have a type parameter in its type",
            ));
        }
        let (wire, name) = (
            Wire::Computed(self.converted(value, &ty)?),
            written.name.as_ref().map(|name| name.text.clone()),
        );
        self.here_mut().weight += self.weight_of(&ty).unwrap_or(0);
        let field = self.plain_field(id, name.unwrap_or_default(), written.ty.to_string(), wire, ty);
        self.draft().sites[id.0].keep = true;
        Ok(StatementKind::Field(field))
    }
}
