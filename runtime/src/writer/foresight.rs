//! Conditions on bytes that are still to come, where the value says how they must come out.
//!
//! The guess is at the whole condition rather than at each look in it, so a sound value needs no second attempt.

use alloc::vec::Vec;

use super::Writer;
use super::guesses::Purpose;
use super::look::Question;
use crate::Result;
use crate::int::{IntFormat, Order};

const BIT: IntFormat = IntFormat::unsigned(1, Order::Bits);

/// One comparison of such a condition.
#[derive(Clone, Copy, PartialEq)]
pub struct Test {
    /// The integer that it peeks at, after so many bytes. Without one, it takes `remaining()`.
    pub peek: Option<(IntFormat, u16)>,
    /// The least and the greatest value for which it holds.
    pub range: (i128, i128),
    /// The place of the test that follows if it does not, and if it does. The place after the last means that the
    /// condition holds, and any higher one that it does not.
    pub next: [u8; 2],
}

/// The distinct conditions of a value, which are as few as those of its spec.
#[derive(Default)]
pub(super) struct Conditions(Vec<Vec<Test>>);

impl Conditions {
    fn place_of(&mut self, tests: &[Test]) -> usize {
        self.0.iter().position(|known| known == tests).unwrap_or_else(|| {
            self.0.push(tests.to_vec());
            self.0.len() - 1
        })
    }

    /// Whether one holds before the bytes `ahead`; or what it would peek at past their end.
    pub(super) fn hold(&self, condition: usize, ahead: &[u8]) -> Result<bool, IntFormat> {
        let (tests, mut place) = (&self.0[condition], 0);
        while let Some(&Test { peek, range: (least, greatest), next }) = tests.get(place) {
            let value = match peek {
                Some((format, skip)) => peek_at(ahead.get(skip.into()..).unwrap_or_default(), format)?,
                None => ahead.len() as i128,
            };
            place = next[usize::from((least..=greatest).contains(&value))].into();
        }
        Ok(place == tests.len())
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
        let (ticket, slot) = (self.ticket()?, self.add_slot(BIT, Some(asks.into()), None, Purpose::Check));
        let condition = self.guesses.borrow_mut().looks.conditions.place_of(tests);
        self.look_later(Question::Holds(slot, condition), self.position(), ticket);
        Ok(self.guesses.borrow().slots[slot].value != 0)
    }
}
