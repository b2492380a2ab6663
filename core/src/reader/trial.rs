//! Reading that can fail and go on: `try` and `if readable()`.

use alloc::format;
use alloc::vec::{IntoIter, Vec};

use super::{Reader, bits};
use crate::budget::STEP_COST;
use crate::table::TablesMark;
use crate::{Error, ErrorKind, Result};

/// One run of such a statement.
#[must_use]
pub struct Trial<'b> {
    start: Start<'b>,
    /// The arm that is read next.
    arm: usize,
    /// The arm that the writer took, if its output is being checked.
    written: Option<usize>,
    /// The arm that got furthest before it failed: how far, its place and its error.
    furthest: Option<(u64, usize, Error)>,
}

/// What an arm that fails must leave as it was. The budget is not among it, so backtracking is bounded.
struct Start<'b> {
    rest: &'b [u8],
    end: usize,
    open: bool,
    bits: bits::Cursor,
    levels: usize,
    extents: usize,
    open_ats: usize,
    placed: u64,
    views: usize,
    viewed: usize,
    spare_bits: bits::Spare,
    tables: TablesMark,
    /// How many pieces and marks there are.
    rare: (usize, usize),
}

/// The arms that the writer took and the reader has not come to.
pub(super) type WrittenArms = Option<IntoIter<usize>>;

impl Trial<'_> {
    /// The place of the arm that got furthest, once one has failed.
    pub fn furthest_arm(&self) -> Option<usize> {
        self.furthest.as_ref().map(|(_, arm, _)| *arm)
    }

    /// The error when no arm reads.
    #[cold]
    pub fn failure(self) -> Error {
        self.furthest.map_or_else(|| Error::new(ErrorKind::NoArm, 0, "no arm reads"), |(.., error)| error)
    }
}

#[doc(hidden)]
impl<'b> Reader<'_, 'b> {
    /// Makes this a check of the writer's output, in which each trial must end in the arm that the writer took.
    pub fn expect_arms(&mut self, arms: Vec<usize>) {
        self.state.written_arms = Some(arms.into_iter());
    }

    /// Starts a trial. Call `attempt` for each arm, until one reads.
    #[inline]
    pub fn begin_trial(&mut self) -> Trial<'b> {
        let state = &mut *self.state;
        let start = Start {
            rest: self.rest,
            end: self.end,
            open: self.open,
            bits: self.bits,
            levels: state.nesting.levels,
            extents: state.extents.len(),
            open_ats: state.outer_spare_bits.len(),
            placed: state.placed,
            views: state.views,
            viewed: state.viewed.len(),
            spare_bits: state.spare_bits,
            tables: state.tables.mark(),
            rare: state.rare.as_ref().map_or((0, 0), |rare| (rare.pieces.len(), rare.marks.met.len())),
        };
        let written = state.written_arms.as_mut().filter(|_| state.views == 0).and_then(Iterator::next);
        Trial { start, arm: 0, written, furthest: None }
    }

    /// Reads the next arm. If it does not read, the reader is as it was before.
    #[inline]
    pub fn attempt<T>(
        &mut self,
        trial: &mut Trial<'b>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        // The writer has not been through the trials inside an arm that it did not take.
        let is_other = trial.written.is_some_and(|written| written != trial.arm);
        let set_aside = self.state.written_arms.take_if(|_| is_other);
        let result = read(self);
        if is_other {
            self.state.written_arms = set_aside;
        }
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) => self.take_back(trial, error).map(|()| None),
        }
    }

    /// Ends a trial whose arm has read. With no `label`, that is the arm which a tag picks.
    #[inline]
    pub fn end_trial(&self, trial: &Trial<'b>, label: Option<&str>) -> Result<()> {
        if trial.written.is_none_or(|written| written == trial.arm) {
            return Ok(());
        }
        let at = self.base.wrapping_add((trial.start.end - trial.start.rest.len()) as u64);
        let arm = label.map_or("the arm of their tag".into(), |label| format!("`{label}`"));
        let message = format_args!("these bytes would be read as {arm}, which the value does not hold");
        Err(self.error_at(at, ErrorKind::Inconsistent, message))
    }

    #[cold]
    fn take_back(&mut self, trial: &mut Trial<'b>, error: Error) -> Result<()> {
        if matches!(error.kind(), ErrorKind::Limit | ErrorKind::Io) || trial.written == Some(trial.arm) {
            return Err(error);
        }
        let (start, state) = (&trial.start, &mut *self.state);
        let walked = start.rest.len().saturating_sub(self.rest.len());
        let is_in_place = self.end == start.end;
        (self.rest, self.end, self.open, self.bits) = (start.rest, start.end, start.open, start.bits);
        (state.nesting.levels, state.placed, state.views) = (start.levels, start.placed, start.views);
        state.extents.truncate(start.extents);
        state.viewed.truncate(start.viewed);
        state.spare_bits = start.spare_bits;
        state.outer_spare_bits.truncate(start.open_ats);
        state.tables.rewind(&start.tables);
        if let Some(rare) = &mut state.rare {
            rare.pieces.truncate(start.rare.0);
            rare.marks.met.truncate(start.rare.1);
        }

        let reached = match (error.kind(), error.packed_at()) {
            (ErrorKind::Incomplete { .. }, _) => u64::MAX,
            (_, Some(packed_at)) if self.packed_at.is_none() => packed_at.saturating_add(1),
            _ => error.offset(),
        };
        // An arm that fails inside a region of its own has walked no further than its error.
        let inside = usize::try_from(error.offset().saturating_sub(self.position())).unwrap_or(usize::MAX);
        self.charge(8 * STEP_COST + if is_in_place { walked } else { inside.min(self.rest.len()) })?;
        if trial.furthest.as_ref().is_none_or(|(furthest, ..)| reached > *furthest) {
            trial.furthest = Some((reached, trial.arm, error));
        }
        trial.arm += 1;
        Ok(())
    }
}
