//! Bit-sized integers, which share bytes with those beside them.

use std::collections::HashSet;

use super::build::At;
use super::record::Record;
use super::unsupported;
use crate::ast::{BinaryOp, Block, Expr, Statement, StatementKind};
use crate::ksy::Result;
use crate::ksy::model::{MemberId, Repeat, Role};
use crate::ksy::term::{Form, Layout, Program, Reading};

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
    /// The `seq`s of the types that a member reads from its own stream.
    fn inner_seqs(&self, id: MemberId) -> Vec<Vec<MemberId>> {
        let forms = self
            .reading(id)
            .filter(|reading| !reading.extent.is_given())
            .into_iter()
            .flat_map(Reading::forms);
        forms.filter_map(Form::class).map(|class| self.model.with_role(class, Role::Seq).collect()).collect()
    }

    fn is_bits(&self, id: MemberId) -> bool {
        self.reading(id).and_then(Reading::bit_order).is_some()
    }

    /// Those of some members that can be the first to be read.
    fn firsts(&self, members: impl IntoIterator<Item = MemberId>) -> Vec<MemberId> {
        let mut is_open = true;
        let firsts = members
            .into_iter()
            .take_while(|&id| std::mem::replace(&mut is_open, self[id].condition.is_some()));
        firsts.collect()
    }

    /// Whether one of these members, or a member that `next` leads to from one, `is_found`.
    fn reaches(
        &self,
        mut members: Vec<MemberId>,
        next: impl Fn(Vec<MemberId>) -> Vec<MemberId>,
        is_found: impl Fn(MemberId) -> bool,
    ) -> bool {
        let mut seen = HashSet::new();
        while let Some(id) = members.pop() {
            if is_found(id) {
                return true;
            }
            if seen.insert(id) {
                members.extend(self.inner_seqs(id).into_iter().flat_map(&next));
            }
        }
        false
    }

    fn starts_with_bits(&self, id: MemberId) -> bool {
        self.reaches(vec![id], |seq| self.firsts(seq), |id| self.is_bits(id))
    }

    fn ends_inside_a_byte(&self, id: MemberId) -> bool {
        let leaves_bits = |last: MemberId| {
            let earlier = (0..=last.index).rev().map(|index| MemberId { index, ..last });
            let spare = earlier.take_while(|&id| self.is_bits(id)).map(|id| {
                let spare = self.reading(id)?.spare_bits()?;
                (spare == 0 || self[id].condition.is_none()).then_some(usize::from(spare))
            });
            spare.sum::<Option<usize>>().is_none_or(|bits| bits % 8 != 0)
        };
        self.reaches(vec![id], |seq| self.firsts(seq.into_iter().rev()), leaves_bits)
    }

    /// Whether bit fields can start in a byte that those of another object, or of another run, have begun.
    pub(super) fn shares_bytes(&self) -> bool {
        let all = (0..self.fields.len()).flat_map(|class| self.model.with_role(class, Role::Seq));
        all.filter(|&id| self.ends_inside_a_byte(id)).any(|id| {
            let later =
                self.firsts(self.model.with_role(id.class, Role::Seq).filter(|later| later.index > id.index));
            let again = self.reading(id).is_some_and(Reading::repeats).then_some(id);
            let is_one_run = |next: MemberId| {
                self.is_bits(id)
                    && (id.index..=next.index).all(|index| self.is_bits(MemberId { index, ..id }))
            };
            later.into_iter().chain(again).any(|next| !is_one_run(next) && self.starts_with_bits(next))
        })
    }
}

impl Record<'_, '_> {
    /// Only whole bytes tell where a stream ends.
    pub fn refuse_shared_end(&self, id: MemberId) -> Result<()> {
        let (program, is_to_end) =
            (self.program, |reading: &Reading| matches!(reading.repeat, Repeat::ToEnd));
        if !(self.survey.shares_bytes
            && program.reading(id).is_some_and(is_to_end)
            && program.ends_inside_a_byte(id))
        {
            return Ok(());
        }
        let message = format!(
            "`{}` repeats up to the end, but its items may end inside a byte that objects share",
            program.name(id)
        );
        Err(unsupported(self.at().0, message).hint("give their number with `repeat-expr`"))
    }

    /// Keeps the next bit fields out of the byte that the last ones have begun.
    pub fn end_byte(&self) -> Option<Statement> {
        self.survey.shares_bytes.then(|| self.at().statement(self.bits(false, Block::new())))
    }

    fn bits(&self, lsb: bool, body: Block) -> StatementKind {
        StatementKind::Bits { lsb, container: self.survey.shares_bytes.then(|| self.at().ty("shared")), body }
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
        self.body.push(at.statement(self.bits(lsb, body)));
    }

    /// Puts what `fill` makes in a run of its own.
    pub fn own_run(&mut self, lsb: bool, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.here.out.push(start(self.at()));
        self.here.in_own_run = true;
        let block = self.block(fill);
        self.here.in_own_run = false;
        self.push(self.bits(lsb, block?.0));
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

fn start(at: At) -> Statement {
    at.define(CURSOR, at.binary(at.position(), BinaryOp::Mul, at.int(8)))
}
