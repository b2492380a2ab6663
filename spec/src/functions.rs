//! The built-in functions and codecs whose arguments have fixed types. The runtime has each under its name.

use crate::ir::{Encoding, Prim, Type};

/// What an argument or a result is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// An integer, as an `i128`.
    Int,
    /// An `f64`.
    Float,
    /// A `bool`.
    Bool,
    /// Unicode text.
    Text,
    /// Bytes, or text as its UTF-8.
    Bytes,
    /// A list of integers.
    Ints,
    /// A text constant that [`encodings::canonical`](crate::encodings::canonical) has returned.
    Encoding,
}

/// A function, or a codec, whose result is then bytes.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// Its name.
    pub name: &'static str,
    /// What it takes.
    pub parameters: &'static [Sort],
    /// What it gives.
    pub result: Sort,
}

macro_rules! signatures {
    ($($name:ident($($parameter:ident),*) -> $result:ident,)*) => {
        &[$(Signature { name: stringify!($name), parameters: &[$(Sort::$parameter),*], result: Sort::$result },)*]
    };
}

/// The functions.
pub const FUNCTIONS: &[Signature] = signatures! {
    floor_div(Int, Int) -> Int,
    floor_mod(Int, Int) -> Int,
    trunc(Float) -> Int,
    to_text(Int) -> Text,
    parse_int(Text, Int) -> Int,
    is_int(Text, Int) -> Bool,
    concat(Text, Text) -> Text,
    char_count(Text) -> Int,
    reverse(Text) -> Text,
    substring(Text, Int, Int) -> Text,
    compare(Bytes, Bytes) -> Int,
    decode(Bytes, Encoding) -> Text,
    to_bytes(Ints) -> Bytes,
};

/// The codecs.
pub const TRANSFORMS: &[Signature] = signatures! {
    xor(Bytes) -> Bytes,
    given(Bytes) -> Bytes,
    rotate_left(Int) -> Bytes,
    charset(Encoding) -> Bytes,
    terminated(Bytes, Bool, Bool, Bool) -> Bytes,
    padded(Int, Bytes, Bytes, Bool) -> Bytes,
};

impl Sort {
    /// The type of such a value.
    pub fn ty(self) -> Type {
        match self {
            Self::Int => Type::Int(Prim::I128),
            Self::Float => Type::Float(64),
            Self::Bool => Type::Bool,
            Self::Text | Self::Encoding => Type::Text(Encoding::Utf8),
            Self::Bytes => Type::Bytes(None),
            Self::Ints => Type::List(Box::new(Self::Int.ty())),
        }
    }
}
