//! Which statements leave notes, and in which `_layout`.

use super::children;
use super::guesses::Sway;
use super::nesting::placing;
use super::sizes::odd_bits;
use crate::ir::{
    Action, Amount, Duty, Expr, Field, Form, IntEncoding, IntWire, Length, LoopKind, Note, Record, RecordId,
    Role, ShapeId, Spec, StatementKind, Wire,
};

pub fn number(spec: &mut Spec) {
    let mut counts = vec![0; spec.shapes.len()];
    for id in (0..spec.records.len()).map(RecordId) {
        let (holders, placing) = (holders(spec, &spec[id]), placing(spec, &spec[id]));
        let record = &mut spec[id];
        let sway = Sway::of(record);
        let mut sites = Sites { counts: &mut counts, shape: record.shape };
        sites.actions(record.before.iter_mut().chain(&mut record.after), &sway);
        for (index, holder) in holders.into_iter().enumerate() {
            let keeps_rest = keeps_rest(record, &record.statements[index].kind, &placing);
            let statement = &mut record.statements[index];
            sites.shape = holder;
            sites.actions(statement.actions_mut(), &sway);
            sites.looks(&mut statement.kind, sway.statements[index]);
            sites.statement(&mut statement.kind, keeps_rest);
        }
    }
    for (shape, count) in spec.shapes.iter_mut().zip(counts) {
        shape.layout = count > 0;
    }
    for record in &spec.records {
        spec.shapes[record.shape.0].layout |= record.places;
    }
}

/// For each statement, the nearest struct around it.
fn holders(spec: &Spec, record: &Record) -> Vec<ShapeId> {
    let mut holders = vec![record.shape; record.statements.len()];
    for (id, statement) in record.statements.iter().enumerate() {
        let outer = holders[id];
        children(statement).for_each(|inner| holders[inner] = outer);
        for (shape, block) in spec.inner_shapes(&statement.kind) {
            let holder = if spec[shape].form == Form::Struct { shape } else { outer };
            block.iter().for_each(|inner| holders[inner.0] = holder);
        }
    }
    holders
}

/// Whether a block can leave something unread: the padding of a stream of bits, or gaps in decoded bytes.
fn keeps_rest(record: &Record, kind: &StatementKind, placing: &[bool]) -> bool {
    match kind {
        StatementKind::Bits(bits) => bits.container.is_none() && odd_bits(record, &bits.body) != Some(0),
        StatementKind::Within(region) => region.body.iter().any(|inner| placing[inner.0]),
        _ => false,
    }
}

/// Hands out the sites of one shape.
struct Sites<'c> {
    counts: &'c mut [u32],
    shape: ShapeId,
}

impl Sites<'_> {
    fn next(&mut self) -> Note {
        self.counts[self.shape.0] += 1;
        Note { shape: self.shape, site: self.counts[self.shape.0] }
    }

    fn next_if(&mut self, wanted: bool) -> Option<Note> {
        wanted.then(|| self.next())
    }

    fn statement(&mut self, kind: &mut StatementKind, keeps_rest: bool) {
        match kind {
            StatementKind::Field(field) => self.field(field),
            StatementKind::Loop(repeat) => {
                let is_counted = matches!(repeat.kind, LoopKind::Count { .. });
                repeat.passes = self.next_if(repeat.list.is_none() && !is_counted);
            }
            StatementKind::Within(region) => {
                if let Some(codec) = &mut region.codec {
                    (codec.note, codec.gaps) = (self.next(), self.next_if(keeps_rest));
                }
            }
            StatementKind::At(placed) => placed.note = self.next(),
            StatementKind::Bits(bits) => bits.note = self.next_if(keeps_rest),
            StatementKind::Align { note, .. } | StatementKind::Unread { note, .. } => *note = self.next(),
            StatementKind::Shared(shared) => shared.note = self.next(),
            StatementKind::If(_) | StatementKind::Match(_) | StatementKind::Scope(..) => {}
            StatementKind::Let { .. } | StatementKind::Assert(_) => {}
        }
    }

    fn field(&mut self, field: &mut Field) {
        field.uses.iter_mut().for_each(|(_, note)| *note = self.next());
        self.wire(&mut field.wire);
        if let Role::Late(seed) | Role::LateArray { seed, .. } | Role::Deferred { seed, .. } = &mut field.role
        {
            *seed = self.next_if(seed.is_some());
        }
    }

    fn wire(&mut self, wire: &mut Wire) {
        if let Wire::Run { length: Length::Prefix(int), .. }
        | Wire::Array { length: Length::Prefix(int), .. } = wire
        {
            self.integer(int);
        }
        match wire {
            Wire::Int(int) | Wire::Bool(int) | Wire::Enum(_, int) => self.integer(int),
            Wire::Run { length, fill: Some(fill), .. } => {
                fill.note = self.next_if(fill.until || length.constant().is_none());
            }
            Wire::Array { element, .. } => self.wire(element),
            _ => {}
        }
    }

    fn integer(&mut self, int: &mut IntWire) {
        if let IntEncoding::Leb128(note) = &mut int.encoding {
            *note = Some(self.next());
        }
    }

    fn actions<'a>(&mut self, actions: impl Iterator<Item = &'a mut Action>, sway: &Sway) {
        for value in actions.filter(|action| sway.action(action)).filter_map(Action::value_mut) {
            note_looks(value, || Some(self.next()));
        }
    }

    fn looks(&mut self, kind: &mut StatementKind, (by_amounts, by_exprs): (bool, bool)) {
        let (amounts, exprs) = kind.parts_mut();
        for Amount { value, duty, .. } in amounts {
            let (mut notes, is_solved) = (Vec::new(), matches!(duty, Duty::Solve(_)));
            note_looks(value, || self.next_if(by_amounts || is_solved).inspect(|note| notes.push(*note)));
            // The writer evaluates the same looks as parts of what it solves.
            if let Duty::Solve(solve) = duty {
                let mut notes = notes.into_iter();
                note_looks(&mut solve.rest, || notes.next());
                note_looks(&mut solve.target, || notes.next());
            }
        }
        exprs.into_iter().for_each(|expr| note_looks(expr, || self.next_if(by_exprs)));
    }
}

fn note_looks(whole: &mut Expr, mut next: impl FnMut() -> Option<Note>) {
    whole.visit_mut(&mut |expr| {
        if let Expr::Look(_, note) = expr {
            *note = next();
        }
    });
}
