//! Gives each comment and remark to the piece that it documents.

use super::grammar::{Role, Rule};
use super::page::Prose;
use super::split::{Comment, Opener, Piece, PieceKind, width};
use crate::diagnostic::allow::allowed_by;

/// Fills in the pieces' docs, and returns the file's. `as_markdown` converts the words of a comment.
pub(super) fn attach(
    pieces: &mut [Piece],
    comments: &mut [Comment],
    text: &str,
    as_markdown: fn(&str) -> String,
) -> String {
    let owners = line_owners(pieces);
    let mut file_doc = String::new();
    // The piece that follows the last comment, and the first such piece that is not a `}`.
    let (mut next, mut following) = (0, 0);
    let mut previous_end = 0;
    let mut previous_target = None;
    for comment in comments {
        while pieces.get(next).is_some_and(|piece| (piece.span.start as usize) < comment.range.start) {
            next += 1;
        }
        following = following.max(next);
        while pieces.get(following).is_some_and(|piece| piece.kind == PieceKind::Close) {
            following += 1;
        }
        let gap = &text[previous_end..comment.range.start];
        let new_paragraph = gap.trim().is_empty() && gap.matches('\n').count() > 1;
        previous_end = comment.range.end;
        let raw = &text[comment.range.clone()];
        if allowed_by(&without_markers(raw)).next().is_some() {
            continue;
        }
        let words = as_markdown(&without_markers(raw));
        if raw.starts_with("//!") {
            append(&mut file_doc, &words, new_paragraph);
            continue;
        }
        let above = next.checked_sub(1);
        let target = match (comment.indent, above) {
            (None, Some(above)) => owners[above],
            (Some(indent), Some(above))
                if previous_target != Some(following) && hangs_under(indent, &pieces[above..]) =>
            {
                (pieces[above].commented_block, comment.hangs) = (true, true);
                owners[above]
            }
            _ => following,
        };
        previous_target = Some(target);
        if let Some(piece) = pieces.get_mut(target) {
            append(&mut piece.doc, &words, new_paragraph);
        }
    }
    file_doc
}

/// Puts a page's prose before the comments of the pieces that follow it, and around those of the file.
pub(super) fn attach_prose(pieces: &mut [Piece], prose: &[Prose], code: &str, file_doc: &mut String) {
    let takes_doc = |piece: &Piece| {
        piece.kind != PieceKind::Close
            && !matches!(piece.rule(), Some(Rule::format_line | Rule::endian_line | Rule::import_line))
    };
    let (introduction, mut rest) = prose.split_at(introduction_length(pieces, prose, takes_doc));
    for piece in pieces.iter_mut().filter(|piece| takes_doc(piece)) {
        let own;
        (own, rest) = rest.split_at(rest.partition_point(|prose| prose.at <= piece.span.start as usize));
        let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let name = letters(&code[piece.span.range()]);
        let own = own.iter().filter(|prose| !prose.is_heading || letters(&prose.text) != name);
        piece.doc = paragraphs(own.map(|prose| &prose.text).chain([&piece.doc]));
    }
    let before = introduction.iter().map(|prose| &prose.text);
    *file_doc = paragraphs(before.chain([&*file_doc]).chain(rest.iter().map(|prose| &prose.text)));
}

/// How much of the prose is about the whole file: all up to the heading of the first block, or else
/// all before a first block that declares nothing.
fn introduction_length(pieces: &[Piece], prose: &[Prose], takes_doc: fn(&Piece) -> bool) -> usize {
    let Some(first) = pieces.first() else { return prose.len() };
    let before = &prose[..prose.partition_point(|prose| prose.at < first.span.start as usize)];
    let declares = first.keyword.map_or(first.opener.is_some(), |keyword| keyword.role == Role::Declaration);
    match before.iter().rposition(|prose| prose.is_heading) {
        Some(heading @ 1..) => heading,
        title if declares && takes_doc(first) => usize::from(title.is_some()),
        _ => before.len(),
    }
}

fn paragraphs<'a>(texts: impl Iterator<Item = &'a String>) -> String {
    texts.filter(|text| !text.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n\n")
}

/// Who gets a comment that follows each piece: itself, or for a `}`, the header of its block.
fn line_owners(pieces: &[Piece]) -> Vec<usize> {
    let mut open = Vec::new();
    let mut line_start = 0;
    let owner = |(index, piece): (usize, &Piece)| {
        if piece.starts_line {
            line_start = index;
        }
        if matches!(piece.opener, Some(Opener::Brace(_))) {
            open.push(index);
        }
        let header = if piece.kind == PieceKind::Close { open.pop() } else { None };
        // A note after a long block, such as `} // end`, describes nothing.
        header.filter(|&header| header >= line_start).unwrap_or(index)
    };
    pieces.iter().enumerate().map(owner).collect()
}

/// Whether a comment on a line of its own belongs to the first of `pieces`, which is above it.
fn hangs_under(indent: &str, pieces: &[Piece]) -> bool {
    let deeper_than = |piece: &Piece| width(indent) > width(piece.indent);
    match pieces {
        [above, ..] if above.opener.is_none() => deeper_than(above),
        // Under a header, it describes the block's first statement if there is one.
        [header, below, ..] => {
            let is_empty = below.kind == PieceKind::Close || width(below.indent) <= width(header.indent);
            deeper_than(header) && is_empty
        }
        _ => true,
    }
}

fn append(doc: &mut String, text: &str, new_paragraph: bool) {
    if !doc.is_empty() {
        doc.push_str(if new_paragraph { "\n\n" } else { "\n" });
    }
    doc.push_str(text);
}

fn without_markers(raw: &str) -> String {
    if let Some(line) = raw.strip_prefix("//") {
        let line = line.strip_prefix('!').unwrap_or_else(|| line.trim_start_matches('/'));
        return line.strip_prefix(' ').unwrap_or(line).trim_end().to_owned();
    }
    let inner = match raw.strip_prefix("/*") {
        Some(block) => block[..block.len() - 2].trim_matches('*'),
        None => &raw[1..raw.len() - 1],
    };
    let mut lines: Vec<&str> = inner.lines().map(str::trim).collect();
    if lines.iter().skip(1).all(|line| line.is_empty() || line.starts_with('*')) {
        lines.iter_mut().skip(1).for_each(|line| *line = line.trim_start_matches('*').trim_start());
    }
    lines.join("\n").trim().to_owned()
}
