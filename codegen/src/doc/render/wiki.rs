//! MediaWiki text.

use super::{NOTICE, flat_cells, flat_lines, in_context, simplified};
use crate::doc::model::{Block, Document, Inline, Key, Table};

pub fn render(document: &Document) -> String {
    let writer = Writer(document);
    let mut parts = vec![format!("<!-- {NOTICE} -->__NOTOC__\n= {} =", words(&document.title))];
    parts.extend([
        writer.blocks(&document.intro),
        "== Contents ==".into(),
        writer.blocks(&[document.contents()]),
    ]);
    for section in &document.sections {
        let (marks, anchor) = ("=".repeat(section.level as usize), writer.anchor(section.key));
        parts.push(format!("<span id=\"{anchor}\"></span>\n{marks} {} {marks}", words(&section.title)));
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
                format!("<pre>{}</pre>", text.lines().map(code).collect::<Vec<_>>().join("\n"))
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
        let part = |before: &str, part: &Inline| match part {
            Inline::Plain(text) => words(text),
            Inline::Code(text) => format!("<code>{}</code>", without_magic_links(code(text))),
            Inline::Emphasis(text) | Inline::Aside(text) => styled(before, &self.text(text), "''", 'i'),
            Inline::Strong(text) => styled(before, &self.text(text), "'''", 'b'),
            Inline::Web(address, text) if address.contains(':') => {
                // A link with no text would be shown as a footnote's number.
                let label = Some(self.text(text)).filter(|label| !label.trim().is_empty());
                let target = address.replace('&', "&amp;").replace("__", "%5F%5F");
                format!("[{target} {}]", label.unwrap_or_else(|| escape(address)))
            }
            // A wiki page has no files beside it.
            Inline::Web(address, text) => format!("{} ({})", self.text(text), escape(address)),
            Inline::Link(key, text) => {
                format!("[[#{}|{}]]", self.anchor(*key), self.text(text))
            }
        };
        text.iter().fold(String::new(), |out, next| {
            let next = part(&out, next);
            out + &next
        })
    }
}

/// Quotes toggle a style and are counted by the run, so where they would nest or touch, a tag takes their place.
fn styled(before: &str, text: &str, quotes: &str, tag: char) -> String {
    if before.ends_with('\'') || text.contains("''") {
        format!("<{tag}>{text}</{tag}>")
    } else {
        format!("{quotes}{text}{quotes}")
    }
}

fn words(text: &str) -> String {
    without_magic_links(escape(text))
}

/// A wiki may be set to make a link of `RFC 1951` and its like.
fn without_magic_links(mut text: String) -> String {
    for word in ["ISBN", "PMID", "RFC"] {
        let ends: Vec<_> = text.rmatch_indices(word).map(|(start, _)| start + word.len()).collect();
        for end in ends {
            let rest = &text[end..];
            if rest.starts_with(char::is_whitespace) && rest.trim_start().starts_with(char::is_numeric) {
                text.insert_str(end, "<nowiki/>");
            }
        }
    }
    text
}

/// MediaWiki turns a space beside French punctuation into a no-break space, which would spoil copied code.
fn code(text: &str) -> String {
    let escaped = escape(text);
    let spaced = in_context(&escaped).map(|(before, c, after)| match (before, c, after) {
        (Some(' '), '?' | ':' | ';' | '!' | '%' | '»' | '›', _) | (_, '«' | '‹', Some(' ')) => {
            entity(c)
        }
        _ => c.into(),
    });
    spaced.collect()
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
            // The text of a link cannot hold U+FFFD, and Japanese wikis take full-width `__SWITCHES__` too.
            '[' | ']' | '{' | '}' | '|' | '~' | '\u{FFFD}' => out.push_str(&entity(c)),
            '\'' | '_' | '＿' if doubled => out.push_str(&entity(c)),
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
