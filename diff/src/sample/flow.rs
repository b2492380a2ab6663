//! Branches, loops, arms and references.

use sniff_spec::ir::{Block, Expr, If, Loop, LoopKind, Match, Patterns, Shared, StatementId};

use super::eval::{Datum, Known};
use super::{Urgency, Walk};

/// A count above this is wished smaller.
const MANY: i128 = 40;

impl Walk<'_> {
    fn leads_to_goal(&mut self, block: &Block) -> bool {
        block.iter().any(|&id| self.is_goal(id))
    }

    pub(super) fn branch(&mut self, branch: &If) -> Option<()> {
        let test = &branch.condition.test;
        let holds = match (self.leads_to_goal(&branch.then), self.leads_to_goal(&branch.otherwise)) {
            (then, otherwise) if then != otherwise => self.steer(test, then, Urgency::Need),
            _ if self.most() > 0 => self.steer(test, self.dice("branch").u8(..3) > 0, Urgency::Whim),
            _ => self.eval(test).int() != 0,
        };
        self.block(if holds { &branch.then } else { &branch.otherwise })
    }

    /// A length that nothing prescribes.
    pub(super) fn free_length(&self, least: usize) -> usize {
        self.dice("length").usize(..=self.most()).max(least)
    }

    /// The value of a count, which is wished to be small but at least `least`.
    pub(super) fn count(&mut self, count: &Known, least: usize) -> Option<usize> {
        let is_pinned = !self.may_wish(count, Urgency::Need);
        let most = if self.most() == 0 && self.recipe.most > 0 { 2 } else { MANY };
        if !is_pinned && !(least as i128..=most).contains(&count.int()) {
            let first = self.free_length(least);
            let granted =
                (first..first + 8).find(|&n| self.wish(count, Datum::Int(n as i128), Urgency::Need));
            return Some(granted.unwrap_or(least));
        }
        usize::try_from(count.int()).ok()
    }

    pub(super) fn repeat(&mut self, id: StatementId, repeat: &Loop) -> Option<()> {
        let least = usize::from(self.is_goal(id));
        let (mut planned, mut first) = (self.free_length(least), 0);
        if let LoopKind::Count { count, start, .. } = &repeat.kind {
            first = self.eval(start).int();
            let count = self.eval(&count.value);
            planned = self.count(&count, least)?;
        }
        let is_nested = self.frame().is_nested;
        self.frame().is_nested |= repeat.list.is_some();
        for pass in 0.. {
            self.step(1 + pass / MANY as usize)?;
            if !self.under(pass, |this| {
                this.pass(repeat, first.saturating_add(pass as i128), planned.checked_sub(pass))
            })? {
                break;
            }
        }
        self.frame().is_nested = is_nested;
        Some(())
    }

    /// Makes one pass if there is one, and says whether another may follow.
    fn pass(&mut self, repeat: &Loop, number: i128, left: Option<usize>) -> Option<bool> {
        let left = left.unwrap_or(0);
        let goes_on = match &repeat.kind {
            LoopKind::Count { .. } => left > 0,
            LoopKind::ToEnd => self.space.room().unwrap_or(left) > 0,
            LoopKind::While(condition) => self.steer(&condition.test, left > 0, Urgency::Need),
            LoopKind::Until(_) => true,
        };
        if !goes_on {
            return Some(false);
        }
        if let LoopKind::Count { counter, .. } = repeat.kind {
            self.frame().cells[counter.0] = number.into();
        }
        self.actions(&repeat.each_before);
        self.block(&repeat.body)?;
        self.actions(&repeat.each_after);
        Some(match &repeat.kind {
            // A test that cannot be steered yet is mostly met in a later round.
            LoopKind::Until(condition) => !self.steer(&condition.test, left <= 1, Urgency::Need) && left > 1,
            _ => left > 0 || self.space.room().is_some() || looks_at_fields(&repeat.kind),
        })
    }

    pub(super) fn choose(&mut self, choice: &Match) -> Option<()> {
        let subject = self.eval(&choice.subject);
        let found = arm_of(choice, &subject);
        let goal = choice.arms.iter().position(|arm| self.leads_to_goal(&arm.body));
        let record = self.frame().record;
        let least = |&arm: &usize| {
            choice.arms[arm].body.iter().map(|&id| record[id].size.min.saturating_add(1)).max()
        };
        let drawn = match self.most() {
            0 => (0..choice.arms.len()).min_by_key(least)?,
            _ => self.dice("arm").usize(..choice.arms.len()),
        };
        let wanted = goal.unwrap_or(drawn);
        let urgency = if goal.is_some() || found.is_none() { Urgency::Need } else { Urgency::Whim };
        let target =
            if found == Some(wanted) { Some(subject.datum.clone()) } else { self.value_of(choice, wanted) };
        let is_granted = target.is_some_and(|target| self.wish(&subject, target, urgency));
        let arm = if is_granted { wanted } else { found.unwrap_or(wanted) };
        let is_nested = std::mem::replace(&mut self.frame().is_nested, true);
        self.block(&choice.arms[arm].body)?;
        self.frame().is_nested = is_nested;
        Some(())
    }

    /// A subject that picks an arm.
    fn value_of(&self, choice: &Match, arm: usize) -> Option<Datum> {
        let mut dice = self.dice("pattern");
        match &choice.arms[arm].patterns {
            Patterns::Ints(ranges) => {
                dice.choice(ranges).map(|range| Datum::Int(dice.i128(range.min..=range.max)))
            }
            Patterns::Values(values) => dice.choice(values).map(Datum::from),
            Patterns::Readable => None,
            Patterns::Else if matches!(choice.arms[0].patterns, Patterns::Values(_)) => None,
            Patterns::Else => {
                (0..256).map(Datum::Int).find(|value| arm_of(choice, &value.clone().into()) == Some(arm))
            }
        }
    }

    pub(super) fn shared(&mut self, shared: &Shared) -> Option<()> {
        let (table, key) = (&self.spec[shared.table], self.eval(&shared.key.value));
        let (new, entries) = (table.new?, self.tables.entry(shared.table).or_default().entries);
        let mut dice = self.dice("entry");
        let reuses = entries > 0 && dice.bool() && !self.leads_to_goal(&shared.body);
        let wanted = if reuses { table.first + dice.i128(0..entries) } else { new };
        let is_granted = self.wish(&key, Datum::Int(wanted), Urgency::Exact);
        if new == if is_granted { wanted } else { key.int() } {
            self.block(&shared.body)?;
            self.tables.entry(shared.table).or_default().entries += 1;
        }
        Some(())
    }
}

/// Whether a `while` is one whose test the walk can work out, rather than only guess.
fn looks_at_fields(kind: &LoopKind) -> bool {
    matches!(kind, LoopKind::While(condition) if !condition.test.any(&mut |part| matches!(part, Expr::Lookahead(..))))
}

fn arm_of(choice: &Match, subject: &Known) -> Option<usize> {
    choice.arms.iter().position(|arm| match &arm.patterns {
        Patterns::Ints(ranges) => ranges.iter().any(|range| range.contains(subject.int())),
        Patterns::Values(values) => {
            values.iter().any(|value| Known::from(Datum::from(value)).bytes() == subject.bytes())
        }
        Patterns::Else => true,
        Patterns::Readable => false,
    })
}
