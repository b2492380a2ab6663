//! winnow, with `dispatch!` for tags and borrowed blobs. It only reads, into the hand-written code's types.

use winnow::binary::{le_f32, le_i32, le_i64, le_u32, le_u64, length_repeat, length_take, u8};
use winnow::combinator::{cond, dispatch, empty, fail, repeat, seq};
use winnow::{Parser, Result};

use crate::by_hand::blobs::Entry;
use crate::by_hand::fixed::Block;
use crate::by_hand::tagged::{Action, Event};
use crate::by_hand::versioned::Record;

pub fn fixed(input: &[u8]) -> Option<Vec<Block>> {
    fn block(input: &mut &[u8]) -> Result<Block> {
        let corner = || (le_i64, le_i64, le_i64).output_into();
        seq!(Block { node_id: le_u64, block_id: le_u64, min: corner(), max: corner() }).parse_next(input)
    }
    length_repeat(le_u64, block).parse(input).ok()
}

pub fn versioned(input: &[u8]) -> Option<Vec<Record>> {
    fn record(input: &mut &[u8]) -> Result<Record> {
        seq!(Record {
            version: u8,
            times: cond(version >= 1, (le_u32, le_u32, le_u32, le_u32).output_into()),
            cost: cond(version >= 4, le_u32),
            multilap: cond(version >= 5, le_u32.verify(|&flag| flag < 2).map(|flag| flag == 1)),
            mode: cond(version >= 7, le_u32),
            score: cond(version >= 9, le_u32),
            laps: cond(version >= 13, (le_u32, le_u32).output_into()),
        })
        .parse_next(input)
    }
    length_repeat(le_u32, record).parse(input).ok()
}

pub fn tagged(input: &[u8]) -> Option<Vec<Event>> {
    fn event(input: &mut &[u8]) -> Result<Event> {
        let mut action = dispatch! { u8;
            0 => empty.map(|()| Action::Idle),
            1 => (le_i32, le_i32).output_into().map(Action::Mouse),
            2 => u8.map(Action::Key),
            3 => (le_f32, le_f32, le_f32).output_into().map(Action::Position),
            _ => fail,
        };
        seq!(Event { time: le_i64, action: action }).parse_next(input)
    }
    repeat(0.., event).parse(input).ok()
}

pub fn blobs(input: &[u8]) -> Option<Vec<Entry<'_>>> {
    fn entry<'a>(input: &mut &'a [u8]) -> Result<Entry<'a>> {
        seq!(Entry { name: length_take(le_u32).try_map(str::from_utf8), data: length_take(le_u32) })
            .parse_next(input)
    }
    length_repeat(le_u32, entry).parse(input).ok()
}
