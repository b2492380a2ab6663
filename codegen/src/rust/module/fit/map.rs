//! The user's own types in place of generated ones.
//!
//! A slot is declared with the user's type, as if that were `extern`, but is still read and written as the spec's.
//! The conversions between the two are those of the derive.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use sniff_spec::ir::{
    Block, Expr, Extern, ExternId, Form, Operation, Origin, Path, Record, RecordId, ShapeId, Spec,
    StatementKind, Type,
};

use super::select::{self, Item};
use super::{Fit, Fitted, alias, rust};
use crate::rust::bind::{Conversions, Kind, RustType};
use crate::rust::types::Within;
use crate::rust::{Emitter, Names};

/// The user's types.
#[derive(Default)]
pub(in crate::rust) struct Mapped {
    /// Each with its name for generated code.
    pub(super) aliases: Vec<(Ident, TokenStream)>,
    pub(in crate::rust) conversions: Conversions,
}

/// A slot that is filled, with what would keep it from having a user's type.
struct Filled {
    shape: ShapeId,
    slot: usize,
    path: Path,
    obstacle: Option<&'static str>,
}

impl Fitted {
    /// `is_lazy` tells the records whose types here are not the usual ones.
    pub(super) fn map(
        &self,
        spec: &mut Spec,
        fit: &Fit,
        module: &str,
        is_lazy: &dyn Fn(RecordId) -> bool,
    ) -> Result<Mapped, String> {
        let mut mapped = Mapped::default();
        if fit.types.is_empty() {
            return Ok(mapped);
        }
        let (names, mut slots, mut taken) = (Names::new(spec), filled_slots(spec), Vec::new());
        slots.retain(|filled| {
            let is_usual = match leaf(&spec[filled.shape].slots[filled.slot].ty) {
                Type::Struct(id) => !is_lazy(spec[*id].record),
                Type::Union(id) => !is_lazy(spec[spec[*id].home.0].record),
                Type::Extern(_) => !is_lazy(spec[filled.shape].record),
                _ => true,
            };
            is_usual && !self.is_elsewhere(spec, spec[filled.shape].record)
        });
        // A later request wins, as it takes its slots first.
        for (place, (path, ty)) in fit.types.iter().enumerate().rev() {
            let (name, id) = (alias(module, place), ExternId(spec.externs.len()));
            spec.externs.push(Extern {
                name: name.to_string(),
                doc: String::new(),
                span: Default::default(),
                borrows: false,
            });
            mapped.aliases.push((name, rust(ty)?));
            for item in select::find(spec, &names, path) {
                let is_whole = !matches!(item, Item::Type(_) | Item::Enum(_));
                for filled in slots.extract_if(.., |filled| holds(spec, filled, item)) {
                    if let Some(obstacle) = filled.obstacle {
                        let name = &spec[filled.shape].slots[filled.slot].name;
                        return Err(format!(
                            "`{path}` cannot have the type `{ty}`, since `{name}` {obstacle}"
                        ));
                    }
                    taken.push((filled, id, is_whole));
                }
            }
        }
        for &(ref filled, id, is_whole) in &taken {
            let declared = &mut spec[filled.shape].slots[filled.slot].declared;
            *if is_whole { declared } else { leaf_mut(declared) } = Type::Extern(id);
        }
        spec.find_borrows();
        let emitter = Emitter::new(spec);
        for (Filled { shape, slot, path, .. }, ..) in taken {
            let held = &spec[shape].slots[slot];
            let ty = conversion(
                &emitter,
                &held.declared,
                &held.ty,
                Within::Instance(spec[shape].record),
                is_lazy(spec[shape].record),
            );
            mapped.conversions.insert((shape, slot), (ty, path));
        }
        Ok(mapped)
    }
}

/// Whether a request for `item` is about this slot.
fn holds(spec: &Spec, filled: &Filled, item: Item) -> bool {
    let (shape, declared) = (&spec[filled.shape], &spec[filled.shape].slots[filled.slot].declared);
    match item {
        Item::Field(id, slot) => shape.declared_by == id && filled.slot == slot,
        Item::Variant(id, at) => {
            shape.form == Form::Value && shape.declared_by == spec[id].variants[at].shape
        }
        Item::Type(wanted) => *leaf(declared) == wanted.ty(),
        Item::Enum(id) => *leaf(declared) == Type::Enum(id) && filled.obstacle != Some(IS_A_TAG),
        Item::Member(..) => false,
    }
}

/// How a slot that is `declared` with a user's type converts to and from `ty`.
fn conversion(emitter: &Emitter<'_>, declared: &Type, ty: &Type, within: Within, is_lazy: bool) -> RustType {
    let inner = |declared| {
        Box::new(conversion(emitter, declared, &ty.element().unwrap_or(Type::Bool), within, is_lazy))
    };
    let kind = match declared {
        Type::List(element) => Kind::List(inner(element)),
        Type::Array(element, length) => Kind::Array(inner(element), length.to_token_stream()),
        _ => {
            let owning = RustType::owning(ty, emitter.spec, Span::call_site())
                .filter(|_| !matches!(leaf(ty), Type::Enum(_)));
            Kind::Converted(
                owning
                    .unwrap_or_else(|| RustType { tokens: emitter.ty(ty, within), kind: Kind::Generated })
                    .into(),
            )
        }
    };
    let (tokens, further) = (emitter.ty(declared, within), is_lazy && matches!(declared, Type::Extern(_)));
    RustType { tokens: if further { quote!(super::#tokens) } else { tokens }, kind }
}

const IS_A_TAG: &str = "is a tag";

/// The slots of the declared types, each once.
fn filled_slots(spec: &mut Spec) -> Vec<Filled> {
    let (mut members, mut cases) = (HashSet::new(), HashSet::new());
    for record in &mut spec.records {
        record.visit_exprs(&mut |whole| {
            whole.visit_mut(&mut |expr| match expr {
                Expr::Member { shape, name, .. } => drop(members.insert((*shape, name.clone()))),
                Expr::Apply(Operation::Case(union, variant, _), _) => drop(cases.insert((*union, *variant))),
                _ => {}
            });
        });
    }
    let (mut slots, mut seen) = (Vec::new(), HashSet::new());
    spec.records.iter().for_each(|record| find_filled(spec, record, &record.body, record.shape, &mut slots));
    slots.retain(|filled| {
        let shape = &spec[filled.shape];
        let is_declared =
            shape.form == Form::Struct || matches!(shape.origin, Origin::Arm(id, _) if !spec[id].is_ref);
        is_declared && seen.insert((filled.shape, filled.slot))
    });
    for filled in &mut slots {
        let (shape, slot) = (&spec[filled.shape], &spec[filled.shape].slots[filled.slot]);
        if members.contains(&(filled.shape, slot.name.clone()))
            || matches!(shape.origin, Origin::Arm(id, at) if cases.contains(&(id, at)))
        {
            filled.obstacle = Some("is used by an expression outside its record");
        } else if slot.shown || matches!(leaf(&slot.declared), Type::Param(_) | Type::Applied(..)) {
            filled.obstacle = Some("is generic or only read");
        }
    }
    slots
}

fn find_filled(spec: &Spec, record: &Record, block: &Block, shape: ShapeId, found: &mut Vec<Filled>) {
    for statement in block.iter().map(|&id| &record[id]) {
        let mut add = |shape, slot, obstacle| {
            found.push(Filled { shape, slot, path: statement.path.clone(), obstacle })
        };
        match &statement.kind {
            StatementKind::Field(field) => {
                let obstacle = field.role.is_default().then_some("has a `default`");
                field.role.slot().or(field.shown).into_iter().for_each(|slot| add(shape, slot, obstacle));
            }
            StatementKind::Loop(repeat) => {
                repeat.list.into_iter().for_each(|list| add(shape, list.slot, None))
            }
            StatementKind::Match(choice) => {
                add(shape, choice.slot, None);
                let holders = spec[choice.union].variants.iter().filter(|variant| variant.holds_tag);
                holders.for_each(|variant| add(variant.shape, 0, Some(IS_A_TAG)));
            }
            _ => {}
        }
        let inner = spec.inner_shapes(&statement.kind);
        let own =
            statement.kind.blocks().into_iter().filter(|_| inner.is_empty()).map(|block| (shape, block));
        own.chain(inner.iter().copied())
            .for_each(|(shape, block)| find_filled(spec, record, block, shape, found));
    }
}

fn leaf(ty: &Type) -> &Type {
    if let Type::Array(element, _) | Type::List(element) = ty { leaf(element) } else { ty }
}

fn leaf_mut(ty: &mut Type) -> &mut Type {
    match ty {
        Type::Array(element, _) | Type::List(element) => leaf_mut(element),
        _ => ty,
    }
}
