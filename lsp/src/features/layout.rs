//! What follows from a file's tokens: colours, folds and formatting.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};
use sniff_spec::index::Storage;
use sniff_spec::source::{Position, Source};
use sniff_spec::tokens::{Token, TokenKind};

use super::navigation::kinds;
use super::{Answer, Query};

pub const TYPES: [&str; 14] = [
    "keyword",
    "comment",
    "number",
    "string",
    "operator",
    "type",
    "struct",
    "enum",
    "enumMember",
    "function",
    "typeParameter",
    "parameter",
    "property",
    "variable",
];
/// A field that the writer works out is `readonly`.
pub const MODIFIERS: [&str; 2] = ["declaration", "readonly"];

pub(super) fn semantic_tokens(query: &mut Query) -> Answer {
    let (file, index) = (query.file(), query.index());
    let used = index.references.iter().map(|reference| (reference.span, reference.symbols[0], 0));
    let defined = index.symbols.iter().enumerate().map(|(place, symbol)| (symbol.span, place, 1));
    let names = used.chain(defined).filter(|(span, ..)| span.file == query.number);
    let names: HashMap<_, _> = names
        .map(|(span, place, modifiers)| (span.start as usize, (&index.symbols[place], modifiers)))
        .collect();
    let is_mistake = |at: usize| {
        query.analysis.diagnostics.iter().any(|found| {
            found.is_error() && (found.span.file, found.span.start as usize) == (query.number, at)
        })
    };
    let (text, mut data, mut last) = (&file.source.text, Vec::new(), Position::default());
    for Token { range, kind, .. } in query.tokens().tokens {
        let word = &text[range.clone()];
        let (ty, modifiers) = match (kind, names.get(&range.start)) {
            (TokenKind::Name, Some(&(symbol, modifiers))) => {
                let is_worked_out = query
                    .analysis
                    .field(symbol)
                    .is_some_and(|field| !matches!(field.storage, Storage::Stored(_)));
                (kinds(symbol.kind).2, modifiers | u32::from(is_worked_out) << 1)
            }
            (TokenKind::Name, None) if ["true", "false", "self"].contains(&word) => ("keyword", 0),
            (TokenKind::Name, None)
                if text[range.end..].starts_with('(') || text[..range.start].ends_with("through ") =>
            {
                ("function", 0)
            }
            (TokenKind::Name, None)
                if !is_mistake(range.start) && !text[..range.start].ends_with("format ") =>
            {
                ("type", 0)
            }
            (TokenKind::Name | TokenKind::Mark, _) => continue,
            (TokenKind::Binary | TokenKind::Unary, _) if !word.starts_with(char::is_alphabetic) => {
                ("operator", 0)
            }
            (TokenKind::Keyword | TokenKind::Binary | TokenKind::Unary, _) => ("keyword", 0),
            (TokenKind::Number, _) => ("number", 0),
            (TokenKind::Text, _) => ("string", 0),
            (TokenKind::Comment | TokenKind::HangingComment | TokenKind::Remark, _) => ("comment", 0),
        };
        let ty = TYPES.iter().position(|known| *known == ty).unwrap_or_default() as u32;
        // Not every client takes a token of several lines.
        for line in sniff_spec::page::lines(text, range).filter(|line| !line.is_empty()) {
            let (start, end) = (file.position(line.start), file.position(line.end));
            let column = start.column - if start.line == last.line { last.column } else { 0 };
            data.extend([start.line - last.line, column, end.column - start.column, ty, modifiers]);
            last = start;
        }
    }
    Ok(json!({"data": data}))
}

pub(super) fn folds(query: &mut Query) -> Answer {
    let (tokens, source) = (query.tokens(), &query.file().source);
    let mut folds = BTreeMap::new();
    for block in tokens.blocks {
        folds.entry(source.line_at(block.header.start)).or_insert((source.line_at(block.end), None));
    }
    let is_comment = |token: &&Token| {
        let before = source.line_range(source.line_at(token.range.start)).start..token.range.start;
        token.kind == TokenKind::Comment && source.text[before].trim().is_empty()
    };
    let lines = |token: &Token| (source.line_at(token.range.start), source.line_at(token.range.end));
    let comments: Vec<_> = tokens.tokens.iter().filter(is_comment).map(lines).collect();
    for run in comments.chunk_by(|above, below| above.1 + 1 == below.0) {
        folds.entry(run[0].0).or_insert((run[run.len() - 1].1, Some("comment")));
    }
    let shown =
        folds.into_iter().filter(|(start, (end, _))| start < end).map(|(start, (end, kind))| match kind {
            Some(kind) => json!({"startLine": start, "endLine": end, "kind": kind}),
            None => json!({"startLine": start, "endLine": end}),
        });
    Ok(shown.collect())
}

pub(super) fn format(query: &mut Query) -> Answer {
    let (file @ crate::document::File { source: Source { path, text, .. }, .. }, documents) =
        (query.file(), &query.workspace.documents);
    let Ok(new) = sniff_spec::format::format(path, text) else { return Ok(Value::Null) };
    // One edit from the first line that changes to the last keeps the cursor and the marks elsewhere.
    let (old_lines, new_lines) = (text.split_inclusive('\n'), new.split_inclusive('\n'));
    let head: usize =
        old_lines.zip(new_lines).take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum();
    let tails = text[head..].split_inclusive('\n').rev().zip(new[head..].split_inclusive('\n').rev());
    let tail: usize = tails.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum();
    let is_crlf = documents.get(&file.identity).is_some_and(|open| open.text.contains("\r\n"));
    let changed = new[head..new.len() - tail].replace('\n', if is_crlf { "\r\n" } else { "\n" });
    Ok((*text != new).then(|| file.edit(head..text.len() - tail, &changed)).into_iter().collect())
}
