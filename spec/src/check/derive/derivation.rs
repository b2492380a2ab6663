//! What has been decided for one record, and what follows from that.

use std::collections::HashMap;

use crate::check::body::{Body, DefKind, Given, Pick, Use, UseKind};
use crate::check::scope::DefId;
use crate::ir::{Expr, StatementId, Wire};

pub struct Derivation<'b> {
    pub body: &'b Body,
    /// For each statement, the uses that derive it, by their place.
    pub setters: Vec<Vec<usize>>,
    /// For each statement, whether it is a field marked `derive` of which no use need run.
    pub may_be_unused: Vec<bool>,
    /// For each use, whether the writer derives a field from it.
    pub sets: Vec<bool>,
    /// For each statement that has such uses, one of them.
    pub setting: HashMap<StatementId, usize>,
    /// For each use, where it is skipped because its offset is 0, as [`If::nulls`](crate::ir::If::nulls) has it.
    pub nulls: Vec<Vec<(StatementId, bool, Expr)>>,
}

impl<'b> Derivation<'b> {
    /// One in which nothing is derived.
    pub fn new(body: &'b Body) -> Self {
        let (statements, uses) = (body.statements.len(), body.uses.len());
        Self {
            body,
            setters: vec![Vec::new(); statements],
            may_be_unused: vec![false; statements],
            sets: vec![false; uses],
            setting: HashMap::new(),
            nulls: vec![Vec::new(); uses],
        }
    }

    pub fn is_derived(&self, id: StatementId) -> bool {
        !self.setters[id.0].is_empty()
    }

    /// Whether a field has a slot.
    pub fn is_stored(&self, id: StatementId) -> bool {
        self.body.field(id).is_some_and(|field| match field.given {
            Given::Nothing => !self.is_derived(id),
            Given::Default(_) => true,
            Given::Deferred { is_default, .. } => is_default,
            Given::Computed(_) | Given::Discarded => false,
        })
    }

    /// Whether a statement, or one in it, fills a slot.
    pub fn stores(&self, id: StatementId) -> bool {
        let mut inside = (id.0..self.body[id].end).map(StatementId);
        inside.any(|id| self.is_stored(id) || self.body.choice(id).is_some_and(|choice| !choice.is_ref))
    }

    /// Whether a loop, or one that shares its list, stores anything.
    pub fn has_list(&self, id: StatementId) -> bool {
        let first = self.body.first_of_list(id);
        let shares_and_stores = |(&other, _)| self.body.first_of_list(other) == first && self.stores(other);
        self.stores(id) || self.body.loops.range(first..).any(shares_and_stores)
    }

    /// The statement whose slot gives a field its value before that is written, if a use has one.
    pub fn slot_of_early(&self, def: DefId, known: &Use) -> Option<StatementId> {
        let (DefKind::Field(field), id, target) =
            (self.body.def(def).kind, known.statement?, &known.linear.target)
        else {
            return None;
        };
        let has_slot = match known.kind {
            UseKind::Length(0) => {
                let is_filled = matches!(self.body.field(id)?.wire, Wire::Run { fill: Some(_), .. });
                self.is_stored(id) && self.body.field(id)?.given == Given::Nothing && !is_filled
            }
            UseKind::Count => self.has_list(id),
            UseKind::Tag => target.sure,
            _ => false,
        };
        let is_number = self.body.field(field)?.wire.int().is_none_or(|int| int.bits <= 64);
        let is_direct = matches!(target.pick, Pick::Latest | Pick::Passes(_))
            && target.sources.len() == 1
            && target.steps.is_empty();
        (has_slot && is_number && is_direct && self.body.home(id) == self.body.home(field)).then_some(id)
    }

    /// The loop whose list has as many items as an array that it picks from.
    pub fn like_list(&self, def: DefId, known: &Use) -> Option<StatementId> {
        let (Pick::Elements(id), DefKind::Field(field)) = (known.linear.target.pick, self.body.def(def).kind)
        else {
            return None;
        };
        (self.has_list(id) && self.body.home(id) == self.body.home(field)).then_some(id)
    }
}
