//! The built-in functions and codecs whose arguments have fixed types. The runtime has each under its name.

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
    /// All the arguments that are left, as bytes.
    Rest,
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

/// An enum of what the runtime has, with the signature of each.
macro_rules! signatures {
    ($(#[$doc:meta])* $enum:ident { $($variant:ident $name:ident($($parameter:ident),*) -> $result:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $enum {
            $(#[doc = concat!("`", stringify!($name), "`")] $variant,)*
        }

        impl $enum {
            /// All of them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The one that a spec calls `name`.
            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| known.name == name)
            }
        }

        impl std::ops::Deref for $enum {
            type Target = Signature;

            fn deref(&self) -> &Signature {
                match self {
                    $(Self::$variant => &Signature {
                        name: stringify!($name),
                        parameters: &[$(Sort::$parameter),*],
                        result: Sort::$result,
                    },)*
                }
            }
        }
    };
}

signatures! {
    /// A function.
    Builtin {
        FloorDiv floor_div(Int, Int) -> Int,
        FloorMod floor_mod(Int, Int) -> Int,
        BitLength bit_length(Int) -> Int,
        Trunc trunc(Float) -> Int,
        BitWidth bit_width(Int) -> Int,
        ToText to_text(Int) -> Text,
        ParseInt parse_int(Text, Int) -> Int,
        IsInt is_int(Text, Int) -> Bool,
        Concat concat(Text, Text) -> Text,
        CharCount char_count(Text) -> Int,
        Reverse reverse(Text) -> Text,
        Substring substring(Text, Int, Int) -> Text,
        Compare compare(Bytes, Bytes) -> Int,
        Decode decode(Bytes, Encoding) -> Text,
        ToBytes to_bytes(Ints) -> Bytes,
        IsAscii is_ascii(Bytes) -> Bool,
        IsUtf8 is_utf8(Bytes) -> Bool,
        FirstBytes first_bytes(Bytes, Int) -> Bytes,
        ReverseBytes reverse_bytes(Bytes) -> Bytes,
        ToHex to_hex(Bytes) -> Text,
        Between between(Bytes, Bytes, Bytes) -> Bytes,
        Replace replace(Bytes, Bytes, Bytes) -> Bytes,
        Crc32Of crc32_of(Bytes) -> Int,
    }
}

signatures! {
    /// A codec that takes arguments.
    Transform {
        Xor xor(Bytes) -> Bytes,
        Given given(Bytes) -> Bytes,
        RotateLeft rotate_left(Int) -> Bytes,
        Charset charset(Encoding) -> Bytes,
        Terminated terminated(Bytes, Bool, Bool, Bool) -> Bytes,
        Padded padded(Int, Bytes, Bytes, Bool) -> Bytes,
        Stuffed stuffed(Rest) -> Bytes,
        // The checker makes the arguments of these from what the spec says.
        Blocks blocks(Int, Bool) -> Bytes,
        Piece piece(Bool, Int, Int) -> Bytes,
        Joined joined(Bool) -> Bytes,
    }
}
