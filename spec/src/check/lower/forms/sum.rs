//! The arithmetic of a form, which the writer must be able to undo.

use std::cmp::Reverse;

use super::Form;
use crate::ast::{self, BinaryOp, ExprKind, UnaryOp};
use crate::check::lower::Lowerer;
use crate::check::outline;
use crate::check::report::Lowering;
use crate::ir::{Piece, Range};
use crate::sort::sort_by_key;
use crate::source::Span;

/// An offset plus each field, by its place, times a weight.
#[derive(Clone, Default, PartialEq)]
pub struct Sum {
    /// In the order of the places. None is 0.
    weights: Vec<(usize, i128)>,
    offset: i128,
}

/// No part of a sum is larger, so the runtime's arithmetic cannot overflow.
const LARGEST: Range = Range { min: -(1 << 100), max: 1 << 100 };

impl Sum {
    pub fn constant(offset: i128) -> Self {
        Self { offset, ..Self::default() }
    }

    pub fn field(place: usize) -> Self {
        Self { weights: [(place, 1)].into(), offset: 0 }
    }

    fn as_constant(&self) -> Option<i128> {
        self.weights.is_empty().then_some(self.offset)
    }

    fn find(&self, place: usize) -> Result<usize, usize> {
        self.weights.binary_search_by_key(&place, |&(known, _)| known)
    }

    /// Adds `other` so many times.
    fn plus(mut self, times: i128, other: &Self) -> Option<Self> {
        for &(place, weight) in &other.weights {
            let more = weight.checked_mul(times)?;
            match self.find(place) {
                Ok(at) => self.weights[at].1 = self.weights[at].1.checked_add(more)?,
                Err(at) => self.weights.insert(at, (place, more)),
            }
        }
        self.weights.retain(|&(_, weight)| weight != 0);
        Some(Self { offset: self.offset.checked_add(other.offset.checked_mul(times)?)?, ..self })
    }

    /// The values of the offset, and then of each field times its weight.
    fn parts(&self, form: &Form) -> Option<Vec<Range>> {
        let fields = self
            .weights
            .iter()
            .map(|&(place, weight)| form.fields[place].1.range.apply(BinaryOp::Mul, Range::only(weight)));
        let all = [Some(Range::only(self.offset))].into_iter().chain(fields);
        all.map(|part| part.filter(|&part| LARGEST.covers(part))).collect()
    }

    fn range(&self, form: &Form) -> Option<Range> {
        self.parts(form)?.into_iter().try_fold(Range::only(0), |sum, part| sum.apply(BinaryOp::Add, part))
    }

    /// The bits that it may have, if it is never negative.
    fn mask(&self, form: &Form) -> Option<i128> {
        let between = |low: i128, high: i128| ((1 << (128 - high.leading_zeros())) - 1) & -(low & -low);
        let (parts, whole) = (self.parts(form)?, self.range(form).filter(|whole| whole.min >= 0)?);
        let mut fields = self.weights.iter().zip(&parts[1..]);
        let apart = fields.try_fold(self.offset, |all, (&(_, weight), part)| {
            let own = (part.min >= 0 && all >= 0).then(|| between(weight, part.max))?;
            (all & own == 0).then_some(all | own)
        });
        apart.or(Some(between(
            self.weights.iter().fold(self.offset, |all, (_, weight)| all | weight),
            whole.max,
        )))
    }
}

impl<'m> Lowerer<'m> {
    pub(super) fn sum_of(&mut self, form: &Form<'m>, written: &'m ast::Expr) -> Lowering<Sum> {
        let sum = match &written.kind {
            _ if !names_a_field(form, written) => Some(Sum::constant(self.int_constant(written)?)),
            ExprKind::Name(name) => form.names.get(&**name).cloned(),
            ExprKind::Unary(UnaryOp::Negate, operand) => {
                Sum::default().plus(-1, &self.sum_of(form, operand)?)
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.sum_of(form, left)?, self.sum_of(form, right)?);
                match (op, left.as_constant(), right.as_constant()) {
                    (BinaryOp::Add, ..) => left.plus(1, &right),
                    (BinaryOp::Sub, ..) => left.plus(-1, &right),
                    (BinaryOp::Mul, Some(times), _) => Sum::default().plus(times, &right),
                    (BinaryOp::Mul, _, Some(times)) => Sum::default().plus(times, &left),
                    (BinaryOp::Shl, _, Some(shift @ 0..=64)) => Sum::default().plus(1 << shift, &left),
                    (BinaryOp::BitOr, ..) => match left.mask(form).zip(right.mask(form)) {
                        Some((a, b)) if a & b == 0 => left.plus(1, &right),
                        _ => {
                            return Err(self.not_a_form(
                                written.span,
                                &format!("the two sides of `{written}` may have the same bits"),
                            ));
                        }
                    },
                    _ => None,
                }
            }
            _ => None,
        };
        let message = "a form can only join its fields with `+`, `-`, `|`, and `*` or `<<` by constants";
        sum.ok_or_else(|| self.not_a_form(written.span, message))
    }

    /// Takes what an `assert` rules out from the range of a field, or of `value`.
    pub(super) fn narrow(&mut self, form: &mut Form<'m>, test: &'m ast::Expr) -> Lowering<()> {
        let message = "an `assert` of a form bounds a field or `value` by a constant";
        let ExprKind::Binary(op, left, right) = &test.kind else {
            return Err(self.not_a_form(test.span, message));
        };
        if *op == BinaryOp::And {
            return self.narrow(form, left).and_then(|()| self.narrow(form, right));
        }
        let (left, right) = (self.sum_of(form, left)?, self.sum_of(form, right)?);
        let (subject, bound, is_swapped) = match (left.as_constant(), right.as_constant()) {
            (None, Some(bound)) => (left, bound, false),
            (Some(bound), None) => (right, bound, true),
            _ => return Err(self.not_a_form(test.span, message)),
        };
        let range = match subject.weights.first() {
            Some(&(place, _)) if subject == Sum::field(place) => &mut form.fields[place].1.range,
            _ if form.names.get("value") == Some(&subject) => &mut form.range,
            _ => return Err(self.not_a_form(test.span, message)),
        };
        let (below, above) = (bound.saturating_sub(1), bound.saturating_add(1));
        match (op, is_swapped) {
            (BinaryOp::Lt, false) | (BinaryOp::Gt, true) => range.max = range.max.min(below),
            (BinaryOp::Le, false) | (BinaryOp::Ge, true) => range.max = range.max.min(bound),
            (BinaryOp::Gt, false) | (BinaryOp::Lt, true) => range.min = range.min.max(above),
            (BinaryOp::Ge, false) | (BinaryOp::Le, true) => range.min = range.min.max(bound),
            (BinaryOp::Eq, _) => *range = both(*range, Range::only(bound)),
            (BinaryOp::Ne, _) if bound == range.min => range.min = above,
            (BinaryOp::Ne, _) if bound == range.max => range.max = below,
            _ => return Err(self.not_a_form(test.span, message)),
        }
        if range.min > range.max {
            Err(self.not_a_form(test.span, "this `assert` never holds"))
        } else {
            Ok(())
        }
    }

    /// The pieces of `value`, its offset and its range.
    pub(super) fn value_of_form(&mut self, form: &Form, span: Span) -> Lowering<(Vec<Piece>, i128, Range)> {
        let Some(value) = form.names.get("value") else {
            return Err(self.not_a_form(span, "a form needs a field or a `let` called `value`"));
        };
        let Some(range) =
            value.range(form).map(|range| both(range, form.range)).filter(|range| range.min <= range.max)
        else {
            return Err(self.not_a_form(span, "this form has no `value` of at most 64 bits"));
        };
        let mut pieces = Vec::new();
        for (place, &(name, piece)) in form.fields.iter().enumerate() {
            let message =
                format!("`{}` is no part of `value`, so the writer has nothing to put there", name.text);
            let weight =
                value.weights[value.find(place).map_err(|_| self.not_a_form(name.span, &message))?].1;
            pieces.push(Piece { weight, ..piece });
        }
        sort_by_key(&mut pieces, |piece| Reverse(piece.weight.unsigned_abs()));
        let spread = pieces.iter().try_rfold(0, |lighter, Piece { weight, range, .. }| {
            let weight =
                weight.checked_abs().filter(|&weight| weight > lighter && LARGEST.contains(weight))?;
            Some(lighter + weight * (range.max - range.min))
        });
        spread.ok_or_else(|| {
            self.not_a_form(span, "the fields overlap in `value`, so the writer cannot tell them apart")
        })?;
        Ok((pieces, value.offset, range))
    }
}

fn both(a: Range, b: Range) -> Range {
    Range { min: a.min.max(b.min), max: a.max.min(b.max) }
}

fn names_a_field(form: &Form, written: &ast::Expr) -> bool {
    matches!(&written.kind, ExprKind::Name(name) if form.names.contains_key(&**name))
        || outline::operands(written).into_iter().any(|operand| names_a_field(form, operand))
}
