//! Integers that have several forms, as a spec's `number` declares them.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::{IntFormat, Miss, Order, Spelling};

/// A `number`. Generated code has it as a constant, and the interpreter builds it.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Forms {
    /// Its name, for messages.
    pub name: &'static str,
    /// The reader takes the first that matches.
    pub forms: &'static [Form],
}

/// Each is kept in one place, and the writer compares formats for every late value.
impl PartialEq for Forms {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self, other)
    }
}

/// One form. Its value is `offset` plus each piece times its weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    /// What is on the wire.
    pub words: &'static [Word],
    /// The heaviest first.
    pub pieces: &'static [Piece],
    /// See above.
    pub offset: i128,
    /// The least and the greatest value that it has.
    pub range: (i128, i128),
}

/// An integer on the wire, of at most 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    /// Its layout, which is no bit field.
    pub format: IntFormat,
    /// Whether it takes the byte order in force where the number is used.
    pub inherits: bool,
    /// The bits that are literal.
    pub mask: i128,
    /// What they are.
    pub literal: i128,
}

/// Some bits of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The word's place.
    pub word: usize,
    /// The place of the lowest.
    pub shift: u8,
    /// How many there are.
    pub bits: u8,
    /// The least and the greatest number that they may hold. They are signed if the least is negative.
    pub range: (i128, i128),
    /// Never 0.
    pub weight: i128,
}

impl Word {
    fn format(&self, big: bool) -> IntFormat {
        let order = match self.format.order {
            order if !self.inherits => order,
            Order::Forms(inner, _) => Order::Forms(inner, big),
            _ => Order::of(big),
        };
        IntFormat { order, ..self.format }
    }

    /// Its value at the start of `bytes`, if that matches, and its width.
    #[inline]
    fn read(&self, bytes: &[u8], big: bool) -> Result<(i128, usize), Miss> {
        let format = self.format(big);
        if let Order::Little | Order::Big = format.order {
            // A form that the bytes at hand rule out is no reason to ask for more.
            let [mask, literal] = [self.mask, self.literal].map(|bits| format.encode(bits));
            let mut there = bytes.iter().take(format.width()).zip(mask).zip(literal);
            if there.any(|((byte, mask), literal)| byte & mask != literal) {
                return Err(Miss::Invalid(format.width()));
            }
        }
        let (value, width) = format.read(bytes)?;
        if format.fits(value) && value & self.mask == self.literal {
            Ok((value, width))
        } else {
            Err(Miss::Invalid(width))
        }
    }
}

impl Form {
    /// Its one word, if that is the value as it stands. Most first forms are so, and need none of the arithmetic below.
    #[inline]
    fn plain(&self, big: bool) -> Option<IntFormat> {
        let ([word @ Word { mask: 0, .. }], [piece @ Piece { shift: 0, weight: 1, .. }], 0) =
            (self.words, self.pieces, self.offset)
        else {
            return None;
        };
        (piece.range.0 <= self.range.0 && self.range.1 <= piece.range.1).then(|| word.format(big))
    }

    #[inline]
    fn read(&self, bytes: &[u8], big: bool) -> Result<(i128, usize), Miss> {
        let Some(format) = self.plain(big) else { return self.read_pieces(bytes, big) };
        let (value, width) = format.read(bytes)?;
        Ok((within(value, self.range).filter(|_| format.fits(value)).ok_or(Miss::Invalid(width))?, width))
    }

    fn read_pieces(&self, bytes: &[u8], big: bool) -> Result<(i128, usize), Miss> {
        let (mut value, mut taken) = (self.offset, 0);
        for (place, word) in self.words.iter().enumerate() {
            let (raw, width) = word.read(&bytes[taken..], big).map_err(|miss| match miss {
                Miss::Short(wanted) => Miss::Short(taken + wanted),
                Miss::Invalid(width) => Miss::Invalid(taken + width),
            })?;
            taken += width;
            for piece in self.pieces.iter().filter(|piece| piece.word == place) {
                let format = IntFormat { bits: piece.bits, signed: piece.range.0 < 0, order: Order::Bits };
                let part = within(format.extend((raw >> piece.shift) as u128), piece.range);
                value += piece.weight * part.ok_or(Miss::Invalid(taken))?;
            }
        }
        Ok((within(value, self.range).ok_or(Miss::Invalid(taken))?, taken))
    }

    /// Appends `value`, with each word in the manner of its like in `old`.
    fn write(&self, value: i128, big: bool, mut old: &[u8], out: &mut Spelling) -> Option<()> {
        let lightest = |piece: &Piece| if piece.weight > 0 { piece.range.0 } else { piece.range.1 };
        let least = self.pieces.iter().fold(self.offset, |sum, piece| sum + lightest(piece) * piece.weight);
        let (mut rest, mut raws) =
            (within(value, self.range)? - least, SmallVec::<[i128; 4]>::from_elem(0, self.words.len()));
        for piece in self.pieces {
            let steps = (rest / piece.weight.abs()).clamp(0, piece.range.1 - piece.range.0);
            rest -= steps * piece.weight.abs();
            let part = lightest(piece) + steps * piece.weight.signum();
            raws[piece.word] |= (part & ((1 << piece.bits) - 1)) << piece.shift;
        }
        for (word, raw) in self.words.iter().zip(raws) {
            let format = word.format(big);
            let (raw, like) = (
                format.extend((raw | word.literal) as u128),
                word.read(old, big).map_or(0, |(_, width)| width),
            );
            format.spell(raw, &old[..like], out).then_some(())?;
            old = &old[like..];
        }
        Some(())
    }
}

fn within(value: i128, (min, max): (i128, i128)) -> Option<i128> {
    (min..=max).contains(&value).then_some(value)
}

impl Forms {
    /// The place of the form at the start of `bytes`, its value and its width.
    #[inline]
    pub(crate) fn read(&self, bytes: &[u8], big: bool) -> Result<(usize, i128, usize), Miss> {
        let mut furthest = 0;
        for (place, form) in self.forms.iter().enumerate() {
            match form.read(bytes, big) {
                Ok((value, width)) => return Ok((place, value, width)),
                Err(Miss::Invalid(width)) => furthest = width.max(furthest),
                Err(short) => return Err(short),
            }
        }
        Err(Miss::Invalid(furthest))
    }

    /// Appends `value` in the form at this place, if it can, whatever that reads back as.
    pub fn write_in(&self, place: usize, value: i128, big: bool, out: &mut Vec<u8>) {
        let mut spelling = Spelling::new();
        self.forms[place].write(value, big, &[], &mut spelling);
        out.extend_from_slice(&spelling);
    }

    /// Whether these bytes, which are `value` in the first form, are those that `write` makes of it.
    #[inline]
    pub(crate) fn is_fresh(&self, value: i128, big: bool, bytes: &[u8]) -> bool {
        if let Some(IntFormat { order: Order::Digits(digits), .. }) = self.forms[0].plain(big) {
            return digits.is_fresh(bytes);
        }
        let mut fresh = Spelling::new();
        self.write(value, big, &[], &mut fresh) && *fresh == *bytes
    }

    /// Appends `value` in the form of the number `old` if that holds it, or else in the first that does.
    ///
    /// A form holds only what reads back from it, rather than as an earlier one. False if none does.
    #[inline]
    pub(crate) fn write(&self, value: i128, big: bool, old: &[u8], out: &mut Spelling) -> bool {
        let first = self.forms.first().filter(|first| old.is_empty() && within(value, first.range).is_some());
        first.and_then(|first| first.plain(big)).is_some_and(|format| format.spell(value, &[], out))
            || self.write_any(value, big, old, out)
    }

    fn write_any(&self, value: i128, big: bool, old: &[u8], out: &mut Spelling) -> bool {
        let (start, kept) = (out.len(), self.read(old, big).ok().map(|(place, ..)| (place, old)));
        kept.into_iter().chain((0..self.forms.len()).map(|place| (place, &[][..]))).any(|(place, old)| {
            let holds = self.forms[place].write(value, big, old, out).is_some()
                && self.read(&out[start..], big).ok() == Some((place, value, out.len() - start));
            if !holds {
                out.truncate(start);
            }
            holds
        })
    }
}
