//! Seeing a field through `+`, `-`, `*` and `let`.

use super::Lowerer;
use super::operator::fold;
use crate::check::draft::{DefId, Linear, Use, UseKind};
use crate::check::logic::Term;
use crate::ir::{BinaryOp, Expr, UnaryOp};

/// What is known of the value of a `let`.
#[derive(Clone)]
pub struct Let {
    pub term: Term,
    pub constant: Option<Expr>,
    /// Its parts are cells that are assigned with it, as the field's own may be assigned again.
    pub linear: Option<Linear>,
}

impl Linear {
    fn plus(self, addend: &Expr) -> Option<Self> {
        // The writer evaluates the rest apart from the whole.
        let is_plain = !addend.any(&mut |part| *part == self.target.expr || matches!(part, Expr::Look(..)));
        is_plain.then(|| Self { rest: fold(BinaryOp::Add, addend.clone(), self.rest), ..self })
    }

    fn times(self, factor: i128) -> Option<Self> {
        let scale = self.scale.checked_mul(factor).filter(|&scale| scale != 0)?;
        Some(Self { scale, rest: fold(BinaryOp::Mul, self.rest, Expr::int(factor)), ..self })
    }
}

impl<'m> Lowerer<'m> {
    /// Takes apart an expression that has just been lowered. Only with a `base` can the rest vary.
    pub fn linear(&self, expr: &Expr, base: bool) -> Option<Linear> {
        let linear = match expr {
            _ if self.here().in_view => return None,
            _ if self.here().targets.contains_key(expr) => self.here().targets[expr].clone(),
            Expr::Unary(UnaryOp::Negate, a) => self.linear(a, base)?.times(-1)?,
            Expr::Binary(op, a, b) => match (op, a.as_int(), b.as_int()) {
                (BinaryOp::Mul, _, Some(factor)) => self.linear(a, base)?.times(factor)?,
                (BinaryOp::Mul, Some(factor), _) => self.linear(b, base)?.times(factor)?,
                (BinaryOp::Add, ..) if self.fields_in(b).is_empty() => self.linear(a, base)?.plus(b)?,
                (BinaryOp::Add, ..) => self.linear(b, base)?.plus(a)?,
                (BinaryOp::Sub, _, Some(less)) => {
                    self.linear(a, base)?.plus(&Expr::int(less.checked_neg()?))?
                }
                (BinaryOp::Sub, ..) => self.linear(b, base)?.times(-1)?.plus(a)?,
                _ => return None,
            },
            _ => return None,
        };
        (base || linear.rest.as_int().is_some()).then_some(linear)
    }

    /// The fields that an expression reads.
    pub fn fields_in(&self, expr: &Expr) -> Vec<(Term, Expr)> {
        let mut fields = Vec::new();
        expr.any(&mut |part| {
            fields.extend(
                self.here().targets.get(part).map(|linear| (linear.target.term, linear.target.expr.clone())),
            );
            false
        });
        fields
    }

    /// Records that the current statement could derive the field behind `value`.
    pub fn note_use(&mut self, value: &Expr, kind: UseKind) {
        let Some(linear) = self.linear(value, kind == UseKind::Offset) else { return };
        self.unmention(&linear);
        let work = self.here_mut();
        let (statement, branch, guard) = (work.open.last().copied(), work.branch, work.guard());
        work.draft.uses.push(Use { kind, statement, branch, guard, linear, sets: false, nulls: Vec::new() });
    }

    pub fn mention(&mut self, def: DefId) {
        let work = self.here_mut();
        if work.in_view {
            return;
        }
        let behind = work
            .lets
            .get(&def)
            .and_then(|known| known.linear.as_ref())
            .map_or(&[][..], |linear| &linear.target.sources);
        for def in behind.iter().map(|(def, _)| *def).chain([def]) {
            work.draft.defs[def.0].mentions.push(work.draft.sites.len());
        }
    }

    pub fn unmention(&mut self, linear: &Linear) {
        for (def, _) in &linear.target.sources {
            self.draft().defs[def.0].mentions.pop();
        }
    }
}
