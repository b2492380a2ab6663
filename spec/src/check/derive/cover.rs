//! Whether a field is used, whenever it is read, as something that the writer knows.

use crate::check::draft::{DefId, DefKind, Draft, Pick, Site, Use, UseKind};
use crate::check::logic::{Formula, Logic};
use crate::ir::{Encoding, Expr, Length, Role, StatementId, StatementKind, Wire};

/// The uses that derive a field.
#[derive(Clone)]
pub struct Cover {
    pub setters: Vec<usize>,
    /// For a setter that an offset of 0 skips, where that is decided.
    pub nulls: Vec<(usize, (StatementId, bool, Expr))>,
}

pub struct Question<'d> {
    pub draft: &'d Draft,
    pub logic: &'d Logic,
    pub def: DefId,
    /// Whether it is about the field's own value, rather than a field of the record in it.
    pub is_own: bool,
}

impl Question<'_> {
    pub fn cover(&self, mut uses: Vec<usize>) -> Option<Cover> {
        uses.retain(|&place| self.is_known(&self.draft.uses[place]) && self.fits(&self.draft.uses[place]));
        let first = &self.draft.uses[*uses.first()?];
        let mut given = self.draft.branch_of_def(self.def).guard.clone();
        if let Pick::Elements(id) = first.linear.target.pick {
            given = given.and(&self.draft.loops[&id].entered);
        }
        let mut alone = uses.iter().copied().filter(|&place| self.logic.implies(&given, &self.claim(place)));
        if let Some(first) = alone.next() {
            let is_amount = |place: &usize| {
                !matches!(self.draft.uses[*place].kind, UseKind::Tag | UseKind::Offset | UseKind::Key)
            };
            // All amounts give the same value, so the writer takes one that it knows in advance.
            let is_early = |place: &usize| {
                self.is_own && slot_of_early(self.draft, self.def, &self.draft.uses[*place]).is_some()
            };
            let early =
                is_amount(&first).then(|| [first].into_iter().chain(alone).filter(is_amount).find(is_early));
            let setter = early.flatten().unwrap_or(first);
            return Some(Cover { setters: vec![setter], nulls: Vec::new() });
        }
        if !self.can_be_late() {
            return None;
        }
        // Reading fails where a match has no arm, so one of its arms is taken.
        let mut matches = Vec::new();
        for &place in &uses {
            let Some(user) = self.draft.uses[place].statement else { continue };
            for id in self.draft.ancestors(user) {
                if self.draft.site(id).choice.is_some() && !self.draft.site(id).is_ref {
                    matches.push(id);
                }
            }
        }
        matches.sort_unstable();
        matches.dedup();
        let mut taken = Vec::new();
        for id in matches {
            taken.push(Formula::any([
                self.draft.branch_of(id).guard.not(),
                self.draft.site(id).condition.clone(),
            ]));
        }
        taken.push(given);
        let given = Formula::all(taken);
        if self.logic.implies(&given, &Formula::any(uses.iter().map(|&place| self.claim(place)))) {
            return Some(Cover { setters: uses, nulls: Vec::new() });
        }
        self.unless_null(&given, uses)
    }

    /// That a use happens, and means this definition.
    fn claim(&self, place: usize) -> Formula {
        let known = &self.draft.uses[place];
        let means = known.linear.target.sources.iter().filter(|(def, _)| *def == self.def);
        known.guard.and(&Formula::any(means.map(|(_, when)| when.clone())))
    }

    /// An offset that is tested against 0 before its `at`.
    fn unless_null(&self, given: &Formula, mut uses: Vec<usize>) -> Option<Cover> {
        uses.retain(|&place| self.draft.uses[place].kind == UseKind::Offset);
        let term = self.draft.uses[*uses.first()?].linear.target.term;
        let is_null = Formula::between(term, 0, 0);
        let (mut claims, mut nulls) = (Vec::new(), Vec::new());
        for &place in &uses {
            claims.push(self.claim(place));
            let at = self.draft.uses[place].statement?;
            for id in self.draft.ancestors(at) {
                let StatementKind::If(branch) = &self.draft.record[id].kind else { continue };
                let Site { tested, condition: holds, .. } = self.draft.site(id);
                let Some((_, offset)) = tested.iter().find(|(tested, _)| *tested == term) else { continue };
                let skips_if = branch.otherwise.first().is_some_and(|&otherwise| otherwise <= at);
                let skipped =
                    self.draft.branch_of(id).guard.and(&if skips_if { holds.clone() } else { holds.not() });
                if self.logic.implies(&given.and(&skipped), &is_null) {
                    claims.push(skipped);
                    nulls.push((place, (id, skips_if, offset.clone())));
                }
            }
        }
        self.logic.implies(given, &Formula::any(claims)).then_some(Cover { setters: uses, nulls })
    }

    fn wire(&self) -> Option<&Wire> {
        self.draft.field(self.draft.def(self.def).kind.statements()?.0).map(|field| &field.wire)
    }

    fn can_be_late(&self) -> bool {
        let is_int = |wire: &Wire| wire.int().is_some_and(|int| int.bits <= 64);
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
        !self.draft.def(self.def).read_whole
    }

    /// Whether the writer knows the amount or the tag from the value.
    fn is_known(&self, known: &Use) -> bool {
        match (known.kind, known.statement) {
            (UseKind::Count, Some(id)) => has_list(self.draft, id),
            (UseKind::Length(_), Some(id)) => !self
                .draft
                .site(id)
                .setters
                .iter()
                .any(|&place| matches!(self.draft.uses[place].linear.target.pick, Pick::Elements(_))),
            (UseKind::Export(_), _) => self.draft.branch_of_def(self.def).loops.is_empty(),
            _ => true,
        }
    }

    /// Whether a use meets each value of the field, in a way that the writer can set it by.
    fn fits(&self, known: &Use) -> bool {
        let (own, loops) =
            (&self.draft.branch_of_def(self.def).loops, &self.draft.branch(known.branch).loops);
        let is_settable = || self.can_be_late() || slot_of_early(self.draft, self.def, known).is_some();
        let is_scalar = || {
            !self.is_own || known.kind == UseKind::Tag || self.wire().is_some_and(|wire| wire.int().is_some())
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
                let is_listed = || is_counted && like_list(self.draft, self.def, known).is_some();
                loops.starts_with(own) && self.is_array() && (self.can_be_late() || is_listed())
            }
            _ => false,
        }
    }
}

fn has_list(draft: &Draft, id: StatementId) -> bool {
    let first = draft.first_of_list(id);
    draft.stores(id)
        || draft
            .loops
            .range(first..)
            .any(|(&other, _)| draft.first_of_list(other) == first && draft.stores(other))
}

/// The statement whose slot gives a field its value before that is written, if a use has one.
pub fn slot_of_early(draft: &Draft, def: DefId, known: &Use) -> Option<StatementId> {
    let (DefKind::Field(field), id, target) = (draft.def(def).kind, known.statement?, &known.linear.target)
    else {
        return None;
    };
    let has_slot = match known.kind {
        UseKind::Length(0) => {
            let is_filled = matches!(draft.field(id)?.wire, Wire::Run { fill: Some(_), .. });
            draft.is_stored(id) && matches!(draft.field(id)?.role, Role::Stored(_)) && !is_filled
        }
        UseKind::Count => has_list(draft, id),
        UseKind::Tag => target.sure,
        _ => false,
    };
    let is_number = draft.field(field)?.wire.int().is_none_or(|int| int.bits <= 64);
    let is_direct = matches!(target.pick, Pick::Latest | Pick::Passes(_))
        && target.sources.len() == 1
        && target.steps.is_empty();
    (has_slot && is_number && is_direct && draft.home(id) == draft.home(field)).then_some(id)
}

/// The loop whose list has as many items as an array that it picks from.
pub fn like_list(draft: &Draft, def: DefId, known: &Use) -> Option<StatementId> {
    let (Pick::Elements(id), DefKind::Field(field)) = (known.linear.target.pick, draft.def(def).kind) else {
        return None;
    };
    (has_list(draft, id) && draft.home(id) == draft.home(field)).then_some(id)
}
