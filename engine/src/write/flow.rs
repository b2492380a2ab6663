//! Writing branches, loops and matches.

use sniff_runtime::__private::{Owners, ops};
use sniff_runtime::{Result, Writer};
use sniff_spec::ir::{ArmCheck, Form, If, ItemNotes, Loop, LoopKind, Match, Pieces, StatementId};

use super::Writing;
use super::field::tag_of;
use crate::eval::{Engine, pick};
use crate::{Value, fingerprint};

/// A loop that is being written.
struct Passes<'s> {
    id: StatementId,
    repeat: &'s Loop,
    /// Where its counter starts.
    first: i128,
    count: usize,
    owners: Option<(ItemNotes, Owners)>,
}

impl<'s, 'v> Writing<'s, 'v> {
    pub(super) fn branch(&mut self, w: &mut Writer, branch: &'s If) -> Result<()> {
        let (text, test) = (branch.condition.text.as_str(), &branch.condition.test);
        let holds = if let Some(steer) = branch.steer {
            let asks = |slots: &[usize], way| self.first_present(slots).map(|_| way);
            let asked = asks(&branch.then_only, true).or(asks(&branch.otherwise_only, false)).or(steer.bare);
            let holds = self.foreseen(w, test, asked == Some(true))?;
            w.steer(holds, asked)
        } else {
            self.test(w, test)?
        };
        let (taken, others) = if holds {
            (&branch.then, &branch.otherwise_only)
        } else {
            (&branch.otherwise, &branch.then_only)
        };
        if let Some(slot) = self.first_present(others) {
            let name = &self.frames.spec[self.current.id].slots[slot].name;
            return Err(w.unexpected(text, holds).inside(name, &[]));
        }
        for (when, offset) in &branch.nulls {
            let offset = self.handle(w, offset)?;
            if *when == holds {
                w.solve(self.late(&offset), 0, 1, 0, text)?;
            } else {
                w.shun_zero(self.late(&offset));
            }
        }
        let outer = std::mem::replace(&mut self.current.because, (text, holds));
        self.block(w, taken)?;
        self.current.because = outer;
        Ok(())
    }

    pub(super) fn if_readable(&mut self, w: &mut Writer, branch: &'s If) -> Result<()> {
        let is_there = self.first_present(&branch.then_only).is_some();
        w.take_arm(usize::from(!is_there));
        if is_there {
            let outer = std::mem::replace(&mut self.current.because, (&branch.condition.text, true));
            self.block(w, &branch.then)?;
            self.current.because = outer;
        }
        Ok(())
    }

    fn first_present(&self, slots: &[usize]) -> Option<usize> {
        slots.iter().copied().find(|&slot| self.slot(slot).is_some())
    }

    #[inline(never)]
    pub(super) fn repeat(&mut self, w: &mut Writer, id: StatementId, repeat: &'s Loop) -> Result<()> {
        if let Some(pieces) = &repeat.pieces {
            return self.cut(w, id, repeat, pieces);
        }
        let items = repeat.list.map(|list| self.needed(w, list.slot)).transpose()?;
        let (first, count) = self.plan(w, repeat)?;
        let spec = self.frames.spec;
        let owners = self.owners(w, repeat.items, count, &mut |index, print| {
            if let Some((list, items)) = repeat.list.zip(items) {
                fingerprint::item(spec, list.item, &items.item(index), print);
            }
        })?;
        self.frames.iterations.push((id, 0));
        let passes = Passes { id, repeat, first, count, owners };
        match items {
            Some(items) => {
                self.each_item(items, |this, index, item| this.pass(w, &passes, index, Some(item)))?
            }
            None => (0..count).try_for_each(|index| self.pass(w, &passes, index, None))?,
        }
        self.frames.iterations.pop();
        match &repeat.kind {
            LoopKind::ToEnd => w.seal(),
            LoopKind::Until(_) if count == 0 => w.check_ending(false, true, &repeat.text),
            _ => self.check_while(w, repeat, true),
        }
    }

    /// Makes an iteration, with the checks of the loop's ending.
    #[inline]
    fn pass(
        &mut self,
        w: &mut Writer,
        passes: &Passes<'s>,
        index: usize,
        item: Option<&'v Value>,
    ) -> Result<()> {
        let Passes { id, repeat, first, count, .. } = *passes;
        self.frames.set_iteration(index);
        self.check_while(w, repeat, false)?;
        self.iteration(w, repeat, (first, index), (item, &passes.owners))
            .and_then(|()| self.check_until(w, repeat, index + 1 == count))
            .map_err(|error| {
                self.frames.blame(error, &repeat.iteration_path, self.frames.top.record[id].span)
            })
    }

    /// Makes as many iterations as the content of a loop's pieces needs.
    fn cut(&mut self, w: &mut Writer, id: StatementId, repeat: &'s Loop, pieces: &'s Pieces) -> Result<()> {
        let (started, fewest) =
            (self.test(w, &pieces.started)?, matches!(repeat.kind, LoopKind::Until(_)).into());
        let mut plan = w.begin_pieces(started, pieces.reserve, self.saved(repeat.iterations), fewest)?;
        let owners = self.owners(w, repeat.items, plan.noted(), &mut |_, _| {})?;
        self.frames.iterations.push((id, 0));
        while let Some(index) =
            self.test(w, &pieces.started).map(|started| w.next_pass_of(&mut plan, started))?
        {
            self.frames.set_iteration(index);
            self.check_while(w, repeat, false)?;
            self.iteration(w, repeat, (0, index), (None, &owners))
                .and_then(|()| self.test(w, &pieces.started))
                .and_then(|started| {
                    let LoopKind::Until(condition) = &repeat.kind else { return Ok(()) };
                    let ends = self.test(w, &condition.test)?;
                    w.check_ending(
                        ends,
                        w.is_last_piece(&mut plan, started, pieces.may_end_empty && !ends),
                        &repeat.text,
                    )
                })
                .map_err(|error| {
                    self.frames.blame(error, &repeat.iteration_path, self.frames.top.record[id].span)
                })?;
        }
        self.frames.iterations.pop();
        if let LoopKind::ToEnd = repeat.kind { w.seal() } else { self.check_while(w, repeat, true) }
    }

    /// Where the counter starts, and how many iterations there are.
    fn plan(&mut self, w: &mut Writer, repeat: &'s Loop) -> Result<(i128, usize)> {
        let LoopKind::Count { count, start, .. } = &repeat.kind else {
            return Ok((0, self.count(w, repeat.count())?));
        };
        let (first, iterations) = (self.number(w, start)?, self.count(w, repeat.count())?);
        if repeat.list.is_some() {
            self.prepare_amount(w, count)?.finish_amount(w, iterations)?;
        }
        Ok((first, iterations))
    }

    #[inline]
    fn check_while(&mut self, w: &mut Writer, repeat: &'s Loop, is_end: bool) -> Result<()> {
        let LoopKind::While(condition) = &repeat.kind else { return Ok(()) };
        let goes_on = self.foreseen(w, &condition.test, !is_end)?;
        w.check_ending(!goes_on, is_end, &repeat.text)
    }

    #[inline]
    fn iteration(
        &mut self,
        w: &mut Writer,
        repeat: &'s Loop,
        (first, index): (i128, usize),
        (item, owners): (Option<&'v Value>, &Option<(ItemNotes, Owners)>),
    ) -> Result<()> {
        if let LoopKind::Count { counter, .. } = repeat.kind {
            self.frames.offer(counter, &Value::int(w.calc(ops::add(first, index as i128))?));
        }
        let body = |this: &mut Self, w: &mut Writer| {
            this.act(w, &repeat.each_before)?;
            this.block(w, &repeat.body)?;
            this.act(w, &repeat.each_after)
        };
        let step = |this: &mut Self, w: &mut Writer| {
            let Some((list, item)) = repeat.list.zip(item) else { return body(this, w) };
            let is_struct = this.frames.spec[list.item].form == Form::Struct;
            let slots = if is_struct { item.slots() } else { std::slice::from_ref(item) };
            this.with_shape(w, list.item, slots, body)
        };
        self.in_item(owners, index, |this| this.paced(w, repeat.progress, step))
    }

    #[inline]
    fn check_until(&mut self, w: &mut Writer, repeat: &'s Loop, is_last: bool) -> Result<()> {
        let LoopKind::Until(condition) = &repeat.kind else { return Ok(()) };
        let ends = self.foreseen(w, &condition.test, is_last)?;
        w.check_ending(ends, is_last, &repeat.text)
    }

    #[inline(never)]
    pub(super) fn choose(&mut self, w: &mut Writer, choice: &'s Match) -> Result<()> {
        let (value, union) = (self.needed(w, choice.slot)?, &self.frames.spec[choice.union]);
        let is_open = matches!(value, Value::Candidates(_));
        let value = match is_open {
            true if choice.is_try() => value.chosen(None),
            true => value.chosen(pick(&choice.arms, &self.eval(w, &choice.subject)?)),
            false => value,
        };
        let place = if let Value::Variant(place, _) = value { *place as usize } else { union.default };
        let (arm, variant) = (&choice.arms[place], &union.variants[place]);
        if let Some(solve) = choice.tag.as_ref().and_then(|tag| tag.solve.as_ref()) {
            let (late, _) = self.operands(w, solve)?;
            w.solve(late, tag_of(variant, value.slots()).as_int(), 1, 0, &choice.text)?;
        }
        if choice.is_try() {
            w.take_arm(place);
        } else if choice.falls_back && place + 1 == choice.arms.len() {
            let picked = pick(&choice.arms, &self.eval(w, &choice.subject)?);
            w.take_arm(usize::from(picked != Some(place)));
            return self.with_shape(w, variant.shape, value.slots(), |this, w| this.block(w, &arm.body));
        } else if choice.falls_back {
            w.take_arm(0);
        }
        let mut picked =
            |w: &mut Writer| self.eval(w, &choice.subject).map(|subject| pick(&choice.arms, &subject));
        match union.check(place, arm) {
            ArmCheck::None => {}
            ArmCheck::Ref { is_new } => {
                picked(w).and_then(|picked| w.check_ref(picked == Some(0), is_new))?
            }
            ArmCheck::Picked => {
                let is_picked = match choice.foresight(place) {
                    Some(tests) => self.foresee(w, tests, true)?,
                    None => picked(w)? == Some(place),
                };
                w.check_arm(is_picked, &choice.text, &variant.label)?
            }
        }
        self.with_shape(w, variant.shape, value.slots(), |this, w| this.block(w, &arm.body))
    }
}
