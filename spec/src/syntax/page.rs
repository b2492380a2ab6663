//! Specs inside pages: Markdown, Rust sources and wiki text.
//!
//! A page becomes a text of the same length, in which all but the spec is blanked out. So every span
//! points into the page itself.

mod markdown;
mod rust;
pub mod wiki;

use std::ops::Range;
use std::path::Path;

use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

/// Stands for a byte outside the spec. It is white space that does not indent, and no source holds one.
pub const BLANK: char = '\r';

/// A kind of page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `.md`
    Markdown,
    /// `.rs`
    Rust,
    /// `.wiki`
    Wiki,
}

impl Kind {
    /// The kind that a file's extension says, if it is a page.
    pub fn of(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "md" | "markdown" => Some(Self::Markdown),
            "rs" => Some(Self::Rust),
            "wiki" | "mediawiki" => Some(Self::Wiki),
            _ => None,
        }
    }

    /// The mistake of a page of this kind that holds no spec.
    pub(super) fn no_spec(self, file: u32) -> Diagnostic {
        let import = "; `sniff import` converts tables of offsets, types and names";
        let (wanted, other) = match self {
            Self::Markdown => ("fenced blocks that open with ```sniff", import),
            Self::Rust => ("comments that open with `/* spec`", ""),
            Self::Wiki => (
                "preformatted text (`<pre>`, or lines that start with a space), and for bullets such as \
                 `* '''name''':` followed by `** u32 size`",
                import,
            ),
        };
        Diagnostic::new(Code::NoSpec, Span::new(file, 0..0), "this page holds no spec")
            .hint(format!("looked for {wanted}{other}"))
    }
}

/// A page, taken apart.
#[derive(Clone, Debug)]
pub struct Page {
    /// The spec, with each byte at its place in the page, and [`BLANK`] for all else but line breaks.
    pub code: String,
    /// The lines of each block of the spec, without the margin that the page gives them. Bullets are in none.
    pub blocks: Vec<Vec<Range<usize>>>,
    /// The rest, in order.
    pub prose: Vec<Prose>,
}

/// A paragraph, a heading or another part of a page that is not the spec.
#[derive(Clone, Debug)]
pub struct Prose {
    /// It documents the first statement that starts at or after this byte.
    pub at: usize,
    /// Its words, as Markdown.
    pub text: String,
    /// Whether it is a heading.
    pub is_heading: bool,
}

impl Page {
    /// Takes apart `text`, whose lines end in `\n`.
    pub fn read(kind: Kind, text: &str) -> Self {
        let code = text.bytes().map(|byte| if byte == b'\n' { '\n' } else { BLANK }).collect();
        let mut draft = Draft { text, code: String::into_bytes(code), blocks: Vec::new(), prose: Vec::new() };
        match kind {
            Kind::Markdown => markdown::read(&mut draft),
            Kind::Rust => rust::read(&mut draft),
            Kind::Wiki => wiki::read(&mut draft),
        }
        let code = String::from_utf8(draft.code).expect("only whole characters are put in");
        Self { code, blocks: draft.blocks, prose: draft.prose }
    }
}

/// A page while it is taken apart.
struct Draft<'a> {
    text: &'a str,
    code: Vec<u8>,
    blocks: Vec<Vec<Range<usize>>>,
    prose: Vec<Prose>,
}

impl Draft<'_> {
    fn put(&mut self, at: usize, code: &str) {
        self.code[at..at + code.len()].copy_from_slice(code.as_bytes());
    }

    /// Takes these lines into the spec as they stand.
    fn block(&mut self, lines: Vec<Range<usize>>) {
        let text = self.text;
        lines.iter().for_each(|line| self.put(line.start, &text[line.clone()]));
        self.blocks.push(lines);
    }

    fn prose(&mut self, at: usize, text: &str, is_heading: bool) {
        if !text.trim().is_empty() {
            self.prose.push(Prose { at, text: text.trim_end().to_owned(), is_heading });
        }
    }
}

/// The lines of a part of `text`, without their line breaks.
pub fn lines(text: &str, part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    text[part.clone()].split('\n').scan(part.start, |start, line| {
        let range = *start..*start + line.len();
        *start = range.end + 1;
        Some(range)
    })
}

/// The white space that starts a line.
fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// How many bytes of white space all the lines start with, but for empty ones.
fn margin<'a>(lines: impl Iterator<Item = &'a str>) -> usize {
    let indents = lines.filter(|line| !line.trim().is_empty()).map(indent);
    let shared = |a: &'a str, b: &str| &a[..a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()];
    indents.reduce(|a, b| shared(a, b)).map_or(0, str::len)
}

/// A line without up to `width` bytes of the white space that starts it.
fn unindented(text: &str, line: &Range<usize>, width: usize) -> Range<usize> {
    line.start + indent(&text[line.clone()]).len().min(width)..line.end
}

/// Text that keeps its lines, as Markdown.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}
