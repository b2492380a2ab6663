//! How an integer lies on the wire.

use super::{CellId, Endian, Note, NumberId, Prim, Range, Size};

/// The layout of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntWire {
    /// How many bits the value has.
    pub bits: u8,
    /// Whether it is signed.
    pub signed: bool,
    /// How they are laid out.
    pub encoding: IntEncoding,
}

/// How the bits of an integer are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntEncoding {
    /// Whole bytes. A single byte is always [`ByteOrder::LITTLE`].
    Bytes(ByteOrder),
    /// The next bits of the enclosing `bits` statement.
    Bits,
    /// As many of them as this cell says, from 0 to 64.
    SizedBits(CellId),
    /// One of several spellings of its value. The note, which a field always has, keeps an unusual one.
    Spelled(Spelling, Option<Note>),
    /// An offset, which the value holds as an `i64` that counts from a mark. Only a stored field has this, and no
    /// expression reads it.
    From(Relative),
}

/// An offset in the file, and the mark that its value counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relative {
    /// How many bits it has in the file.
    pub bits: u8,
    /// Whether it is signed there.
    pub signed: bool,
    /// Its byte order.
    pub order: ByteOrder,
    /// The [key](super::Mark::key) of the mark.
    pub mark: u32,
}

impl Relative {
    /// The integer in the file.
    pub fn absolute(self) -> IntWire {
        IntWire { bits: self.bits, signed: self.signed, encoding: IntEncoding::Bytes(self.order) }
    }
}

/// An encoding that only the runtime knows the bytes of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spelling {
    /// Seven bits a byte.
    Varint(Varint),
    /// ASCII digits.
    Digits(Digits),
    /// A `number`, with the byte order in force and the least bytes that a form takes.
    Forms(NumberId, ByteOrder, Size),
}

/// An unsigned integer as ASCII digits. Spaces and NULs around them, and their case, are layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digits {
    /// 8, 10 or 16.
    pub radix: u8,
    /// Its bytes, with the ending; 0 if it runs up to the ending.
    pub width: u8,
    /// How a fresh one fills that width.
    pub align: Align,
    /// Whether a fresh one has capital letters.
    pub upper: bool,
    /// The bytes of [`ending`](Self::ending), and how many they are.
    pub ending: ([u8; 4], u8),
}

/// How fresh [`Digits`] fill their width. The runtime's `Align` has the same variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Align {
    /// With zeros before them.
    Zeros,
    /// With spaces after them.
    Left,
    /// With spaces before them.
    Right,
}

impl Digits {
    /// What a fresh one ends with. The reader needs it too, unless there is a width and it is only spaces and NULs.
    pub fn ending(&self) -> &[u8] {
        &self.ending.0[..usize::from(self.ending.1)]
    }

    /// The same with digits in place of its ending, as a file may have if that is blank.
    pub fn with_no_ending(self) -> Self {
        if self.width == 0 { self } else { Self { ending: ([0; 4], 0), ..self } }
    }

    /// The greatest number that surely can be written.
    pub fn most(&self) -> u64 {
        let count = self.width.checked_sub(self.ending.1).map(u32::from);
        count.and_then(|count| u64::from(self.radix).checked_pow(count)).map_or(u64::MAX, |end| end - 1)
    }
}

macro_rules! varints {
    ($($variant:ident $name:literal $signed:literal,)*) => {
        /// An integer in as many bytes as it needs. The runtime's `Varint` has the same variants.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Varint {
            $(#[doc = $name] $variant,)*
        }

        impl Varint {
            /// All of them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// What a spec calls it.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// Whether it is signed.
            pub fn is_signed(self) -> bool {
                match self { $(Self::$variant => $signed,)* }
            }
        }
    };
}

varints! {
    Uleb128 "uleb128" false,
    Sleb128 "sleb128" true,
    Vlq "vlq" false,
    Zigzag "zigzag" true,
    Lacing "lacing" false,
}

impl Varint {
    /// The most bits of its value. The bytes of a `lacing` grow with the value itself, so it has fewer.
    pub fn bits(self) -> u8 {
        if self == Self::Lacing { 24 } else { 64 }
    }

    /// The one that a spec calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|varint| varint.name() == name)
    }
}

/// Which byte of a number comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ByteOrder {
    /// Always the same.
    Fixed(Endian),
    /// Its file's, which an `endian` statement could override. The checker makes it one of the others once it knows.
    Declared(Endian),
    /// The highest if this `bool` is true.
    Cell(CellId),
}

impl ByteOrder {
    /// The lowest.
    pub const LITTLE: Self = Self::Fixed(Endian::Little);
    /// The highest.
    pub const BIG: Self = Self::Fixed(Endian::Big);

    /// The order, if it is always the same.
    pub fn fixed(self) -> Option<Endian> {
        if let Self::Fixed(endian) | Self::Declared(endian) = self { Some(endian) } else { None }
    }

    /// Whether the highest does, given the value of any cell.
    #[inline]
    pub fn is_big(self, cell: impl FnOnce(CellId) -> i128) -> bool {
        match self {
            Self::Fixed(endian) | Self::Declared(endian) => endian == Endian::Big,
            Self::Cell(id) => cell(id) != 0,
        }
    }

    /// The cell that it depends on.
    pub fn cell_mut(&mut self) -> Option<&mut CellId> {
        if let Self::Cell(cell) = self { Some(cell) } else { None }
    }
}

impl IntWire {
    /// `u8`
    pub const BYTE: Self = Self::unsigned(8, ByteOrder::LITTLE);

    /// An unsigned integer of whole bytes.
    pub const fn unsigned(bits: u8, order: ByteOrder) -> Self {
        Self { bits, signed: false, encoding: IntEncoding::Bytes(order) }
    }

    /// Its values, as far as they fit an `i128`.
    pub fn range(self) -> Range {
        Range::of_bits(self.bits, self.signed)
    }

    /// The Rust type that holds it.
    pub fn prim(self) -> Prim {
        Prim { bits: self.bits.next_power_of_two().max(8), signed: self.signed }
    }

    /// Its size. A bit field counts as nothing: the `bits` statement has the size.
    pub fn size(self) -> Size {
        match self.encoding {
            IntEncoding::Bytes(_) => Size::exactly(u64::from(self.bits / 8)),
            IntEncoding::From(offset) => offset.absolute().size(),
            IntEncoding::Bits | IntEncoding::SizedBits(_) => Size::at_least(0),
            IntEncoding::Spelled(Spelling::Varint(_), _) => Size::at_least(1),
            IntEncoding::Spelled(Spelling::Forms(.., size), _) => size,
            IntEncoding::Spelled(Spelling::Digits(digits), _) => match digits.width {
                0 => Size::at_least(1 + digits.ending().len() as u64),
                width => Size::exactly(width.into()),
            },
        }
    }

    /// The note that keeps its spelling.
    pub fn note(mut self) -> Option<Note> {
        *self.note_mut()?
    }

    /// The place of that note, if it has several spellings.
    pub fn note_mut(&mut self) -> Option<&mut Option<Note>> {
        if let IntEncoding::Spelled(_, note) = &mut self.encoding { Some(note) } else { None }
    }

    /// Its byte order, if it has one.
    pub fn order_mut(&mut self) -> Option<&mut ByteOrder> {
        match &mut self.encoding {
            IntEncoding::Bytes(order)
            | IntEncoding::From(Relative { order, .. })
            | IntEncoding::Spelled(Spelling::Forms(_, order, _), _) => Some(order),
            IntEncoding::Bits
            | IntEncoding::SizedBits(_)
            | IntEncoding::Spelled(Spelling::Varint(_) | Spelling::Digits(_), _) => None,
        }
    }

    /// The cell that its layout depends on.
    pub fn cell_mut(&mut self) -> Option<&mut CellId> {
        match &mut self.encoding {
            IntEncoding::SizedBits(cell) => Some(cell),
            IntEncoding::Bytes(order)
            | IntEncoding::From(Relative { order, .. })
            | IntEncoding::Spelled(Spelling::Forms(_, order, _), _) => order.cell_mut(),
            IntEncoding::Bits | IntEncoding::Spelled(..) => None,
        }
    }
}
