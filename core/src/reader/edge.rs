//! Making errors from a copy of where a reader stands.
//!
//! If a function that is not inlined got the reader's address, even on a path never taken, the compiler would have
//! to keep the cursor in memory rather than in registers. That costs a loop of small records a tenth of its time.

use alloc::string::String;
use core::fmt::{Display, Write};

use super::Reader;
use crate::error::Quoted;
use crate::fixed::Part;
use crate::{Error, ErrorKind};

/// What an error needs to know of a reader.
#[derive(Clone, Copy)]
pub struct Edge {
    /// The offset where the region ends, and how many bytes lie before that.
    end: u64,
    left: usize,
    open: bool,
    packed_at: Option<u64>,
}

impl Reader<'_, '_> {
    #[inline(always)]
    pub(crate) fn edge(&self) -> Edge {
        let Self { open, packed_at, .. } = *self;
        Edge { end: self.base.wrapping_add(self.end as u64), left: self.rest.len(), open, packed_at }
    }
}

impl Edge {
    #[cold]
    #[inline(never)]
    pub(super) fn error(self, kind: ErrorKind, message: impl Display) -> Error {
        self.error_at(self.end.wrapping_sub(self.left as u64), kind, message)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn error_at(self, at: u64, kind: ErrorKind, message: impl Display) -> Error {
        Error::new(kind, at, message).packed(self.packed_at)
    }

    #[cold]
    #[inline(never)]
    pub(super) fn mismatch(self, at: u64, wanted: impl Display, found: impl Display) -> Error {
        self.error_at(at, ErrorKind::Invalid, format_args!("wanted {wanted}, found {found}"))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn no_arm(self, text: &str, found: impl Display) -> Error {
        self.error(ErrorKind::NoArm, format_args!("`{text}` is {found}, which no arm matches"))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn not_utf8(self, at: u64, raw: &[u8]) -> Error {
        let good = raw.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
        self.mismatch(at, "UTF-8", format_args!("{} after {good} good bytes", Quoted(&raw[good..])))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn trailing(self, rest: &[u8]) -> Error {
        let (left, s, bytes) = (self.left, if self.left == 1 { "" } else { "s" }, Quoted(rest));
        self.error(ErrorKind::Trailing, format_args!("wanted the end, found {left} more byte{s}: {bytes}"))
    }

    /// The error for wanting more bytes than are left.
    #[cold]
    #[inline(never)]
    pub(crate) fn short(self, wanted: usize) -> Error {
        let (left, s) = (self.left, if wanted == 1 { "" } else { "s" });
        if self.open {
            let needed = wanted.saturating_sub(left) as u64;
            let message = format_args!("wanted {wanted} byte{s}, found {left}; {needed} more needed");
            self.error(ErrorKind::Incomplete { needed }, message)
        } else {
            self.error(
                ErrorKind::Overrun,
                format_args!("wanted {wanted} byte{s}, but the region has {left} left"),
            )
        }
    }

    /// Skips all the whole items of this size that are left, and returns how many.
    pub(crate) fn skip_whole(&mut self, size: usize) -> usize {
        let count = self.left / size.max(1);
        self.left -= count * size;
        count
    }

    /// The error that reading the fields of a run one by one would give.
    #[cold]
    #[inline(never)]
    pub(super) fn cut_run(mut self, parts: &[Part]) -> Error {
        for &(name, sizes) in parts {
            let mut size = sizes.iter().product();
            if let Some(left) = self.left.checked_sub(size) {
                self.left = left;
                continue;
            }
            let mut path = String::from(name);
            for length in &sizes[..sizes.len() - 1] {
                size /= length;
                let _ = write!(path, "[{}]", self.skip_whole(size));
            }
            return self.short(size).inside(&path, &[]);
        }
        self.short(self.left + 1)
    }
}
