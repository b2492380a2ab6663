//! Part of sniff.

#[cfg(feature = "doc")]
#[doc(hidden)]
pub mod doc;
#[cfg(feature = "ksy")]
#[doc(hidden)]
pub mod ksy;
#[doc(hidden)]
pub mod rust;
