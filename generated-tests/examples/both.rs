//! `sniff dump`, `pack` and `roundtrip` for the shipped specs, in generated code and the interpreter at once.
//!
//! It fails where the two differ, so a script that is given it in place of `sniff` tests both.

#[path = "../tests/cases/engines.rs"]
mod engines;
#[path = "../tests/cases/laws.rs"]
mod laws;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io, thread};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use sniff_runtime::SniffBlock;

use engines::{Engines, Generated};

#[derive(Parser)]
enum Command {
    /// Prints a file's JSON
    Dump {
        spec: PathBuf,
        file: PathBuf,
        #[arg(long, required = true)]
        json: bool,
    },
    /// Writes a file from its JSON
    Pack {
        spec: PathBuf,
        json: PathBuf,
        #[arg(short)]
        output: PathBuf,
    },
    /// Reads files and writes them back
    Roundtrip { spec: PathBuf, files: Vec<PathBuf> },
    /// Tries the laws on bytes and values near those of this JSON
    Laws { spec: PathBuf, json: PathBuf },
}

macro_rules! generated {
    ($module:ident::$root:ident) => {{
        use generated_tests::$module::$root as Root;
        let generated = Generated {
            dump: |bytes| Ok(serde_json::to_string(&Root::from_bytes(bytes)?).unwrap()),
            pack: |json| Ok(engines::parse::<Root>(json)?.to_bytes()),
        };
        (stringify!($module), generated)
    }};
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(if path == "-" { "/dev/stdin".as_ref() } else { path })
        .with_context(|| path.display().to_string())
}

fn pack(engines: &Engines<'_>, json: &Path) -> Result<Vec<u8>> {
    engines.pack(&serde_json::from_slice(&read(json)?)?).map_err(|error| anyhow!(error))
}

fn roundtrip(engines: &Engines<'_>, files: &[PathBuf]) -> Result<()> {
    let mut identical = 0;
    for file in files {
        let bytes = read(file)?;
        match engines.dump(&bytes).and_then(|value| engines.pack(&value)) {
            Ok(written) if written == bytes => identical += 1,
            Ok(_) => eprintln!("{}: it is written differently", file.display()),
            Err(error) => eprintln!("{}: {error}", file.display()),
        }
    }
    println!("{identical} of {} identical in both engines", files.len());
    ensure!(identical == files.len(), "some files did not come back");
    Ok(())
}

fn run(command: &Command) -> Result<()> {
    let (Command::Dump { spec: path, .. }
    | Command::Pack { spec: path, .. }
    | Command::Roundtrip { spec: path, .. }
    | Command::Laws { spec: path, .. }) = command;
    let library = include!(concat!(env!("OUT_DIR"), "/library.rs"));
    let own = library.into_iter().find(|(name, _)| path.file_stem() == Some(name.as_ref()));
    let (_, generated) = own.context("that spec is not compiled in")?;
    let spec = sniff_spec::load::parse_file(path, &[]).check().spec.context("the spec has a mistake")?;
    let engines = Engines::new(generated, &spec, &[]);
    match command {
        Command::Dump { file, .. } => {
            let value = engines.dump(&read(file)?).map_err(|error| anyhow!(error))?;
            io::stdout().write_all(&serde_json::to_vec(&value)?)?;
        }
        Command::Pack { json, output, .. } if output == "-" => {
            io::stdout().write_all(&pack(&engines, json)?)?
        }
        Command::Pack { json, output, .. } => fs::write(output, pack(&engines, json)?)?,
        Command::Roundtrip { files, .. } => roundtrip(&engines, files)?,
        Command::Laws { json, .. } => laws::hold_near(&engines, &pack(&engines, json)?),
    }
    Ok(())
}

fn main() -> Result<()> {
    let worker = thread::Builder::new().stack_size(64 << 20).spawn(|| run(&Command::parse()))?;
    worker.join().map_err(|_| anyhow!("the engines differ, or a law is broken"))?
}
