//! Inputs and outputs, where `-` is a standard stream.

mod output;
mod text;

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Context;
use globset::{GlobBuilder, GlobMatcher};
use walkdir::WalkDir;

pub use self::output::{ensure_generated, spare, write_edited, write_or_print};
pub use self::text::Text;
use crate::commands::Exit;
use crate::terminal::name;

/// Whether the path is `-`.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Refuses to read standard input twice.
pub fn one_standard_input<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) -> Result<(), Exit> {
    if paths.into_iter().filter(|path| is_standard(path)).count() > 1 {
        return Err(Exit::Usage("only one input can be `-`, which is standard input".into()));
    }
    Ok(())
}

/// A pattern for [`walk`].
pub fn glob(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    Ok(GlobBuilder::new(pattern).case_insensitive(true).build()?.compile_matcher())
}

/// The paths that are no folders, and the files under the others, in order. Of those, only the ones are taken
/// whose name or path in the folder matches one of the `globs`, if there are any. Links are followed, and
/// one that leads nowhere is listed, to fail as a file. Finding nothing is an error.
pub fn walk(paths: &[PathBuf], globs: &[GlobMatcher]) -> anyhow::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() || is_standard(path) {
            found.push(path.clone());
            continue;
        }
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let file = match entry {
                Ok(entry) if entry.file_type().is_file() => entry.into_path(),
                Ok(_) => continue,
                // A link to a folder around it leads only to what is listed anyway.
                Err(error) if error.loop_ancestor().is_some() => continue,
                Err(error) => match error.path().filter(|link| link.is_symlink() && !link.exists()) {
                    Some(link) => link.to_owned(),
                    None => return Err(error).with_context(|| format!("cannot list {}", name(path))),
                },
            };
            let (last, inside) = (file.file_name().unwrap_or_default(), file.strip_prefix(path)?);
            if globs.is_empty() || globs.iter().any(|glob| glob.is_match(last) || glob.is_match(inside)) {
                found.push(file);
            }
        }
    }
    anyhow::ensure!(
        !found.is_empty(),
        "found no file{}",
        if globs.is_empty() { "" } else { " that matches" }
    );
    Ok(found)
}

/// The bytes of a file, or of standard input. No output will replace it.
pub fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    spare(path);
    if is_standard(path) {
        let mut bytes = Vec::new();
        io::stdin().lock().read_to_end(&mut bytes).context("cannot read standard input")?;
        return Ok(bytes);
    }
    fs::read(path).with_context(|| format!("cannot read {}", name(path)))
}

/// The same, as UTF-8.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    Ok(io::read_to_string(Text::open(path)?)?)
}
