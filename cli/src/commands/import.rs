//! `sniff import`

use std::env::consts::ARCH;
use std::path::PathBuf;

use sniff_import::{DataModel, Imported, Options};
use sniff_spec::ast::Endian;
use sniff_spec::diagnostic;
use sniff_spec::files::Disk;

use super::{Exit, tell};
use crate::files;
use crate::load::Includes;

/// Convert a C header, a page of tables or chunks, or a .ksy file into a spec
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sniff import /usr/include/elf.h -o elf.sniff\n  sniff import notes.md --endian big"
)]
pub struct Args {
    /// The description: a .h, .md, .wiki or .ksy file
    file: PathBuf,
    /// The spec to write [default: standard output]
    #[arg(short, long, value_name = "SPEC")]
    output: Option<PathBuf>,
    #[command(flatten)]
    includes: Includes,
    /// A macro for the C preprocessor; may be repeated
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// The sizes of C's `long` and pointers [default: lp64]
    #[arg(long)]
    model: Option<Model>,
    /// The byte order [default: what the page states, or little]
    #[arg(long)]
    endian: Option<Order>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Model {
    /// 8 and 8 bytes: 64-bit Linux and macOS
    Lp64,
    /// 4 and 8 bytes: 64-bit Windows
    Llp64,
    /// 4 and 4 bytes: 32-bit Windows and ARM
    Ilp32,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Order {
    Little,
    Big,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let model = self.model.map(|model| match model {
            Model::Lp64 => DataModel::Lp64,
            Model::Llp64 => DataModel::Llp64,
            Model::Ilp32 => DataModel::Ilp32,
        });
        let endian =
            self.endian.map(|order| if matches!(order, Order::Big) { Endian::Big } else { Endian::Little });
        let mut include = self.includes.folders;
        // The system's headers describe only its own model.
        if model.unwrap_or_default() == DataModel::Lp64 && ARCH == "x86_64" {
            include.extend(
                ["/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"].map(PathBuf::from),
            );
        }
        let options = Options { include, defines: self.define, model, endian };
        let Imported { spec, diagnostics, sources } = sniff_import::import(&Disk, &self.file, &options);
        sources.files.iter().for_each(|file| files::spare(&file.path));
        if !diagnostics.is_empty() {
            tell(diagnostic::render(&diagnostics, &sources, true));
        }
        let (text, tally) = spec.ok_or(Exit::Reported)?;
        files::write_or_print(self.output.as_deref(), text.as_bytes())?;
        tell(tally);
        Ok(())
    }
}
