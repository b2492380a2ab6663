//! Text that is checked as it arrives, so that a large file need not be held.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Context;

use super::{is_standard, spare};
use crate::terminal::name;

/// A file or standard input, which must be UTF-8. Its errors name it.
pub struct Text {
    source: Box<dyn Read>,
    name: String,
    /// The start of a character whose rest is still to come.
    open: Vec<u8>,
}

impl Text {
    /// Opens it. No output will replace it.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        spare(path);
        let (source, name): (Box<dyn Read>, _) = if is_standard(path) {
            (Box::new(io::stdin()), "standard input".into())
        } else {
            (Box::new(File::open(path).with_context(|| format!("cannot read {}", name(path)))?), name(path))
        };
        Ok(Self { source, name, open: Vec::new() })
    }
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self { source, name, open } = self;
        let count = source
            .read(buffer)
            .map_err(|error| io::Error::new(error.kind(), format!("cannot read {name}: {error}")))?;
        open.extend_from_slice(&buffer[..count]);
        match str::from_utf8(open) {
            Ok(_) => open.clear(),
            Err(error) if error.error_len().is_none() && count > 0 => drop(open.drain(..error.valid_up_to())),
            Err(_) => return Err(io::Error::other(format!("{name} is not UTF-8; save it in that encoding"))),
        }
        Ok(count)
    }
}
