//! The code that sniff generates, for the tests, examples and benchmarks of this package.
//!
//! The shipped specs that the features choose and this package's `specs/*.sniff` are modules here, and each
//! language case is one in `cases`. The crate has no `std`, so none of that code can lean on it.

#![no_std]

#[cfg(doctest)]
mod manual;

mod derived;

include!(concat!(env!("OUT_DIR"), "/modules.rs"));
