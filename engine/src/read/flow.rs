//! Reading loops and matches.

use std::mem::take;

use sniff_runtime::__private::{Number, Quoted, ops};
use sniff_runtime::{Reader, Result};
use sniff_spec::ir::{Form, List, Loop, LoopKind, Match, Part, Patterns, StatementId};

use super::pager::{Pager, Sequence};
use super::{Reading, notes_of};
use crate::eval::{Engine, pick};
use crate::fingerprint;
use crate::{Kind, Value};

impl<'s> Reading<'s> {
    #[inline(never)]
    pub(super) fn repeat(&mut self, r: &mut Reader, id: StatementId, repeat: &'s Loop) -> Result<()> {
        self.open(r, id, Kind::Loop(repeat));
        let (mut first, mut count) = (0, None);
        if let LoopKind::Count { count: amount, start, .. } = &repeat.kind {
            first = self.number(r, start)?;
            let iterations = self.number(r, &amount.value)?;
            count = Some(r.length(iterations)?);
        }
        let room = count.filter(|_| repeat.list.is_some_and(|list| list.part != Part::Beside));
        let mut pager =
            self.pager(r, Sequence::Loop(id, first), room, repeat.iteration_size.least_usize())?;
        if let Some(List { part: Part::Update, slot, .. }) = repeat.list {
            pager.earlier = take(self.slot(slot));
        }
        self.frames.iterations.push((id, 0));
        let (mut iterations, mut ended) = (0, false);
        while !ended && self.goes_on(r, &repeat.kind, count.is_some_and(|count| iterations < count))? {
            self.before_item(r, &mut pager, iterations)?;
            ended = self.iteration(r, id, repeat, first, iterations, &mut pager).map_err(|error| {
                self.frames.blame(error, &repeat.iteration_path, self.frames.top.record[id].span)
            })?;
            iterations += 1;
        }
        let items = self.end_items(r, pager, iterations)?;
        self.frames.iterations.pop();
        self.seed(repeat.iterations, iterations as i128);
        if iterations > 0 {
            self.took(id, 0);
        }
        if let Some(List { part: Part::Make | Part::Update, slot, .. }) = repeat.list {
            *self.slot(slot) = items;
        }
        if let Some(list) = repeat.items.filter(|list| list.is_last)
            && let Some(notes) = notes_of(&mut self.notes, list)
        {
            let (spec, slots) = (self.frames.spec, &self.slots[self.shape..]);
            notes.end_list(list.site, iterations, &mut |index, print| {
                if let Some(list) = repeat.list {
                    fingerprint::item(spec, list.item, &slots[list.slot].item(index), print);
                }
            });
        }
        self.close(r, &Value::Absent);
        Ok(())
    }

    #[inline]
    fn goes_on(&mut self, r: &mut Reader, kind: &LoopKind, below_count: bool) -> Result<bool> {
        match kind {
            LoopKind::Count { .. } => Ok(below_count),
            LoopKind::ToEnd => Ok(r.remaining() > 0),
            LoopKind::Until(_) => Ok(true),
            LoopKind::While(condition) => self.test(r, &condition.test),
        }
    }

    /// Makes one iteration, and says whether `until` ends the loop there.
    #[inline]
    pub(super) fn iteration(
        &mut self,
        r: &mut Reader,
        id: StatementId,
        repeat: &'s Loop,
        first: i128,
        index: usize,
        pager: &mut Pager,
    ) -> Result<bool> {
        self.frames.set_iteration(index);
        let site = self.site(id);
        if let Some(tracer) = &mut self.tracer {
            let path = &repeat.iteration_path;
            tracer.open(r, site, Kind::Iteration(index), &path.pattern, self.frames.indexes(path));
        }
        if let LoopKind::Count { counter, .. } = repeat.kind {
            self.frames.offer(counter, &Value::int(r.calc(ops::add(first, index as i128))?));
        }
        self.in_item(repeat.items, index, |this| {
            this.paced(r, repeat.progress, |this, r| this.item(r, repeat, index, pager))
        })?;
        let ends = match &repeat.kind {
            LoopKind::Until(condition) => self.test(r, &condition.test)?,
            _ => false,
        };
        self.close(r, &Value::Absent);
        Ok(ends)
    }

    /// Runs the statements of an iteration, with its item as the current shape.
    #[inline]
    fn item(&mut self, r: &mut Reader, repeat: &'s Loop, index: usize, pager: &mut Pager) -> Result<()> {
        let body = |this: &mut Self, r: &mut Reader| {
            this.act(r, &repeat.each_before)?;
            this.block(r, &repeat.body)?;
            this.act(r, &repeat.each_after)
        };
        let Some(list) = repeat.list.filter(|list| list.part != Part::Beside) else { return body(self, r) };
        let (start, is_struct) = (self.slots.len(), self.frames.spec[list.item].form == Form::Struct);
        if index < pager.earlier.count() {
            let mut item = self.earlier_item(r, pager, index)?;
            let slots = if is_struct { item.slots_mut() } else { std::slice::from_mut(&mut item) };
            self.slots.extend(slots.iter_mut().map(take));
            self.fill(r, list.item, start, body)?;
            slots.swap_with_slice(&mut self.slots[start..]);
            self.slots.truncate(start);
            return self.add_item(r, pager, item);
        }
        let item = if is_struct {
            Value::Struct(self.make(r, list.item, body)?)
        } else {
            self.slots.push(Value::Absent);
            self.fill(r, list.item, start, body)?;
            self.slots.pop().unwrap_or_default()
        };
        self.add_item(r, pager, item)
    }

    #[inline(never)]
    pub(super) fn choose(&mut self, r: &mut Reader, id: StatementId, choice: &'s Match) -> Result<()> {
        let subject = self.eval(r, &choice.subject)?;
        let picked = pick(&choice.arms, &subject);
        if self.coverage.is_some() && picked.is_none_or(|arm| choice.arms[arm].patterns == Patterns::Else) {
            let site = self.site(id);
            self.coverage.iter_mut().for_each(|coverage| coverage.unknown_tag(site, spell_tag(&subject)));
        }
        let Some(place) = picked else { return Err(r.no_arm(&choice.text, spell_tag(&subject))) };
        if let Some(literal) = self.frames.top.record.guard(&choice.arms[place]) {
            r.guard(&choice.text, spell_tag(&subject), literal)?;
        }
        self.arm(r, id, choice, place)
    }

    #[inline]
    pub(super) fn arm(
        &mut self,
        r: &mut Reader,
        id: StatementId,
        choice: &'s Match,
        place: usize,
    ) -> Result<()> {
        let (arm, variant) = (&choice.arms[place], &self.frames.spec[choice.union].variants[place]);
        self.open(r, id, Kind::Match(choice, variant));
        let slots = self.make(r, variant.shape, |this, r| {
            if let Some(tag) = choice.tag.as_ref().filter(|_| variant.holds_tag) {
                *this.slot(0) = this.eval(r, &tag.value)?;
            }
            this.block(r, &arm.body)
        })?;
        self.took(id, place);
        *self.slot(choice.slot) = Value::Variant(place as u32, slots);
        self.close(r, &Value::Absent);
        Ok(())
    }
}

fn spell_tag(subject: &Value) -> String {
    match subject {
        Value::Bytes(_) | Value::Text(_) => Quoted(subject.as_bytes()).to_string(),
        Value::Huge(_) => (subject.as_int() as u128).to_string(),
        _ => Number(subject.as_int()).to_string(),
    }
}
