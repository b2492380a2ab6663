//! Definitions, references and renaming.

use serde_json::json;

use crate::client::{Client, each};

const SPEC: &str = "\
u8 version
Header header
if version > 1: u8 size
else: i8 size
byte data[size]
for i in 0..header.count as rows: { u8 width; Mode mode }
for i in 0..header.count: byte cells[rows[i].width]
Header:
    if version > 2: u8 extra
    u8 count
    if count == Mode::Fast: Pair<u8> pair
Pair<T> { T a; T b }
enum Mode: u8 { Slow, Fast }
";

#[test]
fn a_use_leads_to_all_that_it_can_mean() {
    let mut client = Client::with(SPEC);
    for (marked, lines) in [
        ("data[^size]", &[3, 4][..]),
        ("^Header header", &[8]),
        ("header.^count", &[10]),
        ("if ^version > 2", &[1]),
        ("rows[^i]", &[7]),
        ("[i].^width", &[6]),
        ("Mode::^Fast", &[13]),
        ("^T a", &[12]),
        ("^u8 version", &[]),
    ] {
        let (found, expected) =
            (client.ask("definition", "a.sniff", marked), lines.iter().map(|line| format!("a.sniff:{line}")));
        assert_eq!(client.lines(&found), expected.collect::<Vec<_>>(), "{marked}");
    }
}

#[test]
fn names_are_found_despite_mistakes() {
    let mut client =
        Client::with("u8 count\nif = 3\nAabb boxes[count]\nbyte data[twice(count)]\nu8 x = boxes");
    let found = client.ask("references", "a.sniff", "u8 ^count");
    assert_eq!(client.lines(&found), ["a.sniff:1", "a.sniff:3", "a.sniff:4"]);
    let found = client.ask("definition", "a.sniff", "= ^boxes");
    assert_eq!(client.lines(&found), ["a.sniff:3"]);
}

fn rename(client: &mut Client, name: &str, marked: &str, new: &str) -> Result<serde_json::Value, String> {
    let mut params = client.at(name, marked);
    params["newName"] = new.into();
    client
        .request("textDocument/rename", params)
        .map(|edit| edit["changes"].clone())
        .map_err(|(_, message)| message)
}

#[test]
fn renaming_takes_every_place_of_the_name_and_no_other() {
    let mut client = Client::with(SPEC);
    for (marked, old) in
        [("i8 ^size", "size"), ("if ^version > 2", "version"), ("u8 ^count", "count"), ("enum ^Mode", "Mode")]
    {
        let changes = rename(&mut client, "a.sniff", marked, "other").unwrap();
        assert_eq!(client.edited("a.sniff", &changes[client.uri("a.sniff")]), SPEC.replace(old, "other"));
    }
    let changes = rename(&mut client, "a.sniff", "rows[^i]", "k").unwrap();
    let expected = SPEC.replace("i in 0..header.count:", "k in 0..header.count:").replace("[i]", "[k]");
    assert_eq!(client.edited("a.sniff", &changes[client.uri("a.sniff")]), expected);
}

#[test]
fn marks_and_pools_are_renamed_with_their_uses() {
    let spec = "\
u8 count
for i in 0..count as pools: pool names[u8]
pool texts[u8]
u8 first
at first in texts: cstring text
u8 second
at second in names[0] align 2: cstring name
u8 offsets[u8] from media
if count == 1: mark media
Rest rest
Rest:
    mark media
    byte data[..]
";
    let mut client = Client::with(spec);
    for marked in ["from ^media", "mark ^media", "in ^texts", "pool ^texts", "in ^names"] {
        let (changes, old) =
            (rename(&mut client, "a.sniff", marked, "other").unwrap(), marked.split('^').nth(1));
        let edited = client.edited("a.sniff", &changes[client.uri("a.sniff")]);
        assert_eq!(edited, spec.replace(old.unwrap(), "other"), "{marked}");
    }
}

#[test]
fn renaming_reaches_every_spec_that_imports_the_name() {
    let (part, user) = ("Part { u8 size }", "import \"part.sniff\"\nPart p\nbyte d[p.size]\n");
    let page = format!("The size.\n```sniff\n{user}```\n");
    let mut client = Client::new(&[("part.sniff", part), ("a.sniff", user), ("b.md", &page)]);
    client.open("a.sniff", user);
    let changes = rename(&mut client, "a.sniff", "p.^size", "length").unwrap();
    for (name, text) in [("part.sniff", part), ("a.sniff", user), ("b.md", &page)] {
        let expected = text.replace("p.size", "p.length").replace("u8 size", "u8 length");
        assert_eq!(client.edited(name, &changes[client.uri(name)]), expected);
    }
    let found = client.ask("definition", "a.sniff", "\"^part");
    assert_eq!(client.lines(&found), ["part.sniff:1"]);
    let symbols = client.request("workspace/symbol", json!({"query": "prt"})).unwrap();
    assert_eq!(each(symbols.as_array().unwrap(), "name"), ["Part"]);
}

#[test]
fn a_name_that_would_change_the_meaning_is_refused() {
    let mut client = Client::with("u8 a\nu8 b\nbyte data[a]\nu8 num_rows\nfor each row: u8 x");
    for (marked, new, says) in [
        ("u8 ^b", "a", "in use"),
        ("u8 ^b", "2b", "no name"),
        ("^num_rows", "n", "nothing counts"),
        ("^u8 a", "n", "no name here"),
    ] {
        let refusal = rename(&mut client, "a.sniff", marked, new).unwrap_err();
        assert!(refusal.contains(says), "{refusal}");
    }
}

#[test]
fn symbols_nest_as_the_text_does() {
    let symbols = Client::with(SPEC).ask("documentSymbol", "a.sniff", "^");
    let header = symbols.as_array().unwrap().iter().find(|symbol| symbol["name"] == "Header").unwrap();
    assert_eq!(each(header["children"].as_array().unwrap(), "name"), ["extra", "count", "pair"]);
    assert_eq!(header["range"]["end"]["line"], 10);
}
