//! What only derived code needs.
//!
//! A derive sees one type at a time. What generated code knows of the records in a record, it asks of their
//! [`Facts`], which the compiler folds.

mod argument;
mod convert;
mod initial;
mod item;
pub(crate) mod list;
mod needs;
mod number;
mod text;

pub use argument::Argument;
pub use convert::{FieldStart, Keep, Represents, array, boxed_array, each};
pub use initial::{ByDefault, WithoutDefault, initial_of};
pub(crate) use item::{Alone, Item};
pub use list::Count;
pub use needs::{Home, Needs, Ordering};
pub use number::{BitField, FromNumber, Number, Tag, ToNumber, is_once_among};
pub use text::{SpecText, Template, Under, spec_of};

use core::any::type_name;

use crate::conform::Changes;
pub use crate::writer::Filling;
use crate::{ErrorKind, Reader, Result, SniffBlock, Writer};

/// What is known of a type's values before any is read.
#[derive(Clone, Copy)]
pub struct Facts {
    /// The least bytes that one takes.
    pub(crate) least: usize,
    /// The bytes that one takes with its longest branches, and nothing in its lists.
    pub room: usize,
    /// Whether one always takes the least, and any bytes make one.
    plain: bool,
    /// Whether only reading shows if it places regions.
    may_place: bool,
    /// The block of a spec that it is held to.
    block: &'static str,
}

impl Facts {
    /// Those of a type that is not derived.
    pub const UNKNOWN: Self = Self { least: 0, room: 0, plain: false, may_place: false, block: "" };

    /// Those of a type whose derive has failed, which may stand for any block so as to cause no second error.
    pub const BROKEN: Self = Self { block: "?", ..Self::UNKNOWN };

    /// Those of a number.
    pub const fn number(size: usize) -> Self {
        Self::new(size, size, true, false, "")
    }

    /// Those of a derived type, without the types in it.
    pub const fn new(least: usize, room: usize, plain: bool, may_place: bool, block: &'static str) -> Self {
        Self { least, room, plain, may_place, block }
    }

    /// With a field that is always there.
    #[must_use]
    pub const fn and(self, field: Self) -> Self {
        let (least, room) = (self.least.saturating_add(field.least), self.room.saturating_add(field.room));
        Self { least, room, plain: self.plain && field.plain, ..self }
    }

    /// Whether the type may stand for `block`. One that is held to nothing may if it `has_its_name`, as a
    /// generated type does.
    pub const fn stand_for(self, block: &str, has_its_name: bool) -> bool {
        let (own, wanted) = (self.block.as_bytes(), block.as_bytes());
        let mut same = 0;
        while same < own.len() && same < wanted.len() && own[same] == wanted[same] {
            same += 1;
        }
        matches!(own, b"?") || same == own.len() && (same == wanted.len() || own.is_empty() && has_its_name)
    }
}

/// A derived type whose context has references, which `SniffBlock::Context` cannot have. Its own methods lend these the
/// parts of that.
#[diagnostic::on_unimplemented(
    message = "`{Self}` takes no reference as context",
    note = "give it one, as in `#[sniff(context(names: &Names))]`, or pass a number"
)]
pub trait Borrows<'a, 'c>: SniffBlock<'a> {
    /// The context, as its attribute has it.
    type Given;

    /// As `read_to` in [`SniffBlock`].
    fn read_given(reader: &mut Reader<'a, '_>, context: &Self::Given, value: &mut Option<Self>)
    -> Result<()>;

    /// As `write`.
    fn write_given(&self, writer: &mut Writer, context: &Self::Given) -> Result<()>;

    /// As `conform_in`.
    fn conform_given(&mut self, _changes: &mut Changes, _context: &Self::Given) -> Result<()> {
        Ok(())
    }
}

/// A derived type's `read`, which rests on its `read_to`.
#[inline]
pub fn read<'a, T: SniffBlock<'a>>(reader: &mut Reader<'a, '_>, context: &T::Context) -> Result<T> {
    let mut value = None;
    T::read_to(reader, context, &mut value)?;
    Ok(given(value))
}

/// The value that `read_to` has given.
#[inline]
pub fn given<T>(value: Option<T>) -> T {
    let Some(value) = value else { unreachable!("`read_to` gives a value unless it fails") };
    value
}

/// Ends the input that was read as `value`.
#[inline]
pub(crate) fn finish<'a, T: SniffBlock<'a>>(reader: &mut Reader<'a, '_>, value: &mut T) -> Result<()> {
    let () = T::AS_A_FILE;
    match value.gaps_mut() {
        _ if T::FACTS.may_place && !reader.has_placed() => reader.finish(None),
        None if T::FACTS.may_place => drop_gaps(reader, T::ALL_NEEDS, type_name::<T>()),
        gaps => reader.finish(gaps),
    }
}

/// The same after the last byte that was read, whose offset it returns.
#[inline]
pub(crate) fn finish_prefix<'a, T: SniffBlock<'a>>(
    reader: &mut Reader<'a, '_>,
    value: &mut T,
) -> Result<usize> {
    let () = T::AS_A_FILE;
    let gaps = value.gaps_mut().filter(|_| reader.has_placed() || !T::FACTS.may_place);
    if gaps.is_none() && reader.has_placed() {
        drop_gaps(reader, T::ALL_NEEDS, type_name::<T>())?;
    }
    Ok(reader.finish_prefix(gaps))
}

/// Refuses a file whose gaps have no place, where the type that places regions lies too deep for the build to see.
fn drop_gaps(reader: &Reader<'_, '_>, needs: Needs, name: &str) -> Result<()> {
    if needs.lossy {
        return Ok(());
    }
    let name = text::short_name(name);
    let message = format_args!(
        "`{name}` would drop the bytes between the regions in it; give it a `#[sniff(layout)]` field, or mark it \
         `#[sniff(lossy)]`"
    );
    Err(reader.error(ErrorKind::Trailing, message))
}
