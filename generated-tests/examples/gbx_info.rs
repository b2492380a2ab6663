//! Prints the main facts of a Trackmania map, replay, ghost or item as one JSON object.
//!
//! `cargo run --example gbx_info -- A01.Map.Gbx`

#[allow(dead_code, reason = "the examples share it")]
mod gbx;

use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use generated_tests::gbx::{
    BlockChunkContent, Gbx, GbxHeaderChunkContent as Header, GhostChunkContent as Ghost, Id,
    MapChunkContent as Chunk, Meta, ParametersChunkContent, ReplayChunkContent as Replay,
};
use serde_json::{Map, Value};
use sniff_runtime::SniffBlock;

use gbx::inputs::inputs;
use gbx::parts::{attribute, chunks, ghosts, name, replay, text};

/// Prints the main facts of a GBX file as one JSON object
#[derive(Parser)]
struct Args {
    /// A map, or any other GBX file
    file: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let Args { file } = Args::parse();
    let failed = || format!("cannot read {}", file.display());
    let bytes = std::fs::read(&file).with_context(failed)?;
    let gbx = Gbx::from_bytes(&bytes).with_context(failed)?;
    println!("{:#}", Value::from(info(&gbx)));
    Ok(())
}

/// The facts that the file has. Where both its header and its body have one, the header's counts.
pub fn info(gbx: &Gbx) -> Map<String, Value> {
    let mut facts = Facts::default();
    for chunk in gbx.header_chunks.iter().flatten() {
        facts.add_header(&chunk.content);
    }
    for chunk in gbx.body.chunks.iter().flatten() {
        facts.add_body(&chunk.content);
    }
    facts.add_run(gbx);
    facts.0
}

#[derive(Default)]
struct Facts(Map<String, Value>);

impl Facts {
    fn add_header(&mut self, chunk: &Header) {
        match chunk {
            Header::Description(chunk) => {
                let map = &chunk.description;
                self.add_medals([map.bronze_time, map.silver_time, map.gold_time, map.author_time]);
                self.add("cost", map.cost);
            }
            Header::Identity(chunk) => {
                self.add_map(&chunk.identity.map);
                self.add("map_name", text(&chunk.identity.name));
            }
            Header::Replay(chunk) => {
                self.add("map_uid", chunk.summary.map.as_ref().map(|map| name(&map.id)));
                self.add("header_time", chunk.summary.time);
            }
            Header::ReplayXml(chunk) => {
                let value = |name| {
                    attribute(&chunk.xml, name).map(|place| String::from_utf8_lossy(&chunk.xml[place]))
                };
                self.add("map_uid", value("uid"));
                self.add("xml_best_time", value("best").and_then(|time| time.parse::<i32>().ok()));
            }
            Header::Collector(chunk) => {
                self.add("item_name", chunk.summary.name.as_ref().map(text));
                self.add("item_author", name(&chunk.summary.model.author));
            }
            _ => {}
        }
    }

    fn add_body(&mut self, chunk: &Chunk) {
        match chunk {
            Chunk::Blocks(chunk) => {
                self.add_map(&chunk.map);
                self.add("map_name", text(&chunk.name));
                self.add_blocks(chunk.blocks.iter().map(|block| &block.name).collect());
            }
            Chunk::BlockNodes(chunk) => {
                self.add_map(&chunk.map);
                let models = chunk.blocks.iter().flat_map(chunks).filter_map(|chunk| match &chunk.content {
                    BlockChunkContent::Block(block) => Some(&block.model.id),
                    BlockChunkContent::Skipped(_) => None,
                });
                self.add_blocks(models.collect());
            }
            Chunk::Name(chunk) => self.add("map_name", text(&chunk.name)),
            Chunk::Parameters(chunk) => {
                for chunk in chunks(&chunk.parameters) {
                    if let ParametersChunkContent::Medals(m) = &chunk.content {
                        self.add_medals([m.bronze_time, m.silver_time, m.gold_time, m.author_time].map(Some));
                    }
                }
            }
            Chunk::Items(chunk) => self.add("item_count", chunk.items.len()),
            Chunk::Lightmap(chunk) => {
                let Some(lightmap) = &chunk.lightmap else { return };
                self.add("lightmap_version", lightmap.version);
                // Earlier versions store no count.
                let frames = lightmap.frames.as_ref().filter(|_| lightmap.version >= 5);
                self.add("lightmap_frames", frames.map(Vec::len));
            }
            _ => {}
        }
    }

    /// The facts of the first ghost.
    fn add_run(&mut self, gbx: &Gbx) {
        let ghosts = ghosts(gbx);
        let Some(ghost) = ghosts.first() else { return };
        for chunk in ghost {
            match &chunk.content {
                Ghost::RaceTime(chunk) => self.add("race_time", chunk.time),
                Ghost::Checkpoints(chunk) => {
                    self.add(
                        "checkpoint_times",
                        Value::from_iter(chunk.checkpoints.iter().map(|one| one.time)),
                    );
                }
                Ghost::OldCheckpoints(chunk) if !chunk.checkpoints.is_empty() => {
                    self.add(
                        "checkpoint_times",
                        Value::from_iter(chunk.checkpoints.iter().map(|one| one.time)),
                    );
                }
                Ghost::Login(chunk) => self.add("driver_login", text(&chunk.login)),
                _ => {}
            }
        }
        for chunk in replay(gbx) {
            match chunk {
                // The game of 2003 stores no other time.
                Replay::OldestInputs(chunk) => self.add("race_time", chunk.duration),
                Replay::Ghosts(chunk) if !chunk.ghosts.is_empty() => {
                    self.add("ghost_count", chunk.ghosts.len())
                }
                _ => {}
            }
        }
        self.add("ghost_count", ghosts.len());
        self.add("input_count", inputs(gbx, ghost).map(|inputs| inputs.len()));
    }

    fn add_map(&mut self, map: &Meta) {
        self.add("map_uid", name(&map.id));
        self.add("author_login", name(&map.author));
    }

    fn add_medals(&mut self, times: [Option<i32>; 4]) {
        for (key, time) in ["bronze_time", "silver_time", "gold_time", "author_time"].into_iter().zip(times) {
            self.add(key, time);
        }
    }

    fn add_blocks(&mut self, models: Vec<&Id>) {
        self.add("block_count", models.len());
        self.add("first_block", models.first().copied().map(name));
        self.add("last_block", models.last().copied().map(name));
    }

    /// Adds a fact, unless it is `None` or already known.
    fn add(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        if !value.is_null() {
            self.0.entry(key).or_insert(value);
        }
    }
}
