//! Inputs for a spec, and edits to the values that they read as.

use std::collections::HashSet;

use fastrand::Rng;
use sniff_diff::{Recipe, sample};
use sniff_engine::{Interpreter, Value};
use sniff_runtime::Limits;
use sniff_spec::ir::{Encoding, Form, ShapeId, Spec, Type};

use crate::agree::Equality;

/// A small budget, so that an input that runs away does not run far.
pub const MEMORY: usize = 1 << 18;
pub const DEPTH: usize = 24;

pub fn interpreter(spec: &Spec) -> Interpreter<'_> {
    let limits = Limits::default().memory(MEMORY).depth(DEPTH);
    Interpreter { limits, ..Interpreter::new(spec, spec.root.unwrap()) }
}

/// Inputs that are likely to read, each followed by damaged copies.
pub fn inputs(spec: &Spec, count: u64) -> Vec<Vec<u8>> {
    let mut all = Vec::new();
    for seed in 0..count {
        let recipe = Recipe { seed, most: (seed as usize).div_ceil(3).min(3), ..Recipe::default() };
        let mut dice = Rng::with_seed(seed);
        let made = sample(spec, spec.root.unwrap(), &recipe).filter(|sample| sample.bytes.len() < 1000);
        let bytes =
            made.map_or_else(|| (0..dice.u8(..32)).map(|_| dice.u8(..4)).collect(), |made| made.bytes);
        let damaged = [(); 2].map(|()| damage(bytes.clone(), &mut dice));
        all.extend([bytes].into_iter().chain(damaged));
        // An `at` may read any bytes, and a sample has few to spare.
        if spec.root.is_some_and(|root| spec[root].places) {
            all.push((0..dice.u8(..32)).map(|_| dice.u8(..5)).collect());
        }
    }
    let mut seen = HashSet::new();
    all.retain(|bytes| seen.insert(bytes.clone()));
    all
}

fn damage(mut bytes: Vec<u8>, dice: &mut Rng) -> Vec<u8> {
    let at = dice.usize(..=bytes.len());
    match (dice.u8(..8), bytes.get_mut(at)) {
        (0, _) => bytes.truncate(at),
        (1, _) | (_, None) => bytes.insert(at, dice.u8(..3)),
        (2, Some(byte)) => *byte = 0xFF,
        (3, Some(byte)) => *byte = dice.u8(..),
        (4, Some(byte)) => *byte = byte.wrapping_sub(1),
        (5, Some(byte)) => *byte = dice.u8(..4),
        (_, Some(byte)) => *byte = byte.wrapping_add(1),
    }
    bytes
}

/// Edits values as a user of their Rust types could.
pub struct Editor<'s> {
    spec: &'s Spec,
    dice: Rng,
    /// Every part of the values that were read, to put in other places.
    parts: Vec<(Type, Value)>,
}

impl<'s> Editor<'s> {
    pub fn new(spec: &'s Spec, ty: &Type, values: &[Value]) -> Self {
        let mut editor = Self { spec, dice: Rng::with_seed(1), parts: Vec::new() };
        values.iter().for_each(|value| editor.collect(ty, value));
        editor
    }

    fn collect(&mut self, ty: &Type, value: &Value) {
        if !value.is_absent() {
            self.parts.push((ty.clone(), value.clone()));
            let inner = value.items().iter().take(3).chain(value.slots());
            parts_of(self.spec, ty, value)
                .iter()
                .zip(inner)
                .for_each(|((ty, _), part)| self.collect(ty, part));
        }
    }

    fn donor(&mut self, ty: &Type) -> Option<Value> {
        let fitting: Vec<_> = self.parts.iter().filter(|(known, _)| known == ty).collect();
        self.dice.choice(fitting).map(|(_, value)| value.clone())
    }

    pub fn edit(&mut self, ty: &Type, value: &mut Value) {
        let parts = parts_of(self.spec, ty, value);
        let goes_in =
            !parts.is_empty() && self.dice.u8(..8) >= if matches!(ty, Type::Struct(_)) { 1 } else { 4 };
        if goes_in {
            let at = self.dice.usize(..parts.len());
            let (inner, is_optional) = &parts[at];
            let part =
                if ty.element().is_some() { &mut value.items_mut()[at] } else { &mut value.slots_mut()[at] };
            match *is_optional {
                true if part.is_absent() => *part = self.donor(inner).unwrap_or_default(),
                true if self.dice.u8(..4) == 0 => *part = Value::Absent,
                _ => self.edit(inner, part),
            }
        } else if let Some(edited) = self.replacement(ty, value) {
            *value = edited;
        }
    }

    fn replacement(&mut self, ty: &Type, value: &Value) -> Option<Value> {
        let dice = &mut self.dice;
        Some(match ty {
            Type::Bool => Value::Bool(value.as_int() == 0),
            Type::Int(prim) => {
                let range = prim.range();
                let choices = [range.min, range.max, 0, 1, 2, 3, value.as_int().saturating_add(1), 255];
                Value::int(dice.choice(choices)?.clamp(range.min, range.max))
            }
            Type::Enum(_) => Value::int(dice.i128(0..6)),
            Type::Float(_) => Value::float(dice.choice([0.0, -0.0, 2.5, f64::INFINITY])?),
            Type::Bytes(Some(length)) => {
                Value::Bytes((0..*length).map(|_| dice.u8(..3)).collect::<Vec<_>>().into())
            }
            Type::Bytes(None) | Type::Text(Encoding::Char) => {
                let added = dice.choice([&b"a"[..], b"\0", b" ", b"\xFF\x01", b"abcd", &[7; 300]])?;
                Value::Bytes(resized(value.as_bytes(), added, dice).into())
            }
            Type::Text(_) => {
                let [text, added] = [
                    str::from_utf8(value.as_bytes()).ok()?,
                    dice.choice(["a", "\0", " ", "é", "😀", "abcd", "\n"])?,
                ]
                .map(|text| text.chars().collect::<Vec<_>>());
                Value::Text(resized(&text, &added, dice).into_iter().collect::<String>().into())
            }
            Type::List(element) => {
                let added = Vec::from_iter(self.donor(element));
                Value::list(resized(value.items(), &added, &mut self.dice))
            }
            _ => self.donor(ty)?,
        })
    }
}

fn resized<T: Clone>(items: &[T], added: &[T], dice: &mut Rng) -> Vec<T> {
    let (mut items, at) = (items.to_vec(), dice.usize(..=items.len()));
    match dice.u8(..6) {
        0 => items.clear(),
        1 if items.len() > 1 => items.reverse(),
        2 if at < items.len() => drop(items.remove(at)),
        _ => drop(items.splice(at..at, added.iter().cloned())),
    }
    items
}

fn shape_of(spec: &Spec, ty: &Type, value: &Value) -> Option<ShapeId> {
    match (ty, value) {
        (Type::Struct(shape), Value::Struct(_)) => Some(*shape),
        (Type::Union(union), Value::Variant(n, _)) => Some(spec[*union].variants[*n as usize].shape),
        _ => None,
    }
}

/// The type of each item or slot of a value, and whether it can be absent.
fn parts_of(spec: &Spec, ty: &Type, value: &Value) -> Vec<(Type, bool)> {
    match (shape_of(spec, ty, value), ty.element()) {
        (Some(shape), _) => {
            let is_struct = spec[shape].form == Form::Struct;
            spec[shape].slots.iter().map(|slot| (slot.ty.clone(), slot.optional && is_struct)).collect()
        }
        (_, Some(element)) => vec![(element, false); value.items().len()],
        _ => Vec::new(),
    }
}

/// Whether a value read back as it was written.
pub fn is_faithful(spec: &Spec, ty: &Type, written: &Value, read: &Value) -> bool {
    Equality { spec, is_filled_in: |_| false }.holds(ty, written, read)
}
