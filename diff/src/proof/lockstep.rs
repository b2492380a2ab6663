//! Runs two programs side by side on unknown input, and notes wherever they may part.
//!
//! Paths that reach the same pair of steps are merged, so independent conditions do not multiply.

mod events;
mod loops;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::algebra::{Algebra, Value};
use super::logic::Cond;
use super::machine::{Failure, Machine};
use super::program::{Expansion, Origin, Place, Program, Step, Var};
use super::word::Width;
use super::{Cause, NEW, OLD};
use crate::moves::Moves;
use crate::pairing::Pairing;

/// A place where the programs may part.
pub struct Parting {
    pub cause: Cause,
    pub origins: [Option<Origin>; 2],
    pub when: Cond,
    /// The same, less the inputs that both refuse anyway.
    pub accepted: Cond,
}

/// The next step of each program.
type Position = [usize; 2];

type Blocks<'p> = [&'p [Step]; 2];

pub struct Lockstep<'p> {
    pairing: &'p Pairing<'p>,
    programs: [&'p Program; 2],
    moves: Moves,
    /// The path of each variable that is a mark.
    marks: [HashMap<Var, &'p str>; 2],
    machines: [Machine; 2],
    /// How many loops are open.
    depth: usize,
    pub algebra: Algebra,
    pub partings: Vec<Parting>,
    /// What might match if it were spelled out.
    pub wanted: [HashSet<Expansion>; 2],
    /// The conditions that were met on the way, as they are written.
    pub conditions: Vec<(&'p str, Cond)>,
}

impl<'p> Lockstep<'p> {
    pub fn new(pairing: &'p Pairing<'p>, programs: [&'p Program; 2]) -> Self {
        Self {
            pairing,
            programs,
            moves: Moves::new(programs.map(|program| program.paths.iter())),
            marks: programs
                .map(|program| program.marks.iter().map(|(path, mark)| (mark.var, &**path)).collect()),
            machines: programs.map(|program| Machine::new(program.variables.len())),
            depth: 0,
            algebra: Algebra::default(),
            partings: Vec::new(),
            wanted: Default::default(),
            conditions: Vec::new(),
        }
    }

    /// Gives an input of either program, or of both, one unknown value.
    pub fn input(&mut self, name: &str, inputs: [Option<usize>; 2]) {
        let vars = [OLD, NEW].map(|side| inputs[side].map(|input| self.programs[side].inputs[input]));
        let value = self.algebra.symbol(name, self.width(vars), inputs.map(|input| input.map(Place::Input)));
        self.bind(vars, &value, Cond::TRUE);
    }

    pub fn run(&mut self) {
        self.advance_position(Cond::TRUE);
        self.blocks(self.programs.map(|program| &program.body[..]), Cond::TRUE);
    }

    fn width(&self, vars: [Option<Var>; 2]) -> Width {
        let widths = [OLD, NEW].map(|side| vars[side].map(|var| self.programs[side].variables[var].width));
        widths.into_iter().flatten().reduce(Width::hull).unwrap_or(Width::BOOL)
    }

    fn set(&mut self, side: usize, var: Var, value: Value, guard: Cond) {
        self.machines[side].variables[var].set(&mut self.algebra, guard, value);
    }

    fn bind(&mut self, vars: [Option<Var>; 2], value: &Value, guard: Cond) {
        for (side, var) in vars.into_iter().enumerate() {
            var.into_iter().for_each(|var| self.set(side, var, value.clone(), guard));
        }
    }

    /// After an event, both readers stand at some new place.
    fn advance_position(&mut self, guard: Cond) {
        if self.programs.iter().any(|program| program.positional) {
            let here = self.algebra.unknown(Width::OFFSET);
            self.machines
                .iter_mut()
                .for_each(|machine| machine.here.set(&mut self.algebra, guard, here.clone()));
        }
    }

    /// Compares two blocks, and returns where both run to their ends in step.
    fn blocks(&mut self, blocks: Blocks<'p>, guard: Cond) -> Cond {
        let earlier_failures = [OLD, NEW].map(|side| self.machines[side].failures.len());
        let marks = self.shared_marks(blocks);
        marks.iter().for_each(|(vars, _)| self.bind(vars.map(Some), &Value::default(), guard));
        let mut finished = Cond::FALSE;
        let mut pending = BTreeMap::from([([0, 0], guard)]);
        while let Some((position, guard)) = pending.pop_first().filter(|_| !self.algebra.logic.is_exhausted())
        {
            self.algebra.logic.spend(1);
            if position == blocks.map(<[Step]>::len) {
                finished = guard;
                continue;
            }
            for (next, guard) in self.step(blocks, position, guard) {
                if guard.is_possible() {
                    let merged = pending.entry(next).or_insert(Cond::FALSE);
                    *merged = self.algebra.logic.or(*merged, guard);
                }
            }
        }
        self.compare_failures(earlier_failures, finished);
        for (vars, origins) in marks {
            let [old, new] =
                [OLD, NEW].map(|side| self.machines[side].get(&mut self.algebra, vars[side], finished));
            let differs = self.differs(&old, &new, finished);
            self.part(Cause::Stored, origins, differs);
        }
        finished
    }

    /// The marks that both programs have, and that one of these blocks sets.
    fn shared_marks(&self, blocks: Blocks<'p>) -> Vec<([Var; 2], [Option<Origin>; 2])> {
        let set_by = |side: usize| {
            blocks[side].iter().filter_map(move |step| match step {
                Step::Set(var, _) => self.marks[side].get(var).copied(),
                _ => None,
            })
        };
        let paths: BTreeSet<_> = set_by(OLD).chain(set_by(NEW)).collect();
        let [old, new] = self.programs.map(|program| &program.marks);
        let pairs = paths.into_iter().filter_map(|path| old.get(path).zip(new.get(path)));
        pairs.map(|(old, new)| ([old.var, new.var], [old.origin, new.origin])).collect()
    }

    /// Where the paths go on from a position.
    fn step(&mut self, blocks: Blocks<'p>, position: Position, guard: Cond) -> Vec<(Position, Cond)> {
        let steps = [OLD, NEW].map(|side| blocks[side].get(position[side]));
        let is_branch = steps.map(|step| matches!(step, Some(Step::Branch { .. })));
        let waits = steps.map(|step| matches!(step, None | Some(Step::Event(_))));
        if waits == [true; 2] {
            return self.events(blocks, position, guard).into_iter().collect();
        }
        // Branches are taken together, since they are mostly the same one.
        let only_branches = [OLD, NEW].into_iter().all(|side| waits[side] || is_branch[side]);
        let [old, new] = [OLD, NEW].map(|side| match steps[side] {
            Some(step) if !waits[side] && (only_branches || !is_branch[side]) => {
                self.quiet_step(side, step, position[side], guard)
            }
            _ => vec![(position[side], guard)],
        });
        let pairs = old.iter().flat_map(|old| new.iter().map(move |new| (old, new)));
        pairs.map(|(old, new)| ([old.0, new.0], self.algebra.logic.and(old.1, new.1))).collect()
    }

    /// Runs a step that touches no bytes.
    fn quiet_step(&mut self, side: usize, step: &'p Step, at: usize, guard: Cond) -> Vec<(usize, Cond)> {
        let (machine, algebra) = (&mut self.machines[side], &mut self.algebra);
        match step {
            Step::Set(var, term) => {
                let value = machine.evaluate(algebra, term, guard);
                self.set(side, *var, value, guard);
            }
            Step::Unknown(var) => {
                let value = algebra.unknown(Width::HANDLE);
                self.set(side, *var, value, guard);
            }
            Step::Require(term, origin) => {
                machine.origin = *origin;
                let holds = machine.test(algebra, term, guard);
                let fails = algebra.logic.not(holds);
                machine.fail(algebra, fails, guard);
            }
            Step::Define(operation, width, operand, result) => {
                let [operand, result] = [operand, result].map(|var| machine.get(algebra, *var, guard));
                algebra.define(operation.clone(), *width, vec![operand], result, guard);
            }
            Step::Branch { test, text, target } => {
                let holds = machine.test(algebra, test, guard);
                self.conditions.push((text, holds));
                return vec![
                    (at + 1, algebra.logic.and(guard, holds)),
                    (*target, algebra.logic.without(guard, holds)),
                ];
            }
            Step::Jump(target) => return vec![(*target, guard)],
            Step::Event(_) => unreachable!("events are compared in pairs"),
        }
        vec![(at + 1, guard)]
    }

    fn differs(&mut self, old: &Value, new: &Value, guard: Cond) -> Cond {
        if self.algebra.same(old, new, guard) {
            return Cond::FALSE;
        }
        let equal = self.algebra.equal(old, new, guard);
        self.algebra.logic.without(guard, equal)
    }

    /// Whether a check comes early or late makes no difference, so checks are compared at the end of a block.
    fn compare_failures(&mut self, earlier: [usize; 2], finished: Cond) {
        for side in [OLD, NEW] {
            if self.machines[side].failures.len() == earlier[side] {
                continue;
            }
            let theirs: HashSet<Cond> =
                self.machines[1 - side].failures.iter().map(|failure| failure.when).collect();
            let own = self.machines[side].failures[earlier[side]..].to_vec();
            for Failure { when, origin } in own.into_iter().filter(|failure| !theirs.contains(&failure.when))
            {
                let when = self.algebra.logic.and(when, finished);
                let alone = self.passing(1 - side, when);
                let mut origins = [None; 2];
                origins[side] = origin;
                if alone.is_possible() {
                    let cause = if side == OLD { Cause::OldRefuses } else { Cause::NewRefuses };
                    self.partings.push(Parting { cause, origins, when: alone, accepted: alone });
                }
            }
        }
    }

    /// The part of `cond` where a side has not failed. Checks that need not be related are left out, which only
    /// makes it larger.
    fn passing(&mut self, side: usize, cond: Cond) -> Cond {
        let logic = &mut self.algebra.logic;
        let unknowns = logic.support(cond);
        let (mut passing, mut related) = (cond, Vec::new());
        for failure in &self.machines[side].failures {
            let support = logic.support(failure.when);
            logic.spend(support.len());
            if support.is_subset(&unknowns) {
                passing = logic.without(passing, failure.when);
            } else if !support.is_disjoint(&unknowns) {
                related.push(failure.when);
            }
        }
        // The others would clutter the condition, so they count only if they leave nothing of it.
        let rest = related.into_iter().take(8).fold(passing, |rest, failure| logic.without(rest, failure));
        if rest.is_possible() { passing } else { rest }
    }

    /// Notes a parting, unless both sides refuse all such input.
    fn part(&mut self, cause: Cause, origins: [Option<Origin>; 2], when: Cond) {
        if !when.is_possible() {
            return;
        }
        let [old, new] = [OLD, NEW].map(|side| self.passing(side, when));
        let accepted = self.algebra.logic.or(old, new);
        if accepted.is_possible() {
            self.partings.push(Parting { cause, origins, when, accepted });
        }
    }
}
