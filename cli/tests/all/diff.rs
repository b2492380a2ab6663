//! `sniff diff`

use std::fs;

use serde_json::{Value, json};

use crate::support::{Folder, repository};

fn folder(old: &str, new: &str) -> Folder {
    let folder = Folder::new();
    folder
        .put("old.sniff", format!("endian little\n{old}"))
        .put("new.sniff", format!("endian little\n{new}"));
    folder
}

/// The JSON report, once each witness has been tried with `dump`.
fn report(folder: &Folder) -> Value {
    let outcome = folder.sniff("diff old.sniff new.sniff --json");
    let report: Value = serde_json::from_str(outcome.text()).unwrap_or_else(|_| panic!("{}", outcome.stderr));
    outcome.exits(i32::from(report != json!({"wire": [], "rust": []})), &[]);
    for change in report["wire"].as_array().unwrap() {
        let Some(witness) = change["witness"].as_str() else { continue };
        folder.put("witness", hex::decode(witness).unwrap());
        let set = change["set"].as_object().unwrap().iter();
        let set: String =
            set.map(|(name, value)| format!(" --set {name}={}", value.as_str().unwrap())).collect();
        let [old, new] = [("old", "old_type"), ("new", "type")].map(|(side, key)| {
            let outcome = folder.sniff(&format!(
                "dump {side}.sniff witness --json --type {}{set}",
                change[key].as_str().unwrap()
            ));
            assert_ne!(outcome.status, Some(2), "{}", outcome.stderr);
            outcome.stdout
        });
        assert!(old != new || change["outcome"].as_str().unwrap().contains("afresh"), "{change}");
    }
    report
}

/// Each wire change as `type, when`.
fn wire(report: &Value) -> Vec<String> {
    let describe = |change: &Value| {
        assert!(change["witness"].is_string(), "{change}");
        format!("{}, {}", change["type"].as_str().unwrap(), change["when"].as_str().unwrap())
    };
    let mut all: Vec<String> = report["wire"].as_array().unwrap().iter().map(describe).collect();
    all.dedup();
    all
}

fn rust(old: &str, new: &str) -> Vec<String> {
    let outcome = folder(old, new).sniff("diff old.sniff new.sniff").exits(1, &[]);
    outcome.text().split_once("In Rust").unwrap().1.lines().skip(1).map(|line| line.trim().into()).collect()
}

#[test]
fn a_long_running_sum_is_followed_to_its_end() {
    let spec = |doubled| {
        let link = |n| format!("u8 a{n}\nlet sum = sum + a{n} * {}\n", if n == doubled { 2 } else { 1 });
        format!("let sum = 0\n{}u32 total = sum", (0..150).map(link).collect::<String>())
    };
    let reworded = spec(3).replace("sum + a9 * 1", "a9 + sum");
    assert_eq!(report(&folder(&spec(3), &reworded)), json!({"wire": [], "rust": []}));
    assert_ne!(report(&folder(&spec(3), &spec(4)))["wire"], json!([]));
}

#[test]
fn keeping_a_region_apart_is_a_change() {
    let spec = |second: &str| format!("u8 a\nu8 b\nat a: u8 x\nat {second}: u8 y");
    assert_ne!(report(&folder(&spec("b"), &spec("apart(b)")))["wire"], json!([]));
}

#[test]
fn rewording_is_no_change() {
    let pairs = [
        ("u8 v\nif v > 6:\n  u16 a", "uint8 v // the version\nif v >= 7 {\n\tWORD a (in metres)\n}"),
        ("u8 v\nif v >= 2:\n  u8 a\n  if v >= 4: u8 b", "u8 v\nif v >= 2: u8 a\nif v >= 4: u8 b"),
        ("u8 a\nu8 b\nif a != 0:\n  if b < 3: u8 c", "u8 a\nu8 b\nif not (b >= 3 or a == 0): u8 c"),
        ("u8 v\nif v == 0: u16 x\nelse: u32 x", "u8 v\nif v: u32 x\nelse: u16 x"),
        ("u8 v\nif v & 4 != 0: u8 x", "u8 v\nlet wide = (v >> 2) % 2 == 1\nif wide: u8 x"),
        ("u16 n\nbyte data[n]", "byte[u16] data"),
        ("u8 n\ni16 x[n]", "u8 n\nfor i in 0..n: i16 x"),
        ("u8 n\nbyte x[n * 2 + 2]", "u8 n\nbyte x[2 * (1 + n)]"),
        ("type string = utf8[u32]\nstring s", "u32 size\nutf8 s[size]"),
        ("b\"AB\"\nu8 x", "u16 = 0x4241\nu8 x"),
        ("u8 t\nmatch t as m { 1: u8 a; 2: u16 b }", "u8 t\nmatch t as m:\n  2: u16 b\n  1: u8 a"),
        ("u8 a\nu8 b\nassert a < 3\nassert b < 3", "u8 a\nassert a <= 2\nu8 b\nassert 3 > b"),
        ("A a\nA { B b }\nB { u8 x }", "A a\nB { u8 x }\nA { B b }"),
    ];
    for (old, new) in pairs {
        assert_eq!(report(&folder(old, new)), json!({"wire": [], "rust": []}), "{old}");
    }
}

#[test]
fn wire_changes_say_where_and_when() {
    let cases = [
        ("u8 v\nif v >= 7: u8 a", "u8 v\nif v > 7: u8 a", "F, v == 7"),
        ("u32 v\nif v == 0xC0FFEE11: u8 a", "u32 v\nif v == 0xC0FFEE11: i8 a", "F, v == 0xC0FFEE11"),
        ("u16 a", "u16be a", "F, always"),
        ("u8 a\nu8 b", "u8 b\nu8 a", "F, always"),
        ("u8 v\nassert v < 9", "u8 v\nassert v < 200", "F, v >= 9 and v <= 199"),
        ("u8 v\nA a\nA { if v > 2: u8 x }", "u8 v\nA a\nA { if v > 3: u8 x }", "A, v == 3"),
        ("u8 t\nmatch t as m { 1: u8 a }", "u8 t\nmatch t as m { 1: u8 a; 9: u8 b }", "F, t == 9"),
        ("enum E: u8 { A, B }\nE e", "enum E: u8 { B, A }\nE e", "F, e <= 1"),
        ("byte d[3]\nu8 c = sum8(d)", "byte d[3]\nu8 c = xor8(d)", "F, always"),
        ("u8 n\nwithin n through zlib: u16 a", "u8 n\nwithin n through zlib: i16 a", "F, always"),
        ("u8 a\nalign 4", "u8 a\nalign 4 fill 0x20", "F, always"),
        ("u8 o\nat o: u8 a", "u8 o\nat o align 4: u8 a", "F, always"),
    ];
    for (old, new, expected) in cases {
        let folder = folder(&format!("format f\n{old}"), &format!("format f\n{new}"));
        assert_eq!(wire(&report(&folder)), [expected], "{old}");
    }
}

#[test]
fn one_edit_is_one_change() {
    let report = report(&folder("u8 v\nif v >= 6: byte a[u8]", "u8 v\nif v >= 7: byte a[u8]"));
    assert_eq!(report["wire"].as_array().unwrap().len(), 1);
    assert_eq!([&report["wire"][0]["old_type"], &report["wire"][0]["type"]], ["Old", "New"]);
}

#[test]
fn the_lightmap_edit_touches_version_5_and_later() {
    let cases: toml::Table = fs::read_to_string(repository("cases/notation.toml")).unwrap().parse().unwrap();
    let folder = Folder::new();
    for (file, case) in [("old.sniff", "lightmap-old"), ("new.sniff", "lightmap")] {
        folder.put(file, format!("format lightmap\n{}", cases[case]["spec"].as_str().unwrap()));
    }
    let report = report(&folder);
    assert_eq!(wire(&report), ["Lightmap, version >= 5"]);
    let fields = report["rust"].as_array().unwrap().iter().filter(|change| change["item"] == "field");
    let fields: Vec<_> = fields.map(|change| json!([change["change"], change["name"]])).collect();
    assert_eq!(fields, [json!(["removed", "flags"]), json!(["added", "frames"])]);
}

#[test]
fn rust_changes_name_what_breaks() {
    assert_eq!(rust("u8 a\nu8 b", "u8 a\nu8 c"), ["field `New.b` is renamed to `c`"]);
    assert_eq!(rust("u8 a\nu8 b", "u8 a\nif a: u16 b"), ["field `New.b` was `u8` and is now `Option<u16>`"]);
    assert_eq!(rust("A a[2]\nA { u8 x }", "B a[2]\nB { u8 x }"), ["type `A` is renamed to `B`"]);
    assert_eq!(
        rust("u8 a", "u8 a\ncstring b"),
        [
            "type `New` was `struct New` and is now `struct New<'a>`",
            "field `New.b` is new, as `Cow<'a, str>`"
        ]
    );
    assert_eq!(
        rust("enum E: u8 { A, B, C }\nE e", "enum E: u8 { A, Z, D = 7 }\nE e"),
        ["variant `E::B` is renamed to `Z`", "variant `E::C` is gone", "variant `E::D` is new"]
    );
    assert_eq!(rust("u8 a\nA { u8 x }", "u8 a"), ["type `A` is gone"]);
    assert_eq!(rust("format a\nu8 x", "format b\nu8 x"), ["type `A` is renamed to `B`"]);
}

#[test]
fn wire_only_lets_names_and_nesting_change() {
    let pairs = [
        ("u8 a\nif a: u8 b", "u8 c\nif c: u8 d"),
        ("f32 x\nf32 y\nu8 z", "Point p\nu8 z\nPoint { f32 x; f32 y }"),
        ("u8 mode", "enum Mode: u8 { Off, On }\nMode mode"),
        ("i16 v[2]", "i16 x\ni16 y"),
        ("u8 x\nu8 y\nu8 x2\nu8 y2", "P a\nP b\nP { u8 x; u8 y }"),
        ("P a\nP b\nP { u8 x; u8 y }", "u8 x\nu8 y\nu8 x2\nu8 y2"),
        ("P min\nP max\nP { u8 x }", "B bounds\nB { P min; P max }\nP { u8 x }"),
        ("u8 w\nu8 h", "S s\nS { u8 w; u8 height }"),
    ];
    for (old, new) in pairs {
        let folder = folder(old, new);
        folder.sniff("diff old.sniff new.sniff").exits(1, &[]);
        assert_eq!(
            folder.sniff("diff old.sniff new.sniff --wire-only").text(),
            "On the wire: no change\n",
            "{old}"
        );
    }
}

#[test]
fn a_name_that_moves_must_keep_its_bytes() {
    let pairs = [
        ("u8 w\nu8 h", "S s\nS { u8 h; u8 w }"),
        ("u8 w\nu8 h", "u8 other\nS s\nS { u8 w }"),
        ("u8 w\nS s\nS { u8 h }", "u8 h\nS s\nS { u8 w }"),
        ("u8 a[2]\nu8 b[2]", "S s\nS { u8 b[2]; u8 a[2] }"),
        ("P min\nP max\nP { u8 x }", "B bounds\nB { P max; P min }\nP { u8 x }"),
        ("u8 x\nu8 y\nu8 x2\nu8 y2", "P a\nP b\nP { u8 y; u8 x }"),
        (
            "for i in 0..2 as rows { u8 w; u8 h }",
            "for i in 0..2 as rows { S s; let k = 0 }\nS { u8 h; u8 w }",
        ),
        ("bits u8 { u4 w; u4 h }", "S s\nS { bits u8 { u4 h; u4 w } }"),
    ];
    for (old, new) in pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
        let folder = folder(old, new);
        let outcome = folder.sniff("diff old.sniff new.sniff --wire-only");
        assert!(
            outcome.status == Some(1) && outcome.text().contains("witness: "),
            "{old}\n{}",
            outcome.text()
        );
    }
    let folder = folder(pairs[0].0, pairs[0].1);
    folder.put("d/square", [3, 3]).put("d/wide", [4, 3]);
    let outcome = folder.sniff("diff old.sniff new.sniff --files d");
    assert!(outcome.text().contains("1 alike") && outcome.text().contains("`h` was 3, and `s.h` is now 4"));
}

#[test]
fn a_type_of_the_users_is_not_the_statement_of_its_name() {
    let folder = folder("unread[2]\nu8 x", "extern unread\nunread(2) gap\nu8 x");
    folder.sniff("diff old.sniff new.sniff --wire-only").exits(1, &[]);
}

#[test]
fn files_that_show_nothing_fail_the_gate() {
    let folder = Folder::with_spec("u8 a");
    folder.put("good/a.bin", "A").put("bad/a.bin", "too long");
    folder.sniff("diff a.sniff a.sniff --files good").succeeds();
    folder.sniff("diff a.sniff a.sniff --files good --glob *.typo").exits(1, &["no file that matches"]);
    folder.sniff("diff a.sniff a.sniff --files bad").exits(1, &["neither spec reads any"]);
}

#[test]
fn what_is_neither_proved_nor_shown_counts_as_a_change() {
    let folder = folder(
        "u32 a\nu32 b\nassert (a + b) * (a + b) > 9",
        "u32 a\nu32 b\nassert a * a + 2 * a * b + b * b > 9",
    );
    assert_eq!(report(&folder)["wire"][0]["witness"], Value::Null);
    let outcome = folder.sniff("diff old.sniff new.sniff --wire-only").exits(1, &[]);
    assert!(outcome.text().contains("could not be proved"));
}

#[test]
fn files_that_read_differently_are_listed() {
    let folder = folder("u8 v\nif v >= 7: u8 a", "u8 v\nif v > 7: u8 a");
    folder
        .put("d/low.x", [1])
        .put("d/e/edge.x", [7, 0])
        .put("d/high.x", [8, 0])
        .put("d/bad.x", [9])
        .put("d/skip.y", [7]);
    let outcome = folder.sniff("diff old.sniff new.sniff --files d --glob *.x").exits(1, &[]);
    let expected =
        "Files: 1 read differently, 2 alike, 1 refused by both\n  d/e/edge.x: only the old spec reads it";
    assert!(outcome.text().contains(expected), "{}", outcome.text());
    let outcome = folder.sniff("diff old.sniff new.sniff --files d --json");
    let report: Value = serde_json::from_str(outcome.text()).unwrap();
    assert_eq!([&report["files"][0]["path"], &report["files"][1]["path"]], ["d/e/edge.x", "d/skip.y"]);
    folder.sniff("diff old.sniff new.sniff --files nowhere").exits(1, &["nowhere"]);
}

#[test]
fn bad_specs_and_bad_usage_are_refused() {
    let folder = folder("u8 a[m]", "u8 b[n]");
    assert_eq!(
        folder.sniff("diff old.sniff new.sniff --json").exits(1, &["old.sniff:2", "new.sniff:2"]).text(),
        ""
    );
    folder.sniff("diff - -").exits(2, &["standard input"]);
    folder.sniff("diff old.sniff new.sniff --type A").exits(2, &["--files"]);
}

#[test]
fn the_old_spec_may_come_from_standard_input() {
    Folder::with_spec("u8 a").sniff_fed("diff - a.sniff", "byte a").succeeds();
}

#[test]
fn shipped_specs_are_the_same_as_themselves() {
    let (folder, specs) = (Folder::new(), fs::read_dir(repository("formats")).unwrap());
    for path in
        specs.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("sniff".as_ref()))
    {
        let output = folder.command(crate::support::SNIFF).arg("diff").args([&path, &path]).output().unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout),
            "On the wire: no change\nIn Rust: no change\n",
            "{path:?}"
        );
    }
}

#[test]
fn a_checksum_over_many_arms_is_compared_in_any_order() {
    let spec = |tags: &[u8]| {
        let arms: String = tags.iter().map(|tag| format!("  {tag}: u32 field{tag}\n")).collect();
        format!("u8 tag\nmatch tag as body:\n{arms}u32 crc = crc32(tag..=body)")
    };
    let (forwards, backwards): (Vec<u8>, Vec<u8>) = ((0..24).collect(), (0..24).rev().collect());
    assert_eq!(report(&folder(&spec(&forwards), &spec(&backwards))), json!({"wire": [], "rust": []}));
    assert_eq!(wire(&report(&folder(&spec(&forwards), &spec(&forwards[1..])))), ["New, tag == 0"]);
}
