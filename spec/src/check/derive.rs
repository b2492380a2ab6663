//! Which fields the writer derives, and from which uses.
//!
//! Shapes rest on these decisions, so the rules must stay as they are between releases.

mod cover;

use std::collections::HashMap;

use super::draft::{DefId, DefKind, Draft, Target, UseKind};
use super::graph::Components;
use super::logic::Logic;
use crate::ir::{RecordId, Role, StatementId, Wire};
use cover::{Cover, Question};

pub use cover::{like_list, slot_of_early};

/// The uses that can mean a definition or, with an export, that field of the record in it.
type UsesOf = HashMap<(DefId, Option<(RecordId, usize)>), Vec<usize>>;

/// How each user of a record derives one of its exports.
type Covers = Vec<(RecordId, Cover)>;

struct Deriver<'d> {
    drafts: &'d mut [Draft],
    logic: &'d Logic,
    uses: Vec<UsesOf>,
    /// For each record, the fields that hold it.
    users: Vec<Vec<(RecordId, StatementId)>>,
    /// For each export, how every user derives it; none if one does not.
    wanted: HashMap<(RecordId, usize), Option<Covers>>,
}

pub fn derive(drafts: &mut [Draft], twins: &[RecordId], logic: &Logic) {
    let (mut users, mut edges) = (vec![Vec::new(); drafts.len()], vec![Vec::new(); drafts.len()]);
    for (outer, draft) in drafts.iter().enumerate() {
        for id in draft.ids() {
            if let Some(Wire::Record(inner, _)) = draft.field(id).map(|field| field.wire.leaf()) {
                users[inner.0].push((RecordId(outer), id));
                edges[outer].push(inner.0);
            }
        }
    }
    let innermost_first = Components::of(&edges).groups.concat();
    let uses = drafts.iter().map(uses_of).collect();
    let mut deriver = Deriver { drafts, logic, uses, users, wanted: HashMap::new() };
    loop {
        for &id in innermost_first.iter().rev() {
            deriver.decide(RecordId(id));
        }
        if !keep_where_twins_differ(deriver.drafts, twins) {
            return;
        }
        deriver.wanted.clear();
        for draft in deriver.drafts.iter_mut() {
            draft.sites.iter_mut().for_each(|site| site.setters.clear());
            draft.uses.iter_mut().for_each(|known| (known.sets, known.nulls) = (false, Vec::new()));
        }
    }
}

fn uses_of(draft: &Draft) -> UsesOf {
    let mut uses = UsesOf::new();
    for (place, known) in draft.uses.iter().enumerate() {
        let Target { sources, steps, .. } = &known.linear.target;
        for (def, _) in sources {
            let export = draft.imported.get(&(*def, steps.clone())).copied();
            uses.entry((*def, export)).or_default().push(place);
        }
    }
    uses.values_mut().for_each(Vec::dedup);
    uses
}

/// The instances of a generic record share one Rust type. Returns whether any field had to be kept for that.
fn keep_where_twins_differ(drafts: &mut [Draft], twins: &[RecordId]) -> bool {
    let mut differ = false;
    for (own, &RecordId(first)) in twins.iter().enumerate() {
        if own == first || drafts[own].broken || drafts[first].broken {
            continue;
        }
        for id in 0..drafts[own].sites.len().min(drafts[first].sites.len()) {
            if drafts[own].sites[id].setters.is_empty() != drafts[first].sites[id].setters.is_empty() {
                (drafts[own].sites[id].keep, drafts[first].sites[id].keep, differ) = (true, true, true);
            }
        }
    }
    differ
}

impl Deriver<'_> {
    /// Later fields come first, as a count is only derived from a list that stores something.
    fn decide(&mut self, record: RecordId) {
        if self.drafts[record.0].broken {
            return;
        }
        for def in (0..self.drafts[record.0].defs.len()).rev().map(DefId) {
            let draft = &self.drafts[record.0];
            let DefKind::Field(id) = draft.def(def).kind else { continue };
            if draft.site(id).keep
                || !draft.field(id).is_some_and(|field| matches!(field.role, Role::Stored(_)))
            {
                continue;
            }
            if let Some(cover) = self.cover(record, def, None) {
                self.drafts[record.0].sites[id.0].setters.clone_from(&cover.setters);
                self.commit(record, cover);
            }
        }
    }

    /// The uses that derive a field or, given an export, that field of the record in it.
    fn cover(&mut self, record: RecordId, def: DefId, export: Option<(RecordId, usize)>) -> Option<Cover> {
        let mut uses = self.uses[record.0].get(&(def, export))?.clone();
        uses.retain(|&place| match self.drafts[record.0].uses[place].kind {
            UseKind::Export(index) => self.is_wanted(record, index),
            _ => true,
        });
        Question { draft: &self.drafts[record.0], logic: self.logic, def, is_own: export.is_none() }
            .cover(uses)
    }

    fn is_wanted(&mut self, record: RecordId, index: usize) -> bool {
        if let Some(known) = self.wanted.get(&(record, index)) {
            return known.is_some();
        }
        self.wanted.insert((record, index), None);
        let covers = self.users[record.0].clone().into_iter().map(|(user, id)| {
            let def = self.drafts[user.0].site(id).def.filter(|_| !self.drafts[user.0].broken)?;
            Some((user, self.cover(user, def, Some((record, index)))?))
        });
        let covers = covers.collect::<Option<Vec<_>>>().filter(|covers| !covers.is_empty());
        let is_wanted = covers.is_some();
        self.wanted.insert((record, index), covers);
        is_wanted
    }

    fn commit(&mut self, record: RecordId, cover: Cover) {
        for (place, null) in cover.nulls {
            self.drafts[record.0].uses[place].nulls.push(null);
        }
        for place in cover.setters {
            let known = &mut self.drafts[record.0].uses[place];
            if let (false, UseKind::Export(index)) = (std::mem::replace(&mut known.sets, true), known.kind) {
                let covers = self.wanted[&(record, index)].clone().unwrap_or_default();
                covers.into_iter().for_each(|(user, cover)| self.commit(user, cover));
            }
        }
    }
}
