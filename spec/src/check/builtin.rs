//! The types, functions and codecs that need no declaration.

use crate::checksums::{CHECKSUMS, DIGESTS};
use crate::functions;
use crate::ir::{Endian, Half, Varint};

pub const FUNCTIONS: &[&str] =
    &["abs", "len", "min", "max", "peek", "position", "remaining", "sizeof", "startof", "endof"];

/// The functions of text, bytes and lists that have no fixed signature.
pub const OTHERS: &[&str] = &[
    "as_before",
    "empty",
    "free",
    "greatest",
    "has",
    "is_last",
    "least",
    "list",
    "new_key",
    "next_key",
    "passes",
    "rank",
    "readable",
    "reading",
    "space",
    "stated",
    "stated_number",
    "usually",
];

/// Each codec, and whether it must be told the decoded size.
pub const CODECS: &[(&str, bool)] =
    &[("zlib", false), ("deflate", false), ("gzip", false), ("zstd", false), ("lz4", true), ("lzo", true)];

/// The functions and checksums that need no declaration.
pub fn functions<'a>() -> impl Iterator<Item = &'a str> {
    let typed = functions::Builtin::ALL.iter().map(|known| known.name);
    let sums = CHECKSUMS.iter().map(|(name, _)| *name).chain(DIGESTS.iter().map(|(name, _)| *name));
    FUNCTIONS.iter().chain(OTHERS).copied().chain(typed).chain(sums)
}

/// The codecs that need none.
pub fn codecs<'a>() -> impl Iterator<Item = &'a str> {
    CODECS.iter().map(|(name, _)| *name).chain(functions::Transform::ALL.iter().map(|known| known.name))
}

/// The usual spellings of the types that need none.
pub fn types<'a>() -> impl Iterator<Item = &'a str> {
    TYPES.iter().copied().chain(Varint::ALL.iter().map(|varint| varint.name()))
}

const TYPES: &[&str] = &[
    "u8", "u16", "u24", "u32", "u64", "u128", "i8", "i16", "i24", "i32", "i64", "i128", "uint8", "uint16",
    "uint32", "uint64", "int8", "int16", "int32", "int64", "byte", "f16", "bf16", "f32", "f64", "float",
    "double", "bool", "bool32", "char", "utf8", "utf16", "latin1", "cstring",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Int { bits: u8, signed: bool },
    Varint(Varint),
    Float(u8),
    Half(Half),
    Bool(u8),
    Char,
    Utf8,
    Utf16,
    Latin1,
    CString,
}

/// The type called `name`, with the byte order that its suffix gives.
pub fn type_named(name: &str) -> Option<(Builtin, Option<Endian>)> {
    let name = name.to_ascii_lowercase();
    let ordered = [("le", Endian::Little), ("be", Endian::Big)].into_iter().find_map(|(suffix, endian)| {
        let builtin = plain(name.strip_suffix(suffix)?)?;
        let has_order = matches!(
            builtin,
            Builtin::Int { .. } | Builtin::Float(_) | Builtin::Half(_) | Builtin::Bool(32) | Builtin::Utf16
        );
        has_order.then_some((builtin, Some(endian)))
    });
    plain(&name).map(|builtin| (builtin, None)).or(ordered)
}

/// The base of `octal(8)` and its like.
pub fn radix_of(name: &str) -> Option<u8> {
    [("octal", 8), ("decimal", 10), ("hex", 16)]
        .into_iter()
        .find(|(known, _)| *known == name)
        .map(|(_, radix)| radix)
}

/// Whether a name is that of a type, with arguments or without.
pub fn is_type(name: &str) -> bool {
    type_named(name).is_some() || radix_of(name).is_some() || ["uint", "int"].contains(&name)
}

fn plain(name: &str) -> Option<Builtin> {
    let unsigned = |bits| Builtin::Int { bits, signed: false };
    Some(match name {
        "byte" => unsigned(8),
        "word" => unsigned(16),
        "dword" => unsigned(32),
        "qword" => unsigned(64),

        "f32" | "float" | "float32" => Builtin::Float(32),
        "f64" | "double" | "float64" => Builtin::Float(64),
        "f16" | "float16" => Builtin::Half(Half::F16),
        "bf16" | "bfloat16" => Builtin::Half(Half::Bf16),
        "bool" => Builtin::Bool(8),
        "bool32" => Builtin::Bool(32),
        "char" => Builtin::Char,
        "utf8" => Builtin::Utf8,
        "utf16" => Builtin::Utf16,
        "latin1" => Builtin::Latin1,
        "cstring" => Builtin::CString,
        _ if Varint::named(name).is_some() => Builtin::Varint(Varint::named(name)?),
        _ => {
            let name = name.strip_suffix("_t").unwrap_or(name);
            let (prefix, digits) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
            let signed = ["u", "uint", "i", "int"].iter().position(|known| *known == prefix)? >= 2;
            let bits = digits.parse().ok().filter(|bits| matches!(bits, 1..=64 | 128))?;
            Builtin::Int { bits, signed }
        }
    })
}

/// For a name that formats use for different things: what it most often means.
pub fn usual_meaning(name: &str) -> Option<&'static str> {
    Some(match name.to_ascii_lowercase().as_str() {
        "int" | "s4" => "i32",
        "uint" | "unsigned" | "u4" => "u32",
        "long" | "s8" => "i64",
        "ulong" => "u64",
        "short" | "s2" => "i16",
        "ushort" | "u2" => "u16",
        "u1" => "u8",
        "s1" => "i8",
        "string" | "str" => "utf8[u32]",
        _ => return None,
    })
}
