//! What became of each file, with the failures grouped by their line of the spec.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use sniff_engine::{Blob, Coverage, Failure, Interpreter};
use sniff_spec::source::{Sources, Span};

use crate::report::{counted, place, quote};
use crate::{files, terminal};

/// The results of any number of files.
#[derive(Default)]
pub struct Survey {
    files: usize,
    read: usize,
    groups: BTreeMap<Cause, Group>,
    pub coverage: Coverage,
}

/// What the files of a group have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cause {
    stage: Stage,
    span: Option<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Open,
    Read,
    Write,
    Compare,
}

struct Group {
    files: usize,
    /// The smallest, since that is the easiest to look into.
    sample: Sample,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Sample {
    size: usize,
    path: PathBuf,
    message: String,
}

impl Survey {
    /// Reads a file, writes it and compares.
    pub fn try_file(&mut self, interpreter: &Interpreter, path: &Path, cover: bool) {
        self.files += 1;
        let (size, outcome) = match files::read(path) {
            Ok(bytes) => (bytes.len(), self.try_bytes(interpreter, &bytes.into(), cover)),
            Err(error) => {
                (0, Err((Cause { stage: Stage::Open, span: None }, error.root_cause().to_string())))
            }
        };
        if let Err((cause, message)) = outcome {
            self.add(cause, Group { files: 1, sample: Sample { size, path: path.to_owned(), message } });
        }
    }

    fn try_bytes(
        &mut self,
        interpreter: &Interpreter,
        bytes: &Blob,
        cover: bool,
    ) -> Result<(), (Cause, String)> {
        let during =
            |stage| move |failure: Failure| (Cause { stage, span: failure.span }, failure.to_string());
        let value =
            if cover { interpreter.cover(bytes, &mut self.coverage) } else { interpreter.read_shared(bytes) };
        let value = value.map_err(during(Stage::Read))?;
        self.read += 1;
        let written = interpreter.write(&value).map_err(during(Stage::Write))?;
        if written == **bytes {
            return Ok(());
        }
        let offset = written.iter().zip(&**bytes).take_while(|(new, old)| new == old).count();
        let (old, new) = (bytes.len(), written.len());
        let message =
            format!("its {old} bytes and the {new} written differ from offset {offset} ({offset:#x})");
        Err((Cause { stage: Stage::Compare, span: None }, message))
    }

    fn add(&mut self, cause: Cause, group: Group) {
        let merged = match self.groups.remove(&cause) {
            Some(known) => Group { files: known.files + group.files, sample: known.sample.min(group.sample) },
            None => group,
        };
        self.groups.insert(cause, merged);
    }

    /// This and the results of other files.
    pub fn and(mut self, other: Self) -> Self {
        (self.files, self.read) = (self.files + other.files, self.read + other.read);
        other.groups.into_iter().for_each(|(cause, group)| self.add(cause, group));
        self.coverage.add(other.coverage);
        self
    }

    pub fn failed(&self) -> usize {
        self.groups.values().map(|group| group.files).sum()
    }

    /// The totals, then the groups, the largest first.
    pub fn report(&self, sources: &Sources) -> String {
        let identical = self.files - self.failed();
        let mut text =
            format!("{}: {} read, {identical} identical\n", counted(self.files, "file"), self.read);
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_by_key(|(_, group)| Reverse(group.files));
        for (cause, Group { files, sample }) in groups {
            let fate = match cause.stage {
                Stage::Open => "could not be opened",
                Stage::Read => "did not read",
                Stage::Write => "did not write",
                Stage::Compare => "came back different",
            };
            let line =
                cause.span.map(|span| format!(" at {}: {}", place(sources, span), quote(sources, span)));
            let _ = writeln!(text, "\n{} {fate}{}", counted(*files, "file"), line.unwrap_or_default());
            let _ = writeln!(text, "  {}\n  {}", terminal::name(&sample.path), sample.message);
        }
        text
    }
}
