//! The `sniff` command.

fn main() {}
