//! The workloads in other libraries, each written as its own documentation advises, with the same checks.

pub mod binrw;
pub mod deku;
pub mod winnow;
