//! The `let`s that the writer can skip.

use super::cells::follows_amounts;
use crate::graph::reached;
use crate::ir::{
    Amount, BinaryOp, Duty, Expr, Function, Range, Record, StatementId, StatementKind, Type, UnaryOp,
};

/// Marks each `let` that cannot fail, and whose value nothing that the writer evaluates needs.
pub fn find_reader_only(record: &mut Record) {
    let mut operands = vec![Vec::new(); record.cells.len()];
    let mut needed = record.exports.clone();
    record.visit_actions(&mut |action| {
        needed.extend(action.value_mut().iter().flat_map(|value| value.cells()))
    });
    for id in (0..record.statements.len()).map(StatementId) {
        if let StatementKind::Let { cell, value, .. } = &record[id].kind {
            operands[cell.0].extend(value.cells().into_iter().map(|operand| operand.0));
            needed.extend(can_fail(record, value).then_some(*cell));
            continue;
        }
        needed.extend(record[id].kind.layout_cells());
        let follows_amounts = follows_amounts(&record[id].kind);
        let (amounts, exprs) = record[id].kind.parts_mut();
        for amount in amounts {
            let skipped = usize::from(!follows_amounts && amount.duty != Duty::Check);
            needed.extend(Amount::exprs_mut(amount).into_iter().skip(skipped).flat_map(|expr| expr.cells()));
        }
        needed.extend(exprs.into_iter().flat_map(|expr| expr.cells()));
    }
    let needed = reached(&operands, needed.into_iter().map(|cell| cell.0).collect());
    for statement in &mut record.statements {
        if let StatementKind::Let { cell, reader_only, .. } = &mut statement.kind {
            *reader_only = !needed[cell.0];
        }
    }
}

pub fn can_fail(record: &Record, whole: &Expr) -> bool {
    whole.any(&mut |expr| match expr {
        Expr::Const(_) | Expr::Cell(_) | Expr::Position | Expr::If(..) => false,
        Expr::Call(function, _) => *function == Function::Spans,
        Expr::Unary(..) | Expr::Binary(..) if !matches!(record.type_of(expr), Type::Int(_)) => false,
        Expr::Unary(UnaryOp::Complement, _) => false,
        Expr::Unary(_, a) => Range::only(0).apply(BinaryOp::Sub, record.range_of(a)).is_none(),
        Expr::Binary(op, a, b) => record.range_of(a).apply(*op, record.range_of(b)).is_none(),
        _ => true,
    })
}
