//! All that can go wrong between a spec's text and a file's bytes.

use std::fmt;

use crate::{Failure, JsonError};

/// Why a [`Format`](crate::Format) or a [`Document`](crate::Document) could not do what was asked.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The spec has mistakes, which are given as `sniff check` shows them.
    Spec(String),
    /// The spec has no root type, and no record was named.
    NoRoot,
    /// A record needs a parameter or a value of its context.
    MissingInput {
        /// The record.
        record: String,
        /// What it needs.
        name: String,
    },
    /// The spec has no such record or input, or the input cannot have that value.
    Target(String),
    /// A path leads to nothing, or to something that cannot be edited in that way.
    Path {
        /// The path as given.
        path: String,
        /// Why not.
        reason: String,
    },
    /// Text is no value of the type that it is meant for.
    Json(JsonError),
    /// Bytes do not read, or a value does not write.
    Data(Failure),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Spec(text) | Self::Target(text) => f.write_str(text.trim_end()),
            Self::NoRoot => f.write_str("the spec has no root type, so name a record"),
            Self::MissingInput { record, name } => write!(f, "`{record}` needs `{name}`"),
            Self::Path { path, reason } => write!(f, "cannot reach `{}`: {reason}", path.escape_debug()),
            Self::Json(error) => error.fmt(f),
            Self::Data(failure) => failure.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<JsonError> for Error {
    fn from(error: JsonError) -> Self {
        Self::Json(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Data(failure)
    }
}

pub(crate) fn suggestion(near: Option<&str>) -> String {
    near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}
