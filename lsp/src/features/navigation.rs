//! Going to definitions, and lists of symbols.

use std::collections::HashSet;

use serde_json::{Value, json};
use sniff_spec::index::SymbolKind;
use sniff_spec::source::Span;

use super::{Answer, Query};
use crate::analysis::touches;
use crate::document::identity;
use crate::workspace::Workspace;

const MOST_SYMBOLS: usize = 1000;

/// The protocol's `SymbolKind` and `CompletionItemKind`, and the type of the semantic token.
pub fn kinds(kind: SymbolKind) -> (u8, u8, &'static str) {
    match kind {
        SymbolKind::Record => (23, 22, "struct"),
        SymbolKind::Type => (5, 7, "type"),
        SymbolKind::Enum => (10, 13, "enum"),
        SymbolKind::Member | SymbolKind::Arm => (22, 20, "enumMember"),
        SymbolKind::Function => (12, 3, "function"),
        SymbolKind::Generic => (26, 25, "typeParameter"),
        SymbolKind::Parameter => (13, 6, "parameter"),
        SymbolKind::Field | SymbolKind::Group => (8, 5, "property"),
        _ => (13, 6, "variable"),
    }
}

pub(super) fn definition(query: &mut Query) -> Answer {
    let (cursor, index) = (query.cursor()?, query.index());
    let import = index.imports.iter().find(|(span, _)| touches(*span, query.number, cursor));
    let symbols = query.analysis.name_at(query.number, cursor).into_iter().flat_map(|(_, symbols)| symbols);
    let spans =
        symbols.map(|place| index.symbols[place].span).chain(import.map(|&(_, file)| Span::new(file, 0..0)));
    Ok(spans.map(|span| query.analysis.location(span)).collect())
}

pub(super) fn document_symbols(query: &mut Query) -> Answer {
    let (file, symbols) = (query.file(), &query.index().symbols);
    // Each comes after its parent, so going backwards finds its children done.
    let (mut children, mut outermost) = (vec![Vec::new(); symbols.len()], Vec::new());
    for (place, symbol) in
        symbols.iter().enumerate().rev().filter(|(_, symbol)| symbol.span.file == query.number)
    {
        let shown = json!({
            "name": symbol.name,
            "detail": symbol.detail,
            "kind": kinds(symbol.kind).0,
            "range": file.range(symbol.extent.range()),
            "selectionRange": file.range(symbol.span.range()),
            "children": in_order(std::mem::take(&mut children[place])),
        });
        symbol.parent.map_or(&mut outermost, |parent| &mut children[parent]).push((symbol.span, shown));
    }
    Ok(in_order(outermost))
}

fn in_order(mut symbols: Vec<(Span, Value)>) -> Value {
    symbols.sort_by_key(|(span, _)| *span);
    symbols.into_iter().map(|(_, shown)| shown).collect()
}

/// The symbols of every spec in the workspace whose names have the letters of `wanted`, in order.
pub fn workspace_symbols(workspace: &mut Workspace, wanted: &str) -> Value {
    let is_wanted = |name: &str| {
        let mut letters = name.chars();
        wanted.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
    };
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for path in workspace.specs().filter(|path| !sniff_spec::load::is_ksy(path)).cloned().collect::<Vec<_>>()
    {
        if seen.contains(&identity(&path)) {
            continue;
        }
        for analysis in workspace.analyses_of(&path, &|| false).unwrap_or_default() {
            let is_new: Vec<_> =
                analysis.files.iter().map(|file| seen.insert(file.identity.clone())).collect();
            for symbol in analysis
                .index
                .symbols
                .iter()
                .filter(|symbol| is_new[symbol.span.file as usize] && is_wanted(&symbol.name))
            {
                let container = symbol.parent.map_or("", |parent| &analysis.index.symbols[parent].name);
                let shown = json!({"name": symbol.name, "kind": kinds(symbol.kind).0, "location": analysis.location(symbol.span), "containerName": container});
                found.push(((!symbol.kind.is_declaration(), symbol.name.len()), shown));
            }
        }
    }
    found.sort_by_key(|(rank, _)| *rank);
    found.into_iter().take(MOST_SYMBOLS).map(|(_, shown)| shown).collect()
}
