//! Showing a failure with its line of the spec and its bytes.

use std::fmt::Write;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use sniff_engine::Failure;
pub use sniff_engine::show::{counted, moved_gaps, spaced_hex, value};
use sniff_spec::source::{Sources, Span};

/// The style of what is there only for orientation.
pub const DIM: Style = Style::new().dimmed();
/// The style of what is wrong.
pub const WRONG: Style = AnsiColor::BrightRed.on_default().bold();

const ROW: usize = 16;

/// `file:line:column`
pub fn place(sources: &Sources, span: Span) -> String {
    let (line, column) = sources.line_column(span);
    format!("{}:{line}:{column}", crate::terminal::name(&sources.files[span.file as usize].path))
}

/// A line of a spec, fit for a terminal.
pub fn quote(sources: &Sources, span: Span) -> String {
    let shown = sources.line(span).trim().chars().take(160);
    shown.map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// Text without the characters that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// The failure, then the line of the spec that raised it.
pub fn failure(failure: &Failure, sources: &Sources) -> String {
    let Some(span) = failure.span else { return failure.to_string() };
    let number = sources.line_column(span).0.to_string();
    let (gutter, place, line) = (" ".repeat(number.len()), place(sources, span), quote(sources, span));
    format!("{failure}\n{gutter}{DIM}-->{DIM:#} {place}\n{DIM}{number} |{DIM:#} {line}")
}

/// The result of reading one file among several, whose failure then names it.
pub fn reading<T>(path: &Path, result: Result<T, Failure>, sources: &Sources) -> anyhow::Result<T> {
    result.map_err(|cause| {
        anyhow::anyhow!("{} does not read: {}", crate::terminal::name(path), failure(&cause, sources))
    })
}

/// The rows of a hex dump around an offset, which is marked.
pub fn bytes_around(bytes: &[u8], offset: u64) -> String {
    let offset = usize::try_from(offset).unwrap_or(usize::MAX).min(bytes.len());
    let mut text = String::new();
    for start in ((offset / ROW).saturating_sub(1)..=offset / ROW + 1).map(|row| row * ROW) {
        let is_marked = (start..start + ROW).contains(&offset);
        let Some(rest) = bytes.get(start..).filter(|rest| is_marked || !rest.is_empty()) else { break };
        let row = &rest[..rest.len().min(ROW)];
        let letters: String =
            row.iter().map(|&b| if b.is_ascii_graphic() { b.into() } else { '.' }).collect();
        let _ = write!(text, "\n{DIM}{start:08x}{DIM:#}  {:1$}  {letters}", spaced_hex(row), 3 * ROW - 1);
        if is_marked {
            let end = if offset == bytes.len() { " the end" } else { "" };
            let _ = write!(text, "\n{:1$}{WRONG}^^{end}{WRONG:#}", "", 10 + 3 * (offset - start));
        }
    }
    text
}
