//! Baseline TIFF in both byte orders, by the derive alone. The facts are from "TIFF, Revision 6.0" (Aldus, 1992).
//!
//! It takes images in strips whose offsets and sizes are of the type LONG.

use sniff_runtime::{Layout, SniffBlock};

/// The tags of the entries that this example looks at.
pub const WIDTH: u16 = 256;
pub const HEIGHT: u16 = 257;
pub const DESCRIPTION: u16 = 270;
const STRIP_OFFSETS: u16 = 273;
const STRIP_SIZES: u16 = 279;
/// Those of the entries that hold offsets to what it does not read: more directories, EXIF and GPS data.
const SUB_DIRECTORIES: u16 = 330;
const EXIF: u16 = 34665;
const GPS: u16 = 34853;
const LONG: u16 = 4;

#[derive(SniffBlock, Clone, Debug, PartialEq)]
pub struct Tiff {
    pub order: Order,
    #[sniff(endian = if order == Order::Big { big } else { little })]
    #[sniff(before(answer: u16 = 42), at = u32, at_align = 2)]
    pub first: Directory,
    #[sniff(layout)]
    pub layout: Layout,
}

/// `II` or `MM`.
#[derive(SniffBlock, Clone, Copy, Debug, PartialEq)]
#[repr(u16)]
pub enum Order {
    Little = 0x4949,
    Big = 0x4D4D,
}

/// One image, and the way to the next.
#[derive(SniffBlock, Clone, Debug, PartialEq)]
#[sniff(endian = "inherit")]
pub struct Directory {
    #[sniff(before(count: u16), within = count * 12)]
    pub entries: Entries,
    #[sniff(at = u32, at_align = 2, nullable)]
    pub next: Option<Box<Directory>>,
    #[sniff(layout)]
    pub layout: Layout,
}

/// The entries, in the order of their tags.
#[derive(SniffBlock, Clone, Debug, PartialEq)]
#[sniff(endian = "inherit")]
pub struct Entries {
    #[sniff(while = peek(u16) < STRIP_OFFSETS)]
    pub early: Vec<Entry>,
    pub strips: Strips,
    #[sniff(count = ..)]
    pub late: Vec<Entry>,
}

/// The entries from the strips' offsets to their sizes. The writer works both out.
#[derive(SniffBlock, Clone, Debug, PartialEq)]
#[sniff(endian = "inherit", try, before(tag: u16 = STRIP_OFFSETS, kind: u16 = LONG))]
pub enum Strips {
    /// One offset fits in its entry, and so does one size.
    #[sniff(before(count: u32 = 1, offset: u32))]
    One {
        #[sniff(while = peek(u16) < STRIP_SIZES)]
        between: Vec<Entry>,
        #[sniff(before(sizes_tag: u16 = STRIP_SIZES, sizes_kind: u16 = LONG, sizes: u32 = 1, size: u32))]
        #[sniff(at = offset, count = size)]
        strip: Vec<u8>,
        #[sniff(layout)]
        layout: Layout,
    },
    /// Several lie in two tables.
    #[sniff(before(count: u32, offsets_at: u32, offsets: [u32; count] at offsets_at))]
    Several {
        #[sniff(while = peek(u16) < STRIP_SIZES)]
        between: Vec<Entry>,
        #[sniff(before(
            sizes_tag: u16 = STRIP_SIZES, sizes_kind: u16 = LONG, sizes_count: u32 = count,
            sizes_at: u32, sizes: [u32; count] at sizes_at,
        ))]
        #[sniff(count = count, each(at = offsets[index], count = sizes[index]))]
        strips: Vec<Vec<u8>>,
        #[sniff(layout)]
        layout: Layout,
    },
}

#[derive(SniffBlock, Clone, Debug, PartialEq)]
#[sniff(endian = "inherit")]
pub struct Entry {
    #[sniff(assert = tag != SUB_DIRECTORIES && tag != EXIF && tag != GPS)]
    pub tag: u16,
    pub values: Values,
}

#[derive(SniffBlock, Clone, Debug, PartialEq)]
#[sniff(endian = "inherit", tag = u16)]
#[repr(u16)]
pub enum Values {
    Byte(Array<u8>) = 1,
    Ascii(Array<u8>),
    Short(Array<u16>),
    Long(Array<u32>),
    Rational(Array<[u32; 2]>),
    SignedByte(Array<i8>),
    Undefined(Array<u8>),
    SignedShort(Array<i16>),
    SignedLong(Array<i32>),
    SignedRational(Array<[i32; 2]>),
    Float(Array<f32>),
    Double(Array<f64>),
}

/// Values lie in their entry if they fit its four bytes.
#[derive(SniffBlock, Clone, Debug, PartialEq)]
#[sniff(endian = "inherit", try)]
pub enum Array<T> {
    Inside(
        #[sniff(before(count: u32), within = 4, count = count, unread_after = ..)] Vec<T>,
        #[sniff(layout)] Layout,
    ),
    Elsewhere(
        #[sniff(before(count: u32), at = u32, at_align = 2, count = count)] Vec<T>,
        #[sniff(layout)] Layout,
    ),
}

impl<T> Array<T> {
    pub fn new(values: Vec<T>) -> Self {
        let make = if size_of_val(&values[..]) <= 4 { Self::Inside } else { Self::Elsewhere };
        make(values, Layout::default())
    }

    pub fn values(&self) -> &[T] {
        let (Self::Inside(values, _) | Self::Elsewhere(values, _)) = self;
        values
    }
}

impl Entries {
    /// The number with this tag, which is lower than those of the strips.
    pub fn number(&self, tag: u16) -> Option<u32> {
        match &self.early.iter().find(|entry| entry.tag == tag)?.values {
            Values::Short(numbers) => numbers.values().first().copied().map(u32::from),
            Values::Long(numbers) => numbers.values().first().copied(),
            _ => None,
        }
    }

    /// Replaces or adds the entry with this tag, likewise.
    pub fn set(&mut self, tag: u16, values: Values) {
        self.early.retain(|entry| entry.tag != tag);
        self.early.insert(self.early.partition_point(|entry| entry.tag < tag), Entry { tag, values });
    }

    pub fn strips_mut(&mut self) -> &mut [Vec<u8>] {
        match &mut self.strips {
            Strips::One { strip, .. } => std::slice::from_mut(strip),
            Strips::Several { strips, .. } => strips,
        }
    }
}
