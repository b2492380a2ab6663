//! The declarations that hold expressions: constants, enums, numbers and tables.

use std::collections::HashMap;

use super::Lowerer;
use super::value::Value;
use crate::ast::{self, DeclarationKind};
use crate::check::declare::{Declarations, Declared};
use crate::check::mentions::{Mention, Mentions};
use crate::check::outline;
use crate::check::report::{Diagnostics, Lowering};
use crate::check::resolve::TypeKind;
use crate::diagnostic::Code;
use crate::graph::Components;
use crate::ir::{self, Expr, IntEncoding, IntWire, Table, Type};
use crate::sort::sort;

/// Fills them in, each after those that it names.
pub fn constants<'m>(mut declared: Declarations<'m>, report: &mut Diagnostics) -> Declarations<'m> {
    for ast::Declaration { name, kind, doc } in needed_first(&declared.in_order) {
        match kind {
            DeclarationKind::Enum { base, members, .. } => {
                enumeration(&mut declared, &name.text, base, members, report)
            }
            DeclarationKind::Number(forms) => {
                let lowered = outside_records(&declared, report, |this| this.number_type(name, doc, forms));
                declared.by_name.insert(
                    &name.text,
                    lowered.as_ref().map_or(Declared::Broken, |(_, int)| Declared::Number(Some(*int))),
                );
                declared.spec.numbers.extend(lowered.map(|(number, _)| number));
            }
            DeclarationKind::Const(written) => {
                let value = outside_records(&declared, report, |this| match this.value(written)? {
                    Value { expr: Expr::Const(value), ty } => Ok((value, ty)),
                    _ => Err(this.report.not_constant(written)),
                });
                declared.constants.insert(&name.text, Some(value));
            }
            _ => {}
        }
    }
    for declaration in declared.in_order.clone() {
        let mut constant = |written| outside_records(&declared, report, |this| this.int_constant(written));
        let (name, doc) = (declaration.name.text.clone(), declaration.doc.clone());
        match &declaration.kind {
            DeclarationKind::Table { first, new } => {
                let first = first.as_ref().and_then(|first| constant(first).ok()).unwrap_or(0);
                let new = new.as_ref().map(|new| constant(new).unwrap_or(-1));
                declared.spec.tables.push(Table { name, doc, first, new });
            }
            DeclarationKind::Const(written) => {
                let Some(Ok((value, ty))) = declared.constants[&*name].clone() else { continue };
                let (text, names) =
                    (declared.quote(written), if let Type::Enum(id) = ty { Some(id) } else { None });
                declared.spec.constants.push(ir::NamedConstant { name, doc, text, value, names });
            }
            _ => {}
        }
    }
    declared
}

/// Those that name one another stay in their order.
fn needed_first<'m>(all: &[&'m ast::Declaration]) -> Vec<&'m ast::Declaration> {
    let mut places = HashMap::<&str, Vec<usize>>::new();
    all.iter().enumerate().for_each(|(place, each)| places.entry(&each.name.text).or_default().push(place));
    let named = |mention| {
        let name = match mention {
            Mention::Type(name)
            | Mention::Call(name)
            | Mention::EnumMember(name, _)
            | Mention::Table(name) => name.text.clone(),
            Mention::Path(path) => outline::root_of(path).to_string(),
        };
        places.get(&*name).cloned().unwrap_or_default()
    };
    let edges =
        all.iter().map(|each| Mentions::of_declaration(&each.kind).into_iter().flat_map(named).collect());
    let mut groups = Components::of(&Vec::from_iter(edges)).groups;
    groups.iter_mut().for_each(|group| sort(group));
    groups.concat().into_iter().map(|place| all[place]).collect()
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
    let is_flags = declared.spec[id].is_flags;
    if is_flags && int.signed {
        report.error(Code::Mismatch, base.span, format!("`flags` needs an unsigned integer, not `{base}`"));
    }
    let (mut by_name, mut by_value, mut next) = (HashMap::new(), HashMap::new(), i128::from(is_flags));
    for member in members {
        let ast::Name { text, span } = &member.name;
        let constant = |written| outside_records(declared, report, |this| this.int_constant(written));
        let Ok(value) = member.value.as_ref().map_or(Ok(next), constant) else { continue };
        next = if is_flags { 1 << (128 - value.leading_zeros()).min(64) } else { value.saturating_add(1) };
        if let Some(first) = by_name.insert(text, *span) {
            report.twice(&format!("`{text}` is listed twice"), *span, first);
        } else if let Some(first) = by_value.insert(value, &member.name) {
            report.twice(&format!("`{text}` and `{}` are both {value}", first.text), *span, first.span);
        } else if !int.range().contains(value) {
            let message = format!("`{text}` is {value}, which does not fit `{base}`");
            report.error(Code::OutOfRange, *span, message);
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
