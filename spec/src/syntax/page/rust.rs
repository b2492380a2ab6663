//! Rust sources: the comments that open with `/* spec`.

use std::ops::Range;

use super::{Draft, indent, lines, margin, unindented};
use crate::syntax::scan::{first_word, line_end};

pub(super) fn read(draft: &mut Draft) {
    let text = draft.text;
    let mut at = 0;
    // Literals and other comments are stepped over, since they may hold those characters too.
    while let Some(next) = text[at..].chars().next() {
        let rest = &text[at..];
        let word = first_word(rest);
        at += match next {
            '/' if rest.starts_with("//") => line_end(rest, 0),
            '/' if rest.starts_with("/*") => {
                let end = comment_end(rest);
                comment(draft, at + 2..at + end.unwrap_or(rest.len()));
                end.map_or(rest.len(), |end| end + 2)
            }
            '"' => quoted_length(rest, '"'),
            // A lifetime has no closing quote.
            '\'' if rest.starts_with("'\\") || rest.chars().nth(2) == Some('\'') => quoted_length(rest, '\''),
            _ if matches!(word, "r" | "br" | "cr") => word.len() + raw_length(&rest[word.len()..]),
            _ => word.len().max(next.len_utf8()),
        };
    }
}

fn comment(draft: &mut Draft, inside: Range<usize>) {
    let text = draft.text;
    let start = text[inside.clone()].trim_start_matches([' ', '\t']);
    if first_word(start) != "spec" {
        return;
    }
    let spec = start["spec".len()..].trim_start_matches([':', ' ', '\t']);
    let mut lines: Vec<_> = lines(text, inside.end - spec.len()..inside.end).collect();
    let later = &mut lines[1..];
    if later.iter().map(|line| text[line.clone()].trim()).all(|line| line.is_empty() || line.starts_with('*'))
    {
        for line in &mut *later {
            line.start = line.end.min(line.start + indent(&text[line.clone()]).len() + 1);
        }
    }
    let margin = margin(later.iter().map(|line| &text[line.clone()]));
    later.iter_mut().for_each(|line| *line = unindented(text, line, margin));
    draft.block(lines);
}

/// Where the `*/` of the comment that starts `text` is. Rust's comments nest.
fn comment_end(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        match text.as_bytes().get(at..at + 2)? {
            b"*/" if depth == 1 => return Some(at),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            b"/*" => (depth, at) = (depth + 1, at + 2),
            _ => at += 1,
        }
    }
}

fn quoted_length(text: &str, quote: char) -> usize {
    let mut escaped = false;
    let closer = text.char_indices().skip(1).find(|&(_, c)| {
        let closes = c == quote && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    });
    closer.map_or(text.len(), |(at, _)| at + 1)
}

/// The length of the `#"..."#` of a raw string, or 0 if there is none.
fn raw_length(text: &str) -> usize {
    let hashes = &text[..text.len() - text.trim_start_matches('#').len()];
    let Some(inside) = text[hashes.len()..].strip_prefix('"') else { return 0 };
    inside.find(&format!("\"{hashes}")).map_or(text.len(), |length| length + 2 * (hashes.len() + 1))
}
