//! What a value holds.

use super::{Constant, Encoding, EnumId, ExternId, Range, RecordId, ShapeId, UnionId};
use crate::source::Span;

/// The stored fields of a record, of one loop iteration or of one arm.
#[derive(Clone, Debug)]
pub struct Shape {
    /// The record whose statements fill it.
    pub record: RecordId,
    /// What it is the shape of.
    pub origin: Origin,
    /// Its fields, in order. Their names differ.
    pub slots: Vec<Slot>,
    /// How it holds them.
    pub form: Form,
    /// Whether it has a `_layout`. Only a struct does.
    pub layout: bool,
    /// The statements that leave notes in that.
    pub sites: Sites,
    /// Whether its Rust type has a lifetime. What type arguments borrow does not count.
    pub borrows: bool,
    /// The shape that stands for this one in Rust: itself, or its twin in the first instance of a generic
    /// record. Twins agree in all but [`Slot::ty`].
    pub declared_by: ShapeId,
}

/// What a [`Shape`] is the shape of.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// A record.
    Record,
    /// An item of the list in this slot.
    Item(ShapeId, usize),
    /// This variant of a union.
    Arm(UnionId, usize),
}

/// How a [`Shape`] holds its slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// It has none: an empty arm.
    Unit,
    /// It is the value of its one slot.
    Value,
    /// It is a struct.
    Struct,
}

/// A stored field.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Its name, as JSON and paths spell it.
    pub name: String,
    /// Its type. It may be wider than the wire of a field that fills it: a larger integer or float, a list
    /// for an array, or a list of such. The writer refuses a value that the wire cannot hold.
    pub ty: Type,
    /// The same with [`Type::Param`] wherever the spec has a type parameter.
    pub declared: Type,
    /// Whether it can be absent.
    pub optional: bool,
    /// Whether only the reader fills it. It is then optional, and the writer and `==` ignore it.
    pub shown: bool,
    /// Whether the output must read back with it as it was given, since the writer of a `.ksy` skips its bytes or may
    /// put them in a stale place.
    pub watched: bool,
    /// Set if the writer changes it, an integer or a list of them, where what rests on it must change. `==` ignores it.
    pub follows: Option<Follows>,
    /// Whether Rust needs a `Box` around it (inside the `Option`) to end a recursion.
    pub boxed: bool,
    /// Its comments.
    pub doc: String,
    /// The first statement that fills it.
    pub span: Span,
}

impl Slot {
    /// Whether it counts where a watched part is compared with the output. What the writer works out does not.
    pub fn is_compared(&self) -> bool {
        self.watched || !(self.shown || self.follows.is_some())
    }
}

impl super::Spec {
    /// Whether any slot is [watched](Slot::watched).
    pub fn compares_output(&self) -> bool {
        self.shapes.iter().flat_map(|shape| &shape.slots).any(|slot| slot.watched)
    }
}

/// What a [`Slot`] follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Follows {
    /// A size or a count.
    Length,
    /// The place of an `at`.
    Offset,
}

/// The value of a `match`, or of a `ref` whose keys the file gives.
#[derive(Clone, Debug)]
pub struct Union {
    /// The slot that holds it.
    pub home: (ShapeId, usize),
    /// One for each arm, in order. Their labels differ.
    pub variants: Vec<Variant>,
    /// The type of its tags: that of the derived field, which may be an enum or a `bool`, or else of the subject.
    pub tag: Type,
    /// The variant that `Default` makes. It never leads back to this union.
    pub default: usize,
    /// Whether it is the runtime's `Ref`: its variants are then `new` and `seen`.
    pub is_ref: bool,
    /// As [`Shape::borrows`].
    pub borrows: bool,
    /// As [`Shape::declared_by`].
    pub declared_by: UnionId,
}

/// One alternative of a [`Union`].
#[derive(Clone, Debug)]
pub struct Variant {
    /// Its name.
    pub label: String,
    /// Its comments.
    pub doc: String,
    /// What it holds.
    pub shape: ShapeId,
    /// Its tag, if it has just one: the value of the derived field, or else of the subject. An enum's is its number.
    pub tag: Option<Constant>,
    /// Whether its first slot holds its tag.
    pub holds_tag: bool,
}

/// Where the reader leaves, and the writer finds, something that has no meaning of its own.
///
/// Each time a statement runs, it takes the next note of its site, whether or not there is anything to keep. A
/// statement with no site keeps nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Note {
    /// The struct whose `_layout` keeps it: the nearest one around the statement.
    pub shape: ShapeId,
    /// Its number there, from 1.
    pub site: u32,
}

/// The sites of one struct.
#[derive(Clone, Debug, Default)]
pub struct Sites {
    /// What each keeps, from site 1.
    pub kinds: Vec<SiteKind>,
    /// A hash of the statements that they are for. Saved dumps hold it, so that another spec can refuse them.
    pub signature: u32,
}

/// What the notes of a site hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// No bytes, and at most so many numbers.
    Numbers(u8),
    /// Bytes of the file that have no meaning: so many, if that is constant.
    Hidden(Option<u64>),
    /// Something else.
    Other,
}

/// The site of a list whose items leave notes in the struct around it. By it, those follow their items through edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ItemNotes {
    /// That struct.
    pub shape: ShapeId,
    /// The site's number there.
    pub site: u32,
    /// Whether no later loop goes on with the list.
    pub is_last: bool,
}

impl ItemNotes {
    /// The site.
    pub fn note(self) -> Note {
        Note { shape: self.shape, site: self.site }
    }
}

/// The type of a slot, a cell or an expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `bool`
    Bool,
    /// An integer.
    Int(Prim),
    /// A float of 32 or 64 bits.
    Float(u8),
    /// A declared enum.
    Enum(EnumId),
    /// Bytes: `[u8; N]` if a length is given, otherwise a `Cow`.
    Bytes(Option<usize>),
    /// Text. The encoding is never [`Encoding::Bytes`].
    Text(Encoding),
    /// `[T; N]`. Arrays too large for the stack are lists.
    Array(Box<Type>, usize),
    /// `Vec<T>`
    List(Box<Type>),
    /// A record, or another shape in [`Form::Struct`].
    Struct(ShapeId),
    /// A `match`.
    Union(UnionId),
    /// A user's type.
    Extern(ExternId),
    /// A type parameter of the record, by its place.
    Param(usize),
    /// Only in [`Slot::declared`]: a generic record, by the shape of any instance, with arguments that mention
    /// type parameters.
    Applied(ShapeId, Vec<Type>),
}

impl Type {
    /// The type of an element of a list, an array or bytes.
    pub fn element(&self) -> Option<Type> {
        match self {
            Self::Array(element, _) | Self::List(element) => Some((**element).clone()),
            Self::Bytes(_) | Self::Text(Encoding::Char) => Some(Self::Int(Prim::U8)),
            _ => None,
        }
    }
}

/// One of Rust's integer types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Prim {
    /// 8, 16, 32, 64 or 128.
    pub bits: u8,
    /// Whether it is signed.
    pub signed: bool,
}

impl Prim {
    /// `u8`
    pub const U8: Self = Self { bits: 8, signed: false };
    /// `u64`
    pub const U64: Self = Self { bits: 64, signed: false };
    /// `u128`, the one type whose values may not fit an expression's `i128`.
    pub const U128: Self = Self { bits: 128, signed: false };
    /// `i128`
    pub const I128: Self = Self { bits: 128, signed: true };

    /// The smallest type that holds all of `range`. It is never `u128`.
    pub fn holding(range: Range) -> Self {
        let signed = range.min < 0;
        let mut sizes = [8, 16, 32, 64].into_iter().map(|bits| Self { bits, signed });
        sizes.find(|prim| prim.range().covers(range)).unwrap_or(Self::I128)
    }

    /// Its values, as far as they fit an `i128`.
    pub fn range(self) -> Range {
        Range::of_bits(self.bits, self.signed)
    }
}

impl std::fmt::Display for Prim {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", if self.signed { 'i' } else { 'u' }, self.bits)
    }
}
