//! Conditions on bytes that are still to come, where the value says how they must come out.
//!
//! The guess is at the whole condition rather than at each look in it, so a sound value needs no second attempt.

use alloc::vec::Vec;

use super::Writer;
use super::look::{Peek, Question};
use crate::Result;
use crate::int::IntFormat;

/// One comparison of such a condition.
#[derive(Clone, Copy, PartialEq)]
pub struct Test {
    range: (i128, i128),
    peek: Option<Peek>,
    next: [u8; 2],
}

impl Test {
    /// A test that holds if the integer which it peeks at, after so many bytes, or else `remaining()` is in the `range`.
    ///
    /// `next` has the place of the test that follows if it does not, and if it does. The place after the last means that
    /// the condition holds, and any higher one that it does not.
    #[inline(always)]
    pub fn new(peek: Option<(IntFormat, u16)>, range: (i128, i128), next: [u8; 2]) -> Self {
        Self { range, peek: peek.map(|(format, skip)| Peek::new(format, skip)), next }
    }
}

/// Those of a value.
#[derive(Default)]
pub(super) struct Conditions {
    /// The distinct ones, which are as few as those of its spec.
    tests: Vec<Vec<Test>>,
    met: usize,
    /// The runs that have not come out as the value asks, and of which conditions: in this attempt, and in the last.
    denied: Vec<[usize; 3]>,
    earlier: Vec<[usize; 3]>,
}

/// One run of a condition.
#[derive(Clone, Copy)]
pub(super) struct Run {
    number: usize,
    condition: u32,
    asks: bool,
    guess: bool,
}

impl Run {
    fn row(self) -> [usize; 3] {
        [self.number, self.condition as usize, self.asks.into()]
    }
}

impl Conditions {
    pub(super) fn restart(&mut self) {
        (self.earlier, self.met) = (core::mem::take(&mut self.denied), 0);
        crate::place::sort(&mut self.earlier);
    }

    #[inline(always)]
    fn place_of(&mut self, tests: &[Test]) -> usize {
        // Spelled out like this, it compares with constants.
        'known: for (place, known) in self.tests.iter().enumerate() {
            if known.len() == tests.len() {
                for index in 0..tests.len() {
                    if known[index] != tests[index] {
                        continue 'known;
                    }
                }
                return place;
            }
        }
        self.tests.push(tests.to_vec());
        self.tests.len() - 1
    }

    /// Answers a run of one from the bytes `ahead`. Says whether the guess was right, or what it would peek at past their end.
    pub(super) fn answer(&mut self, run: Run, ahead: &[u8]) -> Result<bool, IntFormat> {
        let (tests, mut place) = (&self.tests[run.condition as usize], 0);
        while let Some(&Test { peek, range: (least, greatest), next }) = tests.get(place) {
            let value = match peek {
                Some(peek) => peek.at(ahead)?,
                None => ahead.len() as i128,
            };
            place = next[usize::from((least..=greatest).contains(&value))].into();
        }
        let holds = place == tests.len();
        self.denied.extend((holds != run.asks).then(|| run.row()));
        Ok(holds == run.guess)
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// A guess at whether a condition holds here, which at first is what the value `asks` for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn foresee(&self, tests: &[Test], asks: bool) -> Result<bool> {
        let condition = self.guesses.borrow_mut().looks.conditions.place_of(tests) as u32;
        self.guess_outcome(condition, asks)
    }

    fn guess_outcome(&self, condition: u32, asks: bool) -> Result<bool> {
        let (ticket, position, looks) =
            (self.ticket()?, self.position(), &mut self.guesses.borrow_mut().looks);
        self.start_guessing();
        let conditions = &mut looks.conditions;
        let mut run = Run { number: conditions.met, condition, asks, guess: asks };
        run.guess ^= conditions.earlier.binary_search(&run.row()).is_ok();
        conditions.met += 1;
        looks.add(Question::Holds(run), position, ticket);
        Ok(run.guess)
    }
}
