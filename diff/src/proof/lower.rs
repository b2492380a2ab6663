//! From a record's statements to a [`Program`].

mod field;
mod flow;
mod term;

use std::collections::{HashMap, HashSet};

use sniff_spec::ir::{
    Action, At, Block, CellId, CodecKind, Expr, Form, Length, Position, Progress, Record, RecordId, ShapeId,
    Spec, StatementId, StatementKind, TableId, Within,
};

use super::program::{
    Ending, Event, Expansion, Kind, Mark, Opaque, Origin, Program, Step, Table, Term, Var, Variable,
};
use super::word::Width;
use crate::pairing::Side;

/// Past this many variables, nothing more is spelled out.
const MOST_VARIABLES: usize = 50_000;

/// The program of a record, with these parts spelled out.
pub fn lower(side: Side<'_>, record: RecordId, expanded: &HashSet<Expansion>) -> Program {
    let mut lowering = Lowering {
        side,
        expanded,
        program: Program::default(),
        steps: Vec::new(),
        frames: Vec::new(),
        depth: 0,
        trials: 0,
    };
    lowering.enter(record, String::new(), None);
    let declared = lowering.record();
    lowering.program.inputs =
        declared.inputs.iter().map(|input| lowering.frame().cells[input.cell.0]).collect();
    lowering.record_body();
    for (name, &cell) in side.exports(record).into_iter().zip(&declared.exports) {
        let value = Term::Var(lowering.frame().cells[cell.0]);
        lowering.mark(format!("export {name}"), value);
    }
    Program { body: lowering.steps, ..lowering.program }
}

struct Lowering<'a> {
    side: Side<'a>,
    expanded: &'a HashSet<Expansion>,
    /// How many arms of a `try` are open.
    trials: usize,
    program: Program,
    /// The block so far.
    steps: Vec<Step>,
    /// The record, then those that are being spelled out in it.
    frames: Vec<Frame>,
    /// How many loops are open.
    depth: usize,
}

struct Frame {
    record: RecordId,
    cells: Vec<Var>,
    statement: Option<StatementId>,
    /// The current shape, and its path.
    shape: (ShapeId, String),
    /// The record's value, if an expression may look into it.
    handle: Option<Var>,
    /// For each deferred field, the list of its runs that are not settled.
    unsettled: HashMap<StatementId, Var>,
    /// What [`Expr::Captured`](sniff_spec::ir::Expr::Captured) stands for.
    captured: Vec<Term>,
}

impl<'a> Lowering<'a> {
    fn spec(&self) -> &'a Spec {
        self.side.spec()
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a record is open")
    }

    fn record(&mut self) -> &'a Record {
        &self.spec()[self.frame().record]
    }

    fn origin(&self) -> Option<Origin> {
        let mut sites = self.frames.iter().filter_map(|frame| Some((frame.record, frame.statement?)));
        let outermost = sites.next()?;
        Some(Origin { site: sites.next_back().unwrap_or(outermost), outermost })
    }

    fn variable(&mut self, width: Width) -> Var {
        self.program.variables.push(Variable { width, depth: self.depth });
        self.program.variables.len() - 1
    }

    fn set(&mut self, var: Var, value: Term) {
        self.steps.push(Step::Set(var, value));
    }

    /// A new variable with this value.
    fn keep(&mut self, width: Width, value: Term) -> Var {
        let var = self.variable(width);
        self.set(var, value);
        var
    }

    fn require(&mut self, test: Term) {
        // There a failure leads to another arm, so it matters where it happens.
        if self.trials > 0 {
            self.event(Kind::Demand, vec![test.clone()]);
        }
        self.steps.push(Step::Require(test, self.origin()));
    }

    fn mark(&mut self, path: String, value: Term) {
        let (fresh, origin) = (self.variable(Width::ANY), self.origin());
        self.program.variables[fresh].depth = usize::MAX;
        self.program.paths.insert(path.clone());
        let var = self.program.marks.entry(path).or_insert(Mark { var: fresh, origin }).var;
        self.set(var, value);
    }

    /// Adds an event, for the caller to complete.
    fn event(&mut self, mut kind: Kind, mut operands: Vec<Term>) -> &mut Event {
        operands.extend(self.take_cell(kind.cell_mut()));
        let origin = self.origin().expect("an event is in a statement");
        self.steps.push(Step::Event(Box::new(Event {
            label: format!("{kind:?}"),
            kind,
            operands,
            target: None,
            path: None,
            names: None,
            origin,
            expansion: None,
            body: Vec::new(),
            progress: Progress::Sure,
        })));
        self.last_event()
    }

    /// The value of the cell that a layout depends on. Its number differs from spec to spec, and so is wiped.
    fn take_cell(&mut self, cell: Option<&mut CellId>) -> Option<Term> {
        Some(Term::Var(self.frame().cells[std::mem::replace(cell?, CellId(0)).0]))
    }

    fn last_event(&mut self) -> &mut Event {
        let Some(Step::Event(event)) = self.steps.last_mut() else { unreachable!("an event was just added") };
        event
    }

    fn is_expanded(&self, expansion: Expansion) -> bool {
        self.expanded.contains(&expansion) && self.program.variables.len() < MOST_VARIABLES
    }

    /// Opens a record, with its cells at their first values.
    fn enter(&mut self, id: RecordId, path: String, handle: Option<Var>) {
        let record = &self.spec()[id];
        let mut cells = Vec::new();
        for (index, cell) in record.cells.iter().enumerate() {
            let var = self.variable(term::width(&cell.ty));
            if cell.single || !cell.read {
                self.program.variables[var].depth = usize::MAX;
            } else if record.inputs.iter().all(|input| input.cell.0 != index) {
                self.set(var, term::zero(&cell.ty));
            }
            cells.push(var);
        }
        let unsettled =
            field::deferred(record).map(|id| (id, self.keep(Width::HANDLE, Term::int(0)))).collect();
        let shape = (record.shape, path);
        self.frames.push(Frame {
            record: id,
            cells,
            statement: None,
            shape,
            handle,
            unsettled,
            captured: Vec::new(),
        });
    }

    fn record_body(&mut self) {
        let record = self.record();
        self.actions(&record.before);
        self.block(&record.body);
        self.actions(&record.after);
    }

    fn actions(&mut self, actions: &[Action]) {
        for action in actions {
            let (cell, value) = match action {
                Action::Assign(cell, value) => (cell, self.term(value)),
                Action::Push(cell, value) => {
                    (cell, term::push(self.frame().cells[cell.0], vec![self.term(value)]))
                }
                Action::Clear(cell) => (cell, term::zero(&self.record()[*cell].ty)),
                Action::Settle(field) => {
                    self.settle(*field);
                    continue;
                }
            };
            let var = self.frame().cells[cell.0];
            self.set(var, value);
        }
    }

    fn block(&mut self, block: &Block) {
        for &id in block {
            let statement = &self.record()[id];
            let outer = self.frame().statement.replace(id);
            self.actions(&statement.before);
            self.statement(id, &statement.kind);
            self.actions(&statement.after);
            self.frame().statement = outer;
        }
    }

    fn statement(&mut self, id: StatementId, kind: &StatementKind) {
        match kind {
            StatementKind::Field(field) => self.field(id, field),
            StatementKind::If(branch) if branch.is_trial() => self.if_readable(branch),
            StatementKind::If(branch) => {
                let test = self.term(&branch.condition.test);
                let end = self.branch(test, &branch.condition.text, |this| this.block(&branch.then));
                self.block(&branch.otherwise);
                self.land(end);
            }
            StatementKind::ReadOnly(block) => self.block(block),
            StatementKind::Loop(repeat) => self.repeat(id, repeat),
            StatementKind::Match(choice) => self.choice(choice),
            StatementKind::Within(region) => self.within(region),
            StatementKind::At(placed) => self.at(placed),
            StatementKind::Bits(bits) => {
                self.enclose(
                    Kind::Bits { lsb: bits.lsb, is_shared: bits.is_shared, container: bits.container },
                    Vec::new(),
                    &bits.body,
                );
            }
            StatementKind::Align { to, fill, .. } => {
                let to = self.term(to);
                self.event(Kind::Align(*fill), vec![to]);
            }
            StatementKind::Unread { count, .. } => {
                let count = count.iter().map(|count| self.term(count)).collect();
                self.event(Kind::Unread, count);
            }
            StatementKind::Let { cell, value, .. } => self.actions(&[Action::Assign(*cell, value.clone())]),
            StatementKind::Remember { table, key, value, .. } => {
                let operands = vec![self.term(key), self.term(value)];
                self.event(Kind::Remember(self.table(*table)), operands);
            }
            StatementKind::Mark(mark) => _ = self.event(Kind::Mark(mark.key()), Vec::new()),
            StatementKind::Assert(condition) => {
                let test = self.term(&condition.test);
                self.require(test);
            }
            StatementKind::Scope(tables, body) => {
                let mut tables: Vec<Table> = tables.iter().map(|&table| self.table(table)).collect();
                tables.sort();
                self.enclose(Kind::Scope(tables), Vec::new(), body);
            }
            StatementKind::Shared(shared) => {
                let operands =
                    [&shared.key.value].into_iter().chain(&shared.by).map(|e| self.term(e)).collect();
                self.enclose(Kind::Shared(self.table(shared.table)), operands, &shared.body);
            }
        }
    }

    fn table(&self, id: TableId) -> Table {
        (self.side.table(id).into(), self.spec()[id].first, self.spec()[id].new)
    }

    fn enclose(&mut self, kind: Kind, operands: Vec<Term>, body: &Block) {
        self.event(kind, operands);
        self.block(body);
        self.event(Kind::Close, Vec::new());
    }

    /// Adds steps that run if `test` holds, and returns the jump at their end.
    fn branch(&mut self, test: Term, text: &str, then: impl FnOnce(&mut Self)) -> usize {
        let start = self.steps.len();
        self.steps.push(Step::Branch { test, text: text.into(), target: 0 });
        then(self);
        self.steps.push(Step::Jump(0));
        self.land(start);
        self.steps.len() - 1
    }

    /// Points a branch or a jump at the next step.
    fn land(&mut self, jump: usize) {
        let here = self.steps.len();
        if let Step::Branch { target, .. } | Step::Jump(target) = &mut self.steps[jump] {
            *target = here;
        }
    }

    /// The path of a slot of the current shape.
    fn slot_path(&mut self, slot: usize) -> String {
        let (shape, path) = self.frame().shape.clone();
        match self.spec()[shape].form {
            Form::Struct => format!("{path}.{}", self.side.slot(shape, slot)),
            Form::Unit | Form::Value => path,
        }
    }

    fn in_shape(&mut self, shape: Option<(ShapeId, String)>, fill: impl FnOnce(&mut Self)) {
        let outer = self.frame().shape.clone();
        self.frame().shape = shape.unwrap_or_else(|| outer.clone());
        fill(self);
        self.frame().shape = outer;
    }

    fn within(&mut self, region: &Within) {
        let (ending, size) = region.size.as_ref().map(|size| self.length(size)).unzip();
        let mut operands: Vec<Term> = size.into_iter().flatten().collect();
        let codec = region.codec.as_ref().map(|codec| {
            operands.extend(codec.size.iter().map(|size| self.term(&size.value)));
            match &codec.kind {
                CodecKind::Builtin(name) => (*name).into(),
                CodecKind::Transform(signature, arguments) => {
                    operands.extend(arguments.iter().map(|argument| self.term(argument)));
                    signature.name.into()
                }
                CodecKind::Extern(id, arguments) => {
                    operands.extend(arguments.iter().map(|argument| self.term(argument)));
                    format!("extern {}", self.spec()[*id].name)
                }
            }
        });
        self.enclose(Kind::Within(ending, codec), operands, &region.body);
    }

    /// How something ends, with its count. A prefix is read here, like a field of its own.
    fn length(&mut self, length: &Length) -> (Ending, Option<Term>) {
        match length {
            Length::Exact(amount) => (Ending::Count, Some(self.term(&amount.value))),
            Length::Prefix(wire) => (Ending::Count, Some(Term::Var(self.integer(*wire, Kind::Int)))),
            Length::ToEnd => (Ending::ToEnd, None),
            Length::Until(terminator) => (Ending::Terminator(*terminator), None),
        }
    }

    fn at(&mut self, placed: &At) {
        let (last, offset) = match &placed.position {
            Position::Offset(offset) => (None, Some(&offset.value)),
            Position::Last(bytes) => (Some(bytes.clone()), None),
        };
        let bounds = placed.inside.iter().flat_map(|inside| &inside.bounds);
        let any = Expr::int(1);
        let operands = offset
            .into_iter()
            .chain(&placed.length)
            .chain(bounds)
            .chain([placed.align.as_ref().map_or(&any, |(multiple, _)| multiple)])
            .map(|operand| self.term(operand))
            .collect();
        let kind = Kind::At { last, until_next: placed.length.is_some(), is_apart: placed.is_apart };
        self.enclose(kind, operands, &placed.body);
    }

    fn define(&mut self, operation: Opaque, width: Width, operand: Var, result: Var) {
        self.steps.push(Step::Define(operation, width, operand, result));
    }
}
