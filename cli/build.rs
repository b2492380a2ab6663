//! Lists the shipped specs, so that the command carries them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // A package has its own copy of the folder. In the repository that is a link, which Git on Windows may not make.
    let folder = std::path::absolute(if Path::new("formats").is_dir() { "formats" } else { "../formats" })?;
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut rows = Vec::new();
    list(&folder, "", &mut rows)?;
    rows.sort();
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out.join("library.rs"), format!("&[{}]", rows.concat()))
}

/// Adds the name and the text of each spec under `folder`, as Rust.
fn list(folder: &Path, prefix: &str, rows: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().display()));
        if path.is_dir() {
            list(&path, &format!("{name}/"), rows)?;
        } else if name.ends_with(".sniff") {
            rows.push(format!("({name:?}, include_str!({path:?})),\n"));
        }
    }
    Ok(())
}
