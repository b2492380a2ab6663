//! `sniff fmt`

use std::path::{Path, PathBuf};

use anyhow::ensure;
use sniff_spec::source::{Source, Sources};
use sniff_spec::{diagnostic, format, load};

use super::{Exit, tell};
use crate::files;
use crate::terminal::name;

/// Format specs in place
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sniff fmt map.sniff notes.md\n  sniff fmt formats --check")]
pub struct Args {
    /// Specs, pages that hold one, or folders of .sniff files; `-` formats standard input to standard output
    #[arg(value_name = "SPEC", required = true)]
    paths: Vec<PathBuf>,
    /// Change nothing, and fail if a file would change
    #[arg(long)]
    check: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        files::one_standard_input(&self.paths)?;
        let mut is_sound = true;
        for path in files::walk(&self.paths, &[files::glob("*.sniff")?])? {
            is_sound &= self.file(&path).unwrap_or_else(|error| {
                tell(format_args!("{ERROR}error{ERROR:#}: {error:#}", ERROR = super::ERROR));
                false
            });
        }
        Ok(is_sound.then_some(()).ok_or(Exit::Reported)?)
    }

    /// Returns whether the file is as it should be now.
    fn file(&self, path: &Path) -> anyhow::Result<bool> {
        ensure!(!load::is_ksy(path), "{} is YAML, which `fmt` leaves to other tools", name(path));

        let text = files::read_text(path)?;
        match format::format(path, &text) {
            Err(mistakes) => {
                let sources = Sources { files: vec![Source::new(path, &text)] };
                tell(diagnostic::render(&mistakes, &sources, true).trim_end());
                Ok(false)
            }
            Ok(formatted) if self.check && formatted != text => {
                let same =
                    text.split('\n').zip(formatted.split('\n')).take_while(|(old, new)| old == new).count();
                tell(format_args!("{}:{}: not formatted", name(path), same + 1));
                Ok(false)
            }
            Ok(formatted) if self.check || (formatted == text && !files::is_standard(path)) => Ok(true),
            Ok(formatted) => files::write_edited(path, formatted.as_bytes(), path).map(|()| true),
        }
    }
}
