//! How one field lies on the wire.

use super::{
    ByteOrder, EnumId, Expr, ExternId, IntEncoding, IntWire, Note, Prim, RecordId, Relative, Spec,
    StatementId,
};

/// The layout of a field.
#[derive(Clone, Debug, PartialEq)]
pub enum Wire {
    /// An integer.
    Int(IntWire),
    /// An integer that must be 0 or 1.
    Bool(IntWire),
    /// An integer with names.
    Enum(EnumId, IntWire),
    /// An IEEE 754 float of 32 or 64 bits.
    Float(u8, ByteOrder),
    /// A float of 16 bits, whose value is an `f32`. The writer refuses one that it cannot hold exactly.
    Half(Half, ByteOrder),
    /// Bytes or text. The length counts code units.
    Run {
        /// What the bytes mean.
        encoding: Encoding,
        /// How many units there are.
        length: Length,
        /// How a shorter value is filled out.
        fill: Option<Fill>,
    },
    /// Elements of one layout. An error in one has its index on the path.
    Array {
        /// One element.
        element: Box<Wire>,
        /// How many there are. Only integers and enums have a terminator.
        length: Length,
        /// What an element must do.
        progress: super::Progress,
        /// Set if the elements leave notes and are stored.
        items: Option<super::ItemNotes>,
    },
    /// A record, with an argument for each of its inputs.
    Record(RecordId, Vec<Expr>),
    /// `computed<T>(e)`: no bytes, but the value of an expression. The writer refuses any other.
    ///
    /// `implied<T>(e)` is the same, but may have any role of an integer. Its expression is an [`Expr::Fit`].
    Computed(Expr),
    /// A user's type, with the arguments that make its context, and the byte order in force.
    Extern(ExternId, Vec<Expr>, ByteOrder),
    /// A type parameter that has no argument, read through its trait like a user's type.
    Param(usize, ByteOrder),
}

/// A float of 16 bits. The runtime's `Half` has the same variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    /// IEEE 754's binary16.
    F16,
    /// The upper half of an `f32`.
    Bf16,
}

impl Half {
    /// The nearest number that it holds; none if `value` is too large.
    pub fn round(self, value: f64) -> Option<f64> {
        let (fraction, most) = if self == Self::F16 { (10, 15) } else { (7, 127) };
        let exponent = (value.abs().to_bits() >> 52) as i32 - 1023;
        let step = 2f64.powi(exponent.max(1 - most) - fraction);
        Some((value / step).round_ties_even() * step).filter(|near| near.abs() < 2f64.powi(most + 1))
    }
}

/// What the bytes of a [`Wire::Run`] mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// Nothing.
    Bytes,
    /// Any bytes, shown as text.
    Char,
    /// UTF-8, checked.
    Utf8,
    /// UTF-16, checked.
    Utf16(ByteOrder),
    /// ISO 8859-1.
    Latin1,
}

impl Encoding {
    /// The bytes in one code unit.
    pub fn unit(self) -> u64 {
        if matches!(self, Self::Utf16(_)) { 2 } else { 1 }
    }

    /// Whether values are plain bytes, rather than Unicode text.
    pub fn is_raw(self) -> bool {
        matches!(self, Self::Bytes | Self::Char)
    }
}

/// `pad 0` or `until 0` after the brackets.
///
/// The writer fills the value out to a [`Length::Exact`], unless its duty is to solve a late value that is
/// still open. In that case, and for other lengths, it adds only what the note kept. The runtime's `solved`
/// gives the width that a late value stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fill {
    /// The code unit that fills.
    pub unit: u16,
    /// Whether the value ends at the first such unit, rather than before the last run of them.
    pub until: bool,
    /// Keeps the bytes after the value. There is none for `pad` with a constant length.
    pub note: Option<Note>,
}

/// How many elements, units or bytes there are.
#[derive(Clone, Debug, PartialEq)]
pub enum Length {
    /// What an expression says. A negative length is an error.
    Exact(Amount),
    /// What an integer just before them says.
    Prefix(IntWire),
    /// As many as fill the region. The writer then seals it: nothing may follow.
    ToEnd,
    /// Those before this terminator, which is not stored. The writer refuses one among them.
    Until(i128),
}

impl Length {
    /// The length, if it is a constant.
    pub fn constant(&self) -> Option<u64> {
        match self {
            Self::Exact(amount) => amount.value.as_int().and_then(|n| u64::try_from(n).ok()),
            _ => None,
        }
    }
}

/// A count, a size or an offset. The reader evaluates it; the writer knows the true amount and has a duty.
#[derive(Clone, Debug, PartialEq)]
pub struct Amount {
    /// The integer expression.
    pub value: Expr,
    /// As written.
    pub text: String,
    /// What the writer does.
    pub duty: Duty,
}

/// What the writer does about an [`Amount`], once it knows the true one.
#[derive(Clone, Debug, PartialEq)]
pub enum Duty {
    /// It evaluates the expression and refuses a difference.
    Check,
    /// Nothing: the field was worked out from this very amount, by [`Role::Early`](super::Role::Early).
    Met,
    /// It overwrites a [`Role::Patched`](super::Role::Patched) field. Only a `within` size has this duty.
    Patch {
        /// The field.
        field: StatementId,
        /// The amount is `field * scale + offset`.
        scale: i128,
        /// See `scale`.
        offset: i128,
    },
    /// It sets a late value or, if that is set already, checks it.
    Solve(Solve),
}

/// An expression taken apart as `target * scale + rest`.
#[derive(Clone, Debug, PartialEq)]
pub struct Solve {
    /// A late cell, or an element of one.
    pub target: Expr,
    /// Never zero.
    pub scale: i128,
    /// A constant, except for the base of an offset.
    pub rest: Expr,
}

/// How many bytes something takes where it stands. What `at` reads elsewhere does not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Size {
    /// The least.
    pub min: u64,
    /// Whether it always takes just that.
    pub exact: bool,
}

impl Size {
    /// Always this many bytes.
    pub fn exactly(min: u64) -> Self {
        Self { min, exact: true }
    }

    /// This many bytes or more.
    pub fn at_least(min: u64) -> Self {
        Self { min, exact: false }
    }

    /// The least, for setting room aside. It is the same on all targets, so that a cross-compiled reader agrees.
    pub fn least_usize(self) -> usize {
        self.min.min(u32::MAX.into()) as usize
    }

    /// The size, if it never varies.
    pub fn fixed(self) -> Option<u64> {
        self.exact.then_some(self.min)
    }

    /// This and then `next`.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        let sum = self.min.checked_add(next.min);
        sum.map_or(Self::at_least(u64::MAX), |min| Self { min, exact: self.exact && next.exact })
    }

    /// This or `other`.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), exact: self.exact && self == other }
    }

    /// This, `count` times.
    #[must_use]
    pub fn times(self, count: u64) -> Self {
        self.min.checked_mul(count).map_or(Self::at_least(u64::MAX), |min| Self { min, ..self })
    }

    /// Elements of this size, as many as `length` says, with their prefix or terminator.
    #[must_use]
    pub fn repeated(self, length: &Length) -> Self {
        match length {
            Length::Prefix(prefix) => Self::at_least(prefix.size().min),
            Length::Until(_) => Self::at_least(self.min),
            _ => length.constant().map_or(Self::at_least(0), |count| self.times(count)),
        }
    }
}

impl Wire {
    /// The bytes that it takes.
    pub fn size(&self, spec: &Spec) -> Size {
        match self {
            Self::Int(int) | Self::Bool(int) | Self::Enum(_, int) => int.size(),
            Self::Half(..) => Size::exactly(2),
            Self::Float(bits, _) => Size::exactly(u64::from(bits / 8)),
            Self::Run { encoding, length, .. } => Size::exactly(encoding.unit()).repeated(length),
            Self::Array { element, length, .. } => element.size(spec).repeated(length),
            Self::Record(id, _) => spec[*id].size,
            Self::Computed(_) => Size::exactly(0),
            Self::Extern(..) | Self::Param(..) => Size::at_least(0),
        }
    }

    /// The integer of an integer or an enum.
    pub fn int(&self) -> Option<IntWire> {
        match self {
            Self::Int(int) | Self::Enum(_, int) => Some(*int),
            _ => None,
        }
    }

    /// The same or, for an integer that takes no bytes, one of its range.
    pub fn held_int(&self) -> Option<IntWire> {
        let Self::Computed(Expr::Fit(_, Prim { bits, signed })) = *self else { return self.int() };
        Some(IntWire { bits, signed, encoding: IntEncoding::Bits })
    }

    /// The offset that it is, or that its elements are, if they count from a mark.
    pub fn relative(&self) -> Option<Relative> {
        if let IntEncoding::From(offset) = self.leaf().int()?.encoding { Some(offset) } else { None }
    }

    /// Whether it has a site in the struct around it.
    pub fn leaves_notes(&self) -> bool {
        let is_noted = |int: &IntWire| int.note().is_some();
        let has_noted_prefix = |length: &Length| matches!(length, Length::Prefix(int) if is_noted(int));
        match self {
            Self::Int(int) | Self::Bool(int) | Self::Enum(_, int) => is_noted(int),
            Self::Run { length, fill, .. } => {
                has_noted_prefix(length) || fill.is_some_and(|fill| fill.note.is_some())
            }
            Self::Array { element, length, .. } => has_noted_prefix(length) || element.leaves_notes(),
            Self::Half(..)
            | Self::Float(..)
            | Self::Record(..)
            | Self::Computed(_)
            | Self::Extern(..)
            | Self::Param(..) => false,
        }
    }

    /// How many bytes it is, if that is a constant from 1 to 256.
    pub fn few_bytes(&self) -> Option<usize> {
        let Self::Run { encoding: Encoding::Bytes, length, fill: None } = self else { return None };
        length.constant().filter(|count| (1..=256).contains(count)).map(|count| count as usize)
    }

    /// Itself or, for arrays, the innermost element.
    pub fn leaf(&self) -> &Wire {
        match self {
            Self::Array { element, .. } => element.leaf(),
            _ => self,
        }
    }
}
