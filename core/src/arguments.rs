//! Making the context of a user's type from the arguments that a spec gives it.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use crate::ops::{self, Fault};
use crate::{Chars, ErrorKind};

/// A context that can be made from the tuple `A`. Integers arrive as `i128`, floats as `f64`, text as `&str`
/// and bytes as `&[u8]`.
#[diagnostic::on_unimplemented(message = "the spec's arguments `{A}` do not make the context `{Self}`")]
pub trait FromArguments<A>: Sized {
    /// The context, unless an integer is out of its range.
    fn from_arguments(arguments: A) -> Result<Self, Fault>;
}

macro_rules! single {
    ($($($context:ty),*: $argument:ty => $make:expr;)*) => {$($(
        impl FromArguments<($argument,)> for $context {
            #[inline]
            fn from_arguments((argument,): ($argument,)) -> Result<Self, Fault> {
                ($make)(argument)
            }
        }
    )*)*};
}

single! {
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize: i128 => ops::fit;
    u128: u128 => Ok;
    bool: bool => Ok;
    bool: i128 => |number| Ok(number != 0);
    f64: f64 => Ok;
    f32: f64 => |float| Ok(float as f32);
    String: &str => |text| Ok(String::from(text));
    Cow<'_, str>: &str => |text| Ok(String::from(text).into());
    Vec<u8>: &[u8] => |bytes| Ok(Vec::from(bytes));
    Cow<'_, [u8]>, Chars<'_>: &[u8] => |bytes| Ok(Vec::from(bytes).into());
}

impl<const N: usize> FromArguments<(&[u8],)> for [u8; N] {
    #[inline]
    fn from_arguments((bytes,): (&[u8],)) -> Result<Self, Fault> {
        bytes.try_into().map_err(|_| Fault::Said(ErrorKind::Arithmetic, "an argument has the wrong length"))
    }
}

macro_rules! tuples {
    ($(($($context:ident $argument:ident $index:tt),*))*) => {$(
        impl<$($argument, $context: FromArguments<($argument,)>),*> FromArguments<($($argument,)*)>
            for ($($context,)*)
        {
            #[inline]
            fn from_arguments(arguments: ($($argument,)*)) -> Result<Self, Fault> {
                Ok(($($context::from_arguments((arguments.$index,))?,)*))
            }
        }
    )*};
}

tuples! {
    (C0 A0 0)
    (C0 A0 0, C1 A1 1)
    (C0 A0 0, C1 A1 1, C2 A2 2)
    (C0 A0 0, C1 A1 1, C2 A2 2, C3 A3 3)
    (C0 A0 0, C1 A1 1, C2 A2 2, C3 A3 3, C4 A4 4)
    (C0 A0 0, C1 A1 1, C2 A2 2, C3 A3 3, C4 A4 4, C5 A5 5)
    (C0 A0 0, C1 A1 1, C2 A2 2, C3 A3 3, C4 A4 4, C5 A5 5, C6 A6 6)
    (C0 A0 0, C1 A1 1, C2 A2 2, C3 A3 3, C4 A4 4, C5 A5 5, C6 A6 6, C7 A7 7)
}
