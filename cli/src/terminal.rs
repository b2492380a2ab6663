//! Keeps the text of files and specs, and their names, from steering a terminal.

use std::path::Path;

/// The parameters of the styles that sniff and its diagnostics use: bold, dim, and colours of text.
fn is_style(parameters: &str) -> bool {
    parameters.split(';').all(|number| matches!(number.parse(), Ok(0..=2 | 31..=37 | 91..=97)))
}

/// Whether a terminal would act on the character, or lay other text out by it, rather than show it.
fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Text for one line, with such characters spelled as escapes.
pub fn line(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

/// The name of a file, likewise.
pub fn name(path: &Path) -> String {
    line(&path.to_string_lossy())
}

/// Text that keeps its line breaks.
pub fn lines(text: &str) -> String {
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// Text that also keeps the styles that sniff has put in it.
pub fn styled(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    let mut shown = lines(parts.next().unwrap_or_default());
    for part in parts {
        let is_own = part.split_once('m').is_some_and(|(parameters, _)| is_style(parameters));
        shown += if is_own { "\x1b[" } else { "\\u{1b}[" };
        shown += &lines(part);
    }
    shown
}
