//! The reader: records, and the statements that need no file of their own.

mod context;
mod field;
mod flow;
mod memory;
mod pager;
mod region;
mod replay;
mod shape;
mod trial;
mod wire;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use sniff_runtime::__private::Notes;
use sniff_runtime::{Layout, Limits, Reader, Result};
use sniff_spec::ir::{Block, RecordId, ShapeId, Spec, Statement, StatementId, StatementKind};

use self::memory::Memory;
pub use self::pager::Paging;
pub(crate) use self::replay::Replay;
use self::replay::{Needs, Source};
use self::shape::notes_of;
use super::coverage::{Coverage, Site};
use super::eval::Engine;
use super::frame::Frames;
use super::trace::{Kind, Tracer};
use super::{Blob, Failure, Interpreter, Value};

/// What an allocation costs beside its content: its counts, and the allocator's own words.
const ALLOCATION: usize = 32;

/// One reading of one file.
pub(super) struct Reading<'s> {
    frames: Frames<'s>,
    input: Blob,
    /// A copy of the decoded region that is being read, once a page in it has been dropped.
    decoded: Option<Blob>,
    limits: Limits,
    memory: Memory,
    paging: Paging,
    source: Option<Rc<Source>>,
    needs: FxHashMap<Site, Needs>,
    /// Whether an array may become [`Value::Numbers`]: not inside a field that an expression reads.
    pub compact: bool,
    /// The slots of the shapes that are being filled. The current one's start at `shape`.
    slots: Vec<Value>,
    shape: usize,
    /// The notes of those that have a layout.
    notes: Vec<(ShapeId, Notes)>,
    /// Takes the notes that no struct keeps.
    unkept: Notes,
    no_slots: Rc<[Value]>,
    pub tracer: Option<Tracer<'s>>,
    pub coverage: Option<Coverage>,
    pub misses: crate::Misses,
    /// The arms that the writer took, if its output is read as a check.
    pub written_arms: Option<Vec<usize>>,
}

impl<'s> Reading<'s> {
    pub fn new(spec: &'s Spec, input: &Blob, limits: Limits, paging: Paging) -> Self {
        Self {
            frames: Frames::new(spec),
            input: input.clone(),
            decoded: None,
            limits,
            memory: Memory::new(limits, input.len()),
            paging,
            source: None,
            needs: FxHashMap::default(),
            compact: true,
            slots: Vec::new(),
            shape: 0,
            notes: Vec::new(),
            unkept: Notes::default(),
            no_slots: Rc::default(),
            tracer: None,
            coverage: None,
            misses: crate::Misses::default(),
            written_arms: None,
        }
    }

    pub fn file(&mut self, what: &Interpreter<'s>) -> Result<Value, Failure> {
        let (value, ()) = self.outermost(what, |r, gaps| r.finish(gaps))?;
        if let (Some(coverage), Some(layout)) = (&mut self.coverage, value.layout()) {
            coverage.gaps(layout);
        }
        Ok(value)
    }

    pub fn prefix(&mut self, what: &Interpreter<'s>) -> Result<(Value, usize), Failure> {
        self.outermost(what, |r, gaps| Ok(r.finish_prefix(gaps)))
    }

    fn outermost<T>(
        &mut self,
        what: &Interpreter<'s>,
        finish: impl FnOnce(&mut Reader, Option<&mut Layout>) -> Result<T>,
    ) -> Result<(Value, T), Failure> {
        self.frames.cells.extend_from_slice(&what.inputs);
        let result = Reader::run(&self.input.clone(), what.limits, |r| {
            self.written_arms.take().into_iter().for_each(|arms| r.expect_arms(arms));
            let mut value = self.record(r, what.record, what.inputs.len())?;
            let gaps = match value.slots_mut().last_mut() {
                Some(Value::Layout(layout)) if what.spec[what.record].places => {
                    Some(&mut **layout.get_or_insert_default())
                }
                _ => None,
            };
            if let Some(tracer) = self.tracer.as_mut().filter(|_| gaps.is_some()) {
                tracer.gaps(r, Site { record: what.record, statement: StatementId(0) });
            }
            let finished = finish(r, gaps)?;
            Ok((value, finished))
        });
        result.map_err(|error| self.frames.failure(error))
    }

    /// Reads a record whose arguments are on top of the cells.
    fn record(&mut self, r: &mut Reader, id: RecordId, arguments: usize) -> Result<Value> {
        let record = &self.frames.spec[id];
        if record.scouts {
            self.scout(r, id, arguments);
        }
        if record.recursive {
            r.descend()?;
        }
        let outer = self.frames.enter(id, arguments);
        let outer_base = self.tracer.as_mut().map(Tracer::enter_record);
        let slots = self.make(r, record.shape, |this, r| {
            this.act(r, &record.before)?;
            this.block(r, &record.body)?;
            this.act(r, &record.after)
        });
        if let (Some(tracer), Some(base)) = (&mut self.tracer, outer_base) {
            tracer.leave_record(base);
        }
        self.frames.leave(outer, arguments);
        if record.recursive {
            r.ascend();
        }
        slots.map(Value::Struct)
    }

    #[inline(never)]
    fn scout(&mut self, r: &mut Reader, id: RecordId, arguments: usize) {
        self.frames.ties += 1;
        r.scout(|r| {
            let mut scout = Self::new(self.frames.spec, &self.input, self.limits, self.paging);
            scout.frames.cells.extend_from_slice(&self.frames.cells[self.frames.cells.len() - arguments..]);
            scout.record(r, id, arguments)
        });
    }

    /// Pays for values.
    #[inline]
    fn charge(&mut self, r: &Reader, bytes: usize) -> Result<()> {
        let offset = || if std::ptr::eq(r.space(), &*self.input) { r.position() as usize } else { 0 };
        r.calc(self.memory.take(bytes).or_else(|_| self.memory.insist(bytes, offset())))
    }

    fn block(&mut self, r: &mut Reader, block: &'s Block) -> Result<()> {
        let record = self.frames.top.record;
        for &id in block {
            let statement = &record[id];
            if self.fixed_number(r, statement) {
                continue;
            }
            if let Err(error) = self.statement(r, id, statement) {
                return Err(self.frames.blame(error, &statement.path, statement.span));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn statement(&mut self, r: &mut Reader, id: StatementId, statement: &'s Statement) -> Result<()> {
        self.act(r, &statement.before)?;
        match &statement.kind {
            StatementKind::Field(field) => self.field(r, id, field)?,
            StatementKind::ReadOnly(block) => self.view(r, id, block)?,
            StatementKind::If(branch) if branch.is_trial() => self.if_readable(r, id, branch)?,
            StatementKind::Unread { count, note, .. } => self.unread(r, id, count.as_ref(), *note)?,
            StatementKind::If(branch) => {
                let holds = self.test(r, &branch.condition.test)?;
                self.took(id, usize::from(!holds));
                self.block(r, if holds { &branch.then } else { &branch.otherwise })?;
            }
            StatementKind::Loop(repeat) => self.repeat(r, id, repeat)?,
            StatementKind::Match(choice) if choice.is_try() || choice.falls_back => {
                self.alternatives(r, id, choice)?
            }
            StatementKind::Match(choice) => self.choose(r, id, choice)?,
            StatementKind::Within(within) => self.within(r, id, within)?,
            StatementKind::At(at) => self.at(r, at)?,
            StatementKind::Bits(bits) => self.bits(r, bits)?,
            StatementKind::Align { to, fill, note, .. } => self.align(r, id, to, *fill, *note)?,
            StatementKind::Let { cell, value, .. } => *self.frames.cell_mut(*cell) = self.eval(r, value)?,
            StatementKind::Remember { table, key, value, .. } => {
                let (key, value) = (self.number(r, key)?, self.number(r, value)?);
                self.frames.ties += 1;
                r.remember(&self.frames.spec[*table].name, key, value)?;
            }
            StatementKind::Mark(mark) => {
                self.frames.ties += 1;
                r.mark(mark.key())?;
            }
            StatementKind::Assert(condition) => {
                let holds = self.test(r, &condition.test)?;
                r.assert(holds, &condition.text)?;
            }
            StatementKind::Scope(tables, body) => {
                let spec = self.frames.spec;
                tables.iter().for_each(|&table| r.tables().enter(&spec[table].name));
                self.block(r, body)?;
                tables.iter().for_each(|&table| r.tables().leave(&spec[table].name));
            }
            StatementKind::Shared(shared) => self.shared(r, shared)?,
        }
        self.act(r, &statement.after)
    }

    fn site(&self, statement: StatementId) -> Site {
        Site { record: self.frames.top.id, statement }
    }

    /// Notes for the coverage that a branch or an arm is taken.
    #[inline]
    fn took(&mut self, statement: StatementId, way: usize) {
        let site = self.site(statement);
        if let Some(coverage) = &mut self.coverage {
            coverage.taken.insert((site, way));
        }
    }

    /// Whether what is read here goes into a trace.
    #[inline]
    fn is_traced(&self) -> bool {
        self.tracer.as_ref().is_some_and(Tracer::is_watching)
    }

    /// Starts a node of the trace for a statement.
    #[inline]
    fn open(&mut self, r: &Reader, id: StatementId, kind: Kind<'s>) {
        if let Some(tracer) = &mut self.tracer {
            let site = Site { record: self.frames.top.id, statement: id };
            let path = &self.frames.top.record[id].path;
            tracer.open(r, site, kind, &path.pattern, self.frames.indexes(path));
        }
    }

    /// Ends the innermost node of the trace.
    #[inline]
    fn close(&mut self, r: &Reader, value: &Value) {
        if let Some(tracer) = &mut self.tracer {
            tracer.close(r, value);
        }
    }
}
