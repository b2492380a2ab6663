//! The names that people give to numbers of a fixed size.

use std::fmt::{self, Display, Formatter};

use sniff_spec::ast::Endian;

/// An integer or a float.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scalar {
    /// `u`, `i` or `f`.
    pub letter: char,
    pub bytes: u64,
    pub order: Option<Endian>,
}

impl Scalar {
    /// One that sniff has a type for.
    pub fn new(letter: char, bytes: u64) -> Option<Self> {
        let exists = if letter == 'f' { matches!(bytes, 2 | 4 | 8) } else { matches!(bytes, 1..=8 | 16) };
        exists.then_some(Self { letter, bytes, order: None })
    }

    /// The one that `word` means wherever it is used, such as `uint32_t`, `s16`, `UINT32LE` or `__be16`.
    pub fn named(word: &str) -> Option<Self> {
        let word = word.trim_start_matches('_').to_ascii_lowercase();
        let (letter, bytes) = match &*word {
            "byte" | "ubyte" | "uchar" | "u_char" | "octet" => ('u', 1),
            "sbyte" | "schar" => ('i', 1),
            "ushort" | "u_short" => ('u', 2),
            "dword" => ('u', 4),
            "qword" | "ulonglong" => ('u', 8),
            "longlong" => ('i', 8),
            "half" => ('f', 2),
            "float" | "single" => ('f', 4),
            "double" => ('f', 8),
            _ => return Self::numbered(&word),
        };
        Self::new(letter, bytes)
    }

    fn numbered(word: &str) -> Option<Self> {
        let parts = regex!(
            r"^(?:(le|be)_?)?g?(u_?int|u|ui|s?int|i|si?|f|float|real|)_?(\d+)(?:_t)?(?:_?(le|be))?(?:_t)?$"
        )
        .captures(word)?;
        let order = parts.get(1).or(parts.get(4)).map(|order| order_named(order.as_str()));
        let letter = match parts[2].chars().next() {
            None => order.filter(|_| parts.get(1).is_some()).map(|_| 'u')?,
            Some('u') => 'u',
            Some('f' | 'r') => 'f',
            Some(_) => 'i',
        };
        let bits = parts[3].parse::<u64>().ok().filter(|bits| bits.is_multiple_of(8))?;
        Some(Self { order, ..Self::new(letter, bits / 8)? })
    }
}

fn order_named(suffix: &str) -> Endian {
    if suffix == "be" { Endian::Big } else { Endian::Little }
}

/// The `endian` declaration.
pub fn endian_line(order: Endian) -> &'static str {
    if order == Endian::Big { "endian big" } else { "endian little" }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let suffix = match self.order.filter(|_| self.bytes > 1) {
            Some(Endian::Big) => "be",
            Some(Endian::Little) => "le",
            None => "",
        };
        write!(f, "{}{}{suffix}", self.letter, self.bytes * 8)
    }
}
