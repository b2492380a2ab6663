//! `// allow W003`, which silences one warning at one place.

use super::Diagnostic;
use crate::source::Sources;

/// The codes of a comment that starts with `allow` and a warning's code, given without its markers.
pub(crate) fn allowed_by(comment: &str) -> impl Iterator<Item = &str> {
    let is_code = |word: &&str| {
        word.len() == 4 && word.starts_with('W') && word[1..].bytes().all(|byte| byte.is_ascii_digit())
    };
    let rest = comment.trim_start().strip_prefix("allow").unwrap_or_default();
    rest.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take_while(is_code)
}

impl Diagnostic {
    /// Whether it is a warning that a comment allows: one on its statement's line, or among those right above.
    pub fn is_allowed(&self, sources: &Sources) -> bool {
        let Some((file, own)) = sources.line_of(self.span) else { return false };
        let line = |number: usize| file.text[file.line_range(number)].trim_start();
        let is_comment =
            |number: &usize| ["//", "/*", "#"].iter().any(|marker| line(*number).starts_with(marker));
        let first = (0..own).rev().take_while(is_comment).last().unwrap_or(own);
        let last = (own..).find(|number| !is_comment(number)).unwrap_or(own);
        let comments = (first..=last).flat_map(|number| line(number).split(['/', '*', '#']).skip(1));
        comments.flat_map(allowed_by).any(|code| code == self.code.as_str())
    }
}
