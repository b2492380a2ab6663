//! The reference document of a spec.
//!
//! `outline` turns the IR into one `model::Document`, which the three renderers only spell out.

mod catalog;
mod comment;
mod condition;
mod describe;
mod layout;
mod model;
mod outline;
mod part;
mod private;
mod render;
mod sample;
mod versions;

#[doc(hidden)]
pub use sample::{Sample, SampleField};
use sniff_spec::ir::Spec;

/// The reference document as Markdown.
pub fn markdown(spec: &Spec) -> String {
    document(spec, Format::Markdown, None)
}

/// What a document is written in.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Markdown with GitHub's tables.
    Markdown,
    /// One self-contained page.
    Html,
    /// MediaWiki text.
    Wiki,
}

/// The reference document, with a worked example if there is a sample.
#[doc(hidden)]
pub fn document(spec: &Spec, format: Format, sample: Option<&Sample>) -> String {
    let document = outline::build(spec, sample);
    match format {
        Format::Markdown => render::markdown::render(&document),
        Format::Html => render::html::render(&document),
        Format::Wiki => render::wiki::render(&document),
    }
}
