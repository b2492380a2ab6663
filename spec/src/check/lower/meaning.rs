//! Expressions as terms and formulas, so that equal ones are known to be equal.

use std::collections::HashMap;

use super::Lowerer;
use crate::check::draft::{DefId, Extent, Step};
use crate::check::logic::{Formula, Term};
use crate::check::types::Kind;
use crate::ir::{BinaryOp, CellId, Constant, Expr, Function, Range, StatementId, UnaryOp};

const TRUTH: Range = Range { min: 0, max: 1 };

/// Tells apart the values that a name has in turn.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Version {
    pub defs: Vec<DefId>,
    pub carried: Vec<StatementId>,
    pub steps: Vec<Step>,
    /// Whether the loop that it was read in has ended.
    pub is_past: bool,
}

#[derive(Default)]
pub struct Meanings {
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

impl Lowerer<'_> {
    pub fn version(&mut self, version: Version, domain: Range) -> Term {
        let known = self.here().meanings.versions.get(&version).copied();
        let term = known.unwrap_or_else(|| self.logic.term(domain));
        self.here_mut().meanings.versions.insert(version, term);
        term
    }

    /// Says what an expression means, until it is next used.
    pub fn means(&mut self, expr: &Expr, term: Term) {
        if !matches!(expr, Expr::Const(_)) {
            self.here_mut().meanings.current.insert(expr.clone(), term);
        }
    }

    pub fn forget(&mut self, expr: &Expr) {
        self.here_mut().meanings.current.remove(expr);
    }

    /// The term of a value that `let` names.
    pub fn named_term(&mut self, value: &Expr) -> Term {
        let term = self.term(value);
        if self.kind_of(value) == Kind::Bool {
            let formula = self.formula(value);
            self.here_mut().meanings.formulas.insert(term, formula);
        }
        term
    }

    fn kind_of(&self, expr: &Expr) -> Kind {
        Kind::of(&self.here().draft.record.type_of(expr))
    }

    /// The term of an expression that has just been lowered.
    pub fn term(&mut self, expr: &Expr) -> Term {
        if let Some(&term) = self.here().meanings.current.get(expr) {
            return term;
        }
        let domain = match expr {
            Expr::Call(Function::ToInt, test) => return self.term(test),
            Expr::Fit(value, _) => return self.term(value),
            Expr::Const(Constant::Int(value)) => Range::only(*value),
            Expr::Look(..) => self.here().draft.record.range_of(expr),
            _ if self.kind_of(expr) == Kind::Bool => TRUTH,
            _ => Range::ALL,
        };
        if matches!(
            expr,
            Expr::Look(..) | Expr::Position | Expr::Captured(_) | Expr::Claim(..) | Expr::First(_)
        ) {
            return self.logic.term(domain);
        }
        let mut key = expr.clone();
        for operand in key.operands_mut() {
            *operand = Expr::Cell(CellId(self.term(operand).0));
        }
        let known = self.here().meanings.computed.get(&key).copied();
        let term = known.unwrap_or_else(|| self.logic.term(domain));
        self.here_mut().meanings.computed.insert(key, term);
        term
    }

    /// The number that stands for a text or for bytes in formulas.
    pub fn text_number(&mut self, text: &Constant) -> i128 {
        let texts = &mut self.here_mut().meanings.texts;
        let next = texts.len() as i128;
        *texts.entry(text.clone()).or_insert(next)
    }

    /// The formula of a condition that has just been lowered.
    pub fn formula(&mut self, test: &Expr) -> Formula {
        match test {
            Expr::Const(Constant::Bool(holds)) => Formula::Const(*holds),
            Expr::Unary(UnaryOp::Not, test) => self.formula(test).not(),
            Expr::Binary(BinaryOp::And, a, b) => Formula::all([self.formula(a), self.formula(b)]),
            Expr::Binary(BinaryOp::Or, a, b) => Formula::any([self.formula(a), self.formula(b)]),
            Expr::Binary(op, a, b) if op.compares() && self.kind_of(a) != Kind::Float => {
                self.comparison(*op, a, b)
            }
            _ => {
                let term = self.term(test);
                self.here()
                    .meanings
                    .formulas
                    .get(&term)
                    .cloned()
                    .unwrap_or_else(|| Formula::between(term, 1, 1))
            }
        }
    }

    fn comparison(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Formula {
        let mut number = |expr: &Expr| match expr {
            Expr::Const(Constant::Int(value)) => Some(*value),
            Expr::Const(Constant::Bool(value)) => Some((*value).into()),
            Expr::Const(text) => Some(self.text_number(text)),
            _ => None,
        };
        match (op, number(a), number(b)) {
            (BinaryOp::Ne, ..) => self.comparison(BinaryOp::Eq, a, b).not(),
            (BinaryOp::Ge, ..) => self.comparison(BinaryOp::Lt, a, b).not(),
            (BinaryOp::Gt, ..) => self.comparison(BinaryOp::Lt, b, a),
            (BinaryOp::Le, ..) => self.comparison(BinaryOp::Lt, b, a).not(),
            (BinaryOp::Eq, _, Some(value)) => Formula::between(self.term(a), value, value),
            (BinaryOp::Eq, Some(value), _) => Formula::between(self.term(b), value, value),
            (_, _, Some(bound)) => Formula::between(self.term(a), bound, i128::MAX).not(),
            (_, Some(bound), _) => Formula::between(self.term(b), i128::MIN, bound).not(),
            _ => {
                Formula::between(self.term(&Expr::Binary(op, Box::new(a.clone()), Box::new(b.clone()))), 1, 1)
            }
        }
    }

    pub fn extent(&mut self, first: &Expr, end: &Expr) -> Extent {
        (self.term(first), self.term(end))
    }

    pub fn is_not_empty(&mut self, extent: Extent) -> Formula {
        let first = self.logic.domain(extent.0);
        if first.min == first.max {
            return Formula::between(extent.1, i128::MIN, first.min).not();
        }
        let unknown = self.logic.unknown();
        self.here_mut().meanings.entered.entry(extent).or_insert(unknown).clone()
    }
}
