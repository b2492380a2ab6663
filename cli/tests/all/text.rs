//! The text of files and specs, and their names, stay text.

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::{Folder, Outcome, SNIFF};

/// All that a command says when it colours its output, as it does on a terminal.
fn said(folder: &Folder, line: &str) -> String {
    let outcome = Outcome::of(folder.command(SNIFF).args(line.split(' ')).env("CLICOLOR_FORCE", "1"));
    format!("{}{}", outcome.text(), outcome.stderr)
}

#[track_caller]
fn assert_harmless(said: &str) {
    assert!(
        said.contains("2J") && !said.contains("\x1b[2J") && !said.contains(['\x07', '\u{9b}']),
        "{said:?}"
    );
}

#[cfg(unix)]
#[test]
fn file_names_are_escaped() {
    const NAME: &str = "a\x1b[2J\x07\u{9b}\nb";
    let folder = Folder::with_spec("u8 a");
    folder.put(&format!("saves/{NAME}"), "AB").put("new.sniff", "u8 a\nu8 b");
    folder.put(&format!("{NAME}.sniff"), "u8 a\nassert a == 0").put(&format!("{NAME}2.sniff"), "u8 a[n]");
    for line in [
        "roundtrip a.sniff saves".to_owned(),
        "diff a.sniff new.sniff --files saves".to_owned(),
        format!("doc a.sniff --sample saves/{NAME}"),
        format!("dump a.sniff missing{NAME}"),
        format!("export a.sniff -o missing{NAME}/a.ksy"),
        format!("dump {NAME}.sniff a.sniff"),
    ] {
        let said = said(&folder, &line);
        assert_harmless(&said);
        assert!(said.contains("\\nb"), "{said:?}");
    }
    assert_harmless(&said(&folder, &format!("check {NAME}2.sniff")));
}

#[test]
fn the_text_of_a_spec_is_escaped() {
    const TEXT: &str = "\"\x1b[2J\x07\u{9b}\"";
    let folder = Folder::with_spec(&format!("utf8 a[u8]\nif a == {TEXT}: u8 b\nwhile a == {TEXT}: u8 = 0"));
    folder.put("a.bin", [0]).put("plain.sniff", "utf8 a[u8]").put("a.json", r#"{"a": "", "b": 1}"#);
    for line in [
        "roundtrip a.sniff a.bin --coverage",
        "diff a.sniff plain.sniff",
        "dump a.sniff a.bin",
        "pack a.sniff a.json -o -",
    ] {
        assert_harmless(&said(&folder, line));
    }
    folder.put("a.sniff", "//! ```\n//! \x1b[2J\n//! ```\nu8 a");
    for format in ["md", "html", "wiki"] {
        assert_harmless(&said(&folder, &format!("doc a.sniff --format {format}")));
    }
}

#[test]
fn text_in_another_encoding_is_named() {
    let wide =
        |text: &str| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let folder = Folder::with_spec("u8 a");
    folder.put("a.json", wide(r#"{"a": 65}"#)).put("wide.sniff", wide("u8 a"));
    folder.sniff("pack a.sniff a.json -o -").exits(1, &["a.json is not UTF-8"]);
    folder.sniff("check wide.sniff").exits(1, &["wide.sniff", "UTF-8"]);
}

#[test]
fn bare_addresses_survive_in_markdown() {
    let addresses = ["https://example.org/spec.html#header", "http://example.org/~a/_b_/c_(d)?e=1&f=$2"];
    let spec = format!(
        "//! See {}, (or {}).\nu8 a // In spec.html#header|{}",
        addresses[0], addresses[1], addresses[0]
    );
    let outcome = Folder::with_spec(&spec).sniff("doc a.sniff").succeeds();
    let links = Parser::new_ext(outcome.text(), Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) if !dest_url.starts_with('#') => {
            Some(dest_url.into_string())
        }
        _ => None,
    });
    assert_eq!(links.collect::<Vec<_>>(), [addresses[0], addresses[1], addresses[0]]);
    assert!(outcome.text().contains("In spec.html#header"));
}
