//! Expressions, and their conversion to what a place needs.

use super::operator::{float, truth};
use super::{Lowerer, Lowering, Reported, Value};
use crate::ast::{self, ExprKind};
use crate::check::types::{Kind, describe, holds_match, wider_cell};
use crate::diagnostic::Code;
use crate::ir::{Condition, Constant, Encoding, Expr, Function, Prim, Range, Type};
use crate::source::Span;

impl Value {
    pub fn int(expr: Expr) -> Self {
        Self { expr, ty: Type::Int(Prim::I128) }
    }

    pub fn bool(expr: Expr) -> Self {
        Self { expr, ty: Type::Bool }
    }
}

impl<'m> Lowerer<'m> {
    pub fn value(&mut self, written: &'m ast::Expr) -> Lowering<Value> {
        if let Some(captured) = self.here().captured.get(&std::ptr::from_ref(written)) {
            return Ok(captured.clone());
        }
        let constant = |constant, ty| Ok(Value { expr: Expr::Const(constant), ty });
        match &written.kind {
            ExprKind::Int(value) => match i128::try_from(*value) {
                Ok(value) => Ok(Value::int(Expr::int(value))),
                Err(_) => Err(self.error(
                    Code::OutOfRange,
                    written.span,
                    format!("{value} is too large for an expression, which has 127 bits and a sign"),
                )),
            },
            ExprKind::Float(value) => constant(Constant::Float(value.to_bits()), Type::Float(64)),
            ExprKind::Bool(value) => constant(Constant::Bool(*value), Type::Bool),
            ExprKind::Text(text) => constant(Constant::Text(text.clone()), Type::Text(Encoding::Utf8)),
            ExprKind::Bytes(bytes) => constant(Constant::Bytes(bytes.clone()), Type::Bytes(None)),
            ExprKind::EnumMember(of, member) => self.enum_member(of, member),
            ExprKind::Name(_) | ExprKind::Member(..) | ExprKind::Index(..) => {
                let value = self.access(written, None)?;
                if holds_match(&value.ty) {
                    let message = format!("`{written}` is a `match`, which has no value of its own");
                    return Err(self.hinted(
                        Code::NotStored,
                        written.span,
                        message,
                        "name one of its arms after a dot",
                    ));
                }
                Ok(value)
            }
            ExprKind::Call(name, arguments) => self.call(name, arguments, written.span),
            ExprKind::Run(..) => {
                let hint = "give it to `sizeof` or to a checksum";
                Err(self.hinted(
                    Code::Misplaced,
                    written.span,
                    format!("the run `{written}` has no value"),
                    hint,
                ))
            }
            ExprKind::Unary(op, operand) => self.unary(*op, operand, written.span),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, written),
            ExprKind::If(test, then, otherwise) => self.conditional(test, then, otherwise, written),
        }
    }

    pub fn values(&mut self, written: &'m [ast::Expr]) -> Lowering<Vec<Expr>> {
        self.all(written, |this, argument| Ok(this.value(argument)?.expr))
    }

    /// An integer, such as a length.
    pub fn int(&mut self, written: &'m ast::Expr) -> Lowering<Expr> {
        let value = self.value(written)?;
        match Kind::of(&value.ty) {
            Kind::Int => Ok(self.narrowed(value.expr)),
            _ => Err(self.mismatch(written, &value.ty, "an integer")),
        }
    }

    /// An operand of arithmetic, where a `bool` is 0 or 1.
    pub fn number(&mut self, value: Value, written: &ast::Expr) -> Lowering<Expr> {
        match (Kind::of(&value.ty), value.expr) {
            (Kind::Int, expr) => Ok(self.narrowed(expr)),
            (Kind::Bool, Expr::Const(Constant::Bool(value))) => Ok(Expr::int(value.into())),
            (Kind::Bool, expr) => Ok(Expr::Call(Function::ToInt, Box::new(expr))),
            _ => Err(self.mismatch(written, &value.ty, "an integer")),
        }
    }

    pub fn is_u128(&self, expr: &Expr) -> bool {
        self.here().draft.record.type_of(expr) == Type::Int(Prim::U128)
    }

    /// An integer that arithmetic can take.
    pub fn narrowed(&self, expr: Expr) -> Expr {
        if self.is_u128(&expr) { Expr::Fit(Box::new(expr), Prim::I128) } else { expr }
    }

    pub fn float(&mut self, value: Value, written: &ast::Expr) -> Lowering<Expr> {
        match Kind::of(&value.ty) {
            Kind::Float => Ok(value.expr),
            Kind::Int => Ok(match value.expr.as_int() {
                Some(value) => float(value as f64),
                None => Expr::Call(Function::ToFloat, Box::new(self.narrowed(value.expr))),
            }),
            _ => Err(self.mismatch(written, &value.ty, "a number")),
        }
    }

    pub fn condition(&mut self, written: &'m ast::Expr) -> Lowering<Expr> {
        let value = self.value(written)?;
        match Kind::of(&value.ty) {
            Kind::Bool => Ok(value.expr),
            Kind::Int => Ok(truth(value.expr)),
            _ => Err(self.mismatch(written, &value.ty, "a condition")),
        }
    }

    pub fn written_condition(&mut self, written: &'m ast::Expr) -> Lowering<Condition> {
        Ok(Condition { test: self.condition(written)?, text: self.quote(written) })
    }

    /// A value for a parameter, a computed field or a pattern of type `ty`.
    pub fn converted(&mut self, written: &'m ast::Expr, ty: &Type) -> Lowering<Expr> {
        if let Some(value) = self.typed_by_place(written, ty) {
            return value;
        }
        if *ty == Type::Bool {
            return self.condition(written);
        }
        let value = self.value(written)?;
        self.same_enum(&value.ty, ty, written.span)?;
        let prim = match ty {
            Type::Float(_) => return self.float(value, written),
            Type::Int(Prim::U128) if self.is_u128(&value.expr) => return Ok(value.expr),
            Type::Int(prim) => *prim,
            Type::Enum(id) => self.spec[*id].base.prim(),
            _ => {
                let value = like_text(value, ty);
                let is_alike = Kind::of(ty) == Kind::of(&value.ty) && Kind::of(ty) != Kind::Other;
                let sized = matches!(ty, Type::Bytes(Some(_))) && !matches!(value.expr, Expr::Const(_));
                let fits = (is_alike && !sized) || wider_cell(ty, &value.ty).as_ref() == Some(ty);
                return if fits {
                    Ok(value.expr)
                } else {
                    Err(self.mismatch(written, &value.ty, describe(ty)))
                };
            }
        };
        let number = self.number(value, written)?;
        match number.as_int() {
            Some(value) if !prim.range().contains(value) => {
                Err(self.error(Code::OutOfRange, written.span, format!("{value} does not fit `{prim}`")))
            }
            None if prim != Prim::I128 => Ok(Expr::Fit(Box::new(number), prim)),
            _ => Ok(number),
        }
    }

    /// Refuses a member of one enum where another is meant.
    pub fn same_enum(&mut self, found: &Type, wanted: &Type, span: Span) -> Lowering<()> {
        match (found, wanted) {
            (Type::Enum(a), Type::Enum(b)) if a != b => {
                let message =
                    format!("`{}` and `{}` are different enums", self.spec[*a].name, self.spec[*b].name);
                Err(self.error(Code::Mismatch, span, message))
            }
            _ => Ok(()),
        }
    }

    pub fn mismatch(&mut self, written: &ast::Expr, found: &Type, wanted: &str) -> Reported {
        let also = if describe(found) == wanted { " of another type" } else { "" };
        self.error(
            Code::Mismatch,
            written.span,
            format!("`{written}` is {}, where {wanted}{also} is needed", describe(found)),
        )
    }

    pub fn not_constant(&mut self, written: &ast::Expr) -> Reported {
        self.error(Code::Mismatch, written.span, format!("`{written}` must be a constant"))
    }

    pub fn int_constant(&mut self, written: &'m ast::Expr) -> Lowering<i128> {
        self.int(written)?.as_int().ok_or_else(|| self.not_constant(written))
    }

    pub fn constant_in(&mut self, written: &'m ast::Expr, range: Range) -> Lowering<i128> {
        let value = self.int_constant(written)?;
        let message = || format!("{value} is not between {} and {}", range.min, range.max);
        if range.contains(value) {
            Ok(value)
        } else {
            Err(self.error(Code::OutOfRange, written.span, message()))
        }
    }
}

/// A constant as the sort of text or bytes that `ty` is, where it can be.
pub fn like_text(value: Value, ty: &Type) -> Value {
    let Expr::Const(constant) = &value.expr else { return value };
    let character = |code: &i128| u32::try_from(*code).ok().and_then(char::from_u32);
    let converted = match (Kind::of(ty), constant) {
        (Kind::Raw, Constant::Text(text)) => Some(Constant::Bytes(text.clone().into_bytes())),
        (Kind::Raw, Constant::Int(code)) if *ty == Type::Text(Encoding::Char) => {
            u8::try_from(*code).ok().map(|byte| Constant::Bytes(vec![byte]))
        }
        (Kind::Unicode, Constant::Bytes(bytes)) => String::from_utf8(bytes.clone()).ok().map(Constant::Text),
        (Kind::Unicode, Constant::Int(code)) => {
            character(code).map(|character| Constant::Text(character.into()))
        }
        _ => None,
    };
    converted.map_or(value, |constant| Value { expr: Expr::Const(constant), ty: ty.clone() })
}
