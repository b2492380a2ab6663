//! The declarations that hold expressions: enums and tables.

use std::collections::HashMap;

use super::Lowerer;
use crate::ast::{self, DeclarationKind};
use crate::check::declare::{Declarations, Declared};
use crate::check::report::{Diagnostics, Lowering};
use crate::check::resolve::TypeKind;
use crate::diagnostic::Code;
use crate::ir::{self, IntEncoding, IntWire, Table};

/// Fills them in, in order. Each expression sees what has been filled in before it.
pub fn constants<'m>(mut declared: Declarations<'m>, report: &mut Diagnostics) -> Declarations<'m> {
    for declaration in declared.in_order.clone() {
        let mut constant = |written| outside_records(&declared, report, |this| this.int_constant(written));
        match &declaration.kind {
            DeclarationKind::Enum { base, members } => {
                enumeration(&mut declared, &declaration.name.text, base, members, report)
            }
            DeclarationKind::Table { first, new } => {
                let first = first.as_ref().and_then(|first| constant(first).ok()).unwrap_or(0);
                let new = new.as_ref().map(|new| constant(new).unwrap_or(-1));
                let (name, doc) = (declaration.name.text.clone(), declaration.doc.clone());
                declared.spec.tables.push(Table { name, doc, first, new });
            }
            _ => {}
        }
    }
    declared
}

fn outside_records<'m, T>(
    declared: &'m Declarations<'m>,
    report: &mut Diagnostics,
    lower: impl FnOnce(&mut Lowerer<'m>) -> T,
) -> T {
    let mut lowerer = Lowerer::new(declared, std::mem::take(report));
    let result = lower(&mut lowerer);
    *report = lowerer.report;
    result
}

fn enumeration<'m>(
    declared: &mut Declarations<'m>,
    name: &'m str,
    base: &ast::Type,
    members: &[ast::Member],
    report: &mut Diagnostics,
) {
    let Some(Declared::Enum(id)) = declared.get(name) else { return };
    let Ok(int) = outside_records(declared, report, |this| this.enum_base(base)) else {
        declared.by_name.insert(name, Declared::Broken);
        return;
    };
    declared.spec[id].base = int;
    let (mut by_name, mut by_value, mut next) = (HashMap::new(), HashMap::new(), 0);
    for member in members {
        let ast::Name { text, span } = &member.name;
        let constant = |written| outside_records(declared, report, |this| this.int_constant(written));
        let Ok(value) = member.value.as_ref().map_or(Ok(next), constant) else { continue };
        next = value.saturating_add(1);
        if let Some(first) = by_name.insert(text, *span) {
            report.twice(&format!("`{text}` is listed twice"), *span, first);
        } else if let Some(first) = by_value.insert(value, &member.name) {
            report.twice(&format!("`{text}` and `{}` are both {value}", first.text), *span, first.span);
        } else if !int.range().contains(value) {
            report.error(
                Code::OutOfRange,
                *span,
                format!("`{text}` is {value}, which does not fit `{base}`"),
            );
        }
        declared.spec[id].members.push(ir::Member { name: text.clone(), value, doc: member.doc.clone() });
    }
}

impl<'m> Lowerer<'m> {
    fn enum_base(&mut self, base: &'m ast::Type) -> Lowering<IntWire> {
        match self.resolve(base)?.kind {
            TypeKind::Int(int) if int.bits <= 64 && int.bits % 8 != 0 => {
                Ok(IntWire { bits: int.bits, signed: int.signed, encoding: IntEncoding::Bits })
            }
            TypeKind::Int(int) if int.bits <= 64 => self.int_wire(int, base.span),
            _ => Err(self.report.error(
                Code::Mismatch,
                base.span,
                format!("an enum needs an integer of at most 64 bits, not `{base}`"),
            )),
        }
    }
}
