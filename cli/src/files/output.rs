//! Writing a file: all at once or not at all, and never over an input unasked.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, bail, ensure};
use same_file::Handle;

use super::is_standard;
use crate::terminal::name;

/// All that the process has read. It is kept here, so that no command can forget one.
static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// Keeps any output from replacing this file, by whatever path.
pub fn spare(input: &Path) {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).insert(input.to_owned());
}

/// Replaces a file that is no input. With no path, or with `-`, writes to standard output.
pub fn write_or_print(path: Option<&Path>, bytes: &[u8]) -> anyhow::Result<()> {
    write(path.unwrap_or("-".as_ref()), bytes, None)
}

/// Likewise, but the file may be `original`, the input that `bytes` are an edit of.
pub fn write_edited(path: &Path, bytes: &[u8], original: &Path) -> anyhow::Result<()> {
    write(path, bytes, Some(original))
}

/// Refuses a file that sniff did not write. This is for an output whose name the user has not chosen.
pub fn ensure_generated(path: &Path) -> anyhow::Result<()> {
    ensure!(
        !sniff_codegen::is_foreign(path),
        "{} was not written by sniff, so it is left alone; move it away, or choose another folder",
        name(path)
    );
    Ok(())
}

fn write(path: &Path, bytes: &[u8], original: Option<&Path>) -> anyhow::Result<()> {
    if is_standard(path) {
        let mut out = io::stdout().lock();
        return Ok(out.write_all(bytes).and_then(|()| out.flush())?);
    }
    let inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let output = handle(path);
    let is_output =
        |input: &&PathBuf| output.is_some() && Some(&***input) != original && handle(input) == output;
    if let Some(input) = inputs.iter().find(is_output) {
        let input =
            if is_standard(input) { "standard input".into() } else { format!("the input {}", name(input)) };
        bail!("cannot write {}: it is {input}; name another file after `-o`", name(path));
    }
    replace(path, bytes).with_context(|| format!("cannot write {}", name(path)))
}

/// What tells a regular file from all others. Opening anything else might wait for ever.
fn handle(path: &Path) -> Option<Handle> {
    let found =
        if is_standard(path) { Handle::stdin() } else { Handle::from_path(path.is_file().then_some(path)?) };
    found.ok().filter(|found| found.as_file().metadata().is_ok_and(|kind| kind.is_file()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A device, a pipe or an open descriptor must be written to, not renamed over.
    let Some(target) = link_target(path)?.filter(|_| old.as_ref().is_none_or(Metadata::is_file)) else {
        return File::options().append(true).open(path)?.write_all(bytes);
    };
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let (mut drafts, folder) = (tempfile::Builder::new(), target.parent().unwrap_or(&target));
    drafts.prefix(".sniff");
    // A new file gets the usual permissions. The draft of an old one is private until it has that one's.
    let mut draft = if old.is_some() {
        drafts.tempfile_in(folder)
    } else {
        drafts.make_in(folder, |at| File::create_new(at))
    }?;
    draft.write_all(bytes)?;
    if let Some(old) = old {
        take_access(draft.as_file(), &old)?;
        draft.as_file().sync_data()?;
    }
    draft.persist(&target)?;
    Ok(())
}

/// Where links lead, whether or not there is a file; none if they lead to a descriptor, as `/dev/stdout` does.
fn link_target(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut target = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let folder = fs::canonicalize(target.parent().unwrap_or(&target))?;
        if folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev")) {
            return Ok(None);
        }
        match fs::read_link(&target) {
            Ok(next) => target = folder.join(next),
            Err(_) => return Ok(Some(target)),
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}

#[cfg(unix)]
fn take_access(draft: &File, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    // Only root may give a file away. What the old group could do must not pass to another.
    let _ = fchown(draft, Some(old.uid()), None);
    let has_group = fchown(draft, None, Some(old.gid())).is_ok() || draft.metadata()?.gid() == old.gid();
    draft.set_permissions(PermissionsExt::from_mode(old.mode() & if has_group { !0 } else { !0o070 }))
}

#[cfg(not(unix))]
fn take_access(draft: &File, old: &Metadata) -> io::Result<()> {
    draft.set_permissions(old.permissions())
}
