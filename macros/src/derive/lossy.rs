//! Refuses a type that would drop bytes of the file, unless it says that it may.

use proc_macro2::Ident;
use sniff_codegen::rust::bind::{Fields, Holder, Kind};
use sniff_spec::ir::{Block, Origin, Record, Spec, StatementKind};
use syn::Result;

use super::item::Item;
use super::places::{all, mistake};

/// Whether the type is `lossy`.
pub fn check(item: &Item, spec: &Spec, record: &Record, holder: &Holder) -> Result<bool> {
    let whole = &item.input.ident;
    let groups: Vec<(&Fields, Option<&str>)> = match holder {
        Holder::Struct(fields) => vec![(fields, dropping_key(spec, record, &record.body, None))],
        Holder::Enum(variants) => (variants.iter().enumerate())
            .map(|(arm, fields)| (fields, dropping_key(spec, record, &record.body, Some(arm))))
            .collect(),
    };
    let mut bare = groups.into_iter().filter(|(fields, _)| fields.layout.is_none());
    let Some(lossy) = item.attrs.key("lossy") else {
        let refusals = bare.filter_map(|(fields, key)| Some(refusal(name_of(fields, whole), key?)));
        return all(refusals.map(Err::<(), _>)).map(|_| false);
    };
    let has_parts = |fields: &Fields| {
        fields.slots.iter().any(|member| matches!(member.ty.leaf().kind, Kind::Other | Kind::Parameter))
    };
    if !bare.any(|(fields, key)| key.is_some() || has_parts(fields)) {
        return Err(mistake(lossy, format!("`{whole}` has no bytes to drop"), "remove `lossy`"));
    }
    Ok(true)
}

/// The key by which a block, with only this `arm` of the enum, leaves bytes that need the type's own layout.
fn dropping_key(spec: &Spec, record: &Record, block: &Block, arm: Option<usize>) -> Option<&'static str> {
    block.iter().find_map(|&id| match (&record[id].kind, arm) {
        (StatementKind::At(_), _) => Some("at"),
        (StatementKind::Unread { note, .. }, _) if !matches!(spec[note.shape].origin, Origin::Item(..)) => {
            Some("unread")
        }
        (StatementKind::Match(choice), Some(arm)) => dropping_key(spec, record, &choice.arms[arm].body, None),
        (kind, _) => kind.blocks().into_iter().find_map(|block| dropping_key(spec, record, block, arm)),
    })
}

/// The name of the variant, or else of the struct.
fn name_of(fields: &Fields, whole: &Ident) -> Ident {
    let last = fields.path.clone().into_iter().skip(1).last();
    last.and_then(|name| syn::parse2(name.into()).ok()).unwrap_or_else(|| whole.clone())
}

fn refusal(name: Ident, key: &str) -> syn::Error {
    let problem = format!("with `{key}`, `{name}` would drop bytes of the file when it is written");
    mistake(
        name,
        problem,
        "give it a field `#[sniff(layout)] layout: Layout`, or mark the type `#[sniff(lossy)]`",
    )
}
