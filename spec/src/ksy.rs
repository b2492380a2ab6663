//! The Kaitai Struct front end.
//!
//! YAML becomes a [`model`], whose names and types are resolved into [`term`]s as Kaitai's compiler would. Those
//! are lowered to the syntax tree that a `.sniff` file could have had.

mod expr;
mod lower;
mod model;
mod schema;
mod term;
mod typing;
mod yaml;

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use crate::ast::Name;
use crate::diagnostic::{Code, Diagnostic};
use crate::load::{Parsed, identity, normalized, read};
use crate::source::Source;
use model::Model;

type Result<T> = std::result::Result<T, Diagnostic>;

/// Parses `text` as the `.ksy` file at `path`, with all that it imports.
pub fn parse(path: &Path, text: &str, include: &[PathBuf]) -> Parsed {
    crate::stack::on_large_stack(|| load(path, text, include))
}

fn load(path: &Path, text: &str, include: &[PathBuf]) -> Parsed {
    let mut loader = Loader { seen: HashSet::from([identity(path)]), ..Loader::default() };
    loader.add(path, text);
    while let Some(import) = loader.imports.pop_front() {
        if let Err(mistake) = loader.import(&import, include) {
            loader.parsed.diagnostics.push(mistake);
        }
    }
    let Loader { mut parsed, model, .. } = loader;
    if parsed.diagnostics.is_empty() {
        (parsed.module, parsed.diagnostics) = match typing::check(model) {
            Ok(program) => lower::module(&program, &parsed.sources),
            Err(mistakes) => (Default::default(), mistakes),
        };
    }
    parsed.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    parsed.diagnostics.dedup();
    parsed
}

#[derive(Default)]
struct Loader {
    parsed: Parsed,
    model: Model,
    seen: HashSet<PathBuf>,
    imports: VecDeque<Name>,
}

impl Loader {
    fn add(&mut self, path: &Path, text: &str) {
        let (text, Parsed { sources, diagnostics, .. }) = (normalized(text), &mut self.parsed);
        let root = yaml::parse(sources.files.len() as u32, &text);
        sources.files.push(Source { path: path.to_owned(), text });
        match root.and_then(|root| schema::read(&root, &mut self.model, diagnostics)) {
            Ok(imports) => self.imports.extend(imports),
            Err(mistake) => diagnostics.push(mistake),
        }
    }

    /// A name that starts with `/` is found in the `include` folders, and any other beside its importer.
    fn import(&mut self, import: &Name, include: &[PathBuf]) -> Result<()> {
        let importer = &self.parsed.sources.files[import.span.file as usize].path;
        let (name, folders) = match import.text.strip_prefix('/') {
            Some(name) => (name, include.to_vec()),
            None => (&*import.text, vec![importer.parent().unwrap_or(Path::new("")).to_owned()]),
        };
        let mut candidates = folders.iter().map(|folder| folder.join(format!("{name}.ksy")));
        let path = candidates.find(|path| path.is_file()).ok_or_else(|| {
            let hint = if name == import.text {
                format!("looked for `{name}.ksy` beside this file")
            } else {
                format!("name the folder that holds `{name}.ksy` with `-I DIR` or `Config::include`")
            };
            let message = format!("cannot find the import `{}`", import.text);
            Diagnostic::new(Code::Unreadable, import.span, message).hint(hint)
        })?;
        if self.seen.insert(identity(&path)) {
            self.add(&path, &read(&path, import.span)?);
        }
        Ok(())
    }
}
