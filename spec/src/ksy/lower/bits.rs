//! Bit-sized integers, which share bytes with those beside them.

use std::iter::successors;

use super::build::At;
use super::record::Record;
use super::unsupported;
use crate::ast::{BinaryOp, Block, Expr, StatementKind};
use crate::ksy::Result;
use crate::ksy::model::{MemberId, Repeat, Role};
use crate::ksy::term::{Layout, Program, Reading};

/// The `let` that counts the bits before the cursor.
pub const CURSOR: &str = "_bit";

/// Bit fields in a row.
pub struct Run {
    lsb: bool,
    pub body: Block,
    /// How many bits of the last byte they take, unless that varies.
    spare: Option<u8>,
}

impl Reading {
    /// Whether the lowest bits come first, if it is nothing but bit fields.
    pub(super) fn bit_order(&self) -> Option<bool> {
        let mut orders = self
            .forms()
            .map(|form| if let Layout::Bits { lsb, .. } = form.layout { Some(lsb) } else { None });
        let first = orders.next()??;
        orders.all(|order| order == Some(first)).then_some(first)
    }

    /// How many bits it takes beyond whole bytes, unless that varies.
    fn spare_bits(&self) -> Option<u8> {
        let [(None, form)] = &self.cases[..] else { return None };
        let Layout::Bits { width, .. } = form.layout else { return None };
        match &self.repeat {
            Repeat::Once => Some(width % 8),
            Repeat::Count(count) => Some((count.constant()?.rem_euclid(8) as u8 * (width % 8)) % 8),
            _ => None,
        }
    }
}

impl Program {
    /// The `seq` of the one type that a member holds in its own stream.
    fn inner_seq(&self, id: MemberId) -> Option<Vec<MemberId>> {
        let [(None, form)] = &self.reading(id).filter(|reading| !reading.extent.is_given())?.cases[..] else {
            return None;
        };
        Some(self.model.with_role(form.class()?, Role::Seq).collect())
    }

    fn starts_with_bits(&self, id: MemberId) -> bool {
        let firsts = successors(Some(id), |&id| self.inner_seq(id)?.first().copied());
        firsts.take(self.fields.len() + 1).any(|id| self.reading(id).and_then(Reading::bit_order).is_some())
    }

    /// Whether a member holds an object whose last bit fields surely leave a part of a byte.
    fn ends_inside_a_byte(&self, id: MemberId) -> bool {
        let seqs = successors(self.inner_seq(id), |seq| self.inner_seq(*seq.last()?));
        seqs.take(self.fields.len()).any(|seq| {
            let run = seq
                .iter()
                .rev()
                .map_while(|&id| Some((id, self.reading(id).filter(|r| r.bit_order().is_some())?)));
            let spare = run.map(|(id, reading)| {
                reading.spare_bits().filter(|_| self[id].condition.is_none()).map(usize::from)
            });
            spare.sum::<Option<usize>>().is_some_and(|bits| bits % 8 != 0)
        })
    }
}

impl Record<'_, '_> {
    /// A record ends on a whole byte, where Kaitai would go on in the bits that are left.
    pub fn refuse_shared_byte(&self, id: MemberId) -> Result<()> {
        let program = self.program;
        let earlier = id.index.checked_sub(1).map(|index| MemberId { index, ..id });
        let earlier =
            earlier.filter(|&earlier| [earlier, id].iter().all(|&id| program.model[id].role == Role::Seq));
        let own = program.reading(id).is_some_and(Reading::repeats).then_some(id);
        match earlier.into_iter().chain(own).find(|&before| program.ends_inside_a_byte(before)) {
            Some(before) if program.starts_with_bits(id) => {
                let message = format!(
                    "`{}` starts in a byte that `{}` has begun, but objects cannot share bytes",
                    program.name(id),
                    program.name(before)
                );
                Err(unsupported(self.at().0, message).hint("put the bit fields in one `seq`"))
            }
            _ => Ok(()),
        }
    }

    /// Ends the open run unless a field continues it, and starts one if the field has bits.
    pub fn prepare_run(&mut self, id: MemberId) {
        let reading = self.program.reading(id);
        let order = reading.and_then(Reading::bit_order);
        if self.run.as_ref().is_some_and(|run| Some(run.lsb) != order || run.spare == Some(0)) {
            self.close_run();
        }
        let Some(lsb) = order else { return };
        if self.run.is_none() {
            self.body.push(start(At(self.program.model[id].name.span)));
        }
        let own = reading
            .and_then(Reading::spare_bits)
            .filter(|&spare| spare == 0 || self.program[id].condition.is_none());
        let run = self.run.get_or_insert(Run { lsb, body: Block::new(), spare: Some(0) });
        run.spare = run.spare.zip(own).map(|(before, own)| (before + own) % 8);
    }

    pub fn close_run(&mut self) {
        let Some(Run { lsb, body, .. }) = self.run.take() else { return };
        let at = At(body.first().map_or(self.at().0, |first| first.span));
        self.body.push(at.statement(StatementKind::Bits { lsb, container: None, body }));
    }

    /// Puts what `fill` makes in a run of its own.
    pub fn own_run(&mut self, lsb: bool, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.here.out.push(start(self.at()));
        self.here.in_own_run = true;
        let block = self.block(fill);
        self.here.in_own_run = false;
        self.push(StatementKind::Bits { lsb, container: None, body: block?.0 });
        Ok(())
    }

    /// Whether a member is being read inside a run.
    pub fn is_in_bits(&self, id: MemberId) -> bool {
        self.here.in_own_run || (self.run.is_some() && self.program.model[id].role == Role::Seq)
    }

    pub fn count_bits(&mut self, width: u8) {
        let at = self.at();
        self.here.out.push(at.define(CURSOR, at.binary(at.var(CURSOR), BinaryOp::Add, at.int(width.into()))));
    }

    /// The offset of `_io.pos`, which is past a byte as soon as one of its bits is taken.
    pub fn cursor(&self, at: At) -> Expr {
        match &self.here.cursor {
            Some(cursor) => cursor.clone(),
            None if self.run.is_some() || self.here.in_own_run => {
                at.binary(at.binary(at.var(CURSOR), BinaryOp::Add, at.int(7)), BinaryOp::Div, at.int(8))
            }
            None => at.position(),
        }
    }
}

fn start(at: At) -> crate::ast::Statement {
    at.define(CURSOR, at.binary(at.position(), BinaryOp::Mul, at.int(8)))
}
