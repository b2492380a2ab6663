//! Rust's values as the numbers of a spec's expressions.

use core::any::type_name;

use super::text::short_name;
use crate::{Error, ErrorKind, Result};

/// What an expression can use of a constant, or of a field of a user's type.
#[diagnostic::on_unimplemented(
    message = "an expression cannot use the type `{Self}`",
    label = "this is no number",
    note = "use an integer, a `bool`, or an enum that derives `SniffBlock` and has a number for each variant"
)]
pub trait ToNumber {
    /// The number; for an enum, its tag.
    fn to_number(&self) -> i128;
}

/// A derived enum whose variants are nothing but their tags.
#[diagnostic::on_unimplemented(
    message = "a number cannot stand for the type `{Self}`",
    note = "derive `SniffBlock` for an enum without fields, or add `as = u8` and convert"
)]
pub trait FromNumber: ToNumber + Sized {
    /// The variant with this tag.
    fn from_number(number: i128) -> Option<Self>;

    /// Its tag.
    #[inline]
    fn to_bits(&self) -> i128 {
        self.to_number()
    }

    /// As `from_number`, with an error that has no offset yet.
    #[inline]
    fn from_bits(number: impl Into<i128>) -> Result<Self> {
        let number = number.into();
        Self::from_number(number).ok_or_else(|| {
            let name = short_name(type_name::<Self>());
            Error::new(ErrorKind::NoArm, 0, format_args!("no variant of `{name}` has the tag {number}"))
        })
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl ToNumber for $number {
            #[inline]
            fn to_number(&self) -> i128 {
                *self as i128
            }
        }
    )*};
}

numbers!(bool, char, u8, u16, u32, u64, usize, i8, i16, i32, i64, i128, isize);

/// As in a spec, a field that was not read counts as 0.
#[diagnostic::do_not_recommend]
impl<T: ToNumber> ToNumber for Option<T> {
    #[inline]
    fn to_number(&self) -> i128 {
        self.as_ref().map_or(0, T::to_number)
    }
}
