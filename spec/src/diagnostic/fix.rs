//! Hints that an editor can apply.

use std::ops::Range;

use crate::source::{Source, Span};

/// One way to mend a diagnostic, told from its span.
#[derive(Clone, Debug, PartialEq)]
pub enum Fix {
    /// The last word, up to the end of the span on its line, that is the first text becomes the second.
    Rename(String, String),
    /// The span becomes this.
    Replace(String),
    /// This follows the span.
    Append(String),
    /// This line goes at the top of the spec.
    Declare(String),
}

impl Fix {
    /// The bytes to replace and their new text, for a diagnostic at `span` of a file whose first statement or
    /// declaration is at the byte `top`.
    pub fn edit(&self, span: Span, source: &Source, top: usize) -> Option<(Range<usize>, String)> {
        let Range { start, end } = span.range();
        Some(match self {
            Self::Rename(written, meant) => {
                let start = source.line_range(source.line_at(start)).start;
                let text = source.text.get(start..end)?;
                let is_letter = |c: char| c.is_alphanumeric() || c == '_';
                let is_word = |at: &usize| {
                    !text[..*at].ends_with(is_letter) && !text[at + written.len()..].starts_with(is_letter)
                };
                let at = start + text.rmatch_indices(written).map(|(at, _)| at).find(is_word)?;
                (at..at + written.len(), meant.clone())
            }
            Self::Replace(text) => (start..end, text.clone()),
            Self::Append(text) => (end..end, text.clone()),
            Self::Declare(text) => {
                // It goes above the comments of what was first, at the margin that the page gives the spec.
                let line = |number: usize| &source.text[source.line_range(number)];
                let is_comment = |number: &usize| {
                    line(*number).trim_start().starts_with("//") && !line(*number).contains("//!")
                };
                let own = source.line_at(top);
                let first = (0..own).rev().take_while(is_comment).last().unwrap_or(own);
                let (at, margin) =
                    (source.line_range(first).start, line(own).len() - line(own).trim_start().len());
                (at..at, format!("{}{text}\n", &line(own)[..margin]))
            }
        })
    }

    /// What an editor's menu says.
    pub fn title(&self) -> String {
        match self {
            Self::Rename(_, text) | Self::Replace(text) => format!("Change to `{text}`"),
            Self::Append(text) | Self::Declare(text) => format!("Add `{}`", text.trim()),
        }
    }
}
