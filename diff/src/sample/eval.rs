//! Expressions, with the field that each value comes from, and wishes for other values.

use std::collections::HashMap;
use std::rc::Rc;

use sniff_runtime::__private::ops;
use sniff_spec::functions::Builtin;
use sniff_spec::ir::{BinaryOp, Checksum, Constant, Expr, Function, Lookahead, Range, UnaryOp};

use super::{Key, Urgency, Walk, Wish};

/// A value. Whatever cannot be worked out is 0, which also stands for an empty one.
#[derive(Clone, PartialEq)]
pub enum Datum {
    Int(i128),
    Float(f64),
    /// Bytes, or text as UTF-8.
    Bytes(Vec<u8>),
    List(Rc<Vec<Known>>),
    Struct(Rc<HashMap<String, Known>>),
}

/// The field that a value comes from.
#[derive(Clone, Copy, PartialEq)]
pub struct Source {
    pub key: Key,
    pub value: i128,
    pub range: Range,
    /// By how much the value grows with the field; 0 if it does not follow it evenly.
    pub scale: i128,
}

#[derive(Clone, PartialEq)]
pub struct Known {
    pub datum: Datum,
    pub source: Option<Source>,
}

impl Default for Known {
    fn default() -> Self {
        0.into()
    }
}

impl From<Datum> for Known {
    fn from(datum: Datum) -> Self {
        Self { datum, source: None }
    }
}

impl From<i128> for Known {
    fn from(value: i128) -> Self {
        Datum::Int(value).into()
    }
}

impl From<&Constant> for Datum {
    fn from(constant: &Constant) -> Self {
        match constant {
            Constant::Int(value) => Self::Int(*value),
            Constant::Bool(value) => Self::Int((*value).into()),
            Constant::Float(bits) => Self::Float(f64::from_bits(*bits)),
            Constant::Text(text) => Self::Bytes(text.clone().into_bytes()),
            Constant::Bytes(bytes) => Self::Bytes(bytes.clone()),
        }
    }
}

impl Known {
    pub fn int(&self) -> i128 {
        if let Datum::Int(value) = self.datum { value } else { 0 }
    }

    pub fn float(&self) -> f64 {
        if let Datum::Float(value) = self.datum { value } else { 0.0 }
    }

    pub fn bytes(&self) -> &[u8] {
        if let Datum::Bytes(bytes) = &self.datum { bytes } else { &[] }
    }

    fn items(&self) -> &[Known] {
        if let Datum::List(items) = &self.datum { items } else { &[] }
    }

    pub fn push(&mut self, item: Known) {
        match &mut self.datum {
            Datum::List(items) => Rc::make_mut(items).push(item),
            _ => *self = Datum::List(Rc::new(vec![item])).into(),
        }
    }

    fn scaled(&self, by: i128) -> Option<Source> {
        self.source.map(|source| Source { scale: source.scale.saturating_mul(by), ..source })
    }
}

fn binary(op: BinaryOp, a: &Known, b: &Known) -> Known {
    let value = match (&a.datum, &b.datum) {
        (Datum::Float(_), _) | (_, Datum::Float(_)) => return float(op, a.float(), b.float()),
        (Datum::Bytes(_), _) | (_, Datum::Bytes(_)) => {
            ((a.bytes() == b.bytes()) == (op == BinaryOp::Eq)).into()
        }
        _ => op.compute(a.int(), b.int()).unwrap_or(0),
    };
    // Of two fields the later one is taken, as it is in an offset from a base.
    let source = match op {
        BinaryOp::Add => b.source.or(a.source),
        BinaryOp::Sub => a.source.or(b.scaled(-1)),
        BinaryOp::Mul => b.scaled(a.int()).or(a.scaled(b.int())),
        _ => a.scaled(0).or(b.scaled(0)),
    };
    Known { datum: Datum::Int(value), source }
}

fn checksum(kind: &Checksum, bytes: &[u8]) -> Known {
    match sniff_engine::checksum(kind, bytes).unwrap_or_default() {
        sniff_engine::Value::Bytes(bytes) => Datum::Bytes(bytes.to_vec()).into(),
        number => number.as_int().into(),
    }
}

fn float(op: BinaryOp, a: f64, b: f64) -> Known {
    match (op, a.partial_cmp(&b)) {
        (BinaryOp::Add, _) => Datum::Float(a + b).into(),
        (BinaryOp::Sub, _) => Datum::Float(a - b).into(),
        (BinaryOp::Mul, _) => Datum::Float(a * b).into(),
        (BinaryOp::Div, _) => Datum::Float(a / b).into(),
        (BinaryOp::Rem, _) => Datum::Float(a % b).into(),
        (_, Some(order)) => op.compute(order as i128, 0).unwrap_or(0).into(),
        (_, None) => i128::from(op == BinaryOp::Ne).into(),
    }
}

impl Walk<'_> {
    pub(super) fn eval(&mut self, expr: &Expr) -> Known {
        match expr {
            Expr::Const(constant) => Datum::from(constant).into(),
            Expr::Cell(cell) => self.frame().cells[cell.0].clone(),
            Expr::Captured(place) => self.frame().captured.get(*place).cloned().unwrap_or_default(),
            Expr::Member { base, name, .. } => match self.eval(base).datum {
                Datum::Struct(members) => members.get(name).cloned().unwrap_or_default(),
                _ => Known::default(),
            },
            Expr::Index(list, index) => {
                let (list, index) = (self.eval(list), self.eval(index));
                let at = usize::try_from(index.int()).unwrap_or(usize::MAX);
                let byte = list.bytes().get(at).map(|&byte| i128::from(byte).into());
                list.items().get(at).cloned().or(byte).unwrap_or_else(|| {
                    self.wish(&index, Datum::Int(0), Urgency::Need);
                    Known::default()
                })
            }
            Expr::Unary(op, operand) => match (op, self.eval(operand)) {
                (UnaryOp::Not, operand) => binary(BinaryOp::Sub, &1.into(), &operand),
                (UnaryOp::Negate, operand) => binary(BinaryOp::Sub, &0.into(), &operand),
                (UnaryOp::Complement, operand) => binary(BinaryOp::Sub, &(-1).into(), &operand),
            },
            Expr::Binary(op, a, b) => binary(*op, &self.eval(a), &self.eval(b)),
            Expr::If(test, yes, no) => {
                let holds = self.eval(test).int() != 0;
                self.eval(if holds { yes } else { no })
            }
            Expr::Fit(value, _) | Expr::Call(Function::ToInt, value) => self.eval(value),
            Expr::Call(Function::ToFloat, value) => Datum::Float(self.eval(value).int() as f64).into(),
            Expr::Call(Function::Len, value) => {
                let value = self.eval(value);
                ((value.items().len() + value.bytes().len()) as i128).into()
            }
            Expr::Apply(sniff_spec::ir::Operation::Recall(table), key) => {
                let key = self.eval(&key[0]).int();
                self.tables.entry(*table).or_default().numbers.get(&key).copied().unwrap_or(0).into()
            }
            Expr::Apply(sniff_spec::ir::Operation::Readable, _) => 1.into(),
            Expr::Apply(sniff_spec::ir::Operation::Usually(_), operands) => self.eval(&operands[0]),
            Expr::Apply(sniff_spec::ir::Operation::Tied(_), operands) => self.eval(&operands[0]),
            Expr::Apply(sniff_spec::ir::Operation::Checksum(kind), pieces) => checksum(
                kind,
                &pieces.iter().flat_map(|piece| self.eval(piece).bytes().to_vec()).collect::<Vec<_>>(),
            ),
            Expr::Apply(sniff_spec::ir::Operation::Builtin(Builtin::BitWidth), width) => {
                Some(self.eval(&width[0])).filter(|width| (0..=64).contains(&width.int())).unwrap_or_default()
            }
            Expr::Apply(..) => Known::default(),
            Expr::Call(Function::Spans, list) => {
                let spans = ops::spans(self.eval(list).items().iter().map(Known::int));
                Datum::List(Rc::new(spans.into_iter().map(Known::from).collect())).into()
            }
            Expr::Lookahead(Lookahead::Peek(wire, skip), _) => {
                self.under("peek", |this| this.peek(*wire, (*skip).into()))
            }
            Expr::Lookahead(Lookahead::Alignment(_), _) => 1.into(),
            Expr::Lookahead(Lookahead::Remaining, _) => self.remaining().into(),
            Expr::Position => (self.space.position() as i128).into(),
            Expr::Checksum { kind, start, hole } => {
                let start = self.eval(start).int();
                let hole = hole.as_ref().map(|(at, width)| (self.eval(at).int(), i128::from(*width)));
                let bytes = self.space.since(start, hole.unwrap_or_default());
                checksum(kind, &bytes)
            }
            Expr::Claim(table, key) => {
                let key = self.eval(key).int();
                i128::from(self.tables.entry(*table).or_default().keys.insert(key)).into()
            }
            Expr::First(table) => {
                i128::from(!std::mem::replace(&mut self.tables.entry(*table).or_default().has_run_once, true))
                    .into()
            }
        }
    }

    /// Whether a wish of this statement could change a value.
    pub(super) fn may_wish(&self, known: &Known, urgency: Urgency) -> bool {
        known.source.is_some_and(|source| {
            self.wishes.get(&source.key).is_none_or(|earlier| {
                let is_own = earlier.by == self.key && earlier.urgency == urgency && urgency != Urgency::Whim;
                is_own
                    || earlier.urgency < urgency
                    || earlier.urgency == Urgency::Need && urgency == Urgency::Need
            })
        })
    }

    /// Asks for the field behind `known` to make it `target`. True if it is so, or will be in the next round.
    pub(super) fn wish(&mut self, known: &Known, target: Datum, urgency: Urgency) -> bool {
        let is_met = known.datum == target;
        let Some(source) = known.source.filter(|_| self.may_wish(known, urgency)) else { return is_met };
        let value = match target {
            Datum::Int(_) if is_met => Some(Datum::Int(source.value)),
            Datum::Int(target) => solve(source, known.int(), target).map(Datum::Int),
            other => Some(other),
        };
        let is_solved = value.is_some();
        let value = match value {
            Some(value) => value,
            // What cannot be solved is drawn again.
            None if urgency == Urgency::Need => {
                let drawn =
                    self.under(self.round, |this| this.dice("again")).i128(0..1 << (self.round % 8 + 1));
                Datum::Int(drawn.min(source.range.max))
            }
            None => return false,
        };
        self.wishes.insert(source.key, Wish { value, urgency, by: self.key });
        self.is_settled &= is_met;
        is_solved
    }

    /// Wishes for a condition to come out as `wanted`, and returns how it will.
    pub(super) fn steer(&mut self, test: &Expr, wanted: bool, urgency: Urgency) -> bool {
        let is_met = match test {
            Expr::Unary(UnaryOp::Not, inner) => self.steer(inner, !wanted, urgency) != wanted,
            Expr::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) if (*op == BinaryOp::And) == wanted => {
                (self.steer(a, wanted, urgency) == wanted) & (self.steer(b, wanted, urgency) == wanted)
            }
            Expr::Binary(BinaryOp::And | BinaryOp::Or, a, b) => {
                (self.eval(test).int() != 0) == wanted
                    || [a, b].into_iter().any(|part| self.steer(part, wanted, urgency) == wanted)
            }
            Expr::Binary(op, a, b) => {
                let (a, b) = (self.eval(a), self.eval(b));
                self.steer_comparison(*op, [&a, &b], wanted, urgency)
            }
            _ => {
                let value = self.eval(test);
                self.wish(&value, Datum::Int(wanted.into()), urgency)
            }
        };
        is_met == wanted
    }

    fn steer_comparison(&mut self, op: BinaryOp, sides: [&Known; 2], wanted: bool, urgency: Urgency) -> bool {
        let is_met = |[a, b]: [&Known; 2]| (binary(op, a, b).int() != 0) == wanted;
        is_met(sides)
            || (0..2).any(|moved| {
                let near = match &sides[1 - moved].datum {
                    Datum::Int(value) => [0, 1, -1].map(|step| Datum::Int(value.saturating_add(step))),
                    Datum::Float(value) => [0.0, 1.0, -1.0].map(|step| Datum::Float(value + step)),
                    other => [other.clone(), Datum::Bytes(b"x".into()), Datum::Bytes(Vec::new())],
                };
                near.into_iter().map(Known::from).any(|target| {
                    let mut tried = sides;
                    tried[moved] = &target;
                    is_met(tried) && self.wish(sides[moved], target.datum.clone(), urgency)
                })
            })
    }
}

/// The value of a field that moves `current` to `target`.
pub fn solve(source: Source, current: i128, target: i128) -> Option<i128> {
    let distance =
        target.checked_sub(current).filter(|distance| distance.checked_rem(source.scale) == Some(0))?;
    source.value.checked_add(distance / source.scale).filter(|&value| source.range.contains(value))
}
