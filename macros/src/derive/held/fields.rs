//! Pairs what a spec stores with a user's fields and variants, and says what differs.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use sniff_codegen::rust::Names;
use sniff_codegen::rust::bind::{Fields, Holder, Member, suggestion};
use sniff_spec::diagnostic::nearest;
use sniff_spec::ir::{RecordId, ShapeId, Spec, StatementKind, Type, UnionId};
use syn::Result;
use syn::ext::IdentExt;

use crate::derive::attrs::Attrs;
use crate::derive::item::{Body, Field, Group, Item, Variant};
use crate::derive::places::{all, mistake, spelling};

pub struct Matcher<'a> {
    pub spec: &'a Spec,
    pub names: &'a Names,
    pub block: &'a str,
}

impl Matcher<'_> {
    pub fn holder(&self, item: &Item, id: RecordId) -> Result<Holder> {
        let shape = self.spec[id].shape;
        match (&item.body, &self.spec[shape].slots[..]) {
            (Body::Struct(group), _) => {
                self.fields(item, group, &item.input.ident, quote!(Self), shape).map(Holder::Struct)
            }
            (Body::Enum(variants), [slot]) if !slot.optional => match slot.ty {
                Type::Union(union) if !self.spec[union].is_ref => {
                    self.variants(item, variants, union).map(Holder::Enum)
                }
                _ => Err(self.not_an_enum(item)),
            },
            (Body::Enum(_), _) => Err(self.not_an_enum(item)),
        }
    }

    fn not_an_enum(&self, item: &Item) -> syn::Error {
        let problem = format!("`{}` stores more than a `match`, so an enum cannot hold it", self.block);
        mistake(&item.input.ident, problem, "make it a struct")
    }

    fn variants(&self, item: &Item, variants: &[Variant], id: UnionId) -> Result<Vec<Fields>> {
        let arms = &self.spec[id].variants;
        let wanted = arms.iter().enumerate().map(|(index, arm)| {
            let slots = 0..self.spec[arm.shape].slots.len();
            let (name, fields) =
                (self.names.variant(id, index), slots.map(|slot| self.line(arm.shape, slot)));
            let line = match &fields.collect::<Vec<_>>()[..] {
                [] => format!("{name},"),
                [_] => format!("{name}({}),", self.slot_type(arm.shape, 0)),
                fields => format!("{name} {{ {} }},", fields.join(" ").trim_end_matches(',')),
            };
            Wanted { name: &arm.label, rust: name, line }
        });
        let given =
            variants.iter().map(|variant| Given::named(&variant.name.text, &variant.ident, &variant.attrs));
        let owner = Owner { what: "variant", block: self.block, name: &item.input.ident, unstored: &[] };
        let places = owner.pair(&wanted.collect::<Vec<_>>(), &given.collect::<Vec<_>>())?;
        all(places.into_iter().zip(arms).map(|(place, arm)| {
            let Variant { ident, group, .. } = &variants[place];
            self.fields(item, group, ident, item.path_of(ident), arm.shape)
        }))
    }

    fn fields(
        &self,
        item: &Item,
        group: &Group,
        name: &Ident,
        path: TokenStream,
        id: ShapeId,
    ) -> Result<Fields> {
        let slots = &self.spec[id].slots;
        let is_tuple = group.fields.iter().any(|field| matches!(field.member, syn::Member::Unnamed(_)));
        let wanted = slots.iter().enumerate().map(|(index, slot)| {
            let line =
                if is_tuple { format!("{},", self.slot_type(id, index)) } else { self.line(id, index) };
            Wanted { name: &slot.name, rust: self.names.slot(id, index), line }
        });
        let given = group.fields.iter().enumerate().map(|(index, field)| match &field.member {
            syn::Member::Named(ident) => Given::named(&field.name.text, ident, &field.attrs),
            syn::Member::Unnamed(_) => {
                let by_place = slots.get(index).filter(|_| field.attrs.key("rename").is_none());
                Given {
                    name: by_place.map_or(&field.name.text, |slot| &slot.name),
                    rust: None,
                    tokens: field.ty.tokens.clone(),
                }
            }
        });
        let statements = self.spec[self.spec[id].record].statements.iter();
        let unstored = statements.filter_map(|s| {
            if let StatementKind::Field(field) = &s.kind { Some(&*field.name) } else { None }
        });
        let owner = Owner { what: "field", block: self.block, name, unstored: &unstored.collect::<Vec<_>>() };
        let places = owner.pair(&wanted.collect::<Vec<_>>(), &given.collect::<Vec<_>>())?;
        let members =
            places.iter().enumerate().map(|(slot, &place)| self.member(item, &group.fields[place], id, slot));
        Ok(Fields { slots: all(members)?, ..group.bind(path, []) })
    }

    fn member(&self, item: &Item, field: &Field, id: ShapeId, index: usize) -> Result<Member> {
        let (slot, mut ty) = (&self.spec[id].slots[index], field.present().clone());
        ty.mark_parameters(
            &item
                .input
                .generics
                .type_params()
                .map(|parameter| parameter.ident.to_string())
                .collect::<Vec<_>>(),
        );
        if let Some(form) = ty.other_form() {
            return Err(mistake(
                &field.ty.tokens,
                format!("the spec gives this field's form, so `{form}` cannot"),
                "remove `as`",
            ));
        }
        if slot.optional == field.is_option() && ty.fit(&slot.ty, self.spec) {
            return Ok(Member { name: quote::ToTokens::to_token_stream(&field.member), ty, initial: None });
        }
        let (wanted, found) = (self.slot_type(id, index), spelling(&field.ty.tokens));
        let problem = match field.attrs.ty("as") {
            Some(wire) => {
                format!("the spec's `{}` has the type `{wanted}`, not `{}`", slot.name, spelling(wire))
            }
            None => format!("the spec's `{}` has the type `{wanted}`, not `{found}`", slot.name),
        };
        let fix = match (&field.member, field.attrs.ty("as")) {
            (_, Some(_)) if slot.optional == field.is_option() => {
                format!("write `as = {}`", suggestion(&slot.ty, self.spec, self.names))
            }
            (syn::Member::Named(name), _) => format!("write `{name}: {wanted},`"),
            (syn::Member::Unnamed(_), _) => format!("write `{wanted}`"),
        };
        Err(mistake(&field.ty.tokens, problem, fix))
    }

    fn slot_type(&self, id: ShapeId, index: usize) -> String {
        let slot = &self.spec[id].slots[index];
        let wrappers = [(slot.boxed, "Box"), (slot.optional, "Option")].into_iter().filter(|(has, _)| *has);
        wrappers
            .fold(suggestion(&slot.ty, self.spec, self.names), |ty, (_, wrapper)| format!("{wrapper}<{ty}>"))
    }

    fn line(&self, id: ShapeId, index: usize) -> String {
        format!("{}: {},", self.names.slot(id, index), self.slot_type(id, index))
    }
}

/// A field or a variant that the spec asks for.
pub struct Wanted<'a> {
    pub name: &'a str,
    /// Its name in generated code.
    pub rust: &'a Ident,
    /// What to write for it.
    pub line: String,
}

/// One that the user wrote.
pub struct Given<'a> {
    /// Its name after any `rename`.
    name: &'a str,
    /// Its name in Rust, unless it is renamed.
    rust: Option<&'a Ident>,
    tokens: TokenStream,
}

impl<'a> Given<'a> {
    pub fn named(name: &'a str, ident: &'a Ident, attrs: &Attrs) -> Self {
        Self { name, rust: attrs.key("rename").is_none().then_some(ident), tokens: quote!(#ident) }
    }
}

/// The struct, the variant or the enum that they are in.
pub struct Owner<'a> {
    pub what: &'a str,
    pub block: &'a str,
    pub name: &'a Ident,
    /// The names of the spec's fields, stored or not.
    pub unstored: &'a [&'a str],
}

impl Owner<'_> {
    /// For each of `wanted`, its place in `given`.
    pub fn pair(&self, wanted: &[Wanted], given: &[Given]) -> Result<Vec<usize>> {
        let Self { what, block, name: owner, .. } = self;
        let mut free: Vec<usize> = (0..given.len()).collect();
        let mut take = |is_it: &dyn Fn(&Given) -> bool| {
            Some(free.remove(free.iter().position(|&at| is_it(&given[at]))?))
        };
        let mut places: Vec<_> =
            wanted.iter().map(|wanted| take(&|given| given.name == wanted.name)).collect();
        for (place, wanted) in places.iter_mut().zip(wanted) {
            *place = place
                .or_else(|| take(&|given| given.rust.is_some_and(|own| own.unraw() == wanted.rust.unraw())));
        }
        let missing: Vec<_> = places
            .iter()
            .zip(wanted)
            .filter(|(place, _)| place.is_none())
            .map(|(_, wanted)| wanted)
            .collect();
        let is_one_rename = missing.len() == 1 && free.len() == 1;
        let mut errors = Vec::new();
        for Wanted { name, line, .. } in missing {
            let others = free.iter().map(|&at| given[at].name).filter(|other| !self.unstored.contains(other));
            let renamed = if is_one_rename { others.clone().next() } else { nearest(name, others) };
            errors.push(match renamed.and_then(|old| free.iter().position(|&at| given[at].name == old)) {
                Some(old) => {
                    let old = &given[free.remove(old)];
                    let fix =
                        format!("write `{line}`, or keep the name with `#[sniff(rename = \"{name}\")]`");
                    mistake(
                        &old.tokens,
                        format!("the spec's `{block}` has the {what} `{name}`, but no `{}`", old.name),
                        fix,
                    )
                }
                None => {
                    let problem =
                        format!("the spec's `{block}` has the {what} `{name}`, which `{owner}` lacks");
                    mistake(owner, problem, format!("add `{line}`"))
                }
            });
        }
        errors.extend(free.into_iter().map(|at| self.extra(&given[at])));
        all(errors.into_iter().map(Err::<(), _>))?;
        Ok(places.into_iter().flatten().collect())
    }

    fn extra(&self, Given { name, tokens, .. }: &Given) -> syn::Error {
        let (what, block) = (self.what, self.block);
        let is_derived =
            self.unstored.iter().any(|field| heck::AsSnakeCase(field).to_string() == *name || field == name);
        let problem = match is_derived {
            true => format!("the spec's `{block}` does not store `{name}`, as the writer works it out"),
            false => format!("the spec's `{block}` has no {what} `{name}`"),
        };
        let fix = match (is_derived, what) {
            (true, _) => "remove it, or write `keep` after it in the spec",
            (false, "field") => "remove it, or mark it `#[sniff(skip)]`",
            (false, _) => "remove it",
        };
        mistake(tokens, problem, fix)
    }
}
