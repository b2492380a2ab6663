//! Open buffers, and how the protocol names files and places in them.

use std::ops::Range;
use std::path::{self, Component, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use sniff_spec::files::{Disk, Files};
use sniff_spec::source::{Position, Source};

/// A buffer of the editor.
pub struct Document {
    pub uri: String,
    pub path: PathBuf,
    pub version: Value,
    /// As the editor has it.
    pub text: String,
}

impl Document {
    /// Applies one entry of `contentChanges`.
    pub fn change(&mut self, change: &Value) -> Option<()> {
        let text = change["text"].as_str()?;
        let range = match &change["range"] {
            Value::Null => 0..self.text.len(),
            range => self.byte_at(position(&range["start"])?)..self.byte_at(position(&range["end"])?),
        };
        self.text.replace_range(range.start..range.end.max(range.start), text);
        Some(())
    }

    fn byte_at(&self, Position { line, column }: Position) -> usize {
        let ends_line = |&(at, found): &(usize, &str)| found == "\n" || !self.text[at..].starts_with("\r\n");
        let starts = self.text.match_indices(['\r', '\n']).filter(ends_line).map(|(at, _)| at + 1);
        let start = [0].into_iter().chain(starts).nth(line as usize).unwrap_or(self.text.len());
        let mut units = 0;
        let end = self.text[start..].find(|c: char| {
            units += c.len_utf16();
            units > column as usize || matches!(c, '\r' | '\n')
        });
        end.map_or(self.text.len(), |length| start + length)
    }
}

fn position(value: &Value) -> Option<Position> {
    let number = |key: &str| Some(value[key].as_u64()?.try_into().unwrap_or(u32::MAX));
    Some(Position { line: number("line")?, column: number("character")? })
}

/// One file of a spec, as the client counts in it.
pub struct File {
    pub uri: String,
    pub identity: PathBuf,
    pub source: Source,
    /// The columns that byte-order marks take in an open buffer. An editor hides those of a file on the disk.
    marks: u32,
}

impl File {
    pub fn new(source: Source, identity: PathBuf, open: Option<&Document>) -> Self {
        let marks = open.map_or(0, |open| open.text.chars().take_while(|&c| c == '\u{FEFF}').count() as u32);
        let has_dots = source.path.components().any(|part| part == Component::ParentDir);
        let uri = open
            .map_or_else(|| uri_of(if has_dots { &identity } else { &source.path }), |open| open.uri.clone());
        Self { uri, identity, source, marks }
    }

    pub fn position(&self, offset: usize) -> Position {
        let Position { line, column } = self.source.position(offset);
        Position { line, column: column + if line == 0 { self.marks } else { 0 } }
    }

    pub fn range(&self, bytes: Range<usize>) -> Value {
        let [start, end] = [bytes.start, bytes.end].map(|offset| self.position(offset));
        json!({"start": {"line": start.line, "character": start.column}, "end": {"line": end.line, "character": end.column}})
    }

    pub fn edit(&self, bytes: Range<usize>, text: &str) -> Value {
        json!({"range": self.range(bytes), "newText": text})
    }

    pub fn offset(&self, value: &Value) -> Option<usize> {
        let Position { line, column } = position(value)?;
        Some(
            self.source.offset(Position {
                line,
                column: column.saturating_sub(if line == 0 { self.marks } else { 0 }),
            }),
        )
    }

    pub fn bytes(&self, range: &Value) -> Option<Range<usize>> {
        Some(self.offset(&range["start"])?..self.offset(&range["end"])?)
    }
}

/// One name for all the paths of a file, which need not be saved yet.
pub fn identity(path: &Path) -> PathBuf {
    Disk.identity(path).unwrap_or_else(|| path.to_owned())
}

/// The path of a `file:` address. A buffer with any other gets one where no file is.
pub fn path_of(uri: &str) -> PathBuf {
    let Some(rest) = uri.strip_prefix("file:") else {
        return Path::new("/unsaved")
            .join(utf8_percent_encode(uri, IN_PATHS).to_string().replace(['/', ':'], "%"));
    };
    let path = percent_decode_str(rest.strip_prefix("//").unwrap_or(rest).trim_start_matches("localhost"))
        .decode_utf8_lossy();
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    PathBuf::from(&path[usize::from(has_drive)..])
}

const IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

fn uri_of(path: &Path) -> String {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let text = path.to_string_lossy().trim_start_matches(r"\\?\").replace(path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(text.trim_start_matches('/'), IN_PATHS))
}
