//! What a header declares.

use std::collections::HashMap;

use sniff_spec::source::Span;

use super::layout::{Layout, Shape};
use super::lex::Comments;
use super::target::{self, DataModel};
use crate::scalar::Scalar;

/// An index into [`Scope::items`].
pub type ItemId = usize;

#[derive(Clone)]
pub struct Type {
    pub base: Base,
    /// The outermost first.
    pub lengths: Vec<Length>,
    /// The typedef that it was named by, and how many of the lengths are that one's.
    pub alias: Option<(ItemId, usize)>,
    /// What an attribute of a typedef says.
    pub align: Option<u64>,
    /// Whether its size is that of a `long` or a pointer.
    pub follows_model: bool,
}

#[derive(Clone)]
pub enum Base {
    Number(Scalar),
    Char,
    Bool,
    /// A struct, a union or an enum.
    Tagged(ItemId),
    /// What it is, for messages, and its size.
    Opaque(&'static str, u64),
    /// Why its size is not known.
    Unknown(String),
}

#[derive(Clone)]
pub enum Length {
    /// With the place of what is in the brackets.
    Fixed(u64, Span),
    /// `[]`
    Open,
    /// An expression of earlier members, as descriptions of formats write it though C has none.
    Counted(String),
}

impl From<Base> for Type {
    fn from(base: Base) -> Self {
        Self { base, lengths: Vec::new(), alias: None, align: None, follows_model: false }
    }
}

/// A declared thing.
pub struct Item {
    /// Empty for an enum that only names constants, and for a struct inside another whose members are that one's.
    pub name: String,
    pub doc: String,
    pub span: Span,
    pub kind: ItemKind,
}

pub enum ItemKind {
    /// Named, but not defined so far.
    Incomplete,
    Record(Record, Layout),
    Enum(Result<Scalar, String>, Vec<Enumerator>),
    Typedef(Type),
    /// A declaration that does not parse, with the place where that shows.
    Broken(Span),
    /// A function or a variable.
    Code,
}

pub struct Record {
    pub is_union: bool,
    pub members: Vec<Member>,
    pub is_packed: bool,
    pub align: u64,
    pub packing: Option<u64>,
}

pub struct Member {
    pub name: Option<String>,
    pub ty: Type,
    /// That of a bit field.
    pub width: Option<u64>,
    pub is_packed: bool,
    pub align: u64,
    pub doc: String,
    pub span: Span,
}

pub struct Enumerator {
    pub name: String,
    pub value: Option<i128>,
    pub doc: String,
    pub span: Span,
}

/// All that has been declared.
#[derive(Default)]
pub struct Scope {
    pub model: DataModel,
    /// Whether structs only describe bytes, as on a page, and so have no padding.
    pub is_unpadded: bool,
    pub comments: Comments,
    pub items: Vec<Item>,
    pub tags: HashMap<String, ItemId>,
    pub typedefs: HashMap<String, ItemId>,
    pub constants: HashMap<String, i128>,
    /// Words beside a struct that may be macros which no header defined.
    pub strangers: Vec<(Span, bool)>,
}

impl Scope {
    pub fn add(&mut self, item: Item) -> ItemId {
        self.items.push(item);
        self.items.len() - 1
    }

    /// The type that one or more words name.
    pub fn named(&self, words: &str) -> Type {
        if let Some(&id) = self.typedefs.get(words)
            && let ItemKind::Typedef(ty) = &self.items[id].kind
        {
            return Type { alias: Some((id, ty.lengths.len())), ..ty.clone() };
        }
        // As in C++, a tag alone names its type.
        let tagged = self.tags.get(words).map(|&id| Base::Tagged(id).into());
        tagged
            .or_else(|| self.built_in(words))
            .or_else(|| self.built_in(target::standard_type(words, self.model)?))
            .or_else(|| Scalar::named(words).map(|scalar| Base::Number(scalar).into()))
            .unwrap_or_else(|| Base::Unknown(format!("the type `{words}` is not declared")).into())
    }

    fn built_in(&self, words: &str) -> Option<Type> {
        let mut rest: Vec<_> =
            words.split_whitespace().filter(|word| !matches!(*word, "signed" | "unsigned" | "int")).collect();
        rest.sort_unstable();
        let letter = if words.contains("unsigned") { 'u' } else { 'i' };
        let base = match rest[..] {
            ["char"] if words == "char" => Base::Char,
            ["bool" | "_Bool"] => Base::Bool,
            ["char"] => Base::Number(Scalar::new(letter, 1)?),
            ["short"] => Base::Number(Scalar::new(letter, 2)?),
            [] => Base::Number(Scalar::new(letter, 4)?),
            ["long"] => Base::Number(Scalar::new(letter, self.model.long())?),
            ["long", "long"] | ["__int64"] => Base::Number(Scalar::new(letter, 8)?),
            ["__int128"] => Base::Number(Scalar::new(letter, 16)?),
            ["double", "long"] if self.model == DataModel::Lp64 => Base::Opaque("a `long double`", 16),
            _ => return None,
        };
        Some(Type { follows_model: rest == ["long"], ..base.into() })
    }

    /// The integer that holds a value of this type, if one does.
    pub fn integer(&self, ty: &Type) -> Option<Scalar> {
        match &ty.base {
            _ if !ty.lengths.is_empty() => None,
            Base::Number(scalar) => Some(*scalar).filter(|scalar| scalar.letter != 'f'),
            Base::Char => Scalar::new('i', 1),
            Base::Bool => Scalar::new('u', 1),
            Base::Tagged(id) => {
                if let ItemKind::Enum(base, _) = &self.items[*id].kind {
                    base.clone().ok()
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// The room that a type takes, or why that is not known.
    pub fn shape(&self, ty: &Type) -> Result<Shape, String> {
        let plain = |size| Shape { size: Some(size), align: size, is_open: false };
        let mut shape = match &ty.base {
            Base::Number(scalar) if !scalar.bytes.is_power_of_two() => {
                Shape { align: 1, ..plain(scalar.bytes) }
            }
            Base::Number(scalar) => plain(scalar.bytes),
            Base::Char | Base::Bool => plain(1),
            Base::Opaque(_, size) => plain(*size),
            Base::Unknown(why) => return Err(why.clone()),
            Base::Tagged(id) => match &self.items[*id] {
                Item { kind: ItemKind::Record(_, Layout { shape: Some(shape), .. }), .. } => *shape,
                Item { kind: ItemKind::Enum(base, _), .. } => plain(base.clone()?.bytes),
                Item { name, .. } => return Err(format!("the size of `{name}` is not known")),
            },
        };
        shape.align = ty.align.unwrap_or(shape.align);
        for length in ty.lengths.iter().rev() {
            shape.size = match (length, shape.size) {
                (Length::Fixed(count, _), Some(size)) => Some(
                    size.checked_mul(*count)
                        .filter(|&size| size <= u32::MAX.into())
                        .ok_or("it is too large")?,
                ),
                (Length::Open, size) => size.map(|_| 0),
                _ => None,
            };
        }
        Ok(shape)
    }
}
