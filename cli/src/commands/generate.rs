//! `sniff gen`

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;
use sniff_codegen::{doc, rust};

use crate::load::SpecArgs;
use crate::{files, terminal};

/// Write a spec's Rust and its reference document, as NAME.rs and NAME.md
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sniff gen formats/png.sniff -o src
  sniff gen formats/png.sniff -o src --serde
  sniff gen formats/png.sniff -o src --check")]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// The folder to write in; it is created if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Write nothing, and fail if a file is missing or stale
    #[arg(long)]
    check: bool,
    /// Give the types Serialize and Deserialize, with the JSON of `sniff dump`
    #[arg(long)]
    serde: bool,
    /// Add a module `lazy`, for reading a file piece by piece
    #[arg(long)]
    lazy: bool,
    /// Derive more traits for a type, or with the path `.` for all: Header=Eq,Hash
    #[arg(long, value_name = "PATH=TRAITS", value_parser = pair)]
    derive: Vec<(String, String)>,
    /// Put an attribute on a type, a field or a variant: 'Header=#[non_exhaustive]'
    #[arg(long, value_name = "PATH=TEXT", value_parser = pair)]
    attribute: Vec<(String, String)>,
    /// Use your own type for a field or a record: Peer.address=std::net::Ipv4Addr
    #[arg(long, value_name = "PATH=TYPE", value_parser = pair)]
    map_type: Vec<(String, String)>,
    /// Take the types of an imported spec from another module: common.sniff=crate::common
    #[arg(long, value_name = "SPEC=MODULE", value_parser = pair)]
    extern_path: Vec<(String, String)>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(path, rust)| (path.to_owned(), rust.to_owned())).ok_or("it has no `=`")
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let spec = self.spec.load()?.spec;
        let stem = self.spec.path.file_stem().filter(|_| !files::is_standard(&self.spec.path));
        let name = stem.map_or(spec.name.as_str().into(), |stem| stem.to_string_lossy());
        let fit = rust::Fit {
            derives: self.derive,
            attributes: self.attribute,
            types: self.map_type,
            externs: self.extern_path,
        };
        let source = match fit.unmatched(&spec).into_iter().next() {
            Some(problem) => Err(problem),
            None => rust::fitted_source(&spec, rust::Options { serde: self.serde, lazy: self.lazy }, &fit),
        };
        let outputs = [("rs", source.map_err(anyhow::Error::msg)?), ("md", doc::markdown(&spec))];
        let mut stale = Vec::new();
        for (extension, text) in outputs {
            let path = self.output.join(format!("{name}.{extension}"));
            if !holds(&path, &text)? {
                stale.push((path, text));
            }
        }
        if self.check {
            let paths: Vec<_> = stale.iter().map(|(path, _)| terminal::name(path)).collect();
            let (paths, verb) = (paths.join(" and "), if paths.len() == 1 { "is" } else { "are" });
            anyhow::ensure!(stale.is_empty(), "{paths} {verb} stale or missing; run this without `--check`");
            return Ok(());
        }
        stale.iter().try_for_each(|(path, _)| files::ensure_generated(path))?;
        fs::create_dir_all(&self.output)
            .with_context(|| format!("cannot create {}", terminal::name(&self.output)))?;
        stale.iter().try_for_each(|(path, text)| files::write_or_print(Some(path), text.as_bytes()))
    }
}

/// Whether a file has this text, but for the line ends that a checkout may have changed.
pub(super) fn holds(path: &Path, text: &str) -> anyhow::Result<bool> {
    match fs::read(path) {
        Ok(old) => Ok(String::from_utf8_lossy(&old).replace("\r\n", "\n") == text),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", terminal::name(path))),
    }
}
