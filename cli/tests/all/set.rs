//! `sniff set` and `sniff fix`

use crate::support::{Folder, bytes, repository};

const SPEC: &str = "endian little
u8 version
if version >= 2: u8 cost
u8 numItems
for each item:
    utf8 name[u8]
    byte data[u8]
u8 sum = sum8(version..=items)";

fn folder() -> Folder {
    let folder = Folder::with_spec(SPEC);
    let json = r#"{"version": 2, "cost": 9, "items": [{"name": "a", "data": "01"}, {"name": "b", "data": ""}, {"name": "c", "data": ""}]}"#;
    folder.sniff_fed("pack a.sniff - -o a.bin", json).succeeds();
    folder
}

/// The file that `set` gives, less its checksum, which reading it verifies.
fn edited(folder: &Folder, words: &str) -> Vec<u8> {
    folder.sniff(&format!("set a.sniff a.bin {words} -o b.bin")).succeeds();
    folder.sniff("roundtrip a.sniff b.bin").succeeds();
    folder.get("b.bin").split_last().unwrap().1.to_vec()
}

#[test]
fn values_are_spelled_as_for_a_dump() {
    let folder = folder();
    folder.put("new", "xy");
    let words = "cost=0x10 items[0].name=12=3 items[1].data=@new items[1].name=@new items[2].name=\"@q\" items[2].data=1234";
    assert_eq!(edited(&folder, words), bytes("02 10 03 04 '12=3' 01 01 02 'xy' 02 'xy' 02 '@q' 02 1234"));
}

#[test]
fn indexes_count_the_items_of_the_file_as_it_was() {
    let folder = folder();
    assert_eq!(
        edited(&folder, "--remove items[0] --remove items[1] items[2].name=z"),
        bytes("02 09 01 01 'z' 00")
    );
    let insert = |at, name| format!(r#"--insert items[{at}]={{"name":"{name}","data":""}}"#);
    let words = format!("{} {} --remove items[0] {}", insert(0, "x"), insert(0, "y"), insert(3, "z"));
    assert_eq!(edited(&folder, &words), bytes("02 09 05 01 'x' 00 01 'y' 00 01 'b' 00 01 'c' 00 01 'z' 00"));
}

#[test]
fn another_version_needs_its_fields_removed_or_conformed() {
    let folder = folder();
    let old = bytes("01 03 01 'a' 01 01 01 'b' 00 01 'c' 00");
    assert_eq!(edited(&folder, "version=1 --remove cost"), old);
    assert_eq!(edited(&folder, "version=1 --conform"), old);
    folder.sniff("set a.sniff b.bin version=2 --conform -o c.bin").exits(0, &["cost"]);
    assert!(folder.get("c.bin").starts_with(&[2, 0, 3]));
}

#[test]
fn the_input_is_replaced_only_on_success() {
    let folder = folder();
    let before = folder.get("a.bin");
    for (words, said) in
        [("version=1", "`version >= 2` is false"), ("cost=256", "cost"), ("cost=@a.sniff", "neither bytes")]
    {
        folder.sniff(&format!("set a.sniff a.bin {words} -o a.bin")).exits(1, &[said]);
        assert_eq!(folder.get("a.bin"), before);
    }
    folder.sniff("set a.sniff a.bin cost=1 -o ./a.bin").succeeds();
    assert_eq!(folder.get("a.bin")[1], 1);
    folder
        .put("new", "x")
        .sniff("set a.sniff a.bin items[0].data=@new -o new")
        .exits(1, &["it is the input"]);
    folder.sniff("set a.sniff a.bin cost=1 -o a.sniff").exits(1, &["it is the input"]);
    folder.sniff("set a.sniff a.bin -o b.bin").exits(2, &["PATH=VALUE"]);
}

#[test]
fn a_bad_path_gets_the_nearest_good_one() {
    let folder = folder();
    let cases = [
        ("items[1].nmae=x", "did you mean `items[1].name`?"),
        ("item[2].name=x", "did you mean `items[2].name`?"),
        ("items[7].name=x", "did you mean `items[2].name`?"),
        ("data=00", "did you mean `items[0].data`?"),
        ("--remove cots", "did you mean `cost`?"),
        ("numItems=1", "worked out when the file is written"),
    ];
    for (words, said) in cases {
        folder.sniff(&format!("set a.sniff a.bin {words} -o b.bin")).exits(1, &[said]);
    }
    folder.sniff("dump a.sniff a.bin items[1].nmae").exits(1, &["did you mean `items[1].name`?"]);
}

#[test]
fn fix_renews_checksums_and_lists_them() {
    let folder = Folder::with_spec(
        "u8 outer = xor8(body)\nBody body\nBody { b\"B\"; u8 a; u8 b; u8 sum = sum8(a..=b) }",
    );
    folder.put("a.bin", bytes("42 'B' 01 05 03")).sniff("dump a.sniff a.bin").exits(1, &["sum"]);
    let outcome = folder.sniff("fix a.sniff a.bin -o a.bin").succeeds();
    assert_eq!(outcome.text(), "~ outer: 66 -> 64 (derived)\n~ body.sum: 3 -> 6 (derived)\n");
    assert_eq!(folder.get("a.bin"), bytes("40 'B' 01 05 06"));
    assert_eq!(folder.sniff("fix a.sniff a.bin -o -").exits(0, &["no checksum"]).stdout, folder.get("a.bin"));
    // A wrong literal is no checksum.
    folder
        .put("a.bin", bytes("40 'C' 01 05 06"))
        .sniff("fix a.sniff a.bin -o b.bin")
        .exits(1, &["a.bin", "body"]);
    assert!(!folder.path("b.bin").exists());
}

#[test]
fn fix_reaches_copies_and_defaults_of_a_checksum() {
    let folder = Folder::with_spec(
        "u8 a\nu8 sum = sum8(a)\nCopy copy\nCopy { u8 again default sum; u8 last = sum + 1 }",
    );
    folder.put("a.bin", [7, 1, 2, 2]);
    assert_eq!(
        folder.sniff("fix a.sniff a.bin -o -").exits(0, &["copy.again", "copy.last"]).stdout,
        [7, 7, 7, 8]
    );
}

#[test]
fn fix_leaves_a_checksum_that_tells_alternatives_apart() {
    let folder = Folder::with_spec(
        "try as body:\n  as x { u8 a; u8 b; u8 c = xor8(a..=b) }\n  as s { u8 d; u8 e; u8 f = sum8(d..=e) }",
    );
    assert_eq!(folder.put("a.bin", [3, 3, 6]).sniff("fix a.sniff a.bin -o -").succeeds().stdout, [3, 3, 6]);
}

#[test]
fn a_patched_image_is_mended_in_just_its_checksum() {
    let (folder, mut image) = (Folder::new(), std::fs::read(repository("docs/images/example.png")).unwrap());
    image[19] ^= 1;
    folder.put("png.sniff", std::fs::read(repository("formats/png.sniff")).unwrap()).put("a.png", &image);
    assert!(folder.sniff("fix png.sniff a.png -o b.png").succeeds().text().starts_with("~ chunk[0].crc: "));
    let (mended, sum) = (folder.get("b.png"), sniff_runtime::checksum::crc32(&image[12..29]) as u32);
    assert!(mended == [&image[..29], &sum.to_be_bytes(), &image[33..]].concat());
}
