//! Blocks with bytes of their own: regions, placed blocks, bit fields and shared entries.

use super::{Amount, Block, ByteOrder, Expr, ExternId, IntWire, Length, Note, TableId};

/// A region, which its block must use up.
#[derive(Clone, Debug)]
pub struct Within {
    /// Its bytes on the wire: exact or to the end. With none, the codec's stream says.
    pub size: Option<Length>,
    /// What decodes it. Offsets in the block then count from the start of the decoded bytes.
    pub codec: Option<Codec>,
    /// What it holds.
    pub body: Block,
}

/// The `through` of a region.
#[derive(Clone, Debug)]
pub struct Codec {
    /// Which.
    pub kind: CodecKind,
    /// As written.
    pub text: String,
    /// The decoded size, where it is given. Evaluated after the region's size.
    pub size: Option<Amount>,
    /// The byte order of the sizes of `blocks`, which its last argument tells the runtime.
    pub order: Option<ByteOrder>,
    /// Where the packed bytes end.
    pub extent: Extent,
    /// Keeps the packed bytes.
    pub note: Option<Note>,
    /// Keeps the gaps of the decoded bytes, if they have placed regions.
    pub gaps: Option<Note>,
}

impl Codec {
    /// Whether its region is a `piece`, whose bytes the next `through joined` reads.
    pub fn is_piece(&self) -> bool {
        matches!(self.kind, CodecKind::Transform(crate::functions::Transform::Piece, _))
    }

    /// Whether it is `joined`, which takes no bytes where it stands.
    pub fn is_joined(&self) -> bool {
        matches!(self.kind, CodecKind::Transform(crate::functions::Transform::Joined, _))
    }
}

/// Where the packed bytes of a `through` end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// With their `within`, which may hold several streams.
    Region,
    /// With their first stream.
    Stream,
    /// Likewise, but the spec reads nothing else in the region, so a tail that decoders skip belongs to them too.
    LastStream,
}

/// A codec.
#[derive(Clone, Debug, PartialEq)]
pub enum CodecKind {
    /// One that the runtime has under this name, behind the feature of that name.
    Builtin(&'static str),
    /// One that the runtime makes from these arguments.
    Transform(crate::functions::Transform, Vec<Expr>),
    /// The user's: a unit struct, or a tuple struct made from these arguments.
    Extern(ExternId, Vec<Expr>),
}

/// A block that lies elsewhere.
#[derive(Clone, Debug)]
pub struct At {
    /// Where. With [`Duty::Check`](super::Duty::Check), the writer puts it where the expression says.
    pub position: Position,
    /// For `until next`: the size of the region, which is negative for one that runs to the end. Evaluated
    /// after the position.
    pub length: Option<Expr>,
    /// The field or the pool that it must lie in.
    pub inside: Option<Inside>,
    /// What a new offset must be a multiple of, and that as written. Reading evaluates it, and takes any offset.
    pub align: Option<(Expr, String)>,
    /// Whether it gets bytes of its own when it is laid out anew, even if it shared them before.
    pub is_apart: bool,
    /// What is there.
    pub body: Block,
    /// Keeps where it was.
    pub note: Option<Note>,
}

/// What follows `in` after `at`.
#[derive(Clone, Debug)]
pub struct Inside {
    /// Its first offset, and the one after its last. They are evaluated before the block, and then `align`.
    pub bounds: [Expr; 2],
    /// As written.
    pub text: String,
}

/// Where an [`At`] block lies.
#[derive(Clone, Debug)]
pub enum Position {
    /// At this offset.
    Offset(Amount),
    /// At the last place where any of these runs of bytes occurs. There is at least one, and none is empty.
    Last(Vec<Vec<u8>>),
}

/// Bit fields.
#[derive(Clone, Debug)]
pub struct Bits {
    /// Whether the first field takes the lowest bits.
    pub lsb: bool,
    /// The integer that they fill: whole bytes, at most 64 bits. With none they are a stream, in which
    /// branches, loops and matches may stand too.
    pub container: Option<IntWire>,
    /// Whether it is `bits shared`: a stream that goes on in the byte where the last such one ended, unless that was empty.
    pub is_shared: bool,
    /// The fields.
    pub body: Block,
    /// Keeps the padding of a stream that may end inside a byte.
    pub note: Option<Note>,
}

/// A `ref` into a table with a `new` key.
///
/// An entry is the bytes of the block that brought it, and a later use reads its block from those bytes. The
/// writer writes the block, and takes it back if the table has those bytes.
#[derive(Clone, Debug)]
pub struct Shared {
    /// The table.
    pub table: TableId,
    /// The key, which the writer always solves.
    pub key: Amount,
    /// Integers that must agree for two uses to share an entry.
    pub by: Vec<Expr>,
    /// The entry. It has no table statement, `at`, `align`, position or look in it.
    pub body: Block,
    /// Keeps a key other than the one that the writer would choose.
    pub note: Option<Note>,
}

/// A named place, from which offsets count.
#[derive(Clone, Debug)]
pub struct Mark(pub String);

impl Mark {
    /// What the runtime knows it by: the FNV-1a hash of its name.
    pub fn key(&self) -> u32 {
        self.0.bytes().fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    }
}
