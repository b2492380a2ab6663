//! Prints the main facts of a Trackmania map as one JSON object.
//!
//! `cargo run --example gbx_info -- A01.Map.Gbx`

use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use generated_tests::gbx::{
    BlockChunkContent, Gbx, GbxHeaderChunkContent as Header, Id, IdValue, MapChunkContent as Chunk, Meta,
    NodeRef, ParametersChunkContent,
};
use serde_json::{Map, Value};
use sniff_runtime::{Chars, Ref, SniffBlock};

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
            Header::Replay(chunk) => self.add("map_uid", chunk.summary.map.as_ref().map(|map| name(&map.id))),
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

/// The chunks of a node that is written out at this place.
fn chunks<T>(node: &NodeRef<T>) -> &[T] {
    node.node.as_ref().and_then(Ref::get).map_or(&[], |node| &node.chunks)
}

fn name(id: &Id) -> String {
    match &id.value {
        IdValue::None => String::new(),
        IdValue::Name(name) => text(&name.text),
        IdValue::Number(number) => number.to_string(),
    }
}

/// Text without its byte-order mark.
fn text(chars: &Chars) -> String {
    String::from_utf8_lossy(chars.strip_prefix("\u{feff}".as_bytes()).unwrap_or(chars)).into_owned()
}
