//! Conditions that the writer guesses as a whole.

use super::{BinaryOp, Expr, IntWire, Lookahead, Match, Patterns, UnaryOp};

/// One comparison of a look with a constant, as the runtime's `Test` has it.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    /// What it peeks at, after so many bytes; or else it takes `remaining()`.
    pub peek: Option<(IntWire, u16)>,
    /// The values for which it holds.
    pub range: (i128, i128),
    /// What follows if it does not, and if it does.
    pub next: [u8; 2],
}

/// How the writer evaluates a condition whose outcome the value asks for.
#[derive(Clone, Debug)]
pub enum Foresight<'e> {
    /// As any expression.
    None,
    /// It is only these tests.
    Tests(Vec<Test>),
    /// By its operand, of which the opposite is asked.
    Not(&'e Expr),
    /// By the sides of an `and` or an `or`, of which the same is asked.
    Both(BinaryOp, &'e Expr, &'e Expr),
}

impl Match {
    /// If the subject is a look: tests that hold if it picks the arm at this place.
    pub fn foresight(&self, place: usize) -> Option<Vec<Test>> {
        let (peek, is_else) = (self.subject.as_checked_look()?, self.arms[place].patterns == Patterns::Else);
        let listed = if is_else { &self.arms[..place] } else { &self.arms[place..=place] };
        let ranges = listed
            .iter()
            .flat_map(|arm| if let Patterns::Ints(ranges) = &arm.patterns { &ranges[..] } else { &[] });
        let count = u8::try_from(ranges.clone().count()).ok().filter(|count| (1..u8::MAX).contains(count))?;
        let [if_none, if_one] = if is_else { [count, count + 1] } else { [count + 1, count] };
        let next = |later| [if later < count { later } else { if_none }, if_one];
        Some(
            ranges
                .zip(1..)
                .map(|(range, later)| Test { peek, range: (range.min, range.max), next: next(later) })
                .collect(),
        )
    }
}

impl Expr {
    /// See [`Foresight`].
    pub fn foresight(&self) -> Foresight<'_> {
        if !self.has_test() {
            return Foresight::None;
        }
        match (self.count_tests(), self) {
            (Some(count), _) if count < u8::MAX => {
                let mut tests = Vec::new();
                self.add_tests([count + 1, count], &mut tests);
                Foresight::Tests(tests)
            }
            (_, Self::Unary(UnaryOp::Not, operand)) => Foresight::Not(operand),
            (_, Self::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right)) => {
                Foresight::Both(*op, left, right)
            }
            _ => Foresight::None,
        }
    }

    /// A test that goes on at 1 if this comparison holds, and at 0 otherwise.
    fn as_test(&self) -> Option<Test> {
        let Self::Binary(op, look, constant) = self else { return None };
        let (peek, constant) = (look.as_checked_look()?, constant.as_int()?);
        let range = match op {
            BinaryOp::Eq | BinaryOp::Ne => (constant, constant),
            BinaryOp::Ge | BinaryOp::Lt => (constant, u64::MAX.into()),
            BinaryOp::Le | BinaryOp::Gt => (i64::MIN.into(), constant),
            _ => return None,
        };
        let is_opposite = matches!(op, BinaryOp::Ne | BinaryOp::Lt | BinaryOp::Gt);
        Some(Test { peek, range, next: [is_opposite.into(), (!is_opposite).into()] })
    }

    /// What it peeks at, if it is a look that is only checked. One with a note is guessed on its own.
    fn as_checked_look(&self) -> Option<Option<(IntWire, u16)>> {
        match *self {
            Self::Lookahead(Lookahead::Peek(wire, skip), None) => Some(Some((wire, skip))),
            Self::Lookahead(Lookahead::Remaining, None) => Some(None),
            _ => None,
        }
    }

    fn has_test(&self) -> bool {
        match self {
            Self::Unary(UnaryOp::Not, operand) => operand.has_test(),
            Self::Binary(BinaryOp::And | BinaryOp::Or, left, right) => left.has_test() || right.has_test(),
            _ => self.as_test().is_some(),
        }
    }

    fn count_tests(&self) -> Option<u8> {
        match self {
            Self::Unary(UnaryOp::Not, operand) => operand.count_tests(),
            Self::Binary(BinaryOp::And | BinaryOp::Or, left, right) => {
                left.count_tests()?.checked_add(right.count_tests()?)
            }
            _ => self.as_test().map(|_| 1),
        }
    }

    fn add_tests(&self, [if_false, if_true]: [u8; 2], tests: &mut Vec<Test>) {
        match self {
            Self::Unary(UnaryOp::Not, operand) => operand.add_tests([if_true, if_false], tests),
            Self::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let second = tests.len() as u8 + left.count_tests().unwrap_or(0);
                left.add_tests(
                    if *op == BinaryOp::And { [if_false, second] } else { [second, if_true] },
                    tests,
                );
                right.add_tests([if_false, if_true], tests);
            }
            _ => tests.extend(self.as_test().map(|test| Test {
                next: test.next.map(|way| [if_false, if_true][usize::from(way)]),
                ..test
            })),
        }
    }
}
