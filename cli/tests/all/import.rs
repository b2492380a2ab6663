//! `sniff import`, and pages as specs. What each description converts to is tested in `import/tests`.

use serde_json::json;

use crate::support::{Folder, bytes};

const TABLE: &str = "Numbers are big-endian.

| Offset | Type | Name |
|---|---|---|
| 0 | u16 | count |
| 4 | i8[count] | steps |
";

#[test]
fn an_imported_table_reads_its_file() {
    let folder = Folder::new();
    folder.put("a.md", TABLE).put("a.bin", bytes("0002 0000 01ff"));
    let words = ["W022", "a.md:6:1", "`steps` is said to be at 4", "Converted: 2 fields."];
    folder.sniff("import a.md -o a.sniff").exits(0, &words);
    assert_eq!(folder.sniff("dump a.sniff a.bin --json").succeeds().json(), json!({"steps": [1, -1]}));
    assert_eq!(folder.sniff("import a.md").stdout, folder.get("a.sniff"));
}

#[test]
fn reading_stops_at_a_line_that_was_not_converted() {
    let folder = Folder::new();
    folder.put("a.wiki", " byte first\n thing second\n byte third\n").put("a.bin", [1, 2, 3]);
    folder.sniff("import a.wiki -o a.sniff").exits(0, &["W020", "`thing`"]);
    folder.sniff("dump a.sniff a.bin").exits(1, &["at offset 1"]);
}

#[test]
fn a_failed_import_leaves_files_as_they_were() {
    let folder = Folder::new();
    folder.put("a.md", "Only words.").put("b.md", TABLE).put("a.sniff", "u8 mine");
    folder.sniff("import a.md -o a.sniff").exits(1, &["E011", "looked for tables"]);
    folder.sniff("import none.h -o a.sniff").exits(1, &["cannot read `none.h`"]);
    folder.sniff("import b.md -o b.md").exits(1, &[]);
    assert_eq!((folder.get("a.sniff"), folder.get("b.md")), (b"u8 mine".to_vec(), TABLE.into()));
}

#[test]
fn diff_explains_an_edit_to_a_page_of_chunks() {
    let page = |body: &str| format!("'''0A00103D''' (skippable)\n uint32 version\n if version >= 5:\n{body}");
    let folder = Folder::new();
    folder.put("old.wiki", page("   uint32 flags\n   uint32 size\n"));
    folder.put("new.wiki", page("   uint32 frames\n   for each frame:\n     uint32 size\n"));
    for name in ["old", "new"] {
        folder.sniff(&format!("import {name}.wiki -o {name}.sniff")).exits(0, &["Converted: 3 fields."]);
    }
    let said = folder.sniff("diff old.sniff new.sniff").exits(1, &[]);
    assert!(said.text().contains("id == 0xA00103D and version >= 5"), "{}", said.text());
}

#[test]
fn every_command_takes_a_page() {
    let body = "u8 count\nbyte data[count]";
    for (name, text) in [
        ("a.md", format!("Some words.\n\n```sniff\n{body}\n```\n")),
        ("a.wiki", format!("Some ''words''.\n<pre>\n{body}\n</pre>\n")),
        ("a.rs", format!("/* spec\n//! Some words.\n{body}\n*/\nfn main() {{}}\n")),
    ] {
        let folder = Folder::new();
        folder.put(name, &text).put(&format!("b{name}"), text.replace("u8", "i8")).put("a.bin", [1, 9]);
        assert_eq!(
            folder.sniff(&format!("dump {name} a.bin --json")).succeeds().json(),
            json!({"data": "09"})
        );
        assert!(folder.sniff(&format!("doc {name}")).succeeds().text().contains("words"));
        folder.sniff(&format!("gen {name} -o out")).succeeds();
        assert!(String::from_utf8(folder.get("out/a.rs")).unwrap().contains("words"));
        assert!(
            folder.sniff(&format!("diff {name} b{name}")).exits(1, &[]).text().contains(&format!("b{name}:"))
        );
        // Generated files have the names of pages.
        folder.sniff(&format!("gen {name} -o ."));
        folder.sniff(&format!("doc {name} --format wiki -o ."));
        assert_eq!(folder.get(name), text.as_bytes());
    }
}
