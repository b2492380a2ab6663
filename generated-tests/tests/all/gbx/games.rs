//! Files in the manner of each game, byte by byte, for the layouts that few real files have.

use generated_tests::gbx::*;
use serde_json::{Value as Json, json};

use super::edit::gbx::{blocks, inputs::inputs, parts};
use super::{info, read, write};

const END: u32 = 0xFACADE01;
const NONE: u32 = u32::MAX;

/// Joins 32-bit words, bytes, and strings after their lengths.
macro_rules! join {
    ($($part:expr),* $(,)?) => { [$(Part::bytes(&$part)),*].concat() };
}

trait Part {
    fn bytes(&self) -> Vec<u8>;
}

impl Part for u32 {
    fn bytes(&self) -> Vec<u8> {
        self.to_le_bytes().into()
    }
}

impl Part for &str {
    fn bytes(&self) -> Vec<u8> {
        sized(self.as_bytes())
    }
}

impl Part for Vec<u8> {
    fn bytes(&self) -> Vec<u8> {
        self.clone()
    }
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    join![bytes.len() as u32, bytes.to_vec()]
}

fn zeros(count: usize) -> Vec<u8> {
    vec![0; count]
}

fn skippable(id: u32, content: Vec<u8>) -> Vec<u8> {
    join![id, b"PIKS".to_vec(), sized(&content)]
}

/// A lookback string on its first use.
fn name(text: &str) -> Vec<u8> {
    join![0x40000000, text]
}

fn node(index: u32, class: u32, chunks: Vec<u8>) -> Vec<u8> {
    join![index, class, chunks, END]
}

/// An uncompressed file, with at most one header chunk.
fn file(class: u32, header: Option<(u32, Vec<u8>)>, nodes: u32, chunks: Vec<u8>) -> Vec<u8> {
    let header = header.map_or(Vec::new(), |(id, content)| join![1, id, sized(&content)]);
    join![b"GBX\x06\0BUUR".to_vec(), class, sized(&header), nodes + 1, 0, chunks, END]
}

/// The controls and the events of a run that starts at `start`. Before it, the body must have had a lookback string.
fn events(start: u32) -> Vec<u8> {
    let event = |time: u32, control, value: u32| join![start + time, vec![control], value];
    let controls = join![3, name("_FakeIsRaceRunning"), name("Brake"), name("Steer")];
    join![0, controls, 3, 1000, event(0, 0, 1), event(10, 1, 128), event(20, 2, 0x00FF_8000)]
}

fn validation(start: u32) -> Vec<u8> {
    join![900, events(start), "build", 0, 0, 0, "settings"]
}

fn run(class: u32, time: u32) -> Vec<u8> {
    join![skippable(class + 5, join![time]), skippable(class + 0xB, join![2, 400, 0, time, 0])]
}

/// Reads a file, all of which must be decoded and come back.
#[track_caller]
fn decoded(bytes: &[u8]) -> Gbx<'_> {
    let gbx = read(bytes).unwrap();
    let json = serde_json::to_string(&gbx).unwrap();
    assert!(
        ![r#"{"unknown":{"rest""#, r#""skipped""#, r#""raw""#].iter().any(|bytes| json.contains(bytes)),
        "{json}"
    );
    assert_eq!((write(&gbx).unwrap().as_slice(), gbx.node_count), (bytes, None));
    gbx
}

fn facts(gbx: &Gbx) -> Json {
    info::info(gbx).into()
}

fn pressed(gbx: &Gbx) -> Json {
    let all = inputs(gbx, &parts::ghosts(gbx)[0]).unwrap();
    all.into_iter().map(|input| json!([input.time, input.control, input.value])).collect()
}

fn usual_inputs() -> Json {
    json!([[0, "_FakeIsRaceRunning", 1.0], [10, "Brake", 1.0], [20, "Steer", 0.5]])
}

#[test]
fn the_game_of_2003_has_its_time_and_its_inputs_in_the_replay() {
    let controls = join![2, 0, 0, "Accelerate", 0, 0, "Steer (analog)"];
    let inputs = join![0x2403F003, 900, 0, controls, 3, 10_020, 1, 0.5_f32.to_bits(), 10_000, 0, 1, 0];
    let ghost = node(1, 0x2401B000, join![0x2401B003, 3, NONE, NONE, NONE, "", "driver"]);
    let bytes = file(0x2403F000, None, 1, join![inputs, 0x2403F004, 1, 10, 1, ghost, 0, 0, 0x2403F005, 0]);
    let replay = decoded(&bytes);
    assert_eq!(facts(&replay), json!({"race_time": 900, "ghost_count": 1, "input_count": 2}));
    assert_eq!(pressed(&replay), json!([[0, "Accelerate", 1.0], [20, "Steer (analog)", 0.5]]));
}

#[test]
fn early_sunrise_has_checkpoints_with_speeds() {
    let times = join![skippable(0x2401B004, join![2, 400, 0, 900, 0]), skippable(0x2401B005, join![900])];
    let ghost = node(1, 0x2401B000, join![0x2401B006, 3, NONE, NONE, NONE, "", 0, "driver", times]);
    let stunts = node(2, 0x2407F000, join![0x2407F000, 0, 0, 0, 1, zeros(44)]);
    let chunks =
        join![0x2403F004, 1, 10, 1, ghost, 0, 0, 0x2403F00D, 900, events(100_000), 0x2403F00E, stunts];
    let summary = join![2, 3, name("uid"), NONE, NONE, 900, "driver"];
    let bytes = file(0x2407E000, Some((0x2403F000, summary)), 2, chunks);
    let replay = decoded(&bytes);
    let wanted = json!({
        "map_uid": "uid", "header_time": 900, "race_time": 900, "checkpoint_times": [400, 900], "ghost_count": 1, "input_count": 3,
    });
    assert_eq!((facts(&replay), pressed(&replay)), (wanted, usual_inputs()));
}

#[test]
fn united_has_a_header_of_the_last_version_and_events_of_every_kind() {
    let chunks =
        join![run(0x2401B000, 900), 0x2401B00E, 3, 0, 0x2401B00F, "login", 0x2401B011, validation(100_000)];
    let event = |version, kind: u32, size| {
        join![0, vec![version], zeros(if version < 3 { 4 } else { 1 }), kind, zeros(size)]
    };
    let all = join![event(2, 0, 40), event(3, 1, 20), event(1, 2, 16), event(2, 2, 20), event(3, 3, 12)];
    let block = node(2, 0x2407F000, join![0x2407F003, 0, 0, 0, 5, all]);
    let body = join![0x2403F004, 1, 10, 1, node(1, 0x2401B000, chunks), 0, 0, 0x2403F00E, block, 0x2403F011];
    let summary = join![NONE, 3, name("uid"), NONE, NONE, 900, "driver", "login"];
    let bytes = file(0x2407E000, Some((0x2403F000, summary)), 2, body);
    let replay = decoded(&bytes);
    assert_eq!(
        (&facts(&replay)["header_time"], &facts(&replay)["driver_login"]),
        (&json!(900), &json!("login"))
    );
    assert_eq!(pressed(&replay), usual_inputs());
}

#[test]
fn forever_has_new_chunks_in_an_old_class_and_may_have_several_ghosts() {
    let first = join![run(0x03092000, 900), 0x0309200E, 3, 0, 0x03092019, validation(165_535), 0];
    let others = join![
        node(2, 0x03092000, join![run(0x03092000, 800), 0x03092019, 0]),
        node(3, 0x03092000, run(0x03092000, 700))
    ];
    let body = join![0x03093014, 10, 3, node(1, 0x03092000, first), others, 0, 1, 0, 0, 0x03093015, NONE];
    let bytes = file(0x2407E000, None, 3, body);
    let replay = decoded(&bytes);
    let wanted =
        json!({"race_time": 900, "checkpoint_times": [400, 900], "ghost_count": 3, "input_count": 3});
    assert_eq!((facts(&replay), pressed(&replay)), (wanted, usual_inputs()));
}

#[test]
fn the_first_ticks_of_tm2020_have_a_shorter_state() {
    // Lowest first: mode 2 in 33 bits, no mouse, and the gas; then the horn, the mouse, and no change.
    let fields = [(0, 2), (2, 33), (1, 1), (0, 9), (1, 2), (0b10, 2), (1, 2), (0, 1), (5, 32), (1, 1)];
    let (bits, count) =
        fields.iter().fold((0_u128, 0_usize), |(bits, at), (value, width)| (bits | value << at, at + width));
    let player = join![11, 0, 2, sized(&bits.to_le_bytes()[..count.div_ceil(8)])];
    // A tool has left bytes after an empty list of checkpoints.
    let chunks = join![skippable(0x0309200B, zeros(11)), skippable(0x0309201D, join![3, 1, player])];
    let bytes = file(0x03092000, None, 0, chunks);
    let ghost = decoded(&bytes);
    assert_eq!(
        (&facts(&ghost)["checkpoint_times"], pressed(&ghost)),
        (&json!([]), json!([[0, "Accelerate", 1.0]]))
    );
}

#[test]
fn a_clip_has_the_old_id_of_a_texts_depth_and_triangles_with_no_vertices() {
    let text = node(2, 0x24068000, join![0x24068003, 0]);
    let triangles = node(3, 0x0304B000, join![0x03029001, 2, 0, 0, 2, 0, 0, 0, 0, zeros(24)]);
    let track = node(1, 0x03078000, join![0x03078001, "track", 10, 2, text, triangles, 0]);
    decoded(&file(0x03079000, None, 3, join![0x03079005, 10, 1, track, "clip"]));
}

#[test]
fn a_block_of_2003_is_a_node() {
    let block =
        |index, model| node(index, 0x24007000, join![0x24007002, name(model), 0x40000001, NONE, 0, 1 << 24]);
    let list = join![3, NONE, name("Rally"), NONE, zeros(12), 10, 2, block(1, "Start"), block(2, "Road")];
    let bytes = file(0x24003000, None, 2, join![0x2400300F, list, 0, NONE, NONE, NONE]);
    let mut map = decoded(&bytes);
    blocks::add_block(&mut map, "Finish", Cell { x: 1, y: 2, z: 3 }).unwrap();
    blocks::remove_block(&mut map, 0).unwrap();
    assert!(blocks::remove_block(&mut map, 2).is_err());
    let edited = write(&map).unwrap();
    let added =
        node(3, 0x24007000, join![0x24007002, name("Finish"), 0x40000001, NONE, vec![0, 1, 2, 3], 1 << 24]);
    assert!(edited.windows(added.len()).any(|bytes| bytes == added));
    let found = facts(&decoded(&edited));
    assert_eq!([&found["block_count"], &found["first_block"]], [&json!(2), &json!("Road")]);
}

#[test]
fn a_face_is_not_removed_without_what_lies_beside_it() {
    let (points, face) = (join![1, 0, 0, 3, zeros(3)], vec![0, 0, 1, 2, 0, 0]);
    let group = join![0, zeros(1), NONE, "", NONE, 0];
    let mesh = join![37, 4, 0, 0, 1, group, vec![1], 0, 0, 3, zeros(36), 0, 0, 1, points, face, 0];
    let layer = join![0, 2, 0, name("Layer0"), "Geometry", 1, 1, mesh, 0, 1, 1];
    let chunks = join![
        0x09003003,
        2,
        1,
        "Road",
        0x09003005,
        0,
        1,
        layer,
        0x09003006,
        1,
        3,
        zeros(12),
        0x09003007,
        0,
        0,
        1,
        0
    ];
    let model = node(1, 0x2E025000, join![0x2E025000, 0, NONE, NONE, 1, 0, node(2, 0x09003000, chunks)]);
    let bytes = file(0x2E002000, None, 2, join![0x2E002019, 12, 3, NONE, NONE, NONE, 0, 0, model]);
    let mut json = serde_json::to_value(decoded(&bytes)).unwrap();
    assert!(!json.to_string().contains("differs"));

    let model =
        "/body/collector/chunks/0/known/content/models/editable_model/node/new/chunks/0/content/block";
    let faces = format!(
        "{model}/variants/0/mesh/node/new/chunks/1/content/layers/layers/0/content/geometry/mesh/faces"
    );
    *json.pointer_mut(&faces).unwrap() = json!([]);
    let text = json.to_string();
    let error = write(&serde_json::from_str(&text).unwrap()).unwrap_err();
    assert!(error.path().ends_with("count_differs"), "{error}");
}
