//! `sniff view`

mod server;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use sniff_engine::{Disk, Files};
use sniff_workbench::{Host, Settings, Workbench};

use super::{Exit, tell};
use crate::load::SpecArgs;
use crate::target::Target;
use crate::{files, terminal};

const EXAMPLES: &str = "Examples:
  sniff view png.sniff image.png
  sniff view new.sniff unknown.bin
  sniff view gbx.sniff A01.Map.Gbx --port 8080 --no-open";

/// Open a file beside its spec in the browser, to see, edit and compare it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// The file
    file: PathBuf,
    /// The port to listen at, on this machine only [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        if [&self.spec.path, &self.file].iter().any(|path| files::is_standard(path)) {
            return Err(
                Exit::Usage("`view` watches and saves its files, so neither can be `-`".into()).into()
            );
        }
        self.target.limits.run(|| {
            let mut workbench = Workbench::open(Box::new(OnDisk), self.settings())
                .with_context(|| format!("cannot read {}", terminal::name(&self.file)))?;
            let server = server::Server::start(self.port.unwrap_or(0))?;
            files::write_or_print(None, format!("{}\n", server.address).as_bytes())?;
            if !self.no_open
                && let Err(error) = open::that_detached(&server.address)
            {
                tell(format_args!(
                    "warning: cannot start a browser ({error}), so open that address yourself"
                ));
            }
            tell("The workbench runs until you press Ctrl+C. It saves nothing unasked.");
            server.serve(&mut workbench);
            Ok(())
        })
    }

    fn settings(&self) -> Settings {
        Settings {
            spec: self.spec.path.clone(),
            includes: self.spec.includes.folders.clone(),
            file: self.file.clone(),
            record: self.target.record.clone(),
            inputs: self.target.settings.clone(),
            limits: self.target.limits.limits(),
            ..Settings::default()
        }
    }
}

struct OnDisk;

impl Host for OnDisk {
    fn specs(&self) -> &dyn Files {
        &Disk
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }

    fn stamp(&self, path: &Path) -> Option<u64> {
        let (about, mut hasher) =
            (fs::metadata(path).or_else(|_| fs::symlink_metadata(path)).ok()?, DefaultHasher::new());
        (about.len(), about.modified().ok()).hash(&mut hasher);
        Some(hasher.finish())
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        // From the current folder, so that a file called `-` is not standard output.
        let path = std::path::absolute(path)?;
        files::write_or_print(Some(&path), bytes).map_err(|error| io::Error::other(format!("{error:#}")))
    }
}
