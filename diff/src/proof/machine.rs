//! One side of a comparison: its variables along every path at once, and where it fails.

use sniff_spec::ir::{BinaryOp, Range};

use super::algebra::{Algebra, Value};
use super::logic::Cond;
use super::program::{Opaque, Origin, Term, Var};
use super::word::Width;

/// A choice among more unknowns than this is opaque, as its diagram doubles with each.
const MOST_MERGED: usize = 4;

/// The values that a variable has under conditions that exclude each other. Elsewhere it is 0.
#[derive(Clone, Default)]
pub struct Cases(Vec<(Cond, Value)>);

impl Cases {
    pub fn set(&mut self, algebra: &mut Algebra, guard: Cond, value: Value) {
        let mut covered = guard;
        for (cond, known) in &mut self.0 {
            if *known == value {
                covered = algebra.logic.or(covered, *cond);
                *cond = Cond::FALSE;
            } else {
                *cond = algebra.logic.without(*cond, guard);
            }
        }
        self.0.retain(|(cond, _)| cond.is_possible());
        if value != Value::default() {
            self.0.push((covered, value));
        }
    }

    pub fn get(&self, algebra: &mut Algebra, guard: Cond) -> Value {
        if let Some((_, value)) = self.0.iter().rev().find(|(cond, _)| algebra.logic.implies(guard, *cond)) {
            return value.clone();
        }
        let narrowed = self.0.iter().map(|(cond, value)| (algebra.logic.and(guard, *cond), value));
        let mut live: Vec<_> = narrowed.filter(|(cond, _)| cond.is_possible()).collect();
        if live.iter().filter(|(_, value)| value.as_constant().is_none()).count() <= MOST_MERGED {
            let merge = |rest, (cond, value): &(Cond, Value)| algebra.choose(*cond, value, &rest, guard);
            return self.0.iter().fold(Value::default(), merge);
        }
        live.sort_by_key(|(cond, _)| *cond);
        let widths = live.iter().map(|(_, value)| value.range().map_or(Width::ANY, Width::holding));
        let width = widths.fold(Width::BOOL, Width::hull);
        let operands = live.into_iter().flat_map(|(cond, value)| [cond.into(), value.clone()]).collect();
        algebra.apply(Opaque::Choice, width, operands, guard)
    }
}

/// A way for reading to fail that no event accounts for.
#[derive(Clone, Copy)]
pub struct Failure {
    pub when: Cond,
    pub origin: Option<Origin>,
}

pub struct Machine {
    pub variables: Vec<Cases>,
    pub failures: Vec<Failure>,
    /// The reader's position.
    pub here: Cases,
    /// What a failure is blamed on.
    pub origin: Option<Origin>,
}

impl Machine {
    pub fn new(variables: usize) -> Self {
        Self {
            variables: vec![Cases::default(); variables],
            failures: Vec::new(),
            here: Cases::default(),
            origin: None,
        }
    }

    pub fn get(&self, algebra: &mut Algebra, var: Var, guard: Cond) -> Value {
        self.variables[var].get(algebra, guard)
    }

    pub fn fail(&mut self, algebra: &mut Algebra, cond: Cond, guard: Cond) {
        let when = algebra.logic.and(cond, guard);
        if when.is_possible() {
            self.failures.push(Failure { when, origin: self.origin });
        }
    }

    /// Where a term is true.
    pub fn test(&mut self, algebra: &mut Algebra, term: &Term, guard: Cond) -> Cond {
        let value = self.evaluate(algebra, term, guard);
        algebra.truth(&value, guard)
    }

    /// A term's value where `guard` holds.
    pub fn evaluate(&mut self, algebra: &mut Algebra, term: &Term, guard: Cond) -> Value {
        if !guard.is_possible() {
            return Value::default();
        }
        match term {
            Term::Const(constant) => algebra.constant(constant),
            Term::Var(var) => self.get(algebra, *var, guard),
            Term::Here => self.here.get(algebra, guard),
            Term::Binary(BinaryOp::And, a, b) => self.choose(algebra, [a, b, &Term::int(0)], guard),
            Term::Binary(BinaryOp::Or, a, b) => self.choose(algebra, [a, &Term::int(1), b], guard),
            Term::If(test, yes, no) => self.choose(algebra, [test, yes, no], guard),
            Term::Binary(op, a, b) => {
                let (a, b) = (self.evaluate(algebra, a, guard), self.evaluate(algebra, b, guard));
                if op.compares() {
                    return compare(algebra, *op, &a, &b, guard).into();
                }
                let fails = failure(algebra, *op, &a, &b, guard);
                self.fail(algebra, fails, guard);
                algebra.arithmetic(*op, &a, &b, guard)
            }
            Term::Fit(term, range) => {
                let value = self.evaluate(algebra, term, guard);
                let fails = outside(algebra, &value, *range, guard);
                self.fail(algebra, fails, guard);
                value
            }
            Term::Apply(operation, width, operands) => {
                let operands: Vec<Value> =
                    operands.iter().map(|term| self.evaluate(algebra, term, guard)).collect();
                if operation.can_fail() {
                    let fails =
                        algebra.opaque_test(Opaque::Fails(operation.clone().into()), operands.clone(), guard);
                    self.fail(algebra, fails, guard);
                }
                algebra.apply(operation.clone(), *width, operands, guard)
            }
        }
    }

    /// Evaluates each of two terms only where it is chosen, so that it fails only there.
    fn choose(&mut self, algebra: &mut Algebra, [test, yes, no]: [&Term; 3], guard: Cond) -> Value {
        let test = self.test(algebra, test, guard);
        let (taken, skipped) = (algebra.logic.and(guard, test), algebra.logic.without(guard, test));
        let (yes, no) = (self.evaluate(algebra, yes, taken), self.evaluate(algebra, no, skipped));
        algebra.choose(test, &yes, &no, guard)
    }
}

fn compare(algebra: &mut Algebra, op: BinaryOp, a: &Value, b: &Value, guard: Cond) -> Cond {
    let cond = match op {
        BinaryOp::Eq | BinaryOp::Ne => algebra.equal(a, b, guard),
        BinaryOp::Lt | BinaryOp::Ge => algebra.less(a, b, guard),
        _ => algebra.less(b, a, guard),
    };
    if matches!(op, BinaryOp::Ne | BinaryOp::Ge | BinaryOp::Le) { algebra.logic.not(cond) } else { cond }
}

fn outside(algebra: &mut Algebra, value: &Value, range: Range, guard: Cond) -> Cond {
    if value.range().is_some_and(|own| range.covers(own)) {
        return Cond::FALSE;
    }
    let (low, high) =
        (algebra.less(value, &range.min.into(), guard), algebra.less(&range.max.into(), value, guard));
    algebra.logic.or(low, high)
}

/// Where an integer operator fails.
fn failure(algebra: &mut Algebra, op: BinaryOp, a: &Value, b: &Value, guard: Cond) -> Cond {
    let ranges = a.range().zip(b.range());
    match (op, ranges) {
        (_, Some((a, b))) if a.apply(op, b).is_some() => Cond::FALSE,
        (BinaryOp::Div | BinaryOp::Rem, Some((range, _))) if range.min > i128::MIN => {
            algebra.equal(b, &Value::default(), guard)
        }
        _ => algebra.opaque_test(Opaque::Fails(Opaque::Int(op).into()), vec![a.clone(), b.clone()], guard),
    }
}
