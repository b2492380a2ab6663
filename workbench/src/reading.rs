//! One set of bytes, as one spec reads it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use sniff_engine::{Blob, Class, Document, Error, Format, Id, Outline, Sort, Value, show};
use sniff_spec::ir::{Spec, Statement, Wire};

use crate::bytes::Owners;
use crate::specs::Specs;
use crate::{Refusal, Settings};

/// The most JSON that is offered for editing as text.
const MOST_JSON: usize = 1 << 20;

pub struct Reading {
    pub bytes: Blob,
    pub format: Format,
    pub outline: Outline,
    /// The value, if all of the file reads.
    pub document: Option<Document>,
    /// Why reading did not even start.
    pub obstacle: Option<String>,
    /// For each space that has been looked at, whose its bytes are.
    pub owners: RefCell<HashMap<u32, Rc<Owners>>>,
}

/// An entry, or one number of a list that has no entries for its items.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub id: Id,
    pub number: Option<usize>,
}

impl From<Id> for Place {
    fn from(id: Id) -> Self {
        Self { id, number: None }
    }
}

impl Reading {
    pub fn new(specs: &Specs, settings: &Settings, bytes: Blob) -> Self {
        let spec = specs.sound.as_ref().map(|sound| sound.spec.clone()).unwrap_or_default();
        let mut format = Format::of_spec(spec).limits(settings.limits).paging(settings.paging);
        format = settings.record.iter().fold(format, |format, record| format.record(record));
        Self::of(
            settings.inputs.iter().fold(format, |format, (name, value)| format.input(name, value)),
            bytes,
        )
    }

    pub fn of(format: Format, bytes: Blob) -> Self {
        let (outline, document, obstacle) = match format.interpreter() {
            Ok(interpreter) => {
                let outline = interpreter.outline(&bytes);
                let value = outline.result.as_ref().ok().cloned();
                (outline, value.map(|value| Document::new(&format, &interpreter, value)), None)
            }
            Err(Error::NoRoot) => {
                (Outline::empty(bytes.len()), None, Some("The spec has no fields yet.".into()))
            }
            Err(error) => (Outline::empty(bytes.len()), None, Some(error.to_string())),
        };
        Self { bytes, format, outline, document, obstacle, owners: RefCell::default() }
    }

    pub fn spec(&self) -> &Spec {
        self.format.spec()
    }

    pub fn statement(&self, sort: &Sort) -> &Statement {
        &self.spec()[sort.site.record][sort.site.statement]
    }

    /// The bytes of the file, or of a decoded region.
    pub fn space(&self, space: u32) -> &[u8] {
        match space.checked_sub(1) {
            Some(index) => self.outline.spaces.get(index as usize).map_or(&[], |space| &space.bytes),
            None => &self.bytes,
        }
    }

    /// The region that a `through` decodes to.
    pub fn decoded_by(&self, id: Id) -> Option<u32> {
        let outline = &self.outline;
        let first = (outline.sort(id).class == Class::Decoded).then(|| outline.child(id, 0))??;
        Some(outline.entry(first).space).filter(|&inner| inner != outline.entry(id).space)
    }

    pub fn document(&self) -> Result<&Document, Refusal> {
        self.document.as_ref().ok_or_else(|| "the spec does not read all of the file yet".into())
    }

    /// The JSON of a part, if it is short enough to edit.
    pub fn json(&self, path: &str) -> Result<String, Refusal> {
        let part = self.document()?.get(path).ok_or("there is nothing at that path")?;
        let mut text = std::io::Cursor::new(vec![0; MOST_JSON].into_boxed_slice());
        serde_json::to_writer_pretty(&mut text, &part)
            .map_err(|_| "this is too large to edit as text, so edit its parts")?;
        Ok(String::from_utf8_lossy(&text.get_ref()[..text.position() as usize]).into_owned())
    }

    /// What a row shows: the entry or, of a pass that has only the field which is its item, that field.
    pub fn face(&self, id: Id) -> Id {
        let has_one = self.outline.sort(id).class == Class::Pass && self.outline.child_count(id) == 1;
        match has_one.then(|| self.outline.child(id, 0)).flatten() {
            Some(only) => {
                let sort = self.outline.sort(only);
                let is_item = sort.class == Class::Field
                    && sort.path.as_ref().is_some_and(|path| path.pattern.ends_with(']'));
                if is_item { only } else { id }
            }
            None => id,
        }
    }

    /// The reverse: the entry whose row shows this one.
    pub fn bearer(&self, id: Id) -> Id {
        Some(self.outline.parent(id)).filter(|&parent| self.face(parent) == id).unwrap_or(id)
    }

    /// How many rows are directly under that of an entry.
    pub fn count(&self, id: Id) -> usize {
        self.outline.count(self.face(id))
    }

    pub fn child(&self, id: Id, position: usize) -> Place {
        let id = self.face(id);
        self.outline.child(id, position).map_or(Place { id, number: Some(position) }, Place::from)
    }

    /// The entry whose row a place is under, and its position there.
    pub fn parent(&self, place: Place) -> (Id, usize) {
        let own = self.bearer(place.id);
        place.number.map_or(
            (self.bearer(self.outline.parent(own)), self.outline.entry(own).position as usize),
            |number| (own, number),
        )
    }

    pub fn label(&self, place: Place) -> String {
        self.outline.label(place.id) + &place.number.map(|number| format!("[{number}]")).unwrap_or_default()
    }

    /// The innermost place with a label.
    pub fn find(&self, label: &str) -> Option<Place> {
        let number = || {
            let (list, index) = label.strip_suffix(']')?.rsplit_once('[')?;
            let (id, number) = (self.outline.find(list).pop()?, index.parse().ok()?);
            (number < self.outline.count(id)).then(|| self.child(id, number))
        };
        self.outline.find(label).first().map(|&id| self.face(id).into()).or_else(number)
    }

    pub fn range(&self, place: Place) -> std::ops::Range<usize> {
        let entry = self.outline.entry(place.id);
        let (start, end) = (entry.range.start as usize, entry.range.end as usize);
        match (place.number, &entry.value) {
            (Some(number), Value::Numbers(format, bytes)) => {
                let first = end.saturating_sub(bytes.len()).max(start) + number * format.width();
                first.min(end)..(first + format.width()).min(end)
            }
            _ => start..end,
        }
    }

    /// The wire and the value of a field, an element or a number.
    pub fn content(&self, place: Place) -> Option<(&Wire, Value)> {
        let value = self.outline.entry(place.id).value;
        match (self.outline.sort(place.id).wire.as_ref()?, place.number) {
            (Wire::Array { element, .. }, Some(number)) => Some((element, value.item(number))),
            (wire, _) => Some((wire, value)),
        }
    }

    /// Its value in a few words.
    pub fn summary(&self, place: Place) -> String {
        let (sort, entry) = (self.outline.sort(place.id), self.outline.entry(place.id));
        match (sort.class, self.content(place)) {
            (Class::Match, _) => sort.text.clone(),
            (Class::Missed, _) => String::from_utf8_lossy(entry.value.as_bytes()).into_owned(),
            (Class::Decoded, _) => {
                let size = self.decoded_by(place.id).map(|space| self.space(space).len());
                size.map(|size| format!("decodes to {}", show::counted(size, "byte"))).unwrap_or_default()
            }
            _ if place.number.is_none() && sort.is_list() => {
                show::counted(self.outline.count(place.id), "item")
            }
            (_, Some((Wire::Record(..), _)) | None) => String::new(),
            _ if !self.outline.is_complete(place.id) => String::new(),
            (_, Some((wire, value))) => show::value(self.spec(), wire, &value, false),
        }
    }
}
