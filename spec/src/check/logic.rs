//! Formulas over conditions, and a small solver that proves things about them.
//!
//! It knows identical conditions and comparisons of one value with constants, and no more: shapes rest on
//! its proofs, so it must not grow stronger between releases.

use std::collections::HashMap;
use std::rc::Rc;

use crate::ir::Range;

/// A value that is the same wherever it appears. A condition is one that is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term(pub usize);

/// A set of integers, as ordered ranges that do not overlap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct IntSet(pub Vec<Range>);

impl IntSet {
    pub fn of(range: Range) -> Self {
        Self(if range.min <= range.max { vec![range] } else { Vec::new() })
    }

    pub fn union(mut ranges: Vec<Range>) -> Self {
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let overlaps = next.min <= kept.max.saturating_add(1);
            kept.max = if overlaps { kept.max.max(next.max) } else { kept.max };
            overlaps
        });
        Self(ranges)
    }

    pub fn complement(&self) -> Self {
        let (mut gaps, mut next) = (Vec::new(), Some(i128::MIN));
        for range in &self.0 {
            gaps.extend(next.filter(|&min| min < range.min).map(|min| Range { min, max: range.min - 1 }));
            next = range.max.checked_add(1);
        }
        gaps.extend(next.map(|min| Range { min, max: i128::MAX }));
        Self(gaps)
    }

    pub fn intersect(&self, other: &Self) -> Self {
        let mut common = Vec::new();
        for a in &self.0 {
            let reaching = &other.0[other.0.partition_point(|b| b.max < a.min)..];
            let overlapping = reaching.iter().take_while(|b| b.min <= a.max);
            common.extend(overlapping.map(|b| Range { min: a.min.max(b.min), max: a.max.min(b.max) }));
        }
        Self(common)
    }
}

/// A statement about terms.
#[derive(Clone, Debug)]
pub enum Formula {
    Const(bool),
    In(Term, Rc<IntSet>),
    Not(Rc<Formula>),
    All(Rc<[Formula]>),
}

impl Formula {
    pub const TRUE: Self = Self::Const(true);

    pub fn between(term: Term, min: i128, max: i128) -> Self {
        Self::In(term, Rc::new(IntSet::of(Range { min, max })))
    }

    pub fn not(&self) -> Self {
        match self {
            Self::Const(value) => Self::Const(!value),
            Self::Not(inner) => (**inner).clone(),
            _ => Self::Not(Rc::new(self.clone())),
        }
    }

    pub fn and(&self, other: &Self) -> Self {
        Self::all([self.clone(), other.clone()])
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: Vec<_> = parts.into_iter().filter(|part| !matches!(part, Self::Const(true))).collect();
        match &parts[..] {
            [] => Self::TRUE,
            [only] => only.clone(),
            _ => Self::All(parts.into()),
        }
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::all(parts.into_iter().map(|part| part.not())).not()
    }

    /// Takes a conjunction apart, into the values that each term cannot have and the other parts.
    fn split(&self, excluded: &mut HashMap<Term, Vec<Range>>, rest: &mut Vec<Self>) {
        match self {
            Self::All(parts) => parts.iter().for_each(|part| part.split(excluded, rest)),
            Self::In(term, set) => excluded.entry(*term).or_default().extend(set.complement().0),
            Self::Not(inner) => match &**inner {
                Self::In(term, set) => excluded.entry(*term).or_default().extend(&set.0),
                _ => rest.push(self.clone()),
            },
            Self::Const(_) => rest.push(self.clone()),
        }
    }

    /// The same about other terms; none if it has more than `room` parts.
    pub fn renamed(&self, names: &HashMap<Term, Term>, room: &mut usize) -> Option<Self> {
        *room = room.checked_sub(1)?;
        Some(match self {
            Self::Const(_) => self.clone(),
            Self::In(term, set) => Self::In(*names.get(term).unwrap_or(term), set.clone()),
            Self::Not(inner) => inner.renamed(names, room)?.not(),
            Self::All(parts) => {
                Self::All(parts.iter().map(|part| part.renamed(names, room)).collect::<Option<_>>()?)
            }
        })
    }
}

/// Every term, with the values that it can have.
#[derive(Default)]
pub struct Logic {
    domains: Vec<Range>,
}

/// After this many steps a question counts as unproved.
const MOST_STEPS: usize = 50_000;
const MOST_SHARED_STEPS: usize = 20 * MOST_STEPS;

impl Logic {
    pub fn term(&mut self, domain: Range) -> Term {
        self.domains.push(domain);
        Term(self.domains.len() - 1)
    }

    pub fn domain(&self, term: Term) -> Range {
        self.domains[term.0]
    }

    /// A condition about which nothing is known.
    pub fn unknown(&mut self) -> Formula {
        Formula::between(self.term(Range { min: 0, max: 1 }), 1, 1)
    }

    pub fn never(&self, formula: &Formula) -> bool {
        self.never_among(formula, 1)
    }

    /// The same for one of so many like questions, which share their steps once they are many.
    pub fn never_among(&self, formula: &Formula, questions: usize) -> bool {
        // Most of a guard rules out values of single terms, as a long `else if` chain does. That needs no search.
        let (mut excluded, mut rest) = (HashMap::new(), Vec::new());
        formula.split(&mut excluded, &mut rest);
        let mut narrowed = HashMap::new();
        for (term, ranges) in excluded {
            let values = IntSet::of(self.domain(term)).intersect(&IntSet::union(ranges).complement());
            if values.0.is_empty() {
                return true;
            }
            narrowed.insert(term, values);
        }
        let most = MOST_STEPS.min(MOST_SHARED_STEPS / questions);
        !Search { logic: self, narrowed, steps: 0, most }.may_hold(&Formula::all(rest))
    }

    pub fn implies(&self, given: &Formula, claim: &Formula) -> bool {
        matches!(claim, Formula::Const(true)) || self.never(&given.and(&claim.not()))
    }
}

struct Search<'l> {
    logic: &'l Logic,
    narrowed: HashMap<Term, IntSet>,
    steps: usize,
    most: usize,
}

enum Verdict {
    Known(bool),
    /// It depends on whether a term is in the first set or in the second.
    Open(Term, [IntSet; 2]),
    GaveUp,
}

impl Search<'_> {
    fn may_hold(&mut self, formula: &Formula) -> bool {
        match self.judge(formula) {
            Verdict::Known(value) => value,
            Verdict::GaveUp => true,
            Verdict::Open(term, halves) => halves.into_iter().any(|half| {
                let before = self.narrowed.insert(term, half);
                let holds = self.may_hold(formula);
                match before {
                    Some(set) => self.narrowed.insert(term, set),
                    None => self.narrowed.remove(&term),
                };
                holds
            }),
        }
    }

    fn judge(&mut self, formula: &Formula) -> Verdict {
        self.steps += 1;
        match formula {
            _ if self.steps > self.most => Verdict::GaveUp,
            Formula::Const(value) => Verdict::Known(*value),
            Formula::In(term, set) => {
                let whole = IntSet::of(self.logic.domain(*term));
                let values = self.narrowed.get(term).unwrap_or(&whole);
                let halves = [values.intersect(set), values.intersect(&set.complement())];
                match halves.iter().position(|half| half.0.is_empty()) {
                    Some(empty) => Verdict::Known(empty == 1),
                    None => Verdict::Open(*term, halves),
                }
            }
            Formula::Not(inner) => match self.judge(inner) {
                Verdict::Known(value) => Verdict::Known(!value),
                other => other,
            },
            Formula::All(parts) => {
                let mut open = None;
                for part in parts.iter() {
                    match self.judge(part) {
                        Verdict::Known(true) => {}
                        verdict @ Verdict::Open(..) => open = open.or(Some(verdict)),
                        decided => return decided,
                    }
                }
                open.unwrap_or(Verdict::Known(true))
            }
        }
    }
}
