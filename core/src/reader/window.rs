//! Reading bytes from the middle of a file.

use super::{Reader, State};
use crate::{Limits, Result};

/// Where some bytes lie in their file.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Window {
    pub(crate) offset: u64,
    /// Whether they are all of a region, so that more input would not help.
    pub(crate) is_whole: bool,
    pub(crate) limits: Limits,
}

impl Window {
    /// Lets `read` read them. Values borrow from the `lender`, which is `bytes` again, or else own their bytes.
    #[inline]
    pub(crate) fn read<'a, T>(
        self,
        bytes: &[u8],
        lender: Option<&'a [u8]>,
        read: impl FnOnce(&mut Reader<'a, '_>) -> Result<T>,
    ) -> Result<T> {
        let mut state = State::new(self.limits, bytes.len());
        read(&mut Reader {
            base: self.offset,
            open: !self.is_whole,
            ..Reader::over(bytes, lender, None, &mut state)
        })
    }
}

impl Reader<'_, '_> {
    /// The window of what is left of the region.
    #[inline]
    pub(crate) fn window(&self) -> Window {
        Window { offset: self.position(), is_whole: !self.open, limits: self.state.limits }
    }
}
