//! Which byte order is in force where.
//!
//! Lowering gives a number with no suffix its file's order, as [`ByteOrder::Declared`]. This pass follows the `endian` statements
//! through the records that they reach. Where one order can be in force, that becomes fixed. Elsewhere it becomes a cell,
//! and a record that needs the order from its user gets an input.

use crate::functions::Transform;
use crate::graph::reached;
use crate::ir::{
    Action, Block, ByteOrder, CellId, CodecKind, Constant, Encoding, Endian, Expr, Input, Lookahead, Record,
    Role, Spec, Statement, StatementKind, Type, Wire, Within,
};

/// Most tables here have an entry for what a file declares little, and one for what it declares big.
const DECLARED: [Endian; 2] = [Endian::Little, Endian::Big];

fn declared_as(order: ByteOrder) -> Option<usize> {
    DECLARED.iter().position(|&endian| ByteOrder::Declared(endian) == order)
}

/// The order as it is where no statement overrides it.
pub fn usual(order: ByteOrder) -> ByteOrder {
    order.fixed().map_or(order, ByteOrder::Fixed)
}

/// The same for an encoding, where only its values and their lengths matter.
pub fn usual_text(encoding: Encoding) -> Encoding {
    if let Encoding::Utf16(order) = encoding { Encoding::Utf16(usual(order)) } else { encoding }
}

/// A set of what may be in force.
type Orders = u8;
const LITTLE: Orders = 1;
const BIG: Orders = 2;
const EITHER: Orders = LITTLE | BIG;
/// Whatever was when the record started.
const INHERITED: Orders = 4;
/// Beside an order: a file's declaration, which no statement has overridden.
const UNSTATED: Orders = 8;

/// Replaces every declared order. Returns whether the spec has statements, and they override them all.
pub fn resolve(spec: &mut Spec) -> bool {
    let bases = spec.enums.iter_mut().filter_map(|listed| listed.base.order_mut());
    bases.for_each(|order| *order = usual(*order));
    let own: Vec<_> = spec.records.iter().map(in_force).collect();
    let entries = on_entry(spec, &own);
    let needs = needs(spec, &own);
    let all = || entries.iter().zip(&needs).flat_map(|(entry, needs)| entry.iter().zip(needs));
    let mut statements = spec.records.iter().flat_map(|record| &record.statements);
    let is_covered = all().all(|(entry, needs)| !needs || entry & UNSTATED == 0)
        && statements.any(|statement| set_by(statement).is_some());
    let takes: Vec<_> = (entries.iter().zip(&needs))
        .map(|(entry, needs)| [0, 1].map(|place| needs[place] && entry[place] & EITHER == EITHER))
        .collect();
    for (id, record) in spec.records.iter_mut().enumerate() {
        Rewriter { record, entry: entries[id], takes: takes[id], cells: [None; 2] }.run(&own[id], &takes);
    }
    is_covered
}

fn set_by(statement: &Statement) -> Option<Orders> {
    let StatementKind::Let { sets_order: true, value, .. } = &statement.kind else { return None };
    Some(match value {
        Expr::Const(Constant::Bool(true)) => BIG,
        Expr::Const(_) => LITTLE,
        _ => EITHER,
    })
}

/// What may be in force at each statement, by the record's own statements.
fn in_force(record: &Record) -> Vec<Orders> {
    fn set_in(record: &Record, block: &Block) -> Orders {
        let inner = |statement: &Statement| {
            statement.kind.blocks().into_iter().map(|block| set_in(record, block)).fold(0, |a, b| a | b)
        };
        block.iter().fold(0, |all, &id| all | set_by(&record[id]).unwrap_or_else(|| inner(&record[id])))
    }
    fn walk(record: &Record, block: &Block, mut now: Orders, found: &mut [Orders]) -> Orders {
        for &id in block {
            let (kind, blocks) = (&record[id].kind, record[id].kind.blocks());
            if let StatementKind::Loop(repeat) = kind {
                now |= set_in(record, &repeat.body);
            }
            found[id.0] = now;
            let may_skip = blocks.is_empty()
                || matches!(
                    kind,
                    StatementKind::Loop(_) | StatementKind::Shared(_) | StatementKind::ReadOnly(_)
                );
            let after = blocks.into_iter().map(|block| walk(record, block, now, found));
            now = set_by(&record[id]).unwrap_or(after.fold(if may_skip { now } else { 0 }, |a, b| a | b));
        }
        now
    }
    let mut found = vec![INHERITED; record.statements.len()];
    walk(record, &record.body, INHERITED, &mut found);
    found
}

fn with_entry(own: Orders, entry: Orders) -> Orders {
    own & EITHER | if own & INHERITED != 0 { entry } else { 0 }
}

fn callee(statement: &Statement) -> Option<usize> {
    Some(statement.held()?.0.0)
}

/// What may be in force when each record starts. The root, and what no record uses, start as declared.
fn on_entry(spec: &Spec, own: &[Vec<Orders>]) -> Vec<[Orders; 2]> {
    let (mut entries, mut is_used) = (vec![[0; 2]; own.len()], vec![false; own.len()]);
    spec.held_records().concat().into_iter().for_each(|id| is_used[id] = true);
    let unused = (0..own.len()).filter(|&id| !is_used[id]);
    for first in spec.root.map(|root| root.0).into_iter().chain(unused).chain(0..own.len()) {
        let mut changed = Vec::from_iter((entries[first] == [0; 2]).then_some(first));
        changed.iter().for_each(|&id| entries[id] = [LITTLE | UNSTATED, BIG | UNSTATED]);
        while let Some(id) = changed.pop() {
            for (statement, &own) in spec.records[id].statements.iter().zip(&own[id]) {
                let Some(inner) = callee(statement) else { continue };
                let grown = [0, 1].map(|place| entries[inner][place] | with_entry(own, entries[id][place]));
                changed.extend((std::mem::replace(&mut entries[inner], grown) != grown).then_some(inner));
            }
        }
    }
    entries
}

/// Whether each record, or one in it, has a number in the order that the record starts with.
fn needs(spec: &mut Spec, own: &[Vec<Orders>]) -> Vec<[bool; 2]> {
    let (mut users, mut roots) = (vec![Vec::new(); own.len()], [Vec::new(), Vec::new()]);
    for (id, record) in spec.records.iter_mut().enumerate() {
        for (statement, _) in
            record.statements.iter_mut().zip(&own[id]).filter(|(_, own)| **own & INHERITED != 0)
        {
            callee(statement).into_iter().for_each(|inner| users[inner].push(id));
            visit_orders(statement, &mut |order| {
                declared_as(*order).into_iter().for_each(|place| roots[place].push(id))
            });
        }
    }
    let [little, big] = roots.map(|roots| reached(&users, roots));
    little.into_iter().zip(big).map(Into::into).collect()
}

fn visit_orders(statement: &mut Statement, visit: &mut dyn FnMut(&mut ByteOrder)) {
    statement.kind.orders_mut().into_iter().for_each(&mut *visit);
    if let StatementKind::Within(Within { codec: Some(codec), .. }) = &mut statement.kind
        && let Some(order) = &mut codec.order
    {
        visit(order);
        if let CodecKind::Transform(Transform::Blocks, operands) = &mut codec.kind {
            operands[1] = as_bool(*order);
        }
    }
    let mut in_peeks = |whole: &mut Expr| {
        whole.visit_mut(&mut |expr| {
            if let Expr::Lookahead(Lookahead::Peek(int, _), _) = expr {
                int.order_mut().into_iter().for_each(&mut *visit);
            }
        });
    };
    statement.kind.exprs_mut().into_iter().for_each(&mut in_peeks);
    statement.actions_mut().filter_map(Action::value_mut).for_each(in_peeks);
}

struct Rewriter<'r> {
    record: &'r mut Record,
    entry: [Orders; 2],
    /// Whether the order on entry is an input.
    takes: [bool; 2],
    /// The cells that hold the order in force, once one is needed.
    cells: [Option<CellId>; 2],
}

impl Rewriter<'_> {
    fn run(mut self, own: &[Orders], takes: &[[bool; 2]]) {
        for place in (0..2).filter(|&place| self.takes[place]).collect::<Vec<_>>() {
            let (cell, mut name) = (self.cell(place), "big_endian".to_owned());
            while self.record.inputs.iter().any(|input| input.name == name) {
                name.push_str("_too");
            }
            self.record.inputs.push(Input { name, cell, names: None, declared: false });
        }
        let mut statements = std::mem::take(&mut self.record.statements);
        let has_own = statements.iter().any(|statement| set_by(statement).is_some());
        for (statement, &own) in statements.iter_mut().zip(own) {
            visit_orders(statement, &mut |order| {
                *order = declared_as(*order).map_or(*order, |place| self.order(own, place))
            });
            let inner = callee(statement);
            let StatementKind::Field(field) = &mut statement.kind else { continue };
            let given = (0..2).filter(|&place| inner.is_some_and(|inner| takes[inner][place]));
            let given: Vec<_> = given.map(|place| as_bool(self.order(own, place))).collect();
            arguments(&mut field.wire).into_iter().for_each(|arguments| arguments.extend_from_slice(&given));
            // A size is filled in after its region, in which the order may change.
            if let (Role::Patched, Wire::Int(int), true) = (&field.role, &mut field.wire, has_own)
                && let Some(cell) = int.cell_mut()
            {
                let (kept, current) = (self.new_cell(), *cell);
                statement.before.push(Action::Assign(kept, Expr::Cell(current)));
                *cell = kept;
            }
        }
        for statement in &mut statements {
            if let StatementKind::Let { cell, sets_order: true, .. } = statement.kind {
                let copies =
                    self.cells.into_iter().flatten().map(|held| Action::Assign(held, Expr::Cell(cell)));
                statement.after.splice(0..0, copies);
            }
        }
        self.record.statements = statements;
    }

    fn order(&mut self, own: Orders, place: usize) -> ByteOrder {
        match with_entry(own, self.entry[place]) & EITHER {
            EITHER => ByteOrder::Cell(self.cell(place)),
            BIG => ByteOrder::BIG,
            _ => ByteOrder::LITTLE,
        }
    }

    fn cell(&mut self, place: usize) -> CellId {
        if let Some(cell) = self.cells[place] {
            return cell;
        }
        let cell = self.new_cell();
        if self.entry[place] & EITHER == BIG {
            self.record.before.push(Action::Assign(cell, as_bool(ByteOrder::BIG)));
        }
        *self.cells[place].insert(cell)
    }

    fn new_cell(&mut self) -> CellId {
        self.record.add_cell("big_endian".into(), Type::Bool)
    }
}

/// Whether an order is big, as an expression.
pub fn as_bool(order: ByteOrder) -> Expr {
    match order {
        ByteOrder::Cell(cell) => Expr::Cell(cell),
        fixed => Expr::Const(Constant::Bool(fixed.fixed() == Some(Endian::Big))),
    }
}

fn arguments(wire: &mut Wire) -> Option<&mut Vec<Expr>> {
    match wire {
        Wire::Array { element, .. } => arguments(element),
        Wire::Record(_, arguments) => Some(arguments),
        _ => None,
    }
}
