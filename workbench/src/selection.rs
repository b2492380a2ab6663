//! The one place that all three panes show.

use sniff_engine::{Class, Id, Value};

use crate::reading::{Place, Reading};
use crate::request::Target;
use crate::tree::around;
use crate::{Refusal, Workbench};

#[derive(Clone, Copy, Default)]
pub struct Selection {
    /// None where no field has the byte at the cursor.
    pub place: Option<Place>,
    pub space: u32,
    pub cursor: usize,
}

impl Selection {
    fn of(reading: &Reading, place: Place) -> Self {
        let place = if place.number.is_some() { place } else { reading.face(place.id).into() };
        Self {
            place: Some(place),
            space: reading.outline.entry(place.id).space,
            cursor: reading.range(place).start,
        }
    }

    fn at(reading: &Reading, space: u32, offset: usize) -> Self {
        let cursor = offset.min(reading.space(space).len().saturating_sub(1));
        Self { place: reading.owners(space, cursor..cursor + 1)[0], space, cursor }
    }

    /// Where reading failed, or else the first row.
    pub fn first(reading: &Reading) -> Self {
        let outline = &reading.outline;
        match (&outline.result, outline.stopped_at(), outline.child(outline.root(), 0)) {
            (Err(failure), stopped, _) => Self {
                place: stopped.map(Place::from),
                space: outline.failed_in,
                cursor: usize::try_from(failure.error.offset()).unwrap_or(0),
            },
            (_, _, Some(id)) => Self::of(reading, id.into()),
            _ => Self::default(),
        }
    }

    /// The same in another reading, or the nearest thing around it that is there.
    pub fn carried(&self, old: &Reading, new: &Reading) -> Self {
        // An item that is one value has the label of that value.
        let counterpart = |place: Place| {
            let (label, class) = (old.label(place), old.outline.sort(place.id).class);
            let alike = new.outline.find(&label).into_iter().find(|&id| new.outline.sort(id).class == class);
            alike.map(Place::from).or_else(|| new.find(&label))
        };
        let has_failed = new.document.is_none();
        let places = self
            .place
            .into_iter()
            .flat_map(|place| [place].into_iter().chain(around(old, place).map(Place::from)));
        match places.filter(|_| !has_failed).find_map(counterpart) {
            Some(place) => Self::of(new, place),
            None if has_failed || self.space != 0 => Self::first(new),
            None => Self::at(new, 0, self.cursor),
        }
    }

    /// Lets `look` see the bytes that it holds, or decodes to, or lies in.
    pub fn with_content<T>(&self, reading: &Reading, look: impl FnOnce(&[u8]) -> T) -> T {
        let Some(place) = self.place else { return look(reading.space(self.space)) };
        match (reading.outline.entry(place.id).value, reading.decoded_by(place.id)) {
            (value @ (Value::Bytes(_) | Value::Text(_)), _) => look(value.as_bytes()),
            (_, Some(space)) => look(reading.space(space)),
            _ => look(reading.space(self.space).get(reading.range(place)).unwrap_or_default()),
        }
    }

    /// The `through` entries that it is in, the innermost first.
    pub fn regions(&self, reading: &Reading) -> Vec<Id> {
        let outline = &reading.outline;
        let inside = self.place.map(|place| place.id).or_else(|| {
            let dropped = outline.dropped(self.space).flat_map(|(_, first)| outline.page(first));
            let mut all = (self.space != 0).then(|| outline.held().chain(dropped))?;
            all.find(|&id| outline.entry(id).space == self.space)
        });
        let outer = inside.into_iter().flat_map(|id| outline.outwards(id).skip(1));
        outer.filter(|&id| reading.decoded_by(id).is_some()).collect()
    }
}

impl Workbench {
    pub(crate) fn choose(&mut self, place: Place) {
        self.selection = Selection::of(&self.reading, place);
        self.reveal();
    }

    /// Opens all that the selection is in.
    pub(crate) fn reveal(&mut self) {
        for id in self.selection.place.into_iter().flat_map(|place| around(&self.reading, place)) {
            self.revision += u64::from(!self.tree.is_open(&self.reading, id));
            self.tree.set(&self.reading, id, true);
        }
    }

    pub(crate) fn select(&mut self, target: Target) -> Result<(), Refusal> {
        let (reading, now) = (&self.reading, self.selection);
        let of = |place: Option<Place>| place.map_or(now, |place| Selection::of(reading, place));
        let moved = |from: usize, by: i64| {
            usize::try_from((from as i64).saturating_add(by).max(0)).unwrap_or(usize::MAX)
        };
        self.selection = match target {
            Target::Row { row } => of(self.tree.at(reading, row)),
            Target::Rows { by } => {
                let row = now.place.map_or(0, |place| moved(self.tree.row_of(reading, place), by));
                of(self.tree.at(reading, row.min(self.tree.len(reading).saturating_sub(1))))
            }
            Target::Byte { space, offset } => match reading.space(space).len() {
                size if offset > size || space as usize > reading.outline.spaces.len() => {
                    return Err(format!("there are only {size} ({size:#x}) bytes"));
                }
                _ => Selection::at(reading, space, offset),
            },
            Target::Bytes { by } => Selection::at(reading, now.space, moved(now.cursor, by)),
            Target::Path { path } => of(Some(reading.find(&path).ok_or_else(|| {
                let near = reading.document.as_ref().and_then(|document| document.nearest_path(&path));
                format!(
                    "there is nothing at `{path}`{}",
                    near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
                )
            })?)),
            Target::Line { file, line } => of(self.nearest_on(file as usize, line).map(Place::from)),
            Target::Inside => match now.place.and_then(|place| reading.decoded_by(place.id)) {
                Some(space) => Selection::at(reading, space, 0),
                None => now,
            },
            Target::Outside => of(now.regions(reading).first().map(|&id| id.into())),
        };
        self.reveal();
        Ok(())
    }

    /// Of the entries that a line of the spec has read, the one that shares most with the selection.
    fn nearest_on(&self, file: usize, line: usize) -> Option<Id> {
        let (reading, outline) = (&self.reading, &self.reading.outline);
        let is_there = outline.sorts.iter().map(|sort| {
            !matches!(sort.class, Class::Root | Class::Gap)
                && !sort.is_item()
                && self.specs.line(reading.statement(sort).span) == Some((file, line))
        });
        let is_there: Vec<bool> = is_there.collect();
        let now = self.selection.place.map_or(0, |place| place.id);
        let [before, after] = [
            outline.of_sorts(&is_there, 0..now + 1).next_back(),
            outline.of_sorts(&is_there, now..outline.root()).next(),
        ];
        let shared = |other: &Id| {
            outline.outwards(now).position(|outer| outline.outwards(*other).any(|id| id == outer))
        };
        after.into_iter().chain(before).min_by_key(|other| shared(other).unwrap_or(usize::MAX))
    }
}
