//! Derived types, which must compile without `std`. Their tests are in `tests/derive`.

#![allow(dead_code)]

extern crate alloc;

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use sniff_runtime::{IntoOwned, Layout, SniffBlock};

#[derive(SniffBlock, IntoOwned)]
#[sniff(tag = u8)]
enum Node<'a> {
    Text(#[sniff(count = u8)] Cow<'a, str>),
    Names(#[sniff(count = u8, each(until = 0))] Vec<String>),
    Size(#[sniff(as = u16)] usize),
    Elsewhere(#[sniff(before(offset: u32), at = offset)] Box<Node<'a>>, #[sniff(layout)] Layout),
}

#[derive(SniffBlock)]
#[sniff(spec = "tests/derive/race.sniff")]
struct Point([i8; 2]);
