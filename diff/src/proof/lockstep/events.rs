//! Compares the events that two programs have come to.

use sniff_spec::ir::Progress;

use super::{Blocks, Lockstep, Position};
use crate::proof::algebra::Value;
use crate::proof::logic::Cond;
use crate::proof::program::{Event, Kind, Place, Step};
use crate::proof::{Cause, NEW, OLD};

impl<'p> Lockstep<'p> {
    /// Where the programs go on, if they can be kept in step. Each is at an event or at its end.
    pub(super) fn events(
        &mut self,
        blocks: Blocks<'p>,
        at: Position,
        guard: Cond,
    ) -> Option<(Position, Cond)> {
        let events = [OLD, NEW].map(|side| match blocks[side].get(at[side]) {
            Some(Step::Event(event)) => Some(&**event),
            _ => None,
        });
        if let [Some(old), Some(new)] = events
            && self.agree(old, new)
        {
            return Some((at.map(|step| step + 1), self.matched([old, new], guard)));
        }
        self.want(events, guard);
        self.recover(blocks, at, events, guard)
    }

    fn agree(&self, old: &Event, new: &Event) -> bool {
        let known_to = |side: usize, event: &Event| {
            event.path.as_ref().is_some_and(|p| self.programs[side].paths.contains(p))
        };
        // A value may get a new name, but not that of another.
        let paths = [old, new].map(|event| event.path.as_deref());
        let stays = old.path == new.path
            || !(known_to(NEW, old) || known_to(OLD, new) || self.pairing.has_strayed(paths))
                && self.moves.allows(paths);
        let progress = old.progress == new.progress || [old.progress, new.progress].contains(&Progress::Sure);
        old.kind == new.kind
            && old.kind != Kind::Unpaired
            && old.operands.len() == new.operands.len()
            && stays
            && progress
    }

    fn want(&mut self, events: [Option<&Event>; 2], guard: Cond) {
        for (side, event) in events.into_iter().enumerate().filter(|_| guard.is_possible()) {
            self.wanted[side].extend(event.and_then(|event| event.expansion));
        }
    }

    /// Runs two events of one kind, and returns the guard after them.
    fn matched(&mut self, events: [&'p Event; 2], guard: Cond) -> Cond {
        let origins = events.map(|event| Some(event.origin));
        let [old, new] = [OLD, NEW].map(|side| {
            let machine = &mut self.machines[side];
            machine.origin = origins[side];
            let values =
                events[side].operands.iter().map(|term| machine.evaluate(&mut self.algebra, term, guard));
            values.collect::<Vec<Value>>()
        });
        for (old, new) in old.iter().zip(&new) {
            let differs = self.differs(old, new, guard);
            self.want(events.map(Some), differs);
            self.part(Cause::Replaced, origins, differs);
        }
        match events[OLD].kind {
            Kind::Loop(_) => self.loops(events, old.first(), guard),
            Kind::Test { before: true } => {
                let goes_on = self.algebra.truth(&old[0], guard);
                return self.algebra.logic.and(guard, goes_on);
            }
            Kind::Test { .. } | Kind::Default | Kind::Uses(_) => return guard,
            _ => {
                let value = self.read(events.map(Some), guard);
                self.compare_names(events, &value, guard);
            }
        }
        self.advance_position(guard);
        guard
    }

    /// Gives the events' targets one new value.
    fn read(&mut self, events: [Option<&Event>; 2], guard: Cond) -> Value {
        let targets = events.map(|event| event?.target);
        let width = self.width(targets);
        let numbers =
            events.map(|event| event.filter(|event| matches!(event.kind, Kind::Int(_) | Kind::Bool(_))));
        let value = match numbers[NEW].map(|new| (NEW, new)).or(numbers[OLD].map(|old| (OLD, old))) {
            Some((side, event)) => {
                let places = numbers.map(|event| Some(Place::Field(event?.origin.site)));
                self.algebra.symbol(&self.pairing.side(side).spoken_name(event.origin), width, places)
            }
            None => self.algebra.unknown(width),
        };
        self.bind(targets, &value, guard);
        value
    }

    /// A member's name must not move to another number.
    fn compare_names(&mut self, events: [&Event; 2], value: &Value, guard: Cond) {
        let [Some(old), Some(new)] = events.map(|event| event.names) else { return };
        let mut moved = Cond::FALSE;
        for number in self.pairing.renumbered(old, new) {
            let found = self.algebra.equal(value, &number.into(), guard);
            moved = self.algebra.logic.or(moved, found);
        }
        let moved = self.algebra.logic.and(moved, guard);
        self.part(Cause::Renumbered, events.map(|event| Some(event.origin)), moved);
    }

    /// Notes that the events differ, and steps over one that was added, removed or retyped, so that changes
    /// further on are found too.
    fn recover(
        &mut self,
        blocks: Blocks<'p>,
        at: Position,
        events: [Option<&'p Event>; 2],
        guard: Cond,
    ) -> Option<(Position, Cond)> {
        let comes_later = |side: usize| {
            let Some(theirs) = events[1 - side] else { return true };
            let mut later = blocks[side].iter().skip(at[side] + 1);
            later.any(|step| matches!(step, Step::Event(own) if own.label == theirs.label))
        };
        let is_field = events.map(|event| event.is_some_and(|event| event.target.is_some()));
        let same_label = matches!(events, [Some(old), Some(new)] if old.label == new.label);
        let (cause, skipped) = match (comes_later(OLD), comes_later(NEW)) {
            _ if same_label => (Cause::Replaced, is_field.map(|_| is_field == [true; 2])),
            (true, false) => (Cause::Removed, [is_field[OLD], false]),
            (false, true) => (Cause::Added, [false, is_field[NEW]]),
            (true, true) if events[OLD].is_none() => (Cause::Added, [false, is_field[NEW]]),
            (true, true) if events[NEW].is_none() => (Cause::Removed, [is_field[OLD], false]),
            _ => (Cause::Replaced, [false; 2]),
        };
        let mut origins = events.map(|event| event.map(|event| event.origin));
        match cause {
            Cause::Added => origins[OLD] = None,
            Cause::Removed => origins[NEW] = None,
            _ => {}
        }
        self.part(cause, origins, guard);
        if skipped == [false; 2] {
            return None;
        }
        self.read([OLD, NEW].map(|side| events[side].filter(|_| skipped[side])), guard);
        Some(([OLD, NEW].map(|side| at[side] + usize::from(skipped[side])), guard))
    }
}
