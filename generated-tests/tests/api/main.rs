//! The public Rust API, on generated and derived types alike.

mod buffers;
mod conform;
mod fit;
mod streams;
mod work;
