//! Mistakes and warnings, and their quick fixes.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sniff_spec::diagnostic::Diagnostic;
use sniff_spec::tokens::TokenKind;

use super::{Answer, Query};
use crate::analysis::Analysis;
use crate::workspace::Workspace;

/// What to publish for each open file, and for each other that has anything; none if the work was cancelled.
pub fn all(
    workspace: &mut Workspace,
    is_cancelled: &(dyn Fn() -> bool + Sync),
) -> Option<BTreeMap<String, Value>> {
    let mut found = BTreeMap::<_, Vec<Value>>::new();
    let mut done = Vec::new();
    for path in workspace.documents.values().map(|open| open.path.clone()).collect::<Vec<_>>() {
        for analysis in workspace.analyses_of(&path, is_cancelled)? {
            if done.contains(&analysis.files[0].identity) {
                continue;
            }
            for diagnostic in &analysis.diagnostics {
                let (list, shown) = (
                    found.entry(analysis.file(diagnostic.span).uri.clone()).or_default(),
                    show(&analysis, diagnostic),
                );
                // Two specs that import one file find the same mistakes in it.
                if done.is_empty() || !list.contains(&shown) {
                    list.push(shown);
                }
            }
            done.push(analysis.files[0].identity.clone());
        }
    }
    let open = workspace.documents.values().map(|open| {
        let diagnostics = found.remove(&open.uri).unwrap_or_default();
        (open.uri.clone(), json!({"uri": open.uri, "version": open.version, "diagnostics": diagnostics}))
    });
    let mut all: BTreeMap<_, _> = open.collect();
    all.extend(
        found
            .into_iter()
            .map(|(uri, diagnostics)| (uri.clone(), json!({"uri": uri, "diagnostics": diagnostics}))),
    );
    Some(all)
}

fn show(analysis: &Analysis, diagnostic: &Diagnostic) -> Value {
    let Diagnostic { code, message, span, related, hint, .. } = diagnostic;
    let related =
        related.iter().map(|(span, label)| json!({"location": analysis.location(*span), "message": label}));
    json!({
        "range": analysis.file(*span).range(span.range()),
        "severity": if diagnostic.is_error() { 1 } else { 2 },
        "code": code.as_str(),
        "source": "sniff",
        "message": hint.as_ref().map_or_else(|| message.clone(), |hint| format!("{message}\nhelp: {hint}")),
        "relatedInformation": related.collect::<Vec<_>>(),
    })
}

pub(super) fn fixes(query: &mut Query) -> Answer {
    let (file, range) = (query.file(), query.range()?);
    let lines = file.source.line_at(*range.start())..=file.source.line_at(*range.end());
    let tokens = query.tokens().tokens;
    let top =
        tokens.iter().find(|token| token.kind != TokenKind::Comment).map_or(0, |first| first.range.start);
    let is_crlf =
        query.workspace.documents.get(&file.identity).is_some_and(|open| open.text.contains("\r\n"));
    let mut actions = Vec::new();
    for diagnostic @ Diagnostic { span, fixes, code, .. } in &query.analysis.diagnostics {
        let line = file.source.line_at(span.start as usize);
        if span.file != query.number || !lines.contains(&line) {
            continue;
        }
        let mut edits: Vec<_> =
            fixes.iter().filter_map(|fix| Some((fix.title(), fix.edit(*span, &file.source, top)?))).collect();
        let own = file.source.line_range(line);
        if !diagnostic.is_error()
            && tokens.iter().any(|token| own.contains(&token.range.start))
            && !sniff_spec::load::is_ksy(&file.source.path)
        {
            edits.push((
                format!("Allow {} here", code.as_str()),
                (own.end..own.end, format!(" // allow {}", code.as_str())),
            ));
        }
        for (place, (title, (bytes, text))) in edits.into_iter().enumerate() {
            let text = if is_crlf { text.replace('\n', "\r\n") } else { text };
            actions.push(json!({
                "title": title,
                "kind": "quickfix",
                "diagnostics": [show(&query.analysis, diagnostic)],
                "isPreferred": place == 0 && fixes.len() == 1,
                "edit": {"changes": {&file.uri: [file.edit(bytes, &text)]}},
            }));
        }
    }
    Ok(actions.into())
}
