//! Refusing an edit to what the writer skips, which shows only when the output is read.

use alloc::string::String;

use crate::{Error, ErrorKind, Layout, Result};

/// The error for a skipped part whose `path`, which may start with a dot, reads back as something else.
#[cold]
pub fn unwritten(path: &str) -> Error {
    let message = "the file would hold something else for this instance, whose bytes or place other fields decide: \
                   edit those fields to match, or leave the instance out";
    Error::new(ErrorKind::Inconsistent, 0, message).inside(path.trim_start_matches('.'), &[])
}

/// Puts a step before the path of a difference.
#[inline]
pub fn under(step: impl core::fmt::Display, compared: Result<(), String>) -> Result<(), String> {
    compared.map_err(|rest| alloc::format!("{step}{rest}"))
}

/// Checks that the bytes of the file which only skipped parts read are still read by them.
pub fn check_still_viewed(given: Option<&Layout>, back: Option<&Layout>) -> Result<()> {
    let viewed = |layout: Option<&Layout>| layout?.gaps_note(1)?.number();
    let lost = viewed(given).unwrap_or(0).saturating_sub(viewed(back).unwrap_or(0));
    if lost <= 0 {
        return Ok(());
    }
    let message = format_args!(
        "{lost} bytes would stay in the file with nothing to point at them. Their instance depends on a later part of \
         the file, so sniff can neither write nor remove it: keep its entry"
    );
    Err(Error::new(ErrorKind::Inconsistent, 0, message))
}
