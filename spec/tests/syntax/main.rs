//! The `.sniff` front end: texts in, trees or messages out.

mod corpus;
mod format;
mod imports;
mod mistakes;
mod pages;
mod trees;

use std::path::Path;

use sniff_spec::diagnostic::render;
use sniff_spec::load::{Parsed, parse_text};

fn parse(text: &str) -> Parsed {
    parse_text(Path::new("case.sniff"), text, &[])
}

fn messages(parsed: &Parsed) -> String {
    render(&parsed.diagnostics, &parsed.sources, false)
}

/// The tree of a text that must parse, as canonical text.
#[track_caller]
fn canonical(text: &str) -> String {
    let parsed = parse(text);
    assert!(parsed.diagnostics.is_empty(), "{}", messages(&parsed));
    parsed.module.files[0].to_string()
}
