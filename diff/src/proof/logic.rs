//! Conditions as reduced, ordered binary decision diagrams, so that equal conditions are the same value.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

/// The most diagram operations spent on one pair of records.
const BUDGET: usize = 3_000_000;

/// A condition on the unknown bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cond(u32);

impl Cond {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    pub fn is_constant(self) -> bool {
        self <= Self::TRUE
    }

    /// Whether some values of the unknowns meet it.
    pub fn is_possible(self) -> bool {
        self != Self::FALSE
    }
}

/// The number of an unknown bit, from 1. Later ones lie nearer the root, which makes narrowing a path cheap.
pub type Unknown = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    unknown: Unknown,
    clear: Cond,
    set: Cond,
}

/// Owns every condition.
pub struct Logic {
    nodes: Vec<Node>,
    unique: FxHashMap<Node, Cond>,
    choices: FxHashMap<[Cond; 3], Cond>,
    unknowns: Unknown,
    spent: usize,
}

impl Default for Logic {
    fn default() -> Self {
        let leaves = [Cond::FALSE, Cond::TRUE].map(|leaf| Node { unknown: 0, clear: leaf, set: leaf });
        let (unique, choices) = Default::default();
        Self { nodes: leaves.into(), unique, choices, unknowns: 0, spent: 0 }
    }
}

impl Logic {
    /// Whether the budget has run out. From then on, results mean nothing.
    pub fn is_exhausted(&self) -> bool {
        self.spent > BUDGET
    }

    /// Counts other work against the budget.
    pub fn spend(&mut self, work: usize) {
        self.spent += work;
    }

    /// The number that the next unknown will have.
    pub fn next_unknown(&self) -> Unknown {
        self.unknowns + 1
    }

    /// A new unknown bit.
    pub fn unknown(&mut self) -> Cond {
        self.unknowns += 1;
        self.node(self.unknowns, Cond::FALSE, Cond::TRUE)
    }

    fn node(&mut self, unknown: Unknown, clear: Cond, set: Cond) -> Cond {
        if clear == set {
            return clear;
        }
        let node = Node { unknown, clear, set };
        *self.unique.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Cond(self.nodes.len() as u32 - 1)
        })
    }

    fn root(&self, cond: Cond) -> Node {
        self.nodes[cond.0 as usize]
    }

    /// `yes` where `test` holds, and `no` elsewhere.
    pub fn choose(&mut self, test: Cond, yes: Cond, no: Cond) -> Cond {
        let yes = if yes == test { Cond::TRUE } else { yes };
        let no = if no == test { Cond::FALSE } else { no };
        match (test, yes, no) {
            (Cond::TRUE, ..) => return yes,
            (Cond::FALSE, ..) => return no,
            (_, Cond::TRUE, Cond::FALSE) => return test,
            _ if yes == no => return yes,
            _ if self.is_exhausted() => return Cond::FALSE,
            _ => {}
        }
        if let Some(&known) = self.choices.get(&[test, yes, no]) {
            return known;
        }
        self.spent += 1;
        let top = self.root(test).unknown.max(self.root(yes).unknown).max(self.root(no).unknown);
        let (test_parts, yes_parts, no_parts) =
            (self.split(test, top), self.split(yes, top), self.split(no, top));
        let clear = self.choose(test_parts.0, yes_parts.0, no_parts.0);
        let set = self.choose(test_parts.1, yes_parts.1, no_parts.1);
        let result = self.node(top, clear, set);
        self.choices.insert([test, yes, no], result);
        result
    }

    fn split(&self, cond: Cond, unknown: Unknown) -> (Cond, Cond) {
        let node = self.root(cond);
        if node.unknown == unknown { (node.clear, node.set) } else { (cond, cond) }
    }

    pub fn not(&mut self, a: Cond) -> Cond {
        self.choose(a, Cond::FALSE, Cond::TRUE)
    }

    pub fn and(&mut self, a: Cond, b: Cond) -> Cond {
        self.choose(a, b, Cond::FALSE)
    }

    pub fn or(&mut self, a: Cond, b: Cond) -> Cond {
        self.choose(a, Cond::TRUE, b)
    }

    /// `a` and not `b`.
    pub fn without(&mut self, a: Cond, b: Cond) -> Cond {
        self.choose(b, Cond::FALSE, a)
    }

    pub fn xor(&mut self, a: Cond, b: Cond) -> Cond {
        if a == b {
            return Cond::FALSE;
        }
        let flipped = self.not(b);
        self.choose(a, flipped, b)
    }

    pub fn implies(&mut self, a: Cond, b: Cond) -> bool {
        !self.without(a, b).is_possible()
    }

    /// The unknowns that it depends on.
    pub fn support(&self, cond: Cond) -> BTreeSet<Unknown> {
        let (mut seen, mut pending, mut found) = (FxHashSet::default(), vec![cond], BTreeSet::new());
        while let Some(cond) = pending.pop() {
            if !cond.is_constant() && seen.insert(cond) {
                let node = self.root(cond);
                found.insert(node.unknown);
                pending.extend([node.clear, node.set]);
            }
        }
        found
    }

    /// What it says of these unknowns alone.
    pub fn project(&mut self, cond: Cond, kept: &std::ops::Range<Unknown>) -> Cond {
        self.project_with(cond, kept, &mut FxHashMap::default())
    }

    fn project_with(
        &mut self,
        cond: Cond,
        kept: &std::ops::Range<Unknown>,
        done: &mut FxHashMap<Cond, Cond>,
    ) -> Cond {
        let node = self.root(cond);
        if node.unknown < kept.start {
            return Cond::constant(cond.is_possible());
        }
        if let Some(&known) = done.get(&cond) {
            return known;
        }
        let [clear, set] = [node.clear, node.set].map(|part| self.project_with(part, kept, done));
        let result = if kept.contains(&node.unknown) {
            self.node(node.unknown, clear, set)
        } else {
            self.or(clear, set)
        };
        done.insert(cond, result);
        result
    }
}
