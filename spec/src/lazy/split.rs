//! Choosing what can be read on demand, and cutting it out.

mod cut;
mod slots;
mod values;

use std::collections::HashSet;

use super::{Lazy, Part};
use crate::finish::refresh;
use crate::graph::{reached, reversed};
use crate::ir::{
    Expr, ExternId, Length, Lookahead, LoopKind, Operation, Record, RecordId, ShapeId, Spec, Statement,
    StatementId, StatementKind, Type, Wire,
};

/// The fields that expressions reach for, which must stay as they are.
type Members = HashSet<(ShapeId, String)>;

impl Lazy {
    /// Makes lazy all that can be read alone, and that the rest can be read without.
    pub fn of(spec: &Spec) -> Self {
        let mut spec = spec.clone();
        let (members, mut mentions) = (members(&mut spec), mentions(&spec));
        let (mut parts, mut homes) = (Vec::new(), Vec::new());
        for (id, statement) in choose(&mut spec, &mentions, &members) {
            if let Some(cut) = cut::Cut::plan(&spec, id, statement, &members) {
                homes.push(id.0);
                cut.apply(&mut spec, &mut parts);
            }
        }
        homes.extend(parts.iter().map(|part| part.record.0));
        // The parts are new records.
        mentions.resize(spec.records.len(), Vec::new());
        let changed = reached(&reversed(&mentions), homes);
        for shape in spec.shapes.iter_mut().filter(|shape| changed[shape.record.0]) {
            shape.layout = false;
        }
        refresh(&mut spec);
        let needs_end = needs_end(&mut spec, &parts);
        Self { spec, parts, changed, needs_end }
    }
}

fn members(spec: &mut Spec) -> Members {
    let (mut members, Spec { records, shapes, unions, .. }) = (Members::new(), spec);
    for record in records {
        record.visit_exprs(&mut |whole| {
            whole.visit_mut(&mut |expr| match expr {
                Expr::Member { shape, name, .. } => members.extend([(*shape, name.clone())]),
                Expr::Apply(Operation::Case(union, variant, _), _) => {
                    let shape = unions[union.0].variants[*variant].shape;
                    members.extend(shapes[shape.0].slots.iter().map(|slot| (shape, slot.name.clone())));
                }
                _ => {}
            });
        });
    }
    members
}

/// For each record, those in its fields, its cells and its type arguments.
fn mentions(spec: &Spec) -> Vec<Vec<usize>> {
    fn record_of(spec: &Spec, ty: &Type) -> Option<usize> {
        match ty {
            Type::Struct(id) => Some(spec[*id].record.0),
            Type::Union(id) => Some(spec[spec[*id].home.0].record.0),
            _ => record_of(spec, &ty.element()?),
        }
    }
    let mentioned = |record: &Record| {
        let arguments = record.generics.iter().filter_map(|generic| Some(&generic.argument.as_ref()?.1));
        let types = record.cells.iter().map(|cell| &cell.ty).chain(arguments);
        let held = record.statements.iter().filter_map(Statement::held).map(|(id, _)| id.0);
        held.chain(types.filter_map(|ty| record_of(spec, ty))).collect()
    };
    spec.records.iter().map(mentioned).collect()
}

/// Whether the bytes of a block are not simply bytes of the file, or all of it must be read to take it.
fn is_opaque(kind: &StatementKind) -> bool {
    match kind {
        StatementKind::Within(region) => region.codec.is_some(),
        StatementKind::If(branch) => branch.is_trial(),
        StatementKind::Match(choice) => choice.is_try() || choice.falls_back,
        _ => matches!(kind, StatementKind::Bits(_) | StatementKind::Shared(_)),
    }
}

/// The statements to cut out, inner ones first.
fn choose(spec: &mut Spec, mentions: &[Vec<usize>], members: &Members) -> Vec<(RecordId, StatementId)> {
    // The instances of a generic record share one type, and a record has one form wherever it is used.
    let mut eager: Vec<_> = (0..mentions.len()).filter(|&id| !spec.records[id].generics.is_empty()).collect();
    let opaque: Vec<_> = spec.records.iter().map(|record| record.inside(is_opaque)).collect();
    for (record, opaque) in spec.records.iter().zip(&opaque) {
        let statements = record.statements.iter().zip(opaque).filter(|(_, opaque)| **opaque);
        eager.extend(statements.filter_map(|(statement, _)| statement.held()).map(|(id, _)| id.0));
    }
    let eager = reached(mentions, eager);
    let can_cut = |(id, statement): &(RecordId, StatementId)| {
        !eager[id.0] && !opaque[id.0][statement.0] && cut::Cut::plan(spec, *id, *statement, members).is_some()
    };
    let all = spec.records.iter().enumerate().flat_map(|(id, record)| {
        (0..record.statements.len()).rev().map(move |statement| (RecordId(id), StatementId(statement)))
    });
    let mut chosen: Vec<_> = all.filter(can_cut).collect();

    // A part has only its own bytes and no tables. An inner `at` that cannot be lazy holds the outer ones back.
    let graph = Nesting::of(spec, |_| true);
    let planned: HashSet<_> = chosen.iter().copied().collect();
    let needs_file = graph.spread(spec, |place, statement| match &statement.kind {
        StatementKind::At(_) if !planned.contains(&place) => true,
        StatementKind::Scope(..) | StatementKind::Shared(_) => true,
        StatementKind::Bits(bits) if bits.is_shared => true,
        StatementKind::Remember { .. } | StatementKind::Mark(_) => true,
        StatementKind::Within(region) if region.codec.as_ref().is_some_and(|codec| codec.is_piece()) => true,
        StatementKind::Field(field) if !field.uses.is_empty() || field.wire.relative().is_some() => true,
        _ => statement.evaluates(&mut Expr::uses_table),
    });
    chosen.retain(|&place| !needs_file[graph.node(place)]);
    chosen
}

fn needs_end(spec: &mut Spec, parts: &[Part]) -> Vec<bool> {
    let is_placed = |id: &ExternId| parts.iter().any(|part| part.handle == *id && !part.is_list);
    let is_sized = |kind: &_| matches!(kind, StatementKind::Within(region) if region.size.is_some());
    let mut found = Nesting::of(spec, |kind| !is_sized(kind)).spread(spec, |_, statement| {
        let runs_to_end = match &mut statement.kind {
            StatementKind::Field(field) => {
                matches!(field.wire.leaf(), Wire::Extern(id, ..) if !is_placed(id))
                    || field.wire.parts_mut().0.iter().any(|length| **length == Length::ToEnd)
            }
            StatementKind::Loop(repeat) => matches!(repeat.kind, LoopKind::ToEnd),
            StatementKind::Within(region) => region.size == Some(Length::ToEnd),
            StatementKind::Unread { count, .. } => count.is_none(),
            _ => false,
        };
        runs_to_end
            || statement.evaluates(&mut |expr| matches!(expr, Expr::Lookahead(Lookahead::Remaining, _)))
    });
    // An `at` that is left may lead anywhere, even from inside a region.
    let has_at =
        Nesting::of(spec, |_| true).spread(spec, |_, inner| matches!(inner.kind, StatementKind::At(_)));
    found.truncate(spec.records.len());
    found.iter().zip(has_at).map(|(to_end, has_at)| *to_end || has_at).collect()
}

/// A graph of the records and then of all statements, in which each leads to what holds it.
struct Nesting {
    holders: Vec<Vec<usize>>,
    /// The node of each record's first statement.
    firsts: Vec<usize>,
}

impl Nesting {
    fn of(spec: &Spec, is_open: impl Fn(&StatementKind) -> bool) -> Self {
        let (mut holders, mut firsts) = (vec![Vec::new(); spec.records.len()], Vec::new());
        for (id, record) in spec.records.iter().enumerate() {
            let first = holders.len();
            firsts.push(first);
            holders.resize(first + record.statements.len(), Vec::new());
            record.body.iter().for_each(|statement| holders[first + statement.0].push(id));
            for (index, statement) in record.statements.iter().enumerate().filter(|(_, s)| is_open(&s.kind)) {
                let inner = statement.children().map(|child| first + child);
                inner
                    .chain(statement.held().map(|(id, _)| id.0))
                    .for_each(|node| holders[node].push(first + index));
            }
        }
        Self { holders, firsts }
    }

    fn node(&self, (record, statement): (RecordId, StatementId)) -> usize {
        self.firsts[record.0] + statement.0
    }

    /// For each node, whether it is or holds a statement that passes `test`.
    fn spread(
        &self,
        spec: &mut Spec,
        test: impl Fn((RecordId, StatementId), &mut Statement) -> bool,
    ) -> Vec<bool> {
        let mut roots = Vec::new();
        for (id, record) in spec.records.iter_mut().enumerate() {
            for (index, statement) in record.statements.iter_mut().enumerate() {
                let place = (RecordId(id), StatementId(index));
                roots.extend(test(place, statement).then(|| self.node(place)));
            }
        }
        reached(&self.holders, roots)
    }
}
