//! Compares two loops by induction over their passes.
//!
//! The variables that the loops carry are put in classes of equal ones. One pass is run with an unknown for each
//! class, and classes that it tears apart are split, until a pass keeps them all.

use std::collections::BTreeSet;

use super::Lockstep;
use crate::proof::algebra::Value;
use crate::proof::logic::Cond;
use crate::proof::program::{Event, Step, Var};
use crate::proof::word::Width;
use crate::proof::{NEW, OLD};

/// Variables, each with its side, that are equal between passes.
type Class = Vec<(usize, Var)>;

impl<'p> Lockstep<'p> {
    pub(super) fn loops(&mut self, events: [&'p Event; 2], count: Option<&Value>, guard: Cond) {
        let has_pass = count.map_or(Cond::TRUE, |count| self.algebra.less(&Value::default(), count, guard));
        let inside = self.algebra.logic.and(guard, has_pass);
        if !inside.is_possible() {
            return;
        }
        let carried =
            [OLD, NEW].into_iter().flat_map(|side| self.carried(side, &events[side].body)).collect();
        let mut classes = self.split(vec![carried], guard);
        let partings = self.partings.len();
        let failures = [OLD, NEW].map(|side| self.machines[side].failures.len());
        loop {
            let finished = self.pass(events, &classes, inside);
            [OLD, NEW].into_iter().for_each(|side| self.machines[side].failures.truncate(failures[side]));
            let before = classes.len();
            classes = self.split(classes, finished);
            if classes.len() == before || self.algebra.logic.is_exhausted() {
                break;
            }
            self.partings.truncate(partings);
        }
        self.forget(&classes, guard);
    }

    fn pass(&mut self, events: [&'p Event; 2], classes: &[Class], guard: Cond) -> Cond {
        self.forget(classes, guard);
        self.advance_position(guard);
        let number = self.algebra.unknown(Width::OFFSET);
        self.bind(events.map(|event| event.target), &number, guard);
        self.depth += 1;
        let finished = self.blocks(events.map(|event| &event.body[..]), guard);
        self.depth -= 1;
        finished
    }

    fn carried(&self, side: usize, body: &[Step]) -> Class {
        let mut assigned = BTreeSet::new();
        collect_assigned(body, &mut assigned);
        let outlives = |var: &Var| self.programs[side].variables[*var].depth <= self.depth;
        assigned.into_iter().filter(outlives).map(|var| (side, var)).collect()
    }

    /// Splits classes into the variables that are equal now.
    fn split(&mut self, classes: Vec<Class>, guard: Cond) -> Vec<Class> {
        let mut result = Vec::new();
        for class in classes {
            let mut parts: Vec<(Value, Class)> = Vec::new();
            for (side, var) in class {
                let value = self.machines[side].get(&mut self.algebra, var, guard);
                match parts.iter().position(|(known, _)| self.algebra.same(known, &value, guard)) {
                    Some(at) => parts[at].1.push((side, var)),
                    None => parts.push((value, vec![(side, var)])),
                }
            }
            result.extend(parts.into_iter().map(|(_, part)| part));
        }
        result
    }

    /// Keeps nothing of the variables but which are equal.
    fn forget(&mut self, classes: &[Class], guard: Cond) {
        for class in classes {
            let widths = class.iter().map(|&(side, var)| self.programs[side].variables[var].width);
            let value = self.algebra.unknown(widths.reduce(Width::hull).unwrap_or(Width::BOOL));
            class.iter().for_each(|&(side, var)| self.set(side, var, value.clone(), guard));
        }
    }
}

fn collect_assigned(block: &[Step], assigned: &mut BTreeSet<Var>) {
    for step in block {
        match step {
            Step::Set(var, _) | Step::Unknown(var) => drop(assigned.insert(*var)),
            Step::Event(event) => {
                assigned.extend(event.target);
                collect_assigned(&event.body, assigned);
            }
            _ => {}
        }
    }
}
