//! deku, without its `bits` feature. Counts are stored, since it updates them in a step of its own.

use deku::prelude::*;

pub fn read<'a, T: DekuContainerRead<'a>>(input: &'a [u8]) -> Option<T> {
    let ((rest, _), value) = T::from_bytes((input, 0)).ok()?;
    rest.is_empty().then_some(value)
}

pub fn write<T: DekuContainerWrite>(value: &T) -> Option<Vec<u8>> {
    value.to_bytes().ok()
}

#[derive(DekuRead, DekuWrite)]
pub struct Fixed {
    #[deku(endian = "little")]
    count: u64,
    #[deku(count = "count")]
    blocks: Vec<Block>,
}

#[derive(DekuRead, DekuWrite)]
#[deku(endian = "little")]
struct Block {
    node_id: u64,
    block_id: u64,
    min: [i64; 3],
    max: [i64; 3],
}

#[derive(DekuRead, DekuWrite)]
pub struct Versioned {
    #[deku(endian = "little")]
    count: u32,
    #[deku(count = "count")]
    records: Vec<Record>,
}

#[derive(DekuRead, DekuWrite)]
#[deku(endian = "little")]
struct Record {
    version: u8,
    #[deku(cond = "*version >= 1")]
    times: Option<[u32; 4]>,
    #[deku(cond = "*version >= 4")]
    cost: Option<u32>,
    #[deku(cond = "*version >= 5", assert = "multilap.is_none_or(|flag: u32| flag < 2)")]
    multilap: Option<u32>,
    #[deku(cond = "*version >= 7")]
    mode: Option<u32>,
    #[deku(cond = "*version >= 9")]
    score: Option<u32>,
    #[deku(cond = "*version >= 13")]
    laps: Option<[u32; 2]>,
}

#[derive(DekuRead, DekuWrite)]
pub struct Tagged {
    #[deku(read_all)]
    events: Vec<Event>,
}

#[derive(DekuRead, DekuWrite)]
struct Event {
    #[deku(endian = "little")]
    time: i64,
    action: Action,
}

#[derive(DekuRead, DekuWrite)]
#[deku(id_type = "u8", endian = "little")]
enum Action {
    #[deku(id = 0)]
    Idle,
    #[deku(id = 1)]
    Mouse([i32; 2]),
    #[deku(id = 2)]
    Key(u8),
    #[deku(id = 3)]
    Position([f32; 3]),
}

#[derive(DekuRead, DekuWrite)]
pub struct Blobs {
    #[deku(endian = "little")]
    count: u32,
    #[deku(count = "count")]
    entries: Vec<Entry>,
}

#[derive(DekuRead, DekuWrite)]
#[deku(endian = "little")]
struct Entry {
    name_length: u32,
    #[deku(count = "name_length")]
    name: Vec<u8>,
    data_length: u32,
    #[deku(count = "data_length")]
    data: Vec<u8>,
}
