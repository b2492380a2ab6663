//! `sniff formats`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::builder::PossibleValuesParser;

use super::generate::holds;
use crate::library::Shipped;
use crate::{files, terminal};

/// List the shipped specs, or write one out with its imports
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sniff formats\n  sniff formats zip -o specs")]
pub struct Args {
    /// The spec to write out
    #[arg(requires = "output", hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(Shipped::all().map(|spec| spec.name)))]
    name: Option<String>,
    /// The folder to write it in; it is created if need be
    #[arg(short, long, value_name = "DIR", requires = "name")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let chosen = Shipped::all().find(|spec| Some(spec.name) == self.name.as_deref());
        let text = match chosen.zip(self.output) {
            Some((spec, folder)) => write_out(spec, &folder)?,
            None => list(),
        };
        files::write_or_print(None, text.as_bytes())
    }
}

fn list() -> String {
    let width = Shipped::all().map(|spec| spec.name.len()).max().unwrap_or(0);
    Shipped::all().map(|spec| format!("{:width$}  {}\n", spec.name, spec.title())).collect()
}

/// Writes the files of a spec, and returns a line for each. The copies are the user's, so none is replaced.
fn write_out(spec: Shipped, folder: &Path) -> anyhow::Result<String> {
    let (sources, mut missing, mut listing) = (spec.parse().sources, Vec::new(), String::new());
    for source in &sources.files {
        let path = folder.join(&source.path);
        let shown = terminal::name(&path);
        if !holds(&path, &source.text)? {
            ensure!(
                !path.exists(),
                "{shown} differs from the shipped file, so nothing is written; move it away, or choose another folder"
            );
            missing.push((path, &source.text));
        }
        listing.extend([&shown, "\n"]);
    }
    for (path, text) in missing {
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).with_context(|| format!("cannot create {}", terminal::name(parent)))?;
        files::write_or_print(Some(&path), text.as_bytes())?;
    }
    Ok(listing)
}
