//! sniff's expressions in Kaitai's language.

use std::rc::Rc;

use sniff_spec::ir::{
    BinaryOp, CellId, Constant, Encoding, EnumId, Expr, Function, Lookahead, Operation, ShapeId, Type,
    UnaryOp,
};

use super::code::{Code, Part};
use super::facts::Variable;
use super::frame::Frame;
use super::library::Helper;
use super::model::{Place, Rank};
use super::value::{Said, Value};

impl Frame<'_, '_> {
    /// An expression as an operand.
    pub fn code(&mut self, expr: &Expr) -> Said<Code> {
        self.value(expr)?.operand(&self.record.type_of(expr))
    }

    /// The opposite of a condition whose code is `test`.
    pub fn opposite(&mut self, expr: &Expr, test: Code) -> Said<Code> {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
        let pairs = [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Gt, Le), (Le, Gt)];
        match expr {
            Expr::Unary(UnaryOp::Not, inner) => self.code(inner),
            Expr::Binary(op, a, b) if matches!(self.record.type_of(a), Type::Int(_)) => {
                let other = pairs.into_iter().find(|pair| pair.0 == *op);
                other.map_or(Ok(test.negated()), |(_, other)| self.binary(other, a, b))
            }
            _ => Ok(test.negated()),
        }
    }

    pub fn define(&mut self, cell: CellId, expr: &Expr, doc: &str) {
        let value = match self.value(expr) {
            Ok(Value::Plain(code)) => {
                let id = self.spare(Place::Instance, &self.record[cell].name);
                let attr = self.model()[id].set("value", code);
                (attr.rank, attr.doc) = (Rank::Named, doc.into());
                Value::Plain(id.into())
            }
            other => other.unwrap_or_else(Value::Unknown),
        };
        self.assign(cell, value);
    }

    pub fn value(&mut self, expr: &Expr) -> Said<Value> {
        let code = match expr {
            Expr::Const(text @ Constant::Text(_)) => return Ok(Value::Text(Code::constant(text), None)),
            Expr::Const(Constant::Float(bits)) if !f64::from_bits(*bits).is_finite() => {
                return Err(self.gap("write a number that is not finite"));
            }
            Expr::Const(constant) => Code::constant(constant),
            Expr::Cell(cell) => return Ok(self.variable(Variable::Cell(*cell))),
            Expr::Fit(inner, _) => return self.value(inner),
            Expr::Member { base, shape, name, .. } => {
                let base = self.value(base)?;
                return self.member(&base, *shape, name);
            }
            Expr::Index(list, index) => {
                let (list, index) = (self.value(list)?, self.code(index)?);
                return self.element(&list, index);
            }
            Expr::Unary(UnaryOp::Not, a) => self.code(a)?.negated(),
            Expr::Unary(op, a) => self.code(a)?.sign(if *op == UnaryOp::Negate { "-" } else { "~" }),
            Expr::Binary(op, a, b) => self.binary(*op, a, b)?,
            Expr::If(test, a, b) => self.code(test)?.choose(self.code(a)?, self.code(b)?),
            Expr::Call(Function::Spans, list) => return Ok(Value::Spans(Rc::new(self.value(list)?))),
            Expr::Call(Function::Len, a) => {
                let value = self.value(a)?;
                self.length(&value, &self.record.type_of(a))?
            }
            Expr::Call(Function::ToInt, a) => self.code(a)?.choose(1.into(), 0.into()),
            Expr::Call(Function::ToFloat, a) => self.code(a)?.op("*", "1.0"),
            Expr::Lookahead(Lookahead::Remaining, _) => {
                self.state.stream.io.clone().then(".size").op("-", self.mark())
            }
            // The `unread[..]` after it takes all the padding.
            Expr::Lookahead(Lookahead::Alignment(_), _) => 1.into(),
            Expr::Lookahead(Lookahead::Peek(wire, skip), _) => {
                let (here, id) = (self.mark(), self.spare(Place::Instance, "peeked"));
                self.model()[id].set("pos", if *skip == 0 { here } else { here.op("+", i128::from(*skip)) });
                self.integer(id, *wire)?
            }
            Expr::Apply(Operation::Table(table, _), _) => {
                return Err(
                    self.gap(format!("tell what the table `{}` holds", self.builder.spec[*table].name))
                );
            }

            Expr::Apply(Operation::Readable, _) => {
                return Err(self.gap("go on after a part that does not read"));
            }
            Expr::Apply(Operation::Builtin(function), _) => {
                return Err(self.gap(format!("compute `{}`", function.name)));
            }
            Expr::Apply(Operation::Recall(table), _) => {
                return Err(
                    self.gap(format!("keep the numbers of the table `{}`", self.builder.spec[*table].name))
                );
            }
            Expr::Checksum { kind, .. } | Expr::Apply(Operation::Checksum(kind), _) => {
                return Err(self.gap(format!("compute `{}`", kind.name(self.builder.spec))));
            }
            Expr::Apply(..) => return Err(self.gap("compute this from a list or a `match`")),
            Expr::Position => self.state.stream.base.clone().op("+", self.mark()),
            Expr::First(table) => {
                let started = self.variable(Variable::Started(*table)).operand(&Type::Bool)?;
                self.state.variables.insert(Variable::Started(*table), Value::Plain(true.into()));
                started.negated()
            }
            Expr::Claim(table, _) => {
                let table = &self.builder.spec[*table].name;
                return Err(
                    self.gap(format!("tell which keys of the back-reference table `{table}` are new"))
                );
            }

            Expr::Captured(_) => return Err(self.gap("look at later fields")),
        };
        Ok(Value::Plain(code))
    }

    /// The enum member with this number, by name.
    pub fn variant(&self, id: EnumId, number: i128) -> Option<Code> {
        let index = self.builder.spec[id].members.iter().position(|member| member.value == number)?;
        i64::try_from(number).is_ok().then(|| Part::Variant(id, index).into())
    }

    fn binary(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Said<Code> {
        let (value, ty) = (self.value(a)?, self.record.type_of(a));
        if let (BinaryOp::Eq | BinaryOp::Ne, Value::Enum(code, id)) = (op, &value)
            && let Some(variant) = b.as_int().and_then(|number| self.variant(*id, number))
        {
            return Ok(code.clone().op(op.symbol(), variant));
        }
        let (left, right) = (value.operand(&ty)?, self.code(b)?);
        let may_be_negative =
            matches!(ty, Type::Int(_)) && [a, b].iter().any(|e| self.record.range_of(e).min < 0);
        Ok(match op {
            BinaryOp::And | BinaryOp::BitAnd if ty == Type::Bool => left.and(right),
            BinaryOp::Or | BinaryOp::BitOr if ty == Type::Bool => left.or(right),
            BinaryOp::Eq if ty == Type::Bool => left.choose(right.clone(), right.negated()),
            BinaryOp::Ne | BinaryOp::BitXor if ty == Type::Bool => {
                left.choose(right.clone().negated(), right)
            }
            _ if ty == Type::Bool => left.then(".to_i").op(op.symbol(), right.then(".to_i")),
            // Kaitai rounds down, and sniff toward zero.
            BinaryOp::Div | BinaryOp::Rem if may_be_negative => {
                let (left, right) = (self.named("dividend", left), self.named("divisor", right));
                let size = match b.as_int() {
                    Some(constant) => constant.saturating_abs().into(),
                    None => right.clone().op("<", 0).choose(right.clone().sign("-"), right.clone()),
                };
                let below = left.clone().sign("-").op("%", size.clone()).sign("-");
                let rest = left.clone().op("<", 0).choose(below, left.clone().op("%", size));
                if op == BinaryOp::Rem { rest } else { left.op("-", rest).op("/", right) }
            }
            _ => left.op(op.symbol(), right),
        })
    }

    fn member(&self, base: &Value, shape: ShapeId, name: &str) -> Said<Value> {
        match base {
            Value::Either(either) => {
                let (a, b) = (self.member(&either.1, shape, name)?, self.member(&either.2, shape, name)?);
                Ok(Value::either(either.0.clone(), a, b))
            }
            Value::Object(object, class) => {
                let slot = self.builder.spec[shape].slots.iter().position(|slot| slot.name == name);
                let fillings = self.builder.fillings.get(class).into_iter().flatten();
                let ways =
                    fillings.filter(|filling| Some(filling.slot) == slot).map(|way| (&way.guard, &way.value));
                let value = ways.rfold(None, |rest, (guard, value)| {
                    Some(Value::either(guard.clone(), value.clone(), rest.unwrap_or(Value::Zero)))
                });
                let value = value.ok_or_else(|| self.gap(format!("reach `{name}` here")))?;
                Ok(self.access(*class, object.clone()).value(&value))
            }
            _ => Ok(base.clone()),
        }
    }

    pub fn element(&mut self, list: &Value, index: Code) -> Said<Value> {
        Ok(match list {
            Value::Plain(bytes) => Value::Plain(bytes.clone().index(index)),
            Value::List(list) => self.access(list.item, list.code.clone().index(index)).value(&list.element),
            Value::Either(either) => {
                let (a, b) = (self.element(&either.1, index.clone())?, self.element(&either.2, index)?);
                Value::either(either.0.clone(), a, b)
            }
            Value::Spans(offsets) => Value::Plain(self.span_to_next(offsets, index)?),
            _ => list.clone(),
        })
    }

    /// The distance from one offset of a list to the next higher one, or to the end of the file.
    fn span_to_next(&mut self, offsets: &Value, index: Code) -> Said<Code> {
        let int = Type::Int(sniff_spec::ir::Prim::U64);
        let start = self.element(offsets, index.clone())?.operand(&int)?;
        let other = self.element(offsets, "_index".into())?.operand(&int)?;
        let (count, steps) = (self.length(offsets, &int)?, self.spare(Place::Seq, "end_search"));
        let previous = Code::from(steps).index("_index - 1").then(".value");
        let so_far =
            Code::from("_index").op("==", 0).choose(self.state.stream.file.clone().then(".size"), previous);
        let arguments = [start.clone(), other, Code::from("_index").op(">", index), so_far];
        let ty = self.helper(Helper::RegionEnd).call(arguments);
        self.model()[steps].set("type", ty).set("repeat", "expr").set("repeat-expr", count);
        Ok(Code::from(steps).then(".last.value").op("-", start))
    }

    fn length(&self, value: &Value, ty: &Type) -> Said<Code> {
        match value {
            Value::Text(_, Some(units)) => Ok(units.clone()),
            Value::Text(_, None) if *ty != Type::Text(Encoding::Latin1) => {
                Err(self.gap("count the code units of text"))
            }
            Value::Plain(code) | Value::Text(code, _) => Ok(code.clone().then(".length")),
            Value::List(list) => Ok(list.code.clone().then(".size")),
            Value::Spans(list) => self.length(list, ty),
            Value::Either(either) => {
                Ok(either.0.clone().choose(self.length(&either.1, ty)?, self.length(&either.2, ty)?))
            }
            Value::Unknown(gap) => Err(gap.clone()),
            _ => Ok(0.into()),
        }
    }
}
