//! The blocks of SNF, from attributes.

use std::borrow::Cow;

use sniff_runtime::SniffBlock;

#[derive(SniffBlock, Debug)]
pub struct MapHeader {
    style: Style,
    #[sniff(before(num_nodes: u64), count = num_nodes - 1)]
    parents: Vec<u64>,
    #[sniff(before(num_blocks: u64), count = num_blocks - 1)]
    blocks: Vec<SpacialBlock>,
}

#[derive(SniffBlock, Debug)]
struct Style {
    #[sniff(bits = 1, bits_of = u8, lsb)]
    has_gravity: bool,
    #[sniff(bits = 1)]
    has_walk_speed: bool,
    #[sniff(bits = 1, after(reserved: u5 = 0))]
    has_jump_speed: bool,
    #[sniff(if = has_gravity)]
    gravity: Option<[i64; 3]>,
    #[sniff(if = has_walk_speed)]
    walk_speed: Option<i64>,
    #[sniff(if = has_jump_speed)]
    jump_speed: Option<i64>,
}

#[derive(SniffBlock, Debug)]
struct SpacialBlock {
    node_id: u64,
    block_id: u64,
    extents: Aabb,
}

#[derive(SniffBlock, Debug)]
struct Aabb {
    min: [i64; 3],
    max: [i64; 3],
}

#[derive(SniffBlock, Debug)]
#[sniff(tag = u8)]
pub enum MapResource<'a> {
    Model(Model),
    Image(#[sniff(count = ..)] Cow<'a, [u8]>),
    Sound(#[sniff(count = ..)] Cow<'a, [u8]>),
    Video(#[sniff(count = ..)] Cow<'a, [u8]>),
    Animation(#[sniff(count = ..)] Cow<'a, [u8]>),
}

#[derive(SniffBlock, Debug)]
pub struct Model {
    #[sniff(count = u32)]
    vertices: Vec<Vertex>,
    #[sniff(count = u32)]
    triangles: Vec<Triangle>,
}

#[derive(SniffBlock, Debug)]
struct Vertex {
    position: [i64; 3],
    normal: [f32; 3],
    texture: [f32; 2],
}

#[derive(SniffBlock, Debug)]
struct Triangle {
    corners: [u32; 3],
}

#[derive(SniffBlock, Debug)]
#[sniff(tag = u8)]
pub enum MapObject {
    ModelInstance(Instance),
    LocatedResource(Located),
}

#[derive(SniffBlock, Debug)]
pub struct Instance {
    model_block: u64,
    texture_block: u64,
    transform: [[i64; 4]; 3],
    color: [u8; 4],
}

#[derive(SniffBlock, Debug)]
pub struct Located {
    resource_block: u64,
    position: [i64; 3],
}

#[derive(SniffBlock, Debug)]
#[sniff(context(num_blocks: u64))]
pub struct BotHeader {
    map: u128,
    run: u128,
    #[sniff(count = num_blocks - 1)]
    times: Vec<i64>,
}

#[derive(SniffBlock, Debug)]
pub struct BotSegment {
    state: PhysicsState,
    #[sniff(count = ..)]
    instructions: Vec<Timed<Instruction>>,
}

#[derive(SniffBlock, Debug)]
struct PhysicsState {
    time: i64,
    position: [i64; 3],
    velocity: [i64; 3],
    angles: [i32; 2],
    controls: u32,
    style: u32,
}

#[derive(SniffBlock, Debug)]
struct Timed<T> {
    time: i64,
    instruction: T,
}

#[derive(SniffBlock, Debug)]
#[sniff(tag = u8)]
enum Instruction {
    Idle,
    MoveMouse([i32; 2]),
    SetControls(u32),
    Restart,
}

#[derive(SniffBlock, Debug)]
pub struct DemoHeader {
    #[sniff(count = ..)]
    events: Vec<Timed<DemoEvent>>,
}

#[derive(SniffBlock, Debug)]
#[sniff(tag = u8)]
enum DemoEvent {
    LoadMap(u128),
    LoadBot(u128),
    Equip(u32, u128),
    PlaySegment(u32, u64),
}
