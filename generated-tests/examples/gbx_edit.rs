//! Renames a Trackmania map, replaces one kind of block by another, and strips the lightmap.
//!
//! `cargo run --example gbx_edit -- in.Map.Gbx out.Map.Gbx --name Dusk --replace RoadTech RoadDirt --strip-lightmap`
//!
//! Nothing here counts, sizes, renumbers or compresses: `to_bytes` does.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Parser;
use generated_tests::gbx::{
    BlockChunkContent, Flag, Gbx, GbxHeaderChunkContent as Header, Id, IdValue, MapChunkContent as Chunk,
};
use sniff_runtime::{Chars, SniffBlock};

/// Edits a Trackmania map
#[derive(Parser)]
struct Args {
    /// The map
    input: PathBuf,
    /// Where to write the edited map
    output: PathBuf,
    /// Give the map this name
    #[arg(long)]
    name: Option<String>,
    /// Turn every block of the model OLD into one of the model NEW
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"])]
    replace: Vec<String>,
    /// Remove the computed shadows
    #[arg(long)]
    strip_lightmap: bool,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let failed = || format!("cannot read {}", args.input.display());
    let bytes = std::fs::read(&args.input).with_context(failed)?;
    let mut map = Gbx::from_bytes(&bytes).with_context(failed)?;
    ensure!(map.body.chunks.is_some(), "{} is not a map", args.input.display());

    if let Some(name) = &args.name {
        rename(&mut map, name);
    }
    for [old, new] in args.replace.as_chunks().0 {
        ensure!(replace_blocks(&mut map, old, new) > 0, "the map has no block `{old}`");
    }
    if args.strip_lightmap {
        strip_lightmap(&mut map);
    }
    std::fs::write(&args.output, map.to_bytes()?)
        .with_context(|| format!("cannot write {}", args.output.display()))
}

/// Sets the name in each place that has it.
pub fn rename(map: &mut Gbx, name: &str) {
    // The games take text for UTF-8 only after a byte-order mark.
    let stored = Chars::from(if name.is_ascii() { name.to_owned() } else { format!("\u{feff}{name}") });
    for chunk in map.header_chunks.iter_mut().flatten() {
        match &mut chunk.content {
            Header::Description(chunk) if chunk.description.name.is_some() => {
                chunk.description.name = Some(stored.clone());
            }
            Header::Identity(chunk) => chunk.identity.name = stored.clone(),
            Header::Xml(chunk) => rename_in_xml(&mut chunk.xml, name),
            _ => {}
        }
    }
    for chunk in map.body.chunks.iter_mut().flatten() {
        match &mut chunk.content {
            Chunk::Blocks(chunk) => chunk.name = stored.clone(),
            Chunk::Name(chunk) => chunk.name = stored.clone(),
            _ => {}
        }
    }
}

/// Sets `name` in `<ident uid=".." name="..">`.
fn rename_in_xml(xml: &mut Chars, name: &str) {
    let after = |from: usize, mark: &[u8]| {
        xml[from..].windows(mark.len()).position(|bytes| bytes == mark).map(|at| from + at + mark.len())
    };
    let Some(start) = after(0, b"<ident ").and_then(|at| after(at, b"name=\"")) else { return };
    let Some(end) = after(start, b"\"") else { return };
    let escaped = name.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    xml.to_mut().splice(start..end - 1, escaped.into_bytes());
}

/// Returns how many blocks it has changed.
pub fn replace_blocks(map: &mut Gbx, old: &str, new: &str) -> usize {
    let mut count = 0;
    let mut replace = |model: &mut Id| {
        if let IdValue::Name(name) = &mut model.value
            && name.text == old
        {
            name.text = new.to_owned().into();
            count += 1;
        }
    };
    for chunk in map.body.chunks.iter_mut().flatten() {
        match &mut chunk.content {
            Chunk::Blocks(chunk) => chunk.blocks.iter_mut().for_each(|block| replace(&mut block.name)),
            // In the first game, each block is a node.
            Chunk::BlockNodes(chunk) => {
                let nodes = chunk.blocks.iter_mut().filter_map(|block| block.node.as_mut()?.get_mut());
                for chunk in nodes.flat_map(|node| &mut node.chunks) {
                    if let BlockChunkContent::Block(block) = &mut chunk.content {
                        replace(&mut block.model.id);
                    }
                }
            }
            _ => {}
        }
    }
    count
}

/// Leaves the map as it is before its shadows are computed.
pub fn strip_lightmap(map: &mut Gbx) {
    for chunk in map.body.chunks.iter_mut().flatten() {
        if let Chunk::Lightmap(chunk) = &mut chunk.content {
            (chunk.has_lightmap, chunk.lightmap, chunk.rest) = (Flag::Off, None, Default::default());
        }
    }
}
