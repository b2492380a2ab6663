//! `sniff doc`

mod sample;

use std::path::{Path, PathBuf};

use anyhow::bail;
use sniff_codegen::doc;

use super::Exit;
use crate::load::{Loaded, SpecArgs};
use crate::target::Target;
use crate::{files, report, terminal};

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
    /// Add a worked example: this file's bytes beside their fields
    #[arg(long, value_name = "FILE")]
    sample: Option<PathBuf>,
    /// The file to write, or a folder to write it in [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Reading the sample")]
    target: Target,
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
        files::one_standard_input([&self.spec.path].into_iter().chain(&self.sample))?;
        if self.sample.is_none() && (self.target.record.is_some() || !self.target.settings.is_empty()) {
            bail!(Exit::Usage("`--type` and `--set` say how to read `--sample`, which is missing".into()));
        }
        let loaded = self.spec.load()?;
        let named = || self.output.as_deref().and_then(Format::of);
        let (format, extension) = match self.format.or_else(named).unwrap_or(Format::Md) {
            Format::Md => (doc::Format::Markdown, "md"),
            Format::Html => (doc::Format::Html, "html"),
            Format::Wiki => (doc::Format::Wiki, "wiki"),
        };
        let text = match &self.sample {
            Some(path) => self.target.limits.run(|| self.with_example(&loaded, format, path))?,
            None => doc::document(&loaded.spec, format, None),
        };
        let name = format!("{}.{extension}", loaded.spec.name);
        let in_folder = self.output.as_ref().filter(|path| path.is_dir()).map(|folder| folder.join(name));
        in_folder.as_deref().map_or(Ok(()), files::ensure_generated)?;
        files::write_or_print(in_folder.or(self.output).as_deref(), text.as_bytes())
    }

    fn with_example(&self, loaded: &Loaded, format: doc::Format, path: &Path) -> anyhow::Result<String> {
        let (interpreter, bytes) = (self.target.interpreter(&loaded.spec)?, files::read(path)?);
        let trace = sample::trace(&interpreter, &bytes);
        if let Err(failure) = &trace.result {
            bail!(
                "cannot read the sample {}: {}",
                terminal::name(path),
                report::failure(failure, &loaded.sources)
            );
        }
        let name = path.file_name().filter(|_| !files::is_standard(path)).unwrap_or("sample".as_ref());
        let sample = sample::of(&loaded.spec, &trace, &name.to_string_lossy(), &bytes);
        Ok(doc::document(&loaded.spec, format, Some(&sample)))
    }
}
