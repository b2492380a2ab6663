//! Where each cell is assigned and read.

use crate::ir::{
    Action, Block, CellId, Expr, Field, LoopKind, Record, Role, StatementId, StatementKind, Wire,
};

/// Sets what each [`Cell`](crate::ir::Cell) says of its uses.
pub fn find_reads(record: &mut Record) {
    let mut walk = Walk { facts: vec![Facts::default(); record.cells.len()], assigned: Vec::new(), record };
    walk.record();
    let facts = walk.facts;
    for (cell, facts) in record.cells.iter_mut().zip(facts) {
        (cell.read, cell.single) = (facts.read, facts.assignments == 1 && !facts.lasts);
        cell.definition = facts.definition.filter(|_| cell.single);
    }
}

#[derive(Clone, Default)]
struct Facts {
    assignments: usize,
    read: bool,
    /// Whether an assignment stands earlier in a branch, arm or pass that is still open.
    in_scope: bool,
    /// Whether it is changed in place, or read out of scope.
    lasts: bool,
    definition: Option<StatementId>,
}

/// Goes through a record in the order in which it runs.
struct Walk<'r> {
    record: &'r mut Record,
    facts: Vec<Facts>,
    /// The cells that are in scope, latest last.
    assigned: Vec<CellId>,
}

impl Walk<'_> {
    fn record(&mut self) {
        let inputs: Vec<_> = self.record.inputs.iter().map(|input| input.cell).collect();
        inputs.into_iter().for_each(|cell| self.assign(cell));
        self.actions(&self.record.before.clone());
        self.block(&self.record.body.clone());
        self.actions(&self.record.after.clone());
        self.record.exports.clone().into_iter().for_each(|cell| self.read(&Expr::Cell(cell)));
    }

    fn assign(&mut self, cell: CellId) {
        self.facts[cell.0].assignments += 1;
        self.facts[cell.0].in_scope = true;
        self.assigned.push(cell);
    }

    fn read(&mut self, expr: &Expr) {
        for cell in expr.cells() {
            let facts = &mut self.facts[cell.0];
            (facts.read, facts.lasts) = (true, facts.lasts || !facts.in_scope);
        }
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.assigned.len();
        inside(self);
        self.assigned.drain(outer..).for_each(|cell| self.facts[cell.0].in_scope = false);
    }

    fn actions(&mut self, actions: &[Action]) {
        for action in actions {
            match action {
                Action::Assign(cell, value) => {
                    self.read(value);
                    self.assign(*cell);
                }
                Action::Push(cell, value) => {
                    self.read(value);
                    self.facts[cell.0].lasts = true;
                }
                Action::Clear(cell) => self.facts[cell.0].lasts = true,
                Action::Settle(field) => {
                    if let StatementKind::Field(Field { role: Role::Deferred { value, .. }, .. }) =
                        &self.record[*field].kind
                    {
                        self.read(&value.clone());
                    }
                }
            }
        }
    }

    fn block(&mut self, block: &Block) {
        for &id in block {
            self.actions(&self.record[id].before.clone());
            self.statement(id);
            self.actions(&self.record[id].after.clone());
        }
    }

    fn statement(&mut self, id: StatementId) {
        let mut kind = self.record[id].kind.clone();
        // These two are evaluated later than the statement's other expressions.
        let later = match &mut kind {
            StatementKind::Field(Field { role: Role::Deferred { value, .. }, .. }) => Some(value),
            StatementKind::Loop(repeat) => match &mut repeat.kind {
                LoopKind::Until(condition) => Some(&mut condition.test),
                _ => None,
            },
            _ => None,
        };
        let later = later.map(|expr| std::mem::replace(expr, Expr::Position));
        kind.exprs_mut().into_iter().for_each(|expr| self.read(expr));
        kind.layout_cells().into_iter().for_each(|cell| self.read(&Expr::Cell(cell)));
        match &kind {
            StatementKind::Field(field) => {
                self.assign(field.cell);
                for import in &field.imports {
                    self.assign(import.cell);
                    self.facts[import.cell.0].lasts |= matches!(field.wire, Wire::Array { .. });
                }
            }
            StatementKind::Let { cell, .. } => {
                self.assign(*cell);
                self.facts[cell.0].definition = Some(id);
            }
            StatementKind::Loop(repeat) => self.scoped(|this| {
                if let LoopKind::Count { counter, .. } = repeat.kind {
                    this.assign(counter);
                }
                this.actions(&repeat.each_before);
                this.block(&repeat.body);
                this.actions(&repeat.each_after);
                later.iter().for_each(|until| this.read(until));
            }),
            StatementKind::ReadOnly(_) | StatementKind::If(_) | StatementKind::Match(_) => {
                kind.blocks().into_iter().for_each(|block| self.scoped(|this| this.block(block)));
            }
            _ => kind.blocks().into_iter().for_each(|block| self.block(block)),
        }
    }
}

/// Whether the writer may go by what a statement's amounts say, since the value does not tell it.
pub fn follows_amounts(kind: &StatementKind) -> bool {
    match kind {
        StatementKind::Field(field) => {
            !matches!(field.role, Role::Stored(_))
                || matches!(field.wire.leaf(), Wire::Run { fill: Some(_), .. })
        }
        StatementKind::Loop(repeat) => repeat.list.is_none(),
        _ => false,
    }
}
