//! What lies in what: statements in blocks, and records in fields.

use super::{
    Action, Block, CellId, Expr, Field, Loop, LoopKind, Origin, Record, RecordId, Role, ShapeId, Spec,
    Statement, StatementId, StatementKind, Wire,
};

impl Statement {
    /// The record in its field or in that one's arrays, with its arguments.
    pub fn held(&self) -> Option<(RecordId, &[Expr])> {
        let StatementKind::Field(Field { wire, .. }) = &self.kind else { return None };
        if let Wire::Record(id, arguments) = wire.leaf() { Some((*id, arguments)) } else { None }
    }

    /// The numbers of the statements directly inside it.
    pub fn children(&self) -> impl Iterator<Item = usize> + use<> {
        Vec::from_iter(self.kind.blocks().into_iter().flatten().map(|id| id.0)).into_iter()
    }

    /// Its actions, and those of its iterations.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        let mut actions = Vec::from_iter(&self.before);
        if let StatementKind::Loop(repeat) = &self.kind {
            actions.extend(&repeat.each_before);
            actions.extend(&repeat.each_after);
        }
        actions.extend(&self.after);
        actions.into_iter()
    }

    /// The cells that it or its actions change, but for those of the statements in it.
    pub fn assigned(&self) -> Vec<CellId> {
        let mut cells: Vec<_> = self.actions().filter_map(Action::cell).collect();
        match &self.kind {
            StatementKind::Field(field) => {
                cells.push(field.cell);
                field.imports.iter().for_each(|import| cells.push(import.cell));
            }
            StatementKind::Let { cell, .. }
            | StatementKind::Loop(Loop { kind: LoopKind::Count { counter: cell, .. }, .. }) => {
                cells.push(*cell)
            }
            _ => {}
        }
        cells
    }
}

impl Record {
    /// The statements of a block, at any depth.
    pub fn nested_in(&self, block: &Block) -> Vec<StatementId> {
        let inner =
            |id: StatementId| self[id].kind.blocks().into_iter().flat_map(|block| self.nested_in(block));
        block.iter().flat_map(|&id| std::iter::once(id).chain(inner(id))).collect()
    }

    /// The name of the first thing that a block stores.
    pub fn first_name<'s>(&'s self, spec: &'s Spec, block: &Block) -> Option<&'s str> {
        let slot = |(shape, slot): (ShapeId, usize)| &*spec[shape].slots[slot].name;
        block.iter().find_map(|&id| match &self[id].kind {
            StatementKind::Field(field) => field.role.slot().or(field.shown).map(|_| &*field.name),
            StatementKind::Match(choice) => Some(slot(spec[choice.union].home)),
            StatementKind::Loop(repeat) => match spec[repeat.list?.item].origin {
                Origin::Item(shape, place) => Some(slot((shape, place))),
                _ => None,
            },
            kind => kind.blocks().into_iter().find_map(|block| self.first_name(spec, block)),
        })
    }

    /// For each statement, whether it stands in one that passes `is_outer`.
    pub fn inside(&self, is_outer: fn(&StatementKind) -> bool) -> Vec<bool> {
        let mut inside = vec![false; self.statements.len()];
        for (id, statement) in self.statements.iter().enumerate() {
            let is_inside = inside[id] || is_outer(&statement.kind);
            statement.children().for_each(|child| inside[child] = is_inside);
        }
        inside
    }

    /// The cells that a block may change.
    pub fn assigned_in(&self, block: &Block) -> Vec<CellId> {
        let cells = self.nested_in(block).into_iter().flat_map(|id| self[id].assigned());
        crate::sort::sorted_set(cells.collect())
    }

    /// Whether every path through a block fills one of these slots.
    pub fn fills(&self, block: &Block, slots: &[usize]) -> bool {
        block.iter().any(|&id| match &self[id].kind {
            StatementKind::Field(field) => matches!(field.role, Role::Stored(slot) if slots.contains(&slot)),
            StatementKind::Loop(repeat) => repeat.list.is_some_and(|list| slots.contains(&list.slot)),
            StatementKind::Match(choice) => slots.contains(&choice.slot),
            kind => {
                let blocks = kind.blocks();
                !blocks.is_empty() && blocks.into_iter().all(|block| self.fills(block, slots))
            }
        })
    }
}

impl Spec {
    /// For each record, those in its fields.
    pub fn held_records(&self) -> Vec<Vec<usize>> {
        let held = |statement: &Statement| Some(statement.held()?.0.0);
        self.records.iter().map(|record| record.statements.iter().filter_map(held).collect()).collect()
    }

    /// The current shape of each statement of a record.
    pub fn current_shapes(&self, record: &Record) -> Vec<ShapeId> {
        let mut shapes = vec![record.shape; record.statements.len()];
        for (id, statement) in record.statements.iter().enumerate() {
            let (outer, inner) = (shapes[id], self.inner_shapes(&statement.kind));
            let blocks = statement.kind.blocks().into_iter().map(|block| (outer, block)).chain(inner);
            blocks.for_each(|(shape, block)| block.iter().for_each(|id| shapes[id.0] = shape));
        }
        shapes
    }

    /// The blocks of a statement that have a current shape of their own, each with that shape.
    pub fn inner_shapes<'k>(&self, kind: &'k StatementKind) -> Vec<(ShapeId, &'k Block)> {
        match kind {
            StatementKind::Loop(repeat) => Vec::from_iter(repeat.list.map(|list| (list.item, &repeat.body))),
            StatementKind::Match(choice) => {
                let arms = self[choice.union].variants.iter().zip(&choice.arms);
                arms.map(|(variant, arm)| (variant.shape, &arm.body)).collect()
            }
            _ => Vec::new(),
        }
    }
}
