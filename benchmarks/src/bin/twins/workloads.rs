//! The four workloads, from attributes.

use std::borrow::Cow;

use sniff_runtime::SniffBlock;

#[derive(SniffBlock, Debug)]
pub struct Fixed {
    #[sniff(count = u64)]
    blocks: Vec<Block>,
}

#[derive(SniffBlock, Debug)]
struct Block {
    node_id: u64,
    block_id: u64,
    min: [i64; 3],
    max: [i64; 3],
}

#[derive(SniffBlock, Debug)]
pub struct Versioned {
    #[sniff(count = u32)]
    records: Vec<Record>,
}

#[derive(SniffBlock, Debug)]
struct Record {
    version: u8,
    #[sniff(if = version >= 1)]
    times: Option<[u32; 4]>,
    #[sniff(if = version >= 4)]
    cost: Option<u32>,
    #[sniff(if = version >= 5, as = bool32)]
    multilap: Option<bool>,
    #[sniff(if = version >= 7)]
    mode: Option<u32>,
    #[sniff(if = version >= 9)]
    score: Option<u32>,
    #[sniff(if = version >= 13)]
    laps: Option<[u32; 2]>,
}

#[derive(SniffBlock, Debug)]
pub struct Tagged {
    #[sniff(count = ..)]
    events: Vec<Event>,
}

#[derive(SniffBlock, Debug)]
struct Event {
    time: i64,
    action: Action,
}

#[derive(SniffBlock, Debug)]
#[sniff(tag = u8)]
enum Action {
    Idle,
    Mouse([i32; 2]),
    Key(u8),
    Position([f32; 3]),
}

#[derive(SniffBlock, Debug)]
pub struct Blobs<'a> {
    #[sniff(count = u32)]
    entries: Vec<Entry<'a>>,
}

#[derive(SniffBlock, Debug)]
struct Entry<'a> {
    #[sniff(count = u32)]
    name: Cow<'a, str>,
    #[sniff(count = u32)]
    data: Cow<'a, [u8]>,
}
