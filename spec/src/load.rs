//! Reads a spec and every file that it imports.

use std::collections::{HashMap, HashSet, VecDeque};
use std::iter;
use std::path::{Path, PathBuf};

use crate::ast::{Module, Name};
use crate::diagnostic::{Code, Diagnostic};
use crate::files::{Disk, Files, Memory};
use crate::front_end::FrontEnd;
use crate::index::Index;
use crate::ir::Spec;
use crate::source::{Source, Sources, Span};
use crate::syntax;
pub use crate::syntax::Cache;

/// A spec as far as it parses.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    /// Every file read. The spec itself is the first, even if it could not be read.
    pub sources: Sources,
    /// The syntax tree, without the statements that hold mistakes.
    pub module: Module,
    /// Each import that was found, with the number of its file.
    pub imports: Vec<(Span, u32)>,
    /// The mistakes. Only a `.ksy` file has warnings here.
    pub diagnostics: Vec<Diagnostic>,
}

/// A spec as far as it checks.
#[derive(Clone, Debug)]
pub struct Checked {
    /// Every file read.
    pub sources: Sources,
    /// The IR, unless a diagnostic is an error.
    pub spec: Option<Spec>,
    /// The mistakes and the warnings, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
}

impl Parsed {
    /// Runs the passes. They run after a syntax error too, so that all mistakes show at once.
    pub fn check(self) -> Checked {
        let (spec, found) = crate::check(&self.module);
        self.join(spec, found)
    }

    /// The same, with an index of all that parsed. See [`analyze`](crate::analyze).
    pub fn analyze(self, is_cancelled: &(dyn Fn() -> bool + Sync)) -> (Checked, Index) {
        let (spec, found, index) = crate::analyze(&self.module, is_cancelled);
        let imports = self.imports.clone();
        (self.join(spec, found), Index { imports, ..index })
    }

    /// Adds what the passes have found to what the front end has.
    fn join(self, mut spec: Option<Spec>, mut found: Vec<Diagnostic>) -> Checked {
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            spec = None;
            let lost = self.lost_words();
            found.retain(|diagnostic| self.stands_alone(diagnostic, lost.as_ref()));
        }
        // Lowering a `.ksy` file relies on what the checker would warn of.
        if self.sources.files.first().is_some_and(|file| is_ksy(&file.path)) {
            found.retain(|diagnostic| diagnostic.is_error() && !self.module.files.is_empty());
        }
        let mut diagnostics = [self.diagnostics, found].concat();
        diagnostics.retain(|diagnostic| !diagnostic.is_allowed(&self.sources));
        diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        Checked { sources: self.sources, spec, diagnostics }
    }

    /// Whether a mistake would be one whatever the lines that did not parse were meant to say.
    fn stands_alone(&self, mistake: &Diagnostic, lost: Option<&HashSet<&str>>) -> bool {
        match mistake.code {
            Code::UnknownName | Code::UnknownType | Code::AmbiguousType => {
                lost.is_some_and(|lost| !lost.contains(self.sources.text(mistake.span)))
            }
            Code::Duplicate | Code::OutOfRange | Code::Arguments => true,
            _ => false,
        }
    }

    /// The names that those lines may declare; none if that could be any.
    fn lost_words(&self) -> Option<HashSet<&str>> {
        let is_local = |lost: &Diagnostic| matches!(lost.code, Code::Syntax | Code::Prose | Code::BadLiteral);
        let lines = self.diagnostics.iter().flat_map(|lost| self.lost_text(lost.span));
        let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        self.diagnostics.iter().all(is_local).then(|| words.collect())
    }

    /// A line that did not parse, and those indented under it.
    fn lost_text(&self, span: Span) -> impl Iterator<Item = &str> {
        let depth = |line: &str| line.len() - line.trim_start().len();
        let own = self.sources.line(span);
        let rest =
            self.sources.files.get(span.file as usize).and_then(|file| file.text.get(span.start as usize..));
        let under = rest
            .unwrap_or_default()
            .lines()
            .skip(1)
            .take_while(move |line| line.trim().is_empty() || depth(line) > depth(own));
        iter::once(own).chain(under)
    }
}

/// Parses the spec at `path` among `files`. A `.ksy` file is Kaitai Struct.
///
/// Imports are found beside their importer, then in the `include` folders.
pub fn parse(files: &dyn Files, path: &Path, include: &[PathBuf]) -> Parsed {
    parse_again(files, path, include, None)
}

/// The same, without parsing a file whose text the cache has seen.
pub fn parse_again(files: &dyn Files, path: &Path, include: &[PathBuf], cache: Option<&mut Cache>) -> Parsed {
    let mut loader = Loader { files, include, parsed: Parsed::default(), seen: HashMap::new() };
    let text = loader.read(path, Span::default()).map_err(|mistake| loader.parsed.diagnostics.push(mistake));
    loader.push(path, text.as_deref().unwrap_or_default());
    match text {
        Err(()) => loader.parsed,
        #[cfg(feature = "kaitai")]
        Ok(_) if is_ksy(path) => crate::stack::with_room(|| loader.run(crate::ksy::Kaitai::default())),
        #[cfg(not(feature = "kaitai"))]
        Ok(_) if is_ksy(path) => {
            let mistake =
                Diagnostic::new(Code::Unsupported, Span::default(), "this build cannot read `.ksy` files")
                    .hint(
                        "turn on the feature `kaitai` of `sniff-codegen`, or of `sniff-runtime` for `spec!`",
                    );
            Parsed { diagnostics: vec![mistake], ..loader.parsed }
        }
        Ok(_) => loader.run(syntax::Sniff { module: Module::default(), cache }),
    }
}

/// Parses the spec at `path` on the disk.
pub fn parse_file(path: &Path, include: &[PathBuf]) -> Parsed {
    parse(&Disk, path, include)
}

/// Parses `text` as if it were the file at `path` on the disk, which need not exist.
pub fn parse_text(path: &Path, text: &str, include: &[PathBuf]) -> Parsed {
    parse(&Memory::over(&Disk).with(path, text), path, include)
}

/// Whether the file at `path` is taken for Kaitai Struct.
pub fn is_ksy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ksy"))
}

struct Loader<'l> {
    files: &'l dyn Files,
    include: &'l [PathBuf],
    parsed: Parsed,
    /// The number of each file, by its identity. All share one namespace, so each is loaded once, and a cycle
    /// is harmless.
    seen: HashMap<PathBuf, u32>,
}

impl Loader<'_> {
    /// Gives the front end the first file, and all that follows from it.
    fn run<F: FrontEnd>(mut self, mut front_end: F) -> Parsed {
        let mut waiting = VecDeque::from([(0, None)]);
        while let Some((file, importer)) = waiting.pop_front() {
            let Parsed { sources, diagnostics, .. } = &mut self.parsed;
            for import in front_end.add(file, &sources.files[file as usize], importer, diagnostics) {
                let next = self.parsed.sources.files.len() as u32;
                match self.import::<F>(&import) {
                    Ok(found) => {
                        self.parsed.imports.push((import.span, found));
                        waiting.extend((found == next).then_some((found, Some(file))));
                    }
                    Err(mistake) => self.parsed.diagnostics.push(mistake),
                }
            }
        }
        let mut parsed = self.parsed;
        parsed.module = front_end.finish(&parsed.sources, &mut parsed.diagnostics);
        parsed.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        parsed.diagnostics.dedup();
        parsed
    }

    /// The number of an import's file, which is read if it is new.
    fn import<F: FrontEnd>(&mut self, import: &Name) -> Result<u32, Diagnostic> {
        let importer = &self.parsed.sources.files[import.span.file as usize].path;
        let candidates =
            F::candidates(&import.text, importer.parent().unwrap_or(Path::new("")), self.include);
        let found = candidates.iter().find_map(|path| Some((path, self.files.identity(path)?)));
        let (path, identity) = found.ok_or_else(|| {
            let message = format!("cannot find the import `{}`", import.text);
            let mistake = Diagnostic::new(Code::Unreadable, import.span, message);
            F::not_found(mistake, &import.text, &candidates, self.files)
        })?;
        match self.seen.get(&identity) {
            Some(&known) => Ok(known),
            None => Ok(self.push(path, &self.read(path, import.span)?)),
        }
    }

    fn push(&mut self, path: &Path, text: &str) -> u32 {
        let file = self.parsed.sources.files.len() as u32;
        self.seen.extend(self.files.identity(path).map(|identity| (identity, file)));
        self.parsed.sources.files.push(Source::new(path, text));
        file
    }

    fn read(&self, path: &Path, blame: Span) -> Result<String, Diagnostic> {
        let unreadable = |cause: &dyn std::fmt::Display| {
            Diagnostic::new(Code::Unreadable, blame, format!("cannot read `{}`: {cause}", path.display()))
        };
        let text = self.files.read(path).map_err(|error| unreadable(&error))?;
        // Spans count in 32 bits.
        u32::try_from(text.len()).map(|_| text).map_err(|_| unreadable(&"it is larger than 4 GiB"))
    }
}
