//! One small file of each kind. No count, offset or tag is given: the writer works them out.

use generated_tests::snf::*;

pub const SECOND: i64 = 1_000_000_000;
const UNIT: i64 = 1 << 32;

const MAP_UUID: u128 = 0x3a9;
const BOT_UUID: u128 = 0xb07;

fn file(kind: Kind, resource_uuid: u128, blocks: Vec<SnfBlock<'static>>) -> Snf<'static> {
    Snf { kind, format_version: 1, resource_uuid, blocks, ..Snf::default() }
}

/// A triangle, its texture, and one instance of it.
pub fn map() -> Snf<'static> {
    let corner =
        |x, y| Vertex { position: [x * UNIT, y * UNIT, 0], normal: [0.0, 0.0, 1.0], texture: [0.0; 2] };
    let model = IndexedModel {
        vertices: vec![corner(0, 0), corner(1, 0), corner(0, 1)],
        triangles: vec![Triangle { corners: [0, 1, 2] }],
    };
    let transform = [[UNIT, 0, 0, 0], [0, UNIT, 0, 0], [0, 0, UNIT, 0]];
    let instance = ModelInstance { model_block: 1, texture_block: 2, transform, color: [255; 4] };
    let block_extents = Aabb { min: [0; 3], max: [UNIT, UNIT, 0] };
    let header = BlockMapHeader {
        style_info_overrides: StyleInfoOverrides {
            has_walk_speed: true,
            walk_speed: Some(18 * UNIT),
            ..Default::default()
        },
        parent_node: vec![0],
        spacial_blocks: vec![BlockMapHeaderSpacialBlock { node_id: 1, block_id: 3, block_extents }],
    };
    let part = |content| SnfBlock::MapPart(MapPart { content });
    let resource = |content| part(MapPartContent::Resource(BlockMapResource { content }));
    let blocks = vec![
        SnfBlock::MapHeader(header),
        resource(BlockMapResourceContent::Model(model)),
        resource(BlockMapResourceContent::Image(b"\xff\x0a stands in for a JPEG XL image".into())),
        part(MapPartContent::Object(BlockMapObject {
            content: BlockMapObjectContent::ModelInstance(instance),
        })),
    ];
    file(Kind::Map, MAP_UUID, blocks)
}

/// A second of play, in which the mouse moves by 1 ten times.
fn segment(second: i64) -> SnfBlock<'static> {
    let (time, yaw) = (second * SECOND, 10 * second as i32);
    let timed = |time, action| TimedInstruction { time, instruction: PhysicsInstruction { action } };
    let press = timed(time, PhysicsInstructionAction::SetControls(1 << second));
    let moves =
        (1..=10).map(|step| timed(time + step * SECOND / 10, PhysicsInstructionAction::MoveMouse([1, 0])));
    SnfBlock::BotSegment(BlockBotSegment {
        physics_state: PhysicsState { time, angles: [yaw, 0], ..PhysicsState::default() },
        instruction: [press].into_iter().chain(moves).collect(),
    })
}

/// A run of four seconds, whose segments are not in the order of time.
pub fn bot() -> Snf<'static> {
    let seconds = [2, 0, 3, 1];
    let time = seconds.map(|second| second * SECOND).into();
    let header = BlockBotHeader { map_resource_uuid: MAP_UUID, time_resource_uuid: 1, time };
    file(Kind::Bot, BOT_UUID, [SnfBlock::BotHeader(header)].into_iter().chain(seconds.map(segment)).collect())
}

/// Loads the map and the bot, and plays a segment of its own.
pub fn demo() -> Snf<'static> {
    let actions = [
        DemoEventAction::LoadMap(MAP_UUID),
        DemoEventAction::LoadBot(BOT_UUID),
        DemoEventAction::PlaySegment(DemoEventActionPlaySegment { player: 0, block_id: 1 }),
    ];
    let event = actions.map(|action| TimedInstruction { time: 0, instruction: DemoEvent { action } }).into();
    file(Kind::Demo, 0xde30, vec![SnfBlock::DemoHeader(BlockDemoHeader { event }), segment(0)])
}
