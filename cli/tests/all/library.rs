//! `sniff formats` and `sniff identify`

use std::fs;

use crate::support::{Folder, repository};

fn shipped() -> Vec<String> {
    let files = fs::read_dir(repository("formats")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> =
        files.filter_map(|file| Some(file.to_str()?.strip_suffix(".sniff")?.to_owned())).collect();
    names.sort();
    names
}

#[test]
fn every_spec_is_listed_with_a_short_title() {
    let listing = Folder::new().sniff("formats").succeeds();
    let rows: Vec<_> = listing.text().lines().map(|line| line.split_once("  ").unwrap()).collect();
    assert_eq!(rows.iter().map(|(name, _)| *name).collect::<Vec<_>>(), shipped());
    for (name, title) in rows {
        assert!((3..90).contains(&title.trim().len()), "{name} opens with {title:?}");
    }
}

#[test]
fn each_spec_is_written_out_whole_and_tells_its_own_file() {
    let (folder, mut wanted) = (Folder::new(), String::new());
    for name in shipped() {
        let written = folder.sniff(&format!("formats {name} -o specs/{name}")).succeeds();
        for path in written.text().lines() {
            let own = repository("formats").join(&path[format!("specs/{name}/").len()..]);
            assert_eq!(folder.get(path), fs::read_to_string(own).unwrap().replace("\r\n", "\n").as_bytes());
        }
        let seed = fs::read(repository(&format!("fuzz/seeds/{name}.json"))).expect(&name);
        let line = format!("pack specs/{name}/{name}.sniff seed.json -o -");
        folder.put(&format!("files/{name}"), folder.put("seed.json", seed).sniff(&line).succeeds().stdout);
        wanted += &format!("files/{name}: {name}\n");
    }
    assert_eq!(folder.sniff("identify files").succeeds().text().replace('\\', "/"), wanted);
}

#[test]
fn a_changed_copy_is_left_alone() {
    let folder = Folder::new();
    folder.sniff("formats wad -o .").succeeds();
    folder.sniff("formats wad -o .").succeeds();
    folder.put("gbx/map.sniff", "// mine").sniff("formats gbx -o .").exits(1, &["map.sniff differs"]);
    assert_eq!(folder.get("gbx/map.sniff"), b"// mine");
    assert!(!folder.path("gbx.sniff").exists());
}

#[test]
fn a_wrong_name_gets_the_right_ones() {
    Folder::new().sniff("formats zipp -o .").exits(2, &["zip"]);
    Folder::new().sniff("formats zip").exits(2, &["--output"]);
}

#[test]
fn unknown_and_missing_files_fail_but_do_not_stop_the_rest() {
    let folder = Folder::new();
    folder.put("text", "Some words.\n".repeat(100)).put("empty", "").put("a\x1b", b"PWAD\0\0\0\0\x0c\0\0\0");
    let outcome =
        folder.sniff("identify text missing empty a\x1b").exits(1, &["cannot read missing", "3 of 4 files"]);
    assert_eq!(outcome.text(), "text: unknown\nempty: unknown\na\\u{1b}: wad\n");
}

#[test]
fn a_limit_is_not_taken_for_another_format() {
    let folder = Folder::new();
    folder.sniff("formats zip -o .").succeeds();
    let mut seed: serde_json::Value =
        serde_json::from_slice(&fs::read(repository("fuzz/seeds/zip.json")).unwrap()).unwrap();
    seed["entries"][0]["data"] = "00".repeat(200_000).into();
    seed["entries"][0]["method"] = "Deflated".into();
    folder.put("a.json", seed.to_string()).sniff("pack zip.sniff a.json -o a").succeeds();
    folder.sniff("identify a --max-memory 1").exits(1, &["may be `zip`", "--max-memory"]);
}
