//! Running the command in a scratch folder.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

/// The binary under test.
pub const SNIFF: &str = env!("CARGO_BIN_EXE_sniff");

/// A path from the root of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A scratch folder, in which commands run.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder whose `a.sniff` is `spec`.
    pub fn with_spec(spec: &str) -> Self {
        let folder = Self::new();
        folder.put("a.sniff", spec);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn get(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `program`, to run here with no colour settings from outside.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    /// Runs `sniff` with the words of `line`.
    pub fn sniff(&self, line: &str) -> Outcome {
        Outcome::of(self.command(SNIFF).args(line.split_whitespace()))
    }

    /// The same, with a short standard input.
    pub fn sniff_fed(&self, line: &str, input: impl AsRef<[u8]>) -> Outcome {
        let mut command = self.command(SNIFF);
        command.args(line.split_whitespace()).stdin(Stdio::piped());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

/// What a command did.
pub struct Outcome {
    /// None if a signal ended it.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Self { status: output.status.code(), stdout: output.stdout, stderr }
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// Its standard output.
    pub fn text(&self) -> &str {
        str::from_utf8(&self.stdout).unwrap()
    }

    pub fn json(&self) -> serde_json::Value {
        self.text().parse().unwrap()
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0, &[])
    }

    /// Asserts its exit status, and that standard error has each of `words`.
    #[track_caller]
    pub fn exits(self, status: i32, words: &[&str]) -> Self {
        let said: String = self.stderr.chars().take(2000).collect();
        assert_eq!(self.status, Some(status), "{said}");
        for word in words {
            assert!(self.stderr.contains(word), "{word:?} is not in:\n{said}");
        }
        self
    }
}

/// Bytes written as hex, `'text'` and `00*8`.
pub fn bytes(notation: &str) -> Vec<u8> {
    let hex = |word: &str| {
        let (digits, times) = word.split_once('*').unwrap_or((word, "1"));
        let pairs =
            (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap());
        pairs.collect::<Vec<_>>().repeat(times.parse().unwrap())
    };
    let part = |(place, text): (usize, &str)| match place % 2 {
        0 => text.split_whitespace().flat_map(hex).collect(),
        _ => text.as_bytes().to_vec(),
    };
    notation.split('\'').enumerate().flat_map(part).collect()
}
