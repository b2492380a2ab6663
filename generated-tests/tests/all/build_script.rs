//! A package of a user's, built by Cargo as its specs are edited.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const MANIFEST: &str = r#"
[package]
name = "consumer"
edition = "2021"
# Older than the `cargo::` form of instructions.
rust-version = "1.70"

[workspace]

[dependencies]
sniff-runtime.path = 'ROOT/runtime'

[build-dependencies]
sniff-codegen.path = 'ROOT/codegen'

[profile.dev]
debug = false
"#;

const BUILD_SCRIPT: &str = r#"
fn main() -> Result<(), sniff_codegen::Error> {
    sniff_codegen::Config::new().include("common").docs("docs").compile("built.sniff")
}
"#;

const MAIN: &str = r#"
use sniff_runtime::SniffBlock;

mod built { sniff_runtime::include_spec!("built"); }
mod expanded { sniff_runtime::spec!("expanded.sniff"); }

fn main() {
    let (built, expanded) = (built::Built::default(), expanded::Expanded::default());
    print!("{} {}", built.to_bytes().unwrap().len(), expanded.to_bytes().unwrap().len());
}
"#;

struct Package(PathBuf);

impl Package {
    fn put(&self, name: &str, text: &str) -> &Self {
        fs::create_dir_all(self.0.join(name).parent().unwrap()).unwrap();
        fs::write(self.0.join(name), text).unwrap();
        self
    }

    /// What the program and Cargo print. The workspace's target folder has most dependencies built already.
    fn run(&self) -> (String, String) {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--offline", "--color=never", "--target-dir", "../.."]).current_dir(&self.0);
        let output = cargo.output().unwrap();
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    #[track_caller]
    fn prints(&self, sizes: &str) -> String {
        let (printed, log) = self.run();
        assert_eq!(printed, sizes, "{log}");
        log
    }
}

#[test]
fn an_edit_to_a_spec_or_an_import_regenerates() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let package = Package(Path::new(env!("CARGO_TARGET_TMPDIR")).join("consumer"));
    package.put("Cargo.toml", &MANIFEST.replace("ROOT", root.to_str().unwrap()));
    package.put("Cargo.lock", &fs::read_to_string(root.join("Cargo.lock")).unwrap());
    package.put("build.rs", BUILD_SCRIPT).put("src/main.rs", MAIN);
    package.put("built.sniff", "import \"a.sniff\"\nA a").put("common/a.sniff", "A { u8 x }");
    package.put("expanded.sniff", "import \"b.sniff\"\nB b").put("b.sniff", "B { u8 x }");
    package.prints("1 1");
    assert!(!package.put("unrelated.txt", "").prints("1 1").contains("Compiling"));

    package.put("common/a.sniff", "A { u16le x }").prints("2 1");
    package.put("b.sniff", "B { u16le x }").prints("2 2");
    package.put("expanded.sniff", "u32le x").prints("2 4");
    let log = package.put("built.sniff", "u64 renamed").prints("8 4");
    assert!(log.contains("built.sniff:1:"), "the missing `endian` gives no warning: {log}");
    assert!(fs::read_to_string(package.0.join("docs/built.md")).unwrap().contains("renamed"));

    for marker in ["Cargo.toml.orig", ".cargo-checksum.json"] {
        let (printed, log) = package.put(marker, "").put("built.sniff", "u8 published").run();
        fs::remove_file(package.0.join(marker)).unwrap();
        assert_eq!(printed, "1 4", "{log}");
        assert!(fs::read_to_string(package.0.join("docs/built.md")).unwrap().contains("renamed"), "{marker}");
    }

    let (_, log) = package.put("built.sniff", "u8 size\nbyte data[szie]").run();
    assert!(log.contains("built.sniff:2:11") && log.contains("2 | byte data[szie]"), "{log}");
}

#[test]
fn only_generated_files_are_replaced() {
    let package = Package(Path::new(env!("CARGO_TARGET_TMPDIR")).join("sparing"));
    let _ = fs::remove_dir_all(&package.0);
    package
        .put("a.sniff", "u8 a")
        .put("other/a.sniff", "u8 b")
        .put("src/a.rs", "// mine")
        .put("mine/a.md", "mine");
    let compile = |spec: &str, out: &str, docs: &str| {
        let config = sniff_codegen::Config::new().out_dir(package.0.join(out)).docs(package.0.join(docs));
        config.compile(package.0.join(spec)).map_err(|error| error.to_string())
    };
    assert!(compile("a.sniff", "src", "docs").unwrap_err().contains("not written by sniff"));
    assert!(compile("a.sniff", "out", "mine").unwrap_err().contains("not written by sniff"));
    assert!(!package.0.join("out/a.rs").exists());
    compile("a.sniff", "out", "docs").unwrap();
    compile("other/../a.sniff", "out", "docs").unwrap();
    assert!(compile("other/a.sniff", "out2", "src/../docs").unwrap_err().contains("one file"));
}
