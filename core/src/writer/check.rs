//! The checks that the writer makes of a value, so that it reads back.

use core::fmt::Display;

use super::Writer;
use crate::ops::Fault;
use crate::{Error, ErrorKind, Result};

/// The way out for a field against its condition.
const CONFORM: &str = "`conform()` or `--conform`";

#[doc(hidden)]
impl Writer<'_> {
    /// Reports a failed check that may rest on a guess. Unless it returns the error, go on as best you can.
    #[cold]
    pub fn doubt(&self, kind: ErrorKind, message: impl Display) -> Result<()> {
        self.doubted.set(true);
        if self.lenient.get() { Ok(()) } else { Err(self.error(kind, message)) }
    }

    /// Gives a failed operation its place, or goes on with zero.
    #[inline(always)]
    pub fn calc<T: Default>(&self, result: Result<T, Fault>) -> Result<T> {
        result.or_else(|fault| self.doubt(fault.kind(), fault).map(|()| T::default()))
    }

    /// Gives a failed operation its place, where there is nothing to go on with.
    #[inline(always)]
    pub fn calc_strictly<T>(&self, result: Result<T, Fault>) -> Result<T> {
        result.map_err(|fault| self.error(fault.kind(), fault))
    }

    /// `assert`
    #[inline(always)]
    pub fn assert(&self, holds: bool, text: &str) -> Result<()> {
        if holds { Ok(()) } else { self.doubt(ErrorKind::Assert, format_args!("`{text}` does not hold")) }
    }

    /// Checks that the expression `text`, whose value is `wanted`, gives the true length or size.
    #[inline(always)]
    pub fn check_length(&self, wanted: i128, found: usize, text: &str) -> Result<()> {
        if wanted == found as i128 {
            return Ok(());
        }
        self.doubt(
            ErrorKind::Inconsistent,
            format_args!("wanted a length of {wanted} (`{text}`), found {found}"),
        )
    }

    /// Checks that a `computed` field is the `same` as its expression.
    #[inline]
    pub fn check_computed(&self, same: bool) -> Result<()> {
        if same {
            return Ok(());
        }
        self.doubt(ErrorKind::Inconsistent, "it differs from what the fields that it is computed from give")
    }

    /// Checks that the condition of a loop `ends` it just where its list does.
    #[inline(always)]
    pub fn check_ending(&self, ends: bool, is_end: bool, text: &str) -> Result<()> {
        if ends == is_end {
            return Ok(());
        }
        let (would, does) = if ends { ("stop", "goes on") } else { ("go on", "ends") };
        self.doubt(ErrorKind::Inconsistent, format_args!("`{text}` would {would} here, but the list {does}"))
    }

    /// Checks that the subject `text` of a match picks the arm `label`.
    #[inline(always)]
    pub fn check_arm(&self, picked: bool, text: &str, label: &str) -> Result<()> {
        if picked {
            return Ok(());
        }
        self.doubt(
            ErrorKind::Inconsistent,
            format_args!("the value is `{label}`, but `{text}` does not pick that arm"),
        )
    }

    /// The branch to take: what the condition says or, while that may rest on a guess, what the value asks for.
    #[inline(always)]
    pub fn steer(&self, condition: bool, asked: Option<bool>) -> bool {
        if self.lenient.get() && asked == Some(!condition) {
            self.doubted.set(true);
            return !condition;
        }
        condition
    }

    /// The error for an absent field in the branch taken because the condition `text` `holds`, or does not.
    #[cold]
    pub fn missing(&self, text: &str, holds: bool) -> Error {
        self.error(
            ErrorKind::Inconsistent,
            format_args!("the field is missing, but `{text}` is {holds}, so it is needed; {CONFORM} adds it"),
        )
    }

    /// The error for a field of the other branch that is present.
    #[cold]
    pub fn unexpected(&self, text: &str, holds: bool) -> Error {
        let message = format_args!(
            "the field is present, but `{text}` is {holds}, so it would not be read; {CONFORM} drops it"
        );
        self.error(ErrorKind::Inconsistent, message)
    }
}
