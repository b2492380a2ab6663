//! A type that is held to a block of a spec.

mod enumeration;
mod fields;

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use sniff_codegen::rust::Names;
use sniff_codegen::rust::bind::{self, Ordering, Target};
use sniff_spec::diagnostic::nearest;
use sniff_spec::ir::{Encoding, Record, RecordId, Spec, Type};
use syn::{LitStr, Result};

use super::expand::{Expansion, context_part, context_type};
use super::item::Item;
use super::lossy;
use super::places::{Places, all, mistake};
use crate::load::load;

const FROM_THE_SPEC: &str =
    "the spec gives the layout; `rename`, `as`, `skip` and `layout` are all that a field needs";

pub fn implement(
    item: &Item,
    path: &LitStr,
    places: &Places,
    expansion: &mut Expansion,
) -> Result<TokenStream> {
    let loaded = load(path, &item.attrs.includes().collect::<Vec<_>>())?;
    expansion.beside = loaded.tracking();
    let spec = loaded.spec;
    let (block, blame) = match item.attrs.text("block") {
        Some(block) => (block.value(), quote!(#block)),
        None => (item.name(), item.input.ident.clone().into_token_stream()),
    };
    let names = Names::new(&spec);
    let import = path.value();
    if let Some(listed) = spec.enums.iter().find(|listed| listed.name == block) {
        let description = quote!(text.held(#import, #block));
        return enumeration::implement(item, listed, &description, places, expansion);
    }
    let id = find(&spec, &names, &block, item).map_err(|(problem, fix)| mistake(&blame, problem, fix))?;
    let record = &spec[id];
    let parts = all(record.inputs.iter().map(|input| {
        context_of(&record[input.cell].ty).ok_or_else(|| {
            let problem = format!(
                "`{block}` needs `{}` from the records around it, which is no number or text",
                input.name
            );
            mistake(
                &blame,
                problem,
                "pass what it needs as parameters in the spec, or use the generated type",
            )
        })
    }))?;
    expansion.context = context_type(&parts);
    let holder = fields::Matcher { spec: &spec, names: &names, block: &block }.holder(item, id);
    item.attrs.flag("lossy");
    item.all_used(Some(FROM_THE_SPEC))?;
    let inputs = (0..parts.len()).map(|index| Some(context_part(index, parts.len()))).collect();
    let (holder, full_name) = (holder?, record.full_name());
    let target = Target {
        lossy: lossy::check(item, &spec, record, &holder)?,
        holder,
        foreign: HashMap::new(),
        inputs,
        block: record.name.clone(),
        name: item.input.ident.clone(),
        parameters: item.parameters(),
        ordering: Ordering::Stated,
        constants: HashMap::new(),
        lent: None,
    };
    let implementation = bind::implement(spec, id, target);
    Ok(expansion.finish(item, &implementation, &quote!(text.held(#import, #full_name))))
}

/// The record called `block`, in the spec or in generated code; or else the problem and its fix.
fn find(
    spec: &Spec,
    names: &Names,
    block: &str,
    item: &Item,
) -> std::result::Result<RecordId, (String, String)> {
    let tight = |name: &str| name.replace(' ', "");
    let called = |is_it: &dyn Fn(&Record) -> bool| -> Vec<RecordId> {
        (0..spec.records.len()).map(RecordId).filter(|&id| is_it(&spec[id])).collect()
    };
    let mut found = called(&|record| record.name == block || tight(&record.full_name()) == tight(block));
    if found.is_empty() {
        found = called(&|record| names.shape(record.shape) == block);
    }
    match found[..] {
        [id] => Ok(id),
        [] => {
            let known = spec
                .records
                .iter()
                .map(|record| &*record.name)
                .chain(spec.enums.iter().map(|listed| &*listed.name));
            let fix = match nearest(block, known.clone()) {
                Some(near) => format!("write `block = \"{near}\"`"),
                None => format!(
                    "name one with `block = \"{}\"`",
                    known.take(8).collect::<Vec<_>>().join("\"`, `\"")
                ),
            };
            Err((format!("the spec has no block `{block}` for `{}`", item.name()), fix))
        }
        [first, ..] => {
            let fix = format!("say which, as in `block = \"{}\"`", spec[first].full_name());
            Err((format!("the spec uses `{block}` with several type arguments"), fix))
        }
    }
}

/// The type of one part of a context.
fn context_of(ty: &Type) -> Option<TokenStream> {
    match ty {
        Type::Int(prim) => prim.to_string().parse().ok(),
        Type::Float(bits) => format!("f{bits}").parse().ok(),
        Type::Bool => Some(quote!(bool)),
        Type::Text(Encoding::Char) | Type::Bytes(_) => Some(quote!($Vec<u8>)),
        Type::Text(_) => Some(quote!($String)),
        _ => None,
    }
}
