//! The insides of the `sniff` command, open to its own tests. Nothing here is a stable API.
#![doc(hidden)]

pub mod commands;
pub mod files;
pub mod library;
pub mod load;
pub mod report;
pub mod target;
pub mod terminal;
