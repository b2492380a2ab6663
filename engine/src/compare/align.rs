//! Matching up the items of two lists, so that one insertion is one difference.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use imara_diff::{Algorithm, Diff, Token};
use rustc_hash::FxHashMap;

use crate::Value;
use crate::list::equal_run;

/// Changed items are paired by their likeness if that takes at most this many comparisons, and else in order.
const MOST_PAIRS: usize = 1 << 16;

/// An old item and a new one, or one that only one list has.
#[derive(Clone, Copy)]
pub struct Step {
    pub indexes: [Option<usize>; 2],
    pub has_moved: bool,
}

fn pair(old: usize, new: usize) -> Step {
    Step { indexes: [Some(old), Some(new)], has_moved: false }
}

fn in_order([old, new]: [Range<usize>; 2]) -> impl Iterator<Item = Step> {
    (0..old.len().max(new.len()))
        .map(move |n| Step { indexes: [old.clone().nth(n), new.clone().nth(n)], has_moved: false })
}

/// The new index of each old item.
pub struct Partners {
    /// How many items at the start are equal.
    pub head: usize,
    /// For the old items from there to those that are equal at the end.
    pub middle: Vec<Option<u32>>,
    /// The new index of the first of those.
    tail: usize,
}

impl Partners {
    pub fn of(&self, old: usize) -> Option<usize> {
        let Some(place) = old.checked_sub(self.head) else { return Some(old) };
        self.middle
            .get(place)
            .map_or_else(|| Some(self.tail + place - self.middle.len()), |new| Some((*new)? as usize))
    }

    pub fn is_shifted(&self) -> bool {
        (self.head..=self.head + self.middle.len()).any(|old| self.of(old) != Some(old))
    }
}

/// Each item of both lists, once, but for the equal ones at either end. The partners of the others are yet to be set.
pub fn steps(lists: [&Value; 2]) -> (Vec<Step>, Partners) {
    let [old, new] = lists.map(Value::count);
    let same = |a: usize, b: usize| lists[0].item(a) == lists[1].item(b);
    let head = equal_run(lists, [0..old, 0..new], true);
    let tail = equal_run(lists, [head..old, head..new], false);
    let middle = [head..old - tail, head..new - tail];
    let mut steps = matched(lists, middle.clone());
    // Values that have only changed in place may look like a shift, above all numbers.
    let cost = |step: &Step| !matches!(step.indexes, [Some(a), Some(b)] if !step.has_moved && same(a, b));
    let (shifted, in_place) =
        (steps.iter().copied().filter(cost).count(), in_order(middle.clone()).filter(cost).count());
    let holds_records = !lists[0].item(0).slots().is_empty();
    if old == new && (in_place <= shifted || !holds_records && in_place <= 2 * shifted) {
        steps = in_order(middle).collect();
    }
    (steps, Partners { head, middle: vec![None; old - tail - head], tail: new - tail })
}

fn matched(lists: [&Value; 2], ranges: [Range<usize>; 2]) -> Vec<Step> {
    let mut known = FxHashMap::default();
    let tokens = [0, 1].map(|side| {
        let token = |index| {
            let (mut hasher, next) = (DefaultHasher::new(), Token(known.len() as u32));
            hash(&lists[side].item(index), &mut hasher);
            *known.entry(hasher.finish()).or_insert(next)
        };
        ranges[side].clone().map(token).collect::<Vec<_>>()
    });
    let (mut diff, start) = (Diff::default(), ranges[0].start);
    diff.compute_with(Algorithm::Myers, &tokens[0], &tokens[1], known.len() as u32);

    // What is taken out in one place and put in at another has moved.
    let mut removed: FxHashMap<Token, VecDeque<usize>> = FxHashMap::default();
    for index in (0..tokens[0].len()).filter(|&index| diff.is_removed(index as u32)) {
        removed.entry(tokens[0][index]).or_default().push_back(index);
    }
    let (mut origins, mut has_left) = (FxHashMap::default(), vec![false; tokens[0].len()]);
    for index in (0..tokens[1].len()).filter(|&index| diff.is_added(index as u32)) {
        if let Some(origin) = removed.get_mut(&tokens[1][index]).and_then(VecDeque::pop_front) {
            origins.insert(start + index, start + origin);
            has_left[origin] = true;
        }
    }

    let (mut steps, mut done) = (Vec::new(), [start; 2]);
    for hunk in diff.hunks() {
        let [old, new] =
            [hunk.before, hunk.after].map(|part| start + part.start as usize..start + part.end as usize);
        steps.extend(in_order([done[0]..old.start, done[1]..new.start]));
        done = [old.end, new.end];
        steps.extend(
            new.clone().filter_map(|new| Some(Step { has_moved: true, ..pair(*origins.get(&new)?, new) })),
        );
        let old: Vec<_> = old.filter(|index| !has_left[index - start]).collect();
        let new: Vec<_> = new.filter(|index| !origins.contains_key(index)).collect();
        by_likeness(lists, [&old, &new], &mut steps);
    }
    steps.extend(in_order([done[0]..ranges[0].end, done[1]..ranges[1].end]));
    steps
}

/// Pairs as many of these changed items as the shorter side has, keeping their order.
fn by_likeness(lists: [&Value; 2], [old, new]: [&[usize]; 2], steps: &mut Vec<Step>) {
    let step = |a: Option<usize>, b: Option<usize>| Step {
        indexes: [a.map(|a| old[a]), b.map(|b| new[b])],
        has_moved: false,
    };
    if old.len() == new.len() || old.len().saturating_mul(new.len()) > MOST_PAIRS {
        return steps
            .extend(in_order([0..old.len(), 0..new.len()]).map(|at| step(at.indexes[0], at.indexes[1])));
    }
    // The best total likeness of what is left from each pair of places on.
    let (width, mut best) = (new.len() + 1, vec![0.0_f32; (old.len() + 1) * (new.len() + 1)]);
    for (a, b) in (0..old.len()).rev().flat_map(|a| (0..new.len()).rev().map(move |b| (a, b))) {
        let paired =
            1.0 + likeness(&lists[0].item(old[a]), &lists[1].item(new[b])) + best[(a + 1) * width + b + 1];
        best[a * width + b] = paired.max(best[(a + 1) * width + b]).max(best[a * width + b + 1]);
    }
    let (mut a, mut b) = (0, 0);
    while a < old.len() || b < new.len() {
        let skips_old = a < old.len() && best[a * width + b] == best[(a + 1) * width + b];
        let skips_new = !skips_old && b < new.len() && best[a * width + b] == best[a * width + b + 1];
        steps.push(step((!skips_new).then_some(a), (!skips_old).then_some(b)));
        (a, b) = (a + usize::from(!skips_new), b + usize::from(!skips_old));
    }
}

/// From 0 for values with nothing in common to 1 for equal ones.
fn likeness(old: &Value, new: &Value) -> f32 {
    match (old, new) {
        (Value::Variant(a, _), Value::Variant(b, _)) if a != b => 0.0,
        (Value::Struct(a), Value::Struct(b)) | (Value::Variant(_, a), Value::Variant(_, b)) => {
            (1.0 + a.iter().zip(&**b).map(|(a, b)| likeness(a, b)).sum::<f32>()) / (1 + a.len()) as f32
        }
        _ => f32::from(old == new),
    }
}

/// Equal values hash alike. A clash only pairs two items that are then found to differ.
fn hash(value: &Value, hasher: &mut DefaultHasher) {
    match value {
        Value::Float(bits) => bits.hash(hasher),
        Value::Bytes(_) | Value::Text(_) => value.as_bytes().hash(hasher),
        Value::Numbers(_, bytes) => bytes.hash(hasher),
        Value::List(_) | Value::Paged(_) => {
            value.count().hash(hasher);
            value.pages().for_each(|page| page.iter().for_each(|item| hash(item, hasher)));
        }
        Value::Variant(place, _) => place.hash(hasher),
        _ => (value.is_absent(), value.as_int()).hash(hasher),
    }
    value.slots().iter().for_each(|part| hash(part, hasher));
}
