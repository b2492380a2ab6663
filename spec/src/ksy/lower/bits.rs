//! Bit-sized integers, which share bytes with those beside them.

use super::build::At;
use super::record::Record;
use crate::ast::{BinaryOp, Block, Expr, StatementKind};
use crate::ksy::Result;
use crate::ksy::model::{MemberId, Repeat, Role};
use crate::ksy::term::{Layout, Reading};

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

impl Record<'_, '_> {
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
