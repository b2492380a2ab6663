//! What only generated code and the interpreter use. It may change in any release.
//!
//! Generated code takes even the prelude from here, since a spec may declare a `Vec` or a `Result` of its own.

pub use alloc::borrow::Cow;
pub use alloc::boxed::Box;
pub use alloc::string::String;
pub use alloc::vec::Vec;
pub use core::clone::Clone;
pub use core::cmp::{Eq, PartialEq};
pub use core::convert::{From, Into};
pub use core::default::Default;
pub use core::hash::{Hash, Hasher};
pub use core::option::Option::{self, None, Some};
pub use core::result::Result::{Err, Ok};

pub use self::methods::*;
pub use crate::__flags as flags;
pub use crate::arguments::FromArguments;
pub use crate::budget::Budget;
pub use crate::codec::extent::Extent;
pub use crate::conform::Changes;
pub use crate::encoding::{Encoding, Fill};
pub use crate::error::{Inside, Number, Quoted, ShortPath};
pub use crate::fixed::{Argument, Fixed, Gather, Part, Run};
pub use crate::flags::FlagSet;
pub use crate::half::Half;
pub use crate::int::{Align, Digits, Form, Forms, IntFormat, Order, Piece, Varint, Word};
pub use crate::layout::{Fingerprint, Note, NoteSink, Notes, Owners, SavedNotes, Site, Sites};
pub use crate::lazy::{At, Items, Open, Part as LazyPart};
pub use crate::limits::Nesting;
pub use crate::pending::{Exports, Pending};
pub use crate::place::{MovedGap, gaps_of};
pub use crate::reader::{Bookmark, Lookup, Outer, Trial, Unpacked};
pub use crate::table::{Numbering, Tables};
pub use crate::value::SameBits;
pub use crate::writer::{EntryStart, Filled, Late, Packing, PieceLoop, Placed, Region, Room, Test, Units};
pub use crate::{Chars, Error, IntoOwned, Layout, Reader, Ref, Result, SniffBlock, Writer, checksum, codec};

/// The traits whose methods generated code calls. Importing them all brings no name into scope.
pub mod methods {
    pub use core::clone::Clone as _;
    pub use core::convert::{From as _, Into as _};
    pub use core::default::Default as _;
    pub use core::iter::{Extend as _, IntoIterator as _, Iterator as _};

    #[cfg(feature = "serde")]
    pub use ::serde::ser::SerializeMap as _;

    pub use crate::derive::{ByDefault as _, WithoutDefault as _};
    pub use crate::error::Inside as _;
}

/// What only derived code needs.
pub mod derive {
    pub use crate::derive::*;
}

/// The operations of expressions.
pub mod ops {
    pub use crate::ops::*;
}

/// The checks of what the writer skips.
pub mod skipped {
    pub use crate::skipped::*;
}

/// The built-in functions of expressions.
pub mod functions {
    pub use crate::functions::*;
}

/// The built-in codecs that take arguments.
pub mod transform {
    pub use crate::transform::*;
}

/// The JSON of values.
#[cfg(feature = "serde")]
pub mod json {
    pub use crate::serde::*;
}
