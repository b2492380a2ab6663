//! Inputs and outputs, where `-` is a standard stream.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use globset::{GlobBuilder, GlobMatcher};
use walkdir::WalkDir;

use crate::commands::Exit;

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
/// whose name or path in the folder matches one of the `globs`, if there are any.
pub fn walk(paths: &[PathBuf], globs: &[GlobMatcher]) -> anyhow::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() || is_standard(path) {
            found.push(path.clone());
            continue;
        }
        for entry in WalkDir::new(path).sort_by_file_name() {
            let entry = entry.with_context(|| format!("cannot list {}", path.display()))?;
            let inside = entry.path().strip_prefix(path)?;
            let matches = |glob: &GlobMatcher| glob.is_match(entry.file_name()) || glob.is_match(inside);
            if entry.path().is_file() && (globs.is_empty() || globs.iter().any(matches)) {
                found.push(entry.into_path());
            }
        }
    }
    Ok(found)
}

/// The bytes of a file, or of standard input.
pub fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    if is_standard(path) {
        let mut bytes = Vec::new();
        io::stdin().lock().read_to_end(&mut bytes).context("cannot read standard input")?;
        return Ok(bytes);
    }
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces a file, all at once or not at all. With no path, or with `-`, writes to standard output.
pub fn write_or_print(path: Option<&Path>, bytes: &[u8]) -> anyhow::Result<()> {
    match path.filter(|path| !is_standard(path)) {
        Some(path) => replace(path, bytes).with_context(|| format!("cannot write {}", path.display())),
        None => {
            let mut out = io::stdout().lock();
            Ok(out.write_all(bytes).and_then(|()| out.flush())?)
        }
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A device or a pipe must be written to, not renamed over.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
    }
    let target = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = target.parent().unwrap_or(&target);
    // Created like any other file, so that it gets the usual permissions rather than a temporary file's.
    let mut draft =
        tempfile::Builder::new().prefix(".sniff").make_in(folder, |at| fs::File::create_new(at))?;
    draft.write_all(bytes)?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(&target)?;
    Ok(())
}
