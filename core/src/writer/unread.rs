//! Writing `unread` and `pool`.
//!
//! Placed regions may lie in one, so its bytes are a guess like a late value: first its own, and then what the
//! layout has put there. A checksum over them thus comes out right.

use alloc::vec::Vec;

use super::Writer;
use crate::layout::Note;
use crate::place::Unread;
use crate::{ErrorKind, Result, ops};

/// What the layout of an attempt put in each `unread`, by its number, if that is not just its own bytes.
#[derive(Default)]
pub(super) struct Fillings {
    earlier: Vec<Option<Vec<u8>>>,
    found: Vec<Option<Vec<u8>>>,
    pub(super) count: usize,
    /// The runs of `unread[..]` that do not end where their region must, each with whether that has had another size.
    misfits: Vec<(usize, bool)>,
    /// Those that are made to end there, in order.
    fitted: Vec<usize>,
    /// The size of each one's region in the first attempt.
    first_sizes: Vec<Option<u64>>,
}

impl Fillings {
    /// Gets ready for the next attempt, and says whether that will differ although the guesses are `settled`.
    pub(super) fn restart(&mut self, settled: bool) -> bool {
        let fits_more = settled && !self.misfits.is_empty();
        if fits_more {
            // A size that has changed may rest on the others, so those go first.
            let has_changed = self.misfits.iter().all(|misfit| misfit.1);
            self.fitted
                .extend(self.misfits.iter().filter(|misfit| misfit.1 == has_changed).map(|misfit| misfit.0));
            self.fitted.sort_unstable();
        }
        self.misfits.clear();
        (self.earlier, self.count) = (core::mem::take(&mut self.found), 0);
        fits_more
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// `unread[count]`, or `unread[..]`. The bytes from before keep their distance from the end.
    pub fn unread(&mut self, count: Option<i128>, saved: Option<Note<'_>>) -> Result<()> {
        self.hollow(count, false, saved)
    }

    /// A `pool`, inside the region that gives its size.
    pub fn pool(&mut self, saved: Option<Note<'_>>) -> Result<()> {
        self.hollow(None, true, saved)
    }

    fn hollow(&mut self, count: Option<i128>, is_pool: bool, saved: Option<Note<'_>>) -> Result<()> {
        let (kept, start) = (saved.map_or(&[][..], |note| note.bytes()), self.out.len());
        if let Some(count @ ..0) = count {
            let excess = count.unsigned_abs();
            return self
                .doubt(ErrorKind::Inconsistent, format_args!("it is too long for its room, by {excess}"));
        }
        // What runs to the end would swallow the filling, so the region's size must follow instead.
        if count > Some(0) && self.has_followers() && self.seal.is_some() {
            self.fillings.count += 1;
            return self
                .doubt(ErrorKind::Inconsistent, "it is too short for its room, and would swallow the rest");
        }
        let number = self.fillings.count;
        self.fillings.count += 1;
        // A region's size may be a guess that would follow its content. Then nothing must be cut to fit it.
        let is_sure =
            self.guesses.get_mut().slots.is_empty() || self.fillings.fitted.binary_search(&number).is_ok();
        let room = self.room_left();
        let wanted = count.or(room.filter(|_| is_sure));
        let stretches = wanted.is_none();
        let size = wanted.map_or(Ok(kept.len()), |count| self.calc(ops::length(count)))?;
        let zeros = size.saturating_sub(kept.len());
        if self.make_up(zeros)? {
            self.out.repeat(0, zeros);
        }
        self.put(&kept[kept.len().saturating_sub(size)..]);

        let filling = self.fillings.earlier.get_mut(number).and_then(Option::take);
        let own = filling.filter(|filling| stretches || filling.len() == size).map(|filling| {
            let own = self.out.vec().split_off(start);
            self.put(&filling);
            own
        });
        let was = saved.and_then(|note| Some(note.size(0)?..note.size(0)?.checked_add(kept.len())?));
        let (range, is_rest, region) = (start..self.out.len(), count.is_none(), self.bounds.start);
        if let Some(room) = room.filter(|_| stretches) {
            let (sizes, size) =
                (&mut self.fillings.first_sizes, self.bounds.end().map(|end| end.wrapping_sub(region)));
            sizes.resize(sizes.len().max(number + 1), None);
            sizes[number] = sizes[number].or(size);
            self.fillings
                .misfits
                .extend((room != range.len() as i128).then_some((number, sizes[number] != size)));
        }
        // Regions can go into an empty one only if it is a pool, has held some, or ends the space.
        let may_fill = is_pool || was.is_some() || own.is_some() || self.current_piece.is_none();
        // Only placing a region looks at these, and that spoils a buffer.
        if (stretches && may_fill || !range.is_empty()) && !self.out.is_buffer() {
            self.unread.push(Unread { range, number, was, own, is_rest, is_pool, stretches, region });
        }
        if is_rest { self.seal() } else { Ok(()) }
    }

    /// Takes out the runs from the `first` on, and counts their ranges from this index of the output.
    #[inline]
    pub(super) fn take_unread(&mut self, first: usize, start: usize) -> Vec<Unread> {
        if first == self.unread.len() {
            return Vec::new();
        }
        let mut taken: Vec<_> = self.unread.drain(first..).collect();
        taken.iter_mut().for_each(|part| part.range = part.range.start - start..part.range.end - start);
        taken
    }

    /// Compares what was `written` for one with what the layout has put there.
    pub(super) fn check_filling(&mut self, unread: &Unread, written: &[u8], found: &[u8]) {
        if unread.own.is_some() || found != written {
            self.guesses.get_mut().wrong |= found != written;
            let all = &mut self.fillings.found;
            all.resize(all.len().max(unread.number + 1), None);
            all[unread.number] = Some(found.to_vec());
        }
    }
}
