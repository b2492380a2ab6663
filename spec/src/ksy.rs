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

use std::path::{Path, PathBuf};

use crate::ast::{Module, Name};
use crate::diagnostic::Diagnostic;
use crate::files::Files;
use crate::front_end::FrontEnd;
use crate::source::{Source, Sources};
use model::Model;

type Result<T> = std::result::Result<T, Diagnostic>;

/// The `.ksy` files read so far.
#[derive(Default)]
pub struct Kaitai(Model);

impl FrontEnd for Kaitai {
    fn add(
        &mut self,
        file: u32,
        source: &Source,
        _: Option<u32>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Name> {
        let imports =
            yaml::parse(file, &source.text).and_then(|root| schema::read(&root, &mut self.0, diagnostics));
        imports.map_err(|mistake| diagnostics.push(mistake)).unwrap_or_default()
    }

    /// A name that starts with `/` is found in the `include` folders, and any other beside its importer.
    fn candidates(import: &str, beside: &Path, include: &[PathBuf]) -> Vec<PathBuf> {
        match import.strip_prefix('/') {
            Some(name) => include.iter().map(|folder| folder.join(format!("{name}.ksy"))).collect(),
            None => vec![beside.join(format!("{import}.ksy"))],
        }
    }

    fn not_found(mistake: Diagnostic, import: &str, _: &[PathBuf], _: &dyn Files) -> Diagnostic {
        mistake.hint(match import.strip_prefix('/') {
            Some(name) => {
                format!("name the folder that holds `{name}.ksy` with `-I DIR` or `Config::include`")
            }
            None => format!("looked for `{import}.ksy` beside this file"),
        })
    }

    fn finish(self, sources: &Sources, diagnostics: &mut Vec<Diagnostic>) -> Module {
        if !diagnostics.is_empty() {
            return Module::default();
        }
        let (module, found) = match typing::check(self.0) {
            Ok(program) => lower::module(&program, sources),
            Err(mistakes) => (Module::default(), mistakes),
        };
        *diagnostics = found;
        module
    }
}
