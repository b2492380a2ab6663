//! Edits, and what the writer makes of them.

use serde_json::json;

use crate::{Bench, LAPS, RACE, findings};

#[test]
fn an_edit_lists_what_the_writer_has_changed_and_is_undone() {
    let mut bench = Bench::new(LAPS, RACE);
    let state = bench.set("laps[0].driver", "\"AA\"");
    assert_eq!(
        findings(&state),
        [r#"changed laps[0].driver "A" "AA""#, "derived len(laps[0].driver) 1 2", "derived sum 138 204"]
    );
    assert_eq!((bench.bytes(), &state["file"]["dirty"]), ("020202414100014201cc".into(), &json!(true)));
    let state = bench.ask(json!({"do": "undo"}));
    assert_eq!(
        (bench.bytes(), &state["file"]["dirty"], &state["undo"]),
        (hex::encode(RACE), &json!(false), &json!(null))
    );
    bench.ask(json!({"do": "redo"}));
    assert_eq!((bench.bytes(), bench.1.get("a.bin")), ("020202414100014201cc".into(), RACE.into()));
}

#[test]
fn items_are_added_moved_and_removed() {
    let mut bench = Bench::new("Item items[u8]\nItem { u8 a; unread[1] }", &[2, 1, 0xaa, 2, 0xbb]);
    let mut edit = |how, index: usize, to: usize| {
        let state = bench.ask(json!({"do": "edit", "how": how, "list": "items", "index": index, "to": to}));
        format!("{} {}", bench.bytes(), state["selection"]["part"]["label"].as_str().unwrap())
    };
    assert_eq!(edit("move", 0, 1), "0202bb01aa items[1]");
    assert_eq!(edit("duplicate", 0, 0), "0302bb020001aa items[1]");
    assert_eq!(edit("insert", 3, 0), "0402bb020001aa0000 items[3]");
    assert_eq!(edit("remove", 0, 0), "03020001aa0000 items");
}

#[test]
fn arms_and_bytes_are_replaced() {
    let mut bench = Bench::new("u8 tag\nmatch tag as body { 1: u8 one; 2: byte data[u8] }", &[1, 7]);
    bench.ask(json!({"do": "edit", "how": "arm", "path": "body", "label": "data"}));
    assert_eq!(bench.bytes(), "0200");
    bench.send(json!({"do": "edit", "how": "bytes", "path": "body.data"}), b"\n\xff");
    assert_eq!(bench.bytes(), "02020aff");
}

#[test]
fn a_refused_edit_waits_for_the_one_that_mends_it() {
    let mut bench = Bench::new(LAPS, RACE);
    bench.refuses(json!({"do": "edit", "how": "set", "path": "version", "value": "300"}), "version");
    let state = bench.set("version", "1");
    assert!(state["refusal"]["message"].as_str().unwrap().contains("laps[0].respawns"));
    assert_eq!((bench.bytes(), &state["refusal"]["line"]), (hex::encode(RACE), &json!([0, 4])));
    bench.refuses(json!({"do": "save", "overwrite": false}), "cannot be written");
    let state = bench.ask(json!({"do": "edit", "how": "conform"}));
    assert_eq!(
        findings(&state)[..3],
        ["changed version 2 1", "removed laps[0].respawns 0", "removed laps[1].respawns 1"]
    );
    assert_eq!(bench.bytes(), "01020141014288");
    assert!(!bench.ask(json!({"do": "undo"}))["refusal"].is_null());
    assert_eq!(bench.bytes(), hex::encode(RACE));
}

#[test]
fn no_edit_reaches_an_item_by_a_number_that_it_has_lost() {
    let mut bench = Bench::new("i8 a[u8]\nassert len(a) == 2", &[2, 1, 2]);
    assert!(!bench.ask(json!({"do": "edit", "how": "remove", "list": "a", "index": 0}))["refusal"].is_null());
    bench.refuses(json!({"do": "edit", "how": "set", "path": "a[0]", "value": "9"}), "renumbered");
}

#[test]
fn checksums_are_renewed() {
    let mut bench = Bench::new(LAPS, b"\x01\x00\x09");
    assert_eq!(bench.ask(json!({"do": "poll"}))["failure"]["kind"], "mismatch");
    assert_eq!(findings(&bench.ask(json!({"do": "fix"}))), ["derived sum 9 1"]);
    assert_eq!(bench.bytes(), "010001");
}
