//! The panes, and how they are linked.

use serde_json::json;

use crate::{Bench, LAPS, RACE, findings, lines};

fn rows(bench: &mut Bench, from: usize, count: usize) -> Vec<String> {
    lines(&bench.ask(json!({"do": "rows", "from": from, "count": count})), &["depth", "name", "value"])
}

#[test]
fn a_row_a_byte_and_a_line_select_one_another() {
    let mut bench = Bench::new(LAPS, RACE);
    let targets = [
        json!({"do": "select", "at": "byte", "space": 0, "offset": 6}),
        json!({"do": "select", "at": "row", "row": 7}),
        json!({"do": "select", "at": "path", "path": "laps[1].driver"}),
        json!({"do": "select", "at": "line", "file": 0, "line": 3}),
    ];
    for target in targets {
        bench.ask(json!({"do": "select", "at": "path", "path": "laps[1].respawns"}));
        let part = bench.ask(target)["selection"]["part"].take();
        assert_eq!(
            lines(&json!([part]), &["label", "row", "start", "end", "line"]),
            ["laps[1].driver 7 5 7 [0,3]"]
        );
    }
}

#[test]
fn rows_are_found_by_number_in_a_long_list() {
    let mut bench =
        Bench::new("loop as rows { u8 a; i8 n[2] }", &(0..30_000).map(|n| n as u8).collect::<Vec<_>>());
    let state = bench.ask(json!({"do": "select", "at": "path", "path": "rows[9000].n[1]"}));
    let (row, total) =
        (state["selection"]["part"]["row"].as_u64().unwrap() as usize, state["rows"].as_u64().unwrap());
    assert_eq!(
        rows(&mut bench, row - 4, 6),
        ["1 [9000]", "2 a 120", "2 n 2 items", "3 [0] 121", "3 [1] 122", "1 [9001]"]
    );
    assert_eq!(state["selection"]["cursor"], 27_002);
    for _ in 0..2 {
        bench.ask(json!({"do": "fold", "open": false}));
    }
    assert_eq!(bench.ask(json!({"do": "poll"}))["rows"], total - 2);
    let state = bench.ask(json!({"do": "select", "at": "rows", "by": i64::MAX}));
    assert_eq!(state["selection"]["part"]["label"], "rows[9999]");
}

#[test]
fn each_byte_has_its_role() {
    let mut bench = Bench::new("u8 offset\ni8 n[u8]\nalign 4\nat offset: u8 far", &[6, 1, 9, 0, 7, 7, 8]);
    let window = bench.ask(json!({"do": "bytes", "space": 0, "from": 0, "count": 99}));
    let wanted =
        ["1 derived offset", "1 derived n", "1 field n[0]", "1 gap padding", "2 gap gap", "1 field far"];
    assert_eq!(lines(&window["runs"], &["size", "role", "label"]), wanted);
}

#[test]
fn a_failed_read_shows_all_up_to_its_byte_and_line() {
    let mut bench = Bench::new(LAPS, b"\x02\x02\x01A\x00\x09B");
    let state = bench.ask(json!({"do": "poll"}));
    assert_eq!(lines(&json!([state["failure"]]), &["offset", "line"]), ["6 [0,3]"]);
    assert_eq!(state["selection"]["part"]["label"], "laps[1].driver");
    assert_eq!(rows(&mut bench, 4, 9), ["2 driver \"A\"", "2 respawns 0", "1 [1]", "2 driver"]);
    let window = bench.ask(json!({"do": "bytes", "space": 0, "from": 4, "count": 99}));
    assert_eq!(lines(&window["runs"], &["size", "role"]), ["1 field", "2 unexplained"]);
    bench.refuses(json!({"do": "edit", "how": "set", "path": "version", "value": "1"}), "does not read");
}

#[test]
fn a_decoded_region_is_entered_and_searched() {
    let mut bench = Bench::new("u8 a\nthrough deflate: utf8 text[..]", &[1, 0x4b, 0x4c, 2, 0]);
    bench.ask(json!({"do": "select", "at": "byte", "space": 0, "offset": 2}));
    let inside = bench.ask(json!({"do": "select", "at": "inside"}))["selection"].take();
    assert_eq!((&inside["part"]["label"], &inside["regions"]), (&json!("text"), &json!(["through deflate"])));
    assert_eq!(bench.ask(json!({"do": "content"})), json!(b"ab"));
    assert_eq!(bench.ask(json!({"do": "select", "at": "outside"}))["selection"]["cursor"], 1);
    assert_eq!(
        findings(&bench.ask(json!({"do": "search", "by": "bytes", "query": "\"b\""}))),
        ["found 0x1, decoded text"]
    );
}

#[test]
fn names_values_and_bytes_are_found() {
    let mut bench = Bench::new(LAPS, RACE);
    let mut search = |by, query| findings(&bench.ask(json!({"do": "search", "by": by, "query": query})));
    assert_eq!(search("name", "RESP"), ["found laps[0].respawns 0", "found laps[1].respawns 1"]);
    assert_eq!(search("value", "b"), ["found laps[1].driver \"B\""]);
    assert_eq!(search("value", "0x8a"), ["found sum 138"]);
    assert_eq!(search("bytes", "42 01"), ["found 0x6 laps[1].driver"]);
    bench.refuses(json!({"do": "search", "by": "bytes", "query": "xyz"}), "in hex");
    bench.refuses(json!({"do": "select", "at": "byte", "space": 0, "offset": 99}), "only 9");
}

#[test]
fn another_file_is_compared() {
    let mut bench = Bench::new(LAPS, RACE);
    let request = |derived| json!({"do": "compare", "name": "b", "derived": derived});
    let other = b"\x02\x01\x01B\x01\x47";
    assert_eq!(
        findings(&bench.send(request(false), other)),
        [r#"removed laps[0] {"driver":"A","respawns":0}"#]
    );
    assert_eq!(
        findings(&bench.send(request(true), other))[1..],
        ["derived numLaps 2 1", "derived sum 138 71"]
    );
    bench.refuses(request(false), "b does not read");
}

/// Each row of each kind of construct leads back to itself by its label and its number.
#[test]
fn labels_and_rows_agree() {
    let spec = "u8 numRows\nfor each row: u8 id\nfor each row: Cell cells[2]\nfor i in 0..2: u8 = 0
loop as plain: u8 x\nCell:\n  u8 tag\n  match tag as body { 0 as none {}; 1: i8 grid[1][2]; 2 as pair { u8 a; u8 b } }";
    let mut bench = Bench::new(spec, &[2, 5, 6, 0, 1, 7, 8, 2, 3, 4, 0, 0, 0, 9, 9]);
    let (mut labels, mut row) = (Vec::new(), 0);
    while row < bench.ask(json!({"do": "poll"}))["rows"].as_u64().unwrap() {
        let part = bench.ask(json!({"do": "select", "at": "row", "row": row}))["selection"]["part"].take();
        assert_eq!(part["row"], row);
        if !part["editor"].is_null() {
            bench.ask(json!({"do": "json", "path": part["label"]}));
        }
        bench.ask(json!({"do": "fold", "open": true}));
        bench.ask(json!({"do": "select", "at": "path", "path": part["label"]}));
        labels.push(part["label"].as_str().unwrap().to_owned());
        row += 1;
    }
    for label in ["id[1]", "cells[0][1].body.grid[0][1]", "cells[1][0].body.pair.b", "plain[1]"] {
        assert!(labels.iter().any(|known| known == label), "{label} is not in {labels:#?}");
    }
}
