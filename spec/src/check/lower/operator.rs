//! Operators: their types, and folding those of constants.

use super::expr::like_text;
use super::{Lowerer, Lowering, Value};
use crate::ast;
use crate::check::types::{Kind, describe};
use crate::diagnostic::Code;
use crate::ir::{BinaryOp, Constant, Expr, Prim, Type, UnaryOp};
use crate::source::Span;

pub fn float(value: f64) -> Expr {
    Expr::Const(Constant::Float(value.to_bits()))
}

fn boolean(value: bool) -> Expr {
    Expr::Const(Constant::Bool(value))
}

/// An integer as a condition.
pub fn truth(int: Expr) -> Expr {
    fold(BinaryOp::Ne, int, Expr::int(0))
}

/// An operator on operands of the right types, worked out if that cannot fail.
pub fn fold(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    use {BinaryOp as Op, Constant as C};
    let folded = match (op, &left, &right) {
        (_, Expr::Const(C::Int(a)), Expr::Const(C::Int(b))) => op
            .compute(*a, *b)
            .map(|result| if op.compares() { boolean(result != 0) } else { Expr::int(result) }),
        (_, Expr::Const(C::Bool(a)), Expr::Const(C::Bool(b))) => {
            op.compute((*a).into(), (*b).into()).map(|result| boolean(result != 0))
        }
        (_, Expr::Const(C::Float(a)), Expr::Const(C::Float(b))) => {
            fold_floats(op, f64::from_bits(*a), f64::from_bits(*b))
        }
        (Op::Eq | Op::Ne, Expr::Const(a), Expr::Const(b)) => Some(boolean((a == b) == (op == Op::Eq))),
        (Op::And | Op::Or, Expr::Const(C::Bool(a)), _) => {
            return if *a == (op == Op::Or) { left } else { right };
        }
        (Op::Add | Op::Sub, _, Expr::Const(C::Int(0))) | (Op::Mul, _, Expr::Const(C::Int(1))) => return left,
        (Op::Add, Expr::Const(C::Int(0)), _) => return right,
        _ => None,
    };
    folded.unwrap_or_else(|| Expr::Binary(op, Box::new(left), Box::new(right)))
}

fn fold_floats(op: BinaryOp, a: f64, b: f64) -> Option<Expr> {
    Some(match op {
        BinaryOp::Add => float(a + b),
        BinaryOp::Sub => float(a - b),
        BinaryOp::Mul => float(a * b),
        BinaryOp::Div => float(a / b),
        _ => boolean(
            a.partial_cmp(&b)
                .map_or(Some((op == BinaryOp::Ne).into()), |order| op.compute(order as i128, 0))?
                != 0,
        ),
    })
}

pub fn choose(test: Expr, then: Expr, otherwise: Expr) -> Expr {
    match test {
        Expr::Const(Constant::Bool(holds)) => {
            if holds {
                then
            } else {
                otherwise
            }
        }
        _ => Expr::If(Box::new(test), Box::new(then), Box::new(otherwise)),
    }
}

impl<'m> Lowerer<'m> {
    pub fn unary(&mut self, op: UnaryOp, written: &'m ast::Expr, span: Span) -> Lowering<Value> {
        if op == UnaryOp::Not {
            return Ok(Value::bool(match self.condition(written)? {
                Expr::Const(Constant::Bool(holds)) => boolean(!holds),
                Expr::Binary(BinaryOp::Ne, left, right) => Expr::Binary(BinaryOp::Eq, left, right),
                test => Expr::Unary(op, Box::new(test)),
            }));
        }
        let value = self.value(written)?;
        if op == UnaryOp::Negate && Kind::of(&value.ty) == Kind::Float {
            let expr = match value.expr {
                Expr::Const(Constant::Float(bits)) => float(-f64::from_bits(bits)),
                operand => Expr::Unary(op, Box::new(operand)),
            };
            return Ok(Value { expr, ty: Type::Float(64) });
        }
        let operand = self.number(value, written)?;
        Ok(Value::int(
            match operand
                .as_int()
                .map(|value| if op == UnaryOp::Negate { value.checked_neg() } else { Some(!value) })
            {
                Some(Some(value)) => Expr::int(value),
                Some(None) => {
                    return Err(self.error(
                        Code::OutOfRange,
                        span,
                        format!("the negative of `{written}` overflows"),
                    ));
                }
                None => Expr::Unary(op, Box::new(operand)),
            },
        ))
    }

    pub fn binary(
        &mut self,
        op: BinaryOp,
        left: &'m ast::Expr,
        right: &'m ast::Expr,
        whole: &ast::Expr,
    ) -> Lowering<Value> {
        use BinaryOp as Op;
        if let Op::And | Op::Or = op {
            let first = self.condition(left);
            let holds = match &first {
                Ok(test) => self.formula(test),
                Err(_) => self.logic.unknown(),
            };
            let second =
                self.assuming(if op == Op::And { holds } else { holds.not() }, |this| this.condition(right));
            return Ok(Value::bool(fold(op, first?, second?)));
        }
        let (a, b) = (self.value(left), self.value(right));
        let (a, b) = (a?, b?);
        self.same_enum(&a.ty, &b.ty, whole.span)?;
        let a = like_text(a, if matches!(b.expr, Expr::Const(_)) { &Type::Bool } else { &b.ty });
        let b = like_text(b, &a.ty);
        let is_equality = matches!(op, Op::Eq | Op::Ne);
        let is_wide =
            |value: &Value| self.is_u128(&value.expr) || value.expr.as_int().is_some_and(|value| value >= 0);
        let (operands, ty) = match (Kind::of(&a.ty), Kind::of(&b.ty)) {
            (Kind::Raw, Kind::Raw) | (Kind::Unicode, Kind::Unicode) if is_equality => {
                ((a.expr, b.expr), Type::Bool)
            }
            (Kind::Bool, Kind::Bool) if is_equality || matches!(op, Op::BitAnd | Op::BitOr | Op::BitXor) => {
                ((a.expr, b.expr), Type::Bool)
            }
            (Kind::Int, Kind::Int) if op.compares() && is_wide(&a) && is_wide(&b) => {
                ((a.expr, b.expr), Type::Bool)
            }
            (Kind::Int | Kind::Bool, Kind::Int | Kind::Bool) => {
                ((self.number(a, left)?, self.number(b, right)?), Type::Int(Prim::I128))
            }
            (Kind::Int | Kind::Float, Kind::Int | Kind::Float)
                if op.compares() || matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div) =>
            {
                ((self.float(a, left)?, self.float(b, right)?), Type::Float(64))
            }
            _ => {
                let message = format!(
                    "`{}` cannot take {} and {}, in `{whole}`",
                    op.symbol(),
                    describe(&a.ty),
                    describe(&b.ty)
                );
                return Err(self.error(Code::Mismatch, whole.span, message));
            }
        };
        let fails = match (operands.0.as_int(), operands.1.as_int()) {
            (_, Some(0)) if matches!(op, Op::Div | Op::Rem) => Some("divides by zero"),
            (_, Some(by)) if matches!(op, Op::Shl | Op::Shr) && !(0..128).contains(&by) => {
                Some("shifts by too much or too little")
            }
            (Some(a), Some(b)) if op.compute(a, b).is_none() => Some("overflows"),
            _ => None,
        };
        match fails {
            Some(fault) => Err(self.error(Code::OutOfRange, whole.span, format!("`{whole}` {fault}"))),
            None => Ok(Value {
                expr: fold(op, operands.0, operands.1),
                ty: if op.compares() { Type::Bool } else { ty },
            }),
        }
    }

    pub fn conditional(
        &mut self,
        test: &'m ast::Expr,
        then: &'m ast::Expr,
        otherwise: &'m ast::Expr,
        whole: &ast::Expr,
    ) -> Lowering<Value> {
        let test = self.condition(test);
        let holds = match &test {
            Ok(test) => self.formula(test),
            Err(_) => self.logic.unknown(),
        };
        let a = self.assuming(holds.clone(), |this| this.value(then));
        let b = self.assuming(holds.not(), |this| this.value(otherwise));
        let (test, a, b) = (test?, a?, b?);
        self.same_enum(&a.ty, &b.ty, whole.span)?;
        let (a, b, ty) = self.alike((a, then), (b, otherwise))?;
        Ok(Value { expr: choose(test, a, b), ty })
    }

    /// Two values as integers, floats or `bool`, whichever holds both.
    pub fn alike(
        &mut self,
        (a, left): (Value, &ast::Expr),
        (b, right): (Value, &ast::Expr),
    ) -> Lowering<(Expr, Expr, Type)> {
        Ok(match (&a.ty, &b.ty) {
            (Type::Bool, Type::Bool) => (a.expr, b.expr, Type::Bool),
            (Type::Enum(id), Type::Enum(_)) => (a.expr, b.expr, Type::Enum(*id)),
            (Type::Float(_), _) | (_, Type::Float(_)) => {
                (self.float(a, left)?, self.float(b, right)?, Type::Float(64))
            }
            _ => (self.number(a, left)?, self.number(b, right)?, Type::Int(Prim::I128)),
        })
    }
}
