//! What every test here shares: the seeds, checked specs, and faults with their reports.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use sniff_spec::ir::Spec;

use crate::generate;
use crate::tree::{Line, Notation, print};

/// The seeds that `SNIFF_SEEDS=FROM..TO` names, or else the first few.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("SNIFF_SEEDS") else { return 0..usual };
    let (from, to) = range.split_once("..").expect("SNIFF_SEEDS is FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

/// A broken promise.
#[derive(Clone)]
pub struct Fault {
    /// Faults of one kind are taken to have one cause.
    pub kind: String,
    pub details: String,
}

pub fn fault<T>(kind: impl Into<String>, details: impl Into<String>) -> Result<T, Fault> {
    Err(Fault { kind: kind.into(), details: details.into() })
}

/// Runs `work`, and makes a fault of a panic.
pub fn guarded<T>(what: &str, work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let message = message.unwrap_or_default();
        fault(format!("{what} panics: {}", without_specifics(message)), message)
    })
}

/// A message without its numbers and quotations, which differ between faults of one kind.
pub fn without_specifics(message: &str) -> String {
    message.split('`').step_by(2).flat_map(str::chars).filter(|c| !c.is_ascii_digit()).take(90).collect()
}

/// The spec, if `check` accepts it and it reads whole files.
pub fn check(lines: &[Line], notation: Notation) -> Result<Option<Spec>, Fault> {
    guarded("check", || {
        let text = print(lines, notation);
        let name = if text.starts_with("meta:") { "random.ksy" } else { "random.sniff" };
        let parsed = sniff_spec::load::parse_text(Path::new(name), &text, &[]);
        let spec = parsed.check().spec;
        Ok(spec.filter(|spec| spec.root.is_some_and(|root| spec[root].inputs.is_empty())))
    })
}

pub fn valid(lines: &[Line]) -> Option<Spec> {
    check(lines, Notation::Indented).ok().flatten()
}

/// The smallest spec with each kind of fault, and the seeds of all that have it.
pub struct Findings {
    generate: fn(u64) -> Vec<Line>,
    seeds: BTreeMap<String, Vec<u64>>,
}

impl Default for Findings {
    fn default() -> Self {
        Self::of(generate::spec)
    }
}

impl Findings {
    /// For the specs that `generate` makes.
    pub fn of(generate: fn(u64) -> Vec<Line>) -> Self {
        Self { generate, seeds: BTreeMap::new() }
    }

    pub fn add(&mut self, seed: u64, fault: Fault) {
        println!("seed {seed}: {}", fault.kind);
        self.seeds.entry(fault.kind).or_default().push(seed);
    }

    /// Fails the test if anything was found. `shrink` gives the least spec of a seed with a kind of fault.
    pub fn conclude(self, mut shrink: impl FnMut(u64, &str) -> (Vec<Line>, Fault)) {
        let count = self.seeds.len();
        for (kind, mut seeds) in self.seeds {
            seeds.sort_by_key(|&seed| crate::tree::size(&(self.generate)(seed)));
            let (lines, Fault { details, .. }) = shrink(seeds[0], &kind);
            let shown = &seeds[..seeds.len().min(8)];
            println!(
                "=== {kind}\n{} seeds: {shown:?}\n{}{details}\n",
                seeds.len(),
                print(&lines, Notation::Indented)
            );
        }
        assert_eq!(count, 0, "kinds of fault were found");
    }

    /// As [`conclude`](Self::conclude), for a test that takes one spec at a time.
    pub fn conclude_with(self, test: impl Fn(u64, &[Line]) -> Result<(), Fault>) {
        let generate = self.generate;
        self.conclude(|seed, kind| {
            let is_bad = |lines: &Vec<Line>| test(seed, lines).is_err_and(|fault| fault.kind == kind);
            let lines = crate::tree::shrink(generate(seed), |candidates| candidates.iter().position(is_bad));
            let fault = test(seed, &lines).unwrap_err();
            (lines, fault)
        });
    }
}
