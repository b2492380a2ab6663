//! A small replay in the manner of TM2020, and what the examples make of it.

use generated_tests::gbx::*;
use serde_json::{Value as Json, json};

use super::edit::gbx::{inputs::inputs, parts::ghosts};
use super::small_map::{new_node, small_map};
use super::{edit, info, read, write};

fn replay() -> Gbx<'static> {
    let idle =
        TicksTick { keeps_state: true, keeps_mouse: true, keeps_controls: Some(true), ..Default::default() };
    let drive = |steer| TicksTick {
        keeps_controls: Some(false),
        steer: Some(steer),
        accelerates: Some(true),
        brakes: Some(false),
        ..idle.clone()
    };
    let first =
        TicksTick { keeps_state: false, is_short: Some(false), mode: Some(2), state: Some(0), ..drive(0) };
    let ticks = Ticks { ticks: vec![first, idle.clone(), drive(-127)], ..Default::default() };
    let ticks = Some(PlayerInputsTicks::Decoded(ticks));
    let player = PlayerInputs { layout: 12, start: Some(-10), num_ticks: 3, ticks, ..Default::default() };
    let checkpoints = [400, 900].map(|time| Checkpoint { time, stunt_score: 0 }).into();
    let run = [
        GhostChunkContent::RaceTime(GhostChunkContentRaceTime { id: 0x03092005, time: 900 }),
        GhostChunkContent::Checkpoints(GhostChunkContentCheckpoints {
            id: 0x0309200B,
            checkpoints,
            ..Default::default()
        }),
        GhostChunkContent::Login(GhostChunkContentLogin { id: 0x0309200F, login: "driver".into() }),
        GhostChunkContent::PlayerInputs(GhostChunkContentPlayerInputs { version: 4, players: vec![player] }),
    ];
    let mut ghost = new_node(1, ClassId::Ghost, GhostChunk::default());
    ghost.node.as_mut().unwrap().get_mut().unwrap().chunks = run.map(|content| GhostChunk { content }).into();
    let chunks = [
        ReplayChunkContent::Map(ReplayChunkContentMap {
            id: 0x03093002,
            file: Some(small_map()),
            ..Default::default()
        }),
        ReplayChunkContent::Ghosts(ReplayChunkContentGhosts {
            id: 0x03093014,
            ghosts: vec![ghost],
            ..Default::default()
        }),
    ];
    let chunks = chunks.map(|content| ChunksEntry::Known(ReplayChunk { content })).into();
    let body = Body { replay: Some(Chunks { chunks, _layout: Default::default() }), ..Default::default() };
    Gbx {
        class_id: ClassId::Replay,
        header_chunks: None,
        compression: Compression::None,
        body,
        ..small_map()
    }
}

#[test]
fn a_replay_gives_its_run() {
    let bytes = write(&replay()).unwrap();
    // The ticks, lowest bit first: mode 2 with the gas down, no change, and full left.
    assert!(bytes.windows(8).any(|ticks| ticks == b"\x08\x00\x00\x00\x10\x40\x5f\x60"));
    let again = read(&bytes).unwrap();
    assert_eq!(again, replay());
    let wanted = json!({"race_time": 900, "checkpoint_times": [400, 900], "driver_login": "driver", "ghost_count": 1, "input_count": 2});
    assert_eq!(Json::from(info::info(&again)), wanted);
    let inputs = inputs(&again, &ghosts(&again)[0]).unwrap();
    let inputs: Vec<_> = inputs.iter().map(|input| (input.time, &*input.control, input.value)).collect();
    assert_eq!(inputs, [(-10, "Accelerate", 1.0), (10, "Steer", -1.0)]);
}

#[test]
fn its_map_and_its_ghost_come_out_as_files() {
    assert_eq!(write(&edit::map_file(&replay()).unwrap()).unwrap(), write(&small_map()).unwrap());
    let ghost = write(&edit::ghost_file(&replay(), 0).unwrap()).unwrap();
    assert_eq!(info::info(&read(&ghost).unwrap()), info::info(&replay()));
}

#[test]
fn a_body_is_read_as_far_as_it_can_be_followed() {
    let mut bytes = write(&replay()).unwrap();
    let end = bytes.len() - 4;
    bytes.splice(end..end, *b"\x99\x30\x09\x03data");
    let cut = read(&bytes).unwrap();
    assert_eq!(info::info(&cut), info::info(&replay()));
    assert_eq!(write(&cut).unwrap(), bytes);
}
