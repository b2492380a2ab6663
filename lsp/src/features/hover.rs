//! What the checker knows of a name: on hover, and beside each field.

use serde_json::{Value, json};
use sniff_spec::index::{FieldFacts, Storage, Symbol, SymbolKind};
use sniff_spec::ir::{Form, Origin, ShapeId, Size};

use super::{Answer, Query};
use crate::analysis::{Analysis, touches};

/// A name that can mean more than this shows only the first.
const MOST_SHOWN: usize = 4;

pub(super) fn hover(query: &mut Query) -> Answer {
    let (analysis, cursor) = (&*query.analysis, query.cursor()?);
    let field = || query.index().fields.iter().rfind(|field| touches(field.span, query.number, cursor));
    let (span, mut parts) = match (analysis.name_at(query.number, cursor), field()) {
        (Some((span, symbols)), _) => {
            (span, symbols.iter().map(|&place| describe(analysis, &query.index().symbols[place])).collect())
        }
        (None, Some(field)) => {
            (field.span, vec![section(&format!("{} {}", field.ty, field.name), "", facts(analysis, field))])
        }
        (None, None) => return Ok(Value::Null),
    };
    let more = parts.drain(MOST_SHOWN.min(parts.len())..).count();
    parts.extend((more > 0).then(|| format!("And {more} more.")));
    Ok(
        json!({"range": query.file().range(span.range()), "contents": {"kind": "markdown", "value": parts.join("\n\n---\n\n")}}),
    )
}

fn describe(analysis: &Analysis, symbol: &Symbol) -> String {
    let line = &analysis.file(symbol.span).source.text[symbol.statement.range()];
    let Symbol { name, detail, .. } = symbol;
    let heading = match symbol.kind {
        SymbolKind::Type if !detail.is_empty() => format!("type {name} = {detail}"),
        SymbolKind::Enum => format!("enum {name}: {detail}"),
        SymbolKind::Field => format!("{detail} {name}"),
        _ => line.split_whitespace().collect::<Vec<_>>().join(" "),
    };
    let facts =
        analysis.field(symbol).map_or_else(|| declared(analysis, symbol), |field| facts(analysis, field));
    section(&heading, &symbol.doc, facts)
}

fn section(heading: &str, doc: &str, facts: Vec<String>) -> String {
    let facts: String = facts.iter().map(|fact| format!("\n- {}", escaped(fact))).collect();
    let doc: Vec<_> = doc.lines().map(escaped).collect();
    format!("```sniff\n{}\n```\n\n{}\n{facts}", heading.trim(), doc.join("\n")).trim_end().to_owned()
}

/// A line in which nothing is markup but paired backticks.
fn escaped(line: &str) -> String {
    let has_spans = !line.contains("``") && line.matches('`').count().is_multiple_of(2);
    let (mut text, mut in_span) = (String::new(), false);
    for c in line.trim().chars() {
        match c {
            '`' if has_spans => in_span = !in_span,
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '#' | '~' | '|' if !in_span => {
                text.push('\\')
            }
            _ => {}
        }
        text.push(c);
    }
    text
}

fn size(size: Size) -> String {
    let bytes = format!("{} byte{}", size.min, if size.min == 1 { "" } else { "s" });
    match size {
        Size { exact: true, .. } => format!("Size: {bytes}"),
        Size { min: 0, .. } => "Size: varies".to_owned(),
        _ => format!("Size: at least {bytes}"),
    }
}

fn facts(analysis: &Analysis, field: &FieldFacts) -> Vec<String> {
    let conditions: Vec<_> = field.conditions.iter().map(|condition| format!("`{condition}`")).collect();
    let storage = field.storage.to_string();
    let facts = [
        Some(field.bits.map_or(size(field.size), |bits| {
            format!("Size: {bits} bit{}", if bits == 1 { "" } else { "s" })
        })),
        field.offset.map(|offset| format!("Offset: {offset} ({offset:#x}) in `{}`", field.record)),
        (!conditions.is_empty()).then(|| format!("Present if {}", conditions.join(" and "))),
        Some(storage[..1].to_uppercase() + &storage[1..]),
        field
            .slot
            .and_then(|(shape, slot)| in_rust(analysis, shape, slot))
            .map(|text| format!("Rust: `{text}`")),
    ];
    facts.into_iter().flatten().collect()
}

/// The field or the variant that holds a slot.
fn in_rust(analysis: &Analysis, shape: ShapeId, slot: usize) -> Option<String> {
    let (spec, names, types) = analysis.rust()?;
    let shape = spec[shape].declared_by;
    let member = |owner: String, place: usize| types.iter().find(|ty| ty.name == owner)?.members.get(place);
    match (spec[shape].form, &spec[shape].origin) {
        (Form::Value, &Origin::Item(holder, list)) => in_rust(analysis, holder, list),
        (Form::Value, &Origin::Arm(union, _)) if spec[union].is_ref => {
            in_rust(analysis, spec[union].home.0, spec[union].home.1)
        }
        (Form::Value, &Origin::Arm(union, place)) => {
            let variant = member(names.union(union).to_string(), place)?;
            Some(format!("{}::{}({})", names.union(union), variant.name, variant.ty))
        }
        _ => member(names.shape(shape).to_string(), slot)
            .map(|field| format!("{}::{}: {}", names.shape(shape), field.name, field.ty)),
    }
}

/// The facts of a symbol that is no field.
fn declared(analysis: &Analysis, symbol: &Symbol) -> Vec<String> {
    let Some((spec, names, _)) = analysis.rust() else { return Vec::new() };
    let parent = symbol.parent.map(|parent| analysis.index.symbols[parent].span);
    let mut slots = spec.shapes.iter().enumerate().flat_map(|(id, shape)| {
        shape.slots.iter().enumerate().map(move |(place, slot)| (ShapeId(id), place, slot))
    });
    let found = match symbol.kind {
        SymbolKind::Record => spec.records.iter().find(|record| record.span == symbol.span).map(|record| {
            let fixed = record.generics.is_empty().then(|| size(record.size));
            fixed.into_iter().chain([format!("Rust: `{}`", names.shape(record.shape))]).collect()
        }),
        SymbolKind::Member => {
            spec.enums.iter().filter(|listed| Some(listed.span) == parent).find_map(|listed| {
                let value = listed.members.iter().find(|member| member.name == symbol.name)?.value;
                Some(vec![format!("Value: {value}")])
            })
        }
        SymbolKind::Group => {
            slots.find(|(.., slot)| slot.span == symbol.statement).and_then(|(shape, place, _)| {
                Some(vec![format!("Rust: `{}`", in_rust(analysis, shape, place)?)])
            })
        }
        _ => None,
    };
    found.unwrap_or_default()
}

pub(super) fn inlay_hints(query: &mut Query) -> Answer {
    let (range, mut hints) = (query.range()?, Vec::new());
    for field in query.index().fields.iter().filter(|field| field.span.file == query.number) {
        let end = field.span.end as usize;
        let derived =
            matches!(field.storage, Storage::Derived(_)).then(|| field.storage.to_string().replace('`', ""));
        for label in field
            .offset
            .map(|offset| format!("@{offset}"))
            .into_iter()
            .chain(derived)
            .filter(|_| range.contains(&end))
        {
            hints.push(
                json!({"position": query.file().range(end..end)["end"], "label": label, "paddingLeft": true}),
            );
        }
    }
    Ok(hints.into())
}
