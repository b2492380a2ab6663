//! The shipped specs, which are part of the program.

use std::path::Path;

use sniff_spec::files::Memory;
use sniff_spec::load::{self, Parsed};

/// The path and the text of each file in `formats`. Those in subfolders are only imported.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// A shipped spec.
#[derive(Clone, Copy)]
pub struct Shipped {
    /// The stem of its file.
    pub name: &'static str,
    path: &'static str,
    text: &'static str,
}

impl Shipped {
    /// All of them, by name.
    pub fn all() -> impl Iterator<Item = Self> {
        let own = FILES.iter().filter(|(path, _)| !path.contains('/'));
        own.map(|&(path, text)| Self { name: path.trim_end_matches(".sniff"), path, text })
    }

    /// What its opening comment calls the format: the words up to the first stop.
    pub fn title(&self) -> String {
        let lines = self.text.lines().map_while(|line| line.strip_prefix("//! "));
        let opening: String = lines.flat_map(|line| [line, " "]).collect();
        let end = [". ", ": ", ", "].iter().filter_map(|stop| opening.find(stop)).min();
        opening[..end.unwrap_or(opening.len())].trim_end().to_owned()
    }

    /// Parses it with its imports.
    pub fn parse(&self) -> Parsed {
        let files = FILES.iter().fold(Memory::default(), |files, &(path, text)| files.with(path, text));
        load::parse(&files, Path::new(self.path), &[])
    }
}
