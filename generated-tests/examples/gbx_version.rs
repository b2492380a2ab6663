//! Saves a Trackmania map with the description in its header as another version.
//!
//! `cargo run --example gbx_version -- in.Map.Gbx out.Map.Gbx 4`

use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use generated_tests::gbx::{Gbx, GbxHeaderChunkContent as Header};
use sniff_runtime::{Change, Conform, SniffBlock};

/// Changes the version of a Trackmania map's description
#[derive(Parser)]
struct Args {
    /// The map
    input: PathBuf,
    /// Where to write the changed map
    output: PathBuf,
    /// The version, older or newer
    version: u8,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let failed = || format!("cannot read {}", args.input.display());
    let bytes = std::fs::read(&args.input).with_context(failed)?;
    let mut map = Gbx::from_bytes(&bytes).with_context(failed)?;
    for change in set_version(&mut map, args.version)? {
        println!("{change}");
    }
    std::fs::write(&args.output, map.to_bytes()?)
        .with_context(|| format!("cannot write {}", args.output.display()))
}

/// The version is an ordinary field. Conforming then drops and adds the fields that depend on it.
pub fn set_version(map: &mut Gbx, version: u8) -> anyhow::Result<Vec<Change>> {
    let description = map.header_chunks.iter_mut().flatten().find_map(|chunk| match &mut chunk.content {
        Header::Description(chunk) => Some(&mut chunk.description),
        _ => None,
    });
    description.context("the file has no map's description")?.version = version;
    Ok(map.conform()?)
}
