//! Compiles the shipped specs, the specs of the tests and the language cases.

mod cases;

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The specs that are read piece by piece too.
const LAZY: [&str; 2] = ["snf", "wad"];

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut modules = String::new();
    for (folder, feature) in [("../formats", "formats"), ("../docs/tutorial", "formats"), ("specs", "cases")]
    {
        for path in files_in(folder, "sniff")? {
            let stem = stem(&path);
            if is_enabled(if stem == "gbx" { "gbx" } else { feature }) {
                sniff_codegen::Config::new().serde(true).lazy(LAZY.contains(&&*stem)).compile(&path)?;
                writeln!(
                    modules,
                    "/// `{stem}.sniff`\npub mod {stem} {{ sniff_runtime::include_spec!({stem:?}); }}"
                )?;
            }
        }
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
