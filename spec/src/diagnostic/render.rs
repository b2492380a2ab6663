//! Shows diagnostics with their source lines, in the style of rustc.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::Diagnostic;
use crate::source::{Sources, Span};

/// How many bytes of a line are shown on each side of a mistake's start.
const CONTEXT: usize = 120;

/// The diagnostics as a terminal shows them, with a blank line between two and a line break at the end.
pub fn render(diagnostics: &[Diagnostic], sources: &Sources, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() }.term_width(4 * CONTEXT);
    let shown = diagnostics.iter().map(|diagnostic| renderer.render(&[group(diagnostic, sources)]) + "\n");
    shown.collect::<Vec<_>>().join("\n")
}

fn group<'a>(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Group<'a> {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code.as_str()));
    if let Some(primary) = excerpt(sources, diagnostic.span) {
        group = primary.add_to(group, AnnotationKind::Primary, None);
    }
    for (span, label) in &diagnostic.related {
        if let Some(related) = excerpt(sources, *span) {
            group = related.add_to(group, AnnotationKind::Context, Some(label));
        }
    }
    group.elements(diagnostic.hint.iter().map(|hint| Level::HELP.message(printable(hint))))
}

/// A hint may quote a spec, whose control characters must not reach the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}

/// The first line of `span`. A file that could not be read has none.
fn excerpt(sources: &Sources, span: Span) -> Option<Excerpt<'_>> {
    let (file, number) = sources.line_of(span).filter(|(file, _)| !file.text.is_empty())?;
    let (start, line, text) = (span.start as usize, file.line_range(number), &file.text);
    let boundary = |at: usize| (0..=at).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let from = boundary(start.saturating_sub(CONTEXT).max(line.start));
    let to = boundary((start + CONTEXT).min(line.end));
    Some(Excerpt {
        path: file.path.display().to_string(),
        number: number + 1,
        cut_column: (from > line.start).then(|| sources.line_column(span).1),
        text: &text[from..to],
        marked: start - from..boundary((span.end as usize).clamp(start, to)) - from,
    })
}

struct Excerpt<'a> {
    path: String,
    number: usize,
    /// The true column of the mark, if the line's start is cut off.
    cut_column: Option<usize>,
    text: &'a str,
    marked: Range<usize>,
}

impl<'a> Excerpt<'a> {
    fn add_to(self, group: Group<'a>, kind: AnnotationKind, label: Option<&'a str>) -> Group<'a> {
        let annotation = kind.span(self.marked).label(label);
        let snippet: Snippet<Annotation> =
            Snippet::source(self.text).line_start(self.number).annotation(annotation);
        match self.cut_column {
            None => group.element(snippet.path(self.path)),
            Some(column) => {
                group.element(Origin::path(self.path).line(self.number).char_column(column)).element(snippet)
            }
        }
    }
}
