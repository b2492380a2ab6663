//! `sniff dump`

use std::process::Stdio;

use serde_json::json;

use crate::support::{Folder, Outcome, SNIFF, bytes};

const SPEC: &str = r#"endian little
b"FRM"
u8 num_frames
for each frame:
    Mode mode
    u16 size
    byte riff[size]
cstring title
enum Mode: u8 { Still, Moving }
"#;

fn frames(data: &str) -> Folder {
    let folder = Folder::with_spec(SPEC);
    folder.put("a.bin", bytes(data));
    folder
}

fn two_frames() -> Folder {
    frames("'FRM' 02 00 0100 aa 01 0200 bbcc 'hi' 00")
}

#[test]
fn the_tree_has_offset_size_name_and_value() {
    let wanted = r#"  offset     size  field
     0x0        3  literal: 46 52 4d (derived)
     0x3        1  num_frames: 2 (derived)
     0x4        9  frames: 2 items
     0x4        4    [0]
     0x4        1      mode: Still (0)
     0x5        2      size: 1 (derived)
     0x7        1      riff: aa
     0x8        5    [1]
     0x8        1      mode: Moving (1)
     0x9        2      size: 2 (derived)
     0xb        2      riff: bb cc
     0xd        3  title: "hi"
"#;
    assert_eq!(two_frames().sniff("dump a.sniff a.bin").succeeds().text(), wanted);
}

#[test]
fn a_path_selects_one_part() {
    let folder = two_frames();
    let tree = folder.sniff("dump a.sniff a.bin frames[1].size --hex").succeeds();
    let words: Vec<_> = tree.text().lines().skip(1).flat_map(str::split_whitespace).collect();
    assert_eq!(words, ["0x9", "2", "02", "00", "size:", "2", "(derived)"]);
    let part = folder.sniff("dump a.sniff a.bin frames[1] --json").succeeds();
    assert_eq!(part.json(), json!({"mode": "Moving", "riff": "bbcc"}));
    folder.sniff("dump a.sniff a.bin frames[2]").exits(1, &["frames[2]"]);
    folder.sniff("dump a.sniff a.bin frames[2] --json").exits(1, &["frames[2]"]);
}

#[test]
fn long_lists_and_blobs_are_shortened_unless_asked_for() {
    let folder = frames(&format!("'FRM' 1e 00 4000 ab*64 {} 00", "000000 ".repeat(29)));
    let short = folder.sniff("dump a.sniff a.bin").succeeds();
    assert!(short.text().contains("… 20 more") && !short.text().contains("[10]"));
    assert_eq!(short.text().matches("ab").count(), 16);
    let full = folder.sniff("dump a.sniff a.bin --all").succeeds();
    assert!(full.text().contains("[29]") && !full.text().contains('…'));
    assert_eq!(full.text().matches("ab").count(), 64);
    assert!(folder.sniff("dump a.sniff a.bin frames[25]").succeeds().text().contains("[25]"));
}

#[test]
fn a_failure_shows_the_tree_so_far_the_line_and_the_bytes() {
    let folder = frames(&format!("'FRM' 1e {} 01 0900 bbcc", "000000 ".repeat(20)));
    let said = ["frames[20].riff", "offset 67", "7 more", "a.sniff:7:5", "byte riff[size]", "01 09 00 bb cc"];
    let tree = folder.sniff("dump a.sniff a.bin").exits(1, &said);
    assert!(tree.text().contains("[20]") && tree.text().contains("size: 9"), "{}", tree.text());
    assert_eq!(folder.sniff("dump a.sniff a.bin --json").exits(1, &said).text(), "");
}

#[test]
fn a_failure_in_a_decoded_region_shows_the_decoded_bytes() {
    let folder = Folder::with_spec("within .. through deflate: byte data[..]");
    folder.sniff_fed("pack a.sniff - -o a.bin", r#"{"data": "07070707070707070707070707070707"}"#).succeeds();
    folder.put("b.sniff", "within .. through deflate { u8 a; bool b }");
    for line in ["dump b.sniff a.bin", "dump b.sniff a.bin --json"] {
        folder.sniff(line).exits(1, &["`b`", "decoded", "07 07 07 07 07 07 07 07"]);
    }
}

#[test]
fn colour_needs_a_terminal_and_yields_to_no_color() {
    let folder = two_frames();
    let is_dimmed = |variables: &[&str]| {
        let mut command = folder.command(SNIFF);
        command.args(["dump", "a.sniff", "a.bin"]).envs(variables.iter().map(|name| (name, "1")));
        Outcome::of(&mut command).succeeds().text().contains("\x1b[2m     0x3")
    };
    assert!(!is_dimmed(&[]) && is_dimmed(&["CLICOLOR_FORCE"]) && !is_dimmed(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_files_control_characters_do_not_reach_the_terminal() {
    let tree = frames("'FRM' 00 1b '[2J' 0a 00").sniff("dump a.sniff a.bin title").succeeds();
    assert!(tree.text().ends_with("title: \"\\u{1b}[2J\\n\"\n"), "{}", tree.text());
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::with_spec("i8 numbers[..]");
    folder.put("a.bin", [0; 50_000]);
    for form in ["--all", "--json"] {
        let mut command = folder.command(SNIFF);
        command.args(["dump", "a.sniff", "a.bin", form]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        drop(child.stdout.take());
        assert_eq!(Outcome::from(child.wait_with_output().unwrap()).succeeds().stderr, "");
    }
}

#[test]
fn one_record_is_read_with_its_context() {
    let folder = Folder::with_spec(
        "u8 version\nPart(Mode::A) part\nenum Mode: u8 { A, B }\n\
         Part(Mode mode) { if version >= 16 { u8 new }; if mode == Mode::B { u8 b } }",
    );
    folder.put("a.bin", [7]);
    let dump = |options: &str| folder.sniff(&format!("dump a.sniff a.bin --json {options}"));
    assert_eq!(dump("--type Part --set version=0x10 --set mode=A").succeeds().json(), json!({"new": 7}));
    assert_eq!(dump("--type Part --set version=1 --set mode=B").succeeds().json(), json!({"b": 7}));
    dump("--type Prat").exits(2, &["`Prat`", "`Part`"]);
    dump("--type Part --set mode=A").exits(2, &["--set version="]);
    dump("--type Part --set mode=A --set verison=1").exits(2, &["`verison`", "`version`"]);
    dump("--type Part --set mode=A --set version=256").exits(2, &["256", "u8"]);
}

#[test]
fn an_extern_type_is_refused_by_name() {
    let folder = Folder::with_spec("extern Cipher\nu8 a\nCipher secret");
    folder.sniff_fed("dump a.sniff -", [1, 2]).exits(1, &["`secret`", "`Cipher` is `extern`"]);
    folder.sniff_fed("pack a.sniff - -o -", r#"{"a": 1, "secret": 2}"#).exits(1, &["`Cipher` is `extern`"]);
}

#[test]
fn arrays_of_numbers_mean_the_same_whether_or_not_an_expression_reads_them() {
    let spec =
        "Part part\nPart { i24be a[2]; u16le b[u8]; f32be c[1]; E d[2]; i8 e[..] }\nenum E: u8 { X }\n";
    let data = bytes("fffffe 000100 01 0102 3fc00000 0005 ff*20");
    let wanted = json!({"part": {"a": [-2, 256], "b": [513], "c": [1.5], "d": ["X", 5], "e": vec![-1; 20]}});
    for check in ["", "assert part.a[0] == -2 and len(part.e) == 20"] {
        let folder = Folder::with_spec(&format!("{spec}{check}"));
        let dump = |options: &str| folder.sniff(&format!("dump a.sniff a.bin {options}")).succeeds();
        folder.put("a.bin", &data).sniff("roundtrip a.sniff a.bin").succeeds();
        assert_eq!(dump("--json").json(), wanted);
        assert_eq!(dump("--json part.a[1]").json(), json!(256));
        assert!(dump("part.e[19]").text().ends_with("[19]: -1\n"));
        let tree = dump("");
        assert!(tree.text().contains("a: [-2, 256 (0x100)]\n"), "{}", tree.text());
        assert!(tree.text().ends_with("-1, -1, … 4 more]\n"), "{}", tree.text());
    }
}

#[test]
fn gaps_are_shown() {
    let folder = Folder::with_spec(
        "u8 offset\nat offset: within u8 through xor(b\"\\0\") { u8 inner; at inner: u8 value }\n",
    );
    let shown = folder.sniff_fed("dump a.sniff - --hex", bytes("03 dead 03 02 ee 07")).succeeds();
    let gaps = shown.text().lines().filter(|line| line.contains("gap"));
    let gaps: Vec<_> = gaps.map(|line| line.split_whitespace().take(3).collect::<Vec<_>>()).collect();
    assert_eq!(gaps, [["0x1", "1", "ee"], ["0x1", "2", "de"]], "{}", shown.text());
}
