//! The command line. Each subcommand is one file with an `Args` and its `run`.

mod check;
mod compare;
mod completions;
mod diff;
mod doc;
mod dump;
mod export;
mod fix;
mod fmt;
mod formats;
mod generate;
mod identify;
mod import;
mod lsp;
mod pack;
mod roundtrip;
mod set;
mod view;

use std::io::{self, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use clap::{Parser, Subcommand};

/// Check, document, dump, pack and compare binary formats from one spec.
#[derive(Parser)]
#[command(name = "sniff", version, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUS: &str =
    "Exit status: 0 for success, 1 for a bad spec, bad data or a difference, 2 for bad usage.";

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Fmt(fmt::Args),
    Gen(generate::Args),
    Doc(doc::Args),
    Dump(dump::Args),
    Pack(pack::Args),
    Set(set::Args),
    Compare(compare::Args),
    Fix(fix::Args),
    View(view::Args),
    Roundtrip(roundtrip::Args),
    Diff(diff::Args),
    Import(import::Args),
    Export(export::Args),
    Formats(formats::Args),
    Identify(identify::Args),
    Lsp(lsp::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Check(args) => args.run(),
            Self::Fmt(args) => args.run(),
            Self::Gen(args) => args.run(),
            Self::Doc(args) => args.run(),
            Self::Dump(args) => args.run(),
            Self::Pack(args) => args.run(),
            Self::Set(args) => args.run(),
            Self::Compare(args) => args.run(),
            Self::Fix(args) => args.run(),
            Self::View(args) => args.run(),
            Self::Roundtrip(args) => args.run(),
            Self::Diff(args) => args.run(),
            Self::Import(args) => args.run(),
            Self::Export(args) => args.run(),
            Self::Formats(args) => args.run(),
            Self::Identify(args) => args.run(),
            Self::Lsp(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}

/// A failure with an exit status of its own, or with nothing left to say. Any other error is printed and exits 1.
#[derive(Debug)]
pub enum Exit {
    /// The command has said what is wrong: exit 1.
    Reported,
    /// The arguments make no sense: exit 2.
    Usage(String),
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Reported => "the command failed",
            Self::Usage(message) => message,
        })
    }
}

impl std::error::Error for Exit {}

const ERROR: Style = AnsiColor::BrightRed.on_default().bold();

/// Prints a line to standard error, with its colours only on a terminal.
pub fn tell(message: impl std::fmt::Display) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr().lock(), "{}", crate::terminal::styled(&message.to_string()));
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let Err(error) = Cli::parse().command.run() else { return ExitCode::SUCCESS };
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let exit = error.downcast_ref::<Exit>();
    if !matches!(exit, Some(Exit::Reported)) {
        tell(format_args!("{ERROR}error{ERROR:#}: {error:#}"));
    }
    ExitCode::from(if matches!(exit, Some(Exit::Usage(_))) { 2 } else { 1 })
}
