//! Derived types, against bytes that are written out here.

mod conversions;
mod enums;
mod held;
mod hygiene;
mod items;
mod language;
mod numbers;
mod orders;
mod placed;
mod printing;
mod structs;

use std::fmt::Debug;

use sniff_runtime::{ErrorKind, SniffBlock};

use printing::{printed_spec_agrees, twin_agrees};

/// Checks that `value` and `bytes` make one another, and that no part of `bytes` makes it.
#[track_caller]
fn same<'a, T: SniffBlock<'a, Context = ()> + Debug + PartialEq>(value: T, bytes: &'a [u8]) {
    assert_eq!(T::from_bytes(bytes).unwrap(), value);
    assert_eq!(value.to_bytes().unwrap(), bytes);
    printed_spec_agrees::<T>(bytes);
    for end in 0..bytes.len() {
        assert!(T::from_bytes(&bytes[..end]).ok().is_none_or(|cut| cut != value), "{end} bytes are enough");
    }
}

/// The same, for a type that has a `twin` in `numbers.sniff`.
#[track_caller]
fn twins<'a, T: SniffBlock<'a, Context = ()> + Debug + PartialEq>(value: T, twin: &str, bytes: &'a [u8]) {
    same(value, bytes);
    twin_agrees(twin, bytes);
}

#[track_caller]
fn unreadable<'a, T: SniffBlock<'a, Context = ()> + Debug>(
    bytes: &'a [u8],
    kind: ErrorKind,
    path: &str,
    offset: u64,
) {
    let error = T::from_bytes(bytes).unwrap_err();
    assert_eq!((error.kind(), error.path(), error.offset()), (kind, path, offset), "{error}");
}

#[track_caller]
fn refused<'a, T: SniffBlock<'a, Context = ()>>(value: T, kind: ErrorKind, path: &str) {
    let error = value.to_bytes().unwrap_err();
    assert_eq!((error.kind(), error.path()), (kind, path), "{error}");
}
