//! Bounds on integer expressions, which let a back end use narrow types and leave out checks.

use super::{BinaryOp, Checksum, Expr, Function, Operation, Record, Type, UnaryOp};

/// The integers from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Range {
    /// The least.
    pub min: i128,
    /// The greatest.
    pub max: i128,
}

impl Range {
    /// Every `i128`.
    pub const ALL: Self = Self { min: i128::MIN, max: i128::MAX };

    /// Just `value`.
    pub fn only(value: i128) -> Self {
        Self { min: value, max: value }
    }

    /// The values of an integer of this many bits, as far as they fit an `i128`.
    pub fn of_bits(bits: u8, signed: bool) -> Self {
        let max = i128::MAX >> (127 - (bits - u8::from(signed)).min(127));
        Self { min: if signed { -max - 1 } else { 0 }, max }
    }

    /// Whether it holds `value`.
    pub fn contains(self, value: i128) -> bool {
        self.min <= value && value <= self.max
    }

    /// Whether it holds all of `other`.
    pub fn covers(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    /// The least range that covers both.
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The results of an integer operator; none if it can fail, by overflow or by its right operand.
    pub fn apply(self, op: BinaryOp, right: Self) -> Option<Self> {
        let corners = || {
            let pairs =
                [(self.min, right.min), (self.min, right.max), (self.max, right.min), (self.max, right.max)];
            let [a, b, c, d] = pairs.map(|(a, b)| op.compute(a, b).map(Self::only));
            Some(a?.hull(b?).hull(c?).hull(d?))
        };
        let both = self.hull(right);
        match op {
            BinaryOp::Div | BinaryOp::Rem if right.contains(0) => None,
            BinaryOp::Rem => {
                let most = right.min.checked_abs()?.max(right.max) - 1;
                corners()?;
                Some(Self { min: if self.min < 0 { -most } else { 0 }, max: most })
            }
            BinaryOp::BitAnd if both.min >= 0 => Some(Self { min: 0, max: self.max.min(right.max) }),
            BinaryOp::BitAnd if right.min >= 0 => Some(Self { min: 0, max: right.max }),
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => {
                let max = i128::MAX >> (both.max.max(!both.min).max(1).leading_zeros() - 1);
                Some(Self { min: if both.min < 0 { !max } else { 0 }, max })
            }
            _ => corners(),
        }
    }
}

impl BinaryOp {
    /// The result on two integers, with 1 for true; none on overflow, division by zero or a shift
    /// outside `0..128`.
    pub fn compute(self, a: i128, b: i128) -> Option<i128> {
        let shift = || u32::try_from(b).ok().filter(|&by| by < 128);
        match self {
            Self::Mul => a.checked_mul(b),
            Self::Div => a.checked_div(b),
            Self::Rem => a.checked_rem(b),
            Self::Add => a.checked_add(b),
            Self::Sub => a.checked_sub(b),
            Self::Shl => shift().filter(|by| (a << by) >> by == a).map(|by| a << by),
            Self::Shr => shift().map(|by| a >> by),
            Self::BitAnd => Some(a & b),
            Self::BitXor => Some(a ^ b),
            Self::BitOr => Some(a | b),
            Self::Eq => Some((a == b).into()),
            Self::Ne => Some((a != b).into()),
            Self::Lt => Some((a < b).into()),
            Self::Le => Some((a <= b).into()),
            Self::Gt => Some((a > b).into()),
            Self::Ge => Some((a >= b).into()),
            Self::And => Some((a != 0 && b != 0).into()),
            Self::Or => Some((a != 0 || b != 0).into()),
        }
    }
}

impl Record {
    /// Bounds on the value of an integer expression. A guess at a late value keeps to them too.
    pub fn range_of(&self, expr: &Expr) -> Range {
        match expr {
            Expr::Binary(op, a, b) => self.range_of(a).apply(*op, self.range_of(b)).unwrap_or(Range::ALL),
            Expr::Unary(UnaryOp::Complement, a) => {
                let Range { min, max } = self.range_of(a);
                Range { min: !max, max: !min }
            }
            Expr::Unary(_, a) => Range::only(0).apply(BinaryOp::Sub, self.range_of(a)).unwrap_or(Range::ALL),
            Expr::If(_, a, b) => self.range_of(a).hull(self.range_of(b)),
            Expr::Apply(super::Operation::Tied(_), operands) => self.range_of(&operands[0]),
            Expr::Call(Function::ToInt, _) => Range { min: 0, max: 1 },
            Expr::Checksum { kind: Checksum::Builtin(_, bits), .. }
            | Expr::Apply(Operation::Checksum(Checksum::Builtin(_, bits)), _) => Range::of_bits(*bits, false),
            _ => match (expr.as_int(), self.type_of(expr)) {
                (Some(value), _) => Range::only(value),
                (None, Type::Int(prim)) => prim.range(),
                _ => Range::ALL,
            },
        }
    }
}
