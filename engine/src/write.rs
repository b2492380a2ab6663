//! The writer: records, their shapes, and the statements that need no file of their own.

mod amount;
mod field;
mod flow;
mod foresight;
mod pages;
mod region;
mod wire;

use sniff_runtime::__private::ops::Fault;
use sniff_runtime::__private::{
    self as runtime, Fingerprint, Late, MovedGap, Owners, Room, SavedNotes, Site, Sites, Tables, functions,
};
use sniff_runtime::{Result, Writer};
use sniff_spec::ir::{
    Block, Checksum, ItemNotes, Lookahead, Note, RecordId, ShapeId, SiteKind, Statement, StatementId,
    StatementKind,
};

pub(super) use self::field::tag_of;
use super::eval::Engine;
use super::frame::Frames;
use super::value::layout_in;
use super::{Failure, Interpreter, Value};

/// One attempt of the writer over a value that lives for `'v`.
struct Writing<'s, 'v> {
    frames: Frames<'s>,
    current: Current<'s, 'v>,
    /// The sites of each shape.
    sites: &'v [Vec<Site>],
    /// The notes of the shapes around that have a layout.
    notes: Vec<(ShapeId, SavedNotes<'v>)>,
    /// What each [`Value::Late`] stands for.
    lates: Vec<Late>,
    /// The room left by each patched field of the records around.
    rooms: Vec<(RecordId, StatementId, Room)>,
}

/// The current shape.
#[derive(Clone, Copy)]
struct Current<'s, 'v> {
    id: ShapeId,
    slots: &'v [Value],
    /// The innermost `if` in it, and how that came out.
    because: (&'s str, bool),
}

/// What the writer gives.
pub(super) struct Output {
    pub bytes: Vec<u8>,
    /// The arms that were taken, if the bytes must be read as a check.
    pub arms: Option<Vec<usize>>,
    pub moved: Vec<MovedGap>,
}

pub(super) fn file(what: &Interpreter<'_>, value: &Value) -> Result<Output, Failure> {
    let sites: Vec<Vec<_>> = what
        .spec
        .shapes
        .iter()
        .map(|shape| shape.sites.kinds.iter().map(|&kind| site(kind)).collect())
        .collect();
    let record = &what.spec[what.record];
    let gaps = value.layout().filter(|_| record.places);
    let fresh = || Writing {
        frames: Frames::new(what.spec),
        current: Current { id: record.shape, slots: &[], because: ("", true) },
        sites: &sites,
        notes: Vec::new(),
        lates: Vec::new(),
        rooms: Vec::new(),
    };
    let (mut writing, mut arms) = (fresh(), None);
    let result = Writer::run_telling(what.limits, gaps, &mut |w| {
        writing = fresh();
        writing.frames.cells.extend_from_slice(&what.inputs);
        writing.record(w, what.record, what.inputs.len(), value)?;
        arms = w.arms_to_check(what.spec.rereads);
        Ok(())
    });
    result.map(|(bytes, moved)| Output { bytes, arms, moved }).map_err(|error| writing.frames.failure(error))
}

fn site(kind: SiteKind) -> Site {
    match kind {
        SiteKind::Numbers(most) => Site::Numbers(most),
        SiteKind::Hidden(size) => Site::Hidden(size),
        SiteKind::Other => Site::Other,
    }
}

impl<'s, 'v> Writing<'s, 'v> {
    /// Writes a record whose arguments are on top of the cells.
    fn record(&mut self, w: &mut Writer, id: RecordId, arguments: usize, value: &'v Value) -> Result<()> {
        let record = &self.frames.spec[id];
        if record.recursive {
            w.descend()?;
        }
        let (outer, rooms) = (self.frames.enter(id, arguments), self.rooms.len());
        let result = self.with_shape(w, record.shape, value.slots(), |this, w| {
            this.act(w, &record.before)?;
            this.block(w, &record.body)?;
            this.act(w, &record.after)
        });
        self.rooms.truncate(rooms);
        self.frames.leave(outer, arguments);
        if record.recursive {
            w.ascend();
        }
        result
    }

    /// Runs `write` with these slots as the current shape.
    #[inline]
    fn with_shape(
        &mut self,
        w: &mut Writer,
        id: ShapeId,
        slots: &'v [Value],
        write: impl FnOnce(&mut Self, &mut Writer) -> Result<()>,
    ) -> Result<()> {
        let (outer, spec) = (self.current, self.frames.spec);
        self.current = Current { id, slots, ..outer };
        if spec[id].layout {
            let sites = Sites {
                signature: spec[id].sites.signature,
                kinds: &self.sites[id.0],
                places: spec.keeps_gaps(id),
            };
            let notes = layout_in(slots).map(|layout| w.saved_notes(layout, sites)).transpose()?;
            self.notes.push((id, notes.unwrap_or_default()));
        }
        write(self, w)?;
        if let Some((_, notes)) = self.notes.pop_if(|_| spec[id].layout) {
            w.end_notes(notes)?;
        }
        self.current = outer;
        Ok(())
    }

    fn notes_of(&mut self, list: ItemNotes) -> Option<&mut SavedNotes<'v>> {
        self.notes.iter_mut().rfind(|(id, _)| *id == list.shape).map(|(_, notes)| notes)
    }

    /// Finds out whose notes each of `count` items gets.
    #[inline]
    fn owners(
        &mut self,
        w: &Writer,
        list: Option<ItemNotes>,
        count: usize,
        feed: &mut dyn FnMut(usize, &mut Fingerprint),
    ) -> Result<Option<(ItemNotes, Owners)>> {
        let Some((list, notes)) = list.and_then(|list| Some((list, self.notes_of(list)?))) else {
            return Ok(None);
        };
        Ok(Some((list, w.owners(notes, list.site, count, feed)?)))
    }

    /// Runs `write` with the notes of the item at `index`.
    #[inline]
    fn in_item(
        &mut self,
        list: &Option<(ItemNotes, Owners)>,
        index: usize,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let outer = list.as_ref().and_then(|(list, owners)| self.notes_of(*list)?.enter_item(owners, index));
        write(self)?;
        if let Some(notes) = list.as_ref().and_then(|(list, _)| self.notes_of(*list)) {
            notes.leave_item(outer);
        }
        Ok(())
    }

    /// The value in a slot of the current shape, unless it is absent.
    #[inline]
    fn slot(&self, place: usize) -> Option<&'v Value> {
        self.current.slots.get(place).filter(|value| !value.is_absent())
    }

    #[inline]
    fn needed(&self, w: &Writer, place: usize) -> Result<&'v Value> {
        let (text, holds) = self.current.because;
        self.slot(place).ok_or_else(|| w.missing(text, holds))
    }

    fn saved(&mut self, note: impl Into<Option<Note>>) -> Option<runtime::Note<'v>> {
        let note = note.into()?;
        self.notes.iter_mut().rfind(|(id, _)| *id == note.shape)?.1.next(note.site)
    }

    fn keep_late(&mut self, late: Late) -> Value {
        self.lates.push(late);
        Value::Late(self.lates.len() - 1)
    }

    fn late(&self, value: &Value) -> Late {
        if let Value::Late(number) = value { self.lates[*number] } else { Late::known(value.as_int()) }
    }

    fn block(&mut self, w: &mut Writer, block: &'s Block) -> Result<()> {
        let record = self.frames.top.record;
        for &id in block {
            let statement = &record[id];
            if let Err(error) = self.statement(w, id, statement) {
                return Err(self.frames.blame(error, &statement.path, statement.span));
            }
        }
        Ok(())
    }

    #[inline]
    fn statement(&mut self, w: &mut Writer, id: StatementId, statement: &'s Statement) -> Result<()> {
        self.act(w, &statement.before)?;
        match &statement.kind {
            StatementKind::Field(field) => self.field(w, id, field)?,
            StatementKind::ReadOnly(_) => {}
            StatementKind::If(branch) if branch.is_trial() => self.if_readable(w, branch)?,
            StatementKind::If(branch) => self.branch(w, branch)?,
            StatementKind::Loop(repeat) => self.repeat(w, id, repeat)?,
            StatementKind::Match(choice) => self.choose(w, choice)?,
            StatementKind::Within(within) => self.within(w, within)?,
            StatementKind::At(at) => self.at(w, at)?,
            StatementKind::Bits(bits) if bits.is_shared => {
                w.resume_bits(bits.lsb);
                self.block(w, &bits.body)?;
                w.suspend_bits(!bits.body.is_empty(), self.saved(bits.note));
            }
            StatementKind::Bits(bits) => {
                w.begin_bits(bits.lsb, bits.container.map(|int| self.frames.format(int)));
                self.block(w, &bits.body)?;
                w.end_bits(self.saved(bits.note));
            }
            StatementKind::Align { to, fill, note, .. } => {
                let to = self.number(w, to)?;
                w.align(to, *fill, self.saved(*note))?;
            }
            StatementKind::Unread { is_pool: true, note, .. } => w.pool(self.saved(*note))?,
            StatementKind::Unread { count, note, .. } => {
                let count = count.as_ref().map(|count| self.number(w, count)).transpose()?;
                w.unread(count, self.saved(*note))?;
            }
            StatementKind::Let { reader_only: true, .. } => {}
            StatementKind::Let { cell, value, .. } if self.frames.top.record[*cell].late => {
                *self.frames.cell_mut(*cell) = self.handle(w, value)?;
            }
            StatementKind::Let { cell, value, .. } => *self.frames.cell_mut(*cell) = self.eval(w, value)?,
            StatementKind::Remember { table, key, value, .. } => {
                let (key, value) = (self.number(w, key)?, self.number(w, value)?);
                w.remember(&self.frames.spec[*table].name, key, value)?;
            }
            StatementKind::Mark(mark) => w.mark(mark.key())?,
            StatementKind::Assert(condition) => {
                let holds = self.test(w, &condition.test)?;
                w.assert(holds, &condition.text)?;
            }
            StatementKind::Scope(tables, body) => {
                let spec = self.frames.spec;
                tables.iter().for_each(|&table| w.tables().enter(&spec[table].name));
                self.block(w, body)?;
                tables.iter().for_each(|&table| w.tables().leave(&spec[table].name));
            }
            StatementKind::Shared(shared) => self.shared(w, shared)?,
        }
        self.act(w, &statement.after)
    }
}

impl<'s> Engine<'s, Writer<'_>> for Writing<'s, '_> {
    #[inline]
    fn frames(&mut self) -> &mut Frames<'s> {
        &mut self.frames
    }

    #[inline]
    fn calc<T: Default>(w: &Writer, result: Result<T, Fault>) -> Result<T> {
        w.calc(result)
    }

    fn position(w: &Writer) -> u64 {
        w.position()
    }

    fn tables<'w>(w: &'w mut Writer) -> &'w mut Tables {
        w.tables()
    }

    fn claim(w: &mut Writer, table: &str, key: i128) -> bool {
        w.claim(table, key)
    }

    fn new_key(w: &mut Writer, table: &str) -> i128 {
        w.new_key(table)
    }

    fn tied(&mut self, w: &Writer, value: i128, source: &Value, scale: i32) -> Value {
        self.keep_late(w.tied(value, self.late(source), scale))
    }

    fn checksum(w: &Writer, start: u64, hole: Option<(u64, u64)>, kind: &Checksum) -> Option<Value> {
        w.checksum(start, hole, |bytes| crate::checksum(kind, bytes))
    }

    #[inline]
    fn resolve(&self, w: &Writer, value: Value) -> Value {
        if let Value::Late(number) = value { Value::int(w.value(self.lates[number])) } else { value }
    }

    fn look(&mut self, w: &mut Writer, look: Lookahead, note: Option<Note>) -> Result<i128> {
        let seed = note.map(|_| self.saved(note));
        match look {
            Lookahead::Peek(wire, skip) => w.peek_past(skip.into(), self.frames.format(wire), seed),
            Lookahead::Alignment(choices) => Ok(functions::alignment_before(seed.flatten(), choices)),
            Lookahead::Remaining => w.remaining(seed),
        }
    }

    fn settle(&mut self, w: &mut Writer, field: StatementId) -> Result<()> {
        self.settle_field(w, field)
    }

    fn push(_: &mut Writer, list: &mut Vec<Value>, item: Value) -> Result<()> {
        list.push(item);
        Ok(())
    }
}
