//! From a path on the command line to a checked spec.

use std::path::{Path, PathBuf};

use sniff_spec::index::Index;
use sniff_spec::ir::Spec;
use sniff_spec::source::Sources;
use sniff_spec::{diagnostic, load};

use crate::commands::{Exit, tell};
use crate::files;

/// A spec that passed `check`, with its text.
pub struct Loaded {
    /// What it means.
    pub spec: Spec,
    /// What its spans point into.
    pub sources: Sources,
}

/// The `-I` option.
#[derive(clap::Args)]
pub struct Includes {
    /// A folder in which to look for imports; may be repeated
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    pub folders: Vec<PathBuf>,
}

impl Includes {
    /// Reads and checks a spec, printing its diagnostics.
    pub fn load(&self, path: &Path) -> anyhow::Result<Loaded> {
        report(path, self.parse(path)?.check())
    }

    /// The same, with its index.
    pub fn analyze(&self, path: &Path) -> anyhow::Result<(Loaded, Index)> {
        let (checked, index) = self.parse(path)?.analyze(&|| false);
        Ok((report(path, checked)?, index))
    }

    fn parse(&self, path: &Path) -> anyhow::Result<load::Parsed> {
        Ok(if files::is_standard(path) {
            load::parse_text(Path::new("stdin"), &files::read_text(path)?, &self.folders)
        } else {
            load::parse_file(path, &self.folders)
        })
    }
}

fn report(
    path: &Path,
    load::Checked { sources, spec, diagnostics }: load::Checked,
) -> anyhow::Result<Loaded> {
    // The text of standard input has a name, but no file.
    sources.files.iter().skip(files::is_standard(path).into()).for_each(|file| files::spare(&file.path));
    if !diagnostics.is_empty() {
        tell(diagnostic::render(&diagnostics, &sources, true).trim_end());
    }
    Ok(Loaded { spec: spec.ok_or(Exit::Reported)?, sources })
}

/// The arguments of a command that takes one spec.
#[derive(clap::Args)]
pub struct SpecArgs {
    /// The spec: a .sniff or a .ksy file, or a .md, .rs or .wiki page
    #[arg(value_name = "SPEC")]
    pub path: PathBuf,
    /// Where its imports are.
    #[command(flatten)]
    pub includes: Includes,
}

impl SpecArgs {
    /// Reads and checks the spec, printing its diagnostics.
    pub fn load(&self) -> anyhow::Result<Loaded> {
        self.includes.load(&self.path)
    }
}
