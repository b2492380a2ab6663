//! Diagnostics as files change, and staying alive.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::client::{Client, each};

#[test]
fn a_mistake_shows_with_its_code_and_goes_when_it_is_fixed() {
    let mut client = Client::with("u8 count\nbyte data[cuont]\n");
    let found = client.diagnostics("a.sniff");
    assert_eq!((each(&found, "code"), client.text("a.sniff", &found[0]["range"])), (vec!["E101"], "cuont"));
    client.change("a.sniff", "u8 count\nbyte data[count]\n");
    assert!(client.diagnostics("a.sniff").is_empty());
}

#[test]
fn each_quick_fix_mends_its_mistake() {
    for (text, fixed) in [
        ("u8 count\nbyte data[cuont]", "u8 count\nbyte data[count]"),
        ("H h\nbyte data[h.szie]\nH { u8 size }", "H h\nbyte data[h.size]\nH { u8 size }"),
        ("//! About.\n\n// The cost.\nu32 cost", "//! About.\n\nendian little\n// The cost.\nu32 cost"),
        ("endian big\r\nstring name", "type string = utf8[u32]\r\nendian big\r\nstring name"),
        ("loop { u8 x; u8 y }", "loop as items { u8 x; u8 y }"),
        ("u8 f\nbyte d[f & !1]", "u8 f\nbyte d[f & ~1]"),
        ("u8 f\nif f == 010: u8 x", "u8 f\nif f == 0x010: u8 x"),
        ("u8 n\nwithn n: u8 x", "u8 n\nwithin n: u8 x"),
        ("u8 f\nif f: u8 n\nbyte d[n]", "u8 f\nif f: u8 n\nbyte d[n] // allow W003"),
    ] {
        let mut client = Client::with(text);
        let actions = client.ask("codeAction", "a.sniff", "^");
        assert_eq!(client.edited("a.sniff", &actions[0]["edit"]["changes"][client.uri("a.sniff")]), fixed);
        client.change("a.sniff", fixed);
        assert_eq!(client.diagnostics("a.sniff"), [] as [Value; 0]);
    }
}

#[test]
fn an_edit_to_an_import_reaches_its_users_before_it_is_saved() {
    let (main, part) = ("import \"lib/part.sniff\"\nu8 version\nPart part", "Part { if version: u8 x }");
    let mut client = Client::new(&[("main.sniff", main), ("lib/part.sniff", part)]);
    client.open("lib/part.sniff", part);
    assert!(
        client.diagnostics("lib/part.sniff").is_empty(),
        "its context comes from the file that imports it"
    );
    client.change("lib/part.sniff", "Piece { u8 x }");
    assert_eq!(each(&client.diagnostics("main.sniff"), "code"), ["E102"]);
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": client.uri("lib/part.sniff")}}));
    assert!(client.diagnostics("main.sniff").is_empty());
}

#[test]
fn a_missing_import_is_found_once_it_is_open() {
    let mut client = Client::with("import \"b.sniff\"\nB b");
    assert_eq!(each(&client.diagnostics("a.sniff"), "code"), ["E008"]);
    client.open("b.sniff", "import \"a.sniff\"\nB { u8 x }");
    assert!(client.diagnostics("a.sniff").is_empty() && client.diagnostics("b.sniff").is_empty());
}

#[test]
fn places_are_right_whatever_the_file_holds() {
    for (name, text) in [
        ("a.sniff", "\u{FEFF}/* 𝄞é */ byte a[nope]"),
        ("a.sniff", "\u{FEFF}u8 x\r\n\r\nutf8 s[..] = \"𝄞\"; byte a[nope]\r\n"),
        ("a.md", "# 𝄞\r\n\r\n- é\r\n  ```sniff\r\n  /* 𝄞 */ byte a[nope]\r\n  ```\r\n"),
        ("a.rs", "const A: char = '𝄞'; /* spec byte a[nope] */"),
        ("a.wiki", "𝄞 text\n byte a[nope]\n"),
    ] {
        let mut client = Client::new(&[]);
        client.open(name, text);
        let found = client.diagnostics(name);
        assert_eq!(client.text(name, &found[0]["range"]), "nope", "{text}");
        let hover = client.ask("hover", name, "^a[nope]");
        assert!(hover.is_null() || client.text(name, &hover["range"]) == "a", "{text}");
    }
}

#[test]
fn an_edit_of_a_range_counts_as_the_editor_does() {
    let mut client = Client::with("\u{FEFF}u8 n\r\n/*𝄞*/ byte a[m]");
    let range = json!({"start": {"line": 1, "character": 14}, "end": {"line": 1, "character": 15}});
    let changes = json!([{"range": range, "text": "n"}]);
    client.notify(
        "textDocument/didChange",
        json!({"textDocument": {"uri": client.uri("a.sniff")}, "contentChanges": changes}),
    );
    assert!(client.diagnostics("a.sniff").is_empty());
}

#[test]
fn a_page_with_no_spec_has_no_mistakes() {
    let mut client = Client::new(&[]);
    client.open("notes.md", "# Notes\n");
    assert!(client.diagnostics("notes.md").is_empty());
    assert_eq!(client.ask("completion", "notes.md", "No^tes"), json!([]));
}

#[test]
fn bad_messages_get_errors_and_the_session_goes_on() {
    let mut client = Client::with("u8 x");
    for body in [
        "{",
        "[]",
        "{\"method\": 1}",
        r#"{"jsonrpc": "2.0", "method": "textDocument/didChange", "params": "\ud83d"}"#,
    ] {
        client.raw(body);
    }
    client.notify(
        "textDocument/didChange",
        json!({"textDocument": {"uri": client.uri("a.sniff")}, "contentChanges": 3}),
    );
    client.notify("textDocument/didOpen", json!(7));
    assert_eq!(client.request("textDocument/hover", json!({})).unwrap_err().0, -32602);
    assert_eq!(client.request("textDocument/moniker", json!({})).unwrap_err().0, -32601);
    let far = json!({"textDocument": {"uri": client.uri("absent.sniff")}, "position": {"line": 99, "character": 1_u64 << 40}});
    assert_eq!(client.request("textDocument/hover", far), Ok(Value::Null));
    assert!(client.ask("hover", "a.sniff", "^x").is_object());
    client.request("shutdown", Value::Null).unwrap();
    assert!(client.exit());
    assert!(!Client::with("").exit());
}

fn shipped() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../formats");
    let entries = walkdir::WalkDir::new(&folder)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let specs = entries.filter(|path| path.extension().is_some_and(|extension| extension == "sniff"));
    specs
        .map(|path| {
            (path.strip_prefix(&folder).unwrap().display().to_string(), fs::read_to_string(&path).unwrap())
        })
        .collect()
}

#[test]
fn edits_that_are_overtaken_get_no_diagnostics() {
    let specs = shipped();
    let files: Vec<_> = specs.iter().map(|(name, text)| (&**name, &**text)).collect();
    let (mut client, text) =
        (Client::new(&files), &files.iter().find(|(name, _)| *name == "gbx.sniff").unwrap().1);
    client.open("gbx.sniff", text);
    (1..=100).for_each(|count| client.change("gbx.sniff", &format!("{text}{}", "\n".repeat(count))));
    assert!(client.diagnostics("gbx.sniff").is_empty());
    assert!(client.published.len() < 50 && client.published.last().unwrap()["version"] == text.len() + 100);
}

/// `SNIFF_KEYSTROKES=1000` tries more of each spec than the usual few.
#[test]
fn half_typed_specs_get_answers() {
    let (mut random, count) = (
        fastrand::Rng::with_seed(1),
        std::env::var("SNIFF_KEYSTROKES").map_or(6, |count| count.parse().unwrap()),
    );
    for (name, text) in shipped() {
        let (mut client, ends) =
            (Client::with(""), text.char_indices().map(|(at, _)| at).collect::<Vec<_>>());
        // Runs of keystrokes: at the end of the text so far, or with the lines below in place.
        for run in 0..count / 3 {
            for &end in ends.iter().skip(random.usize(..ends.len())).take(3) {
                let below =
                    text[end..].find('\n').filter(|_| run % 2 == 1).map_or("", |at| &text[end + at..]);
                client.change("a.sniff", &format!("{}{below}", &text[..end]));
                let mut params = client.at_byte("a.sniff", end);
                params["newName"] = "renamed".into();
                for method in [
                    "codeAction",
                    "completion",
                    "definition",
                    "documentSymbol",
                    "foldingRange",
                    "formatting",
                    "hover",
                    "inlayHint",
                    "references",
                    "rename",
                    "semanticTokens/full",
                ] {
                    let answer = client.request(&format!("textDocument/{method}"), params.clone());
                    assert!(!matches!(answer, Err((-32603, _))), "{method} after {end} bytes of {name}");
                }
            }
        }
    }
}
