//! Fits a record's IR to a user's types, and notes how each shape in it is spelled.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use sniff_spec::ir::{
    Block, ByteOrder, Early, Extern, ExternId, Field, Form, Loop, Path, Prim, RecordId, Role, ShapeId, Spec,
    StatementId, StatementKind, Type, UnionId, Wire,
};

use super::convert::needs_conversion;
use super::{Binding, Fields, Foreign, Holder, Kind, Member, RustType, Target};
use crate::rust::Names;

struct Attacher<'s> {
    spec: &'s mut Spec,
    id: RecordId,
    names: &'s Names,
    binding: Binding,
    /// The user's type for each slot, until the first statement that fills the slot takes it.
    wanted: HashMap<(ShapeId, usize), RustType>,
    /// The same, from then on.
    taken: HashMap<(ShapeId, usize), RustType>,
}

pub(super) fn attach(spec: &mut Spec, names: &Names, id: RecordId, target: &Target) -> Binding {
    let externs = spec.externs.iter().enumerate();
    let foreign = externs
        .filter_map(|(index, used)| Some((ExternId(index), target.foreign.get(&used.name)?.clone())))
        .collect();
    let binding = Binding { foreign, constants: target.constants.clone(), ..Binding::default() };
    let mut attacher = Attacher { spec, id, names, binding, wanted: HashMap::new(), taken: HashMap::new() };
    attacher.tapped_inputs_last();
    let (shape, body) = (attacher.spec[id].shape, attacher.spec[id].body.clone());
    match target.holder.clone() {
        Holder::Struct(fields) => attacher.own(shape, fields),
        Holder::Enum(variants) => attacher.own_enum(shape, variants, !target.block.is_empty()),
    }
    attacher.block(&body, shape);
    attacher.binding
}

impl Attacher<'_> {
    fn tapped_inputs_last(&mut self) {
        let record = &mut self.spec[self.id];
        for tap in self.binding.foreign.values().flat_map(|foreign| &foreign.taps) {
            let cell = record.inputs[tap.input].cell;
            record[cell].single = false;
        }
    }

    /// A shape whose fields the derive sees.
    fn own(&mut self, shape: ShapeId, fields: Fields) {
        self.spec[shape].form = Form::Struct;
        self.spec[shape].layout = fields.layout.is_some();
        self.wanted
            .extend(fields.slots.iter().enumerate().map(|(slot, member)| ((shape, slot), member.ty.clone())));
        self.binding.fields.insert(shape, fields);
    }

    fn own_enum(&mut self, shape: ShapeId, variants: Vec<Fields>, is_held: bool) {
        let Type::Union(union) = self.spec[shape].slots[0].ty else { return };
        self.spec[shape].form = Form::Value;
        self.spec[shape].layout = false;
        self.spec[shape].slots[0].boxed = false;
        if let Type::Enum(id) = self.spec[union].tag {
            self.spec[union].tag = Type::Int(self.spec[id].base.prim());
        }
        for (index, fields) in variants.into_iter().enumerate() {
            self.own(self.spec[union].variants[index].shape, fields);
        }
        if !is_held {
            let name = self.spec[shape].slots[0].name.clone();
            self.drop_from_paths(&name);
        }
    }

    /// The `match` of an enum has a name only because the language wants one.
    fn drop_from_paths(&mut self, name: &str) {
        let shorten = |path: &mut Path| {
            if path.pattern.split('.').next() == Some(name) {
                path.pattern = path.pattern[name.len()..].trim_start_matches('.').to_owned();
            }
        };
        for statement in &mut self.spec[self.id].statements {
            shorten(&mut statement.path);
            match &mut statement.kind {
                StatementKind::Loop(repeat) => shorten(&mut repeat.iteration_path),
                StatementKind::Field(Field { role: Role::Early(Early { blame, .. }), .. })
                | StatementKind::Field(Field { role: Role::Deferred { blame, .. }, .. }) => shorten(blame),
                _ => {}
            }
        }
    }

    fn block(&mut self, block: &Block, shape: ShapeId) {
        for &id in block {
            match self.spec[self.id][id].kind.clone() {
                StatementKind::Field(field) => {
                    if let Some(slot) = field.role.slot() {
                        self.field(id, shape, slot);
                    }
                }
                StatementKind::Loop(Loop { list: Some(list), body, .. }) => {
                    self.list(id, shape, list.slot, list.item, &body);
                }
                StatementKind::Match(choice) => {
                    if let Some(ty) = self.wanted.remove(&(shape, choice.slot)) {
                        self.union(choice.union, ty.unwrapped());
                        self.settle(id, shape, choice.slot, ty);
                    }
                    for (index, arm) in choice.arms.iter().enumerate() {
                        let arm_shape = self.spec[choice.union].variants[index].shape;
                        let holds_tag = self.spec[choice.union].variants[index].holds_tag;
                        if let Some(tag) = holds_tag.then(|| self.wanted.remove(&(arm_shape, 0))).flatten() {
                            self.settle(id, arm_shape, 0, tag);
                        }
                        self.block(&arm.body, arm_shape);
                    }
                }
                other => other.blocks().into_iter().for_each(|block| self.block(block, shape)),
            }
        }
    }

    /// Gives a slot the type that is nearest to the user's, and notes what is left to convert.
    fn settle(&mut self, filler: StatementId, shape: ShapeId, slot: usize, ty: RustType) {
        let mut present = ty.present().clone();
        let retyped = present.nearest(&self.spec[shape].slots[slot].ty);
        let slot_ir = &mut self.spec[shape].slots[slot];
        slot_ir.boxed = matches!(&present.kind, Kind::Box(inner) if !needs_conversion(inner, &retyped));
        if let Kind::Box(inner) = present.kind.clone()
            && slot_ir.boxed
        {
            present = *inner;
        }
        if needs_conversion(&present, &retyped) {
            let path = self.spec[self.id][filler].path.clone();
            self.binding.converted.insert((shape, slot), (present, path));
        }
        self.spec[shape].slots[slot].ty = retyped;
        self.taken.insert((shape, slot), ty);
    }

    fn field(&mut self, id: StatementId, shape: ShapeId, slot: usize) {
        if let Some(ty) = self.wanted.remove(&(shape, slot)) {
            self.settle(id, shape, slot, ty);
        }
        let Some(ty) = self.taken.get(&(shape, slot)).cloned() else { return };
        let held = leaf_type(&self.spec[shape].slots[slot].ty).clone();
        let StatementKind::Field(mut field) = self.spec[self.id][id].kind.clone() else { return };
        let wire = leaf_wire(&mut field.wire);
        match wire.clone() {
            Wire::Enum(_, int) if !matches!(held, Type::Enum(_)) => *wire = Wire::Int(int),
            Wire::Record(record, arguments) => {
                self.must_be_held_to(record, ty.leaf());
                *wire = Wire::Extern(self.foreign(&held, ty.leaf()), arguments, ByteOrder::LITTLE);
            }
            Wire::Param(_, order) => *wire = Wire::Extern(self.foreign(&held, ty.leaf()), vec![], order),
            Wire::Extern(id, arguments, order) if !self.binding.foreign.contains_key(&id) => {
                *wire = Wire::Extern(self.foreign(&held, ty.leaf()), arguments, order);
            }
            _ => {}
        }
        if let Wire::Extern(foreign, ..) = *wire {
            if ty.layers().any(|layer| matches!(layer.kind, Kind::Box(_))) {
                self.binding.boxed.push(foreign);
            }
            // A type can hold itself only through the heap, and a derive cannot see whether it does.
            let on_heap = ty.layers().any(|layer| matches!(layer.kind, Kind::Box(_) | Kind::List(_)));
            self.spec[self.id].recursive |= on_heap || !self.spec[self.id][id].path.loops.is_empty();
        }
        self.spec[self.id][id].kind = StatementKind::Field(field);
    }

    fn foreign(&mut self, held: &Type, ty: &RustType) -> ExternId {
        let (id, span) = (ExternId(self.spec.externs.len()), self.spec[self.id].span);
        self.spec.externs.push(Extern { name: String::new(), doc: String::new(), span, borrows: false });
        self.binding.foreign.insert(id, Foreign { ty: ty.tokens.clone(), ..Foreign::default() });
        self.binding.paths.insert(held.clone(), ty.tokens.clone());
        id
    }

    fn must_be_held_to(&mut self, record: RecordId, ty: &RustType) {
        if matches!(ty.kind, Kind::Parameter) {
            return;
        }
        let (block, name) = (&self.spec[record].name, self.names.shape(self.spec[record].shape));
        let (path, has_its_name) = (ty.path(), ty.name().is_some_and(|own| own == name));
        let own = ty.name().map(|name| name.to_string()).unwrap_or_default();
        let message = format!(
            "the spec has the record `{block}` here, and `{own}` is not held to that block\n\
             help: use a type with `#[sniff(spec = \"...\", block = \"{block}\")]`, or the generated `{name}`"
        );
        // With arguments, the type may mention parameters that are not in scope here.
        if path.to_string() == ty.tokens.to_string() || ty.has_only_lifetimes() {
            self.binding.items.push(quote_spanned! {ty.span()=>
                const _: () = ::core::assert!(<#path as $SniffBlock>::FACTS.stand_for(#block, #has_its_name), #message);
            });
        }
    }

    fn list(&mut self, id: StatementId, shape: ShapeId, slot: usize, item: ShapeId, body: &Block) {
        let Some(mut ty) = self.wanted.remove(&(shape, slot)) else { return self.block(body, item) };
        // The items are converted one by one, as they are made.
        let element = ty.take_element();
        self.inner(item, element);
        self.block(body, item);
        if let Some(held) = self.spec.held(item) {
            self.spec[shape].slots[slot].ty = Type::List(Box::new(held));
        }
        self.settle(id, shape, slot, ty);
    }

    /// The shape of an item or an arm, whose type is `ty`.
    fn inner(&mut self, shape: ShapeId, ty: RustType) {
        match self.spec[shape].form {
            Form::Unit => {}
            Form::Value => drop(self.wanted.insert((shape, 0), ty)),
            Form::Struct => self.unseen(shape, &ty),
        }
    }

    /// A struct that the derive does not see. Its fields, and the types in them, have the generated names.
    fn unseen(&mut self, shape: ShapeId, ty: &RustType) {
        let slots = (0..self.spec[shape].slots.len()).map(|slot| {
            let mut name = self.names.slot(shape, slot).clone();
            name.set_span(ty.span());
            Member { name: name.into_token_stream(), ty: self.generated_slot(shape, slot, ty), initial: None }
        });
        let slots = slots.collect();
        let layout = self.spec[shape].layout.then(|| quote_spanned!(ty.span()=> _layout));
        self.binding.paths.insert(Type::Struct(shape), ty.path());
        self.own(shape, Fields { path: ty.path(), slots, skipped: Vec::new(), layout });
    }

    fn union(&mut self, id: UnionId, ty: &RustType) {
        let arms: Vec<ShapeId> = self.spec[id].variants.iter().map(|variant| variant.shape).collect();
        if let Kind::Ref(entry) = &ty.kind {
            return self.inner(arms[0], (**entry).clone());
        }
        self.binding.paths.insert(Type::Union(id), ty.path());
        for arm in arms {
            let held = match self.spec[arm].form {
                Form::Unit => continue,
                Form::Value => self.generated_slot(arm, 0, ty),
                Form::Struct => self.generated(&Type::Struct(arm), ty),
            };
            self.inner(arm, held);
        }
        self.generated(&self.spec[id].tag.clone(), ty);
    }

    fn generated_slot(&mut self, shape: ShapeId, slot: usize, outer: &RustType) -> RustType {
        let slot = self.spec[shape].slots[slot].clone();
        let ty = self.generated(&slot.ty, outer);
        if slot.boxed { RustType { tokens: TokenStream::new(), kind: Kind::Box(ty.into()) } } else { ty }
    }

    /// The type that generated code has for `ty`, with its names looked for beside `outer`.
    fn generated(&mut self, ty: &Type, outer: &RustType) -> RustType {
        let kind = match ty {
            Type::Text(encoding) if !encoding.is_raw() => Kind::Text(super::Keeping::Unknown),
            Type::Text(_) | Type::Bytes(None) => Kind::Bytes(super::Keeping::Unknown),
            Type::List(element) => Kind::List(self.generated(element, outer).into()),
            Type::Array(element, length) => {
                Kind::Array(self.generated(element, outer).into(), quote!(#length))
            }
            Type::Union(id) if self.spec[*id].is_ref => {
                let entry = self.spec.held(self.spec[*id].variants[0].shape).unwrap_or(Type::Int(Prim::U8));
                Kind::Ref(self.generated(&entry, outer).into())
            }
            Type::Struct(id) => return outer.beside(self.names.shape(*id)),
            Type::Union(id) => return outer.beside(self.names.union(*id)),
            Type::Extern(id) => return outer.beside(crate::rust::names::ident(&self.spec[*id].name)),
            Type::Enum(id) => {
                let path = outer.beside(self.names.enumeration(*id)).tokens;
                let import = quote!(use #path;);
                let is_new = self.binding.items.iter().all(|item| item.to_string() != import.to_string());
                self.binding
                    .items
                    .extend((is_new && super::rust_type::only_word(&path).is_none()).then_some(import));
                Kind::Generated
            }
            _ => Kind::Generated,
        };
        RustType { tokens: quote_spanned!(outer.span()=> _), kind }
    }
}

fn leaf_type(ty: &Type) -> &Type {
    if let Type::Array(element, _) | Type::List(element) = ty { leaf_type(element) } else { ty }
}

fn leaf_wire(wire: &mut Wire) -> &mut Wire {
    match wire {
        Wire::Array { element, .. } => leaf_wire(element),
        _ => wire,
    }
}
