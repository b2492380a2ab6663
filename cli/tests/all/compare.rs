//! `sniff compare`

use serde_json::json;

use crate::support::{Folder, bytes};

const ROWS: &str = "u8 numRows\nfor each row { u8 id; u8 a; utf8 name[u8] }";

/// What `compare` prints, which is nothing just if it succeeds.
fn compared(spec: &str, a: &str, b: &str, options: &str) -> String {
    let folder = Folder::with_spec(spec);
    let outcome =
        folder.put("a", bytes(a)).put("b", bytes(b)).sniff(&format!("compare a.sniff a b {options}"));
    outcome.exits(i32::from(a != b), &[]).text().to_owned()
}

#[test]
fn equal_files_have_no_difference() {
    assert_eq!(compared(ROWS, "01 010200", "01 010200", ""), "");
    assert_eq!(compared(ROWS, "01 010200", "01 010200", "--json"), "[]\n");
}

#[test]
fn items_are_matched_up() {
    let old = "03 010100 020200 030300";
    let cases = [
        ("04 090900 010100 020200 030300", r#"+ rows[0]: {"id":9,"a":9,"name":""}"#),
        ("02 010100 030300", r#"- rows[1]: {"id":2,"a":2,"name":""}"#),
        ("03 010100 020700 030300", "~ rows[1].a: 2 -> 7"),
        ("03 020200 030300 010100", "> rows[2]: moved from rows[0]"),
        (
            "04 010100 090901 'x' 020700 030300",
            "+ rows[1]: {\"id\":9,\"a\":9,\"name\":\"x\"}\n~ rows[2].a: 2 -> 7",
        ),
    ];
    for (new, said) in cases {
        assert_eq!(compared(ROWS, old, new, "").trim_end(), said);
    }
}

#[test]
fn numbers_that_change_in_place_are_no_shift() {
    assert_eq!(compared("i8 n[..]", "00 00 01 00", "00 01 00 00", ""), "~ n[1]: 0 -> 1\n~ n[2]: 1 -> 0\n");
    assert_eq!(compared("i8 n[..]", "01 02 03 04", "01 09 02 03 04", ""), "+ n[1]: 9\n");
}

#[test]
fn arms_optional_fields_and_long_bytes_have_their_paths() {
    let spec = "u8 v\nif v: u8 extra\nu8 tag\nmatch tag as body { 1: u8 one; 2 as two { u8 x; u8 y } }\nbyte rest[..]";
    assert_eq!(
        compared(spec, "00 02 0102", "01 05 02 0103", ""),
        "~ v: 0 -> 1\n+ extra: 5\n~ body.two.y: 2 -> 3\n"
    );
    assert_eq!(
        compared(spec, "00 01 07", "00 02 0102", ""),
        "~ body: {\"one\":7} -> {\"two\":{\"x\":1,\"y\":2}}\n"
    );
    let said = compared(spec, "00 01 07 00*100 01", "00 01 07 00*100 02", "");
    assert_eq!(said, "~ rest: 101 bytes, from byte 100: 01 -> 101 bytes, from byte 100: 02\n");
}

#[test]
fn derived_fields_are_listed_when_asked_for() {
    let spec = "u8 numRows\nfor each row { utf8 name[u8]; u8 sum = sum8(name) }";
    let (old, new) = ("01 01 'a' 62", "02 00 00 02 'aa' c4");
    assert!(!compared(spec, old, new, "").contains("derived"));
    let said = compared(spec, "02 01 'a' 62 01 'b' 63", "03 00 00 01 'a' 62 02 'bb' c6", "--derived");
    let derived: Vec<_> = said.lines().filter_map(|line| line.strip_suffix(" (derived)")).collect();
    assert_eq!(derived, ["~ numRows: 2 -> 3", "~ len(name[2]): 1 -> 2", "~ name[2].sum: 99 -> 198"]);
}

#[test]
fn json_has_both_paths_and_whole_values() {
    let said = compared(ROWS, "02 010100 020200", "03 090900 010100 020700", "--json");
    let wanted = json!([
        {"change": "added", "path": "rows[0]", "new": {"id": 9, "a": 9, "name": ""}},
        {"change": "changed", "path": "rows[2].a", "old_path": "rows[1].a", "old": 2, "new": 7},
    ]);
    assert_eq!(said.parse::<serde_json::Value>().unwrap(), wanted);
}

#[test]
fn a_difference_in_layout_alone_is_one() {
    assert!(compared("u8 a\nunread[2]", "01 0000", "01 0007", "").contains("layout differs from offset 2"));
}

#[test]
fn a_file_that_does_not_read_is_named() {
    let folder = Folder::with_spec("u8 a");
    folder
        .put("good", "A")
        .put("bad", "")
        .sniff("compare a.sniff good bad")
        .exits(1, &["bad does not read", "a.sniff:1"]);
}
