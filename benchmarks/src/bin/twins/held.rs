//! Own structs that are held to the specs.

use std::borrow::Cow;

use sniff_runtime::SniffBlock;

#[derive(SniffBlock, Debug)]
#[sniff(spec = "workloads.sniff")]
pub struct Blobs<'a> {
    entries: Vec<Entry<'a>>,
}

#[derive(Debug)]
struct Entry<'a> {
    name: Cow<'a, str>,
    data: Cow<'a, [u8]>,
}

#[derive(SniffBlock, Debug)]
#[sniff(spec = "../formats/snf.sniff", block = "BLOCK_BOT_SEGMENT")]
pub struct BotSegment {
    physics_state: crate::generated::PhysicsState,
    instruction: Vec<Timed<Instruction>>,
}

#[derive(SniffBlock, Debug)]
#[sniff(spec = "../formats/snf.sniff", block = "TimedInstruction<PhysicsInstruction>")]
struct Timed<T> {
    time: i64,
    instruction: T,
}

#[derive(SniffBlock, Debug)]
#[sniff(spec = "../formats/snf.sniff", block = "PhysicsInstruction")]
enum Instruction {
    Idle,
    MoveMouse([i32; 2]),
    SetControls(u32),
    Restart,
}
