//! What differs between two files of one format, by path.

mod align;
mod derived;

use std::collections::HashMap;
use std::fmt::{self, Write};

use sniff_spec::ir::{Form, ShapeId, Spec, StatementKind, Type};

use self::align::{Partners, Step};
use crate::{Value, show};

/// One thing that differs.
pub struct Difference {
    /// What it is in the old file and in the new one. With both, it has changed or moved.
    pub sides: [Option<Side>; 2],
    /// The type of the values.
    pub ty: Type,
    /// Whether the writer works it out.
    pub is_derived: bool,
}

/// A part of one file.
pub struct Side {
    /// Where it is.
    pub path: String,
    /// What is there.
    pub value: Value,
}

impl Difference {
    /// `changed`, `added`, `removed` or `moved`.
    pub fn change(&self) -> &'static str {
        match &self.sides {
            [None, _] => "added",
            [_, None] => "removed",
            [Some(old), Some(new)] if old.value == new.value => "moved",
            _ => "changed",
        }
    }

    /// Its path in the new file, or else in the old one.
    pub fn path(&self) -> &str {
        self.sides.iter().flatten().next_back().map_or("", |side| &side.path)
    }

    /// Its old and its new value, each in a few words. Of long bytes or text, those are from where they differ.
    pub fn shown(&self, spec: &Spec) -> [Option<String>; 2] {
        let from = match &self.sides {
            [Some(old), Some(new)] => {
                old.value.as_bytes().iter().zip(new.value.as_bytes()).take_while(|(a, b)| a == b).count()
            }
            _ => 0,
        };
        self.sides
            .each_ref()
            .map(|side| side.as_ref().map(|side| show::brief(spec, &self.ty, &side.value, from)))
    }
}

/// Compares two values, and then perhaps their derived fields.
pub struct Comparison<'s> {
    spec: &'s Spec,
    /// The differences, in the order of the file.
    pub found: Vec<Difference>,
    /// It stops at this many.
    most: usize,
    paths: [String; 2],
    /// For each list whose items have other indexes, by its old path: the new index of each.
    shifted: HashMap<String, Partners>,
}

impl<'s> Comparison<'s> {
    /// Finds up to `most` differences between an old and a new value. Layout is not compared.
    pub fn new(spec: &'s Spec, ty: &Type, values: [&Value; 2], most: usize) -> Self {
        let mut comparison =
            Self { spec, found: Vec::new(), most, paths: Default::default(), shifted: HashMap::new() };
        comparison.values(ty, values);
        comparison
    }

    fn note(&mut self, ty: &Type, values: [&Value; 2]) {
        let side = |side: usize| {
            let path = self.paths[side].trim_start_matches('.').to_owned();
            (!values[side].is_absent()).then(|| Side { path, value: values[side].clone() })
        };
        if self.found.len() < self.most {
            self.found.push(Difference { sides: [side(0), side(1)], ty: ty.clone(), is_derived: false });
        }
    }

    fn under(&mut self, steps: [fmt::Arguments<'_>; 2], compare: impl FnOnce(&mut Self)) {
        let lengths = self.paths.each_ref().map(String::len);
        self.paths.iter_mut().zip(steps).for_each(|(path, step)| _ = path.write_fmt(step));
        compare(self);
        self.paths.iter_mut().zip(lengths).for_each(|(path, length)| path.truncate(length));
    }

    fn values(&mut self, ty: &Type, values: [&Value; 2]) {
        match (ty, values) {
            (_, [old, new]) if old == new || self.found.len() >= self.most => {}
            (_, [Value::Absent, _] | [_, Value::Absent]) => self.note(ty, values),
            (Type::Struct(shape), _) => self.slots(*shape, values),
            (Type::Union(union), [Value::Variant(old, _), Value::Variant(new, _)]) if old == new => {
                let variant = &self.spec[*union].variants[*old as usize];
                let (dot, label) = if self.spec.keeps_derived { ("", "") } else { (".", &*variant.label) };
                let step = format_args!("{dot}{label}");
                self.under([step; 2], |this| this.slots(variant.shape, values));
            }
            (Type::List(element) | Type::Array(element, _), _) => self.items(element, values),
            _ => self.note(ty, values),
        }
    }

    fn slots(&mut self, id: ShapeId, values: [&Value; 2]) {
        let shape = &self.spec[id];
        for (place, slot) in shape.slots.iter().enumerate() {
            let (values, step) = (values.map(|value| &value.slots()[place]), format_args!(".{}", slot.name));
            let is_copy = |kind: &StatementKind| matches!(kind, StatementKind::Field(field) if field.shown.is_some() && field.name == slot.name);
            if shape.form == Form::Value {
                self.values(&slot.ty, values);
            } else if !(slot.shown
                && self.spec[shape.record].statements.iter().any(|statement| is_copy(&statement.kind)))
            {
                self.under([step; 2], |this| this.values(&slot.ty, values));
            }
        }
    }

    fn items(&mut self, element: &Type, lists: [&Value; 2]) {
        let (steps, mut partners) = align::steps(lists);
        for Step { indexes, has_moved } in steps {
            let items =
                [0, 1].map(|side| indexes[side].map(|index| lists[side].item(index)).unwrap_or_default());
            if let [Some(old), Some(new)] = indexes {
                partners.middle[old - partners.head] = Some(new as u32);
            }
            if has_moved || items[0] != items[1] {
                let [old, new] = indexes.map(Option::unwrap_or_default);
                let compare = if has_moved { Self::note } else { Self::values };
                self.under([format_args!("[{old}]"), format_args!("[{new}]")], |this| {
                    compare(this, element, items.each_ref())
                });
            }
        }
        if partners.is_shifted() {
            self.shifted.insert(self.paths[0].trim_start_matches('.').to_owned(), partners);
        }
    }
}
