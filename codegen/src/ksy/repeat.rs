//! Loops and arrays. A pass is a type, which gets what it needs of the pass before as parameters.

use std::collections::BTreeSet;

use sniff_spec::ir::{self, Form, Length, Loop, LoopKind, Type, Wire};

use super::code::{Code, Part};
use super::facts::Variable;
use super::field::Read;
use super::frame::{Filling, Frame, State};
use super::model::{AttrId, Place, Rank};
use super::value::{Said, Value};

/// How a repeated attribute ends.
enum Ending {
    Count(Code),
    ToEnd,
    /// On a test after each pass, which is made only if this holds before the first.
    Test(Code),
}

/// What one pass gives, in terms of its class.
#[derive(Default)]
struct Pass {
    element: Option<Value>,
    exports: Vec<Value>,
    is_last: Option<Code>,
}

impl<'a> Frame<'a, '_> {
    pub fn repeat(&mut self, repeat: &'a Loop, doc: &str) -> Said<()> {
        let (ending, start) = match &repeat.kind {
            LoopKind::Count { count, start, .. } => {
                (Ending::Count(self.code(&count.value)?), self.code(start)?)
            }
            LoopKind::ToEnd => (Ending::ToEnd, 0.into()),
            LoopKind::Until(_) => (Ending::Test(true.into()), 0.into()),
            LoopKind::While(condition) => (Ending::Test(self.code(&condition.test)?), 0.into()),
        };
        let mut changed = self.builder.facts.assigned(self.record, &repeat.body);
        changed.extend(
            repeat
                .each_before
                .iter()
                .chain(&repeat.each_after)
                .filter_map(ir::Action::cell)
                .map(Variable::Cell),
        );
        let name = repeat.list.map_or("passes", |list| self.slot_name(list.slot));
        let continued = repeat.list.filter(|list| list.part == ir::Part::Update);
        let continued =
            continued.and_then(|list| self.fillings.iter().rposition(|way| way.slot == list.slot));
        let earlier = continued.map(|index| self.fillings[index].value.clone());
        if let Some(Value::List(earlier)) = &earlier
            && let Some(holder) = self.builder.model[earlier.item].holder
        {
            self.model()[holder].name += "_table";
        }
        let read = self.passes(name, ending, &changed, &|frame, index| {
            if let LoopKind::Count { counter, .. } = repeat.kind {
                frame.assign(counter, Value::Plain(start.clone().op("+", index.clone())));
            }
            frame.pass(repeat, earlier.as_ref(), index)
        })?;
        self.model()[read.attr].add_doc(doc);
        // This loop's list takes the slot of the one that it continues.
        continued.into_iter().for_each(|index| _ = self.fillings.remove(index));
        match repeat.list {
            Some(list) if list.part == ir::Part::Beside => self.model()[read.attr].name += "_table",
            Some(list) => {
                let guard = self.builder.model[read.attr].guard.clone();
                let value =
                    if let Value::Either(either) = &read.value { either.1.clone() } else { read.value };
                self.fillings.push(Filling { slot: list.slot, class: self.state.class, guard, value });
            }
            None => {}
        }
        Ok(())
    }

    fn pass(&mut self, repeat: &'a Loop, earlier: Option<&Value>, index: Code) -> Said<Pass> {
        let class = self.state.class;
        self.state.shape = repeat.list.map_or(self.state.shape, |list| list.item);
        if let Some(Value::List(earlier)) = earlier {
            let access = self.access(earlier.item, earlier.code.clone().index(index));
            let seen = |Filling { slot, guard, value, .. }: &Filling| Filling {
                slot: *slot,
                class,
                guard: access.code(guard),
                value: access.value(value),
            };
            self.fillings =
                self.builder.fillings.get(&earlier.item).into_iter().flatten().map(seen).collect();
        }
        self.actions(&repeat.each_before);
        self.block(&repeat.body);
        self.actions(&repeat.each_after);
        let is_last = match &repeat.kind {
            _ if self.state.stop.is_some() => None,
            LoopKind::Until(condition) => Some(self.code(&condition.test)?),
            LoopKind::While(condition) => {
                let holds = self.code(&condition.test)?;
                Some(self.opposite(&condition.test, holds)?)
            }
            _ => None,
        };
        let element = repeat.list.map(|list| {
            let only = self
                .fillings
                .iter()
                .rfold(Value::Zero, |rest, way| Value::either(way.guard.clone(), way.value.clone(), rest));
            self.finish(list.item);
            if self.builder.spec[list.item].form == Form::Value { only } else { Value::Item(class) }
        });
        Ok(Pass { element, is_last, ..Pass::default() })
    }

    pub fn array(&mut self, name: &str, element: &'a Wire, length: &Length) -> Said<Read> {
        let ending = match (self.count(length, &format!("num_{name}"))?, length, element.int()) {
            (Some(count), ..) => Ending::Count(count),
            (_, Length::Until(terminator), Some(int)) => {
                Ending::Count(self.count_until(name, int, *terminator)?)
            }
            _ => Ending::ToEnd,
        };
        let tables = if let Wire::Record(id, _) = element.leaf() {
            Some(&self.builder.facts.tables[id.0])
        } else {
            None
        };
        let changed = tables.into_iter().flatten().map(|&table| Variable::Started(table)).collect();
        let read = self.passes(name, ending, &changed, &|frame, _| {
            let Read { value, exports, .. } = frame.wire(element, "value")?;
            let (class, shown) = (frame.state.class, frame.spare(Place::Instance, "value"));
            let attr = frame.model()[shown].set("value", value.shown()?.unwrap_or(0.into()));
            (attr.live, attr.rank) = (true, Rank::Stored);
            frame.model()[class].value = Some(shown);
            Ok(Pass { element: Some(value), exports, is_last: None })
        })?;
        if let (Length::Until(_), Some(int)) = (length, element.int()) {
            let terminator = self.read(&format!("{name}_terminator"));
            self.integer(terminator, int)?;
        }
        Ok(read)
    }

    /// Counts the integers before a terminator by reading ahead, since Kaitai's own lists include it.
    fn count_until(&mut self, name: &str, int: ir::IntWire, terminator: i128) -> Said<Code> {
        let (start, ahead) = (self.mark(), self.spare(Place::Instance, &format!("{name}_ahead")));
        let mut value = self.integer(ahead, int)?;
        value
            .parts
            .iter_mut()
            .filter(|part| **part == Part::Attr(ahead))
            .for_each(|part| *part = Part::Text("_".into()));
        self.model()[ahead]
            .set("pos", start)
            .set("repeat", "until")
            .set("repeat-until", value.op("==", terminator));
        Ok(Code::from(ahead).then(".size").op("-", 1))
    }

    /// Adds a parameter to the current block's class.
    pub fn parameter(&mut self, name: &str, ty: Code, argument: Code) -> AttrId {
        let id = self.builder.model.attr(self.state.class, Place::Param(Some(argument)), name, true.into());
        self.model()[id].set("type", ty);
        id
    }

    /// Adds a repeated attribute. `pass` gets the index, and may change the variables in `changed`.
    fn passes(
        &mut self,
        name: &str,
        ending: Ending,
        changed: &BTreeSet<Variable>,
        pass: &dyn Fn(&mut Self, Code) -> Said<Pass>,
    ) -> Said<Read> {
        let attr = self.read(name);
        let (inner, Pass { element, exports, is_last }) = self.item(attr, changed, pass)?;
        if let Some((_, gap)) = inner.stop {
            return Err(gap);
        }
        let (class, list) = (inner.class, Code::from(attr));
        let is_last = is_last.map(|test| self.access(class, "_").code(&test));
        let holder = self.model()[attr].set("type", Part::Call(class));
        let (is_read, has_items) = match ending {
            Ending::Count(count) => {
                holder.set("repeat", "expr").set("repeat-expr", count);
                (true.into(), list.clone().then(".size").op(">", 0))
            }
            Ending::ToEnd => {
                holder.set("repeat", "eos");
                (true.into(), list.clone().then(".size").op(">", 0))
            }
            Ending::Test(first) => {
                holder.set("repeat", "until").set("repeat-until", is_last.unwrap_or(true.into()));
                holder.guard = holder.guard.clone().and(first.clone());
                (first.clone(), first)
            }
        };
        for &variable in changed {
            let value = inner.variables.get(&variable).unwrap_or(&Value::Zero);
            let last = self.access(class, list.clone().then(".last")).value(value);
            self.join(variable, Value::either(has_items.clone(), last, self.variable(variable)));
        }
        let listed =
            |element| Value::either(is_read.clone(), Value::list(list.clone(), class, element), Value::Zero);
        inner.pushes.into_iter().for_each(|(cell, element)| self.assign(cell, listed(element)));
        let value = listed(element.unwrap_or(Value::Item(class)));
        Ok(Read { attr, value, exports: exports.into_iter().map(listed).collect() })
    }

    /// Makes the class of one pass.
    fn item(
        &mut self,
        list: AttrId,
        changed: &BTreeSet<Variable>,
        pass: &dyn Fn(&mut Self, Code) -> Said<Pass>,
    ) -> Said<(State, Pass)> {
        let mut carried: BTreeSet<_> =
            changed.iter().copied().filter(|&variable| self.can_carry(variable)).collect();
        loop {
            let name = format!("{}_item", self.builder.model[list].name);
            self.enter(&name, Some(list));
            let index = self.parameter("index", "u4".into(), "_index".into());
            let parameters: Vec<_> =
                changed.iter().filter_map(|&v| self.carry(v, carried.contains(&v))).collect();
            let outer = std::mem::take(&mut self.fillings);
            let said = pass(self, index.into());
            self.fillings = outer;
            let inner = self.leave();
            let said = said?;
            let count = carried.len();
            for (variable, parameter) in parameters {
                let previous = self.access(inner.class, Code::from(list).index("_index - 1"));
                let value = previous.value(inner.variables.get(&variable).unwrap_or(&Value::Zero));
                let value = Value::either(Code::from("_index").op("==", 0), self.variable(variable), value);
                match value.operand(self.describe(variable).1) {
                    Ok(argument) => self.model()[parameter].place = Place::Param(Some(argument)),
                    Err(_) => _ = carried.remove(&variable),
                }
            }
            if carried.len() == count {
                return Ok((inner, said));
            }
        }
    }

    fn can_carry(&self, variable: Variable) -> bool {
        let is_single = matches!(variable, Variable::Cell(cell) if self.record[cell].single);
        let ty = self.describe(variable).1;
        !is_single
            && matches!(ty, Type::Bool | Type::Int(_) | Type::Float(_) | Type::Bytes(_) | Type::Text(_))
    }

    /// Starts a pass with the value that the pass before left in a variable, or else with an unknown one.
    fn carry(&mut self, variable: Variable, can: bool) -> Option<(Variable, AttrId)> {
        let (name, ty) = self.describe(variable);
        let declared = self.parameter_type(ty).filter(|_| can);
        let parameter =
            declared.map(|declared| self.parameter(&format!("{name}_before"), declared, 0.into()));
        let value = match parameter {
            Some(parameter) => self.typed(parameter.into(), ty),
            None => Value::Unknown(self.gap(format!("hand `{name}` from one pass of a loop to the next"))),
        };
        self.state.variables.insert(variable, value);
        Some((variable, parameter?))
    }
}
