//! `mark`, and the offsets that count `from` one.

use std::rc::Rc;

use crate::ast;
use crate::check::body::Construct;
use crate::check::lower::Lowerer;
use crate::check::outline;
use crate::check::report::Lowering;
use crate::check::resolve::{Int, Resolved, TypeKind};
use crate::diagnostic::Code;
use crate::ir::{ByteOrder, IntEncoding, IntWire, Mark, Relative, StatementKind, Wire};

impl<'m> Lowerer<'m> {
    pub fn is_mark(&self, field: &ast::Field) -> bool {
        self.is_word(&field.ty, "mark")
    }

    pub fn mark(&mut self, field: &ast::Field) -> Lowering<Construct> {
        if self.body.in_bits.is_some() {
            let message = "a `mark` cannot stand among bit fields";
            return Err(self.report.error(Code::Misplaced, field.ty.span, message));
        }
        let name = field.name.as_ref().map(|name| name.text.clone());
        Ok(Construct::Ready(StatementKind::Mark(Mark(name.unwrap_or_default()))))
    }

    /// The type and the layout of a field whose offsets count from `mark`.
    pub fn relative(
        &mut self,
        ty: &Resolved<'m>,
        mark: &ast::Name,
        field: &ast::Field,
    ) -> Lowering<(Resolved<'m>, Wire)> {
        let marks = self.marks();
        if !marks.contains(&&*mark.text) {
            let message = format!("there is no mark `{mark}`; `mark {mark}` names a place");
            return Err(self.report.unknown(Code::UnknownName, (&mark.text, mark.span), message, marks));
        }
        let parts = widened(ty).filter(|_| field.value.is_none());
        let parts =
            parts.map(|(wide, int)| self.int_wire(int, ty.span).map(|int| (wide, int))).transpose()?;
        let Some((wide, IntWire { bits: bits @ ..=64, signed, encoding: IntEncoding::Bytes(order) })) = parts
        else {
            let message = "only a stored integer of 1 to 8 bytes, or an array of such, counts from a mark";
            return Err(self.report.error(Code::Mismatch, field.ty.span, message));
        };
        let mut wire = self.wire(&wide, 0)?;
        let mut leaf = &mut wire;
        while let Wire::Array { element, .. } = leaf {
            leaf = element;
        }
        let offset = Relative { bits, signed, order, mark: Mark(mark.text.clone()).key() };
        *leaf = Wire::Int(IntWire { bits: 64, signed: true, encoding: IntEncoding::From(offset) });
        Ok((wide, wire))
    }

    /// The names of all marks, wherever they stand.
    fn marks(&self) -> Vec<&'m str> {
        let mut marks = Vec::new();
        for file in &self.declared.module.files {
            let records = file.declarations.iter().filter_map(|declaration| match &declaration.kind {
                ast::DeclarationKind::Record { body, .. } => Some(body),
                _ => None,
            });
            for block in records.chain([&file.root]) {
                outline::walk(block, &mut |statement| match &statement.kind {
                    ast::StatementKind::Field(field) if self.is_mark(field) => {
                        marks.extend(field.name.iter().map(|name| &*name.text));
                    }
                    _ => {}
                });
            }
        }
        marks
    }
}

/// The same with `i64` for its integer, and that integer. A terminator would be no offset, so it may have none.
fn widened<'m>(ty: &Resolved<'m>) -> Option<(Resolved<'m>, Int)> {
    let (kind, int) = match &ty.kind {
        _ if ty.is_argument => return None,
        TypeKind::Int(int) => {
            (TypeKind::Int(Int { bits: 64, signed: true, endian: Some(ByteOrder::LITTLE), ..*int }), *int)
        }
        TypeKind::Array(_, crate::check::resolve::Length::Written(ast::Length::Until(_)), _) => return None,
        TypeKind::Array(element, length, None) => {
            let (element, int) = widened(element)?;
            (TypeKind::Array(Rc::new(element), *length, None), int)
        }
        _ => return None,
    };
    Some((Resolved { kind, ..ty.clone() }, int))
}
