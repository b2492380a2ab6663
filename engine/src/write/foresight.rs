//! Conditions whose outcome the value asks for.

use sniff_runtime::__private::Test;
use sniff_runtime::{Result, Writer};
use sniff_spec::ir::{self, BinaryOp, Expr, Foresight};

use super::Writing;
use crate::eval::Engine;

impl<'s> Writing<'s, '_> {
    /// Whether a condition holds. Where it looks ahead, the first guess is that it comes out as the value `asks`.
    pub(super) fn foreseen(&mut self, w: &mut Writer, condition: &'s Expr, asks: bool) -> Result<bool> {
        match condition.foresight() {
            Foresight::None => self.test(w, condition),
            Foresight::Tests(tests) => self.foresee(w, tests, asks),
            Foresight::Not(operand) => self.foreseen(w, operand, !asks).map(|holds| !holds),
            Foresight::Both(op, left, right) => match self.foreseen(w, left, asks)? {
                holds if holds == (op == BinaryOp::Or) => Ok(holds),
                _ => self.foreseen(w, right, asks),
            },
        }
    }

    pub(super) fn foresee(&self, w: &Writer, tests: Vec<ir::Test>, asks: bool) -> Result<bool> {
        let test = |ir::Test { peek, range, next }| {
            Test::new(peek.map(|(wire, skip)| (self.frames.format(wire), skip)), range, next)
        };
        w.foresee(&tests.into_iter().map(test).collect::<Vec<_>>(), asks)
    }
}
