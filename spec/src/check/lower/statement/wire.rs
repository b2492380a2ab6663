//! From a resolved type to its layout at one place.

use crate::check::body::{Extent, UseKind};
use crate::check::builtin::{self, Builtin};
use crate::check::lower::Lowerer;
use crate::check::lower::builder::BitsKind;
use crate::check::outline;
use crate::check::report::Lowering;
use crate::check::resolve::{self, Int, Resolved, TypeKind};
use crate::diagnostic::Code;
use crate::ir::{
    Action, Amount, ByteOrder, Duty, Encoding, Endian, Expr, Fill, Function, IntEncoding, IntWire, Length,
    Operation, Prim, Progress, Range, Type, Wire,
};
use crate::source::Span;
use crate::{ast, functions};

impl<'m> Lowerer<'m> {
    /// `depth` counts the arrays around it.
    pub fn wire(&mut self, ty: &Resolved<'m>, depth: usize) -> Lowering<Wire> {
        let in_bits = self.body.in_bits.is_some();
        if in_bits
            && !matches!(
                ty.kind,
                TypeKind::Int(_)
                    | TypeKind::Bool(_)
                    | TypeKind::Sized(..)
                    | TypeKind::Enum(..)
                    | TypeKind::Array(..)
            )
        {
            let message = format!("`{}` cannot be a bit field", ty.text);
            let hint = "`bits` holds integers, enums and `bool`";
            return Err(self.report.hinted(Code::Misplaced, ty.span, message, hint));
        }
        Ok(match &ty.kind {
            TypeKind::Int(int)
                if !in_bits && builtin::usual_meaning(&ty.text).is_some() && int.bits % 8 != 0 =>
            {
                return Err(self.report.ambiguous_type(&ty.text, ty.span));
            }
            TypeKind::Int(int) => Wire::Int(self.int_wire(*int, ty.span)?),
            TypeKind::Sized(signed, width) => Wire::Int(self.sized(*signed, width, ty.span)?),
            TypeKind::Bool(int) => {
                Wire::Bool(self.int_wire(Int { bits: if in_bits { 1 } else { int.bits }, ..*int }, ty.span)?)
            }
            TypeKind::Float(bits, endian) => Wire::Float(*bits, self.report.endian(*endian, ty.span)),
            TypeKind::Half(half, endian) => Wire::Half(*half, self.report.endian(*endian, ty.span)),
            TypeKind::Enum(id, Some(int)) => Wire::Enum(*id, self.int_wire(*int, ty.span)?),
            TypeKind::Enum(id, None) => {
                let base = self.spec[*id].base;
                if !in_bits && base.encoding == IntEncoding::Bits {
                    return Err(self.report.only_in_bits(base.bits, ty.span));
                }
                Wire::Enum(*id, if in_bits { IntWire { encoding: IntEncoding::Bits, ..base } } else { base })
            }
            TypeKind::Unit(Builtin::Char, _) => Wire::Run {
                encoding: Encoding::Char,
                length: self.length(resolve::Length::One, depth, Range::ALL)?,
                fill: None,
            },
            TypeKind::Unit(..) => {
                let hint =
                    format!("write `{0}[u32]` for a count before the text, or `{0}[until 0]`", ty.text);
                let message = format!("`{}` text needs a length", ty.text);
                return Err(self.report.hinted(Code::Mismatch, ty.span, message, hint));
            }
            TypeKind::Record(source, generics, arguments) => {
                let id = self.instance(*source, Some(generics.clone()), ty.span)?;
                Wire::Record(id, self.record_arguments(id, arguments, ty.span)?)
            }
            TypeKind::Extern(id, arguments) => {
                Wire::Extern(*id, self.values(arguments)?, self.order_of_file(ty.span))
            }
            TypeKind::Open(place) => Wire::Param(*place, self.order_of_file(ty.span)),
            TypeKind::Array(element, length, fill) => match element.unit().filter(|_| !in_bits) {
                Some(encoding) => self.run(element, encoding, *length, *fill, depth)?,
                None if fill.is_some() => {
                    let message = "only bytes and text can be filled out with `pad` or `until`";
                    return Err(self.report.error(Code::Misplaced, ty.span, message));
                }
                None => self.array(element, *length, depth, ty.span)?,
            },
        })
    }

    fn run(
        &mut self,
        unit: &Resolved<'m>,
        encoding: Encoding,
        length: resolve::Length<'m>,
        fill: Option<&'m ast::Fill>,
        depth: usize,
    ) -> Lowering<Wire> {
        if let TypeKind::Unit(Builtin::Utf16, endian) = unit.kind {
            self.report.endian(endian, unit.span);
        }
        let units = Range::of_bits(8 * encoding.unit() as u8, false);
        let length = self.length(length, depth, units)?;
        let fill = fill.map(|fill| {
            let (ast::Fill::Pad(unit) | ast::Fill::Until(unit)) = fill;
            if matches!(length, Length::Until(_)) {
                let message = "a terminated array has nothing to fill out";
                return Err(self.report.error(Code::Misplaced, unit.span, message));
            }
            let unit = self.constant_in(unit, units)? as u16;
            Ok(Fill { unit, until: matches!(fill, ast::Fill::Until(_)), note: None })
        });
        Ok(Wire::Run { encoding, fill: fill.transpose()?, length })
    }

    fn array(
        &mut self,
        element: &Resolved<'m>,
        length: resolve::Length<'m>,
        depth: usize,
        span: Span,
    ) -> Lowering<Wire> {
        let is_freed =
            matches!(length, resolve::Length::Written(ast::Length::Expr(count)) if outline::is_freed(count));
        let length = self.length(length, depth, Range::ALL);
        let (is_free, has_elements) = match &length {
            Ok(Length::Exact(amount)) => {
                let extent = self.facts.extent(&self.body, &Expr::int(0), &amount.value);
                (is_freed || self.is_known_count(&amount.value, extent), self.facts.is_not_empty(extent))
            }
            _ => (false, self.facts.logic.unknown()),
        };
        let (wire, length) = (self.assuming(has_elements, |this| this.wire(element, depth + 1))?, length?);
        match length {
            Length::Until(end)
                if !wire.int().is_some_and(|int| int.range().contains(end) && int.bits <= 64) =>
            {
                let message = format!("`{}` cannot hold the terminator {end}", element.text);
                let hint = "an array of integers or text has a terminator; for records, write `loop until` or `while`";
                return Err(self.report.hinted(Code::Mismatch, span, message, hint));
            }
            Length::ToEnd if self.body.in_bits.is_some() => {
                let message = "bit fields cannot run to the end of the region";
                return Err(self.report.error(Code::Misplaced, span, message));
            }
            _ => {}
        }
        let progress = match length {
            _ if is_free => Progress::Free,
            Length::ToEnd => Progress::InPlace,
            _ => Progress::Anywhere,
        };
        Ok(Wire::Array { element: Box::new(wire), length, progress, items: None })
    }

    /// Whether a count is a constant or that of a list already read, so that empty passes are harmless.
    pub fn is_known_count(&self, count: &Expr, extent: Extent) -> bool {
        matches!(count, Expr::Const(_) | Expr::Call(Function::Len, _)) || self.facts.extents.contains(&extent)
    }

    fn length(&mut self, length: resolve::Length<'m>, depth: usize, units: Range) -> Lowering<Length> {
        Ok(match length {
            resolve::Length::Prefix(int, span) => Length::Prefix(self.int_wire(int, span)?),
            resolve::Length::One => Length::Exact(constant_amount(1)),
            resolve::Length::UntilZero => Length::Until(0),
            resolve::Length::Written(ast::Length::ToEnd) => Length::ToEnd,
            resolve::Length::Written(ast::Length::Until(end)) => Length::Until(self.constant_in(end, units)?),
            resolve::Length::Written(ast::Length::Expr(count)) => {
                Length::Exact(self.amount(count, UseKind::Length(depth))?)
            }
        })
    }

    /// A count, a size, an offset or a key of the current statement.
    pub fn amount(&mut self, written: &'m ast::Expr, kind: UseKind) -> Lowering<Amount> {
        let value = self.int(written)?;
        if let Some(negative) = value.as_int().filter(|&n| n < 0 && kind != UseKind::Key) {
            let message = format!("a length or an offset cannot be {negative}");
            return Err(self.report.error(Code::OutOfRange, written.span, message));
        }
        self.facts.note_use(&mut self.body, &value, kind);
        Ok(Amount { value, text: self.declared.quote(written), duty: Duty::Check })
    }

    fn sized(&mut self, signed: bool, width: &'m ast::Expr, span: Span) -> Lowering<IntWire> {
        if self.body.in_bits.is_some() && self.names_no_field(width) {
            let bits = self.constant_in(width, Range { min: 1, max: 64 })? as u8;
            return Ok(IntWire { bits, signed, encoding: IntEncoding::Bits });
        }
        let (Some(BitsKind::Stream), Some(&id)) = (self.body.in_bits, self.body.open.last()) else {
            let hint = "`bits` with no integer is a stream";
            let message = "only a bit field of a stream can have such a width";
            return Err(self.report.hinted(Code::Misplaced, span, message, hint));
        };
        let prim = Prim::U8;
        let width = Expr::Apply(Operation::Builtin(functions::Builtin::BitWidth), vec![self.int(width)?]);
        let cell = self.body.cell("width", Type::Int(prim));
        self.body[id].before.push(Action::Assign(cell, Expr::Fit(Box::new(width), prim)));
        Ok(IntWire { bits: 64, signed, encoding: IntEncoding::SizedBits(cell) })
    }

    fn order_of_file(&self, span: Span) -> ByteOrder {
        ByteOrder::Declared(self.declared.endian_at(span).unwrap_or(Endian::Little))
    }
}

pub fn constant_amount(count: usize) -> Amount {
    Amount { value: Expr::int(count as i128), text: count.to_string(), duty: Duty::Check }
}
