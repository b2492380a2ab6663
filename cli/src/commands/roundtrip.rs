//! `sniff roundtrip`

mod coverage;
mod survey;

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use sniff_spec::ir::Spec;

use self::survey::Survey;
use crate::load::SpecArgs;
use crate::report::counted;
use crate::target::{NO_STACK, Target};
use crate::{files, terminal};

const EXAMPLES: &str = "Examples:
  sniff roundtrip png.sniff image.png
  sniff roundtrip gbx.sniff Maps Replays --glob '*.gbx' --coverage";

/// Read files, write them back and compare the bytes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// Files and folders, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// In folders, take only files whose name or path there matches, in any letter case; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = files::glob)]
    glob: Vec<globset::GlobMatcher>,
    /// Also list what no file took of the spec, the unknown tags, and the share of bytes left opaque
    #[arg(long)]
    coverage: bool,
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        files::one_standard_input(self.paths.iter().chain([&self.spec.path]))?;
        let loaded = self.spec.load()?;
        let record = self.target.interpreter(&loaded.spec)?.record;
        let paths = files::walk(&self.paths, &self.glob)?;
        let survey = self.survey(&loaded.spec, &paths)?;
        let mut text = survey.report(&loaded.sources);
        if self.coverage {
            text += &coverage::report(&survey.coverage, &loaded, record);
        }
        let printed = files::write_or_print(None, terminal::lines(&text).as_bytes());
        match survey.failed() {
            0 => printed,
            failed => {
                anyhow::bail!("{failed} of {} did not come back identical", counted(paths.len(), "file"))
            }
        }
    }

    /// Tries the files on all cores.
    fn survey(&self, spec: &Spec, paths: &[PathBuf]) -> anyhow::Result<Survey> {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {eta} left")?;
        let (bar, next) = (ProgressBar::new(paths.len() as u64).with_style(style), AtomicUsize::new(0));
        let work = || -> anyhow::Result<Survey> {
            let (interpreter, mut survey) = (self.target.interpreter(spec)?, Survey::default());
            while let Some(path) = paths.get(next.fetch_add(1, Ordering::Relaxed)) {
                survey.try_file(&interpreter, path, self.coverage);
                bar.inc(1);
            }
            Ok(survey)
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get).min(paths.len());
        let survey = thread::scope(|scope| {
            // Where memory is capped, fewer threads do the same work.
            let spawned =
                (0..cores).map_while(|_| self.target.limits.thread().spawn_scoped(scope, work).ok());
            let workers: Vec<_> = spawned.collect();
            let parts =
                workers.into_iter().map(|w| w.join().unwrap_or_else(|e| std::panic::resume_unwind(e)));
            parts.reduce(|all, part| Ok(all?.and(part?))).context(NO_STACK)?
        });
        bar.finish_and_clear();
        survey
    }
}
