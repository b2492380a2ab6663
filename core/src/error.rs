//! What went wrong, where in the bytes and where in the value.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::fmt::{self, Display, Write};

/// The result of reading or writing.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// A failure to read or write. It prints its kind, path and offset, with what was wanted and found.
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    offset: u64,
    packed_at: Option<u64>,
    path: String,
    message: String,
    source: Option<Box<dyn core::error::Error + Send + Sync>>,
}

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input ends too soon.
    Incomplete {
        /// At least this many more bytes are needed.
        needed: u64,
    },
    /// A field runs past the end of a complete region, so more input would not help.
    Overrun,
    /// Bytes are left over in the input or in a region.
    Trailing,
    /// A literal, a computed field, a `bool`, a number or text is not what it must be.
    Invalid,
    /// No arm of a `match` has the tag.
    NoArm,
    /// An `assert` fails.
    Assert,
    /// An overflow, a division by zero, a negative length or an index out of range.
    Arithmetic,
    /// A loop pass takes no bytes.
    NoProgress,
    /// Packed bytes do not decode, or plain ones do not encode.
    Codec,
    /// A back-reference is dangling or doubled, or an edit renumbers a table under unparsed bytes.
    Reference,
    /// A value does not fit its field.
    OutOfRange,
    /// The parts of a value disagree, so that it would not read back.
    Inconsistent,
    /// One of the [`Limits`](crate::Limits) is reached.
    Limit,
    /// The source or the sink failed.
    Io,
}

impl Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Incomplete { .. } => "incomplete input",
            Self::Overrun => "region too short",
            Self::Trailing => "bytes left over",
            Self::Invalid => "invalid data",
            Self::NoArm => "unknown tag",
            Self::Assert => "failed assert",
            Self::Arithmetic => "bad arithmetic",
            Self::NoProgress => "empty pass",
            Self::Codec => "codec error",
            Self::Reference => "bad reference",
            Self::OutOfRange => "out of range",
            Self::Inconsistent => "inconsistent value",
            Self::Limit => "limit reached",
            Self::Io => "I/O error",
        })
    }
}

impl Error {
    /// An error at an offset, with no path yet.
    #[cold]
    #[inline(never)]
    pub fn new(kind: ErrorKind, offset: u64, message: impl Display) -> Self {
        let (path, message) = (String::new(), message.to_string());
        Self(Box::new(Details { kind, offset, packed_at: None, path, message, source: None }))
    }

    /// Its kind.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The offset in the input or the output; inside a decoded region, in its decoded bytes.
    pub fn offset(&self) -> u64 {
        self.0.offset
    }

    /// If reading failed inside a decoded region, the offset in the input where the packed bytes start.
    pub fn packed_at(&self) -> Option<u64> {
        self.0.packed_at
    }

    /// The place in the value, such as `frames[2].riff`. It is empty for the value as a whole.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// What was wanted and what was found.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Puts `path` in front of the error's path, with one of `indexes` in each `[]`.
    #[cold]
    #[inline(never)]
    #[must_use]
    pub fn inside(mut self, path: &str, indexes: &[usize]) -> Self {
        prefix_path(&mut self.0.path, path, indexes);
        self
    }

    pub(crate) fn packed(mut self, at: Option<u64>) -> Self {
        self.0.packed_at = at;
        self
    }
}

/// Puts `pattern` in front of `path`, with one of `indexes` in each `[]`.
pub(crate) fn prefix_path(path: &mut String, pattern: &str, indexes: &[usize]) {
    let mut parts = pattern.split("[]");
    let mut whole = String::from(parts.next().unwrap_or_default());
    for (part, index) in parts.zip(indexes) {
        let _ = write!(whole, "[{index}]{part}");
    }
    if !(whole.is_empty() || path.is_empty() || path.starts_with('[')) {
        whole.push('.');
    }
    path.insert_str(0, &whole);
}

/// A path longer than this, as at the depth limit, is printed without its middle.
const LONGEST_PATH: usize = 400;

/// A path in a message, as `` in `path` ``, or nothing if it is empty.
pub struct ShortPath<'a>(pub &'a str);

impl Display for ShortPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.0;
        let ends = (path.len() > LONGEST_PATH).then(|| path.get(..100).zip(path.get(path.len() - 100..)));
        match ends.flatten() {
            Some((start, end)) => write!(f, " in `{start} … {end}`"),
            None if path.is_empty() => Ok(()),
            None => write!(f, " in `{path}`"),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { kind, offset, packed_at, path, message, .. } = &*self.0;
        if *kind == ErrorKind::Io {
            return write!(f, "{kind}: {message}");
        }
        write!(f, "{kind}{} at offset {offset} ({offset:#x})", ShortPath(path))?;
        if let Some(at) = packed_at {
            write!(f, " of the bytes decoded from offset {at}")?;
        }
        write!(f, ": {message}")
    }
}

// `main` and `unwrap` show `Debug`, so it gives the sentence too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

#[cfg(feature = "std")]
impl From<std::io::Error> for Error {
    fn from(source: std::io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, 0, &source);
        error.0.source = Some(Box::new(source));
        error
    }
}

/// Adds a path to a failed result, and costs nothing otherwise.
pub trait Inside: Sized {
    /// See [`Error::inside`].
    #[must_use]
    fn inside<const N: usize>(self, path: &str, indexes: [usize; N]) -> Self;
}

impl<T> Inside for Result<T> {
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inside<const N: usize>(self, path: &str, indexes: [usize; N]) -> Self {
        match self {
            Ok(value) => Ok(value),
            // The copy keeps the indexes out of memory until there is an error.
            Err(error) => Err(error.inside(path, &{ indexes })),
        }
    }
}

/// An integer in a message: large ones, which are often ids, in hex as well.
pub struct Number<T = i128>(pub T);

impl<T: Copy + Display + TryInto<i128>> Display for Number<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.try_into() {
            Ok(..=255) | Err(_) => write!(f, "{}", self.0),
            Ok(large @ ..=0xFFFF) => write!(f, "{large} ({large:#06X})"),
            Ok(large) => write!(f, "{large} ({large:#010X})"),
        }
    }
}

/// Bytes or text in a message, quoted and cut short.
pub struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, more) = self.0.split_at(self.0.len().min(40));
        write!(f, "\"{}\"{}", shown.escape_ascii(), if more.is_empty() { "" } else { "…" })
    }
}
