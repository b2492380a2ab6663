//! Comments: Markdown's emphasis, code, lists and links count, and all else stays as it was typed.

use std::iter::Peekable;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, OffsetIter, Parser, Tag};

use super::model::{Block, Inline, Text, cell, plain};

/// Markup nested deeper than this stays text.
const MAX_DEPTH: usize = 12;

pub fn parse(source: &str) -> Vec<Block> {
    let source = &source.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ");
    let events = Parser::new(source).into_offset_iter();
    let mut definitions: Vec<_> =
        events.reference_definitions().iter().map(|(_, d)| d.span.clone()).collect();
    definitions.sort_by_key(|span| span.start);
    let mut reader = Reader { source, events: events.peekable() };
    let mut blocks = reader.blocks(0);
    // Markdown would hide a line such as `[0]: width`.
    blocks.extend(definitions.into_iter().flat_map(|span| cell(vec![reader.as_typed(span)])));
    blocks
}

struct Reader<'a> {
    source: &'a str,
    events: Peekable<OffsetIter<'a>>,
}

impl Reader<'_> {
    /// The blocks up to the end of the current element.
    fn blocks(&mut self, depth: usize) -> Vec<Block> {
        let mut blocks = Vec::new();
        // The text of a tight list's item comes with no paragraph around it.
        let mut loose = Text::new();
        while let Some((event, span)) = self.next_inside() {
            let found = match event {
                Event::Start(Tag::Paragraph) => cell(self.text(depth)),
                Event::Start(Tag::List(start)) if depth < MAX_DEPTH => {
                    let items = std::iter::from_fn(|| self.next_inside().map(|_| self.blocks(depth + 1)));
                    vec![Block::List(start, items.collect())]
                }
                Event::Start(Tag::CodeBlock(_)) => {
                    let lines =
                        std::iter::from_fn(|| self.next_inside()).filter_map(|(event, _)| match event {
                            Event::Text(line) => Some(line.into_string()),
                            _ => None,
                        });
                    vec![Block::Code(lines.collect::<String>().trim_end().to_owned())]
                }
                Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. }) => {
                    self.inline(event, span, depth, &mut loose);
                    continue;
                }
                Event::Start(_) => {
                    self.skip();
                    cell(vec![self.as_typed(span)])
                }
                Event::Rule => cell(vec![self.as_typed(span)]),
                _ => {
                    self.inline(event, span, depth, &mut loose);
                    continue;
                }
            };
            blocks.extend(cell(std::mem::take(&mut loose)).into_iter().chain(found));
        }
        blocks.extend(cell(loose));
        blocks
    }

    fn text(&mut self, depth: usize) -> Text {
        let mut text = Text::new();
        while let Some((event, span)) = self.next_inside() {
            self.inline(event, span, depth, &mut text);
        }
        text
    }

    fn inline(&mut self, event: Event, span: Range<usize>, depth: usize, text: &mut Text) {
        // The stars of `width*height*4` multiply, and the `_a_` of an address is part of it.
        let before = &self.source[..span.start];
        let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
        let in_word = before.ends_with(|c: char| c.is_alphanumeric() || c == ')') || word.contains("://");
        let nests = depth < MAX_DEPTH;
        let part = match event {
            Event::Text(words) if !self.source[span.clone()].starts_with('&') => plain(&*words),
            Event::Code(code) => Inline::Code(code.into_string()),
            Event::SoftBreak | Event::HardBreak => plain(" "),
            Event::Start(Tag::Emphasis) if nests && !in_word => Inline::Emphasis(self.text(depth + 1)),
            Event::Start(Tag::Strong) if nests && !in_word => Inline::Strong(self.text(depth + 1)),
            Event::Start(Tag::Link { link_type, dest_url, .. }) if nests && is_link(link_type, &dest_url) => {
                Inline::Web(encode_address(&dest_url), self.text(depth + 1))
            }
            Event::Start(_) => {
                self.skip();
                self.as_typed(span)
            }
            Event::Text(_) => plain(&self.source[span]),
            _ => self.as_typed(span),
        };
        // Renderers escape by context, so a run of text must reach them whole.
        match (text.last_mut(), part) {
            (Some(Inline::Plain(last)), Inline::Plain(more)) => last.push_str(&more),
            (_, part) => text.push(part),
        }
    }

    fn skip(&mut self) {
        let mut open = 1;
        while let Some((event, _)) = self.events.next_if(|_| open > 0) {
            open += i64::from(matches!(event, Event::Start(_))) - i64::from(matches!(event, Event::End(_)));
        }
    }

    fn as_typed(&self, span: Range<usize>) -> Inline {
        plain(self.source[span].split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

impl<'a> Reader<'a> {
    /// The next event, unless it ends the current element.
    fn next_inside(&mut self) -> Option<(Event<'a>, Range<usize>)> {
        self.events.next().filter(|(event, _)| !matches!(event, Event::End(_)))
    }
}

/// Only addresses that cannot run anything. A relative one must look like one, as `table[i](x)` does not.
fn is_link(kind: LinkType, address: &str) -> bool {
    let address = address.to_ascii_lowercase();
    let relative = address.contains(['.', '/', '#']) && !address.contains([':', '\\']);
    let known = ["http://", "https://", "mailto:"].iter().any(|scheme| address.starts_with(scheme));
    kind != LinkType::Email && (known || relative)
}

/// Leaves no character that means something to Markdown, HTML or MediaWiki, but for `&`.
fn encode_address(address: &str) -> String {
    let safe = |byte: u8| byte.is_ascii_alphanumeric() || b"-._:/?#@!$&*+,;=%".contains(&byte);
    let encoded =
        address.bytes().map(|b| if safe(b) { char::from(b).to_string() } else { format!("%{b:02X}") });
    encoded.collect()
}
