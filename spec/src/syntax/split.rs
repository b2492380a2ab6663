//! Cuts a file into flat pieces: statements, headers and closing braces.

use std::collections::HashMap;
use std::ops::Range;

use super::grammar::{self, Keyword, Rule};
use super::page::BLANK;
use super::scan::{self, Scan};
use super::{c_habits, mistake};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

/// A statement, a header or a `}`.
pub(super) struct Piece<'a> {
    pub kind: PieceKind,
    pub span: Span,
    pub keyword: Option<&'static Keyword>,
    /// The white space that starts its line.
    pub indent: &'a str,
    pub starts_line: bool,
    pub opener: Option<Opener>,
    pub doc: String,
    /// Whether a comment is indented under it, in place of a block.
    pub commented_block: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PieceKind {
    Text,
    /// Text whose mistake is already reported.
    Broken,
    Close,
}

/// What opens a header's block.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opener {
    Colon,
    Brace(Span),
}

/// A comment or a remark, with its markers.
pub(super) struct Comment<'a> {
    pub range: Range<usize>,
    /// The white space before it, if no piece is before it on its line.
    pub indent: Option<&'a str>,
    /// Whether it stands on a line of its own, and still documents the piece above.
    pub hangs: bool,
}

pub(super) struct Split<'a> {
    pub text: &'a str,
    pub pieces: Vec<Piece<'a>>,
    pub comments: Vec<Comment<'a>>,
    /// The text, with comments and remarks blanked out.
    pub code: String,
}

/// The columns that white space takes, where only a likely reading is needed.
pub(super) fn width(indent: &str) -> usize {
    indent.bytes().map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
}

pub(super) fn split<'a>(file: u32, text: &'a str, diagnostics: &mut Vec<Diagnostic>) -> Split<'a> {
    let mut splitter = Splitter {
        file,
        text,
        parentheses: scan::match_parentheses(text),
        at: 0,
        indent: "",
        starts_line: true,
        pieces: Vec::new(),
        comments: Vec::new(),
        diagnostics,
    };
    splitter.start_line(0);
    while let Some(&next) = text.as_bytes().get(splitter.at) {
        splitter.step(next);
    }
    let Splitter { mut pieces, comments, .. } = splitter;
    // Where a type is called `const`, `const x = 1` is a computed field.
    let names_it = |piece: &Piece| {
        text[piece.span.range()].split_whitespace().nth(1).map(scan::first_word) == Some("const")
    };
    if pieces
        .iter()
        .any(|piece| matches!(piece.rule(), Some(Rule::alias_line | Rule::enum_line)) && names_it(piece))
    {
        pieces.iter_mut().for_each(|piece| _ = piece.keyword.take_if(|word| word.rule == Rule::const_line));
    }
    let mut code = String::with_capacity(text.len());
    for Comment { range, .. } in &comments {
        code.push_str(&text[code.len()..range.start]);
        code.extend(std::iter::repeat_n(' ', range.len()));
    }
    code.push_str(&text[code.len()..]);
    Split { text, pieces, comments, code: code.replace(BLANK, " ") }
}

struct Splitter<'a, 'd> {
    file: u32,
    text: &'a str,
    parentheses: HashMap<usize, usize>,
    at: usize,
    indent: &'a str,
    starts_line: bool,
    pieces: Vec<Piece<'a>>,
    comments: Vec<Comment<'a>>,
    diagnostics: &'d mut Vec<Diagnostic>,
}

impl Splitter<'_, '_> {
    fn step(&mut self, next: u8) {
        let rest = &self.text[self.at..];
        if rest.starts_with("//") || rest.starts_with("/*") {
            return self.comment();
        }
        if self.starts_line && mistake::is_markup(rest) {
            let line = self.at..scan::line_end(self.text, self.at);
            let span = Span::new(self.file, line.clone());
            self.diagnostics.push(mistake::markup(&self.text[line.clone()], span));
            return self.push(PieceKind::Broken, line);
        }
        match next {
            b'\n' => self.start_line(self.at + 1),
            b' ' | b'\t' | b';' => self.at += 1,
            _ if char::from(next) == BLANK => self.at += 1,
            b'}' => self.push(PieceKind::Close, self.at..self.at + 1),
            b'{' => self.open(Opener::Brace(Span::new(self.file, self.at..self.at + 1))),
            b':' => self.open(Opener::Colon),
            _ => self.statement(),
        }
    }

    fn start_line(&mut self, start: usize) {
        let rest = self.text[start..].trim_start_matches(BLANK);
        self.indent = &rest[..rest.len() - rest.trim_start_matches([' ', '\t']).len()];
        self.at = self.text.len() - rest.len() + self.indent.len();
        self.starts_line = true;
    }

    fn push(&mut self, kind: PieceKind, range: Range<usize>) {
        self.at = range.end;
        self.pieces.push(Piece {
            kind,
            keyword: grammar::keyword(&self.text[range.clone()]),
            span: Span::new(self.file, range),
            indent: self.indent,
            starts_line: std::mem::take(&mut self.starts_line),
            opener: None,
            doc: String::new(),
            commented_block: false,
        });
    }

    fn comment(&mut self) {
        let start = self.at;
        let Some(end) = scan::comment_end(self.text, start) else {
            let span = Span::new(self.file, start..start + 2);
            let mistake = Diagnostic::new(Code::Unclosed, span, "this comment is never closed");
            self.diagnostics.push(mistake.hint("add the closing `*/`"));
            self.at = self.text.len();
            return;
        };
        self.comments.push(Comment {
            range: start..end,
            indent: self.starts_line.then_some(self.indent),
            hangs: false,
        });
        // What follows a comment of several lines starts a line, as deep as the comment's first.
        self.starts_line |= self.text[start..end].contains('\n');
        self.at = end;
    }

    /// Gives the last piece its block. A `{` may stand on the next line, or after a `:`.
    fn open(&mut self, opener: Opener) {
        let start = self.at;
        let takes_it = |header: &Piece| match opener {
            Opener::Colon => header.opener.is_none() && !self.starts_line,
            Opener::Brace(_) => !matches!(header.opener, Some(Opener::Brace(_))),
        };
        if !self.pieces.last().is_some_and(|last| last.kind != PieceKind::Close && takes_it(last)) {
            let message = format!("this `{}` has no header before it", &self.text[start..=start]);
            let mistake = Diagnostic::new(Code::Syntax, Span::new(self.file, start..start + 1), message);
            self.diagnostics.push(mistake.hint("a block follows a record's name, or a header such as `if`"));
            self.push(PieceKind::Broken, start..start + 1);
        }
        if let Some(header) = self.pieces.last_mut() {
            header.opener = Some(opener);
        }
        self.at = start + 1;
        self.starts_line = false;
    }

    fn statement(&mut self) {
        let start = self.at;
        let mut scan = Scan::new(self.file, self.text, &self.parentheses, start);
        let result = scan.run();
        let Scan { at, end, notes, .. } = scan;
        let remark = notes.iter().find(|note| self.text[note.start..].starts_with('('));
        let result = result.and_then(|()| match remark {
            Some(remark) if self.text[at..].starts_with([':', '{']) => {
                Err(scan::remark_too_early(Span::new(self.file, remark.clone())))
            }
            _ => Ok(()),
        });
        match result {
            Ok(()) => {
                self.comments.extend(notes.into_iter().map(|range| Comment {
                    range,
                    indent: None,
                    hangs: false,
                }));
                self.push(PieceKind::Text, start..end);
                self.at = at;
            }
            // The comment that is never closed ends the file, and is the mistake to report.
            Err(_) if self.text[at..].starts_with("/*") && scan::comment_end(self.text, at).is_none() => {
                self.push(PieceKind::Broken, start..at);
            }
            Err(mistake) => self.skip_line(mistake),
        }
    }

    /// Gives up on the rest of the mistake's line, but for braces that other lines depend on.
    fn skip_line(&mut self, mistake: Diagnostic) {
        let start = self.at;
        let end = scan::line_end(self.text, mistake.span.start as usize);
        let line = &self.text[start..end];
        let whole = Span::new(self.file, start..end);
        let is_c = |form| Diagnostic::new(Code::Syntax, whole, "this line is C, not a statement").hint(form);
        let better = c_habits::sniff_form(line).map(is_c).or_else(|| mistake::prose(line, whole));
        self.diagnostics.push(better.unwrap_or(mistake));
        let code = line.split("//").next().unwrap_or(line).trim_end();
        let unbalanced = code.matches('{').count() != code.matches('}').count();
        let kept = if unbalanced && code.ends_with(['{', '}']) { start + code.len() - 1 } else { end };
        self.push(PieceKind::Broken, start..kept);
    }
}
