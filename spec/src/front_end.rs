//! What the loader asks of a notation.

use std::path::{Path, PathBuf};

use crate::ast::{Module, Name};
use crate::diagnostic::Diagnostic;
use crate::files::Files;
use crate::source::{Source, Sources};

/// Gathers the files of one spec into a syntax tree.
pub trait FrontEnd {
    /// Takes in file number `file`, and returns what it imports.
    fn add(
        &mut self,
        file: u32,
        source: &Source,
        importer: Option<u32>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Name>;

    /// Where an import may be, in the order of search.
    fn candidates(import: &str, beside: &Path, include: &[PathBuf]) -> Vec<PathBuf>;

    /// Adds a hint to the mistake of an import that is at none of its candidates.
    fn not_found(mistake: Diagnostic, import: &str, candidates: &[PathBuf], files: &dyn Files) -> Diagnostic;

    /// The tree of all the files.
    fn finish(self, sources: &Sources, diagnostics: &mut Vec<Diagnostic>) -> Module;
}
