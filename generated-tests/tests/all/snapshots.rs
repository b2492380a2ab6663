//! Generated code as people read it. `UPDATE_EXPECT=1` renews the snapshots.

use std::path::Path;

use sniff_codegen::Config;

fn check(spec: &str, config: Config, snapshot: &str) {
    let (package, spec) = (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(spec));
    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("snapshots").join(snapshot);
    config.out_dir(&out).compile(package.join(spec)).unwrap();
    let code = std::fs::read_to_string(out.join(spec.with_extension("rs").file_name().unwrap())).unwrap();
    expect_test::expect_file![package.join("tests/snapshots").join(snapshot)].assert_eq(&code);
}

#[test]
fn an_archive() {
    check("tests/snapshots/archive.sniff", Config::new(), "archive.rs");
}

#[test]
fn serde() {
    check("tests/macro/common/name.sniff", Config::new().serde(true), "name.rs");
}

#[test]
fn two_specs_cannot_share_an_output() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("same-stem");
    let config = Config::new().out_dir(&folder);
    config.compile("tests/macro/common/name.sniff").unwrap();
    std::fs::write(folder.join("name.sniff"), "u8 other").unwrap();
    let error = config.compile(folder.join("name.sniff")).unwrap_err();
    assert!(error.to_string().contains("would be written to one file"), "{error}");
}
