//! Names that a spec can use.

use std::collections::HashSet;
use std::path::Path;

use heck::{ToSnakeCase, ToUpperCamelCase};
use sniff_spec::diagnostic::Code;

use crate::settle::check;

/// The most words that a name takes from a phrase.
const MOST_WORDS: usize = 5;

pub fn is_identifier(text: &str) -> bool {
    regex!("^[A-Za-z_][A-Za-z0-9_]*$").is_match(text)
}

/// Whether `name` is a built-in type or a keyword. The checker is asked, so no list here can fall behind.
pub fn is_reserved(name: &str) -> bool {
    let mistakes = check(Path::new("probe.sniff"), &format!("{name} x")).diagnostics;
    !mistakes.iter().any(|mistake| matches!(mistake.code, Code::UnknownType | Code::AmbiguousType))
}

/// Whether a length can be a constant of this name.
pub fn suits_constant(name: &str) -> bool {
    check(Path::new("probe.sniff"), &format!("const {name} = 1\nbyte x[{name}]")).spec.is_some()
}

/// What is left of a name when its spelling does not count.
pub fn letters(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// The first words of a phrase, up to its first punctuation.
fn first_words(phrase: &str) -> String {
    let phrase = regex!(r"^\s*(?:[\d.]+\s+|\([^)]*\)\s+\b|(?i:the|an?|is|of)\s+)*")
        .replace(phrase, "")
        .replace('#', " num ");
    let clause =
        regex!(r#"[,;:=(\["“—–]|\.\s| - "#).split(&phrase).find(|part| part.contains(char::is_alphabetic));
    let words = clause.unwrap_or_default().split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut words: Vec<_> =
        words.filter(|word| !word.is_empty() && *word != "the").take(MOST_WORDS).collect();
    while words.len() > 1
        && words.pop_if(|last| regex!("^(?:of|in|to|for|an?|from|and|or|is)$").is_match(last)).is_some()
    {}
    words.join(" ")
}

/// The name of a field that a page calls `phrase`.
pub fn field(phrase: &str) -> String {
    match first_words(phrase) {
        words
            if is_identifier(&words) && (words == phrase.trim() || words.starts_with(char::is_lowercase)) =>
        {
            words
        }
        words => starting_with_a_letter(words.to_snake_case(), "field_", "unknown"),
    }
}

/// The name of a record that a page heads with `phrase`.
pub fn record(phrase: &str) -> String {
    match first_words(phrase) {
        words if is_identifier(&words) && words.contains(['_']) => words,
        words if is_identifier(&words) => words[..1].to_uppercase() + &words[1..],
        words => starting_with_a_letter(words.to_upper_camel_case(), "Record", "Record"),
    }
}

fn starting_with_a_letter(name: String, prefix: &str, fallback: &str) -> String {
    match name.chars().next() {
        None => fallback.to_owned(),
        Some('0'..='9') => format!("{prefix}{name}"),
        Some(_) => name,
    }
}

/// The names of a spec's types.
#[derive(Default)]
pub struct Namespace(HashSet<String>);

impl Namespace {
    /// `wanted`, or a name like it if that is taken.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let stem = if is_reserved(wanted) { format!("{wanted}_") } else { wanted.to_owned() };
        let numbered = (2..).map(|n| format!("{wanted}_{n}"));
        [stem].into_iter().chain(numbered).find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}
