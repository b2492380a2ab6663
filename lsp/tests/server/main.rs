//! The language server, through its protocol.

mod client;
mod features;
mod names;
mod session;
