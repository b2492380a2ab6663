//! Followers: stored integers that the writer changes where a length or an offset that rests on them must change.
//!
//! An attempt writes each as it stands. An amount that comes out otherwise asks for the difference, and the next attempt has it.

use alloc::vec::Vec;

use super::late::Handle;
use super::{Late, Writer};
use crate::int::IntFormat;
use crate::layout::Note;

/// Two amounts that want different values of one field would take turns for ever.
const MOST_CHANGES: u8 = 8;

/// The followers, in the order in which each attempt meets them.
#[derive(Default)]
pub(super) struct Followers {
    all: Vec<Follower>,
    met: usize,
}

struct Follower {
    format: IntFormat,
    /// What this attempt has written, and what the next one will.
    value: i128,
    next: i128,
    changes: u8,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// It is a length, or an offset that no `at` has used yet.
    Length,
    Undecided,
    /// The user has put its region there.
    Given,
    /// The layout chooses it, and tells that through this attempt's slot.
    Free(Option<usize>),
}

/// A number that changes by `scale` when a follower does by one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tie {
    follower: u32,
    scale: i32,
}

#[doc(hidden)]
impl Writer<'_> {
    /// The value to write for a follower of which the value says `given`.
    pub fn follow(&mut self, format: IntFormat, given: i128, is_offset: bool) -> Late {
        self.start_guessing();
        let Followers { all, met } = &mut self.followers;
        if *met == all.len() {
            let place = if is_offset { Place::Undecided } else { Place::Length };
            all.push(Follower { format, value: given, next: given, changes: 0, place });
        }
        // A wrong guess may have led the last attempt through other fields.
        let own = &mut all[*met];
        if own.changes == 0 {
            (own.format, own.value, own.next) = (format, given, given);
        }
        *met += 1;
        let follower = u32::try_from(*met - 1).ok().filter(|_| format.fits(own.value));
        follower
            .map_or(Late::known(given), |follower| Late(Handle::Tied(own.value, Tie { follower, scale: 1 })))
    }

    /// `value`, which changes by `scale` when `source` does by one.
    pub fn tied(&self, value: i128, source: Late, scale: i32) -> Late {
        let Handle::Tied(_, tie) = source.0 else { return Late::known(value) };
        tie.scale
            .checked_mul(scale)
            .map_or(Late::known(value), |scale| Late(Handle::Tied(value, Tie { scale, ..tie })))
    }

    /// Whether the value has any.
    pub(super) fn has_followers(&self) -> bool {
        self.followers.met > 0
    }

    /// Has the next attempt make a number greater by `change / scale`. False if that cannot be.
    pub(super) fn ask(&mut self, tie: Tie, change: i128, scale: i128) -> bool {
        let (own, scale) =
            (&mut self.followers.all[tie.follower as usize], scale.saturating_mul(tie.scale.into()));
        let may_change = own.place == Place::Length && own.changes < MOST_CHANGES && self.strict.is_none();
        let next = change.checked_div(scale).and_then(|change| own.value.checked_add(change));
        let Some(next) = next.filter(|&next| may_change && own.format.fits(next) && change % scale == 0)
        else {
            return false;
        };
        if own.next == own.value {
            own.next = next;
        }
        self.guesses.get_mut().wrong = true;
        true
    }

    /// For an `at` whose `offset` changes by `scale` with a number: the late value, scale and base that it may move by.
    pub(super) fn free_offset(
        &mut self,
        tie: Tie,
        offset: i128,
        scale: i128,
        saved: Option<Note<'_>>,
    ) -> Option<(Late, i128, i128)> {
        let Follower { format, value, mut place, .. } = self.followers.all[tie.follower as usize];
        if place == Place::Undecided {
            place =
                if saved.and_then(Note::number) == Some(offset) { Place::Free(None) } else { Place::Given };
        }
        if place == Place::Free(None) {
            let slot = self.new_slot(format, None);
            self.guesses.get_mut().slots[slot].value = value;
            place = Place::Free(Some(slot));
        }
        self.followers.all[tie.follower as usize].place = place;
        let (Place::Free(Some(slot)), scale) = (place, scale.checked_mul(tie.scale.into())?) else {
            return None;
        };
        Some((Late(Handle::Slot(slot)), scale, offset.checked_sub(value.checked_mul(scale)?)?))
    }

    /// Gives the followers their values for the next attempt.
    pub(super) fn restart_followers(&mut self) {
        self.followers.met = 0;
        // A change that a blind guess has asked for might never be taken back.
        if self.attempt == 0 && self.guesses.get_mut().has_unseeded_looks() {
            return self.followers.all.clear();
        }
        for own in &mut self.followers.all {
            if let Place::Free(slot) = &mut own.place {
                own.next = slot.take().map_or(own.next, |slot| self.guesses.get_mut().slots[slot].value);
            }
            own.changes = own.changes.saturating_add((own.next != own.value).into());
            own.value = own.next;
        }
    }
}
