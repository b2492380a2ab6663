//! Seeded random specs, with inputs and edits for each. A fault is cut down to a few lines and printed.
//!
//! For a larger run: `SNIFF_SEEDS=0..2000 cargo test -p sniff-tool --test random -- --nocapture`.
//! A fault in generated code is cut down only with `SNIFF_SHRINK=1`, since each step takes a compile.

mod agree;
mod edits;
mod engines;
mod formatting;
mod generate;
mod laws;
mod markers;
mod mutate;
mod tree;
mod trial;
mod values;
