//! `sniff doc`

use std::path::{Path, PathBuf};

use sniff_codegen::doc;

use crate::files;
use crate::load::SpecArgs;

/// Write a spec's reference document
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sniff doc formats/png.sniff -o png.md
  sniff doc formats/png.sniff --sample logo.png -o png.html
  sniff doc formats/png.sniff --format wiki")]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// What to write it in [default: what the output's extension says, or else md]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The file to write, or a folder to write it in [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Markdown, with GitHub's tables
    #[value(alias = "markdown")]
    Md,
    /// One page that loads nothing else
    #[value(alias = "htm")]
    Html,
    /// MediaWiki text
    #[value(alias = "mediawiki")]
    Wiki,
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        clap::ValueEnum::from_str(path.extension()?.to_str()?, true).ok()
    }
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let spec = self.spec.load()?.spec;
        let named = || self.output.as_deref().and_then(Format::of);
        let (format, extension) = match self.format.or_else(named).unwrap_or(Format::Md) {
            Format::Md => (doc::Format::Markdown, "md"),
            Format::Html => (doc::Format::Html, "html"),
            Format::Wiki => (doc::Format::Wiki, "wiki"),
        };
        let text = doc::document(&spec, format, None);
        let name = format!("{}.{extension}", spec.name);
        let output = self.output.map(|path| if path.is_dir() { path.join(name) } else { path });
        files::write_or_print(output.as_deref(), text.as_bytes())
    }
}
