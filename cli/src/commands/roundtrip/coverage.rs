//! The report of `--coverage`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use sniff_engine::{Coverage, Site};
use sniff_spec::ir::{Block, Record, RecordId, Spec, Statement, StatementKind, Wire};
use sniff_spec::source::Span;

use crate::load::Loaded;
use crate::report::{counted, place};

/// How many tags of one match, and how many opaque fields, are listed.
const MOST_TAGS: usize = 20;
const MOST_FIELDS: usize = 10;

pub fn report(coverage: &Coverage, loaded: &Loaded, root: RecordId) -> String {
    [
        untaken(coverage, loaded, root),
        unknown_tags(coverage, loaded),
        misses(coverage, loaded),
        opaque(coverage, loaded),
    ]
    .concat()
}

fn section(title: &str, lines: impl Iterator<Item = String>) -> String {
    format!("\n{title}\n{}", lines.map(|line| format!("  {line}\n")).collect::<String>())
}

/// One way through a statement.
struct Way<'s> {
    span: Span,
    words: String,
    body: &'s Block,
}

/// The ways through a statement, as [`Coverage::taken`] numbers them; none if it makes no choice.
fn ways(statement: &Statement) -> Vec<Way<'_>> {
    let span = statement.span;
    match &statement.kind {
        StatementKind::If(branch) => vec![
            Way { span, words: format!("`{}` is never true", branch.condition.text), body: &branch.then },
            Way {
                span,
                words: format!("`{}` is never false", branch.condition.text),
                body: &branch.otherwise,
            },
        ],
        StatementKind::Loop(repeat) => {
            vec![Way { span, words: format!("`{}` makes no pass", repeat.text), body: &repeat.body }]
        }
        StatementKind::Match(choice) => {
            let subject = if choice.is_try() { "try" } else { &choice.text };
            let words = |pattern| format!("the arm `{pattern}` of `{subject}`");
            choice
                .arms
                .iter()
                .map(|arm| Way { span: arm.span, words: words(&arm.text), body: &arm.body })
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Finds the outermost ways that no file took: what lies inside one goes without saying.
struct Walk<'w> {
    spec: &'w Spec,
    coverage: &'w Coverage,
    /// The records that are reached, and those of them still to walk.
    seen: BTreeSet<RecordId>,
    queue: Vec<RecordId>,
    /// By their place, so that one use of a generic record covers all.
    taken: BTreeMap<(Span, String), bool>,
}

impl Walk<'_> {
    fn block(&mut self, id: RecordId, record: &Record, block: &Block) {
        for &statement in block {
            let (kind, ways) = (&record[statement].kind, ways(&record[statement]));
            if let StatementKind::Field(field) = kind
                && let Wire::Record(inner, _) = field.wire.leaf()
                && self.seen.insert(*inner)
            {
                self.queue.push(*inner);
            }
            if ways.is_empty() {
                kind.blocks().into_iter().for_each(|inner| self.block(id, record, inner));
            }
            for (number, way) in ways.into_iter().enumerate() {
                let taken = self.coverage.taken.contains(&(Site { record: id, statement }, number));
                // An `else` that is not written is no branch.
                if !(matches!(kind, StatementKind::If(_)) && number == 1 && way.body.is_empty()) {
                    *self.taken.entry((way.span, way.words)).or_default() |= taken;
                }
                if taken {
                    self.block(id, record, way.body);
                }
            }
        }
    }
}

fn untaken(coverage: &Coverage, loaded: &Loaded, root: RecordId) -> String {
    let (spec, seen, queue) = (&loaded.spec, [root].into(), vec![root]);
    let mut walk = Walk { spec, coverage, seen, queue, taken: BTreeMap::new() };
    while let Some(id) = walk.queue.pop() {
        let record = &walk.spec[id];
        walk.block(id, record, &record.body);
    }
    let missed: Vec<_> = walk.taken.into_iter().filter(|(_, taken)| !taken).map(|(way, _)| way).collect();
    let title = if missed.is_empty() { "Every branch and arm was taken." } else { "Not taken by any file:" };
    section(title, missed.iter().map(|(span, words)| format!("{}: {words}", place(&loaded.sources, *span))))
}

fn unknown_tags(coverage: &Coverage, loaded: &Loaded) -> String {
    let lines = coverage.unknown_tags.iter().flat_map(|(site, tags)| {
        let statement = &loaded.spec[site.record][site.statement];
        let subject = if let StatementKind::Match(choice) = &statement.kind { &choice.text[..] } else { "" };
        let mut tags: Vec<_> = tags.iter().collect();
        tags.sort_by_key(|&(tag, files)| (Reverse(files), tag.len()));
        let more = tags.len().checked_sub(MOST_TAGS + 1).map(|rest| format!("  … {} more", rest + 1));
        let listed =
            tags.into_iter().take(MOST_TAGS).map(|(tag, &n)| format!("  {tag} in {}", counted(n, "file")));
        [format!("{}: `{subject}`", place(&loaded.sources, statement.span))]
            .into_iter()
            .chain(listed)
            .chain(more)
    });
    section(
        if coverage.unknown_tags.is_empty() { "No unknown tag was seen." } else { "Unknown tags:" },
        lines,
    )
}

fn misses(coverage: &Coverage, loaded: &Loaded) -> String {
    let lines = crate::commands::dump::misses(&coverage.misses, loaded);
    if lines.is_empty() { String::new() } else { section("Left unread:", lines.into_iter()) }
}

fn opaque(coverage: &Coverage, loaded: &Loaded) -> String {
    let mut by_place = BTreeMap::from([("gaps that nothing reads".to_owned(), coverage.gaps)]);
    for (site, bytes) in &coverage.opaque {
        let statement = &loaded.spec[site.record][site.statement];
        let name = if let StatementKind::Field(field) = &statement.kind { &field.name[..] } else { "" };
        *by_place.entry(format!("{}: {name}", place(&loaded.sources, statement.span))).or_default() += bytes;
    }
    let mut parts: Vec<_> = by_place.into_iter().filter(|&(_, bytes)| bytes > 0).collect();
    parts.sort_by_key(|&(_, bytes)| Reverse(bytes));
    // Regions that share bytes count them twice.
    let share = |bytes: u64| 100.0 * bytes.min(coverage.bytes) as f64 / coverage.bytes.max(1) as f64;
    let total = parts.iter().map(|(_, bytes)| bytes).sum();
    let title = format!("Opaque: {:.1}% of {}", share(total), counted(coverage.bytes, "byte"));
    section(
        &title,
        parts.iter().take(MOST_FIELDS).map(|(name, bytes)| format!("{:5.1}%  {name}", share(*bytes))),
    )
}
