//! Conditions whose outcome the value asks for.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{BinaryOp, Expr, Foresight, Test, Type};

use super::Writing;
use crate::rust::body::Body;
use crate::rust::spell;
use crate::rust::value::{Precedence, Value};

impl Body<'_, Writing> {
    /// The value of a condition. Where it looks ahead, the first guess is that it comes out as the value `asks`.
    pub(super) fn foreseen(&self, condition: &Expr, asks: &TokenStream) -> Value {
        match condition.foresight() {
            Foresight::None => self.expr(condition),
            Foresight::Tests(tests) => self.foresee(&tests, asks),
            Foresight::Not(operand) => self.foreseen(operand, &quote!(!(#asks))).negated(),
            Foresight::Both(op, left, right) => {
                let [left, right] =
                    [left, right].map(|side| self.foreseen(side, asks).operand(Precedence::Compare));
                let code =
                    if op == BinaryOp::And { quote!(#left && #right) } else { quote!(#left || #right) };
                Value::new(code, Precedence::Or, Type::Bool)
            }
        }
    }

    pub(super) fn foresee(&self, tests: &[Test], asks: &TokenStream) -> Value {
        let tests = tests.iter().map(|test| self.test(test));
        Value::temp(self.try_call(quote!(foresee(&[#(#tests),*], #asks))), Type::Bool)
    }

    fn test(&self, &Test { peek, range: (least, greatest), next }: &Test) -> TokenStream {
        let peek = spell::option(peek.map(|(wire, skip)| {
            let (format, skip) = (self.format(wire), spell::size(skip.into()));
            quote!((#format, #skip))
        }));
        let ([least, greatest], next) =
            ([least, greatest].map(spell::int), next.map(|place| spell::size(place.into())));
        quote!($Test::new(#peek, (#least, #greatest), [#(#next),*]))
    }
}
