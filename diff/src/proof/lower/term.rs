//! Expressions as terms.

use sniff_spec::ir::{
    BinaryOp, Checksum, Expr, Function, IfAbsent, Lookahead, Operation, Query, Type, UnaryOp,
};

use super::Lowering;
use crate::proof::program::{Kind, Opaque, Term, Var};
use crate::proof::word::Width;

pub fn width(ty: &Type) -> Width {
    match ty {
        Type::Bool => Width::BOOL,
        Type::Int(prim) => Width { bits: prim.bits, signed: prim.signed },
        Type::Enum(_) => Width::ANY,
        _ => Width::HANDLE,
    }
}

/// What a cell starts as.
pub fn zero(ty: &Type) -> Term {
    match ty {
        Type::Bytes(Some(length)) | Type::Array(_, length) => {
            Term::Apply(Opaque::Zeros(*length), Width::HANDLE, Vec::new())
        }
        _ => Term::int(0),
    }
}

pub fn push(list: Var, mut entry: Vec<Term>) -> Term {
    entry.insert(0, Term::Var(list));
    Term::Apply(Opaque::Push, Width::HANDLE, entry)
}

/// What [`Function::Len`] is for a value of this type.
pub fn len(ty: &Type) -> Opaque {
    Opaque::Len(if let Type::Text(encoding) = ty { Some(*encoding).filter(|e| !e.is_raw()) } else { None })
}

impl Lowering<'_> {
    pub(super) fn term(&mut self, expr: &Expr) -> Term {
        let record = self.record();
        let is_float = |expr| matches!(record.type_of(expr), Type::Float(_));
        let mut operation = match expr {
            Expr::Const(constant) => return Term::Const(constant.clone()),
            Expr::Cell(cell) => return Term::Var(self.frame().cells[cell.0]),
            Expr::Captured(place) => return self.frame().captured[*place].clone(),
            Expr::Position => return self.here(),
            Expr::Claim(table, key) => {
                let key = self.term(key);
                return self.table_test(Kind::Claim(self.table(*table)), vec![key]);
            }
            Expr::Apply(Operation::Recall(table), key) => {
                let (key, result) = (self.term(&key[0]), self.variable(Width::ANY));
                self.event(Kind::Recall(self.table(*table)), vec![key]).target = Some(result);
                return Term::Var(result);
            }
            Expr::First(table) => return self.table_test(Kind::First(self.table(*table)), Vec::new()),
            Expr::Unary(UnaryOp::Negate, a) if is_float(a) => Opaque::FloatNegate,
            Expr::Unary(op, a) => return unary(*op, self.term(a)),
            Expr::Binary(op, a, _) if is_float(a) => Opaque::Float(*op),
            Expr::Binary(op, a, b) => return Term::binary(*op, self.term(a), self.term(b)),
            Expr::If(test, yes, no) => {
                let [test, yes, no] = [test, yes, no].map(|part| Box::new(self.term(part)));
                return Term::If(test, yes, no);
            }
            Expr::Fit(value, prim) => return Term::Fit(Box::new(self.term(value)), prim.range()),
            Expr::Call(Function::ToInt, value) => return self.term(value),
            Expr::Call(Function::ToFloat, _) => Opaque::ToFloat,
            Expr::Call(Function::Spans, _) => Opaque::Spans,
            Expr::Call(Function::Len, value) => len(&record.type_of(value)),
            Expr::Apply(Operation::Tied(_), operands) => return self.term(&operands[0]),
            Expr::Apply(Operation::Table(table, query), operands) => {
                let query = match query {
                    Query::Differs { fact, .. } => format!("same {fact}"),
                    _ => format!("{query:?}"),
                };
                let operands = operands.iter().map(|operand| self.term(operand)).collect();
                let result = self.variable(Width::ANY);
                self.event(Kind::Query(self.table(*table), query), operands).target = Some(result);
                return Term::Var(result);
            }

            Expr::Apply(Operation::Builtin(function), _) => Opaque::Function(function.name.into()),
            Expr::Apply(Operation::Usually(_), _) => Opaque::Function("usually".into()),
            Expr::Apply(Operation::Checksum(kind), _) => Opaque::Function(self.checksum_name(kind)),
            Expr::Apply(Operation::List(_), _) => Opaque::Function("list".into()),
            Expr::Apply(Operation::Case(union, variant, _), _) => {
                Opaque::Function(format!("case {}", self.spec()[*union].variants[*variant].label))
            }
            Expr::Apply(operation, _) => Opaque::Function(format!("{operation:?}")),
            Expr::Index(..) => Opaque::Index,
            Expr::Member { shape, name, .. } => {
                let (slot, if_absent) = self.spec().member(*shape, name);
                Opaque::Member(self.side.slot(*shape, slot).into(), if_absent == IfAbsent::Fail)
            }
            Expr::Lookahead(look, _) => Opaque::Lookahead(*look),
            Expr::Checksum { kind, hole, .. } => Opaque::Checksum(format!(
                "{} {}",
                self.checksum_name(kind),
                hole.as_ref().map_or(0, |hole| hole.1)
            )),
        };
        let mut operands: Vec<Term> = expr.operands().into_iter().map(|operand| self.term(operand)).collect();
        if let Opaque::Lookahead(Lookahead::Peek(wire, _)) = &mut operation {
            operands.extend(self.take_cell(wire.cell_mut()));
        }
        if matches!(expr, Expr::Lookahead(..) | Expr::Checksum { .. }) {
            operands.push(self.here());
        }
        let width = match expr {
            Expr::Lookahead(Lookahead::Peek(wire, _), _) => Width { bits: wire.bits, signed: wire.signed },
            _ => width(&record.type_of(expr)),
        };
        Term::Apply(operation, width, operands)
    }

    fn checksum_name(&self, kind: &Checksum) -> String {
        format!(
            "{}{}",
            if matches!(kind, Checksum::Extern(_)) { "extern " } else { "" },
            kind.name(self.spec())
        )
    }

    fn here(&mut self) -> Term {
        self.program.positional = true;
        Term::Here
    }

    /// A test that changes its table is an event.
    fn table_test(&mut self, kind: Kind, operands: Vec<Term>) -> Term {
        let result = self.variable(Width::BOOL);
        self.event(kind, operands).target = Some(result);
        Term::Var(result)
    }
}

fn unary(op: UnaryOp, operand: Term) -> Term {
    match op {
        UnaryOp::Not => Term::binary(BinaryOp::Eq, operand, Term::int(0)),
        UnaryOp::Negate => Term::binary(BinaryOp::Sub, Term::int(0), operand),
        UnaryOp::Complement => Term::binary(BinaryOp::BitXor, operand, Term::int(-1)),
    }
}
