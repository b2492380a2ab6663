//! Conditions on bytes that are still to come, where the value says how they must come out.
//!
//! The guess is at the whole condition rather than at each look in it, so a sound value needs no second attempt.

use alloc::vec::Vec;

use super::Writer;
use super::look::Question;
use crate::Result;
use crate::int::{IntFormat, Order};

/// One comparison of such a condition.
#[derive(Clone, Copy, PartialEq)]
pub struct Test {
    /// The least and the greatest value for which it holds.
    pub range: (i128, i128),
    /// The integer that it peeks at, after so many bytes. Without one, it takes `remaining()`.
    pub peek: Option<(IntFormat, u16)>,
    /// The place of the test that follows if it does not, and if it does. The place after the last means that the
    /// condition holds, and any higher one that it does not.
    pub next: [u8; 2],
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
        self.tests.iter().position(|known| known == tests).unwrap_or_else(|| {
            self.tests.push(tests.to_vec());
            self.tests.len() - 1
        })
    }

    /// Answers a run of one from the bytes `ahead`. Says whether the guess was right, or what it would peek at past their end.
    pub(super) fn answer(&mut self, run: Run, ahead: &[u8]) -> Result<bool, IntFormat> {
        let (tests, mut place) = (&self.tests[run.condition as usize], 0);
        while let Some(&Test { peek, range: (least, greatest), next }) = tests.get(place) {
            let value = match peek {
                Some((format, skip)) => peek_at(ahead.get(skip.into()..).unwrap_or_default(), format)?,
                None => ahead.len() as i128,
            };
            place = next[usize::from((least..=greatest).contains(&value))].into();
        }
        let holds = place == tests.len();
        self.denied.extend((holds != run.asks).then(|| run.row()));
        Ok(holds == run.guess)
    }
}

/// The integer of at most 64 bits that `ahead` starts with.
pub(super) fn peek_at(ahead: &[u8], format: IntFormat) -> Result<i128, IntFormat> {
    // With a constant width, decoding calls nothing.
    match (ahead.first_chunk::<8>(), format.order) {
        (Some(&word), Order::Big) => {
            Ok(format.extend((u64::from_be_bytes(word) >> (64 - format.bits)).into()))
        }
        (Some(&word), _) => Ok(format.extend(u64::from_le_bytes(word).into())),
        (None, _) => ahead.get(..format.width()).map(|bytes| format.decode(bytes)).ok_or(format),
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// A guess at whether a condition holds here, which at first is what the value `asks` for.
    #[inline]
    pub fn foresee(&self, tests: &[Test], asks: bool) -> Result<bool> {
        let (ticket, position, looks) =
            (self.ticket()?, self.position(), &mut self.guesses.borrow_mut().looks);
        self.start_guessing();
        let conditions = &mut looks.conditions;
        let mut run =
            Run { number: conditions.met, condition: conditions.place_of(tests) as u32, asks, guess: asks };
        run.guess ^= conditions.earlier.binary_search(&run.row()).is_ok();
        conditions.met += 1;
        looks.add(Question::Holds(run), position, ticket);
        Ok(run.guess)
    }
}
