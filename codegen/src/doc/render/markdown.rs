//! Markdown, with GitHub's tables and heading anchors.

use super::{NOTICE, flat_cells, in_context, simplified};
use crate::doc::model::{Block, Document, Inline, Table};

pub fn render(document: &Document) -> String {
    let writer = Writer(document);
    let mut parts = vec![format!("<!-- {NOTICE} -->"), format!("# {}", escape(&document.title))];
    parts.extend([
        writer.blocks(&document.intro),
        "## Contents".into(),
        writer.blocks(&[document.contents()]),
    ]);
    for section in &document.sections {
        parts.push(format!("{} {}", "#".repeat(section.level as usize), escape(&section.title)));
        parts.push(writer.blocks(&section.blocks));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

struct Writer<'a>(&'a Document);

impl Writer<'_> {
    fn blocks(&self, blocks: &[Block]) -> String {
        let mut parts = Vec::new();
        let mut after_list = false;
        for block in blocks.iter().flat_map(simplified) {
            parts.push(match &block {
                Block::Paragraph(text) => guard_start(self.text(text, false).trim_start()),
                Block::List(start, items) => self.list(*start, items, after_list),
                Block::Code(text) => format!("{0}text\n{text}\n{0}", fence(text, 3)),
                Block::Table(table) => self.table(table),
                _ => String::new(),
            });
            after_list = matches!(block, Block::List(..)) && !after_list;
        }
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }

    /// Two lists in a row stay apart only if their markers differ.
    fn list(&self, start: Option<u64>, items: &[Vec<Block>], other_marker: bool) -> String {
        let (bullet, stop) = if other_marker { ('*', ')') } else { ('-', '.') };
        let lines = (0..).zip(items).map(|(index, item)| {
            let marker = start.map_or(format!("{bullet} "), |start| format!("{}{stop} ", start + index));
            let indent = |(index, line): (usize, &str)| match index {
                _ if line.is_empty() => String::new(),
                0 => line.to_owned(),
                _ => " ".repeat(marker.len()) + line,
            };
            marker.clone() + &self.blocks(item).lines().enumerate().map(indent).collect::<Vec<_>>().join("\n")
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    fn table(&self, table: &Table) -> String {
        let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let mut lines = Vec::new();
        if !table.caption.is_empty() {
            lines.push(format!("{}\n", self.text(&table.caption, false)));
        }
        if !table.rows.is_empty() {
            lines.push(line(table.columns.iter().map(|column| column.title()).collect()));
            lines.push(line(
                table.columns.iter().map(|c| if c.is_number() { "--:" } else { "---" }.into()).collect(),
            ));
        }
        for row in &table.rows {
            let cells = flat_cells(table, row)
                .map(|lines| lines.iter().map(|line| self.text(line, true)).collect::<Vec<_>>().join("<br>"));
            lines.push(line(cells.collect()));
        }
        lines.join("\n")
    }

    fn text(&self, text: &[Inline], in_table: bool) -> String {
        let part = |part: &Inline| match part {
            Inline::Plain(text) => with_addresses(text),
            Inline::Code(text) => code(text, in_table),
            Inline::Emphasis(text) | Inline::Aside(text) => format!("*{}*", self.text(text, in_table)),
            Inline::Strong(text) => format!("**{}**", self.text(text, in_table)),
            Inline::Web(address, text) => {
                format!("[{}]({})", self.label(text, in_table), address.replace('&', "\\&"))
            }
            Inline::Link(key, text) => format!("[{}](#{})", self.text(text, in_table), self.0.anchor(*key)),
        };
        text.iter().map(part).collect()
    }

    /// The text of a link, which cannot hold another.
    fn label(&self, text: &[Inline], in_table: bool) -> String {
        let part = |part: &Inline| match part {
            Inline::Plain(text) => escape(text),
            _ => self.text(std::slice::from_ref(part), in_table),
        };
        text.iter().map(part).collect()
    }
}

fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn code(text: &str, in_table: bool) -> String {
    let text: String = in_context(text).map(|(_, c, _)| c).collect();
    // Readers disagree on whether a backslash before an escaped bar ends the cell.
    if in_table && text.contains("\\|") {
        return format!("<code>{}</code>", escape(&text));
    }
    let text = if in_table { text.replace('|', "\\|") } else { text };
    let pad = if text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{0}{pad}{text}{pad}{0}", fence(&text, 1))
}

/// Escapes text, but for its bare addresses. Readers link those, and would take an escape for a part of them.
fn with_addresses(mut text: &str) -> String {
    let mut out = String::new();
    let starts =
        |text: &str, at: usize| ["http://", "https://"].iter().any(|scheme| text[at..].starts_with(scheme));
    while let Some((start, _)) = text.match_indices("http").find(|(at, _)| starts(text, *at)) {
        let ends = |c: char| c.is_whitespace() || c.is_control() || "<>|\"`\\".contains(c);
        let mut address = text[start..].split(ends).next().unwrap_or_default();
        let mut surplus = address.matches(')').count().saturating_sub(address.matches('(').count());
        while let Some(shorter) =
            address.strip_suffix(|c: char| ".,;:!?'".contains(c) || c == ')' && surplus > 0)
        {
            surplus -= usize::from(address.ends_with(')'));
            address = shorter;
        }
        out += &format!("{}<{address}>", escape(&text[..start]));
        text = &text[start + address.len()..];
    }
    out + &escape(text)
}

fn escape(text: &str) -> String {
    let mut out = String::new();
    for (before, c, after) in in_context(text) {
        let in_word = [before, after].iter().all(|side| side.is_some_and(char::is_alphanumeric));
        match c {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            '|' => out.push_str("&#124;"),
            '\u{2003}' => out.push_str("&emsp;"),
            '#' if before.is_some_and(char::is_alphanumeric) => out.push(c),
            '\\' | '`' | '*' | '[' | ']' | '{' | '}' | '~' | '$' | '#' => out.extend(['\\', c]),
            '_' if !in_word => out.push_str("\\_"),
            '(' if before == Some(']') => out.push_str("\\("),
            '!' if after.is_none() => out.push_str("\\!"),
            _ => out.push(c),
        }
    }
    out
}

/// Keeps a paragraph from starting like a list or a rule.
fn guard_start(paragraph: &str) -> String {
    let (digits, rest) = paragraph.split_at(paragraph.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
    let markers = if digits.is_empty() { ['-', '+'] } else { ['.', ')'] };
    format!("{digits}{}{rest}", if rest.starts_with(markers) { "\\" } else { "" })
}
