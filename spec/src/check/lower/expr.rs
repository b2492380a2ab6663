//! Expressions, and their conversion to what a place needs.

mod call;
mod checksum;
mod iterations;
mod operation;
mod operator;
mod path;
mod table;
mod value_type;

pub use value_type::LIST_WEIGHT;

use super::Lowerer;
use super::fold::{float, truth};
use super::value::{Value, like_text};
use crate::ast::{self, ExprKind};
use crate::check::declare::Declared;
use crate::check::habits;
use crate::check::report::{Lowering, Reported};
use crate::diagnostic::Code;
use crate::ir::{Condition, Constant, Encoding, Expr, Function, Prim, Range, Type};
use crate::source::Span;
use crate::types::{Kind, describe, holds_match, wider_cell};

impl<'m> Lowerer<'m> {
    pub fn value(&mut self, written: &'m ast::Expr) -> Lowering<Value> {
        if let Some((_, captured)) = self.names.captured.iter().find(|(part, _)| *part == written) {
            return Ok(captured.clone());
        }
        self.has_stack(written.span)?;
        if let Some((table, key)) = self.recalled(written) {
            return Ok(Value::int(Expr::Apply(crate::ir::Operation::Recall(table), vec![self.int(key)?])));
        }
        self.report.list.extend(habits::leading_zero(self.declared.module, written));
        let constant = |constant, ty| Ok(Value { expr: Expr::Const(constant), ty });
        match &written.kind {
            ExprKind::Int(value) => match i128::try_from(*value) {
                Ok(value) => Ok(Value::int(Expr::int(value))),
                Err(_) => Err(self.report.error(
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
                    let hint = "name one of its arms after a dot";
                    return Err(self.report.hinted(Code::NotStored, written.span, message, hint));
                }
                Ok(value)
            }
            ExprKind::Call(name, arguments) => self.call(name, arguments, written.span),
            ExprKind::RunBefore(..) | ExprKind::Run(..) => {
                let hint = "give it to `sizeof` or to a checksum";
                let message = format!("the run `{written}` has no value");
                Err(self.report.hinted(Code::Misplaced, written.span, message, hint))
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
            Kind::Int => Ok(self.body.narrowed(value.expr)),
            _ => Err(self.report.mismatch(written, &value.ty, "an integer")),
        }
    }

    /// An operand of arithmetic, where a `bool` is 0 or 1.
    pub fn number(&mut self, value: Value, written: &ast::Expr) -> Lowering<Expr> {
        match (Kind::of(&value.ty), value.expr) {
            (Kind::Int, expr) => Ok(self.body.narrowed(expr)),
            (Kind::Bool, Expr::Const(Constant::Bool(value))) => Ok(Expr::int(value.into())),
            (Kind::Bool, expr) => Ok(Expr::Call(Function::ToInt, Box::new(expr))),
            _ => Err(self.report.mismatch(written, &value.ty, "an integer")),
        }
    }

    pub fn float(&mut self, value: Value, written: &ast::Expr) -> Lowering<Expr> {
        match Kind::of(&value.ty) {
            Kind::Float => Ok(value.expr),
            Kind::Int => Ok(match value.expr.as_int() {
                Some(value) => float(value as f64),
                None => Expr::Call(Function::ToFloat, Box::new(self.body.narrowed(value.expr))),
            }),
            _ => Err(self.report.mismatch(written, &value.ty, "a number")),
        }
    }

    pub fn condition(&mut self, written: &'m ast::Expr) -> Lowering<Expr> {
        let value = self.value(written)?;
        match Kind::of(&value.ty) {
            Kind::Bool => Ok(value.expr),
            Kind::Int => Ok(truth(value.expr)),
            _ => Err(self.report.mismatch(written, &value.ty, "a condition")),
        }
    }

    pub fn written_condition(&mut self, written: &'m ast::Expr) -> Lowering<Condition> {
        Ok(Condition { test: self.condition(written)?, text: self.declared.quote(written) })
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
            Type::Int(Prim::U128) if self.body.is_u128(&value.expr) => return Ok(value.expr),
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
                    Err(self.report.mismatch(written, &value.ty, describe(ty)))
                };
            }
        };
        let number = self.number(value, written)?;
        match number.as_int() {
            Some(value) if !prim.range().contains(value) => Err(self.report.error(
                Code::OutOfRange,
                written.span,
                format!("{value} does not fit `{prim}`"),
            )),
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
                Err(self.report.error(Code::Mismatch, span, message))
            }
            _ => Ok(()),
        }
    }

    pub fn int_constant(&mut self, written: &'m ast::Expr) -> Lowering<i128> {
        self.int(written)?.as_int().ok_or_else(|| self.report.not_constant(written))
    }

    pub fn constant_in(&mut self, written: &'m ast::Expr, range: Range) -> Lowering<i128> {
        let value = self.int_constant(written)?;
        let message = || format!("{value} is not between {} and {}", range.min, range.max);
        if range.contains(value) {
            Ok(value)
        } else {
            Err(self.report.error(Code::OutOfRange, written.span, message()))
        }
    }

    pub fn enum_member(&mut self, of: &ast::Name, name: &ast::Name) -> Lowering<Value> {
        let id = match self.declared.get(&of.text) {
            Some(Declared::Enum(id)) => id,
            Some(Declared::Broken) => return Err(Reported),
            _ => {
                let (known, message) = (
                    self.spec.enums.iter().map(|known| &*known.name),
                    format!("there is no enum `{}`", of.text),
                );
                return Err(self.report.unknown(Code::UnknownType, (&of.text, of.span), message, known));
            }
        };
        match self.spec[id].members.iter().find(|member| member.name == name.text) {
            Some(member) => Ok(Value { expr: Expr::int(member.value), ty: Type::Enum(id) }),
            None => {
                let known = self.spec[id].members.iter().map(|member| &*member.name);
                let message = format!("`{}` has no member `{}`", of.text, name.text);
                Err(self.report.unknown(Code::UnknownName, (&name.text, name.span), message, known))
            }
        }
    }
}
