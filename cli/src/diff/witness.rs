//! Looks for a short input that shows a suspicion to be a real change.

use sniff_runtime::Limits;
use sniff_spec::ir::{RecordId, Type};

use super::contrast::{Contrast, contrast, contrast_rewritten};
use super::pairing::Pairing;
use super::proof::{Place, Suspicion};
use super::sample::{Recipe, Sample, sample};
use super::{NEW, OLD};
use crate::interpreter::{Interpreter, Json, Value};

/// How many inputs are made from each spec.
const ATTEMPTS: u64 = 200;

/// Once a witness is found, this many more attempts may find a shorter one.
const AFTERTHOUGHTS: u64 = 8;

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

pub fn find(pairing: &Pairing<'_>, records: [RecordId; 2], suspicion: &Suspicion) -> Option<Witness> {
    let (mut best, mut attempts): (Option<(Trial<'_>, Vec<u8>, Rank)>, _) = (None, ATTEMPTS);
    for seed in 0.. {
        for side in [OLD, NEW] {
            let Some(sample) = sample(pairing.specs[side], records[side], &recipe(suspicion, side, seed))
            else {
                continue;
            };
            let Some(trial) = Trial::new(pairing, records, suspicion, side, &sample) else { continue };
            let Some((rank, _)) = trial.outcome(&sample.bytes) else { continue };
            if best
                .as_ref()
                .is_none_or(|(_, bytes, known)| (rank, sample.bytes.len()) < (*known, bytes.len()))
            {
                attempts = if rank == Rank::Read { attempts.min(seed + AFTERTHOUGHTS) } else { attempts };
                best = Some((trial, sample.bytes, rank));
            }
        }
        if seed >= attempts {
            break;
        }
    }
    let (trial, bytes, _) = best?;
    trial.witness(bytes, suspicion)
}

/// The first attempt is the least input. Later ones grow, and at last stray from the example.
fn recipe(suspicion: &Suspicion, side: usize, seed: u64) -> Recipe {
    let goals = suspicion.origins[side].iter().flat_map(|origin| [origin.site, origin.outermost]).collect();
    let pins = if seed < ATTEMPTS * 3 / 4 { suspicion.example[side].clone() } else { Vec::new() };
    Recipe { seed, most: (seed.div_ceil(16) as usize).min(4), pins, goals }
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

    fn outcome(&self, bytes: &[u8]) -> Option<(Rank, String)> {
        match contrast(self.pairing, self.readers.each_ref(), bytes) {
            Contrast::Differs(outcome) => Some((Rank::Read, outcome)),
            Contrast::Same => Some((Rank::Written, contrast_rewritten(self.readers.each_ref(), bytes)?)),
            Contrast::Refused | Contrast::Unknown(_) => None,
        }
    }

    /// Clears the bytes that play no part. Where a condition matters, they might be the ones that meet it.
    fn witness(self, mut bytes: Vec<u8>, suspicion: &Suspicion) -> Option<Witness> {
        let (_, outcome) = self.outcome(&bytes)?;
        for at in (0..bytes.len().min(TIDIED)).filter(|_| suspicion.when.is_empty()) {
            let byte = std::mem::take(&mut bytes[at]);
            if byte != 0 && self.outcome(&bytes).is_none_or(|(_, text)| text != outcome) {
                bytes[at] = byte;
            }
        }
        Some(Witness { bytes, set: self.set, outcome })
    }
}
