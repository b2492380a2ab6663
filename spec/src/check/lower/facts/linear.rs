//! Seeing a field through `+`, `-`, `*` and `let`.

use super::Facts;
use crate::check::body::{Linear, Use, UseKind};
use crate::check::logic::Term;
use crate::check::lower::builder::BodyBuilder;
use crate::check::lower::fold::fold;
use crate::check::scope::DefId;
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
        let is_plain = !addend.any(&mut |part| {
            *part == self.target.expr || matches!(part, Expr::Lookahead(..)) || part.uses_table()
        });
        is_plain.then(|| Self { rest: fold(BinaryOp::Add, addend.clone(), self.rest), ..self })
    }

    fn times(self, factor: i128) -> Option<Self> {
        let scale = self.scale.checked_mul(factor).filter(|&scale| scale != 0)?;
        Some(Self { scale, rest: fold(BinaryOp::Mul, self.rest, Expr::int(factor)), ..self })
    }
}

impl Facts {
    /// Takes apart an expression that has just been lowered. Only with a `base` can the rest vary.
    pub fn linear(&self, body: &BodyBuilder, expr: &Expr, base: bool) -> Option<Linear> {
        let linear = match expr {
            _ if body.in_view => return None,
            _ if self.targets.contains_key(expr) => self.targets[expr].clone(),
            Expr::Unary(UnaryOp::Negate, a) => self.linear(body, a, base)?.times(-1)?,
            Expr::Binary(op, a, b) => match (op, a.as_int(), b.as_int()) {
                (BinaryOp::Mul, _, Some(factor)) => self.linear(body, a, base)?.times(factor)?,
                (BinaryOp::Mul, Some(factor), _) => self.linear(body, b, base)?.times(factor)?,
                (BinaryOp::Add, ..) if self.fields_in(b).is_empty() => self.linear(body, a, base)?.plus(b)?,
                (BinaryOp::Add, ..) => self.linear(body, b, base)?.plus(a)?,
                (BinaryOp::Sub, _, Some(less)) => {
                    self.linear(body, a, base)?.plus(&Expr::int(less.checked_neg()?))?
                }
                (BinaryOp::Sub, ..) => self.linear(body, b, base)?.times(-1)?.plus(a)?,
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
                self.targets.get(part).map(|linear| (linear.target.term, linear.target.expr.clone())),
            );
            false
        });
        fields
    }

    /// Records that the current statement could derive the field behind `value`.
    pub fn note_use(&self, body: &mut BodyBuilder, value: &Expr, kind: UseKind) {
        let Some(linear) = self.linear(body, value, kind == UseKind::Offset) else { return };
        self.unmention(body, &linear);
        let (statement, branch, guard) = (body.open.last().copied(), body.branch, self.guard(body));
        for (def, _) in &linear.target.sources {
            body.built.defs[def.0].uses.push(body.built.uses.len());
        }
        body.uses.push(Use { kind, statement, branch, guard, linear });
    }

    pub fn mention(&self, body: &mut BodyBuilder, def: DefId) {
        if body.in_view {
            return;
        }
        let behind = self
            .lets
            .get(&def)
            .and_then(|known| known.linear.as_ref())
            .map_or(&[][..], |linear| &linear.target.sources);
        for def in behind.iter().map(|(def, _)| *def).chain([def]) {
            body.built.defs[def.0].mentions.push(body.built.statements.len());
        }
    }

    pub fn unmention(&self, body: &mut BodyBuilder, linear: &Linear) {
        for (def, _) in &linear.target.sources {
            body.defs[def.0].mentions.pop();
        }
    }
}
