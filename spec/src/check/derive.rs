//! Which fields the writer derives, and from which uses.
//!
//! Shapes rest on these decisions, so the rules must stay as they are between releases.

mod cover;
mod derivation;

use std::collections::{HashMap, HashSet};

use super::body::{Body, DefKind, Given, Target, UseKind};
use super::logic::Logic;
use super::lower::Lowered;
use super::scope::DefId;
use crate::graph::Components;
use crate::ir::{RecordId, StatementId};
use cover::DerivingUses;
pub use cover::Question;

pub use derivation::Derivation;

/// The uses that can mean a definition or, with an export, that field of the record in it.
type UsesOf = HashMap<(DefId, Option<(RecordId, usize)>), Vec<usize>>;

/// How each user of a record derives one of its exports.
type Covers = Vec<(RecordId, DerivingUses)>;

struct Deriver<'d> {
    bodies: &'d [Body],
    derived: Vec<Derivation<'d>>,
    /// The fields that stay stored, since the instances of their record would differ.
    kept: HashSet<(usize, StatementId)>,
    logic: &'d Logic,
    uses: Vec<UsesOf>,
    /// For each record, the fields that hold it.
    users: Vec<Vec<(RecordId, StatementId)>>,
    /// For each export, how every user derives it; none if one does not.
    wanted: HashMap<(RecordId, usize), Option<Covers>>,
}

pub fn derive(lowered: &Lowered) -> Vec<Derivation<'_>> {
    let (Lowered { bodies, first_instances, logic, .. }, users) = (lowered, lowered.users());
    let edges: Vec<_> = bodies.iter().map(|body| body.held().map(|(_, inner)| inner.0).collect()).collect();
    let innermost_first = Components::of(&edges).groups.concat();
    let uses = bodies.iter().map(uses_of).collect();
    let (derived, kept, wanted) = Default::default();
    let mut deriver = Deriver { bodies, derived, kept, logic, uses, users, wanted };
    loop {
        (deriver.derived, deriver.wanted) = (bodies.iter().map(Derivation::new).collect(), HashMap::new());
        innermost_first.iter().rev().for_each(|&id| deriver.decide(RecordId(id)));
        let differing = where_instances_differ(&deriver.derived, first_instances);
        if differing.is_empty() {
            return deriver.derived;
        }
        deriver.kept.extend(differing);
    }
}

fn uses_of(body: &Body) -> UsesOf {
    let mut uses = UsesOf::new();
    for (place, known) in body.uses.iter().enumerate() {
        let Target { sources, steps, .. } = &known.linear.target;
        for (def, _) in sources {
            let export = body.imported.get(&(*def, steps.clone())).copied();
            uses.entry((*def, export)).or_default().push(place);
        }
    }
    uses.values_mut().for_each(Vec::dedup);
    uses
}

/// The instances of a generic record share one Rust type, so they must agree on what is derived.
fn where_instances_differ(derived: &[Derivation], first_instances: &[RecordId]) -> Vec<(usize, StatementId)> {
    let mut differing = Vec::new();
    for (own, &RecordId(first)) in first_instances.iter().enumerate() {
        let (a, b) = (&derived[own], &derived[first]);
        if own != first && !a.body.broken && !b.body.broken {
            let ids = a.body.ids().take(b.setters.len()).filter(|&id| a.is_derived(id) != b.is_derived(id));
            differing.extend(ids.flat_map(|id| [(own, id), (first, id)]));
        }
    }
    differing
}

impl Deriver<'_> {
    /// Later fields come first, as a count is only derived from a list that stores something.
    fn decide(&mut self, record: RecordId) {
        for def in (0..self.bodies[record.0].defs.len()).rev().map(DefId) {
            let body = &self.bodies[record.0];
            let DefKind::Field(id) = body.def(def).kind else { continue };
            if self.kept.contains(&(record.0, id))
                || body.field(id).is_none_or(|field| field.keep || field.given != Given::Nothing)
            {
                continue;
            }
            let mut cover = self.cover(record, def, None);
            if cover.is_none() && body.field(id).is_some_and(|field| field.derive) {
                let question =
                    Question { body, derived: &self.derived[record.0], logic: self.logic, def, is_own: true };
                cover = question.any_use();
                self.derived[record.0].may_be_unused[id.0] = true;
            }
            if let Some(cover) = cover {
                self.derived[record.0].setters[id.0].clone_from(&cover.setters);
                self.commit(record, cover);
            }
        }
    }

    /// The uses that derive a field or, given an export, that field of the record in it.
    fn cover(
        &mut self,
        record: RecordId,
        def: DefId,
        export: Option<(RecordId, usize)>,
    ) -> Option<DerivingUses> {
        let mut uses = self.uses[record.0].get(&(def, export))?.clone();
        uses.retain(|&place| match self.bodies[record.0].uses[place].kind {
            UseKind::Export(index) => self.is_wanted(record, index),
            _ => true,
        });
        let (body, derived) = (&self.bodies[record.0], &self.derived[record.0]);
        Question { body, derived, logic: self.logic, def, is_own: export.is_none() }.cover(uses)
    }

    fn is_wanted(&mut self, record: RecordId, index: usize) -> bool {
        if let Some(known) = self.wanted.get(&(record, index)) {
            return known.is_some();
        }
        self.wanted.insert((record, index), None);
        let covers = self.users[record.0].clone().into_iter().map(|(user, id)| {
            let def = self.bodies[user.0].field(id)?.def;
            Some((user, self.cover(user, def, Some((record, index)))?))
        });
        let covers = covers.collect::<Option<Vec<_>>>().filter(|covers| !covers.is_empty());
        let is_wanted = covers.is_some();
        self.wanted.insert((record, index), covers);
        is_wanted
    }

    fn commit(&mut self, record: RecordId, cover: DerivingUses) {
        for (place, null) in cover.nulls {
            self.derived[record.0].nulls[place].push(null);
        }
        for place in cover.setters {
            let known = &self.bodies[record.0].uses[place];
            self.derived[record.0].setting.extend(known.statement.map(|id| (id, place)));
            let was_set = std::mem::replace(&mut self.derived[record.0].sets[place], true);
            if let (false, UseKind::Export(index)) = (was_set, known.kind) {
                let covers = self.wanted[&(record, index)].clone().unwrap_or_default();
                covers.into_iter().for_each(|(user, cover)| self.commit(user, cover));
            }
        }
    }
}
