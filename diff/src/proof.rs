//! Shows that two records read every input alike, or says where they may not.
//!
//! Each record becomes a [`program`], and the two are run in [`lockstep`] on unknown input. A record inside them
//! that both specs have is taken to be the same, since it gets a proof of its own.

mod algebra;
mod identity;
mod lockstep;
mod logic;
mod lower;
mod machine;
mod program;
mod when;
mod word;

use std::collections::HashSet;

use lockstep::{Lockstep, Parting};
pub use program::{Origin, Place, Site};
use sniff_spec::ir::RecordId;

use super::pairing::Pairing;
use super::{NEW, OLD};

/// How often a comparison starts again with more spelled out.
const MOST_ROUNDS: usize = 24;

/// Why two records may read an input differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Added,
    Removed,
    Replaced,
    /// An enum's member stands for another number.
    Renumbered,
    /// The same bytes go to another arm or field.
    Stored,
    OldRefuses,
    NewRefuses,
    /// The proof ran out of budget.
    TooComplex,
}

/// A difference that the proof could not rule out.
pub struct Suspicion {
    pub cause: Cause,
    pub origins: [Option<Origin>; 2],
    /// Conditions that all hold where it arises.
    pub when: Vec<String>,
    /// For each spec, values that lead there.
    pub example: [Vec<(Place, i128)>; 2],
}

/// Nothing if the records surely read every input alike.
pub fn suspicions(pairing: &Pairing<'_>, records: [RecordId; 2]) -> Vec<Suspicion> {
    let mut expanded: [HashSet<_>; 2] = Default::default();
    let mut found = None;
    for _ in 0..MOST_ROUNDS {
        let [old, new] =
            [OLD, NEW].map(|side| lower::lower(pairing.side(side), records[side], &expanded[side]));
        if identity::is_identical(pairing, records, [&old, &new]) {
            return Vec::new();
        }
        let mut lockstep = Lockstep::new(pairing, [&old, &new]);
        for (name, inputs) in pairing.inputs(records) {
            lockstep.input(name, inputs);
        }
        lockstep.run();
        let suspicions = explain(&mut lockstep);
        if lockstep.algebra.logic.is_exhausted() {
            break;
        }
        let is_final = suspicions.is_empty()
            || [OLD, NEW].iter().all(|&side| lockstep.wanted[side].is_subset(&expanded[side]));
        found = Some(suspicions);
        if is_final {
            break;
        }
        [OLD, NEW].into_iter().for_each(|side| expanded[side].extend(&lockstep.wanted[side]));
    }
    found.unwrap_or_else(|| {
        vec![Suspicion {
            cause: Cause::TooComplex,
            origins: [None; 2],
            when: Vec::new(),
            example: Default::default(),
        }]
    })
}

/// One suspicion for each pair of statements that part.
fn explain(lockstep: &mut Lockstep<'_>) -> Vec<Suspicion> {
    let algebra = &mut lockstep.algebra;
    let key = |parting: &Parting| (parting.cause, parting.origins.map(|origin| Some(origin?.outermost)));
    let mut merged: Vec<Parting> = Vec::new();
    for parting in lockstep.partings.drain(..) {
        match merged.iter_mut().find(|known| key(known) == key(&parting)) {
            Some(known) => known.when = algebra.logic.or(known.when, parting.when),
            None => merged.push(parting),
        }
    }
    let explained = merged.into_iter().map(|Parting { cause, origins, when, accepted }| Suspicion {
        cause,
        origins,
        when: when::describe(algebra, &lockstep.conditions, when),
        example: when::example(algebra, accepted),
    });
    explained.collect()
}
