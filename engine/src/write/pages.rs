//! Writing the items of a list, of which a long one has only a page at a time.

use std::mem::{replace, take};

use sniff_runtime::Result;

use super::Writing;
use crate::Value;
use crate::frame::Frames;

/// Writes an item, which is given with its index.
pub(super) trait WriteItem<'s>:
    for<'p> FnMut(&mut Writing<'s, 'p>, usize, &'p Value) -> Result<()>
{
}

impl<'s, F: for<'p> FnMut(&mut Writing<'s, 'p>, usize, &'p Value) -> Result<()>> WriteItem<'s> for F {}

impl<'s, 'v> Writing<'s, 'v> {
    #[inline]
    pub(super) fn each_item(&mut self, list: &'v Value, mut write: impl WriteItem<'s>) -> Result<()> {
        let Value::List(items) = list else { return self.each_page(list, &mut write) };
        items.iter().enumerate().try_for_each(|(index, item)| write(self, index, item))
    }

    /// The notes in a page do not live as long as the value, so a writing of its own stands in for this one.
    #[inline(never)]
    fn each_page(&mut self, list: &Value, write: &mut dyn WriteItem<'s>) -> Result<()> {
        let (spec, mut first) = (self.frames.spec, 0);
        for page in list.pages() {
            let mut inner = Writing {
                frames: replace(&mut self.frames, Frames::new(spec)),
                current: self.current,
                sites: self.sites,
                notes: self.notes.clone(),
                lates: take(&mut self.lates),
                rooms: take(&mut self.rooms),
            };
            let result = (first..).zip(&*page).try_for_each(|(index, item)| write(&mut inner, index, item));
            self.notes
                .iter_mut()
                .zip(&inner.notes)
                .for_each(|((_, notes), (_, copy))| notes.keep_up_with(copy));
            (self.frames, self.lates, self.rooms) = (inner.frames, inner.lates, inner.rooms);
            result?;
            first += page.len();
        }
        Ok(())
    }
}
