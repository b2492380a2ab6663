//! Random specs. Most are valid as they are made, and `check` weeds out the others.

mod expr;
mod field;
mod flow;
mod hiding;
mod implied;
mod kaitai;
mod pieces;
mod region;

use std::mem;

use fastrand::Rng;

pub use self::kaitai::{imported, ksy};
use crate::tree::{Line, header, line};

/// Names that Rust or the generated code have their own use for.
const AWKWARD: [&str; 22] = [
    "type", "r", "w", "value", "reader", "writer", "context", "item", "items", "i", "layout", "fn", "crate",
    "Some", "result", "len", "index", "count", "size", "tag", "bytes", "start",
];

/// What expressions can name.
#[derive(Clone, Default)]
struct Scope {
    /// Integers that nothing uses yet, so that the next use may derive them.
    spare: Vec<String>,
    integers: Vec<String>,
    flags: Vec<String>,
    modes: Vec<String>,
    floats: Vec<String>,
    /// What has a `len`.
    lists: Vec<String>,
    /// Lists of integers.
    tables: Vec<String>,
    texts: Vec<String>,
    /// What has a `sizeof`.
    fields: Vec<String>,
}

/// Where a block stands.
#[derive(Clone, Copy)]
struct Spot {
    depth: usize,
    /// Whether nothing follows in the region, so that a statement may take the rest.
    is_last: bool,
}

impl Spot {
    fn inner(self, is_last: bool) -> Self {
        Self { depth: self.depth + 1, is_last }
    }
}

struct Generator {
    dice: Rng,
    scope: Scope,
    declarations: Vec<Line>,
    /// Records that need nothing from outside.
    records: Vec<String>,
    names: usize,
    /// How many more statements may have blocks.
    fuel: usize,
    /// Which kinds of statement this spec has. With few, they meet each other more often.
    kinds: Vec<Kind>,
    /// Whether its expressions often look ahead, so that the writer's guesses meet each other.
    looks_ahead: bool,
}

type Kind = fn(&mut Generator, &mut Vec<Line>, Spot);

/// A spec whose values show their derived fields.
pub fn plain(seed: u64) -> Vec<Line> {
    [vec![line("format random plain")], spec(seed)].concat()
}

pub fn spec(seed: u64) -> Vec<Line> {
    let mut dice = Rng::with_seed(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let all: &[Kind] = &[
        Generator::branch,
        Generator::branch,
        Generator::counted,
        Generator::counted,
        Generator::paired,
        Generator::open_loop,
        Generator::choice,
        Generator::choice,
        Generator::alternatives,
        Generator::reference,
        Generator::statement,
        Generator::order,
        Generator::within,
        Generator::through,
        Generator::placed,
        Generator::placed_list,
        Generator::bits,
        Generator::sized_bits,
        Generator::align,
        Generator::trailer,
        Generator::pooled,
        Generator::carried,
        Generator::computed,
        Generator::record,
        Generator::record,
        Generator::exporting,
        Generator::recursive,
    ];
    let mut kinds: Vec<_> = (0..dice.usize(2..8)).map(|_| all[dice.usize(..all.len())]).collect();
    let hiding = [Generator::hiding as Kind, Generator::hiding_list];
    kinds.extend(hiding.repeat(if seed % 3 == 2 { kinds.len() } else { 0 }));
    let broken_up = [Generator::pieces as Kind, Generator::pieces, Generator::marked, Generator::numbered];
    kinds.extend(broken_up.into_iter().filter(|_| seed % 7 == 6));
    let implying = [
        Generator::implied as Kind,
        Generator::repeated,
        Generator::stated,
        Generator::realigned,
        Generator::ranked,
    ];
    kinds.extend([0, 0, 1, 1, 2, 3, 4].map(|n| implying[n]).into_iter().filter(|_| seed % 7 % 4 == 1));
    let looks_ahead = seed % 4 == 3;
    kinds.extend([Generator::probe as Kind; 2].into_iter().filter(|_| looks_ahead));
    let (fuel, (scope, declarations, records)) = (dice.usize(2..9), Default::default());
    let mut generator = Generator { dice, scope, declarations, records, names: 0, fuel, kinds, looks_ahead };
    let mut lines = vec![line(format!("endian {}", generator.pick(&["little", "big"])))];
    lines.extend(generator.block(Spot { depth: 0, is_last: true }));
    lines.extend(generator.declarations);
    // Slips make specs that no rule here foresees, and some of those are valid.
    let slips = generator.dice.usize(..6);
    for _ in 0..if seed % 5 == 4 { slips + 3 } else { slips.saturating_sub(2) } {
        lines = crate::mutate::edit(&lines, &mut generator.dice);
    }
    lines
}

impl Generator {
    fn one_in(&mut self, chances: usize) -> bool {
        self.dice.usize(..chances) == 0
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.dice.usize(..choices.len())]
    }

    /// One of the names in a list of the scope, mostly a late one.
    fn recall(&mut self, list: fn(&Scope) -> &Vec<String>) -> Option<String> {
        let names = list(&self.scope);
        let last = names.len().checked_sub(1)?;
        Some(names[self.dice.usize(..=last).max(self.dice.usize(..=last))].clone())
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// A name that may be awkward, or may have been used before.
    fn field_name(&mut self, stem: &str) -> String {
        if self.one_in(12) { self.pick(&AWKWARD).into() } else { self.name(stem) }
    }

    fn declare(&mut self, declaration: Line) {
        if !self.declarations.contains(&declaration) {
            self.declarations.push(declaration);
        }
    }

    fn block(&mut self, spot: Spot) -> Vec<Line> {
        let (mut lines, count) = (Vec::new(), self.dice.usize(if spot.depth == 0 { 2..7 } else { 1..4 }));
        for n in 1..=count {
            let spot = Spot { is_last: spot.is_last && n == count, ..spot };
            if self.fuel > 0 && spot.depth < 4 && self.dice.usize(..5) < 3 {
                self.fuel -= 1;
                self.kinds[self.dice.usize(..self.kinds.len())](self, &mut lines, spot);
            } else {
                self.field(&mut lines, spot);
            }
        }
        lines
    }

    /// Makes a block that may not run. Its names are mostly forgotten afterwards.
    fn optional(&mut self, make: impl FnOnce(&mut Self) -> Vec<Line>) -> Vec<Line> {
        let mut outer = self.scope.clone();
        let lines = make(self);
        outer.spare.retain(|name| self.scope.spare.contains(name) || self.dice.bool());
        if self.one_in(5) {
            outer.integers = mem::take(&mut self.scope.integers);
        }
        self.scope = outer;
        lines
    }

    /// Declares a record whose expressions can name `integers`, and returns what it has.
    fn declare_record(
        &mut self,
        head: String,
        integers: Vec<String>,
        make: impl FnOnce(&mut Self) -> Vec<Line>,
    ) -> Scope {
        let outer = mem::replace(&mut self.scope, Scope { integers, ..Scope::default() });
        let body = make(self);
        self.declare(header(head, body));
        mem::replace(&mut self.scope, outer)
    }
}
