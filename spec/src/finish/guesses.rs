//! What may rest on a guess of the writer, and where the value itself puts the writer right.

use super::cells::follows_amounts;
use crate::graph::reached;
use crate::ir::{Action, CellId, Duty, Expr, If, LoopKind, Record, Role, StatementKind, Steer};

/// Sets [`If::steer`] wherever a wrong guess could lead the writer to the wrong branch.
pub fn steer_branches(record: &mut Record) {
    // Taint flows among the cells, then a node for each statement's inputs, then one for whether it runs.
    let (cells, count) = (record.cells.len(), record.statements.len());
    let (inputs_of, running_of) = (|id: usize| cells + id, |id: usize| cells + count + id);
    let mut edges = vec![Vec::new(); cells + 2 * count];
    let mut roots: Vec<_> = (0..cells).filter(|&cell| record.cells[cell].late).collect();
    roots.extend(record.inputs.iter().map(|input| input.cell.0));
    let mut feed = |edges: &mut Vec<Vec<usize>>, expr: &Expr, node: usize| {
        for cell in nodes_in(expr) {
            edges[cell].push(node);
        }
        roots.extend(expr.any(&mut is_guess).then_some(node));
    };
    record.visit_actions(&mut |action| {
        if let Action::Assign(cell, value) | Action::Push(cell, value) = action {
            feed(&mut edges, value, cell.0);
        }
    });
    for id in 0..count {
        let is_told = value_tells(record, &record.statements[id].kind);
        let statement = &mut record.statements[id];
        for expr in statement.kind.exprs_mut() {
            feed(&mut edges, expr, inputs_of(id));
        }
        edges[running_of(id)].extend(nodes(statement.assigned()));
        edges[running_of(id)].extend(statement.children().map(running_of));
        match &statement.kind {
            StatementKind::Field(field) => {
                field.imports.iter().for_each(|import| feed(&mut edges, &Expr::Position, import.cell.0));
                edges[inputs_of(id)].extend((!matches!(field.role, Role::Stored(_))).then_some(field.cell.0));
            }
            StatementKind::If(_) | StatementKind::Loop(_) if !is_told => {
                edges[inputs_of(id)].push(running_of(id));
            }
            StatementKind::Loop(repeat) => {
                if let LoopKind::Count { counter, start, .. } = &repeat.kind {
                    feed(&mut edges, start, counter.0);
                }
            }
            StatementKind::Let { cell, .. } => edges[inputs_of(id)].push(cell.0),
            _ => {}
        }
    }
    let tainted = reached(&edges, roots);
    for id in (0..count).filter(|&id| tainted[inputs_of(id)] || tainted[running_of(id)]) {
        let StatementKind::If(branch) = &record.statements[id].kind else { continue };
        let bare = match shows(record, branch) {
            (true, false) => Some(false),
            (false, true) => Some(true),
            _ => None,
        };
        if let StatementKind::If(branch) = &mut record.statements[id].kind {
            branch.steer = Some(Steer { bare });
        }
    }
}

fn nodes(cells: Vec<CellId>) -> Vec<usize> {
    cells.iter().map(|cell| cell.0).collect()
}

fn nodes_in(expr: &Expr) -> Vec<usize> {
    nodes(expr.cells())
}

fn is_guess(expr: &Expr) -> bool {
    matches!(expr, Expr::Lookahead(..) | Expr::Position | Expr::Checksum { .. }) || expr.uses_table()
}

/// Whether the value says which way a statement goes, so that the writer only checks its condition.
fn value_tells(record: &Record, kind: &StatementKind) -> bool {
    match kind {
        StatementKind::If(branch) => shows(record, branch) != (false, false),
        StatementKind::Loop(repeat) => repeat.list.is_some(),
        StatementKind::Match(_) | StatementKind::Assert(_) => true,
        _ => false,
    }
}

/// For each branch, whether it always fills a slot that the other does not.
fn shows(record: &Record, branch: &If) -> (bool, bool) {
    (record.fills(&branch.then, &branch.then_only), record.fills(&branch.otherwise, &branch.otherwise_only))
}

/// Which values of a record can change the bytes that are written, rather than only be checked against them.
/// A look among them needs a note: several guesses at it may each come true.
pub struct AffectsOutput {
    cells: Vec<bool>,
    /// For each statement, whether its amounts do, and whether its other expressions do.
    pub statements: Vec<(bool, bool)>,
}

impl AffectsOutput {
    pub fn of(record: &mut Record) -> Self {
        let mut sources = vec![Vec::new(); record.cells.len()];
        let mut roots = nodes(record.exports.clone());
        record.visit_actions(&mut |action| {
            if let Action::Assign(cell, value) | Action::Push(cell, value) = action {
                sources[cell.0].extend(nodes_in(value));
            }
        });
        let mut statements = Vec::new();
        for id in 0..record.statements.len() {
            let (by_amounts, by_exprs) = sways(record, &record.statements[id].kind);
            statements.push((by_amounts, by_exprs));
            let statement = &mut record.statements[id];
            if let StatementKind::Let { cell, value, .. } = &statement.kind {
                sources[cell.0].extend(nodes_in(value));
            }
            roots.extend(nodes(statement.kind.layout_cells()));
            let (amounts, exprs) = statement.kind.parts_mut();
            for amount in amounts {
                match &amount.duty {
                    Duty::Solve(solve) => {
                        roots.extend([nodes_in(&solve.target), nodes_in(&solve.rest)].concat())
                    }
                    _ if by_amounts => roots.extend(nodes_in(&amount.value)),
                    _ => {}
                }
            }
            if by_exprs {
                for expr in exprs {
                    roots.extend(nodes_in(expr));
                }
            }
        }
        let cells = reached(&sources, roots);
        for (statement, (_, by_exprs)) in record.statements.iter().zip(&mut statements) {
            *by_exprs |= matches!(statement.kind, StatementKind::Let { cell, .. } if cells[cell.0]);
        }
        Self { cells, statements }
    }

    pub fn action(&self, action: &Action) -> bool {
        matches!(action, Action::Assign(cell, _) | Action::Push(cell, _) if self.cells[cell.0])
    }
}

fn sways(record: &Record, kind: &StatementKind) -> (bool, bool) {
    let by_exprs = match kind {
        // That goes by what reads its cell.
        StatementKind::Let { .. } => false,
        // A list or a note has the number of passes, but the start sets the counter.
        StatementKind::Loop(repeat) => matches!(repeat.kind, LoopKind::Count { .. }),
        _ => !value_tells(record, kind),
    };
    (follows_amounts(kind) || matches!(kind, StatementKind::At(_)), by_exprs)
}
