//! Editing the spec, saving, and changes on the disk.

use serde_json::json;

use crate::{Bench, Folder, LAPS, RACE, lines};

#[test]
fn a_spec_grows_from_nothing() {
    let mut bench = Bench::open(Folder::default(), b"\x01\x02");
    assert_eq!(bench.ask(json!({"do": "poll"}))["failure"]["kind"], "unexplained");
    let state = bench.ask(json!({"do": "spec", "file": 0, "text": "u8 a\n"}));
    assert_eq!(lines(&json!([state["failure"]]), &["kind", "offset"]), ["unexplained 1"]);
    let state = bench.ask(json!({"do": "spec", "file": 0, "text": "u8 a\n// é😀\nu9 b[cuont]\n"}));
    assert_eq!((&state["spec"]["problems"][0]["from"], &state["rows"]), (&json!([2, 0]), &json!(1)));
    assert_eq!(bench.ask(json!({"do": "spec", "file": 0, "text": "u8 a\nu8 b\n"}))["file"]["reads"], true);
    bench.ask(json!({"do": "saveSpec", "file": 0}));
    assert_eq!(bench.1.get("a.sniff"), b"u8 a\nu8 b\n");
}

#[test]
fn a_spec_keeps_its_line_breaks_and_its_mark() {
    let mut bench = Bench::new("\u{FEFF}u8 a\r\n", b"A");
    assert_eq!(bench.ask(json!({"do": "text", "file": 0})), "u8 a\n");
    bench.ask(json!({"do": "spec", "file": 0, "text": "u8 b\n"}));
    bench.ask(json!({"do": "saveSpec", "file": 0}));
    assert_eq!(bench.1.get("a.sniff"), "\u{FEFF}u8 b\r\n".as_bytes());
}

#[test]
fn an_import_that_changes_on_disk_is_reloaded_unless_it_is_being_edited() {
    let folder = Folder::default();
    folder.put("a.sniff", "import \"part.sniff\"\nPart part");
    folder.put("part.sniff", "Part { u8 a }");
    let mut bench = Bench::open(folder, b"A");
    bench.1.put("part.sniff", "Part { u8 b }");
    assert_eq!(bench.ask(json!({"do": "poll"}))["spec"]["files"][1]["version"], 1);
    bench.ask(json!({"do": "select", "at": "path", "path": "part.b"}));

    bench.ask(json!({"do": "spec", "file": 1, "text": "Part { u8 mine }"}));
    bench.1.put("part.sniff", "Part { u8 theirs }");
    assert_eq!(bench.ask(json!({"do": "poll"}))["spec"]["files"][1]["conflict"], true);
    bench.refuses(json!({"do": "saveSpec", "file": 1}), "changed on disk");
    bench.ask(json!({"do": "select", "at": "path", "path": "part.mine"}));
    bench.ask(json!({"do": "reloadSpec", "file": 1}));
    assert_eq!(bench.ask(json!({"do": "text", "file": 1})), "Part { u8 theirs }");
}

#[test]
fn a_file_that_has_changed_on_disk_is_not_overwritten() {
    let mut bench = Bench::new("u8 a", b"A");
    bench.set("a", "66");
    // The stamp, which here is the size, does not show this change.
    bench.1.put("a.bin", "C");
    for name in [json!(null), json!("a.bin")] {
        bench.refuses(json!({"do": "save", "name": name, "overwrite": true}), "changed on disk");
    }
    bench.ask(json!({"do": "reload"}));
    assert_eq!(bench.bytes(), "43");
    bench.ask(json!({"do": "undo"}));
    assert_eq!(bench.ask(json!({"do": "save", "overwrite": false}))["file"]["dirty"], false);
    assert_eq!(bench.1.get("a.bin"), b"B");
}

#[test]
fn a_new_name_is_beside_the_file_and_replaces_nothing_unasked() {
    let mut bench = Bench::new(LAPS, RACE);
    bench.1.put("mine", "mine");
    let save = |name, overwrite| json!({"do": "save", "name": name, "overwrite": overwrite});
    for name in ["../b.bin", "/b.bin", "sub/b.bin", "..", ""] {
        bench.refuses(save(name, true), "no folder");
    }
    bench.refuses(save("a.sniff", true), "part of the spec");
    bench.refuses(save("mine", false), "exists already");
    assert_eq!(bench.ask(save("mine", true))["file"]["name"], "mine");
    assert_eq!(bench.1.get("mine"), RACE);
}
