//! Makes up inputs for a record, from its IR alone.
//!
//! The statements are walked as a reader would, but each field is drawn and written out. Where a later statement
//! needs another value of it, such as a size, a tag or a checksum, it leaves a *wish*, and the walk starts again.
//! The result is likely to read, not sure to: try it on the interpreter.

mod eval;
mod field;
mod flow;
mod region;

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash};

use eval::{Datum, Known};
use fastrand::Rng;
use region::Space;
use rustc_hash::FxBuildHasher;
use sniff_engine::Value;
use sniff_runtime::__private::Forms;
use sniff_spec::ir::{Action, Block, Record, RecordId, Spec, StatementId, StatementKind, TableId, Type};

use super::proof::{Place, Site};

/// How often the walk starts again.
const MOST_ROUNDS: usize = 16;

/// After this many steps, or this deep in records, all choices are the least.
const ROOMY: (usize, usize) = (300, 5);

/// After this many steps, or this deep in records, the walk gives up.
const HOPELESS: (usize, usize) = (20_000, 48);

/// What kind of input to make.
#[derive(Clone, Default)]
pub struct Recipe {
    /// Equal seeds give equal inputs.
    pub seed: u64,
    /// The most items that a list of free length has. With 0, all choices are the least.
    pub most: usize,
    /// Values that fields have, unless they turn out to be sizes or offsets.
    pub pins: Vec<(Place, i128)>,
    /// Statements to reach.
    pub goals: Vec<Site>,
}

/// An input for a record.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The file.
    pub bytes: Vec<u8>,
    /// A value for each of the record's inputs.
    pub inputs: Vec<Value>,
}

/// An input that the record is likely to accept.
pub fn sample(spec: &Spec, record: RecordId, recipe: &Recipe) -> Option<Sample> {
    let mut goals = HashSet::new();
    for &(record, statement) in &recipe.goals {
        mark_way(&spec[record], &spec[record].body, statement, &mut |id| goals.extend([(record, id)]));
    }
    let (mut wishes, mut packed, mut sample) = (HashMap::new(), HashMap::new(), None);
    let (mut spent, forms) = (0, sniff_engine::forms_of(spec));
    for round in 0..MOST_ROUNDS {
        let mut walk = Walk {
            spec,
            forms: &forms,
            recipe,
            goals: &goals,
            wishes: &mut wishes,
            packed: &mut packed,
            round,
            is_settled: true,
            steps: 0,
            key: recipe.seed,
            frames: Vec::new(),
            space: Space::default(),
            tables: HashMap::new(),
            pieces: Vec::new(),
        };
        sample = walk.file(record);
        spent += walk.steps.min(HOPELESS.0);
        if walk.is_settled || spent >= 2 * HOPELESS.0 {
            break;
        }
    }
    sample
}

/// Reports `goal` and the statements around it.
fn mark_way(record: &Record, block: &Block, goal: StatementId, mark: &mut impl FnMut(StatementId)) -> bool {
    block.iter().any(|&id| {
        let leads = id == goal
            || record[id].kind.blocks().into_iter().any(|inner| mark_way(record, inner, goal, mark));
        if leads {
            mark(id);
        }
        leads
    })
}

/// Names one run of one statement, the same in every round.
type Key = u64;

/// Which of two wishes for one field wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Urgency {
    /// For variety. The first such wish stands.
    Whim,
    /// For the input to read. The latest such wish stands.
    Need,
    Pin,
    /// A size, an offset or a checksum. Only the statement that made it may change it.
    Exact,
}

struct Wish {
    value: Datum,
    urgency: Urgency,
    by: Key,
}

struct Frame<'s> {
    id: RecordId,
    record: &'s Record,
    cells: Vec<Known>,
    /// Its stored fields, outside loops and arms.
    members: HashMap<&'s str, Known>,
    /// Whether a loop or an arm is open.
    is_nested: bool,
    /// The runs of deferred fields, each with its value and what it captured.
    unsettled: Vec<(StatementId, Known, Vec<Known>)>,
    captured: Vec<Known>,
}

#[derive(Default)]
struct Table {
    keys: HashSet<i128>,
    entries: i128,
    has_run_once: bool,
    numbers: HashMap<i128, i128>,
}

/// One round.
struct Walk<'s> {
    spec: &'s Spec,
    forms: &'s [&'static Forms],
    recipe: &'s Recipe,
    goals: &'s HashSet<Site>,
    wishes: &'s mut HashMap<Key, Wish>,
    /// What each codec made of plain bytes, which are mostly the same from round to round.
    packed: &'s mut HashMap<(&'static str, Vec<u8>), Option<Vec<u8>>>,
    round: usize,
    /// Whether no wish has changed.
    is_settled: bool,
    steps: usize,
    key: Key,
    frames: Vec<Frame<'s>>,
    space: Space,
    tables: HashMap<TableId, Table>,
    /// The pieces that are not joined yet: where each lies in the run that is being made, and its size.
    pieces: Vec<(std::ops::Range<usize>, Option<Known>)>,
}

impl<'s> Walk<'s> {
    fn file(&mut self, id: RecordId) -> Option<Sample> {
        let record = &self.spec[id];
        let (mut arguments, mut inputs) = (Vec::new(), Vec::new());
        for (index, input) in record.inputs.iter().enumerate() {
            let ty = &record[input.cell].ty;
            let known = self.under(("input", index), |this| this.input(ty, Place::Input(index)));
            inputs.push(match ty {
                Type::Int(_) => Value::int(known.int()),
                Type::Bool => Value::Bool(known.int() != 0),
                _ => Value::zero(ty),
            });
            arguments.push(known);
        }
        self.record(id, arguments)?;
        Some(Sample { bytes: self.finish_space()?, inputs })
    }

    fn frame(&mut self) -> &mut Frame<'s> {
        self.frames.last_mut().expect("a record is open")
    }

    /// Runs `walk` with a key of its own.
    fn under<T>(&mut self, part: impl Hash, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.key;
        self.key = Rng::with_seed(FxBuildHasher.hash_one((outer, part))).u64(..);
        let result = walk(self);
        self.key = outer;
        result
    }

    /// The same numbers for this statement in every round.
    fn dice(&self, purpose: &str) -> Rng {
        Rng::with_seed(FxBuildHasher.hash_one((self.key, purpose)))
    }

    /// The most items that a list has here.
    fn most(&self) -> usize {
        if self.steps > ROOMY.0 || self.frames.len() > ROOMY.1 { 0 } else { self.recipe.most }
    }

    fn is_goal(&mut self, id: StatementId) -> bool {
        let record = self.frame().id;
        self.goals.contains(&(record, id))
    }

    fn step(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.saturating_add(steps);
        (self.steps < HOPELESS.0 && self.frames.len() < HOPELESS.1).then_some(())
    }

    /// Walks a record, and returns its value and its exports.
    fn record(&mut self, id: RecordId, arguments: Vec<Known>) -> Option<(Known, Vec<Known>)> {
        let record = &self.spec[id];
        let mut cells = vec![Known::default(); record.cells.len()];
        record.inputs.iter().zip(arguments).for_each(|(input, argument)| cells[input.cell.0] = argument);
        let (members, unsettled, captured) = Default::default();
        self.frames.push(Frame { id, record, cells, members, is_nested: false, unsettled, captured });
        self.actions(&record.before);
        self.block(&record.body)?;
        self.actions(&record.after);
        let frame = self.frames.pop()?;
        let exports = record.exports.iter().map(|cell| frame.cells[cell.0].clone()).collect();
        let members = frame.members.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        Some((Datum::Struct(std::rc::Rc::new(members)).into(), exports))
    }

    fn actions(&mut self, actions: &[Action]) {
        for action in actions {
            match action {
                Action::Assign(cell, value) => self.frame().cells[cell.0] = self.eval(value),
                Action::Push(cell, value) => {
                    let value = self.eval(value);
                    self.frame().cells[cell.0].push(value);
                }
                Action::Clear(cell) => self.frame().cells[cell.0] = Known::default(),
                Action::Settle(field) => self.settle(*field),
            }
        }
    }

    fn block(&mut self, block: &Block) -> Option<()> {
        block.iter().try_for_each(|&id| self.under(id, |this| this.statement(id)))
    }

    fn statement(&mut self, id: StatementId) -> Option<()> {
        self.step(1)?;
        let statement = &self.frame().record[id];
        self.actions(&statement.before);
        match &statement.kind {
            StatementKind::Field(field) => self.field(id, field)?,
            StatementKind::If(branch) => self.branch(branch)?,
            StatementKind::ReadOnly(block) => self.block(block)?,
            StatementKind::Loop(repeat) => self.repeat(id, repeat)?,
            StatementKind::Match(choice) => self.choose(choice)?,
            StatementKind::Within(within) => self.within(within)?,
            StatementKind::At(at) => self.at(at)?,
            StatementKind::Bits(bits) => self.bits(bits)?,
            StatementKind::Align { to, fill, .. } => self.align(to, *fill)?,
            StatementKind::Unread { is_pool: true, .. } => self.pool(),
            StatementKind::Unread { count, .. } => self.unread(count.as_ref())?,
            StatementKind::Let { cell, value, .. } => self.frame().cells[cell.0] = self.eval(value),
            StatementKind::Remember { table, key, value, .. } => {
                let (key, value) = (self.eval(key).int(), self.eval(value).int());
                self.tables.entry(*table).or_default().numbers.insert(key, value);
            }
            StatementKind::Mark(_) => {}
            StatementKind::Assert(condition) => drop(self.steer(&condition.test, true, Urgency::Need)),
            StatementKind::Scope(tables, body) => {
                let outer: Vec<_> =
                    tables.iter().map(|id| (*id, self.tables.remove(id).unwrap_or_default())).collect();
                self.block(body)?;
                self.tables.extend(outer);
            }
            StatementKind::Shared(shared) => self.shared(shared)?,
        }
        self.actions(&statement.after);
        Some(())
    }
}
