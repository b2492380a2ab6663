//! Which entry each byte belongs to.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use serde_json::{Value as Json, json};
use sniff_engine::{Class, Id, Outline, Value};
use sniff_spec::ir::{Length, Wire};

use crate::reading::{Place, Reading};

/// How many bytes the page can ask for at once.
const MOST_BYTES: usize = 1 << 14;
/// How many colours the page has for fields.
const HUES: u32 = 6;

/// The runs of bytes that entries have to themselves in one space, by their starts. They may overlap.
pub struct Owners(Vec<Run>);

#[derive(Clone)]
struct Run {
    range: Range<u32>,
    /// The furthest end of this run and all before it.
    reach: u32,
    id: Id,
    /// Whether it stands for the runs of all the dropped page that starts with that entry.
    is_page: bool,
}

/// The runs that an entry has to itself in a space.
fn runs_of(outline: &Outline, id: Id, space: u32) -> impl Iterator<Item = Run> {
    let (entry, sort, count) = (outline.entry(id), outline.sort(id), outline.child_count(id));
    let item = |index| outline.child(id, index).map_or(0..0, |item| outline.entry(item).range);
    let ranges = match (count, &sort.wire) {
        _ if entry.space != space => [0..0, 0..0],
        // An array has its count and its terminator.
        (1.., Some(Wire::Array { .. })) => {
            [entry.range.start..item(0).start, item(count - 1).end..entry.range.end]
        }
        _ if count == 0 || sort.class == Class::Decoded => [entry.range, 0..0],
        _ => [0..0, 0..0],
    };
    ranges.into_iter().filter(|range| !range.is_empty()).map(move |range| Run {
        range,
        reach: 0,
        id,
        is_page: false,
    })
}

impl Owners {
    fn of(outline: &Outline, space: u32) -> Self {
        let pages = outline.dropped(space).map(|(range, id)| Run { range, reach: 0, id, is_page: true });
        let mut runs: Vec<_> =
            outline.held().flat_map(|id| runs_of(outline, id, space)).chain(pages).collect();
        runs.sort_by_key(|run| run.range.start);
        let mut reach = 0;
        for run in &mut runs {
            reach = run.range.end.max(reach);
            run.reach = reach;
        }
        Self(runs)
    }

    /// The runs of the entries that have any of these bytes, in order.
    fn within(&self, outline: &Outline, space: u32, window: &Range<usize>) -> Vec<Run> {
        let meets =
            |run: &Run| (run.range.start as usize) < window.end && window.start < run.range.end as usize;
        let first = self.0.partition_point(|run| run.reach as usize <= window.start);
        let near = self.0[first..].iter().take_while(|run| (run.range.start as usize) < window.end);
        let (pages, mut runs): (Vec<_>, Vec<_>) =
            near.filter(|run| meets(run)).cloned().partition(|run| run.is_page);
        let pages: BTreeSet<_> = pages.iter().map(|run| run.id).collect();
        let dropped = pages.into_iter().flat_map(|first| outline.page(first));
        runs.extend(dropped.flat_map(|id| runs_of(outline, id, space)).filter(meets));
        runs.sort_by_key(|run| (run.range.start, run.id));
        runs
    }
}

/// For each byte, the entry with the fewest bytes that has it.
fn paint(runs: &[Run], window: Range<usize>) -> Vec<Option<Id>> {
    let mut painted: Vec<Option<&Run>> = vec![None; window.len()];
    for run in runs {
        for offset in window.start.max(run.range.start as usize)..window.end.min(run.range.end as usize) {
            let owner = &mut painted[offset - window.start];
            *owner = owner.filter(|owner| owner.range.len() <= run.range.len()).or(Some(run));
        }
    }
    painted.into_iter().map(|run| Some(run?.id)).collect()
}

impl Reading {
    /// Whose each of these bytes is.
    pub(crate) fn owners(&self, space: u32, window: Range<usize>) -> Vec<Option<Place>> {
        let owners = self
            .owners
            .borrow_mut()
            .entry(space)
            .or_insert_with(|| Rc::new(Owners::of(&self.outline, space)))
            .clone();
        let place = |offset: usize, id: Id| match self.outline.entry(id).value {
            Value::Numbers(format, _) => {
                let first = self.range(Place { id, number: Some(0) }).start;
                Place { id, number: offset.checked_sub(first).map(|inside| inside / format.width()) }
            }
            _ => id.into(),
        };
        let runs = owners.within(&self.outline, space, &window);
        window.clone().zip(paint(&runs, window)).map(|(offset, id)| Some(place(offset, id?))).collect()
    }

    /// How the page draws an entry.
    pub(crate) fn role(&self, id: Id) -> &'static str {
        match self.outline.sort(id).class {
            Class::Padding | Class::Gap => "gap",
            Class::Decoded => "packed",
            Class::Missed => "missed",
            _ if self.outline.is_derived(id) => "derived",
            _ if self.outline.sort(id).has_default && !self.holds(id) => "derived",
            _ => "field",
        }
    }

    /// Whether the value has something at the path of an entry.
    pub(crate) fn holds(&self, id: Id) -> bool {
        self.document.as_ref().is_some_and(|document| document.get(&self.outline.label(id)).is_some())
    }

    /// Whether a byte of a list, of text or of bytes is not its content, but its count or its terminator.
    fn is_count(&self, place: Place, offset: usize) -> bool {
        match &self.outline.sort(place.id).wire {
            Some(Wire::Run { length: Length::Prefix(prefix), .. }) => {
                ((offset - self.range(place).start) as u64) < prefix.size().min
            }
            wire => place.number.is_none() && matches!(wire, Some(Wire::Array { .. })),
        }
    }

    /// That of bytes which no entry has: they are kept as a gap if the file reads.
    pub(crate) fn role_of_rest(&self) -> &'static str {
        if self.document.is_some() { "gap" } else { "unexplained" }
    }

    /// The colour of a field, which its neighbours seldom have.
    pub(crate) fn hue(&self, id: Id) -> Option<u32> {
        let sort = self.outline.sort(id);
        let has_bytes = sort.wire.is_some() && self.outline.child_count(id) == 0;
        has_bytes.then(|| (sort.site.statement.0 + 2 * sort.site.record.0) as u32 % HUES)
    }

    /// Some bytes, and the runs that they fall into.
    pub(crate) fn window(&self, space: u32, from: usize, count: usize) -> Json {
        let rest = self.space(space).get(from..).unwrap_or_default();
        let bytes = &rest[..rest.len().min(count).min(MOST_BYTES)];
        let owners = self.owners(space, from..from + bytes.len()).into_iter().zip(from..);
        let owners: Vec<_> =
            owners.map(|(owner, at)| owner.map(|place| (place, self.is_count(place, at)))).collect();
        let run = |run: &[Option<(Place, bool)>]| {
            let Some((place, is_count)) = run[0] else {
                return json!({ "size": run.len(), "role": self.role_of_rest() });
            };
            let role = if is_count { "derived" } else { self.role(place.id) };
            json!({ "size": run.len(), "role": role, "hue": self.hue(place.id), "label": self.label(place) })
        };
        json!({ "hex": hex::encode(bytes), "runs": owners.chunk_by(PartialEq::eq).map(run).collect::<Json>() })
    }
}
