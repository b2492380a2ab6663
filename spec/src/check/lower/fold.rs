//! Operators on constants, worked out in advance.

use crate::ir::{BinaryOp, Constant, Expr};

pub fn float(value: f64) -> Expr {
    Expr::Const(Constant::Float(value.to_bits()))
}

pub fn boolean(value: bool) -> Expr {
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
