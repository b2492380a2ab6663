//! Between the values of the wire and the types of a user's fields.
//!
//! The errors here have no offset yet: `converted` gives them one.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::type_name;
use core::fmt::Display;

use super::text::short_name;
use crate::error::Inside;
use crate::{Chars, Error, ErrorKind, Result, Writer};

/// A type that keeps the bytes or the text `W`.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot keep the spec's `{W}`")]
pub trait Keep<W>: Sized {
    /// The same content.
    fn keep(wire: W) -> Result<Self>;
}

macro_rules! keep {
    ($($wire:ty => $($kept:ty),*: $make:expr;)*) => {$($(
        impl<'a> Keep<$wire> for $kept {
            #[inline]
            fn keep(wire: $wire) -> Result<Self> {
                ($make)(wire)
            }
        }
    )*)*};
}

keep! {
    Cow<'a, str> => Cow<'a, str>: Ok;
    Cow<'a, [u8]> => Cow<'a, [u8]>: Ok;
    Cow<'a, str> => String, Box<str>: |text: Cow<'a, str>| Ok(text.into());
    Cow<'a, [u8]> => Vec<u8>, Box<[u8]>, Chars<'a>: |bytes: Cow<'a, [u8]>| Ok(bytes.into());
    Cow<'a, str> => &'a str: borrowed;
    Cow<'a, [u8]> => &'a [u8]: borrowed;
    Chars<'a> => Chars<'a>, Cow<'a, [u8]>, Vec<u8>, Box<[u8]>, &'a [u8]: |text: Chars<'a>| Keep::keep(text.0);
}

impl<const N: usize> Keep<Cow<'_, [u8]>> for [u8; N] {
    #[inline]
    fn keep(wire: Cow<'_, [u8]>) -> Result<Self> {
        Self::try_from(&*wire).map_err(|_| wrong_length(N, wire.len()))
    }
}

impl<const N: usize> Keep<Cow<'_, [u8]>> for Box<[u8; N]> {
    #[inline]
    fn keep(wire: Cow<'_, [u8]>) -> Result<Self> {
        boxed_array(wire.into_owned())
    }
}

#[inline]
fn borrowed<T: alloc::borrow::ToOwned + ?Sized>(wire: Cow<'_, T>) -> Result<&T> {
    let problem =
        "a reference needs input that outlives it, and this is decoded or from a reader; use a `Cow`";
    if let Cow::Borrowed(kept) = wire { Ok(kept) } else { Err(Error::new(ErrorKind::Invalid, 0, problem)) }
}

/// A user's type that stands for the wire's `W`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not convert to and from `{W}`",
    label = "on the wire, this field is `{W}`",
    note = "implement `Clone`, and `From` or `TryFrom` both ways, with errors that are `Display`"
)]
pub trait Represents<W>: Sized {
    /// The value that was read.
    fn from_wire(wire: W) -> Result<Self>;

    /// The value to write.
    fn to_wire(&self) -> Result<W>;
}

#[diagnostic::do_not_recommend]
impl<T, W> Represents<W> for T
where
    T: Clone + TryFrom<W, Error: Display>,
    W: TryFrom<T, Error: Display>,
{
    #[inline]
    fn from_wire(wire: W) -> Result<Self> {
        T::try_from(wire).map_err(|cause| unconverted(ErrorKind::Invalid, type_name::<T>(), &cause))
    }

    #[inline]
    fn to_wire(&self) -> Result<W> {
        W::try_from(self.clone())
            .map_err(|cause| unconverted(ErrorKind::OutOfRange, type_name::<W>(), &cause))
    }
}

#[cold]
#[inline]
fn unconverted(kind: ErrorKind, wanted: &str, cause: &dyn Display) -> Error {
    Error::new(kind, 0, format_args!("the value makes no `{}`: {cause}", short_name(wanted)))
}

#[cold]
fn wrong_length(wanted: usize, found: usize) -> Error {
    Error::new(ErrorKind::Inconsistent, 0, format_args!("wanted {wanted} elements, found {found}"))
}

/// What `convert` makes of each item.
#[inline]
pub fn each<I: IntoIterator, T>(items: I, mut convert: impl FnMut(I::Item) -> Result<T>) -> Result<Vec<T>> {
    let items = items.into_iter();
    let mut all = Vec::with_capacity(items.size_hint().0);
    for (index, item) in items.enumerate() {
        all.push(convert(item).inside("[]", [index])?);
    }
    Ok(all)
}

/// A list as an array.
#[inline]
pub fn array<T, const N: usize>(items: Vec<T>) -> Result<[T; N]> {
    items.try_into().map_err(|items: Vec<T>| wrong_length(N, items.len()))
}

/// A list as an array that never passes through the stack.
#[inline]
pub fn boxed_array<T, const N: usize>(items: Vec<T>) -> Result<Box<[T; N]>> {
    items.try_into().map_err(|items: Vec<T>| wrong_length(N, items.len()))
}

/// Where a field starts.
#[derive(Clone, Copy)]
pub struct FieldStart {
    pub(crate) offset: u64,
    pub(crate) packed_at: Option<u64>,
}

impl FieldStart {
    /// Converts the field's value.
    #[inline(always)]
    pub fn converted<T>(self, convert: impl FnOnce() -> Result<T>) -> Result<T> {
        convert().map_err(|error| {
            Error::new(error.kind(), self.offset, error.message())
                .packed(self.packed_at)
                .inside(error.path(), &[])
        })
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// Converts the value of a field.
    #[inline(always)]
    pub fn converted<T>(&self, convert: impl FnOnce() -> Result<T>) -> Result<T> {
        convert().map_err(|error| self.error(error.kind(), error.message()).inside(error.path(), &[]))
    }
}
