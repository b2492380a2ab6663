//! The functions of text, bytes and lists, and the codecs that take arguments.

use crate::ast::{self, ExprKind};
use crate::check::builtin;
use crate::check::lower::Lowerer;
use crate::check::lower::value::Value;
use crate::check::outline;
use crate::check::report::{Lowering, Reported};
use crate::diagnostic::Code;
use crate::encodings;
use crate::functions::{Builtin, Signature, Sort};
use crate::ir::{Constant, Encoding, Expr, Operation, Prim, Type};
use crate::source::Span;
use crate::types::{Kind, in_cell, list_of, wider};

impl<'m> Lowerer<'m> {
    /// None if `name` is no function of these.
    pub fn operation(
        &mut self,
        name: &ast::Name,
        arguments: &'m [ast::Expr],
        span: Span,
    ) -> Option<Lowering<Value>> {
        if let Some(signature) = Builtin::named(&name.text) {
            let apply = |operands| Expr::Apply(Operation::Builtin(signature), operands);
            let operands = self.operands(&signature, name.span, arguments);
            return Some(operands.map(|operands| Value { expr: apply(operands), ty: signature.result.ty() }));
        }
        builtin::OTHERS.contains(&&*name.text).then(|| self.other(&name.text, arguments, span))
    }

    pub fn operands(
        &mut self,
        signature: &Signature,
        span: Span,
        written: &'m [ast::Expr],
    ) -> Lowering<Vec<Expr>> {
        let wanted = signature.parameters.len();
        self.report.count_arguments(signature.name, span, "argument", wanted, written.len())?;
        let mut sorts = signature.parameters.iter();
        self.all(written, |this, written| this.operand(*sorts.next().ok_or(Reported)?, written))
    }

    pub fn operand(&mut self, sort: Sort, written: &'m ast::Expr) -> Lowering<Expr> {
        match (sort, &written.kind) {
            (Sort::Encoding, ExprKind::Text(name)) => match encodings::canonical(name) {
                Some(known) => Ok(Expr::Const(Constant::Text(known.into()))),
                None => {
                    let message = format!("there is no encoding {name:?}");
                    Err(self.report.unknown(
                        Code::UnknownType,
                        (name, written.span),
                        message,
                        encodings::all().map(|known| known as &str),
                    ))
                }
            },
            (Sort::Encoding, _) => Err(self.report.not_constant(written)),
            (Sort::Bytes | Sort::Ints, _) => {
                let value = self.value(written)?;
                let (fits, wanted) = match sort {
                    Sort::Bytes => {
                        (matches!(Kind::of(&value.ty), Kind::Raw | Kind::Unicode), "bytes or text")
                    }
                    _ => (
                        value
                            .ty
                            .element()
                            .is_some_and(|item| matches!(item, Type::Int(prim) if prim != Prim::U128)),
                        "a list of integers",
                    ),
                };
                if fits { Ok(value.expr) } else { Err(self.report.mismatch(written, &value.ty, wanted)) }
            }
            _ => self.converted(written, &sort.ty()),
        }
    }

    fn other(&mut self, name: &str, arguments: &'m [ast::Expr], span: Span) -> Lowering<Value> {
        let wanted = match name {
            "empty" | "is_last" | "readable" | "reading" | "space" => 0,
            "as_before" | "list" | "usually" => arguments.len().max(1),
            "rank" => 2,
            _ => 1,
        };
        self.report.count_arguments(name, span, "argument", wanted, arguments.len())?;
        let mut refuse = |message: &str| Err(self.report.error(Code::Misplaced, span, message));
        match name {
            "readable" | "reading" => {
                refuse(&format!("`{name}()` can only be the whole condition of an `if` that has no `else`"))
            }
            "as_before" => refuse("`as_before` can only be the whole multiple of an `align`"),
            "usually" => refuse(
                "`usually` can only be the whole value of a field, as in `u32 crc = usually(crc32(body))`",
            ),
            "rank" => {
                let operands = vec![self.operand(Sort::Ints, &arguments[0])?, self.int(&arguments[1])?];
                Ok(Value { expr: Expr::Apply(Operation::Rank, operands), ty: Type::Int(Prim::U64) })
            }
            "is_last" => refuse("`is_last()` can only compute a field, as in `bool more = not is_last()`"),
            "empty" => refuse("`empty()` has no type of its own, so it can only be an argument"),
            "space" if !self.body.in_view => Err(self.report.error(
                Code::Misplaced,
                span,
                "only the reader knows `space()`, so it must stand under `if reading()`",
            )),
            "space" => Ok(Value { expr: Expr::Apply(Operation::Space, Vec::new()), ty: Type::Bytes(None) }),
            "new_key" | "next_key" | "stated" | "stated_number" => self.query(name, &arguments[0]),
            "list" => self.list(arguments),
            "passes" => self.values_of_passes(&arguments[0]),
            "has" => self.has(&arguments[0]),
            "free" => {
                let value = self.value(&arguments[0])?;
                let extent = self.facts.extent(&self.body, &Expr::int(0), &value.expr);
                self.facts.extents.insert(extent);
                Ok(value)
            }
            _ => self.extreme_item(name == "greatest", &arguments[0]),
        }
    }

    /// `empty()` or `list(...)` as a value of this type; none for any other expression.
    pub fn typed_by_place(&mut self, written: &'m ast::Expr, ty: &Type) -> Option<Lowering<Expr>> {
        match (&written.kind, ty) {
            _ if outline::is_call_of(written, "empty") => {
                // A cell that nothing assigns stays zero or empty.
                let ty = in_cell(ty, self.spec);
                Some(Ok(Expr::Cell(self.body.cell("empty", ty))))
            }
            (ExprKind::Call(name, items), Type::List(item)) if name.text == "list" && !items.is_empty() => {
                let items = self.all(items, |this, written| this.converted(written, item));
                Some(items.map(|items| Expr::Apply(Operation::List((**item).clone()), items)))
            }
            _ => None,
        }
    }

    fn list(&mut self, written: &'m [ast::Expr]) -> Lowering<Value> {
        let values = self.all(written, Self::value)?;
        let mut item: Option<Type> = None;
        for (value, written) in values.iter().zip(written) {
            // Cells are widened later, so only a constant's range is known here.
            let ty = match (Kind::of(&value.ty), value.expr.as_int()) {
                _ if matches!(value.ty, Type::Enum(_)) => value.ty.clone(),
                (Kind::Int, Some(number)) => Type::Int(Prim::holding(crate::ir::Range::only(number))),
                (Kind::Int, None) => Type::Int(Prim::I128),
                (Kind::Float, _) => Type::Float(64),
                (Kind::Raw, _) => Type::Bytes(None),
                (Kind::Unicode, _) => Type::Text(Encoding::Utf8),
                _ => value.ty.clone(),
            };
            let joined = item.as_ref().map_or(Some(ty.clone()), |item| wider(item, &ty));
            item =
                Some(joined.ok_or_else(|| {
                    self.report.mismatch(written, &value.ty, "an item like those before it")
                })?);
        }
        let (item, operands) = (
            item.unwrap_or(Type::Bool),
            values.into_iter().map(|value| self.body.narrowed(value.expr)).collect(),
        );
        Ok(Value { expr: Expr::Apply(Operation::List(item.clone()), operands), ty: list_of(item) })
    }

    fn extreme_item(&mut self, greatest: bool, written: &'m ast::Expr) -> Lowering<Value> {
        let list = self.value(written)?;
        match list.ty.element().filter(|item| !matches!(Kind::of(item), Kind::Other | Kind::Bool)) {
            Some(ty) => Ok(Value { expr: Expr::Apply(Operation::Extreme { greatest }, vec![list.expr]), ty }),
            None => Err(self.report.mismatch(written, &list.ty, "a list of numbers, text or bytes")),
        }
    }
}
