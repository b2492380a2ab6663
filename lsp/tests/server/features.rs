//! Hover, hints, completion, colours, folds and formatting.

use serde_json::json;

use crate::client::{Client, each};

const SPEC: &str = "\
endian little
u32 version
u16 numLaps // How many <b>laps</b>.
u8 size
if version >= 5:
    u32 bestTime
    byte name[size]
else:
    u8 old
u32 laps[numLaps]
";

#[test]
fn hover_tells_all_about_a_field() {
    let mut client = Client::with(SPEC);
    for (marked, facts) in [
        (
            "[^numLaps]",
            &[
                "u16 numLaps",
                r"How many \<b\>laps",
                "Size: 2 bytes",
                "Offset: 4",
                "Derived from the length of `laps`",
            ][..],
        ),
        (
            "^bestTime",
            &[
                "Offset: 7",
                "Present if `version >= 5`",
                "Rust: `A::best_time: Option<u32>`",
                "Stored: it is no count",
            ],
        ),
        ("^old", &["Present if `version < 5`"]),
        ("u8 ^size", &["Stored: it is the length of `name`, but only on some paths"]),
    ] {
        let hover = client.ask("hover", "a.sniff", marked);
        let text = hover["contents"]["value"].as_str().unwrap();
        assert!(facts.iter().all(|fact| text.contains(fact)), "{text}");
    }
}

#[test]
fn hints_show_fixed_offsets_and_derived_fields_even_beside_a_mistake() {
    let hints = Client::with(&format!("{SPEC}Aabb extents")).ask("inlayHint", "a.sniff", "^");
    assert_eq!(
        each(hints.as_array().unwrap(), "label"),
        ["@0", "@4", "derived from the length of laps", "@6", "@7", "@11", "@7"]
    );
}

#[test]
fn completion_offers_what_can_stand_there_in_text_that_does_not_parse() {
    let rest = "\nenum Mode: u8 { Slow, Fast }\nHead { u8 count; Point corner }\nPoint { u8 x }\n";
    for (typed, offered, withheld) in [
        ("u8 size\nbyte data[si^\nu8 later", &["size", "len", "crc32"][..], &["later", "count"][..]),
        ("u8 size\nHe^", &["Head", "Mode", "u32", "within", "until"], &["x"]),
        ("u8 version\nBody b\nu8 later\nBody:\n    u8 own\n    if ^", &["own", "version"], &["later", "x"]),
        ("Head heads[2]\nif heads[0].^", &["count", "corner"], &["heads", "u8"]),
        ("Head head\nif head.corner.^", &["x"], &["count"]),
        ("u8 kind\nif kind == Mode::F^", &["Slow", "Fast"], &["kind"]),
        ("u8 size // the si^", &[], &["size"]),
    ] {
        let items = Client::with(&(typed.replace('^', "") + rest)).ask("completion", "a.sniff", typed);
        let labels = each(items.as_array().unwrap(), "label");
        assert!(
            offered.iter().all(|name| labels.contains(name))
                && !withheld.iter().any(|name| labels.contains(name)),
            "{typed}: {labels:?}"
        );
    }
}

#[test]
fn tokens_are_coloured_by_what_they_mean() {
    let tokens =
        Client::with("u8 n /* a\nb */\nif n: P until[n]\nP {}").ask("semanticTokens/full", "a.sniff", "^");
    let data: Vec<_> =
        tokens["data"].as_array().unwrap().iter().map(|number| number.as_u64().unwrap()).collect();
    let (keyword, comment, ty, record, field) = (0, 1, 5, 6, 12);
    let expected = [
        [0, 0, 2, ty, 0],
        [0, 3, 1, field, 1],
        [0, 2, 4, comment, 0],
        [1, 0, 4, comment, 0],
        [1, 0, 2, keyword, 0],
        [0, 3, 1, field, 0],
        [0, 3, 1, record, 0],
        [0, 2, 5, field, 1],
        [0, 6, 1, field, 0],
        [1, 0, 1, record, 1],
    ];
    assert_eq!(data, expected.concat());
}

#[test]
fn blocks_and_comments_fold() {
    let folds = Client::with("// a\n// b\nA {\n  if x:\n    u8 y\n}").ask("foldingRange", "a.sniff", "^");
    assert_eq!(
        folds,
        json!([{"startLine": 0, "endLine": 1, "kind": "comment"}, {"startLine": 2, "endLine": 4}, {"startLine": 3, "endLine": 4}])
    );
}

#[test]
fn formatting_keeps_the_line_breaks_and_leaves_broken_text() {
    let mut client = Client::with("\u{FEFF}u8  a\r\nif a:\r\n u8 x\r\nu8 z\r\n");
    let edits = client.ask("formatting", "a.sniff", "^");
    assert_eq!(client.edited("a.sniff", &edits), "\u{FEFF}u8 a\r\nif a:\r\n    u8 x\r\nu8 z\r\n");
    client.change("a.sniff", "u8  a[");
    assert!(client.ask("formatting", "a.sniff", "^").is_null());
}
