//! An error of the runtime, with the line of the spec that raised it.

use std::fmt;

use sniff_runtime::Error;
use sniff_spec::source::Span;

/// Why a read or a write failed.
#[derive(Debug)]
pub struct Failure {
    /// What generated code would return.
    pub error: Error,
    /// The innermost statement that was running, if any.
    pub span: Option<Span>,
    /// Whether the data is not to blame: it needs Rust code that only the user has.
    pub needs_rust: bool,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.needs_rust, self.error.path()) {
            (false, _) => self.error.fmt(f),
            (true, "") => f.write_str(self.error.message()),
            (true, path) => write!(f, "cannot interpret `{path}`: {}", self.error.message()),
        }
    }
}

impl std::error::Error for Failure {}

/// The words that refuse an `extern` type, codec or function.
pub(super) fn extern_refusal(name: &str) -> String {
    format!("`{name}` is `extern`, so only generated Rust, compiled with your code for it, can handle it")
}
