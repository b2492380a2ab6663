//! Prints the inputs of a Trackmania run as CSV.
//!
//! `cargo run --example gbx_inputs -- A01.Replay.Gbx`

#[allow(dead_code, reason = "the examples share it")]
mod gbx;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use generated_tests::gbx::Gbx;
use sniff_runtime::SniffBlock;

use gbx::inputs::{Input, inputs};

/// Prints the inputs of a run as CSV: milliseconds from the start, the control and its value
#[derive(Parser)]
struct Args {
    /// A replay or a ghost
    file: PathBuf,
    /// Which of its ghosts, from 0
    #[arg(long, default_value_t = 0)]
    ghost: usize,
}

fn main() -> anyhow::Result<()> {
    let Args { file, ghost } = Args::parse();
    let failed = || format!("cannot read {}", file.display());
    let bytes = std::fs::read(&file).with_context(failed)?;
    let gbx = Gbx::from_bytes(&bytes).with_context(failed)?;
    let ghosts = gbx::parts::ghosts(&gbx);
    let ghost = ghosts.get(ghost).with_context(|| format!("{} has no ghost {ghost}", file.display()))?;
    let inputs = inputs(&gbx, ghost).context("that run has no inputs that can be decoded")?;

    let mut out = std::io::stdout().lock();
    writeln!(out, "time,control,value")?;
    for Input { time, control, value } in inputs {
        writeln!(out, "{time},\"{}\",{value}", control.replace('"', "\"\""))?;
    }
    Ok(())
}
