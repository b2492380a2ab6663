//! Turns what the proof suspects into changes, each with a witness where there is one.

use heck::ToUpperCamelCase;
use sniff_spec::ir::{RecordId, Spec, StatementKind};
use sniff_spec::source::Span;

use super::pairing::Pairing;
use super::proof::{self, Cause, Origin, Suspicion};
use super::witness::{self, Witness};
use super::{NEW, OLD};

/// A way in which a record is, or may be, read or written differently.
#[derive(Clone, Debug)]
pub struct WireChange {
    /// The record's name in the old spec and in the new one, as `--type` takes it.
    pub names: [String; 2],
    /// Conditions that all hold where it arises.
    pub when: Vec<String>,
    /// What changed, in words.
    pub what: String,
    /// The statement to blame in each spec.
    pub spans: [Option<Span>; 2],
    /// None if sameness could be neither proved nor disproved.
    pub witness: Option<Witness>,
}

pub fn changes(pairing: &Pairing<'_>) -> Vec<WireChange> {
    let [old, new] = pairing.specs;
    let mut pairs: Vec<[RecordId; 2]> = pairing.records.iter().map(|(&old, &new)| [old, new]).collect();
    let mut changes = Vec::new();
    match (old.root, new.root) {
        (Some(old), Some(new)) if !pairs.contains(&[old, new]) => pairs.push([old, new]),
        (Some(root), None) => changes.push(WireChange {
            names: [OLD, NEW].map(|_| name(old, root)),
            when: Vec::new(),
            what: "the new spec has no root type, so it reads no whole file".into(),
            spans: [None; 2],
            witness: None,
        }),
        _ => {}
    }
    pairs.sort_by_key(|pair| (Some(pair[NEW]) != new.root, new[pair[NEW]].span));
    changes.extend(pairs.into_iter().flat_map(|records| changes_of(pairing, records)));
    changes
}

fn changes_of(pairing: &Pairing<'_>, records: [RecordId; 2]) -> Vec<WireChange> {
    let specs = pairing.specs;
    // Once two readers are out of step, the proof may suspect anything that follows.
    let is_covered = |changes: &[WireChange], when: &[String]| {
        changes.iter().any(|wider| wider.witness.is_some() && wider.when.iter().all(|c| when.contains(c)))
    };
    let mut changes = Vec::new();
    for suspicion in proof::suspicions(pairing, records) {
        let span = |side: usize| suspicion.origins[side].map(|at| specs[side][at.site.0][at.site.1].span);
        let is_same_statement = |known: &WireChange| {
            known.when == suspicion.when
                && [OLD, NEW].iter().any(|&side| span(side).is_some() && known.spans[side] == span(side))
        };
        // A field that is added or removed is of course stored differently too.
        if suspicion.cause == Cause::Stored && changes.iter().any(is_same_statement) {
            continue;
        }
        changes.push(WireChange {
            names: [OLD, NEW].map(|side| name(specs[side], records[side])),
            what: what(specs, &suspicion),
            spans: [OLD, NEW].map(span),
            witness: witness::find(pairing, records, &suspicion, is_covered(&changes, &suspicion.when)),
            when: suspicion.when,
        });
    }
    let all = changes.clone();
    changes.retain(|change| change.witness.is_some() || !is_covered(&all, &change.when));
    changes.dedup_by(|a, b| (&a.what, &a.when) == (&b.what, &b.when));
    changes
}

fn name(spec: &Spec, record: RecordId) -> String {
    if spec.root == Some(record) { spec.name.to_upper_camel_case() } else { spec[record].full_name() }
}

fn what(specs: [&Spec; 2], suspicion: &Suspicion) -> String {
    let [old, new] = [OLD, NEW].map(|side| match suspicion.origins[side] {
        Some(origin) => quote(specs[side], origin),
        None => "the record".into(),
    });
    match suspicion.cause {
        Cause::Added => format!("{new} is added"),
        Cause::Removed => format!("{old} is removed"),
        Cause::Replaced if old == new => format!("{new} has changed its meaning"),
        Cause::Replaced => format!("{old} becomes {new}"),
        Cause::Renumbered => format!("the members of {new} have other numbers"),
        Cause::Stored if suspicion.origins == [None; 2] => "a count or a size has another value".into(),
        Cause::Stored => format!("{new} holds something else"),
        Cause::OldRefuses => format!("what {old} refused is now accepted"),
        Cause::NewRefuses => format!("{new} refuses what was accepted"),
        Cause::TooComplex => "the record is too complex to compare".into(),
    }
}

/// A statement much as it is written.
fn quote(spec: &Spec, origin: Origin) -> String {
    let text = match &spec[origin.site.0][origin.site.1].kind {
        StatementKind::Field(field) => {
            let is_default = field.role.is_default();
            let value =
                field.value_text.as_ref().filter(|value| **value != field.text && field.initial.is_none());
            let value = value.map(|value| format!(" {} {value}", if is_default { "default" } else { "=" }));
            format!("{} {}", field.text, field.name).trim_end().to_owned() + &value.unwrap_or_default()
        }
        StatementKind::If(branch) => format!("if {}", branch.condition.text),
        StatementKind::ReadOnly(_) => "if reading()".into(),
        StatementKind::Loop(repeat) => repeat.text.clone(),
        StatementKind::Match(choice) if choice.is_try() => "try".into(),
        StatementKind::Match(choice) if choice.falls_back => format!("try match {}", choice.text),
        StatementKind::Match(choice) => format!("match {}", choice.text),
        StatementKind::Within(region) => region.codec.as_ref().map_or("within".into(), |codec| {
            if codec.is_piece() { codec.text.clone() } else { format!("through {}", codec.text) }
        }),
        StatementKind::At(_) => "at".into(),
        StatementKind::Bits(_) => "bits".into(),
        StatementKind::Align { text, .. } => format!("align {text}"),
        StatementKind::Unread { text, .. } => text.clone(),
        StatementKind::Let { cell, text, .. } => format!("let {} = {text}", spec[origin.site.0][*cell].name),
        StatementKind::Remember { text, .. } => format!("let {text}"),
        StatementKind::Mark(mark) => format!("mark {}", mark.0),
        StatementKind::Assert(condition) => format!("assert {}", condition.text),
        StatementKind::Scope(..) => "scope".into(),
        StatementKind::Shared(shared) => format!("ref {}[{}]", spec[shared.table].name, shared.key.text),
    };
    format!("`{text}`")
}
