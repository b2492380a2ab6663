//! The parts of a page, whether it is Markdown or wiki text.

mod markdown;
mod wiki;

use std::ops::Range;

use sniff_spec::page::{self, Kind};
use sniff_spec::source::Span;

pub struct Part {
    pub kind: PartKind,
    /// Its words as Markdown, or as they were typed if it is a table or code.
    pub text: String,
    pub span: Span,
}

pub enum PartKind {
    Heading,
    /// With its lines.
    Prose(Vec<Entry>),
    /// Its first row has the headings.
    Table(Vec<Row>),
    /// With its language.
    Code(String, Vec<Entry>),
    List(Vec<Entry>),
}

#[derive(Clone)]
pub struct Row {
    pub cells: Vec<String>,
    pub span: Span,
}

/// A line of code or an item of a list.
#[derive(Clone)]
pub struct Entry {
    pub depth: usize,
    /// Without markup.
    pub text: String,
    /// Whether it starts with a name in bold.
    pub defines: bool,
    pub span: Span,
}

pub fn of(kind: Kind, text: &str) -> Vec<Part> {
    let mut parts = if kind == Kind::Wiki { wiki::parts(text) } else { markdown::parts(text) };
    for part in &mut parts {
        if let PartKind::Prose(lines) = &mut part.kind {
            let line =
                |line: Range<usize>| code_line(text, line.clone(), &text[line].replace(['`', '*'], ""));
            *lines = page::lines(text, part.span.range()).filter_map(line).collect();
        }
    }
    parts
}

fn trimmed(text: &str, range: Range<usize>) -> Span {
    let words = text[range.clone()].trim_start();
    let start = range.end - words.len();
    Span::new(0, start..start + words.trim_end().len())
}

/// `shown` is the line at `range` without markup.
fn code_line(text: &str, range: Range<usize>, shown: &str) -> Option<Entry> {
    let shown = shown.trim_end();
    let indent = &shown[..shown.len() - shown.trim_start().len()];
    let depth = indent.chars().fold(0, |column, c| if c == '\t' { column / 8 * 8 + 8 } else { column + 1 });
    let entry =
        Entry { depth, text: shown.trim_start().to_owned(), defines: false, span: trimmed(text, range) };
    Some(entry).filter(|entry| !entry.text.is_empty())
}

/// Rows whose cells are each a style and words, with those that span columns or rows spread out.
fn grid(rows: impl Iterator<Item = (Vec<(String, String)>, Span)>) -> Vec<Row> {
    // The cells that reach down from above, by column, and for how many more rows.
    let mut reaching: Vec<(String, usize)> = Vec::new();
    let row = |(typed, span): (Vec<(String, String)>, Span)| {
        let (mut cells, mut typed) = (Vec::new(), typed.iter());
        loop {
            if let Some((cell, left @ 1..)) = reaching.get_mut(cells.len()) {
                *left -= 1;
                cells.push(cell.clone());
                continue;
            }
            let Some((style, words)) = typed.next() else { return Row { cells, span } };
            let reach = |name: &str| {
                let mut spans = regex!(r#"(\w+span)\s*=\s*["']?([1-9]\d?)"#).captures_iter(style);
                spans.find(|found| &found[1] == name).and_then(|found| found[2].parse().ok()).unwrap_or(1)
            };
            reaching.resize(reaching.len().max(cells.len() + 1), (String::new(), 0));
            reaching[cells.len()] = (words.trim().to_owned(), reach("rowspan") - 1);
            cells.push(words.trim().to_owned());
            cells.resize(cells.len() + reach("colspan") - 1, String::new());
        }
    };
    rows.map(row).collect()
}
