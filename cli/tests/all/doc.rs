//! `sniff doc`. `.ci/checks/page` tries the HTML in a browser.

use std::fs;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::{Folder, Outcome, SNIFF, repository};

const VERSIONED: &str = "endian little
u8 version
if version >= 4: u32 cost
if version >= 2 and version < 6: u16 laps
u8 flags
";

const MARKUP: &str = "//! <script>alert(1)</script> [a](javascript:alert(1)) ![b](c.png)
//!
//! # Heading
u8 a // x | y {{template}} [[link]] <b>z</b> ~~~~ __TOC__ ''q''
u8 b // *light*, **heavy**, `a|b` and [a page](https://example.org/a_(b))
";

fn document(spec: &str, options: &str) -> String {
    Folder::with_spec(spec).sniff(&format!("doc a.sniff {options}")).succeeds().text().to_owned()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// The first cell of each row of a Markdown table that has this one.
fn offsets_of<'t>(markdown: &'t str, name: &str) -> Vec<&'t str> {
    let rows = markdown.lines().filter(|line| line.contains(&format!("| `{name}` |")));
    rows.map(|row| row.split('|').nth(1).unwrap().trim()).collect()
}

#[test]
fn shipped_references_are_fresh() {
    let folder = Folder::new();
    let mut count = 0;
    for spec in fs::read_dir(repository("formats")).unwrap().map(|entry| entry.unwrap().path()) {
        if spec.extension().is_some_and(|extension| extension == "sniff") {
            let name = format!("docs/reference/{}.md", spec.file_stem().unwrap().display());
            let fresh = Outcome::of(folder.command(SNIFF).arg("doc").arg(&spec)).succeeds();
            let kept = fs::read(repository(&name)).unwrap_or_default();
            assert!(kept == fresh.stdout, "{name} is stale: run docs/reference/refresh");
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn each_range_of_versions_has_real_offsets() {
    let text = document(VERSIONED, "");
    assert_eq!(offsets_of(&text, "flags"), ["", "1", "3", "7", "5"]);
    assert_has(&text, &["| `laps` | 2 | 5 |", "| `cost` | 4 |  |", "`version` 6 and later: 6 bytes"]);
}

#[test]
fn a_version_is_followed_into_records() {
    let spec = "u8 version\nLap lap\nu8 end\nLap:\n    u8 time\n    if version >= 3: u8 cost\n";
    assert_eq!(offsets_of(&document(spec, ""), "end"), ["", "2", "3"]);
}

#[test]
fn it_says_what_the_writer_derives() {
    let spec = "u8 count\nu8 words\nu8 offset\nu8 tag\nu8 size\ni8 items[count]\nbyte data[words * 4]
at offset: cstring name
within size:
    match tag as body { 1: u8 key; 2 as idle {} }
u8 check = sum8(items)";
    let derived = [
        "the number of items in `items`",
        "such that `words * 4` is the length of `data` in bytes",
        "the offset of `name`",
        "the tag of the arm in `body`",
        "the size of `body`",
        "Computed as `sum8(items)`",
    ];
    assert_has(&document(spec, ""), &derived);
}

#[test]
fn types_link_both_ways_and_bits_have_masks() {
    let spec = "endian big\nenum Mode: u8 { Race, Stunts = 5 }\nLap laps[u8]
Lap { Mode mode; bits u16 { u4 major; u11 minor; bool beta } }";
    let parts = [
        "[`Lap`](#lap)",
        "**Used by:** [`Lap`](#lap)",
        "| `5` | `Stunts` |",
        "| 11–1 | `0x0FFE` | `minor` |",
    ];
    assert_has(&document(spec, ""), &parts);
}

#[test]
fn markup_stays_text_in_markdown() {
    let text = document(MARKUP, "");
    let (mut words, mut links) = (String::new(), Vec::new());
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).skip(3) {
        match event {
            Event::Text(part) | Event::Code(part) => words += &part,
            Event::Start(Tag::Link { dest_url, .. }) if !dest_url.starts_with('#') => links.push(dest_url),
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => panic!("{event:?}"),
            _ => {}
        }
    }
    assert_eq!(links, ["https://example.org/a_%28b%29".into()]);
    let typed = ["<script>alert(1)</script> [a](javascript:alert(1)) ![b](c.png)", "# Heading"];
    assert_has(&words, &typed);
    assert_has(&words, &["x | y {{template}} [[link]] <b>z</b> ~~~~", "light, heavy, a|b and a page"]);
}

#[test]
fn markup_stays_text_in_html_and_wiki_text() {
    let (html, wiki) = (document(MARKUP, "--format html"), document(MARKUP, "--format wiki"));
    assert_has(
        &html,
        &["&lt;script&gt;alert(1)", "<em>light</em>, <strong>heavy</strong>, <code>a|b</code>"],
    );
    assert_has(&wiki, &["''light'', '''heavy'''", "[https://example.org/a_%28b%29 a page]"]);
    for live in ["<script>alert", "href=\"javascript", "<img", "<b>z"] {
        assert!(!html.contains(live), "{live}");
    }
    for live in
        ["<script", "javascript:", "{{", "[[link", "x | y", "a|b", "<b>", "~~~", "__TOC__", "''q", "\n# H"]
    {
        assert!(!wiki.contains(live), "{live}");
    }
}

#[test]
fn wiki_text_allows_for_the_habits_of_its_parser() {
    let cases = [
        ("RFC 1951, `PMID 7`, an ISBN or two", "RFC<nowiki/> 1951, <code>PMID<nowiki/> 7</code>, an ISBN or"),
        ("*a*_b_ **c**__d__", "''a''<i>b</i> '''c'''<b>d</b>"),
        ("*x *y* z*", "<i>x ''y'' z</i>"),
        ("`a != b % 2`", "<code>a &#33;= b &#37; 2</code>"),
        ("```\n//! a ? b : RFC 1\n//! ```", "<pre>a &#63; b &#58; RFC 1</pre>"),
        ("[](https://example.org)", "[https://example.org https&#58;//example.org]"),
        ("[a \u{FFFD}](https://example.org)", "[https://example.org a &#65533;]"),
        ("x -{a}- ＿＿目次＿＿", "x -&#123;a&#125;- &#65343;&#65343;目次"),
    ];
    let spec: String = cases.iter().map(|(typed, _)| format!("//! {typed}\n//!\n")).collect();
    assert_has(&document(&(spec + "u8 a"), "--format wiki"), &cases.map(|(_, written)| written));
}

#[test]
fn the_output_names_the_format() {
    let folder = Folder::with_spec(VERSIONED);
    folder.put("out/other", "").sniff("doc a.sniff -o page.html").succeeds();
    folder.sniff("doc a.sniff --format wiki -o out").succeeds();
    assert!(folder.get("page.html").starts_with(b"<!doctype html>"));
    assert_has(str::from_utf8(&folder.get("out/a.wiki")).unwrap(), &["{| class=\"wikitable\""]);
}

#[test]
fn a_sample_has_each_field_beside_its_bytes() {
    let folder =
        Folder::with_spec("b\"AB\"\nu8 size\nutf8 name[size]\ni8 steps[u8]\nthrough zlib: utf8 text[..]");
    folder.put("x.bin", b"AB\x02hi\x01\xff\x78\x01\xcb\x48\xcd\xc9\xc9\x07\x00\x06\x2c\x02\x15");
    let rows = [
        "| `0002` | 1 | `02` | [`size`](#a-1) | `2` |",
        "| `0003` | 2 | `68 69` | [`name`](#a-1) | `\"hi\"` |",
        "| `0005` | 1 | `01` | [`len(steps)`](#a-1) | `1` |",
        "| `0006` | 1 | `ff` | [`steps[0]`](#a-1) | `-1` |",
        "decodes to 5 bytes",
        "| `0000` | 5 | `68 65 6c 6c 6f` | [`text`](#a-1) | `\"hello\"` |",
    ];
    assert_has(folder.sniff("doc a.sniff --sample x.bin").succeeds().text(), &rows);
}

#[test]
fn a_long_sample_keeps_what_is_new() {
    let folder = Folder::with_spec("loop as items { u8 tag; match tag as body { 0: u8 usual; 1: u8 rare } }");
    let mut bytes = vec![0; 100_000];
    bytes[100] = 1;
    let outcome = folder.put("x.bin", bytes).sniff("doc a.sniff --sample x.bin").succeeds();
    assert_has(outcome.text(), &["items[2].", "items[50].rare", "more fields"]);
    assert!(!outcome.text().contains("items[3].") && outcome.stdout.len() < 5000);
}

#[test]
fn a_bad_sample_leaves_the_output_alone() {
    let folder = Folder::with_spec(VERSIONED);
    folder.put("x.bin", [4, 0]).put("a.md", "kept");
    folder.sniff("doc a.sniff --sample x.bin -o a.md").exits(1, &["x.bin", "cost"]);
    assert_eq!(folder.get("a.md"), b"kept");
}

#[test]
fn a_private_let_has_a_row_only_if_another_row_names_it() {
    let spec = "u8 a\nlet _half = a / 2\nlet _size = _half + 1\nlet _odd = a % 2\nlet _idle = _odd\n\
                let _far = a > 9\nbyte data[_size]\nif _far: u8 more\n";
    let text = document(spec, "");
    assert_has(&text, &["| `_half` |", "| `_size` |", "| `_far` |"]);
    assert!(!text.contains("_odd") && !text.contains("_idle"), "{text}");
}
