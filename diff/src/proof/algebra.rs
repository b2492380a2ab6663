//! Arithmetic on unknown values.
//!
//! Sums, masks, shifts and comparisons with constants are exact. Any other operation gives a new unknown, and
//! the same one again for the same operands. That can hide that two things are equal, never that they differ.

use rustc_hash::FxHashMap;
use sniff_spec::ir::{BinaryOp, Constant, Range};

use super::logic::{Cond, Logic, Unknown};
use super::program::{Opaque, Place};
use super::word::{Width, Word};

/// Words up to this many bits are compared with each other bit by bit.
const NARROW: usize = 4;

/// A sum of more words becomes one unknown, or a running total would cost the square of its length.
const MOST_TERMS: usize = 64;

/// A constant plus multiples of words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    constant: i128,
    /// Sorted, with no constant word and no zero factor.
    terms: Vec<(Word, i128)>,
}

impl From<i128> for Value {
    fn from(constant: i128) -> Self {
        Self { constant, terms: Vec::new() }
    }
}

impl From<Word> for Value {
    fn from(word: Word) -> Self {
        match word.bits().iter().all(|bit| bit.is_constant()).then(|| word.range()).flatten() {
            Some(range) => range.min.into(),
            None => Self { constant: 0, terms: vec![(word, 1)] },
        }
    }
}

impl From<Cond> for Value {
    fn from(cond: Cond) -> Self {
        Word::new([cond, Cond::FALSE]).into()
    }
}

impl Value {
    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Bounds on it; none if it may not fit an `i128`.
    pub fn range(&self) -> Option<Range> {
        self.terms.iter().try_fold(Range::only(self.constant), |sum, (word, factor)| {
            sum.apply(BinaryOp::Add, word.range()?.apply(BinaryOp::Mul, Range::only(*factor))?)
        })
    }

    /// `self + other * factor`, unless a constant overflows.
    pub fn plus(&self, other: &Self, factor: i128) -> Option<Self> {
        let mut sum = self.clone();
        sum.constant = sum.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for (word, own) in &other.terms {
            let added = own.checked_mul(factor)?;
            match sum.terms.binary_search_by(|(known, _)| known.cmp(word)) {
                Ok(at) => sum.terms[at].1 = sum.terms[at].1.checked_add(added)?,
                Err(at) => sum.terms.insert(at, (word.clone(), added)),
            }
        }
        sum.terms.retain(|(_, factor)| *factor != 0);
        Some(sum)
    }
}

/// An unknown that an input sets directly: a field, or a value from outside the record.
pub struct Symbol {
    pub name: String,
    pub word: Word,
    pub unknowns: std::ops::Range<Unknown>,
    /// Where it is in the old spec and in the new one.
    pub places: [Option<Place>; 2],
}

/// What an opaque operation gives for some operands, wherever `holds` does.
struct Fact {
    operands: Vec<Value>,
    result: Value,
    holds: Cond,
}

/// Owns every unknown.
#[derive(Default)]
pub struct Algebra {
    pub logic: Logic,
    pub symbols: Vec<Symbol>,
    facts: FxHashMap<(Opaque, Width), Vec<Fact>>,
    handles: FxHashMap<Constant, i128>,
}

impl Algebra {
    pub fn unknown(&mut self, width: Width) -> Value {
        self.logic.spend(width.bits.into());
        Word::unknown(&mut self.logic, width).into()
    }

    /// An unknown that conditions may mention by name, and that a witness can set.
    pub fn symbol(&mut self, name: &str, width: Width, places: [Option<Place>; 2]) -> Value {
        let first = self.logic.next_unknown();
        let word = Word::unknown(&mut self.logic, width);
        let unknowns = first..self.logic.next_unknown();
        self.symbols.push(Symbol { name: name.into(), word: word.clone(), unknowns, places });
        word.into()
    }

    /// A constant's number. What a cell starts as has the number 0.
    pub fn constant(&mut self, constant: &Constant) -> Value {
        let next = self.handles.len() as i128 + 1;
        Value::from(match constant {
            Constant::Int(value) => *value,
            Constant::Bool(value) => (*value).into(),
            Constant::Float(0) => 0,
            Constant::Text(text) if text.is_empty() => 0,
            Constant::Bytes(bytes) if bytes.is_empty() => 0,
            _ => *self.handles.entry(constant.clone()).or_insert(next),
        })
    }

    /// The result of an operation of which nothing is known but that it is a function.
    pub fn apply(&mut self, operation: Opaque, width: Width, operands: Vec<Value>, guard: Cond) -> Value {
        let key = (operation, width);
        let facts = self.facts.remove(&key).unwrap_or_default();
        self.logic.spend(facts.len());
        let known = facts.iter().rev().find(|fact| {
            self.logic.implies(guard, fact.holds)
                && self.same_operands(&key.0, &fact.operands, &operands, guard)
        });
        let known = known.map(|fact| fact.result.clone());
        self.facts.entry(key.clone()).or_default().splice(0..0, facts);
        known.unwrap_or_else(|| {
            let result = self.unknown(width);
            self.define(key.0, width, operands, result.clone(), Cond::TRUE);
            result
        })
    }

    fn same_operands(&mut self, operation: &Opaque, known: &[Value], given: &[Value], guard: Cond) -> bool {
        known.len() == given.len()
            && (known.iter().zip(given).all(|(a, b)| self.alike(a, b, guard))
                || operation.commutes()
                    && known.iter().rev().zip(given).all(|(a, b)| self.alike(a, b, guard)))
    }

    /// Records what an opaque operation gives.
    pub fn define(
        &mut self,
        operation: Opaque,
        width: Width,
        operands: Vec<Value>,
        result: Value,
        holds: Cond,
    ) {
        self.facts.entry((operation, width)).or_default().push(Fact { operands, result, holds });
    }

    /// Whether two values are the same sum of the same bits wherever `guard` holds.
    fn alike(&mut self, a: &Value, b: &Value, guard: Cond) -> bool {
        if let (Some(a), Some(b)) = (plain_word(a), plain_word(b)) {
            return self.same_bits(&a, &b, guard);
        }
        a.constant == b.constant
            && a.terms.len() == b.terms.len()
            && a.terms.iter().zip(&b.terms).all(|(a, b)| a.1 == b.1 && self.same_bits(&a.0, &b.0, guard))
    }

    fn same_bits(&mut self, a: &Word, b: &Word, guard: Cond) -> bool {
        (0..a.bits().len().max(b.bits().len())).all(|place| {
            let differs = self.logic.xor(a.bit(place), b.bit(place));
            !self.logic.and(guard, differs).is_possible()
        })
    }

    /// Whether two values are surely equal wherever `guard` holds.
    pub fn same(&mut self, a: &Value, b: &Value, guard: Cond) -> bool {
        if a == b || self.alike(a, b, guard) {
            return true;
        }
        let (a, b) = (self.word(a, guard), self.word(b, guard));
        self.same_bits(&a, &b, guard)
    }

    /// A value's bits.
    pub fn word(&mut self, value: &Value, guard: Cond) -> Word {
        if let Some(word) = plain_word(value) {
            return word;
        }
        let factors = std::iter::once(value.constant).chain(value.terms.iter().map(|term| term.1)).collect();
        let words = value.terms.iter().map(|term| term.0.clone().into()).collect();
        let width = value.range().map_or(Width::ANY, Width::holding);
        let sum = self.apply(Opaque::Sum(factors), width, words, guard);
        plain_word(&sum).expect("a sum's fact is one unknown")
    }

    /// `yes` where `test` holds, and `no` elsewhere.
    pub fn choose(&mut self, test: Cond, yes: &Value, no: &Value, guard: Cond) -> Value {
        if yes == no || self.logic.implies(guard, test) {
            return yes.clone();
        }
        if !self.logic.and(guard, test).is_possible() {
            return no.clone();
        }
        let (yes, no) = (self.word(yes, guard), self.word(no, guard));
        yes.zip(&no, |yes, no| self.logic.choose(test, yes, no)).into()
    }

    /// A value that is not constant as `word * factor + constant`.
    fn factored(&mut self, value: &Value, guard: Cond) -> (Word, i128) {
        if let [(word, factor)] = &value.terms[..] {
            return (word.clone(), *factor);
        }
        let first = value.terms[0].1;
        let divides = value.terms.iter().all(|(_, factor)| factor.checked_rem(first) == Some(0));
        let common = if divides { first } else { 1 };
        let terms = value.terms.iter().map(|(word, factor)| (word.clone(), factor / common)).collect();
        (self.word(&Value { constant: 0, terms }, guard), common)
    }

    pub fn equal(&mut self, a: &Value, b: &Value, guard: Cond) -> Cond {
        if let (Some(a), Some(b)) = (plain_word(a), plain_word(b))
            && a.bits().len().max(b.bits().len()) <= NARROW
        {
            return a.equals(&b, &mut self.logic);
        }
        if a.as_constant().is_none() && b.as_constant().is_none() && self.same(a, b, guard) {
            return Cond::TRUE;
        }
        let exact = a.plus(b, -1).and_then(|difference| self.is_zero(&difference, guard));
        exact
            .unwrap_or_else(|| self.opaque_test(Opaque::Int(BinaryOp::Eq), vec![a.clone(), b.clone()], guard))
    }

    fn is_zero(&mut self, value: &Value, guard: Cond) -> Option<Cond> {
        if let Some(constant) = value.as_constant() {
            return Some(Cond::constant(constant == 0));
        }
        let (word, factor) = self.factored(value, guard);
        if value.constant.checked_rem(factor)? != 0 {
            return Some(Cond::FALSE);
        }
        let root = value.constant.checked_div(factor)?.checked_neg()?;
        Some(word.equals(&Word::constant(root), &mut self.logic))
    }

    pub fn less(&mut self, a: &Value, b: &Value, guard: Cond) -> Cond {
        let exact = a.plus(b, -1).and_then(|difference| self.is_negative(&difference, guard));
        exact
            .unwrap_or_else(|| self.opaque_test(Opaque::Int(BinaryOp::Lt), vec![a.clone(), b.clone()], guard))
    }

    fn is_negative(&mut self, value: &Value, guard: Cond) -> Option<Cond> {
        if let Some(constant) = value.as_constant() {
            return Some(Cond::constant(constant < 0));
        }
        let (word, factor) = self.factored(value, guard);
        let quotient = value.constant.div_euclid(factor.checked_abs()?);
        if factor > 0 {
            return Some(word.below(quotient.checked_neg()?, &mut self.logic));
        }
        let at_most = word.below(quotient.checked_add(1)?, &mut self.logic);
        Some(self.logic.not(at_most))
    }

    /// Where a value is not zero.
    pub fn truth(&mut self, value: &Value, guard: Cond) -> Cond {
        let zero = self.equal(value, &Value::default(), guard);
        self.logic.not(zero)
    }

    /// An opaque operation that is true or false.
    pub fn opaque_test(&mut self, operation: Opaque, operands: Vec<Value>, guard: Cond) -> Cond {
        let result = self.apply(operation, Width::BOOL, operands, guard);
        self.word(&result, guard).bit(0)
    }

    /// The result of an integer operator, where it does not fail.
    pub fn arithmetic(&mut self, op: BinaryOp, a: &Value, b: &Value, guard: Cond) -> Value {
        let result = self.exact(op, a, b, guard).unwrap_or_else(|| {
            let range = a.range().zip(b.range()).and_then(|(a, b)| a.apply(op, b));
            let width = Width::holding(range.unwrap_or(Range::ALL));
            self.apply(Opaque::Int(op), width, vec![a.clone(), b.clone()], guard)
        });
        if result.terms.len() > MOST_TERMS { self.word(&result, guard).into() } else { result }
    }

    fn exact(&mut self, op: BinaryOp, a: &Value, b: &Value, guard: Cond) -> Option<Value> {
        let scaled = |value: &Value, factor| Value::default().plus(value, factor);
        let natural = a.range().is_some_and(|range| range.min >= 0);
        let power_of_two = |n: i128| natural && n > 0 && n.count_ones() == 1;
        match (op, a.as_constant(), b.as_constant()) {
            (_, Some(a), Some(b)) => op.compute(a, b).map(Value::from),
            (BinaryOp::Add, ..) => a.plus(b, 1),
            (BinaryOp::Sub, ..) => a.plus(b, -1),
            (BinaryOp::Mul, Some(factor), _) => scaled(b, factor),
            (BinaryOp::Mul, _, Some(factor)) => scaled(a, factor),
            (BinaryOp::Shl, _, Some(by @ 0..127)) => scaled(a, 1 << by),
            (BinaryOp::Shr, _, Some(by @ 0..128)) => {
                Some(self.word(a, guard).shifted_right(by as usize).into())
            }
            (BinaryOp::Div, _, Some(by)) if power_of_two(by) => {
                self.exact(BinaryOp::Shr, a, &i128::from(by.ilog2()).into(), guard)
            }
            (BinaryOp::Rem, _, Some(by)) if power_of_two(by) => {
                self.exact(BinaryOp::BitAnd, a, &(by - 1).into(), guard)
            }
            (BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor, left, right)
                if left.or(right).is_some() =>
            {
                let (a, b) = (self.word(a, guard), self.word(b, guard));
                let combined = a.zip(&b, |a, b| match op {
                    BinaryOp::BitAnd => self.logic.and(a, b),
                    BinaryOp::BitOr => self.logic.or(a, b),
                    _ => self.logic.xor(a, b),
                });
                Some(combined.into())
            }
            _ => None,
        }
    }
}

/// A value's bits, if they take no arithmetic.
fn plain_word(value: &Value) -> Option<Word> {
    match value.terms[..] {
        [] => Some(Word::constant(value.constant)),
        [(ref word, 1)] if value.constant == 0 => Some(word.clone()),
        [(ref word, factor)] if value.constant == 0 && factor > 0 && factor.count_ones() == 1 => {
            Some(word.shifted_left(factor.ilog2() as usize))
        }
        _ => None,
    }
}
