//! Every key of `#[sniff(...)]`: what follows it, where it may stand, and how it looks.

/// What follows a key.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    Expr,
    /// An expression, a prefix type or `..`.
    Length,
    Text,
    Literal,
    Type,
    /// Text, or an `if` that chooses between `big` and `little`.
    Order,
    /// An expression of Rust.
    Rust,
    /// A path, with or without arguments.
    Call,
    Arguments,
    Fields,
    Keys,
    /// One name.
    Word,
    /// What `#[derive(Number)]` parses.
    Form,
    /// An enum's type or expression, or a variant's patterns.
    Tag,
}

pub struct Key {
    pub word: &'static str,
    pub takes: Takes,
    pub example: &'static str,
    /// What it is for, to end the sentence "it belongs on ...".
    pub home: &'static str,
}

const fn key(word: &'static str, takes: Takes, example: &'static str, home: &'static str) -> Key {
    Key { word, takes, example, home }
}

const TYPE: &str = "the struct or the enum itself";
const FIELD: &str = "a field";
const LIST: &str = "a `Vec`, bytes or text";
const BITS: &str = "the first field of a group, beside `bits`";

pub const KEYS: &[Key] = &[
    key("after", Takes::Fields, "after(crc: u32 = crc32(data))", "a field or a type"),
    key("align", Takes::Expr, "align = 4", FIELD),
    key("align_after", Takes::Expr, "align_after = 4", "a field or a type"),
    key("args", Takes::Arguments, "args(version)", "a field whose type has `context`"),
    key("as", Takes::Type, "as = u32", FIELD),
    key("assert", Takes::Expr, "assert = version <= 6", "a field or a type"),
    key("at", Takes::Expr, "at = offset", FIELD),
    key("at_align", Takes::Expr, "at_align = 8", "a field, beside `at` and without `until_next`"),
    key("before", Takes::Fields, "before(size: u32)", "a field or a type"),
    key(
        "bits",
        Takes::Expr,
        "bits = 3",
        "a field of integers, `bool`s or enums without fields, and not inside its `each`",
    ),
    key("bits_of", Takes::Type, "bits_of = u16", BITS),
    key("block", Takes::Text, "block = \"Header\"", "a type, beside `spec`"),
    key("context", Takes::Fields, "context(version: u32)", TYPE),
    key("count", Takes::Length, "count = u32", LIST),
    key("crate", Takes::Call, "crate = my_runtime", TYPE),
    key("default", Takes::Expr, "default = sizeof(body)", "an `Option` of an integer"),
    key("each", Takes::Keys, "each(count = u8)", "a `Vec` or an array"),
    key("else", Takes::Nothing, "else", "an enum's last variant"),
    key("encoding", Takes::Text, "encoding = \"utf16\"", "text"),
    key(
        "endian",
        Takes::Order,
        "endian = \"big\"",
        "a type, or a variant or a field that has a number of several bytes",
    ),
    key("fill", Takes::Expr, "fill = 0x20", "a field or a type, beside `align` or `align_after`"),
    key("form", Takes::Form, "form(_: u8 = 0xFD, value: u16)", "a unit struct that derives `Number`"),
    key("from", Takes::Word, "from = media", "a field of integers"),
    key("if", Takes::Expr, "if = version >= 5", "a field that is an `Option`"),
    key("include", Takes::Text, "include = \"formats\"", "a type, beside `spec`"),
    key("initial", Takes::Rust, "initial = 100", "a field, beside `if`"),
    key("layout", Takes::Nothing, "layout", "a field of the type `Layout`"),
    key(
        "lossy",
        Takes::Nothing,
        "lossy",
        "a type that would drop bytes of the file, for want of a `layout` field",
    ),
    key("lsb", Takes::Nothing, "lsb", BITS),
    key("magic", Takes::Literal, "magic = b\"GBX\"", "a field or a type"),
    key("mark", Takes::Word, "mark = media", FIELD),
    key("nullable", Takes::Nothing, "nullable", "a field that is an `Option`, beside `at`"),
    key("pad", Takes::Expr, "pad = 0", "bytes or text, beside `count`"),
    key("read", Takes::Call, "read = read_date", "a field, beside `write`"),
    key("rename", Takes::Text, "rename = \"numFrames\"", "a field or a variant"),
    key("repeat_until", Takes::Expr, "repeat_until = item.last", "a `Vec` with no `count`"),
    key("skip", Takes::Nothing, "skip", FIELD),
    key("spec", Takes::Text, "spec = \"formats/snf.sniff\"", TYPE),
    key("tag", Takes::Tag, "tag = u8", "an enum or a variant"),
    key("through", Takes::Call, "through = zlib", "a field or a type"),
    key("try", Takes::Nothing, "try", "an enum"),
    key("unread", Takes::Length, "unread = 3", FIELD),
    key("unread_after", Takes::Length, "unread_after = 3", "a field or a type"),
    key("until", Takes::Expr, "until = 0", LIST),
    key("until_next", Takes::Nothing, "until_next", "a field, beside `at`"),
    key("while", Takes::Expr, "while = peek(u8) != 0", "a `Vec` with no `count`"),
    key("within", Takes::Length, "within = size", "a field or a type"),
    key("write", Takes::Call, "write = write_date", "a field, beside `read`"),
];

/// The keys of binrw and deku, with what to write here.
pub const FOREIGN_KEYS: &[(&[&str], &str)] = &[
    (&["big"], "`endian = \"big\"`"),
    (&["little"], "`endian = \"little\"`"),
    (&["is_big", "is_little"], "`endian = if order == 1 { big } else { little }`"),
    (&["cond", "when"], "`if = version >= 5`"),
    (&["len", "length", "read_all"], "`count = n`, `count = u32` for a prefix, or `count = ..` for the rest"),
    (&["size", "bytes_read", "pad_size_to"], "`within = size`"),
    (&["import", "ctx"], "`context(version: u32)` on the type, and `args(version)` where it is used"),
    (&["id", "id_type", "id_pat", "repr"], "`tag = u8` on the enum, and `tag = 1` on a variant"),
    (&["other", "catch_all"], "`else`"),
    (
        &["calc", "temp", "update", "value"],
        "`before(size: u32)` or `after(crc: u32 = crc32(data))` on a neighbour",
    ),
    (&["map", "try_map"], "`as = u32`, and implement `From` or `TryFrom` both ways"),
    (&["with", "parse_with", "write_with", "reader", "writer"], "`read = read_date, write = write_date`"),
    (&["ignore"], "`skip`"),
    (&["seek_before", "offset"], "`at = offset`"),
    (&["pad_before", "pad_bytes_before"], "`unread = 3`"),
    (&["pad_after", "pad_bytes_after"], "`unread_after = 3`"),
    (&["align_before"], "`align = 4`"),
];
