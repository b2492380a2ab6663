//! Spec texts, and places in them.

use std::ops::Range;
use std::path::{Path, PathBuf};

/// A range of bytes in one of the [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The index of the file.
    pub file: u32,
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

impl Span {
    /// The bytes `range` of a file, which is smaller than 4 GiB.
    pub fn new(file: u32, range: Range<usize>) -> Span {
        Span { file, start: range.start as u32, end: range.end as u32 }
    }

    /// Its bytes in its file's text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }
}

/// One file of a spec.
#[derive(Clone, Debug)]
pub struct Source {
    /// Where it was found, as messages show it.
    pub path: PathBuf,
    /// The text that spans point into: without a byte-order mark, and with `\n` for every line break.
    pub text: String,
    /// Where each line starts.
    lines: Vec<usize>,
}

/// A place as editors count it. It is the same whatever line breaks the file has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line, from 0.
    pub line: u32,
    /// The UTF-16 code units before it on its line.
    pub column: u32,
}

impl Source {
    /// A file as it was saved.
    pub fn new(path: &Path, saved: &str) -> Self {
        let text = saved.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
        let lines = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { path: path.to_owned(), text, lines }
    }

    /// The line, from 0, that the byte at `offset` is on.
    pub fn line_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|&start| start <= offset) - 1
    }

    /// The bytes of a line, without its line break. One past the last is empty.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start = self.lines.get(line).copied().unwrap_or(self.text.len());
        start..self.lines.get(line + 1).map_or(self.text.len(), |next| next - 1)
    }

    /// The position of the byte at `offset`.
    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_at(offset);
        let range = self.line_range(line);
        let before = self.text[range.clone()].char_indices().take_while(|(at, _)| range.start + at < offset);
        Position { line: line as u32, column: before.map(|(_, c)| c.len_utf16() as u32).sum() }
    }

    /// The byte at a position, or at the end of its line or of the file if it lies beyond that.
    pub fn offset(&self, position: Position) -> usize {
        let (range, mut column) = (self.line_range(position.line as usize), 0);
        let found = self.text[range.clone()].char_indices().find(|(_, c)| {
            column += c.len_utf16();
            column > position.column as usize
        });
        found.map_or(range.end, |(at, _)| range.start + at)
    }
}

/// A spec's own file, then every file that it imports.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// The files, indexed by [`Span::file`].
    pub files: Vec<Source>,
}

impl Sources {
    /// The line and the column, in characters, where `span` starts. Both count from 1.
    pub fn line_column(&self, span: Span) -> (usize, usize) {
        let Some((file, line)) = self.line_of(span) else { return (1, 1) };
        (line + 1, file.text[file.line_range(line).start..span.start as usize].chars().count() + 1)
    }

    /// The line where `span` starts, without its line break.
    pub fn line(&self, span: Span) -> &str {
        self.line_of(span).map_or("", |(file, line)| &file.text[file.line_range(line)])
    }

    /// What `span` covers.
    pub fn text(&self, span: Span) -> &str {
        self.files.get(span.file as usize).and_then(|file| file.text.get(span.range())).unwrap_or_default()
    }

    /// The file and the line where `span` starts, unless it points at no text.
    pub fn line_of(&self, span: Span) -> Option<(&Source, usize)> {
        let (file, start) = (self.files.get(span.file as usize)?, span.start as usize);
        file.text.is_char_boundary(start).then(|| (file, file.line_at(start)))
    }
}
