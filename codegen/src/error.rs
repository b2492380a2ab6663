//! Why a build script could not compile a spec.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// A spec has mistakes, or its output cannot be written.
///
/// `Debug` prints the same text as `Display`, since that is what a failed build script shows.
pub struct Error(pub(crate) Cause);

pub(crate) enum Cause {
    /// The spec, and its rendered diagnostics.
    Spec(PathBuf, String),
    /// Two specs with one file stem.
    SameName(PathBuf, PathBuf),
    NoOutDir,
    /// The spec, and why an option cannot apply to it.
    Unfit(PathBuf, String),
    /// An output that would replace a file which sniff did not write.
    Foreign(PathBuf),
    Write(PathBuf, io::Error),
}

impl Error {
    pub(crate) fn writing(path: &Path, cause: io::Error) -> Self {
        Self(Cause::Write(path.to_owned(), cause))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Cause::Spec(path, diagnostics) => {
                write!(f, "cannot compile `{}`\n\n{}", path.display(), diagnostics.trim_end())
            }
            Cause::SameName(first, second) => write!(
                f,
                "`{}` and `{}` would be written to one file; rename one, or give it another folder",
                first.display(),
                second.display()
            ),
            Cause::Unfit(path, reason) => write!(f, "cannot compile `{}`: {reason}", path.display()),
            Cause::NoOutDir => f.write_str(
                "`OUT_DIR` is not set; outside a build script, name a folder with `Config::out_dir`",
            ),
            Cause::Foreign(path) => write!(
                f,
                "`{}` was not written by sniff, so it is left alone; move it away, or choose another folder",
                path.display()
            ),
            Cause::Write(path, cause) => write!(f, "cannot write `{}`: {cause}", path.display()),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
