//! Reads, edits and writes binary files with a sniff spec that is loaded at run time.
//!
//! A [`Format`] is a checked spec. It reads bytes into a [`Document`], whose parts are named by paths and spelled as JSON.
//!
//! ```
//! let format = sniff_engine::Format::parse("names.sniff", "u8 count\nfor i in 0..count as names: utf8 name[u8]")?;
//! let mut document = format.read(b"\x02\x02Al\x02Bo")?;
//! document.remove("names[0]")?;
//! document.set("names[0]", r#""Bob""#)?;
//! assert_eq!(document.to_bytes()?, b"\x01\x03Bob");
//! # Ok::<(), sniff_engine::Error>(())
//! ```
//!
//! The crate opens no file and prints nothing. Its hidden items, such as the interpreter and its traces, serve sniff's own
//! tools: they expose the IR, and may change in any release.

mod blob;
mod compare;
mod conform;
mod coverage;
mod document;
mod edit;
mod error;
mod eval;
mod failure;
mod fingerprint;
mod format;
mod forms;
mod frame;
mod functions;
mod initial;
mod interpreter;
mod json;
mod list;
mod mend;
mod misses;
mod near;
mod numbers;
mod outline;
mod read;
#[doc(hidden)]
pub mod show;
mod target;
mod trace;
mod undo;
mod unwritten;
mod value;
mod write;

pub use document::Document;
pub use error::Error;
pub use failure::Failure;
pub use format::Format;
pub use json::{Json, JsonError};
pub use sniff_runtime::{Change, Limits};
pub use sniff_spec::files::{Disk, Files, Memory};
#[doc(hidden)]
pub use {
    blob::Blob,
    compare::{Comparison, Difference},
    coverage::{Coverage, Site},
    forms::forms_of,
    frame::{half, int_format},
    functions::checksum,
    functions::codec,
    interpreter::{Interpreter, Written},
    json::{parse_json, parse_setting},
    misses::{Miss, Misses},
    near::nearest_path,
    outline::{Class, Entry, Id, Outline, Sort},
    read::Paging,
    trace::{Kind, Node, Shorten, Space, Trace, is_within},
    value::Value,
};
