//! Blocks, and what all statements have in common.

mod arguments;
mod binding;
mod branch;
mod choice;
mod computed;
mod each;
mod fact;
mod field;
mod last;
mod marks;
mod pieces;
mod recover;
mod reference;
mod region;
mod repeat;
mod trial;
mod usual;
mod view;
mod wire;

use super::Lowerer;
use super::builder::BitsKind;
use crate::ast::{self, StatementKind as Written};
use crate::check::body::{BranchId, Construct, DefKind};
use crate::check::outline;
use crate::check::report::{Lowering, Reported};
use crate::check::scope::{Changes, DefId, ReachingDefs};
use crate::diagnostic::Code;
use crate::ir::{Block, CellId, StatementId, Type};

impl<'m> Lowerer<'m> {
    pub fn block(&mut self, written: &'m [ast::Statement]) -> Block {
        let (first, mut block) = (self.body.statements.len(), Block::new());
        for (place, statement) in written.iter().enumerate() {
            self.check_after_alignment(statement, written.get(place + 1));
            if let Err(Reported) = self.allowed_in_bits(statement) {
                self.define_broken(statement);
                self.body.open.last().copied().into_iter().for_each(|id| self.body[id].is_unknown = true);
                continue;
            }
            let first_def = self.body.defs.len();
            block.extend(self.size_prefix(statement));
            let id = self.body.open(statement);
            let kind = self.statement(id, statement);
            self.close(id, statement, kind);
            self.name_after(id, statement);
            block.push(id);
            self.settle_ready(first, id, first_def);
        }
        block
    }

    fn statement(&mut self, id: StatementId, written: &'m ast::Statement) -> Lowering<Construct> {
        self.has_stack(written.span)?;
        if let Some((_, size)) = self.pool_in(written) {
            return self.pool(written, size);
        }
        match &written.kind {
            Written::Field(field) => self.special_field(id, field).unwrap_or_else(|| self.field(id, field)),
            Written::If { condition, then, otherwise: None } if outline::is_call_of(condition, "reading") => {
                Ok(self.view(then))
            }
            Written::Magic(bytes) => Ok(self.magic(id, bytes, written.span)),
            Written::If { condition, then, otherwise: None }
                if outline::is_call_of(condition, "readable") =>
            {
                Ok(self.if_readable(id, then))
            }
            Written::If { condition, then, otherwise } => self.branch(condition, then, otherwise.as_ref()),
            Written::Loop { kind, name, body } => self.repeat(id, kind, name.as_ref(), body),
            Written::Match { subject, name, arms } => self.choice(id, subject, name.as_ref(), arms, false),
            Written::Within { size, codec, body } => self.within(id, size.as_ref(), codec.as_ref(), body),
            Written::At { position, body } => self.at(id, position, body),
            Written::Bits { lsb, container, body } => self.bits(id, *lsb, container.as_ref(), body),
            Written::Align { to, fill } => self.align(to, fill.as_ref()),
            Written::Assert(test) => self.assertion(test),
            Written::Endian(order) => self.order(id, order),
            Written::Try { subject: Some(subject), name, arms } => {
                self.choice_or_else(id, subject, name.as_ref(), arms)
            }
            Written::Try { subject: None, name, arms } => self.alternatives(id, name.as_ref(), arms),
            Written::Let(name, value) => self.binding(id, name, value),
            Written::Remember { table, key, value } => self.remember(table, key, value),
            Written::Once(table, body) => self.once(table, body),
            Written::Scope(tables, body) => self.scope(tables, body),
            Written::Ref { table, key, by, name, body } => {
                self.reference(id, table, key, by, name.as_ref(), body)
            }
        }
    }

    /// Defines what a finished statement is called.
    fn name_after(&mut self, id: StatementId, written: &'m ast::Statement) {
        if let Some((name, _)) = self.pool_in(written) {
            self.define(&name.text, DefKind::Run(id, id), None);
            return;
        }
        match &written.kind {
            Written::Field(field) if self.is_mark(field) => {}
            Written::Field(field) if self.piece_length(field).is_some() => {
                field.name.iter().for_each(|name| _ = self.define(&name.text, DefKind::Run(id, id), None));
            }
            Written::Field(field) => self.define_field(id, field.name.as_ref().map(|name| &*name.text)),
            Written::Loop { .. } => {
                self.define_list(id);
                self.settle_after_loop(id);
            }
            Written::Match { name: Some(name), .. }
            | Written::Try { name: Some(name), .. }
            | Written::Ref { name: Some(name), .. } => {
                self.define(&name.text, DefKind::Run(id, id), None);
            }
            _ => {}
        }
    }

    fn allowed_in_bits(&mut self, written: &ast::Statement) -> Lowering<()> {
        let hint = match (self.body.in_bits, &written.kind) {
            (None, _) | (_, Written::Field(_) | Written::Let(..) | Written::Assert(_)) => return Ok(()),
            (Some(BitsKind::Stream), Written::If { .. } | Written::Loop { .. } | Written::Match { .. }) => {
                return Ok(());
            }
            (_, Written::If { .. } | Written::Loop { .. } | Written::Match { .. }) => {
                "the fields of an integer are fixed; `bits` with no integer is a stream, which can vary"
            }
            _ => "move it out of the `bits` block",
        };
        let message = "this statement cannot stand among bit fields";
        Err(self.report.hinted(Code::Misplaced, written.span, message, hint))
    }

    /// Keeps the names of a statement that is left out from being reported again.
    fn define_broken(&mut self, written: &'m ast::Statement) {
        for name in outline::declared_in(std::slice::from_ref(written)).into_keys() {
            self.define(&name, DefKind::Broken, None);
        }
    }

    /// Makes `name` mean something new from here on.
    pub fn define(&mut self, name: &str, kind: DefKind, value: Option<(CellId, Type)>) -> DefId {
        let def = self.body.unnamed_def(name, kind, value);
        self.names.scope.set(self.body.def(def).key(), ReachingDefs::only(def));
        self.feed_carried(def);
        def
    }

    /// Lowers a block that may not run, and takes back the names that it defines.
    fn block_in(&mut self, branch: BranchId, written: &'m [ast::Statement]) -> (Block, Changes) {
        let outer = std::mem::replace(&mut self.body.branch, branch);
        self.names.scope.open();
        let block = self.block(written);
        self.body.branch = outer;
        (block, self.names.scope.rewind())
    }
}
