//! `sniff fix`

use std::path::PathBuf;

use super::{compare, tell};
use crate::load::SpecArgs;
use crate::target::Target;
use crate::{files, report};

/// Renew the checksums of a file, as after an edit in a hex editor
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sniff fix png.sniff patched.png -o patched.png")]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// The file, or - for standard input
    file: PathBuf,
    /// The file to write, which may be FILE, or - for standard output; it is replaced only on success
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        files::one_standard_input([&self.spec.path, &self.file])?;
        let loaded = self.spec.load()?;
        let (bytes, list) = self.target.limits.run(|| {
            let fixed =
                self.target.interpreter(&loaded.spec)?.with_right_checksums(&files::read(&self.file)?.into());
            let (written, renewed) = report::reading(&self.file, fixed, &loaded.sources)?;
            Ok((written.bytes, compare::lines(&loaded.spec, &renewed)))
        })?;
        files::write_edited(&self.output, &bytes, &self.file)?;
        if list.is_empty() {
            tell("no checksum was wrong");
        } else if files::is_standard(&self.output) {
            tell(list.trim_end());
        } else {
            files::write_or_print(None, list.as_bytes())?;
        }
        Ok(())
    }
}
