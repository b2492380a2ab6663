//! What the export must know of records and blocks before it runs them.

use std::collections::BTreeSet;

use sniff_spec::ir::{
    Action, Block, CellId, Expr, Length, LoopKind, Record, RecordId, Spec, Statement, StatementId,
    StatementKind, TableId, Type, Wire,
};

/// Something that changes as a record is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variable {
    Cell(CellId),
    /// Whether a table's `once` block has been read. Kaitai has no state, so types hand this on.
    Started(TableId),
}

pub struct Facts {
    /// For each record, the tables whose `once` blocks it may read for the records around it.
    pub tables: Vec<BTreeSet<TableId>>,
    /// For each record, whether it must be told where in the file its stream lies.
    pub needs_origin: Vec<bool>,
    /// The records that are a field of some record.
    pub held: BTreeSet<RecordId>,
    /// Each record after those that it holds or is given, as far as recursion allows.
    pub order: Vec<RecordId>,
}

impl Facts {
    pub fn of(spec: &Spec) -> Self {
        let count = spec.records.len();
        let statements = spec.records.iter().flat_map(|record| &record.statements);
        let mut facts = Self {
            held: statements.filter_map(held).collect(),
            tables: vec![BTreeSet::new(); count],
            needs_origin: Vec::new(),
            order: order(spec),
        };
        let mut has_offsets: Vec<_> =
            spec.records.iter().map(|r| r.statements.iter().any(counts_from_file)).collect();
        let mut in_region = vec![false; count];
        loop {
            let before = (facts.tables.clone(), has_offsets.clone(), in_region.clone());
            for RecordId(id) in facts.order.clone() {
                let record = &spec.records[id];
                let changed = facts.assigned(record, &record.body).into_iter();
                facts.tables[id].extend(
                    changed.filter_map(|v| if let Variable::Started(t) = v { Some(t) } else { None }),
                );
                has_offsets[id] |=
                    record.statements.iter().filter_map(held).any(|inner| has_offsets[inner.0]);
                mark_regions(record, &record.body, in_region[id], &mut in_region);
            }
            if before == (facts.tables.clone(), has_offsets.clone(), in_region.clone()) {
                facts.needs_origin = has_offsets.iter().zip(in_region).map(|(a, b)| *a && b).collect();
                return facts;
            }
        }
    }

    /// What a block may change.
    pub fn assigned(&self, record: &Record, block: &[StatementId]) -> BTreeSet<Variable> {
        let mut found = BTreeSet::new();
        for &id in block {
            let statement = &record[id];
            let inner = statement.kind.blocks().into_iter().flat_map(|inner| self.assigned(record, inner));
            found.extend(inner.filter(|variable| match (&statement.kind, variable) {
                (StatementKind::Scope(tables, _), Variable::Started(table)) => !tables.contains(table),
                _ => true,
            }));
            found.extend(statement.actions().filter_map(Action::cell).map(Variable::Cell));
            found.extend(
                held(statement).iter().flat_map(|inner| &self.tables[inner.0]).map(|&t| Variable::Started(t)),
            );
            match &statement.kind {
                StatementKind::Field(field) => {
                    found.extend(
                        field
                            .imports
                            .iter()
                            .map(|import| import.cell)
                            .chain([field.cell])
                            .map(Variable::Cell),
                    );
                }
                StatementKind::Let { cell, .. } => found.extend([Variable::Cell(*cell)]),
                StatementKind::If(branch) => {
                    if let Expr::First(table) = branch.condition.test {
                        found.insert(Variable::Started(table));
                    }
                }
                _ => {}
            }
        }
        found
    }
}

fn held(statement: &Statement) -> Option<RecordId> {
    Some(statement.held()?.0)
}

fn record_in(spec: &Spec, ty: &Type) -> Option<RecordId> {
    match ty {
        Type::Struct(shape) => Some(spec[*shape].record),
        _ => record_in(spec, &ty.element()?),
    }
}

fn order(spec: &Spec) -> Vec<RecordId> {
    let mut seen = vec![false; spec.records.len()];
    let mut pending: Vec<_> = (0..seen.len()).rev().map(|id| (RecordId(id), false)).collect();
    let mut order = Vec::new();
    while let Some((id, ready)) = pending.pop() {
        if ready {
            order.push(id);
        } else if !std::mem::replace(&mut seen[id.0], true) {
            pending.push((id, true));
            let given = spec[id].inputs.iter().filter_map(|input| record_in(spec, &spec[id][input.cell].ty));
            let needed = spec[id].statements.iter().filter_map(held).chain(given);
            pending.extend(needed.map(|inner| (inner, false)));
        }
    }
    order
}

/// Marks the records that are read from a substream.
fn mark_regions(record: &Record, block: &Block, inside: bool, marks: &mut [bool]) {
    for statement in block.iter().map(|&id| &record[id]) {
        if let Some(inner) = held(statement) {
            marks[inner.0] |= inside;
        }
        let opens = match &statement.kind {
            StatementKind::At(placed) => placed.length.is_some(),
            kind => matches!(kind, StatementKind::Within(_)),
        };
        statement
            .kind
            .blocks()
            .into_iter()
            .for_each(|inner| mark_regions(record, inner, inside || opens, marks));
    }
}

fn counts_from_file(statement: &Statement) -> bool {
    let mut exprs: Vec<_> = statement
        .actions()
        .filter_map(
            |action| if let Action::Assign(_, e) | Action::Push(_, e) = action { Some(e) } else { None },
        )
        .collect();
    match &statement.kind {
        StatementKind::At(_) | StatementKind::Align { .. } => return true,
        StatementKind::Field(field) => wire_exprs(&field.wire, &mut exprs),
        StatementKind::If(branch) => exprs.push(&branch.condition.test),
        StatementKind::Assert(condition) => exprs.push(&condition.test),
        StatementKind::Let { value, .. } => exprs.push(value),
        StatementKind::Match(choice) => exprs.push(&choice.subject),
        StatementKind::Within(region) => exprs.extend(region.size.as_ref().and_then(amount)),
        StatementKind::Loop(repeat) => match &repeat.kind {
            LoopKind::Count { count, start, .. } => exprs.extend([&count.value, start]),
            LoopKind::Until(condition) | LoopKind::While(condition) => exprs.push(&condition.test),
            LoopKind::ToEnd => {}
        },
        _ => {}
    }
    exprs.into_iter().any(|expr| expr.any(&mut |part| *part == Expr::Position))
}

fn amount(length: &Length) -> Option<&Expr> {
    if let Length::Exact(amount) = length { Some(&amount.value) } else { None }
}

fn wire_exprs<'a>(wire: &'a Wire, exprs: &mut Vec<&'a Expr>) {
    match wire {
        Wire::Run { length, .. } => exprs.extend(amount(length)),
        Wire::Array { element, length, .. } => {
            exprs.extend(amount(length));
            wire_exprs(element, exprs);
        }
        Wire::Record(_, arguments) => exprs.extend(arguments),
        _ => {}
    }
}
