//! The Rust types of values, and their defaults.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{Encoding, ExternId, Form, Origin, RecordId, ShapeId, Slot, Spec, Type, UnionId};

use super::names::ident;
use super::{Declared, Emitter, spell};

/// Arrays have `Default` only up to this length.
const LONGEST_DEFAULT_ARRAY: usize = 32;

/// Where a type is spelled.
#[derive(Clone, Copy)]
pub(super) enum Within {
    /// In a declaration that all instances of this record share.
    Declaration(RecordId),
    /// In the functions of this one instance.
    Instance(RecordId),
}

impl Within {
    pub(super) fn slot_type(self, slot: &Slot) -> &Type {
        match self {
            Self::Declaration(_) => &slot.declared,
            Self::Instance(_) if is_mapped(&slot.declared, &slot.ty) => &slot.declared,
            Self::Instance(_) => &slot.ty,
        }
    }
}

/// Whether a slot is declared with a user's type in place of the spec's.
fn is_mapped(declared: &Type, ty: &Type) -> bool {
    match (declared, ty) {
        (Type::List(a) | Type::Array(a, _), Type::List(b) | Type::Array(b, _)) => is_mapped(a, b),
        _ => matches!(declared, Type::Extern(_)) && declared != ty,
    }
}

/// The type parameters that each generic type holds. Rust refuses a declaration with any other.
#[derive(Default)]
pub(super) struct Parameters(HashMap<Declared, BTreeSet<usize>>);

impl Parameters {
    #[cfg(feature = "module")]
    pub(super) fn new(spec: &Spec) -> Self {
        let mut generic = super::names::declared_types(spec);
        generic.retain(|declared| !spec[declared.record(spec)].generics.is_empty());
        let mut all = Self(HashMap::new());
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for &declared in generic.iter().rev() {
                let mut held = BTreeSet::new();
                let within = Within::Declaration(declared.record(spec));
                match declared {
                    Declared::Struct(id) => all.in_shape(spec, id, within, &mut held),
                    Declared::Union(id) => all.in_arms(spec, id, within, &mut held),
                }
                let count = held.len();
                grew |= all.0.insert(declared, held).map_or(0, |before| before.len()) != count;
            }
        }
        all
    }

    fn in_shape(&self, spec: &Spec, id: ShapeId, within: Within, found: &mut BTreeSet<usize>) {
        spec[id].slots.iter().for_each(|slot| self.in_type(spec, within.slot_type(slot), within, found));
    }

    fn in_arms(&self, spec: &Spec, id: UnionId, within: Within, found: &mut BTreeSet<usize>) {
        spec[id].variants.iter().for_each(|variant| self.in_shape(spec, variant.shape, within, found));
    }

    fn in_type(&self, spec: &Spec, ty: &Type, within: Within, found: &mut BTreeSet<usize>) {
        match ty {
            Type::Param(index) => drop(found.insert(*index)),
            Type::Array(element, _) | Type::List(element) => self.in_type(spec, element, within, found),
            Type::Union(id) if spec[*id].is_ref => self.in_arms(spec, *id, within, found),
            _ => self.arguments(spec, ty, within).iter().for_each(|ty| self.in_type(spec, ty, within, found)),
        }
    }

    fn of(&self, spec: &Spec, declared: Declared) -> impl Iterator<Item = usize> {
        let first = match declared {
            Declared::Struct(id) => Declared::Struct(spec[id].declared_by),
            Declared::Union(id) => Declared::Union(spec[id].declared_by),
        };
        self.0.get(&first).into_iter().flatten().copied()
    }

    fn arguments(&self, spec: &Spec, ty: &Type, within: Within) -> Vec<Type> {
        let Some(declared) = declared_as(ty) else { return Vec::new() };
        let is_record = matches!(declared, Declared::Struct(id) if spec[id].origin == Origin::Record);
        let generics = &spec[declared.record(spec)].generics;
        let argument = |index: usize| match (ty, &generics[index].argument) {
            (Type::Applied(_, arguments), _) => arguments[index].clone(),
            (_, Some((_, argument))) if is_record || matches!(within, Within::Instance(_)) => {
                argument.clone()
            }
            _ => Type::Param(index),
        };
        self.of(spec, declared).map(argument).collect()
    }
}

fn declared_as(ty: &Type) -> Option<Declared> {
    match ty {
        Type::Struct(id) | Type::Applied(id, _) => Some(Declared::Struct(*id)),
        Type::Union(id) => Some(Declared::Union(*id)),
        _ => None,
    }
}

/// `<a, b>`, or nothing.
pub(super) fn angled(parts: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let parts: Vec<_> = parts.into_iter().collect();
    if parts.is_empty() { TokenStream::new() } else { quote!(<#(#parts),*>) }
}

impl Emitter<'_> {
    /// The type arguments that a struct or a union takes in Rust.
    pub(super) fn arguments(&self, ty: &Type, within: Within) -> Vec<Type> {
        self.parameters.arguments(self.spec, ty, within)
    }

    /// The type parameters of a declaration, by their place in its record.
    pub(super) fn parameters_of(&self, declared: Declared) -> Vec<usize> {
        self.parameters.of(self.spec, declared).collect()
    }

    /// The type parameters that a type mentions.
    pub(super) fn parameters_in(&self, ty: &Type, within: Within) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        self.parameters.in_type(self.spec, ty, within, &mut found);
        found
    }

    /// Whether a type mentions the input's lifetime.
    pub(super) fn type_borrows(&self, ty: &Type, within: Within) -> bool {
        match ty {
            Type::Bytes(None) | Type::Text(_) => true,
            Type::Array(element, _) | Type::List(element) => self.type_borrows(element, within),
            Type::Extern(id) => self.spec[*id].borrows,
            Type::Union(id) if self.spec[*id].is_ref => {
                (self.spec[self.spec[*id].variants[0].shape].slots.iter())
                    .any(|slot| self.type_borrows(within.slot_type(slot), within))
            }
            _ => {
                declared_as(ty).is_some_and(|declared| self.borrows(declared))
                    || self.arguments(ty, within).iter().any(|argument| self.type_borrows(argument, within))
            }
        }
    }

    pub(super) fn borrows(&self, declared: Declared) -> bool {
        match declared {
            Declared::Struct(id) => self.spec[id].borrows,
            Declared::Union(id) => self.spec[id].borrows,
        }
    }

    pub(super) fn ty(&self, ty: &Type, within: Within) -> TokenStream {
        if let Some(own) = self.bound_type(ty) {
            return own;
        }
        match ty {
            Type::Bool => quote!(bool),
            Type::Int(prim) => spell::prim(*prim),
            Type::Float(32) => quote!(f32),
            Type::Float(_) => quote!(f64),
            Type::Enum(id) => {
                let name = self.names.enumeration(*id);
                quote!(#name)
            }
            Type::Bytes(Some(length)) => {
                let length = spell::size(*length);
                quote!([u8; #length])
            }
            Type::Bytes(None) => quote!($Cow<'a, [u8]>),
            Type::Text(Encoding::Char) => quote!($Chars<'a>),
            Type::Text(_) => quote!($Cow<'a, str>),
            Type::Array(element, length) => {
                let (element, length) = (self.ty(element, within), spell::size(*length));
                quote!([#element; #length])
            }
            Type::List(element) => {
                let element = self.ty(element, within);
                quote!($Vec<#element>)
            }
            Type::Union(id) if self.spec[*id].is_ref => {
                let entry = self.held_type(self.spec[*id].variants[0].shape, within);
                quote!($Ref<#entry>)
            }
            Type::Struct(id) | Type::Applied(id, _) => self.declared_type(Declared::Struct(*id), ty, within),
            Type::Union(id) => self.declared_type(Declared::Union(*id), ty, within),
            Type::Extern(id) => {
                let (path, lifetime) = (self.extern_path(*id), self.spec[*id].borrows.then(|| quote!(<'a>)));
                self.handle_type(*id).unwrap_or(quote!(#path #lifetime))
            }
            Type::Param(index) => {
                let (Within::Declaration(record) | Within::Instance(record)) = within;
                let name = self.names.parameter(record, *index);
                quote!(#name)
            }
        }
    }

    fn declared_type(&self, declared: Declared, ty: &Type, within: Within) -> TokenStream {
        let name = self.names.declared(declared);
        let lifetime = self.borrows(declared).then(|| quote!('a));
        let arguments = self.arguments(ty, within);
        let generics = angled(lifetime.into_iter().chain(arguments.iter().map(|ty| self.ty(ty, within))));
        quote!(#name #generics)
    }

    /// A user's type, codec or function: what has its name in the module that includes the spec.
    pub(super) fn extern_path(&self, id: ExternId) -> TokenStream {
        if let Some(path) = self.bound_extern(id) {
            return path;
        }
        let name = ident(&self.spec[id].name);
        if self.parts.is_some() { quote!(super::super::#name) } else { quote!(super::#name) }
    }

    pub(super) fn record_type(&self, id: RecordId) -> TokenStream {
        self.held_type(self.spec[id].shape, Within::Instance(id))
    }

    /// With its `Box` and its `Option`.
    pub(super) fn slot_type(&self, slot: &Slot, within: Within) -> TokenStream {
        let mut ty = self.ty(within.slot_type(slot), within);
        if slot.boxed {
            ty = quote!($Box<#ty>);
        }
        if slot.optional { quote!($Option<#ty>) } else { ty }
    }

    /// What an arm holds.
    pub(super) fn held_type(&self, id: ShapeId, within: Within) -> TokenStream {
        match self.spec[id].form {
            Form::Unit => quote!(()),
            Form::Value => self.slot_type(&self.spec[id].slots[0], within),
            Form::Struct => self.ty(&Type::Struct(id), within),
        }
    }

    /// What borrows a value of this type.
    pub(super) fn view_type(&self, ty: &Type, within: Within) -> TokenStream {
        match (ty, ty.element()) {
            (_, Some(element)) => {
                let element = self.ty(&element, within);
                quote!(&[#element])
            }
            (Type::Text(_), _) => quote!(&str),
            _ => {
                let ty = self.ty(ty, within);
                quote!(&#ty)
            }
        }
    }

    pub(super) fn is_floats(&self, ty: &Type) -> bool {
        self.is_floats_as(ty, &|slot| &slot.declared)
    }

    pub(super) fn is_floats_as(&self, ty: &Type, slot_type: &dyn Fn(&Slot) -> &Type) -> bool {
        match ty {
            Type::Float(_) => true,
            Type::Array(element, _) | Type::List(element) => self.is_floats_as(element, slot_type),
            Type::Union(id) if self.spec[*id].is_ref => {
                let entry = &self.spec[self.spec[*id].variants[0].shape];
                entry.form == Form::Value && self.is_floats_as(slot_type(&entry.slots[0]), slot_type)
            }
            _ => false,
        }
    }

    pub(super) fn has_default(&self, ty: &Type, within: Within) -> bool {
        match ty {
            Type::Bytes(Some(length)) => *length <= LONGEST_DEFAULT_ARRAY,
            Type::Array(element, length) => {
                *length <= LONGEST_DEFAULT_ARRAY && self.has_default(element, within)
            }
            Type::Union(id) if self.spec[*id].is_ref => true,
            _ => self.arguments(ty, within).iter().all(|argument| self.has_default(argument, within)),
        }
    }

    /// Zero, false or empty.
    pub(super) fn default_of(&self, ty: &Type, within: Within) -> TokenStream {
        match ty {
            Type::Bool => quote!(false),
            Type::Int(_) => quote!(0),
            Type::Float(_) => quote!(0.0),
            Type::List(_) => quote!($Vec::new()),
            Type::Bytes(Some(length)) => {
                let length = spell::size(*length);
                quote!([0; #length])
            }
            _ if self.has_default(ty, within) => quote!($Default::default()),
            Type::Array(element, _) => {
                let element = self.default_of(element, within);
                quote!(::core::array::from_fn(|_| #element))
            }
            // A generic type with a long array for an argument has no `Default`, so it is spelled out.
            Type::Struct(id) | Type::Applied(id, _) => {
                self.default_shape(*id, Within::Instance(self.spec[*id].record))
            }
            Type::Union(id) => self.default_union(*id, within),
            _ => quote!($Default::default()),
        }
    }

    pub(super) fn default_slot(&self, slot: &Slot, within: Within) -> TokenStream {
        if slot.optional {
            return quote!($None);
        }
        let value = self.default_of(within.slot_type(slot), within);
        if slot.boxed { quote!($Box::new(#value)) } else { value }
    }

    pub(super) fn default_shape(&self, id: ShapeId, within: Within) -> TokenStream {
        self.build(id, self.default_slots(id, within), None)
    }

    fn default_slots(&self, id: ShapeId, within: Within) -> Vec<TokenStream> {
        let slots = self.spec[id].slots.iter().zip(self.spec.initials(id));
        let values = slots.map(|(slot, initial)| match initial.filter(|_| slot.declared == slot.ty) {
            Some(initial) => self.initial(initial, &slot.ty),
            None => self.default_slot(slot, within),
        });
        values.collect()
    }

    pub(super) fn default_union(&self, id: UnionId, within: Within) -> TokenStream {
        let union = &self.spec[id];
        self.build_variant(
            id,
            union.default,
            self.default_slots(union.variants[union.default].shape, within),
            None,
        )
    }
}
