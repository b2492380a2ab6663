//! `enum`

use std::collections::HashMap;

use crate::ast;
use crate::check::lower::declaration::Declared;
use crate::check::lower::resolve::{Bindings, Int, Resolved, TypeKind};
use crate::check::lower::{Lowerer, Lowering, Reported, Value};
use crate::diagnostic::Code;
use crate::ir::{self, EnumId, Expr, IntEncoding, IntWire, Range, Type};

impl<'m> Lowerer<'m> {
    pub fn enumeration(
        &mut self,
        declaration: &'m ast::Declaration,
        base: &'m ast::Type,
        members: &'m [ast::Member],
    ) {
        let Some(&Declared::Enum(id)) = self.declared.get(&*declaration.name.text) else { return };
        match self.enum_base(base) {
            Ok(base) => self.spec[id].base = base,
            Err(Reported) => {
                self.declared.insert(&declaration.name.text, Declared::Broken);
                return;
            }
        }
        let (mut by_name, mut by_value, mut next) = (HashMap::new(), HashMap::new(), 0);
        for member in members {
            let (ast::Name { text, span }, range) = (&member.name, self.spec[id].base.range());
            let Ok(value) = member.value.as_ref().map_or(Ok(next), |value| self.int_constant(value)) else {
                continue;
            };
            next = value.saturating_add(1);
            if let Some(first) = by_name.insert(text, *span) {
                self.twice(&format!("`{text}` is listed twice"), *span, first);
            } else if let Some(first) = by_value.insert(value, &member.name) {
                self.twice(&format!("`{text}` and `{}` are both {value}", first.text), *span, first.span);
            } else if !range.contains(value) {
                self.error(
                    Code::OutOfRange,
                    *span,
                    format!("`{text}` is {value}, which does not fit `{base}`"),
                );
            }
            self.spec[id].members.push(ir::Member { name: text.clone(), value, doc: member.doc.clone() });
        }
    }

    fn enum_base(&mut self, base: &'m ast::Type) -> Lowering<IntWire> {
        match self.resolve(base, &Bindings::new())?.kind {
            TypeKind::Int(int) if int.bits <= 64 && int.bits % 8 != 0 => {
                Ok(IntWire { bits: int.bits, signed: int.signed, encoding: IntEncoding::Bits })
            }
            TypeKind::Int(int) if int.bits <= 64 => self.int_wire(int, base.span),
            _ => Err(self.error(
                Code::Mismatch,
                base.span,
                format!("an enum needs an integer of at most 64 bits, not `{base}`"),
            )),
        }
    }

    pub fn enum_member(&mut self, of: &ast::Name, name: &ast::Name) -> Lowering<Value> {
        let id = match self.declared.get(&*of.text) {
            Some(Declared::Enum(id)) => *id,
            Some(Declared::Broken) => return Err(Reported),
            _ => {
                let known: Vec<_> = self.spec.enums.iter().map(|known| known.name.clone()).collect();
                return Err(self.unknown(
                    Code::UnknownType,
                    of,
                    format!("there is no enum `{}`", of.text),
                    &known,
                ));
            }
        };
        match self.spec[id].members.iter().find(|member| member.name == name.text) {
            Some(member) => Ok(Value { expr: Expr::int(member.value), ty: Type::Enum(id) }),
            None => {
                let known: Vec<_> = self.spec[id].members.iter().map(|member| member.name.clone()).collect();
                Err(self.unknown(
                    Code::UnknownName,
                    name,
                    format!("`{}` has no member `{}`", of.text, name.text),
                    &known,
                ))
            }
        }
    }

    /// The integer of `Mode<u8>`.
    pub fn narrower(&mut self, id: EnumId, ty: &Resolved<'m>) -> Lowering<Int> {
        match ty.kind {
            TypeKind::Int(int)
                if self.spec[id].base.prim().range().covers(Range::of_bits(int.bits, int.signed)) =>
            {
                Ok(int)
            }
            _ => {
                let message = format!(
                    "`{}` is not an integer that the enum `{}` can hold",
                    ty.text, self.spec[id].name
                );
                Err(self.error(Code::Mismatch, ty.span, message))
            }
        }
    }
}
