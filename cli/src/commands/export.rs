//! `sniff export`

use std::path::PathBuf;

use sniff_spec::diagnostic;
use sniff_spec::load::is_ksy;

use super::tell;
use crate::files;
use crate::load::SpecArgs;

/// Write a spec as a Kaitai Struct .ksy file
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sniff export formats/png.sniff -o png.ksy")]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let loaded = self.spec.load()?;
        // Nothing says a `.ksy` file in Kaitai's terms better than the file itself.
        if let Some(source) = loaded.sources.files.first().filter(|source| is_ksy(&source.path)) {
            return files::write_or_print(self.output.as_deref(), source.text.as_bytes());
        }
        let mut export = sniff_codegen::ksy::export(&loaded.spec);
        export.warnings.retain(|warning| !warning.is_allowed(&loaded.sources));
        if !export.warnings.is_empty() {
            tell(diagnostic::render(&export.warnings, &loaded.sources, true).trim_end());
        }
        files::write_or_print(self.output.as_deref(), export.text.as_bytes())
    }
}
