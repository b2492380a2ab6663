//! MediaWiki text.

use super::{NOTICE, flat_cells, flat_lines, in_context, simplified};
use crate::doc::model::{Block, Document, Inline, Key, Table};

pub fn render(document: &Document) -> String {
    let writer = Writer(document);
    let mut parts = vec![format!("<!-- {NOTICE} -->__NOTOC__\n= {} =", escape(&document.title))];
    parts.extend([
        writer.blocks(&document.intro),
        "== Contents ==".into(),
        writer.blocks(&[document.contents()]),
    ]);
    for section in &document.sections {
        let (marks, anchor) = ("=".repeat(section.level as usize), writer.anchor(section.key));
        parts.push(format!("<span id=\"{anchor}\"></span>\n{marks} {} {marks}", escape(&section.title)));
        parts.push(writer.blocks(&section.blocks));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

struct Writer<'a>(&'a Document);

impl Writer<'_> {
    /// MediaWiki joins and trims the underscores of a link. No anchor has dots, so those take their place.
    fn anchor(&self, key: Key) -> String {
        self.0.anchor(key).replace('_', ".")
    }

    fn blocks(&self, blocks: &[Block]) -> String {
        let parts = blocks.iter().flat_map(simplified).map(|block| match block {
            Block::Paragraph(text) => guard_start(self.text(&text).trim_start()),
            Block::List(start, items) => self.list("", start, &items).join("\n"),
            Block::Code(text) => {
                format!("<pre>{}</pre>", text.lines().map(escape).collect::<Vec<_>>().join("\n"))
            }
            Block::Table(table) => self.table(&table),
            _ => String::new(),
        });
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    fn list(&self, outer: &str, start: Option<u64>, items: &[Vec<Block>]) -> Vec<String> {
        let marker = format!("{outer}{}", if start.is_some() { '#' } else { '*' });
        let mut lines = Vec::new();
        for (index, item) in (0..).zip(items) {
            let (own, nested) =
                item.split_at(item.iter().take_while(|b| !matches!(b, Block::List(..))).count());
            let number =
                start.filter(|&start| start != 1 && index == 0).map(|n| format!("<li value=\"{n}\">"));
            lines.push(format!("{marker} {}{}", number.unwrap_or_default(), self.lines(&flat_lines(own))));
            for block in nested {
                match block {
                    Block::List(start, items) => lines.extend(self.list(&marker, *start, items)),
                    _ => lines
                        .push(format!("{marker}: {}", self.lines(&flat_lines(std::slice::from_ref(block))))),
                }
            }
        }
        lines
    }

    fn table(&self, table: &Table) -> String {
        if table.rows.is_empty() {
            return self.text(&table.caption);
        }
        let mut lines = vec!["{| class=\"wikitable\"".to_owned()];
        lines.extend((!table.caption.is_empty()).then(|| format!("|+ {}", self.text(&table.caption))));
        let titles: Vec<_> = table.columns.iter().map(|column| column.title()).collect();
        lines.push(format!("! {}", titles.join(" !! ")));
        for row in &table.rows {
            let cells: Vec<_> = flat_cells(table, row).map(|lines| self.lines(&lines)).collect();
            lines.push(format!("|-\n| {}", cells.join(" || ")).trim_end().to_owned());
        }
        lines.join("\n") + "\n|}"
    }

    fn lines(&self, lines: &[Vec<Inline>]) -> String {
        lines.iter().map(|line| self.text(line)).collect::<Vec<_>>().join("<br />")
    }

    fn text(&self, text: &[Inline]) -> String {
        let part = |part: &Inline| match part {
            Inline::Plain(text) => escape(text),
            Inline::Code(text) => format!("<code>{}</code>", escape(text)),
            Inline::Emphasis(text) | Inline::Aside(text) => format!("''{}''", self.text(text)),
            Inline::Strong(text) => format!("'''{}'''", self.text(text)),
            Inline::Web(address, text) if address.contains(':') => {
                format!("[{} {}]", address.replace('&', "&amp;").replace("__", "%5F%5F"), self.text(text))
            }
            // A wiki page has no files beside it.
            Inline::Web(address, text) => format!("{} ({})", self.text(text), escape(address)),
            Inline::Link(key, text) => {
                format!("[[#{}|{}]]", self.anchor(*key), self.text(text))
            }
        };
        text.iter().map(part).collect()
    }
}

fn entity(c: char) -> String {
    format!("&#{};", u32::from(c))
}

fn escape(text: &str) -> String {
    let mut out = String::new();
    for (before, c, after) in in_context(text) {
        let doubled = [before, after].iter().any(|side| side.is_none_or(|side| side == c));
        match c {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' => out.push_str("&amp;"),
            '[' | ']' | '{' | '}' | '|' | '~' => out.push_str(&entity(c)),
            '\'' | '_' if doubled => out.push_str(&entity(c)),
            // A bare address would become a link, or an image.
            ':' if after.is_some_and(|after| after != ' ') && before.is_some_and(char::is_alphabetic) => {
                out.push_str(&entity(c));
            }
            _ => out.push(c),
        }
    }
    out
}

/// Keeps a paragraph from starting like a list, a heading or a rule.
fn guard_start(paragraph: &str) -> String {
    match paragraph.chars().next().filter(|&first| "*#:;=-!".contains(first)) {
        Some(first) => entity(first) + &paragraph[1..],
        None => paragraph.to_owned(),
    }
}
