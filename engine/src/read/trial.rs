//! Reading that can fail and go on: `try` and `if readable()`.

use sniff_runtime::__private::Trial;
use sniff_runtime::{Reader, Result};
use sniff_spec::ir::{Form, If, Match, ShapeId, StatementId, Type};

use super::Reading;
use crate::eval::{Engine, pick};
use crate::misses::Miss;
use crate::{Kind, Value};

impl<'s> Reading<'s> {
    #[inline(never)]
    pub(super) fn alternatives(&mut self, r: &mut Reader, id: StatementId, choice: &'s Match) -> Result<()> {
        let (mut trial, mut misses) = (r.begin_trial(), Vec::<Miss>::new());
        let (variants, last) = (&self.frames.spec[choice.union].variants, choice.arms.len() - 1);
        // None stands for whichever arm the subject picks.
        let first = if choice.falls_back { last } else { 0 };
        for place in choice.falls_back.then_some(None).into_iter().chain((first..=last).map(Some)) {
            let label = place.map(|place| &*variants[place].label);
            let named = match place {
                Some(place) => place,
                None => pick(&choice.arms, &self.eval(r, &choice.subject)?).unwrap_or(last),
            };
            let read = |this: &mut Self, r: &mut Reader| match place {
                Some(place) => this.arm(r, id, choice, place),
                None => this.choose(r, id, choice),
            };
            let Some(miss) = self.attempt(r, &mut trial, id, &variants[named].label, read)? else {
                let is_unread = choice.falls_back || self.is_only_bytes(variants[named].shape);
                if let Some(arm) = trial.furthest_arm().filter(|_| is_unread) {
                    self.missed(id, misses.swap_remove(arm));
                }
                return r.end_trial(&trial, label);
            };
            misses.push(miss);
        }
        self.frames.resume_blame(trial.furthest_arm().and_then(|arm| misses[arm].span));
        Err(trial.failure())
    }

    #[inline(never)]
    pub(super) fn if_readable(&mut self, r: &mut Reader, id: StatementId, branch: &'s If) -> Result<()> {
        let (mut trial, record) = (r.begin_trial(), self.frames.top.record);
        let shape = self.shape..self.slots.len();
        let slots = self.slots[shape.clone()].to_vec();
        let name = record.first_name(self.frames.spec, &branch.then).unwrap_or_default();
        let miss = self.attempt(r, &mut trial, id, name, |this, r| this.block(r, &branch.then))?;
        self.took(id, usize::from(miss.is_some()));
        let Some(miss) = miss else { return r.end_trial(&trial, Some(name)) };
        self.slots.splice(shape, slots);
        self.missed(id, miss);
        Ok(())
    }

    /// Reads one arm. If it does not read, all is as it was, and the trace says why.
    fn attempt<'a, 'b>(
        &mut self,
        r: &mut Reader<'a, 'b>,
        trial: &mut Trial<'b>,
        id: StatementId,
        name: &'s str,
        read: impl FnOnce(&mut Self, &mut Reader) -> Result<()>,
    ) -> Result<Option<Miss>> {
        self.frames.looks += 1;
        let (frames, notes) = (self.frames.mark(), self.notes.last().map(|(_, notes)| notes.mark()));
        let (slots, shape, structs, compact) = (self.slots.len(), self.shape, self.notes.len(), self.compact);
        let traced = self.tracer.as_ref().map(|tracer| tracer.mark());
        let counted = self.coverage.as_ref().map(|coverage| (coverage.bytes, coverage.opaque.clone()));
        let (mut reason, mut needs_rust) = (String::new(), None);
        let outcome = r.attempt(trial, |r| match read(self, r) {
            // What only the user's code can read is no mismatch.
            Err(error) if self.frames.needs_rust() => {
                needs_rust = Some(error);
                Ok(())
            }
            result => result.inspect_err(|error| reason = error.to_string()),
        });
        if !matches!(outcome, Ok(None)) {
            self.frames.keep(frames);
            return outcome.and_then(|_| needs_rust.map_or(Ok(None), Err));
        }
        let span = self.frames.rewind(frames);
        self.slots.truncate(slots);
        self.notes.truncate(structs);
        (self.shape, self.compact) = (shape, compact);
        self.notes.last_mut().zip(notes).into_iter().for_each(|((_, notes), mark)| notes.rewind(&mark));
        self.tracer.as_mut().zip(traced).into_iter().for_each(|(tracer, mark)| tracer.rewind(mark));
        if let Some((coverage, counted)) = self.coverage.as_mut().zip(counted) {
            (coverage.bytes, coverage.opaque) = counted;
        }
        if self.is_traced() {
            self.open(r, id, Kind::Missed(name));
            self.close(r, &Value::Text(reason[..].into()));
        }
        Ok(Some(Miss { name: name.to_owned(), reason, span, count: 1 }))
    }

    fn is_only_bytes(&self, shape: ShapeId) -> bool {
        let shape = &self.frames.spec[shape];
        shape.form != Form::Unit && shape.slots.iter().all(|slot| slot.ty == Type::Bytes(None))
    }

    fn missed(&mut self, id: StatementId, miss: Miss) {
        let site = self.site(id);
        self.misses.note(site, miss);
    }
}
