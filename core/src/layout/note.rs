//! What one run of one statement leaves in a layout.

use alloc::boxed::Box;
use alloc::vec::Vec;

/// A note: numbers, each within `i64` or `u64`, and bytes. It may come from edited JSON, so nothing in it is trusted.
#[derive(Clone, Copy)]
pub struct Note<'l>(pub(super) View<'l>);

#[derive(Clone, Copy)]
pub(super) enum View<'l> {
    Number(u64),
    Pair(u64),
    Other(&'l Content),
}

/// A note as it is kept. The usual ones, a guess, a place or a few odd digits, cost no allocation.
#[derive(Clone)]
pub(crate) enum Content {
    Number(u64),
    /// Two numbers of 32 bits, the first in the low half.
    Pair(u64),
    Bytes(u8, [u8; 14]),
    Whole(Box<Whole>),
}

#[derive(Clone)]
pub(crate) struct Whole {
    numbers: Vec<i128>,
    bytes: Vec<u8>,
    /// The codec that has decoded the bytes, and what they gave. It only saves time, so no dump has it.
    pub(super) plain: Option<(&'static str, Vec<u8>)>,
}

/// Whose a note is. Layouts are sorted by it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    /// If it belongs to an item that has no layout of its own: the number of that list, from 1.
    pub(crate) list: u32,
    /// The index that the item had.
    pub(crate) item: u32,
    /// The statement's number in its struct.
    pub(crate) site: u32,
    /// Which run of the statement in that struct or item, from 0.
    pub(crate) nth: u32,
}

impl Key {
    #[inline]
    pub(super) fn of(site: u32, nth: u32) -> Self {
        Self { site, nth, ..Self::default() }
    }
}

#[derive(Clone)]
pub(crate) struct Row {
    pub(crate) key: Key,
    pub(crate) content: Content,
}

impl Content {
    #[inline(always)]
    pub(crate) fn new(numbers: &[i128], bytes: &[u8]) -> Self {
        match (numbers, bytes) {
            (&[number], []) if number >> 64 == 0 => Self::Number(number as u64),
            (&[first, second], []) if (first | second) >> 32 == 0 => {
                Self::Pair((first | second << 32) as u64)
            }
            _ => Self::copy_of(numbers, bytes),
        }
    }

    fn copy_of(numbers: &[i128], bytes: &[u8]) -> Self {
        let mut few = [0; _];
        match few.get_mut(..bytes.len()).filter(|_| numbers.is_empty()) {
            Some(room) => room.copy_from_slice(bytes),
            None => return Self::whole(numbers.to_vec(), bytes.to_vec()),
        }
        Self::Bytes(bytes.len() as u8, few)
    }

    /// As `new`, without a copy of what is long.
    pub(crate) fn owned(numbers: Vec<i128>, bytes: Vec<u8>) -> Self {
        let is_short = numbers.len() <= 2 && bytes.len() < size_of::<Self>();
        if is_short { Self::new(&numbers, &bytes) } else { Self::whole(numbers, bytes) }
    }

    fn whole(numbers: Vec<i128>, bytes: Vec<u8>) -> Self {
        Self::Whole(Box::new(Whole { numbers, bytes, plain: None }))
    }

    #[inline]
    pub(crate) fn note(&self) -> Note<'_> {
        Note(match *self {
            Self::Number(number) => View::Number(number),
            Self::Pair(both) => View::Pair(both),
            _ => View::Other(self),
        })
    }
}

impl<'l> Note<'l> {
    #[inline]
    fn whole(self) -> Option<&'l Whole> {
        if let View::Other(Content::Whole(whole)) = self.0 { Some(whole) } else { None }
    }

    #[inline]
    fn get(self, index: usize) -> Option<i128> {
        match (self.0, index) {
            (View::Number(number), 0) => Some(number.into()),
            (View::Pair(both), 0 | 1) => Some(((both >> (32 * index)) as u32).into()),
            _ => self.whole()?.numbers.get(index).copied(),
        }
    }

    pub(crate) fn numbers(self) -> impl Iterator<Item = i128> + Clone {
        (0..).map_while(move |index| self.get(index))
    }

    #[inline]
    pub(crate) fn number(self) -> Option<i128> {
        self.get(0)
    }

    #[inline]
    pub(crate) fn size(self, index: usize) -> Option<usize> {
        usize::try_from(self.get(index)?).ok()
    }

    #[inline]
    pub(crate) fn bytes(self) -> &'l [u8] {
        match self.0 {
            View::Other(Content::Bytes(length, few)) => &few[..usize::from(*length)],
            _ => self.whole().map_or(&[], |whole| &whole.bytes),
        }
    }

    /// What this codec decodes its bytes to, if that is known.
    pub(crate) fn plain(self, codec: &str) -> Option<&'l [u8]> {
        self.whole()?.plain.as_ref().filter(|(own, _)| *own == codec).map(|(_, plain)| &plain[..])
    }
}
