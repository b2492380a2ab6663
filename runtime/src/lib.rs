//! Part of sniff.

#![no_std]

extern crate alloc;

pub mod checksum;
pub mod codec;
