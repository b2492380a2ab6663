//! `sniff check`

use crate::support::{Folder, bytes};

#[test]
fn a_good_spec_prints_nothing() {
    let outcome = Folder::with_spec("u8 a").sniff("check a.sniff").succeeds();
    assert_eq!((outcome.text(), &*outcome.stderr), ("", ""));
}

#[test]
fn every_mistake_is_reported_with_its_place() {
    let folder = Folder::with_spec("u8 count\nbyte a[cuont]\nHeadr b\nHeader { u8 c }");
    let outcome =
        folder.sniff("check a.sniff").exits(1, &["a.sniff:2:8", "`count`", "a.sniff:3:1", "`Header`"]);
    assert_eq!(outcome.text(), "");
    assert!(!outcome.stderr.contains('\x1b'));
}

#[test]
fn a_warning_is_no_failure() {
    Folder::with_spec("u32 a").sniff("check a.sniff").exits(0, &["warning", "endian"]);
}

#[test]
fn a_missing_spec_is_named() {
    Folder::new().sniff("check nowhere.sniff").exits(1, &["nowhere.sniff"]);
}

#[test]
fn imports_are_found_in_included_folders() {
    let folder = Folder::with_spec("import \"basics.sniff\"\nB b");
    folder.put("common/basics.sniff", "B { u8 c }");
    folder.sniff("check a.sniff").exits(1, &["basics.sniff", "-I"]);
    folder.sniff("check a.sniff -I common").succeeds();
}

#[test]
fn a_spec_can_come_from_standard_input() {
    Folder::new().sniff_fed("check -", "u8 a\nNope b").exits(1, &["stdin:2:1"]);
}

#[test]
fn the_way_a_spec_is_saved_changes_nothing() {
    let spec = "endian big\nu8 n\nif n > 0:\n    u16 a[n] // Some.\n";
    let saved =
        [spec.replace('\n', " \r\n"), spec.replace("    ", "\t"), format!("\u{FEFF}{}", spec.trim_end())];
    for spec in saved {
        let outcome =
            Folder::with_spec(&spec).sniff_fed("dump a.sniff - a --json", bytes("01 0102")).succeeds();
        assert_eq!(outcome.json(), serde_json::json!([258]));
    }
}
