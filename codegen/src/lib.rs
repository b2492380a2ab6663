//! Turns a sniff spec into Rust and a reference document, from a build script.
//!
//! ```no_run
//! // build.rs
//! fn main() -> Result<(), sniff_codegen::Error> {
//!     sniff_codegen::compile("formats/png.sniff")
//! }
//! ```
//!
//! The crate then takes the types in with `mod png { sniff_runtime::include_spec!("png"); }`. [`Config`] has
//! the options.

#[cfg(feature = "build")]
mod config;
#[cfg(feature = "doc")]
#[doc(hidden)]
pub mod doc;
#[cfg(feature = "build")]
mod error;
#[cfg(feature = "doc")]
mod foreign;
#[cfg(feature = "ksy")]
#[doc(hidden)]
pub mod ksy;
#[doc(hidden)]
pub mod rust;

#[cfg(feature = "build")]
pub use config::{Config, compile};
#[cfg(feature = "build")]
pub use error::Error;
#[cfg(feature = "doc")]
#[doc(hidden)]
pub use foreign::is_foreign;
