//! Cuts wiki text into its blocks.

use std::ops::Range;

use crate::syntax::page::lines;
use crate::syntax::scan::{first_word, line_end};

/// A heading, a paragraph or the like.
#[derive(Clone, Debug)]
pub struct Block<'a> {
    /// What it is.
    pub kind: BlockKind<'a>,
    /// Its lines, without the marks that make it what it is. There is at least one.
    pub lines: Vec<Range<usize>>,
}

/// What a [`Block`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind<'a> {
    /// A heading of this level.
    Heading(usize),
    /// Running text.
    Paragraph,
    /// An item of a list, at this depth from 1.
    Item(usize),
    /// Lines that start with a space, in which markup counts.
    Spaced,
    /// What is in a `<pre>`.
    Pre,
    /// What is in a `<syntaxhighlight>` or a `<source>`, with its language.
    Code(&'a str),
    /// A table, from `{|` to `|}`.
    Table,
}

impl Block<'_> {
    /// From the start of its first line to the end of its last.
    pub fn range(&self) -> Range<usize> {
        self.lines[0].start..self.lines[self.lines.len() - 1].end
    }
}

/// The blocks of `text`, whose lines end in `\n`.
pub fn blocks(text: &str) -> Vec<Block<'_>> {
    let lower = text.to_ascii_lowercase();
    let mut blocks: Vec<Block> = Vec::new();
    let mut at = 0;
    while at < text.len() {
        let line = at..line_end(text, at);
        let starts_line = at == 0 || text[..at].ends_with('\n');
        if text[line.clone()].trim_start_matches([' ', '\t', ':']).starts_with("{|") {
            at = table_end(text, at);
            blocks.push(Block { kind: BlockKind::Table, lines: lines(text, line.start..at).collect() });
            continue;
        }
        let element = element(text, &lower, line.clone());
        let before = at..element.as_ref().map_or(line.end, |element| element.whole.start);
        let is_empty = text[before.clone()].trim().is_empty();
        let (kind, words) = if starts_line { classify(text, before) } else { (BlockKind::Paragraph, before) };
        let follows = |last: &Block| last.kind == kind && last.range().end + 1 == at;
        match blocks.last_mut() {
            _ if is_empty => {}
            Some(last) if matches!(kind, BlockKind::Spaced | BlockKind::Paragraph) && follows(last) => {
                last.lines.push(words);
            }
            _ => blocks.push(Block { kind, lines: vec![words] }),
        }
        at = element.as_ref().map_or(line.end + 1, |element| element.whole.end);
        blocks.extend(element.and_then(|element| element.block));
    }
    blocks
}

/// What a line is, and where its words are.
fn classify(text: &str, line: Range<usize>) -> (BlockKind<'static>, Range<usize>) {
    let whole = text[line.clone()].trim_end();
    let marks = |of: &[char]| whole.len() - whole.trim_start_matches(of).len();
    let (kind, words) = match whole.bytes().next() {
        Some(b' ' | b'\t') => {
            return (BlockKind::Spaced, line.start + usize::from(whole.starts_with(' '))..line.end);
        }
        Some(b'=') if whole.ends_with('=') => (BlockKind::Heading(marks(&['='])), &['='][..]),
        Some(b'*' | b'#') => (BlockKind::Item(marks(&['*', '#', ':'])), &['*', '#', ':'][..]),
        _ => (BlockKind::Paragraph, &[':', ';'][..]),
    };
    let rest = whole.trim_start_matches(words).trim_start();
    let kept =
        if matches!(kind, BlockKind::Heading(_)) { rest.trim_end_matches('=').trim_end() } else { rest };
    let start = line.start + whole.len() - rest.len();
    (kind, start..if kind == BlockKind::Paragraph { line.end } else { start + kept.len() })
}

/// A tag or a comment that may run over many lines.
struct Element<'a> {
    whole: Range<usize>,
    /// A comment has none.
    block: Option<Block<'a>>,
}

/// The first such element that starts in `line`. `lower` is the text in lower case.
fn element<'a>(text: &'a str, lower: &str, line: Range<usize>) -> Option<Element<'a>> {
    let find =
        |from: usize, wanted: &str| lower[from..].find(wanted).map_or(text.len(), |length| from + length);
    let after = |from: usize, wanted: &str| text.len().min(find(from, wanted) + wanted.len());
    let mut at = line.start;
    while let Some(start) = lower.get(at..line.end)?.find('<').map(|length| at + length) {
        let tag = first_word(&lower[start + 1..]);
        at = start + 1;
        if lower[start..].starts_with("<!--") {
            at = after(start, "-->");
            if at > line.end || start == line.start {
                return Some(Element { whole: start..at, block: None });
            }
        } else if lower[start..].starts_with("<nowiki>") {
            at = after(start, "</nowiki>");
        } else if matches!(tag, "pre" | "syntaxhighlight" | "source") {
            let inside = after(start, ">");
            let end = find(inside, &format!("</{tag}"));
            let language =
                text[start..inside].split_once("lang=").map(|(_, value)| value.trim_matches(['"', '\'']));
            let kind =
                if tag == "pre" { BlockKind::Pre } else { BlockKind::Code(language.map_or("", first_word)) };
            let block = Block { kind, lines: lines(text, inside..end).collect() };
            return Some(Element { whole: start..after(end, ">"), block: Some(block) });
        }
    }
    None
}

/// The end of the table whose first line starts at `start`. Tables nest.
fn table_end(text: &str, start: usize) -> usize {
    let mut depth = 0_usize;
    let closes = |line: &Range<usize>| {
        let line = text[line.clone()].trim_start_matches([' ', '\t', ':']);
        depth = depth + usize::from(line.starts_with("{|")) - usize::from(line.starts_with("|}"));
        depth == 0
    };
    lines(text, start..text.len()).find(closes).map_or(text.len(), |line| line.end)
}
