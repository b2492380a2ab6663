//! Finding and reading files.

use std::fs;
use std::path::{Path, PathBuf};

use sniff_spec::ast::Endian;
use sniff_spec::load::parse_file;

use crate::messages;

fn folder(name: &str, files: &[(&str, &[u8])]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("imports").join(name);
    for (path, bytes) in files {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), bytes).unwrap();
    }
    folder
}

#[test]
fn a_file_beside_its_importer_comes_first_and_is_read_once() {
    let folder = folder(
        "order",
        &[
            ("main.sniff", b"endian big\nimport \"a.sniff\"\nimport \"b.sniff\""),
            ("a.sniff", b"import \"./main.sniff\"\nimport \"lib/b.sniff\""),
            ("lib/a.sniff", b"not a spec at all"),
            ("lib/b.sniff", b"endian little"),
        ],
    );
    let parsed = parse_file(&folder.join("main.sniff"), &[folder.join("lib")]);
    assert_eq!(messages(&parsed), "");
    let files: Vec<_> = parsed.module.files.iter().map(|file| (&*file.stem, file.endian.unwrap())).collect();
    assert_eq!(files, [("main", Endian::Big), ("a", Endian::Big), ("b", Endian::Little)]);
}

#[test]
fn what_cannot_be_read_is_named() {
    let folder = folder(
        "missing",
        &[("main.sniff", b"import \"comon.sniff\"\nimport \"common.sniff\""), ("common.sniff", b"\xFF")],
    );
    let shown = messages(&parse_file(&folder.join("main.sniff"), &[]));
    assert!(shown.contains("did you mean `common.sniff`?") && shown.contains("UTF-8"), "{shown}");
    assert!(messages(&parse_file(&folder.join("absent.sniff"), &[])).contains("absent.sniff"));
}
