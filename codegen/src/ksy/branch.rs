//! Branches, matches and back-references.

use std::collections::BTreeSet;

use sniff_spec::ir::{Arm, Block, Expr, If, Match, Patterns, Shared, TableId, Variant};

use super::code::{Code, Part};
use super::facts::Variable;
use super::frame::{Frame, State};
use super::library::Helper;
use super::model::{AttrId, Place};
use super::value::{Said, Value};

/// A range with more values than this is tested rather than listed.
const MAX_LISTED: i128 = 16;

/// A guard of more parts than this gets a name, or each link of an `else if` chain would repeat all before it.
const MAX_SPELLED: usize = 64;

/// One way through a statement: when it is taken, if no earlier one is, and the state at its end.
type Way = (Code, State);

impl<'a> Frame<'a, '_> {
    pub fn branch(&mut self, branch: &'a If, doc: &str) -> Said<()> {
        let test = &branch.condition.test;
        if matches!(test, Expr::Claim(..)) && branch.then.is_empty() && branch.otherwise.is_empty() {
            return Ok(());
        }
        let holds = self.code(test)?;
        let fails = self.opposite(test, holds.clone())?;
        let (class, first) = (self.state.class, self.builder.model[self.state.class].attrs.len());
        let ways = vec![self.guarded(holds, &branch.then), self.guarded(fails, &branch.otherwise)];
        let model = self.model();
        if let Some(id) = model[class].attrs[first..].iter().copied().find(|&id| model[id].live) {
            model[id].add_doc(doc);
        }
        self.join_ways(&ways);
        Ok(())
    }

    /// Runs a block in the current class, where each of its attributes gets an `if`.
    fn guarded(&mut self, test: Code, block: &Block) -> Way {
        let mut around = self.active();
        if around.parts.len() > MAX_SPELLED && !block.is_empty() {
            let id = self.builder.model.attr(self.state.class, Place::Instance, "is_reached", true.into());
            self.model()[id].set("value", around);
            around = id.into();
        }
        self.enter_block(self.state.class, around.and(test.clone()));
        self.block(block);
        (test, self.leave())
    }

    /// Carries on after ways of which exactly one is taken.
    fn join_ways(&mut self, ways: &[Way]) {
        let stopped = |state: &State| state.stop.as_ref().map_or(false.into(), |(when, _)| when.clone());
        if let Some((_, gap)) = ways.iter().find_map(|(_, state)| state.stop.clone()) {
            let mut backwards = ways.iter().rev().map(|(test, state)| (test, stopped(state)));
            let last = backwards.next().map_or(false.into(), |(_, when)| when);
            self.stop(backwards.fold(last, |rest, (test, when)| test.clone().choose(when, rest)), gap);
        }
        let going: Vec<_> = ways.iter().filter(|(_, state)| !stopped(state).is(true)).collect();
        let lasts = |variable: &Variable| match *variable {
            Variable::Cell(cell) => self.record[cell].read && !self.record[cell].single,
            Variable::Started(_) => true,
        };
        let assigned = going.iter().flat_map(|(_, state)| state.variables.keys().copied());
        for variable in assigned.filter(lasts).collect::<BTreeSet<_>>() {
            let before = self.variable(variable);
            let value = |state: &State| state.variables.get(&variable).unwrap_or(&before).clone();
            let mut backwards = going.iter().rev().map(|(test, state)| (test, value(state)));
            let last = backwards.next().map_or(Value::Zero, |(_, value)| value);
            let joined = backwards.fold(last, |rest, (test, value)| Value::either(test.clone(), value, rest));
            if joined != before {
                self.join(variable, joined);
            }
        }
    }

    pub fn choice(&mut self, choice: &'a Match, doc: &str) -> Said<()> {
        if choice.is_try() {
            return Err(self.gap("go on after a part that does not read"));
        }
        if choice.falls_back {
            let gap = self.gap("go on after a part that does not read");
            self.builder.warn(&gap, "the export fails on such a file");
        }
        let subject = self.value(&choice.subject)?;
        let operand = subject.operand(&self.record.type_of(&choice.subject))?;
        let operand = self.named("tag", operand);
        let tag = choice.tag.as_ref().map(|tag| self.value(&tag.value)).transpose()?;
        let attr = self.read(self.slot_name(choice.slot));
        self.model()[attr].add_doc(doc);
        let mut ways = Vec::new();
        for (arm, variant) in choice.arms.iter().zip(&self.builder.spec[choice.union].variants) {
            ways.push((test(&arm.patterns, &operand), self.arm(attr, arm, variant, tag.clone())));
        }
        let (on, values) = self.cases(choice, &subject, operand, &ways);
        let mut cases: Vec<(Code, Code)> = Vec::new();
        for (values, (_, state)) in values.into_iter().zip(&ways) {
            cases.extend(values.into_iter().map(|value| (value, Part::Call(state.class).into())));
        }
        if choice.arms.last().is_none_or(|arm| arm.patterns != Patterns::Else) {
            cases.push(("_".into(), self.helper(Helper::NoSuchCase)));
        }
        self.model()[attr].set("switch-on", on).cases = cases;
        self.fill(choice.slot, Value::Plain(attr.into()));
        self.join_ways(&ways);
        Ok(())
    }

    /// Makes the class of an arm, and gives the state at its end as it looks from outside.
    fn arm(&mut self, attr: AttrId, arm: &'a Arm, variant: &Variant, tag: Option<Value>) -> State {
        self.enter(&variant.label, None);
        let (class, outer) = (self.state.class, std::mem::take(&mut self.fillings));
        (self.model()[class].doc, self.model()[class].original) =
            (variant.doc.clone(), Some(variant.label.clone()));
        self.state.shape = variant.shape;
        if let Some(tag) = tag.filter(|_| variant.holds_tag) {
            self.fill(0, tag);
        }
        self.block(&arm.body);
        self.finish(variant.shape);
        self.fillings = outer;
        let mut inner = self.leave();
        let access = self.access(class, Code::from(attr).then(".as<").then(Part::Class(class)).then(">"));
        inner.variables.values_mut().for_each(|value| *value = access.value(value));
        inner.stop.iter_mut().for_each(|(when, _)| *when = access.code(when));
        inner
    }

    /// What to switch on, and the cases of each arm.
    fn cases(&self, choice: &Match, subject: &Value, operand: Code, ways: &[Way]) -> (Code, Vec<Vec<Code>>) {
        let listed = |spell: &dyn Fn(i128) -> Option<Code>| {
            let arms = choice.arms.iter().map(|arm| match &arm.patterns {
                Patterns::Ints(ranges)
                    if ranges.iter().any(|r| r.max.saturating_sub(r.min) >= MAX_LISTED) =>
                {
                    None
                }
                Patterns::Ints(ranges) => {
                    ranges.iter().flat_map(|range| range.min..=range.max).map(spell).collect()
                }
                Patterns::Values(values) => Some(values.iter().map(Code::constant).collect()),
                Patterns::Else | Patterns::Readable => Some(vec!["_".into()]),
            });
            arms.collect::<Option<Vec<Vec<Code>>>>()
        };
        if let Value::Enum(code, id) = subject
            && let Some(cases) = listed(&|number| self.variant(*id, number))
        {
            return (code.clone(), cases);
        }
        if let Some(cases) = listed(&|number| Some(number.into())) {
            return (operand, cases);
        }
        let numbered =
            || (0..).zip(ways).map(|(number, (test, _)): (i128, _)| (test.clone(), Code::from(number)));
        let tests: Vec<_> = numbered().collect();
        let on = tests.into_iter().rfold(Code::from(-1), |rest, (test, number)| test.choose(number, rest));
        (on, numbered().map(|(test, number)| vec![if test.is(true) { "_".into() } else { number }]).collect())
    }

    pub fn scope(&mut self, tables: &[TableId], body: &Block) {
        let variables = tables.iter().map(|&table| Variable::Started(table));
        let outer: Vec<_> = variables.map(|variable| (variable, self.variable(variable))).collect();
        self.state.variables.extend(outer.iter().map(|(variable, _)| (*variable, Value::Zero)));
        self.block(body);
        self.state.variables.extend(outer);
    }

    /// Reads an entry where it is new. Kaitai keeps no table in which to look up the others.
    pub fn shared(&mut self, shared: &'a Shared) -> Said<()> {
        let table = &self.builder.spec[shared.table];
        let gap = self.gap(format!("look up a back-reference in the table `{}`", table.name));
        self.builder.warn(&gap, "a later use of an entry is exported as its key alone");
        let (key, new) = (self.code(&shared.key.value)?, table.new.unwrap_or(0));
        let ways = [
            self.guarded(key.clone().op("==", new), &shared.body),
            self.guarded(key.op("!=", new), &Block::new()),
        ];
        self.join_ways(&ways);
        self.forget(&shared.body, &gap);
        let flag = self.spare(Place::Instance, "is_back_reference");
        self.model()[flag].set("value", ways[1].0.clone()).live = true;
        Ok(())
    }
}

/// Whether an arm matches, given that no earlier one does.
fn test(patterns: &Patterns, subject: &Code) -> Code {
    let compared = |symbol, value: Code| subject.clone().op(symbol, value);
    let tests: Vec<_> = match patterns {
        Patterns::Ints(ranges) => {
            let test = |min: i128, max: i128| match min == max {
                true => compared("==", min.into()),
                false => compared(">=", min.into()).and(compared("<=", max.into())),
            };
            ranges.iter().map(|range| test(range.min, range.max)).collect()
        }
        Patterns::Values(values) => {
            values.iter().map(|value| compared("==", Code::constant(value))).collect()
        }
        Patterns::Else | Patterns::Readable => vec![true.into()],
    };
    tests.into_iter().fold(false.into(), Code::or)
}
