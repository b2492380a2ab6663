//! Nests the lines of a listing by their indentation and braces, and parts their code from their words.

use sniff_spec::source::Span;

use super::parts::Entry;

/// Deeper lines are not nested further, and so are refused.
const MOST_DEPTH: usize = 40;
/// A `{` counts as this much indentation.
const BRACE: usize = 10_000;

pub struct Node {
    /// Without comments, and without a `;` or `,` at its end.
    pub code: String,
    pub comment: String,
    pub defines: bool,
    pub span: Span,
    pub children: Vec<Node>,
}

impl Node {
    /// It and those under it, as a list in Markdown.
    pub fn outline(&self, depth: usize) -> String {
        let own = format!("{}- {} {}", "  ".repeat(depth), self.code, self.comment);
        self.children.iter().fold(own, |text, child| format!("{text}\n{}", child.outline(depth + 1)))
    }
}

pub fn nest(entries: &[Entry]) -> Vec<Node> {
    let mut flat: Vec<(usize, Node)> = Vec::new();
    let (mut braces, mut in_comment) = (0_usize, false);
    for entry in entries {
        let (code, comment) = without_comment(&entry.text, &mut in_comment);
        let first = flat.len();
        let node = |code: &str| Node {
            code: code.to_owned(),
            comment: String::new(),
            defines: entry.defines,
            span: entry.span,
            children: Vec::new(),
        };
        for piece in pieces(code) {
            match piece.trim().trim_end_matches([';', ',']).trim_end() {
                "{" => braces += 1,
                "}" => braces = braces.saturating_sub(1),
                "" => {}
                // Inside braces, only a header takes the lines that are indented under it.
                code => {
                    let code = code.strip_prefix("pub ").unwrap_or(code);
                    let above = flat.last().filter(|(depth, above)| {
                        braces > 0 && depth / BRACE == braces && !is_header(&above.code)
                    });
                    let depth = braces * BRACE + entry.depth.min(BRACE - 1);
                    flat.push((above.map_or(depth, |&(above, _)| above.min(depth)), node(code)));
                }
            }
        }
        if flat.len() == first && !comment.is_empty() {
            flat.push((usize::MAX, node("")));
        }
        flat[first..].last_mut().into_iter().for_each(|(_, last)| last.comment = comment.to_owned());
    }
    // A comment alone is as deep as the line after it.
    for at in (0..flat.len()).rev().filter(|&at| flat[at].0 == usize::MAX).collect::<Vec<_>>() {
        flat[at].0 = flat.get(at + 1).map_or(0, |(depth, _)| *depth);
    }
    children(&mut flat.into_iter().peekable(), None, 0)
}

/// Whether a line starts with a word of control.
pub fn is_header(code: &str) -> bool {
    regex!(r"^(?:(?i:if|else|elif|for|foreach|while|loop|repeat|switch|case)|match|within|through|bits)\b")
        .is_match(code)
}

fn children(
    flat: &mut std::iter::Peekable<impl Iterator<Item = (usize, Node)>>,
    outer: Option<usize>,
    levels: usize,
) -> Vec<Node> {
    let mut nodes = Vec::new();
    while let Some((depth, mut node)) = flat.next_if(|(depth, _)| Some(*depth) > outer) {
        if levels < MOST_DEPTH {
            node.children = children(flat, Some(depth), levels + 1);
        }
        nodes.push(node);
    }
    nodes
}

fn without_comment<'a>(line: &'a str, in_comment: &mut bool) -> (&'a str, &'a str) {
    let mark = regex!(r#""[^"]*"|(?P<mark>(?:^|[^:])//|/\*|(?:^|\s)(?:#|--|<-+|;)\s)"#)
        .captures_iter(line)
        .find_map(|found| found.name("mark"));
    let (code, comment) = match mark.filter(|_| !*in_comment) {
        Some(mark) if mark.as_str().ends_with("//") => (&line[..mark.end() - 2], &line[mark.end()..]),
        Some(mark) => (&line[..mark.start()], &line[mark.end()..]),
        None if *in_comment => ("", line),
        None => (line, ""),
    };
    *in_comment = (*in_comment || mark.is_some_and(|mark| mark.as_str() == "/*")) && !comment.contains("*/");
    // Code after a comment is left in one piece with it, for the checker to judge.
    let goes_on = comment.split_once("*/").is_some_and(|(_, after)| !after.trim().is_empty());
    if goes_on {
        (line, "")
    } else {
        (code, comment.trim_end_matches("*/").trim_start_matches(['*', '/', ' ']).trim())
    }
}

/// Cuts at braces and `;`, but not inside brackets or quotes.
fn pieces(code: &str) -> Vec<&str> {
    let (mut pieces, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0, false);
    for (at, c) in code.char_indices() {
        is_quoted ^= c == '"';
        depth += i32::from(!is_quoted && "([".contains(c)) - i32::from(!is_quoted && ")]".contains(c));
        // After `name: ` come words, in which those marks mean nothing.
        if code[..at].ends_with(": ") && !is_header(code[start..].trim_start()) && depth <= 0 {
            break;
        }
        if depth == 0 && !is_quoted && "{};".contains(c) {
            pieces.extend([&code[start..at], &code[at..=at]]);
            start = at + 1;
        }
    }
    pieces.push(&code[start..]);
    pieces
}
