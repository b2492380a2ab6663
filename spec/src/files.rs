//! Where the texts of specs come from.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

/// The files that a spec and its imports are found among.
pub trait Files: Sync {
    /// The text of a file.
    fn read(&self, path: &Path) -> io::Result<String>;

    /// One name for all the paths that lead to a file; none if there is no file at `path`.
    fn identity(&self, path: &Path) -> Option<PathBuf>;

    /// The names in a folder, for hints.
    fn list(&self, folder: &Path) -> Vec<String>;
}

/// The file system.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<String> {
        fs::read_to_string(path)
    }

    fn identity(&self, path: &Path) -> Option<PathBuf> {
        path.is_file().then(|| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()))
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let entries = Path::new(".").join(folder).read_dir().into_iter().flatten();
        entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect()
    }
}

/// Texts in memory, alone or in front of other files, as an editor's unsaved buffers are.
#[derive(Clone, Default)]
pub struct Memory<'f> {
    texts: HashMap<PathBuf, String>,
    behind: Option<&'f dyn Files>,
}

impl<'f> Memory<'f> {
    /// No texts yet, in front of `files`.
    pub fn over(files: &'f dyn Files) -> Self {
        Self { texts: HashMap::new(), behind: Some(files) }
    }

    /// Puts a text at `path`.
    #[must_use]
    pub fn with(mut self, path: impl AsRef<Path>, text: impl Into<String>) -> Self {
        self.texts.insert(self.key(path.as_ref()), text.into());
        self
    }

    fn key(&self, path: &Path) -> PathBuf {
        self.behind.and_then(|files| files.identity(path)).unwrap_or_else(|| without_dots(path))
    }
}

impl Files for Memory<'_> {
    fn read(&self, path: &Path) -> io::Result<String> {
        match (self.texts.get(&self.key(path)), self.behind) {
            (Some(text), _) => Ok(text.clone()),
            (None, Some(files)) => files.read(path),
            (None, None) => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn identity(&self, path: &Path) -> Option<PathBuf> {
        let key = self.key(path);
        if self.texts.contains_key(&key) { Some(key) } else { self.behind?.identity(path) }
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let own = self.texts.keys().filter(|path| path.parent() == Some(&without_dots(folder)));
        let own = own.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
        own.chain(self.behind.into_iter().flat_map(|files| files.list(folder))).collect()
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}
