//! Writing neighbouring fixed-size fields with one append.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{ArmTag, Early, Field, Role, Source, StatementId, StatementKind, Type};

use super::Writing;
use crate::rust::body::Body;
use crate::rust::fixed_size::{self, FixedSize, LONGEST_RUN};
use crate::rust::spell;
use crate::rust::value::is_scalar;

/// The fields of a run so far: the calls that put them into the runtime's `Gather`, and their size.
#[derive(Clone, Default)]
pub(super) struct Gathered {
    calls: TokenStream,
    size: usize,
}

impl<'e> Body<'e, Writing> {
    /// Writes the first `statements` at once if they are fixed-size fields, or a tag and its `match`. Returns how many.
    pub(super) fn run(&mut self, statements: &[StatementId]) -> Option<usize> {
        let members = self.members(statements);
        if members.len() > 1 {
            let run = self.gather(Gathered::default(), &members);
            self.append(&run);
            return Some(members.len());
        }
        let (Role::Early(tag), next) = (&members.first()?.0.role, *statements.get(1)?) else { return None };
        let StatementKind::Match(choice) = &self.record[next].kind else { return None };
        let is_settled = !self.stored(choice.slot).0.optional
            && choice.arms.iter().all(|arm| arm.tag == ArmTag::Met)
            && choice.tag.as_ref().is_none_or(|tag| tag.solve.is_none());
        if tag.slot != choice.slot || !is_settled || !self.record[next].before.is_empty() {
            return None;
        }
        // A tag that joins no earlier field joins the first fields of each arm.
        let tag = self.gather(Gathered::default(), &members);
        self.statement(next, |this| this.choose(choice, Some(&tag)));
        Some(2)
    }

    /// Writes a block, whose first fixed-size fields share their append with a `tag` that is not written yet.
    pub(super) fn block_after(&mut self, tag: Option<&Gathered>, block: &[StatementId]) {
        let Some(tag) = tag else { return self.block(block) };
        let members = self.members(block);
        let run = self.gather(tag.clone(), &members);
        self.append(&run);
        self.block(&block[members.len()..]);
    }

    /// The fixed-size fields that `statements` start with, as far as they fit one run.
    fn members(&self, statements: &[StatementId]) -> Vec<(&'e Field, FixedSize)> {
        let mut size = 0;
        let members = statements.iter().map_while(|&id| {
            let field = fixed_size::bare_field(&self.record[id])?;
            let fixed = self.emitter.fixed_size(&field.wire, &self.sure_type(field)?)?;
            size += fixed.size();
            (size <= LONGEST_RUN).then_some((field, fixed))
        });
        members.collect()
    }

    fn gather(&mut self, mut run: Gathered, members: &[(&Field, FixedSize)]) -> Gathered {
        for (field, fixed) in members {
            let value = match &field.role {
                Role::Early(early) => self.early(field, early),
                Role::Stored(slot) => self.slot(*slot),
                _ => unreachable!("no other role has a sure type"),
            };
            run.calls.extend(self.emitter.encode(fixed, &value, run.size));
            run.size += fixed.size();
            self.share(field.cell, &value);
        }
        run
    }

    fn append(&mut self, Gathered { calls, size }: &Gathered) {
        let size = spell::size(*size);
        self.emit_call(quote!(put(&$Gather::<#size>::default()#calls.bytes())));
    }

    /// The type of a field's value, if getting that value cannot fail.
    fn sure_type(&self, field: &Field) -> Option<Type> {
        match field.role {
            Role::Stored(slot) => Some(self.stored(slot).0)
                .filter(|slot| !slot.optional && slot.follows.is_none())
                .map(|slot| slot.ty.clone()),
            Role::Early(Early { slot, source: Source::Tag, .. }) => match self.stored(slot).0.ty {
                Type::Union(id) => Some(self.emitter.tag_type(id)).filter(is_scalar),
                _ => None,
            },
            _ => None,
        }
    }
}
