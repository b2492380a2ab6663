//! Part of sniff.

#[cfg(feature = "doc")]
#[doc(hidden)]
pub mod doc;
