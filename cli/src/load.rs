//! From a path on the command line to a checked spec.

use std::path::{Path, PathBuf};

use sniff_spec::ir::Spec;
use sniff_spec::source::Sources;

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
        anyhow::bail!("cannot load {}: this build has no front end", path.display())
    }
}

/// The arguments of a command that takes one spec.
#[derive(clap::Args)]
pub struct SpecArgs {
    /// The spec: a .sniff or a .ksy file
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
