//! What has no bytes or no meaning: `if reading()`, `computed<T>(e)`, `implied<T>(e)` and `unread[n]`.

use crate::ast::{self, TypeKind};
use crate::check::body::{Construct, Field};
use crate::check::lower::Lowerer;
use crate::check::report::Lowering;
use crate::diagnostic::Code;
use crate::ir::{Expr, Prim, StatementId, StatementKind, Type, Wire};

impl<'m> Lowerer<'m> {
    pub fn view(&mut self, body: &'m [ast::Statement]) -> Construct {
        let (holds, outer) = (self.facts.is_reading(), std::mem::replace(&mut self.body.in_view, true));
        let (block, _) = self.either(&holds, body, &[]);
        self.body.in_view = outer;
        Construct::Ready(StatementKind::ReadOnly(block))
    }

    /// The statement of a field whose type is one of these, unless the spec declares a type of that name.
    pub fn special_field(&mut self, id: StatementId, field: &'m ast::Field) -> Option<Lowering<Construct>> {
        let (named, length) = match &field.ty.kind {
            TypeKind::Array { element, length, fill: None } => (&element.kind, Some(length)),
            other => (other, None),
        };
        let TypeKind::Named { name, generics, arguments } = named else { return None };
        if self.is_declared(&name.text) {
            return None;
        }
        let is_bare = field.value.is_none() && field.origin.is_none() && field.uses.is_empty();
        let (lowered, usage) = match (&*name.text, length, &generics[..], &arguments[..]) {
            ("unread", Some(length), [], [])
                if is_bare && field.name.is_none() && !matches!(length, ast::Length::Until(_)) =>
            {
                (Some(self.unread(length, &field.ty)), "")
            }
            ("computed", None, [ty], [value]) if is_bare && field.name.is_some() => {
                (Some(self.computed_field(id, field, ty, value).map(Construct::Field)), "")
            }
            ("implied", None, [ty], [value])
                if field.uses.is_empty() && field.origin.is_none() && field.name.is_some() =>
            {
                (Some(self.implied_field(id, field, ty, value)), "")
            }
            ("implied", ..) => (None, "`implied<u32>(high << 16 | low) size`"),
            ("pool", ..) => (None, "`pool names[size]`"),
            ("same", None, [], copies @ [_, ..]) if is_bare && field.name.is_some() && copies.len() <= 8 => {
                (Some(self.same(id, field, copies)), "")
            }
            ("same", ..) => (None, "`same(facts.name == name) name_differs`, with up to 8 copies"),
            ("piece", Some(length), [], []) if is_bare => (Some(self.piece(id, length, &field.ty)), ""),
            ("mark", None, [], []) if is_bare && field.name.is_some() => (Some(self.mark(field)), ""),
            ("piece", ..) => (None, "`piece[size]`, `piece[u8]` or `piece[..]`"),
            ("mark", ..) => (None, "`mark media`"),
            ("unread", ..) => (None, "`unread[4]` or `unread[..]`, with no name"),
            ("computed", ..) => (None, "`computed<u32>(width * height) area`"),
            _ => return None,
        };
        let message = || format!("`{}` cannot be used like this", name.text);
        Some(lowered.unwrap_or_else(|| {
            Err(self.report.hinted(Code::Arguments, field.ty.span, message(), format!("write {usage}")))
        }))
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.declared.get(name).is_some() || self.instances.bindings().contains_key(name)
    }

    /// Whether a type is this word, which the spec gives no other meaning.
    pub fn is_word(&self, ty: &ast::Type, word: &str) -> bool {
        matches!(&ty.kind, TypeKind::Named { name, .. } if name.text == word && !self.is_declared(&name.text))
    }

    fn unread(&mut self, length: &'m ast::Length, ty: &ast::Type) -> Lowering<Construct> {
        if self.body.in_bits.is_some() {
            let message = "`unread` counts in bytes, so it cannot stand among bit fields";
            return Err(self.report.error(Code::Misplaced, ty.span, message));
        }
        let count = if let ast::Length::Expr(count) = length { Some(self.int(count)?) } else { None };
        let text = ty.to_string();
        Ok(Construct::Ready(StatementKind::Unread { count, is_pool: false, text, note: None }))
    }

    fn implied_field(
        &mut self,
        id: StatementId,
        written: &'m ast::Field,
        ty: &'m ast::Type,
        value: &'m ast::Expr,
    ) -> Lowering<Construct> {
        let mut field = self.computed_field(id, written, ty, value)?;
        let (&Type::Int(prim @ Prim { bits: ..=64, .. }), Wire::Computed(value)) =
            (&field.declared, &mut field.wire)
        else {
            let message = format!("an `implied` field is an integer of at most 64 bits, not `{ty}`");
            let hint = "`computed` stores a value of any type";
            return Err(self.report.hinted(Code::Mismatch, ty.span, message, hint));
        };
        if !matches!(value, Expr::Fit(_, own) if *own == prim) {
            *value = Expr::Fit(Box::new(value.clone()), prim);
        }
        field.keep = written.keep;
        self.give_value(id, written, &mut field, &Type::Int(prim))?;
        Ok(Construct::Field(field))
    }

    fn computed_field(
        &mut self,
        id: StatementId,
        written: &'m ast::Field,
        ty: &'m ast::Type,
        value: &'m ast::Expr,
    ) -> Lowering<Field> {
        self.body.field_lines += 1;
        let resolved = self.resolve(ty)?;
        let ty = self.value_type(&resolved)?;
        if self.declared_type(&resolved, &ty)? != ty {
            let message = "a `computed` field cannot have a type parameter in its type";
            return Err(self.report.error(Code::Mismatch, written.ty.span, message));
        }
        let (wire, name) = (
            Wire::Computed(self.converted(value, &ty)?),
            written.name.as_ref().map(|name| name.text.clone()),
        );
        self.body.weight += self.weight_of(&ty).unwrap_or(0);
        let field = self.plain_field(id, name.unwrap_or_default(), written.ty.to_string(), wire, ty);
        Ok(Field { keep: true, ..field })
    }
}
