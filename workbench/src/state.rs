//! What the page is told after each request. It is small, whatever the size of the file.

use serde_json::{Value as Json, json};
use sniff_engine::{Class, Value, show};
use sniff_runtime::ErrorKind;
use sniff_spec::ir::{Encoding, StatementKind, Wire};

use crate::Workbench;
use crate::reading::{Place, Reading};

/// The most bytes or text that are edited in a box.
const MOST_TYPED: usize = 4096;

impl Workbench {
    pub(crate) fn state(&self) -> Json {
        let step = self.history.present();
        json!({
            "revision": self.revision,
            "file": {
                "name": self.settings.file.file_name().unwrap_or_default().to_string_lossy(),
                "size": self.reading.bytes.len(),
                "dirty": self.is_dirty(),
                "stale": self.host.stamp(&self.settings.file) != self.saved.1,
                "reads": self.reading.document.is_some(),
            },
            "spec": self.specs.state(),
            "rows": self.tree.len(&self.reading),
            "failure": self.failure(),
            "refusal": step.refusal.as_ref().map(|refusal| json!({
                "message": refusal.message,
                "line": refusal.span.and_then(|span| self.specs.line(span)),
            })),
            "undo": self.history.next(false),
            "redo": self.history.next(true),
            "report": self.report,
            "selection": self.selected(),
        })
    }

    fn failure(&self) -> Option<Json> {
        let outline = &self.reading.outline;
        match (&self.reading.obstacle, &outline.result) {
            (Some(obstacle), _) => {
                Some(json!({ "kind": "unexplained", "message": obstacle, "space": 0, "offset": 0 }))
            }
            (_, Err(failure)) => Some(json!({
                "kind": match failure.error.kind() {
                    ErrorKind::Trailing if failure.span.is_none() => "unexplained",
                    ErrorKind::Invalid => "mismatch",
                    _ => "other",
                },
                "message": failure.to_string(),
                "space": outline.failed_in,
                "offset": failure.error.offset(),
                "line": failure.span.and_then(|span| self.specs.line(span)),
            })),
            _ if outline.cut_short => {
                let message =
                    "The file reads, but the rest of its tree takes more memory than `--max-memory` allows.";
                Some(json!({ "kind": "limit", "message": message, "space": 0, "offset": 0 }))
            }
            _ => None,
        }
    }

    fn selected(&self) -> Json {
        let (reading, now) = (&self.reading, self.selection);
        let regions = now.regions(reading).into_iter().rev().map(|id| reading.outline.sort(id).name.clone());
        json!({
            "space": now.space,
            "spaceSize": reading.space(now.space).len(),
            "regions": regions.collect::<Json>(),
            "cursor": now.cursor,
            "contentSize": now.with_content(reading, <[u8]>::len),
            "role": now.place.map_or(reading.role_of_rest(), |place| reading.role(place.id)),
            "part": now.place.map(|place| self.part(place)),
        })
    }

    fn part(&self, place: Place) -> Json {
        let (reading, outline) = (&self.reading, &self.reading.outline);
        let (sort, range, label) = (outline.sort(place.id), reading.range(place), reading.label(place));
        let (statement, (parent, index)) = (reading.statement(sort), reading.parent(place));
        let is_stored = reading.document.is_some()
            && !outline.is_derived(place.id)
            && (sort.path.is_some() || sort.class == Class::Element);
        let list = reading.face(parent);
        let field = match &statement.kind {
            StatementKind::Field(field) if sort.class == Class::Field => Some(field),
            _ => None,
        };
        let item = json!({ "list": outline.label(list), "index": index, "count": outline.count(list) });
        json!({
            "row": self.tree.row_of(reading, place),
            "label": label,
            "type": reading.type_text(place),
            "value": reading.summary(place),
            "doc": if sort.class == Class::Gap { "" } else { &statement.doc },
            "formula": field.and_then(|field| field.value_text.as_deref()),
            "start": range.start,
            "end": range.end,
            "line": self.specs.line(statement.span).filter(|_| sort.class != Class::Gap),
            "decodes": reading.decoded_by(place.id).is_some(),
            "item": (is_stored && outline.sort(list).is_list()).then_some(item),
            "items": (is_stored && place.number.is_none() && sort.is_list()).then(|| outline.count(place.id)),
            "overrides": is_stored && sort.has_default && reading.holds(place.id),
            "editor": is_stored.then(|| reading.editor(place)),
        })
    }
}

impl Reading {
    /// How a stored value is edited. What has no control of its own is edited as JSON.
    fn editor(&self, place: Place) -> Json {
        let (spec, sort) = (self.spec(), self.outline.sort(place.id));
        if let (Class::Match, StatementKind::Match(choice)) = (sort.class, &self.statement(sort).kind) {
            let labels: Json = spec[choice.union].variants.iter().map(|variant| &*variant.label).collect();
            return json!({ "kind": "arm", "value": sort.text, "labels": labels });
        }
        let Some((wire, value)) = self.content(place) else { return json!({ "kind": "json" }) };
        let short = Some(value.as_bytes()).filter(|bytes| bytes.len() <= MOST_TYPED);
        let digits = || {
            if matches!(value, Value::Huge(_)) {
                (value.as_int() as u128).to_string()
            } else {
                value.as_int().to_string()
            }
        };
        match (wire, &value) {
            (Wire::Computed(_), _) => Json::Null,
            (Wire::Enum(id, _), _) => {
                let members =
                    spec[*id].members.iter().map(|member| json!([member.name, member.value.to_string()]));
                let kind = if spec[*id].is_flags { "flags" } else { "enum" };
                json!({ "kind": kind, "value": digits(), "members": members.collect::<Json>() })
            }
            (_, Value::Bool(holds)) => json!({ "kind": "bool", "value": holds }),
            (_, Value::Int(_) | Value::Huge(_)) => json!({ "kind": "number", "value": digits() }),
            (_, Value::Float(_)) if !value.as_float().is_nan() => {
                json!({ "kind": "number", "value": show::value(spec, wire, &value, true) })
            }
            (Wire::Run { encoding, .. }, _) => match short.map(str::from_utf8) {
                // A box for text would turn a carriage return into a line feed.
                Some(Ok(text)) if *encoding != Encoding::Bytes && !text.contains('\r') => {
                    json!({ "kind": "text", "value": text })
                }
                Some(_) if *encoding != Encoding::Bytes => json!({ "kind": "json" }),
                _ => json!({ "kind": "bytes", "value": short.map(show::spaced_hex) }),
            },
            _ => json!({ "kind": "json" }),
        }
    }
}
