//! `sniff pack`

use std::io;
use std::path::PathBuf;

use anyhow::anyhow;
use sniff_engine::{Interpreter, Value, Written};
use sniff_spec::source::Sources;

use super::tell;
use crate::load::SpecArgs;
use crate::target::Target;
use crate::{files, report};

const EXAMPLES: &str = "Examples:
  sniff pack png.sniff image.json -o image.png
  sniff dump wad.sniff old.wad --json | jq 'del(.lumps[0])' | sniff pack wad.sniff - -o new.wad";

/// Write a file from its JSON: the inverse of `dump --json`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// The value, or - for standard input
    #[arg(value_name = "JSON")]
    json: PathBuf,
    /// The file to write, or - for standard output; it is replaced only on success
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Drop each field whose condition is false, give each missing one its initial value, and list them
    #[arg(long)]
    conform: bool,
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        files::one_standard_input([&self.spec.path, &self.json])?;
        let loaded = self.spec.load()?;
        let bytes = self.target.limits.run(|| {
            let interpreter = self.target.interpreter(&loaded.spec)?;
            let mut value = interpreter.read_json(&mut files::Text::open(&self.json)?).map_err(|error| {
                if error.cause.is_io() { anyhow!(io::Error::from(error.cause)) } else { error.into() }
            })?;
            if self.conform {
                let changes = interpreter
                    .conform(&mut value)
                    .map_err(|failure| anyhow!(report::failure(&failure, &loaded.sources)))?;
                changes.iter().for_each(|change| tell(format_args!("{change}")));
            }
            write(&interpreter, &value, &loaded.sources)
        })?;
        files::write_or_print(Some(&self.output), &bytes)
    }
}

/// The bytes of a value, after any warnings about them.
pub(super) fn write(interpreter: &Interpreter, value: &Value, sources: &Sources) -> anyhow::Result<Vec<u8>> {
    let Written { bytes, unwritten, moved } =
        interpreter.write_in_full(value).map_err(|failure| anyhow!(report::failure(&failure, sources)))?;
    if let Some(path) = unwritten {
        tell(format_args!(
            "warning: `{path}` is only read, so the file holds another value there than the JSON"
        ));
    }
    report::moved_gaps(&moved).into_iter().for_each(|text| tell(format_args!("warning: {text}")));
    Ok(bytes)
}
