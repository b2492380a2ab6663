//! Searching by name, by value and by bytes.

use memchr::memmem;
use sniff_engine::{Class, Id, Sort, Value};
use sniff_spec::ir::{Encoding, Wire};

use crate::Refusal;
use crate::reading::{Place, Reading};
use crate::report::{Finding, MOST_FINDINGS, Report, counted};
use crate::request::{SearchBy, Target};

/// A query as each kind of value that it could be.
struct Wanted {
    text: String,
    int: Option<i128>,
    float: Option<f64>,
}

impl Wanted {
    fn new(query: &str) -> Self {
        let int = query
            .strip_prefix("0x")
            .map_or(query.parse().ok(), |digits| i128::from_str_radix(digits, 16).ok());
        Self { text: query.to_lowercase(), int, float: query.parse().ok() }
    }

    fn is_in(&self, text: &str) -> bool {
        text.to_lowercase().contains(&self.text)
    }

    fn may_be_in(&self, sort: &Sort) -> bool {
        match &sort.wire {
            Some(Wire::Record(..)) => false,
            Some(Wire::Run { encoding, .. }) => *encoding != Encoding::Bytes,
            Some(Wire::Int(_) | Wire::Float(..) | Wire::Half(..)) => {
                self.int.is_some() || self.float.is_some()
            }
            Some(_) => true,
            None => sort.class == Class::Match && self.is_in(&sort.text),
        }
    }

    fn is_number(&self, value: &Value) -> bool {
        match value {
            Value::Int(_) => self.int == Some(value.as_int()),
            Value::Float(_) => self.float.is_some_and(|float| float as f32 == value.as_float() as f32),
            Value::Bool(holds) => self.text.parse() == Ok(*holds),
            _ => false,
        }
    }
}

impl Reading {
    pub(crate) fn search(&self, by: SearchBy, query: &str) -> Result<Report, Refusal> {
        let (wanted, ids) = (Wanted::new(query.trim()), 0..self.outline.root());
        if wanted.text.is_empty() {
            return Err("type what to search for".into());
        }
        let found = |place: Place| {
            let (label, new) = (self.label(place), Some(self.summary(place)));
            Finding {
                kind: "found",
                target: Some(Target::Path { path: label.clone() }),
                label,
                new,
                old: None,
            }
        };
        let findings: Vec<_> = match by {
            SearchBy::Name => {
                let is_named: Vec<_> =
                    self.outline.sorts.iter().map(|sort| wanted.is_in(&sort.name)).collect();
                let named = self.outline.of_sorts(&is_named, ids).map(Place::from);
                let by_path = self.find(query.trim()).filter(|_| query.contains(['.', '[']));
                by_path.into_iter().chain(named).take(MOST_FINDINGS).map(found).collect()
            }
            SearchBy::Value => {
                let may_hold: Vec<_> = self.outline.sorts.iter().map(|sort| wanted.may_be_in(sort)).collect();
                self.outline
                    .of_sorts(&may_hold, ids)
                    .flat_map(|id| self.holding(id, &wanted))
                    .take(MOST_FINDINGS)
                    .map(found)
                    .collect()
            }
            SearchBy::Bytes => self.occurrences(&bytes_of(query.trim())?),
        };
        let summary = if findings.is_empty() {
            "Nothing was found.".into()
        } else {
            counted(findings.len(), "place") + "."
        };
        Ok(Report { title: format!("Search for {query}"), summary, findings })
    }

    /// The places of an entry that have a value.
    fn holding(&self, id: Id, wanted: &Wanted) -> impl Iterator<Item = Place> {
        let (sort, value) = (self.outline.sort(id), self.outline.entry(id).value);
        let holds = match &sort.wire {
            Some(Wire::Enum(names, _))
                if value.member_of(&self.spec()[*names]).is_some_and(|name| wanted.is_in(name)) =>
            {
                true
            }
            Some(Wire::Run { encoding, .. }) => {
                *encoding != Encoding::Bytes && wanted.is_in(&String::from_utf8_lossy(value.as_bytes()))
            }
            Some(_) => wanted.is_number(&value),
            None => sort.class == Class::Match && wanted.is_in(&sort.text),
        };
        let numbers = (0..if matches!(value, Value::Numbers(..)) { value.count() } else { 0 })
            .filter(move |&number| wanted.is_number(&value.item(number)));
        holds
            .then_some(id.into())
            .into_iter()
            .chain(numbers.map(move |number| Place { id, number: Some(number) }))
    }

    /// Where some bytes are, in the file and in what it decodes to.
    fn occurrences(&self, needle: &[u8]) -> Vec<Finding> {
        let spaces = 0..=self.outline.spaces.len() as u32;
        let places = spaces.flat_map(|space| {
            memmem::find_iter(self.space(space), needle).map(move |offset| (space, offset))
        });
        let found = |(space, offset): (u32, usize)| Finding {
            kind: "found",
            label: format!("{offset:#x}{}", if space == 0 { "" } else { ", decoded" }),
            new: self.owners(space, offset..offset + 1)[0].map(|place| self.label(place)),
            target: Some(Target::Byte { space, offset }),
            old: None,
        };
        places.take(MOST_FINDINGS).map(found).collect()
    }
}

fn bytes_of(query: &str) -> Result<Vec<u8>, Refusal> {
    let quoted = query.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map(Vec::from);
    let bytes = quoted.or_else(|| hex::decode(query.split_whitespace().collect::<String>()).ok());
    bytes
        .filter(|bytes| !bytes.is_empty())
        .ok_or_else(|| "give bytes in hex, as in `49 44 41 54`, or as text in double quotes".into())
}
