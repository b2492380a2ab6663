//! Offsets: one that lies just before what it points to, and one that may be null.

use sniff_spec::ast::{BinaryOp, Block, Expr, ExprKind, Name, Position};
use syn::Result;

use super::Lowering;
use super::field::wire_only;
use crate::derive::expr::number;

impl Lowering<'_> {
    /// The offset of the field `name`. If `at` names a type, a field of that type is added to `block`.
    pub(super) fn pointer(&mut self, name: &Name, offset: &Expr, block: &mut Block) -> Result<Expr> {
        let Some(ty) = self.integer_type(offset)? else { return self.amount(offset) };
        let (text, span) = (format!("{name}_offset"), offset.span);
        block.push(wire_only(ty, Some(Name { text: text.clone(), span }), None));
        Ok(Expr { kind: ExprKind::Name(text), span })
    }

    /// The place of a region that ends at the next higher offset.
    pub(super) fn until_next(&self, offset: Expr) -> Result<Position> {
        if matches!(last_term(&offset), Some(Expr { kind: ExprKind::Index(..), .. })) {
            return Ok(Position::UntilNext(offset));
        }
        let problem = "this offset is not an element of a list, so it has no next";
        Err(self.places.error(offset.span, problem, "write `each(at = offsets[index], until_next)`"))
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
