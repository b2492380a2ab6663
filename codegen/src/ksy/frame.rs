//! Runs the statements of a record, keeping track of what each cell holds.

use std::collections::BTreeMap;

use sniff_spec::ir::{Action, CellId, Form, Record, ShapeId, Statement, StatementId, StatementKind, Type};
use sniff_spec::source::Span;

use super::build::Builder;
use super::code::{Binding, Code, Part};
use super::facts::Variable;
use super::library::Helper;
use super::model::{AttrId, Class, ClassId, Model, Place, Rank};
use super::value::{Access, Gap, Said, Value};

/// Beyond this many choices, one inside another, a list or a record is given up on.
const MAX_CHOICES: usize = 8;

pub struct Frame<'a, 'b> {
    pub builder: &'b mut Builder<'a>,
    pub record: &'a Record,
    /// The statement being run.
    pub span: Span,
    pub state: State,
    /// Those of the blocks around the current one, innermost last.
    outer: Vec<State>,
    /// Those of the current shape.
    pub fillings: Vec<Filling>,
}

/// Where the run stands in one block.
pub struct State {
    pub class: ClassId,
    /// The shape whose slots are being filled.
    pub shape: ShapeId,
    /// The conditions around the current block, inside the class.
    pub guard: Code,
    /// When the current block has taken the rest of the stream as bytes, and why.
    pub stop: Option<(Code, Gap)>,
    /// What the block has assigned.
    pub variables: BTreeMap<Variable, Value>,
    /// What the current pass appends to cells that are lists.
    pub pushes: Vec<(CellId, Value)>,
    pub stream: Stream,
    /// Inside `bits`, whether they are read from the lowest of each byte.
    pub lowest_first: bool,
}

#[derive(Clone)]
pub struct Stream {
    /// The current region.
    pub io: Code,
    /// The file, or the decoded bytes, in which offsets count.
    pub file: Code,
    /// Where the region starts there.
    pub base: Code,
}

/// One way in which a slot gets its value.
#[derive(Clone)]
pub struct Filling {
    pub slot: usize,
    /// The class in whose terms it is.
    pub class: ClassId,
    pub guard: Code,
    pub value: Value,
}

impl Stream {
    /// The stream of a class, as a file of its own.
    pub fn whole(class: ClassId) -> Self {
        Self { io: Part::Io(class).into(), file: Part::Io(class).into(), base: 0.into() }
    }
}

impl<'a, 'b> Frame<'a, 'b> {
    pub fn new(builder: &'b mut Builder<'a>, record: &'a Record, class: ClassId) -> Self {
        let (variables, pushes, stop, lowest_first) = Default::default();
        let (shape, guard, stream) = (record.shape, true.into(), Stream::whole(class));
        let state = State { class, shape, guard, stop, variables, pushes, stream, lowest_first };
        Self { builder, record, span: record.span, state, outer: Vec::new(), fillings: Vec::new() }
    }

    pub fn model(&mut self) -> &mut Model {
        &mut self.builder.model
    }

    pub fn gap(&self, what: impl Into<String>) -> Gap {
        Gap { span: self.span, what: what.into() }
    }

    pub fn access(&self, class: ClassId, object: impl Into<Code>) -> Access<'_> {
        Access { model: &self.builder.model, class, object: object.into() }
    }

    pub fn helper(&mut self, helper: Helper) -> Code {
        self.model().helpers.insert(helper);
        helper.name().into()
    }

    /// When the next statement runs.
    pub fn active(&self) -> Code {
        let going = self.state.stop.as_ref().map_or(true.into(), |(stopped, _)| stopped.clone().negated());
        self.state.guard.clone().and(going)
    }

    /// Adds an attribute that is dropped again unless something needs it.
    pub fn spare(&mut self, place: Place, name: &str) -> AttrId {
        let guard = self.active();
        self.builder.model.attr(self.state.class, place, name, guard)
    }

    /// Adds an attribute that reads the next bytes.
    pub fn read(&mut self, name: &str) -> AttrId {
        let id = self.spare(Place::Seq, name);
        self.model()[id].live = true;
        id
    }

    /// Gives code a name, so that it is spelled out only once.
    pub fn named(&mut self, name: &str, code: Code) -> Code {
        if code.binding == Binding::Atom {
            return code;
        }
        let id = self.spare(Place::Instance, name);
        self.model()[id].set("value", code);
        id.into()
    }

    /// The offset in the current region. An instance is evaluated later, so it cannot ask the stream.
    pub fn mark(&mut self) -> Code {
        let (model, guard) = (&self.builder.model, self.active());
        let mut read =
            model[self.state.class].attrs.iter().copied().filter(|&id| model[id].place == Place::Seq);
        let ty = Code::from(Helper::Position.name()).call(["_io.pos".into()]);
        let last =
            read.next_back().filter(|&id| model[id].get("type") == Some(&ty) && model[id].guard == guard);
        let id = last.unwrap_or_else(|| self.spare(Place::Seq, "mark"));
        self.helper(Helper::Position);
        self.model()[id].set("type", ty);
        Code::from(id).then(".value")
    }

    pub fn variable(&self, variable: Variable) -> Value {
        let mut states = [&self.state].into_iter().chain(self.outer.iter().rev());
        states.find_map(|state| state.variables.get(&variable)).cloned().unwrap_or(Value::Zero)
    }

    pub fn assign(&mut self, cell: CellId, value: Value) {
        self.state.variables.insert(Variable::Cell(cell), value);
    }

    pub fn describe(&self, variable: Variable) -> (String, &'a Type) {
        match variable {
            Variable::Cell(cell) => (self.record[cell].name.clone(), &self.record[cell].ty),
            Variable::Started(table) => (format!("{}_started", self.builder.spec[table].name), &Type::Bool),
        }
    }

    /// Sets a variable to a value that depends on the way taken.
    pub fn join(&mut self, variable: Variable, value: Value) {
        let (name, ty) = self.describe(variable);
        let value = match (&value, ty) {
            (Value::Either(_), Type::Bool | Type::Int(_) | Type::Float(_) | Type::Bytes(_)) => {
                let code = value.operand(ty).map(|code| self.named(&format!("{name}_so_far"), code));
                code.map_or_else(Value::Unknown, Value::Plain)
            }
            _ if value.depth() > MAX_CHOICES => {
                Value::Unknown(self.gap(format!("tell which `{name}` is the latest")))
            }
            _ => value,
        };
        self.state.variables.insert(variable, value);
    }

    /// Gives up on what these statements assign.
    pub fn forget(&mut self, block: &[StatementId], gap: &Gap) {
        for variable in self.builder.facts.assigned(self.record, block) {
            self.state.variables.insert(variable, Value::Unknown(gap.clone()));
        }
    }

    pub fn fill(&mut self, slot: usize, value: Value) {
        self.fillings.push(Filling { slot, class: self.state.class, guard: self.active(), value });
    }

    pub fn slot_name(&self, slot: usize) -> &'a str {
        &self.builder.spec[self.state.shape].slots[slot].name
    }

    /// Leaves out all that follows in the stream whenever `when` holds.
    pub fn stop(&mut self, when: Code, gap: Gap) {
        let (before, gap) = self.state.stop.take().unwrap_or((false.into(), gap));
        let stopped = self.named("rest_is_unread", before.or(when));
        self.state.stop = (!stopped.is(false)).then_some((stopped, gap));
    }

    pub fn block(&mut self, block: &[StatementId]) {
        for &id in block {
            if self.active().is(false) {
                return;
            }
            let statement = &self.record[id];
            self.span = statement.span;
            self.actions(&statement.before);
            let count = self.builder.model[self.state.class].attrs.len();
            let said = self.statement(statement);
            self.span = statement.span;
            if let Err(gap) = said {
                self.builder.model[self.state.class].attrs.truncate(count);
                self.as_bytes(id, gap);
            }
            self.actions(&statement.after);
        }
    }

    fn statement(&mut self, statement: &'a Statement) -> Said<()> {
        match &statement.kind {
            StatementKind::Field(field) => self.field(field, &statement.doc)?,
            StatementKind::If(branch) => self.branch(branch, &statement.doc)?,
            StatementKind::ReadOnly(block) => self.block(block),
            StatementKind::Loop(repeat) => self.repeat(repeat, &statement.doc)?,
            StatementKind::Match(choice) => self.choice(choice, &statement.doc)?,
            StatementKind::Within(region) => self.within(region, &statement.doc)?,
            StatementKind::At(placed) => self.placed(placed, &statement.doc),
            StatementKind::Bits(bits) => self.bits(bits)?,
            StatementKind::Shared(shared) => self.shared(shared)?,
            StatementKind::Scope(tables, body) => self.scope(tables, body),
            StatementKind::Align { to, .. } => {
                let position = self.state.stream.base.clone().op("+", "_io.pos");
                let size = position.sign("-").op("%", self.code(to)?);
                let padding = self.read("padding");
                self.model()[padding].set("size", size).add_doc(&statement.doc);
            }
            StatementKind::Unread { count, .. } => {
                let (size, unread) =
                    (count.as_ref().map(|count| self.code(count)).transpose()?, self.read("unread"));
                match size {
                    Some(size) => self.model()[unread].set("size", size),
                    None => self.model()[unread].set("size-eos", true),
                }
                .add_doc(&statement.doc);
            }
            StatementKind::Let { cell, value, .. } => self.define(*cell, value, &statement.doc),
            // What reads these says that Kaitai cannot.
            StatementKind::Remember { .. } | StatementKind::Mark(_) => {}
            StatementKind::Assert(condition) => {
                if let Ok(test) = self.code(&condition.test) {
                    let check = self.read("check");
                    self.model()[check].set("size", 0).set("valid/expr", test).add_doc(&statement.doc);
                }
            }
        }
        Ok(())
    }

    /// Reads a statement as bytes: its own if their number is known, and otherwise all that are left.
    fn as_bytes(&mut self, id: StatementId, gap: Gap) {
        let statement = &self.record[id];
        let bytes = self.read(&self.block_name(&[id]).unwrap_or("rest".into()));
        self.model()[bytes].add_doc(&statement.doc);
        self.forget(&[id], &gap);
        match statement.size.fixed() {
            Some(size) => self.keep_as_bytes(bytes, &gap).set("size", i128::from(size)),
            None => self.keep_as_bytes(bytes, &gap).set("size-eos", true),
        };
        if !statement.size.exact {
            self.stop(true.into(), gap);
        }
    }

    pub fn keep_as_bytes(&mut self, id: AttrId, gap: &Gap) -> &mut super::model::Attr {
        self.builder.warn(gap, "what needs that is exported as bytes");
        let attr = &mut self.model()[id];
        attr.name += "_bytes";
        attr.add_doc(&format!("Kept as bytes: Kaitai cannot {}.", gap.what));
        attr
    }

    /// The first name in a block.
    pub fn block_name(&self, block: &[StatementId]) -> Option<String> {
        block.iter().find_map(|&id| match &self.record[id].kind {
            StatementKind::Field(field) if !field.name.is_empty() => Some(field.name.clone()),
            StatementKind::Match(choice) => Some(self.slot_name(choice.slot).into()),
            StatementKind::Loop(repeat) => repeat.list.map(|list| self.slot_name(list.slot).into()),
            kind => kind.blocks().into_iter().find_map(|inner| self.block_name(inner)),
        })
    }

    pub fn actions(&mut self, actions: &[Action]) {
        for action in actions {
            match action {
                Action::Assign(cell, expr) if self.record[*cell].read => {
                    let value = self.value(expr).unwrap_or_else(Value::Unknown);
                    self.assign(*cell, value);
                }
                Action::Push(cell, expr) => {
                    let value = self.value(expr).unwrap_or_else(Value::Unknown);
                    self.state.pushes.push((*cell, value));
                }
                Action::Clear(cell) => self.assign(*cell, Value::Zero),
                Action::Assign(..) | Action::Settle(_) => {}
            }
        }
    }

    /// Moves into a block of a class, whose attributes are read if `guard` holds.
    pub fn enter_block(&mut self, class: ClassId, guard: Code) {
        let (stream, (variables, pushes, stop)) = (self.state.stream.clone(), Default::default());
        let inner = State { class, guard, stream, variables, pushes, stop, ..self.state };
        self.outer.push(std::mem::replace(&mut self.state, inner));
    }

    /// Moves into a new class for a block.
    pub fn enter(&mut self, name: &str, holder: Option<AttrId>) {
        let parent = self.state.class;
        let name = format!("{} {name}", self.builder.model.classes[self.outermost().0].name);
        let class = self.model().class(Class { name, parent: Some(parent), holder, ..Class::default() });
        self.enter_block(class, true.into());
    }

    /// Moves back out, and gives the state at the end of the block.
    pub fn leave(&mut self) -> State {
        std::mem::replace(&mut self.state, self.outer.pop().expect("a block has been entered"))
    }

    fn outermost(&self) -> ClassId {
        ClassId(self.builder.spec[self.record.shape].record.0)
    }

    /// Gives the class an attribute for each slot of its shape, named as in the JSON.
    pub fn finish(&mut self, shape: ShapeId) {
        let (class, shape) = (self.state.class, &self.builder.spec[shape]);
        let (fillings, mut by_slot) =
            (std::mem::take(&mut self.fillings), vec![Vec::new(); shape.slots.len()]);
        fillings.iter().for_each(|filling| by_slot[filling.slot].push(filling));
        for (slot, ways) in shape.slots.iter().zip(by_slot) {
            let value = (ways.iter())
                .rfold(Value::Zero, |rest, way| Value::either(way.guard.clone(), way.value.clone(), rest));
            let Ok(Some(code)) = value.shown() else { continue };
            let guard = ways.iter().fold(false.into(), |guard: Code, way| guard.or(way.guard.clone()));
            let id = self.model().attr(class, Place::Instance, &slot.name, guard);
            let attr = self.model()[id].set("value", code);
            (attr.live, attr.rank, attr.doc) = (true, Rank::Stored, slot.doc.clone());
            self.model()[class].value = (shape.form == Form::Value).then_some(id);
        }
        self.builder.fillings.insert(class, fillings);
    }
}
