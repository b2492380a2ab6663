//! What Rust needs to know of shapes and unions: boxes, defaults and lifetimes.
//!
//! The nodes of the graphs here are the shapes, and then the unions.

use crate::graph::{Components, settle};
use crate::ir::{Origin, ShapeId, Slot, Spec, Type, UnionId};
use crate::types::mentions_parameter;

pub fn complete(spec: &mut Spec) {
    // Concrete slots go first, so that a generic record has a box only if its own declaration needs one.
    box_cycles(spec, |slot| !mentions_parameter(&slot.declared));
    box_cycles(spec, |slot| !matches!(leaf(&slot.declared), Type::Param(_)));
    choose_defaults(spec);
    find_borrows(spec);
    agree_among_instances(spec);
}

fn union_node(spec: &Spec, id: UnionId) -> usize {
    spec.shapes.len() + id.0
}

/// A graph in which a union leads to its variants, and a shape to what `targets` gives for its slots.
fn graph<I: IntoIterator<Item = usize>>(spec: &Spec, targets: impl Fn(&Slot) -> I) -> Vec<Vec<usize>> {
    let shapes = spec.shapes.iter().map(|shape| shape.slots.iter().flat_map(&targets).collect());
    let unions =
        spec.unions.iter().map(|union| union.variants.iter().map(|variant| variant.shape.0).collect());
    shapes.chain(unions).collect()
}

/// What a type is, or is a fixed array of.
fn leaf(ty: &Type) -> &Type {
    match ty {
        Type::Array(element, _) => leaf(element),
        _ => ty,
    }
}

/// The node that a slot holds in place.
fn inline_node(spec: &Spec, slot: &Slot) -> Option<usize> {
    match leaf(&slot.ty) {
        Type::Struct(id) => Some(id.0),
        Type::Union(id) => Some(union_node(spec, *id)),
        _ => None,
    }
}

/// Boxes each eligible slot that holds a record which leads back to it. Every cycle has a record in it.
fn box_cycles(spec: &mut Spec, is_eligible: impl Fn(&Slot) -> bool) {
    let groups =
        Components::of(&graph(spec, |slot| inline_node(spec, slot).filter(|_| !slot.boxed))).group_of;
    let is_record: Vec<_> = spec.shapes.iter().map(|shape| shape.origin == Origin::Record).collect();
    for (id, shape) in spec.shapes.iter_mut().enumerate() {
        for slot in shape.slots.iter_mut().filter(|slot| is_eligible(slot)) {
            slot.boxed |= matches!(leaf(&slot.ty), Type::Struct(inner) if is_record[inner.0] && groups[inner.0] == groups[id]);
        }
    }
}

/// The default is the first variant that cannot lead back in any instance, or else the first found to end.
fn choose_defaults(spec: &mut Spec) {
    let is_made = |slot: &Slot| !slot.optional && !matches!(slot.ty, Type::Array(_, 0));
    let edges = graph(spec, |slot| inline_node(spec, slot).filter(|_| is_made(slot)));
    let (mut ends, shapes) = (vec![false; edges.len()], spec.shapes.len());
    settle(&edges, |node| {
        if ends[node] {
            return false;
        }
        if node < shapes {
            ends[node] = edges[node].iter().all(|&next| ends[next]);
        } else if let Some(variant) = edges[node].iter().position(|&next| ends[next]) {
            (ends[node], spec.unions[node - shapes].default) = (true, variant);
        }
        ends[node]
    });
    let groups = Components::of(&edges).group_of;
    let mut leads_back: Vec<_> = spec.unions.iter().map(|union| vec![false; union.variants.len()]).collect();
    for (id, union) in spec.unions.iter().enumerate() {
        for (leads_back, variant) in leads_back[union.declared_by.0].iter_mut().zip(&union.variants) {
            *leads_back |= groups[variant.shape.0] == groups[shapes + id];
        }
    }
    for union in &mut spec.unions {
        union.default =
            leads_back[union.declared_by.0].iter().position(|back| !back).unwrap_or(union.default);
    }
}

/// What a declaration in Rust must take: the lifetime, and some of its record's type parameters.
#[derive(Clone, Default, PartialEq)]
struct Takes {
    lifetime: bool,
    /// In order, each once.
    parameters: Vec<usize>,
}

impl Spec {
    /// Works out again which types have a lifetime, after a back end has changed how slots are declared.
    pub fn find_borrows(&mut self) {
        find_borrows(self);
    }
}

fn find_borrows(spec: &mut Spec) {
    let edges = graph(spec, |slot| nodes_in(spec, &slot.declared));
    let (mut all, shapes) = (vec![Takes::default(); edges.len()], spec.shapes.len());
    settle(&edges, |node| {
        let mut takes = Takes::default();
        match spec.shapes.get(node) {
            Some(shape) => shape.slots.iter().for_each(|slot| takes.add_type(spec, &all, &slot.declared)),
            None => edges[node].iter().for_each(|&variant| takes.add(&all[variant])),
        }
        std::mem::replace(&mut all[node], takes) != all[node]
    });
    spec.shapes.iter_mut().zip(&all).for_each(|(shape, takes)| shape.borrows = takes.lifetime);
    spec.unions.iter_mut().zip(&all[shapes..]).for_each(|(union, takes)| union.borrows = takes.lifetime);
}

impl Takes {
    fn add(&mut self, other: &Self) {
        self.lifetime |= other.lifetime;
        other.parameters.iter().for_each(|&index| self.add_parameter(index));
    }

    fn add_parameter(&mut self, index: usize) {
        if let Err(place) = self.parameters.binary_search(&index) {
            self.parameters.insert(place, index);
        }
    }

    fn add_type(&mut self, spec: &Spec, all: &[Self], ty: &Type) {
        match ty {
            Type::Bytes(None) | Type::Text(_) => self.lifetime = true,
            Type::Extern(id) => self.lifetime |= spec[*id].borrows,
            Type::Param(index) => self.add_parameter(*index),
            Type::Array(element, _) | Type::List(element) => self.add_type(spec, all, element),
            Type::Union(id) => self.add(&all[union_node(spec, *id)]),
            Type::Struct(id) if spec[*id].origin != Origin::Record => self.add(&all[id.0]),
            Type::Struct(id) | Type::Applied(id, _) => {
                self.lifetime |= all[id.0].lifetime;
                let arguments = arguments(spec, *id, ty);
                all[id.0].parameters.iter().for_each(|&index| self.add_type(spec, all, &arguments[index]));
            }
            Type::Bool | Type::Int(_) | Type::Float(_) | Type::Enum(_) | Type::Bytes(Some(_)) => {}
        }
    }
}

/// The type arguments of a record's type.
fn arguments(spec: &Spec, shape: ShapeId, ty: &Type) -> Vec<Type> {
    if let Type::Applied(_, arguments) = ty {
        return arguments.clone();
    }
    let generics = spec[spec[shape].record].generics.iter().enumerate();
    generics
        .map(|(index, generic)| generic.argument.as_ref().map_or(Type::Param(index), |(_, ty)| ty.clone()))
        .collect()
}

fn nodes_in(spec: &Spec, ty: &Type) -> Vec<usize> {
    match ty {
        Type::Array(element, _) | Type::List(element) => nodes_in(spec, element),
        Type::Union(id) => vec![union_node(spec, *id)],
        Type::Struct(id) if spec[*id].origin != Origin::Record => vec![id.0],
        Type::Struct(id) | Type::Applied(id, _) => arguments(spec, *id, ty)
            .iter()
            .flat_map(|argument| nodes_in(spec, argument))
            .chain([id.0])
            .collect(),
        _ => Vec::new(),
    }
}

/// The instances of a generic record are one Rust type, which has whatever any of them needs.
fn agree_among_instances(spec: &mut Spec) {
    let pairs: Vec<_> =
        spec.shapes.iter().enumerate().map(|(id, shape)| (ShapeId(id), shape.declared_by)).collect();
    let pairs = pairs.iter().copied().filter(|(other, first)| other != first);
    for (from, to) in pairs.clone().chain(pairs.map(|(other, first)| (first, other))) {
        let from = spec[from].clone();
        spec[to].layout |= from.layout;
        spec[to].slots.iter_mut().zip(&from.slots).for_each(|(slot, other)| slot.boxed |= other.boxed);
    }
}
