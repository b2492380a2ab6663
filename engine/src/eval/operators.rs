//! Operators and patterns, on values.

use std::cmp::Ordering;

use sniff_runtime::__private::ops::{self, Fault};
use sniff_spec::ir::{Arm, BinaryOp, Constant, Patterns, Prim, UnaryOp};

use crate::Value;

/// The first arm that matches a subject.
pub(crate) fn pick(arms: &[Arm], subject: &Value) -> Option<usize> {
    let number = Some(subject.as_int()).filter(|_| !matches!(subject, Value::Huge(_)));
    arms.iter().position(|arm| match &arm.patterns {
        Patterns::Ints(ranges) => number.is_some_and(|n| ranges.iter().any(|range| range.contains(n))),
        Patterns::Values(constants) => constants.iter().any(|constant| match constant {
            Constant::Text(text) => text.as_bytes() == subject.as_bytes(),
            Constant::Bytes(bytes) => bytes == subject.as_bytes(),
            other => Value::from(other) == *subject,
        }),
        Patterns::Else | Patterns::Readable => true,
    })
}

pub(super) fn element(list: &Value, index: i128) -> Result<Value, Fault> {
    match list {
        Value::Bytes(bytes) => ops::index(bytes, index).map(|&byte| Value::int(byte.into())),
        Value::List(items) => ops::index(items, index).cloned(),
        _ if (0..list.count() as i128).contains(&index) => Ok(list.item(index as usize)),
        _ => Err(Fault::Index(index, list.count())),
    }
}

pub(super) fn extreme(list: &Value, greatest: bool) -> Result<Value, Fault> {
    let wanted = Some(if greatest { Ordering::Greater } else { Ordering::Less });
    let best = list.elements().reduce(|best, item| if order(&item, &best) == wanted { item } else { best });
    best.ok_or(Fault::Index(0, 0))
}

pub(super) fn unary(op: UnaryOp, operand: &Value) -> Result<Value, Fault> {
    Ok(match (op, operand) {
        (UnaryOp::Not, _) => Value::Bool(operand.as_int() == 0),
        (UnaryOp::Complement, _) => Value::int(!operand.as_int()),
        (_, Value::Float(_)) => Value::float(-operand.as_float()),
        _ => Value::int(ops::sub(0, operand.as_int())?),
    })
}

/// Whether a comparison holds of operands in this order; none if `op` is no comparison.
#[inline]
pub(super) fn compare(op: BinaryOp, order: Option<Ordering>) -> Option<bool> {
    Some(match op {
        BinaryOp::Eq => order.is_some_and(Ordering::is_eq),
        BinaryOp::Ne => !order.is_some_and(Ordering::is_eq),
        BinaryOp::Lt => order.is_some_and(Ordering::is_lt),
        BinaryOp::Le => order.is_some_and(Ordering::is_le),
        BinaryOp::Gt => order.is_some_and(Ordering::is_gt),
        BinaryOp::Ge => order.is_some_and(Ordering::is_ge),
        _ => return None,
    })
}

fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Float(_), _) | (_, Value::Float(_)) => left.as_float().partial_cmp(&right.as_float()),
        (Value::Bytes(_) | Value::Text(_), _) | (_, Value::Bytes(_) | Value::Text(_)) => {
            Some(left.as_bytes().cmp(right.as_bytes()))
        }
        _ => {
            let rank = |value: &Value| (matches!(value, Value::Huge(_)), value.as_int());
            Some(rank(left).cmp(&rank(right)))
        }
    }
}

pub(super) fn binary(op: BinaryOp, left: &Value, right: &Value) -> Result<Value, Fault> {
    if let Some(holds) = compare(op, order(left, right)) {
        return Ok(Value::Bool(holds));
    }
    if matches!(left, Value::Float(_)) || matches!(right, Value::Float(_)) {
        let (a, b) = (left.as_float(), right.as_float());
        return Ok(Value::float(match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div => a / b,
            _ => a % b,
        }));
    }
    let (a, b) = (left.as_int(), right.as_int());
    let result = match op {
        BinaryOp::Add => ops::add(a, b)?,
        BinaryOp::Sub => ops::sub(a, b)?,
        BinaryOp::Mul => ops::mul(a, b)?,
        BinaryOp::Div => ops::div(a, b)?,
        BinaryOp::Rem => ops::rem(a, b)?,
        BinaryOp::Shl => ops::shl(a, b)?,
        BinaryOp::Shr => ops::shr(a, b)?,
        _ => op.compute(a, b).ok_or(ops::OVERFLOW)?,
    };
    Ok(if matches!(left, Value::Bool(_)) { Value::Bool(result != 0) } else { Value::int(result) })
}

pub(super) fn fit(value: Value, prim: Prim) -> Result<Value, Fault> {
    const NAMES: [[&str; 5]; 2] = [["u8", "u16", "u32", "u64", "u128"], ["i8", "i16", "i32", "i64", "i128"]];
    match value {
        Value::Huge(_) if prim == Prim::U128 => Ok(value),
        Value::Huge(_) => Err(ops::OVERFLOW),
        _ if prim.range().contains(value.as_int()) => Ok(value),
        _ => Err(Fault::Narrow(
            value.as_int(),
            NAMES[usize::from(prim.signed)][prim.bits.ilog2() as usize - 3],
        )),
    }
}
