//! `sniff set`

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use sniff_engine::{Document, Format};

use super::{Exit, tell};
use crate::load::SpecArgs;
use crate::target::Target;
use crate::{files, report};

const EXAMPLES: &str = "Examples:
  sniff set race.sniff monza.race 'laps[0].driver=Ada Lovelace' -o monza.race
  sniff set zip.sniff a.zip 'entries[0].data=@new.txt' --remove 'entries[2]' -o b.zip
  sniff set race.sniff monza.race version=1 --conform -o old.race";

/// Edit fields of a file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// The file, or - for standard input
    file: PathBuf,
    /// A field and its new value, as in the JSON; text needs no quotes, and @FILE stands for that file's bytes
    #[arg(value_name = "PATH=VALUE", value_parser = assignment, required_unless_present_any = ["remove", "insert", "conform"])]
    assignments: Vec<(String, String)>,
    /// Take out an item of a list or an optional field; may be repeated
    #[arg(long, value_name = "PATH")]
    remove: Vec<String>,
    /// Add an item before the one at PATH, or after the last; may be repeated
    #[arg(long, value_name = "PATH=VALUE", value_parser = assignment)]
    insert: Vec<(String, String)>,
    /// Then drop and add the fields that the conditions now ask for, as after a change of version
    #[arg(long)]
    conform: bool,
    /// The file to write, which may be FILE, or - for standard output; it is replaced only on success
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    target: Target,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(path, value)| (path.into(), value.into())).ok_or("wanted PATH=VALUE")
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let attached: Vec<PathBuf> =
            self.assignments.iter().filter_map(|(_, value)| Some(value.strip_prefix('@')?.into())).collect();
        files::one_standard_input([&self.spec.path, &self.file].into_iter().chain(&attached))?;
        if self.insert.iter().any(|(_, value)| value.starts_with('@')) {
            return Err(Exit::Usage(
                "`--insert` takes no @FILE; insert an empty value, and then set that".into(),
            )
            .into());
        }
        let loaded = self.spec.load()?;
        let bytes = self.target.limits.run(|| {
            let interpreter = self.target.interpreter(&loaded.spec)?;
            let value = report::reading(
                &self.file,
                interpreter.read_shared(&files::read(&self.file)?.into()),
                &loaded.sources,
            )?;
            let mut document =
                Document::new(&Format::of_spec(loaded.spec.clone().into()), &interpreter, value);
            self.edit(&mut document)?;
            super::pack::write(&interpreter, document.value(), &loaded.sources)
        })?;
        files::write_edited(&self.output, &bytes, &self.file)
    }

    /// Every index counts the items of the file as it was read, so lists change last, and from their ends.
    fn edit(&self, document: &mut Document) -> anyhow::Result<()> {
        for (path, value) in &self.assignments {
            match value.strip_prefix('@') {
                Some(file) => document.set_bytes(path, files::read(Path::new(file))?),
                None => document.set(path, value),
            }?;
        }
        let removals = self.remove.iter().map(|path| (path, None));
        let mut changes: Vec<_> =
            removals.chain(self.insert.iter().rev().map(|(path, value)| (path, Some(value)))).collect();
        changes.sort_by_cached_key(|(path, _)| Reverse(steps(path)));
        changes.dedup_by(|a, b| a.1.is_none() && b.1.is_none() && steps(a.0) == steps(b.0));
        for (path, value) in changes {
            match value {
                Some(value) => document.insert(path, value),
                None => document.remove(path),
            }?;
        }
        if self.conform {
            document.conform()?.into_iter().for_each(tell);
        }
        Ok(())
    }
}

/// A path in a form that sorts indexes as numbers.
fn steps(path: &str) -> Vec<Result<usize, String>> {
    let parts = path.split(['.', '[', ']']).filter(|part| !part.is_empty());
    parts.map(|part| part.parse().map_err(|_| part.to_owned())).collect()
}
