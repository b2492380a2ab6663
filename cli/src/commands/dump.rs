//! `sniff dump`

mod tree;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use sniff_engine::{Blob, Failure, Interpreter, Misses, Shorten, Trace, Value, nearest_path};
use sniff_spec::source::Sources;

use super::tell;
use crate::load::{Loaded, SpecArgs};
use crate::target::Target;
use crate::{files, report};

const EXAMPLES: &str = "Examples:
  sniff dump png.sniff image.png
  sniff dump png.sniff image.png 'chunk[0].body' --hex
  sniff dump png.sniff image.png --json > image.json
  sniff dump snf.sniff block.bin --type BLOCK_BOT_HEADER --set num_blocks=3";

/// Show a file's fields, as a tree or as JSON
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    spec: SpecArgs,
    /// The file, or - for standard input
    file: PathBuf,
    /// Show only this part, such as 'frames[2].riff'
    #[arg(value_name = "PATH")]
    part: Option<String>,
    /// Print the value as JSON, which `pack` takes
    #[arg(long, conflicts_with_all = ["hex", "all"])]
    json: bool,
    /// Put each field's bytes beside it
    #[arg(long)]
    hex: bool,
    /// Show long lists, bytes and text in full
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    target: Target,
}

/// How many items of a list the tree shows.
const ITEMS: usize = 10;

const CUT_SHORT: &str = "the file reads, but the rest of its tree takes more memory than the budget allows; \
    raise it with `--max-memory`, or use `--json`";

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        files::one_standard_input([&self.spec.path, &self.file])?;
        let loaded = self.spec.load()?;
        self.target.limits.run(|| {
            let (interpreter, bytes) =
                (self.target.interpreter(&loaded.spec)?, files::read(&self.file)?.into());
            if self.json {
                self.print_json(&interpreter, &bytes, &loaded)
            } else {
                self.print_tree(&interpreter, &bytes, &loaded)
            }
        })
    }

    fn part(&self) -> &str {
        self.part.as_deref().unwrap_or_default().trim_start_matches('.')
    }

    fn no_part(&self, interpreter: &Interpreter, value: &Value) -> String {
        let near = nearest_path(interpreter.spec, &interpreter.ty(), value, self.part());
        let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        format!("the file has nothing at `{}`{hint}", self.part())
    }

    fn print_json(&self, interpreter: &Interpreter, bytes: &Blob, loaded: &Loaded) -> anyhow::Result<()> {
        let (value, missed) = interpreter.read_with_misses(bytes).map_err(|failure| {
            // Only a trace keeps decoded bytes.
            let outline = Shorten { items: Some(0), paths: vec![failure.error.path().to_owned()] };
            let trace = failure.error.packed_at().map(|_| interpreter.trace_shared(bytes, &outline));
            explain(&failure, trace.as_ref(), bytes, &loaded.sources)
        })?;
        let json = interpreter
            .to_json(&value)
            .select(self.part())
            .with_context(|| self.no_part(interpreter, &value))?;
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        serde_json::to_writer_pretty(&mut out, &json).map_err(io::Error::from)?;
        writeln!(out)?;
        out.flush()?;
        misses(&missed, loaded).iter().for_each(|line| tell(format_args!("note: {line}")));
        abandon(value);
        Ok(())
    }

    fn print_tree(&self, interpreter: &Interpreter, bytes: &Blob, loaded: &Loaded) -> anyhow::Result<()> {
        let paths = self.part.iter().map(|_| self.part().to_owned()).collect();
        let trace = interpreter.trace_shared(bytes, &Shorten { items: (!self.all).then_some(ITEMS), paths });
        let tree =
            tree::Tree { spec: interpreter.spec, trace: &trace, file: bytes, hex: self.hex, all: self.all };
        let nodes = tree::select(&trace.nodes, self.part());
        let mut out = BufWriter::with_capacity(1 << 16, anstream::stdout().lock());
        let printed = tree.print(&nodes, &mut out).and_then(|()| out.flush());
        if let Err(failure) = &trace.result {
            return Err(explain(failure, Some(&trace), bytes, &loaded.sources));
        }
        anyhow::ensure!(!trace.cut_short, CUT_SHORT);
        if let (Ok(value), true) = (&trace.result, nodes.is_empty() && !self.part().is_empty()) {
            anyhow::bail!(self.no_part(interpreter, value));
        }
        // The tree says it too, but it may leave that item out.
        if !self.all {
            misses(&trace.misses, loaded).iter().for_each(|line| tell(format_args!("note: {line}")));
        }
        trace.result.into_iter().for_each(abandon);
        Ok(printed?)
    }
}

/// A line for each statement that has left something unread.
pub fn misses(misses: &Misses, loaded: &Loaded) -> Vec<String> {
    let lines = misses.0.iter().map(|(site, miss)| {
        let place = report::place(&loaded.sources, loaded.spec[site.record][site.statement].span);
        let times = if miss.count > 1 { format!(" {} times, first", miss.count) } else { String::new() };
        let raised = miss.span.map(|span| format!(" ({})", report::place(&loaded.sources, span)));
        let reason = report::printable(&miss.reason) + &raised.unwrap_or_default();
        format!("{place}: `{}` did not read{times}: {reason}", miss.name)
    });
    lines.collect()
}

/// The process is about to end, and freeing a large value takes half as long as reading it.
fn abandon(value: Value) {
    std::mem::forget(value);
}

fn explain(failure: &Failure, trace: Option<&Trace>, file: &[u8], sources: &Sources) -> anyhow::Error {
    let space = match failure.error.packed_at() {
        Some(_) => trace.and_then(|trace| Some(&*trace.spaces[trace.failed_in?].bytes)),
        None => Some(file),
    };
    let bytes = space.map(|space| report::bytes_around(space, failure.error.offset()));
    anyhow!("{}{}", report::failure(failure, sources), bytes.unwrap_or_default())
}
