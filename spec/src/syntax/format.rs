//! The one layout of a spec: indentation, spacing and blank lines. It never joins or splits lines.

use std::iter;
use std::path::Path;

use super::page::{BLANK, Kind, Page};
use super::tokens::{Token, TokenKind, Tokens};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Source, Span};

const INDENT: &str = "    ";

/// Formats the text of the file at `path`, with its line breaks and byte-order mark as they are. In a page only the
/// spec changes. The spans of syntax errors point into [`Source::new`] of the same text.
pub fn format(path: &Path, saved: &str) -> Result<String, Vec<Diagnostic>> {
    let source = Source::new(path, saved);
    let Tokens { tokens, diagnostics, .. } = Tokens::of(&source);
    if !diagnostics.is_empty() {
        return Err(diagnostics);
    }
    let page = Kind::of(path).map(|kind| Page::read(kind, &source.text));
    let lines = lines(&source, page.as_ref().map_or(&source.text, |page| &page.code), &tokens);
    let body = saved.trim_start_matches('\u{FEFF}');
    let formatted = match &page {
        Some(page) => in_page(&source, page, &lines, line_breaks(body)),
        None => whole_file(&lines, line_breaks(body).next().unwrap_or("\n")),
    };
    let meaning = |source: &Source| {
        let parsed = super::parse(0, source, None);
        let imports: Vec<_> = parsed.imports.into_iter().map(|import| import.text).collect();
        (parsed.file.to_string(), imports, parsed.diagnostics.len())
    };
    if meaning(&Source::new(path, &formatted)) != meaning(&source) {
        let message = "this file cannot be formatted without a change to its meaning or its comments";
        let hint = "start each block's statements on a line of their own";
        return Err(vec![Diagnostic::new(Code::Indentation, Span::default(), message).hint(hint)]);
    }
    Ok([&saved[..saved.len() - body.len()], &formatted].concat())
}

fn line_breaks(text: &str) -> impl Iterator<Item = &'static str> {
    text.match_indices(['\r', '\n']).filter_map(|(at, found)| match found {
        "\r" => Some(if text[at..].starts_with("\r\n") { "\r\n" } else { "\r" }),
        _ => (!text[..at].ends_with('\r')).then_some("\n"),
    })
}

/// A line of the result.
#[derive(Clone, Default)]
struct Line {
    indent: String,
    code: String,
    /// The `//` comment after its code, or one that goes on from there.
    comment: String,
    /// Whether it lies inside a comment, where even an empty line stays.
    is_inside: bool,
}

/// One for each line of the source.
fn lines(source: &Source, code: &str, tokens: &[Token]) -> Vec<(Line, String)> {
    let mut lines = vec![Line::default(); source.line_at(code.len()) + 1];
    let plain = |text: &str| text.replace(BLANK, "");
    for (place, token) in tokens.iter().enumerate() {
        let (number, text) = (source.line_at(token.range.start), &code[token.range.clone()]);
        let (first, rest) = text.split_once('\n').map_or((text, None), |(first, rest)| (first, Some(rest)));
        let starts_line = lines[number].code.is_empty() && !lines[number].is_inside;
        let goes_on = token.kind == TokenKind::HangingComment
            && text.starts_with("//")
            && !lines[number - 1].comment.is_empty();
        if starts_line {
            lines[number].indent =
                if goes_on { lines[number - 1].indent.clone() } else { INDENT.repeat(token.depth) };
        }
        let line = &mut lines[number];
        if text.starts_with("//") && (!starts_line || goes_on) {
            line.comment = plain(text).trim_end().to_owned();
            continue;
        }
        if !starts_line && has_space(code, &tokens[place - 1], token) {
            line.code.push(' ');
        }
        line.code.push_str(plain(first).trim_end());
        // The later lines of a comment move with its first.
        let (old, new) = (plain(&code[source.line_range(number)]), line.indent.clone());
        let (old, new) =
            if line.is_inside { ("", "") } else { (&old[..old.len() - old.trim_start().len()], &*new) };
        for (line, text) in
            lines[number + 1..].iter_mut().zip(rest.into_iter().flat_map(|rest| rest.split('\n')))
        {
            let text = plain(text);
            let (indent, text) = text.strip_prefix(old).map_or(("", &*text), |text| (new, text));
            *line = Line {
                indent: indent.to_owned(),
                code: text.trim_end().to_owned(),
                comment: String::new(),
                is_inside: true,
            };
        }
    }
    let texts = aligned(&lines);
    lines.into_iter().zip(texts).collect()
}

/// The text of each line. The comments that end consecutive lines of one block start in one column.
fn aligned(lines: &[Line]) -> Vec<String> {
    let head = |line: &Line| {
        if line.code.is_empty() { String::new() } else { format!("{}{}", line.indent, line.code) }
    };
    let runs = lines.chunk_by(|a, b| !a.comment.is_empty() && !b.comment.is_empty() && a.indent == b.indent);
    let texts = runs.flat_map(|run| {
        let width = run.iter().map(|line| head(line).chars().count()).max().unwrap_or(0);
        run.iter().map(move |line| format!("{:<width$} {}", head(line), line.comment).trim_end().to_owned())
    });
    texts.collect()
}

fn has_space(code: &str, before: &Token, after: &Token) -> bool {
    use TokenKind::{Binary, Keyword, Mark, Name, Unary};
    let (a, b) = (&code[before.range.clone()], &code[after.range.clone()]);
    match ((before.kind, a), (after.kind, b)) {
        (_, (Mark, "," | ";" | ":" | "::" | "." | ")" | "]" | ">")) | ((Mark, "{"), (Mark, "}")) => false,
        (_, (TokenKind::Comment | TokenKind::HangingComment | TokenKind::Remark, _)) => true,
        ((Mark, "(" | "[" | "<" | "." | "::"), _) => false,
        ((Unary, operator), _) => operator == "not",
        // In a field, a `(` after a space would start a remark.
        ((Keyword, word), (Mark, "(")) => before.range.end < after.range.start || takes_operand(word),
        ((Keyword | Binary, _) | (Mark, ","), _) | (_, (Keyword, _)) => true,
        ((Mark, ".." | "..="), (_, next)) => next == "{",
        (_, (Mark, ".." | "..=")) => false,
        ((Name, _) | (Mark, ")" | "]" | ">"), (Mark, next)) => !next.starts_with(['(', '[', '<']),
        (_, (Mark, "[")) => false,
        _ => true,
    }
}

/// With no blank line at either end, and no two together.
fn whole_file(lines: &[(Line, String)], line_break: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for (line, text) in lines {
        if !text.is_empty() || line.is_inside || kept.last().is_some_and(|last| !last.is_empty()) {
            kept.push(text);
        }
    }
    kept.pop_if(|last| last.is_empty());
    kept.into_iter().flat_map(|text| [text, line_break]).collect()
}

/// The page, with the lines of its blocks replaced.
fn in_page(
    source: &Source,
    page: &Page,
    lines: &[(Line, String)],
    breaks: impl Iterator<Item = &'static str>,
) -> String {
    let (mut text, mut end) = (String::new(), 0);
    for range in page.blocks.iter().flatten() {
        let (number, old) = (source.line_at(range.start), &source.text[range.clone()]);
        let (line, new) = &lines[number];
        text.push_str(&source.text[end..range.start]);
        // A line with markup or entities only gets its indentation.
        let is_plain = *old == page.code[range.clone()];
        text.push_str(&if is_plain { new.clone() } else { format!("{}{}", line.indent, old.trim()) });
        end = if range.end == source.line_range(number).end {
            range.end
        } else {
            range.start + old.trim_end().len()
        };
    }
    text.push_str(&source.text[end..]);
    text.split('\n').zip(breaks.chain(iter::once(""))).flat_map(|(line, end)| [line, end]).collect()
}

fn takes_operand(word: &str) -> bool {
    super::grammar::keyword(word).is_some() || super::scan::OPERATOR_WORDS.contains(&word) || word == "in"
}
