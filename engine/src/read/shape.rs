//! The shapes that are being filled, and their notes.

use std::rc::Rc;

use sniff_runtime::__private::{NoteSink, Notes};
use sniff_runtime::{Reader, Result};
use sniff_spec::ir::{ItemNotes, Note, ShapeId};

use super::{ALLOCATION, Reading};
use crate::Value;

impl Reading<'_> {
    /// The slots that `fill` gives a fresh shape.
    #[inline]
    pub(super) fn make(
        &mut self,
        r: &mut Reader,
        id: ShapeId,
        fill: impl FnOnce(&mut Self, &mut Reader) -> Result<()>,
    ) -> Result<Rc<[Value]>> {
        let (shape, start) = (&self.frames.spec[id], self.slots.len());
        // Even a shape with no slots is charged: records that each hold two of the next take no bytes.
        self.charge(r, ALLOCATION + shape.slots.len() * size_of::<Value>())?;
        self.slots.resize_with(start + shape.slots.len(), Value::default);
        if shape.layout {
            self.slots.push(Value::Layout(None));
        }
        self.fill(r, id, start, fill)?;
        Ok(if self.slots.len() == start {
            self.no_slots.clone()
        } else {
            self.slots.drain(start..).collect()
        })
    }

    /// Runs `fill` with the slots from `start` on as the current shape.
    #[inline]
    pub(super) fn fill(
        &mut self,
        r: &mut Reader,
        id: ShapeId,
        start: usize,
        fill: impl FnOnce(&mut Self, &mut Reader) -> Result<()>,
    ) -> Result<()> {
        let (outer, has_layout) = (std::mem::replace(&mut self.shape, start), self.frames.spec[id].layout);
        if has_layout {
            self.begin_notes(id);
        }
        fill(self, r)?;
        if has_layout {
            self.end_notes();
        }
        self.shape = outer;
        Ok(())
    }

    // These two are apart so that their room on the stack is not taken at each level of a recursion.
    #[inline(never)]
    fn begin_notes(&mut self, id: ShapeId) {
        self.notes.push((id, Notes::new(self.frames.spec[id].sites.signature)));
    }

    #[inline(never)]
    fn end_notes(&mut self) {
        if let (Some((_, notes)), Some(Value::Layout(layout))) = (self.notes.pop(), self.slots.last_mut())
            && !notes.is_empty()
        {
            notes.add_to(layout.get_or_insert_default());
        }
    }

    #[inline]
    pub(super) fn slot(&mut self, place: usize) -> &mut Value {
        &mut self.slots[self.shape + place]
    }

    pub(super) fn sink(&mut self, note: impl Into<Option<Note>>) -> NoteSink<'_> {
        let note = note.into();
        match note.and_then(|note| self.notes.iter_mut().rfind(|(id, _)| *id == note.shape).zip(Some(note))) {
            Some(((_, notes), note)) => notes.next(note.site),
            None => {
                self.unkept = Notes::default();
                self.unkept.next(0)
            }
        }
    }

    /// Runs `read` for the item at `index` of a list, whose notes are then that item's.
    #[inline]
    pub(super) fn in_item<T>(
        &mut self,
        list: Option<ItemNotes>,
        index: usize,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = list.and_then(|list| Some(notes_of(&mut self.notes, list)?.enter_item()));
        let item = read(self)?;
        if let Some((list, outer)) = list.zip(outer)
            && let Some(notes) = notes_of(&mut self.notes, list)
        {
            notes.leave_item(outer, list.site, index);
        }
        Ok(item)
    }
}

/// The notes of the struct around a list.
pub(super) fn notes_of(all: &mut [(ShapeId, Notes)], list: ItemNotes) -> Option<&mut Notes> {
    all.iter_mut().rfind(|(id, _)| *id == list.shape).map(|(_, notes)| notes)
}
