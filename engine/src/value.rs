//! Values of any spec.

use std::rc::Rc;

use sniff_runtime::Layout;
use sniff_spec::ir::{Constant, Encoding, Enum, Type};

use super::Blob;
use super::list::{Paged, equal_run};
use super::numbers::NumberFormat;

/// A value, which means something only beside its [`Type`]. Cloning is cheap.
///
/// Floats compare by their bits, lists by their items in whichever form, and layouts are all equal.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// An optional field that is not there. As an operand it is zero, false or empty.
    #[default]
    Absent,
    /// A `bool`.
    Bool(bool),
    /// An integer or an enum.
    Int(Packed<i128>),
    /// A `u128` above `i128::MAX`.
    Huge(Packed<u128>),
    /// The bits of an `f64`. An `f32` is widened, with every bit of a NaN.
    Float(u64),
    /// Bytes or `char` text.
    Bytes(Blob),
    /// Unicode text.
    Text(Rc<str>),
    /// A list or an array.
    List(Rc<Vec<Value>>),
    /// A list of numbers as it lay in the file.
    Numbers(NumberFormat, Blob),
    /// A long list, which does not hold all its items.
    Paged(Rc<Paged>),
    /// The slots of a shape, and then a [`Value::Layout`] if it has one.
    Struct(Rc<[Value]>),
    /// The number of a variant, and the slots of its shape as for a struct.
    Variant(u32, Rc<[Value]>),
    /// What the JSON of a `plain` format says of a `match`: for each arm, its variant if it fits, or else absent.
    /// The writer picks one by the subject.
    Candidates(Rc<[Value]>),
    /// The `_layout` of a struct, unless it is empty.
    Layout(Option<Box<Layout>>),
    /// Only in the writer's cells: the number of a late value.
    Late(usize),
}

// A large file has millions.
const _: () = assert!(size_of::<Value>() <= 24);

/// A 128-bit integer without its alignment, which would make every value a third larger.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(Rust, packed(8))]
pub struct Packed<T: Copy>(pub T);

impl Value {
    /// An integer.
    #[inline]
    pub fn int(value: i128) -> Self {
        Self::Int(Packed(value))
    }

    /// Any `u128`.
    pub fn unsigned(value: u128) -> Self {
        i128::try_from(value).map_or(Self::Huge(Packed(value)), Self::int)
    }

    /// A float.
    #[inline]
    pub fn float(value: f64) -> Self {
        Self::Float(value.to_bits())
    }

    /// What a cell of this type starts as. A struct or a union stays absent, which has the same members.
    pub fn zero(ty: &Type) -> Self {
        match ty {
            Type::Bool => Self::Bool(false),
            Type::Int(_) | Type::Enum(_) => Self::int(0),
            Type::Float(_) => Self::Float(0),
            Type::Bytes(length) => Self::Bytes(vec![0; length.unwrap_or(0)].into()),
            Type::Text(Encoding::Char) => Self::Bytes(Blob::default()),
            Type::Text(_) => Self::Text(Rc::default()),
            Type::Array(element, length) => Self::list(vec![Self::zero(element); *length]),
            Type::List(_) => Self::list(Vec::new()),
            _ => Self::Absent,
        }
    }

    /// Whether it is [`Value::Absent`].
    #[inline]
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// An integer, a `bool` as 0 or 1, the bits of a huge `u128`, or else 0.
    #[inline]
    pub fn as_int(&self) -> i128 {
        match *self {
            Self::Int(Packed(value)) => value,
            Self::Huge(Packed(value)) => value as i128,
            Self::Bool(value) => value.into(),
            _ => 0,
        }
    }

    /// The name that an enum gives this number, if any.
    pub fn member_of<'e>(&self, names: &'e Enum) -> Option<&'e str> {
        names
            .members
            .iter()
            .find(|member| Self::int(member.value) == *self)
            .map(|member| member.name.as_str())
    }

    /// A float, or else 0.
    #[inline]
    pub fn as_float(&self) -> f64 {
        if let Self::Float(bits) = *self { f64::from_bits(bits) } else { 0.0 }
    }

    /// Bytes, or the UTF-8 of text, or else none.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Text(text) => text.as_bytes(),
            _ => &[],
        }
    }

    /// The slots of a struct or a variant, with any layout last, or else none.
    #[inline]
    pub fn slots(&self) -> &[Value] {
        if let Self::Struct(slots) | Self::Variant(_, slots) = self { slots } else { &[] }
    }

    /// What a union holds, if it is or can be this variant.
    pub(super) fn held_by(&self, variant: usize) -> Option<&[Value]> {
        match self {
            Self::Variant(place, slots) if *place as usize == variant => Some(slots),
            Self::Candidates(all) => all.get(variant)?.held_by(variant),
            _ => None,
        }
    }

    /// Itself or, of candidates, the `wanted` one if that fits and otherwise the first.
    pub(super) fn chosen(&self, wanted: Option<usize>) -> &Value {
        let Self::Candidates(all) = self else { return self };
        wanted
            .and_then(|place| all.get(place))
            .into_iter()
            .chain(&**all)
            .find(|one| !one.is_absent())
            .unwrap_or(self)
    }

    /// The layout of a struct or a variant that has one.
    pub fn layout(&self) -> Option<&Layout> {
        layout_in(self.slots())
    }

    /// As [`slots`](Self::slots), to change.
    pub fn slots_mut(&mut self) -> &mut [Value] {
        if let Self::Struct(slots) | Self::Variant(_, slots) = self { Rc::make_mut(slots) } else { &mut [] }
    }

    /// The same value with every layout emptied, so that it is laid out afresh.
    #[must_use]
    pub fn without_layout(&self) -> Self {
        match self {
            Self::List(items) => Self::list(items.iter().map(Self::without_layout).collect()),
            Self::Paged(paged) => Self::Paged(Rc::new(paged.without_layout())),
            Self::Struct(slots) => Self::Struct(slots.iter().map(Self::without_layout).collect()),
            Self::Variant(n, slots) => Self::Variant(*n, slots.iter().map(Self::without_layout).collect()),
            Self::Layout(_) => Self::Layout(None),
            other => other.clone(),
        }
    }

    /// The elements of a list, or the code units of bytes or text.
    pub(super) fn length(&self, encoding: Option<Encoding>) -> usize {
        match (self, encoding) {
            _ if self.is_list() => self.count(),
            (Self::Text(text), Some(encoding)) => super::frame::units(encoding).units_in(text),
            _ => self.as_bytes().len(),
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent) | (Self::Layout(_), Self::Layout(_)) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Huge(a), Self::Huge(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Numbers(format, a), Self::Numbers(theirs, b)) if format == theirs => a == b,
            (Self::Struct(a), Self::Struct(b)) | (Self::Candidates(a), Self::Candidates(b)) => a == b,
            (Self::Variant(place, a), Self::Variant(theirs, b)) => place == theirs && a == b,
            (Self::Late(a), Self::Late(b)) => a == b,
            _ if self.is_list() && other.is_list() && self.count() == other.count() => {
                equal_run([self, other], [0..self.count(), 0..self.count()], true) == self.count()
            }
            _ => false,
        }
    }
}

/// The layout among the slots of a struct.
pub(super) fn layout_in(slots: &[Value]) -> Option<&Layout> {
    if let Some(Value::Layout(layout)) = slots.last() { layout.as_deref() } else { None }
}

impl From<&Constant> for Value {
    fn from(constant: &Constant) -> Self {
        match constant {
            Constant::Int(value) => Self::int(*value),
            Constant::Bool(value) => Self::Bool(*value),
            Constant::Float(bits) => Self::Float(*bits),
            Constant::Text(text) => Self::Text(text.as_str().into()),
            Constant::Bytes(bytes) => Self::Bytes(bytes.as_slice().into()),
        }
    }
}
