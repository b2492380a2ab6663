//! The rows of the tree. Only what is open is kept, so a row is found without listing those before it.

use std::collections::{BTreeMap, HashMap, VecDeque};

use serde_json::{Value as Json, json};
use sniff_engine::{Class, Id};
use sniff_spec::ir::Wire;

use crate::Workbench;
use crate::reading::{Place, Reading};

/// How many rows are opened at first, and how many the page can ask for at once.
const FIRST_ROWS: usize = 48;
const MOST_ROWS: usize = 500;
/// How many fields the row of a record tells of.
const PREVIEW: usize = 4;

/// For each entry, the open rows directly under its own, by their positions.
#[derive(Default)]
pub struct Tree(HashMap<Id, BTreeMap<usize, Open>>);

/// An open row. All that counts rows is here, since its entry may have to be read again.
#[derive(Clone, Copy)]
struct Open {
    id: Id,
    /// How many rows are directly under it.
    count: usize,
}

impl Tree {
    /// As much opened, from the outside in, as fits a screen.
    pub fn opening(reading: &Reading) -> Self {
        let (mut tree, root) = (Self::default(), reading.outline.root());
        let (mut queue, mut rows) = (VecDeque::from([root]), reading.count(root));
        while let Some(id) = queue.pop_front() {
            for child in reading.outline.children(reading.face(id)).take(FIRST_ROWS) {
                let (count, is_outermost) = (reading.count(child), id == root && rows <= FIRST_ROWS);
                if count > 0
                    && (rows + count <= FIRST_ROWS || is_outermost && reading.outline.sort(child).is_list())
                {
                    tree.set(reading, child, true);
                    queue.push_back(child);
                    rows += count;
                }
            }
        }
        tree
    }

    /// The same rows open in another reading. If none is, as after the first lines of a spec, it opens afresh.
    pub fn carried(&self, old: &Reading, new: &Reading) -> Self {
        let mut tree = Self::default();
        let mut open: Vec<_> = self.0.values().flat_map(BTreeMap::values).map(|open| open.id).collect();
        open.sort_unstable();
        for id in open {
            let (sort, entry) = (old.outline.sort(id), old.outline.entry(id));
            let is_same = |other: &Id| {
                new.outline.sort(*other).class == sort.class
                    && (!sort.is_item() || new.outline.entry(*other).position == entry.position)
            };
            new.outline
                .find(&old.outline.label(id))
                .into_iter()
                .filter(is_same)
                .for_each(|id| tree.set(new, id, true));
        }
        if self.0.is_empty() { Self::opening(new) } else { tree }
    }

    pub fn is_open(&self, reading: &Reading, id: Id) -> bool {
        let (parent, position) = reading.parent(id.into());
        self.0.get(&parent).is_some_and(|open| open.contains_key(&position))
    }

    pub fn set(&mut self, reading: &Reading, id: Id, open: bool) {
        let (parent, position) = reading.parent(id.into());
        let positions = self.0.entry(parent).or_default();
        if open {
            positions.insert(position, Open { id: reading.bearer(id), count: reading.count(id) })
        } else {
            positions.remove(&position)
        };
    }

    /// The open rows directly under that of an entry: the position and the entry of each, and how many rows are under it.
    fn open_under(&self, id: Id) -> impl Iterator<Item = (usize, Id, usize)> {
        self.0
            .get(&id)
            .into_iter()
            .flatten()
            .map(|(&position, &open)| (position, open.id, self.rows_under(open)))
    }

    fn rows_under(&self, open: Open) -> usize {
        open.count + self.open_under(open.id).map(|(.., rows)| rows).sum::<usize>()
    }

    pub fn len(&self, reading: &Reading) -> usize {
        let id = reading.outline.root();
        self.rows_under(Open { id, count: reading.count(id) })
    }

    /// What is in a row.
    pub fn at(&self, reading: &Reading, mut row: usize) -> Option<Place> {
        let mut id = reading.outline.root();
        'inwards: loop {
            for (position, inner, rows) in self.open_under(id) {
                if row <= position {
                    break;
                } else if row <= position + rows {
                    (id, row) = (inner, row - position - 1);
                    continue 'inwards;
                }
                row -= rows;
            }
            let child = (row < reading.count(id)).then(|| reading.child(id, row))?;
            return Some(if child.number.is_some() { child } else { reading.face(child.id).into() });
        }
    }

    /// The row of a place, around which all is open.
    pub fn row_of(&self, reading: &Reading, place: Place) -> usize {
        let (parent, position) = reading.parent(place);
        let before = self.open_under(parent).take_while(|(open, ..)| *open < position);
        let above =
            if parent == reading.outline.root() { 0 } else { self.row_of(reading, parent.into()) + 1 };
        above + position + before.map(|(.., rows)| rows).sum::<usize>()
    }
}

/// The entries whose rows a place is under, the innermost first.
pub fn around(reading: &Reading, place: Place) -> impl Iterator<Item = Id> {
    let parents =
        std::iter::successors(Some(reading.parent(place).0), |&id| Some(reading.parent(id.into()).0));
    parents.take_while(|&id| id != reading.outline.root())
}

impl Workbench {
    pub(crate) fn rows(&self, from: usize, count: usize) -> Json {
        let places = (from..from.saturating_add(count.min(MOST_ROWS)))
            .map_while(|row| self.tree.at(&self.reading, row));
        places.map(|place| self.row(place)).collect()
    }

    fn row(&self, place: Place) -> Json {
        let (reading, outline) = (&self.reading, &self.reading.outline);
        let (bearer, range) = (reading.bearer(place.id), reading.range(place));
        let is_item = place.number.is_some() || outline.sort(bearer).is_item();
        let has_rows = place.number.is_none() && reading.count(bearer) > 0;
        let is_open = has_rows.then(|| self.tree.is_open(reading, bearer));
        let is_complete = outline.is_complete(place.id);
        let told = |(name, value): (&str, String)| format!("{name} {value}").trim_start().to_owned();
        let preview = || reading.preview(place.id, 2).take(PREVIEW).map(told).collect::<Vec<_>>().join(", ");
        json!({
            "depth": around(reading, place).count(),
            "name": if is_item { format!("[{}]", reading.parent(place).1) } else { outline.sort(place.id).name.clone() },
            "type": reading.type_text(place),
            "value": reading.summary(place),
            "preview": (is_open == Some(false)).then(preview),
            "role": reading.role(place.id),
            "hue": reading.hue(place.id),
            "open": is_open,
            "offset": range.start,
            "size": is_complete.then_some(range.len()),
            "stops": outline.stopped_at() == Some(place.id),
            "waits": self.history.present().waits_at(|| reading.label(place)),
        })
    }

    pub(crate) fn fold(&mut self, row: Option<usize>, open: bool) {
        let reading = &self.reading;
        let Some(place) = row.map_or(self.selection.place, |row| self.tree.at(reading, row)) else { return };
        let (id, has_rows) =
            (reading.bearer(place.id), place.number.is_none() && reading.count(place.id) > 0);
        let next = if has_rows && self.tree.is_open(reading, id) != open {
            self.tree.set(reading, id, open);
            self.revision += 1;
            Some(place)
        } else if open {
            has_rows.then(|| reading.child(id, 0))
        } else {
            around(reading, place).next().map(Place::from)
        };
        next.into_iter().for_each(|place| self.choose(place));
    }
}

impl Reading {
    pub(crate) fn type_text(&self, place: Place) -> String {
        let sort = self.outline.sort(place.id);
        match self.content(place) {
            Some((Wire::Record(id, _), _)) => self.spec()[*id].full_name(),
            _ if sort.class == Class::Field && place.number.is_none() => sort.text.clone(),
            _ => String::new(),
        }
    }

    /// The first few values in a record or a list. A record in it is told by its first value, `depth` levels down.
    fn preview(&self, id: Id, depth: usize) -> impl Iterator<Item = (&str, String)> {
        let places = (0..self.count(id).min(4 * PREVIEW)).map(move |position| self.child(id, position));
        places.filter(|place| self.role(place.id) == "field").filter_map(move |place| {
            let (sort, face) = (self.outline.sort(place.id), Place { id: self.face(place.id), ..place });
            let inner = || self.first_value(place.id, depth.checked_sub(1)?);
            let summary = Some(self.summary(face)).filter(|summary| !summary.is_empty()).or_else(inner)?;
            Some((if sort.is_item() || place.number.is_some() { "" } else { &*sort.name }, summary))
        })
    }

    fn first_value(&self, id: Id, depth: usize) -> Option<String> {
        self.preview(id, depth).next().map(|(_, value)| value)
    }
}
