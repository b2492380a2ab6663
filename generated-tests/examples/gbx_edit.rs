//! Edits a Trackmania map, or takes the map or a ghost out of a replay.
//!
//! `cargo run --example gbx_edit -- in.Map.Gbx out.Map.Gbx --name Dusk --replace RoadTech RoadDirt --strip-lightmap`
//!
//! Nothing here counts, sizes, renumbers or compresses: `to_bytes` does.

#[allow(dead_code, reason = "the examples share it")]
pub mod gbx;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Parser;
use generated_tests::gbx::{
    BlockChunkContent, Body, Cell, Chunks, ChunksEntry, ClassId, Flag, Gbx, Id, IdValue,
    MapChunkContent as Chunk, ReplayChunkContent, Vec3,
};
use sniff_runtime::SniffBlock;

use gbx::{blocks, copies, parts};

/// Edits a Trackmania map, or takes a part out of a replay
#[derive(Parser)]
#[command(allow_negative_numbers = true)]
struct Args {
    /// The map or the replay
    input: PathBuf,
    /// Where to write the result
    output: PathBuf,
    /// Take the map out of a replay; the other edits then apply to it
    #[arg(long)]
    extract_map: bool,
    /// Take a ghost out of a replay, counted from 0
    #[arg(long, value_name = "INDEX", num_args = 0..=1, default_missing_value = "0", conflicts_with = "extract_map")]
    extract_ghost: Option<usize>,
    /// Give the map this name
    #[arg(long)]
    name: Option<String>,
    /// Give the map this uid
    #[arg(long)]
    uid: Option<String>,
    /// Set the medals' times, in milliseconds
    #[arg(long, num_args = 4, value_names = ["BRONZE", "SILVER", "GOLD", "AUTHOR"])]
    medals: Vec<i32>,
    /// Turn every block of the model OLD into one of the model NEW
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"])]
    replace: Vec<String>,
    /// Remove a block, counted from 0
    #[arg(long, value_name = "INDEX")]
    remove_block: Option<usize>,
    /// Add a block in this cell
    #[arg(long, num_args = 4, value_names = ["MODEL", "X", "Y", "Z"])]
    add_block: Vec<String>,
    /// Add a copy of an item at this position, in metres
    #[arg(long, num_args = 4, value_names = ["INDEX", "X", "Y", "Z"])]
    copy_item: Vec<String>,
    /// Remove an item, counted from 0
    #[arg(long, value_name = "INDEX")]
    remove_item: Option<usize>,
    /// Remove the computed shadows
    #[arg(long)]
    strip_lightmap: bool,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let failed = || format!("cannot read {}", args.input.display());
    let bytes = std::fs::read(&args.input).with_context(failed)?;
    let mut file = Gbx::from_bytes(&bytes).with_context(failed)?;
    if let Some(index) = args.extract_ghost {
        file = ghost_file(&file, index)
            .with_context(|| format!("{} has no ghost {index}", args.input.display()))?;
    } else if args.extract_map {
        file = map_file(&file).with_context(|| format!("{} holds no map", args.input.display()))?;
    }
    if args.extract_ghost.is_none() || args.has_edits() {
        ensure!(file.body.chunks.is_some(), "that is no map, or not one whose body can be decoded");
    }
    args.edit(&mut file)?;
    std::fs::write(&args.output, file.to_bytes()?)
        .with_context(|| format!("cannot write {}", args.output.display()))
}

impl Args {
    fn has_edits(&self) -> bool {
        let lists = self.medals.len() + self.replace.len() + self.add_block.len() + self.copy_item.len();
        let texts = self.name.is_some() || self.uid.is_some();
        lists > 0 || texts || self.remove_block.or(self.remove_item).is_some() || self.strip_lightmap
    }

    fn edit(&self, map: &mut Gbx) -> anyhow::Result<()> {
        self.name.iter().for_each(|name| copies::rename(map, name));
        self.uid.iter().for_each(|uid| copies::set_uid(map, uid));
        self.medals.as_chunks().0.iter().for_each(|&times| copies::set_medals(map, times));
        for [old, new] in self.replace.as_chunks().0 {
            ensure!(replace_blocks(map, old, new) > 0, "the map has no block `{old}`");
        }
        self.remove_block.into_iter().try_for_each(|index| blocks::remove_block(map, index))?;
        for [model, x, y, z] in self.add_block.as_chunks().0 {
            blocks::add_block(map, model, Cell { x: x.parse()?, y: y.parse()?, z: z.parse()? })?;
        }
        for [index, x, y, z] in self.copy_item.as_chunks().0 {
            blocks::copy_item(map, index.parse()?, Vec3 { x: x.parse()?, y: y.parse()?, z: z.parse()? })?;
        }
        self.remove_item.into_iter().try_for_each(|index| blocks::remove_item(map, index))?;
        if self.strip_lightmap {
            strip_lightmap(map);
        }
        Ok(())
    }
}

/// The map of a replay.
pub fn map_file<'a>(replay: &Gbx<'a>) -> Option<Gbx<'a>> {
    parts::replay(replay).find_map(|chunk| match chunk {
        ReplayChunkContent::Map(chunk) => chunk.file.clone(),
        _ => None,
    })
}

/// One of its ghosts, as a file of its own.
pub fn ghost_file<'a>(replay: &Gbx<'a>, index: usize) -> Option<Gbx<'a>> {
    let ghost = parts::ghosts(replay).into_iter().nth(index)?;
    let chunks = ghost.into_iter().cloned().map(ChunksEntry::Known).collect();
    Some(Gbx {
        version: replay.version,
        compression: replay.compression,
        status: replay.status,
        class_id: ClassId::Ghost,
        body: Body { ghost: Some(Chunks { chunks, _layout: Default::default() }), ..Body::default() },
        ..Gbx::default()
    })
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
