//! The items of a list, in whichever form it is kept.

mod paged;

use std::ops::Range;
use std::rc::Rc;

pub(crate) use self::paged::Content;
pub use self::paged::Paged;
use crate::Value;
use crate::numbers::NumberFormat;

/// How many of [`Value::Numbers`] become values at a time.
const NUMBERS_AT_ONCE: usize = 4096;

/// A cell's list of so many integers or `bool`s is kept as bytes from then on.
const PACKED_FROM: usize = 256;

impl Value {
    /// A list.
    pub fn list(items: Vec<Value>) -> Self {
        Self::List(Rc::new(items))
    }

    /// Whether it is a list, in any form.
    #[inline]
    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::Numbers(..) | Self::Paged(_))
    }

    /// The items of a [`Value::List`], or else none. [`elements`](Self::elements) takes the other forms too.
    #[inline]
    pub fn items(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// How many items a list has.
    #[inline]
    pub fn count(&self) -> usize {
        match self {
            Self::Numbers(format, bytes) => bytes.len() / format.width(),
            Self::Paged(paged) => paged.count(),
            _ => self.items().len(),
        }
    }

    /// One of them, or absent.
    pub fn item(&self, index: usize) -> Value {
        match self {
            Self::Numbers(format, bytes) => {
                bytes.chunks(format.width()).nth(index).map(|number| format.decode(number))
            }
            Self::Paged(paged) => paged.item(index),
            _ => self.items().get(index).cloned(),
        }
        .unwrap_or_default()
    }

    /// All of them, some at a time.
    pub(crate) fn pages(&self) -> impl Iterator<Item = Rc<Vec<Value>>> {
        let (whole, paged) = match self {
            Self::List(items) => (Some(items.clone()), None),
            _ => (None, self.paged()),
        };
        let pages =
            paged.into_iter().flat_map(|paged| (0..paged.pages.len()).map(move |at| paged.pages[at].load()));
        whole.into_iter().chain(pages)
    }

    /// The items of a list one by one, or bytes as numbers.
    pub fn elements(&self) -> impl Iterator<Item = Value> {
        let bytes = if let Self::Bytes(bytes) = self { &**bytes } else { &[] };
        let (numbers, pages) = match self {
            Self::Numbers(format, bytes) => (Some(format.decode_all(bytes)), None),
            _ => (None, Some(self.pages())),
        };
        let items =
            pages.into_iter().flatten().flat_map(|page| (0..page.len()).map(move |at| page[at].clone()));
        items.chain(numbers.into_iter().flatten()).chain(bytes.iter().map(|&byte| Value::int(byte.into())))
    }

    /// The pages of a list that does not hold a value for each item.
    fn paged(&self) -> Option<Rc<Paged>> {
        match self {
            Self::Paged(paged) => Some(paged.clone()),
            Self::Numbers(format, bytes) => {
                let page = |part| Content::Held(Self::Numbers(*format, bytes.share(part)));
                Some(Rc::new(Paged::of(bytes.chunks(NUMBERS_AT_ONCE * format.width()).map(page))))
            }
            _ => None,
        }
    }

    /// All the items of a list as values, to change. Anything else becomes an empty list first.
    pub fn items_mut(&mut self) -> &mut Vec<Value> {
        match self {
            Self::List(items) => Rc::make_mut(items),
            _ => {
                *self = Self::list(if self.is_list() { self.elements().collect() } else { Vec::new() });
                self.items_mut()
            }
        }
    }

    /// Adds an item to the list of a cell, by calling one of the two.
    pub(crate) fn push_with<C, E>(
        &mut self,
        item: Value,
        context: &mut C,
        push: fn(&mut C, &mut Vec<Value>, Value) -> Result<(), E>,
        push_byte: fn(&mut C, &mut Vec<u8>, u8) -> Result<(), E>,
    ) -> Result<(), E> {
        let wants_format = match self {
            Self::Numbers(format, _) => format.encode(&item).is_none(),
            _ => self.count() == PACKED_FROM,
        };
        if wants_format && let Some(format) = NumberFormat::fitting(self.elements().chain([item.clone()])) {
            let mut bytes = Vec::new();
            let mut all = self.elements().flat_map(|item| format.encode(&item)).flatten();
            all.try_for_each(|byte| push_byte(context, &mut bytes, byte))?;
            drop(all);
            *self = Self::Numbers(format, bytes.into());
        }
        if let Self::Numbers(format, bytes) = self
            && let Some(mut encoded) = format.encode(&item)
        {
            let bytes = bytes.to_mut();
            return encoded.try_for_each(|byte| push_byte(context, bytes, byte));
        }
        push(context, self.items_mut(), item)
    }

    /// Lets `change` change the items around `index`, which may be one past the last. It is told where among them
    /// that item is. Only those are held from then on.
    pub(crate) fn change_around<T>(
        &mut self,
        index: usize,
        change: impl FnOnce(&mut Vec<Value>, usize) -> T,
    ) -> T {
        if let Some(paged) =
            self.paged().filter(|_| matches!(self, Self::Numbers(..)) && self.count() > NUMBERS_AT_ONCE)
        {
            *self = Self::Paged(paged);
        }
        match self {
            Self::Paged(paged) => Rc::make_mut(paged).change_around(index, change),
            _ => change(self.items_mut(), index),
        }
    }

    /// Lets `change` change each item. Those that it leaves equal are not held for that.
    pub(crate) fn change_each<E>(
        &mut self,
        mut change: impl FnMut(usize, &mut Value) -> Result<(), E>,
    ) -> Result<(), E> {
        match self {
            Self::Paged(paged) => Rc::make_mut(paged).change_each(change),
            _ => self.items_mut().iter_mut().enumerate().try_for_each(|(index, item)| change(index, item)),
        }
    }
}

/// How many items of two lists are equal, from the start of these ranges or else from their end.
pub(crate) fn equal_run(lists: [&Value; 2], ranges: [Range<usize>; 2], from_start: bool) -> usize {
    let (most, mut run) = (ranges[0].len().min(ranges[1].len()), 0);
    while run < most {
        let [a, b] =
            ranges.each_ref().map(|range| if from_start { range.start + run } else { range.end - 1 - run });
        let known = match lists {
            [Value::Paged(old), Value::Paged(new)] => old.same_page(a, new, b, from_start),
            _ => None,
        };
        match known {
            Some(count) => run += count,
            None if lists[0].item(a) == lists[1].item(b) => run += 1,
            None => break,
        }
    }
    run.min(most)
}
