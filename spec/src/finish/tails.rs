//! Finds the streams that nothing else of the spec follows in their region.

use crate::ir::{Block, Extent, Record, Spec, StatementId, StatementKind, Wire};

/// What the spec may read after something, in the same region.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Next {
    Nothing,
    /// Only the same again, as in a loop that has nothing else in it.
    Itself,
    Other,
}

/// Marks each such stream as [`Extent::LastStream`].
pub fn mark(spec: &mut Spec) {
    let mut after = vec![Next::Nothing; spec.records.len()];
    let mut queue: Vec<usize> = (0..after.len()).collect();
    while let Some(index) = queue.pop() {
        let (record, mut found) = (&mut spec.records[index], Vec::new());
        walk(record, &record.body, after[index], &mut found);
        for (id, next) in found {
            match &mut record[id].kind {
                StatementKind::Field(field) => {
                    let Wire::Record(inner, _) = field.wire.leaf() else { continue };
                    let is_array = matches!(field.wire, Wire::Array { .. });
                    let next = if is_array { next.max(Next::Itself) } else { next };
                    if next > after[inner.0] {
                        after[inner.0] = next;
                        queue.push(inner.0);
                    }
                }
                StatementKind::Within(within) if within.size.is_none() => {
                    let extent = if next == Next::Other { Extent::Stream } else { Extent::LastStream };
                    within.codec.iter_mut().for_each(|codec| codec.extent = extent);
                }
                _ => {}
            }
        }
    }
}

/// Lists the statements of a block, and those inside them, with what follows each.
fn walk(record: &Record, block: &Block, next: Next, found: &mut Vec<(StatementId, Next)>) {
    let reads = |id: &&StatementId| !matches!(record[**id].kind, StatementKind::Let { .. });
    let count = block.iter().filter(reads).count();
    for (place, &id) in block.iter().filter(reads).enumerate() {
        let is_last = place + 1 == count && (next == Next::Nothing || count == 1);
        let next = if is_last { next } else { Next::Other };
        found.push((id, next));
        let inner = match &record[id].kind {
            StatementKind::Within(_) => Next::Nothing,
            StatementKind::Loop(_) => next.max(Next::Itself),
            StatementKind::ReadOnly(_)
            | StatementKind::If(_)
            | StatementKind::Match(_)
            | StatementKind::Scope(..)
                if next == Next::Nothing =>
            {
                next
            }
            _ => Next::Other,
        };
        record[id].kind.blocks().into_iter().for_each(|block| walk(record, block, inner, found));
    }
}
