//! Refuses a type that would drop bytes of the file, unless it says that it may.

use proc_macro2::Ident;
use sniff_codegen::rust::bind::{Fields, Holder, Kind};
use sniff_spec::ir::{
    Block, IntEncoding, IntWire, Length, Note, Origin, Record, Spec, Spelling, StatementKind, Wire,
};
use syn::Result;

use super::item::Item;
use super::places::{all, mistake};

/// Whether the type is `lossy`.
pub fn check(item: &Item, spec: &Spec, record: &Record, holder: &Holder) -> Result<bool> {
    let whole = &item.input.ident;
    let mut arms = Vec::new();
    let own =
        dropping_key(spec, record, &record.body, matches!(holder, Holder::Enum(_)).then_some(&mut arms));
    let (groups, outside): (Vec<(&Fields, Option<&str>)>, _) = match holder {
        Holder::Struct(fields) => (vec![(fields, own)], None),
        Holder::Enum(variants) => (variants.iter().zip(arms).collect(), own),
    };
    let mut bare = groups.into_iter().filter(|(fields, _)| fields.layout.is_none());
    let Some(lossy) = item.attrs.key("lossy") else {
        if let Some(key) = outside {
            let problem = format!(
                "with `{key}` outside its variants, `{whole}` would drop bytes of the file when it is written"
            );
            let fix =
                "move that into the variants or to a struct around it, or mark the type `#[sniff(lossy)]`";
            return Err(mistake(whole, problem, fix));
        }
        let refusals = bare.filter_map(|(fields, key)| Some(refusal(name_of(fields, whole), key?)));
        return all(refusals.map(Err::<(), _>)).map(|_| false);
    };
    let has_parts = |fields: &Fields| {
        fields.slots.iter().any(|member| matches!(member.ty.leaf().kind, Kind::Other | Kind::Parameter))
    };
    if outside.is_none() && !bare.any(|(fields, key)| key.is_some() || has_parts(fields)) {
        return Err(mistake(lossy, format!("`{whole}` has no bytes to drop"), "remove `lossy`"));
    }
    Ok(true)
}

/// The key by which a block leaves bytes that need the type's own layout. For an enum, `arms` gets that of each variant.
fn dropping_key(
    spec: &Spec,
    record: &Record,
    block: &Block,
    mut arms: Option<&mut Vec<Option<&'static str>>>,
) -> Option<&'static str> {
    let is_own = |note: &Note| !matches!(spec[note.shape].origin, Origin::Item(..));
    let mut found = None;
    for &id in block {
        let kind = &record[id].kind;
        if let (StatementKind::Match(choice), Some(arms)) = (kind, &mut arms) {
            arms.extend(choice.arms.iter().map(|arm| dropping_key(spec, record, &arm.body, None)));
            continue;
        }
        found = found.or(match kind {
            StatementKind::At(_) => Some("at"),
            StatementKind::Unread { note: Some(note), .. } if is_own(note) => Some("unread"),
            StatementKind::Field(field) => {
                spelled(&field.wire).filter(|(_, note)| is_own(note)).map(|(key, _)| key)
            }
            _ => None,
        });
        for inner in kind.blocks() {
            found = found.or(dropping_key(spec, record, inner, arms.as_deref_mut()));
        }
    }
    found
}

/// The type in a field whose spelling is the file's choice, and the note that keeps that.
fn spelled(wire: &Wire) -> Option<(&'static str, Note)> {
    let of = |int: &IntWire| match int.encoding {
        IntEncoding::Spelled(Spelling::Forms(..), note) => Some(("number", note?)),
        IntEncoding::Spelled(Spelling::Digits(digits), note) => Some((
            match digits.radix {
                8 => "octal",
                10 => "decimal",
                _ => "hex",
            },
            note?,
        )),
        _ => None,
    };
    let prefix = |length: &Length| if let Length::Prefix(int) = length { of(int) } else { None };
    match wire {
        Wire::Run { length, .. } => prefix(length),
        Wire::Array { length, element, .. } => prefix(length).or(spelled(element)),
        _ => of(&wire.int()?),
    }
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
