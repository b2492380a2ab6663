//! Conforming gives the same changes and bytes in generated code, in a derived type and in the engine.

use sniff_runtime::{Change, Conform, ErrorKind, SniffBlock};

mod generated {
    sniff_runtime::spec!("tests/api/versions.sniff");
}

#[derive(SniffBlock, Debug)]
struct Map {
    head: Head,
    #[sniff(if = head.version >= 2, initial = 100)]
    cost: Option<u16>,
    #[sniff(if = head.version < 2)]
    locked: Option<bool>,
    #[sniff(count = u8, args(head.version))]
    laps: Vec<Lap>,
    #[sniff(if = head.version >= 3, args(head.version))]
    best: Option<Box<Lap>>,
    #[sniff(args(head.version))]
    event: Event,
    #[sniff(if = remaining() > 0)]
    tail: Option<u8>,
}

#[derive(SniffBlock, Debug)]
struct Head {
    version: u8,
}

#[derive(SniffBlock, Debug)]
#[sniff(context(version: u8))]
struct Lap {
    time: u8,
    #[sniff(if = version >= 3 && time > 0, count = u8, initial = "new")]
    name: Option<String>,
}

impl Default for Lap {
    fn default() -> Self {
        Self { time: 9, name: None }
    }
}

#[derive(SniffBlock, Debug)]
#[sniff(context(version: u8), tag = u8)]
enum Event {
    Idle,
    Move(u8, #[sniff(if = version == 1)] Option<u8>),
}

#[derive(SniffBlock, Debug)]
#[sniff(spec = "tests/api/versions.sniff", block = "Lap")]
struct HeldLap {
    time: u8,
    name: Option<String>,
}

const FIRST: &[u8] = b"\x01\x01\x02\x00\x05\x01\x06\x07\x2A";
const THIRD: &[u8] = b"\x03\x64\x00\x02\x00\x05\x03new\x09\x03new\x01\x06\x2A";
const UPGRADE: &str =
    "dropped `locked`, added `cost`, added `laps[1].name`, added `best`, added `best.name`, dropped `event.";

fn listed(changes: &[Change]) -> String {
    let mut changes: Vec<_> = changes.iter().map(Change::to_string).collect();
    // The derived type has an `if` for each of these, where the spec has an `else`.
    changes[..2].sort_by(|a, b| b.cmp(a));
    changes.join(", ")
}

#[test]
fn a_generated_value_moves_to_a_newer_version_and_back() {
    let mut map = generated::Versions::from_bytes(FIRST).unwrap();
    assert_eq!(map.conform().unwrap(), []);
    map.head.version = 3;
    assert!(map.to_bytes().unwrap_err().message().contains("conform"));
    assert_eq!(listed(&map.conform().unwrap()), format!("{UPGRADE}action.step.y`"));
    assert_eq!(map.to_bytes().unwrap(), THIRD);
    map.head.version = 1;
    assert_eq!(map.conform().unwrap().len(), 5);
    assert_eq!(map.to_bytes().unwrap(), b"\x01\x00\x02\x00\x05\x01\x06\x00\x2A");
}

#[test]
fn so_does_a_derived_one() {
    let mut map = Map::from_bytes(FIRST).unwrap();
    map.head.version = 3;
    assert_eq!(listed(&map.conform().unwrap()), format!("{UPGRADE}move.field_1`"));
    assert_eq!(map.to_bytes().unwrap(), THIRD);

    let mut lap = HeldLap { time: 1, name: None };
    assert_eq!(lap.conform_with(&3, Default::default()).unwrap(), [Change::Added("name".into())]);
    assert_eq!(lap.name.as_deref(), Some("new"));
}

#[test]
fn so_does_a_document() {
    let format = sniff_engine::Format::parse("versions.sniff", include_str!("versions.sniff")).unwrap();
    let mut map = format.read(FIRST).unwrap();
    map.set("head.version", "3").unwrap();
    assert_eq!(listed(&map.conform().unwrap()), format!("{UPGRADE}action.step.y`"));
    assert_eq!(map.to_bytes().unwrap(), THIRD);
}

#[test]
fn a_derived_count_and_a_loop_decide_fields_too() {
    mod counted {
        sniff_runtime::spec! {
            r"
            format counted
            u8 count
            if count > 1: u8 order initial 7
            for i in 0..count as rows:
                u8 kind
                if i > 0: u8 delta
            for i in 0..count:
                if kind[i] == 1: u8 extra initial 3
            "
        }
    }
    let mut value = counted::Counted::from_bytes(&[1, 0]).unwrap();
    value.rows.push(counted::CountedRow { kind: 1, ..Default::default() });
    let paths: Vec<_> = value.conform().unwrap().iter().map(|change| change.path().to_owned()).collect();
    assert_eq!(paths, ["order", "rows[1].delta", "rows[1].extra"]);
    assert_eq!(value.to_bytes().unwrap(), [2, 7, 0, 1, 0, 3]);
}

#[test]
fn so_does_what_a_nested_record_works_out() {
    sniff_runtime::spec!("tests/api/worked_out.sniff");
    let format = sniff_engine::Format::parse("worked_out.sniff", include_str!("worked_out.sniff")).unwrap();
    let all = ["by_let", "by_branch", "by_default", "by_count", "by_inner", "by_optional", "by_own_default"];
    let (old, new) = (b"\0\0\0\0\0\0\0", b"\x01\x02\0\x01\x07\x01\x09\x03\x01\x07\0\0\0\0\0\0\0");
    let mut value = WorkedOut::from_bytes(old).unwrap();
    assert_eq!(value.conform().unwrap(), []);

    let newer = WorkedOut::from_bytes(new).unwrap();
    (value.head, value.level) = (newer.head, newer.level);
    let json = serde_json::json!({"head": {"major": 1, "minor": 2, "size": 256, "names": "09", "inner": {"kind": 3}, "more": 1}});
    let mut document = format.from_json(&json.to_string()).unwrap();
    for changes in [value.conform().unwrap(), document.conform().unwrap()] {
        assert_eq!(changes, all.map(|path| Change::Added(path.into())));
    }
    assert_eq!([value.to_bytes().unwrap(), document.to_bytes().unwrap()], [new; 2]);
}

#[test]
fn a_type_with_no_default_needs_an_initial_value() {
    #[derive(SniffBlock)]
    struct File(u8, #[sniff(if = self.0 > 0)] Option<Head>);
    let error = File(1, None).conform().unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Inconsistent, "field_1"));
    assert!(error.message().contains("initial"), "{error}");
}

#[test]
fn a_field_that_would_hold_itself_for_ever_meets_the_limit() {
    #[derive(SniffBlock, Default)]
    struct Chain(u8, #[sniff(if = self.0 == 0)] Option<Box<Chain>>);
    assert_eq!(Chain::default().conform().unwrap_err().kind(), ErrorKind::Limit);
}
