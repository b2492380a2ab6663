//! Every spec of the project parses, however its file is saved, and prints as text that means the same.

use std::fs;
use std::path::{Path, PathBuf};

use crate::canonical;

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// The shipped specs and the sound cases, less their imports.
pub fn specs() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let read = |path: &PathBuf| fs::read_to_string(path).unwrap();
    let mut specs: Vec<String> = files(&root.join("formats"), "sniff").iter().map(read).collect();
    for text in files(&root.join("cases"), "toml").iter().map(read) {
        let cases: toml::Table = text.parse().unwrap();
        let sound = cases.values().filter(|case| case.get("error_lines").is_none());
        specs.extend(sound.filter_map(|case| Some(case.get("spec")?.as_str()?.to_owned())));
    }
    assert!(specs.len() > 40);
    let without_imports = |spec: &String| {
        spec.lines().filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
    };
    specs.iter().map(without_imports).collect()
}

#[test]
fn printed_specs_parse_to_the_same_tree() {
    for spec in specs() {
        let printed = canonical(&spec);
        assert_eq!(canonical(&printed), printed);
    }
}

#[test]
fn line_ends_tabs_and_byte_order_marks_change_nothing() {
    for spec in specs() {
        let clean = canonical(&spec);
        let with_tabs = clean.lines().map(|line| {
            let text = line.trim_start();
            format!("{}{text}\n", "\t".repeat((line.len() - text.len()) / 4))
        });
        for variant in [
            spec.replace('\n', "\r\n"),
            spec.replace('\n', "\r"),
            spec.replace('\n', " \t\n"),
            format!("\u{FEFF}{spec}"),
            spec.trim_end().to_owned(),
            with_tabs.collect(),
        ] {
            assert_eq!(canonical(&variant), clean);
        }
    }
}
