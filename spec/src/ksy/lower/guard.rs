//! When a value can be worked out. Kaitai fails only if an instance is asked for, and sniff reads them all, so
//! one that would fail is absent instead.

use super::Fact;
use super::record::Record;
use crate::ast::{BinaryOp, UnaryOp};
use crate::ksy::model::MemberId;
use crate::ksy::term::{Kind, Reading, Term, Ty};

impl Record<'_, '_> {
    /// The condition under which a simple term has a value. An absent number counts as 0, unless it is the `whole`.
    pub fn guard(&self, term: &Term, whole: bool) -> Term {
        let is_number = term.ty.is_scalar() || term.ty.is_number();
        let is_there = || term.clone().wrap(Kind::Has, Ty::Bool);
        let compare = |a: &Term, op, b: Term| a.clone().binary(op, b, Ty::Bool);
        let zero = || Term::int(0, term.span);
        if self.is_outside(term) {
            // What is not there arrives as zero or empty.
            let may_not_read =
                term.any(&|step| matches!(step.kind, Kind::Member(_, id) if self.is_absent_by_failure(id)));
            return if may_not_read || (whole && self.path_may_fail(term)) {
                is_there()
            } else {
                term.truth(true)
            };
        }
        let either = |condition: &Term, a: Term, b: Term| match (&a.kind, &b.kind) {
            _ if a == b => a,
            (_, Kind::Bool(false)) => condition.clone().and(a),
            _ => condition.clone().choose(a, b),
        };
        let operands = || term.operands().into_iter().map(|operand| self.guard(operand, false));
        let own = match &term.kind {
            Kind::Missing => return term.truth(is_number && !whole),
            Kind::If(condition, a, b) => {
                return self.guard(condition, false).and(either(
                    condition,
                    self.guard(a, whole),
                    self.guard(b, whole),
                ));
            }
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                let goes_on = (**a).clone();
                let goes_on = if *op == BinaryOp::And {
                    goes_on
                } else {
                    goes_on.wrap(|a| Kind::Unary(UnaryOp::Not, a), Ty::Bool)
                };
                return self.guard(a, false).and(either(&goes_on, self.guard(b, false), term.truth(true)));
            }
            Kind::Has(path) => {
                return path.operands().first().map_or(term.truth(true), |base| self.guard(base, false));
            }
            Kind::Member(_, id)
                if self.may_be_absent(*id) && (whole || !is_number || self.is_absent_by_failure(*id)) =>
            {
                is_there()
            }
            Kind::Cast(operand) if matches!(operand.ty, Ty::Switch(_)) => is_there(),
            Kind::Cast(operand) => return self.guard(operand, whole),
            Kind::Index(list, index) => {
                let is_natural = matches!(index.ty, Ty::Int(range) if range.min >= 0);
                let length = match &list.kind {
                    Kind::List(items) => Term::int(items.len() as i128, term.span),
                    _ => (**list).clone().call("len", [], Ty::SIZE),
                };
                let low = if is_natural { term.truth(true) } else { compare(index, BinaryOp::Ge, zero()) };
                low.and(compare(index, BinaryOp::Lt, length))
            }
            // Where a `seq` needs the number, text that is none has to be an error.
            Kind::Call("parse_int", operands) if self.here.lazy => {
                Term::new(Kind::Call("is_int", operands.clone()), Ty::Bool, term.span)
            }
            Kind::Call("least" | "greatest", list) => {
                compare(&list[0].clone().call("len", [], Ty::SIZE), BinaryOp::Ne, zero())
            }
            Kind::Binary(BinaryOp::Div | BinaryOp::Rem, ..) | Kind::Call("floor_div" | "floor_mod", _) => {
                let divisor = term.operands()[1];
                match (&term.ty, &divisor.ty) {
                    (Ty::Int(_), Ty::Int(range)) if range.contains(0) => {
                        compare(divisor, BinaryOp::Ne, zero())
                    }
                    _ => term.truth(true),
                }
            }
            _ => term.truth(true),
        };
        operands().fold(term.truth(true), Term::and).and(own)
    }

    pub fn may_be_absent(&self, id: MemberId) -> bool {
        self.may_be_left_out(id) || (self.here.reader_only && self.is_doubtful(id))
    }

    /// Whether a member is absent only where it does not read, so that it must not count as 0.
    fn is_absent_by_failure(&self, id: MemberId) -> bool {
        self.may_be_absent(id) && !self.may_be_left_out(id)
    }

    fn may_be_left_out(&self, id: MemberId) -> bool {
        let has_no_case = |reading: &Reading| reading.is_partial() && !reading.repeats();
        self.program[id].condition.is_some()
            || self.known.knows(&Fact::Guarded(id))
            || self.program.reading(id).is_some_and(has_no_case)
    }

    fn path_may_fail(&self, path: &Term) -> bool {
        path.any(&|step| match step.kind {
            Kind::Member(_, id) => self.may_be_absent(id),
            Kind::Cast(_) | Kind::Index(..) => true,
            _ => false,
        })
    }
}
