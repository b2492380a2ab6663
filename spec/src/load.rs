//! Reads a spec and every file that it imports.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use crate::ast::{Endian, File, Module, Name};
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::ir::Spec;
#[cfg(feature = "kaitai")]
use crate::ksy::parse as parse_ksy;
use crate::source::{Source, Sources, Span};
use crate::syntax;

/// A spec as far as it parses.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    /// Every file read. The spec itself is the first, even if it could not be read.
    pub sources: Sources,
    /// The syntax tree, without the statements that hold mistakes.
    pub module: Module,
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
        let (mut spec, mut found) = crate::check(&self.module);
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

/// Parses the spec at `path`. Imports are found beside their importer, then in the `include` folders.
pub fn parse_file(path: &Path, include: &[PathBuf]) -> Parsed {
    match read(path, Span::default()) {
        Ok(text) => parse_text(path, &text, include),
        Err(mistake) => Parsed { diagnostics: vec![mistake], ..parse_text(path, "", include) },
    }
}

/// Parses `text` as if it were the file at `path`, which need not exist. A `.ksy` file is Kaitai Struct.
pub fn parse_text(path: &Path, text: &str, include: &[PathBuf]) -> Parsed {
    if is_ksy(path) {
        return parse_ksy(path, text, include);
    }
    let mut loader = Loader { seen: HashSet::from([identity(path)]), ..Loader::default() };
    loader.add(path, text, None);
    while let Some(import) = loader.imports.pop_front() {
        if let Err(mistake) = loader.import(&import, include) {
            loader.parsed.diagnostics.push(mistake);
        }
    }
    loader.parsed.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    loader.parsed
}

#[derive(Default)]
struct Loader {
    parsed: Parsed,
    /// All files share one namespace, so each is loaded once, and a cycle is harmless.
    seen: HashSet<PathBuf>,
    imports: VecDeque<Name>,
}

impl Loader {
    fn add(&mut self, path: &Path, text: &str, inherited: Option<Endian>) {
        let text = normalized(text);
        let parsed = syntax::parse(self.parsed.sources.files.len() as u32, &text);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let endian = parsed.file.endian.or(inherited);
        self.parsed.module.files.push(File { stem, endian, text: text.clone(), ..parsed.file });
        self.parsed.sources.files.push(Source { path: path.to_owned(), text });
        self.parsed.diagnostics.extend(parsed.diagnostics);
        self.imports.extend(parsed.imports);
    }

    fn import(&mut self, import: &Name, include: &[PathBuf]) -> Result<(), Diagnostic> {
        let importer = import.span.file as usize;
        let beside = self.parsed.sources.files[importer].path.parent().unwrap_or(Path::new(""));
        let folders = iter::once(beside).chain(include.iter().map(PathBuf::as_path));
        let candidates: Vec<PathBuf> = folders.map(|folder| folder.join(&import.text)).collect();
        let path =
            candidates.iter().find(|path| path.is_file()).ok_or_else(|| not_found(import, &candidates))?;
        if self.seen.insert(identity(path)) {
            self.add(path, &read(path, import.span)?, self.parsed.module.files[importer].endian);
        }
        Ok(())
    }
}

/// Whether the file at `path` is taken for Kaitai Struct.
pub fn is_ksy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ksy"))
}

#[cfg(not(feature = "kaitai"))]
fn parse_ksy(path: &Path, _: &str, _: &[PathBuf]) -> Parsed {
    let mistake = Diagnostic::new(Code::Unsupported, Span::default(), "this build cannot read `.ksy` files")
        .hint("turn on the feature `kaitai` of `sniff-codegen`, or of `sniff-runtime` for `spec!`");
    let sources = Sources { files: vec![Source { path: path.to_owned(), text: String::new() }] };
    Parsed { sources, diagnostics: vec![mistake], ..Parsed::default() }
}

/// Without a byte-order mark, and with one kind of line break.
pub(crate) fn normalized(text: &str) -> String {
    text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n")
}

pub(crate) fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

pub(crate) fn read(path: &Path, blame: Span) -> Result<String, Diagnostic> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Diagnostic::new(Code::Unreadable, blame, format!("cannot read `{}`: {cause}", path.display()))
    };
    let text = fs::read_to_string(path).map_err(|error| unreadable(&error))?;
    // Spans count in 32 bits.
    u32::try_from(text.len()).map(|_| text).map_err(|_| unreadable(&"it is larger than 4 GiB"))
}

fn not_found(import: &Name, candidates: &[PathBuf]) -> Diagnostic {
    let folders = candidates.iter().filter_map(|path| Path::new(".").join(path.parent()?).read_dir().ok());
    let names: Vec<String> =
        folders.flatten().filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    let wanted = Path::new(&import.text).file_name().unwrap_or_default().to_string_lossy();
    let with_extension =
        names.iter().map(String::as_str).find(|name| name.strip_suffix(".sniff") == Some(&wanted));
    let hint = match with_extension.or_else(|| nearest(&wanted, names.iter().map(String::as_str))) {
        Some(name) => format!("did you mean `{name}`?"),
        None => {
            let tried: Vec<String> = candidates.iter().map(|path| format!("`{}`", path.display())).collect();
            format!("looked for {}; `-I DIR` or `Config::include` adds a folder", tried.join(" and "))
        }
    };
    Diagnostic::new(Code::Unreadable, import.span, format!("cannot find the import `{}`", import.text))
        .hint(hint)
}
