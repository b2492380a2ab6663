//! Conforming a value: the steps of [`Plan`], on values of any spec.

use sniff_runtime::__private::ops::{self, Fault};
use sniff_runtime::__private::{Changes, Inside as _, Tables};
use sniff_runtime::{Change, Result};
use sniff_spec::conform::{Branch, Inside, Plan, Step, Visit};
use sniff_spec::ir::{
    Checksum, Early, Expr, Form, Lookahead, Note, Path, RecordId, ShapeId, Source, StatementId, Type, Wire,
};

use super::eval::Engine;
use super::frame::Frames;
use super::write::tag_of;
use super::{Failure, Interpreter, Value};

struct Conforming<'s, 'p> {
    frames: Frames<'s>,
    plan: &'p Plan<'s>,
}

/// Conforms `value`, or leaves it as it was.
pub(super) fn value(what: &Interpreter<'_>, value: &mut Value) -> Result<Vec<Change>, Failure> {
    let (plan, mut changed) = (Plan::new(what.spec, &|_, _| false), value.clone());
    let mut conforming = Conforming { frames: Frames::new(what.spec), plan: &plan };
    let result = Changes::run(what.limits, &mut |changes| {
        conforming.frames.cells.extend_from_slice(&what.inputs);
        conforming.record(changes, what.record, what.inputs.len(), &mut changed)
    });
    let changes = result.map_err(|error| conforming.frames.failure(error))?;
    *value = changed;
    Ok(changes)
}

impl<'s> Conforming<'s, '_> {
    /// Conforms a record whose arguments are on top of the cells.
    fn record(&mut self, c: &mut Changes, id: RecordId, arguments: usize, value: &mut Value) -> Result<()> {
        let record = &self.frames.spec[id];
        if record.recursive {
            c.descend()?;
        }
        let outer = self.frames.enter(id, arguments);
        let result = self.steps(c, self.plan.of(id), record.shape, value.slots_mut());
        self.frames.leave(outer, arguments);
        if record.recursive {
            c.ascend();
        }
        result
    }

    fn steps(
        &mut self,
        c: &mut Changes,
        steps: &[Step<'s>],
        shape: ShapeId,
        slots: &mut [Value],
    ) -> Result<()> {
        for step in steps {
            match step {
                Step::Act(action) => self.action(c, action)?,
                Step::Derive(cell, early) => *self.frames.cell_mut(*cell) = self.derived(early, shape, slots),
                Step::Given(cell, slot, default) => {
                    let value =
                        if slots[*slot].is_absent() { self.eval(c, default)? } else { slots[*slot].clone() };
                    *self.frames.cell_mut(*cell) = value;
                }
                Step::Visit(visit) => {
                    let span = self.frames.top.record[visit.statement].span;
                    let visited = self.visit(c, visit, shape, &mut slots[visit.slot]);
                    visited.map_err(|error| self.frames.blame(error, &visit.path, span))?;
                }
                Step::Branch(branch) => self.branch(c, branch, shape, slots)?,
                Step::When(any, inner) if any.iter().any(|&slot| !slots[slot].is_absent()) => {
                    self.steps(c, inner, shape, slots)?;
                }
                Step::When(..) => {}
            }
        }
        Ok(())
    }

    fn branch(
        &mut self,
        c: &mut Changes,
        branch: &Branch<'s>,
        shape: ShapeId,
        slots: &mut [Value],
    ) -> Result<()> {
        let (span, mut way) = (self.frames.top.record.span, 0);
        for (test, path) in &branch.tests {
            if self.test(c, test).map_err(|error| self.frames.blame(error, path, span))? {
                break;
            }
            way += 1;
        }
        for (slot, path, _) in branch.drops.iter().filter(|(.., keepers)| !keepers.contains(&way)) {
            if !std::mem::take(&mut slots[*slot]).is_absent() {
                c.note(Change::Dropped, &path.pattern, &self.indexes(path));
            }
        }
        self.steps(c, &branch.ways[way], shape, slots)
    }

    fn indexes(&self, path: &Path) -> Vec<usize> {
        self.frames.indexes(path).collect()
    }

    fn derived(&self, early: &Early, shape: ShapeId, slots: &[Value]) -> Value {
        let spec = self.frames.spec;
        match (early.source, &slots[early.slot], &spec[shape].slots[early.slot].ty) {
            (_, Value::Absent, _) => Value::Absent,
            (Source::Length { encoding, scale, offset }, list, _) => {
                Value::int(ops::unscale(list.length(encoding) as i128, scale, offset).unwrap_or(0))
            }
            (Source::Tag, value, ty) => match (value.chosen(None), ty) {
                (Value::Variant(place, slots), Type::Union(id)) => {
                    tag_of(&spec[*id].variants[*place as usize], slots)
                }
                _ => Value::Absent,
            },
        }
    }

    fn visit(&mut self, c: &mut Changes, visit: &Visit<'s>, shape: ShapeId, value: &mut Value) -> Result<()> {
        let (spec, slot) = (self.frames.spec, &self.frames.spec[shape].slots[visit.slot]);
        if slot.optional && value.is_absent() {
            *value = visit.initial.map_or_else(|| Value::initial(spec, &slot.ty), Value::from);
            c.note(Change::Added, &visit.path.pattern, &self.indexes(&visit.path));
        }
        match &visit.inside {
            Inside::Field { field, arguments, is_needed } => {
                if let Some(arguments) = arguments {
                    let mark = c.mark();
                    self.wire(c, &field.wire, arguments, value)?;
                    if c.mark() > mark {
                        c.inside(mark, &visit.path.pattern, &self.indexes(&visit.path));
                    }
                }
                if *is_needed {
                    *self.frames.cell_mut(field.cell) = value.clone();
                }
            }
            Inside::Items(.., steps) if steps.is_empty() => {}
            Inside::Items(_, list, counter, steps) => {
                let first = counter.map_or(Ok(0), |(_, start)| self.number(c, start))?;
                self.frames.iterations.push((visit.statement, 0));
                value.change_each(|index, item| {
                    self.frames.set_iteration(index);
                    if let Some((counter, _)) = counter {
                        self.frames.offer(*counter, &Value::int(c.calc(ops::add(first, index as i128))?));
                    }
                    let is_struct = spec[list.item].form == Form::Struct;
                    self.steps(
                        c,
                        steps,
                        list.item,
                        if is_struct { item.slots_mut() } else { std::slice::from_mut(item) },
                    )
                })?;
                self.frames.iterations.pop();
            }
            Inside::Arms(choice, arms) => {
                if let Value::Variant(place, _) = *value {
                    let shape = spec[choice.union].variants[place as usize].shape;
                    self.steps(c, &arms[place as usize], shape, value.slots_mut())?;
                }
            }
        }
        Ok(())
    }

    fn wire(
        &mut self,
        c: &mut Changes,
        wire: &Wire,
        arguments: &[Option<&Expr>],
        value: &mut Value,
    ) -> Result<()> {
        match wire {
            Wire::Array { element, .. } => value.change_each(|index, item| {
                let mark = c.mark();
                self.wire(c, element, arguments, item).inside("[]", [index])?;
                c.inside(mark, "[]", &[index]);
                Ok(())
            }),
            Wire::Record(id, _) => {
                for argument in arguments {
                    let value = argument.map_or(Ok(Value::Absent), |argument| self.eval(c, argument))?;
                    self.frames.cells.push(value);
                }
                self.record(c, *id, arguments.len(), value)
            }
            _ => Ok(()),
        }
    }
}

const NO_BYTES: &str = "a plan asks only what the value says";

impl<'s> Engine<'s, Changes> for Conforming<'s, '_> {
    fn frames(&mut self) -> &mut Frames<'s> {
        &mut self.frames
    }

    fn calc<T: Default>(c: &Changes, result: Result<T, Fault>) -> Result<T> {
        c.calc(result)
    }

    fn position(_: &Changes) -> u64 {
        0
    }

    fn tables(_: &mut Changes) -> &mut Tables {
        unreachable!("{NO_BYTES}")
    }

    fn claim(_: &mut Changes, _: &str, _: i128) -> bool {
        unreachable!("{NO_BYTES}")
    }

    fn new_key(_: &mut Changes, _: &str) -> i128 {
        unreachable!("{NO_BYTES}")
    }

    fn checksum(_: &Changes, _: u64, _: Option<(u64, u64)>, _: &Checksum) -> Option<Value> {
        unreachable!("{NO_BYTES}")
    }

    fn resolve(&self, _: &Changes, value: Value) -> Value {
        value
    }

    fn look(&mut self, _: &mut Changes, _: Lookahead, _: Option<Note>) -> Result<i128> {
        unreachable!("{NO_BYTES}")
    }

    fn settle(&mut self, _: &mut Changes, _: StatementId) -> Result<()> {
        unreachable!("{NO_BYTES}")
    }

    fn push(_: &mut Changes, list: &mut Vec<Value>, item: Value) -> Result<()> {
        list.push(item);
        Ok(())
    }
}
