//! Fixed-size fields: those of a fixed size that no bytes can make invalid. Neighbours share one bounds check and
//! one append, and a list of nothing else is converted in bulk.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{
    Block, Encoding, Endian, Field, Loop, LoopKind, Part, Prim, Record, Role, ShapeId, Statement,
    StatementId, StatementKind, Type, Wire,
};

use super::value::Value;
use super::{Emitter, spell};

/// A longer run saves nothing more, and is gathered on the stack.
pub(super) const LONGEST_RUN: usize = 256;

/// Records nested deeper keep their own functions, so that code stays in proportion to the spec.
const DEEPEST: usize = 3;
const MOST_FIELDS: usize = 32;

pub(super) enum FixedSize {
    /// A number or an array of them: its type on the wire, and the sizes that the runtime's `Part` takes.
    Leaf { wire: Type, ty: Type, endian: Endian, sizes: Vec<usize> },
    /// A shape whose slots, in order, have these paths.
    Shape(ShapeId, Vec<(String, FixedSize)>),
}

impl FixedSize {
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Leaf { sizes, .. } => sizes.iter().product(),
            Self::Shape(_, slots) => slots.iter().map(|(_, slot)| slot.size()).sum(),
        }
    }

    fn leaves(&self) -> usize {
        match self {
            Self::Leaf { .. } => 1,
            Self::Shape(_, slots) => slots.iter().map(|(_, slot)| slot.leaves()).sum(),
        }
    }

    /// The runtime's `Part` for each field in it.
    pub(super) fn parts(&self, path: &str) -> Vec<TokenStream> {
        match self {
            Self::Leaf { sizes, .. } => {
                let sizes = sizes.iter().copied().map(spell::size);
                vec![quote!((#path, &[#(#sizes),*]))]
            }
            Self::Shape(_, slots) => (slots.iter())
                .flat_map(|(name, slot)| {
                    let dot = if path.is_empty() || name.is_empty() { "" } else { "." };
                    slot.parts(&format!("{path}{dot}{name}"))
                })
                .collect(),
        }
    }
}

/// The field of a statement that does nothing but read or write it.
pub(super) fn bare_field(statement: &Statement) -> Option<&Field> {
    let StatementKind::Field(field) = &statement.kind else { return None };
    let has_actions = !(statement.before.is_empty() && statement.after.is_empty());
    (!has_actions && field.imports.is_empty() && field.uses.is_empty()).then_some(field)
}

/// A pattern's part after its last `[]`.
pub(super) fn last_step(pattern: &str) -> &str {
    pattern.rsplit("[]").next().unwrap_or_default().trim_start_matches('.')
}

/// A pattern up to its last `[]`.
pub(super) fn before_last_step(pattern: &str) -> &str {
    &pattern[..pattern.rfind("[]").map_or(0, |index| index + 2)]
}

/// A number or an array of numbers whose type is just that of its wire.
pub(super) fn leaf(wire: &Wire, ty: &Type) -> Option<FixedSize> {
    let (own, endian, sizes) = match (wire, ty) {
        (Wire::Int(int), Type::Int(prim)) if *prim == int.prim() => {
            (ty.clone(), spell::native(*int)?.fixed()?, vec![usize::from(int.bits / 8)])
        }
        (Wire::Enum(id, int), Type::Enum(held)) if id == held => {
            (Type::Int(int.prim()), spell::native(*int)?.fixed()?, vec![usize::from(int.bits / 8)])
        }
        (Wire::Float(bits, order), Type::Float(held)) if bits == held => {
            (ty.clone(), order.fixed()?, vec![usize::from(bits / 8)])
        }
        (Wire::Run { encoding: Encoding::Bytes, length, fill: None }, Type::Bytes(Some(count @ 1..)))
            if length.constant() == Some(*count as u64) =>
        {
            (Type::Array(Box::new(Type::Int(Prim::U8)), *count), Endian::Little, vec![*count])
        }
        (Wire::Array { element, length, .. }, Type::Array(held, count @ 1..))
            if length.constant() == Some(*count as u64) && !matches!(**held, Type::Enum(_)) =>
        {
            let FixedSize::Leaf { endian, sizes, .. } = leaf(element, held)? else { return None };
            (ty.clone(), endian, [vec![*count], sizes].concat())
        }
        _ => return None,
    };
    Some(FixedSize::Leaf { wire: own, ty: ty.clone(), endian, sizes })
}

impl Emitter<'_> {
    /// A field or an element, if it is fixed-size and fits a run.
    pub(super) fn fixed_size(&self, wire: &Wire, ty: &Type) -> Option<FixedSize> {
        self.fixed_size_within(wire, ty, DEEPEST).filter(|fixed| fixed.size() <= LONGEST_RUN)
    }

    fn fixed_size_within(&self, wire: &Wire, ty: &Type, depth: usize) -> Option<FixedSize> {
        if matches!(wire, Wire::Enum(id, int) if int.prim() != self.spec[*id].base.prim()) {
            return None;
        }
        let Wire::Record(id, arguments) = wire else { return leaf(wire, ty) };
        let record = &self.spec[*id];
        let is_bare = record.before.is_empty() && record.after.is_empty() && record.exports.is_empty();
        if !(is_bare && arguments.is_empty() && record.size.exact && record.body.len() <= MOST_FIELDS) {
            return None;
        }
        let fixed = self.fixed_size_shape(record, record.shape, &record.body, depth.checked_sub(1)?)?;
        (fixed.leaves() <= MOST_FIELDS).then_some(fixed)
    }

    fn fixed_size_shape(
        &self,
        record: &Record,
        id: ShapeId,
        block: &Block,
        depth: usize,
    ) -> Option<FixedSize> {
        let shape = &self.spec[id];
        let has_follower = shape.slots.iter().any(|slot| slot.follows.is_some());
        if shape.layout || has_follower || block.is_empty() || block.len() != shape.slots.len() {
            return None;
        }
        let slots = block.iter().zip(&shape.slots).enumerate().map(|(index, (&statement, slot))| {
            let (field, path) = (bare_field(&record[statement])?, &record[statement].path);
            let (cell, fills_it) = (&record[field.cell], matches!(field.role, Role::Stored(i) if i == index));
            if !fills_it
                || slot.optional
                || slot.boxed
                || self.is_converted(id, index)
                || (cell.read && !cell.single)
            {
                return None;
            }
            Some((last_step(&path.pattern).to_owned(), self.fixed_size_within(&field.wire, &slot.ty, depth)?))
        });
        Some(FixedSize::Shape(id, slots.collect::<Option<_>>()?))
    }

    /// The item of a loop that does nothing but fill its list with fixed-size ones.
    pub(super) fn fixed_size_item(&self, record: &Record, repeat: &Loop) -> Option<FixedSize> {
        let list = repeat.list.filter(|list| list.part == Part::Make)?;
        let is_counted = match &repeat.kind {
            LoopKind::Count { counter, .. } => record[*counter].single || !record[*counter].read,
            kind => matches!(kind, LoopKind::ToEnd),
        };
        let has_actions = !(repeat.each_before.is_empty() && repeat.each_after.is_empty());
        let in_iteration =
            |&id: &StatementId| before_last_step(&record[id].path.pattern) == repeat.iteration_path.pattern;
        if !is_counted || has_actions || !repeat.body.iter().all(in_iteration) {
            return None;
        }
        self.fixed_size_shape(record, list.item, &repeat.body, DEEPEST)
            .filter(|fixed| fixed.size() <= LONGEST_RUN)
    }

    /// The value at this offset of the runtime's `Run`.
    pub(super) fn decode(&self, fixed: &FixedSize, run: &TokenStream, mut offset: usize) -> Value {
        match fixed {
            FixedSize::Leaf { wire, ty, endian, .. } => {
                let (order, offset, name) =
                    (spell::order(*endian), spell::size(offset), self.wire_type(wire));
                let code = quote!(#run.#order::<#name>(#offset));
                match ty {
                    Type::Enum(_) => self.scalar(Value::temp(code, wire.clone()), ty),
                    _ => Value::temp(code, ty.clone()),
                }
            }
            FixedSize::Shape(id, slots) => {
                let values = slots.iter().map(|(_, slot)| {
                    offset += slot.size();
                    self.decode(slot, run, offset - slot.size()).code
                });
                Value::temp(self.build(*id, values.collect(), None), Type::Struct(*id))
            }
        }
    }

    /// The arguments of the runtime's `only`, if an item is just a number or an array of them.
    pub(super) fn only(&self, item: &FixedSize) -> Option<TokenStream> {
        let FixedSize::Leaf { wire, ty, endian, .. } = item else { return None };
        let (name, big) = (self.wire_type(wire), *endian == Endian::Big);
        (wire == ty).then(|| quote!(only::<#name, #big>))
    }

    /// The type of a number, or of an array of them.
    pub(super) fn wire_type(&self, ty: &Type) -> TokenStream {
        self.ty(ty, super::types::Within::Instance(sniff_spec::ir::RecordId(0)))
    }

    /// The calls that put `value` at this offset of the runtime's `Gather`.
    pub(super) fn encode(&self, fixed: &FixedSize, value: &Value, mut offset: usize) -> TokenStream {
        match fixed {
            FixedSize::Leaf { endian, .. } => {
                let (order, offset) = (spell::order(*endian), spell::size(offset));
                let value = self.number(value.clone()).suffixed().copied();
                quote!(.#order(#offset, #value))
            }
            FixedSize::Shape(id, slots) => (slots.iter().enumerate())
                .map(|(index, (_, slot))| {
                    offset += slot.size();
                    let value = self.slot(*id, index, &value.receiver()).value(&self.spec[*id].slots[index]);
                    self.encode(slot, &value, offset - slot.size())
                })
                .collect(),
        }
    }
}
