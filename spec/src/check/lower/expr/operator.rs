//! Operators and their types.

use crate::ast::{self, ExprKind};
use crate::check::lower::Lowerer;
use crate::check::lower::fold::{boolean, choose, float, fold};
use crate::check::lower::value::{Value, like_text};
use crate::check::report::Lowering;
use crate::diagnostic::{Code, Diagnostic, Fix};
use crate::ir::{BinaryOp, Constant, Expr, Prim, Type, UnaryOp};
use crate::source::Span;
use crate::types::{Kind, describe};

impl<'m> Lowerer<'m> {
    pub fn unary(&mut self, op: UnaryOp, written: &'m ast::Expr, span: Span) -> Lowering<Value> {
        if op == UnaryOp::Not {
            return self.condition(written).map(negated);
        }
        let value = self.operand_of_arithmetic(written)?;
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
                    let message = format!("the negative of `{written}` overflows");
                    return Err(self.report.error(Code::OutOfRange, span, message));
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
                Ok(test) => self.facts.formula(&self.body, test),
                Err(_) => self.facts.logic.unknown(),
            };
            let second =
                self.assuming(if op == Op::And { holds } else { holds.not() }, |this| this.condition(right));
            return Ok(Value::bool(fold(op, first?, second?)));
        }
        let operand = if op.compares() { Self::value } else { Self::operand_of_arithmetic };
        let (a, b) = (operand(self, left), operand(self, right));
        let (a, b) = (a?, b?);
        self.same_enum(&a.ty, &b.ty, whole.span)?;
        let a = like_text(a, if matches!(b.expr, Expr::Const(_)) { &Type::Bool } else { &b.ty });
        let b = like_text(b, &a.ty);
        let is_equality = matches!(op, Op::Eq | Op::Ne);
        let is_wide = |value: &Value| {
            self.body.is_u128(&value.expr) || value.expr.as_int().is_some_and(|value| value >= 0)
        };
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
                return Err(self.report.error(Code::Mismatch, whole.span, message));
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
            Some(fault) => Err(self.report.error(Code::OutOfRange, whole.span, format!("`{whole}` {fault}"))),
            None => Ok(Value {
                expr: fold(op, operands.0, operands.1),
                ty: if op.compares() { Type::Bool } else { ty },
            }),
        }
    }

    /// Refuses `!mask`, which is 0 or 1 and not the complement that Rust would give.
    fn operand_of_arithmetic(&mut self, written: &'m ast::Expr) -> Lowering<Value> {
        let ExprKind::Unary(UnaryOp::Not, inner) = &written.kind else { return self.value(written) };
        let value = self.value(inner)?;
        let text = self.declared.quote(inner);
        let text = if matches!(inner.kind, ExprKind::Binary(..)) && !text.starts_with('(') {
            format!("({text})")
        } else {
            text
        };
        match Kind::of(&value.ty) {
            Kind::Bool => Ok(negated(value.expr)),
            Kind::Int => {
                let message = format!("`!{text}` tests whether an integer is 0, and does not flip its bits");
                let hint = format!("write `~{text}` to flip them, or `({text} == 0)` for the test");
                let mistake = Diagnostic::new(Code::Mismatch, written.span, message).hint(hint);
                Err(self.report.add(mistake.fix(Fix::Replace(format!("~{text}")))))
            }
            _ => Err(self.report.mismatch(inner, &value.ty, "a condition")),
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
            Ok(test) => self.facts.formula(&self.body, test),
            Err(_) => self.facts.logic.unknown(),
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

fn negated(test: Expr) -> Value {
    Value::bool(match test {
        Expr::Const(Constant::Bool(holds)) => boolean(!holds),
        Expr::Binary(BinaryOp::Ne, left, right) => Expr::Binary(BinaryOp::Eq, left, right),
        test => Expr::Unary(UnaryOp::Not, Box::new(test)),
    })
}
