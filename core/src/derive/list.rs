//! Lists of a user's type.

use alloc::vec::Vec;

use super::item::Item;
use super::{Filling, given};
use crate::error::Inside;
use crate::writer::LARGE_ITEM;
use crate::{Reader, Result, Writer};

/// No more is set aside for an item on the strength of its type alone.
const MOST_FOR_AN_ITEM: usize = 128;

/// The largest item that is gathered on the stack.
const LARGEST_PLAIN_ITEM: usize = 256;

/// How many items a list has.
#[derive(Clone, Copy, PartialEq)]
pub enum Count {
    /// This many, each of which may be empty.
    Free(usize),
    /// This many, each of which reads something, if only through `at`.
    Given(usize),
    /// As many as fill the region.
    ToEnd,
}

impl Count {
    #[inline]
    fn given(self) -> Option<usize> {
        match self {
            Self::Free(count) | Self::Given(count) => Some(count),
            Self::ToEnd => None,
        }
    }
}

// The `const` tests leave one call of an item's reader or writer, which the optimizer then inlines whatever its size.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn read<'a, T, I: Item<'a, T>>(
    reader: &mut Reader<'a, '_>,
    count: Count,
    kind: I,
) -> Result<Vec<T>> {
    if const { I::FACTS.plain && I::FACTS.least > 0 } {
        let count = count.given().unwrap_or_else(|| reader.remaining().div_ceil(I::FACTS.least));
        reader.expect(count.saturating_mul(I::FACTS.least));
        // Input that is cut short is read one by one, which finds the field that it ends in.
        if count <= reader.rest().len() / I::FACTS.least {
            return reader.plain_items(count, kind);
        }
    }
    reader.in_registers(|reader| {
        let (most, anywhere) = (count.given().unwrap_or(usize::MAX), count != Count::ToEnd);
        let mut list = reader.list(most, I::FACTS.least);
        while if anywhere { list.len() < most } else { reader.remaining() > 0 } {
            let index = list.len();
            reader.make_room(&mut list).inside("[]", [index])?;
            let before = reader.progress(anywhere);
            let pass = append(reader, &mut list, kind).and_then(|()| match count {
                _ if I::FACTS.least > 0 => Ok(()),
                Count::Free(_) => reader.free_iteration(),
                _ => reader.progressed(before, anywhere),
            });
            pass.inside("[]", [index])?;
        }
        Ok(list)
    })
}

/// Optimized on its own first, so that the bytes which one variant leaves unset are not carried over from the last item.
#[inline]
fn append<'a, T, I: Item<'a, T>>(reader: &mut Reader<'a, '_>, list: &mut Vec<T>, kind: I) -> Result<()> {
    let mut item = None;
    kind.read_to(reader, &mut item)?;
    Reader::fill_room(list, given(item));
    Ok(())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn write<'a, T, I: Item<'a, T>>(
    items: &[T],
    writer: &mut Writer,
    count: Count,
    kind: I,
) -> Result<()> {
    let each = if I::FACTS.plain { I::FACTS.room } else { I::FACTS.room.min(MOST_FOR_AN_ITEM) };
    writer.expect(items.len().saturating_mul(each).saturating_add(items.iter().map(I::varying_size).sum()));
    if const { I::FACTS.plain && matches!(I::FACTS.least, 1..=LARGEST_PLAIN_ITEM) } {
        write_plain::<T, I>(items, writer);
        return Ok(());
    }
    let anywhere = count != Count::ToEnd;
    #[allow(clippy::needless_range_loop, reason = "`enumerate` costs a register and a test for each item")]
    for index in 0..items.len() {
        let before = writer.progress(anywhere);
        kind.write(&items[index], writer).inside("[]", [index])?;
        if I::FACTS.least == 0 && !matches!(count, Count::Free(_)) {
            writer.progressed(before, anywhere).inside("[]", [index])?;
        }
    }
    Ok(())
}

/// As a parameter of its own function, `items` is known not to overlap the output, so it need not be copied first.
#[inline]
fn write_plain<'a, T, I: Item<'a, T>>(items: &[T], writer: &mut Writer) {
    if const { I::FACTS.least < LARGE_ITEM } {
        return writer
            .small_items(items, I::FACTS.least, |item, room| I::encode_to(item, &mut Filling(room)));
    }
    for item in items {
        let room = &mut [0; LARGEST_PLAIN_ITEM][..I::FACTS.least];
        I::encode_to(item, &mut Filling(room));
        writer.put(room);
    }
}
