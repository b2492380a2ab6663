//! Where each cell is assigned and read.

use super::reached;
use crate::ir::{
    Action, Amount, BinaryOp, Block, CellId, Duty, Expr, Field, Function, LoopKind, Range, Record, Role,
    StatementId, StatementKind, Type, UnaryOp, Wire,
};

/// Sets [`Cell::read`](crate::ir::Cell::read) and [`Cell::single`](crate::ir::Cell::single).
pub fn find_reads(record: &mut Record) {
    let mut walk = Walk { facts: vec![Facts::default(); record.cells.len()], assigned: Vec::new(), record };
    walk.record();
    let facts = walk.facts;
    for (cell, facts) in record.cells.iter_mut().zip(facts) {
        (cell.read, cell.single) = (facts.read, facts.assignments == 1 && !facts.lasts);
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
        match &kind {
            StatementKind::Field(field) => {
                self.assign(field.cell);
                for import in &field.imports {
                    self.assign(import.cell);
                    self.facts[import.cell.0].lasts |= matches!(field.wire, Wire::Array { .. });
                }
            }
            StatementKind::Let { cell, .. } => self.assign(*cell),
            StatementKind::Loop(repeat) => self.scoped(|this| {
                if let LoopKind::Count { counter, .. } = repeat.kind {
                    this.assign(counter);
                }
                this.actions(&repeat.each_before);
                this.block(&repeat.body);
                this.actions(&repeat.each_after);
                later.iter().for_each(|until| this.read(until));
            }),
            StatementKind::If(_) | StatementKind::Match(_) => {
                kind.blocks().into_iter().for_each(|block| self.scoped(|this| this.block(block)));
            }
            _ => kind.blocks().into_iter().for_each(|block| self.block(block)),
        }
    }
}

/// Marks each `let` that cannot fail, and whose value nothing that the writer evaluates needs.
pub fn find_reader_only_lets(record: &mut Record) {
    let mut operands = vec![Vec::new(); record.cells.len()];
    let mut needed = record.exports.clone();
    record.visit_actions(|action| needed.extend(action.value_mut().iter().flat_map(|value| value.cells())));
    for id in (0..record.statements.len()).map(StatementId) {
        if let StatementKind::Let { cell, value, .. } = &record[id].kind {
            operands[cell.0].extend(value.cells().into_iter().map(|operand| operand.0));
            needed.extend(can_fail(record, value).then_some(*cell));
            continue;
        }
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
