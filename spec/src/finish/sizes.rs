//! How much each statement takes, and so which passes surely get somewhere.

use super::places::placing;
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::settle;
use crate::ir::{
    Block, CodecKind, IntEncoding, IntWire, Length, Loop, LoopKind, Progress, Record, RecordId, Size, Spec,
    Statement, StatementKind, Wire,
};

const UNKNOWN: Size = Size { min: 0, exact: false };

pub fn measure(spec: &mut Spec, holds: &[Vec<usize>]) -> Vec<Diagnostic> {
    // Records that hold one another come down from here to their least sizes.
    spec.records.iter_mut().for_each(|record| record.size = Size::at_least(u64::MAX));
    settle(holds, |id| {
        let size = Sizes::of(spec, &spec.records[id]).block(&spec.records[id].body);
        std::mem::replace(&mut spec.records[id].size, size) != size
    });
    let mut diagnostics = Vec::new();
    (0..holds.len()).for_each(|id| annotate(spec, RecordId(id), &mut diagnostics));
    diagnostics
}

fn annotate(spec: &mut Spec, id: RecordId, diagnostics: &mut Vec<Diagnostic>) {
    let (sizes, placing) = (Sizes::of(spec, &spec[id]), placing(spec, &spec[id]));
    let mut statements = std::mem::take(&mut spec[id].statements);
    for (index, statement) in statements.iter_mut().enumerate() {
        let in_bits = sizes.in_bits[index];
        let in_bytes = |size| if in_bits { UNKNOWN } else { size };
        statement.size = in_bytes(sizes.each[index]);
        match &mut statement.kind {
            StatementKind::Field(field) => trust_elements(spec, &mut field.wire, in_bits),
            StatementKind::Loop(repeat) => {
                let pass = sizes.block(&repeat.body);
                repeat.iteration_size = in_bytes(pass);
                let reads_elsewhere = repeat.body.iter().any(|inner| placing[inner.0]);
                if pass.min > 0 {
                    repeat.progress = Progress::Sure;
                } else if pass.exact && is_stuck(repeat, reads_elsewhere) {
                    let message = format!("the passes of `{}` read nothing, so it cannot end", repeat.text);
                    let hint = "read a field in the loop, or give it a count";
                    diagnostics.push(Diagnostic::new(Code::Infinite, statement.span, message).hint(hint));
                }
            }
            _ => {}
        }
    }
    spec[id].statements = statements;
}

/// Whether a loop whose passes take nothing where they stand can only fail.
fn is_stuck(repeat: &Loop, reads_elsewhere: bool) -> bool {
    let is_counted = matches!(repeat.kind, LoopKind::Count { .. });
    !(is_counted
        || repeat.progress == Progress::Free
        || (reads_elsewhere && repeat.progress == Progress::Anywhere))
}

fn trust_elements(spec: &Spec, wire: &mut Wire, in_bits: bool) {
    if let Wire::Array { element, progress, .. } = wire {
        if wire_size(spec, element, in_bits).min > 0 {
            *progress = Progress::Sure;
        }
        trust_elements(spec, element, in_bits);
    }
}

fn wire_size(spec: &Spec, wire: &Wire, in_bits: bool) -> Size {
    match wire {
        _ if !in_bits => wire.size(spec),
        Wire::Int(int) | Wire::Bool(int) | Wire::Enum(_, int) if int.encoding == IntEncoding::Bits => {
            Size::exactly(int.bits.into())
        }
        Wire::Array { length: Length::Prefix(prefix), .. } if prefix.encoding == IntEncoding::Bits => {
            Size::at_least(prefix.bits.min(8).into())
        }
        Wire::Array { element, length, .. } => wire_size(spec, element, true).repeated(length),
        _ => wire.size(spec).times(8),
    }
}

/// The size of each statement of a record: in bits for those inside a `bits`, and otherwise in bytes.
struct Sizes {
    each: Vec<Size>,
    in_bits: Vec<bool>,
}

impl Sizes {
    fn of(spec: &Spec, record: &Record) -> Self {
        let in_bits = record.inside(|kind| matches!(kind, StatementKind::Bits(_)));
        let mut sizes = Self { each: vec![UNKNOWN; in_bits.len()], in_bits };
        for (id, statement) in record.statements.iter().enumerate().rev() {
            sizes.each[id] = sizes.statement(spec, statement, sizes.in_bits[id]);
        }
        sizes
    }

    fn block(&self, block: &Block) -> Size {
        block.iter().fold(Size::exactly(0), |size, id| size.then(self.each[id.0]))
    }

    fn statement(&self, spec: &Spec, statement: &Statement, in_bits: bool) -> Size {
        match &statement.kind {
            StatementKind::Field(field) => wire_size(spec, &field.wire, in_bits),
            StatementKind::ReadOnly(_)
            | StatementKind::If(_)
            | StatementKind::Match(_)
            | StatementKind::Scope(..) => {
                let blocks = statement.kind.blocks();
                blocks.into_iter().map(|block| self.block(block)).reduce(Size::or).unwrap_or(UNKNOWN)
            }
            StatementKind::Loop(repeat) => match (&repeat.kind, self.block(&repeat.body)) {
                (_, pass) if pass.fixed() == Some(0) => pass,
                (LoopKind::Until(_), pass) => Size::at_least(pass.min),
                (_, pass) => constant_count(repeat).map_or(UNKNOWN, |count| pass.times(count)),
            },
            StatementKind::Within(region) => {
                match (region.size.as_ref().and_then(Length::constant), &region.codec) {
                    (Some(size), _) => Size::exactly(size),
                    (None, None) => self.block(&region.body),
                    (None, Some(codec)) if codec.is_joined() => Size::exactly(0),
                    (None, Some(codec)) => Size::at_least(
                        (region.size.is_none() && matches!(codec.kind, CodecKind::Builtin(_))).into(),
                    ),
                }
            }
            StatementKind::Bits(bits) if bits.is_shared => Size::at_least(0),
            StatementKind::Bits(bits) => match (bits.container, self.block(&bits.body)) {
                (Some(container), _) => container.size(),
                (None, stream) => Size { min: stream.min.div_ceil(8), ..stream },
            },
            StatementKind::At(_) | StatementKind::Let { .. } | StatementKind::Assert(_) => Size::exactly(0),
            StatementKind::Remember { .. } | StatementKind::Mark(_) => Size::exactly(0),
            StatementKind::Unread { count: Some(count), .. } => {
                count.as_int().and_then(|count| u64::try_from(count).ok()).map_or(UNKNOWN, Size::exactly)
            }
            StatementKind::Align { .. } | StatementKind::Unread { .. } | StatementKind::Shared(_) => UNKNOWN,
        }
    }
}

fn constant_count(repeat: &Loop) -> Option<u64> {
    let LoopKind::Count { count, .. } = &repeat.kind else { return None };
    u64::try_from(count.value.as_int()?).ok()
}

/// The bits by which a block in a `bits` stream goes past a whole byte, if that never varies.
pub fn odd_bits(record: &Record, block: &Block) -> Option<u64> {
    let each = block.iter().map(|&id| match &record[id].kind {
        StatementKind::Field(field) => odd_bits_of(&field.wire),
        StatementKind::Loop(repeat) => repeated(odd_bits(record, &repeat.body)?, constant_count(repeat)),
        kind => {
            let ways = kind.blocks().into_iter().map(|block| odd_bits(record, block));
            ways.reduce(|a, b| a.filter(|_| a == b)).unwrap_or(Some(0))
        }
    });
    each.sum::<Option<u64>>().map(|bits| bits % 8)
}

fn odd_bits_of(wire: &Wire) -> Option<u64> {
    let odd = |int: &IntWire| {
        (!matches!(int.encoding, IntEncoding::SizedBits(_))).then_some(u64::from(int.bits % 8))
    };
    let (element, length) = match wire {
        Wire::Int(int) | Wire::Bool(int) | Wire::Enum(_, int) => return odd(int),
        Wire::Array { element, length, .. } => (odd_bits_of(element)?, length),
        Wire::Run { length, .. } => (0, length),
        _ => return Some(0),
    };
    let prefix = if let Length::Prefix(prefix) = length { odd(prefix)? } else { 0 };
    Some((prefix + repeated(element, length.constant())?) % 8)
}

fn repeated(odd: u64, count: Option<u64>) -> Option<u64> {
    if odd == 0 { Some(0) } else { Some(odd * (count? % 8) % 8) }
}
