//! The code units of bytes and text.

/// What a run of bytes means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Bytes or `char` text.
    Raw,
    /// UTF-8.
    Utf8,
    /// UTF-16, low byte first.
    Utf16Le,
    /// UTF-16, high byte first.
    Utf16Be,
    /// ISO 8859-1.
    Latin1,
}

/// How a value shorter than its array is filled out.
#[derive(Clone, Copy, Debug)]
pub enum Fill {
    /// With this code unit, all of which are dropped.
    Pad(u16),
    /// With this code unit, and then anything.
    Until(u16),
}

impl Encoding {
    /// The bytes in one code unit.
    #[inline(always)]
    pub fn unit(self) -> usize {
        if matches!(self, Self::Utf16Le | Self::Utf16Be) { 2 } else { 1 }
    }

    /// How many code units `text` has.
    #[inline]
    pub fn units_in(self, text: &str) -> usize {
        match self {
            Self::Raw | Self::Utf8 => text.len(),
            Self::Utf16Le | Self::Utf16Be => text.encode_utf16().count(),
            Self::Latin1 => text.chars().count(),
        }
    }

    /// The bytes of a code unit, at the start of the array.
    #[inline]
    pub(crate) fn bytes_of(self, unit: u16) -> [u8; 2] {
        if self == Self::Utf16Be { unit.to_be_bytes() } else { unit.to_le_bytes() }
    }

    /// The offset of the first code unit that is `unit`.
    #[inline]
    pub(crate) fn find(self, bytes: &[u8], unit: u16) -> Option<usize> {
        let wanted = self.bytes_of(unit);
        match self.unit() {
            1 => bytes.iter().position(|&byte| byte == wanted[0]),
            _ => bytes.as_chunks().0.iter().position(|&pair| pair == wanted).map(|index| index * 2),
        }
    }

    /// How many of `bytes` are the value, rather than its fill.
    #[inline]
    pub(crate) fn value_len(self, bytes: &[u8], fill: Fill) -> usize {
        match fill {
            Fill::Until(unit) => self.find(bytes, unit).unwrap_or(bytes.len()),
            Fill::Pad(unit) => match (self.unit(), self.bytes_of(unit)) {
                (1, [byte, _]) => bytes.len() - trailing(bytes, byte),
                (_, pair) => {
                    bytes.len()
                        - 2 * bytes.as_rchunks().1.iter().rev().take_while(|&&found| found == pair).count()
                }
            },
        }
    }

    /// Whether there is no other code unit.
    #[inline]
    pub(crate) fn is_all(self, bytes: &[u8], unit: u16) -> bool {
        if self.unit() == 1 { is_all(bytes, unit as u8) } else { self.value_len(bytes, Fill::Pad(unit)) == 0 }
    }

    /// Sets each code unit of `room`.
    #[inline]
    pub(crate) fn set_all(self, room: &mut [u8], unit: u16) {
        match (self.unit(), self.bytes_of(unit)) {
            (1, [byte, _]) => room.fill(byte),
            (_, pair) => room.as_chunks_mut().0.fill(pair),
        }
    }
}

/// How many times `bytes` end in `byte`. Fill is often long, so this takes many at a step.
#[inline]
fn trailing(bytes: &[u8], byte: u8) -> usize {
    let whole = 16 * bytes.as_rchunks().1.iter().rev().take_while(|&&chunk| chunk == [byte; 16]).count();
    whole + bytes[..bytes.len() - whole].iter().rev().take_while(|&&found| found == byte).count()
}

/// Whether there is no other byte. It has no branch for each, so that the processor can load far ahead.
#[inline]
pub(crate) fn is_all(bytes: &[u8], byte: u8) -> bool {
    bytes.iter().fold(0, |others, found| others | found ^ byte) == 0
}
