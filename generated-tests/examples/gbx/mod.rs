//! What the GBX examples share.

pub mod blocks;
pub mod copies;
pub mod inputs;
pub mod parts;
