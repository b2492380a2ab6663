//! `sniff lsp`

use std::io::{self, BufReader};

use super::Exit;
use crate::load::Includes;

/// Run the language server for an editor, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sniff lsp\n  sniff lsp -I common")]
pub struct Args {
    #[command(flatten)]
    includes: Includes,
    /// Changes nothing; some editors always pass it
    #[arg(long)]
    stdio: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let was_shut_down =
            sniff_lsp::serve(BufReader::new(io::stdin()), io::stdout(), self.includes.folders)?;
        Ok(was_shut_down.then_some(()).ok_or(Exit::Reported)?)
    }
}
