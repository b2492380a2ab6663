//! Rust's values as the numbers of a spec's expressions.

use alloc::string::String;
use core::any::type_name;
use core::ops::RangeInclusive;

use super::text::{SpecText, short_name};
use crate::int::Forms;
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

/// A derived enum whose variants are nothing but their tags, or a struct that is one integer or a group of bit fields.
#[diagnostic::on_unimplemented(
    message = "a number cannot stand for the type `{Self}`",
    note = "derive `SniffBlock` for an enum without fields or a struct of plain bit fields, or add `as = u8` and convert"
)]
pub trait FromNumber: ToNumber + Sized {
    /// How many bits it has, if it is a group of bit fields.
    const BITS: Option<u32> = None;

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
            Error::new(ErrorKind::NoArm, 0, format_args!("no value of `{name}` has the number {number}"))
        })
    }
}

/// An integer type with several forms.
#[diagnostic::on_unimplemented(
    message = "`number` cannot take the type `{Self}`",
    note = "name a unit struct that derives `Number`, with a `#[sniff(form(...))]` for each form"
)]
pub trait Number: Sized {
    /// Its forms.
    const FORMS: Forms;

    /// Its declaration, as in a [`Template`](super::Template).
    const TEXT: &'static str;

    /// As in [`SniffBlock`](crate::SniffBlock).
    fn describe(text: &mut SpecText) -> String {
        let order = super::Under::Little;
        let (types, orders, numbers, lines) = Default::default();
        text.record::<Self>(&super::Template {
            text: Self::TEXT,
            order,
            chooses: false,
            types,
            orders,
            numbers,
            lines,
        })
    }
}

/// Where one field of a group lies in the group's number.
pub struct BitField {
    /// How many bits lie below it.
    pub shift: u32,
    /// How many it has.
    pub width: u32,
    /// Whether the highest is a sign.
    pub is_signed: bool,
}

impl BitField {
    /// Its value.
    #[inline]
    pub fn of(&self, group: i128) -> i128 {
        let (above, spare) = (group << (128 - self.shift - self.width), 128 - self.width);
        if self.is_signed { above >> spare } else { (above as u128 >> spare) as i128 }
    }

    /// Its bits of the group's number; or, if it cannot hold `value`, a number that fits no group.
    #[inline]
    pub fn holding(&self, value: i128) -> i128 {
        let bits = (value & ((1 << self.width) - 1)) << self.shift;
        if self.of(bits) == value { bits } else { -1 }
    }
}

/// A tag that is a constant of Rust, as a pattern for a subject of any type.
pub struct Tag<const N: i128>;

macro_rules! tags {
    ($($name:ident: $number:ty),*) => {
        impl<const N: i128> Tag<N> {$(
            /// Its value.
            pub const $name: $number = {
                assert!(N as $number as i128 == N, "a tag is out of the range of what picks the variant");
                N as $number
            };
        )*}
    };
}

tags!(U8: u8, U16: u16, U32: u32, U64: u64, U128: u128, I8: i8, I16: i16, I32: i32, I64: i64, I128: i128);

/// Whether just one of these has the tag.
pub const fn is_once_among(tag: i128, mut all: &[RangeInclusive<i128>]) -> bool {
    let mut count = 0;
    while let [first, rest @ ..] = all {
        (count, all) = (count + (*first.start() <= tag && tag <= *first.end()) as u32, rest);
    }
    count == 1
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
