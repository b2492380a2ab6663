//! Whether a value can be measured without its checksums, which would need its bytes.

use std::collections::HashSet;

use sniff_spec::ir::{Action, CellId, Expr, Record, Role, StatementKind};

/// Whether each checksum of a record goes only into fields of a fixed size that nothing else reads.
pub(in crate::rust) fn sums_change_no_size(record: &Record) -> bool {
    let (mut rest, mut sums) = (record.clone(), HashSet::new());
    let mut count = usize::MAX;
    while std::mem::replace(&mut count, sums.len()) != sums.len() {
        rest.visit_actions(&mut |action| {
            if let Action::Assign(cell, value) | Action::Push(cell, value) = action
                && has_sum(value, &sums)
            {
                sums.insert(*cell);
                *value = Expr::int(0);
            }
        });
    }
    for statement in rest.statements.iter_mut().filter(|statement| statement.size.exact) {
        if let StatementKind::Field(field) = &mut statement.kind
            && let Role::Computed(value, ..) | Role::Default(_, value) | Role::Deferred { value, .. } =
                &mut field.role
            && !record[field.cell].read
        {
            *value = Expr::int(0);
        }
    }
    let mut is_used = record.exports.iter().any(|cell| sums.contains(cell));
    rest.visit_exprs(&mut |expr| is_used |= has_sum(expr, &sums));
    !is_used
}

fn has_sum(expr: &Expr, sums: &HashSet<CellId>) -> bool {
    expr.any(&mut |part| {
        matches!(part, Expr::Checksum { .. }) || matches!(part, Expr::Cell(cell) if sums.contains(cell))
    })
}
