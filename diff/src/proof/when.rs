//! Puts a condition into the spec's own words, and finds values that meet it.

use super::algebra::{Algebra, Symbol};
use super::logic::{Cond, Logic};
use super::program::Place;

/// A field with more runs of values than this is described by the conditions that the spec wrote.
const MOST_RUNS: usize = 4;

/// The symbols that a condition depends on.
fn mentioned<'a>(
    symbols: &'a [Symbol],
    logic: &Logic,
    cond: Cond,
) -> impl Iterator<Item = &'a Symbol> + use<'a> {
    let support = logic.support(cond);
    symbols.iter().filter(move |symbol| support.range(symbol.unknowns.clone()).next().is_some())
}

/// Conditions that all hold wherever `cond` does; none if it always holds.
pub fn describe(algebra: &mut Algebra, written: &[(&str, Cond)], cond: Cond) -> Vec<String> {
    let Algebra { logic, symbols, .. } = algebra;
    let (mut said, mut parts) = (Cond::TRUE, Vec::new());
    for symbol in mentioned(symbols, logic, cond).filter(|symbol| !symbol.name.is_empty()) {
        let values = logic.project(cond, &symbol.unknowns);
        if let Some(text) = describe_values(logic, symbol, values) {
            said = logic.and(said, values);
            parts.push((text, values));
        }
    }
    for &(text, holds) in written.iter().filter(|(text, _)| !text.is_empty()) {
        let fails = logic.not(holds);
        for (known, text) in [(holds, text.into()), (fails, format!("not ({text})"))] {
            if logic.implies(cond, known) && !logic.implies(said, known) {
                said = logic.and(said, known);
                parts.push((text, known));
            }
        }
    }
    // A later condition may say all that an earlier one did.
    for at in (0..parts.len()).rev() {
        let others = parts.iter().enumerate().filter(|(other, _)| *other != at);
        let rest = others.fold(Cond::TRUE, |rest, (_, part)| logic.and(rest, part.1));
        if logic.implies(rest, parts[at].1) {
            parts.remove(at);
        }
    }
    let mut parts: Vec<String> = parts.into_iter().map(|(text, _)| text).collect();
    if parts.len() > 1 {
        let is_choice =
            |part: &&mut String| !part.starts_with("not (") && (part.contains(" or ") || part.contains("||"));
        parts.iter_mut().filter(is_choice).for_each(|part| *part = format!("({part})"));
    }
    parts
}

fn describe_values(logic: &mut Logic, symbol: &Symbol, values: Cond) -> Option<String> {
    let name = &symbol.name;
    let all = symbol.word.range().filter(|_| values != Cond::TRUE)?;
    if (all.min, all.max) == (0, 1) {
        let is_set = logic.implies(values, symbol.word.bit(0));
        return Some(if is_set { name.clone() } else { format!("not {name}") });
    }
    let others = logic.not(values);
    let excluded = runs(logic, symbol, others, all.max)?;
    if excluded.iter().all(|(first, last)| first == last) && excluded != [(all.min, all.min)] {
        let tests: Vec<String> =
            excluded.iter().map(|(value, _)| format!("{name} != {}", number(*value))).collect();
        return Some(tests.join(" and "));
    }
    let run = |&(first, last): &(i128, i128)| match (number(first), number(last)) {
        (value, _) if first == last => format!("{name} == {value}"),
        (_, last) if first == all.min => format!("{name} <= {last}"),
        (first, _) if last == all.max => format!("{name} >= {first}"),
        (first, last) => format!("{name} >= {first} and {name} <= {last}"),
    };
    Some(runs(logic, symbol, values, all.max)?.iter().map(run).collect::<Vec<_>>().join(" or "))
}

/// The first and last of each run of values, unless there are many.
fn runs(logic: &mut Logic, symbol: &Symbol, mut values: Cond, max: i128) -> Option<Vec<(i128, i128)>> {
    let mut runs = Vec::new();
    while values.is_possible() && runs.len() < MOST_RUNS {
        let first = symbol.word.least(values, logic);
        let before = symbol.word.below(first, logic);
        let known = logic.or(values, before);
        if known == Cond::TRUE {
            runs.push((first, max));
            return Some(runs);
        }
        let beyond = logic.not(known);
        let next = symbol.word.least(beyond, logic);
        runs.push((first, next - 1));
        let done = symbol.word.below(next, logic);
        values = logic.without(values, done);
    }
    (!values.is_possible()).then_some(runs)
}

/// Large numbers are mostly ids, which specs write in hex.
fn number(value: i128) -> String {
    if value > 0xFFFF { format!("{value:#X}") } else { value.to_string() }
}

/// Small values of the symbols that meet a condition, with their places in each spec.
pub fn example(algebra: &mut Algebra, mut cond: Cond) -> [Vec<(Place, i128)>; 2] {
    let Algebra { logic, symbols, .. } = algebra;
    let mut values: [Vec<(Place, i128)>; 2] = Default::default();
    for symbol in mentioned(symbols, logic, cond) {
        let negative = symbol.word.below(0, logic);
        let natural = logic.without(cond, negative);
        let value = symbol.word.least(if natural.is_possible() { natural } else { cond }, logic);
        let chosen = symbol.word.equals(&super::word::Word::constant(value), logic);
        cond = logic.and(cond, chosen);
        for (side, place) in symbol.places.iter().enumerate() {
            values[side].extend(place.map(|place| (place, value)));
        }
    }
    values
}
