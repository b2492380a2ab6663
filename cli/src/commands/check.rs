//! `sniff check`

use crate::load::SpecArgs;

/// Report every mistake in a spec
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sniff check formats/png.sniff\n  sniff check map.sniff -I common")]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        self.spec.load().map(drop)
    }
}
