//! Spec texts, and places in them.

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
