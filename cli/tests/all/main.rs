//! The tests of the `sniff` command, in one binary so that they link once.

mod bad_input;
mod check;
mod compare;
mod diff;
mod doc;
mod dump;
mod export;
mod fmt;
mod generate;
mod import;
mod kaitai;
mod library;
mod manual;
mod pack;
mod prefixes;
mod roundtrip;
mod scale;
mod set;
mod sparing;
mod support;
mod text;
mod usage;
mod view;
