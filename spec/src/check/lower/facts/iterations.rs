//! Whether a name has surely been read, if only in an earlier iteration of a loop.
//!
//! The proof is by induction over the first few iterations. Only a warning rests on it, so it may grow stronger.

use std::collections::HashMap;
use std::rc::Rc;

use super::{Facts, Version};
use crate::check::body::{Body, DefKind};
use crate::check::logic::{Formula, Term};
use crate::check::scope::DefId;
use crate::diagnostic::Diagnostic;
use crate::ir::{BinaryOp, CellId, Constant, Expr, Range, StatementId};
use crate::sort::sorted_set;

/// So many of a loop's first iterations are looked at one by one.
const FIRST: i128 = 4;
/// How many questions one doubt may put to the solver.
const MOST_QUESTIONS: usize = 40;

/// A use of a name that the conditions around it do not show to have been read.
pub struct Doubt {
    pub name: String,
    /// Those that stand earlier in the text.
    pub defs: Vec<DefId>,
    /// What holds at the use, and the loops around it.
    pub given: Formula,
    pub loops: Vec<StatementId>,
    /// The loop and the counter of the one iteration that an index asks about.
    pub picked: Option<(StatementId, Term)>,
    pub warning: Diagnostic,
}

#[derive(Clone, Copy, PartialEq)]
enum Iteration {
    /// From 0.
    Number(i128),
    Last,
    Counter(Term),
}

/// The iterations in which something is considered. Other loops are in any.
#[derive(Clone, Default)]
struct When {
    fixed: Vec<(StatementId, Iteration)>,
    /// The loop whose iteration is not that of the use, so that nothing is known of what it read.
    past: Option<StatementId>,
}

impl When {
    fn and(&self, id: StatementId, iteration: Iteration) -> Self {
        Self { fixed: [&self.fixed[..], &[(id, iteration)]].concat(), past: self.past }
    }

    fn of(&self, id: StatementId) -> Option<Iteration> {
        self.fixed.iter().find(|(known, _)| *known == id).map(|(_, iteration)| *iteration)
    }
}

struct Prover<'p> {
    facts: &'p mut Facts,
    body: &'p Body,
    versions: HashMap<Term, Version>,
    computed: HashMap<Term, Expr>,
    /// What each term has become in the formula at hand.
    moved: HashMap<Term, Term>,
    questions: usize,
}

impl Facts {
    /// The warnings of the doubts that stand, now that the record is whole.
    pub fn judge_doubts(&mut self, body: &Body) -> Vec<Diagnostic> {
        let doubts = std::mem::take(&mut self.doubts);
        if doubts.is_empty() {
            return Vec::new();
        }
        let versions = self.versions.iter().map(|(version, term)| (*term, version.clone())).collect();
        let computed = self.computed.iter().map(|(expr, term)| (*term, expr.clone())).collect();
        let mut prover =
            Prover { facts: self, body, versions, computed, moved: HashMap::new(), questions: 0 };
        let stands = |doubt: &Doubt| {
            prover.questions = MOST_QUESTIONS;
            !prover.prove(doubt, &When::default(), &doubt.loops, Vec::new())
        };
        doubts.into_iter().filter(stands).map(|doubt| doubt.warning).collect()
    }
}

impl Prover<'_> {
    /// `earlier` has the ways in which earlier iterations have read the name; `open` the loops still to split.
    fn prove(&mut self, doubt: &Doubt, when: &When, open: &[StatementId], mut earlier: Vec<Formula>) -> bool {
        let Some(left) = self.questions.checked_sub(1) else { return false };
        self.questions = left;
        let read = Formula::any(earlier.iter().cloned().chain([self.read_now(doubt, when)]));
        let given = self.formula(&doubt.given, when);
        if self.facts.logic.implies(&given, &read) {
            return true;
        }
        let (Some((&id, inner)), None) = (open.split_first(), doubt.picked) else { return false };
        let is_named = |def: &DefId| {
            self.body.def(*def).name == doubt.name && self.body.branch_of_def(*def).loops.contains(&id)
        };
        let defs: Vec<_> = (0..self.body.defs.len()).map(DefId).filter(is_named).collect();
        for number in (0..FIRST).map(Iteration::Number) {
            if !self.prove(doubt, &when.and(id, number), inner, earlier.clone()) {
                return false;
            }
            earlier.push(self.read_in(&defs, id, number, when, true));
            if self.prove(doubt, when, inner, earlier.clone()) {
                return true;
            }
        }
        false
    }

    /// That the name has been read in the iterations of the use, perhaps in a loop that has ended.
    fn read_now(&mut self, doubt: &Doubt, when: &When) -> Formula {
        let guards = doubt.defs.iter().map(|&def| self.body.branch_of_def(def).guard.clone());
        if let Some((id, counter)) = doubt.picked {
            return self.read_in(&doubt.defs, id, Iteration::Counter(counter), when, true);
        }
        let mut ways = vec![self.formula(&Formula::any(guards), when)];
        let ended = |def: &DefId| {
            self.body.branch_of_def(*def).loops.iter().copied().find(|id| !doubt.loops.contains(id))
        };
        for id in sorted_set(doubt.defs.iter().filter_map(ended).collect()) {
            let iterations = (0..FIRST).map(Iteration::Number).chain([Iteration::Last]);
            ways.extend(iterations.map(|iteration| self.read_in(&doubt.defs, id, iteration, when, false)));
        }
        Formula::any(ways)
    }

    /// That one iteration of a loop reads one of `defs`, with the first iterations of the loops in it.
    fn read_in(
        &mut self,
        defs: &[DefId],
        id: StatementId,
        iteration: Iteration,
        when: &When,
        has_run: bool,
    ) -> Formula {
        let (body, mut when) = (self.body, When { past: Some(id), ..when.and(id, iteration) });
        let branches =
            defs.iter().map(|&def| body.branch_of_def(def)).filter(|branch| branch.loops.contains(&id));
        let inner = branches.clone().flat_map(|branch| &branch.loops).filter(|&&inner| inner > id);
        when.fixed.extend(inner.map(|&inner| (inner, Iteration::Number(0))));
        let read = Formula::any(branches.map(|branch| branch.guard.clone()));
        let first = body.loops[&id].first.as_int();
        let whole = match (iteration, body.loops[&id].extent.zip(first)) {
            _ if has_run => {
                Formula::any([body.branch_of(id).guard.and(&body.loops[&id].entered).not(), read])
            }
            (Iteration::Number(0) | Iteration::Last, _) => read,
            (Iteration::Number(number), Some(((_, end), first))) => {
                read.and(&Formula::between(end, i128::MIN, first.saturating_add(number)).not())
            }
            _ => Formula::Const(false),
        };
        self.formula(&whole, &when)
    }

    fn formula(&mut self, formula: &Formula, when: &When) -> Formula {
        self.moved.clear();
        self.parts(formula, when)
    }

    fn parts(&mut self, formula: &Formula, when: &When) -> Formula {
        match formula {
            Formula::Const(_) => formula.clone(),
            Formula::Not(inner) => self.parts(inner, when).not(),
            Formula::All(parts) => Formula::all(parts.iter().map(|part| self.parts(part, when))),
            Formula::In(term, set) => Formula::In(self.term(*term, when), Rc::clone(set)),
        }
    }

    /// The term that has this one's value in other iterations.
    fn term(&mut self, term: Term, when: &When) -> Term {
        if let Some(&moved) = self.moved.get(&term) {
            return moved;
        }
        let moved = match (self.versions.get(&term).cloned(), self.computed.get(&term).cloned()) {
            (Some(version), _) => self.version(term, version, when),
            (_, Some(Expr::Const(Constant::Bool(holds)))) => Some(self.constant(holds.into())),
            (_, Some(mut expr)) if !matches!(expr, Expr::Cell(_)) => {
                for operand in expr.operands_mut() {
                    if let Expr::Cell(CellId(inner)) = operand {
                        *inner = self.term(Term(*inner), when).0;
                    }
                }
                Some(self.compute(expr, self.facts.logic.domain(term)))
            }
            _ => when
                .past
                .is_none_or(|id| {
                    term.0 <= self.body.loops[&id].last_outer_term.0 || self.facts.context.contains(&term)
                })
                .then_some(term),
        };
        let moved = moved.unwrap_or_else(|| self.facts.logic.term(self.facts.logic.domain(term)));
        self.moved.insert(term, moved);
        moved
    }

    /// None if nothing is known of the value that the name had then.
    fn version(&mut self, term: Term, mut version: Version, when: &When) -> Option<Term> {
        let body = self.body;
        if let [def] = version.defs[..]
            && let DefKind::Counter(id) = body.def(def).kind
            && let (Some(iteration), Some((first, end)), false) =
                (when.of(id), body.loops[&id].extent, version.is_past)
        {
            let (op, base, step) = match iteration {
                Iteration::Counter(counter) => return Some(counter),
                Iteration::Number(0) => return Some(self.term(first, when)),
                Iteration::Number(number) => (BinaryOp::Add, first, number),
                Iteration::Last => (BinaryOp::Sub, end, 1),
            };
            let [a, b] =
                [self.term(base, when), self.constant(step)].map(|term| Box::new(Expr::Cell(CellId(term.0))));
            return Some(self.compute(Expr::Binary(op, a, b), Range::ALL));
        }
        // Until a loop has gone round, a name that it sets has the value from before it.
        let was_carried = version.carried.first().copied();
        version.carried.retain(|&id| when.of(id) != Some(Iteration::Number(0)));
        if let ([def], [], Some(id), []) =
            (&version.defs[..], &version.carried[..], was_carried, &version.steps[..])
            && body.encloses(body.def(*def).branch, body[id].branch)
            && let Some(known) = self.facts.lets.get(def)
        {
            return Some(self.term(known.term, when));
        }
        let Some(past) = when.past else { return Some(term) };
        let around = &body.branch_of(past).loops;
        let stays = |def: &DefId| {
            let loops = &body.branch_of_def(*def).loops;
            around.starts_with(loops) || (version.is_past && !loops.contains(&past))
        };
        let is_carried = self.versions[&term].carried.iter().any(|id| !around.contains(id));
        (version.defs.iter().all(stays) && !is_carried).then_some(term)
    }

    fn constant(&mut self, value: i128) -> Term {
        self.facts.term(self.body, &Expr::int(value))
    }

    /// The term of an expression whose cells are numbered as their terms.
    fn compute(&mut self, expr: Expr, domain: Range) -> Term {
        if let (Expr::Binary(op, ..), [Expr::Cell(a), Expr::Cell(b)]) = (&expr, &expr.operands()[..]) {
            let only = |cell: &CellId| {
                Some(self.facts.logic.domain(Term(cell.0))).filter(|range| range.min == range.max)
            };
            let values = only(a)
                .zip(only(b))
                .map(|(a, b)| (a.min, b.min))
                .or((a == b && op.compares()).then_some((0, 0)));
            if let Some(value) = values.and_then(|(a, b)| op.compute(a, b)) {
                return self.constant(value);
            }
        }
        *self.facts.computed.entry(expr).or_insert_with(|| self.facts.logic.term(domain))
    }
}
