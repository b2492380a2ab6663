//! Markdown: the fenced `sniff` blocks, also inside lists and quotes.
//!
//! Only the structure of lines matters here, so macros need not build a whole Markdown parser.

use std::ops::Range;

use super::{Draft, fenced, indent, lines, unindented};
use crate::syntax::split::width;

/// What a line is inside of.
#[derive(Clone, Copy)]
enum Container {
    Quote,
    /// An item of a list, whose text is indented by so many columns.
    Item(usize),
}

struct Fence<'a> {
    marks: &'a str,
    indent: usize,
    is_spec: bool,
    start: usize,
    lines: Vec<Range<usize>>,
}

struct Reader<'a, 'd> {
    draft: &'d mut Draft<'a>,
    containers: Vec<Container>,
    fence: Option<Fence<'a>>,
    paragraph: Option<Range<usize>>,
    /// What ends the HTML comment or the front matter that hides the current line.
    hidden_until: Option<&'static str>,
}

pub(super) fn read(draft: &mut Draft) {
    let text = draft.text;
    let mut all = lines(text, 0..text.len());
    let has_front_matter = text.starts_with("---\n") && text[3..].contains("\n---");
    let hidden_until = has_front_matter.then(|| all.next()).map(|_| "---");
    let mut reader = Reader { draft, containers: Vec::new(), fence: None, paragraph: None, hidden_until };
    all.for_each(|line| reader.line(line));
    reader.end_fence();
    reader.end_paragraph();
}

impl Reader<'_, '_> {
    fn line(&mut self, whole: Range<usize>) {
        let text = self.draft.text;
        if let Some(end) = self.hidden_until {
            self.hidden_until = Some(end).filter(|end| !text[whole].contains(end));
            return;
        }
        let mut line = whole.clone();
        let open = self.containers.iter().take_while(|&&container| enter(text, &mut line, container)).count();
        if open < self.containers.len() {
            self.containers.truncate(open);
            self.end_fence();
        }
        if let Some(fence) = &mut self.fence {
            let (rest, mark) = (&text[line.clone()], fence.marks.as_bytes()[0]);
            let closes = rest.trim().starts_with(fence.marks) && rest.trim().bytes().all(|byte| byte == mark);
            if closes && width(indent(rest)) < 4 {
                return self.end_fence();
            }
            return fence.lines.push(unindented(text, &line, fence.indent));
        }
        while let Some((container, length)) = opened(&text[line.clone()]) {
            self.containers.push(container);
            line.start += length;
        }
        self.leaf(whole, &text[line]);
    }

    /// `rest` is the line without the marks of its containers.
    fn leaf(&mut self, whole: Range<usize>, rest: &str) {
        let text = self.draft.text;
        let (depth, words) = (indent(rest), rest.trim());
        let is_all = |mark: u8| words.bytes().all(|byte| byte == mark);
        let title = words.trim_start_matches('#');
        if words.is_empty() {
            self.end_paragraph();
        } else if width(depth) >= 4 {
            self.paragraph.get_or_insert(whole.clone()).end = whole.end;
        } else if let Some((marks, info)) =
            fence_start(&text[whole.end - rest.len() + depth.len()..whole.end])
        {
            self.end_paragraph();
            let language = info.split([' ', '\t', ',']).next().unwrap_or_default();
            let is_spec = language.eq_ignore_ascii_case("sniff");
            self.fence =
                Some(Fence { marks, indent: depth.len(), is_spec, start: whole.start, lines: Vec::new() });
        } else if words.starts_with("<!--") {
            self.end_paragraph();
            self.hidden_until = Some("-->").filter(|end| !words.contains(end));
        } else if title.len() < words.len() && title.starts_with([' ', '\t']) {
            self.end_paragraph();
            self.draft.prose(whole.start, title.trim_end_matches('#').trim(), true);
        } else if is_all(b'=') || is_all(b'-') {
            if let Some(title) = self.paragraph.take() {
                self.draft.prose(title.start, text[title].trim(), true);
            }
        } else {
            self.paragraph.get_or_insert(whole.clone()).end = whole.end;
        }
    }

    fn end_paragraph(&mut self) {
        let Some(paragraph) = self.paragraph.take() else { return };
        let words = &self.draft.text[paragraph.clone()];
        // A comment has no tables, so one keeps its lines instead.
        let is_table = words.lines().all(|line| line.trim_start().starts_with('|'));
        self.draft.prose(paragraph.start, &if is_table { fenced(words) } else { words.to_owned() }, false);
    }

    fn end_fence(&mut self) {
        match self.fence.take() {
            Some(fence) if fence.is_spec => self.draft.block(fence.lines),
            Some(fence) => {
                let lines: Vec<_> = fence.lines.into_iter().map(|line| &self.draft.text[line]).collect();
                self.draft.prose(fence.start, &fenced(&lines.join("\n")), false);
            }
            None => {}
        }
    }
}

/// Moves past what keeps a line in its container, if it has that.
fn enter(text: &str, line: &mut Range<usize>, container: Container) -> bool {
    let rest = &text[line.clone()];
    let length = match (container, opened(rest)) {
        (Container::Quote, Some((Container::Quote, length))) => Some(length),
        (Container::Quote, _) => None,
        (Container::Item(columns), _) => (0..=indent(rest).len())
            .find(|&length| width(&rest[..length]) >= columns)
            .or(rest.trim().is_empty().then_some(rest.len())),
    };
    line.start += length.unwrap_or(0);
    length.is_some()
}

/// The container that starts here, and the length of its mark.
fn opened(line: &str) -> Option<(Container, usize)> {
    let depth = Some(indent(line)).filter(|depth| width(depth) < 4)?.len();
    let rest = &line[depth..];
    if rest.starts_with('>') {
        return Some((Container::Quote, depth + 1 + usize::from(rest.starts_with("> "))));
    }
    let numbered = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = if numbered.len() < rest.len() { &['.', ')'] } else { &['-', '*', '+'] };
    let after = numbered.strip_prefix(marks)?;
    let gap = Some(indent(after).len()).filter(|&gap| gap > 0)?;
    let length = line.len() - after.len() + if gap > 4 { 1 } else { gap };
    Some((Container::Item(width(&line[..length])), length))
}

/// The marks that open a fenced block, and what follows them.
fn fence_start(line: &str) -> Option<(&str, &str)> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (marks, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !(mark == '`' && info.contains('`'))).then_some((marks, info.trim()))
}
