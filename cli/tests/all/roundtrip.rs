//! `sniff roundtrip`

use crate::support::{Folder, bytes};

fn corpus() -> Folder {
    let folder = Folder::with_spec(
        "u8 version
if version >= 9: u8 extra
u8 tag
match tag as body:
    1: bool flag
    2: i8 number
    else as other: byte data[..]
",
    );
    let files = [
        ("good/a.bin", "01 01 01"),
        ("good/deep/B.BIN", "01 07 aabbcc"),
        ("bad/flag.bin", "01 01 02"),
        ("bad/longer.bin", "01 01 03 00"),
        ("bad/cut.txt", "01"),
    ];
    for (name, data) in files {
        folder.put(&format!("files/{name}"), bytes(data));
    }
    folder
}

#[test]
fn folders_are_walked_and_filtered() {
    let folder = corpus();
    let survey = |paths| folder.sniff(&format!("roundtrip a.sniff {paths}")).succeeds().text().to_owned();
    assert_eq!(survey("files/good"), "2 files: 2 read, 2 identical\n");
    assert_eq!(survey("files --glob b.bin"), "1 file: 1 read, 1 identical\n");
    assert_eq!(survey("files files/good/a.bin --glob good/deep/*"), "2 files: 2 read, 2 identical\n");
    folder.sniff("roundtrip a.sniff files --glob *.png").exits(1, &["no file"]);
    folder.sniff_fed("roundtrip a.sniff -", bytes("01 02 03")).succeeds();
}

#[test]
fn failures_are_grouped_by_line_with_the_smallest_sample() {
    let outcome = corpus().sniff("roundtrip a.sniff files nowhere.bin").exits(1, &["4 of 6 files"]);
    let text = outcome.text().replace('\\', "/");
    assert!(text.starts_with("6 files: 2 read, 2 identical\n"), "{text}");
    for group in [
        "2 files did not read at a.sniff:5:8: 1: bool flag\n  files/bad/flag.bin\n  invalid data in `body.flag`",
        "1 file did not read at a.sniff:3:1: u8 tag\n  files/bad/cut.txt\n",
        "1 file could not be opened\n  nowhere.bin\n",
    ] {
        assert!(text.contains(group), "{text}");
    }
}

#[test]
fn coverage_lists_what_the_files_leave_unknown() {
    let wanted = "2 files: 2 read, 2 identical

Not taken by any file:
  a.sniff:2:1: `version >= 9` is never true
  a.sniff:6:5: the arm `2` of `tag`

Unknown tags:
  a.sniff:4:1: `tag`
    7 in 1 file

Opaque: 37.5% of 8 bytes
   37.5%  a.sniff:7:20: data
";
    assert_eq!(corpus().sniff("roundtrip a.sniff files/good --coverage").succeeds().text(), wanted);
}
