//! A type whose layout is in its own attributes.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use sniff_codegen::rust::bind::{self, Foreign, Holder, Kind, Target};
use sniff_spec::ast::Module;
use sniff_spec::diagnostic::Diagnostic;
use sniff_spec::ir::{Field, RecordId, Role, ShapeId, Spec, Statement, StatementKind, Type};
use syn::Result;
use syn::spanned::Spanned;

use super::expand::{Expansion, context_part};
use super::item::{Body, Group, Item};
use super::lower::{Lowering, no_room_for_tag};
use super::places::{Places, all, mistake, refuse, spelling};
use super::tags::{Tag, Tags};
use super::types::{is_scalar, plain_type};
use super::{describe, lossy, number, references, tags};

pub fn implement(item: &Item, places: &Places, expansion: &mut Expansion) -> Result<TokenStream> {
    let tags = matches!(item.body, Body::Enum(_)).then(|| Tags::new(item, places)).transpose()?;
    let mut lowering = Lowering::new(item, places)?;
    let file = lowering.file(tags.as_ref())?;
    item.attrs.flag("lossy");
    item.all_used(None)?;
    let description = match references::lent(item) {
        Some(_) => quote!(text.foreign::<Self>()),
        None => describe::template(item, lowering.for_printing()?, tags.as_ref())?,
    };
    finish(item, lowering, file, tags.as_ref(), &description, expansion)
}

/// Checks the lowered `file`, and spells it.
pub fn finish(
    item: &Item,
    lowering: Lowering,
    file: sniff_spec::ast::File,
    tags: Option<&Tags>,
    description: &TokenStream,
    expansion: &mut Expansion,
) -> Result<TokenStream> {
    let (places, declared) = (lowering.places, file.declarations[0].name.span);
    let spec = checked(file, places)?;
    let id = spec.records.iter().position(|record| record.span == declared);
    let id = RecordId(
        id.ok_or_else(|| syn::Error::new_spanned(&item.input.ident, "its attributes make no record"))?,
    );
    all_kept(item, &spec, id, places)?;
    let holder = holder(item, &spec, id, tags)?;
    let (inputs, lossy) = (inputs(item, &lowering), lossy::check(item, &spec, &spec[id], &holder)?);
    let (name, parameters, ordering) =
        (item.input.ident.clone(), item.parameters(), lowering.orders.ordering());
    let mut foreign = HashMap::new();
    for (name, used) in lowering.foreign {
        foreign.insert(name.text, used);
    }
    for (helper, ty) in lowering.helpers {
        foreign.insert(helper.name.text, Foreign { ty, ..Foreign::default() });
    }
    let constants =
        tags.iter().flat_map(|tags| &tags.constants).map(|tag| (tag.stand_in, tag.alias())).collect();
    let target = Target {
        holder,
        foreign,
        inputs,
        block: String::new(),
        name,
        parameters,
        ordering,
        lossy,
        constants,
        lent: references::lent(item),
    };
    let implementation = bind::implement(spec, id, target);
    expansion.beside.extend(lowering.checks);
    expansion.beside.extend(match tags {
        Some(tags) => Some(
            [tags::constants(item, tags), tags::conversions(item, tags, expansion)].into_iter().collect(),
        ),
        None => number::conversions(item, expansion),
    });
    Ok(expansion.finish(item, &implementation, description))
}

/// The IR of a lowered file, or its errors at the user's tokens.
pub fn checked(file: sniff_spec::ast::File, places: &Places) -> Result<Spec> {
    // One record needs far less than half of the stack that the compiler gives a macro.
    let (spec, diagnostics) =
        sniff_spec::stack::with_budget(4 << 20, || sniff_spec::check(&Module { files: vec![file] }));
    let mut errors = Vec::new();
    for diagnostic in &diagnostics {
        if diagnostic.is_error() {
            errors.push(blame(diagnostic, places));
        }
    }
    refuse(errors)?;
    Ok(spec.expect("a spec with no error has an IR"))
}

fn blame(diagnostic: &Diagnostic, places: &Places) -> syn::Error {
    match &diagnostic.hint {
        Some(hint) => places.error(diagnostic.span, &diagnostic.message, hint),
        None => syn::Error::new_spanned(places.tokens(diagnostic.span), &diagnostic.message),
    }
}

/// The value of each parameter, and then of each number that only Rust knows.
fn inputs(item: &Item, lowering: &Lowering) -> Vec<Option<TokenStream>> {
    let parameters = item.attrs.fields("context");
    let parameters = parameters.iter().enumerate().map(|(index, parameter)| {
        let (value, ty) = (context_part(index, parameters.len()), &parameter.ty);
        Some(match plain_type(ty, &Default::default()).map(|ty| ty.kind) {
            _ if references::target(ty).is_some() => quote!(0_u8),
            Ok(Kind::Scalar(..)) => value,
            Ok(_) => quote!(<#ty as $derive::ToNumber>::to_number(&#value)),
            Err(_) => quote!((#value as u64)),
        })
    });
    let constants = lowering.outside.iter().map(|outside| outside.constant.as_ref().map(number_of));
    parameters.chain(constants).collect()
}

/// A Rust constant as an `i128`.
pub fn number_of(constant: &TokenStream) -> TokenStream {
    quote_spanned!(constant.span()=> $derive::ToNumber::to_number(&(#constant)))
}

fn holder(item: &Item, spec: &Spec, id: RecordId, tags: Option<&Tags>) -> Result<Holder> {
    let shape = spec[id].shape;
    let (Body::Enum(variants), Some(tags)) = (&item.body, tags) else {
        return fields(item.groups()[0], quote!(Self), spec, shape, 0).map(Holder::Struct);
    };
    let Type::Union(union) = spec[shape].slots[0].ty else { unreachable!("an enum stores only its `match`") };
    let variants = variants.iter().zip(&spec[union].variants).map(|(variant, arm)| {
        let name = &variant.ident;
        if let (true, Tag::Prefix(ty)) = (arm.holds_tag, &tags.tag) {
            let tag = variant.group.fields.first().map(|field| field.ty.clone());
            let wanted = &spec[arm.shape].slots[0].ty;
            if !tag.is_some_and(|mut tag| {
                (is_scalar(&tag) || matches!(tag.kind, Kind::Array(..))) && tag.fit(wanted, spec)
            }) {
                let tag = if let Type::Int(prim) = wanted { prim.to_string() } else { spelling(ty) };
                return Err(no_room_for_tag(name, &tag));
            }
        }
        fields(&variant.group, item.path_of(name), spec, arm.shape, arm.holds_tag.into())
    });
    all(variants).map(Holder::Enum)
}

/// Pairs each slot with its field. The first `tags` slots are a variant's tag.
fn fields(
    group: &Group,
    path: TokenStream,
    spec: &Spec,
    shape: ShapeId,
    tags: usize,
) -> Result<bind::Fields> {
    let slots = &spec[shape].slots;
    let checked = group.fields.iter().enumerate().map(|(index, field)| match slots.get(index) {
        Some(slot) if index < tags || slot.optional == field.is_option() => Ok(field),
        Some(slot) if !slot.optional => {
            let fix = format!("remove the condition, and make it a `{}`", spelling(&field.present().tokens));
            Err(mistake(&field.ty.tokens, format!("`{}` is always present", field.name), fix))
        }
        _ => Err(mistake(
            &field.ty.tokens,
            format!("`{}` is never on the wire", field.name),
            "mark it `#[sniff(skip)]`",
        )),
    });
    Ok(group.bind(path, all(checked)?))
}

/// Refuses a field of `before` or `after` that would have to be stored.
fn all_kept(item: &Item, spec: &Spec, id: RecordId, places: &Places) -> Result<()> {
    let mut errors = Vec::new();
    for Statement { kind, span, .. } in &spec[id].statements {
        if let StatementKind::Field(Field { name, role: Role::Stored(_), .. }) = kind
            && item.fields().all(|field| field.name.span != *span)
        {
            let fix = "use it as a count, a size or an offset whenever it is read, give it a value with `=`, or make it a field";
            errors.push(places.error(*span, format!("the writer cannot work out `{name}`"), fix));
        }
    }
    refuse(errors)
}

#[cfg(all(test, feature = "text"))]
mod tests;
