//! Which entry each byte belongs to.

use std::ops::Range;
use std::rc::Rc;

use serde_json::{Value as Json, json};
use sniff_engine::{Class, Id, Value};
use sniff_spec::ir::{Length, Wire};

use crate::reading::{Place, Reading};

/// How many bytes the page can ask for at once.
const MOST_BYTES: usize = 1 << 14;
/// How many colours the page has for fields.
const HUES: u32 = 6;

/// The runs of bytes that entries have to themselves in one space, by their starts. They may overlap.
pub struct Owners(Vec<Run>);

struct Run {
    range: Range<u32>,
    /// The furthest end of this run and all before it.
    reach: u32,
    id: Id,
}

impl Owners {
    fn of(reading: &Reading, space: u32) -> Self {
        let (outline, mut runs) = (&reading.outline, Vec::new());
        for id in (0..outline.root()).filter(|&id| outline[id].space == space) {
            let (Range { start, end }, sort) = (outline[id].range.clone(), outline.sort(id));
            let mut add =
                |range: Range<u32>| runs.extend((!range.is_empty()).then_some(Run { range, reach: 0, id }));
            match (outline.children(id), &sort.wire) {
                // An array has its count and its terminator.
                (items @ [_, ..], Some(Wire::Array { .. })) => {
                    add(start..outline[items[0]].range.start);
                    add(outline[items[items.len() - 1]].range.end..end);
                }
                ([], _) => add(start..end),
                _ if sort.class == Class::Decoded => add(start..end),
                _ => {}
            }
        }
        runs.sort_by_key(|run| run.range.start);
        let mut reach = 0;
        for run in &mut runs {
            reach = run.range.end.max(reach);
            run.reach = reach;
        }
        Self(runs)
    }

    /// For each byte, the entry with the fewest bytes that has it.
    fn paint(&self, window: Range<usize>) -> Vec<Option<Id>> {
        let first = self.0.partition_point(|run| run.reach as usize <= window.start);
        let mut painted: Vec<Option<&Run>> = vec![None; window.len()];
        for run in self.0[first..].iter().take_while(|run| (run.range.start as usize) < window.end) {
            for offset in window.start.max(run.range.start as usize)..window.end.min(run.range.end as usize) {
                let owner = &mut painted[offset - window.start];
                *owner = owner.filter(|owner| owner.range.len() <= run.range.len()).or(Some(run));
            }
        }
        painted.into_iter().map(|run| Some(run?.id)).collect()
    }
}

impl Reading {
    /// Whose each of these bytes is.
    pub(crate) fn owners(&self, space: u32, window: Range<usize>) -> Vec<Option<Place>> {
        let owners =
            self.owners.borrow_mut().entry(space).or_insert_with(|| Rc::new(Owners::of(self, space))).clone();
        let place = |offset: usize, id: Id| match &self.outline[id].value {
            Value::Numbers(format, _) => {
                let first = self.range(Place { id, number: Some(0) }).start;
                Place { id, number: offset.checked_sub(first).map(|inside| inside / format.width()) }
            }
            _ => id.into(),
        };
        window.clone().zip(owners.paint(window)).map(|(offset, id)| Some(place(offset, id?))).collect()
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
        let has_bytes = sort.wire.is_some() && self.outline.children(id).is_empty();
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
