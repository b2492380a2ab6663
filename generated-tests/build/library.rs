//! The table by which the example `both` finds the generated code of a shipped spec.

use std::env;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use sniff_codegen::rust::Names;

use crate::{Result, files_in, stem};

/// The specs that `SNIFF_FORMATS` names, or else all but GBX, which takes long to compile and has tests of its own.
pub fn chosen() -> Result<Vec<PathBuf>> {
    println!("cargo::rerun-if-env-changed=SNIFF_FORMATS");
    Ok(match env::var("SNIFF_FORMATS") {
        Ok(names) => {
            names.split(',').map(|name| Path::new("../formats").join(format!("{name}.sniff"))).collect()
        }
        Err(_) => files_in("../formats", "sniff")?.into_iter().filter(|path| stem(path) != "gbx").collect(),
    })
}

/// An array of Rust with a call of `generated!` for each spec.
pub fn table(paths: &[PathBuf]) -> Result<String> {
    let mut rows = String::new();
    for path in paths {
        let spec = sniff_spec::load::parse_file(path, &[]).check().spec;
        let spec = spec.ok_or_else(|| format!("{} is missing or has a mistake", path.display()))?;
        let root = spec.root.ok_or_else(|| format!("{} has no root", path.display()))?;
        writeln!(rows, "generated!({}::{}),", stem(path), Names::new(&spec).shape(spec[root].shape))?;
    }
    Ok(format!("[{rows}]"))
}
