//! `sniff fmt`

use crate::support::Folder;

#[test]
fn a_check_names_the_line_and_changes_nothing() {
    let folder = Folder::with_spec("u8 a\nu8  b\n");
    folder.sniff("fmt . --check").exits(1, &["a.sniff:2"]);
    assert_eq!(folder.get("a.sniff"), b"u8 a\nu8  b\n");
    folder.sniff("fmt a.sniff").succeeds();
    assert_eq!(folder.get("a.sniff"), b"u8 a\nu8 b\n");
    folder.sniff("fmt a.sniff --check").succeeds();
}

#[test]
fn a_file_that_cannot_be_formatted_is_left_and_the_others_are_done() {
    let folder = Folder::with_spec("u8  a[");
    folder.put("b.ksy", "meta:  {id: b}").put("c.md", "# C\n```sniff\nu8  c\n```\n");
    folder.sniff("fmt a.sniff b.ksy absent.sniff c.md").exits(1, &["E003", "b.ksy", "absent.sniff"]);
    assert_eq!((folder.get("a.sniff"), folder.get("b.ksy")), (b"u8  a[".into(), b"meta:  {id: b}".into()));
    assert_eq!(folder.get("c.md"), b"# C\n```sniff\nu8 c\n```\n");
}
