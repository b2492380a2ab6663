//! The records and statements that place regions.

use crate::graph::settle;
use crate::ir::{Record, Spec, StatementKind};

/// Sets [`Record::places`].
pub fn find_places(spec: &mut Spec, holds: &[Vec<usize>]) {
    settle(holds, |id| {
        let placing = placing(spec, &spec.records[id]);
        let places = spec.records[id].body.iter().any(|statement| placing[statement.0]);
        std::mem::replace(&mut spec.records[id].places, places) != places
    });
}

/// For each statement, whether it is or holds an `at` whose offsets count as its own do.
pub fn placing(spec: &Spec, record: &Record) -> Vec<bool> {
    let mut placing = vec![false; record.statements.len()];
    for (id, statement) in record.statements.iter().enumerate().rev() {
        placing[id] = match &statement.kind {
            StatementKind::At(_) => true,
            StatementKind::Field(_) => statement.held().is_some_and(|(inner, _)| spec[inner].places),
            StatementKind::Within(region) if region.codec.is_some() => false,
            _ => statement.children().any(|child| placing[child]),
        };
    }
    placing
}
