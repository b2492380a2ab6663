//! Shows diagnostics with their source lines, in the style of rustc.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::Diagnostic;
use crate::source::{Source, Sources, Span};

/// How many bytes of a line are shown on each side of a mistake's start.
const CONTEXT: usize = 120;

/// The diagnostics as a terminal shows them, with a blank line between two and a line break at the end.
pub fn render(diagnostics: &[Diagnostic], sources: &Sources, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() }.term_width(4 * CONTEXT);
    let files: Vec<Lines> = sources.files.iter().map(Lines::new).collect();
    let shown = diagnostics.iter().map(|diagnostic| renderer.render(&[group(diagnostic, &files)]) + "\n");
    shown.collect::<Vec<_>>().join("\n")
}

fn group<'a>(diagnostic: &'a Diagnostic, files: &'a [Lines]) -> Group<'a> {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code.as_str()));
    let excerpt = |span: Span| files.get(span.file as usize)?.excerpt(span);
    if let Some(primary) = excerpt(diagnostic.span) {
        group = primary.add_to(group, AnnotationKind::Primary, None);
    }
    for (span, label) in &diagnostic.related {
        if let Some(related) = excerpt(*span) {
            group = related.add_to(group, AnnotationKind::Context, Some(label));
        }
    }
    group.elements(diagnostic.hint.iter().map(|hint| Level::HELP.message(printable(hint))))
}

/// A hint may quote a spec, whose control characters must not reach the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}

/// A file with the starts of its lines, so that each diagnostic costs only its own line.
struct Lines<'a> {
    path: String,
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn new(source: &'a Source) -> Self {
        let starts = [0].into_iter().chain(source.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { path: source.path.display().to_string(), text: &source.text, starts }
    }

    /// The first line of `span`. A file that could not be read has none.
    fn excerpt(&self, span: Span) -> Option<Excerpt<'_>> {
        let start = span.start as usize;
        if self.text.is_empty() || !self.text.is_char_boundary(start) {
            return None;
        }
        let number = self.starts.partition_point(|&line| line <= start);
        let line = self.starts[number - 1]..self.starts.get(number).map_or(self.text.len(), |next| next - 1);
        let boundary = |at: usize| (0..=at).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0);
        let from = boundary(start.saturating_sub(CONTEXT).max(line.start));
        let to = boundary((start + CONTEXT).min(line.end));
        Some(Excerpt {
            path: &self.path,
            number,
            cut_column: (from > line.start).then(|| self.text[line.start..start].chars().count() + 1),
            text: &self.text[from..to],
            marked: start - from..boundary((span.end as usize).clamp(start, to)) - from,
        })
    }
}

struct Excerpt<'a> {
    path: &'a str,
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
