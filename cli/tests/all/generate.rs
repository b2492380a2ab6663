//! `sniff gen`

use crate::support::Folder;

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.get(name)).unwrap()
}

#[test]
fn writes_rust_and_a_document() {
    let folder = Folder::with_spec("u8 cost // in coppers");
    assert!(folder.sniff("gen a.sniff -o out/src").succeeds().stdout.is_empty());
    let rust = text(&folder, "out/src/a.rs");
    assert!(
        rust.starts_with("// @generated") && rust.contains("pub cost: u8") && !rust.contains("Serialize")
    );
    assert!(text(&folder, "out/src/a.md").contains("in coppers"));
    folder.sniff("gen a.sniff -o out/src --serde").succeeds();
    assert!(text(&folder, "out/src/a.rs").contains("Serialize for A"));
}

#[test]
fn check_names_what_is_stale_and_writes_nothing() {
    let folder = Folder::with_spec("u8 cost");
    folder.sniff("gen a.sniff -o out --check").exits(1, &["a.rs", "a.md"]);
    assert!(!folder.path("out").exists());
    folder.sniff("gen a.sniff -o out").succeeds();
    folder.put("out/a.rs", text(&folder, "out/a.rs").replace('\n', "\r\n"));
    folder.sniff("gen a.sniff -o out --check").succeeds();
    folder.sniff("gen a.sniff -o out --check --serde").exits(1, &["a.rs is stale"]);
    folder.put("a.sniff", "u8 price").sniff("gen a.sniff -o out --check").exits(1, &["are stale"]);
    assert!(text(&folder, "out/a.rs").contains("cost"));
}

#[test]
fn a_bad_spec_leaves_the_output_alone() {
    let folder = Folder::with_spec("u8 data[nowhere]");
    folder.put("a.rs", "before").sniff("gen a.sniff -o .").exits(1, &["a.sniff:1:"]);
    assert_eq!(text(&folder, "a.rs"), "before");
}
