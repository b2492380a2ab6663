//! Whether a field is used, whenever it is read, as something that the writer knows.

use super::Derivation;
use crate::check::body::{Body, Branching, Construct, Pick, Use, UseKind};
use crate::check::logic::{Formula, Logic};
use crate::check::scope::DefId;
use crate::ir::{Encoding, Expr, Length, StatementId, Wire};
use crate::sort::sorted_set;

/// The uses that derive a field.
#[derive(Clone)]
pub struct DerivingUses {
    pub setters: Vec<usize>,
    /// For a setter that an offset of 0 skips, where that is decided.
    pub nulls: Vec<Null>,
}

type Null = (usize, (StatementId, bool, Expr));

pub struct Question<'d> {
    pub body: &'d Body,
    pub derived: &'d Derivation<'d>,
    pub logic: &'d Logic,
    pub def: DefId,
    /// Whether it is about the field's own value, rather than a field of the record in it.
    pub is_own: bool,
}

impl Question<'_> {
    pub fn cover(&self, mut uses: Vec<usize>) -> Option<DerivingUses> {
        uses.retain(|&place| self.is_known(&self.body.uses[place]) && self.fits(&self.body.uses[place]));
        let first = &self.body.uses[*uses.first()?];
        let mut given = self.body.branch_of_def(self.def).guard.and(&Formula::all(self.body.granted.clone()));
        if let Pick::Elements(id) = first.linear.target.pick {
            given = given.and(&self.body.loops[&id].entered);
        }
        let mut alone = uses.iter().copied().filter(|&place| self.logic.implies(&given, &self.claim(place)));
        if let Some(first) = alone.next() {
            let is_amount = |place: &usize| {
                !matches!(self.body.uses[*place].kind, UseKind::Tag | UseKind::Offset | UseKind::Key)
            };
            // All amounts give the same value, so the writer takes one that it knows in advance.
            let is_early = |place: &usize| {
                self.is_own && self.derived.slot_of_early(self.def, &self.body.uses[*place]).is_some()
            };
            let early =
                is_amount(&first).then(|| [first].into_iter().chain(alone).filter(is_amount).find(is_early));
            let setter = early.flatten().unwrap_or(first);
            return Some(DerivingUses { setters: vec![setter], nulls: Vec::new() });
        }
        if !self.can_be_late() {
            return None;
        }
        // Reading fails where a match has no arm, so one of its arms is taken.
        let users = uses.iter().filter_map(|&place| self.body.uses[place].statement);
        let around = sorted_set(users.flat_map(|user| self.body.ancestors(user)).collect());
        let taken = around.into_iter().filter_map(|id| {
            let choice = self.body.choice(id).filter(|choice| !choice.is_ref)?;
            Some(Formula::any([self.body.branch_of(id).guard.not(), choice.has_arm.clone()]))
        });
        let given = Formula::all(taken.chain([given]));
        if self.logic.implies(&given, &Formula::any(uses.iter().map(|&place| self.claim(place)))) {
            return Some(DerivingUses { setters: uses, nulls: Vec::new() });
        }
        self.unless_null(&given, uses)
    }

    /// For a field marked `derive`: all the uses that can set it, whether or not one always runs.
    pub fn any_use(&self) -> Option<DerivingUses> {
        let is_array = self.wire().is_some_and(|wire| matches!(wire, Wire::Array { .. } | Wire::Run { .. }));
        let (name, loops) = (&self.body.def(self.def).name, &self.body.branch_of_def(self.def).loops);
        let can_set = |known: &Use| {
            let target = &known.linear.target;
            // A use at the start of a pass means what the pass before has read last, as in a linked list.
            let is_next = target.name == *name
                && self.body.branch(known.branch).loops.iter().any(|id| loops.contains(id));
            (is_next || target.sources.iter().any(|(def, _)| *def == self.def))
                && matches!(target.pick, Pick::Elements(_)) == is_array
                && target.steps.is_empty()
                && known.statement.is_some()
                && self.is_known(known)
        };
        let uses: Vec<_> =
            (0..self.body.uses.len()).filter(|&place| can_set(&self.body.uses[place])).collect();
        let given = &self.body.branch_of_def(self.def).guard;
        let nulls = self.nulls(given, &uses).1;
        (self.can_be_late() && !uses.is_empty()).then_some(DerivingUses { setters: uses, nulls })
    }

    /// That a use happens, and means this definition.
    pub fn claim(&self, place: usize) -> Formula {
        let known = &self.body.uses[place];
        let means = known.linear.target.sources.iter().filter(|(def, _)| *def == self.def);
        known.guard.and(&Formula::any(means.map(|(_, when)| when.clone())))
    }

    /// An offset that is tested against 0 before its `at`.
    fn unless_null(&self, given: &Formula, mut uses: Vec<usize>) -> Option<DerivingUses> {
        uses.retain(|&place| self.body.uses[place].kind == UseKind::Offset);
        let (claims, nulls) = self.nulls(given, &uses);
        (!uses.is_empty() && self.logic.implies(given, &Formula::any(claims)))
            .then_some(DerivingUses { setters: uses, nulls })
    }

    /// When each offset among `uses` is used or is 0, and where the latter is decided.
    fn nulls(&self, given: &Formula, uses: &[usize]) -> (Vec<Formula>, Vec<Null>) {
        let mut offsets =
            uses.iter().filter(|&&place| self.body.uses[place].kind == UseKind::Offset).peekable();
        let (mut claims, mut nulls) = (Vec::new(), Vec::new());
        let Some(term) = offsets.peek().map(|&&first| self.body.uses[first].linear.target.term) else {
            return (claims, nulls);
        };
        let is_null = Formula::between(term, 0, 0);
        for &place in offsets {
            claims.push(self.claim(place));
            let Some(at) = self.body.uses[place].statement else { continue };
            for id in self.body.ancestors(at) {
                let Construct::If(Branching { tested, holds, otherwise, .. }) = &self.body[id].kind else {
                    continue;
                };
                let Some((_, offset)) = tested.iter().find(|(tested, _)| *tested == term) else { continue };
                let skips_if = otherwise.first().is_some_and(|&otherwise| otherwise <= at);
                let skipped =
                    self.body.branch_of(id).guard.and(&if skips_if { holds.clone() } else { holds.not() });
                if self.logic.implies(&given.and(&skipped), &is_null) {
                    claims.push(skipped);
                    nulls.push((place, (id, skips_if, offset.clone())));
                }
            }
        }
        (claims, nulls)
    }

    fn wire(&self) -> Option<&Wire> {
        self.body.field(self.body.def(self.def).kind.statements()?.0).map(|field| &field.wire)
    }

    fn can_be_late(&self) -> bool {
        let is_int = |wire: &Wire| wire.held_int().is_some_and(|int| int.bits <= 64);
        match self.wire() {
            _ if !self.is_own => true,
            Some(Wire::Array { element, length, .. }) => {
                is_int(element) && matches!(length, Length::Exact(_))
            }
            Some(Wire::Run { encoding, length, fill }) => {
                (*encoding, fill) == (Encoding::Bytes, &None)
                    && matches!(length, Length::Exact(_))
                    && self.is_array()
            }
            wire => wire.is_some_and(is_int),
        }
    }

    /// Whether its elements are what is derived.
    fn is_array(&self) -> bool {
        !self.body.def(self.def).read_whole
    }

    /// Whether the writer knows the amount or the tag from the value.
    pub fn is_known(&self, known: &Use) -> bool {
        match (known.kind, known.statement) {
            (UseKind::Count, Some(id)) => self.derived.has_list(id),
            (UseKind::Length(_), Some(id)) => !self.derived.setters[id.0]
                .iter()
                .any(|&place| matches!(self.body.uses[place].linear.target.pick, Pick::Elements(_))),
            (UseKind::Export(_), _) => self.body.branch_of_def(self.def).loops.is_empty(),
            _ => true,
        }
    }

    /// Whether a use meets each value of the field, in a way that the writer can set it by.
    pub fn fits(&self, known: &Use) -> bool {
        let (own, loops) = (&self.body.branch_of_def(self.def).loops, &self.body.branch(known.branch).loops);
        let is_settable = || self.can_be_late() || self.derived.slot_of_early(self.def, known).is_some();
        let is_scalar = || {
            !self.is_own
                || known.kind == UseKind::Tag
                || self.wire().is_some_and(|wire| wire.held_int().is_some())
        };
        match (known.linear.target.pick, own.split_last()) {
            // Each pass of that loop reads the whole table again, and picks only one of its values.
            (Pick::Passes(picker) | Pick::Elements(picker), _) if own.contains(&picker) => false,
            (Pick::Latest, _) => loops.starts_with(own) && is_scalar() && is_settable(),
            (Pick::Passes(_), Some((_, outer))) => loops.starts_with(outer) && is_scalar() && is_settable(),
            (Pick::Elements(_), _) if !self.is_own => loops.starts_with(own),
            (Pick::Elements(_), _) => {
                let is_counted = match self.wire() {
                    Some(Wire::Array { element, length: Length::Prefix(_) | Length::ToEnd, .. }) => {
                        element.int().is_some_and(|int| int.bits <= 64)
                    }
                    Some(Wire::Run {
                        encoding: Encoding::Bytes,
                        length: Length::Prefix(_) | Length::ToEnd,
                        fill: None,
                    }) => true,
                    _ => false,
                };
                let is_listed = || is_counted && self.derived.like_list(self.def, known).is_some();
                loops.starts_with(own) && self.is_array() && (self.can_be_late() || is_listed())
            }
            _ => false,
        }
    }
}
