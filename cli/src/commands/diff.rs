//! `sniff diff`

mod report;

use std::path::PathBuf;

use report::{FileChange, Files, Report};
use sniff_diff::{Contrast, Diff, NEW, OLD};
use sniff_spec::ir::Spec;
use sniff_spec::source::Source;

use super::{Exit, tell};
use crate::load::{Includes, Loaded};
use crate::target::Target;
use crate::{files, terminal};

const EXAMPLES: &str = "Examples:
  sniff diff old.sniff formats/map.sniff
  git worktree add ../released v1.0 && sniff diff ../released/map.sniff map.sniff --wire-only
  sniff diff old.sniff formats/map.sniff --files maps --glob '*.gbx'";

/// Show what an edit to a spec changes, on the wire and in Rust
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The spec before the edit
    old: PathBuf,
    /// The spec after it
    new: PathBuf,
    #[command(flatten)]
    includes: Includes,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Leave out the changes in Rust, also from the exit status
    #[arg(long)]
    wire_only: bool,
    /// Also list the files in this folder that read differently; may be repeated
    #[arg(long, value_name = "DIR")]
    files: Vec<PathBuf>,
    /// Of those, take only the files that match; may be repeated
    #[arg(long, value_name = "PATTERN", value_parser = files::glob, requires = "files")]
    glob: Vec<globset::GlobMatcher>,
    #[command(flatten, next_help_heading = "How to read the --files")]
    target: Target,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        files::one_standard_input([&self.old, &self.new].into_iter().chain(&self.files))?;
        if self.files.is_empty() && (self.target.record.is_some() || !self.target.settings.is_empty()) {
            return Err(Exit::Usage(
                "`--type` and `--set` say how to read `--files`, which is missing".into(),
            )
            .into());
        }
        let (old, new) = (self.includes.load(&self.old), self.includes.load(&self.new));
        let mut loaded = [old?, new?];
        self.mention_shared_imports(&loaded);
        share_default_name(&mut loaded);
        self.target.limits.run(|| self.compare(&loaded))
    }

    /// An old spec that comes from `git show` still imports today's files.
    fn mention_shared_imports(&self, [old, new]: &[Loaded; 2]) {
        let is_shared = |import: &&Source| {
            let mut theirs = new.sources.files.iter().skip(1);
            theirs.any(|other| same_file::is_same_file(&import.path, &other.path).unwrap_or(false))
        };
        let shared = old.sources.files.iter().skip(1).find(is_shared);
        if let Some(import) =
            shared.filter(|_| [&self.old, &self.new].iter().any(|path| files::is_standard(path)))
        {
            tell(format_args!(
                "warning: both specs import {}, so no edit of it shows; compare two whole checkouts",
                terminal::name(&import.path)
            ));
        }
    }

    fn compare(&self, loaded: &[Loaded; 2]) -> anyhow::Result<()> {
        let specs = loaded.each_ref().map(|loaded| &loaded.spec);
        let diff = Diff::new(specs[OLD], specs[NEW]);
        let report = Report {
            sources: loaded.each_ref().map(|loaded| &loaded.sources),
            files: (!self.files.is_empty()).then(|| self.compare_files(&diff, specs)).transpose()?,
            wire: diff.wire(),
            rust: (!self.wire_only).then(|| diff.rust()),
        };
        let text = if self.json { report.json() } else { terminal::lines(&report.to_string()) };
        let printed = files::write_or_print(None, text.as_bytes());
        // A closed pipe must not turn a difference into a success.
        if report.is_empty() { printed } else { Err(Exit::Reported.into()) }
    }

    fn compare_files(&self, diff: &Diff<'_>, specs: [&Spec; 2]) -> anyhow::Result<Files> {
        let readers = [self.target.interpreter(specs[OLD])?, self.target.interpreter(specs[NEW])?];
        let mut found = Files::default();
        for path in files::walk(&self.files, &self.glob)? {
            match diff.contrast(readers.each_ref(), &files::read(&path)?) {
                Contrast::Same => found.same += 1,
                Contrast::Refused => found.refused += 1,
                Contrast::Unknown(outcome) | Contrast::Differs(outcome) => {
                    found.changed.push(FileChange { path: path.display().to_string(), outcome });
                }
            }
        }
        anyhow::ensure!(
            found.same > 0 || !found.changed.is_empty(),
            "neither spec reads any of the files, so they show nothing; see why with `sniff roundtrip`"
        );
        Ok(found)
    }
}

/// The two are one file at two times, so a root that is named after its file has one Rust name in both.
fn share_default_name(loaded: &mut [Loaded; 2]) {
    let [old, new] = loaded.each_ref().map(is_named_after_file);
    let (from, to) = match (old, new) {
        (true, true) => (NEW, OLD),
        (true, false) if is_stem(&loaded[NEW].spec) => (NEW, OLD),
        (false, true) if is_stem(&loaded[OLD].spec) => (OLD, NEW),
        _ => return,
    };
    let name = loaded[from].spec.name.clone();
    let spec = &mut loaded[to].spec;
    if let Some(root) = spec.root {
        spec[root].name = name;
    }
}

fn is_stem(spec: &Spec) -> bool {
    spec.files.first().is_some_and(|(stem, _)| *stem == spec.name)
}

fn is_named_after_file(Loaded { spec, sources }: &Loaded) -> bool {
    is_stem(spec) && spec.root.is_some_and(|root| sources.text(spec[root].span) != spec.name)
}
