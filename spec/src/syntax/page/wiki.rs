//! MediaWiki text: its preformatted lines, and definitions written as bullets.

mod blocks;
mod inline;

use std::ops::Range;

pub use blocks::{Block, BlockKind, blocks};
pub use inline::{code, markdown, plain};

use super::{Draft, fenced, indent, margin, unindented};
use crate::syntax::grammar::keyword;
use crate::syntax::scan::first_word;

pub(super) fn read(draft: &mut Draft) {
    let text = draft.text;
    let all = blocks(text);
    // A block may go on with the record of the one before, so all of a kind have one margin.
    let margin_of = |kind: &BlockKind| {
        let like = all.iter().filter(|block| block.kind == *kind);
        margin(like.flat_map(|block| &block.lines).map(|line| &text[line.clone()]))
    };
    let (spaced, tagged) = (margin_of(&BlockKind::Spaced), margin_of(&BlockKind::Pre));
    let is_inner = |block: &Block| matches!(block.kind, BlockKind::Item(2..));
    for group in all.chunk_by(|last, next| matches!(last.kind, BlockKind::Item(_)) && is_inner(next)) {
        let (first, start) = (&group[0], group[0].range().start);
        let words = &text[first.range()];
        match first.kind {
            BlockKind::Spaced => preformatted(draft, first, spaced),
            BlockKind::Pre => preformatted(draft, first, tagged),
            BlockKind::Code("sniff") => draft.block(first.lines.clone()),
            BlockKind::Code(_) => draft.prose(start, &fenced(words.trim_matches('\n')), false),
            BlockKind::Table => draft.prose(start, &fenced(&plain(words)), false),
            BlockKind::Heading(_) => draft.prose(start, &plain(words), true),
            BlockKind::Paragraph => draft.prose(start, &markdown(words), false),
            BlockKind::Item(_) => bullets(draft, group),
        }
    }
}

fn preformatted(draft: &mut Draft, block: &Block, margin: usize) {
    let text = draft.text;
    let lines: Vec<_> = block.lines.iter().map(|line| unindented(text, line, margin)).collect();
    for line in &lines {
        let depth = indent(&text[line.clone()]);
        statement(draft, depth, line.start + depth.len()..line.end, block.kind == BlockKind::Spaced);
    }
    draft.blocks.push(lines);
}

/// Puts in one line of the spec, with `depth` right before its first word.
fn statement(draft: &mut Draft, depth: &str, words: Range<usize>, has_markup: bool) {
    let code = code(&draft.text[words.clone()], has_markup);
    let line = format!("{depth}{}", code.trim_start_matches(' '));
    draft.put(words.end - line.len(), &line);
}

/// A bullet and those under it.
fn bullets(draft: &mut Draft, group: &[Block]) {
    let text = draft.text;
    let depth = |item: &Block| if let BlockKind::Item(depth) = item.kind { depth } else { 1 };
    let has_fields = group[1..].iter().any(|item| is_statement(&text[item.range()]));
    let first = group[0].range();
    let Some((name, about)) = defined(&text[first.clone()]).filter(|_| has_fields && depth(&group[0]) == 1)
    else {
        let item =
            |item: &Block| format!("{}- {}", "  ".repeat(depth(item) - 1), markdown(&text[item.range()]));
        return draft.prose(first.start, &group.iter().map(item).collect::<Vec<_>>().join("\n"), false);
    };
    draft.put(first.start + "'''".len(), &format!("{name}:"));
    draft.prose(first.start, &markdown(about), false);
    let mut parents = vec![""];
    for item in &group[1..] {
        let mut words = item.range();
        parents.resize(depth(item) - 1, "");
        // Under a `match`, a colon ends an arm's values.
        if let Some((field, about)) =
            described(&text[words.clone()]).filter(|_| parents.last() != Some(&"match"))
        {
            draft.prose(words.start, &markdown(about), false);
            words.end = words.start + field.len();
        }
        parents.push(first_word(&text[words.clone()]));
        statement(draft, &" ".repeat(depth(item) - 1), words, true);
    }
}

/// The name and the description of `'''name''': description`.
pub fn defined(item: &str) -> Option<(&str, &str)> {
    let name = first_word(item.strip_prefix("'''")?);
    let after = &item["'''".len() + name.len()..];
    let about = after.strip_prefix(":'''").or_else(|| after.strip_prefix("'''"))?;
    let is_name = name.is_ascii() && name.starts_with(|c: char| !c.is_ascii_digit());
    (is_name && !about.starts_with(',')).then(|| (name, about.trim_start_matches([':', ' ', '\t'])))
}

/// The field and the description of `u32 size: description`.
fn described(item: &str) -> Option<(&str, &str)> {
    let code = code(item, true);
    let end = code.find(['(', '"', '/', '{']).unwrap_or(code.len());
    let is_colon = |&(at, _): &(usize, &str)| !code[..at].ends_with(':') && !code[at + 1..].starts_with(':');
    code[..end].match_indices(':').find(is_colon).filter(|_| keyword(code.trim_start()).is_none())?;
    // Markup before the colon may have moved it, and a link may hold one of its own.
    let is_outside = |at: usize| item[..at].matches('[').count() == item[..at].matches(']').count();
    let (at, _) = item.match_indices(':').find(|&(at, _)| is_outside(at))?;
    Some((&item[..at], item[at + 1..].trim()))
}

/// Whether a bullet is more like a field than like a sentence.
fn is_statement(item: &str) -> bool {
    let code = code(described(item).map_or(item, |(field, _)| field), true);
    let code = code.split(" (").next().unwrap_or_default().split("//").next().unwrap_or_default().trim();
    let words = code.split(['[', '=']).next().unwrap_or_default().split_whitespace().count();
    matches!(words, 1 | 2) && !code.ends_with('.')
}
