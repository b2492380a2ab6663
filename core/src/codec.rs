//! What a region is decoded `through`: the [`Codec`] trait, and the built-in codecs.
//!
//! Each built-in codec is behind the feature of its name.

#[cfg(any(feature = "lz4", feature = "lzo"))]
mod block;
pub(crate) mod extent;
#[cfg(any(feature = "deflate", feature = "gzip", feature = "zlib"))]
mod flate;
#[cfg(feature = "gzip")]
mod gzip;
#[cfg(any(
    feature = "deflate",
    feature = "gzip",
    feature = "lz4",
    feature = "lzo",
    feature = "zlib",
    feature = "zstd"
))]
mod room;
#[cfg(feature = "zstd")]
mod zstd;

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

#[cfg(feature = "lz4")]
pub use block::Lz4;
#[cfg(feature = "lzo")]
pub use block::Lzo;
#[cfg(feature = "deflate")]
pub use flate::Deflate;
#[cfg(feature = "zlib")]
pub use flate::Zlib;
#[cfg(feature = "gzip")]
pub use gzip::Gzip;
#[cfg(feature = "zstd")]
pub use zstd::Zstd;

/// A reversible transformation of bytes, such as a compression or a cipher.
///
/// Decoding what [`encode`](Codec::encode) returns must give its input back. The reverse need not hold:
/// a value keeps the bytes it was read from, and reuses them while their content is unchanged.
pub trait Codec {
    /// Decodes the stream at the start of `input`, which other bytes may follow.
    ///
    /// `size` is the decoded size, if the spec gives it.
    ///
    /// # Errors
    ///
    /// Fails on a damaged or incomplete stream, and with [`CodecError::TooLarge`] as soon as the output
    /// would pass `limit` bytes.
    fn decode(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError>;

    /// Encodes `plain` as one complete stream.
    ///
    /// # Errors
    ///
    /// Fails if the encoding cannot hold these bytes.
    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError>;

    /// Decodes a region that the spec gives to this codec alone, as with `within size through`. Override it if
    /// such a region may hold several streams, or bytes after the last.
    ///
    /// # Errors
    ///
    /// As for [`decode`](Codec::decode).
    fn decode_region(&self, input: &[u8], size: Option<usize>, limit: usize) -> Result<Decoded, CodecError> {
        self.decode(input, size, limit)
    }

    /// For [`read_one`](crate::SniffBlock::read_one): takes the bytes of one stream from `next`, and no more, and says
    /// whether it can. It stops at a fault, or once the stream decodes to more than `limit` bytes.
    ///
    /// Without this, the end of a stream with no size is found by decoding it again after each byte.
    fn pass_over(&self, _next: &mut dyn FnMut() -> Option<u8>, _limit: usize) -> bool {
        false
    }

    /// Whether these bytes, which follow a stream, are only something that decoders pass over.
    fn skips(&self, _tail: &[u8]) -> bool {
        false
    }

    /// Adds to `fresh`, which [`encode`](Codec::encode) has made of edited content, what the `old` packed bytes had
    /// beside their content, such as a file's name. `None` leaves it as it is.
    ///
    /// `old` may be anything, since it can come from JSON. None of its content may be in the result. With
    /// an empty `fresh`, the result says what `old` hides.
    fn carry_over(&self, _fresh: &[u8], _old: &[u8]) -> Option<Vec<u8>> {
        None
    }

    /// What tells it from other codecs, if it has no state that could change what it decodes.
    #[doc(hidden)]
    fn identity(&self) -> Option<&'static str> {
        (size_of_val(self) == 0).then(core::any::type_name::<Self>)
    }

    /// Itself, if it is a built-in codec that takes arguments.
    #[doc(hidden)]
    fn as_transform(&self) -> Option<&crate::transform::Transform> {
        None
    }
}

/// The result of [`Codec::decode`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decoded {
    /// The decoded bytes.
    pub bytes: Vec<u8>,
    /// How many bytes of the input the stream took.
    pub used: usize,
}

/// Why a [`Codec`] failed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum CodecError {
    /// The input ends before the stream does.
    Truncated,
    /// The output would pass the limit.
    TooLarge,
    /// The stream is damaged; the text says how.
    Invalid(String),
}

impl fmt::Display for CodecError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Truncated => "the stream is cut short",
            Self::TooLarge => "the decoded size passes the limit",
            Self::Invalid(reason) => reason,
        })
    }
}

impl core::error::Error for CodecError {}

/// The built-in codec that a spec calls `name`, if its feature is on.
#[doc(hidden)]
pub fn by_name(name: &str) -> Option<&'static dyn Codec> {
    match name {
        #[cfg(feature = "deflate")]
        "deflate" => Some(&Deflate),
        #[cfg(feature = "gzip")]
        "gzip" => Some(&Gzip),
        #[cfg(feature = "lz4")]
        "lz4" => Some(&Lz4),
        #[cfg(feature = "lzo")]
        "lzo" => Some(&Lzo),
        #[cfg(feature = "zlib")]
        "zlib" => Some(&Zlib),
        #[cfg(feature = "zstd")]
        "zstd" => Some(&Zstd),
        _ => None,
    }
}
