//! The types of a `.ksy`, before their names are settled.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use sniff_spec::ir::Endian;

use super::code::Code;
use super::library::Helper;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttrId(pub usize);

#[derive(Default)]
pub struct Model {
    /// Records first, each at the index of its id. A nested class comes after the one around it.
    pub classes: Vec<Class>,
    pub attrs: Vec<Attr>,
    pub helpers: BTreeSet<Helper>,
    /// The byte order that needs no suffix.
    pub endian: Option<Endian>,
}

/// A Kaitai type: a record, or a block in one.
#[derive(Default)]
pub struct Class {
    pub name: String,
    /// What the spec calls it, if anything.
    pub original: Option<String>,
    pub doc: String,
    pub attrs: Vec<AttrId>,
    /// The class around a block.
    pub parent: Option<ClassId>,
    /// The attribute that reads a block, if it could read the block's only attribute in its place.
    pub holder: Option<AttrId>,
    /// The one attribute that is its value.
    pub value: Option<AttrId>,
    /// Whether it is written out.
    pub live: bool,
    /// Whether its holder has taken over its only attribute.
    pub inlined: bool,
}

/// An entry of `params`, `seq` or `instances`.
#[derive(Clone)]
pub struct Attr {
    pub class: ClassId,
    pub name: String,
    pub rank: Rank,
    pub place: Place,
    pub doc: String,
    /// Its `if`.
    pub guard: Code,
    /// Its `type`, `size`, `value` and so on.
    pub keys: Vec<(&'static str, Code)>,
    /// With a `switch-on` key, the values and their types.
    pub cases: Vec<(Code, Code)>,
    /// Whether it is written out. `tidy` adds those that others need.
    pub live: bool,
    /// The attribute that has taken its place.
    pub merged: Option<AttrId>,
}

/// Who gets a name that several want, first to last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// A key of the JSON.
    Stored,
    /// Any other name in the spec.
    Named,
    /// The export's own.
    Added,
}

#[derive(Clone, PartialEq)]
pub enum Place {
    /// A block's parameter has its one argument with it.
    Param(Option<Code>),
    Seq,
    Instance,
}

impl Attr {
    pub fn get(&self, key: &str) -> Option<&Code> {
        self.keys.iter().find(|(known, _)| *known == key).map(|(_, code)| code)
    }

    pub fn set(&mut self, key: &'static str, code: impl Into<Code>) -> &mut Self {
        self.remove(key);
        self.keys.push((key, code.into()));
        self
    }

    pub fn remove(&mut self, key: &str) {
        self.keys.retain(|(known, _)| *known != key);
    }

    pub fn add_doc(&mut self, paragraph: &str) {
        if !paragraph.is_empty() && !self.doc.contains(paragraph) {
            self.doc += if self.doc.is_empty() { "" } else { "\n\n" };
            self.doc += paragraph;
        }
    }

    pub fn codes(&self) -> impl Iterator<Item = &Code> {
        let argument = if let Place::Param(argument) = &self.place { argument.as_ref() } else { None };
        let cases = self.cases.iter().flat_map(|(value, ty)| [value, ty]);
        self.keys.iter().map(|(_, code)| code).chain([&self.guard]).chain(argument).chain(cases)
    }
}

impl Model {
    pub fn class(&mut self, class: Class) -> ClassId {
        self.classes.push(class);
        ClassId(self.classes.len() - 1)
    }

    /// Adds an attribute that is dropped again unless something needs it.
    pub fn attr(&mut self, class: ClassId, place: Place, name: &str, guard: Code) -> AttrId {
        let id = AttrId(self.attrs.len());
        let (name, rank, doc) = (name.to_owned(), Rank::Added, String::new());
        let (keys, cases) = (Vec::new(), Vec::new());
        self.attrs.push(Attr {
            class,
            name,
            rank,
            place,
            doc,
            guard,
            keys,
            cases,
            live: false,
            merged: None,
        });
        self[class].attrs.push(id);
        id
    }

    /// The attribute that is written in the place of this one.
    pub fn resolve(&self, id: AttrId) -> AttrId {
        self[id].merged.map_or(id, |other| self.resolve(other))
    }

    pub fn live_attrs(&self, class: ClassId) -> impl Iterator<Item = AttrId> {
        self[class].attrs.iter().copied().filter(|&id| self[id].live && self[id].merged.is_none())
    }
}

macro_rules! indexed {
    ($($id:ident: $list:ident -> $item:ident),*) => {$(
        impl Index<$id> for Model {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }

        impl IndexMut<$id> for Model {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0]
            }
        }
    )*};
}

indexed!(ClassId: classes -> Class, AttrId: attrs -> Attr);
