//! Expressions as terms and formulas, so that equal ones are known to be equal.

mod iterations;
mod linear;

use std::collections::{HashMap, HashSet};

use super::builder::BodyBuilder;
use super::value::Found;
use crate::check::body::{Body, BranchId, DefKind, Extent, Linear, Step};
use crate::check::logic::{Formula, Logic, Term};
use crate::check::scope::{DefId, ReachingDefs};
use crate::ir::{self, BinaryOp, CellId, Constant, Expr, Function, Range, StatementId, Type, UnaryOp};
use crate::types::{Kind, values_of};

pub use iterations::Doubt;
pub use linear::Let;

const MOST_ASSERTIONS: usize = 32;
const TRUTH: Range = Range { min: 0, max: 1 };

/// Tells apart the values that a name has in turn.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Version {
    pub defs: Vec<DefId>,
    pub carried: Vec<StatementId>,
    pub steps: Vec<Step>,
    /// Its cell, if only earlier iterations define it, so that it has no definitions yet to tell it from others.
    pub unread: Option<Expr>,
    /// Whether the loop that it was read in has ended.
    pub is_past: bool,
}

/// What is known of a record's values at the place that lowering has come to.
#[derive(Default)]
pub struct Facts {
    /// The terms of all records. It stays with whichever is being lowered.
    pub logic: Logic,
    /// What the operands before the current one have shown.
    pub assumed: Vec<Formula>,
    pub asserted: Vec<(BranchId, Formula)>,
    /// The fields behind each expression that names one, as of its latest use.
    pub targets: HashMap<Expr, Linear>,
    pub lets: HashMap<DefId, Let>,
    /// The extents of the lists read so far.
    pub extents: HashSet<Extent>,
    /// The terms of its context, which no loop changes.
    pub context: Vec<Term>,
    pub doubts: Vec<Doubt>,
    reading: Option<Term>,
    versions: HashMap<Version, Term>,
    /// What each expression that names something meant at its latest use.
    current: HashMap<Expr, Term>,
    /// By expressions whose cells are numbered as their terms.
    computed: HashMap<Expr, Term>,
    /// What the terms of `bool` values made by `let` stand for.
    formulas: HashMap<Term, Formula>,
    texts: HashMap<Constant, i128>,
    entered: HashMap<Extent, Formula>,
}

impl Facts {
    /// Says what an expression means, until it is next used.
    pub fn means(&mut self, expr: &Expr, term: Term) {
        if !matches!(expr, Expr::Const(_)) {
            self.current.insert(expr.clone(), term);
        }
    }

    pub fn forget(&mut self, expr: &Expr) {
        self.current.remove(expr);
    }

    /// The term of a value that `let` names.
    pub fn named_term(&mut self, body: &Body, value: &Expr) -> Term {
        let term = self.term(body, value);
        if Kind::of(&body.type_of(value)) == Kind::Bool {
            let formula = self.formula(body, value);
            self.formulas.insert(term, formula);
        }
        term
    }

    /// The term of an expression that has just been lowered.
    pub fn term(&mut self, body: &Body, expr: &Expr) -> Term {
        if let Some(&term) = self.current.get(expr) {
            return term;
        }
        let domain = match expr {
            Expr::Call(Function::ToInt, test) => return self.term(body, test),
            Expr::Fit(value, _) => return self.term(body, value),
            Expr::Const(Constant::Int(value)) => Range::only(*value),
            Expr::Lookahead(..) => body.record.range_of(expr),
            _ if Kind::of(&body.type_of(expr)) == Kind::Bool => TRUTH,
            _ => Range::ALL,
        };
        if matches!(expr, Expr::Lookahead(..) | Expr::Position | Expr::Captured(_)) || expr.uses_table() {
            return self.logic.term(domain);
        }
        let mut key = expr.clone();
        for operand in key.operands_mut() {
            *operand = Expr::Cell(CellId(self.term(body, operand).0));
        }
        *self.computed.entry(key).or_insert_with(|| self.logic.term(domain))
    }

    /// The number that stands for a text or for bytes in formulas.
    pub fn text_number(&mut self, text: &Constant) -> i128 {
        let texts = &mut self.texts;
        let next = texts.len() as i128;
        *texts.entry(text.clone()).or_insert(next)
    }

    /// The formula of a condition that has just been lowered.
    pub fn formula(&mut self, body: &Body, test: &Expr) -> Formula {
        match test {
            Expr::Const(Constant::Bool(holds)) => Formula::Const(*holds),
            Expr::Unary(UnaryOp::Not, test) => self.formula(body, test).not(),
            Expr::Binary(BinaryOp::And, a, b) => Formula::all([self.formula(body, a), self.formula(body, b)]),
            Expr::Binary(BinaryOp::Or, a, b) => Formula::any([self.formula(body, a), self.formula(body, b)]),
            Expr::Binary(op, a, b) if op.compares() && Kind::of(&body.type_of(a)) != Kind::Float => {
                self.comparison(body, *op, a, b)
            }
            _ => {
                let term = self.term(body, test);
                self.formulas.get(&term).cloned().unwrap_or_else(|| Formula::between(term, 1, 1))
            }
        }
    }

    fn comparison(&mut self, body: &Body, op: BinaryOp, a: &Expr, b: &Expr) -> Formula {
        let mut number = |expr: &Expr| match expr {
            Expr::Const(Constant::Int(value)) => Some(*value),
            Expr::Const(Constant::Bool(value)) => Some((*value).into()),
            Expr::Const(text) => Some(self.text_number(text)),
            _ => None,
        };
        match (op, number(a), number(b)) {
            (BinaryOp::Ne, ..) => self.comparison(body, BinaryOp::Eq, a, b).not(),
            (BinaryOp::Ge, ..) => self.comparison(body, BinaryOp::Lt, a, b).not(),
            (BinaryOp::Gt, ..) => self.comparison(body, BinaryOp::Lt, b, a),
            (BinaryOp::Le, ..) => self.comparison(body, BinaryOp::Lt, b, a).not(),
            (BinaryOp::Eq, _, Some(value)) => Formula::between(self.term(body, a), value, value),
            (BinaryOp::Eq, Some(value), _) => Formula::between(self.term(body, b), value, value),
            (_, _, Some(bound)) => Formula::between(self.term(body, a), bound, i128::MAX).not(),
            (_, Some(bound), _) => Formula::between(self.term(body, b), i128::MIN, bound).not(),
            _ => Formula::between(
                self.term(body, &Expr::Binary(op, Box::new(a.clone()), Box::new(b.clone()))),
                1,
                1,
            ),
        }
    }

    /// That this is the reader, which is one condition throughout a record.
    pub fn is_reading(&mut self) -> Formula {
        let term = self.reading.unwrap_or_else(|| self.logic.term(TRUTH));
        self.context.extend(self.reading.replace(term).is_none().then_some(term));
        Formula::between(term, 1, 1)
    }

    pub fn extent(&mut self, body: &Body, first: &Expr, end: &Expr) -> Extent {
        (self.term(body, first), self.term(body, end))
    }

    pub fn is_not_empty(&mut self, extent: Extent) -> Formula {
        let first = self.logic.domain(extent.0);
        if first.min == first.max {
            return Formula::between(extent.1, i128::MIN, first.min).not();
        }
        let unknown = self.logic.unknown();
        self.entered.entry(extent).or_insert(unknown).clone()
    }

    /// What is known to hold here.
    pub fn guard(&self, body: &BodyBuilder) -> Formula {
        Formula::all(self.assumed.iter().chain([&body.branch(body.branch).guard]).cloned())
    }

    /// What the latest assertions on the way here have shown. Warnings go by it, but shapes do not.
    pub fn asserted(&self, body: &BodyBuilder) -> Formula {
        let latest = self.asserted.iter().rev().take(MOST_ASSERTIONS);
        Formula::all(
            latest.filter(|(branch, _)| body.encloses(*branch, body.branch)).map(|(_, holds)| holds.clone()),
        )
    }

    /// Whether the conditions that hold here, with `given`, show that one of the definitions was read.
    pub fn is_read(&self, body: &BodyBuilder, reach: &ReachingDefs, given: &Formula) -> bool {
        let read = || Formula::any(reach.defs.iter().map(|&def| body.branch_of_def(def).guard.clone()));
        reach.certain || self.logic.implies(&self.guard(body).and(given), &read())
    }

    pub fn term_of(&mut self, body: &Body, spec: &ir::Spec, found: &Found, is_past: bool) -> Term {
        let wire = |def| body.def(def).kind.statements().and_then(|(id, _)| body.field(id)?.wire.int());
        let domain = match found.reach.defs[..] {
            _ if found.ty == Type::Bool => values_of(&found.ty, spec),
            [def] if found.steps.is_empty() && found.reach.carried.is_empty() => match body.def(def).kind {
                DefKind::Parameter => values_of(&found.ty, spec),
                _ => wire(def).map_or(Range::ALL, |int| int.range()),
            },
            _ => Range::ALL,
        };
        let ReachingDefs { defs, carried, .. } = found.reach.clone();
        let (steps, unread) = if defs.is_empty() {
            (Vec::new(), Some(found.expr.clone()))
        } else {
            (found.steps.clone(), None)
        };
        let version = Version { defs, carried, steps, unread, is_past };
        *self.versions.entry(version).or_insert_with(|| self.logic.term(domain))
    }
}
