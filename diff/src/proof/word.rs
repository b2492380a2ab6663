//! Integers as rows of conditions, one for each bit.

use std::rc::Rc;

use sniff_spec::ir::Range;

use super::logic::{Cond, Logic};

/// How many bits an unknown integer has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Width {
    pub bits: u8,
    pub signed: bool,
}

impl Width {
    pub const BOOL: Self = Self { bits: 1, signed: false };
    /// What is not an integer is known by a number, which equal values share.
    pub const HANDLE: Self = Self { bits: 32, signed: false };
    pub const OFFSET: Self = Self { bits: 64, signed: false };
    /// Wider than any integer of a spec.
    pub const ANY: Self = Self { bits: 130, signed: true };

    /// The narrowest that holds `range`.
    pub fn holding(range: Range) -> Self {
        let signed = range.min < 0;
        let magnitude = 128 - range.max.max(!range.min).max(1).leading_zeros();
        Self { bits: magnitude as u8 + u8::from(signed), signed }
    }

    /// The narrowest that holds both.
    pub fn hull(self, other: Self) -> Self {
        let signed = self.signed || other.signed;
        let bits = |width: Self| width.bits + u8::from(signed && !width.signed);
        Self { bits: bits(self).max(bits(other)), signed }
    }
}

/// An integer in two's complement, lowest bit first. Its last bit, the sign, repeats for ever.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Word(Rc<[Cond]>);

impl Word {
    pub fn new(bits: impl IntoIterator<Item = Cond>) -> Self {
        let mut bits: Vec<Cond> = bits.into_iter().collect();
        while matches!(bits[..], [.., before, last] if before == last) {
            bits.pop();
        }
        Self(bits.into())
    }

    pub fn constant(value: i128) -> Self {
        let Width { bits, .. } = Width::holding(Range::only(value));
        Self::new((0..=bits.min(127)).map(|place| Cond::constant(value >> place & 1 == 1)))
    }

    pub fn unknown(logic: &mut Logic, width: Width) -> Self {
        let sign = (!width.signed).then_some(Cond::FALSE);
        Self::new((0..width.bits).map(|_| logic.unknown()).chain(sign))
    }

    /// Its bits up to the sign.
    pub fn bits(&self) -> &[Cond] {
        &self.0
    }

    pub fn bit(&self, place: usize) -> Cond {
        self.0[place.min(self.0.len() - 1)]
    }

    /// Bounds on its value; none if it may not fit an `i128`.
    pub fn range(&self) -> Option<Range> {
        let (&sign, rest) = self.0.split_last().filter(|(_, rest)| rest.len() < 128)?;
        let negative = -1i128 << rest.len();
        let mut range = Range {
            min: if sign == Cond::FALSE { 0 } else { negative },
            max: if sign == Cond::TRUE { negative } else { 0 },
        };
        for (place, &bit) in rest.iter().enumerate() {
            range.min |= i128::from(bit == Cond::TRUE) << place;
            range.max |= i128::from(bit != Cond::FALSE) << place;
        }
        Some(range)
    }

    /// Combines two words bit by bit.
    pub fn zip(&self, other: &Self, mut combine: impl FnMut(Cond, Cond) -> Cond) -> Self {
        Self::new((0..self.0.len().max(other.0.len())).map(|i| combine(self.bit(i), other.bit(i))))
    }

    pub fn shifted_right(&self, by: usize) -> Self {
        Self::new(self.0[by.min(self.0.len() - 1)..].iter().copied())
    }

    pub fn shifted_left(&self, by: usize) -> Self {
        Self::new(std::iter::repeat_n(Cond::FALSE, by).chain(self.0.iter().copied()))
    }

    /// Where the two are equal. The diagram is small only if one is constant or both are narrow.
    pub fn equals(&self, other: &Self, logic: &mut Logic) -> Cond {
        (0..self.0.len().max(other.0.len())).fold(Cond::TRUE, |equal, place| {
            let differs = logic.xor(self.bit(place), other.bit(place));
            logic.without(equal, differs)
        })
    }

    /// Where it is less than `bound`.
    pub fn below(&self, bound: i128, logic: &mut Logic) -> Cond {
        let bound = Self::constant(bound);
        let sign = self.0.len().max(bound.0.len()) - 1;
        (0..=sign).fold(Cond::FALSE, |less, place| {
            let bit = self.bit(place);
            match (place == sign, bound.bit(place) == Cond::TRUE) {
                (false, true) => logic.choose(bit, less, Cond::TRUE),
                (false, false) => logic.without(less, bit),
                (true, true) => logic.and(bit, less),
                (true, false) => logic.or(bit, less),
            }
        })
    }

    /// Its least value where `cond`, which must be possible, holds. Values beyond `i128` count as its greatest.
    pub fn least(&self, mut cond: Cond, logic: &mut Logic) -> i128 {
        let sign = self.0.len() - 1;
        let mut value = 0i128;
        for place in (0..=sign).rev() {
            let (set, clear) = (logic.and(cond, self.0[place]), logic.without(cond, self.0[place]));
            let is_set = if place == sign { set.is_possible() } else { !clear.is_possible() };
            cond = if is_set { set } else { clear };
            let digit = if place == sign { -i128::from(is_set) } else { is_set.into() };
            value = value.saturating_mul(2).saturating_add(digit);
        }
        value
    }
}
