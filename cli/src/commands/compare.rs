//! `sniff compare`

use std::fmt::Write;
use std::path::PathBuf;

use serde::Serialize;
use sniff_engine::{Blob, Comparison, Difference, Interpreter, Json, Value};
use sniff_spec::ir::Spec;
use sniff_spec::source::Sources;

use super::Exit;
use crate::load::SpecArgs;
use crate::target::Target;
use crate::{files, report, terminal};

const EXAMPLES: &str = "Examples:
  sniff compare race.sniff before.race after.race
  sniff compare png.sniff a.png b.png --derived --json";

/// Show what differs between two files, by path
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// The old file, or - for standard input
    a: PathBuf,
    /// The new one
    b: PathBuf,
    /// Also list the counts, sizes, offsets and checksums that differ
    #[arg(long)]
    derived: bool,
    /// Print JSON, with the values in full
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

/// One difference in the JSON.
#[derive(Default, Serialize)]
struct Entry<'d> {
    change: &'d str,
    path: &'d str,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_path: Option<&'d str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<Json<'d>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new: Option<Json<'d>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    derived: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<usize>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        files::one_standard_input([&self.spec.path, &self.a, &self.b])?;
        let loaded = self.spec.load()?;
        self.target.limits.run(|| {
            let (spec, bytes) =
                (&loaded.spec, [files::read(&self.a)?, files::read(&self.b)?].map(Blob::from));
            let found = self.differences(&self.target.interpreter(spec)?, &bytes, &loaded.sources)?;
            let offset = bytes[0].iter().zip(&*bytes[1]).take_while(|(a, b)| a == b).count();
            // Files with equal values may still differ, and that must not pass for no difference.
            let layout = (found.is_empty() && bytes[0] != bytes[1]).then_some(offset);
            let text = if self.json {
                json(spec, &found, layout)?
            } else {
                let note = layout.map(|at| {
                    format!("the values are equal, but their layout differs from offset {at} ({at:#x})\n")
                });
                lines(spec, &found) + &note.unwrap_or_default()
            };
            let printed = files::write_or_print(None, text.as_bytes());
            // A closed pipe must not turn a difference into a success.
            if bytes[0] == bytes[1] { printed } else { Err(Exit::Reported.into()) }
        })
    }

    fn differences(
        &self,
        interpreter: &Interpreter,
        bytes: &[Blob; 2],
        sources: &Sources,
    ) -> anyhow::Result<Vec<Difference>> {
        let read = |path, bytes| report::reading(path, interpreter.read_shared(bytes), sources);
        let values = [read(&self.a, &bytes[0])?, read(&self.b, &bytes[1])?];
        let mut comparison =
            Comparison::new(interpreter.spec, &interpreter.ty(), values.each_ref(), usize::MAX);
        if self.derived {
            let outlines = bytes.each_ref().map(|bytes| interpreter.outline(bytes));
            anyhow::ensure!(
                outlines.iter().all(|outline| !outline.cut_short),
                "`--derived` takes more memory than the budget allows; raise it with `--max-memory`"
            );
            comparison.add_derived(outlines.each_ref());
        }
        Ok(comparison.found)
    }
}

/// A line for each difference, which starts with a sign for its kind.
pub(super) fn lines(spec: &Spec, differences: &[Difference]) -> String {
    let mut text = String::new();
    for difference in differences {
        let (path, remark) = (difference.path(), if difference.is_derived { " (derived)" } else { "" });
        let line = match (difference.shown(spec), &difference.sides[0]) {
            (_, Some(old)) if difference.change() == "moved" => format!("> {path}: moved from {}", old.path),
            ([Some(old), Some(new)], _) => format!("~ {path}: {old} -> {new}{remark}"),
            ([Some(old), _], _) => format!("- {path}: {old}"),
            ([_, new], _) => format!("+ {path}: {}", new.unwrap_or_default()),
        };
        let _ = writeln!(text, "{}", terminal::line(&line));
    }
    text
}

fn json(spec: &Spec, differences: &[Difference], layout: Option<usize>) -> serde_json::Result<String> {
    let plain = |difference: &Difference| {
        difference.sides.each_ref().map(|side| Some(side.as_ref()?.value.without_layout()))
    };
    let values: Vec<[Option<Value>; 2]> = differences.iter().map(plain).collect();
    let entries = differences.iter().zip(&values).map(|(difference, values)| {
        let (change, path) = (difference.change(), difference.path());
        let [old, new] = values.each_ref().map(|value| {
            Some(Json::new(spec, &difference.ty, value.as_ref().filter(|_| change != "moved")?))
        });
        let old_path = difference.sides[0].as_ref().map(|old| &*old.path).filter(|old| *old != path);
        Entry { change, path, old_path, old, new, derived: difference.is_derived, offset: None }
    });
    let layout = layout.map(|offset| Entry { change: "layout", offset: Some(offset), ..Entry::default() });
    Ok(serde_json::to_string_pretty(&entries.chain(layout).collect::<Vec<_>>())? + "\n")
}
