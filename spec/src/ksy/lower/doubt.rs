//! Instances that may not read. Kaitai fails on one only if it is asked for, so here it is absent unless a `seq` needs it.
//!
//! The writer's conditions never test for such an absence, as that would keep lengths and offsets from being derived.
//! What rests on the instance fails with it instead.

use super::Fact;
use super::record::Record;
use crate::ast::{BinaryOp, Expr};
use crate::ksy::Result;
use crate::ksy::model::{MemberId, Role};
use crate::ksy::term::Reading;

impl Record<'_, '_> {
    /// Puts what `fill` makes, which reads an instance, under `if readable()`.
    pub fn if_readable(
        &mut self,
        id: MemberId,
        reading: &Reading,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.is_needed(id) {
            return fill(self);
        }
        self.known.learn(Fact::Doubtful(id));
        let (at, failed, (mut body, ())) = (self.at(), self.failed(id), self.block(fill)?);
        body.splice(0..0, self.any_failed().map(|failed| at.assert(at.not(failed))));
        // The writer tells that the block is there by its field.
        if reading.is_partial() && !reading.repeats() {
            let has_case = at.var(&format!("_has_{}", self.program.name(id)));
            body.extend([at.define("_has_a_case", has_case), at.assert(at.var("_has_a_case"))]);
        }
        body.push(at.define(&failed, at.truth(false)));
        self.here.out.push(at.define(&failed, at.truth(true)));
        self.here.out.extend(at.branch(at.call("readable", []), body, Vec::new()));
        Ok(())
    }

    /// Ends the `let` of a value instance, which has failed if anything that it rests on has.
    pub fn pass_on_failure(&mut self, id: MemberId) {
        if let Some(failed) = self.any_failed() {
            self.known.learn(Fact::Doubtful(id));
            self.here.out.push(self.at().define(&self.failed(id), failed));
        }
    }

    /// Notes that the current member uses another, of this object if `is_own`.
    pub fn rest_on(&mut self, id: MemberId, is_own: bool) {
        let is_needed = !self.here.lazy || self.here.member.is_some_and(|user| self.is_needed(user));
        if is_needed && self.program.model[id].role == Role::Instance {
            self.known.learn(Fact::Needed(id));
        } else if is_own && self.is_doubtful(id) && self.here.member != Some(id) {
            self.here.rests_on.insert(id);
        }
    }

    /// Whether a member of this object is there.
    pub fn is_there(&self, id: MemberId) -> Expr {
        let (at, name) = (self.at(), self.program.name(id));
        let is_read = at.var(&format!("_has_{name}"));
        match self.here.reader_only && self.is_doubtful(id) {
            true => at.binary(is_read, BinaryOp::And, at.not(at.var(&self.failed(id)))),
            false => is_read,
        }
    }

    pub fn is_doubtful(&self, id: MemberId) -> bool {
        self.known.knows(&Fact::Doubtful(id)) && !self.is_needed(id)
    }

    fn is_needed(&self, id: MemberId) -> bool {
        [Fact::Eager(id), Fact::Needed(id)].iter().any(|fact| self.known.knows(fact))
    }

    fn failed(&self, id: MemberId) -> String {
        format!("_{}_failed", self.program.name(id))
    }

    fn any_failed(&self) -> Option<Expr> {
        let (at, each) = (self.at(), self.here.rests_on.iter());
        each.map(|&id| at.var(&self.failed(id))).reduce(|a, b| at.binary(a, BinaryOp::Or, b))
    }
}
