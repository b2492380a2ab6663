//! binrw, on an in-memory cursor, with `Vec<u8>` for blobs and without collecting the errors of enum variants.

use std::io::Cursor;

use binrw::{BinRead, BinWrite, binrw};

pub fn read<T: for<'a> BinRead<Args<'a> = ()>>(input: &[u8]) -> Option<T> {
    let mut cursor = Cursor::new(input);
    T::read_le(&mut cursor).ok().filter(|_| cursor.position() == input.len() as u64)
}

pub fn write<T: for<'a> BinWrite<Args<'a> = ()>>(value: &T) -> Option<Vec<u8>> {
    let mut cursor = Cursor::new(Vec::new());
    value.write_le(&mut cursor).ok().map(|()| cursor.into_inner())
}

#[binrw]
pub struct Fixed {
    #[bw(try_calc = blocks.len().try_into())]
    count: u64,
    #[br(count = count)]
    blocks: Vec<Block>,
}

#[binrw]
struct Block {
    node_id: u64,
    block_id: u64,
    min: [i64; 3],
    max: [i64; 3],
}

#[binrw]
pub struct Versioned {
    #[bw(try_calc = records.len().try_into())]
    count: u32,
    #[br(count = count)]
    records: Vec<Record>,
}

#[binrw]
#[br(assert(multilap.is_none_or(|flag: u32| flag < 2)))]
struct Record {
    version: u8,
    #[br(if(version >= 1))]
    times: Option<[u32; 4]>,
    #[br(if(version >= 4))]
    cost: Option<u32>,
    #[br(if(version >= 5))]
    multilap: Option<u32>,
    #[br(if(version >= 7))]
    mode: Option<u32>,
    #[br(if(version >= 9))]
    score: Option<u32>,
    #[br(if(version >= 13))]
    laps: Option<[u32; 2]>,
}

#[binrw]
pub struct Tagged {
    #[br(parse_with = binrw::helpers::until_eof)]
    events: Vec<Event>,
}

#[binrw]
struct Event {
    time: i64,
    action: Action,
}

#[binrw]
#[br(return_unexpected_error)]
enum Action {
    #[brw(magic = 0u8)]
    Idle,
    #[brw(magic = 1u8)]
    Mouse([i32; 2]),
    #[brw(magic = 2u8)]
    Key(u8),
    #[brw(magic = 3u8)]
    Position([f32; 3]),
}

#[binrw]
pub struct Blobs {
    #[bw(try_calc = entries.len().try_into())]
    count: u32,
    #[br(count = count)]
    entries: Vec<Entry>,
}

#[binrw]
struct Entry {
    #[bw(try_calc = name.len().try_into())]
    name_length: u32,
    #[br(count = name_length, assert(str::from_utf8(&name).is_ok()))]
    name: Vec<u8>,
    #[bw(try_calc = data.len().try_into())]
    data_length: u32,
    #[br(count = data_length)]
    data: Vec<u8>,
}
