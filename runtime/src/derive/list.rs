//! Lists of a user's type.

use alloc::vec::Vec;

use super::{Facts, Filling, given};
use crate::error::Inside;
use crate::writer::LARGEST_PLAIN_ITEM;
use crate::{Reader, Result, Writer};

/// No more is set aside for an item on the strength of its type alone.
const MOST_FOR_AN_ITEM: usize = 128;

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

/// Reads items of a type with these `facts`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read_list<'a, T>(
    reader: &mut Reader<'a, '_>,
    count: Count,
    facts: Facts,
    read: impl Fn(&mut Reader<'a, '_>, &mut Option<T>) -> Result<()>,
) -> Result<Vec<T>> {
    if facts.plain && facts.least > 0 {
        let count = count.given().unwrap_or(reader.remaining().div_ceil(facts.least));
        // Input that is cut short is read one by one, which finds the field that it ends in.
        if count <= reader.remaining() / facts.least {
            return reader.plain_items(count, facts.least, read);
        }
    }
    reader.in_registers(|reader| {
        let (most, anywhere) = (count.given().unwrap_or(usize::MAX), count != Count::ToEnd);
        let mut list = reader.list(most, facts.least);
        while if anywhere { list.len() < most } else { reader.remaining() > 0 } {
            reader.make_room(&mut list).inside("[]", [list.len()])?;
            let (mut item, before) = (None, reader.progress(anywhere));
            let pass = read(reader, &mut item).and_then(|()| match count {
                _ if facts.least > 0 => Ok(()),
                Count::Free(_) => reader.free_pass(),
                _ => reader.progressed(before, anywhere),
            });
            pass.inside("[]", [list.len()])?;
            list.push(given(item));
        }
        Ok(list)
    })
}

/// Writes them. The number in `count` is not looked at.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn write_list<T>(
    items: &[T],
    writer: &mut Writer,
    count: Count,
    facts: Facts,
    varying_size: impl Fn(&T) -> usize,
    encode: impl Fn(&T, &mut Filling<'_>),
    write: impl Fn(&T, &mut Writer) -> Result<()>,
) -> Result<()> {
    if facts.plain && (1..=LARGEST_PLAIN_ITEM).contains(&facts.least) {
        writer.plain_items(items, facts.least, encode);
        return Ok(());
    }
    let each = if facts.plain { facts.room } else { facts.room.min(MOST_FOR_AN_ITEM) };
    writer.expect(items.len().saturating_mul(each).saturating_add(items.iter().map(varying_size).sum()));
    let anywhere = count != Count::ToEnd;
    #[allow(clippy::needless_range_loop, reason = "`enumerate` costs a register and a test for each item")]
    for index in 0..items.len() {
        let before = writer.progress(anywhere);
        write(&items[index], writer).inside("[]", [index])?;
        if facts.least == 0 && !matches!(count, Count::Free(_)) {
            writer.progressed(before, anywhere).inside("[]", [index])?;
        }
    }
    Ok(())
}
