//! The tests of the `sniff` command, in one binary so that they link once.
#![allow(dead_code)]

mod doc;
mod export;
mod generate;
mod manual;
mod support;
mod usage;
