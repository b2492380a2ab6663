//! Looks for a short input that shows a suspicion to be a real change.

use std::collections::HashSet;

use sniff_engine::{Interpreter, Json, Value};
use sniff_runtime::Limits;
use sniff_spec::ir::{RecordId, Type};

use super::contrast::{Contrast, contrast, contrast_rewritten};
use super::pairing::Pairing;
use super::proof::{Place, Suspicion};
use super::sample::{Recipe, Sample, sample};
use super::{NEW, OLD};

/// How many inputs are made from each spec.
const ATTEMPTS: u64 = 120;

/// How many are enough for most changes.
const BRIEF_ATTEMPTS: u64 = 16;

/// An attempt that makes no input has mostly run for long, and counts as this many.
const COST_OF_FAILURE: u64 = 3;

/// Once a witness is found, this many more attempts may find a shorter one.
const AFTERTHOUGHTS: u64 = 4;

/// Bytes that are cleared one by one, to make a witness plain.
const TIDIED: usize = 128;

/// The budget of one attempt: an input made for one spec can send the other a long way.
const MEMORY: usize = 1 << 20;

/// An input that the two specs take differently.
#[derive(Clone, Debug)]
pub struct Witness {
    /// The input.
    pub bytes: Vec<u8>,
    /// The values of the record's parameters and context, by name, as `--set` takes them.
    pub set: Vec<(String, String)>,
    /// What differs, in words.
    pub outcome: String,
}

/// Two readers with their context.
struct Trial<'a> {
    pairing: &'a Pairing<'a>,
    readers: [Interpreter<'a>; 2],
    set: Vec<(String, String)>,
}

/// With `is_brief`, only a few inputs are tried.
pub fn find(
    pairing: &Pairing<'_>,
    records: [RecordId; 2],
    suspicion: &Suspicion,
    is_brief: bool,
) -> Option<Witness> {
    let mut attempts = if is_brief { BRIEF_ATTEMPTS } else { ATTEMPTS };
    let (mut best, mut tried): (Option<(Trial<'_>, Vec<u8>, Rank)>, _) = (None, HashSet::new());
    for (seed, side) in (0..).flat_map(|seed| [(seed, OLD), (seed, NEW)]) {
        if seed > attempts {
            break;
        }
        let made = sample(pairing.specs[side], records[side], &recipe(suspicion, side, seed));
        let Some(mut sample) = made else {
            attempts = attempts.saturating_sub(COST_OF_FAILURE);
            continue;
        };
        if seed > BRIEF_ATTEMPTS && seed.is_multiple_of(4) {
            damage(&mut sample.bytes, seed);
        }
        let Some(trial) = Trial::new(pairing, records, suspicion, side, &sample) else { continue };
        let to_beat = best.as_ref().map(|(_, bytes, rank)| (*rank, bytes.len()));
        let beats = |rank| to_beat.is_none_or(|known| (rank, sample.bytes.len()) < known);
        if !beats(Rank::Read) || !tried.insert((sample.bytes.clone(), trial.set.clone())) {
            continue;
        }
        let last = if seed < BRIEF_ATTEMPTS && beats(Rank::Written) { Rank::Written } else { Rank::Read };
        if let Some((rank, _)) = trial.outcome(&sample.bytes, last) {
            attempts = attempts.min(seed + if rank == Rank::Read { AFTERTHOUGHTS } else { BRIEF_ATTEMPTS });
            best = Some((trial, sample.bytes, rank));
        }
    }
    let (trial, bytes, rank) = best?;
    trial.witness(bytes, rank, suspicion)
}

/// The first attempt is the least input. Later ones grow, and some stray from the example.
fn recipe(suspicion: &Suspicion, side: usize, seed: u64) -> Recipe {
    let goals = suspicion.origins[side].iter().flat_map(|origin| [origin.site, origin.outermost]).collect();
    let strays = seed > BRIEF_ATTEMPTS && seed.is_multiple_of(3);
    let pins = if strays { Vec::new() } else { suspicion.example[side].clone() };
    Recipe { seed, most: (seed.div_ceil(8) as usize).min(4), pins, goals }
}

/// Changes one byte, for a difference that no well-formed input shows.
fn damage(bytes: &mut [u8], seed: u64) {
    let mut dice = fastrand::Rng::with_seed(seed);
    if let Some(byte) = dice.choice(bytes) {
        *byte = dice.u8(..);
    }
}

/// A difference in reading makes a better witness than one in writing.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    Read,
    Written,
}

impl<'a> Trial<'a> {
    /// Gives both readers the context of a sample that was made from one side, if it suits the other too.
    fn new(
        pairing: &'a Pairing<'a>,
        records: [RecordId; 2],
        suspicion: &Suspicion,
        made_from: usize,
        sample: &Sample,
    ) -> Option<Self> {
        let limits = Limits::default().memory(MEMORY);
        let mut readers = [OLD, NEW]
            .map(|side| Interpreter { limits, ..Interpreter::new(pairing.specs[side], records[side]) });
        readers
            .iter_mut()
            .for_each(|reader| reader.inputs.resize(reader.spec[reader.record].inputs.len(), Value::Absent));
        let mut set = Vec::new();
        for (name, indexes) in pairing.inputs(records) {
            let other = 1 - made_from;
            let pinned = || {
                suspicion.example[other].iter().find(|pin| Some(pin.0) == indexes[other].map(Place::Input))
            };
            let number = indexes[made_from]
                .map_or_else(|| pinned().map_or(0, |pin| pin.1), |n| sample.inputs[n].as_int());
            let mut text = String::new();
            for (reader, index) in
                readers.iter_mut().zip(indexes).filter_map(|(reader, index)| Some((reader, index?)))
            {
                let record = &reader.spec[reader.record];
                let ty = &record[record.inputs[index].cell].ty;
                let value = match ty {
                    Type::Int(prim) => prim.range().contains(number).then(|| Value::int(number))?,
                    Type::Bool => Value::Bool(number != 0),
                    other => Value::zero(other),
                };
                text = serde_json::to_string(&Json::new(reader.spec, ty, &value)).ok()?;
                reader.inputs[index] = value;
            }
            set.push((name.to_owned(), text));
        }
        Some(Self { pairing, readers, set })
    }

    /// The best difference that an input shows, down to the rank `last`.
    fn outcome(&self, bytes: &[u8], last: Rank) -> Option<(Rank, String)> {
        match contrast(self.pairing, self.readers.each_ref(), bytes) {
            Contrast::Differs(outcome) => Some((Rank::Read, outcome)),
            Contrast::Same if last == Rank::Written => {
                Some((Rank::Written, contrast_rewritten(self.readers.each_ref(), bytes)?))
            }
            _ => None,
        }
    }

    /// Clears the bytes that play no part. Where a condition matters, they might be the ones that meet it.
    fn witness(self, mut bytes: Vec<u8>, rank: Rank, suspicion: &Suspicion) -> Option<Witness> {
        let (_, outcome) = self.outcome(&bytes, rank)?;
        for at in (0..bytes.len().min(TIDIED)).filter(|_| suspicion.when.is_empty()) {
            let byte = std::mem::take(&mut bytes[at]);
            if byte != 0 && self.outcome(&bytes, rank).is_none_or(|(_, text)| text != outcome) {
                bytes[at] = byte;
            }
        }
        Some(Witness { bytes, set: self.set, outcome })
    }
}
