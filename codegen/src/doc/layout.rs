//! Where each statement of a block lies, in general or in one version.

use std::collections::HashMap;

use sniff_spec::ir::{
    Arm, BinaryOp, Bits, Block, CellId, Constant, Expr, IntEncoding, Length, LoopKind, Match, Patterns,
    Record, RecordId, Size, Spec, Statement, StatementId, StatementKind, UnaryOp, Wire,
};

use super::catalog::is_generic;
use super::condition::{Comparison, Guard, bare};
use super::describe::Describer;

/// How far a version is followed through `let` and into other records.
pub const MAX_FOLLOW: usize = 8;

/// One statement that is not an `if`, in its place.
#[derive(Clone, PartialEq)]
pub struct Line<'a> {
    pub id: StatementId,
    pub depth: usize,
    pub place: Place,
    pub size: Size,
    /// The conditions between it and the line that it lies in.
    pub guards: Vec<Guard<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    /// Bytes from the start.
    pub offset: Size,
    /// Whether the start is that of a pass, a placed block or decoded bytes rather than the record's.
    pub relative: bool,
    /// Bits from the start of the `bits` statement, if it lies in one.
    pub bit: Option<Size>,
}

impl Place {
    const START: Self = Self { offset: Size { min: 0, exact: true }, relative: false, bit: None };

    fn restarted(self) -> Self {
        Self { relative: true, bit: self.bit.map(|_| Size::at_least(0)), ..Self::START }
    }
}

pub struct Layout<'a> {
    pub lines: Vec<Line<'a>>,
    pub size: Size,
    /// False if an `assert` or a `match` rules the version out.
    pub possible: bool,
}

/// An expression, and the value that it is taken to have in comparisons.
pub type Version<'a> = (&'a Expr, i128);

impl<'a> Describer<'a> {
    pub fn lay_out(&self, block: &Block, version: Option<Version>) -> Layout<'a> {
        let (spec, record, nested) = (self.catalog.spec, self.record, &mut HashMap::new());
        let walker = Walker { spec, record, version, depth: 0, nested, lines: Vec::new(), possible: true };
        let mut layout = walker.finish(block);
        layout.lines.retain(|line| !self.hidden.contains(&line.id));
        layout
    }
}

struct Walker<'a, 'w> {
    spec: &'a Spec,
    record: &'a Record,
    version: Option<Version<'w>>,
    /// How many records lie around this one.
    depth: usize,
    /// The sizes of records that get the version in this cell.
    nested: &'w mut HashMap<(RecordId, CellId), Size>,
    lines: Vec<Line<'a>>,
    possible: bool,
}

impl<'a> Walker<'a, '_> {
    fn finish(mut self, block: &Block) -> Layout<'a> {
        let size = self.block(block, 0, Place::START, &[]).0;
        Layout { lines: self.lines, size, possible: self.possible }
    }

    /// The bytes and the bit fields' bits that a block takes.
    fn block(&mut self, block: &Block, depth: usize, start: Place, guards: &[Guard<'a>]) -> (Size, Size) {
        let (mut bytes, mut bits) = (Size::exactly(0), Size::exactly(0));
        for &id in block {
            let place =
                Place { offset: start.offset.then(bytes), bit: start.bit.map(|b| b.then(bits)), ..start };
            let taken = self.statement(id, depth, place, guards);
            (bytes, bits) = (bytes.then(taken.0), bits.then(taken.1));
        }
        (bytes, bits)
    }

    fn statement(
        &mut self,
        id: StatementId,
        depth: usize,
        place: Place,
        guards: &[Guard<'a>],
    ) -> (Size, Size) {
        let statement = &self.record[id];
        if let StatementKind::ReadOnly(block) = &statement.kind {
            return self.block(block, depth, place, guards);
        }
        if let StatementKind::If(branch) = &statement.kind {
            if let Some(value) = self.value(&branch.condition.test, 0) {
                return self.block(
                    if value != 0 { &branch.then } else { &branch.otherwise },
                    depth,
                    place,
                    guards,
                );
            }

            let [a, b] = [(&branch.then, true), (&branch.otherwise, false)].map(|(block, holds)| {
                self.block(block, depth, place, &[guards, &[(&branch.condition, holds)]].concat())
            });
            return (a.0.or(b.0), a.1.or(b.1));
        }
        let index = self.lines.len();
        self.lines.push(Line { id, depth, place, size: statement.size, guards: guards.to_vec() });
        let size = self.measure(statement, depth, place, depth == 0 && guards.is_empty());
        let bits = match &statement.kind {
            StatementKind::Field(field) => bit_size(&field.wire),
            kind if kind.blocks().is_empty() => Size::exactly(0),
            _ => Size::at_least(0),
        };
        // Inside `bits`, a line's size counts bits and it takes no bytes of its own.
        self.lines[index].size = if place.bit.is_some() { bits } else { size };
        (if place.bit.is_some() { Size::exactly(0) } else { size }, bits)
    }

    /// The size of a statement. Lays out those in it.
    fn measure(&mut self, statement: &'a Statement, depth: usize, place: Place, always: bool) -> Size {
        let record = self.record;
        let mut inner = |block, place| self.block(block, depth + 1, place, &[]).0;
        match &statement.kind {
            StatementKind::Field(field) if is_generic(record, field) => Size::at_least(0),
            StatementKind::Field(field) => self.wire(&field.wire),
            StatementKind::Loop(repeat) => {
                let pass = inner(&repeat.body, place.restarted());
                match &repeat.kind {
                    LoopKind::Count { count, .. } => self.repeated(pass, &Length::Exact(count.clone())),
                    LoopKind::Until(_) => Size::at_least(pass.min),
                    _ => Size::at_least(0),
                }
            }
            StatementKind::Within(region) => {
                let decoded = region.codec.is_some();
                let content = inner(&region.body, if decoded { place.restarted() } else { place });
                if decoded || statement.size.exact { statement.size } else { content }
            }
            StatementKind::At(placed) => {
                inner(&placed.body, place.restarted());
                statement.size
            }
            StatementKind::Bits(Bits { body, .. }) => {
                inner(body, Place { bit: Some(Size::exactly(0)), ..place });
                statement.size
            }
            StatementKind::Scope(_, body) => inner(body, place),
            StatementKind::Shared(shared) => inner(&shared.body, place).or(Size::exactly(0)),
            StatementKind::Match(choice) => self.choice(choice, depth, place, always),
            StatementKind::Assert(condition) => {
                self.possible &= !always || self.value(&condition.test, 0) != Some(0);
                statement.size
            }
            _ => statement.size,
        }
    }

    /// Arms have tables of their own, unless the version picks one.
    fn choice(&mut self, choice: &'a Match, depth: usize, place: Place, always: bool) -> Size {
        if let Some((_, value)) = self.version.filter(|(version, _)| *version == bare(&choice.subject)) {
            let arm = choice.arms.iter().find(|arm| picks(arm, value));
            self.possible &= !always || arm.is_some();
            return arm.map_or(Size::at_least(0), |arm| self.block(&arm.body, depth + 1, place, &[]).0);
        }
        let kept = self.lines.len();
        let sizes = choice.arms.iter().map(|arm| self.block(&arm.body, depth + 1, place, &[]).0);
        let size = sizes.reduce(Size::or).unwrap_or_default();
        self.lines.truncate(kept);
        size
    }

    fn wire(&mut self, wire: &Wire) -> Size {
        match wire {
            Wire::Run { encoding, length, .. } => self.repeated(Size::exactly(encoding.unit()), length),
            Wire::Array { element, length, .. } => {
                let element = self.wire(element);
                self.repeated(element, length)
            }
            Wire::Record(id, arguments) => self.record(*id, arguments).unwrap_or(self.spec[*id].size),
            _ => wire.size(self.spec),
        }
    }

    /// The size of a record that is given the version.
    fn record(&mut self, id: RecordId, arguments: &[Expr]) -> Option<Size> {
        let (version, value) = self.version.filter(|_| self.depth < MAX_FOLLOW)?;
        let record = Some(&self.spec[id]).filter(|record| !record.size.exact)?;
        let cell = record.inputs[arguments.iter().position(|argument| bare(argument) == version)?].cell;
        if !self.nested.contains_key(&(id, cell)) {
            let (version, lines) = (Some((&Expr::Cell(cell), value)), Vec::new());
            let (spec, depth, nested) = (self.spec, self.depth + 1, &mut *self.nested);
            let size = Walker { spec, record, version, depth, nested, lines, possible: true }
                .finish(&record.body)
                .size;
            self.nested.insert((id, cell), size);
        }
        self.nested.get(&(id, cell)).copied()
    }

    fn repeated(&self, element: Size, length: &Length) -> Size {
        let count = match length {
            Length::Exact(amount) => self.value(&amount.value, 0).and_then(|count| u64::try_from(count).ok()),
            _ => None,
        };
        count.map_or(element.repeated(length), |count| element.times(count))
    }

    /// The value of an expression, if it is the same for all versions in a range.
    fn value(&self, expr: &Expr, followed: usize) -> Option<i128> {
        if let (Some(test), Some((version, value))) = (Comparison::of(expr), self.version)
            && test.subject == version
        {
            return Some(test.holds(value).into());
        }
        let value = |expr| self.value(expr, followed);
        match bare(expr) {
            Expr::Const(Constant::Int(value)) => Some(*value),
            Expr::Const(Constant::Bool(value)) => Some((*value).into()),
            Expr::Unary(UnaryOp::Not, a) => value(a).map(|a| (a == 0).into()),
            Expr::If(test, a, b) => value(if value(test)? != 0 { a } else { b }),
            Expr::Binary(op, a, b) => match (op, value(a), value(b)) {
                (BinaryOp::And, Some(0), _) | (BinaryOp::And, _, Some(0)) => Some(0),
                (BinaryOp::Or, Some(1), _) | (BinaryOp::Or, _, Some(1)) => Some(1),
                (_, a, b) => op.compute(a?, b?),
            },
            Expr::Cell(cell) if self.version.is_some() && followed < MAX_FOLLOW / 2 => {
                self.value(definition(self.record, *cell)?, followed + 1)
            }
            _ => None,
        }
    }
}

/// The value of a `let` that is always set where it is read.
pub fn definition(record: &Record, of: CellId) -> Option<&Expr> {
    let StatementKind::Let { value, .. } = &record[record[of].definition?].kind else { return None };
    Some(value)
}

fn picks(arm: &Arm, value: i128) -> bool {
    match &arm.patterns {
        Patterns::Ints(ranges) => ranges.iter().any(|range| range.contains(value)),
        Patterns::Values(_) | Patterns::Readable => false,
        Patterns::Else => true,
    }
}

fn bit_size(wire: &Wire) -> Size {
    match wire {
        Wire::Int(int) | Wire::Bool(int) | Wire::Enum(_, int) if int.encoding == IntEncoding::Bits => {
            Size::exactly(int.bits.into())
        }
        Wire::Array { element, length, .. } => bit_size(element).repeated(length),
        _ => Size::at_least(0),
    }
}
