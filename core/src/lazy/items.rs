//! A list that has not been decoded.

use alloc::borrow::Cow;

use super::Part;
use crate::reader::Window;
use crate::{IntoOwned, Reader, Result};

/// A list that runs to the end of its region, as its bytes. Iterating decodes one item at a time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Items<'a, P> {
    bytes: Cow<'a, [u8]>,
    window: Window,
    part: P,
}

impl<'a, P: Part> Items<'a, P> {
    /// Takes what is left of the region.
    #[doc(hidden)]
    pub fn new(part: P, reader: &mut Reader<'a, '_>) -> Result<Self> {
        Ok(Self { window: reader.window(), bytes: reader.bytes(reader.remaining())?, part })
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The items, each with the limits to itself. An error is the last.
    pub fn iter(&self) -> Iter<'_, P> {
        Iter { rest: &self.bytes, window: self.window, index: 0, part: &self.part }
    }
}

impl<P: 'static> IntoOwned for Items<'_, P> {
    type Owned = Items<'static, P>;

    fn into_owned(self) -> Self::Owned {
        Items { bytes: self.bytes.into_owned().into(), window: self.window, part: self.part }
    }
}

impl<P: 'static> IntoOwned for super::At<P> {
    type Owned = Self;

    fn into_owned(self) -> Self {
        self
    }
}

impl<'i, P: Part> IntoIterator for &'i Items<'_, P> {
    type Item = Result<P::Value<'i>>;
    type IntoIter = Iter<'i, P>;

    fn into_iter(self) -> Iter<'i, P> {
        self.iter()
    }
}

/// Decodes the items of an [`Items`].
#[derive(Clone, Debug)]
pub struct Iter<'i, P> {
    rest: &'i [u8],
    window: Window,
    index: usize,
    part: &'i P,
}

impl<'i, P: Part> Iterator for Iter<'i, P> {
    type Item = Result<P::Value<'i>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let bytes = Some(core::mem::take(&mut self.rest)).filter(|bytes| !bytes.is_empty())?;
        let window = self.window;
        let item = window.read(bytes, Some(bytes), |reader| {
            let before = reader.progress(false);
            let item = self.part.read(reader)?;
            reader.progressed(before, false)?;
            (self.rest, self.window) = (&bytes[bytes.len() - reader.remaining()..], reader.window());
            Ok(item)
        });
        self.index += 1;
        Some(item.map_err(|error| self.part.locate(error.inside("[]", &[self.index - 1]))))
    }
}

impl<P: Part> core::iter::FusedIterator for Iter<'_, P> {}
