//! The reader and the writer of sniff. Use them through `sniff-runtime`, which adds the macros.

// What few formats need (tables, charsets, transforms, printing a spec) is `#[inline]` however large it is, so that
// only a crate that uses it compiles it.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod arguments;
mod block;
mod budget;
mod charset;
pub mod checksum;
pub mod codec;
mod conform;
mod derive;
mod encoding;
mod error;
mod fixed;
mod flags;
mod functions;
mod half;
mod int;
mod layout;
pub mod lazy;
mod limits;
mod marks;
mod ops;
mod pending;
mod place;
mod reader;
#[cfg(feature = "serde")]
mod serde;
mod skipped;
#[cfg(feature = "std")]
mod stream;
mod table;
#[cfg(feature = "tokio")]
pub mod tokio;
mod transform;
mod value;
mod writer;
mod writing;

pub use block::SniffBlock;
pub use conform::{Change, Conform};
pub use derive::spec_of;
pub use error::{Error, ErrorKind, Result};
pub use layout::Layout;
pub use limits::Limits;
pub use reader::Reader;
pub use value::{Chars, IntoOwned, Ref};
pub use writer::Writer;
