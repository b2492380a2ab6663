//! `sniff completions`

use clap::CommandFactory;

use crate::files;

/// Print a script that completes these commands in a shell
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  source <(sniff completions bash)\n  sniff completions zsh > ~/.zfunc/_sniff"
)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Cli::command(), "sniff", &mut script);
        files::write_or_print(None, &script)
    }
}
