//! Offsets: one that lies just before what it points to, and one that may be null.

use sniff_spec::ast::{BinaryOp, Block, Expr, ExprKind, Name};
use syn::Result;

use super::Lowering;
use super::field::wire_only;
use super::wire::named;
use crate::derive::expr::number;
use crate::derive::types::scalar_in_rust;

impl Lowering<'_> {
    /// The offset of the field `name`. If `at` names a type, a field of that type is added to `block`.
    pub(super) fn pointer(&mut self, name: &Name, offset: &Expr, block: &mut Block) -> Result<Expr> {
        let (ty, span) = (offset.to_string(), offset.span);
        if scalar_in_rust(&ty).is_none() {
            return self.amount(offset);
        }
        let text = format!("{name}_offset");
        block.push(wire_only(
            named(self.with_order(&ty), span),
            Some(Name { text: text.clone(), span }),
            None,
        ));
        Ok(Expr { kind: ExprKind::Name(text), span })
    }

    /// The test that the number which an offset is made from is not 0.
    pub(super) fn is_not_null(&self, offset: &Expr) -> Result<Expr> {
        let span = offset.span;
        let pointer = last_term(offset).ok_or_else(|| {
            self.places.error(
                span,
                "this offset is read from no field, so it cannot be null",
                "remove `nullable`",
            )
        })?;
        Ok(Expr {
            kind: ExprKind::Binary(BinaryOp::Ne, pointer.clone().into(), number(0, span).into()),
            span,
        })
    }
}

/// What the writer solves an offset for.
fn last_term(offset: &Expr) -> Option<&Expr> {
    match &offset.kind {
        ExprKind::Name(_) | ExprKind::Index(..) => Some(offset),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Mul, left, right) => {
            last_term(right).or_else(|| last_term(left))
        }
        ExprKind::Binary(BinaryOp::Sub, left, _) => last_term(left),
        _ => None,
    }
}
