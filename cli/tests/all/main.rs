//! The tests of the `sniff` command, in one binary so that they link once.
#![allow(dead_code)]

mod generate;
mod support;
mod usage;
