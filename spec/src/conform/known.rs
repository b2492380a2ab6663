//! The cells that a value alone decides.

use super::IsOpaque;
use crate::ir::{
    Action, Block, CellId, Expr, Field, LoopKind, Operation, RecordId, Role, Spec, StatementKind, Wire,
};

/// For each record, whether each cell is known.
pub(super) struct Known<'f> {
    pub(super) is_opaque: IsOpaque<'f>,
    cells: Vec<Vec<bool>>,
    shrank: bool,
}

impl<'f> Known<'f> {
    pub(super) fn new(spec: &Spec, is_opaque: IsOpaque<'f>) -> Self {
        let cells = spec.records.iter().map(|record| vec![true; record.cells.len()]).collect();
        let mut known = Self { is_opaque, cells, shrank: true };
        while std::mem::take(&mut known.shrank) {
            for (id, record) in spec.records.iter().enumerate() {
                known.actions(RecordId(id), &record.before, true);
                known.block(spec, RecordId(id), &record.body, true);
            }
        }
        known
    }

    pub(super) fn knows(&self, id: RecordId, expr: &Expr) -> bool {
        !expr.any(&mut |part| match part {
            Expr::Cell(cell) => !self.cells[id.0][cell.0],
            _ => !is_pure(part),
        })
    }

    fn set(&mut self, id: RecordId, cell: CellId, is_known: bool) {
        self.shrank |= !is_known && std::mem::take(&mut self.cells[id.0][cell.0]);
    }

    /// `runs` says whether conforming comes by here whenever the writer does.
    fn actions(&mut self, id: RecordId, actions: &[Action], runs: bool) {
        for action in actions {
            match action {
                Action::Assign(cell, value) | Action::Push(cell, value) => {
                    self.set(id, *cell, runs && self.knows(id, value));
                }
                Action::Clear(cell) => self.set(id, *cell, runs),
                Action::Settle(_) => {}
            }
        }
    }

    fn block(&mut self, spec: &Spec, id: RecordId, block: &Block, runs: bool) {
        for statement in block.iter().map(|&inner| &spec[id][inner]) {
            self.actions(id, &statement.before, runs);
            match &statement.kind {
                StatementKind::Field(field) => self.field(spec, id, field, runs),
                StatementKind::ReadOnly(_) => {}
                StatementKind::If(branch) => {
                    let is_decided = self.knows(id, &branch.condition.test);
                    self.block(spec, id, &branch.then, runs && (is_decided || !branch.then_only.is_empty()));
                    self.block(
                        spec,
                        id,
                        &branch.otherwise,
                        runs && (is_decided || !branch.otherwise_only.is_empty()),
                    );
                }
                StatementKind::Loop(repeat) => {
                    let runs = runs && repeat.list.is_some();
                    if let LoopKind::Count { counter, start, .. } = &repeat.kind {
                        self.set(id, *counter, runs && self.knows(id, start));
                    }
                    self.actions(id, &repeat.each_before, runs);
                    self.block(spec, id, &repeat.body, runs);
                    self.actions(id, &repeat.each_after, runs);
                }
                StatementKind::Let { cell, value, .. } => self.set(id, *cell, runs && self.knows(id, value)),
                other => other.blocks().into_iter().for_each(|block| self.block(spec, id, block, runs)),
            }
            self.actions(id, &statement.after, runs);
        }
    }

    fn field(&mut self, spec: &Spec, id: RecordId, field: &Field, runs: bool) {
        let is_known = match &field.role {
            Role::Stored(_) | Role::Early(_) => true,
            Role::Computed(value) | Role::Default(_, value) => self.knows(id, value),
            _ => false,
        };
        self.set(id, field.cell, runs && is_known);
        for import in &field.imports {
            let is_stored = matches!(field.role, Role::Stored(_))
                && super::import::member(spec, self.is_opaque, field, import).is_some();
            self.set(id, import.cell, runs && is_stored);
        }
        if let Wire::Record(inner, arguments) = field.wire.leaf() {
            for (input, argument) in spec[*inner].inputs.iter().zip(arguments).filter(|_| runs) {
                self.set(*inner, input.cell, self.knows(id, argument));
            }
        }
    }
}

/// Whether the outermost operation of an expression rests on nothing but its operands.
pub(super) fn is_pure(expr: &Expr) -> bool {
    match expr {
        Expr::Apply(operation, _) => matches!(
            operation,
            Operation::Builtin(_)
                | Operation::List(_)
                | Operation::Extreme { .. }
                | Operation::Case(..)
                | Operation::Has
        ),
        Expr::Const(_) | Expr::Member { .. } | Expr::Index(..) | Expr::Unary(..) | Expr::Binary(..) => true,
        Expr::If(..) | Expr::Fit(..) | Expr::Call(..) => true,
        Expr::Cell(_) | Expr::Captured(_) | Expr::Lookahead(..) | Expr::Position | Expr::Checksum { .. } => {
            false
        }
        Expr::Claim(..) | Expr::First(_) => false,
    }
}
