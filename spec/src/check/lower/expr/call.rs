//! Functions.

use crate::ast::{self, ExprKind};
use crate::check::body::Step;
use crate::check::builtin;
use crate::check::declare::Declared;
use crate::check::lower::Lowerer;
use crate::check::lower::fold::{choose, fold};
use crate::check::lower::value::Value;
use crate::check::report::Lowering;
use crate::diagnostic::Code;
use crate::ir::{BinaryOp, Expr, IntEncoding, Lookahead, Prim, Type};
use crate::source::Span;

/// `abs`, `min` and `max` repeat their operands, so nesting them doubles an expression.
const MOST_PARTS: usize = 2000;

impl<'m> Lowerer<'m> {
    pub fn call(&mut self, name: &ast::Name, arguments: &'m [ast::Expr], span: Span) -> Lowering<Value> {
        let function = &*name.text;
        if let Some(kind) = self.checksum_named(function) {
            return self.checksum(kind, name, arguments);
        }
        if let Some(value) = self.operation(name, arguments, span) {
            return value;
        }
        let wanted = match function {
            "position" | "remaining" => 0,
            "min" | "max" => 2,
            "peek" => arguments.len().clamp(1, 2),
            _ if builtin::FUNCTIONS.contains(&function) => 1,
            _ => {
                let known = builtin::functions().chain(self.spec.externs.iter().map(|own| &*own.name));
                let message = format!(
                    "there is no function `{function}`; `extern fn {function}` declares your own checksum"
                );
                return Err(self.report.unknown(Code::UnknownType, (function, name.span), message, known));
            }
        };
        self.report.count_arguments(function, name.span, "argument", wanted, arguments.len())?;
        if self.body.in_bits.is_some() && ["position", "remaining", "peek"].contains(&function) {
            let message = format!("`{function}` counts in bytes, so it has no meaning among bit fields");
            return Err(self.report.error(Code::Misplaced, span, message));
        }
        let offset = |expr| Ok(Value { expr, ty: Type::Int(Prim::U64) });

        match (function, arguments) {
            ("position", _) => offset(Expr::Position),
            ("remaining", _) => offset(Expr::Lookahead(Lookahead::Remaining, None)),
            ("peek", [ty, skip @ ..]) => self.peek(ty, skip.first()),
            ("abs", [number]) => {
                let number = self.int(number)?;
                let negated = fold(BinaryOp::Sub, Expr::int(0), number.clone());
                self.extreme(BinaryOp::Gt, number, negated, span).map(Value::int)
            }
            ("len", [list]) => self.access(list, Some(Step::Len)),
            ("startof", [run]) => self.start_of(run),
            ("endof", [run]) => self.end_of(run),
            (_, [run]) => {
                let (start, end) = (self.start_of(run)?, self.end_of(run)?);
                self.first_of_run(run)?;
                Ok(Value::int(fold(BinaryOp::Sub, end.expr, start.expr)))
            }
            _ => {
                self.min_or_max(if function == "min" { BinaryOp::Lt } else { BinaryOp::Gt }, arguments, span)
            }
        }
    }

    fn peek(&mut self, written: &'m ast::Expr, skip: Option<&'m ast::Expr>) -> Lowering<Value> {
        let skip = skip.map_or(Ok(0), |skip| self.constant_in(skip, crate::ir::Range::of_bits(16, false)))?;
        let int = match &written.kind {
            ExprKind::Name(name) => match self.declared.get(name) {
                Some(Declared::Enum(id)) => Some((self.spec[id].base, Type::Enum(id))),
                _ => {
                    let int = self.types(|types, bindings| types.int_named(name, written.span, bindings))?;
                    Some(self.int_wire(int, written.span).map(|int| (int, Type::Int(int.prim())))?)
                }
            },
            _ => None,
        };
        match int {
            Some((int, ty)) if matches!(int.encoding, IntEncoding::Bytes(_)) => {
                Ok(Value { expr: Expr::Lookahead(Lookahead::Peek(int, skip as u16), None), ty })
            }
            _ => Err(self.report.error(
                Code::Mismatch,
                written.span,
                format!("`peek` takes an integer type of 1 to 8 bytes, not `{written}`"),
            )),
        }
    }

    fn min_or_max(&mut self, op: BinaryOp, arguments: &'m [ast::Expr], span: Span) -> Lowering<Value> {
        let (a, b) = (self.value(&arguments[0]), self.value(&arguments[1]));
        let (a, b) = (a?, b?);
        if a.ty == Type::Bool {
            return Err(self.report.mismatch(&arguments[0], &a.ty, "a number"));
        }
        let (a, b, ty) = self.alike((a, &arguments[0]), (b, &arguments[1]))?;
        Ok(Value { expr: self.extreme(op, a, b, span)?, ty })
    }

    fn extreme(&mut self, op: BinaryOp, a: Expr, b: Expr, span: Span) -> Lowering<Expr> {
        let (expr, mut parts) = (choose(fold(op, a.clone(), b.clone()), a, b), 0);
        if expr.any(&mut |_| {
            parts += 1;
            parts > MOST_PARTS
        }) {
            let message = "`abs`, `min` and `max` nest too deeply here";
            let hint = "name an operand with `let`";
            return Err(self.report.hinted(Code::TooDeep, span, message, hint));
        }
        Ok(expr)
    }
}
