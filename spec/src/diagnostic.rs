//! What `check` has to say about a spec.

pub(crate) mod allow;
mod code;
mod fix;
#[cfg(feature = "text")]
mod render;

pub use code::Code;
pub use fix::Fix;
#[cfg(feature = "text")]
pub use render::render;

use crate::source::Span;

/// One mistake or warning.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// Its kind, which also says whether it is an error.
    pub code: Code,
    /// One line that names the subject in its own words.
    pub message: String,
    /// What the user wrote.
    pub span: Span,
    /// Other places that matter, each with a label.
    pub related: Vec<(Span, String)>,
    /// What to write instead.
    pub hint: Option<String>,
    /// The same as edits, each of which is one way to mend it.
    pub fixes: Vec<Fix>,
}

impl Diagnostic {
    /// A diagnostic with no hint.
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), span, related: Vec::new(), hint: None, fixes: Vec::new() }
    }

    /// Adds what to write instead.
    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Adds a way to mend it.
    #[must_use]
    pub fn fix(mut self, fix: Fix) -> Self {
        self.fixes.push(fix);
        self
    }

    /// Offers the name that `written`, which stands in its span, may have been meant as.
    #[must_use]
    pub fn suggest(self, written: &str, meant: Option<&str>) -> Self {
        let Some(meant) = meant else { return self };
        self.hint(format!("did you mean `{meant}`?")).fix(Fix::Rename(written.to_owned(), meant.to_owned()))
    }

    /// Points at a second place.
    #[must_use]
    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    /// Whether it stops the spec from being used.
    pub fn is_error(&self) -> bool {
        self.code.as_str().starts_with('E')
    }
}

/// The candidate that `name` most likely misspells.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lower = name.to_lowercase();
    let allowed = (name.len() / 3).max(1);
    let scored = candidates.into_iter().map(|c| (strsim::osa_distance(&lower, &c.to_lowercase()), c));
    scored.filter(|&(distance, c)| distance <= allowed && c != name).min().map(|(_, candidate)| candidate)
}
