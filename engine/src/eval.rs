//! Expressions and actions, which mean the same to the reader and the writer.

mod operators;

use sniff_runtime::__private::Tables;
use sniff_runtime::__private::ops::{self, Fault};
use sniff_runtime::__private::transform::Transform;
use sniff_runtime::{Error, Result};
use sniff_spec::ir::{
    Action, At, BinaryOp, Checksum, CodecKind, Constant, Expr, Function, IfAbsent, Inside, Lookahead, Note,
    Operation, Query, RecordId, ShapeId, StatementId, Type, Wire,
};

pub(super) use self::operators::pick;
use self::operators::{binary, compare, element, extreme, fit, unary};
use super::frame::{Frames, encoding_of};
use super::functions;
use super::value::Value;

/// The reader or the writer, over the runtime's cursor `C`.
pub(super) trait Engine<'s, C> {
    fn frames(&mut self) -> &mut Frames<'s>;

    /// Gives a failed operation its place. A writer that is still guessing goes on with the default.
    fn calc<T: Default>(cursor: &C, result: Result<T, Fault>) -> Result<T>;

    fn position(cursor: &C) -> u64;

    /// The bytes of the file or the decoded region, which the writer never asks for.
    fn space(_: &C) -> Vec<u8> {
        Vec::new()
    }

    fn tables(cursor: &mut C) -> &mut Tables;

    fn claim(cursor: &mut C, table: &str, key: i128) -> bool;

    fn new_key(cursor: &mut C, table: &str) -> i128;

    /// `value`, with a handle that changes `source` if the writer has one for that.
    fn tied(&mut self, _: &C, value: i128, _source: &Value, _scale: i32) -> Value {
        Value::int(value)
    }

    fn checksum(cursor: &C, start: u64, hole: Option<(u64, u64)>, kind: &Checksum) -> Option<Value>;

    /// The value of a late handle, or the guess at it. Any other value is itself.
    fn resolve(&self, cursor: &C, value: Value) -> Value;

    fn look(&mut self, cursor: &mut C, look: Lookahead, note: Option<Note>) -> Result<i128>;

    fn settle(&mut self, cursor: &mut C, field: StatementId) -> Result<()>;

    /// Adds an item to a list, within the budget.
    fn push(cursor: &mut C, list: &mut Vec<Value>, item: Value) -> Result<()>;

    /// The same, for a list that is kept as bytes.
    fn push_byte(_: &mut C, list: &mut Vec<u8>, byte: u8) -> Result<()> {
        list.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn act(&mut self, cursor: &mut C, actions: &[Action]) -> Result<()> {
        if actions.is_empty() { Ok(()) } else { self.act_on_all(cursor, actions) }
    }

    #[inline(never)]
    fn act_on_all(&mut self, cursor: &mut C, actions: &[Action]) -> Result<()> {
        actions.iter().try_for_each(|action| self.action(cursor, action))
    }

    fn action(&mut self, cursor: &mut C, action: &Action) -> Result<()> {
        match action {
            Action::Assign(cell, expr) | Action::Push(cell, expr) => {
                let is_late = self.frames().top.record[*cell].late;
                let value = if is_late { self.handle(cursor, expr)? } else { self.eval(cursor, expr)? };
                match (action, self.frames().cell_mut(*cell)) {
                    (Action::Push(..), cell) => cell.push_with(value, cursor, Self::push, Self::push_byte)?,
                    (_, cell) => *cell = value,
                }
            }
            Action::Clear(cell) => *self.frames().cell_mut(*cell) = Value::Absent,
            Action::Settle(field) => self.settle(cursor, *field)?,
        }
        Ok(())
    }

    /// An integer, or a `bool` as 0 or 1.
    #[inline]
    fn number(&mut self, cursor: &mut C, expr: &Expr) -> Result<i128> {
        match expr {
            Expr::Const(Constant::Int(value)) => return Ok(*value),
            Expr::Cell(cell) => {
                if let value @ Value::Int(_) = self.frames().cell(*cell) {
                    return Ok(value.as_int());
                }
            }
            _ => {}
        }
        match self.eval(cursor, expr)? {
            Value::Huge(_) => Self::calc(cursor, Err(ops::OVERFLOW)),
            value => Ok(value.as_int()),
        }
    }

    #[inline(always)]
    fn test(&mut self, cursor: &mut C, expr: &Expr) -> Result<bool> {
        if let Expr::Binary(op, left, right) = expr
            && let (Expr::Cell(cell), Some(right)) = (&**left, right.as_int())
            && let left @ Value::Int(_) = self.frames().cell(*cell)
            && let Some(holds) = compare(*op, Some(left.as_int().cmp(&right)))
        {
            return Ok(holds);
        }
        Ok(self.number(cursor, expr)? != 0)
    }

    fn eval_all(&mut self, cursor: &mut C, exprs: &[Expr]) -> Result<Vec<Value>> {
        exprs.iter().map(|expr| self.eval(cursor, expr)).collect()
    }

    fn numbers(&mut self, cursor: &mut C, exprs: &[Expr]) -> Result<Vec<i128>> {
        exprs.iter().map(|expr| self.number(cursor, expr)).collect()
    }

    /// The offsets of what an `at` must lie in, and the multiple that it is aligned to.
    fn constraints(&mut self, cursor: &mut C, at: &At) -> Result<(Option<[i128; 2]>, i128)> {
        let mut bounds = None;
        if let Some(Inside { bounds: [start, end], .. }) = &at.inside {
            bounds = Some([self.number(cursor, start)?, self.number(cursor, end)?]);
        }
        Ok((bounds, at.align.as_ref().map_or(Ok(1), |(multiple, _)| self.number(cursor, multiple))?))
    }

    /// Puts the arguments of a record on top of the cells, where `Frames::enter` takes them.
    #[inline]
    fn pass_arguments(&mut self, cursor: &mut C, id: RecordId, arguments: &[Expr]) -> Result<()> {
        let record = &self.frames().spec[id];
        for (argument, input) in arguments.iter().zip(&record.inputs) {
            let value = if record[input.cell].late {
                self.handle(cursor, argument)?
            } else {
                self.eval(cursor, argument)?
            };
            self.frames().cells.push(value);
        }
        Ok(())
    }

    fn eval(&mut self, cursor: &mut C, expr: &Expr) -> Result<Value> {
        let value = self.handle(cursor, expr)?;
        Ok(self.resolve(cursor, value))
    }

    /// The value of the `= e` of a field. An `f64` is rounded for a shorter float.
    fn eval_for(&mut self, cursor: &mut C, wire: &Wire, expr: &Expr) -> Result<Value> {
        let value = self.eval(cursor, expr)?;
        let is_short = matches!(wire, Wire::Float(32, _) | Wire::Half(..));
        let is_rounded = is_short && self.frames().top.record.type_of(expr) == Type::Float(64);
        Ok(if is_rounded { Value::float(ops::widen(value.as_float() as f32)) } else { value })
    }

    /// As `eval`, but a late cell, or an element of one, gives its handle.
    fn handle(&mut self, cursor: &mut C, expr: &Expr) -> Result<Value> {
        Ok(match expr {
            Expr::Const(constant) => constant.into(),
            Expr::Cell(id) => {
                let frames = self.frames();
                match frames.cell(*id) {
                    Value::Absent => Value::zero(&frames.top.record[*id].ty),
                    value => value.clone(),
                }
            }
            Expr::Captured(place) => self.frames().captured[*place].clone(),
            Expr::Member { base, shape, name, ty } => self.member(cursor, base, *shape, name, ty)?,
            Expr::Index(list, index) => {
                let (list, index) = (self.handle(cursor, list)?, self.number(cursor, index)?);
                Self::calc(cursor, element(&list, index))?
            }
            Expr::Unary(op, operand) => {
                let operand = self.eval(cursor, operand)?;
                Self::calc(cursor, unary(*op, &operand))?
            }
            Expr::Binary(BinaryOp::And, a, b) => Value::Bool(self.test(cursor, a)? && self.test(cursor, b)?),
            Expr::Binary(BinaryOp::Or, a, b) => Value::Bool(self.test(cursor, a)? || self.test(cursor, b)?),
            Expr::Binary(op, left, right) => {
                let (left, right) = (self.eval(cursor, left)?, self.eval(cursor, right)?);
                Self::calc(cursor, binary(*op, &left, &right))?
            }
            Expr::If(condition, then, otherwise) => {
                let taken = if self.test(cursor, condition)? { then } else { otherwise };
                self.eval(cursor, taken)?
            }
            Expr::Fit(operand, prim) => {
                let operand = self.eval(cursor, operand)?;
                Self::calc(cursor, fit(operand, *prim))?
            }
            Expr::Call(function, operand) => self.call(cursor, *function, operand)?,
            Expr::Apply(operation, operands) => self.apply(cursor, operation, operands)?,
            Expr::Lookahead(look, note) => Value::int(self.look(cursor, *look, *note)?),
            Expr::Position => {
                self.frames().looks += 1;
                Value::int(Self::position(cursor).into())
            }
            Expr::Checksum { kind, start, hole } => self.sum(cursor, kind, start, hole.as_ref())?,
            Expr::Claim(table, key) => {
                let key = self.number(cursor, key)?;
                self.frames().ties += 1;
                Value::Bool(Self::claim(cursor, &self.frames().spec[*table].name, key))
            }
            Expr::First(table) => {
                self.frames().ties += 1;
                Value::Bool(Self::tables(cursor).first(&self.frames().spec[*table].name))
            }
        })
    }

    fn member(
        &mut self,
        cursor: &mut C,
        base: &Expr,
        shape: ShapeId,
        name: &str,
        ty: &Type,
    ) -> Result<Value> {
        let base = self.eval(cursor, base)?;
        let (slot, if_absent) = self.frames().spec.member(shape, name);
        match (base.slots().get(slot).filter(|value| !value.is_absent()), if_absent) {
            (Some(value), _) => Ok(value.clone()),
            (None, IfAbsent::Never | IfAbsent::Zero) => Ok(Value::zero(ty)),
            (None, IfAbsent::Fail) => Self::calc(cursor, Err(ops::ABSENT)),
        }
    }

    fn call(&mut self, cursor: &mut C, function: Function, operand: &Expr) -> Result<Value> {
        let value = self.eval(cursor, operand)?;
        Ok(match function {
            Function::Len => {
                let is_text = matches!(value, Value::Text(_));
                let ty = is_text.then(|| self.frames().top.record.type_of(operand));
                Value::int(value.length(ty.as_ref().and_then(encoding_of)) as i128)
            }
            Function::ToInt => Value::int(value.as_int()),
            Function::ToFloat => Value::float(value.as_int() as f64),
            Function::Spans => {
                let offsets = value.elements().map(|offset| self.resolve(cursor, offset).as_int());
                Value::list(ops::spans(offsets).into_iter().map(Value::int).collect())
            }
        })
    }

    #[inline(never)]
    fn apply(&mut self, cursor: &mut C, operation: &Operation, operands: &[Expr]) -> Result<Value> {
        if let (Operation::Has, [part]) = (operation, operands) {
            return self.has(cursor, part).map(Value::Bool);
        }
        if let (Operation::Tied(scale), [value, source]) = (operation, operands) {
            let (value, source) = (self.number(cursor, value)?, self.handle(cursor, source)?);
            return Ok(self.tied(cursor, value, &source, *scale));
        }
        let values = self.eval_all(cursor, operands)?;
        self.frames().ties += usize::from(matches!(operation, Operation::Table(..) | Operation::Recall(_)));
        self.frames().looks += usize::from(matches!(operation, Operation::Space));
        let result = match operation {
            Operation::Tied(_) => Ok(values[0].clone()),
            Operation::Table(table, query) => {
                let table = &self.frames().spec[*table].name;
                Ok(match query {
                    Query::NewKey => Value::int(Self::new_key(cursor, table)),
                    Query::NextKey => Value::int(Self::tables(cursor).next_key(table)),
                    Query::Differs { fact, .. } => {
                        Value::Bool(Self::tables(cursor).state(table, fact, values[0].as_bytes()))
                    }
                    Query::Stated(fact) => Value::Bytes(Self::tables(cursor).stated(table, fact).into()),
                    Query::StatedNumber(fact) => Value::int(Self::tables(cursor).stated_number(table, fact)),
                })
            }
            Operation::Builtin(signature) => functions::call(*signature, &values),
            Operation::Space => Ok(Value::Bytes(Self::space(cursor).into())),
            Operation::Recall(table) => Ok(Value::int(
                Self::tables(cursor).recall(&self.frames().spec[*table].name, values[0].as_int()),
            )),
            Operation::Checksum(kind) => {
                let bytes = values.iter().map(Value::as_bytes).collect::<Vec<_>>().concat();
                return functions::checksum(kind, &bytes).ok_or_else(|| self.refuse_checksum(cursor, kind));
            }
            Operation::List(_) => Ok(Value::list(values)),
            Operation::Extreme { greatest } => extreme(&values[0], *greatest),
            Operation::Usually(_) => Ok(values[0].clone()),
            Operation::Rank => {
                let (list, bound) = (&values[0], values[1].as_int());
                let (mut low, mut high) = (0, list.length(None));
                while low < high {
                    let middle = low.midpoint(high);
                    let item = element(list, middle as i128).map(|item| self.resolve(cursor, item));
                    (low, high) = if item.is_ok_and(|item| item.as_int() < bound) {
                        (middle + 1, high)
                    } else {
                        (low, middle)
                    };
                }
                Ok(Value::int(low as i128))
            }
            Operation::Case(_, variant, _) => {
                values[0].held_by(*variant).map(|held| held[0].clone()).ok_or(ops::ABSENT)
            }
            // The writer never tests `reading()`.
            Operation::Readable | Operation::Has => Ok(Value::Bool(true)),
        };
        Self::calc(cursor, result)
    }

    fn has(&mut self, cursor: &mut C, part: &Expr) -> Result<bool> {
        let base = self.eval(cursor, part.operands()[0])?;
        Ok(match part {
            Expr::Member { shape, name, .. } => {
                let (slot, if_absent) = self.frames().spec.member(*shape, name);
                if_absent == IfAbsent::Never || base.slots().get(slot).is_some_and(|value| !value.is_absent())
            }
            Expr::Apply(Operation::Case(_, variant, _), _) => base.held_by(*variant).is_some(),
            _ => true,
        })
    }

    /// The codec of a region, if it is one that takes arguments.
    fn transform(&mut self, cursor: &mut C, kind: &CodecKind) -> Result<Option<Transform>> {
        let CodecKind::Transform(signature, arguments) = kind else { return Ok(None) };
        Ok(functions::codec(*signature, &self.eval_all(cursor, arguments)?))
    }

    fn sum(
        &mut self,
        cursor: &mut C,
        kind: &Checksum,
        start: &Expr,
        hole: Option<&(Box<Expr>, u64)>,
    ) -> Result<Value> {
        self.frames().looks += 1;
        let start = self.number(cursor, start)? as u64;
        let hole = match hole {
            Some((offset, width)) => Some((self.number(cursor, offset)? as u64, *width)),
            None => None,
        };
        Self::checksum(cursor, start, hole, kind).ok_or_else(|| self.refuse_checksum(cursor, kind))
    }

    fn refuse_checksum(&mut self, cursor: &C, kind: &Checksum) -> Error {
        let frames = self.frames();
        frames.refuse_extern(kind.name(frames.spec), Self::position(cursor))
    }
}
