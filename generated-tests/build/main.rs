//! Compiles the shipped specs, the specs of the tests and the language cases.

mod cases;
mod library;

use std::collections::BTreeSet;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The shipped specs that the tests name in Rust. The others are compiled only with the feature `library`.
const TYPED: [&str; 6] = ["abx", "glb", "png", "snf", "wad", "zip"];

/// The specs that are read piece by piece too.
const LAZY: [&str; 2] = ["snf", "wad"];

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let shipped = |name: &str| Path::new("../formats").join(format!("{name}.sniff"));
    let mut paths = BTreeSet::new();
    if is_enabled("formats") {
        paths.extend(TYPED.map(shipped).into_iter().chain(files_in("../docs/tutorial", "sniff")?));
    }
    if is_enabled("gbx") {
        paths.insert(shipped("gbx"));
    }
    if is_enabled("cases") {
        paths.extend(files_in("specs", "sniff")?);
    }
    if is_enabled("library") {
        let chosen = library::chosen()?;
        fs::write(out.join("library.rs"), library::table(&chosen)?)?;
        paths.extend(chosen);
    }
    let mut modules = String::new();
    for path in paths {
        let stem = stem(&path);
        sniff_codegen::Config::new().serde(true).lazy(LAZY.contains(&&*stem)).compile(&path)?;
        let include = format!("sniff_runtime::include_spec!({stem:?});");
        writeln!(modules, "/// `{stem}.sniff`\n#[deny(warnings)]\npub mod {stem} {{ {include} }}")?;
    }
    if is_enabled("cases") {
        modules += &cases::compile(&out)?;
    }
    Ok(fs::write(out.join("modules.rs"), modules)?)
}

fn is_enabled(feature: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{}", feature.to_uppercase())).is_some()
}

/// The files of a folder that have this extension, in order. Adding one runs this script again.
fn files_in(folder: &str, extension: &str) -> Result<Vec<PathBuf>> {
    println!("cargo::rerun-if-changed={folder}");
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    Ok(paths)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
