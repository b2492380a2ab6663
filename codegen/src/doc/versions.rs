//! Finds the version that a block depends on, and the ranges of it whose layouts differ.

use std::collections::{BTreeSet, HashMap, HashSet};

use heck::ToSnakeCase;
use sniff_spec::ir::{
    Block, Expr, Length, LoopKind, Patterns, Range, Record, RecordId, Spec, StatementId, StatementKind, Wire,
};

use super::condition::{Comparison, bare, is_settled};
use super::describe::Describer;
use super::layout::{Layout, Line, MAX_FOLLOW, definition};

/// A field is a version if a word of its name, less any digits at its end, is one of these.
const VERSION_WORDS: [&str; 5] = ["version", "ver", "revision", "rev", "v"];

/// Each range repeats the whole layout, so a block that tests more versions than this only shows its conditions.
const MOST_CUTS: usize = 100;

pub struct Versions<'a> {
    pub name: String,
    /// Every value of its type.
    domain: Range,
    /// In rising order. There are at least two.
    pub ranges: Vec<(Range, Layout<'a>)>,
}

impl<'a> Versions<'a> {
    /// Of several versions, takes the one that tells most layouts apart.
    pub fn find(describer: &Describer<'a>, block: &Block, lines: &[Line]) -> Option<Self> {
        let (spec, record) = (describer.catalog.spec, describer.record);
        let mut tests = Tests { spec, found: HashMap::new(), inside: HashMap::new() };
        let mut seen = HashSet::new();
        for line in lines {
            let new = line.guards.iter().filter(|(condition, _)| seen.insert(std::ptr::from_ref(*condition)));
            new.for_each(|(condition, _)| tests.expr(record, &condition.test, 0));
            tests.statement(record, line.id, 0);
        }
        let mut found: Vec<_> = tests.found.into_iter().collect();
        found.sort_unstable_by_key(|(_, (order, _))| *order);
        let named = found.into_iter().map(|(subject, (_, cuts))| (subject, cuts));
        let named = named.filter(|(subject, cuts)| cuts.len() <= MOST_CUTS && is_settled(subject));
        let candidates = named.filter_map(|(subject, cuts)| Self::along(describer, block, &subject, &cuts));
        candidates.rev().max_by_key(|versions| versions.ranges.len())
    }

    fn along(describer: &Describer<'a>, block: &Block, version: &Expr, cuts: &Cuts) -> Option<Self> {
        let record = describer.record;
        let name = name_of(record, version)?;
        let snake = name.to_snake_case();
        snake.split('_').find(|word| VERSION_WORDS.contains(&word.trim_end_matches(char::is_numeric)))?;
        let domain = record.range_of(version);
        let inside = cuts.iter().copied().filter(|&cut| domain.min < cut && cut <= domain.max);
        let starts: Vec<_> = [domain.min].into_iter().chain(inside).collect();
        let mut ranges: Vec<(Range, Layout)> = Vec::new();
        for (index, &min) in starts.iter().enumerate() {
            let max = starts.get(index + 1).map_or(domain.max, |next| next - 1);
            let layout = describer.lay_out(block, Some((version, min)));
            match ranges.last_mut() {
                _ if !layout.possible => {}
                Some((last, same)) if last.max + 1 == min && same.lines == layout.lines => last.max = max,
                _ => ranges.push((Range { min, max }, layout)),
            }
        }
        let differ = ranges.iter().any(|(_, layout)| layout.lines != ranges[0].1.lines);
        differ.then_some(Self { name, domain, ranges })
    }

    /// The first and the last version that have a statement, unless that is the first or last of all.
    pub fn lifetime(&self, id: StatementId) -> [Option<i128>; 2] {
        let has =
            |(_, layout): &(Range, Layout)| layout.lines.binary_search_by_key(&id, |line| line.id).is_ok();
        let first = self.ranges.iter().position(has).filter(|&index| index > 0);
        let last = self.ranges.iter().rposition(has).filter(|&index| index + 1 < self.ranges.len());
        [first.map(|index| self.ranges[index].0.min), last.map(|index| self.ranges[index].0.max)]
    }

    pub fn label(&self, Range { min, max }: Range) -> String {
        match () {
            () if min == max => number(min),
            () if max == self.domain.max => format!("{} and later", number(min)),
            () if min == self.domain.min && min < 0 => format!("up to {}", number(max)),
            () => format!("{} to {}", number(min), number(max)),
        }
    }
}

/// Versions that pack several numbers read better in hex.
pub fn number(version: i128) -> String {
    let packed = version > 0xFF && matches!(version & 0xFF, 0 | 0xFF) && version % 100 != 0;
    if packed { format!("{version:#x}") } else { version.to_string() }
}

fn name_of(record: &Record, expr: &Expr) -> Option<String> {
    match expr {
        Expr::Cell(cell) => Some(record[*cell].name.clone()),
        Expr::Member { base, name, .. } => Some(format!("{}.{name}", name_of(record, base)?)),
        _ => None,
    }
}

/// The values of a subject at which a new range may start.
type Cuts = BTreeSet<i128>;

/// Collects what is compared with constants.
struct Tests<'a> {
    spec: &'a Spec,
    found: Found,
    /// What each record that is given arguments tests.
    inside: HashMap<RecordId, Found>,
}

/// Each subject, with how many were found before it.
type Found = HashMap<Expr, (usize, Cuts)>;

impl Tests<'_> {
    fn add(&mut self, subject: &Expr, cuts: impl IntoIterator<Item = i128>) {
        let order = self.found.len();
        self.found.entry(subject.clone()).or_insert((order, Cuts::new())).1.extend(cuts);
    }

    fn expr(&mut self, record: &Record, expr: &Expr, followed: usize) {
        if let Some(test) = Comparison::of(expr) {
            self.add(test.subject, test.cuts());
        }
        if let Expr::Cell(cell) = expr
            && let Some(value) = definition(record, *cell).filter(|_| followed < MAX_FOLLOW / 2)
        {
            self.expr(record, value, followed + 1);
        }
        expr.operands().into_iter().for_each(|operand| self.expr(record, operand, followed));
    }

    fn statement(&mut self, record: &Record, id: StatementId, depth: usize) {
        match &record[id].kind {
            StatementKind::If(branch) => self.expr(record, &branch.condition.test, 0),
            StatementKind::Assert(condition) => self.expr(record, &condition.test, 0),
            StatementKind::Field(field) => self.wire(record, &field.wire, depth),
            StatementKind::Loop(repeat) => {
                if let LoopKind::Count { count, .. } = &repeat.kind {
                    self.expr(record, &count.value, 0);
                }
            }
            StatementKind::Match(choice) => {
                for arm in &choice.arms {
                    if let Patterns::Ints(ranges) = &arm.patterns {
                        self.add(
                            bare(&choice.subject),
                            ranges.iter().flat_map(|r| [r.min, r.max.saturating_add(1)]),
                        );
                    }
                    self.block(record, &arm.body, depth);
                }
            }
            _ => {}
        }
    }

    fn block(&mut self, record: &Record, block: &Block, depth: usize) {
        for &id in block {
            self.statement(record, id, depth);
            if !matches!(record[id].kind, StatementKind::Match(_)) {
                record[id].kind.blocks().into_iter().for_each(|inner| self.block(record, inner, depth));
            }
        }
    }

    fn wire(&mut self, record: &Record, wire: &Wire, depth: usize) {
        if let Wire::Run { length: Length::Exact(amount), .. }
        | Wire::Array { length: Length::Exact(amount), .. } = wire
        {
            self.expr(record, &amount.value, 0);
        }
        match wire {
            Wire::Array { element, .. } => self.wire(record, element, depth),
            Wire::Record(id, arguments) if depth < MAX_FOLLOW && !arguments.is_empty() => {
                let inner = &self.spec[*id];
                if !self.inside.contains_key(id) {
                    self.inside.insert(*id, Found::new());
                    let outer = std::mem::take(&mut self.found);
                    self.block(inner, &inner.body, depth + 1);
                    self.inside.insert(*id, std::mem::replace(&mut self.found, outer));
                }
                for (input, argument) in inner.inputs.iter().zip(arguments) {
                    let cuts = self.inside[id].get(&Expr::Cell(input.cell)).map(|(_, cuts)| cuts.clone());
                    self.add(bare(argument), cuts.unwrap_or_default());
                }
            }
            _ => {}
        }
    }
}
