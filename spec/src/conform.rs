//! What conforming a value does, for both engines.
//!
//! Conforming walks a value as the writer would, but writes nothing, so it knows only what the value itself says: no
//! position, size, checksum or look ahead. A condition that rests on one of those is left as the value has it.

mod import;
mod known;

use crate::ir::{
    Action, Block, CellId, Constant, Early, Expr, Field, If, List, Loop, LoopKind, Match, Path, Record,
    RecordId, Role, ShapeId, Spec, StatementId, StatementKind, Wire,
};
use crate::sort::sorted_set;
use known::Known;

/// Whether a slot has a type of the user's, so that only its own record can take a number from it.
pub type IsOpaque<'f> = &'f dyn Fn(ShapeId, usize) -> bool;

/// The steps of each record. One that has nothing to conform has none.
pub struct Plan<'s>(Vec<Vec<Step<'s>>>);

/// One thing that conforming does. Slots are those of the current shape, as for statements.
#[derive(Clone, Debug)]
pub enum Step<'s> {
    /// Sets, extends or clears a cell.
    Act(Action),
    /// Sets a cell as the writer would its derived field.
    Derive(CellId, &'s Early),
    /// Sets a cell to an optional slot or, if that is absent, to its `default`.
    Given(CellId, usize, &'s Expr),
    /// Visits a slot, after giving it its initial value if it is missing.
    Visit(Visit<'s>),
    /// Takes one of the ways through an `if` and its `else if`s.
    Branch(Branch<'s>),
    /// Takes these steps if any of these slots is there.
    When(&'s [usize], Vec<Step<'s>>),
}

/// The first test that holds picks the way of its number. If none does, it is the last way.
#[derive(Clone, Debug, Default)]
pub struct Branch<'s> {
    /// Each with the path of an error in it.
    pub tests: Vec<(&'s Expr, &'s Path)>,
    /// The optional slots that are then taken out, each with its path and the ways that keep it.
    pub drops: Vec<(usize, Path, Vec<usize>)>,
    /// The steps after that, for each way.
    pub ways: Vec<Vec<Step<'s>>>,
}

/// A visit to a slot.
#[derive(Clone, Debug)]
pub struct Visit<'s> {
    /// The statement that fills it.
    pub statement: StatementId,
    /// The slot.
    pub slot: usize,
    /// Its path.
    pub path: Path,
    /// Its initial value, unless that is its type's default.
    pub initial: Option<&'s Constant>,
    /// What is done with its value.
    pub inside: Inside<'s>,
}

/// What a [`Visit`] does with a value.
#[derive(Clone, Debug)]
pub enum Inside<'s> {
    /// That of a field.
    Field {
        /// The field.
        field: &'s Field,
        /// If the records or user's types in it are conformed, their arguments: none for one that they do not need.
        arguments: Option<Vec<Option<&'s Expr>>>,
        /// Whether its cell then gets it.
        is_needed: bool,
    },
    /// That of a loop: these steps for each item, with the counter set if there is one.
    Items(&'s Loop, List, Option<(CellId, &'s Expr)>, Vec<Step<'s>>),
    /// That of a `match`: the steps of the arm that it holds.
    Arms(&'s Match, Vec<Vec<Step<'s>>>),
}

impl<'s> Plan<'s> {
    /// The plan of every record of a spec.
    pub fn new(spec: &'s Spec, is_opaque: IsOpaque<'_>) -> Self {
        let needed = spec.records.iter().map(|record| vec![false; record.cells.len()]).collect();
        let plan = Self(vec![Vec::new(); spec.records.len()]);
        let mut planner =
            Planner { spec, known: Known::new(spec, is_opaque), needed, plan, id: RecordId(0), grew: true };
        // A step needs cells, which need more steps; and a record with steps needs them of those that hold it.
        while std::mem::take(&mut planner.grew) {
            for id in (0..spec.records.len()).rev().map(RecordId) {
                planner.id = id;
                let (record, mut steps) = (&spec[id], Vec::new());
                planner.actions(&record.before, &mut steps);
                steps.extend(planner.block(&record.body, record.shape));
                planner.grew |= steps.is_empty() != planner.plan.0[id.0].is_empty();
                planner.plan.0[id.0] = steps;
            }
        }
        planner.plan
    }

    /// The steps of one record.
    pub fn of(&self, id: RecordId) -> &[Step<'s>] {
        &self.0[id.0]
    }
}

struct Planner<'s, 'f> {
    spec: &'s Spec,
    known: Known<'f>,
    /// For each record, the cells that its steps read.
    needed: Vec<Vec<bool>>,
    plan: Plan<'s>,
    id: RecordId,
    grew: bool,
}

impl<'s> Planner<'s, '_> {
    fn record(&self) -> &'s Record {
        &self.spec[self.id]
    }

    fn is_needed(&self, cell: CellId) -> bool {
        self.needed[self.id.0][cell.0]
    }

    fn need(&mut self, expr: &Expr) {
        expr.any(&mut |part| {
            if let Expr::Cell(cell) = part {
                self.grew |= !std::mem::replace(&mut self.needed[self.id.0][cell.0], true);
            }
            false
        });
    }

    fn actions(&mut self, actions: &[Action], steps: &mut Vec<Step<'s>>) {
        for action in actions {
            match action {
                Action::Assign(cell, value) | Action::Push(cell, value) if self.is_needed(*cell) => {
                    self.need(value)
                }
                Action::Clear(cell) if self.is_needed(*cell) => {}
                _ => continue,
            }
            steps.push(Step::Act(action.clone()));
        }
    }

    fn block(&mut self, block: &'s Block, shape: ShapeId) -> Vec<Step<'s>> {
        let mut steps = Vec::new();
        for &id in block {
            let statement = &self.record()[id];
            self.actions(&statement.before, &mut steps);
            match &statement.kind {
                StatementKind::Field(field) => self.field(id, field, shape, &mut steps),
                StatementKind::ReadOnly(_) => {}
                StatementKind::If(branch) => self.branch(branch, &statement.path, shape, &mut steps),
                StatementKind::Loop(repeat) => steps.extend(self.repeat(id, repeat, shape)),
                StatementKind::Match(choice) => steps.extend(self.choose(id, choice, shape)),
                StatementKind::Let { cell, value, .. } if self.is_needed(*cell) => {
                    self.actions(&[Action::Assign(*cell, value.clone())], &mut steps);
                }
                other => other.blocks().into_iter().for_each(|block| steps.extend(self.block(block, shape))),
            }
            self.actions(&statement.after, &mut steps);
        }
        steps
    }

    fn field(&mut self, id: StatementId, field: &'s Field, shape: ShapeId, steps: &mut Vec<Step<'s>>) {
        let imports = field.imports.iter().filter(|import| self.is_needed(import.cell));
        let copies: Vec<_> = imports
            .filter_map(|each| {
                Some(Step::Act(Action::Assign(
                    each.cell,
                    import::member(self.spec, self.known.is_opaque, field, each)?,
                )))
            })
            .collect();
        let is_needed = self.is_needed(field.cell) || !copies.is_empty();
        match &field.role {
            Role::Stored(slot) => {
                let arguments = self.arguments(field.wire.leaf());
                // A derived type takes numbers from the user's types that it holds.
                let has_work = is_needed || arguments.is_some() || matches!(field.wire, Wire::Extern(..));
                let visit =
                    self.visit(id, (shape, *slot), Inside::Field { field, arguments, is_needed }, has_work);
                steps.extend(
                    visit.map(|visit| Step::Visit(Visit { initial: field.initial.as_ref(), ..visit })),
                );
                steps.extend(copies);
            }
            Role::Early(early) if is_needed => steps.push(Step::Derive(field.cell, early)),
            Role::Default(slot, value) if is_needed => {
                self.need(value);
                steps.push(Step::Given(field.cell, *slot, value));
            }
            Role::Computed(value, ..) if is_needed => {
                self.actions(&[Action::Assign(field.cell, value.clone())], steps)
            }
            _ => {}
        }
    }

    fn arguments(&mut self, wire: &'s Wire) -> Option<Vec<Option<&'s Expr>>> {
        let arguments: Vec<_> = match wire {
            Wire::Record(id, arguments) if !self.plan.of(*id).is_empty() => {
                let inputs = self.spec[*id].inputs.iter().zip(arguments);
                inputs.map(|(input, argument)| self.needed[id.0][input.cell.0].then_some(argument)).collect()
            }
            Wire::Extern(_, arguments, ..)
                if arguments.iter().all(|each| self.known.knows(self.id, each)) =>
            {
                arguments.iter().map(Some).collect()
            }
            Wire::Param(..) => Vec::new(),
            _ => return None,
        };
        arguments.iter().flatten().for_each(|argument| self.need(argument));
        Some(arguments)
    }

    fn visit(
        &self,
        statement: StatementId,
        (shape, slot): (ShapeId, usize),
        inside: Inside<'s>,
        has_work: bool,
    ) -> Option<Visit<'s>> {
        let path = self.record()[statement].path.clone();
        (has_work || self.spec[shape].slots[slot].optional).then_some(Visit {
            statement,
            slot,
            path,
            initial: None,
            inside,
        })
    }

    fn branch(&mut self, branch: &'s If, path: &'s Path, shape: ShapeId, steps: &mut Vec<Step<'s>>) {
        let test = &branch.condition.test;
        if !self.known.knows(self.id, test) {
            for (slots, block) in
                [(&branch.then_only, &branch.then), (&branch.otherwise_only, &branch.otherwise)]
            {
                let inner = if slots.is_empty() { Vec::new() } else { self.block(block, shape) };
                // An `else if` mostly asks for some of the same slots itself, so a chain need not nest.
                let own = crate::sort::sorted_set(slots.clone());
                let asks = |step: &Step| matches!(step, Step::When(any, _) if any.iter().all(|slot| own.binary_search(slot).is_ok()));
                steps.extend(if inner.iter().all(asks) { inner } else { vec![Step::When(slots, inner)] });
            }
            return;
        }
        let mut links = vec![(branch, path)];
        while let Some(next) = links.last().and_then(|(last, _)| self.next_link(last)) {
            links.push(next);
        }
        let blocks = links.iter().map(|(link, _)| &link.then).chain([&links[links.len() - 1].0.otherwise]);
        let ways: Vec<_> = blocks.map(|block| self.block(block, shape)).collect();
        let slots = &self.spec[shape].slots;
        let drops =
            keepers(&links).into_iter().map(|(slot, ways)| (slot, path.field(&slots[slot].name), ways));
        let drops: Vec<_> = drops.collect();
        if !(drops.is_empty() && ways.iter().all(Vec::is_empty)) {
            let tests: Vec<_> = links.iter().map(|&(link, path)| (&link.condition.test, path)).collect();
            tests.iter().for_each(|(test, _)| self.need(test));
            steps.push(Step::Branch(Branch { tests, drops, ways }));
        }
    }

    /// The `else if` after a branch, if the value decides it and no step comes with it.
    fn next_link(&self, branch: &If) -> Option<(&'s If, &'s Path)> {
        let (statement, next) = self.record().else_if(branch)?;
        let mut cells = statement.before.iter().chain(&statement.after).filter_map(Action::cell);
        let is_plain =
            self.known.knows(self.id, &next.condition.test) && !cells.any(|cell| self.is_needed(cell));
        is_plain.then_some((next, &statement.path))
    }

    fn repeat(&mut self, id: StatementId, repeat: &'s Loop, shape: ShapeId) -> Option<Step<'s>> {
        let (list, mut steps) = (repeat.list?, Vec::new());
        self.actions(&repeat.each_before, &mut steps);
        steps.extend(self.block(&repeat.body, list.item));
        self.actions(&repeat.each_after, &mut steps);
        let counter = match &repeat.kind {
            LoopKind::Count { counter, start, .. } if self.is_needed(*counter) => Some((*counter, start)),
            _ => None,
        };
        counter.iter().for_each(|(_, start)| self.need(start));
        let has_work = !steps.is_empty();
        self.visit(id, (shape, list.slot), Inside::Items(repeat, list, counter, steps), has_work)
            .map(Step::Visit)
    }

    fn choose(&mut self, id: StatementId, choice: &'s Match, shape: ShapeId) -> Option<Step<'s>> {
        let arms = choice.arms.iter().zip(&self.spec[choice.union].variants);
        let arms: Vec<_> = arms.map(|(arm, variant)| self.block(&arm.body, variant.shape)).collect();
        let has_work = arms.iter().any(|steps| !steps.is_empty());
        self.visit(id, (shape, choice.slot), Inside::Arms(choice, arms), has_work).map(Step::Visit)
    }
}

/// Each slot that some way through a chain does not fill, with the ways that do.
fn keepers(links: &[(&If, &Path)]) -> Vec<(usize, Vec<usize>)> {
    let mut all = Vec::new();
    for (link, _) in links {
        all.extend_from_slice(&link.then_only);
        all.extend_from_slice(&link.otherwise_only);
    }
    let all = sorted_set(all);
    let place = |slot: &usize| all.binary_search(slot).unwrap_or_default();
    let mut keepers: Vec<_> = all.iter().map(|&slot| (slot, Vec::new())).collect();
    // The last link with the slot only in its `else`, and whether one has had it only in its own block.
    let (mut passed_by, mut is_closed) = (vec![usize::MAX; all.len()], vec![false; all.len()]);
    let mut open: Vec<usize> = (0..all.len()).collect();
    for (way, (link, _)) in links.iter().enumerate() {
        link.otherwise_only.iter().for_each(|slot| passed_by[place(slot)] = way);
        open.iter().filter(|&&at| passed_by[at] != way).for_each(|&at| keepers[at].1.push(way));
        link.then_only.iter().for_each(|slot| is_closed[place(slot)] = true);
        open.retain(|&at| !is_closed[at]);
    }
    open.into_iter().for_each(|at| keepers[at].1.push(links.len()));
    keepers
}
