//! Which statements leave notes, and in which `_layout`.

use super::guesses::AffectsOutput;
use super::items;
use super::places::placing;
use super::sizes::odd_bits;
use crate::ir::{
    Action, Amount, Duty, Expr, Field, Form, IntEncoding, IntWire, Length, LoopKind, Note, Operation, Record,
    RecordId, Role, ShapeId, SiteKind, Sites, Spec, Spelling, StatementKind, Wire,
};

/// A construct that has a site: a letter for the signature, which must never change, and what it keeps.
type Construct = (u8, SiteKind);

const GUESS: Construct = (b'g', SiteKind::Numbers(1));

pub fn number(spec: &mut Spec) {
    let (mut all, mut records) = (vec![Sites::default(); spec.shapes.len()], Vec::new());
    for id in (0..spec.records.len()).map(RecordId) {
        let (holders, placing) = (holders(spec, &spec[id]), placing(spec, &spec[id]));
        let record = &mut spec[id];
        let (sway, mut noted) = (AffectsOutput::of(record), Vec::new());
        let mut sites = Numbering { all: &mut all, shape: record.shape };
        sites.actions(record.before.iter_mut().chain(&mut record.after), &sway);
        for (index, &holder) in holders.iter().enumerate() {
            let keeps_rest = keeps_rest(record, &record.statements[index].kind, &placing);
            let (statement, count) = (&mut record.statements[index], sites.all[holder.0].kinds.len());
            sites.shape = holder;
            sites.actions(statement.actions_mut(), &sway);
            sites.looks(&mut statement.kind, sway.statements[index]);
            sites.statement(&mut statement.kind, keeps_rest);
            noted.push(sites.all[holder.0].kinds.len() > count);
        }
        records.push((id, holders, noted));
    }
    for (shape, sites) in spec.shapes.iter_mut().zip(all) {
        (shape.layout, shape.sites) = (!sites.kinds.is_empty(), sites);
    }
    for (id, holders, noted) in records {
        spec.shapes[spec.records[id.0].shape.0].layout |= spec.records[id.0].places;
        items::number(spec, id, &holders, &noted);
    }
}

/// For each statement, the nearest struct around it.
fn holders(spec: &Spec, record: &Record) -> Vec<ShapeId> {
    let mut holders = vec![record.shape; record.statements.len()];
    for (id, statement) in record.statements.iter().enumerate() {
        let outer = holders[id];
        statement.children().for_each(|inner| holders[inner] = outer);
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
        StatementKind::Bits(bits) => {
            bits.is_shared || (bits.container.is_none() && odd_bits(record, &bits.body) != Some(0))
        }
        StatementKind::Within(region) => region.body.iter().any(|inner| placing[inner.0]),
        _ => false,
    }
}

/// Hands out the sites of one shape.
struct Numbering<'c> {
    all: &'c mut [Sites],
    shape: ShapeId,
}

impl Numbering<'_> {
    fn next(&mut self, (letter, kind): Construct) -> Option<Note> {
        let Sites { kinds, signature } = &mut self.all[self.shape.0];
        let size = if let SiteKind::Hidden(Some(size)) = kind { size as u32 } else { 0 };
        *signature = [letter.into(), size]
            .iter()
            .fold(*signature, |hash, part| (hash ^ part).wrapping_mul(0x0100_0193))
            .max(1);
        kinds.push(kind);
        Some(Note { shape: self.shape, site: kinds.len() as u32 })
    }

    fn next_if(&mut self, wanted: bool, construct: Construct) -> Option<Note> {
        if wanted { self.next(construct) } else { None }
    }

    fn statement(&mut self, kind: &mut StatementKind, keeps_rest: bool) {
        match kind {
            StatementKind::Field(field) => self.field(field),
            StatementKind::Loop(repeat) => {
                let is_counted = matches!(repeat.kind, LoopKind::Count { .. });
                repeat.iterations =
                    self.next_if(repeat.list.is_none() && !is_counted, (b'n', SiteKind::Numbers(1)));
            }
            StatementKind::Within(region) => {
                if let Some(codec) = &mut region.codec {
                    codec.note = self.next((b'z', SiteKind::Other));
                    codec.gaps = self.next_if(keeps_rest, (b's', SiteKind::Other));
                }
            }
            StatementKind::At(placed) => placed.note = self.next((b'@', SiteKind::Numbers(2))),
            StatementKind::Bits(bits) => bits.note = self.next_if(keeps_rest, (b'b', SiteKind::Numbers(1))),
            StatementKind::Align { note, .. } => *note = self.next((b'a', SiteKind::Hidden(None))),
            StatementKind::Unread { note, count, .. } => {
                let size = count.as_ref().and_then(|count| count.as_int()?.try_into().ok());
                *note = self.next((b'u', SiteKind::Hidden(size)));
            }
            StatementKind::Shared(shared) => shared.note = self.next((b'k', SiteKind::Numbers(1))),
            StatementKind::ReadOnly(_)
            | StatementKind::If(_)
            | StatementKind::Match(_)
            | StatementKind::Scope(..) => {}
            StatementKind::Let { .. } | StatementKind::Assert(_) => {}
            StatementKind::Remember { .. } | StatementKind::Mark(_) => {}
        }
    }

    fn field(&mut self, field: &mut Field) {
        field.uses.iter_mut().for_each(|(_, note)| *note = self.next((b't', SiteKind::Other)));
        self.wire(&mut field.wire);
        if let Role::Late(seed) | Role::LateArray { seed, .. } | Role::Deferred { seed, .. } = &mut field.role
        {
            *seed = self.next_if(field.is_seeded, GUESS);
        }
        if let Role::Computed(value) | Role::Deferred { value, .. } = &mut field.role
            && let Expr::Apply(Operation::Usually(note), _) = value
        {
            *note = self.next((b'o', SiteKind::Other));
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
                let construct =
                    if fill.until { (b'l', SiteKind::Hidden(None)) } else { (b'p', SiteKind::Other) };
                fill.note = self.next_if(fill.until || length.constant().is_none(), construct);
            }
            Wire::Array { element, .. } => self.wire(element),
            _ => {}
        }
    }

    fn integer(&mut self, int: &mut IntWire) {
        if let IntEncoding::Spelled(spelling, note) = &mut int.encoding {
            let is_width = matches!(spelling, Spelling::Varint(_));
            *note = self.next(if is_width { (b'w', SiteKind::Numbers(1)) } else { (b'#', SiteKind::Other) });
        }
    }

    fn actions<'a>(&mut self, actions: impl Iterator<Item = &'a mut Action>, sway: &AffectsOutput) {
        for value in actions.filter(|action| sway.action(action)).filter_map(Action::value_mut) {
            note_looks(value, || self.next(GUESS));
        }
    }

    fn looks(&mut self, kind: &mut StatementKind, (by_amounts, by_exprs): (bool, bool)) {
        let (amounts, exprs) = kind.parts_mut();
        for Amount { value, duty, .. } in amounts {
            let (mut notes, is_solved) = (Vec::new(), matches!(duty, Duty::Solve(_)));
            note_looks(value, || {
                self.next_if(by_amounts || is_solved, GUESS).inspect(|note| notes.push(*note))
            });
            // The writer evaluates the same looks as parts of what it solves.
            if let Duty::Solve(solve) = duty {
                let mut notes = notes.into_iter();
                note_looks(&mut solve.rest, || notes.next());
                note_looks(&mut solve.target, || notes.next());
            }
        }
        exprs.into_iter().for_each(|expr| note_looks(expr, || self.next_if(by_exprs, GUESS)));
    }
}

fn note_looks(whole: &mut Expr, mut next: impl FnMut() -> Option<Note>) {
    whole.visit_mut(&mut |expr| {
        if let Expr::Lookahead(_, note) = expr {
            *note = next();
        }
    });
}
