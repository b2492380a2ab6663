//! The type of the values that a resolved type gives, their weight in memory, and the wire of an integer.

use crate::ast::{self, ExprKind};
use crate::check::lower::Lowerer;
use crate::check::report::Lowering;
use crate::check::resolve::{Int, Length, Resolved, TypeKind};
use crate::check::{orders, outline};
use crate::diagnostic::Code;
use crate::ir::{ByteOrder, Encoding, IntEncoding, IntWire, Prim, ShapeId, Type};
use crate::source::Span;
use crate::types::list_of;

/// An array of more bytes than this is a list, to spare the stack.
const HEAVIEST_ARRAY: usize = 1 << 13;
/// About what a list, text or a number takes in memory.
pub const LIST_WEIGHT: usize = 24;

impl<'m> Lowerer<'m> {
    /// The type of its values.
    pub fn value_type(&mut self, ty: &Resolved<'m>) -> Lowering<Type> {
        Ok(match &ty.kind {
            TypeKind::Int(int) => {
                Type::Int(Prim { bits: int.bits.next_power_of_two().max(8), signed: int.signed })
            }
            &TypeKind::Sized(signed, width) => {
                let bits = self.names_no_field(width).then(|| self.int_constant(width)).transpose()?;
                Type::Int(Prim { bits: (bits.unwrap_or(64).clamp(8, 64) as u8).next_power_of_two(), signed })
            }
            TypeKind::Bool(_) => Type::Bool,
            TypeKind::Float(bits, _) => Type::Float(*bits),
            TypeKind::Half(..) => Type::Float(32),
            TypeKind::Unit(..) => {
                text(Resolved { is_argument: false, ..ty.clone() }.unit().unwrap_or(Encoding::Char))
            }
            TypeKind::Enum(id, _) => Type::Enum(*id),
            TypeKind::Record(source, generics, _) => {
                Type::Struct(ShapeId(self.instance(*source, Some(generics.clone()), ty.span)?.0))
            }
            TypeKind::Extern(id, _) => Type::Extern(*id),
            TypeKind::Open(place) => Type::Param(*place),
            TypeKind::Array(element, length, fill) => {
                let count = self.written_count(*length).filter(|_| fill.is_none());
                match element.unit().filter(|_| self.body.in_bits.is_none()) {
                    Some(Encoding::Bytes) => Type::Bytes(count.filter(|&count| count <= HEAVIEST_ARRAY)),
                    Some(encoding) => text(encoding),
                    None => {
                        let inner = self.value_type(element)?;
                        let fits = |count: &usize| {
                            self.weight_of(&inner)
                                .is_some_and(|weight| weight.saturating_mul(*count) <= HEAVIEST_ARRAY)
                        };
                        match count.filter(fits).filter(|_| !element.mentions_parameter()) {
                            Some(count) => Type::Array(Box::new(inner), count),
                            None => list_of(inner),
                        }
                    }
                }
            }
        })
    }

    pub fn int_wire(&mut self, int: Int, span: Span) -> Lowering<IntWire> {
        let encoding = match int {
            Int { spelling: Some(_), .. } | Int { bits: 65.., .. } if self.body.in_bits.is_some() => {
                let message = "a bit field has a fixed width of at most 64 bits";
                return Err(self.report.error(Code::Misplaced, span, message));
            }
            _ if self.body.in_bits.is_some() => IntEncoding::Bits,
            Int { spelling: Some(spelling), .. } => IntEncoding::Spelled(spelling, None),
            Int { bits, .. } if bits % 8 != 0 => return Err(self.report.only_in_bits(bits, span)),
            Int { bits: 8, .. } => IntEncoding::Bytes(ByteOrder::LITTLE),
            Int { endian, .. } => IntEncoding::Bytes(self.report.endian(endian, span)),
        };
        Ok(IntWire { bits: int.bits, signed: int.signed, encoding })
    }

    /// A length that names no field.
    fn written_count(&mut self, length: Length<'m>) -> Option<usize> {
        match length {
            Length::Written(ast::Length::Expr(count)) if self.names_no_field(count) => {
                usize::try_from(self.int_constant(count).ok()?).ok()
            }
            _ => None,
        }
    }

    pub fn names_no_field(&self, expr: &ast::Expr) -> bool {
        match &expr.kind {
            ExprKind::Name(name) => self.is_constant(name),
            ExprKind::Call(..) | ExprKind::Index(..) => false,
            _ => outline::operands(expr).into_iter().all(|operand| self.names_no_field(operand)),
        }
    }

    /// About how many bytes a value takes in memory, outside its lists; none for a record that holds this one.
    pub fn weight_of(&self, ty: &Type) -> Option<usize> {
        Some(match ty {
            Type::Bool => 1,
            Type::Int(Prim { bits, .. }) | Type::Float(bits) => usize::from(bits / 8),
            Type::Enum(id) => usize::from(self.spec[*id].base.prim().bits / 8),
            Type::Bytes(Some(count)) => *count.max(&1),
            Type::Array(element, count) => self.weight_of(element)? * count.max(&1),
            Type::Struct(shape) => {
                Some(&self.instances.list[shape.0].links).filter(|links| links.finished)?.weight.max(1)
            }
            _ => LIST_WEIGHT,
        })
    }

    /// `value`, the type of its values, with the current record's type parameters in place of their arguments.
    pub fn declared_type(&mut self, ty: &Resolved<'m>, value: &Type) -> Lowering<Type> {
        Ok(match (&ty.kind, value) {
            _ if !ty.mentions_parameter() => value.clone(),
            _ if ty.parameter.is_some() => Type::Param(ty.parameter.unwrap_or_default()),
            (TypeKind::Array(element, ..), Type::List(inner)) => list_of(self.declared_type(element, inner)?),
            (TypeKind::Record(_, generics, _), Type::Struct(shape)) => {
                let arguments = generics
                    .iter()
                    .map(|generic| self.value_type(generic).and_then(|ty| self.declared_type(generic, &ty)));
                Type::Applied(*shape, arguments.collect::<Lowering<_>>()?)
            }
            _ => value.clone(),
        })
    }
}

/// A value does not change with the byte order in force.
fn text(encoding: Encoding) -> Type {
    Type::Text(orders::usual_text(encoding))
}
