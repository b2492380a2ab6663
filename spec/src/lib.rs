//! The sniff language: front ends that build a syntax tree, and the passes that check it into an IR.
//!
//! This crate serves `sniff-codegen`, `sniff-macros` and `sniff-tool`, which pin its exact version.
//! Its items may change in any release.

pub mod ast;
mod check;
pub mod checksums;
pub mod conform;
pub mod diagnostic;
pub mod encodings;
pub mod files;
mod finish;
#[cfg(feature = "text")]
mod front_end;
pub mod functions;
mod graph;
pub mod index;
pub mod ir;
#[cfg(feature = "kaitai")]
mod ksy;
pub mod lazy;
#[cfg(feature = "text")]
pub mod load;
mod operators;
mod sort;
pub mod source;
pub mod stack;
#[cfg(feature = "text")]
mod syntax;
mod types;

pub use check::{analyze, builtin_codecs, builtin_functions, builtin_types, check};
#[cfg(feature = "text")]
pub use syntax::{format, page, tokens};
