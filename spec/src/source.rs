//! Spec texts, and places in them.

use std::ops::Range;
use std::path::PathBuf;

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
    /// The text that spans point into.
    pub text: String,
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
        let (before, _) = self.split_at(span);
        (before.matches('\n').count() + 1, before.chars().rev().take_while(|&c| c != '\n').count() + 1)
    }

    /// The line where `span` starts, without its line break.
    pub fn line(&self, span: Span) -> &str {
        let (before, text) = self.split_at(span);
        text[before.rfind('\n').map_or(0, |at| at + 1)..].lines().next().unwrap_or_default()
    }

    /// What `span` covers.
    pub fn text(&self, span: Span) -> &str {
        self.split_at(span).1.get(span.range()).unwrap_or_default()
    }

    /// The text before `span` and the whole of its file. Both are empty if it points at no text.
    fn split_at(&self, span: Span) -> (&str, &str) {
        let text = self.files.get(span.file as usize).map_or("", |file| &file.text);
        text.get(..span.start as usize).map_or(("", ""), |before| (before, text))
    }
}
