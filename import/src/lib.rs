//! Converts a description of a format into a `.sniff` spec: a C header, a page of tables or chunks, or a `.ksy` file.
//!
//! The result always passes `check`. What could not be converted stays in it as a comment and gets a warning, as
//! does all that had to be assumed. This crate serves `sniff-tool`, and its items may change in any release.

/// A regular expression that is compiled once.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*REGEX
    }};
}

mod c;
mod ksy;
mod names;
mod outline;
mod page;
mod scalar;
mod settle;

use std::path::{Path, PathBuf};

pub use c::DataModel;
pub use outline::Tally;
use sniff_spec::ast::Endian;
use sniff_spec::diagnostic::{Code, Diagnostic};
use sniff_spec::files::Files;
use sniff_spec::page::Kind;
use sniff_spec::source::{Source, Sources, Span};

/// What a description may leave open.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Where `#include` and a `.ksy` file's imports are looked for.
    pub include: Vec<PathBuf>,
    /// Macros of the C preprocessor, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// The sizes of C's `long` and pointers. Without it, [`DataModel::Lp64`], with a warning if that matters.
    pub model: Option<DataModel>,
    /// The byte order of a header, or of a page whatever its prose says.
    pub endian: Option<Endian>,
}

/// The outcome of [`import`].
#[derive(Clone, Debug)]
pub struct Imported {
    /// The spec and what it holds, unless a diagnostic is an error.
    pub spec: Option<(String, Tally)>,
    /// The mistakes and the warnings, in the order of the description.
    pub diagnostics: Vec<Diagnostic>,
    /// Every file read, which they point into.
    pub sources: Sources,
}

/// Converts the description at `path` among `files`. Its extension says what it is.
pub fn import(files: &dyn Files, path: &Path, options: &Options) -> Imported {
    let mut job = Job { files, options, sources: Sources::default(), diagnostics: Vec::new() };
    let spec = sniff_spec::stack::with_room(|| job.run(path));
    let spec = spec.map_err(|mistake| job.diagnostics.extend(mistake)).ok();
    job.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    job.diagnostics.dedup();
    Imported { spec, diagnostics: job.diagnostics, sources: job.sources }
}

/// One import, with all that it has read and has to say.
struct Job<'a> {
    files: &'a dyn Files,
    options: &'a Options,
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
}

impl Job<'_> {
    fn run(&mut self, path: &Path) -> Result<(String, Tally), Vec<Diagnostic>> {
        if sniff_spec::load::is_ksy(path) {
            return settle::settle(ksy::convert(self, path)?, self).map_err(|mistake| vec![mistake]);
        }
        let refusal = |message| vec![Diagnostic::new(Code::Unreadable, Span::default(), message)];
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let kind = Kind::of(path).filter(|&kind| kind != Kind::Rust);
        if kind.is_none() && !["h", "hpp", "c"].contains(&&*extension) {
            return Err(refusal(format!(
                "cannot tell what `{}` is: its name must end in `.h`, `.md`, `.wiki` or `.ksy`",
                path.display()
            )));
        }
        self.read(path).map_err(|error| refusal(format!("cannot read `{}`: {error}", path.display())))?;
        let outline = match kind {
            Some(kind) => page::convert(self, kind),
            None => c::convert(self),
        };
        settle::settle(outline.map_err(|mistake| vec![mistake])?, self).map_err(|mistake| vec![mistake])
    }

    /// Adds a file to the sources, and returns its number.
    fn read(&mut self, path: &Path) -> std::io::Result<u32> {
        let text = self.files.read(path)?;
        u32::try_from(text.len()).map_err(|_| std::io::ErrorKind::FileTooLarge)?;
        Ok(self.add(path, &text))
    }

    fn add(&mut self, path: &Path, text: &str) -> u32 {
        self.sources.files.push(Source::new(path, text));
        self.sources.files.len() as u32 - 1
    }

    fn warn(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(code, span, message));
    }

    /// Warns only at the first place that gives this message.
    fn warn_once(&mut self, warning: Diagnostic) {
        if !self.diagnostics.iter().any(|earlier| earlier.message == warning.message) {
            self.diagnostics.push(warning);
        }
    }
}
